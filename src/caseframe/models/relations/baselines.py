"""The published baselines: pairs of types, DIRT and Rel-LDA."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from caseframe.annotation.pairs import SIDES
from caseframe.learning.vectors import unit_rows
from caseframe.models.frames.features import averages, indicators
from caseframe.models.relations.features import Fields
from caseframe.models.relations.mixture import Decoding, Learner, field_vocabulary, one_hot, presence

MAX_PATHS = 3_000
LDA_FIELDS = dict.fromkeys(("path", "triggers", "between", "tags", "types", "head.words", "tail.words"), 2.0)
LDA_BLOCKS = 20
LDA_SWEEPS = 60
LDA_ALPHA = 0.1


@dataclass(frozen=True, eq=False)
class Table:
    """`rows` has the `relation` of each `value` of the field `key`. Any other value has the first relation."""

    key: str
    rows: pl.DataFrame = field(repr=False)

    def posteriors(self, fields: Fields, vectors: np.ndarray) -> np.ndarray:
        relations = fields[self.key]["value"].replace_strict(self.rows["value"], self.rows["relation"], default=0)
        return one_hot(relations.to_numpy(), int(self.rows["relation"].to_numpy().max()) + 1)


def commonest(values: pl.Series) -> pl.Series:
    return values.value_counts().sort(-pl.col("count").cast(pl.Int64), "value")["value"]


def by_types(fields: Fields) -> Table:
    return Table("types", commonest(fields["types"]["value"]).to_frame().with_row_index("relation"))


def dirt(fields: Fields, count: int) -> Table:
    """Average linkage of frequent paths, by the geometric mean of their two slots' similarities (Lin and Pantel 2001).

    A slot is the positive PMI of its entities' words and types. A rarer path joins the nearest cluster.
    """
    from scipy.cluster.hierarchy import cut_tree, linkage
    from scipy.spatial.distance import squareform

    paths = commonest(fields["path"]["value"])
    path = fields["path"]["value"].replace_strict(paths, np.arange(len(paths))).to_numpy()
    slots = []
    for side in SIDES:
        names = dict.fromkeys((f"{side}.words", f"{side}.type"), 1.0)
        counts = indicators(path, np.arange(len(path)), (len(paths), len(path)))
        counts = (counts @ presence(field_vocabulary(fields, names), fields, len(path))).tocoo()
        counts.data = np.log(counts.data * counts.sum() / counts.sum(1)[counts.row] / counts.sum(0)[counts.col]).clip(0)
        slots.append(counts.multiply(np.sqrt(counts.multiply(counts).sum(1)).clip(1e-9)[:, None] ** -1).tocsr())
    size = min(len(paths), max(count, min(MAX_PATHS, int((np.bincount(path) > 1).sum()))))

    def similarities(rows: np.ndarray) -> np.ndarray:
        return np.sqrt(np.prod([(slot[rows] @ slot[:size].T).toarray() for slot in slots], axis=0))

    clusters = np.zeros(1, int)
    if size > 1:
        tree = linkage(squareform((1 - similarities(np.arange(size))).clip(0), checks=False), "average")
        clusters = cut_tree(tree, min(count, size))[:, 0]
    rest = np.array_split(np.arange(size, len(paths)), 1 + len(paths) // MAX_PATHS)
    nearest = [unit_rows(similarities(rows) @ averages(clusters).T).argmax(1) for rows in rest]
    return Table("path", paths.to_frame().with_columns(relation=np.concatenate([clusters, *nearest])))


def rel_lda(
    fields: Fields, documents: np.ndarray, count: int, sweeps: int | None, random: np.random.Generator
) -> tuple[Learner, np.ndarray]:
    """Collapsed Gibbs sampling (Yao et al. 2011) with β = 1, a block of pairs at a time.

    Each document has its own mix of relations, and a relation draws each of a pair's features.
    """
    total, decoding = len(documents), Decoding(field_vocabulary(fields, LDA_FIELDS), LDA_FIELDS, 1.0)
    present, blocks = presence(decoding.vocabulary, fields, total), random.integers(LDA_BLOCKS, size=total)
    learner = Learner(
        decoding, present, np.zeros((total, 0), np.float32), np.ones(total, np.float32), blocks, LDA_BLOCKS
    )
    clusters = random.integers(count, size=total)
    counts, mixes = present.T @ one_hot(clusters, count), np.zeros((documents.max() + 1, count), np.float32)
    np.add.at(mixes, (documents, clusters), 1)
    sums, sizes = decoding.fields.T @ counts, decoding.fields.sum(0)[:, None].clip(1)
    for _ in range(LDA_SWEEPS if sweeps is None else sweeps):
        for rows, used, own, lengths, counting in learner.folds:
            for sign in (-1, 1):
                change = sign * (counting @ one_hot(clusters[rows], count))
                counts[used] += change
                sums += decoding.fields[used].T @ change
                np.add.at(mixes, (documents[rows], clusters[rows]), sign)
                if sign < 0:
                    logs = (own @ np.log1p(counts[used]) - lengths @ np.log(sums + sizes)) / LDA_FIELDS["path"]
                    logs += np.log(mixes[documents[rows]] + LDA_ALPHA)
                    clusters[rows] = (logs + random.gumbel(size=logs.shape)).argmax(1)
    return learner, np.unique(clusters, return_inverse=True)[1]

"""The published baselines: pairs of types, DIRT and Rel-LDA."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from caseframe.io.opennre import SIDES
from caseframe.learning.arrays import one_hot, unit_rows
from caseframe.learning.clustering import average_linkage
from caseframe.learning.counting import commonest
from caseframe.learning.linalg import averages, indicators, pmi_matrix
from caseframe.models.packing import Packer
from caseframe.models.relations.em import CrossFittedEM, Fold
from caseframe.models.relations.features import Fields
from caseframe.models.relations.mixture import TEMPERATURE, Mixture, Multinomials, field_vocabulary, presence

MAX_PATHS = 3_000
# These weights undo the temperature.
LDA_FIELDS = dict.fromkeys(("path", "triggers", "between", "tags", "types", "head.words", "tail.words"), TEMPERATURE)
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

    def pack(self, packer: Packer) -> dict[str, Any]:
        packer.tables["table"] = self.rows
        return {"key": self.key}


def by_types(fields: Fields) -> Table:
    return Table("types", commonest(fields["types"], "value").select("value").with_row_index("relation"))


def dirt(fields: Fields, count: int) -> Table:
    """Average linkage of frequent paths, by the geometric mean of their two slots' similarities (Lin and Pantel 2001).

    A slot is the positive PMI of its entities' words and types. A rarer path joins the nearest cluster.
    """
    paths = commonest(fields["path"], "value")["value"]
    path = fields["path"]["value"].replace_strict(paths, np.arange(len(paths))).to_numpy()
    vocabularies = (field_vocabulary(fields, (f"{side}.words", f"{side}.type")) for side in SIDES)
    members = indicators(path)
    slots = [unit_rows(pmi_matrix(members @ presence(own, fields, len(path)))) for own in vocabularies]
    size = min(len(paths), max(count, min(MAX_PATHS, int((np.bincount(path) > 1).sum()))))

    def similarities(rows: np.ndarray) -> np.ndarray:
        return np.sqrt(np.prod([(slot[rows] @ slot[:size].T).toarray() for slot in slots], axis=0))

    clusters = average_linkage((1 - similarities(np.arange(size))).clip(0), count)
    rest = np.array_split(np.arange(size, len(paths)), 1 + len(paths) // MAX_PATHS)
    nearest = [(similarities(rows) @ averages(clusters).T).argmax(1) for rows in rest]
    return Table("path", paths.to_frame().with_columns(relation=np.concatenate([clusters, *nearest])))


def rel_lda(
    fields: Fields, documents: np.ndarray, count: int, sweeps: int | None, random: np.random.Generator
) -> tuple[np.ndarray, Mixture]:
    """Collapsed Gibbs sampling (Yao et al. 2011) with β = 1, a block of pairs at a time.

    Each document has its own mix of relations, and a relation draws each of a pair's features.
    """
    total, multinomials = len(documents), Multinomials(field_vocabulary(fields, LDA_FIELDS), LDA_FIELDS, 1.0)
    present, blocks = presence(multinomials.vocabulary, fields, total), random.integers(LDA_BLOCKS, size=total)
    no_vectors, weights = np.zeros((total, 0), np.float32), np.ones(total, np.float32)
    pairs = CrossFittedEM(multinomials, present, no_vectors, weights, blocks, LDA_BLOCKS)
    clusters = random.integers(count, size=total)
    counts = present.T @ one_hot(clusters, count)
    totals = multinomials.fields.T @ counts
    mixes = indicators(documents, clusters, (documents.max() + 1, count)).toarray()

    def add(block: Fold, sign: int) -> None:
        counts[block.entries] += (change := sign * (block.counter @ one_hot(clusters[block.rows], count)))
        totals[:] += multinomials.fields[block.entries].T @ change
        np.add.at(mixes, (documents[block.rows], clusters[block.rows]), sign)

    for block in pairs.folds * (LDA_SWEEPS if sweeps is None else sweeps):
        add(block, -1)
        logs = block.log_likelihoods(multinomials, counts[block.entries], totals)
        logs += np.log(mixes[documents[block.rows]] + LDA_ALPHA)
        clusters[block.rows] = (logs + random.gumbel(size=logs.shape)).argmax(1)
        add(block, 1)
    clusters = np.unique(clusters, return_inverse=True)[1]
    return clusters, pairs.model(clusters)

"""Parting each verb's uses into senses, and finding the sense of a new use."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from caseframe.annotation.instances import numbered
from caseframe.learning.arrays import Vectors, log_softmax, unit_rows
from caseframe.learning.clustering import lloyd, nearest_centre
from caseframe.learning.linalg import averages
from caseframe.models.frames.features import UseEncoder
from caseframe.models.frames.instances import PredicateInstances
from caseframe.models.srl.labellers import Layer

MIN_USES = 4
# Of a use and a sense. Their vectors fit the cache.
PAIRS_AT_ONCE = 512
MAX_DEPTH = 3
# A verb with its particle is a verb of its own once it has this many uses.
MIN_PHRASAL_USES = 10
# The variance, along the line between two senses, that confidences assume.
SPREAD = 0.05
# No sense is surer than this, since a verb may have one that the corpus lacks.
RELIABILITY = 0.9
# A subject that is less surely a patient stays a subject, or the doubt would part a verb's uses.
MIN_PATIENT = 0.8
# Beside a student's vector, the weight of the corpus's own.
OWN_WEIGHT = 0.4


@dataclass(frozen=True)
class Parting:
    """A set of n uses is halved, up to `depth` times, if that explains a variance of `separation` + `luck` / √n."""

    separation: float
    luck: float
    depth: int = MAX_DEPTH


COUNTED, TAUGHT = Parting(0.10, 0.3), Parting(0.07, 0.6)


@dataclass(frozen=True, eq=False)
class Senses:
    """`table` has a row for each sense, sorted by `verb`, with its `frame` and `count`. `centres` has its mean.

    Its `name` tells it from the verb's other frames. Its `agent` is what the frame calls that role, if not so.
    """

    table: pl.DataFrame
    centres: Vectors = field(repr=False)
    reliability: float = RELIABILITY

    def posteriors(self, keys: pl.Series, vectors: Vectors) -> pl.DataFrame:
        """Each `use` with each `sense` of its verb, and the `probability` of that."""
        pairs = keys.rename("verb").to_frame().with_row_index("use")
        pairs = pairs.join(self.table.select("verb").with_row_index("sense"), on="verb", maintain_order="left_right")
        blocks = np.array_split(pairs.select("use", "sense").to_numpy(), 1 + pairs.height // PAIRS_AT_ONCE)
        products = [np.vecdot(vectors[block[:, 0]], self.centres[block[:, 1]]) for block in blocks]
        squares = np.vecdot(self.centres, self.centres)[pairs["sense"].to_numpy()]
        closeness = (np.concatenate(products) - squares / 2) / SPREAD
        odds = (pl.col("logit") - pl.col("logit").max().over("use")).exp()
        pairs = pairs.with_columns(logit=closeness)
        return pairs.select(pl.col("use", "sense").cast(pl.Int64), probability=odds / odds.sum().over("use"))


def sense_vectors(uses: PredicateInstances, encoder: UseEncoder, student: UseEncoder | None) -> Vectors:
    """The vectors that senses are told apart by. `uses` have the `key` of each verb."""
    own = unit_rows(encoder.vectors(uses) * encoder.contrast)
    return own if student is None else np.hstack([OWN_WEIGHT * own, student.vectors(uses)])


def by_role(uses: PredicateInstances, layer: Layer) -> PredicateInstances:
    """With the subjects that are patients as objects."""
    alone = (uses.arguments["kind"] == "intransitive-subject").to_numpy()
    if alone.any():
        logits = layer.before_frames().logits(numbered(uses.arguments.filter(alone)))
        patient = np.exp(log_softmax(np, logits)) @ (np.array(layer.roles) == "patient")
        alone[alone] = patient >= MIN_PATIENT
    return uses.with_patients(alone)


def with_keys(uses: PredicateInstances, keys: pl.Series) -> PredicateInstances:
    return replace(uses, verbs=uses.verbs.with_columns(key=keys))


def verb_keys(uses: PredicateInstances, phrases: pl.Series) -> pl.Series:
    """Each use's verb, with its particle if that is among `phrases`."""
    known = pl.col("phrase").is_in(phrases.unique().implode())
    return uses.verbs.select(pl.when(known).then("phrase").otherwise("verb").alias("verb")).to_series()


def frequent_phrases(uses: PredicateInstances) -> pl.Series:
    return uses.verbs.filter(pl.len().over("phrase") >= MIN_PHRASAL_USES)["phrase"]


def two_means(vectors: Vectors) -> tuple[np.ndarray, float]:
    """Each row's side, and the variance that the sides explain beyond chance."""
    count, centred = len(vectors), vectors - vectors.mean(0)
    # It starts on either side of the first principal direction (Boley 1998), which power iteration finds soonest.
    direction = centred[np.argmax(np.vecdot(centred, centred))]
    for _ in range(15):
        direction = unit_rows((centred @ direction) @ centred)
    side, (first, second) = lloyd(centred, np.stack([-direction, direction]), 8)
    if min(side.sum(), count - side.sum()) < MIN_USES:
        return side, 0.0
    between = float(((first - second) ** 2).sum() * side.mean() * (1 - side.mean()))
    return side, between - (float((centred**2).sum()) / count - between) / (count - 2)


def bisect(vectors: Vectors, rows: np.ndarray, parting: Parting, depth: int = 0) -> list[np.ndarray]:
    """Bisecting k-means, for as long as the halves lie far enough apart."""
    if depth == parting.depth or len(rows) < 2 * MIN_USES:
        return [rows]
    side, separation = two_means(vectors[rows])
    if separation < parting.separation + parting.luck / np.sqrt(len(rows)):
        return [rows]
    return [part for half in (1, 0) for part in bisect(vectors, rows[side == half], parting, depth + 1)]


def find_senses(vectors: Vectors, verbs: np.ndarray, labels: np.ndarray, parting: Parting) -> np.ndarray:
    """A sense for each use, numbered verb by verb. Uses with different `labels` (-1 for none) never share one."""
    senses, count = np.zeros(len(verbs), np.int64), 0
    for uses in np.split(np.argsort(verbs, kind="stable"), np.cumsum(np.bincount(verbs))[:-1]):
        for rows in bisect(vectors, uses, parting):
            given = rows[labels[rows] >= 0]
            kinds, kind = np.unique(labels[given], return_inverse=True)
            senses[rows] = count
            if len(kinds) > 1:
                senses[rows] += nearest_centre(vectors[rows], averages(kind) @ vectors[given])
                senses[given] = count + kind
            count += max(1, len(kinds))
    return senses

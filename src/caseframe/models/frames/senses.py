"""Parting each verb's uses into senses, and finding the sense of a new use."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from caseframe.learning.vectors import Vectors
from caseframe.models.frames.features import averages
from caseframe.models.frames.instances import PredicateInstances

# A set of n uses is halved if that explains SEPARATION + LUCK / √n of the variance of their unit vectors.
SEPARATION = 0.10
LUCK = 0.3
MIN_USES = 4
MAX_DEPTH = 3
# A verb with its particle is a verb of its own once it has this many uses.
MIN_PHRASAL_USES = 10
# The variance, along the line between two senses, that confidences assume.
SPREAD = 0.05


@dataclass(frozen=True, eq=False)
class Senses:
    """`table` has a row for each sense, sorted by `verb`, with its `frame` and `count`. `centres` has its mean."""

    table: pl.DataFrame
    centres: Vectors = field(repr=False)

    def keys(self, uses: PredicateInstances) -> pl.Series:
        return verb_keys(uses, self.table["verb"])

    def posteriors(self, keys: pl.Series, vectors: Vectors) -> pl.DataFrame:
        """Each `use` with each `sense` of its verb, and the `probability` of that."""
        pairs = keys.rename("verb").to_frame().with_row_index("use")
        pairs = pairs.join(self.table.select("verb").with_row_index("sense"), on="verb", maintain_order="left_right")
        centres = self.centres[pairs["sense"].to_numpy()]
        closeness = np.einsum("id,id->i", vectors[pairs["use"].to_numpy()] - centres / 2, centres) / SPREAD
        odds = (pl.col("logit") - pl.col("logit").max().over("use")).exp()
        return pairs.with_columns(logit=closeness).select(
            pl.col("use", "sense").cast(pl.Int64), probability=odds / odds.sum().over("use")
        )


def verb_keys(uses: PredicateInstances, phrases: pl.Series) -> pl.Series:
    """Each use's verb, with its particle if that is among `phrases`."""
    known = pl.col("phrase").is_in(phrases.unique().implode())
    return uses.verbs.select(pl.when(known).then("phrase").otherwise("verb").alias("verb")).to_series()


def frequent_phrases(uses: PredicateInstances) -> pl.Series:
    return uses.verbs.filter(pl.len().over("phrase") >= MIN_PHRASAL_USES)["phrase"]


def halves(vectors: Vectors) -> tuple[np.ndarray, float]:
    """Two-means from the first principal direction, and how far apart the halves lie."""
    count, centred = len(vectors), vectors - vectors.mean(0)
    direction = centred[np.argmax((centred**2).sum(1))]
    for _ in range(15):
        direction = (centred @ direction) @ centred
        direction /= max(float(np.linalg.norm(direction)), 1e-12)
    side = centred @ direction > 0
    for _ in range(8):
        if min(side.sum(), count - side.sum()) < MIN_USES:
            return side, 0.0
        first, second = centred[side].mean(0), centred[~side].mean(0)
        before, side = side, (centred - (first + second) / 2) @ (first - second) > 0
        if (before == side).all():
            break
    between = float(((first - second) ** 2).sum() * before.mean() * (1 - before.mean()))
    return before, between - (float((centred**2).sum()) / count - between) / (count - 2)


def part(vectors: Vectors, rows: np.ndarray, depth: int = MAX_DEPTH) -> list[np.ndarray]:
    if not depth or len(rows) < 2 * MIN_USES:
        return [rows]
    side, separation = halves(vectors[rows])
    if separation < SEPARATION + LUCK / np.sqrt(len(rows)):
        return [rows]
    return [*part(vectors, rows[side], depth - 1), *part(vectors, rows[~side], depth - 1)]


def find_senses(vectors: Vectors, verbs: np.ndarray, labels: np.ndarray, depth: int = MAX_DEPTH) -> np.ndarray:
    """A sense for each use, numbered verb by verb. Uses with different `labels` (-1 for none) never share one."""
    senses, count = np.zeros(len(verbs), np.int64), 0
    for uses in np.split(np.argsort(verbs, kind="stable"), np.cumsum(np.bincount(verbs))[:-1]):
        for rows in part(vectors, uses, depth):
            given = rows[labels[rows] >= 0]
            kinds, kind = np.unique(labels[given], return_inverse=True)
            senses[rows] = count
            if len(kinds) > 1:
                centres = averages(kind) @ vectors[given]
                senses[rows] += (vectors[rows] @ centres.T - (centres**2).sum(1) / 2).argmax(1)
                senses[given] = count + kind
            count += max(1, len(kinds))
    return senses

"""Merging senses into frames, across verbs."""

from dataclasses import dataclass

import numpy as np

from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.clustering import average_linkage
from caseframe.learning.linalg import averages, principal_axes

NEIGHBOURS = 50
# Hundreds of verbs take a person for their object. From this many senses to five times as many, the weight of density
# fades out and the leading directions are damped, so that finer ones can tell those verbs apart.
FEW_SENSES = 1_000
# Linkage takes the square of this in memory. Rarer senses only join the frames that the others have made.
MAX_LINKED = 6_000
MIN_LINKED_USES = 3


@dataclass(frozen=True)
class Linkage:
    """min_similarity: groups of senses merge while their mean similarity is above this, with few senses and with many.

    max_alike: in a large corpus noise keeps fewer senses apart, so the bar rises until the median sense has this many
        above it.
    density_weight: frames differ greatly in size, so senses in a dense region merge more readily, by this share of
        its density.
    damping: the power of their variance by which directions are damped, with many senses.
    rivalry: the distance between two senses of one verb grows by this share, since the verb alone makes them alike.
    """

    min_similarity: tuple[float, float] = 0.61, 0.51
    max_alike: int = 10
    density_weight: float = 0.75
    damping: float = 0.25
    rivalry: float = 0


COUNTED = Linkage()
WHOLE_VERBS = Linkage(density_weight=0)
TAUGHT = Linkage((0.5, 0.36), max_alike=400, damping=0, rivalry=1.1)


def hubness_correction(distances: np.ndarray, weight: float) -> np.ndarray:
    """d(i, j) + weight · (r(i) + r(j)) / 2, where r is the mean distance to the nearest others, less its own mean.

    The usual correction for hubs has the other sign. With this one they attract.
    """
    size = max(1, min(NEIGHBOURS, len(distances) // 18))
    radii = np.partition(distances, size - 1, axis=1)[:, :size].mean(1)
    radii = weight / 2 * (radii - radii.mean())
    return distances + radii[:, None] + radii


def merge(vectors: Vectors, verbs: np.ndarray, counts: np.ndarray, frames: int | None, linkage: Linkage) -> np.ndarray:
    """A frame for each sense, by average linkage on cosines. With `frames`, that many, if there are enough senses."""
    vectors, order = unit_rows(vectors), np.argsort(-counts, kind="stable")
    size = max(min(MAX_LINKED, int((counts >= MIN_LINKED_USES).sum())), frames or 0, 2)
    linked, rest = order[:size], order[size:]
    if len(linked) < 2:
        return np.zeros(len(vectors), np.int64)
    fineness = float(np.clip(np.log(len(linked) / FEW_SENSES) / np.log(5), 0, 1))
    vectors = unit_rows(vectors @ principal_axes(vectors[linked], power=-fineness * linkage.damping)[0])
    distances = 2 - vectors[linked] @ vectors[linked].T  # With 1 to spare, so that no correction makes one negative.
    rivals = np.nonzero(verbs[linked, None] == verbs[linked])
    distances[rivals] += linkage.rivalry * (distances[rivals] - 1)
    np.fill_diagonal(distances, 3)
    distances = hubness_correction(distances, (1 - fineness) * linkage.density_weight)
    nearest = np.partition(distances, alike := min(linkage.max_alike, len(linked) - 1), axis=1)[:, alike]
    reach = min(2 - float(np.interp(fineness, (0, 1), linkage.min_similarity)), float(np.median(nearest)))
    found = np.empty(len(vectors), np.int64)
    found[linked] = average_linkage(distances, frames, reach)
    similarity = vectors[rest] @ (averages(found[linked]) @ vectors[linked]).T
    joins = (similarity.max(1) >= 2 - reach) | (frames is not None)
    found[rest] = np.where(joins, similarity.argmax(1), len(linked) + np.arange(len(rest)))
    return np.unique(found, return_inverse=True)[1]

"""Merging senses into frames, across verbs."""

import numpy as np
import polars as pl

from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.clustering import average_linkage
from caseframe.learning.counting import commonest
from caseframe.learning.linalg import averages, principal_axes
from caseframe.models.srl.labellers import as_name

# Groups of senses merge while their mean similarity is above this.
MIN_SIMILARITY = 0.61
# In a large corpus noise keeps fewer senses apart, so the bar rises until the median sense has this many above it.
MAX_ALIKE = 10
# Frames differ greatly in size, so senses in a dense region merge more readily, by this share of its density.
DENSITY_WEIGHT = 0.75
NEIGHBOURS = 50
# Hundreds of verbs take a person for their object. From this many senses to five times as many, the weight of density
# fades out and the leading directions are damped, so that finer ones can tell those verbs apart.
FEW_SENSES = 1_000
# Linkage takes the square of this in memory. Rarer senses only join the frames that the others have made.
MAX_LINKED = 6_000
MIN_LINKED_USES = 3
VERBS_IN_NAME = 3


def hubness_correction(distances: np.ndarray, weight: float) -> np.ndarray:
    """d(i, j) + weight · (r(i) + r(j)) / 2, where r is the mean distance to the nearest others, less its own mean.

    The usual correction for hubs has the other sign. With this one they attract.
    """
    size = max(1, min(NEIGHBOURS, len(distances) // 18))
    radii = np.partition(distances, size - 1, axis=1)[:, :size].mean(1)
    radii = weight / 2 * (radii - radii.mean())
    return distances + radii[:, None] + radii


def merge(vectors: Vectors, counts: np.ndarray, frames: int | None, density_weight: float) -> np.ndarray:
    """A frame for each sense, by average linkage on cosines. With `frames`, that many, if there are enough senses."""
    vectors, order = unit_rows(vectors), np.argsort(-counts, kind="stable")
    size = max(min(MAX_LINKED, int((counts >= MIN_LINKED_USES).sum())), frames or 0, 2)
    linked, rest = order[:size], order[size:]
    if len(linked) < 2:
        return np.zeros(len(vectors), np.int64)
    fineness = float(np.clip(np.log(len(linked) / FEW_SENSES) / np.log(5), 0, 1))
    vectors = unit_rows(vectors @ principal_axes(vectors[linked], power=-fineness / 4)[0])
    distances = 2 - vectors[linked] @ vectors[linked].T  # With 1 to spare, so that no correction makes one negative.
    np.fill_diagonal(distances, 3)
    distances = hubness_correction(distances, (1 - fineness) * density_weight)
    nearest = np.partition(distances, min(MAX_ALIKE, len(linked) - 1), axis=1)[:, : MAX_ALIKE + 1][:, -1]
    reach = min(2 - MIN_SIMILARITY + fineness / 10, float(np.median(nearest)))
    found = np.empty(len(vectors), np.int64)
    found[linked] = average_linkage(distances, frames, reach)
    similarity = vectors[rest] @ (averages(found[linked]) @ vectors[linked]).T
    joins = (similarity.max(1) >= 2 - reach) | (frames is not None)
    found[rest] = np.where(joins, similarity.argmax(1), len(linked) + np.arange(len(rest)))
    return np.unique(found, return_inverse=True)[1]


def name_frames(senses: pl.DataFrame, frames: np.ndarray, vectors: Vectors) -> pl.Series:
    """`senses` has a `verb`, a `count` and any given `label`.

    In a frame with labelled senses, each sense takes the label of the nearest. Any other frame is named by its verbs.
    """
    table, vectors = senses.with_columns(frame=frames), unit_rows(vectors)
    given = table.with_row_index("other").drop_nulls("label").select("frame", "other", "label")
    pairs = table.select("frame").with_row_index("own").join(given, on="frame", maintain_order="left_right")
    similarity = np.einsum("id,id->i", vectors[pairs["own"].to_numpy()], vectors[pairs["other"].to_numpy()])
    nearest = pairs.sort(pl.col("own") != pl.col("other"), pl.Series(-similarity)).unique("own", keep="first")
    verbs = commonest(table, "verb", "frame", weight="count")
    unnamed = verbs.filter(~pl.col("frame").is_in(given["frame"].implode())).group_by("frame", maintain_order=True)
    names = unnamed.agg(name=as_name(pl.col("verb").head(VERBS_IN_NAME).str.join("/")).replace(["_", "?"], "verb"))
    taken = pl.int_range(1, pl.len() + 1).over("name") + pl.col("name").is_in(given["label"].implode())
    names = names.with_columns(name=pl.when(taken > 1).then(pl.format("{}.{}", "name", taken)).otherwise("name"))
    found = table["frame"].replace_strict(names["frame"], names["name"], default=None, return_dtype=pl.String)
    return found.scatter(nearest["own"], nearest["label"])

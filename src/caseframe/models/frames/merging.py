"""Merging senses into frames, across verbs."""

import numpy as np
import polars as pl

from caseframe.learning.vectors import Vectors, unit_rows
from caseframe.models.frames.features import averages
from caseframe.models.srl.labellers import as_name

# Groups of senses merge while their mean similarity is above this.
MIN_SIMILARITY = 0.61
# In a large corpus noise keeps fewer senses apart, so the bar rises until the median sense has this many above it.
MAX_ALIKE = 10
# Frames differ greatly in size, so senses in a crowded region merge more readily, by this share of its density.
CROWDING = 0.75
CROWD = 50
# Hundreds of verbs take a person for their object. From this many senses to five times as many, crowding
# fades out and the leading directions are damped, so that finer ones can tell those verbs apart.
FEW_SENSES = 1_000
# Linkage takes the square of this in memory. Rarer senses only join the frames that the others have made.
MAX_LINKED = 6_000
MIN_LINKED_USES = 3
VERBS_IN_NAME = 3


def merge(vectors: Vectors, counts: np.ndarray, frames: int | None, crowding: float = CROWDING) -> np.ndarray:
    """A frame for each sense, by average linkage on cosines. With `frames`, that many, if there are enough senses."""
    from scipy.cluster.hierarchy import cut_tree, fcluster, linkage
    from scipy.spatial.distance import squareform

    vectors, order = unit_rows(vectors), np.argsort(-counts, kind="stable")
    size = max(min(MAX_LINKED, int((counts >= MIN_LINKED_USES).sum())), frames or 0, 2)
    linked, rest = order[:size], order[size:]
    if len(linked) < 2:
        return np.zeros(len(vectors), np.int64)
    fineness = float(np.clip(np.log(len(linked) / FEW_SENSES) / np.log(5), 0, 1))
    variances, axes = np.linalg.eigh(vectors[linked].T @ vectors[linked])
    vectors = unit_rows(vectors @ (axes * variances.clip(1e-3 * variances[-1]) ** (-fineness / 4)))
    distances = 1 - vectors[linked] @ vectors[linked].T
    np.fill_diagonal(distances, 2)
    crowd = max(1, min(CROWD, len(linked) // 18))
    emptiness = np.partition(distances, crowd - 1, axis=1)[:, :crowd].mean(1)
    emptiness = (1 - fineness) * crowding / 2 * (emptiness - emptiness.mean())
    distances += emptiness[:, None] + 1
    distances += emptiness[None]
    nearest = np.partition(distances, min(MAX_ALIKE, len(linked) - 1), axis=1)[:, : MAX_ALIKE + 1][:, -1]
    reach = min(2 - MIN_SIMILARITY + fineness / 10, float(np.median(nearest)))
    tree = linkage(squareform(distances, checks=False), "average")
    found = np.empty(len(vectors), np.int64)
    if frames is None:
        found[linked] = fcluster(tree, reach, "distance") - 1
    else:
        found[linked] = cut_tree(tree, min(frames, len(linked)))[:, 0]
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
    verbs = table.group_by("frame", "verb").agg(pl.col("count").sum()).sort(-pl.col("count"), "verb", "frame")
    unnamed = verbs.filter(~pl.col("frame").is_in(given["frame"].implode())).group_by("frame", maintain_order=True)
    names = unnamed.agg(name=as_name(pl.col("verb").head(VERBS_IN_NAME).str.join("/")).replace(["_", "?"], "verb"))
    taken = pl.int_range(1, pl.len() + 1).over("name") + pl.col("name").is_in(given["label"].implode())
    names = names.with_columns(name=pl.when(taken > 1).then(pl.format("{}.{}", "name", taken)).otherwise("name"))
    found = table["frame"].replace_strict(names["frame"], names["name"], default=None, return_dtype=pl.String)
    return found.scatter(nearest["own"], nearest["label"])

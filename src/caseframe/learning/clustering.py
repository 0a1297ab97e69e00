"""k-means and average linkage. Clusters are numbered from 0."""

import numpy as np
lazy from scipy.cluster.hierarchy import cut_tree, fcluster, linkage
lazy from scipy.spatial.distance import squareform

from caseframe.learning.arrays import Vectors, one_hot


def nearest_centre(points: Vectors, centres: Vectors) -> np.ndarray:
    return (points @ centres.T - np.vecdot(centres, centres) / 2).argmax(1)


def lloyd(points: Vectors, centres: Vectors, steps: int = 10) -> tuple[np.ndarray, Vectors]:
    """k-means from these centres: each point's cluster, and the last centres. An empty cluster keeps its own."""
    clusters = nearest_centre(points, centres)
    for _ in range(steps):
        members = one_hot(clusters, len(centres)).T
        sizes = members.sum(1, keepdims=True)
        centres = np.where(sizes > 0, members @ points / sizes.clip(1), centres)
        if np.array_equal(clusters, clusters := nearest_centre(points, centres)):
            break
    return clusters, centres


def k_means(points: Vectors, count: int, random: np.random.Generator, tries: int = 1) -> np.ndarray:
    """At most `count` clusters: the best of some runs from the starts of k-means++ (Arthur and Vassilvitskii 2007)."""

    def start() -> Vectors:
        chosen, distances = [int(random.integers(len(points)))], np.full(len(points), np.inf)
        while len(chosen) < count:
            offsets = points - points[chosen[-1]]
            if (distances := np.minimum(distances, np.vecdot(offsets, offsets))).max() < 1e-6:
                break
            chosen.append(random.choice(len(points), p=distances / distances.sum()))
        return points[chosen]

    runs = [lloyd(points, start()) for _ in range(tries)]
    clusters, _ = min(runs, key=lambda run: ((points - run[1][run[0]]) ** 2).sum())
    return np.unique(clusters, return_inverse=True)[1]


def average_linkage(distances: np.ndarray, count: int | None, threshold: float = 0.0) -> np.ndarray:
    """Merge down to `count` clusters or, with None, while their mean distance is below `threshold`."""
    if len(distances) < 2:
        return np.zeros(len(distances), np.int64)
    tree = linkage(squareform(distances, checks=False), "average")
    if count is None:
        return fcluster(tree, threshold, "distance") - 1
    return cut_tree(tree, min(count, len(distances)))[:, 0]

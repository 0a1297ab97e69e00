"""Drawing examples in proportion to their weights."""

import numpy as np
import polars as pl
from numpy.typing import NDArray


def systematic_sample(weights: NDArray[np.float64], size: int, random: np.random.Generator) -> NDArray[np.intp]:
    """`size` indices in random order. Each comes within one of its expected number of times."""
    bounds = np.cumsum(weights)
    points = (np.arange(size) + random.random()) * (bounds[-1] / size)
    return random.permutation(np.searchsorted(bounds, points, side="right").clip(max=len(weights) - 1))


def poisson_sample(rows: pl.DataFrame, probability: pl.Expr, random: np.random.Generator) -> pl.DataFrame:
    """Each row with its own probability. Its `weight` is how many rows it stands for (Horvitz and Thompson 1952)."""
    return rows.filter(probability > random.random(rows.height)).with_columns(weight=1 / probability.clip(0, 1))


def inclusion_scale(priorities: np.ndarray, sizes: np.ndarray, budget: int) -> float:
    """The k with which `budget` rows are expected, if `sizes` rows each have the probability min(1, k · priority)."""
    order, sizes = np.argsort(-priorities), sizes.astype(float)
    certain, shares = np.cumsum(sizes[order]) - sizes[order], np.cumsum((sizes * priorities)[order][::-1])[::-1]
    return np.inf if sizes.sum() <= budget else float(((budget - certain) / shares).max())

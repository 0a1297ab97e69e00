"""Drawing examples in proportion to their weights."""

import numpy as np
from numpy.typing import NDArray


def draw_evenly(weights: NDArray[np.float64], size: int, random: np.random.Generator) -> NDArray[np.intp]:
    """`size` indices in random order. Each comes within one of its expected number of times."""
    bounds = np.cumsum(weights)
    points = (np.arange(size) + random.random()) * (bounds[-1] / size)
    return random.permutation(np.searchsorted(bounds, points, side="right").clip(max=len(weights) - 1))

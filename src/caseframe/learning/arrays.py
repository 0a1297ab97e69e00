"""Small operations on arrays, which need NumPy alone. `xp` is NumPy, or JAX's namespace."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from jax.lax import stop_gradient

from caseframe.errors import CaseframeError

Vectors = NDArray[np.float32]


def unit_rows(vectors: Any) -> Any:
    """Dense or sparse. A row of zeros stays so."""
    if isinstance(vectors, np.ndarray):
        return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors)).clip(1e-9)[..., None], np.float32)
    return vectors.multiply(1 / np.sqrt(vectors.multiply(vectors).sum(1)).clip(1e-9)[:, None]).tocsr()


def one_hot(numbers: np.ndarray, count: int) -> Vectors:
    return np.eye(count, dtype=np.float32)[numbers]


def best(values: np.ndarray, top: int | None) -> np.ndarray:
    """The places of the highest values, in order. Of equal ones, the earlier comes first."""
    if top is not None and top < 1:
        raise CaseframeError(f"--top must be at least 1, not {top}.")
    lowest = np.partition(values, -top)[-top] if top is not None and top < len(values) else -np.inf
    places = np.flatnonzero(values >= lowest)
    return places[np.argsort(-values[places], kind="stable")[:top]]


def top_columns(values: np.ndarray, count: int) -> np.ndarray:
    """The columns of the highest values in each row, in order."""
    count = min(count, values.shape[1])
    columns = np.argpartition(-values, count - 1, axis=1)[:, :count]
    return np.take_along_axis(columns, np.argsort(-np.take_along_axis(values, columns, 1), axis=1, kind="stable"), 1)


def log_sum_exp(xp: Any, values: Any, axis: int = -1) -> Any:
    """The axis is kept."""
    peak = values.max(axis, keepdims=True)
    if xp is not np:
        peak = stop_gradient(peak)
    return peak + xp.log(xp.exp(values - peak).sum(axis, keepdims=True))


def log_softmax(xp: Any, logits: Any) -> Any:
    return logits - log_sum_exp(xp, logits)

"""Sparse counts, and their principal directions."""

import math
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from caseframe.learning.arrays import Vectors, unit_rows

Shape = tuple[int, int]


def indicators(rows: np.ndarray, columns: np.ndarray | None = None, shape: Shape | None = None) -> sparse.csr_array:
    """How often each row and column come together. Without `columns`, each of `rows` has one of its own."""
    columns = np.arange(len(rows)) if columns is None else columns
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def averages(groups: np.ndarray) -> sparse.csr_array:
    """(groups, rows): the matrix that turns rows into the mean of each group."""
    weights = (1 / np.bincount(groups)[groups]).astype(np.float32)
    return sparse.csr_array((weights, (groups, np.arange(len(groups)))))


def positive_pmi(coordinates: Iterable[np.ndarray], counts: np.ndarray) -> np.ndarray:
    """max(0, log p(a, b, ...) / (p(a) p(b) ...)), for distinct cells with these coordinates on each axis."""
    joint = counts / counts.sum()
    return np.log(joint / math.prod(np.bincount(axis, joint)[axis] for axis in coordinates)).clip(0)


def pmi_matrix(counts: sparse.csr_array) -> sparse.csr_array:
    cells = counts.tocoo()
    return sparse.csr_array((positive_pmi(cells.coords, cells.data), cells.coords), cells.shape)


def principal_axes(rows: np.ndarray, width: int | None = None, power: float = 0.0) -> tuple[Vectors, Vectors]:
    """PCA without centring: the (dimensions, width) axes, each times its variance to a `power`, and the variances.

    A power of -1/2 whitens. Variances count as shares of the first, and the faintest axes are not blown up.
    """
    variances, axes = (part[..., ::-1][..., :width] for part in np.linalg.eigh((rows.T @ rows).astype(np.float64)))
    shares = (variances / variances.max(initial=1e-12)).clip(1e-3 if power < 0 else 1e-9)
    return (axes * shares**power).astype(np.float32), variances.clip(0).astype(np.float32)


def principal_components(vectors: Vectors, width: int) -> Vectors:
    """Centred rows of length one, in `width` dimensions. Rows of zeros stay zero."""
    present = vectors.any(axis=1, keepdims=True)
    centred = (vectors - vectors.sum(axis=0) / max(int(present.sum()), 1)) * present
    return unit_rows(widened(centred @ principal_axes(centred, width)[0], width))


def widened(array: np.ndarray, width: int) -> np.ndarray:
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, width - array.shape[-1])])


def truncated_svd(matrix: sparse.csr_array, width: int, random: np.random.Generator) -> tuple[Vectors, Vectors]:
    """The first left singular vectors and their squared values, by subspace iteration (Halko et al. 2011)."""
    basis = random.standard_normal((matrix.shape[0], width + 10), np.float32)
    for _ in range(4):
        basis, _ = np.linalg.qr(matrix @ (matrix.T @ basis))
    axes, squares = principal_axes(matrix.T @ basis, width)
    return widened(basis @ axes, width), widened(squares, width)


def correspondence_axes(matrix: sparse.csr_array, width: int, random: np.random.Generator) -> Vectors:
    """The rows of a matrix of normalised counts, in `width` dimensions."""
    directions, squares = truncated_svd(matrix.tocsr().astype(np.float32), width + 1, random)
    # The first direction only tells frequent rows from rare ones. Past the matrix's rank, the others are noise.
    return (directions * squares**0.25 * (squares > 1e-5 * squares[0]))[:, 1:]


def context_vectors(counts: sparse.csr_array, width: int, random: np.random.Generator) -> Vectors:
    """Rows of length one from the counts of words by contexts, by correspondence analysis."""
    rows, columns = ((counts.sum(axis=axis) + 1) ** -0.5 for axis in (1, 0))
    matrix = sparse.diags_array(rows) @ counts @ sparse.diags_array(columns)
    return unit_rows(correspondence_axes(matrix, width, random) * (rows < 1)[:, None])

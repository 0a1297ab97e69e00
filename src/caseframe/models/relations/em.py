"""Fitting the mixture by EM.

It is *cross-fitted*: a pair is scored by counts that leave out its own fold, so no cluster survives by
remembering its members.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from caseframe.learning.arrays import Vectors, log_softmax, one_hot
from caseframe.models.relations.mixture import TEMPERATURE, Mixture, Multinomials

VECTOR_WEIGHT = 0.6
FOLDS = 4


class Fold(NamedTuple):
    """Some `rows` of pairs, and the `entries` that they have.

    present: (rows, entries), weighted by field. lengths: (rows, fields). counter: (entries, rows), weighted by pair.
    """

    rows: np.ndarray
    entries: np.ndarray
    present: sparse.csr_array
    lengths: sparse.csr_array
    counter: sparse.csr_array

    def log_likelihoods(self, multinomials: Multinomials, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """(rows, relations), given the `counts` of its entries and the `totals` of all fields."""
        logs = self.present @ np.log(counts / np.float32(multinomials.smoothing) + 1)
        return (logs - self.lengths @ multinomials.log_normalisers(totals)) / TEMPERATURE


@dataclass(frozen=True, eq=False)
class CrossFittedEM:
    """present: (pairs, entries). `weights` weighs each pair, and `groups` keeps those of one sentence in one fold."""

    multinomials: Multinomials
    present: sparse.csr_array
    vectors: Vectors
    weights: Vectors
    groups: np.ndarray
    fold_count: int = FOLDS

    @cached_property
    def folds(self) -> list[Fold]:
        weighted, folds = self.multinomials.weighted(self.present), []
        for rows in (np.flatnonzero(self.groups % self.fold_count == n) for n in range(self.fold_count)):
            entries, own = np.unique(self.present[rows].indices), weighted[rows]
            counter = self.present[rows][:, entries].multiply(self.weights[rows, None]).T.tocsr()
            folds.append(Fold(rows, entries, own[:, entries], own @ self.multinomials.fields, counter))
        return folds

    @cached_property
    def scatter(self) -> np.ndarray:
        return (self.vectors * self.weights[:, None]).T @ self.vectors

    def only(self, rows: np.ndarray) -> CrossFittedEM:
        arrays = (self.present, self.vectors, self.weights, self.groups)
        return CrossFittedEM(self.multinomials, *(array[rows] for array in arrays))

    def discriminant(self, responsibilities: np.ndarray) -> tuple[Vectors, Vectors]:
        """The coefficients and the bias of the vectors' Gaussians, as in linear discriminant analysis."""
        weighted = responsibilities * self.weights[:, None]
        sizes = weighted.sum(0)
        means = weighted.T @ self.vectors / (sizes + 5)[:, None]
        within = (self.scatter - (means * sizes[:, None]).T @ means) / sizes.sum()
        within += (0.1 * np.trace(within) / max(len(within), 1) + 1e-6) * np.eye(len(within))
        coefficients = (VECTOR_WEIGHT / TEMPERATURE * np.linalg.solve(within, means.T)).astype(np.float32)
        return coefficients, -(means.T * coefficients).sum(0).astype(np.float32) / 2

    def log_prior(self, responsibilities: np.ndarray) -> np.ndarray:
        sizes = self.weights @ responsibilities + np.float32(1e-6)
        return np.log(sizes / sizes.sum())

    def m_step(self, responsibilities: np.ndarray) -> Iterator[tuple[Fold, np.ndarray, np.ndarray]]:
        """Each fold, with the expected counts and totals of the others."""
        parts = [fold.counter @ responsibilities[fold.rows] for fold in self.folds]
        fields = self.multinomials.fields
        counts = np.zeros((self.present.shape[1], responsibilities.shape[1]), np.float32)
        for fold, part in zip(self.folds, parts, strict=True):
            counts[fold.entries] += part
        totals = fields.T @ counts
        for fold, part in zip(self.folds, parts, strict=True):
            yield fold, (counts[fold.entries] - part).clip(0), (totals - fields[fold.entries].T @ part).clip(0)

    def log_likelihoods(self, responsibilities: np.ndarray) -> np.ndarray:
        """(pairs, relations): log p(pair | relation) over the temperature, after an M-step."""
        coefficients, bias = self.discriminant(responsibilities)
        logs = self.vectors @ coefficients + bias
        for fold, counts, totals in self.m_step(responsibilities):
            logs[fold.rows] += fold.log_likelihoods(self.multinomials, counts, totals)
        return logs

    def fit(self, responsibilities: np.ndarray, steps: int, labels: np.ndarray | None = None) -> np.ndarray:
        """A pair with a label (from 0, or -1) keeps it. Without `labels`, relations that empty are dropped."""
        for _ in range(steps):
            if labels is None:
                responsibilities = responsibilities[:, responsibilities.sum(0) > 0.5]
            responsibilities = e_step(self.log_likelihoods(responsibilities), self.log_prior(responsibilities))
            if labels is not None:
                responsibilities[labels >= 0] = one_hot(labels[labels >= 0], responsibilities.shape[1])
        return responsibilities

    def model(self, clusters: np.ndarray) -> Mixture:
        chosen = one_hot(clusters, clusters.max() + 1)
        counts = self.present.T @ sparse.csr_array(chosen * self.weights[:, None])
        coefficients, bias = self.discriminant(chosen)
        return Mixture(self.multinomials, counts.tocsr(), bias + self.log_prior(chosen), coefficients)


def e_step(log_likelihoods: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
    """The responsibilities. None is tiny, since such numbers are slow to multiply."""
    return np.exp(log_softmax(np, log_likelihoods + log_prior).clip(-30))

"""The default model: each relation restores a pair's entities and context, one field at a time.

    p(pair | r) = Π_fields Π_values p(value | field, r) ^ weight(field) · N(vector; mean_r, shared covariance)

With a decoder this simple the best encoder is its own posterior, so learning is EM. It is *cross-fitted*:
a pair is restored from counts that leave out its own fold, so no cluster survives by remembering its members.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.annotation.pairs import SIDES
from caseframe.learning.features import ENTRY_SCHEMA, Vocabulary
from caseframe.learning.parts import log_softmax
from caseframe.learning.vectors import Vectors
from caseframe.models.relations.features import Fields

ENTITY_WEIGHTS = {"words": 2, "root": 2, "ending": 1.5, "name": 0.5, "shape": 1, "type": 1, "tagged": 1}
# A type that a file gives is trusted far more than one from a tagger.
ENTITY_WEIGHTS |= {"given": 15, "before": 1, "after": 0.5, "link": 0.5, "governor": 0.5}
WEIGHTS = {f"{side}.{name}": weight for side in SIDES for name, weight in ENTITY_WEIGHTS.items()}
WEIGHTS |= {"types": 1, "between": 0.5, "triggers": 1, "path": 1, "phrase": 1, "tags": 1, "sentence": 0.7, "order": 1}
SMOOTHING = 0.24
# The fields repeat one another, so all their evidence is divided by this.
TEMPERATURE = 2
VECTOR_WEIGHT = 0.6
FOLDS = 4
MAX_FEATURES = 200_000


def field_vocabulary(fields: Fields, names: Mapping[str, float]) -> Vocabulary:
    """The values that two pairs share."""
    counts = pl.concat(
        fields[name].unique().group_by("value").len().with_columns(template=pl.lit(name)) for name in names
    )
    kept = counts.filter(pl.col("len") > 1).sort(-pl.col("len").cast(pl.Int64), "template", "value").head(MAX_FEATURES)
    return Vocabulary(tuple((name,) for name in names), kept.select(ENTRY_SCHEMA.names()).sort(pl.all()))


def presence(vocabulary: Vocabulary, fields: Fields, count: int) -> Any:
    """A sparse (pairs, entries) matrix of ones."""
    entries = vocabulary.entries.with_row_index("entry").partition_by("template", as_dict=True)
    found = [fields[str(name)].join(own, on="value").select("pair", "entry") for (name,), own in entries.items()]
    pair, entry = pl.concat(found).to_numpy().T if found else np.zeros((2, 0), int)
    matrix = sparse.csr_array((np.ones(len(pair), np.float32), (pair, entry)), (count, vocabulary.entries.height))
    matrix.data[:] = 1
    return matrix


@dataclass(frozen=True, eq=False)
class Decoding:
    """log p(values | relation), for counts of the entries of a vocabulary."""

    vocabulary: Vocabulary
    weights: Mapping[str, float]
    smoothing: float

    @cached_property
    def fields(self) -> Any:
        """A sparse (entries, fields) matrix of ones."""
        numbers = self.vocabulary.entries["template"].rle_id().to_numpy()
        shape = (len(numbers), int(numbers.max(initial=0)) + 1)
        return sparse.csr_array((np.ones(len(numbers), np.float32), (np.arange(len(numbers)), numbers)), shape)

    def weighted(self, present: Any) -> Any:
        weights = self.vocabulary.entries["template"].replace_strict(
            {name: float(weight) for name, weight in self.weights.items()}, return_dtype=pl.Float32
        )
        return sparse.csr_array((weights.to_numpy()[present.indices], present.indices, present.indptr), present.shape)

    def totals(self, counts: Any) -> np.ndarray:
        """(fields, relations): the log of each distribution's smoothed total, in units of the smoothing."""
        sums = self.fields.T @ counts
        sums = sums.toarray() if sparse.issparse(sums) else sums
        return np.log(sums / self.smoothing + self.fields.sum(0)[:, None].clip(1))


@dataclass(frozen=True, eq=False)
class Mixture:
    """counts: sparse (entries, relations). bias: for each relation. slopes: (width, relations), for vectors."""

    decoding: Decoding = field(repr=False)
    counts: Any = field(repr=False)
    bias: Vectors = field(repr=False)
    slopes: Vectors = field(repr=False)

    @cached_property
    def table(self) -> tuple[Any, np.ndarray]:
        gains = (self.counts / self.decoding.smoothing).log1p().tocsr()
        return gains if gains.nnz * 8 < np.prod(gains.shape) else gains.toarray(), self.decoding.totals(self.counts)

    def posteriors(self, fields: Fields, vectors: Vectors) -> np.ndarray:
        present = self.decoding.weighted(presence(self.decoding.vocabulary, fields, len(vectors)))
        gains, totals = self.table
        logs = present @ gains - (present @ self.decoding.fields) @ totals
        return np.exp(log_softmax(np, np.asarray(logs) / TEMPERATURE + vectors @ self.slopes + self.bias))


class Learner:
    """EM for some pairs. `shares` weighs each, `groups` keeps those of one sentence in one fold.

    A pair with a label (from 0, or -1) keeps that relation.
    """

    def __init__(
        self,
        decoding: Decoding,
        present: Any,
        vectors: Vectors,
        shares: Vectors,
        groups: np.ndarray,
        folds: int = FOLDS,
    ) -> None:
        self.decoding, self.present, self.vectors, self.shares = decoding, present, vectors, shares
        self.groups, self.scatter = groups, (vectors * shares[:, None]).T @ vectors
        weighted, self.folds = decoding.weighted(present), []
        for fold in range(folds):
            rows = np.flatnonzero(groups % folds == fold)
            # A fold needs only the entries that it has.
            used = np.unique(present[rows].indices)
            own = weighted[rows]
            counting = present[rows][:, used].multiply(shares[rows, None]).T.tocsr()
            self.folds.append((rows, used, own[:, used], own @ decoding.fields, counting))

    def only(self, rows: np.ndarray) -> "Learner":
        return Learner(self.decoding, self.present[rows], self.vectors[rows], self.shares[rows], self.groups[rows])

    def gaussians(self, posteriors: np.ndarray) -> tuple[Vectors, Vectors]:
        """The slopes and the bias that the vectors give each relation."""
        weighted = posteriors * self.shares[:, None]
        sizes = weighted.sum(0)
        means = weighted.T @ self.vectors / (sizes + 5)[:, None]
        within = (self.scatter - (means * sizes[:, None]).T @ means) / sizes.sum()
        ridge = 0.1 * np.trace(within) / max(len(within), 1) + 1e-6
        slopes = VECTOR_WEIGHT / TEMPERATURE * np.linalg.solve(within + ridge * np.eye(len(within)), means.T)
        return slopes.astype(np.float32), -(means.T * slopes).sum(0).astype(np.float32) / 2

    def restoring(self, posteriors: np.ndarray) -> np.ndarray:
        """(pairs, relations): log p(pair | relation) over the temperature, with each pair's fold left out."""
        own = [counting @ posteriors[rows] for rows, *_, counting in self.folds]
        counts = np.zeros((self.present.shape[1], posteriors.shape[1]), np.float32)
        for (_, used, *_), part in zip(self.folds, own, strict=True):
            counts[used] += part
        slopes, bias = self.gaussians(posteriors)
        logs, sums = self.vectors @ slopes + bias, self.decoding.fields.T @ counts
        sizes, smoothing = self.decoding.fields.sum(0)[:, None].clip(1), np.float32(self.decoding.smoothing)
        for (rows, used, present, lengths, _), part in zip(self.folds, own, strict=True):
            totals = np.log((sums - self.decoding.fields[used].T @ part).clip(0) / smoothing + sizes)
            logs[rows] += (
                present @ np.log((counts[used] - part).clip(0) / smoothing + 1) - lengths @ totals
            ) / TEMPERATURE
        return logs

    def prior(self, posteriors: np.ndarray) -> np.ndarray:
        sizes = self.shares @ posteriors + np.float32(1e-6)
        return np.log(sizes / sizes.sum())

    def fit(self, posteriors: np.ndarray, steps: int, labels: np.ndarray | None = None) -> np.ndarray:
        """Relations that lose all their pairs are dropped, unless there are `labels`."""
        for _ in range(steps):
            if labels is None:
                posteriors = posteriors[:, posteriors.sum(0) > 0.5]
            # Tiny numbers are slow to multiply.
            posteriors = np.exp(log_softmax(np, self.restoring(posteriors) + self.prior(posteriors)).clip(-30))
            if labels is not None:
                posteriors[labels >= 0] = one_hot(labels[labels >= 0], posteriors.shape[1])
        return posteriors

    def model(self, clusters: np.ndarray) -> Mixture:
        chosen = one_hot(clusters, clusters.max() + 1)
        counts = self.present.T @ sparse.csr_array(chosen * self.shares[:, None])
        slopes, bias = self.gaussians(chosen)
        return Mixture(self.decoding, counts.tocsr(), bias + self.prior(chosen), slopes)


def one_hot(numbers: np.ndarray, count: int) -> np.ndarray:
    return np.eye(count, dtype=np.float32)[numbers]

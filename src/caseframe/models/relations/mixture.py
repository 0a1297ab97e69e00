"""The default model: a mixture of multinomials over a pair's features, fitted by EM.

p(pair | r) = Π_fields Π_values p(value | field, r) ^ weight(field) · N(vector; mean_r, shared covariance)
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.io.opennre import SIDES
from caseframe.learning.arrays import Vectors, log_softmax
from caseframe.learning.features import Vocabulary
from caseframe.learning.linalg import indicators
from caseframe.models.packing import Packer, Unpacker
from caseframe.models.relations.features import Fields

ENTITY_WEIGHTS = {"words": 2, "root": 2, "ending": 1.5, "name": 0.5, "shape": 1, "type": 1, "tagged": 1}
# A type that a file gives is trusted far more than one from a tagger.
ENTITY_WEIGHTS |= {"given": 15, "before": 1, "after": 0.5, "link": 0.5, "governor": 0.5}
WEIGHTS = {f"{side}.{name}": weight for side in SIDES for name, weight in ENTITY_WEIGHTS.items()}
WEIGHTS |= {"types": 1, "between": 0.5, "triggers": 1, "path": 1, "phrase": 1, "tags": 1, "sentence": 0.7, "order": 1}
SMOOTHING = 0.24
# The fields repeat one another, so all their evidence is divided by this.
TEMPERATURE = 2
MAX_FEATURES = 200_000


def field_vocabulary(fields: Fields, names: Iterable[str]) -> Vocabulary:
    """The values that two pairs share."""
    return Vocabulary.counted({(name,): fields[name].unique()["value"] for name in sorted(names)}, 2, MAX_FEATURES)


def presence(vocabulary: Vocabulary, fields: Fields, count: int) -> sparse.csr_array:
    """(pairs, entries): 1 where a pair has a value."""
    found = pl.concat(fields[name].join(own, on="value") for (name,), own in vocabulary.by_template.items())
    pair, row = found.select("pair", "row").cast(pl.Int32).to_numpy().T
    return indicators(pair, row - 1, (count, vocabulary.entries.height)).minimum(1)


@dataclass(frozen=True, eq=False)
class Multinomials:
    """p(value | field, relation), from counts of the entries of a vocabulary with additive `smoothing`."""

    vocabulary: Vocabulary
    weights: Mapping[str, float]
    smoothing: float

    @cached_property
    def fields(self) -> sparse.csr_array:
        """(entries, fields): 1 where an entry is of a field."""
        numbers = self.vocabulary.entries["template"].rle_id().to_numpy()
        return indicators(np.arange(len(numbers)), numbers, (len(numbers), int(numbers.max(initial=0)) + 1))

    def weighted(self, present: sparse.csr_array) -> sparse.csr_array:
        floats = {name: float(weight) for name, weight in self.weights.items()}
        weights = self.vocabulary.entries["template"].replace_strict(floats, return_dtype=pl.Float32).to_numpy()
        return sparse.csr_array((weights[present.indices], present.indices, present.indptr), present.shape)

    def log_normalisers(self, totals: np.ndarray) -> np.ndarray:
        """(fields, relations), from each field's total count. In units of the smoothing, as the counts are."""
        return np.log(totals / np.float32(self.smoothing) + self.fields.sum(0)[:, None].clip(1))


@dataclass(frozen=True, eq=False)
class Mixture:
    """counts: (entries, relations). bias: (relations,). coefficients: (width, relations), for vectors."""

    multinomials: Multinomials = field(repr=False)
    counts: sparse.csr_array = field(repr=False)
    bias: Vectors = field(repr=False)
    coefficients: Vectors = field(repr=False)

    @cached_property
    def log_tables(self) -> tuple[Any, np.ndarray]:
        logs = (self.counts / self.multinomials.smoothing).log1p().tocsr()
        normalisers = self.multinomials.log_normalisers((self.multinomials.fields.T @ self.counts).toarray())
        return logs if logs.nnz * 8 < np.prod(logs.shape) else logs.toarray(), normalisers

    def posteriors(self, fields: Fields, vectors: Vectors) -> np.ndarray:
        present = self.multinomials.weighted(presence(self.multinomials.vocabulary, fields, len(vectors)))
        logs = present @ self.log_tables[0] - (present @ self.multinomials.fields) @ self.log_tables[1]
        return np.exp(log_softmax(np, np.asarray(logs) / TEMPERATURE + vectors @ self.coefficients + self.bias))

    def pack(self, packer: Packer) -> dict[str, Any]:
        counts, own = self.counts.tocoo(), self.multinomials
        packer.tables["counts"] = pl.DataFrame({"entry": counts.row, "relation": counts.col, "count": counts.data})
        packer.array("bias", self.bias)
        packer.array("slopes", self.coefficients)
        templates = packer.vocabulary("fields", own.vocabulary)
        return {"templates": templates, "weights": dict(own.weights), "smoothing": own.smoothing}

    @classmethod
    def unpack(cls, entry: Mapping[str, Any], files: Unpacker) -> Self:
        own = Multinomials(files.vocabulary("fields", entry["templates"]), entry["weights"], entry["smoothing"])
        (rows, columns, values), bias = (column.to_numpy() for column in files.table("counts")), files.array("bias")
        counts = sparse.csr_array((values, (rows, columns)), (own.vocabulary.entries.height, len(bias)))
        return cls(own, counts, bias, files.array("slopes"))

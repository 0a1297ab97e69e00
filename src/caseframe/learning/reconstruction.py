"""A model that has learnt by reconstruction. Using it needs NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from caseframe.learning.features import Vocabulary
from caseframe.learning.parts import Decoder, Encoder, Items, Weights

OFFSETS = "offsets"


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """A weight with a vocabulary is a table. `weights[OFFSETS]` normalises the decoders' evidence."""

    encoder: Encoder
    decoders: tuple[Decoder, ...]
    vocabularies: Mapping[str, Vocabulary] = field(repr=False)
    weights: Weights = field(repr=False)

    def items(self, table: pl.DataFrame) -> Items:
        rows = {
            name: [self.weights[name].take(found, axis=0) for found in vocabulary.rows(table)]
            for name, vocabulary in self.vocabularies.items()
        }
        return Items(rows, self.weights, group_numbers(table, "event"))

    def evidences(self, items: Items) -> list[Any]:
        return [decoder.evidence(np, items) for decoder in self.decoders]

    def logits(self, table: pl.DataFrame) -> np.ndarray:
        """(items, classes): what this model adds to the log of its prior: the encoder times the decoders."""
        items = self.items(table)
        evidence = sum(self.evidences(items)) - self.weights.get(OFFSETS, 0)
        return self.encoder.logits(np, items) + evidence


def group_numbers(table: pl.DataFrame, column: str) -> np.ndarray:
    """The numbers in a column, renumbered to lie below the count of rows."""
    return np.unique(table[column].to_numpy(), return_inverse=True)[1].astype(np.int32)

"""What a method is given to train on, and what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from caseframe.models.preferences.examples import Examples, make_examples
from caseframe.models.preferences.lexicon import Lexicon
from caseframe.models.preferences.scorer import Floats, Scorer
from caseframe.models.preferences.settings import PreferenceSettings

# So that a noun seen only as a subject is a rare object, not an impossible one.
SMOOTHING = 0.05


@dataclass(frozen=True)
class Task:
    """`background` holds counts (`slot`, `word`, `count`) from outside the corpus, which add to its frequencies."""

    lexicon: Lexicon
    tuples: pl.DataFrame
    settings: PreferenceSettings
    dimensions: int
    passes: int
    random: np.random.Generator
    background: pl.DataFrame
    start: Scorer | None = None

    @cached_property
    def examples(self) -> list[Examples]:
        return make_examples(self.tuples)

    def frequencies(self, examples: list[Examples]) -> dict[str, NDArray[np.float64]]:
        """How often each word id fills each slot."""
        counts = {slot: np.zeros(len(self.lexicon)) for slot in self.lexicon.tables}
        for group in examples:
            for slot, ids in zip(group.slots, group.ids.T, strict=True):
                counts[slot] += np.bincount(ids, group.counts, len(self.lexicon))
        return counts

    def priors(self, examples: list[Examples]) -> dict[str, Floats]:
        """The weights `prior.SLOT`: log p(word) for the words that can fill each slot."""
        counts, tables = self.frequencies(examples), self.lexicon.tables
        for slot in tables:
            extra = self.background.filter(pl.col("slot") == slot)
            found = self.lexicon.find(slot, extra["word"].str.to_lowercase())
            counts[slot] += np.bincount(found, extra["count"], len(self.lexicon))
        priors = {}
        for slot, table in tables.items():
            ids = self.lexicon.ids(slot)
            pooled = np.sum([counts[other][ids] for other in tables if tables[other] == table], axis=0) + SMOOTHING
            smoothed = counts[slot][ids] + SMOOTHING * len(ids) * pooled / pooled.sum()
            priors[f"prior.{slot}"] = np.log(smoothed / smoothed.sum()).astype(np.float32)
        return priors


@dataclass(frozen=True)
class Trained:
    weights: dict[str, NDArray[Any]]
    held_out_losses: list[float] = field(default_factory=list)

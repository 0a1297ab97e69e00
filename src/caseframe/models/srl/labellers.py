"""From a table of arguments to a role and a confidence for each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import polars as pl

from caseframe.learning.features import Template, values
from caseframe.learning.parts import log_softmax, rivals
from caseframe.learning.reconstruction import Reconstruction, group_numbers

Text = TypeVar("Text", pl.Expr, pl.Series)
# This role stands for one that only its position has, and is named after that.
OWN = "own"
# In logits: what it costs to take a role that another argument of the event surely has.
REPETITION = 3.0
MEAN_FIELD_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Layer:
    """A set of roles, and the models whose logits add up to choose among them. The first is the prior."""

    roles: tuple[str, ...]
    once: tuple[int, ...]
    stages: tuple[Reconstruction, ...]

    def logits(self, instances: pl.DataFrame) -> np.ndarray:
        nothing = np.zeros((instances.height, len(self.roles)), np.float32)
        return sum((stage.logits(instances) for stage in self.stages), nothing)

    def posteriors(self, instances: pl.DataFrame) -> np.ndarray:
        posteriors, once = np.exp(log_softmax(np, self.logits(instances))), list(self.once)
        if not once:
            return posteriors
        event, place = (group_numbers(instances, name) for name in ("event", "place"))
        alone = held = posteriors[:, once]
        posteriors[:, once] = 0
        rest = posteriors.sum(1, keepdims=True)
        for _ in range(MEAN_FIELD_ROUNDS):
            odds = alone * np.exp(-REPETITION * rivals(np, held, event, place).clip(max=3))
            held = odds / (total := rest + odds.sum(1, keepdims=True))
        posteriors /= total
        posteriors[:, once] = held
        return posteriors

    def label(self, instances: pl.DataFrame) -> pl.DataFrame:
        posteriors = self.posteriors(instances)
        best = posteriors.argmax(1)
        role = pl.Series(self.roles).gather(best)
        return instances.select(
            role=pl.when(role == OWN).then(as_name(pl.col("position"))).otherwise(role),
            confidence=pl.Series(posteriors[np.arange(len(best)), best]),
        )


@dataclass(frozen=True, eq=False)
class Lookup:
    """A baseline. An argument's `key` is its role, unless `merged` (`verb`, `key`, `role`) gives the verb another."""

    key: Template
    merged: pl.DataFrame = field(repr=False)

    def label(self, instances: pl.DataFrame) -> pl.DataFrame:
        keys = instances.select("verb", key=values(instances, self.key))
        found = keys.join(self.merged, on=["verb", "key"], how="left", maintain_order="left")
        return found.select(role=as_name(pl.coalesce("role", "key")), confidence=pl.lit(None, pl.Float32))


Labeller = Layer | Lookup


def as_name(text: Text) -> Text:
    return text.str.strip_chars().str.replace_all(r"\s+", "-")


def apply(labellers: Sequence[Labeller], instances: pl.DataFrame) -> pl.DataFrame:
    """The instances with `role` and `confidence`. Each labeller may use the `role` that the one before gave."""
    for labeller in labellers:
        if instances.is_empty():
            return instances.with_columns(role=pl.lit(None, pl.String), confidence=pl.lit(None, pl.Float32))
        instances = instances.with_columns(labeller.label(instances))
    return instances

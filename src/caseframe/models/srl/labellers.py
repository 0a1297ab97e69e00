"""From a table of arguments to a role and a confidence for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from caseframe.learning.arrays import log_softmax
from caseframe.learning.features import Template, values
from caseframe.learning.parts import VECTORS, LogLinear, Prototypes, rivals
from caseframe.learning.reconstruction import Reconstruction, group_numbers
from caseframe.models.packing import Packer, Unpacker, tuples

# This role stands for one that only its position has, and is named after that.
OWN = "own"
# In logits: what it costs to take a role that another argument of the event surely has.
REPETITION = 3.0
MEAN_FIELD_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Layer:
    """A set of roles, and the models whose logits add up to choose among them. The first is the prior.

    A confidence is the posterior times `reliability`, since no rule for a position is right every time.
    """

    roles: tuple[str, ...]
    once: tuple[int, ...]
    stages: tuple[Reconstruction, ...]
    reliability: float = 1.0

    def before_frames(self) -> Layer:
        """With the stages that need no frame or sense."""

        def needs_frames(stage: Reconstruction) -> bool:
            return any({"frame", "sense"} & {*own} for table in stage.vocabularies.values() for own in table.templates)

        return replace(self, stages=tuple(stage for stage in self.stages if not needs_frames(stage)))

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
            confidence=pl.Series(self.reliability * posteriors[np.arange(len(best)), best]),
        )

    def pack(self, packer: Packer) -> dict[str, Any]:
        return {**vars(self), "stages": list(map(packer.stage, self.stages))}


@dataclass(frozen=True, eq=False)
class Lookup:
    """A baseline. An argument's `key` is its role, unless `merged` (`verb`, `key`, `role`) gives the verb another."""

    key: Template
    merged: pl.DataFrame = field(repr=False)

    def label(self, instances: pl.DataFrame) -> pl.DataFrame:
        keys = instances.select("verb", key=values(instances, self.key))
        found = keys.join(self.merged, on=["verb", "key"], how="left", maintain_order="left")
        return found.select(role=as_name(pl.coalesce("role", "key")), confidence=pl.lit(None, pl.Float32))

    def pack(self, packer: Packer) -> dict[str, Any]:
        packer.tables["merged"] = self.merged
        return {"key": self.key}


Labeller = Layer | Lookup


def unpack_labeller(entry: Mapping[str, Any], files: Unpacker) -> Any:
    if "key" in entry:
        return Lookup(tuples(entry["key"]), files.table("merged"))
    stages = tuple(map(files.stage, entry["stages"]))
    return Layer(tuples(entry["roles"]), tuples(entry["once"]), stages, entry.get("reliability", 1.0))


def as_name[Strings: (pl.Expr, pl.Series)](text: Strings) -> Strings:
    return text.str.strip_chars().str.replace_all(r"\s+", "-")


def apply(labellers: Sequence[Labeller], instances: pl.DataFrame) -> pl.DataFrame:
    """The instances with `role` and `confidence`. Each labeller may use the `role` that the one before gave."""
    for labeller in labellers:
        if instances.is_empty():
            return instances.with_columns(role=pl.lit(None, pl.String), confidence=pl.lit(None, pl.Float32))
        instances = instances.with_columns(labeller.label(instances))
    return instances


def folded(stage: Reconstruction) -> Reconstruction:
    """The same model, smaller and faster: each word's vector becomes its product with the prototypes."""
    if [type(part) for part in (stage.encoder, *stage.decoders)] != [LogLinear, Prototypes]:
        return stage
    products = stage.weights[VECTORS] @ stage.weights["prototypes"]
    identity = np.eye(products.shape[1], dtype=np.float32)
    return replace(stage, weights=stage.weights | {VECTORS: products, "prototypes": identity})

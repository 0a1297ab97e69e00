"""The model of Marcheggiani and Titov (2016): a log-linear encoder, and a decoder that restores each entity."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from caseframe.learning.arrays import log_softmax
from caseframe.learning.features import Template
from caseframe.learning.parts import Decoder, Items, LogLinear, Weights
from caseframe.learning.reconstruction import Reconstruction
from caseframe.models.packing import Packer
from caseframe.models.relations.features import Fields
from caseframe.models.relations.settings import RelationSettings
lazy from caseframe.learning.reconstruction_training import Objective, Schedule, reconstruct

# Fields with several values, and how many of those are read.
BAGS = {"between": 8, "triggers": 3, "sentence": 16, "head.words": 4, "tail.words": 4}
FEATURES = tuple((n,) for n in "between head.name tail.name head.type tail.type types path triggers tags".split())
NEGATIVES = 20
PASSES = 20
LOSSES: dict[str, dict[str, Any]] = {"paper": {"divergence": 0.3}, "simon": {"divergence": -0.3, "dispersion": 1.0}}


@dataclass(frozen=True)
class Entities(Decoder):
    """Restores each entity from the other, against `negatives` drawn by frequency to the power 0.75.

        ψ(e1, e2, r) = u1^T C_r u2  [bilinear]  +  c1_r · u1 + c2_r · u2  [selectional]

    By mean field, each weight of a relation is replaced by its mean under the posterior.
    """

    bilinear: bool
    selectional: bool
    dimensions: int = 30

    def tables(self) -> Mapping[str, tuple[Template, ...]]:
        return {"entities": (("entities",),)}

    def initial(self, sizes: Mapping[str, int], classes: int, random: np.random.Generator) -> Weights:
        shapes = {"entities": (sizes["entities"], self.dimensions + 1)}
        shapes |= {"bilinear": (classes, self.dimensions**2)} if self.bilinear else {}
        shapes |= {"selectional": (classes, 2 * self.dimensions)} if self.selectional else {}
        return {
            name: (0.01 if name == "bilinear" else 0.1) * random.standard_normal(shape, np.float32)
            for name, shape in shapes.items()
        }

    def log_likelihood(self, xp: Any, items: Items, posteriors: Any) -> Any:
        """An item's `entities` are its head, its tail and one negative. The last number of a row is a bias."""
        [rows], size = items.rows["entities"], self.dimensions
        true, negatives = rows[:, :2], rows[:NEGATIVES, 2]
        expected = xp.zeros_like(true[..., :size])
        if self.bilinear:
            mean = (posteriors @ items.dense["bilinear"]).reshape(-1, size, size)
            head, tail = true[:, 0, :size], true[:, 1, :size]
            expected += xp.stack([(mean * tail[:, None]).sum(2), (mean * head[:, :, None]).sum(1)], 1)
        other = 0
        if self.selectional:
            preferred = (posteriors @ items.dense["selectional"]).reshape(-1, 2, size)
            expected, other = expected + preferred, (preferred * true[..., :size]).sum(2, keepdims=True)[:, ::-1]
        right = (expected * true[..., :size]).sum(2, keepdims=True) + true[..., size:] + other
        wrong = expected @ negatives[:, :size].T + negatives[:, size] + other
        return -(xp.logaddexp(0, -right)[..., 0] + xp.logaddexp(0, wrong).sum(2)).sum(1)


def item_table(fields: Fields, count: int) -> pl.DataFrame:
    """A row for each pair and a column for each field: a list for those among `BAGS`."""
    table = pl.DataFrame({"pair": np.arange(count, dtype=np.int32)})
    for name, values in fields.items():
        chosen = pl.col("value").head(BAGS[name]) if name in BAGS else pl.col("value").first()
        table = table.join(values.group_by("pair").agg(chosen.alias(name)), "pair", "left", maintain_order="left")
    return table.with_columns(event="pair", place="pair")


@dataclass(frozen=True, eq=False)
class Network:
    """`relations` gives the relation of each of the encoder's classes."""

    encoder: Reconstruction = field(repr=False)
    relations: tuple[int, ...]

    def posteriors(self, fields: Fields, vectors: np.ndarray) -> np.ndarray:
        logits = self.encoder.logits(item_table(fields, len(vectors)))
        return np.exp(log_softmax(np, logits[:, list(self.relations)]))

    def pack(self, packer: Packer) -> dict[str, Any]:
        return {"stage": packer.stage(self.encoder), "relations": self.relations}


def objective_of(settings: RelationSettings) -> Any:
    decoder = Entities(settings.method != "selectional", settings.method != "rescal")
    return Objective(
        encoder=settings.encoder or LogLinear(FEATURES, noise=0.01),
        decoders=(decoder,) if settings.decoders is None else tuple(settings.decoders),
        **LOSSES[settings.losses],
    )


def with_negatives(table: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    names = pl.concat([table["head.name"], table["tail.name"]]).value_counts().sort("head.name")
    weights = names["count"].to_numpy() ** 0.75
    drawn = names["head.name"].gather(random.choice(len(weights), table.height, p=weights / weights.sum()))
    return table.with_columns(entities=pl.concat_list(pl.col("head.name"), pl.col("tail.name"), pl.lit(drawn)))


def train_network(
    fields: Fields, labels: np.ndarray, count: int, settings: RelationSettings, random: np.random.Generator
) -> Network:
    table = with_negatives(item_table(fields, len(labels)), random)
    usual = int(np.clip(1_000_000 // len(labels), 2, PASSES))
    schedule = Schedule(passes=usual, batch=256, min_count=2 + len(labels) // 50_000, table_rate=0.1, dense_rate=0.01)
    schedule = schedule if settings.passes is None else replace(schedule, passes=settings.passes)
    flat = np.zeros((len(labels), count), np.float32)
    model = reconstruct(objective_of(settings), table, flat, schedule, random, labels=labels)
    return Network(model, tuple(range(count)))

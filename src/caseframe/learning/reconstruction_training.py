"""Reconstruction-error minimisation (Titov and Khoddam 2015): an encoder and decoders learn together.

    q(r | x) ∝ p0(r | x) exp(encoder)
    minimise  Σ_items [ -E_q log p(hidden | r) + divergence · KL(q ‖ p0) + repetition · E_q[classes used twice] ]

An item with a label gives the decoders that label instead of q, and adds -log q(label).
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import polars as pl
from jax import Array

from caseframe.errors import CaseframeError
from caseframe.learning.arrays import log_softmax
from caseframe.learning.features import Vocabulary
from caseframe.learning.loop import Arrays, Batch, Optimiser, Parameters, Trainer, fit
from caseframe.learning.parts import VECTORS, Decoder, Encoder, Items, log_mean_exp, rivals
from caseframe.learning.reconstruction import OFFSETS, Reconstruction, group_numbers

UNLABELLED = -1
MAX_FOR_OFFSETS = 100_000


@dataclass(frozen=True, kw_only=True)
class Objective:
    """The loss of a batch.

    once: the classes that an event should not repeat.
    dispersion: the weight of KL(the batch's mean q ‖ uniform). With a negative divergence, these are the two
        losses of Simon et al. (2019).
    penalty: the weight of |row|² for each row of a table.
    anchoring: above zero, the decoders learn from p0 to this power, and the encoder from them. Decoders
        that learn from q drift with it, until a class no longer means what the prior meant by it.
    """

    encoder: Encoder
    decoders: tuple[Decoder, ...] = ()
    once: tuple[int, ...] = ()
    divergence: float = 0.0
    repetition: float = 0.0
    dispersion: float = 0.0
    penalty: float = 0.0
    anchoring: float = 0.0

    def __call__(self, rows: Arrays, dense: Arrays, data: Arrays) -> Array:
        items, labelled = Items(rows, dense, data["event"]), data["label"] != UNLABELLED
        logs = log_softmax(jnp, data["prior"] + self.encoder.logits(jnp, items))
        truth = data["label"][:, None] == jnp.arange(logs.shape[1])
        posteriors = jnp.where(labelled[:, None], truth, jnp.exp(logs))
        losses = (posteriors * jnp.where(labelled[:, None], -logs, self.divergence * (logs - data["prior"]))).sum(1)
        for decoder in self.decoders:
            if self.anchoring:
                anchors = jnp.where(labelled[:, None], truth, jax.nn.softmax(self.anchoring * data["prior"]))
                losses -= decoder.log_likelihood(jnp, items, anchors)
            losses -= decoder.log_likelihood(jnp, jax.lax.stop_gradient(items) if self.anchoring else items, posteriors)
        if self.once and self.repetition:
            held = posteriors[:, np.array(self.once)]
            losses += self.repetition * (held * rivals(jnp, held, data["event"], data["place"])).sum(1) / 2
        if self.dispersion:
            mean = posteriors.mean(0)
            losses += self.dispersion * (mean * jnp.log(mean * len(mean) + 1e-9)).sum()
        total = losses.sum()
        # Each use of a row pays its share, so that a pass pays the penalty once.
        for name, shares in data["shares"].items() if self.penalty else ():
            for share, row in zip(shares, rows[name], strict=True):
                total += self.penalty * jnp.vdot(share, (row**2).reshape(*share.shape, -1).sum(-1))
        return total


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """min_count: features seen fewer times get no row."""

    passes: int
    batch: int = 1_024
    min_count: int = 1
    table_rate: float = 0.5
    dense_rate: float = 0.02


def initial_model(
    objective: Objective,
    table: pl.DataFrame,
    classes: int,
    vectors: tuple[Vocabulary, np.ndarray] | None,
    min_count: int,
    random: np.random.Generator,
) -> Reconstruction:
    parts = (objective.encoder, *objective.decoders)
    templates = {name: wanted for part in parts for name, wanted in part.tables().items()}
    if lacking := {column for wanted in templates.values() for one in wanted for column in one} - set(table.columns):
        raise CaseframeError(f"A feature uses '{min(lacking)}', which is not one of {', '.join(table.columns)}.")
    vocabularies = {name: Vocabulary.of(table, wanted, min_count) for name, wanted in templates.items()}
    sizes, weights = {name: len(vocabulary) for name, vocabulary in vocabularies.items()}, {}
    if vectors is not None:
        vocabularies[VECTORS], weights[VECTORS] = vectors
        sizes[VECTORS] = weights[VECTORS].shape[1]
    for part in parts:
        own = part.initial(sizes, classes, random)
        if clashes := own.keys() & weights.keys():
            raise CaseframeError(f"Two parts of the model have weights named '{min(clashes)}'. Rename one.")
        weights |= {name: np.asarray(array, np.float32) for name, array in own.items()}
    return Reconstruction(objective.encoder, objective.decoders, vocabularies, weights)


def encode(model: Reconstruction, table: pl.DataFrame, prior: np.ndarray, labels: np.ndarray | None) -> Batch:
    """Every item, as one batch."""
    rows = {name: vocabulary.rows(table) for name, vocabulary in model.vocabularies.items()}
    data = {
        "prior": log_softmax(np, prior.astype(np.float32)),
        "label": np.full(table.height, UNLABELLED, np.int32) if labels is None else labels.astype(np.int32),
        **{name: group_numbers(table, name) for name in ("event", "place")},
        "shares": {
            name: [(1 / np.bincount(found.ravel())[found]).astype(np.float32) for found in rows[name]]
            for name in rows.keys() - {VECTORS}
        },
    }
    return Batch(rows, data)


def make_trainer(
    objective: Objective, model: Reconstruction, schedule: Schedule, padded: tuple[str, ...] = ()
) -> Trainer:
    tables = {name: model.weights[name] for name in model.vocabularies}
    dense = {name: array for name, array in model.weights.items() if name not in model.vocabularies}
    frozen = (VECTORS,) * (VECTORS in tables)
    optimiser = Optimiser(
        table_rate=schedule.table_rate, dense_rate=schedule.dense_rate, dense_decay=0.1, frozen=frozen, padded=padded
    )
    return Trainer(objective, Parameters(tables, dense), optimiser)


def draw_batches(
    rows: Mapping[str, list[np.ndarray]], data: Arrays, size: int, random: np.random.Generator
) -> Iterator[Batch]:
    """Whole events in random order, cut every `size` items. The last batch is filled up from the first."""
    event = data["event"]
    order = np.argsort(random.permutation(event.max() + 1)[event], kind="stable")
    for chosen in np.resize(order, (math.ceil(len(order) / size), size)):
        batch = jax.tree.map(lambda array, chosen=chosen: array.take(chosen, axis=0), Batch(rows, data))
        for name in ("event", "place"):
            batch.data[name] = np.unique(batch.data[name], return_inverse=True)[1].astype(np.int32)
        yield batch


def train_parts(
    objective: Objective,
    table: pl.DataFrame,
    prior: np.ndarray,
    schedule: Schedule,
    random: np.random.Generator,
    *,
    vectors: tuple[Vocabulary, np.ndarray] | None = None,
    labels: np.ndarray | None = None,
) -> Reconstruction:
    """Train on a table with a row for each item. Every part keeps its weights.

    table: the columns that the parts' templates name, and the numbers `event` and `place`.
    prior: (items, classes) logits of p0. labels: each item's class, or `UNLABELLED`.
    """
    model = initial_model(objective, table, prior.shape[1], vectors, schedule.min_count, random)
    rows, data = encode(model, table, prior, labels)
    padded = tuple(name for name, own in rows.items() if any(found.ndim > 1 for found in own))
    trainer = make_trainer(objective, model, schedule, padded)
    size = min(schedule.batch, 2 ** math.floor(math.log2(max(table.height / 16, 32))))
    fit(trainer, lambda _: list(draw_batches(rows, data, size, random)), None, schedule.passes)
    tables, dense = trainer.parameters()
    for learnt in tables.values():
        learnt[0] = 0  # Rare features shared this row, and unseen ones will: it must say nothing.
    return replace(model, weights={**model.weights, **tables, **dense})


def reconstruct(objective: Objective, table: pl.DataFrame, *arguments: Any, **options: Any) -> Reconstruction:
    """`train_parts`, ready to label."""
    return for_labelling(train_parts(objective, table, *arguments, **options), table)


def for_labelling(model: Reconstruction, table: pl.DataFrame) -> Reconstruction:
    """Without the decoders that only teach, and with the others normalised."""
    first = model.items(table.head(1))
    decoders = tuple(decoder for decoder in model.decoders if decoder.evidence(np, first) is not None)
    dropped = {name for decoder in model.decoders if decoder not in decoders for name in decoder.tables()}
    vocabularies = {name: vocabulary for name, vocabulary in model.vocabularies.items() if name not in dropped}
    weights = {name: array for name, array in model.weights.items() if name not in dropped}
    model = Reconstruction(model.encoder, decoders, vocabularies, weights)
    if evidences := model.evidences(model.items(table.gather_every(1 + table.height // MAX_FOR_OFFSETS))):
        weights[OFFSETS] = np.sum([log_mean_exp(np, evidence, 0)[0] for evidence in evidences], axis=0)
    return model

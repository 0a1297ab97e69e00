"""The parts of a reconstruction model: an encoder, and decoders.

An *item* is a row of a table, such as one argument of an event. It has one of some latent *classes*.
A part is written over an array namespace `xp`: JAX while it learns, and NumPy while it labels. It
must be hashable, as a frozen dataclass is.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from caseframe.learning.arrays import log_sum_exp
from caseframe.learning.features import Template

Weights = dict[str, np.ndarray]
# The fixed table of word vectors. Any part may read it.
VECTORS = "vectors"


class Items(NamedTuple):
    """What a part sees of some items.

    rows: for each table, its rows for these items: an (items, ...) array for each template, or for
        a bag of values, (items, values, ...).
    dense: the weights that are not tables.
    event: a number below the count of items, which the items of one event share.
    """

    rows: Mapping[str, list[Any]]
    dense: Mapping[str, Any]
    event: Any


class Part(ABC):
    def tables(self) -> Mapping[str, tuple[Template, ...]]:
        """The part's tables of weights. Each has a row for every value of some templates."""
        return {}

    @abstractmethod
    def initial(self, sizes: Mapping[str, int], classes: int, random: np.random.Generator) -> Weights:
        """All of the part's weights. `sizes` has the number of rows of each table, and the width of `VECTORS`."""


class Encoder(Part):
    @abstractmethod
    def logits(self, xp: Any, items: Items) -> Any:
        """(items, classes): what the features add to the log of the prior."""


class Decoder(Part):
    @abstractmethod
    def log_likelihood(self, xp: Any, items: Items, posteriors: Any) -> Any:
        """(items,): how well the hidden part of each item is restored, given (items, classes) posteriors."""

    def evidence(self, xp: Any, items: Items) -> Any:
        """(items, classes): log p(hidden part | class), up to a constant for each class. None leaves labels alone."""
        return None


@dataclass(frozen=True)
class LogLinear(Encoder):
    """q(class | x) ∝ exp(w · g(x, class)). `noise` is the size of the random start."""

    features: tuple[Template, ...]
    noise: float = 0.0

    def tables(self) -> Mapping[str, tuple[Template, ...]]:
        return {"features": self.features}

    def initial(self, sizes: Mapping[str, int], classes: int, random: np.random.Generator) -> Weights:
        noise = self.noise * random.standard_normal((sizes["features"], classes), np.float32)
        return {"features": noise * (np.arange(len(noise)) > 0)[:, None]}

    def logits(self, xp: Any, items: Items) -> Any:
        return sum(rows.sum(1) if rows.ndim == 3 else rows for rows in items.rows["features"])


@dataclass(frozen=True)
class Prototypes(Decoder):
    """Restores an item's word, with some other `attributes`, from its class alone.

        p(word, attributes | class) ∝ p(word, attributes) exp(vector · prototype + Σ attribute weights)

    The other items of the batch are the negative samples.
    """

    attributes: tuple[Template, ...] = ()

    def tables(self) -> Mapping[str, tuple[Template, ...]]:
        return {"attributes": self.attributes} if self.attributes else {}

    def initial(self, sizes: Mapping[str, int], classes: int, random: np.random.Generator) -> Weights:
        names = {"prototypes": VECTORS} | {name: name for name in self.tables()}
        return {name: np.zeros((sizes[size], classes), np.float32) for name, size in names.items()}

    def evidence(self, xp: Any, items: Items) -> Any:
        return items.rows[VECTORS][0] @ items.dense["prototypes"] + sum(items.rows.get("attributes", []))

    def log_likelihood(self, xp: Any, items: Items, posteriors: Any) -> Any:
        scores = self.evidence(xp, items)
        return (posteriors * (scores - log_mean_exp(xp, scores, 0))).sum(1)


@dataclass(frozen=True)
class Bilinear(Decoder):
    """The decoder of Titov and Khoddam (2015), which restores a word from the others of its event.

        p(a_i | a_-i, r) ∝ exp(u_i^T C_{r_i}^T Σ_{j≠i} C_{r_j} u_j)

    C is the sum of a shared projection and one for the `frame`. By mean field, each C is replaced
    by its mean under the posterior. The negative samples are words from across the batch.
    """

    word: Template = ("word",)
    frame: Template = ("verb",)
    dimensions: int = 30
    rank: int = 15
    negatives: int = 20

    def tables(self) -> Mapping[str, tuple[Template, ...]]:
        return {"embeddings": (self.word,), "projections": (self.frame,)}

    def initial(self, sizes: Mapping[str, int], classes: int, random: np.random.Generator) -> Weights:
        shape = (classes, self.rank, self.dimensions)
        return {
            "embeddings": 0.3 * random.standard_normal((sizes["embeddings"], self.dimensions), np.float32),
            "projections": np.zeros((sizes["projections"], *shape), np.float32),
            "shared_projections": 0.1 * random.standard_normal(shape, np.float32),
        }

    def expectations(self, xp: Any, items: Items, posteriors: Any) -> Any:
        """(items, dimensions): the vector whose dot product with an embedding scores that word."""
        [words], [own] = items.rows["embeddings"], items.rows["projections"]
        means = xp.einsum("ir,irkd->ikd", posteriors, own)
        means += xp.einsum("ir,rkd->ikd", posteriors, items.dense["shared_projections"])
        projected = (means * words[:, None]).sum(2)
        return (means * (event_sums(xp, projected, items.event) - projected)[:, :, None]).sum(1)

    def log_likelihood(self, xp: Any, items: Items, posteriors: Any) -> Any:
        expected = self.expectations(xp, items, posteriors)
        return sampled_softmax(xp, expected, items.rows["embeddings"][0], self.negatives)


@dataclass(frozen=True)
class Projections(Decoder):
    """Restores an argument's word and its position from its event's frame and its own role.

        p(word | f, r) ∝ p(word) exp(u_word · C_r [v_f + v_sense, 1])      p(position | f) ∝ p(position) exp(w · v)

    C_r v_f is the projection of a frame's role. It is factored, so that a frame costs one row and
    rare frames share what frequent ones teach. u is the word's fixed vector plus a learnt one.
    """

    dimensions: int = 32
    negatives: int = 64

    def tables(self) -> Mapping[str, tuple[Template, ...]]:
        return {"senses": (("sense",), ("frame",)), "words": (("word",),), "positions": (("position", "voice"),)}

    def initial(self, sizes: Mapping[str, int], classes: int, random: np.random.Generator) -> Weights:
        def small(*shape: int) -> np.ndarray:
            return 0.03 * random.standard_normal(shape, np.float32)

        return {
            "senses": small(sizes["senses"], self.dimensions),
            "words": np.zeros((sizes["words"], sizes[VECTORS]), np.float32),
            "positions": small(sizes["positions"], self.dimensions),
            "role_projections": small(classes, self.dimensions + 1, sizes[VECTORS]),
        }

    @staticmethod
    def expectations(xp: Any, projections: Any, senses: Any, posteriors: Any) -> Any:
        """(items, width): the vector whose dot product with u scores a word, by mean field."""
        extended = xp.concatenate([senses, xp.ones_like(senses[:, :1])], 1)
        products = (posteriors[:, :, None] * extended[:, None]).reshape(-1, projections[..., 0].size)
        return products @ projections.reshape(-1, projections.shape[2])

    def log_likelihood(self, xp: Any, items: Items, posteriors: Any) -> Any:
        senses, words = sum(items.rows["senses"]), items.rows[VECTORS][0] + items.rows["words"][0]
        expected = self.expectations(xp, items.dense["role_projections"], senses, posteriors)
        of_position = sampled_softmax(xp, senses, items.rows["positions"][0], self.negatives)
        return sampled_softmax(xp, expected, words, self.negatives) + of_position


def sampled_softmax(xp: Any, expected: Any, true: Any, negatives: int) -> Any:
    """(items,): the log odds of each item's own vector against some from across the batch."""
    others, own = true[:: max(1, len(true) // negatives)][:negatives], (expected * true).sum(1, keepdims=True)
    return (own - log_mean_exp(xp, xp.concatenate([own, expected @ others.T], 1), 1))[:, 0]


def log_mean_exp(xp: Any, values: Any, axis: int) -> Any:
    return log_sum_exp(xp, values, axis) - math.log(values.shape[axis])


def event_sums(xp: Any, values: Any, event: Any) -> Any:
    """For each row of (items, columns) values, the sum of all the rows with its number in `event`."""
    if xp is np:
        return np.stack([np.bincount(event, column).astype(values.dtype) for column in values.T], 1)[event]
    return xp.zeros_like(values).at[event].add(values)[event]


def rivals(xp: Any, posteriors: Any, event: Any, place: Any) -> Any:
    """How much of each class the event's items in other places hold. Conjuncts share a `place`."""
    return event_sums(xp, posteriors, event) - event_sums(xp, posteriors, place)

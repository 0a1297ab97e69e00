"""The network of Van de Cruys (2014), and a neural tensor network, for any set of slots.

    paper   g = w · tanh(Σ_s W_s e_s + b)
    ntn     g = w · tanh(Σ_s W_s e_s + b + Σ_{s<t} (U_s e_s) ⊙ (U_t e_t))

The sum over slots is the paper's W1 times the concatenated embeddings. The second network adds a
bilinear form to each hidden unit, with its tensor stored in factors.
"""

import math
from typing import Any

import numpy as np

from caseframe.models.preferences.scorer import Floats, Ids, Scorer, interactions
from caseframe.models.preferences.slots import TUPLE_SLOTS

# The product of three exponentials of twice this must fit a float32. tanh is 1 to 12 digits by then.
MAX_PROJECTION = 14.0


def network(xp: Any, linear: list[Any], factors: list[Any], output: Any) -> Any:
    """g, from each slot's W e (with b in one of them) and, for a tensor network, each slot's U e."""
    return xp.tanh(sum(linear) + interactions(factors)) @ output


class Network(Scorer):
    """With E_s = exp(2 W_s e_s) stored for each word, tanh is 1 - 2 / (1 + Π E_s): a product and a division."""

    def project(self, matrix: str, slot: str, ids: Ids) -> Floats:
        return np.asarray(self.weights["embeddings"][ids] @ self.weights[matrix][TUPLE_SLOTS.index(slot)])

    def linear(self, slot: str, ids: Ids, slots: tuple[str, ...]) -> Floats:
        return np.asarray(self.project("hidden", slot, ids) + self.weights["bias"] * (slot == slots[0]))

    def features(self, slot: str, ids: Ids, slots: tuple[str, ...]) -> Any:
        return np.exp(2 * self.linear(slot, ids, slots).clip(-MAX_PROJECTION, MAX_PROJECTION))

    def shared(self, slots: tuple[str, ...]) -> Any:
        return self.weights["output"]

    @staticmethod
    def combine(xp: Any, features: list[Any], shared: Any) -> Any:
        return shared.sum() - 2 * (shared / (1 + math.prod(features))).sum(-1)

    def vectors(self, slot: str) -> Floats:
        return self.weights["embeddings"][self.lexicon.ids(slot)]


class TensorNetwork(Network):
    def features(self, slot: str, ids: Ids, slots: tuple[str, ...]) -> Any:
        return self.linear(slot, ids, slots), self.project("tensor", slot, ids)

    @staticmethod
    def combine(xp: Any, features: list[Any], shared: Any) -> Any:
        return network(xp, [linear for linear, _ in features], [factor for _, factor in features], shared)

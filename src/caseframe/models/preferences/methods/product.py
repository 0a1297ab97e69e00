"""The default model: products of embeddings.

    x_s    = W_s e_s + c_s
    score  = Σ_arguments [x_head · x_s - log Z(head, s) + a log p(word)]
             + b Σ_{arguments s<t} (1 + g ⊙ x_head) · (x_s ⊙ x_t)

Z makes p(word) exp(x_head · x_s) / Z sum to one over the slot's words. Training has a = b = 1, so
with one argument the score is log p(argument | head). A model may store another *emphasis* (a, b)
for its scores. Probabilities never use it.
"""

import operator
from collections.abc import Mapping
from functools import cached_property, reduce
from typing import Any

import numpy as np

from caseframe.io.threads import in_threads
from caseframe.models.preferences.examples import slot_pairs
from caseframe.models.preferences.lexicon import Lexicon
from caseframe.models.preferences.scorer import Floats, Ids, Scorer, Weights, interactions
from caseframe.models.preferences.slots import HEADS, TUPLE_SLOTS

HEADS_AT_ONCE = 128
NO_EMPHASIS = np.ones(2, np.float32)


def partner(vectors: list[Any], place: int, gate: Any, mutual: Any = 1.0) -> Any:
    """The vector whose dot product with x at `place` is all of the score's products that involve it.

    The head is first. `mutual` is b.
    """
    others = [vector for n, vector in enumerate(vectors) if n != place]
    if len(others) < 2:
        return sum(others)
    if place == 0:
        return sum(others) + mutual * gate * interactions(others)
    return others[0] + mutual * (1 + gate * others[0]) * sum(others[1:])


class Product(Scorer):
    """An embedding is stored as a row times its scale, so that a small model can keep its rows as bytes."""

    probabilistic = True
    any_width = True

    @cached_property
    def exact(self) -> Scorer:
        if np.array_equal(self.weights["emphasis"], NO_EMPHASIS):
            return self
        return Product({**self.weights, "emphasis": NO_EMPHASIS}, self.lexicon)

    def embeddings(self, ids: Ids) -> Floats:
        return np.asarray(self.weights["embeddings"][ids] * self.weights["scales"][ids, None], np.float32)

    def project(self, slot: str, ids: Ids) -> Floats:
        number = TUPLE_SLOTS.index(slot)
        return np.asarray(self.embeddings(ids) @ self.weights["projections"][number] + self.weights["offsets"][number])

    def features(self, slot: str, ids: Ids, slots: tuple[str, ...]) -> Any:
        rows = ids - self.lexicon.spans[slot].start
        if slot in HEADS and len(slots) > 1:
            own = -sum(self.weights[f"normaliser.{argument}"][rows].astype(np.float32) for argument in slots[1:])
        else:
            own = self.weights["emphasis"][0] * self.log_prior(slot)[rows]
        return self.project(slot, ids), own

    def shared(self, slots: tuple[str, ...]) -> Any:
        headed = slots[0] in HEADS
        return self.weights["gate"] * headed, (self.weights["emphasis"] if headed else NO_EMPHASIS)[1]

    @staticmethod
    def combine(xp: Any, features: list[Any], shared: Any) -> Any:
        vectors, own = [vector for vector, _ in features], sum(own for _, own in features)
        if len(vectors) == 1:
            return own
        gate, mutual = shared
        head, *arguments = vectors
        terms = [(head, reduce(operator.add, arguments))]
        terms += [(mutual + mutual * gate * head, interactions(arguments))] if len(arguments) > 1 else []
        # NumPy is spared a pass by each vecdot, where XLA fuses the products and one sum.
        return own + (sum(np.vecdot(*term) for term in terms) if xp is np else xp.sum(sum(a * b for a, b in terms), -1))

    def grid(self, context: Mapping[str, Ids], slot: str, slots: tuple[str, ...]) -> Floats:
        """The score is linear in each x, so a matrix product scores every word."""
        vectors, own = self.table(slot, slots)
        if not context:
            return np.asarray(own[None])
        nothing, shared = (np.zeros_like(vectors[:1]), 0), self.shared(slots)
        given = [nothing if name == slot else self.features(name, context[name], slots) for name in slots]
        expected = partner([vector for vector, _ in given], slots.index(slot), *shared)
        return np.asarray(expected @ vectors.T + own + self.combine(np, given, shared)[:, None])

    def vectors(self, slot: str) -> Floats:
        vectors = self.embeddings(self.lexicon.ids(slot))
        return np.asarray(vectors - np.exp(self.log_prior(slot)) @ vectors)


def normalisers(weights: Weights, lexicon: Lexicon) -> dict[str, Floats]:
    """The weights `normaliser.SLOT`: log Z for each head."""
    model = Product(weights, lexicon)

    def log_z(slots: tuple[str, str]) -> tuple[str, Floats]:
        heads, words = (model.project(name, lexicon.ids(name)) for name in slots)
        prior, logs = np.exp(model.log_prior(slots[1])), []
        for part in np.array_split(heads, 1 + len(heads) // HEADS_AT_ONCE):
            logits = part @ words.T  # In place from here on: a large model has a billion of these.
            logits -= (peak := logits.max(1))[:, None]
            logs.append(peak + np.log(np.exp(logits, out=logits) @ prior))
        return f"normaliser.{slots[1]}", np.concatenate(logs)

    return dict(in_threads(log_z, slot_pairs(lexicon), None))

"""Two baselines that score a tuple as Σ_k Π_s A_s[word, k], with factors that are not negative.

rooth: latent classes by EM (Rooth et al. 1999): p(tuple) = Σ_k p(k) Π_s p(word | k, s).
ntf: a least-squares factorisation of positive PMI (Van de Cruys 2009).
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from caseframe.learning.linalg import indicators, positive_pmi
from caseframe.models.preferences.examples import Examples
from caseframe.models.preferences.scorer import Floats, Ids, Scorer
from caseframe.models.preferences.slots import HEADS
from caseframe.models.preferences.task import Task, Trained
from caseframe.progress import progress

BLOCK = 8_192
TINY = 1e-12
# Added to a word's expected count in each class, so that no tuple is impossible.
CLASS_SMOOTHING = 0.01

FactorsBySlot = dict[str, Floats]


class Factors(Scorer):
    def features(self, slot: str, ids: Ids, slots: tuple[str, ...]) -> Any:
        return self.weights[f"factors.{slot}"][ids - self.lexicon.spans[slot].start]

    @staticmethod
    def combine(xp: Any, features: list[Any], shared: Any) -> Any:
        return xp.sum(math.prod(features), axis=-1)

    def vectors(self, slot: str) -> Floats:
        return self.weights[f"factors.{slot}"]


class LatentClasses(Factors):
    """The score is log p(arguments | head), since a head's factors are stored as p(k | head)."""

    probabilistic = True
    any_width = True

    def features(self, slot: str, ids: Ids, slots: tuple[str, ...]) -> Any:
        factors = super().features(slot, ids, slots)
        if slots == (slot,):
            return np.exp(self.log_prior(slot))[ids - self.lexicon.spans[slot].start, None]
        return factors * self.weights["classes"] if slot == slots[0] and slot not in HEADS else factors

    @staticmethod
    def combine(xp: Any, features: list[Any], shared: Any) -> Any:
        return xp.log(xp.maximum(Factors.combine(xp, features, shared), 1e-37))


def random_factors(task: Task) -> FactorsBySlot:
    shapes = {slot: (len(task.lexicon.spans[slot]), task.dimensions) for slot in task.lexicon.tables}
    return {slot: 0.1 + task.random.random(shape, np.float32) for slot, shape in shapes.items()}


def blocks(task: Task, examples: list[Examples]) -> Iterator[tuple[dict[str, Ids], Floats]]:
    """Each slot's rows in its factors, and the counts, for a few thousand examples at a time."""
    for group in examples:
        rows = group.ids - np.array([task.lexicon.spans[slot].start for slot in group.slots], np.int32)
        for start in range(0, len(group), BLOCK):
            part = slice(start, start + BLOCK)
            yield dict(zip(group.slots, rows[part].T, strict=True)), group.counts[part].astype(np.float32)


def add_rows(totals: Floats, rows: Ids, values: Floats) -> None:
    """`np.add.at`, ten times faster."""
    distinct, places = np.unique(rows, return_inverse=True)
    totals[distinct] += indicators(places) @ values


def train_latent_classes(task: Task) -> Trained:
    expected = random_factors(task)
    with progress("Training", "passes", task.passes) as bar:
        for _ in range(task.passes):
            factors = distributions(expected)
            expected = {slot: np.full_like(counts, CLASS_SMOOTHING) for slot, counts in expected.items()}
            for rows, counts in blocks(task, task.examples):
                (head, heads), *arguments = rows.items()
                joint = factors[head][heads] * math.prod(factors[slot][words] for slot, words in arguments)
                joint *= (counts / joint.sum(axis=1))[:, None]
                for slot, words in rows.items():
                    add_rows(expected[slot], words, joint)
            bar.update()
    classes = next(iter(expected.values())).sum(axis=0)
    weights = {f"factors.{slot}": factors for slot, factors in distributions(expected).items()}
    return Trained(weights | {"classes": classes / classes.sum()} | task.priors(task.examples))


def distributions(expected: FactorsBySlot) -> FactorsBySlot:
    """p(k | head) and p(argument | k), from expected counts."""
    return {slot: counts / counts.sum(axis=int(slot in HEADS), keepdims=True) for slot, counts in expected.items()}


def train_factors(task: Task) -> Trained:
    """Multiplicative updates, one slot at a time. Each set of slots is a tensor, and they share their factors."""
    tensors = [replace(group, counts=positive_pmi(group.ids.T, group.counts)) for group in task.examples]
    factors = random_factors(task)
    with progress("Training", "passes", task.passes) as bar:
        for _ in range(task.passes):
            for slot, current in factors.items():
                own = [tensor for tensor in tensors if slot in tensor.slots]
                fitted, gram = np.zeros_like(current), np.zeros((task.dimensions,) * 2, np.float32)
                for rows, values in blocks(task, own):
                    others = math.prod(factors[other][words] for other, words in rows.items() if other != slot)
                    add_rows(fitted, rows[slot], values[:, None] * others)
                for tensor in own:
                    gram += math.prod(factors[other].T @ factors[other] for other in tensor.slots if other != slot)
                factors[slot] = np.maximum(current * fitted / (current @ gram + TINY), TINY)
            # Only the product of a factor's scales counts. Keep them alike, and far from underflow.
            if len(tensors) == 1:
                norms = {slot: np.linalg.norm(factors[slot], axis=0) for slot in factors}
                mean = math.prod(norms.values()) ** (1 / len(norms))
                factors = {slot: factors[slot] * (mean / norms[slot]) for slot in factors}
            bar.update()
    return Trained({f"factors.{slot}": values for slot, values in factors.items()} | task.priors(task.examples))

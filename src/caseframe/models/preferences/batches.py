"""Cutting examples into batches for the networks, with some held out for early stopping."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from caseframe.learning.loop import Batch, Loss, Trainer, fit
from caseframe.learning.sampling import systematic_sample
from caseframe.models.preferences.examples import Examples
from caseframe.models.preferences.scorer import Ids
from caseframe.models.preferences.task import Task

HELD_OUT_SHARE = 0.03
MAX_HELD_OUT = 20_000
# With fewer, the held-out loss is mostly noise.
MIN_HELD_OUT = 200
# A small corpus needs small batches to get enough updates.
MIN_STEPS = 30

# (slots, ids of shape (batch, slots), the batch's weight) -> a batch
MakeBatch = Callable[[tuple[str, ...], Ids, np.float32], Batch]


def suitable_batch(examples: Sequence[Examples], largest: int) -> int:
    size = sum(map(len, examples)) / MIN_STEPS
    return min(largest, 2 ** math.floor(math.log2(max(size, 32))))


def draw_batches(
    examples: Sequence[Examples], total: float, size: int, make: MakeBatch, random: np.random.Generator
) -> list[Batch]:
    """About `total` examples, drawn by their counts. All in a batch fill the same slots.

    A rare set of slots still gets a whole batch, with a weight that makes up for it.
    """
    mass, batches = sum(group.counts.sum() for group in examples), []
    for group in filter(len, examples):
        due = total * group.counts.sum() / mass / size
        steps = math.ceil(due)
        ids = group.ids[systematic_sample(group.counts, steps * size, random)].reshape(steps, size, -1)
        batches += [make(group.slots, part, np.float32(due / steps)) for part in ids]
    return [batches[n] for n in random.permutation(len(batches))]


def train_network(
    task: Task, examples: list[Examples], trainer: Trainer, make: MakeBatch, size: int, held_out_loss: Loss
) -> list[float]:
    """A pass draws as many examples as there are distinct ones."""
    total = sum(map(len, examples))
    # L-BFGS learns frequency first, and then rests for so long that early stopping would end it there.
    wanted = min(HELD_OUT_SHARE * total, MAX_HELD_OUT) * (task.settings.optimizer != "lbfgs")
    held = [task.random.random(len(group)) < wanted / total * (wanted >= MIN_HELD_OUT) for group in examples]
    training = [group[~mask] for group, mask in zip(examples, held, strict=True)]
    unseen = [replace(group[mask], counts=np.ones(mask.sum())) for group, mask in zip(examples, held, strict=True)]
    checks = draw_batches(unseen, 3 * wanted, size, make, task.random) if any(map(len, unseen)) else []
    return fit(
        trainer,
        lambda everything: draw_batches(examples if everything else training, total, size, make, task.random),
        (lambda: trainer.measure(checks, held_out_loss) / (3 * wanted)) if checks else None,
        task.passes,
    )

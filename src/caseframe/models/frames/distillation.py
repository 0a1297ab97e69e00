"""Training the student to give the teacher's vectors (Hinton et al. 2015), by least squares."""

import jax.numpy as jnp
import numpy as np
import polars as pl
from jax import Array

from caseframe.learning.arrays import Vectors
from caseframe.learning.features import Vocabulary
from caseframe.learning.loop import Arrays, Batch, Optimiser, Parameters, Trainer, fit
from caseframe.models.frames.instances import PredicateInstances
from caseframe.models.frames.student import SLOTS, Student, forward, slot_rows, slot_words

HIDDEN = 384
BATCH = 512
MIN_COUNT = 3
OPTIMISER = Optimiser(table_rate=0.03, dense_rate=0.002, dense_decay=0.1)


def squared_error(rows: Arrays, dense: Arrays, data: Arrays) -> Array:
    return ((forward(jnp, rows["words"][0], **dense) - data["target"]) ** 2).sum()


def distil(
    uses: PredicateInstances,
    targets: Vectors,
    vectors: tuple[Vocabulary, Vectors],
    passes: int,
    random: np.random.Generator,
) -> Student:
    """A word starts from its one of the `vectors`, and so does a verb. Other words that have none are left out."""
    words = slot_words(uses)
    entries = Vocabulary.of(words, [("word",)], MIN_COUNT).entries
    [known] = vectors[0].rows(entries.select(word=pl.col("value").str.extract(r"^=?(\S+)")))
    kept = (known > 0) | entries["value"].str.contains("^[=#].").to_numpy()
    vocabulary, start = Vocabulary((("word",),), entries.filter(kept)), vectors[1][np.pad(known[kept], 1)]
    start = start + 0.03 * random.standard_normal(start.shape, np.float32)
    rows, inputs = slot_rows(words, vocabulary, len(uses)), SLOTS * start.shape[1]
    dense = {
        "hidden": random.standard_normal((inputs, HIDDEN), np.float32) / np.float32(np.sqrt(inputs)),
        "bias": np.zeros(HIDDEN, np.float32),
        "output": np.zeros((HIDDEN, targets.shape[1]), np.float32),
    }
    trainer = Trainer(squared_error, Parameters({"words": start}, dense), OPTIMISER)

    def draw(_: bool) -> list[Batch]:
        order = np.resize(random.permutation(len(rows)), (-(-len(rows) // BATCH), BATCH))
        return [Batch({"words": [rows[own]]}, {"target": targets[own]}) for own in order]

    fit(trainer, draw, None, passes)
    tables, learnt = trainer.parameters()
    return Student(vocabulary, tables["words"], learnt["hidden"], learnt["bias"], learnt["output"])

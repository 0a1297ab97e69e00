"""A small network that restores a verb's substitutes from the words of its use, as a teacher gave them.

    vector = relu([u_verb, u_argument..., u_marker..., u_neighbour...] A + b) B

The vector is what this use adds to the mean of its verb's.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from caseframe.learning.arrays import Vectors
from caseframe.learning.features import Vocabulary
from caseframe.models.frames.instances import WINDOW, PredicateInstances

# The first slot of each group of arguments, and the end.
ARGUMENT_SLOTS = (2, 3, 4, 6, 8)
MARKER_SLOTS = 3
FIRST_NEIGHBOUR = ARGUMENT_SLOTS[-1] + MARKER_SLOTS
SLOTS = FIRST_NEIGHBOUR + 2 * WINDOW
USES_AT_ONCE = 4_096


def slot_words(uses: PredicateInstances) -> pl.DataFrame:
    """Each `word` in a `slot` of a `use`. A position counts as a word, unless it is that of a subject or an object."""
    group, step = pl.col("group"), pl.col("step").cast(pl.Int64)
    first, end = (pl.lit(pl.Series(own)).gather(group) for own in (ARGUMENT_SLOTS[:-1], ARGUMENT_SLOTS[1:]))
    rank = pl.int_range(pl.len())
    arguments = uses.arguments.filter(pl.col("kind") != "auxiliary").select("use", "group", "word", "position", "side")
    arguments = arguments.sort("use", "side", maintain_order=True)
    markers = arguments.filter(group > 1).filter(rank.over("use") < MARKER_SLOTS)
    parts = (
        uses.verbs.select("use", slot=0, word="=" + pl.col("verb")),
        uses.verbs.select("use", slot=1, word="=" + pl.col("phrase")),
        arguments.with_columns(slot=first + rank.over("use", "group")).filter(pl.col("slot") < end),
        markers.with_columns(slot=ARGUMENT_SLOTS[-1] + rank.over("use"), word="#" + pl.col("position")),
        uses.neighbours.with_columns(slot=FIRST_NEIGHBOUR + WINDOW + step - (step > 0).cast(pl.Int64)),
    )
    return pl.concat(part.select(pl.col("use", "slot").cast(pl.Int64), "word") for part in parts)


def slot_rows(words: pl.DataFrame, vocabulary: Vocabulary, count: int) -> np.ndarray:
    """(uses, slots): the row of each word. An empty slot has the one after the last."""
    rows = np.full((count, SLOTS), len(vocabulary), np.int32)
    rows[words["use"], words["slot"]] = vocabulary.rows(words)[0]
    return rows


def forward(xp: Any, embedded: Any, hidden: Any, bias: Any, output: Any) -> Any:
    """`embedded` is (uses, slots, width)."""
    return xp.maximum(embedded.reshape(len(embedded), -1) @ hidden + bias, 0) @ output


@dataclass(frozen=True, eq=False)
class Student:
    """`words` has a row for each of `vocabulary`, and one for an empty slot. `weights` is B."""

    vocabulary: Vocabulary = field(repr=False)
    words: Vectors = field(repr=False)
    hidden: Vectors = field(repr=False)
    bias: Vectors = field(repr=False)
    weights: Vectors = field(repr=False)

    def vectors(self, uses: PredicateInstances, pool: Any) -> Vectors:
        rows = slot_rows(slot_words(uses), self.vocabulary, len(uses))
        found = np.zeros((len(rows), self.weights.shape[1]), np.float32)
        for part in (slice(start, start + USES_AT_ONCE) for start in range(0, len(rows), USES_AT_ONCE)):
            found[part] = forward(np, self.words[rows[part]], self.hidden, self.bias, self.weights)
        return pool @ found

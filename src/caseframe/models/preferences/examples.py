"""Training examples: a head with one or two of its arguments."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from caseframe.models.preferences.counts import once
from caseframe.models.preferences.lexicon import Lexicon
from caseframe.models.preferences.slots import ARGUMENTS


@dataclass(frozen=True)
class Examples:
    """Distinct tuples that fill the same slots. ids: (tuples, slots); counts: (tuples,)."""

    slots: tuple[str, ...]
    ids: NDArray[np.int32]
    counts: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: NDArray[np.bool_]) -> Examples:
        return Examples(self.slots, self.ids[rows], self.counts[rows])


def summed(rows: pl.LazyFrame, slots: tuple[str, ...], weight: pl.Expr) -> Examples:
    table = rows.group_by(slots).agg(weight.sum().alias("count")).sort(slots).collect()
    return Examples(slots, table.select(slots).to_numpy(order="c"), table["count"].cast(pl.Float64).to_numpy())


def pairs(tuples: pl.DataFrame, first: str, second: str) -> Examples:
    """How often each two words were seen together in these slots."""
    return summed(tuples.lazy().filter(once([first, second])), (first, second), pl.col("count"))


def slot_pairs(lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    """Each head with each of its arguments."""
    for head, arguments in ARGUMENTS.items():
        yield from ((head, slot) for slot in arguments if {head, slot} <= lexicon.tables.keys())


def make_examples(tuples: pl.DataFrame) -> list[Examples]:
    """Every event teaches, whichever slots it fills.

    An event with one argument gives a pair. One with more gives a triple for each two of them,
    weighted so that every argument counts once in all.
    """
    found = []
    for head, arguments in ARGUMENTS.items():
        filled = pl.sum_horizontal(pl.col(arguments).is_not_null())
        # Twelfths keep the sums whole, and so independent of the order in which threads add them.
        share = pl.col("count") * (12 // (filled.cast(pl.Int64) - 1).clip(1))
        for chosen in itertools.chain(itertools.combinations(arguments, 1), itertools.combinations(arguments, 2)):
            rows = tuples.lazy().filter(once([head, *chosen]), (filled == 1) | (len(chosen) == 2))
            examples = summed(rows, (head, *chosen), share)
            found.append(Examples(examples.slots, examples.ids, examples.counts / 12))
    return [examples for examples in found if len(examples)]

"""What every method's scores have in common."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, lru_cache, partial
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
lazy import jax

from caseframe.learning.arrays import log_softmax, unit_rows
from caseframe.learning.compiling import jit, rows_of
from caseframe.models.preferences.lexicon import Lexicon
from caseframe.models.preferences.slots import HEADS

Floats = NDArray[np.float32]
Ids = NDArray[np.int32]
Weights = Mapping[str, NDArray[Any]]

# Importing JAX takes about as long as NumPy needs for this many scores.
JAX_AFTER = 2_000_000
NUMPY_ROWS = 1_024
JAX_ROWS = 32_768


class Scorer(ABC):
    """Scores tuples of word ids. Slots come in the order of `TUPLE_SLOTS`, and every id must be known.

    A method splits its equation in two: `features` does all that depends on one word alone, and
    `combine` does the rest, over any array namespace. A small job runs in NumPy. Once enough has
    been scored to pay for importing JAX, every word's features are computed once and `combine` is
    compiled.
    """

    # Whether a score is a log probability, up to a constant for each context.
    probabilistic: ClassVar[bool] = False
    # Whether `combine` takes any number of arguments. If not, scores are averaged over each two.
    any_width: ClassVar[bool] = False

    def __init__(self, weights: Weights, lexicon: Lexicon) -> None:
        self.weights, self.lexicon = weights, lexicon
        self.scored = 0
        self.device_tables: dict[tuple[str, tuple[str, ...]], Any] = {}
        self.table = lru_cache(8)(lambda slot, slots: self.features(slot, lexicon.ids(slot), slots))

    @cached_property
    def exact(self) -> Scorer:
        """The scorer whose `grid` gives probabilities."""
        return self

    @abstractmethod
    def features(self, slot: str, ids: Ids, slots: tuple[str, ...]) -> Any:
        """An array, or a tuple of arrays, with a row for each word in `slot`, for tuples that fill `slots`."""

    @staticmethod
    @abstractmethod
    def combine(xp: Any, features: list[Any], shared: Any) -> Any:
        """Scores from the features of each slot. A slot with one row stands for all the tuples."""

    def shared(self, slots: tuple[str, ...]) -> Any:
        """The weights that `combine` needs besides."""
        return None

    @abstractmethod
    def vectors(self, slot: str) -> Any:
        """A row for each word that can fill the slot, whose cosines tell how alike the words are."""

    def cosines(self, slot: str, row: int) -> Floats:
        """The cosine of one of the slot's words with each of them. The vectors may be sparse."""
        vectors = unit_rows(self.vectors(slot))
        return np.asarray(vectors @ vectors[[row]].sum(axis=0), np.float32)

    def score(self, ids: Mapping[str, Ids]) -> Floats:
        """Each slot has an id for every tuple, or one id for them all."""
        first, *others = ids
        if len(others) > 2 and not self.any_width:
            parts = [self.score({s: ids[s] for s in (first, *two)}) for two in itertools.combinations(others, 2)]
            return np.asarray(sum(parts) / len(parts))
        count = max(map(len, ids.values()))
        self.scored += count
        if self.scored > JAX_AFTER and count > NUMPY_ROWS:
            return self.score_compiled(ids, count)
        slots = tuple(ids)
        scores, shared = np.empty(count, np.float32), self.shared(slots)
        rows = {slot: self.look_up(slot, words, slots) for slot, words in ids.items()}

        def fill(first: int) -> None:
            for start in range(first, min(first + JAX_ROWS, count), NUMPY_ROWS):
                part = slice(start, start + NUMPY_ROWS)
                scores[part] = self.combine(np, [rows[slot](part) for slot in slots], shared)

        in_parts(fill, count)
        return scores

    def look_up(self, slot: str, ids: Ids, slots: tuple[str, ...]) -> Callable[[slice], Any]:
        """A function from a range of tuples to their features."""
        present = np.bincount(ids) > 0
        distinct, places = np.flatnonzero(present).astype(np.int32), (present.cumsum() - 1)[ids]
        table = self.features(slot, distinct, slots)
        return lambda part: table if len(distinct) == 1 else take(table, places[part])

    def score_compiled(self, ids: Mapping[str, Ids], count: int) -> Floats:
        slots = tuple(ids)
        for slot in slots:
            if (slot, slots) not in self.device_tables:
                self.device_tables[slot, slots] = jax.device_put(self.table(slot, slots))
        tables, shared = [self.device_tables[slot, slots] for slot in slots], self.shared(slots)
        rows = [ids[slot] - self.lexicon.spans[slot].start for slot in slots]
        scores, run = np.empty(count, np.float32), compiled(self.combine)

        def fill(start: int) -> None:
            part = run(tables, [padded(words, start) for words in rows], shared)
            scores[start : start + JAX_ROWS] = np.asarray(part)[: count - start]

        in_parts(fill, count)
        return scores

    def grid(self, context: Mapping[str, Ids], slot: str, slots: tuple[str, ...]) -> Floats:
        """The score of every word in `slot` for each context: (contexts, words)."""
        words, rows = self.lexicon.ids(slot), range(max(map(len, context.values()), default=1))
        return np.stack([self.score({s: words if s == slot else context[s][n : n + 1] for s in slots}) for n in rows])

    def log_prior(self, slot: str) -> Floats:
        """log p(word) for each word that can fill the slot."""
        return np.asarray(self.weights[f"prior.{slot}"], np.float32)

    def log_conditional(self, grid: Floats, slot: str, slots: tuple[str, ...]) -> Floats:
        """log p(word in slot | context), from the `grid` of a probabilistic method."""
        given_head = slot in HEADS and len(slots) > 1
        logits = grid + self.log_prior(slot) if given_head else grid
        return log_softmax(np, logits)


def interactions(vectors: list[Any]) -> Any:
    """The sum of the element-wise products of each two."""
    products = [first * second for first, second in itertools.combinations(vectors, 2)]
    return sum(products[1:], products[0]) if products else 0


def take(table: Any, rows: Any) -> Any:
    return tuple(part[rows] for part in table) if isinstance(table, tuple) else table[rows]


def padded(ids: Ids, start: int) -> Ids:
    """Parts of one size, so that JAX compiles once."""
    if len(ids) == 1:
        return ids
    part = ids[start : start + JAX_ROWS]
    return part if len(part) == JAX_ROWS else np.concatenate([part, np.zeros(JAX_ROWS - len(part), part.dtype)])


@cache
def compiled(combine: Callable[..., Any]) -> Callable[..., Any]:
    def run(tables: list[Any], ids: list[Any], shared: Any) -> Any:
        features = [jax.tree.map(partial(rows_of, rows=rows), table) for table, rows in zip(tables, ids, strict=True)]
        return combine(jax.numpy, features, shared)

    return jit(run, fuse_sums=True)


def in_parts(fill: Callable[[int], None], count: int) -> None:
    """Call `fill` with the start of each part, on every core if there are several."""
    starts = range(0, count, JAX_ROWS)
    list(threads().map(fill, starts) if len(starts) > 2 else map(fill, starts))


@cache
def threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(pl.thread_pool_size())

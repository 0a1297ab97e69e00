"""Pseudo-disambiguation: a held-out tuple must outscore its corruptions."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from caseframe.errors import CaseframeError
from caseframe.models.preferences.counts import count_tuples, once
from caseframe.models.preferences.lexicon import suitable_min_count
from caseframe.models.preferences.model import Preferences
from caseframe.models.preferences.settings import PreferenceSettings
from caseframe.models.preferences.slots import HEADS, TUPLE_SLOTS, check_combination, check_slot
from caseframe.models.preferences.training import train_preferences

CORRUPTIONS = ("uniform", "matched")
# A matched corruption is at most this many places from the true word, in order of frequency.
MATCH_WINDOW = 25
ATTEMPTS = 20
MAX_FOLDS = 10_000
MAX_TESTED = 20_000


@dataclass(frozen=True)
class Fold:
    """`tests` has a list of tables for each kind of corruption: the true tuples, then their corruptions."""

    training: pl.DataFrame
    tests: Mapping[str, list[pl.DataFrame]]

    def accuracies(self, score: Callable[[pl.DataFrame], np.ndarray]) -> dict[str, float]:
        """A tie for the highest score shares the point."""
        results = {}
        for kind, tables in self.tests.items():
            scores = score(pl.concat(tables)).reshape(len(tables), -1)
            highest = scores == scores.max(axis=0)
            results[kind] = float(np.mean(highest[0] / highest.sum(axis=0)))
        return results

    def train(self, settings: PreferenceSettings, start: Preferences | None = None) -> Preferences:
        counts = count_tuples(self.training, "The input")
        return train_preferences(counts, replace(settings, min_count=1), start=start)

    def test(self, model: Preferences) -> dict[str, float]:
        return self.accuracies(lambda table: model.score_columns(table)["score"].fill_null(-np.inf).to_numpy())

    def test_frequency(self) -> dict[str, float]:
        """The baseline that prefers frequent arguments, whatever the head."""

        def log_count(slot: str) -> pl.Expr:
            counts = self.training.group_by(slot).agg(pl.col("count").sum())
            return pl.col(slot).replace_strict(counts[slot], counts["count"]).log()

        return self.accuracies(lambda t: t.select(pl.sum_horizontal(map(log_count, t.columns[1:])))[:, 0].to_numpy())


def tuple_types(counts: pl.DataFrame, slots: Sequence[str] | None, min_count: int | None = None) -> pl.DataFrame:
    """The distinct tuples of frequent words in `slots`: by default those that every row fills, or verb-object."""
    if slots is None:
        slots = [slot for slot in TUPLE_SLOTS if not counts[slot].has_nulls()]
        slots = slots if len(slots) > 1 else ["verb", "object"]
    slots = sorted(set(map(check_slot, slots)), key=TUPLE_SLOTS.index)
    check_combination(slots)
    if len(slots) < 2 or slots[0] not in HEADS:
        raise CaseframeError("--slots needs a head and at least one argument, such as verb,object or noun,adjective.")
    words = pl.col(slots).cast(pl.String).str.to_lowercase()
    types = counts.filter(once(slots)).with_columns(words).group_by(slots).agg(pl.col("count").sum()).sort(slots)
    min_count = min_count or suitable_min_count(types)
    return types.filter(pl.col("count").sum().over(slot) >= min_count for slot in slots)


def make_folds(types: pl.DataFrame, folds: int, seed: int) -> Iterator[Fold]:
    """Each tuple type is held out once. It is tested if training has seen each of its words in that slot."""
    if not 2 <= folds <= MAX_FOLDS:
        raise CaseframeError(f"--folds must be at least 2 and at most {MAX_FOLDS:,}, not {folds}.")
    random, slots = np.random.default_rng(seed), types.columns[:-1]
    fold_of = random.permutation(types.height) % folds
    for number in range(folds):
        training, held = types.filter(fold_of != number), types.filter(fold_of == number).select(slots)
        held = held.filter(pl.col(slot).is_in(training[slot].implode()) for slot in slots)
        held = held[random.permutation(held.height)[:MAX_TESTED]]
        tests = {kind: corrupt(held, training, types, kind, random) for kind in CORRUPTIONS}
        if not all(tables[0].height for tables in tests.values()):
            raise CaseframeError(
                f"{types.height} distinct tuples of {', '.join(slots)} are too few for {folds} folds. "
                "Give more text, or other --slots."
            )
        yield Fold(training, tests)


def corrupt(
    held: pl.DataFrame, training: pl.DataFrame, types: pl.DataFrame, kind: str, random: np.random.Generator
) -> list[pl.DataFrame]:
    """Replace every subset of the arguments, drawing again until no corruption is an attested tuple."""
    arguments = held.columns[1:]
    subsets = [s for size in range(len(arguments) + 1) for s in itertools.combinations(arguments, size)]
    attested = types.select(pl.struct(held.columns)).to_series().implode()
    by_frequency = {}
    for slot in arguments:
        counts = training.group_by(slot).agg(pl.col("count").sum()).sort(slot)
        by_frequency[slot] = counts[random.permutation(counts.height)].sort("count", maintain_order=True)[slot]
    done: list[list[pl.DataFrame]] = [[held.clear()] for _ in subsets]
    for _ in range(ATTEMPTS):
        if held.is_empty():
            break
        swaps = {}
        for slot, words in by_frequency.items():
            place = held[slot].cast(pl.Enum(words)).to_physical().to_numpy().astype(np.int64)
            window = MATCH_WINDOW if kind == "matched" else len(words)
            low, high = (place - window).clip(0), (place + window + 1).clip(max=len(words))
            swaps[slot] = words.gather(random.integers(low, high))
        tables = [held.with_columns(swaps[slot] for slot in subset) for subset in subsets]
        seen = np.any([t.select(pl.struct(pl.all()).is_in(attested))[:, 0].to_numpy() for t in tables[1:]], axis=0)
        for parts, table in zip(done, tables, strict=True):
            parts.append(table.filter(~seen))
        held = held.filter(seen)
    return [pl.concat(parts) for parts in done]


def cross_validate(folds: Iterable[Fold], settings: PreferenceSettings, start: Preferences | None) -> pl.DataFrame:
    rows = []
    for fold in folds:
        systems = {settings.method: fold.test(fold.train(settings, start)), "frequency": fold.test_frequency()}
        for (system, results), (kind, tests) in itertools.product(systems.items(), fold.tests.items()):
            rows.append({"system": system, "corruption": kind, "accuracy": results[kind], "tuples": tests[0].height})
    accuracy = pl.col("accuracy")
    by_system = pl.DataFrame(rows).group_by("system", "corruption", maintain_order=True)
    return by_system.agg(accuracy.mean(), sd=accuracy.std(), folds=pl.len(), tuples=pl.col("tuples").sum())

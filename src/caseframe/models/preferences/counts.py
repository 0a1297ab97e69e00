"""Counting tuples, from events or from tables.

A table of counts has a column of words for each slot, null where the slot is empty, a `count`,
and `repeats`. An event with several fillers in a slot gives a row for each combination, and
`repeats` has the bit of every slot whose filler is not the event's first. Summing the rows that
repeat no slot outside a set therefore counts each tuple of that set once.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.events import IS_CLAUSE
from caseframe.errors import CaseframeError
from caseframe.io.contents import names_tuples
from caseframe.io.files import Format, Source
from caseframe.io.headers import Header, find_header, key
from caseframe.io.spelling import tidy
from caseframe.learning.counting import Tally, add_up
from caseframe.learning.sampling import inclusion_scale, poisson_sample
from caseframe.models.preferences.slots import ARGUMENTS, BITS, CLASSES, TUPLE_SLOTS
from caseframe.models.preferences.stimuli import read_tuples
from caseframe.syntax.schemes import NOMINALS

COUNT_SCHEMA = pl.Schema({**dict.fromkeys(TUPLE_SLOTS, pl.Categorical()), "repeats": pl.UInt8(), "count": pl.Int64()})
# Limits that keep a long list from multiplying with another.
MAX_FILLERS = 50
MAX_REPEATS = 2
MAX_SAMPLED = 5_000_000


def once(slots: Iterable[str]) -> pl.Expr:
    """The rows to sum for tuples of exactly these slots."""
    slots = list(slots)
    others = 255 - sum({BITS.get(slot, 0) for slot in slots})
    return pl.all_horizontal(pl.col(slots).is_not_null()) & (pl.col("repeats") & others == 0)


def add_counts(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return add_up(tables, COUNT_SCHEMA)


def tally_counts(tables: Iterable[pl.DataFrame]) -> Tally:
    return Tally(tables, COUNT_SCHEMA, pl.coalesce("verb", "noun"))


def event_counts(corpus: Corpus) -> Iterator[pl.DataFrame]:
    columns = ["event", "predicate", "slot", "preposition", "argument", "argument_class", "predicate_class"]
    chunks = (events.filter(IS_CLAUSE.fill_null(True)) for events in corpus.chunks("events", columns))
    return (table for events in chunks for table in event_tuples(events))


def sample_counts(tally: Tally, seed: int = 0) -> pl.DataFrame:
    """All the rows if they fit in memory, or else the frequent ones and a weighted sample of the rare."""
    if tally.whole is not None:
        return tally.whole
    count, random = pl.col("count"), np.random.default_rng(seed)
    sizes = pl.concat(part.group_by("count").len() for part in tally).sort(pl.all())
    probability = count * inclusion_scale(sizes["count"].to_numpy(), sizes["len"].to_numpy(), MAX_SAMPLED)
    parts = (poisson_sample(p.sort(pl.col(TUPLE_SLOTS).cast(pl.String), "repeats"), probability, random) for p in tally)
    # Rounded at random, so that the counts are right on average.
    weighted = (p.with_columns((count * pl.col("weight") + random.random(p.height)).cast(pl.Int64)) for p in parts)
    return pl.concat(weighted).drop("weight")


def event_tuples(events: pl.DataFrame) -> list[pl.DataFrame]:
    def fillers(slot: str, kept: pl.Expr) -> pl.LazyFrame:
        first = pl.col("event").is_first_distinct()
        place = pl.int_range(pl.len()) - pl.when(first).then(pl.int_range(pl.len())).forward_fill()
        return (
            events.lazy()
            .filter(pl.col("slot") == slot, kept)
            .filter(place < MAX_FILLERS)
            .with_columns(pl.col("argument").alias(slot), bit=pl.when(first).then(0).otherwise(BITS[slot]))
        )

    nominal = pl.col("argument_class").is_in(NOMINALS.split())
    slots = [slot for slot in ARGUMENTS["verb"] if slot != "preposition"]
    clauses = events.lazy().filter(pl.col("slot").is_in(slots), nominal)
    clauses = clauses.filter(pl.col("event").is_first_distinct()).select("event", verb="predicate", repeats=0)
    for slot in slots:
        filled = fillers(slot, nominal).select("event", slot, "bit", *["preposition"] * (slot == "oblique"))
        clauses = (
            clauses.join(filled, on="event", how="left")
            .with_columns(pl.col("repeats") + pl.col("bit").fill_null(0))
            .drop("bit")
            .filter(pl.col("repeats").bitwise_count_ones() <= MAX_REPEATS)
        )
    phrases = fillers("adjective", pl.lit(True)).select("adjective", noun="predicate", repeats="bit")
    return pl.collect_all([table.with_columns(count=1) for table in (clauses, phrases)])


def tuple_header(source: Source, columns: Mapping[str, str], text_column: str) -> Header | None:
    """The header of a table of tuples, or None for any other input."""
    if source.format is not Format.TABLE:
        return None
    slots = {*TUPLE_SLOTS, *map(key, filter(None, columns.values()))}
    header = find_header(source, [*slots, "count", text_column])
    headed = bool(columns) or names_tuples(header.keys)
    if headed and key(text_column) in header.keys and not columns:
        if text_column != "text":
            return None
        raise CaseframeError(
            f"{source} has both a text column and slots, so it may be a corpus or a table of tuples. "
            "For tuples, name a slot (--column verb=verb). For text, rename the slots' columns."
        )
    return header if headed else None


def count_table(header: Header, columns: Mapping[str, str]) -> pl.DataFrame:
    table, slots, lines = read_tuples(header, columns)
    counted = next((table[name] for name in table.columns if key(name) == "count"), None)
    counts = pl.repeat("1", table.height, eager=True) if counted is None else counted.str.strip_chars()
    numbers = counts.cast(pl.Float64, strict=False)
    # R writes 100000 as 1e+05. "1.000" may be one or a thousand.
    whole = numbers.is_between(0, 1e12) & (numbers == numbers.floor()) & ~counts.str.contains(r"\.\d{3}$")
    if len(wrong := (~whole.fill_null(False)).arg_true()):
        raise CaseframeError(
            f"{header.source}, line {lines[wrong[0]]}: the count '{counts[wrong[0]]}' is not a whole number. "
            "Write it in digits alone, such as 1200."
        )
    words = pl.DataFrame({slot: table[name] for slot, name in slots.items() if name}).select(tidy(pl.all()))
    return count_tuples(words.with_columns(count=numbers), str(header.source))


def count_tuples(tuples: pl.DataFrame, source: str) -> pl.DataFrame:
    """Counts from a table with slots for columns. A row that has both a verb and a noun counts for each."""
    parts = []
    for head, arguments in ARGUMENTS.items():
        if head in tuples and (present := [slot for slot in arguments if slot in tuples]):
            filled = pl.col(head).is_not_null() & pl.any_horizontal(pl.col(present).is_not_null())
            parts.append(tuples.filter(filled, pl.col("count") > 0).select(head, *present, "count"))
    if not parts:
        raise CaseframeError(
            f"{source} needs a verb with one of {', '.join(ARGUMENTS['verb'])}, or a noun with an adjective. "
            f"Found: {', '.join(slot for slot in tuples.columns if slot in CLASSES)}. Use --column SLOT=NAME."
        )
    return add_counts(parts)

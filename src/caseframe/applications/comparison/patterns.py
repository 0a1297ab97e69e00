"""Counting each pattern of a verb and its arguments in each unit."""

from collections.abc import Iterable, Iterator

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.events import IS_CLAUSE, SHORT_NAME
from caseframe.models.preferences.counts import MAX_FILLERS
from caseframe.syntax.schemes import NOMINALS

PATTERN = ["subject", "verb", "negated", "object", "preposition", "oblique", "stance"]
WORDS = [name for name in PATTERN if name != "negated"]
EVENT_COLUMNS = ["sentence", "event", "predicate", "negated", "slot", "preposition", "argument", "argument_class"]
EVENT_COLUMNS += ["stance", "predicate_class", "entity", "name"]


def patterns(events: pl.DataFrame) -> pl.DataFrame:
    """Each event's verb with its subject, its object, both, and each oblique. `events` has a `unit`."""
    slot, argument = pl.col("slot"), pl.col("argument")
    named = pl.when(pl.col("argument_class") == "PROPN").then(argument).otherwise(argument.str.to_lowercase())
    early = pl.int_range(pl.len()).over("event") < MAX_FILLERS
    rows = events.filter(pl.col("argument_class").is_in(NOMINALS.split()), early)
    rows = rows.with_columns(verb=pl.col("predicate").str.to_lowercase(), argument=pl.coalesce(SHORT_NAME, named))
    common = ["unit", "sentence", "event", "verb", "negated", "stance"]
    subjects = rows.filter(slot == "subject").select(*common, subject=argument)
    objects = rows.filter(slot == "object").select(*common, object=argument)
    both = subjects.join(objects.select("event", "object", denied="negated"), on="event")
    both = both.with_columns(pl.col("negated") | pl.col("denied")).drop("denied")
    marker = pl.when(slot == "recipient").then(pl.lit("(recipient)")).otherwise("preposition")
    obliques = rows.filter(slot.is_in(["oblique", "recipient"])).select(*common, preposition=marker, oblique=argument)
    found = pl.concat([subjects, objects, both, obliques], how="diagonal")
    return found.with_columns(pl.col(WORDS).fill_null("")).unique(["event", *PATTERN])


def verbal_events(corpora: Iterable[Corpus], units: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A chunk at a time, those of the sentences that have a `unit`."""
    for number, corpus in enumerate(corpora):
        own = units.filter(corpus=number).select("sentence", "unit")
        for events in corpus.chunks("events", EVENT_COLUMNS):
            if (events := events.filter(IS_CLAUSE)).height:
                start, last = own["sentence"].search_sorted(events["sentence"].gather([0, -1]))
                yield events.join(own[start : last + 1], on="sentence", maintain_order="left")


def count_patterns(chunks: Iterable[pl.DataFrame], min_count: int) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Three tables, in order: the patterns seen `min_count` times; the `count` and first `sentence` of each in each
    `unit`, under its number as `pattern`; and the number of `events` in each `unit`."""
    counts, sizes = list[pl.DataFrame](), list[pl.DataFrame]()
    sums, keys = (pl.col("count").sum(), pl.col("sentence").min()), [*PATTERN, "unit"]
    for events in chunks:
        sizes.append(events.group_by("unit").agg(events=pl.col("event").n_unique()))
        found = patterns(events).with_columns(pl.col(WORDS).cast(pl.Categorical), count=pl.lit(1, pl.UInt32))
        counts.append(found.group_by(keys).agg(*sums))
    if not counts:
        return pl.DataFrame(), pl.DataFrame(), pl.DataFrame()
    table = pl.concat(counts)
    frequent = table.group_by(PATTERN).agg(pl.col("count").sum()).filter(pl.col("count") >= min_count).drop("count")
    frequent = frequent.sort(pl.col(PATTERN).cast(pl.String))
    table = table.join(frequent.with_row_index("pattern"), on=PATTERN).group_by("unit", "pattern").agg(*sums)
    spelt = frequent.with_columns(pl.col(WORDS).cast(pl.String).replace("", None))
    return spelt, table.sort("unit", "pattern"), pl.concat(sizes).group_by("unit").sum().sort("unit")

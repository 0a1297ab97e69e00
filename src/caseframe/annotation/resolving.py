"""Filling in the entities of a stream of chunks. A document may run over many, so a chunk waits for its end."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from functools import cache

import numpy as np
import polars as pl

from caseframe.annotation.coreference.discourse import document_numbers
from caseframe.annotation.coreference.entities import READ, RESOLVED, find_entities
from caseframe.annotation.mentions import mentions_at
from caseframe.annotation.pairs import with_entities
from caseframe.annotation.tables import SCHEMAS, Annotation
from caseframe.io.jobs import in_processes
from caseframe.io.threads import in_threads

# About a million tokens. A longer document is resolved in stretches of this size, each ending with a chunk.
MAX_MENTIONS = 300_000
RESOLVED_TABLES = ("mentions", "pairs", "events")


def with_resolved(chunk: Annotation, entities: pl.DataFrame | None = None, shift: int = 0) -> Annotation:
    """`entities` has a row for each mention. Without it, the chunk is taken to have whole documents.

    `shift` turns the chunk's numbers of sentences into those of the whole text.
    """

    @cache
    def mentions() -> pl.DataFrame:
        return chunk.mentions.with_columns(find_entities(chunk.mentions) if entities is None else entities)

    def source(table: str) -> pl.LazyFrame:
        match table:
            case "mentions":
                rows = mentions()
            case "events":
                events = chunk.events
                rows = events.with_columns(mentions_at(mentions(), events, "argument_token", ["entity", "name"]))
            case "pairs":
                rows = with_entities(chunk.pairs, mentions(), shift) if chunk.pairs.height else chunk.pairs
            case _:
                return chunk.scan(table)
        return rows.cast(SCHEMAS[table]).lazy()

    return Annotation(source, chunk.language, chunk.chunk, chunk.faults)


def resolved(chunks: Iterable[Annotation], workers: int | None = None, *, large: bool = False) -> Generator[Annotation]:
    """The same chunks. Ids count sentences from the first chunk, whatever their own numbers.

    A `large` text repays the start of processes.
    """
    waiting = deque[tuple[Annotation, int]]()

    def stretches() -> Iterator[pl.DataFrame]:
        """The mentions of whole documents."""
        unfinished, first, quotations = list[pl.DataFrame](), 0, 0
        for chunk in chunks:
            waiting.append((chunk, shift := first - next(iter(chunk.sentences["sentence"]), 0)))
            quotation = pl.col("quotation") + quotations * (pl.col("quotation") > 0)
            rows = chunk.mentions.select(READ).with_columns(pl.col("sentence") + shift, quotation.cast(pl.Int32))
            first += chunk.sentences.height
            quotations = int(rows["quotation"].to_numpy().max(initial=quotations))
            numbers = document_numbers(pl.concat([*(part[-1:] for part in unfinished[-1:]), rows]))
            # Where the last document starts, or -1 if that was in an earlier chunk.
            last = np.searchsorted(numbers, numbers[-1:]).sum() - bool(unfinished)
            if sum(map(len, unfinished)) + len(rows) > MAX_MENTIONS:
                last = len(rows)
            if last >= 0:
                yield pl.concat([*unfinished, rows[:last]], rechunk=True)
                unfinished, rows = [], rows[last:]
            unfinished += [rows] if len(rows) else []
        if unfinished:
            yield pl.concat(unfinished, rechunk=True)

    found = RESOLVED.to_frame()
    for entities in (in_processes if large else in_threads)(find_entities, stretches(), workers):
        found = pl.concat([found, entities])
        while waiting and (size := waiting[0][0].mentions.height) <= found.height:
            chunk, shift = waiting.popleft()
            yield with_resolved(chunk, found[:size], shift)
            found = found[size:]

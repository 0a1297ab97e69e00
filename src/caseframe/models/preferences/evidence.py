"""What some input has to teach of preferences: its tables of tuples, and the events of its text."""

import itertools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.storing import build_corpus
from caseframe.annotation.tables import TABLES
from caseframe.errors import listed
from caseframe.io.folders import parquet
from caseframe.io.inputs import Files
from caseframe.io.reading import Reading
from caseframe.learning.counting import Tally
from caseframe.models.preferences.counts import count_table, event_counts, sample_counts, tally_counts, tuple_header
from caseframe.models.preferences.lexicon import Lexicon, count_words
from caseframe.models.preferences.model import Preferences
from caseframe.models.preferences.settings import PreferenceSettings
from caseframe.models.preferences.training import count_events, train_preferences

log = logging.getLogger(__name__)

# A corpus is taken for English if the bundled model knows this share of its verbs and adjectives.
MIN_ENGLISH_SHARE = 0.6
FEW_EVENTS = 20_000


@dataclass(frozen=True)
class Evidence:
    tables: list[pl.DataFrame]
    corpus: Corpus | None
    description: dict[str, Any]

    def count(self) -> tuple[pl.DataFrame, Tally | None]:
        """The counts to train on. If those are a sample, also the whole."""
        if len(self.tables) == 1 and not self.corpus:
            return self.tables[0], None
        tally = tally_counts(itertools.chain(self.tables, event_counts(self.corpus) if self.corpus else ()))
        return (tally.whole, None) if tally.whole is not None else (sample_counts(tally), tally)

    def train(self, settings: PreferenceSettings, start: Preferences | None, english: Lexicon) -> Preferences:
        """An English corpus also gets the word forms of that lexicon."""
        counts, tally = self.count()
        forms = [self.corpus.forms] if self.corpus else []
        forms += [english.forms] if is_english(counts, english) else []
        log.info(f"Training preferences ({settings.method}) on {(total := count_events(counts)):,} tuples.")
        if total < FEW_EVENTS and start is None:
            log.warning("That is little to learn from, so scores will be rough. For English, --start english helps.")
        model = train_preferences(counts, settings, forms=forms, start=start)
        parts = [model.tuples] if tally is None else map(model.lexicon.encode, tally)
        return replace(model, tuples=pl.concat(pl.scan_parquet(parquet(part, smallest=False)) for part in parts))


def gather(
    files: Files, folder: Path, reading: Reading, columns: Mapping[str, str], tables: Sequence[str] = TABLES
) -> Evidence:
    """Read the input. These `tables` of any text go into `folder`."""
    headers = {source: tuple_header(source, columns, reading.text_column) for source in files}
    counts = [count_table(header, columns) for header in headers.values() if header]
    if names := [str(source) for source, header in headers.items() if header]:
        log.info(f"Read {listed(names, 3)} as tuples to train on.")
    texts = replace(files, sources=[source for source, header in headers.items() if header is None])
    corpus = build_corpus(texts, folder, reading, tables) if texts else None
    # Of the files that were not read, a model keeps only the number.
    description: dict[str, Any] = {"files": sorted([source.name, source.size] for source in files)}
    description |= {"skipped_files": files.skipped} if files.skipped else {}
    return Evidence(counts, corpus, {**(corpus.about if corpus else {}), **description})


def is_english(counts: pl.DataFrame, english: Lexicon) -> bool:
    words = count_words(counts).filter(pl.col("slot").is_in(["verb", "adjective"]))
    known = sum(
        part["count"].filter(english.find(str(slot), part["word"].str.to_lowercase()).is_not_null()).sum()
        for (slot,), part in words.group_by("slot")
    )
    return known >= MIN_ENGLISH_SHARE * int(words["count"].sum())

"""A corpus on disk: its sentences, tokens and events, as Parquet chunks."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from caseframe.corpus.sentences import Parsed
from caseframe.errors import CaseframeError

TABLES = ("sentences", "tokens", "events")


@dataclass(frozen=True)
class Corpus:
    """`folder` has a subfolder for each table, and in that a file for each chunk."""

    folder: Path

    def files(self, table: str) -> list[Path]:
        return sorted((self.folder / table).glob("*.parquet"))

    def scan(self, table: str) -> pl.LazyFrame:
        """One of `sentences`, `tokens` and `events`, lazily."""
        if not (files := self.files(table)):
            raise CaseframeError(f"{self.folder} has no {table}. Run `caseframe learn` again to rebuild it.")
        return pl.scan_parquet(files, glob=False, hive_partitioning=False)

    def parsed(self, having: Collection[str] = ()) -> Iterator[Parsed]:
        """One chunk at a time, with the corpus's own numbers for sentences.

        With `having`, only the chunks that have one of those lemmas, in any letter case.
        """
        for sentences, tokens in zip(self.files("sentences"), self.files("tokens"), strict=True):
            if not having or read(tokens, ["lemma"])["lemma"].unique().str.to_lowercase().is_in(having).any():
                yield Parsed(read(sentences), read(tokens))

    def tokens_of(self, sentences: pl.Series) -> pl.DataFrame:
        return self.scan("tokens").filter(pl.col("sentence").is_in(sentences.unique().implode())).collect()

    def chunks(self, table: str, columns: list[str] | None = None) -> Iterator[pl.DataFrame]:
        """A table, one chunk at a time."""
        return (read(path, columns) for path in self.files(table))


def read(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    return pl.read_parquet(path, columns=columns, glob=False, hive_partitioning=False)

"""A corpus on disk: its sentences, tokens and events, as Parquet chunks."""

import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.io.files import spell_path
from caseframe.io.sentences import Parsed

TABLES = ("sentences", "tokens", "events")


def fingerprint(content: bytes) -> str:
    return f"{len(content)}:{zlib.crc32(content):08x}"


def check_spelling(path: Path) -> None:
    """Polars can't open a path that is not UTF-8."""
    if spell_path(path) != str(path):
        raise CaseframeError(f"{path} is not a UTF-8 name, so tables can't be kept there. Rename it, or use another.")


@dataclass(frozen=True, eq=False)
class Corpus:
    """`folder` has a subfolder for each table, and in that a file for each chunk.

    A model's corpus is checked as it is read: against the fingerprints that it was `saved` with, or where the
    manifest has none, by reading it through and counting its `sentences`.
    """

    folder: Path
    sentences: int | None = None
    saved: Mapping[str, str] | None = field(default=None, repr=False)
    checked: set[Path] = field(default_factory=set, init=False, repr=False)

    def damaged(self, cause: str) -> CaseframeError:
        return CaseframeError(
            f"The corpus in {self.folder} is damaged: {cause}. Copy it again or learn it again, "
            "or delete that folder to use the model without its text."
        )

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    @cached_property
    def paths(self) -> dict[str, list[Path]]:
        check_spelling(self.folder)
        if self.saved is not None:
            present = {self.name_of(path) for path in self.folder.glob("*/*.parquet")}
            if missing := self.saved.keys() - present:
                raise self.damaged(f"{min(missing)} is missing")
            return {table: [self.folder / n for n in sorted(self.saved) if n.startswith(table)] for table in TABLES}
        paths = {table: sorted((self.folder / table).glob("[0-9]*.parquet")) for table in TABLES}
        if self.sentences is not None:
            names = [[path.name for path in own] for own in paths.values()]
            if any(own != names[0] for own in names) or self.count_rows(paths["sentences"]) != self.sentences:
                raise self.damaged("some of its chunks are missing")
        return paths

    def count_rows(self, paths: list[Path]) -> int:
        return sum(self.read(path, ["sentence"]).height for path in paths)

    def files(self, table: str) -> list[Path]:
        if table not in TABLES:
            raise CaseframeError(f"A corpus has no {table}. Choose from {', '.join(TABLES)}.")
        return self.paths[table]

    def fingerprints(self) -> dict[str, str]:
        paths = [path for table in TABLES for path in self.sound_files(table)]
        return dict(self.saved or {self.name_of(path): fingerprint(path.read_bytes()) for path in paths})

    def verified(self, path: Path) -> Path:
        """Against the fingerprint that it was saved with, if there is one."""
        if self.saved and path not in self.checked:
            if fingerprint(path.read_bytes()) != self.saved[self.name_of(path)]:
                raise self.damaged(f"{self.name_of(path)} is not the file that was saved")
            self.checked.add(path)
        return path

    def sound_files(self, table: str) -> list[Path]:
        """For readers whose faults can't be caught here. A model's file that has no fingerprint is read through."""
        for path in self.files(table):
            if self.sentences is not None and self.saved is None and path not in self.checked:
                self.read(path)
                self.checked.add(path)
        return list(map(self.verified, self.files(table)))

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise self.damaged(f"{name} can't be read") from None

    def read(self, path: Path, columns: list[str] | None = None) -> pl.DataFrame:
        with self.reading(self.name_of(path)):
            return pl.read_parquet(self.verified(path), columns=columns, glob=False, hive_partitioning=False)

    def scan(self, table: str) -> pl.LazyFrame:
        """One of `sentences`, `tokens` and `events`, lazily."""
        return pl.scan_parquet(self.sound_files(table), glob=False, hive_partitioning=False)

    def parsed(self, having: Collection[str] = ()) -> Iterator[Parsed]:
        """One chunk at a time, with the corpus's own numbers for sentences.

        With `having`, only the chunks that have one of those lemmas, in any letter case.
        """
        for sentences, tokens in zip(self.files("sentences"), self.files("tokens"), strict=True):
            if not having or self.read(tokens, ["lemma"])["lemma"].unique().str.to_lowercase().is_in(having).any():
                yield Parsed(self.read(sentences), self.read(tokens))

    def tokens_of(self, sentences: pl.Series) -> pl.DataFrame:
        paths = list(map(self.verified, self.files("tokens")))
        with self.reading("tokens/"):
            tokens = pl.scan_parquet(paths, glob=False, hive_partitioning=False)
            return tokens.filter(pl.col("sentence").is_in(sentences.unique().implode())).collect()

    def chunks(self, table: str, columns: list[str] | None = None) -> Iterator[pl.DataFrame]:
        """A table, one chunk at a time."""
        return (self.read(path, columns) for path in self.files(table))

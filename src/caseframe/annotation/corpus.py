"""A corpus on disk: its annotation, as Parquet chunks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from caseframe.annotation.resolving import resolved
from caseframe.annotation.tables import TABLES, Annotation
from caseframe.errors import CaseframeError
from caseframe.io.files import check_spelling
from caseframe.io.folders import CORPUS, fingerprint
from caseframe.io.sentences import TOKEN_SCHEMA, Piece, schema
from caseframe.io.spelling import tidy
from caseframe.learning.counting import add_up
from caseframe.syntax.languages import Language
from caseframe.syntax.recognition import recognise_language

# A corpus of another version is annotated again from its tokens as it is read. One of format 1 has none.
VERSION = 4
# What a corpus of any version has.
FIRST_TABLES = ("sentences", "tokens", "events")
CHUNKS_FOR_LANGUAGE = 16
CHUNKS_IN_BATCH = 8
FORM_SCHEMA = schema("class form lemma count")
WORD_CLASSES = {"VERB": "verb", "AUX": "verb", "NOUN": "noun", "PROPN": "noun", "PRON": "noun", "ADJ": "adjective"}
WORD_CLASSES |= {"ADP": "preposition"}


@dataclass(frozen=True, eq=False)
class Corpus:
    """`folder` has a subfolder for each table, and in that a file for each chunk. `about` has its sizes and settings.

    A model's corpus is checked as it is read: against the fingerprints that it was `saved` with, or where the
    manifest has none, by reading it through and counting its sentences.
    """

    folder: Path
    about: Mapping[str, Any] = field(repr=False)
    saved: Mapping[str, str] | None = field(default=None, repr=False)
    checked: set[Path] = field(default_factory=set, repr=False)

    @property
    def is_current(self) -> bool:
        return self.about.get("annotation") == VERSION

    def damaged(self, cause: str) -> CaseframeError:
        return CaseframeError(
            f"The corpus in {self.folder} is damaged: {cause}. Copy it again or learn it again, "
            "or delete that folder to use the model without its text."
        )

    @cached_property
    def names(self) -> list[str]:
        """Those of its files, as `table/chunk`."""
        check_spelling(self.folder)
        present = sorted(path.relative_to(self.folder).as_posix() for path in self.folder.glob("*/[0-9]*.parquet"))
        if missing := set(self.saved or ()).difference(present):
            raise self.damaged(f"{min(missing)} is missing")
        if self.saved is None and not self.checked:
            sentences = (self.folder / name for name in present if name.startswith("sentences/"))
            count = sum(self.read(pl.scan_parquet(p, glob=False).select(pl.len()), p).item() for p in sentences)
            if count != self.about["sentences"] or len({*Counter(Path(name).name for name in present).values()}) != 1:
                raise self.damaged("some of its chunks are missing")
        return sorted(self.saved or present)

    def files(self, table: str) -> list[Path]:
        return [self.folder / name for name in self.names if name.startswith(f"{table}/")]

    def read(self, rows: pl.LazyFrame, path: Path) -> pl.DataFrame:
        try:
            return rows.collect()
        except pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError:
            raise self.damaged(f"{path.relative_to(self.folder).as_posix()} can't be read") from None

    def scan_files(self, *paths: Path, thorough: bool = True) -> pl.LazyFrame:
        """Unless `thorough`, the caller catches the faults of files that have no fingerprints."""
        for path in sorted(set(paths) - self.checked) if self.saved or thorough else ():
            if self.saved is None:
                self.read(pl.scan_parquet(path, glob=False), path)
            elif fingerprint(path.read_bytes()) != self.saved[name := path.relative_to(self.folder).as_posix()]:
                raise self.damaged(f"{name} is not the file that was saved")
            self.checked.add(path)
        rows = pl.scan_parquet(list(paths), glob=False, hive_partitioning=False)
        if self.is_current or paths[0].parent.name != "tokens":
            return rows
        return rows.match_to_schema(TOKEN_SCHEMA, missing_columns="insert")

    def fingerprints(self) -> dict[str, str]:
        for name in self.names:
            self.scan_files(self.folder / name)
        return dict(self.saved or {name: fingerprint((self.folder / name).read_bytes()) for name in self.names})

    def __iter__(self) -> Iterator[Annotation]:
        """One chunk at a time, with the corpus's own numbers for sentences."""
        return self.batches(1)

    def batches(self, size: int = CHUNKS_IN_BATCH) -> Iterator[Annotation]:
        """Several chunks at a time, which is quicker where their borders don't matter."""
        paths, size = self.files("events"), size if self.is_current else 1
        chunks = (self.open(paths[start : start + size]) for start in range(0, len(paths), size))
        return chunks if self.is_current else resolved(chunks)

    def open(self, paths: Sequence[Path]) -> Annotation:
        def scan(table: str) -> pl.LazyFrame:
            return self.scan_files(*(self.folder / table / path.name for path in paths))

        stored = Annotation(scan, self.about.get("language"), [Piece(str(path), 0, "", "") for path in paths])
        return stored if self.is_current else stored.revised()

    def chunks(self, table: str, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        return (batch.scan(table).select(columns).collect() for batch in self.batches())

    def scan(self, table: str) -> pl.LazyFrame:
        """One of the `TABLES`, lazily."""
        if table not in TABLES:
            raise CaseframeError(f"A corpus has no {table}. Choose from {', '.join(TABLES)}.")
        if self.is_current or table in FIRST_TABLES:
            return self.scan_files(*self.files(table))
        return pl.concat(chunk.scan(table) for chunk in self)

    def tokens_of(self, sentences: pl.Series) -> pl.DataFrame:
        tokens = self.scan_files(*self.files("tokens"), thorough=False)
        return self.read(tokens.filter(pl.col("sentence").is_in(sentences.unique().implode())), self.folder / "tokens")

    @cached_property
    def language(self) -> str | None:
        """The one that its user named, or else the main one, if that has lists of words."""
        paths, sizes = self.files("tokens"), Counter[Language]()
        for path in () if self.about.get("language") else paths[:: 1 + len(paths) // CHUNKS_FOR_LANGUAGE]:
            tokens = self.scan_files(path).select("form", "lemma", "xpos").collect()
            sizes[recognise_language(tokens, None)] += tokens.height
        main = max(sizes, key=sizes.__getitem__, default=None)
        return main.code if main else self.about.get("language")

    @cached_property
    def forms(self) -> pl.DataFrame:
        """How often each word form stood for each lemma, the commonest first."""
        counts = (tokens.group_by(pl.all()).len("count") for tokens in self.chunks("tokens", ["upos", "form", "lemma"]))
        counts = (table.filter(pl.col("upos").is_in(list(WORD_CLASSES))) for table in counts)
        spelt = add_up(counts, schema("upos form lemma count"))
        word_class = pl.col("upos").replace_strict(WORD_CLASSES).alias("class")
        forms = add_up([spelt.with_columns(tidy(pl.col("form", "lemma")).str.to_lowercase(), word_class)], FORM_SCHEMA)
        return forms.sort("count", "lemma", "class", "form", descending=[True, False, False, False])


def open_corpus(folder: Path, manifest: Mapping[str, Any]) -> Corpus | None:
    """That of a model, if it is kept with one."""
    if not (folder / CORPUS).is_dir():
        return None
    return Corpus((folder / CORPUS).resolve(), manifest["trained_on"], manifest.get(CORPUS))

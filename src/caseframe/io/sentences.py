"""The two shapes that a corpus passes through: pieces of files, and parsed sentences."""

import json
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from caseframe.io.headers import key

# A column has the same type in every table.
TYPES: dict[type[pl.DataType], str] = {
    pl.Int64: "sentence event line count variant start end head_start head_end tail_start tail_end",
    pl.Int32: "token parent predicate_token argument_token head_token tail_token",
    pl.Boolean: "negated passive nested given flipped dated alias",
    pl.Float32: "certainty",
}


def schema(names: str, **others: Any) -> pl.Schema:
    """A column holds text, unless it is among `TYPES` or `others`."""
    types = {name: kind for kind, own in TYPES.items() for name in own.split()} | others
    return pl.Schema({name: types.get(name, pl.String) for name in names.split()})


# `start` and `end` count the characters of a document of raw text, before any cleaning. For `written`, see `quoting`.
TOKEN_SCHEMA = schema(
    "sentence token form lemma upos xpos feats head deprel misc line marks start end written", head=pl.Int32
)
SENTENCE_SCHEMA = schema("sentence source document line metadata")
MAX_TOKENS_IN_SENTENCE = 10_000
# In MISC: the token heads an alias, and its lemma is the name that this stands for.
ALIAS = "Alias=Yes"
NEW_PARAGRAPH = "NewPar=Yes"


@dataclass(frozen=True)
class Piece:
    """A stretch of one file, from `line` on. Raw text starts `offset` characters into its document.

    `metadata` is a JSON object. `columns` is the layout of CoNLL-U, and empty for raw text. A
    `record` is a cell or a JSON value, whose own line breaks are not counted as the file's.
    A piece that gives a pair of entities has its `original` line, and its text is a JSON list of words.
    A malformed record has its `fault`, and no text.
    """

    source: str
    line: int
    text: str = field(repr=False)
    document: str
    metadata: str = "{}"
    columns: tuple[str, ...] = ()
    record: bool = False
    original: str = field(default="", repr=False)
    fault: str = ""
    offset: int = 0


@dataclass(frozen=True)
class Parsed:
    """A row for each sentence and one for each token. Sentences are numbered in order: by a reader, from 0.

    `faults` are those of the records that were skipped.
    """

    sentences: pl.DataFrame
    tokens: pl.DataFrame
    faults: tuple[str, ...] = ()


def with_sentences(rows: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """With the `document`, `source` and `metadata` of each row's sentence."""
    places = np.searchsorted(sentences["sentence"].to_numpy(), rows["sentence"].to_numpy())
    return rows.with_columns(sentences.select("document", "source", "metadata")[places])


def document_names(sentences: pl.DataFrame) -> pl.Series:
    """With any title. A page is made to be mailed, so a document that is named by its path loses the folders."""

    def name(source: str, document: str, metadata: str) -> str:
        own = PurePath(source).name + document[len(source) :] if document.startswith(source) else document
        title = next((value for field, value in json.loads(metadata).items() if key(field) == "title"), None)
        return f"{title} ({own})" if title else own

    rows = sentences.select("source", "document", "metadata")
    starts = rows.select(pl.struct(pl.all()).rle_id()).to_series()
    return pl.Series([name(*row) for row in rows.filter(starts.is_first_distinct()).rows()], dtype=pl.String)[starts]

"""The two shapes that a corpus passes through: pieces of files, and parsed sentences."""

from dataclasses import dataclass, field

import polars as pl

TOKEN_SCHEMA = pl.Schema(
    {
        "sentence": pl.Int64,
        "token": pl.Int32,
        "form": pl.String,
        "lemma": pl.String,
        "upos": pl.String,
        "xpos": pl.String,
        "feats": pl.String,
        "head": pl.Int32,
        "deprel": pl.String,
        "misc": pl.String,
        "line": pl.Int64,
        "marks": pl.String,
    }
)
SENTENCE_SCHEMA = pl.Schema(
    {"sentence": pl.Int64, "source": pl.String, "document": pl.String, "line": pl.Int64, "metadata": pl.String}
)


@dataclass(frozen=True)
class Piece:
    """A stretch of one file, from `line` on.

    `metadata` is a JSON object. `columns` is the layout of CoNLL-U, and empty for raw text. A
    `record` is a cell or a JSON value, whose own line breaks are not counted as the file's.
    """

    source: str
    line: int
    text: str = field(repr=False)
    document: str
    metadata: str = "{}"
    columns: tuple[str, ...] = ()
    record: bool = False


@dataclass(frozen=True)
class Parsed:
    """A row for each sentence and one for each token. Sentences are numbered in order: by a reader, from 0."""

    sentences: pl.DataFrame
    tokens: pl.DataFrame

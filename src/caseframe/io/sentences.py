"""The two shapes that a corpus passes through: pieces of files, and parsed sentences."""

from collections.abc import Mapping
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
MAX_TOKENS_IN_SENTENCE = 10_000
# In MISC: the token heads an alias, and its lemma is the name that this stands for.
ALIAS = "Alias=Yes"
# What follows a token in its sentence.
SPACE = pl.when(pl.col("misc").str.contains("SpaceAfter=No", literal=True)).then(pl.lit("")).otherwise(pl.lit(" "))


@dataclass(frozen=True)
class Piece:
    """A stretch of one file, from `line` on.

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


@dataclass(frozen=True)
class Parsed:
    """A row for each sentence and one for each token. Sentences are numbered in order: by a reader, from 0.

    `faults` are those of the records that were skipped.
    """

    sentences: pl.DataFrame
    tokens: pl.DataFrame
    faults: tuple[str, ...] = ()

    def only(self, numbers: pl.Series) -> "Parsed":
        """These sentences, under the numbers that they have."""
        wanted = pl.col("sentence").is_in(numbers.unique().implode())
        return Parsed(self.sentences.filter(wanted), self.tokens.filter(wanted))


def spell_sentences(
    tokens: pl.DataFrame, rows: pl.DataFrame, marks: Mapping[str, tuple[str, str]] | None = None
) -> pl.Series:
    """The text of each row's `sentence`. `marks` has the two signs to put around the tokens in some columns."""
    marks, word = marks or {}, pl.col("form")
    for column, (opening, closing) in marks.items():
        word = pl.when(pl.col("token") == pl.col(column)).then(opening + word + closing).otherwise(word)
    keys = ["sentence", *marks]
    words = rows.select(keys).unique().join(tokens, on="sentence", maintain_order="right")
    texts = words.with_columns(text=word + SPACE).group_by(keys).agg(pl.col("text").str.join("").str.strip_chars())
    return rows.select(keys).join(texts, on=keys, how="left", maintain_order="left")["text"]

"""Tokens as they were written, so that a sentence can be quoted.

A token's `written` is the text from it to the next token, with single spaces. It is null where that is just its
form and its `SPACE`.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

SPACE = pl.when(pl.col("misc").str.contains("SpaceAfter=No", literal=True)).then(pl.lit("")).otherwise(pl.lit(" "))
WRITTEN = pl.coalesce("written", pl.col("form") + SPACE)
EMPHASIS = [ord(sign) for sign in "*_`"]
CLOSES = r"(?i)^(?:[.,;:!?%)\]”»]+|n['’]t|['’](?:s|d|m|ll|re|ve))$"
OPENS = r"^[(\[“«$]$"
SPACES = re.compile(r"\s*")


def from_offsets(text: str, starts: NDArray[np.int64], ends: NDArray[np.int64], last: NDArray[np.bool_]) -> pl.Expr:
    """`written`, for tokens in order. Of what was cleaned away after a paragraph's `last`, none is quoted."""
    # The last place stands for any beyond the text.
    marks = np.isin(np.frombuffer(f"{text} ".encode("utf-32-le"), np.uint32), EMPHASIS)
    while (wider := marks[starts - 1] & (starts > np.append(0, ends[:-1]))).any():
        starts = starts - wider
    following = np.append(starts[1:], len(text))
    while (wider := last & marks[ends] & (ends < following)).any():
        ends = ends + wider
    stretches = zip(starts.tolist(), np.where(last, ends, following).tolist(), strict=True)
    written = pl.lit(pl.Series([text[start:end] for start, end in stretches], dtype=pl.String))
    written = written.str.replace_all(r"(\w)[-\x{2010}\x{ad}]\s*\n\s*(\w)", "${1}${2}").str.replace_all(r"\s+", " ")
    written = pl.when(SPACE == "").then(written.str.strip_chars_end()).otherwise(written)
    written = pl.when(pl.Series(last)).then(written + " ").otherwise(written)
    return pl.when(written != pl.col("form") + SPACE).then(written)


def from_text(forms: Sequence[str], text: str) -> list[str | None]:
    """`written` for a sentence's tokens, as far as its `text` spells them."""
    found, done = list[str | None](), 0
    for form in forms:
        if not text.startswith(form, done):
            break
        end = done + len(form)
        done = SPACES.match(text, end).end()  # type: ignore[union-attr]
        found.append(form if done == end < len(text) else None)
    return found + [None] * (len(forms) - len(found))


def guessed() -> pl.Expr:
    """`written` for tokens that come without their spaces: none stands before a comma or *n't*."""
    form, same = pl.col("form"), pl.col("sentence") == pl.col("sentence").shift(-1)
    return pl.when(same & (form.shift(-1).str.contains(CLOSES) | form.str.contains(OPENS))).then(form)


def spell_sentences(
    tokens: pl.DataFrame, rows: pl.DataFrame, marks: Mapping[str, tuple[str, str]] | None = None
) -> pl.Series:
    """The text of each row's `sentence`. `marks` has the two signs to put around the tokens in some columns."""
    marks, word, rest = marks or {}, WRITTEN.str.extract(r"^(\S*)"), WRITTEN.str.replace(r"^\S*", "")
    for column, (opening, closing) in marks.items():
        word = pl.when(pl.col("token") == pl.col(column)).then(opening + word + closing).otherwise(word)
    keys = ["sentence", *marks]
    words = rows.select(keys).unique().join(tokens, on="sentence", maintain_order="right")
    words = words.with_columns(text=word + rest if marks else WRITTEN)
    texts = words.group_by(keys).agg(pl.col("text").str.join("").str.strip_chars())
    return rows.select(keys).join(texts, on=keys, how="left", maintain_order="left")["text"]

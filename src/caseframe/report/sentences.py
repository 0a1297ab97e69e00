"""The sentences that a page quotes."""

import json
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.io.headers import key
from caseframe.io.sentences import SPACE

IN_BLOCK = 512
# Between two tokens that have no space between them.
JOINT = "\x1f"


def document_names(sentences: pl.DataFrame) -> pl.Series:
    """With any title. A page is made to be mailed, so a document that is named by its path loses the folders."""

    def name(source: str, document: str, metadata: str) -> str:
        own = PurePath(source).name + document[len(source) :] if document.startswith(source) else document
        title = next((value for field, value in json.loads(metadata).items() if key(field) == "title"), None)
        return f"{title} ({own})" if title else own

    rows = sentences.select("source", "document", "metadata")
    starts = rows.select(pl.struct(pl.all()).rle_id()).to_series()
    return pl.Series([name(*row) for row in rows.filter(starts.is_first_distinct()).rows()], dtype=pl.String).gather(
        starts
    )


class Quotations:
    """Numbers some sentences of a corpus from 0, in order."""

    def __init__(self, corpus: Corpus, wanted: Iterable[pl.Series]) -> None:
        self.corpus = corpus
        self.sentences = pl.concat([pl.Series(dtype=pl.Int64), *wanted]).drop_nulls().unique().sort()

    def renumbered(self, table: pl.DataFrame) -> pl.DataFrame:
        numbers = pl.int_range(len(self.sentences), eager=True)
        return table.with_columns(pl.col("sentence").replace_strict(self.sentences, numbers, return_dtype=pl.Int64))

    def blocks(self) -> dict[str, Any]:
        """Each sentence is its document's name and its tokens."""
        rows, word = (
            list[tuple[str, str]](),
            pl.col("form").str.replace_all(rf"[\s{JOINT}]", "\u00a0") + SPACE.replace("", JOINT),
        )
        for parsed in self.corpus.parsed():
            if (parsed := parsed.only(self.sentences)).tokens.height:
                texts = parsed.tokens.with_columns(word).group_by("sentence", maintain_order=True)
                rows += zip(
                    document_names(parsed.sentences), texts.agg(pl.col("form").str.join(""))["form"], strict=True
                )
        return {f"sentences-{n // IN_BLOCK}": rows[n : n + IN_BLOCK] for n in range(0, len(rows), IN_BLOCK)}

"""The sentences that a page quotes."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.io.quoting import WRITTEN
from caseframe.io.sentences import document_names

IN_BLOCK = 512
# Between two tokens that have no space between them.
JOINT = "\x1f"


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
        word, rows = WRITTEN.str.strip_suffix(" ").str.replace_all(rf"[\s{JOINT}]", "\u00a0"), list[Any]()
        word += pl.when(WRITTEN.str.ends_with(" ")).then(pl.lit(" ")).otherwise(pl.lit(JOINT))
        for batch in self.corpus.batches():
            quoted = batch.only(self.sentences)
            words = quoted.tokens.with_columns(form=word).group_by("sentence", maintain_order=True)
            texts = words.agg(pl.col("form").str.join(""))
            rows += zip(document_names(quoted.sentences), texts["form"], strict=True)
        return {f"sentences-{n // IN_BLOCK}": rows[n : n + IN_BLOCK] for n in range(0, len(rows), IN_BLOCK)}

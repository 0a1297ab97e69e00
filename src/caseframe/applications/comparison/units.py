"""Giving each sentence its group, and its unit: what counts as one independent observation."""

import json
from collections.abc import Iterator, Mapping

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.errors import CaseframeError, listed
from caseframe.io.headers import key
from caseframe.io.sentences import SENTENCE_SCHEMA, document_names

MAX_GROUPS = 200
# A passage is this many sentences of a group in one document, or fewer where that would give too few in all.
SENTENCES_IN_PASSAGE = 100
MIN_PASSAGES = 20
DOCUMENT, PASSAGE, SENTENCE = "document", "passage", "sentence"


def values_of(metadata: pl.Series, column: str | None, fields: dict[str, None]) -> pl.Series:
    """Each sentence's value of a column of metadata. `fields` gains the names that are met."""
    if column is None:
        return metadata.clear(len(metadata))
    values = {}
    for text in metadata.unique(maintain_order=True):
        fields |= dict.fromkeys(own := json.loads(text))
        values[text] = next((value.strip() or None for name, value in own.items() if key(name) == key(column)), None)
    return metadata.replace_strict(values, return_dtype=pl.String)


def described(corpus: Corpus, by: str | None, unit: str | None, fields: dict[str, None]) -> Iterator[pl.DataFrame]:
    for sentences in corpus.chunks("sentences", SENTENCE_SCHEMA.names()):
        table = sentences.select(
            "sentence",
            document=pl.struct("source", "document").hash(),
            group=values_of(sentences["metadata"], by, fields),
            value=values_of(sentences["metadata"], unit, fields),
        )
        if by is not None and key(by) == DOCUMENT and not table["group"].count():
            table = table.with_columns(group=document_names(sentences))
        yield table.cast({"group": pl.Categorical, "value": pl.Categorical})


def assign_units(corpora: Mapping[str, Corpus], by: str | None, unit: str | None) -> tuple[pl.DataFrame, str]:
    """The `corpus`, `sentence`, `group` and numbered `unit` of each sentence that has a group, and the kind of unit.

    Without `by`, each corpus is a group. A unit that spans groups is one unit in each.
    """
    fields: dict[str, None] = {}
    table = pl.concat(
        chunk.with_columns(corpus=pl.lit(n, pl.UInt8), group=pl.lit(name, pl.Categorical) if by is None else "group")
        for n, (name, corpus) in enumerate(corpora.items())
        for chunk in described(corpus, by, unit, fields)
    ).drop_nulls("group")

    def lacking(column: str | None, *others: str) -> CaseframeError:
        found = ", ".join(filter(None, (listed(fields), *others)))
        return CaseframeError(f"{' and '.join(corpora)} has no metadata named '{column}'. Found: {found}.")

    if table.is_empty():
        raise lacking(by, DOCUMENT)
    documents = table.group_by("group").agg(pl.col("document").n_unique())["document"]
    if not 2 <= len(documents) <= MAX_GROUPS:
        raise CaseframeError(f"'{by}' has {len(documents):,} value(s), and a comparison needs from 2 to {MAX_GROUPS}.")
    document, length = pl.col("document"), min(SENTENCES_IN_PASSAGE, max(1, table.height // MIN_PASSAGES))
    kinds = {
        DOCUMENT: [document],
        PASSAGE: [document, (pl.int_range(pl.len()).over("group", "document") // length).alias(PASSAGE)],
        SENTENCE: [pl.col("sentence")],
    }
    if unit is None:
        # Where a group is one document, what is peculiar to that document is what was asked for.
        unit = PASSAGE if 2 * (documents == 1).sum() >= len(documents) else DOCUMENT
    if table["value"].count():
        keys = [pl.col("value"), pl.when(pl.col("value").is_null()).then(document)]
    elif (unit := unit if key(unit) not in kinds else key(unit)) in kinds:
        keys = kinds[unit]
    else:
        raise lacking(unit, *kinds)
    # Numbered by their first sentences, so that the permutations depend on the corpus alone.
    first = pl.col("row").min().over("group", *keys)
    table = table.with_row_index("row").with_columns(unit=first).with_columns(pl.col("unit").rank("dense") - 1)
    return table.select("corpus", "sentence", "group", "unit"), unit

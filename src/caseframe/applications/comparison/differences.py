"""The patterns in which groups differ, with their examples."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.annotation.corpus import Corpus
from caseframe.applications.comparison.keyness import keyness
from caseframe.applications.comparison.patterns import count_patterns, verbal_events
from caseframe.errors import CaseframeError
from caseframe.io.quoting import spell_sentences
from caseframe.io.sentences import document_names

PREFIXES = ("", "other_")


def with_example_sentences(table: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """The group's first `sentence` with the pattern, and that of the `other_group` that has it most."""
    count, leader = pl.col("count"), pl.col("pattern").is_first_distinct()
    cells = counts.group_by("pattern", "group").agg(count.sum(), pl.col("sentence").min())
    cells = cells.sort("pattern", "count", "group", descending=[False, True, False])
    others = {
        f"other_{name}": pl.when(leader)
        .then(pl.when(pl.col("pattern").shift(-1) == pl.col("pattern")).then(pl.col(name).shift(-1)))
        .otherwise(pl.when(leader).then(name).forward_fill())
        for name in ("sentence", "group")
    }
    return table.join(cells.select("pattern", "group", "sentence", **others), on=["pattern", "group"])


def with_quotations(table: pl.DataFrame, corpora: Mapping[str | None, Corpus]) -> pl.DataFrame:
    """`corpora` has that of each group, or one under None for them all."""
    rows = pl.concat(table.select(group=side + "group", sentence=side + "sentence") for side in PREFIXES)
    rows = rows.with_row_index("row").drop_nulls()
    texts, documents = (pl.repeat(None, 2 * table.height, dtype=pl.String, eager=True) for _ in range(2))
    for group, corpus in corpora.items():
        own = rows if group is None else rows.filter(group=group)
        for batch in corpus.batches():
            here = own.join(batch.sentences, on="sentence")
            texts.scatter(here["row"], spell_sentences(batch.only(here["sentence"]).tokens, here))
            documents.scatter(here["row"], document_names(here))
    return table.with_columns(
        column.slice(n * table.height, table.height).alias(side + name)
        for n, side in enumerate(PREFIXES)
        for name, column in (("example", texts), ("example_document", documents))
    )


def differences(corpora: Mapping[str, Corpus], sentences: pl.DataFrame, min_count: int) -> tuple[pl.DataFrame, ...]:
    """The rows of the result, with their examples as numbers; and the `events` and `units` of each group."""
    patterns, counts, units = count_patterns(verbal_events(corpora.values(), sentences), min_count)
    if units.height:
        group_of = sentences.select("unit", pl.col("group").cast(pl.String)).unique("unit")
        units = units.join(group_of, on="unit", maintain_order="left")
    if units.is_empty() or units["group"].n_unique() < 2:
        raise CaseframeError(f"Fewer than two groups of {' and '.join(corpora)} have any events. Check the input.")
    groups = units.group_by("group").agg(pl.col("events").sum(), units=pl.len()).sort("group")
    # A unit without events is left out.
    rows = np.searchsorted(units["unit"].to_numpy(), counts["unit"].to_numpy())
    matrix = sparse.csr_array((counts["count"], (rows, counts["pattern"])), (units.height, patterns.height))
    table = keyness(matrix, units["events"].to_numpy(), units["group"].rank("dense").to_numpy().astype(np.int64) - 1)
    table = table.with_columns(pl.col("pattern").cast(pl.UInt32), group=groups["group"].gather(table["group"]))
    table = with_example_sentences(table, counts.with_columns(units["group"].gather(rows)))
    table = table.sort(-pl.col("low"), "group", "pattern")
    return table.hstack(patterns[table["pattern"]]), groups

"""What each relation looks like in the corpus."""

import polars as pl

from caseframe.annotation.reading import IS_OWN
from caseframe.annotation.tables import Annotation
from caseframe.io.tables import free_name
from caseframe.learning.counting import commonest
from caseframe.models.relations.features import Fields

MAX_LISTED = 6
PHRASES_IN_NAME = 3
SPANS = ("sentence", "head_start", "head_end", "tail_start", "tail_end")


def usual(table: pl.DataFrame, column: str, size: int, separator: str) -> pl.DataFrame:
    """The commonest values of each cluster, as one string."""
    counts, count = commonest(table.filter(pl.col(column) != ""), "cluster", column), pl.col("count")
    counts = counts.filter(count * 25 >= count.max().over("cluster"))
    return counts.group_by("cluster").agg(pl.col(column).head(size).str.join(separator))


def describe(pairs: pl.DataFrame, text: Annotation, fields: Fields, names: list[str], scale: float) -> pl.DataFrame:
    """A row for each `cluster` of `pairs`: its `relation`, `count`, `phrases`, `types`, `pairs` and example `SPANS`.

    The count is of the pairs that are `counted`.
    The first clusters have the given `names`. The others are named by their phrases, and by their types if need be.
    """
    link = pl.when("flipped").then(pl.col("link") + " (reversed)").otherwise("link")
    table = pairs.join(text.lengths(), on="sentence", maintain_order="left").with_columns(
        phrases=link.fill_null(fields["phrase"]["value"]),
        types=fields["types"]["value"].str.replace(" ", " → ", literal=True),
        pairs=pl.format("{} → {}", "head", "tail"),
    )
    typical, length = pl.len().over("cluster", "phrases", "types").cast(pl.Int64), pl.col("length")
    examples = table.filter(IS_OWN).sort(
        ~pl.col("counted"), pl.col("phrases") == "", -typical, (length - 14).abs(), maintain_order=True
    )
    summary = table.select(cluster=pl.int_range(pl.col("cluster").max() + 1))
    for part in (
        examples.group_by("cluster").agg(
            pl.col(SPANS).first(), count=(pl.col("counted").sum() * scale).round().cast(pl.Int64)
        ),
        *(usual(table, column, MAX_LISTED, "; ") for column in ("phrases", "types", "pairs")),
        usual(table, "phrases", PHRASES_IN_NAME, " / ").rename({"phrases": "name"}),
    ):
        summary = summary.join(part, on="cluster", how="left", maintain_order="left")
    types = "(" + pl.col("types").str.split("; ").list.first() + ")"
    typed = (pl.col("name") + " ").fill_null("") + types
    clear = pl.col("name").is_unique() & pl.col("name").is_not_null()
    taken = names.copy()
    for name in summary[len(names) :].select(pl.when(clear).then("name").otherwise(typed)).to_series():
        taken.append(free_name(name, taken) if name in taken else name)
    count = pl.col("count").fill_null(0)
    return summary.select(pl.Series("relation", taken), count, "phrases", "types", "pairs", *SPANS)

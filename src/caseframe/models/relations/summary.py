"""What each relation looks like in the corpus, and which phrases state it."""

import numpy as np
import polars as pl

from caseframe.annotation.pairs import Pairs
from caseframe.io.tables import free_name
from caseframe.models.relations.features import Fields
from caseframe.models.relations.phrases import PATTERN

MAX_LISTED = 6
PHRASES_IN_NAME = 3
# A phrase states a relation if this share of its pairs have that one, pointing the same way.
MIN_AGREEMENT = 0.6
EXAMPLE = ("sentence", "head_start", "head_end", "tail_start", "tail_end")


def commonest(table: pl.DataFrame, column: str, count: int, separator: str) -> pl.DataFrame:
    counts = table.filter(pl.col(column) != "").group_by("cluster", column).len()
    counts = counts.sort(-pl.col("len").cast(pl.Int64), column).filter(
        pl.col("len") * 25 >= pl.col("len").max().over("cluster")
    )
    return counts.group_by("cluster").agg(pl.col(column).head(count).str.join(separator))


def describe(pairs: Pairs, fields: Fields, clusters: np.ndarray, names: list[str], step: int) -> pl.DataFrame:
    """A row for each cluster, in order: its `relation`, `count`, `phrases`, `types`, `pairs` and an `EXAMPLE`.

    The first clusters have the given `names`. The others are named by their phrases, and by their types if need be.
    """
    lengths = pairs.parsed.tokens.group_by("sentence").len("length")
    table = pairs.table.join(lengths, on="sentence", maintain_order="left").with_columns(
        cluster=clusters,
        phrases=pl.when("flipped")
        .then(pl.col("link") + " (reversed)")
        .otherwise("link")
        .fill_null(fields["phrase"]["value"]),
        types=fields["types"]["value"].str.replace(" ", " → ", literal=True),
        pairs=pl.format("{} → {}", "head", "tail"),
    )
    typical = pl.len().over("cluster", "phrases", "types")
    examples = table.filter("own").sort(
        pl.col("phrases") == "",
        -typical.cast(pl.Int64),
        (pl.col("length").cast(pl.Int64) - 14).abs(),
        maintain_order=True,
    )
    examples = examples.group_by("cluster").agg(
        *(pl.col(n).first() for n in EXAMPLE[1:]),
        sentence=pl.col("origin").first(),
        count=pl.len().cast(pl.Int64) * step,
    )
    summary = pl.DataFrame({"cluster": np.arange(clusters.max() + 1)})
    for part in (
        examples,
        *(commonest(table, column, MAX_LISTED, "; ") for column in ("phrases", "types", "pairs")),
        commonest(table, "phrases", PHRASES_IN_NAME, " / ").rename({"phrases": "name"}),
    ):
        summary = summary.join(part.cast({"cluster": pl.Int64}), on="cluster", how="left", maintain_order="left")
    typed = pl.concat_str(
        "name", "(" + pl.col("types").str.split("; ").list.first() + ")", separator=" ", ignore_nulls=True
    )
    clear = pl.col("name").is_unique() & pl.col("name").is_not_null()
    taken = names.copy()
    for name in summary[len(names) :].select(pl.when(clear).then("name").otherwise(typed)).to_series():
        taken.append(free_name(name, taken) if name in taken else name)
    return summary.select(
        pl.Series("relation", taken), pl.col("count").fill_null(0), "phrases", "types", "pairs", *EXAMPLE
    )


def learn_patterns(pairs: pl.DataFrame, clusters: np.ndarray) -> pl.DataFrame:
    """For each phrase that states a relation, and each pair of types seen with that relation: its `confidence`.

    That is the phrase's agreement, times the root of how usual the types are. `reversed` phrases name the tail first.
    """
    table, size = pairs.with_columns(cluster=clusters, reversed="flipped").drop_nulls("link"), pl.col("len")
    votes = (
        table.group_by(*PATTERN, "cluster", "reversed").len().with_columns(agreement=size / size.sum().over(PATTERN))
    )
    votes = votes.filter(pl.col("agreement") >= MIN_AGREEMENT, pl.col("cluster") >= 0).drop("len")
    types = table.group_by("cluster", "reversed", "linked_types").len()
    types = types.with_columns(usual=(size / size.max().over("cluster", "reversed")).sqrt()).drop("len")
    found = votes.join(types, on=["cluster", "reversed"]).with_columns(
        confidence=(pl.col("agreement") * pl.col("usual")).round(2)
    )
    return found.drop("agreement", "usual").sort(*PATTERN, "linked_types")

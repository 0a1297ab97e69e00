"""What each verb's roles look like in the corpus."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from caseframe.corpus.sentences import Parsed
from caseframe.preferences.counts import add_up
from caseframe.progress import progress
from caseframe.storage.corpus import Corpus

MOST_LISTED = 8
USE_SCHEMA = pl.Schema({**dict.fromkeys(("verb", "role", "aspect", "value"), pl.Categorical()), "count": pl.Int64()})
EXAMPLE = ("sentence", "predicate_token", "argument_token")
# A reader takes in a short sentence at once, but a very short one is often a fragment.
BEST_LENGTH = 10


@dataclass(frozen=True, eq=False)
class Summary:
    """roles: a row for each `verb` and `role`, with its `count`, `realisations`, `fillers` and an `EXAMPLE`.

    The verb "" stands for all of them. forms: the `form` and `lemma` of verbs, the likeliest first.
    """

    roles: pl.DataFrame
    forms: pl.DataFrame


def summarise(corpus: Corpus, forms: pl.DataFrame, label: Callable[[Parsed], pl.DataFrame]) -> Summary:
    examples: list[pl.DataFrame] = []

    def uses(parsed: Parsed) -> pl.DataFrame:
        table = label(parsed).with_columns(verb=pl.col("predicate").str.to_lowercase())
        lengths = parsed.tokens.group_by("sentence").agg(flaw=(pl.len().cast(pl.Int64) - BEST_LENGTH).abs())
        candidates = table.join(lengths, on="sentence").select(
            "verb", "role", pl.col("flaw") - 20 * pl.col("confidence").fill_null(1), *EXAMPLE
        )
        examples[:] = [best_examples(pl.concat([*examples, candidates]))]
        voice = pl.when(pl.col("voice") == "passive", pl.col("kind").is_in(["subject", "object"])).then(
            pl.lit("(passive)")
        )
        aspects = {
            "realisations": pl.concat_str("position", voice, separator=" ", ignore_nulls=True),
            "fillers": pl.col("word"),
        }
        bar.update(parsed.tokens.height)
        return pl.concat(
            table.group_by("verb", "role", aspect=pl.lit(name), value=value).len("count")
            for name, value in aspects.items()
        )

    with progress("Labelling", "tokens") as bar:
        counts = add_up(map(uses, corpus.parsed()), USE_SCHEMA)
    overall = add_up([counts.with_columns(verb=pl.lit(""))], USE_SCHEMA)
    [example] = examples
    example = pl.concat([example, best_examples(example.with_columns(verb=pl.lit("")))]).drop("flaw")
    roles = (
        listed(pl.concat([counts, overall])).join(example, on=["verb", "role"]).sort("verb", -pl.col("count"), "role")
    )
    forms = forms.filter(pl.col("class") == "verb", pl.col("form") != pl.col("lemma"))
    return Summary(roles, forms.sort("form", -pl.col("count"), "lemma").select("form", "lemma"))


def best_examples(candidates: pl.DataFrame) -> pl.DataFrame:
    least = candidates.filter(pl.col("flaw") == pl.col("flaw").min().over("verb", "role"))
    return least.sort(EXAMPLE).unique(["verb", "role"], keep="first")


def listed(counts: pl.DataFrame) -> pl.DataFrame:
    """The commonest values of each aspect, as one string."""
    count, aspect = pl.col("count"), pl.col("aspect")
    ordered = counts.with_columns(pl.col("value").cast(pl.String)).sort(-count, "value")
    lists = {
        name: pl.col("value").filter(aspect == name).head(MOST_LISTED).str.join(", ")
        for name in ("realisations", "fillers")
    }
    table = ordered.group_by("verb", "role").agg(count.filter(aspect == "fillers").sum(), **lists)
    return table.cast(dict.fromkeys(("verb", "role"), pl.String))

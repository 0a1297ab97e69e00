"""The uses of verbs that frames are learnt from."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.instances import IS_LABELLED
from caseframe.errors import CaseframeError
from caseframe.io.sentences import Parsed
from caseframe.models.frames.instances import KEY, PredicateInstances, find_uses
from caseframe.models.srl.labellers import as_name

MAX_VERBS = 10_000


def thinned(corpus: Corpus, most: int, random: np.random.Generator) -> Iterator[tuple[Parsed, pl.DataFrame]]:
    """Some sentences, and the `KEY` and `weight` of the verbs drawn from them. Marked predicates are all kept.

    The rarest verbs of a large corpus are mostly slips of the tagger: below 10 uses in 20M tokens, they are left out.
    """
    first_rows = corpus.scan("events").filter(pl.col("slot") != "adjective", pl.col("event").is_first_distinct())
    counts = first_rows.group_by("predicate").len().collect(engine="streaming")
    sizes = np.sort(counts["len"].to_numpy().astype(np.int64))
    least = max(1, round(np.sqrt(sizes.sum()) / 150), *sizes[-MAX_VERBS - 1 : -MAX_VERBS] + 1)
    sizes, size = sizes[sizes >= least], counts["len"].cast(pl.Float64)
    cap = int(sizes[np.cumsum(sizes) + sizes * np.arange(len(sizes))[::-1] <= most].max(initial=1))
    chances = (cap / size).clip(0, 1) * (size >= least)
    chance = pl.col("predicate").replace_strict(counts["predicate"], chances, default=0.0, return_dtype=pl.Float64)
    for parsed, events in zip(corpus.parsed(), corpus.chunks("events", [*KEY, "predicate", "slot"]), strict=True):
        verbs = events.filter(pl.col("slot") != "adjective").unique(KEY, maintain_order=True)
        verbs = verbs.filter(chance > random.random(verbs.height)).select(*KEY, weight=1 / chance)
        marked = parsed.tokens.drop_nulls("marks").select("sentence", predicate_token="token", weight=1.0)
        if (drawn := pl.concat([marked, verbs]).unique(KEY, keep="first")).height:
            yield parsed.only(drawn["sentence"]), drawn


def draw_uses(
    corpus: Corpus, most: int, language: str | None, neutral: bool, random: np.random.Generator
) -> list[PredicateInstances]:
    """Anything can be the subject of a copula, so only full verbs are learnt from. Their labels are not."""
    parts = []
    for parsed, drawn in thinned(corpus, most, random):
        uses = find_uses(parsed, language, neutral=neutral)
        verbs = uses.verbs.join(drawn, on=KEY, how="left", maintain_order="left").with_columns(
            label=pl.lit(None, pl.String)
        )
        uses = replace(uses, verbs=verbs, arguments=uses.arguments.with_columns(label=pl.lit(None, pl.String)))
        parts.append(uses.only(pl.col("weight").is_not_null() & (pl.col("predicate_class") == "VERB")))
    return parts


def labelled_uses(
    chunks: list[Parsed], language: str | None, neutral: bool, source: str | None
) -> list[PredicateInstances]:
    """Their weight is zero: they teach, but are not counted as the corpus's."""
    parts = [find_uses(parsed, language, neutral=neutral).only(IS_LABELLED) for parsed in chunks]
    if chunks and not any(map(len, parts)):
        raise CaseframeError(f"{source} has no labelled frames. Give a file with a column of frames.")
    return [replace(uses, verbs=uses.verbs.with_columns(as_name(pl.col("label")), weight=0.0)) for uses in parts]

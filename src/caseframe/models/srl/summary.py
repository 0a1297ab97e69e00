"""What each verb's roles look like in the corpus."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.errors import CaseframeError
from caseframe.io.quoting import spell_sentences
from caseframe.io.spelling import suggestion, tidy
from caseframe.learning.counting import Tally, add_up

MIN_LISTED, MAX_LISTED = 3, 8
EVERY_VERB = pl.lit("")
USE_SCHEMA = pl.Schema({**dict.fromkeys(("verb", "role", "aspect", "value"), pl.Categorical()), "count": pl.Int64()})
EXAMPLE = ("sentence", "predicate_token", "argument_token")
# A reader takes in a short sentence at once, but a very short one is often a fragment.
BEST_LENGTH = 10
PASSIVE = (pl.col("voice") == "passive") & pl.col("kind").is_in(["subject", "object"])
ASPECTS = {"realisations": pl.when(PASSIVE).then(pl.col("position") + " (passive)").otherwise("position")}
ASPECTS |= {"fillers": pl.col("word")}


@dataclass(frozen=True, eq=False)
class Summary:
    """roles: a row for each `verb` and `role`, with its `count`, `realisations`, `fillers` and an `EXAMPLE`.

    The verb "" stands for all of them. forms: the `form` and `lemma` of verbs, the likeliest first.
    """

    roles: pl.DataFrame
    forms: pl.DataFrame


NO_SUMMARY = Summary(pl.DataFrame(), pl.DataFrame())


def summarise(labelled: Iterable[pl.DataFrame], forms: pl.DataFrame, whole: pl.Expr = EVERY_VERB) -> Summary:
    """From tables of arguments with their `verb`, `role`, `confidence` and their sentence's `length`.

    There are also rows for each `whole` that verbs are part of.
    """
    examples: list[pl.DataFrame] = []

    def uses(table: pl.DataFrame) -> pl.DataFrame:
        flaw = (pl.col("length").cast(pl.Int64) - BEST_LENGTH).abs() - 20 * pl.col("confidence").fill_null(1)
        examples.append(best_examples(table.select("verb", "role", *EXAMPLE, flaw=flaw)))
        if sum(part.height for part in examples[1:]) > examples[0].height:
            examples[:] = [best_examples(pl.concat(examples))]
        return pl.concat(
            table.group_by("verb", "role", aspect=pl.lit(name), value=value).len("count")
            for name, value in ASPECTS.items()
        )

    tally = Tally(map(uses, labelled), USE_SCHEMA, pl.col("verb"))
    overall = add_up((counts.with_columns(verb=whole) for counts in tally), USE_SCHEMA)
    example = best_examples(pl.concat(examples))
    example = pl.concat([example, best_examples(example.with_columns(verb=whole))]).drop("flaw")
    roles = pl.concat(map(with_lists, itertools.chain(tally, [overall]))).join(example, on=["verb", "role"])
    roles = roles.sort("verb", -pl.col("count"), "role")
    forms = forms.filter(pl.col("class") == "verb", pl.col("form") != pl.col("lemma"))
    return Summary(roles, forms.sort("form", -pl.col("count"), "lemma").select("form", "lemma"))


def best_examples(candidates: pl.DataFrame) -> pl.DataFrame:
    best = candidates.filter(pl.col("flaw") == pl.col("flaw").min().over("verb", "role"))
    return best.sort(EXAMPLE).unique(["verb", "role"], keep="first")


def with_lists(counts: pl.DataFrame) -> pl.DataFrame:
    """The commonest values of each aspect, as one string. A list ends before a tie that it has no room for.

    A list that would be too short goes on with the longest words of that tie, which tell most.
    """
    count, aspect, value, key = pl.col("count"), pl.col("aspect"), pl.col("value"), ("verb", "role", "aspect")
    ordered = counts.with_columns(value.cast(pl.String)).sort(-count, -value.str.len_chars().cast(pl.Int64), value)
    place = pl.int_range(pl.len()).over(key)
    untied = count > count.slice(MAX_LISTED, 1).sum().over(key)
    ordered = ordered.with_columns(listed=untied | (place < MIN_LISTED))
    lists = {name: value.filter(aspect == name, "listed").str.join(", ") for name in ASPECTS}
    table = ordered.group_by("verb", "role").agg(count.filter(aspect == "fillers").sum(), **lists)
    return table.cast(dict.fromkeys(("verb", "role"), pl.String))


def with_examples(rows: pl.DataFrame, corpus: Corpus | None) -> pl.DataFrame:
    """In place of each `EXAMPLE`, its sentence with the [argument] and the *verb* marked, if there is a corpus."""
    if corpus is None:
        return rows.drop(EXAMPLE)
    marks = {"predicate_token": ("*", "*"), "argument_token": ("[", "]")}
    return rows.drop(EXAMPLE).with_columns(example=spell_sentences(corpus.tokens_of(rows["sentence"]), rows, marks))


def find_lemma(verb: str, known: pl.Series, forms: pl.DataFrame) -> str:
    typed = pl.select(tidy(pl.lit(verb))).item() or "?"
    first, space, rest = typed.lower().partition(" ")
    for lemma in (first, *forms.filter(pl.col("form") == first)["lemma"]):
        if lemma + space + rest in known:
            return lemma + space + rest
    remedy = suggestion(typed, known.unique().sort(), "`label` works on unseen verbs too.")
    raise CaseframeError(f"The model's corpus does not have the verb '{verb}'. {remedy}")

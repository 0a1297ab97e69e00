"""English words, from WordNet 3.0, with their counts in Wikipedia. `scripts/lexicon` builds the tables."""

from functools import cache
from pathlib import Path

import polars as pl

FOLDER = Path(__file__).parent.parent / "data" / "lexicon"
# For each word class, the regular endings and what they stand in place of.
ENDINGS = {
    "NOUN": "s: ses:s xes:x zes:z ches:ch shes:sh oes:o ies:y men:man",
    "VERB": "s: es: ies:y ied:y ed:e ed: ing:e ing:",
    "ADJ": "er: est: er:e est:e",
}
# A word that Wikipedia has this often in lower case is a common one.
MIN_COMMON_COUNT = 10
RULES = {upos: [pair.split(":") for pair in pairs.split()] for upos, pairs in ENDINGS.items()}


@cache
def table(name: str) -> pl.DataFrame:
    """`transitivity` has the `share` of each `verb`'s clauses with an object, and `noun_kinds` each `noun`'s `kind`."""
    return pl.read_parquet((FOLDER / f"{name}.parquet").read_bytes())


@cache
def counts() -> dict[str, dict[str, int]]:
    """Of each word of each class."""
    parts = table("words").partition_by("class")
    return {own["class"][0]: dict(zip(own["word"].to_list(), own["count"].to_list(), strict=True)) for own in parts}


@cache
def irregular() -> dict[tuple[str, str], list[str]]:
    """The lemmas of a form of a class."""
    lemmas: dict[tuple[str, str], list[str]] = {}
    for form, upos, lemma in table("irregular").iter_rows():
        lemmas.setdefault((form, upos), []).append(lemma)
    return lemmas


@cache
def event_nouns() -> pl.DataFrame:
    """Each `noun` that can name an event, the `share` of its uses that do, and its `verb` with its `transitivity`."""
    verbs = table("transitivity").select("verb", transitivity="share")
    return table("event_nouns").join(verbs, on="verb", how="left", maintain_order="left").fill_null(1.0)


@cache
def referents() -> dict[str, str]:
    """What a noun mostly refers to, unless that is a thing."""
    return dict(table("noun_referents").iter_rows())


@cache
def common_words() -> frozenset[str]:
    common = table("words").filter(pl.col("class").is_in(["NOUN", "ADJ"]), pl.col("count") >= MIN_COMMON_COUNT)["word"]
    return frozenset([*common, *(common + "s")])


def is_common(word: str) -> bool:
    return word in common_words()


def is_title(word: str) -> bool:
    """Whether it is a common noun for a person."""
    return referents().get(word) in ("masculine", "feminine", "person") and is_common(word)


def stems(form: str, upos: str) -> list[str]:
    """What a form may be an inflection of, whether those are words or not."""
    regular = [form[: -len(ending)] + base for ending, base in RULES[upos] if form[1:].endswith(ending)]
    return [*irregular().get((form, upos), ()), *regular]


def is_lemma(word: str) -> bool:
    return any(word in own for own in counts().values())


def is_word(form: str) -> bool:
    return is_lemma(form) or any(stem in counts()[upos] for upos in RULES for stem in stems(form, upos))

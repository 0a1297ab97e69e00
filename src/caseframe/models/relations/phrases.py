"""Which linking phrases may mean the same. This is a prior, and the corpus has the last word.

*Born in* and *died in* take the same entities, so like entities alone would make false facts.
"""

from functools import cache

import polars as pl

from caseframe.io import lexicon
from caseframe.syntax.languages import LANGUAGES

# A phrase with a date says another thing than the same phrase with a name.
PATTERN = ["link", "dated"]
ENGLISH = LANGUAGES["en"]
LOCATIVES = [word for language in LANGUAGES.values() for word in language.locatives.split()]
GENITIVES = [word for language in LANGUAGES.values() for word in language.name_links.split()]
# The weight of *founder of* for *found*, and of *village in* for *in*.
DERIVED = 0.8
# Nouns that share only a rare sense are other offices: *president* and *chairman*.
MIN_NOUN_SYNONYMY = 0.7
DOERS = ("er", "or", "r")


@cache
def synonyms() -> dict[tuple[str, bool], dict[str, float]]:
    """For a word, and whether it is a noun."""
    found: dict[tuple[str, bool], dict[str, float]] = {}
    for word, other, upos, weight in lexicon.table("synonyms").iter_rows():
        for a, b in ((word, other), (other, word)) if upos == "VERB" or weight >= MIN_NOUN_SYNONYMY else ():
            found.setdefault((a, upos == "NOUN"), {})[b] = weight
    return found


def meanings(link: str, dated: bool, noun: bool) -> dict[str, float]:
    """A phrase's own meaning comes first, and then those that it may share, each with a weight up to 1."""
    words = [LOCATIVES[0] if word in LOCATIVES else word for word in link.split()]
    words += LOCATIVES[:1] if dated and len(words) == 1 else []
    verbs, first = lexicon.counts()["VERB"], words[0]
    lemma = next((stem for stem in lexicon.stems(first, "VERB") if stem in verbs), None)
    passive = not noun and len(words) > 1 and lemma is not None and (first not in verbs or first.endswith("ed"))
    first = lemma if lemma and passive else first
    size = 1 + ((" ".join([first, *words[1:2]]), False) in synonyms() and len(words) > 1 and not noun)
    trigger, rest = " ".join([first, *words[1:size]]), words[size:]

    def spelt(word: str) -> str:
        return " ".join([word + "-" * passive + ":" * noun, *rest])

    found = {spelt(trigger): 1.0} | {spelt(other): w for other, w in synonyms().get((trigger, noun), {}).items()}
    if len(rest) == 1 and rest[0] not in GENITIVES and (noun or trigger in ENGLISH.situating.split()):
        found[rest[0]] = DERIVED
    elif noun and len(rest) == 1:
        stems = (trigger.removesuffix(ending) for ending in DOERS if trigger.endswith(ending))
        found |= {stem: DERIVED for stem in stems if verbs.get(stem)}
    return found


def meaning_table(patterns: pl.DataFrame) -> pl.DataFrame:
    """A row for each `meaning` of each `pattern`, by its row, with its `weight` and whether it is its `own`."""
    rows = [
        (row, meaning, dated, weight, not n)
        for row, (link, dated, trigger) in enumerate(patterns.select(*PATTERN, "trigger").iter_rows())
        for n, (meaning, weight) in enumerate(meanings(link, dated, trigger == "NOUN").items())
    ]
    types = {"pattern": pl.Int64, "meaning": pl.String, "dated": pl.Boolean, "weight": pl.Float64, "own": pl.Boolean}
    return pl.DataFrame(rows, types, orient="row")


def related(patterns: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The `weight` of each `pattern` for each `other`, by their rows, where one may have the other's own meaning."""
    left, right = meaning_table(patterns), meaning_table(others).rename({"pattern": "other"})
    ways = (a.join(b, on=["meaning", "dated"]) for a, b in ((left.filter("own"), right), (left, right.filter("own"))))
    weights = pl.concat(way.select("pattern", "other", pl.col("weight") * pl.col("weight_right")) for way in ways)
    return weights.group_by("pattern", "other").max().sort("pattern", "other")

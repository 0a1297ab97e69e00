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
# These mean what their objects do.
LIGHT_VERBS = frozenset(ENGLISH.light_verbs.split())
# The weight of *founder of* for *found*, and of *village in* for *in*.
DERIVED = 0.8
DOERS = ("er", "or", "r")


@cache
def synonyms() -> dict[str, dict[str, float]]:
    """Of verbs alone. Nouns that share a sense are often two offices, such as *president* and *chairman*."""
    found: dict[str, dict[str, float]] = {}
    for word, other, weight in lexicon.table("synonyms").iter_rows():
        if LIGHT_VERBS.isdisjoint((word, other)):
            found.setdefault(word, {})[other] = found.setdefault(other, {})[word] = weight
    return found


def meanings(link: str, dated: bool, noun: bool) -> dict[str, float]:
    """A phrase's own meaning comes first, and then those that it may share, each with a weight up to 1."""
    words = [LOCATIVES[0] if word in LOCATIVES else word for word in link.split()]
    words += LOCATIVES[:1] if dated and len(words) == 1 else []
    verbs, first = lexicon.counts()["VERB"], words[0]
    lemma = next((stem for stem in lexicon.stems(first, "VERB") if stem in verbs), None)
    passive = not noun and len(words) > 1 and lemma is not None and (first not in verbs or first.endswith("ed"))
    first = lemma if lemma and passive else first
    size = 1 + (" ".join([first, *words[1:2]]) in synonyms() and len(words) > 1 and not noun)
    trigger, rest = " ".join([first, *words[1:size]]), words[size:]

    def spelt(word: str) -> str:
        return " ".join([word + "-" * passive + ":" * noun, *rest])

    found = {spelt(trigger): 1.0} | {spelt(other): w for other, w in synonyms().get(trigger, {}).items() if not noun}
    if len(rest) == 1 and rest[0] not in GENITIVES and (noun or trigger in ENGLISH.situating.split()):
        found[rest[0]] = DERIVED
    elif not (noun or passive) and trigger in ENGLISH.completing.split() and len(rest) == 2 and rest[1] in GENITIVES:
        for verb in lexicon.event_nouns().filter(pl.col("transitivity") > 0.5, noun=rest[0])["verb"]:
            return meanings(verb, dated, noun=False)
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

"""Facts that a noun phrase states, with no verb.

a noun that A is said to be, with its parties     A is the capital of B; A, B's president; A is a French poet
a title                                           B chairman A
a name with a phrase of its own                   A of B; the Olympics in B; B's A; Paris, Texas
brackets after a person                           A (1795-1821)
"""

from typing import Any

import numpy as np
import polars as pl

from caseframe.annotation.parties import PLACES, Parties, phrase
from caseframe.annotation.phrases import spell_phrases
from caseframe.annotation.stance import STANCES, STATED
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Tokens, Tree

NATIONALITIES = ("NORP",)
PEOPLE = ("PERSON", "PER")
# The most tokens in a date, and from a name to the dash between its dates.
MAX_DATE = 5
MAX_BRACKET = 40
MIN_LIFE = 35
# More places than this in a row are a list.
MAX_ADDRESS = 3


def attribute_links(parties: Parties) -> pl.DataFrame:
    stated = pl.concat([title_links(parties), name_links(parties), life_links(parties)], how="vertical_relaxed")
    stated = stated.with_columns(stance=pl.lit(STANCES[STATED]), negated=False)
    found = pl.concat([noun_links(parties), stated], how="diagonal_relaxed").filter(pl.col("link") != "")
    return found.with_columns(predicate=pl.lit(parties.tree.none, pl.Int64))


def table(head: Tokens, tail: Tokens, link: pl.Series | str, trigger: str | None) -> pl.DataFrame:
    links = pl.DataFrame({"head": head, "tail": tail})
    return links.with_columns(link=pl.lit(link, pl.String), trigger=pl.lit(trigger, pl.String))


def office(parties: Parties, nouns: Tokens) -> pl.Series:
    """Each noun, with any word before it that makes it another thing: a *vice president* is no president."""
    tree = parties.tree
    before = tree.previous(~tree.form.among("-"))
    qualifier = tree.lemma.among(tree.language.qualifiers)
    first = np.where(qualifier[before], before, tree.first_child(qualifier & (tree.index < tree.head)))[nouns]
    second = np.where(qualifier[before[first]], before[first], tree.none)
    words = (pl.lit(parties.arguments.words.lemmas.gather(own)) for own in (second, first, nouns))
    return pl.select(phrase(*words).str.to_lowercase().str.replace_all("-", " ")).to_series()


def noun_links(parties: Parties) -> pl.DataFrame:
    tree, language = parties.tree, parties.tree.language
    leader, referent = tree.climb(tree.having(R.CONJUNCT) & parties.name), parties.referent
    before = tree.having(R.NAME, R.ADJECTIVE, R.OTHER) & (tree.index < tree.head) & (parties.tagged | parties.date)
    attached = tree.having(R.POSSESSOR) | ((tree.preposition != tree.none) & ~tree.having(R.CONJUNCT))
    attached &= parties.named[tree.head] != tree.index  # "The cities of Mecca and Medina"
    owner = np.flatnonzero(((attached & (parties.party | parties.date)[referent]) | before)[leader])
    marker = parties.arguments.words.prepositions(tree.preposition[leader[owner]]).fill_null(language.name_links)
    noun, national = tree.head[leader[owner]], parties.typed(*NATIONALITIES)[owner] & before[leader[owner]]
    # "A Boston firm".
    local = parties.typed(*PLACES)[owner] & before[leader[owner]] & ~tree.kind("person")[noun]
    marker = marker.scatter(np.flatnonzero(local), language.containing)
    copula = pl.when(pl.Series(national)).then(pl.lit(language.copulas.partition(" ")[0]))
    link = copula.otherwise(phrase(pl.lit(office(parties, noun)), pl.lit(marker.replace("", None))))
    owned = pl.DataFrame({"noun": noun, "tail": referent[owner]})
    owned = owned.with_columns(link=link, trigger=pl.when(pl.Series(~national)).then(pl.lit("NOUN")))
    return parties.described.join(owned, on="noun").drop("noun")


def title_links(parties: Parties) -> pl.DataFrame:
    tree, language = parties.tree, parties.tree.language
    people = np.flatnonzero(parties.typed(*PEOPLE))
    title = parties.before_name(people)
    people, title = (
        own[(tree.kind("person") | tree.lemma.among(language.offices))[title] & ~tree.starts[title + 1]]
        for own in (people, title)
    )
    # The owner's name ends before the title and its other words: "Acme chief executive A", "Acme's chairman A".
    modifier = tree.having(R.NAME, R.ADJECTIVE) | tree.xpos.among("POS HYPH")
    owner = tree.previous(parties.types.is_not_null().to_numpy() | ~modifier | tree.ends)[title]
    own = parties.tagged[owner] & ~tree.ends[owner] & (title - owner <= MAX_DATE)
    own &= tree.having(R.NAME, R.ADJECTIVE, R.POSSESSOR, R.OTHER)[owner] & bool(language.name_links)
    # "Rear Admiral Sir A" and "Group Captain A" name no owner.
    rank = tree.kind("person") | (parties.common & ~np.roll(tree.having(R.NAME, R.ADJECTIVE), 1))
    own &= ~rank[owner] | parties.typed(*NATIONALITIES)[owner]
    national = own & parties.typed(*NATIONALITIES)[owner]
    own &= ~national
    link = office(parties, title[own]) + f" {language.name_links}"
    copula = language.copulas.partition(" ")[0]
    return pl.concat(
        [table(people[own], owner[own], link, "NOUN"), table(people[national], owner[national], copula, None)]
    )


def name_links(parties: Parties) -> pl.DataFrame:
    tree, language = parties.tree, parties.tree.language
    under = (
        parties.name[parties.referent] & parties.name[tree.head] & ~tree.having(R.CONJUNCT) & (tree.index > tree.head)
    )
    placing = tree.lemma.among(language.locatives)[tree.preposition] & ~parties.typed(*PEOPLE)[tree.head]
    # "Bank of England" is one name, whatever the tagger says.
    names = parties.arguments.words.names
    under &= (names != names[tree.head]) | parties.typed(*PEOPLE)[tree.head]
    tails = np.flatnonzero(under & (placing | tree.lemma.among(language.belonging)[tree.preposition]))
    phrases = table(
        tree.head[tails], parties.referent[tails], parties.arguments.words.prepositions(tree.preposition[tails]), None
    )
    # "Dante's Inferno" and "Jaws (1975)".
    work = parties.name & parties.tagged & ~parties.typed(*PEOPLE, *PLACES, *NATIONALITIES)
    owners = np.flatnonzero(parties.name & tree.having(R.POSSESSOR) & work[tree.head])
    years = np.flatnonzero(parties.date & np.roll(tree.form.among("("), 1) & np.roll(tree.form.among(")"), -1))
    years = years[work[years - 2]]
    owned = table(np.append(tree.head[owners], years - 2), np.append(owners, years), language.name_links, None)
    return pl.concat([phrases, owned, table(*addresses(parties), language.containing, None)])


def addresses(parties: Parties) -> tuple[Tokens, Tokens]:
    """Each place, and the one after it in "Paris, Texas". Not so in "Paris, Rome and Oslo"."""
    tree, place, commas = parties.tree, parties.typed(*PLACES) & parties.name, parties.tree.form.among(",")
    outer = np.flatnonzero(place)
    comma = parties.before_name(outer)
    inner = (comma - 1).clip(0)
    end = tree.following(~(commas | parties.tagged | tree.having(R.NAME) | tree.upos.among("DET ADJ PROPN")))
    last = tree.following(~tree.upos.among("DET ADJ"))[end]
    listed = tree.having(R.COORDINATOR)[end] & tree.upos.among("PROPN")[last]
    listed |= tree.having(R.COORDINATOR)[end] & commas[end - 1] & tree.having(R.CONJUNCT)
    listed |= (
        np.bincount(end, place | (tree.upos.among("PROPN") & np.roll(commas, 1) & np.roll(commas, -1)))[end]
        > MAX_ADDRESS
    )
    within = commas[comma] & (place | parties.typed("FAC", "ORG"))[inner] & ~listed[outer]
    within &= ~tree.starts[comma + 1] & tree.having(R.APPOSITION, R.CONJUNCT, R.OBLIQUE, R.OTHER)[outer]
    within &= tree.upos.among("PUNCT ADP CCONJ VERB AUX")[outer + 1] | tree.starts[outer + 1]
    return inner[within], outer[within]


def last_brackets(tree: Tree) -> Tokens:
    """The nearest round bracket before each token, or else the end of the sentence before."""
    return tree.previous(tree.form.among("( )") | tree.ends)


def life_dates(tree: Tree, entities: pl.DataFrame) -> tuple[Tokens, Tokens, Tokens]:
    """Each person whose name is followed by two dates in brackets, and the last tokens of those: the years."""
    year, dash = tree.form.matches(r"^\d{3,4}$"), tree.form.among("– — - --")
    bracket = last_brackets(tree)
    dashes = np.flatnonzero(
        dash & np.roll(year, 1) & tree.form.among("(")[bracket] & (tree.index - bracket <= MAX_BRACKET)
    )
    died, people = tree.following(tree.form.among(")"))[dashes] - 1, bracket[dashes] - 1
    own = entities["type"].gather(people).is_in(PEOPLE).fill_null(False).to_numpy()
    own &= year[died] & (died - dashes <= MAX_DATE) & (died > dashes)
    # Bare years may be those of a reign or a term. A life is longer.
    years = [
        tree.get("form", last[own]).cast(pl.Int64, strict=False).fill_null(0).to_numpy() for last in (dashes - 1, died)
    ]
    own[own] = (died - dashes > 1)[own] | (years[1] - years[0] >= MIN_LIFE)
    return people[own], dashes[own] - 1, died[own]


def with_life_dates(tree: Tree, entities: pl.DataFrame) -> pl.DataFrame:
    """A tagger takes both dates for one, or misses them."""
    years = np.concatenate(life_dates(tree, entities)[1:])
    datelike = tree.upos.among("NUM") | tree.kind("time") | (tree.form.among(",") & np.roll(tree.upos.among("NUM"), 1))
    first = np.maximum(tree.previous(~datelike)[years] + 1, years - MAX_DATE + 1)
    start, end = (tree.get("token", own).cast(pl.Int64) for own in (first, years))
    dates: dict[str, Any] = {
        "sentence": tree.get("sentence", years),
        "type": "DATE",
        "name": spell_phrases(tree, first, years),
    }
    dates |= {"start": start - 1, "end": end}
    return entities.with_columns(entities[name].clone().scatter(years, values) for name, values in dates.items())


def life_links(parties: Parties) -> pl.DataFrame:
    people, *years = life_dates(parties.tree, parties.entities)
    links = (*parties.tree.language.life.split(", "), "")[:2]
    return pl.concat(table(people, own, link, "VERB") for own, link in zip(years, links, strict=True))

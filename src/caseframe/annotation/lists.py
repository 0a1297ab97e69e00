"""Lists of arguments. With *respectively* or a gap, one verb tells of several events: its `variant`s."""

import numpy as np
import polars as pl

from caseframe.annotation.clauses import Clauses
from caseframe.syntax.schemes import NOMINALS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens

MAX_PAIRED = 20


def later_conjuncts(clauses: Clauses) -> Mask:
    tree, predicate = clauses.tree, clauses.predicate
    later = tree.having(R.CONJUNCT) | (clauses.rejected & tree.having(R.APPOSITION))
    return later & (predicate == predicate[tree.head]) & ~tree.upos.among("ADP PUNCT CCONJ")


def conjuncts(links: pl.DataFrame, clauses: Clauses, preposition: Tokens, referent: Tokens) -> pl.DataFrame:
    """The same links again for each later conjunct of an argument."""
    tree, later = clauses.tree, later_conjuncts(clauses)
    tokens = np.flatnonzero(later)
    prepositioned = tree.climb(later & (preposition == tree.none))
    found = pl.DataFrame({"argument": tree.climb(later)[tokens], "conjunct": referent[tokens]}).with_columns(
        own_preposition=preposition[prepositioned[tokens]], excluded=clauses.rejected[tokens]
    )
    verb, first, conjunct, own = map(pl.col, ("predicate", "argument", "conjunct", "own_preposition"))
    return (
        links.drop("excluded")
        .join(found, on="argument")
        # In "the man who left and his wife", the wife did not leave.
        .filter((first > verb) | (conjunct < verb))
        .with_columns(argument=conjunct, preposition=pl.when(own != tree.none).then(own).otherwise("preposition"))
        .select(links.columns)
    )


def paired(links: pl.DataFrame, clauses: Clauses) -> pl.DataFrame:
    """With *respectively*, the first of each list go together, and so on. What is in no such list goes with all."""
    tree = clauses.tree
    verbs = tree.climb(~clauses.predicate)[tree.lemma.among(tree.language.respectively)]
    if not len(verbs):
        return links
    chosen, size, place = pl.col("predicate").is_in(verbs), pl.col("size"), pl.col("place")
    own = links.filter(chosen).sort("argument")
    lists = ("predicate", "list")
    own = own.with_columns(size=pl.len().over(lists), place=pl.int_range(pl.len()).over(lists))
    own = own.with_columns(several=((size > 1) & (place == 0)).sum().over("predicate") > 1)
    longest, several = size.max().over("predicate"), pl.col("several")
    # Lists of different lengths can't be paired, so their members get no row.
    own = own.filter(~several | (size == 1) | ((size == longest) & (size <= MAX_PAIRED)))
    variants = pl.when(~several).then(pl.int_ranges(1)).when(size > 1).then(pl.int_ranges(place, place + 1))
    own = own.with_columns(variant=variants.otherwise(pl.int_ranges(longest))).explode("variant")
    return pl.concat([links.filter(~chosen), own.select(links.columns).cast(links.schema)])


def cut_gaps(clauses: Clauses, subject: Tokens) -> tuple[Tokens, Tokens, Tokens]:
    """*Ann moved to Paris and Bob to Rome*: Paris, and then Bob and Rome, which leave the tree's other phrases."""
    tree, predicate, head = clauses.tree, clauses.predicate, clauses.tree.head
    nominal = tree.upos.among(NOMINALS)
    second = np.flatnonzero(tree.having(R.CONJUNCT) & nominal & (tree.preposition == tree.none))
    verb = tree.climb(~predicate)[second]
    modifier = (head > tree.index) & nominal[head] & ~tree.having(R.CONJUNCT)
    remnant = tree.following(nominal & ~modifier & ~tree.having(R.NAME))[second]
    first = subject[verb]
    before = tree.previous(nominal & tree.having(R.OBJECT, R.OBLIQUE, R.COMPLEMENT))[second]
    marker, own = tree.preposition[before], tree.preposition[remnant]
    # Nothing but its own words stands between the two phrases.
    stop = tree.following(tree.verb | tree.upos.among("CCONJ SCONJ") | tree.form.among(", . ; : ( ) -- —"))
    fits = predicate[verb] & (first < verb) & (verb < before) & (remnant < stop[second])
    fits &= (head[before] == verb) | (tree.having(R.OBJECT)[head[before]] & (head[remnant] == verb))
    fits &= (head[remnant] == verb) | (head[remnant] == second) | (head[remnant] == before)
    fits &= (tree.lemma.codes[marker] == tree.lemma.codes[own]) & ~tree.lemma.among(tree.language.name_links)[own]
    fits &= ~tree.having(R.CONJUNCT)[remnant] & ((own != tree.none) | (remnant > second + 1) | (head[second] == verb))
    timely, animate = tree.kind("time") | tree.upos.among("NUM"), tree.animate
    alike = (timely[remnant] == timely[before]) & (animate[remnant] == animate[before])
    alike &= (animate[second] == animate[first]) & ~timely[second]
    # "She lived in Paris and London in England": a name follows a pronoun only where it can't belong to the list.
    alike &= (tree.upos.codes[second] == tree.upos.codes[first]) | (tree.upos.codes[second] != tree.upos.codes[before])
    orphaned = tree.having(R.ORPHAN)[remnant] & (head[remnant] == second) & predicate[verb] & (head[before] == verb)
    found = (fits & alike & tree.is_automatic) | orphaned
    tree.relation[second[found]] = tree.relation[remnant[found]] = R.OTHER
    head[before[found]] = verb[found]
    return before[found], second[found], remnant[found]

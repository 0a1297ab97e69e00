"""An argument's own words: its head, with what stands before it and the rest of its name."""

import numpy as np
import polars as pl

from caseframe.io.quoting import WRITTEN
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Tokens, Tree

MAX_TOKENS = 16
MAX_DEPTH = 5
# What was cleaned away around the words, such as a link's address, is no part of them.
MARKUP = r"\]\(.*|</?\w[^<>]*>|\[\d.*|[*`\[]|\b_|_\b"


def name_edges(names: Tokens) -> tuple[Tokens, Tokens]:
    first, last = np.tile(np.arange(len(names)), (2, 1))
    members = np.flatnonzero(names != first)
    np.minimum.at(first, names[members], members)
    np.maximum.at(last, names[members], members)
    return first, last


def phrase_edges(tree: Tree, names: Tokens, referent: Tokens) -> tuple[Tokens, Tokens]:
    """The first and last token of each. A quantifier is part of the phrase that it stands for: *a number of men*."""
    inside = ~tree.having(R.PREPOSITION, R.MARKER, R.COORDINATOR, R.NEGATION) & ~tree.upos.among("PUNCT")
    inside &= (tree.index < tree.head) & ~(tree.verb & ~tree.having(R.ADJECTIVE))[tree.head] & (tree.head != tree.none)
    first, last = name_edges(names)
    members = np.flatnonzero(inside)
    for _ in range(MAX_DEPTH):
        np.minimum.at(first, tree.head[members], first[members])
        members = tree.head[members][inside[tree.head[members]]]
    quantifiers = np.flatnonzero((referent > tree.index) & (referent != tree.none))
    np.minimum.at(first, referent[quantifiers], first[quantifiers])
    return first.clip(tree.index - MAX_TOKENS), last.clip(max=tree.index + MAX_TOKENS)


def spell_phrases(tree: Tree, first: Tokens, last: Tokens) -> pl.Series:
    """As written."""
    written, sizes = tree.tokens.select(WRITTEN).to_series(), last - first + 1
    phrases = written.gather(first)
    for step in range(1, sizes.max(initial=0)):
        longer = np.flatnonzero(sizes > step)
        phrases = phrases.scatter(longer, phrases.gather(longer) + written.gather(first[longer] + step))
    if tree.tokens["start"].count():
        phrases = phrases.str.replace_all(MARKUP, "")
    phrases = phrases.str.strip_chars()
    return phrases.zip_with(phrases != "", tree.get("form", last))

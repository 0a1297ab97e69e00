"""Spelling the words of an event: verbs with their particles, names, and prepositions of several words."""

import numpy as np
import polars as pl

from caseframe.io.sentences import ALIAS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens, Tree, follow


def name_heads(tree: Tree) -> Tokens:
    """For each token, the head of the name that it belongs to, or else the token itself."""
    proper = tree.tagged("PROPN NNP NNPS NE")
    under_name = proper & proper[tree.head]
    preposition = tree.first_child(tree.having(R.PREPOSITION))
    linked = under_name & tree.lemma.among(tree.language.name_links)[preposition] & (preposition == tree.head + 1)
    inside = (under_name & tree.having(R.NAME, R.ADJECTIVE)) | linked
    heads = tree.climb(inside | (linked[tree.head] & tree.having(R.PREPOSITION, R.DETERMINER)))
    hyphens = np.flatnonzero(tree.lemma.among("- &") & (np.roll(heads, 1) == np.roll(heads, -1)))
    heads[hyphens] = heads[hyphens - 1]
    return follow(heads)


def spell_words(tree: Tree, names: Tokens) -> pl.Series:
    """The word that stands for each token. `tree.none` gives null."""
    forms, lemmas = (tree.tokens[name].clone().extend_constant(None, 1) for name in ("form", "lemma"))
    words = joined(lemmas, lemmas if tree.language.inflects_names else forms, names, names != tree.index)
    aliased = tree.tokens["misc"].str.ends_with(ALIAS).arg_true()
    words = words.scatter(aliased, lemmas.gather(aliased))
    particles = tree.having(R.PARTICLE) & tree.verb[tree.head] & ~tree.negator
    particle = tree.first_child(particles)
    verbs = np.flatnonzero(particle != tree.none)
    verb, small = lemmas.gather(verbs), lemmas.gather(particle[verbs]).str.to_lowercase()
    return words.scatter(verbs, small + verb if tree.language.prefixes_particles else verb + " " + small)


def spell_prepositions(tree: Tree, chosen: Tokens) -> pl.Series:
    """Each chosen token with the rest of its preposition: "out of", "according to"."""
    forms, lemmas = (tree.tokens[name].clone().extend_constant(None, 1) for name in ("form", "lemma"))
    preposition = tree.having(R.PREPOSITION)
    participles = np.flatnonzero(preposition & tree.verb)
    lemmas = lemmas.scatter(participles, forms.gather(participles))
    fixed = tree.having(R.FIXED) & preposition[tree.head]
    first = tree.first_child(preposition)[tree.head]
    heads = np.where(preposition, first, np.where(fixed, first[tree.head], tree.index))
    return joined(lemmas, lemmas, heads, heads != tree.index).gather(chosen).str.to_lowercase()


def joined(words: pl.Series, parts: pl.Series, heads: Tokens, dependent: Mask) -> pl.Series:
    """`words`, with each head of a `dependent` token replaced by all of its `parts` in order."""
    member = dependent.copy()
    member[heads[dependent]] = True
    tokens = np.flatnonzero(member[:-1])
    phrases = (
        pl.DataFrame({"head": heads[tokens], "part": parts.gather(tokens)})
        .group_by("head")
        .agg(pl.col("part").str.join(" ").str.replace_all(" - ", "-", literal=True))
    )
    return words.clone().scatter(phrases["head"], phrases["part"])

"""Spelling the words of an event: verbs with their particles, names, and prepositions of several words."""

import numpy as np
import polars as pl

from caseframe.io.sentences import ALIAS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Column, Tokens, Tree, follow


class Words:
    """Each series has a place for every token, and a null for `tree.none`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.forms, self.lemmas = (tree.tokens[name].clone().extend_constant(None, 1) for name in ("form", "lemma"))
        self.aliased = tree.tokens["misc"].str.ends_with(ALIAS).arg_true()
        self.names = name_heads(tree)
        self.spelt = normalised(self.spell())
        self.whole_prepositions = self.spell_prepositions()

    def spell(self) -> pl.Series:
        """The word that stands for each token: its lemma, its whole name, or a verb with its particle."""
        tree, lemmas = self.tree, self.lemmas
        words = joined(lemmas, lemmas if tree.language.inflects_names else self.forms, self.names)
        words = words.scatter(self.aliased, lemmas.gather(self.aliased))
        language, of_verb = tree.language, tree.verb[tree.head]
        if not language.lexicon:  # Dutch treebanks have "op_bellen".
            verbs = np.flatnonzero(tree.verb & tree.lemma.matches("._."))
            words = words.scatter(verbs, words.gather(verbs).str.replace_all("_", ""))
            # Spanish "se" has the lemma "él".
            reflexives = np.flatnonzero(tree.feats.matches("Reflex=Yes") & tree.upos.among("PRON"))
            words = words.scatter(reflexives, self.forms.gather(reflexives).str.to_lowercase())
        if language.joins_light_verbs:
            noun = tree.first_child(
                tree.having(R.NAME) & of_verb & tree.upos.among("NOUN ADJ") & (tree.index < tree.head)
            )
            verbs = np.flatnonzero(noun != tree.none)
            words = words.scatter(verbs, lemmas.gather(noun[verbs]) + " " + words.gather(verbs))
        particles = tree.having(R.PARTICLE) & of_verb & ~tree.upos.among("PRON") & ~tree.lemma.among(language.negators)
        particle = tree.first_child(particles)
        verbs = np.flatnonzero(particle != tree.none)
        verb, small = words.gather(verbs), lemmas.gather(particle[verbs]).str.to_lowercase()
        whole = small + verb if language.particles == "before" else verb + " " + small
        has_it = pl.select(pl.lit(verb).str.starts_with(pl.lit(small))).to_series()
        has_it &= verb.str.len_chars() > small.str.len_chars() + 2
        return words.scatter(verbs, whole if language.lexicon else verb.zip_with(has_it, whole))

    def spell_prepositions(self) -> pl.Series:
        tree, preposition = self.tree, self.tree.having(R.PREPOSITION)
        participles = np.flatnonzero(preposition & tree.verb)
        lemmas = self.lemmas.clone().scatter(participles, self.forms.gather(participles))
        fixed, first = tree.having(R.FIXED) & preposition[tree.head], tree.preposition[tree.head]
        return joined(lemmas, lemmas, np.where(preposition, first, np.where(fixed, first[tree.head], tree.index)))

    def prepositions(self, chosen: Tokens) -> pl.Series:
        """Each chosen token with the rest of its preposition: "out of", "according to"."""
        return normalised(self.whole_prepositions.gather(chosen).str.to_lowercase())


def name_heads(tree: Tree) -> Tokens:
    """For each token, the head of the name that it belongs to, or else the token itself."""
    proper = tree.tagged("PROPN NNP NNPS NE")
    under_name = proper & proper[tree.head]
    linked = tree.lemma.among(tree.language.name_links)[tree.preposition] & (tree.preposition == tree.head + 1)
    linked &= under_name
    # In "Acme Corp (ACM) said", a parser may take the ticker for the head.
    brackets = np.cumsum(tree.form.matches("[();:]"))
    inside = ((under_name & tree.having(R.NAME, R.ADJECTIVE)) | linked) & (brackets == brackets[tree.head])
    heads = tree.climb(inside | (linked[tree.head] & tree.having(R.PREPOSITION, R.DETERMINER)))
    hyphens = np.flatnonzero(tree.lemma.among("- &") & (np.roll(heads, 1) == np.roll(heads, -1)))
    heads[hyphens] = heads[hyphens - 1]
    return follow(heads)


def joined(words: pl.Series, parts: pl.Series, heads: Tokens) -> pl.Series:
    """`words`, with each token that is among the `heads` of others replaced by all of their `parts` in order."""
    member = heads != np.arange(len(heads))
    member[heads[member]] = True
    tokens = np.flatnonzero(member[:-1])
    phrases = (
        pl.DataFrame({"head": heads[tokens], "part": parts.gather(tokens)})
        .group_by("head")
        .agg(pl.col("part").str.join(" ").str.replace_all(" - ", "-", literal=True))
    )
    return words.clone().scatter(phrases["head"], phrases["part"])


def normalised(words: pl.Series) -> pl.Series:
    accented = (words.str.len_bytes() != words.str.len_chars()).arg_true()
    return words.scatter(accented, words.gather(accented).str.normalize("NFC"))


def plain_words(words: pl.Series) -> pl.Series:
    """In lower case, with 0 for any number."""
    distinct = Column(words)
    plain = normalised(distinct.values.str.to_lowercase().str.replace(r"^\d[\d.,:/]*$", "0"))
    return plain.gather(distinct.codes[:-1]).alias(words.name)

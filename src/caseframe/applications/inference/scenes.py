"""What a text says: the nouns that it mentions, and its events with their frames and roles."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from caseframe.annotation.clauses import Clauses
from caseframe.annotation.events import find_trees, normalised
from caseframe.io.sentences import ALIAS, Parsed
from caseframe.models.frames.instances import KEY
from caseframe.models.frames.model import Frames
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Tree
from caseframe.syntax.words import joined, name_heads, spell_prepositions, spell_words

NOUNS = ["NOUN", "PROPN"]
# How surely an event happened that is only possible or wanted, or is the purpose of another.
IMAGINED, INTENDED = 0.3, 0.6
RECIPIENT = "recipient"
# Any other argument's slot is its preposition.
SLOTS = dict.fromkeys(("subject", "intransitive-subject", "copula-subject"), "subject")
SLOTS |= {kind: kind for kind in ("object", RECIPIENT, "complement", "clause", "adverb")}


@dataclass(frozen=True)
class Scenes:
    """words: a row for each token, with its `key` (its lemma or name in lower case), the `text` of its short phrase,
        whether it `heads` that, and the `slot` and `verb` of which it is an argument.
    arguments: the instances, with their `slot`, frame and role, their word's columns, and what holds of their event.
    """

    words: pl.DataFrame
    arguments: pl.DataFrame


def unmarked(parsed: Parsed) -> Parsed:
    return Parsed(parsed.sentences, parsed.tokens.with_columns(marks=pl.lit(None, pl.String)))


def describe_words(tree: Tree) -> pl.DataFrame:
    clauses, names, tokens = Clauses(tree), name_heads(tree), tree.tokens
    nominal, number = tree.upos.among("NOUN PROPN NUM"), tree.upos.among("NUM")
    modifies = (tree.having(R.NAME, R.ADJECTIVE) & ~tree.verb) | (number & (abs(tree.index - tree.head) <= 2))
    modifies &= nominal[tree.head] & ~tree.having(R.CONJUNCT) & ~tree.governs(R.PREPOSITION)
    heads = tree.climb(modifies | (names != tree.index))
    forms, spelt = tokens["form"].clone().extend_constant(None, 1), normalised(spell_words(tree, names))[:-1]
    preposition = tree.first_child(tree.having(R.PREPOSITION))[:-1]
    open_clause = tree.having(R.OPEN_CLAUSE) & ~tree.lemma.among(tree.language.implicatives)[tree.head]
    purpose = tree.having(R.ADVERBIAL_CLAUSE) & clauses.infinitive & clauses.has_marker
    reality = np.where((clauses.modal != tree.none) | open_clause, IMAGINED, np.where(purpose, INTENDED, 1.0))
    return tokens.select("sentence", "token", "upos", "feats").with_columns(
        entity=tokens["misc"].str.extract(r"\bNER=\w-(\w+)"),
        word=spelt,
        key=spelt.str.to_lowercase(),
        text=spelt.zip_with(
            tokens["misc"].str.ends_with(ALIAS), normalised(joined(forms, forms, heads, heads != tree.index))[:-1]
        ),
        heads=(heads == tree.index)[:-1],
        preposition=spell_prepositions(tree, preposition),
        parent=np.pad(tokens["token"].to_numpy().astype(np.int64), (0, 1))[tree.head[:-1]],
        negated=clauses.negated[:-1],
        reality=reality[tree.climb(clauses.shares_auxiliaries)][:-1],
    )


def find_scenes(frames: Frames, parsed: Parsed, language: str | None) -> Scenes:
    parsed = unmarked(parsed)
    words = pl.concat(map(describe_words, find_trees(parsed, language))).sort("sentence", "token")
    words = words.join(parsed.sentences.select("sentence", "document", "source"), on="sentence", maintain_order="left")
    uses = frames.find_uses(parsed, language)
    arguments = frames.label_arguments(uses, frames.choose_frames(uses))
    of_event = words.select("sentence", "document", "source", "negated", "reality", predicate_token="token")
    of_word = words.select("sentence", "key", "text", "entity", "feats", argument_token="token")
    arguments = (
        arguments.with_columns(slot=pl.col("kind").replace_strict(SLOTS, default=pl.col("marker")))
        .join(of_event, on=KEY, maintain_order="left")
        .join(of_word, on=["sentence", "argument_token"], maintain_order="left")
        .with_columns(phrase=pl.col("predicate").str.to_lowercase())
    )
    # A relative pronoun's row already names its antecedent.
    relative = pl.col("argument").str.to_lowercase() != pl.col("key")
    arguments = arguments.with_columns(
        key=pl.col("argument").str.to_lowercase(), text=pl.when(relative).then("argument").otherwise("text")
    )
    slots = arguments.select("sentence", "slot", "verb", token="argument_token").unique(
        ["sentence", "token"], keep="first"
    )
    return Scenes(words.join(slots, on=["sentence", "token"], how="left", maintain_order="left"), arguments)

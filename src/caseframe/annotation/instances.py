"""The table that roles are learnt from and given to: a row for each argument, with what is known of it."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from caseframe.annotation.events import find_trees, normalised
from caseframe.annotation.positions import KINDS, Kind, Positions
from caseframe.errors import CaseframeError
from caseframe.io import marks
from caseframe.io.sentences import Parsed
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Tokens, Tree
from caseframe.syntax.words import name_heads, spell_words

# What a feature can be made of. Each is a string, and "" where it does not apply.
ATTRIBUTES = (
    "verb",
    "word",
    "class",
    "kind",
    "marker",
    "position",
    "relation",
    "case",
    "voice",
    "side",
    "modifier",
    "governor",
)
INSTANCE_SCHEMA = pl.Schema(
    {
        "sentence": pl.Int64,
        "predicate_class": pl.String,
        "predicate_token": pl.Int32,
        "argument_token": pl.Int32,
        "line": pl.Int64,
        "predicate": pl.String,
        "argument": pl.String,
        **dict.fromkeys(ATTRIBUTES, pl.String),
        "label": pl.String,
    }
)
# R- and C- point to a relative pronoun or the rest of an argument that has its own mark.
IS_LABELLED = ~pl.col("label").str.contains(r"^(\?$|[RC]-)")


def find_instances(parsed: Parsed, language: str | None, *, neutral: bool) -> pl.DataFrame:
    """The marked arguments of a file that has marks, and else those that can be found, in order.

    `label` is the text of the mark, and null for an argument that was found.
    """
    check_marks(parsed)
    tables = [describe(tree) for tree in find_trees(parsed, language, neutral=neutral)]
    table = pl.concat([INSTANCE_SCHEMA.to_frame(), *tables])
    return table if len(tables) == 1 else table.sort("sentence", maintain_order=True)


def in_turn(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One table, in which the sentences of each have numbers of their own."""
    renumbered, before = [], 0
    for table in tables:
        renumbered.append(table.with_columns(pl.col("sentence").rle_id().cast(pl.Int64) + before))
        before += table.height
    return pl.concat(renumbered) if renumbered else INSTANCE_SCHEMA.to_frame()


def numbered(instances: pl.DataFrame) -> pl.DataFrame:
    """With a number for each `event`, and one for each `place`: a position within an event."""
    event, position = pl.struct("sentence", "predicate_token").rle_id().cast(pl.Int64), pl.col("position")
    code = position.cast(pl.Enum(instances["position"].unique().sort())).to_physical()
    return instances.with_columns(event=event, place=event * 2**24 + code)


def plain_words(words: pl.Series) -> pl.Series:
    """In lower case, with 0 for any number."""
    return normalised(words.str.to_lowercase().str.replace(r"^\d[\d.,:/]*$", "0"))


def check_marks(parsed: Parsed) -> None:
    if parsed.tokens["marks"].count() and (wrong := parsed.tokens.filter(marks.misfits(parsed.tokens))).height:
        source = parsed.sentences.filter(pl.col("sentence") == wrong["sentence"][0])["source"][0]
        raise CaseframeError(
            f"{source}, line {wrong['line'][0]}: the columns of roles do not match the predicates of this sentence. "
            "Give each token one column for each predicate, with _ for no role."
        )


def describe(tree: Tree) -> pl.DataFrame:
    positions, tokens = Positions(tree), tree.tokens
    if tokens["marks"].count():
        given = marks.marked_arguments(tokens).sort("predicate", "argument")
        predicate, marked, label = given["predicate"].to_numpy(), given["argument"].to_numpy(), given["label"]
        argument = positions.phrase(predicate, marked)
    else:
        predicate, marked = positions.found()
        argument, label = marked, pl.repeat(None, len(marked), dtype=pl.String, eager=True)
    kind, marker = positions.locate(predicate, argument)
    words, referent = spell_words(tree, name_heads(tree)), positions.arguments.referent[argument]
    lemmas = plain_words(tree.lemma.values).extend_constant("", 1)

    def lemma(chosen: Tokens) -> pl.Series:
        return lemmas.gather(tree.lemma.codes[chosen])

    cases = tree.feats.values.str.extract(r"\bCase=(\w+)").str.to_lowercase().extend_constant(None, 1).fill_null("")
    modifier = tree.first_child(tree.having(R.DETERMINER, R.ADJECTIVE, R.ADVERB) | tree.upos.among("NUM"))
    markers = lemma(np.where(kind == Kind.ADVERB, argument, marker))
    participles = np.flatnonzero(tree.verb[marker])  # "according to", not "accord to"
    markers = markers.scatter(participles, plain_words(tokens["form"].gather(marker[participles])))
    table = pl.DataFrame(
        {
            "sentence": tokens["sentence"].gather(predicate),
            "predicate_class": tokens["upos"].gather(predicate),
            "predicate_token": tokens["token"].gather(predicate),
            "argument_token": tokens["token"].gather(marked),
            "line": tokens["line"].gather(marked),
            "predicate": normalised(words.gather(predicate)),
            "argument": normalised(words.gather(referent)),
            "verb": lemma(predicate),
            "word": lemma(referent),
            "class": tokens["upos"].gather(referent),
            "kind": pl.Series(KINDS).gather(kind),
            "marker": markers,
            "relation": tokens["deprel"].gather(marked),
            "case": cases.gather(tree.feats.codes[argument]),
            "voice": pl.Series(["active", "passive"]).gather(positions.clauses.passive[predicate].astype(int)),
            "side": pl.Series(["after", "before"]).gather((marked < predicate).astype(int)),
            "modifier": lemma(modifier[argument]),
            "governor": tokens["deprel"].gather(predicate),
            "label": label,
        }
    )
    # Where a language has no preposition, its case does the same work.
    by_case = (pl.col("marker") == "") & (pl.col("kind") == KINDS[Kind.OBLIQUE])
    table = table.with_columns(marker=pl.when(by_case).then(pl.col("case").replace("", "bare")).otherwise("marker"))
    position = pl.concat_str("kind", pl.col("marker").replace("", None), separator=" ", ignore_nulls=True)
    return table.with_columns(position=position).select(INSTANCE_SCHEMA.names())

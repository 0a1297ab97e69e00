"""The table of events: a row for each argument."""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import ADJECTIVE, SLOTS, Arguments
from caseframe.annotation.clauses import Clauses
from caseframe.io.sentences import Parsed
from caseframe.syntax.languages import ANY_LANGUAGE, Language
from caseframe.syntax.recognition import recognise_language, recognise_scheme
from caseframe.syntax.schemes import Scheme
from caseframe.syntax.tree import Tree
from caseframe.syntax.words import name_heads, spell_prepositions, spell_words

EVENT_SCHEMA = pl.Schema(
    {
        "document": pl.String,
        "sentence": pl.Int64,
        "event": pl.Int64,
        "predicate": pl.String,
        "negated": pl.Boolean,
        "modal": pl.String,
        "passive": pl.Boolean,
        "slot": pl.String,
        "preposition": pl.String,
        "argument": pl.String,
        "argument_class": pl.String,
        "source": pl.String,
        "line": pl.Int64,
        "predicate_token": pl.Int32,
        "argument_token": pl.Int32,
        "metadata": pl.String,
    }
)


def find_trees(parsed: Parsed, language: str | None = None, *, neutral: bool = False) -> list[Tree]:
    """Each file may have its own scheme and language. `neutral` trees know no list of words."""
    alike: dict[tuple[str, Language], tuple[Scheme, list[pl.DataFrame]]] = {}
    spans = parsed.sentences.group_by("source", maintain_order=True).agg(pl.col("sentence").first())
    starts = [*np.searchsorted(parsed.tokens["sentence"].to_numpy(), spans["sentence"]), parsed.tokens.height]
    for source, start, end in zip(spans["source"], starts, starts[1:], strict=False):
        tokens = parsed.tokens[start:end]
        scheme = recognise_scheme(tokens, source)
        words = ANY_LANGUAGE if neutral else recognise_language(tokens, scheme.language or language)
        alike.setdefault((scheme.name, words), (scheme, []))[1].append(tokens)
    return [Tree(pl.concat(tables, rechunk=True), scheme, words) for (_, words), (scheme, tables) in alike.items()]


def find_events(parsed: Parsed, language: str | None = None) -> pl.DataFrame:
    """The events of these sentences, numbered from 0."""
    if not (trees := find_trees(parsed, language)):
        return EVENT_SCHEMA.to_frame()
    rows = pl.concat(map(argument_rows, trees))
    rows = rows.sort("sentence", "predicate_token", "slot", "argument_token")
    about = parsed.sentences.select("document", "source", "metadata")[rows["sentence"]]
    event = pl.struct("sentence", "predicate_token", pl.col("slot") == ADJECTIVE).rle_id()
    rows = rows.with_columns(*about, event=event, slot=pl.Series(SLOTS).gather(rows["slot"]))
    return rows.select(EVENT_SCHEMA.names()).cast(EVENT_SCHEMA)


def argument_rows(tree: Tree) -> pl.DataFrame:
    clauses, names = Clauses(tree), name_heads(tree)
    links = Arguments(tree, clauses).links()
    inside_name = (names != tree.index)[links["argument"].to_numpy()]
    links = links.filter(~((pl.col("slot") == ADJECTIVE) & inside_name))
    predicate, argument = links["predicate"].to_numpy(), links["argument"].to_numpy()
    verbal = links["slot"].to_numpy() != ADJECTIVE
    words, tokens = spell_words(tree, names), tree.tokens
    return pl.DataFrame(
        {
            "sentence": tokens["sentence"].gather(predicate),
            "predicate": normalised(words.gather(predicate)),
            "negated": (clauses.negated[predicate] & verbal) | links["excluded"].to_numpy(),
            "modal": words.gather(clauses.modal[predicate]).str.to_lowercase(),
            "passive": clauses.passive[predicate] & verbal,
            "slot": links["slot"],
            "preposition": normalised(spell_prepositions(tree, links["preposition"].to_numpy())),
            "argument": normalised(words.gather(argument)),
            "argument_class": tokens["upos"].gather(argument),
            "line": tokens["line"].gather(argument),
            "predicate_token": tokens["token"].gather(predicate),
            "argument_token": tokens["token"].gather(argument),
        }
    )


def normalised(words: pl.Series) -> pl.Series:
    accented = (words.str.len_bytes() != words.str.len_chars()).arg_true()
    return words.scatter(accented, words.gather(accented).str.normalize("NFC"))

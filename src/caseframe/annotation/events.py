"""The table of events: a row for each argument."""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import ADJECTIVE, SLOTS, Arguments
from caseframe.annotation.phrases import spell_phrases
from caseframe.annotation.stance import STANCES, STATED
from caseframe.io.sentences import schema

EVENT_SCHEMA = schema(
    "document sentence event predicate negated modal passive slot preposition argument argument_class source line "
    "predicate_token argument_token stance according_to predicate_class phrase entity name metadata"
)
# Events of the first rank: those that a verb tells of. Nouns and participles before a noun have other classes.
IS_CLAUSE = pl.col("predicate_class") == "VERB"
HAPPENED = (pl.col("stance") == STANCES[STATED]) & ~pl.col("negated")
# What follows the word in the id of an entity that belongs to one document.
LOCAL_ID = r"#\d+\.\d+$"
# Whom a name or a pronoun means: *Darcy*, *Mr. Darcy* and *he* are one. A noun stays a word of its own.
SHORT_NAME = pl.when(pl.col("name").is_not_null(), pl.col("argument_class").is_in(["PROPN", "PRON"])).then(
    pl.col("entity").str.replace(LOCAL_ID, "")
)


def local_id(word: pl.Expr, shift: int = 0) -> pl.Expr:
    """The id of an entity whose mention is at a row's `sentence` and `token`. It ends in a `LOCAL_ID`."""
    return pl.format("{}#{}.{}", word, pl.col("sentence") + shift, "token")


def event_rows(arguments: Arguments) -> pl.DataFrame:
    tree, clauses, words = arguments.tree, arguments.clauses, arguments.words
    links = arguments.links
    predicate, argument = links["predicate"].to_numpy(), links["argument"].to_numpy()
    verbal = links["slot"].to_numpy() != ADJECTIVE
    spelt, word_class = arguments.predicates(predicate, verbal)
    return pl.DataFrame(
        {
            "sentence": tree.get("sentence", predicate),
            "predicate": spelt,
            "negated": (arguments.negated[predicate] & verbal) | links["excluded"].to_numpy(),
            "modal": words.spelt.gather(clauses.modal[predicate]).str.to_lowercase(),
            "passive": clauses.passive[predicate] & verbal,
            "slot": pl.Series(SLOTS).gather(links["slot"]),
            "preposition": words.prepositions(links["preposition"].to_numpy()),
            "argument": words.spelt.gather(argument),
            "argument_class": tree.get("upos", argument),
            "line": tree.get("line", argument),
            "predicate_token": tree.get("token", predicate),
            "argument_token": tree.get("token", argument),
            "stance": pl.Series(STANCES).gather(np.where(verbal, arguments.stance[predicate], STATED)),
            "according_to": words.spelt.gather(arguments.source[predicate]),
            "predicate_class": word_class,
            "phrase": spell_phrases(tree, arguments.first[argument], arguments.last[argument]),
            "variant": links["variant"],
        }
    )


def numbered_events(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(
        event=pl.struct("sentence", "predicate_token", "variant", pl.col("slot") == "adjective").rle_id()
    )

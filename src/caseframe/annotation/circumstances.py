"""What else a sentence says of the event behind a fact: when, for how much, and with whom."""

import numpy as np
import polars as pl

from caseframe.annotation.parties import AMOUNTS, DATES, Parties, phrase
from caseframe.annotation.phrases import spell_phrases
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask

MAX_LISTED = 6


def with_circumstances(links: pl.DataFrame, parties: Parties) -> pl.DataFrame:
    """The `time`, `amount` and `others` of the event of each link: its other named participants."""
    tree, arguments, names = parties.tree, parties.arguments, parties.entities["name"]
    event = tree.climb(~(arguments.clauses.predicate | arguments.nominals.event) & (tree.head != tree.none))
    # The phrases of "completed the purchase of B for $5 on Monday" hang from the noun or its verb, by chance.
    event = np.where(
        arguments.nominals.event[event], tree.climb(~arguments.clauses.predicate & (tree.head != tree.none)), event
    )
    links = links.with_row_index("row").with_columns(
        event=np.where(links["predicate"] == tree.none, -1, event[links["predicate"].to_numpy()])
    )

    leader = parties.referent[tree.climb(tree.having(R.CONJUNCT) & ~tree.verb[tree.head])]

    def listed(mask: Mask, texts: pl.Series, name: str) -> pl.Series:
        tokens = np.flatnonzero(mask)
        found = pl.DataFrame({"event": event[tokens], "token": tokens, "text": texts.gather(tokens)})
        found = found.filter(pl.int_range(pl.len()).over("event") < MAX_LISTED)
        found = links.join(found.with_columns(listed=leader[found["token"]]), on="event", maintain_order="left_right")
        found = found.filter(pl.col("listed") != pl.lit(pl.Series(leader)).gather(side) for side in ("head", "tail"))
        joined = found.group_by("row").agg(pl.col("text").str.join("; "))
        return (
            pl.repeat(None, links.height, dtype=pl.String, eager=True)
            .scatter(joined["row"], joined["text"])
            .alias(name)
        )

    # A price is often tagged as a bare number: "for 12 mln dlrs".
    counted = tree.having(R.OBLIQUE, R.OTHER) & tree.lemma.among(tree.language.prices)[tree.preposition]
    counted &= tree.parents(tree.upos.among("NUM")) & ~tree.kind("time") & ~parties.typed(*DATES) & ~parties.name
    tagged = parties.typed(*AMOUNTS) & ~counted & ~counted[tree.head]
    amounts = names.clone().scatter(
        rows := np.flatnonzero(counted), spell_phrases(tree, arguments.first[rows], arguments.last[rows])
    )
    marked = pl.select(phrase(pl.lit(arguments.words.prepositions(tree.preposition)), pl.lit(names))).to_series()
    taking_part = tree.having(R.RECIPIENT, R.OBJECT, R.AGENT) | (tree.preposition != tree.none)
    taking_part &= (arguments.clauses.predicate | arguments.nominals.event)[tree.head] | (
        parties.name[tree.head] & ~parties.owners()
    )
    return links.drop("row", "event", "predicate").with_columns(
        listed(
            parties.typed(*DATES, "TIME") & ((tree.preposition != tree.none) | tree.having(R.OBLIQUE, R.ADVERB)),
            names,
            "time",
        ),
        listed(counted | tagged, amounts, "amount"),
        listed(parties.name & taking_part, marked, "others"),
    )

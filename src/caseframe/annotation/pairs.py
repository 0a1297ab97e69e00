"""The table of pairs of entities in a sentence: those that a file gives, and those that the sentence connects.

Starts and ends count a sentence's tokens from 0, and an end is after its entity. A pair that is connected has the
phrase of that `link`. The link leads from the doer or the thing described, which is the tail of a given pair that
is `flipped`. `linked_types` and `dated` (it leads to a date) are the tagger's. `stance` and `negated` are the link's.

A side with a `_token` is a mention, and has the name, `_entity` and `_type` of what that refers to. The pair
`IS_NAMED` only if both sides have names, and they differ. `certainty` is that of both references.
"""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import Arguments
from caseframe.annotation.attributes import PEOPLE, with_life_dates
from caseframe.annotation.events import HAPPENED, local_id
from caseframe.annotation.links import find_links
from caseframe.annotation.mentions import entity_at, mentions_at
from caseframe.annotation.parties import DATES, NUMBERS
from caseframe.annotation.stance import STANCES, STATED
from caseframe.io.opennre import PAIR, SIDES
from caseframe.io.sentences import schema

GIVEN = "head head_type tail tail_type head_start head_end tail_start tail_end label"
CIRCUMSTANCES = ("time", "amount", "others")
PAIR_SCHEMA = schema(
    f"sentence {GIVEN} given link trigger flipped dated linked_types stance negated {' '.join(CIRCUMSTANCES)} "
    "head_token tail_token head_entity tail_entity certainty"
)
IS_NAMED = pl.col("given") | (
    (pl.col("head_entity") != pl.col("tail_entity")) & ~pl.col("head").str.ends_with(pl.format("{} {}", "link", "tail"))
).fill_null(False)
LINKED_TYPES = pl.format("{} {}", *(pl.col(f"{side}_type").fill_null("") for side in SIDES))


def given_pairs(sentences: pl.DataFrame) -> pl.DataFrame:
    described = pl.col("metadata").str.json_decode(pl.Struct({PAIR: pl.String})).struct.field(PAIR)
    marked = sentences.filter(pl.col("metadata").str.contains(PAIR, literal=True))
    return marked.select("sentence", described.str.json_decode(pl.Struct(schema(GIVEN)))).drop_nulls().unnest(PAIR)


def pair_rows(arguments: Arguments, entities: pl.DataFrame) -> pl.DataFrame:
    tree = arguments.tree
    links = find_links(arguments, entity := with_life_dates(tree, entity_at(tree, entities)))
    for side in SIDES:
        own, tokens = entity[links[side]], links[side].to_numpy()
        first, last = (tree.get("token", edge[tokens]).cast(pl.Int64) for edge in (arguments.first, arguments.last))
        columns = {"start": own["start"].fill_null(first - 1), "end": own["end"].fill_null(last), "type": own["type"]}
        columns["token"] = tree.get("token", tokens).scatter(
            np.flatnonzero(own["type"].is_in(DATES).fill_null(False)), None
        )
        columns = {f"{side}_{name}": column for name, column in columns.items()} | {side: own["name"]}
        links = links.with_columns(**columns, sentence=tree.get("sentence", tokens))
    links = links.filter((pl.col("head_end") <= pl.col("tail_start")) | (pl.col("tail_end") <= pl.col("head_start")))
    return links.with_columns(linked_types=LINKED_TYPES, dated=pl.col("tail_token").is_null())


def with_given(found: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """A given pair takes the place of any that were `found` in its sentence, and their link."""
    others, about = found.join(given, on="sentence", how="anti"), ("link", "trigger", "dated", "linked_types")
    links = found.drop_nulls(SIDES).filter(HAPPENED).select("sentence", *about, leader="head_start").sort(pl.all())
    given = given.join(links.unique("sentence", keep="first"), on="sentence", how="left")
    given = given.with_columns(given=True, flipped=(pl.col("leader") != pl.col("head_start")).fill_null(False))
    given = given.with_columns(stance=pl.lit(STANCES[STATED]), negated=False)
    table = pl.concat([others.with_columns(given=False, flipped=False), given], how="diagonal_relaxed")
    return table.sort("sentence", "head_start", "tail_start", "link")


def with_entities(pairs: pl.DataFrame, mentions: pl.DataFrame, shift: int) -> pl.DataFrame:
    """The tagger's name stands where it is more than the tree's, as in *The Lord of the Rings*."""
    name, tagged, tag = map(pl.col, ("name", "tagged", "tag"))
    inside = pl.col("text").str.contains(tagged, literal=True) | tagged.str.contains(r'[(;"“”]|,$')
    inside |= (pl.col("type").is_in(PEOPLE) | tag.is_in(PEOPLE)) & tagged.str.contains(" and ")
    known = name.is_not_null() & (tagged.is_null() | pl.col("alias") | inside)
    known &= ~(tag.is_in(PEOPLE) & name.str.starts_with(tagged + " of ")).fill_null(False)
    known &= pl.col("alias") | ~name.str.contains(r"^\p{Ll}+$")  # The tagger's slip
    known &= ~pl.col("type").is_in([*NUMBERS, *DATES]).fill_null(False)
    surname = tag.is_in(PEOPLE) & ~tagged.str.contains(" ")
    own = pl.when(surname).then(local_id(tagged, shift)).otherwise(tagged)
    certainty = pl.repeat(1.0, pairs.height, eager=True)
    for side in SIDES:
        found = mentions_at(
            mentions, pairs, f"{side}_token", "sentence token name entity type certainty tag tagged alias text".split()
        )
        found = found.select(
            name=pl.when(known).then(name).otherwise(tagged),
            entity=pl.when(known).then("entity").otherwise(own),
            type=pl.when(known).then("type").otherwise(tag),
            certainty=pl.when(known).then("certainty").otherwise(1),
        )
        literal, certainty = pl.col(f"{side}_token").is_null(), certainty * found["certainty"]
        pairs = pairs.with_columns(
            pl.when(literal).then(side).otherwise(found["name"]).alias(side),
            pl.when(literal).then(side).otherwise(found["entity"]).alias(f"{side}_entity"),
            pl.when(literal).then(f"{side}_type").otherwise(found["type"]).alias(f"{side}_type"),
        )
    return pairs.with_columns(
        certainty=certainty, linked_types=pl.when("given").then("linked_types").otherwise(LINKED_TYPES)
    )

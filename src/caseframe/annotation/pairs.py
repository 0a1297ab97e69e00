"""The table of pairs of entities in a sentence: those that a file gives, and those that its events connect.

Starts and ends count a sentence's tokens from 0, and an end is after its entity. A pair that is connected has the
phrase of that `link`. The link leads from the doer or the thing described, which is the tail of a given pair that
is `flipped`. `linked_types` and `dated` (it leads to a date) are the tagger's. `stance` and `negated` are the link's.
"""

import polars as pl

from caseframe.annotation.arguments import Arguments
from caseframe.annotation.events import HAPPENED
from caseframe.annotation.links import DATES, find_links
from caseframe.annotation.mentions import entity_at
from caseframe.annotation.stance import STANCES, STATED
from caseframe.io.opennre import PAIR, SIDES
from caseframe.io.sentences import schema

GIVEN = "head head_type tail tail_type head_start head_end tail_start tail_end label"
PAIR_SCHEMA = schema(f"sentence {GIVEN} given link flipped dated linked_types stance negated")


def given_pairs(sentences: pl.DataFrame) -> pl.DataFrame:
    described = pl.col("metadata").str.json_decode(pl.Struct({PAIR: pl.String})).struct.field(PAIR)
    marked = sentences.filter(pl.col("metadata").str.contains(PAIR, literal=True))
    return marked.select("sentence", described.str.json_decode(pl.Struct(schema(GIVEN)))).drop_nulls().unnest(PAIR)


def pair_rows(arguments: Arguments, entities: pl.DataFrame) -> pl.DataFrame:
    entity = entity_at(arguments.tree, entities)
    links = find_links(arguments, entity)
    for side in SIDES:
        columns = {f"{side}_{name}": name for name in ("start", "end", "type")}
        links = links.with_columns(entity.select("sentence", **columns, **{side: "name"})[links[side]])
    dated = pl.col("tail_type").is_in(DATES)
    return links.with_columns(linked_types=pl.format("{} {}", "head_type", "tail_type"), dated=dated)


def with_given(found: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """A given pair takes the place of any that were `found` in its sentence, and their link."""
    others = found.join(given, on="sentence", how="anti").filter(pl.col("head") != pl.col("tail"))
    links = (
        found.filter(HAPPENED).select("sentence", "link", "dated", "linked_types", leader="head_start").sort(pl.all())
    )
    given = given.join(links.unique("sentence", keep="first"), on="sentence", how="left")
    given = given.with_columns(given=True, flipped=(pl.col("leader") != pl.col("head_start")).fill_null(False))
    given = given.with_columns(stance=pl.lit(STANCES[STATED]), negated=False)
    table = pl.concat([others.with_columns(given=False, flipped=False), given], how="diagonal_relaxed")
    return table.sort("sentence", "head_start", "tail_start")

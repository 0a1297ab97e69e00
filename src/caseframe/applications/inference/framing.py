"""The annotation of some sentences, with the frames and roles of their events."""

import polars as pl

from caseframe.annotation.events import LOCAL_ID
from caseframe.annotation.positions import slot_or_marker
from caseframe.annotation.tables import Annotation
from caseframe.io.sentences import with_sentences
from caseframe.models.frames.instances import find_uses
from caseframe.models.frames.model import Frames

NOUNS = ["NOUN", "PROPN"]
ARGUMENT = ["sentence", "argument_token"]


def framed_arguments(frames: Frames, annotation: Annotation) -> pl.DataFrame:
    """The instances, with their frames and roles. A `slot` may be a preposition. A `key` is in lower case."""
    uses = find_uses(annotation.unmarked())
    arguments = frames.label_arguments(uses, frames.choose_frames(uses))
    return with_sentences(arguments, annotation.sentences).with_columns(
        slot=slot_or_marker(pl.col("kind"), pl.col("marker")),
        phrase=pl.col("predicate").str.to_lowercase(),
        key=pl.col("argument").str.to_lowercase(),
    )


def placed_mentions(annotation: Annotation, arguments: pl.DataFrame) -> pl.DataFrame:
    """The mentions, with their `key`, and the `slot` and `verb` of which each is an argument."""
    place, slots = ["sentence", "token"], arguments.select("sentence", "slot", "verb", token="argument_token")
    mentions = annotation.mentions.drop("verb").join(
        slots.unique(place, keep="first"), on=place, how="left", maintain_order="left"
    )
    return mentions.with_columns(key=pl.col("word").str.to_lowercase())


def with_phrases(arguments: pl.DataFrame, annotation: Annotation) -> pl.DataFrame:
    """With the `text` of each argument's short phrase, and any `entity` that it refers to, with its `type`."""
    forms = annotation.tokens.select("sentence", "form", argument_token="token")
    mentions = annotation.mentions.select("sentence", "entity", "type", text="compound", argument_token="token")
    words = forms.join(mentions, on=ARGUMENT, how="left").with_columns(pl.col("text").fill_null(pl.col("form")))
    return arguments.join(words.drop("form"), on=ARGUMENT, maintain_order="left")


def spellings(mentions: pl.DataFrame) -> pl.DataFrame:
    """For each `entity`: its `name`, or else its first noun, as `called`; and in lower case, all its `spellings`."""
    noun = pl.when(pl.col("class").is_in(NOUNS))
    word = pl.col("entity").first().str.replace(LOCAL_ID, "")
    spelt = pl.concat_list(noun.then("word"), "name", pl.col("entity").str.replace(LOCAL_ID, "")).explode()
    return (
        mentions.drop_nulls("entity")
        .group_by("entity")
        .agg(
            called=pl.coalesce(pl.col("name").first(), noun.then("compound").drop_nulls().first(), word),
            named=pl.col("name").first().is_not_null(),
            spellings=spelt.drop_nulls().str.to_lowercase().unique().sort(),
        )
    )


def with_referents(arguments: pl.DataFrame, entities: pl.DataFrame) -> pl.DataFrame:
    """A pronoun gives way to what it refers to, and so does a noun for a name. `entities` are `spellings`."""
    table = arguments.join(entities, on="entity", how="left", maintain_order="left")
    named = pl.col("named").fill_null(False)
    stands = pl.col("called").is_not_null() & (pl.col("slot") != "complement") & (pl.col("class") != "PROPN")
    stands &= named | ~pl.col("class").is_in(NOUNS)
    return table.with_columns(
        pl.when(stands)
        .then(pl.when(named).then(pl.lit("PROPN")).otherwise(pl.lit("NOUN")))
        .otherwise("class")
        .alias("class"),
        text=pl.when(stands).then("called").otherwise("text"),
        entity=pl.when(pl.col("slot") != "complement").then("entity"),
    ).drop("called", "named")

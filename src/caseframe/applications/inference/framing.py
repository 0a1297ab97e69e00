"""The annotation of some sentences, with the frames and roles of their events."""

import polars as pl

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
    mentions = with_sentences(annotation.mentions, annotation.sentences)
    mentions = mentions.join(slots.unique(place, keep="first"), on=place, how="left", maintain_order="left")
    return mentions.with_columns(key=pl.col("word").str.to_lowercase())


def with_phrases(arguments: pl.DataFrame, annotation: Annotation) -> pl.DataFrame:
    """With the `text` of each argument's short phrase, and the `type` of any entity that it heads."""
    forms = annotation.tokens.select("sentence", "form", argument_token="token")
    mentions = annotation.mentions.select("sentence", "text", "type", argument_token="token")
    words = forms.join(mentions, on=ARGUMENT, how="left").with_columns(pl.col("text").fill_null(pl.col("form")))
    return arguments.join(words.drop("form"), on=ARGUMENT, maintain_order="left")

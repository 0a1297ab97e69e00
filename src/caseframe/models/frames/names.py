"""Naming frames by their verbs, and a verb's senses by the words that set them apart."""

import numpy as np
import polars as pl

from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.counting import commonest
from caseframe.models.srl.labellers import as_name

VERBS_IN_NAME = 3
WORDS_IN_NAME = 2
# Of the uses of a frame's commonest verb. A rarer verb is often a slip or a dialect's form, and stays out of its name.
MIN_SHARE_IN_NAME = 0.01
# How much a preposition, or a word that is seen once, counts beside a noun.
MARKER_WEIGHT, SINGLE_WEIGHT = 0.15, 0.01


def telling_words(senses: pl.DataFrame, arguments: pl.DataFrame) -> pl.DataFrame:
    """For each `verb` in each `frame`: the `words` that add most to its divergence from the verb's uses as a whole."""
    own = arguments.with_columns(senses.select("verb", "frame")[arguments["sense"]])
    nouns = own.filter(pl.col("class") == "NOUN", pl.col("word").str.contains(r"^\p{L}[\p{L}\p{M}\d-]*$"))
    markers = own.filter(pl.col("kind").is_in(["oblique", "clause"]), pl.col("marker") != "bare")
    markers = markers.with_columns(word=pl.when(kind="clause").then("kind").otherwise("marker"))
    words = pl.concat([nouns.with_columns(weight=1.0), markers.with_columns(weight=MARKER_WEIGHT)])
    count, key = pl.col("len"), ("verb", "frame")
    counts = words.group_by(*key, "word", "weight").len()
    ratio = count / count.sum().over(key) / (count.sum().over("verb", "word") / count.sum().over("verb"))
    gain = count * ratio.log() * pl.col("weight") * pl.when(count > 1).then(1).otherwise(SINGLE_WEIGHT)
    best = counts.sort(-gain, -count.cast(pl.Int64), "word").group_by(key)
    return best.agg(words=pl.col("word").unique(maintain_order=True).head(WORDS_IN_NAME).str.join(", "))


def name_senses(senses: pl.DataFrame, frames: np.ndarray, arguments: pl.DataFrame) -> pl.Series:
    """*charge: fee, price*. A verb with one frame is its own name. `arguments` have the number of their `sense`."""
    table = senses.select("verb", frame=frames)
    table = table.join(telling_words(table, arguments), on=["verb", "frame"], how="left", maintain_order="left")
    words = pl.when(pl.col("frame").n_unique().over("verb") > 1).then("words")
    return table.select(name=pl.concat_str("verb", words, separator=": ", ignore_nulls=True)).to_series()


def name_frames(senses: pl.DataFrame, frames: np.ndarray, vectors: Vectors) -> pl.Series:
    """`senses` has a `verb`, a `name`, a `count` and any given `label`.

    In a frame with labelled senses, each sense takes the label of the nearest. Any other frame is named by its verbs.
    If it has only one, or if other frames have the same, the words of its largest sense follow.
    """
    table, vectors = senses.with_columns(frame=frames), unit_rows(vectors)
    given = table.with_row_index("other").drop_nulls("label").select("frame", "other", "label")
    pairs = table.select("frame").with_row_index("own").join(given, on="frame", maintain_order="left_right")
    similarity = np.einsum("id,id->i", vectors[pairs["own"].to_numpy()], vectors[pairs["other"].to_numpy()])
    nearest = pairs.sort(pl.col("own") != pl.col("other"), pl.Series(-similarity)).unique("own", keep="first")
    verbs, name = commonest(table, "verb", "name", "frame", weight="count"), pl.col("name")
    common = pl.col("count") >= MIN_SHARE_IN_NAME * pl.col("count").max().over("frame")
    unnamed = verbs.filter(common, ~pl.col("frame").is_in(given["frame"].implode()))
    names = unnamed.group_by("frame", maintain_order=True).agg(
        alone=pl.len() == 1,
        words=name.first().str.strip_prefix(pl.col("verb").first()),
        name=as_name(pl.col("verb").head(VERBS_IN_NAME).str.join("/")).replace(["_", "?"], "verb"),
    )
    names = names.with_columns(
        name + pl.when(pl.col("alone") | name.is_duplicated()).then("words").otherwise(pl.lit(""))
    )
    taken = pl.int_range(1, pl.len() + 1).over("name") + name.is_in(given["label"].implode())
    names = names.with_columns(name=pl.when(taken > 1).then(pl.format("{}.{}", "name", taken)).otherwise("name"))
    found = table["frame"].replace_strict(names["frame"], names["name"], default=None, return_dtype=pl.String)
    return found.scatter(nearest["own"], nearest["label"])

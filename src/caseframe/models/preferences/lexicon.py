"""The words that a model knows, and the way from what users type to them."""

import bisect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from caseframe.learning.counting import add_up
from caseframe.learning.features import is_frequent
from caseframe.models.preferences.counts import once
from caseframe.models.preferences.slots import CLASSES, TUPLE_SLOTS

MAX_WORDS = 50_000
TUPLE_SCHEMA = pl.Schema({**dict.fromkeys(TUPLE_SLOTS, pl.Int32()), "repeats": pl.UInt8(), "count": pl.Int64()})


@dataclass(frozen=True)
class Lexicon:
    """Words are kept in tables: one for each slot, or with the nouns shared, one for each word class.

    words: `table`, `key` (the lemma in lower case) and `word` (its usual spelling), sorted by
        table and key. A word's id is its row, in this and in the embeddings.
    forms: `class`, `form` and `lemma`, in lower case, with a form's likeliest lemma first.
    tables: the table of each slot that the model has.
    """

    words: pl.DataFrame
    forms: pl.DataFrame
    tables: Mapping[str, str]

    def __len__(self) -> int:
        return self.words.height

    @cached_property
    def spans(self) -> dict[str, range]:
        """The ids of the words that can fill each slot."""
        bounds = {
            slot: [int(self.words["table"].search_sorted(table, side)) for side in ("left", "right")]
            for slot, table in self.tables.items()
        }
        return {slot: range(*bounds.get(slot, [0])) for slot in TUPLE_SLOTS}

    def ids(self, slot: str) -> NDArray[np.int32]:
        return np.arange(self.spans[slot].start, self.spans[slot].stop, dtype=np.int32)

    def keys(self, slot: str) -> pl.Series:
        return self.words["key"][self.spans[slot].start : self.spans[slot].stop]

    def spell(self, slot: str, rows: NDArray[np.intp]) -> pl.Series:
        """The words at these places among those that can fill the slot."""
        return self.words["word"].gather(rows + self.spans[slot].start)

    def find_one(self, slot: str, key: str) -> int | None:
        """`find` for one key, without the cost of a query."""
        keys, span = self.words["key"], self.spans[slot]
        place = bisect.bisect_left(range(len(keys)), key, span.start, span.stop, key=keys.item)
        return place if place < span.stop and keys.item(place) == key else None

    def find(self, slot: str, keys: pl.Series) -> pl.Series:
        """The id of each key, or null."""
        known = self.keys(slot)
        if known.is_empty():
            return pl.repeat(None, len(keys), dtype=pl.Int32, eager=True)
        place = known.search_sorted(keys).clip(upper_bound=len(known) - 1)
        return pl.select(pl.when(known.gather(place) == keys).then(place.cast(pl.Int32) + self.spans[slot].start))[:, 0]

    def resolve(self, slot: str, words: pl.Series) -> pl.Series:
        """The id of each word, or null. A lemma stands for itself, and any other word is looked up as a form."""
        keys = words.str.to_lowercase()
        ids = self.find(slot, keys)
        if not len(lacking := (ids.is_null() & keys.is_not_null()).arg_true()):
            return ids
        # Only the first word of "gave up" inflects, and only the last of "ice creams".
        before, after = ("", ".*") if slot == "verb" else (".* |", "")
        candidates = (
            keys.gather(lacking)
            .str.extract_groups(rf"^(?<before>{before})(?<form>\S+)(?<after>{after})$")
            .struct.unnest()
            .with_columns(row=lacking)
            .join(self.forms.filter(pl.col("class") == CLASSES[slot]), on="form", maintain_order="left_right")
        )
        lemmas = candidates["before"] + candidates["lemma"] + candidates["after"]
        found = candidates.with_columns(id=self.find(slot, lemmas)).drop_nulls("id").unique("row", keep="first")
        return ids.scatter(found["row"], found["id"])

    def encode(self, counts: pl.DataFrame) -> pl.DataFrame:
        """Counts with ids for words, in a fixed order. A word that is not known leaves its slot empty."""
        columns = []
        for slot in self.tables:
            words = counts[slot].unique().drop_nulls()
            ids = self.find(slot, words.cast(pl.String).str.to_lowercase())
            columns.append(pl.col(slot).to_physical().replace_strict(words.to_physical(), ids, default=None))
        encoded = counts.select(*columns, "repeats", "count")
        return add_up([encoded], TUPLE_SCHEMA).sort(*TUPLE_SLOTS, "repeats")


def suitable_min_count(counts: pl.DataFrame) -> int:
    """1 for a novel, 3 for 10M tokens, 10 for 100M."""
    return max(1, round(math.sqrt(counts["count"].sum()) / 450))


def count_words(counts: pl.DataFrame) -> pl.DataFrame:
    """`slot`, `word` and `count`."""
    return pl.concat(
        counts.lazy()
        .filter(once([slot]))
        .group_by(word=slot)
        .agg(pl.col("count").sum())
        .select(pl.lit(slot).alias("slot"), pl.col("word").cast(pl.String), "count")
        .collect()
        for slot in TUPLE_SLOTS
    )


def build_lexicon(
    words: pl.DataFrame, forms: Sequence[pl.DataFrame], *, shared: bool, min_count: int, kept: pl.DataFrame
) -> Lexicon:
    """The frequent `words`, and all that are `kept`. Both have the columns of `count_words`."""
    tables = CLASSES if shared else dict(zip(TUPLE_SLOTS, TUPLE_SLOTS, strict=True))
    count, is_kept = pl.col("count"), pl.col("kept")
    kept = kept.select("slot", "word", count=pl.lit(0, pl.Int64), kept=True)
    every = pl.concat([words.with_columns(kept=False), kept])
    chosen = (
        every.group_by(pl.col("slot").replace_strict(tables).alias("table"), "word")
        .agg(count.sum(), is_kept.any())
        .sort("count", "word", descending=True)
        .group_by("table", key=pl.col("word").str.to_lowercase())
        .agg(pl.col("word").first(), count.sum(), is_kept.any())
        .sort("table", "key")
        .filter(is_kept | is_frequent(min_count, MAX_WORDS).over("table"))
        .select("table", "key", "word")
    )
    present = {
        slot: tables[slot] for slot in TUPLE_SLOTS if slot in every["slot"].unique() and tables[slot] in chosen["table"]
    }
    parts = chosen.select(pl.col("table").replace_strict(CLASSES).alias("class"), lemma=pl.col("key").str.split(" "))
    useful = (
        pl.concat(table.select("class", "form", "lemma") for table in forms)
        .filter(pl.col("form") != pl.col("lemma"))
        .join(parts.explode("lemma"), on=["class", "lemma"], how="semi", maintain_order="left")
        .unique(maintain_order=True)
        .sort("class", "form", maintain_order=True)
    )
    return Lexicon(chosen, useful, present)

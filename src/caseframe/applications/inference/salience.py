"""How prominent each noun of a document is, as seen from one place in it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from caseframe.applications.inference.framing import NOUNS

# A gap's document is this many sentences on each side of it, at most.
REACH = 100
# A log-linear choice among a document's nouns. `benchmarks/cloze.py` gives the weights.
WEIGHTS = {
    "log mentions": 0.24,
    "log distance back": -0.35,
    "log distance ahead": -0.36,
    "in the sentence": -0.71,
    "another argument of the event": -1.45,
    "log mentions as an argument": -0.08,
    "log mentions in this slot": 0.55,
    "in this slot of this verb": 1.48,
    "in another slot of this verb": -0.18,
    "opens the document": 0.05,
    "name": 0.16,
    "association with the event": 0.35,
    "log frequency in the slot": 0.09,
    "known to the preferences": 1.00,
    "decoder": 0.34,
}
# On the same scale, the score of a filler that the document does not mention.
ELSEWHERE = 2.02
FAR = 1_000


class Nouns:
    """The nouns among some mentions, in order. `keys` has each once, and `spellings` how it is first written."""

    def __init__(self, mentions: pl.DataFrame) -> None:
        table = mentions.filter(pl.col("class").is_in(NOUNS), ~pl.col("nested"))
        table = table.with_columns(number=pl.col("key").rank("dense").cast(pl.Int64) - 1)
        distinct = table.unique("key", keep="first").sort("key")
        self.table, self.keys, self.spellings = table, distinct["key"], distinct["word"].to_list()
        self.names = (distinct["class"] == "PROPN").to_numpy()
        self.words, self.sentences, self.parents = (table[n].to_numpy() for n in ("number", "sentence", "parent"))
        self.places = self.sentences * 2**20 + table["token"].to_numpy()
        self.slots, self.verbs = (np.array(list(map(hash, table[name].to_list()))) for name in ("slot", "verb"))
        self.arguments, row = table["slot"].is_not_null().to_numpy(), pl.col("row")
        spans = table.with_row_index("row").group_by("source", "document").agg(first=row.min(), last=row.max())
        self.spans = {(source, document): (first, last + 1) for source, document, first, last in spans.iter_rows()}

    def around(self, gap: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        """The words near a gap, but for its own token, and for each a row of the first features of `WEIGHTS`."""
        sentence, (first, end) = gap["sentence"], self.spans.get((gap["source"], gap["document"]), (0, 0))
        start, stop = np.searchsorted(self.sentences, [sentence - REACH, sentence + REACH + 1]).clip(first, end)
        place = sentence * 2**20 + gap["token"]
        rows = start + np.flatnonzero(self.places[start:stop] != place)
        words, word = np.unique(self.words[rows], return_inverse=True)
        here, order = np.searchsorted(self.places[rows], place), np.arange(len(rows))
        back, ahead = np.full((2, len(words)), FAR)
        np.minimum.at(back, word[:here], here - order[:here])
        np.minimum.at(ahead, word[here:], order[here:] - here + 1)
        slot, verb = self.slots[rows] == hash(gap["slot"]), self.verbs[rows] == hash(gap["verb"])
        near = self.sentences[rows] == sentence
        own = near & (self.parents[rows] == gap["predicate_token"])

        def count(mentions: np.ndarray) -> np.ndarray:
            return np.bincount(word[mentions], minlength=len(words))

        return words, np.column_stack(
            [
                *map(np.log, (count(order), back, ahead)),
                count(near) > 0,
                count(own) > 0,
                np.log1p(count(self.arguments[rows])),
                np.log1p(count(slot)),
                count(slot & verb & ~own) > 0,
                count(~slot & verb & ~own) > 0,
                count(rows == first) > 0,
                self.names[words],
            ]
        )

"""The mentions of some whole documents as arrays, with their names joined."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from caseframe.annotation.coreference import agreement
from caseframe.annotation.coreference.bearers import Bearers
from caseframe.annotation.coreference.cues import FUNCTIONS, KINDS, POINTERS
from caseframe.annotation.coreference.names import Bearer
from caseframe.annotation.coreference.spelling import read_name
from caseframe.syntax.tree import Column, Mask, Tokens, coded, follow

SENTENCES_AROUND = 60
SURELY_A_PERSON = 0.9


def document_numbers(mentions: pl.DataFrame) -> np.ndarray:
    return mentions.select(pl.struct("source", "document").rle_id()).to_series().to_numpy().astype(np.int64)


def with_missed_names(mentions: pl.DataFrame) -> pl.DataFrame:
    """A tagger often takes a name for a noun. It is a name if it is spelt as one is elsewhere in its document."""
    kind, text = pl.col("kind"), pl.col("text")
    suspects = mentions.select("number", "text", "kind").with_row_index()
    names = suspects.filter(kind == "name").select("number", "text").unique()
    missed = suspects.filter(kind == "indefinite", text.str.contains(r"^\p{Lu}\w*$")).join(names, ["number", "text"])
    rows = missed["index"]
    return mentions.with_columns(mentions["kind"].scatter(rows, "name"), mentions["word"].scatter(rows, missed["text"]))


class Discourse:
    """Arrays have a place for each mention.

    classes: its probability of each of `agreement.CLASSES`. accepts: how well it suits each as an anaphor.
    pointers: the rows of `cues.POINTERS`, or its own.
    anchor: the mention that stands for it. That of a name is the first of its bearer, who is among `bearers`.
    """

    def __init__(self, mentions: pl.DataFrame) -> None:
        self.document = document_numbers(mentions)
        self.table = table = with_missed_names(mentions.with_columns(number=self.document))
        self.rows, self.sentence = np.arange(table.height), table["sentence"].to_numpy()
        self.kinds, self.functions = (table[name].to_physical().to_numpy() for name in ("kind", "function"))
        self.pointers = {name: self.within_document(self.rows + table[name].to_numpy()) for name in POINTERS}
        self.referents = Column(table["referent"])
        self.classes, self.accepts = self.classes_by(agreement.REFERENTS), self.classes_by(agreement.ACCEPTS)
        self.votes = agreement.votes_of(table, self.accepts, self.document, self.pointers["same"])
        self.anchor, self.bearers = self.rows.copy(), dict[int, Bearer]()
        self.join_names()
        self.join_equated()

    def within_document(self, targets: Tokens) -> Tokens:
        documents = np.append(self.document, -1)[targets.clip(-1, len(targets))]
        return np.where(documents == self.document, targets, self.rows)

    def referent(self, *referents: str) -> Mask:
        return self.referents.among(" ".join(referents))[:-1]

    def classes_by(self, table: Mapping[str, Sequence[float]]) -> np.ndarray:
        """(mentions, classes), from a row for each referent. Anything else, such as a measure or *you*, has zeros."""
        rows = [table.get(name, [0] * len(agreement.CLASSES)) for name in self.referents.values]
        return np.array(rows, np.float32)[self.referents.codes[:-1]]

    def kind(self, *kinds: str) -> Mask:
        return np.array([kind in kinds for kind in KINDS]).take(self.kinds)

    def function(self, *functions: str) -> Mask:
        return np.array([function in functions for function in FUNCTIONS]).take(self.functions)

    def join_names(self) -> None:
        if not len(rows := np.flatnonzero(self.kind("name"))):
            return
        columns = "number", "sentence", "word", "alias", "function", "quotation", "referent"
        found = Bearers(self.table.select(columns)[rows], self.votes[rows])
        first = rows[np.unique(found.of_mention, return_index=True)[1]]
        self.anchor[rows], self.classes[rows] = first[found.of_mention], found.classes[found.of_mention]
        self.bearers = dict(zip(first.tolist(), found.bearers, strict=True))

    def join_equated(self) -> None:
        """By `same`. A ticker brings its other mentions with it. A name leads only to another name."""
        same, name = self.pointers["same"], self.kind("name")
        tickers = np.flatnonzero(name & name[same] & (self.anchor[same] < self.anchor))
        tickers = tickers[self.table["text"].gather(tickers).str.contains(r"^[\p{Lu}.]+$").to_numpy()]
        self.anchor[self.anchor[tickers]] = self.anchor[same[tickers]]
        # Only a name may come later, so no chain goes round. A speaker may too, so *I* and *you* wait for the others.
        participant = self.kind("participant")
        leads = ~name & ~participant & ((same < self.rows) | name[same])
        # "She was all kindness" is a figure of speech.
        personal = (self.classes[:, : agreement.GROUP].sum(1) > SURELY_A_PERSON) | participant
        leads &= ~personal[same] | self.classes[:, : agreement.GROUP].any(1)
        anchor = follow(np.where(leads, same, self.anchor))
        known = participant & (~participant | (same == self.rows))[anchor[same]]
        self.anchor = follow(np.where(known, anchor[same], anchor))
        self.classes[name] = self.classes[self.anchor[name]]

    @cached_property
    def prominence(self) -> np.ndarray:
        """For a name, how often its bearer is named in the sentences around it. For anything else, 1."""
        names, counts = np.flatnonzero(self.kind("name")), np.ones(len(self.rows), np.float32)
        places = (self.anchor[names] << 32) + self.sentence[names] - self.sentence[0] + SENTENCES_AROUND
        ordered = np.sort(places)
        counts[names] = np.diff(ordered.searchsorted([places - SENTENCES_AROUND, places + SENTENCES_AROUND]), axis=0)[0]
        return counts

    @cached_property
    def heads(self) -> np.ndarray:
        """A code for each noun's lemma, or for the longest title of a name: *the captain* may be *Captain Ahab*."""
        codes, words = coded(self.table["word"])
        names = np.unique(codes[:-1][self.kind("name")])
        titles = [
            max(read_name(word).titles or [word], key=lambda own: (len(own), own))
            for word in words.gather(names).to_list()
        ]
        return (
            coded(words.scatter(names, pl.Series(titles, dtype=pl.String)).str.to_lowercase())[0]
            .take(codes[:-1])
            .astype(np.int64)
        )

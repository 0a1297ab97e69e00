"""The mentions of some whole documents as arrays, with their names joined."""

import itertools
from functools import cached_property

import numpy as np
import polars as pl

from caseframe.annotation.coreference import agreement
from caseframe.annotation.coreference.cues import POINTERS
from caseframe.annotation.coreference.names import Bearer, Form, join_names
from caseframe.annotation.coreference.spelling import read_name
from caseframe.syntax.tree import Mask, Tokens, follow

# A bare name that fits several people means one who was named within so many sentences, or else the commonest.
MAX_SENTENCES_TO_NAMESAKE = 10
SENTENCES_AROUND = 60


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

    classes: its probability of each of `agreement.CLASSES`. pointers: the rows of `cues.POINTERS`, or its own.
    anchor: the mention that stands for it. That of a name is the first of its bearer, who is among `bearers`.
    """

    def __init__(self, mentions: pl.DataFrame) -> None:
        self.document = document_numbers(mentions)
        self.table = table = with_missed_names(mentions.with_columns(number=self.document))
        self.rows, self.sentence = np.arange(table.height), table["sentence"].to_numpy()
        self.pointers = {name: self.within_document(self.rows + table[name].to_numpy()) for name in POINTERS}
        self.classes = agreement.table_of(table["referent"], agreement.REFERENTS)
        self.votes = agreement.votes_of(table, self.document, self.pointers["same"])
        self.anchor, self.bearers = self.rows.copy(), dict[int, Bearer]()
        self.join_names()
        self.join_equated()

    def within_document(self, targets: Tokens) -> Tokens:
        return np.where(
            np.append(self.document, -1)[targets.clip(-1, len(targets))] == self.document, targets, self.rows
        )

    def kind(self, *kinds: str) -> Mask:
        return self.table["kind"].is_in(kinds).to_numpy()

    def function(self, *functions: str) -> Mask:
        return self.table["function"].is_in(functions).to_numpy()

    def join_names(self) -> None:
        names = (
            self.table.select("number", "word", "alias", "function", "quotation")
            .with_row_index("row")
            .filter(self.kind("name"))
        )
        if names.is_empty():
            return
        placed = ((pl.col("function") == "place").mean() > 0.3).alias("placed")
        narrated = (pl.col("quotation") == 0).sum().alias("narrated")
        spelt = names.group_by("number", "word", "alias", maintain_order=True).agg("row", placed, narrated, pl.len())
        rows, sizes = spelt["row"].explode().to_numpy().astype(np.intp), spelt["len"].to_numpy().astype(np.intp)
        starts, read = sizes.cumsum() - sizes, list(map(read_name, spelt["word"]))
        priors, votes = np.array(list(map(agreement.prior, read))), np.add.reduceat(self.votes[rows], starts)
        plural = (self.table["referent"] == "plural").to_numpy()[rows[starts]] & (priors[:, agreement.GROUP] < 0.9)
        priors[plural] = (priors[plural] + agreement.REFERENTS["plural"]) / 2
        classes = agreement.posterior(priors, votes).tolist()
        forms = list(
            map(Form, spelt["word"], read, sizes.tolist(), spelt["narrated"], classes, spelt["alias"], spelt["placed"])
        )
        edges = np.flatnonzero(np.diff(spelt["number"].to_numpy(), prepend=-1, append=-1)).tolist()
        meant: dict[Form, list[Bearer]] = {}
        for start, end in itertools.pairwise(edges):
            meant |= join_names(forms[start:end])

        numbers: dict[Bearer, int] = {}
        of_form = np.array([numbers.setdefault(meant[form][0], len(numbers)) for form in forms])
        bearer = np.full(len(self.rows), -1)
        bearer[rows] = np.repeat(of_form, sizes)
        sure = np.array([len(meant[form]) == 1 for form in forms])
        choices = {n: [numbers[own] for own in meant[forms[n]]] for n in np.flatnonzero(~sure).tolist()}
        self.choose_namesakes(bearer, choices, np.split(rows, starts[1:]) if choices else [], of_form, sure)

        # The given name tells the gender, and every form's votes count.
        place = {form: n for n, form in enumerate(forms)}
        telling = [
            place[max(own.forms, key=lambda form: (bool(form.name.gender), len(form.name.words)))] for own in numbers
        ]
        totals = np.zeros((len(numbers), len(agreement.CLASSES)))
        np.add.at(totals, of_form[sure], votes[sure])
        named, first = np.flatnonzero(bearer >= 0), np.full(len(numbers), len(self.rows))
        np.minimum.at(first, bearer[named], named)
        titled = np.array([bool(forms[n].name.gender) for n in telling])[:, None]
        self.classes[named] = agreement.posterior(priors[telling], totals * ~titled)[bearer[named]]
        self.anchor[named], self.bearers = first[bearer[named]], dict(zip(first.tolist(), numbers, strict=True))

    def choose_namesakes(
        self, bearer: Tokens, choices: dict[int, list[int]], rows: list[Tokens], of_form: Tokens, sure: Mask
    ) -> None:
        """Change the `bearer` of the `rows` of each form that has `choices`."""
        known: dict[int, list[Tokens]] = {}
        for n in np.flatnonzero(sure & np.isin(of_form, [own for own in choices.values() for own in own])).tolist():
            known.setdefault(of_form[n], []).append(rows[n])
        for n, bearers in choices.items():
            earlier = np.sort(np.concatenate([own for number in bearers for own in known[number]]))
            latest = earlier[(np.searchsorted(earlier, rows[n]) - 1).clip(0)]
            near = (latest < rows[n]) & (self.sentence[rows[n]] - self.sentence[latest] <= MAX_SENTENCES_TO_NAMESAKE)
            bearer[rows[n][near]] = bearer[latest[near]]

    def join_equated(self) -> None:
        """By `same`. A ticker brings its other mentions with it. A name leads only to another name."""
        same, name = self.pointers["same"], self.kind("name")
        tickers = np.flatnonzero(name & name[same] & (self.anchor[same] < self.anchor))
        tickers = tickers[self.table["text"].gather(tickers).str.contains(r"^[\p{Lu}.]+$").to_numpy()]
        self.anchor[self.anchor[tickers]] = self.anchor[same[tickers]]
        # Only a name may come later, so no chain goes round. A speaker may too, so *I* and *you* wait for the others.
        participant = self.kind("participant")
        anchor = follow(np.where(~name & ~participant & ((same < self.rows) | name[same]), same, self.anchor))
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
        """A code for each noun's lemma, or for the last title of a name: *the captain* may be *Captain Ahab*."""
        words = self.table["word"]
        titles = {word: title for word in words.filter(self.kind("name")).unique() if (title := title_of(word))}
        heads = words.zip_with(pl.Series(~self.kind("name")), words.replace(titles)).str.to_lowercase()
        return heads.rank("dense").fill_null(0).to_numpy().astype(np.int64)


def title_of(text: str) -> str | None:
    return max(read_name(text).titles, key=lambda title: (len(title), title), default=None)

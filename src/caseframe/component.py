"""The spaCy component: `nlp.add_pipe("caseframe")`."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl
from spacy.language import Language
from spacy.tokens import Doc, Token

from caseframe.corpus.parser import ATTRIBUTES, token_table
from caseframe.corpus.sentences import Parsed
from caseframe.errors import CaseframeError
from caseframe.events.table import find_events
from caseframe.model import ENGLISH, Model, load
from caseframe.preferences.slots import SLOTS

EVENT = ["sentence", "predicate_token"]
ARGUMENT = [*EVENT, "argument_token"]
SCORED = ("subject", "object", "recipient", "oblique")


@Language.factory("caseframe", default_config={"model": ENGLISH}, requires=["token.dep", "token.lemma", "token.pos"])
def make_component(nlp: Language, name: str, model: str) -> "Component":
    return Component(load(model), nlp.lang)


def event_at(token: Token) -> dict[str, Any]:
    return next((event for event in token.doc._.events or () if event["token"] == token.i), {})


class Component:
    """Sets `doc._.events` and `doc._.relations`, as plain lists so that a Doc can still be saved.

    `token._.frame` and `token._.roles` read those.
    """

    def __init__(self, model: Model, language: str | None) -> None:
        self.model, self.language = model, language
        self.register()

    @staticmethod
    def register() -> None:
        for name in ("events", "relations"):
            Doc.set_extension(name, default=None, force=True)
        Token.set_extension("frame", getter=lambda token: event_at(token).get("frame"), force=True)
        Token.set_extension(
            "roles",
            getter=lambda t: [(a["role"], t.doc[a["token"]]) for a in event_at(t).get("arguments", ())],
            force=True,
        )

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        waiting = iter(docs)
        while batch := list(itertools.islice(waiting, batch_size)):
            for doc in batch:
                doc._.events, doc._.relations = [], []
            if filled := [doc for doc in batch if len(doc)]:
                self.annotate(filled)
            yield from batch

    def annotate(self, docs: list[Doc]) -> None:
        if not all(doc.has_annotation(name) for doc in docs for name in ("DEP", "POS")):
            raise CaseframeError("The caseframe component needs a tagger and a parser before it in the pipeline.")
        tokens = token_table([doc.to_array(ATTRIBUTES) for doc in docs], docs[0].vocab).with_columns(
            line=pl.lit(1, pl.Int64)
        )
        starts, ends = (tokens["token"] == 1).arg_true().to_numpy(), np.cumsum(list(map(len, docs)))
        owner = np.searchsorted(ends, starts, side="right")
        first = (starts - np.append(0, ends)[owner] - 1).tolist()
        sentences = tokens[starts].select(
            "sentence", "line", source=pl.lit("Doc"), document=pl.lit("Doc"), metadata=pl.lit("{}")
        )
        parsed = Parsed(sentences, tokens)
        for (n, verb), rows in itertools.groupby(
            self.arguments(parsed).rows(named=True), lambda r: [r[k] for k in EVENT]
        ):
            arguments = list(rows)
            event = {name: arguments[0][name] for name in ("predicate", "negated", "modal", "passive", "frame")}
            kept = ("argument", "slot", "preposition", "role", "score")
            listed = [
                {"token": first[n] + row["argument_token"], **{name: row[name] for name in kept}} for row in arguments
            ]
            docs[owner[n]]._.events.append({"token": first[n] + verb, **event, "arguments": listed})
        if "relations" in self.model.parts:
            for row in self.model.relations.table(parsed, self.language).drop_nulls("cluster").rows(named=True):
                shift = first[row["sentence"]] + 1
                spans = {side: [shift + row[f"{side}_start"], shift + row[f"{side}_end"]] for side in ("head", "tail")}
                docs[owner[row["sentence"]]]._.relations.append(
                    {"relation": row["cluster"], "confidence": row["confidence"], **spans}
                )

    def arguments(self, parsed: Parsed) -> pl.DataFrame:
        """The events' rows, with whichever of `frame`, `role` and `score` the model can give."""
        model, table = self.model, find_events(parsed, self.language).filter(pl.col("slot") != "adjective")
        table = table.with_columns(
            frame=pl.lit(None, pl.String), role=pl.lit(None, pl.String), score=pl.lit(None, pl.Float32)
        )
        for name, column in (("frames", "frame"), ("roles" if "roles" in model.parts else "frames", "role")):
            if name in model.parts:
                labelled = getattr(model, name).label_parsed(parsed, self.language)
                table = table.update(labelled.select(*ARGUMENT, column).unique(ARGUMENT), on=ARGUMENT)
        if "preferences" not in model.parts:
            return table
        slots = {name: pl.when(pl.col("slot") == name).then("argument") for name in SCORED}
        words = table.select("preposition", verb="predicate", **slots)
        words = words.select(slot for slot in SLOTS if slot in words and slot in model.preferences.lexicon.tables)
        scored = pl.col("slot").is_in([name for name in SCORED if name in words])
        return table.with_columns(score=pl.when(scored).then(model.preferences.score_columns(words)["score"]))

"""The spaCy component: `nlp.add_pipe("caseframe")`."""

import copy
import itertools
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from caseframe.errors import CaseframeError
from caseframe.findings import Finder, RemoteFinder
from caseframe.io.parser import ATTRIBUTES, STRINGS
from caseframe.model import ENGLISH, load

IMPORTED_IN = os.getpid()
LISTS = ("events", "relations")
# In `Doc.user_data`: where each token stood in the text when the lists were last numbered.
LAYOUT = "caseframe_layout"


def key_of(name: str) -> Any:
    """Where spaCy keeps an extension of a Doc, and looks for it in `to_json`."""
    return "._.", name, None, None


def positions_of(doc: Doc) -> bytes:
    return doc.to_array(["IDX", "LENGTH"]).astype("<u4").tobytes()


def renumber(doc: Doc) -> None:
    """After `retokenize`, point to the tokens that now hold the same characters. Of a split word, to its head."""
    if doc.user_data.get(LAYOUT, layout := positions_of(doc)) == layout:
        return
    starts, lengths = np.frombuffer(doc.user_data[LAYOUT], "<u4").reshape(-1, 2).T.tolist()

    def span(start: int, end: int) -> Span:
        found = doc.char_span(starts[start], starts[end - 1] + lengths[end - 1], alignment_mode="expand")
        assert found is not None
        return found

    events, relations = (list(copy.deepcopy(doc.user_data.get(key_of(name)) or ())) for name in LISTS)
    for entry in itertools.chain(events, *(event["arguments"] for event in events)):
        entry["token"] = span(entry["token"], entry["token"] + 1).root.i
    for fact, side in itertools.product(relations, ("head", "tail")):
        fact[side] = [(entity := span(*fact[side])).start, entity.end]
    doc.user_data.update({key_of("events"): events, key_of("relations"): relations, LAYOUT: layout})


def get_list(name: str, doc: Doc) -> list[dict[str, Any]] | None:
    renumber(doc)
    return doc.user_data.get(key_of(name))


def set_list(name: str, doc: Doc, entries: list[dict[str, Any]]) -> None:
    renumber(doc)
    doc.user_data.update({key_of(name): entries, LAYOUT: positions_of(doc)})


def event_at(token: Token) -> dict[str, Any]:
    return next((event for event in token.doc._.events or () if event["token"] == token.i), {})


def frame_of(token: Token) -> str | None:
    return event_at(token).get("frame")


def roles_of(token: Token) -> list[tuple[str | None, Token]]:
    return [(argument["role"], token.doc[argument["token"]]) for argument in event_at(token).get("arguments", ())]


class Component:
    """Sets `doc._.events` and `doc._.relations`, as plain lists so that a Doc can still be saved.

    `token._.frame` and `token._.roles` read those.
    """

    def __init__(self, model: str, language: str | None) -> None:
        self.settings = model, language
        # One for each process that has used this component.
        self.finders: dict[int, Finder | RemoteFinder] = {IMPORTED_IN: Finder(load(model), language)}
        for name in LISTS:
            Doc.set_extension(name, getter=partial(get_list, name), setter=partial(set_list, name), force=True)
        Token.set_extension("frame", getter=frame_of, force=True)
        Token.set_extension("roles", getter=roles_of, force=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Component, self.settings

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
        if os.getpid() not in self.finders:
            self.finders[os.getpid()] = RemoteFinder(*self.settings)
        arrays = [doc.to_array(ATTRIBUTES) for doc in docs]
        hashes = np.unique(np.concatenate(arrays)[:, : len(STRINGS)]).tolist()
        strings = {value: docs[0].vocab.strings[value] for value in hashes}
        for doc, found in zip(docs, self.finders[os.getpid()](arrays, strings), strict=True):
            doc._.events, doc._.relations = found["events"], found["relations"]


@Language.factory("caseframe", default_config={"model": ENGLISH}, requires=["token.dep", "token.lemma", "token.pos"])
def make_component(nlp: Language, name: str, model: str) -> Component:
    return Component(model if model == ENGLISH else str(Path(model).resolve()), nlp.lang)

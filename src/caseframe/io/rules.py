"""spaCy's attribute ruler and lemmatiser, run once for each distinct word and tag."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.pipeline import AttributeRuler, Lemmatizer
from spacy.tokens import Doc

READ: list[Any] = ["ORTH", "NORM", "DEP", "TAG", "POS", "MORPH", "LEMMA"]
SET = READ[-4:]
SPELT: list[Any] = ["LOWER", "DEP"]
LOCAL = {"LOWER", "IS_SPACE", "DEP", *SET}
ANY_WORD = "\ufffd"


class Rules:
    """Takes over the two from a pipeline, if they follow its parser in that order and the rest do not read them."""

    def __init__(self, pipeline: Language) -> None:
        self.vocab, self.known, self.ruled = pipeline.vocab, dict[bytes, bytes](), dict[bytes, bytes]()
        self.local, self.in_context = AttributeRuler(self.vocab), AttributeRuler(self.vocab)
        self.lemmatiser: Lemmatizer | None = None
        self.words = set[str]()
        last: Any = [(name, part) for name, part in pipeline.pipeline if name != "ner"][-2:]
        if len(last) == 2 and isinstance(last[0][1], AttributeRuler) and isinstance(last[1][1], Lemmatizer):
            self.lemmatiser = last[1][1]
            rules: Any = last[0][1].patterns
            for rule in rules:
                words = [local_words(pattern) for pattern in rule["patterns"]]
                (self.in_context if None in words else self.local).add_patterns([rule])
                self.words.update(*filter(None, words))
            index = last[1][1].lookups.get_table("lemma_index", {})
            for word_class, lemmas in list(index.items()):
                index[word_class] = frozenset(lemmas)  # spaCy would search a list.
            pipeline.select_pipes(disable=[name for name, _ in last])

    def __call__(self, docs: Sequence[Doc], attributes: list[Any]) -> NDArray[Any]:
        """The `attributes` of all the Docs' tokens, as the whole pipeline would have set them."""
        before = np.concatenate([doc.to_array(READ) for doc in docs])
        for doc in self.candidates(docs) if self.lemmatiser else ():
            self.in_context(doc)
        values = np.concatenate([doc.to_array(attributes) for doc in docs])
        if self.lemmatiser:
            columns = [attributes.index(name) for name in SET]
            untouched = values[:, columns] == before[:, -len(SET) :]
            found = self.by_type(before, self.known, self.lemmatiser, self.tag)
            values[:, columns] = np.where(untouched, found, values[:, columns])
        return values

    def candidates(self, docs: Sequence[Doc]) -> Iterator[Doc]:
        """Those that have every word and label that some pattern in context spells out."""
        rows, strings = np.concatenate([doc.to_array(SPELT) for doc in docs]), self.vocab.strings
        owner, found = np.repeat(np.arange(len(docs)), list(map(len, docs))), set[int]()
        patterns: Any = [own for rule in self.in_context.patterns for own in rule["patterns"]]  # type: ignore[union-attr]
        for pattern in patterns:
            needed = [(n, own.get(name)) for own in pattern if "OP" not in own for n, name in enumerate(SPELT)]
            having = (owner[rows[:, n] == strings[value]].tolist() for n, value in needed if isinstance(value, str))
            found |= set(range(len(docs))).intersection(*having)
        return (docs[n] for n in found)

    def tag(self, types: NDArray[Any]) -> NDArray[Any]:
        """The ruler treats alike all the words that it does not name."""
        strings, blank = self.vocab.strings, types.copy()
        words = (strings[orth] for orth in types[:, 0].tolist())
        blank[[word.lower() not in self.words and not word.isspace() for word in words], :2] = strings.add(ANY_WORD)
        return np.hstack([types[:, : -len(SET)], self.by_type(blank, self.ruled, self.local)])

    def by_type(self, rows: NDArray[Any], known: dict[bytes, bytes], part: Any, first: Any = np.copy) -> NDArray[Any]:
        """What a `part` sets for each row. It runs on those that are not `known`, after `first`."""
        keys = as_bytes(rows)
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            types = first(from_bytes(new))
            doc = Doc(self.vocab, [self.vocab.strings[orth] for orth in types[:, 0].tolist()])
            doc.from_array(READ[1:], types[:, 1:].copy())
            known.update(zip(new, as_bytes(part(doc).to_array(SET)), strict=True))
        return from_bytes([known[key] for key in keys])


def local_words(pattern: list[dict[str, Any]]) -> set[str] | None:
    """The words that a pattern names. None if it looks at more than one token's tags and lists of words."""
    if len(pattern) > 1 or not pattern[0].keys() <= LOCAL:
        return None
    named = pattern[0].get("LOWER", {})
    if isinstance(named, str):
        return {named}
    return set().union(*named.values()) if named.keys() <= {"IN", "NOT_IN"} else None


def as_bytes(rows: NDArray[Any]) -> list[bytes]:
    return np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}").ravel().tolist()


def from_bytes(rows: Sequence[bytes]) -> NDArray[Any]:
    return np.frombuffer(b"".join(rows), np.uint64).reshape(len(rows), -1)

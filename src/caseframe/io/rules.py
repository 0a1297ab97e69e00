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
# A pattern that names only these looks at nothing but its own token's `READ`.
LOCAL = {*READ, "TEXT", "LOWER", "IS_SPACE"}


class Rules:
    """Takes over the two from a pipeline, if they follow its parser in that order and the rest do not read them."""

    def __init__(self, pipeline: Language) -> None:
        self.vocab, self.known = pipeline.vocab, dict[bytes, bytes]()
        self.by_type: list[Any] = []
        self.in_context = AttributeRuler(self.vocab)
        last = [(name, part) for name, part in pipeline.pipeline if name != "ner"][-2:]
        if len(last) == 2 and isinstance(last[0][1], AttributeRuler) and isinstance(last[1][1], Lemmatizer):
            self.by_type = [local := AttributeRuler(self.vocab), last[1][1]]
            for rule in last[0][1].patterns:
                alone = all(len(own) == 1 and set(map(str.upper, own[0])) <= LOCAL for own in rule["patterns"])  # type: ignore[union-attr,arg-type]
                (local if alone else self.in_context).add_patterns([rule])
            index = last[1][1].lookups.get_table("lemma_index", {})
            for word_class, words in list(index.items()):
                index[word_class] = frozenset(words)  # spaCy would search a list.
            pipeline.select_pipes(disable=[name for name, _ in last])

    def __call__(self, docs: Sequence[Doc], attributes: list[Any]) -> NDArray[Any]:
        """The `attributes` of all the Docs' tokens, as the whole pipeline would have set them."""
        before = np.concatenate([doc.to_array(READ) for doc in docs])
        for doc in self.candidates(docs) if self.by_type else ():
            self.in_context(doc)
        values = np.concatenate([doc.to_array(attributes) for doc in docs])
        if self.by_type:
            columns = [attributes.index(name) for name in SET]
            untouched = values[:, columns] == before[:, -len(SET) :]
            values[:, columns] = np.where(untouched, self.look_up(before), values[:, columns])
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

    def look_up(self, rows: NDArray[Any]) -> NDArray[Any]:
        keys = as_bytes(rows)
        if new := [key for key in dict.fromkeys(keys) if key not in self.known]:
            types: Any = from_bytes(new)
            doc = Doc(self.vocab, [self.vocab.strings[orth] for orth in types[:, 0].tolist()])
            doc.from_array(READ[1:], types[:, 1:].copy())
            for part in self.by_type:
                doc = part(doc)
            self.known.update(zip(new, as_bytes(doc.to_array(SET)), strict=True))
        return from_bytes([self.known[key] for key in keys])


def as_bytes(rows: NDArray[Any]) -> list[bytes]:
    return np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}").ravel().tolist()


def from_bytes(rows: Sequence[bytes]) -> NDArray[Any]:
    return np.frombuffer(b"".join(rows), np.uint64).reshape(len(rows), -1)

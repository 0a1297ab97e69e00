"""A vector for each use of a verb: a sum of maps of the features of its arguments, its neighbours and itself."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.learning.arrays import Vectors
from caseframe.learning.contexts import Passage, read_in_context
from caseframe.learning.features import Vocabulary
from caseframe.learning.linalg import indicators
from caseframe.learning.sources import allowed
from caseframe.models.frames.instances import GROUP_COUNT, PredicateInstances
from caseframe.models.frames.student import Student
from caseframe.models.packing import Packer, Unpacker

# (groups, uses): weights that turn uses into the rows wanted, such as the mean of each verb's.
type Pool = sparse.csr_array | np.ndarray
UseTable = Literal["verbs", "arguments", "neighbours"]
# A pretrained model reads this many words on each side of the verb.
CONTEXT = 12


@dataclass(frozen=True, eq=False)
class CountFeatures:
    """The sum of a row of `weights` for each feature in one of the uses' tables."""

    source: UseTable
    vocabulary: Vocabulary = field(repr=False)
    weights: Vectors = field(repr=False)

    def counts(self, uses: PredicateInstances) -> sparse.csr_array:
        table: pl.DataFrame = getattr(uses, self.source)
        columns = self.vocabulary.rows(table)
        rows = np.tile(table["use"].to_numpy(), len(columns))
        return indicators(rows, np.concatenate(columns), (len(uses), len(self.vocabulary)))

    def vectors(self, uses: PredicateInstances, pool: Pool) -> Vectors:
        return (pool @ self.counts(uses)) @ self.weights


@dataclass(frozen=True, eq=False)
class WordFeatures:
    """The arguments' word vectors, summed within each group, side by side, times `weights`."""

    vocabulary: Vocabulary = field(repr=False)
    words: Vectors = field(repr=False)
    weights: Vectors = field(repr=False)

    def vectors(self, uses: PredicateInstances, pool: Pool) -> Vectors:
        [word], (use, group) = self.vocabulary.rows(uses.arguments), uses.arguments.select("use", "group").to_numpy().T
        shape = (len(uses), len(self.words))
        parts = (
            (pool @ indicators(use[group == n], word[group == n], shape)) @ self.words @ weights
            for n, weights in enumerate(np.split(self.weights, GROUP_COUNT))
        )
        return reduce(operator.iadd, parts)


@dataclass(frozen=True, eq=False)
class ContextFeatures:
    """A masked language model's vector at the verb, or at a mask in its place, times `weights`."""

    model: str
    masked: bool
    weights: Vectors = field(repr=False)

    def read(self, uses: PredicateInstances) -> Vectors:
        passages = []
        for forms, token in uses.verbs.select("forms", "predicate_token").iter_rows():
            words, place = forms[max(0, token - 1 - CONTEXT) : token + CONTEXT], min(token - 1, CONTEXT)
            if self.masked:
                words[place] = None
            passages.append(Passage(words, ((place, place + 1),)))
        return read_in_context(allowed(self.model), passages)[:, 0]

    def vectors(self, uses: PredicateInstances, pool: Pool) -> Vectors:
        return (pool @ self.read(uses)) @ self.weights


Features = CountFeatures | WordFeatures | ContextFeatures | Student
STUDENT_ARRAYS = ("words", "hidden", "bias")


def each_use(uses: PredicateInstances) -> Pool:
    return sparse.eye_array(len(uses), dtype=np.float32, format="csr")


def added(features: Sequence[Features], uses: PredicateInstances, pool: Pool) -> Vectors:
    return reduce(operator.iadd, (own.vectors(uses, pool) for own in features))


@dataclass(frozen=True, eq=False)
class UseEncoder:
    """`contrast` rescales a vector for telling one verb's senses apart."""

    features: tuple[Features, ...]
    centre: Vectors = field(repr=False)
    contrast: Vectors = field(repr=False)

    def vectors(self, uses: PredicateInstances) -> Vectors:
        return added(self.features, uses, each_use(uses)) - self.centre

    def pack(self, packer: Packer, prefix: str = "") -> list[dict[str, Any]]:
        packer.array(f"{prefix}centre", self.centre)
        packer.array(f"{prefix}contrast", self.contrast)
        return [pack_features(own, f"{prefix}view{n}", packer) for n, own in enumerate(self.features)]

    @classmethod
    def unpack(cls, entries: Sequence[Mapping[str, Any]], files: Unpacker, prefix: str = "") -> Self:
        features = tuple(unpack_features(entry, f"{prefix}view{n}", files) for n, entry in enumerate(entries))
        return cls(features, files.array(f"{prefix}centre"), files.array(f"{prefix}contrast"))


def pack_features(features: Features, name: str, packer: Packer) -> dict[str, Any]:
    packer.array(name, features.weights)
    if isinstance(features, ContextFeatures):
        return {"model": features.model, "masked": features.masked}
    entry = {"templates": packer.vocabulary(name, features.vocabulary)}
    if isinstance(features, CountFeatures):
        return entry | {"source": features.source}
    arrays = STUDENT_ARRAYS if isinstance(features, Student) else ("words",)
    for array in arrays:
        packer.array(f"{name}.{array}", getattr(features, array))
    return entry | {"arrays": arrays}


def unpack_features(entry: Mapping[str, Any], name: str, files: Unpacker) -> Features:
    if "model" in entry:
        return ContextFeatures(entry["model"], entry["masked"], files.array(name))
    vocabulary = files.vocabulary(name, entry["templates"])
    if "source" in entry:
        return CountFeatures(entry["source"], vocabulary, files.array(name))
    arrays = {array: files.array(f"{name}.{array}") for array in entry.get("arrays", ["words"])}
    return (Student if "hidden" in arrays else WordFeatures)(vocabulary, weights=files.array(name), **arrays)

"""A vector for each use of a verb: a sum of linear views of its arguments, its neighbours and itself.

Since every view is linear, the vector of a verb or a sense is the mean of its uses' vectors.
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Literal

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.learning.contexts import Passage, read_in_context
from caseframe.learning.features import Template, Vocabulary
from caseframe.learning.sources import allowed
from caseframe.learning.vectors import Vectors, leading_directions, pretrained_vectors, principal_components, unit_rows
from caseframe.models.frames.instances import GROUP_COUNT, PredicateInstances

Source = Literal["verbs", "arguments", "neighbours"]
# For each counted view: its table, its features, and the power by which their frequency weighs them down.
COUNTED: tuple[tuple[Source, tuple[Template, ...], float], ...] = (
    ("arguments", (("position",), ("position", "voice", "class")), 0.3),
    ("arguments", (("kind", "word"),), 0.5),
    ("neighbours", (("offset", "word"),), 0.5),
    ("neighbours", (("side", "word"),), 0.5),
)
COUNTED_WIDTH = 64
# A verb is the same verb in the passive, or in a relative clause. What these explain is taken out.
INFLECTIONS = (("voice",), ("voice", "xpos"), ("voice", "deprel"))
# A pretrained model reads this many words on each side of the verb.
CONTEXT = 12
# Directions in which verbs differ more count for more, by this power of their variance.
EMPHASIS = 0.1


def indicators(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Any:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def averages(groups: np.ndarray) -> Any:
    """The sparse matrix that turns rows into the mean of each group."""
    weights = (1 / np.bincount(groups)[groups]).astype(np.float32)
    return sparse.csr_array((weights, (groups, np.arange(len(groups)))))


@dataclass(frozen=True, eq=False)
class Counted:
    """The sum of a row of `weights` for each feature in one of the uses' tables."""

    source: Source
    vocabulary: Vocabulary = field(repr=False)
    weights: Vectors = field(repr=False)

    def counts(self, uses: PredicateInstances) -> Any:
        table: pl.DataFrame = getattr(uses, self.source)
        columns = self.vocabulary.rows(table)
        rows = np.tile(table["use"].to_numpy(), len(columns))
        return indicators(rows, np.concatenate(columns), (len(uses), len(self.vocabulary)))

    def vectors(self, uses: PredicateInstances, pool: Any) -> Vectors:
        return (pool @ self.counts(uses)) @ self.weights


@dataclass(frozen=True, eq=False)
class Worded:
    """The arguments' word vectors, summed within each group, side by side, times `weights`."""

    vocabulary: Vocabulary = field(repr=False)
    words: Vectors = field(repr=False)
    weights: Vectors = field(repr=False)

    def vectors(self, uses: PredicateInstances, pool: Any) -> Vectors:
        [word], (use, group) = self.vocabulary.rows(uses.arguments), uses.arguments.select("use", "group").to_numpy().T
        shape = (len(uses), len(self.words))
        parts = (
            (pool @ indicators(use[group == n], word[group == n], shape)) @ self.words @ weights
            for n, weights in enumerate(np.split(self.weights, GROUP_COUNT))
        )
        return reduce(operator.iadd, parts)


@dataclass(frozen=True, eq=False)
class Contextual:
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

    def vectors(self, uses: PredicateInstances, pool: Any) -> Vectors:
        return (pool @ self.read(uses)) @ self.weights


View = Counted | Worded | Contextual


def added(views: Sequence[View], uses: PredicateInstances, pool: Any) -> Vectors:
    return reduce(operator.iadd, (view.vectors(uses, pool) for view in views))


@dataclass(frozen=True, eq=False)
class Views:
    """`contrast` rescales a vector for telling one verb's senses apart."""

    views: tuple[View, ...]
    centre: Vectors = field(repr=False)
    contrast: Vectors = field(repr=False)

    def vectors(self, uses: PredicateInstances) -> Vectors:
        each = sparse.eye_array(len(uses), dtype=np.float32, format="csr")
        return added(self.views, uses, each) - self.centre


def counted_view(
    kind: tuple[Source, tuple[Template, ...], float],
    uses: PredicateInstances,
    pool: Any,
    most: int,
    random: np.random.Generator,
) -> Counted:
    """The directions in which verbs' counts of these features differ most."""
    source, templates, power = kind
    every = Counted(source, Vocabulary.of(getattr(uses, source), templates, 2), np.zeros(0, np.float32))
    counts = every.counts(uses)[:, 1:]
    spread = np.asarray(((pool @ counts) > 0).sum(0))
    kept = np.sort(np.argsort(-spread, kind="stable")[: min(most, int((spread > 1).sum()))])
    scale = (np.asarray(counts.sum(0))[kept] + 10) ** -power
    trust = np.diff(pool.indptr).clip(max=100) ** 0.25
    profiles = (pool @ counts[:, kept]).multiply(scale[None]).multiply(trust[:, None]).tocsr()
    weights = scale[:, None] * leading_directions(profiles.T, COUNTED_WIDTH, random)[0]
    vocabulary = Vocabulary(templates, every.vocabulary.entries[kept])
    return Counted(source, vocabulary, np.pad(weights, ((1, 0), (0, 0))).astype(np.float32))


def corpus_views(
    uses: PredicateInstances,
    pool: Any,
    words: tuple[Vocabulary, Vectors],
    most_features: int,
    random: np.random.Generator,
) -> list[View]:
    vocabulary, vectors = words
    verbs = Vocabulary.of(uses.verbs, [("verb",)])
    own = vectors[np.pad(vocabulary.rows(verbs.entries.select(word="value"))[0], (1, 0))]
    return [
        *(counted_view(kind, uses, pool, most_features, random) for kind in COUNTED),
        Worded(vocabulary, vectors, np.eye(GROUP_COUNT * vectors.shape[1], dtype=np.float32)),
        Counted("verbs", verbs, own),
    ]


def pretrained_view(uses: PredicateInstances, source: str) -> Counted:
    verbs = Vocabulary.of(uses.verbs, [("phrase",)], 1 + 4 * (len(uses) > 100_000))
    vectors = principal_components(
        pretrained_vectors(source, verbs.entries["value"].to_list(), needed=False), 2 * COUNTED_WIDTH
    )
    return Counted("verbs", verbs, np.pad(vectors, ((1, 0), (0, 0))))


def without_inflection(blocks: Sequence[Sequence[View]], uses: PredicateInstances, pool: Any) -> list[list[View]]:
    """Each with a view that subtracts the effect of `INFLECTIONS`, by a ridge regression within each verb."""
    vocabulary = Vocabulary.of(uses.verbs, INFLECTIONS, max(20, len(uses) // 500))
    view = Counted("verbs", vocabulary, np.eye(len(vocabulary), dtype=np.float32))
    counts = view.counts(uses).toarray()
    within = (counts - (pool > 0).T @ (pool @ counts)).T * (np.arange(len(vocabulary)) > 0)[:, None]
    solver = np.linalg.solve(within @ within.T + 10 * np.eye(len(vocabulary)), within).astype(np.float32)
    return [[*block, replace(view, weights=-added(block, uses, solver))] for block in blocks]


def folded(views: Sequence[View]) -> tuple[View, ...]:
    """Views that count the same features become one."""
    kept: dict[object, View] = {}
    for view in views:
        key = (view.source, *view.vocabulary.entries.rows()) if isinstance(view, Counted) else id(view)
        kept[key] = replace(view, weights=view.weights + kept[key].weights) if key in kept else view
    return tuple(kept.values())


def combine(weighted: Sequence[tuple[float, Sequence[View]]], uses: PredicateInstances, pool: Any, width: int) -> Views:
    """Project views onto the `width` directions in which verbs differ most. `pool` averages each verb's uses.

    `weighted` has blocks of views that are added up, each with its share of the variance.
    """
    shares = np.diff(pool.indptr).clip(max=30).astype(np.float32)
    shares /= shares.sum()
    blocks = without_inflection([block for _, block in weighted], uses, pool)
    means = [added(block, uses, pool) for block in blocks]
    lengths = [shares @ np.linalg.norm(mean - shares @ mean, axis=1) for mean in means]
    scales = np.sqrt([weight for weight, _ in weighted]) / np.maximum(lengths, 1e-6)
    table = np.hstack([scale * mean for scale, mean in zip(scales, means, strict=True)]).astype(np.float32)
    centre = shares @ table
    directions = unit_rows(table - centre) * np.sqrt(shares)[:, None]
    variances, axes = (part[..., ::-1][..., :width] for part in np.linalg.eigh(directions.T @ directions))
    variances = variances.clip(1e-9) / variances.clip(1e-9)[0]
    projection = (axes * variances**EMPHASIS).astype(np.float32)
    parts = np.split(projection, np.cumsum([mean.shape[1] for mean in means])[:-1])
    views = [
        replace(view, weights=(view.weights @ (scale * part)).astype(np.float32))
        for block, scale, part in zip(blocks, scales, parts, strict=True)
        for view in block
    ]
    return Views(folded(views), centre @ projection, (variances ** (1.5 * EMPHASIS)).astype(np.float32))

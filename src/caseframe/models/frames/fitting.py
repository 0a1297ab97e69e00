"""Fitting the features of uses: the directions in which verbs differ most."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.counting import commonest
from caseframe.learning.features import Template, Vocabulary
from caseframe.learning.linalg import averages, principal_axes, principal_components, truncated_svd
from caseframe.models.frames.features import CountFeatures, Features, UseEncoder, UseTable, WordFeatures, added
from caseframe.models.frames.instances import GROUP_COUNT, PredicateInstances

# For each set of counted features: its table, its features, and the power by which their frequency weighs them down.
COUNTED: tuple[tuple[UseTable, tuple[Template, ...], float], ...] = (
    ("arguments", (("position",), ("position", "voice", "class")), 0.3),
    ("arguments", (("kind", "word"),), 0.5),
    ("neighbours", (("offset", "word"),), 0.5),
    ("neighbours", (("side", "word"),), 0.5),
)
COUNTED_WIDTH = 64
MAX_FORMS = 3
# A verb is the same verb in the passive, or in a relative clause. What these explain is taken out.
INFLECTIONS = (("voice",), ("voice", "xpos"), ("voice", "deprel"))
# Directions in which verbs differ more count for more, by this power of their variance.
EMPHASIS = 0.1


def count_features(
    kind: tuple[UseTable, tuple[Template, ...], float],
    uses: PredicateInstances,
    pool: sparse.csr_array,
    max_features: int,
    random: np.random.Generator,
) -> CountFeatures:
    """The directions in which verbs' counts of these features differ most."""
    source, templates, power = kind
    every = CountFeatures(source, Vocabulary.of(getattr(uses, source), templates, 2), np.zeros(0, np.float32))
    counts = every.counts(uses)[:, 1:]
    spread = np.asarray(((pool @ counts) > 0).sum(0))
    kept = np.sort(np.argsort(-spread, kind="stable")[: min(max_features, int((spread > 1).sum()))])
    scale = (np.asarray(counts.sum(0))[kept] + 10) ** -power
    trust = np.diff(pool.indptr).clip(max=100) ** 0.25
    profiles = (pool @ counts[:, kept]).multiply(scale[None]).multiply(trust[:, None]).tocsr()
    weights = scale[:, None] * truncated_svd(profiles.T, COUNTED_WIDTH, random)[0]
    vocabulary = Vocabulary(templates, every.vocabulary.entries[kept])
    return CountFeatures(source, vocabulary, np.pad(weights, ((1, 0), (0, 0))).astype(np.float32))


def corpus_features(
    uses: PredicateInstances,
    pool: sparse.csr_array,
    words: tuple[Vocabulary, Vectors],
    max_features: int,
    random: np.random.Generator,
) -> list[Features]:
    vocabulary, vectors = words
    verbs = Vocabulary.of(uses.verbs, [("verb",)])
    own = vectors[np.pad(vocabulary.rows(verbs.entries.select(word="value"))[0], (1, 0))]
    return [
        *(count_features(kind, uses, pool, max_features, random) for kind in COUNTED),
        WordFeatures(vocabulary, vectors, np.eye(GROUP_COUNT * vectors.shape[1], dtype=np.float32)),
        CountFeatures("verbs", verbs, own),
    ]


def pretrained_features(uses: PredicateInstances, embed: Callable[[Sequence[str]], Vectors]) -> CountFeatures:
    """Each verb by its commonest forms, since *dash* alone may be a noun, and *dashed* is not."""
    verbs = Vocabulary.of(uses.verbs, [("phrase",)], 1 + 4 * (len(uses) > 100_000))
    form = pl.col("forms").list.get(pl.col("predicate_token") - 1).str.to_lowercase()
    written = uses.verbs.select(text=form + pl.col("phrase").str.replace(r"^\S+", ""), verb=verbs.rows(uses.verbs)[0])
    forms = commonest(written.filter(pl.col("verb") > 0), "text", "verb")
    forms = forms.filter(pl.int_range(pl.len()).over("verb") < MAX_FORMS)
    vectors = averages(forms["verb"].to_numpy() - 1) @ embed(forms["text"].to_list())
    return CountFeatures("verbs", verbs, np.pad(principal_components(vectors, 2 * COUNTED_WIDTH), ((1, 0), (0, 0))))


def without_inflection(
    blocks: Sequence[Sequence[Features]], uses: PredicateInstances, pool: sparse.csr_array
) -> list[list[Features]]:
    """Each with a map that subtracts the effect of `INFLECTIONS`, by a ridge regression within each verb."""
    vocabulary = Vocabulary.of(uses.verbs, INFLECTIONS, max(20, len(uses) // 500))
    own = CountFeatures("verbs", vocabulary, np.eye(len(vocabulary), dtype=np.float32))
    counts = own.counts(uses).toarray()
    within = (counts - (pool > 0).T @ (pool @ counts)).T * (np.arange(len(vocabulary)) > 0)[:, None]
    solver = np.linalg.solve(within @ within.T + 10 * np.eye(len(vocabulary)), within).astype(np.float32)
    return [[*block, replace(own, weights=-added(block, uses, solver))] for block in blocks]


def merged_counts(features: Sequence[Features]) -> tuple[Features, ...]:
    """Maps of the same counted features become one."""
    kept: dict[object, Features] = {}
    for own in features:
        key = (own.source, *own.vocabulary.entries.rows()) if isinstance(own, CountFeatures) else id(own)
        kept[key] = replace(own, weights=own.weights + kept[key].weights) if key in kept else own
    return tuple(kept.values())


def combine(
    weighted: Sequence[tuple[float, Sequence[Features]]], uses: PredicateInstances, pool: sparse.csr_array, width: int
) -> UseEncoder:
    """Project features onto the `width` directions in which verbs differ most. `pool` averages each verb's uses.

    `weighted` has blocks of features that are added up, each with its share of the variance.
    """
    shares = np.diff(pool.indptr).clip(max=30).astype(np.float32)
    shares /= shares.sum()
    blocks = without_inflection([block for _, block in weighted], uses, pool)
    means = [added(block, uses, pool) for block in blocks]
    lengths = [shares @ np.linalg.norm(mean - shares @ mean, axis=1) for mean in means]
    # A block in which all verbs are alike has only rounding errors to offer.
    scales = np.sqrt([weight for weight, _ in weighted]) / np.maximum(lengths, 1e-5)
    table = np.hstack([scale * mean for scale, mean in zip(scales, means, strict=True)]).astype(np.float32)
    centre = shares @ table
    directions = unit_rows(table - centre) * np.sqrt(shares)[:, None]
    projection, variances = principal_axes(directions, width, EMPHASIS)
    contrast = (variances.clip(1e-9) / variances.clip(1e-9)[0]) ** (1.5 * EMPHASIS)
    parts = np.split(projection, np.cumsum([mean.shape[1] for mean in means])[:-1])
    features = [
        replace(own, weights=(own.weights @ (scale * part)).astype(np.float32))
        for block, scale, part in zip(blocks, scales, parts, strict=True)
        for own in block
    ]
    return UseEncoder(merged_counts(features), centre @ projection, contrast)

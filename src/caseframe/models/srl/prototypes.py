"""Roles as what best restores an argument's word, fitted by EM. With u the word's vector, whitened:

    p(u | role) = N(u; μ_role, I)         evidence(role) = log p(u | role) - log p(u | any role)
    q(role | x) ∝ p0(role | x) · exp(WORD · evidence + VERB · the mean evidence in this position of this verb + cues)

The prototypes μ start from the arguments whose role the prior is sure of. So the subject of *broke* goes to the role
whose fillers it resembles: those of transitive subjects, or those of objects.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from caseframe.annotation.positions import KINDS, Kind
from caseframe.learning.arrays import Vectors, log_softmax
from caseframe.learning.features import Vocabulary
from caseframe.learning.linalg import indicators
from caseframe.learning.parts import LogLinear
from caseframe.learning.reconstruction import Reconstruction
from caseframe.models.srl.labellers import OWN, Layer
from caseframe.models.srl.valency import VERB_TEMPLATE, valency_cues

WORD_TEMPLATE = ("kind", "word")
TEMPLATES = (WORD_TEMPLATE, VERB_TEMPLATE, ("kind", "side"))
NOMINAL = (Kind.SUBJECT, Kind.INTRANSITIVE_SUBJECT, Kind.OBJECT, Kind.RECIPIENT, Kind.OBLIQUE)
# For each kind that is in doubt: those that teach its prototypes, and the power by which a word's frequency counts.
# The roles of obliques have few seeds, and *hand* alone would be the prototype of an instrument.
TEACHERS = {Kind.INTRANSITIVE_SUBJECT: (NOMINAL, 1), Kind.OBLIQUE: (NOMINAL, 0.5), Kind.ADVERB: ((Kind.ADVERB,), 1)}
# For each such kind: the weights of the word's own evidence, and of the verb's.
WEIGHTS = {Kind.INTRANSITIVE_SUBJECT: (1.1, 1.2), Kind.OBLIQUE: (1.0, 0.5), Kind.ADVERB: (0.5, 0.0)}
# An argument teaches a prototype by its probability of that role, to this power. A doubtful one teaches little.
SHARPNESS = 8
RIDGE = 0.3
SIDE = 1.0
# A mean is shrunk as if there were this many more arguments with no evidence.
PSEUDO_COUNT = 5
PSEUDO_TYPES = 3
# With this many arguments for each word, what is learnt of subjects counts half: a small corpus tells little.
HALF_TRUSTED = 4
# In logits. Rows that say less are not kept.
MIN_EVIDENCE = 0.2
PASSES = 1
# Beside a corpus's own count for a row, that of the model that it starts from.
START_COUNT = 200


def whitened(vectors: Vectors, weights: np.ndarray) -> Vectors:
    """With mean zero, and covariance near I, under these weights. Row 0, for unknown words, is the mean."""
    shares = (weights / weights.sum()).astype(np.float32)
    centred = (vectors - shares @ vectors) * (np.arange(len(vectors)) > 0)[:, None]
    variances, axes = np.linalg.eigh((centred.T * shares) @ centred)
    return centred @ axes / np.sqrt(variances.clip(0) + RIDGE * variances.mean() + 1e-9)


def word_evidence(vectors: Vectors, counts: np.ndarray, power: float = 1) -> Vectors:
    """(words, roles): u · μ - |μ|² / 2, from the expected `counts` of each word in each role."""
    weights = counts * (np.arange(len(counts)) > 0)[:, None]
    if not weights.any():
        return np.zeros_like(counts)
    points = whitened(vectors, weights.sum(1))
    weights **= power
    prototypes = weights.T @ points / (weights.sum(0) + PSEUDO_COUNT)[:, None]
    if power < 1:  # The mean of a few words is mostly what is peculiar to them.
        types = weights.sum(0) ** 2 / (weights**2).sum(0).clip(1e-12)
        prototypes *= (types / (types + PSEUDO_TYPES))[:, None]
    return (points @ prototypes.T - np.vecdot(prototypes, prototypes) / 2) * vectors.any(axis=1, keepdims=True)


class Arguments:
    """The distinct arguments of a corpus, each with its `count`, and its rows in the tables of a stage."""

    def __init__(self, instances: pl.DataFrame, prior: Layer, vectors: tuple[Vocabulary, Vectors]) -> None:
        key = pl.struct("kind", "word", "side", *VERB_TEMPLATE)
        table = instances.with_columns(count=pl.len().over(key)).filter(key.is_first_distinct())
        self.table, self.count = table, table["count"].to_numpy().astype(np.float32)
        self.prior, self.roles = log_softmax(np, prior.logits(table)), prior.roles
        self.vectors, [self.word] = vectors[1], vectors[0].rows(table)
        self.kind = table["kind"].cast(pl.Enum(KINDS)).to_physical().to_numpy()
        self.vocabulary = Vocabulary.of(table.filter(self.prior.max(1) < -1e-6), TEMPLATES)
        self.rows = self.vocabulary.rows(table)
        self.trust = instances.height / (instances.height + HALF_TRUSTED * len(self.vectors))

    def sums(self, rows: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
        return indicators(rows, shape=(size, len(rows))) @ (self.count[:, None] * values)

    def evidence_of_sides(self, sure: np.ndarray) -> Vectors:
        """log p(side | role) - log p(side), for adverbs: manner follows the verb, and a comment precedes it."""
        counts = self.sums(self.rows[2], sure * (self.kind == Kind.ADVERB)[:, None], len(self.vocabulary))
        sides = np.flatnonzero(counts[1:].any(1)) + 1
        usual = counts[sides].sum(1, keepdims=True) / counts[sides].sum()
        counts[sides] = np.log((counts[sides] / usual + PSEUDO_COUNT) / (counts[sides].sum(0) + PSEUDO_COUNT))
        return SIDE * counts

    def evidence_of_words(self, sure: np.ndarray) -> Vectors:
        """(arguments, roles), under the prototypes of those that are `sure` of each role."""
        evidence = np.zeros_like(sure)
        for kind, (teachers, power) in TEACHERS.items():
            counts = self.sums(self.word, sure * np.isin(self.kind, teachers)[:, None], len(self.vectors))
            evidence[self.kind == kind] = word_evidence(self.vectors, counts, power)[self.word[self.kind == kind]]
        # Any subject looks more like a subject than an object does, so each is compared with the others.
        subjects = (self.kind == Kind.INTRANSITIVE_SUBJECT) & (self.word > 0)
        evidence[subjects] -= self.count[subjects] @ evidence[subjects] / max(1, self.count[subjects].sum())
        evidence[subjects] *= self.trust
        return evidence

    def m_step(self, logits: np.ndarray) -> Vectors:
        """The weights of the stage: a row for each word and side in each kind, and for each position of each verb."""
        sure = np.exp(SHARPNESS * log_softmax(np, logits)) * (np.array(self.roles) != OWN)
        evidence = self.evidence_of_words(sure)
        scales = np.array([WEIGHTS.get(kind, (0, 0)) for kind in Kind], np.float32)[self.kind]
        size, (words, verbs, _) = len(self.vocabulary), self.rows
        weights = self.sums(verbs, scales[:, 1:] * evidence, size) / (self.counts() + PSEUDO_COUNT)[:, None]
        scales[self.kind == Kind.INTRANSITIVE_SUBJECT, 0] *= self.trust  # One word tells less than all of a verb's.
        weights[words] = scales[:, :1] * evidence
        weights += self.evidence_of_sides(sure)
        weights[0] = 0
        return np.asarray(weights)

    def counts(self) -> np.ndarray:
        counts = np.bincount(np.concatenate(self.rows), np.tile(self.count, len(self.rows)), len(self.vocabulary))
        return counts.astype(np.float32)


def fit_prototypes(
    instances: pl.DataFrame, layer: Layer, vectors: tuple[Vocabulary, Vectors], indefinite: str, passes: int = PASSES
) -> Layer:
    """The layer, with a stage that is learnt from it as the prior. If it ends with one already, that is adapted."""
    *earlier, last = layer.stages
    start = last if last.encoder == LogLinear(TEMPLATES) else None
    prior = replace(layer, stages=tuple(earlier)) if start else layer
    arguments = Arguments(instances, prior, vectors)
    logits = arguments.prior
    for _ in range(passes):
        weights = arguments.m_step(logits)
        weights += valency_cues(instances, arguments.vocabulary, weights, layer.roles, indefinite, arguments.trust)
        logits = arguments.prior + sum(weights[rows] for rows in arguments.rows)
    # What a row says of a role that its arguments never have would only take space.
    possible = sum(arguments.sums(rows, np.exp(arguments.prior), len(weights)) for rows in arguments.rows) > 1e-9
    rows = arguments.vocabulary.entries.with_columns(count=arguments.counts()[1:], weights=(weights * possible)[1:])
    return replace(layer, stages=(*prior.stages, as_stage(adapted(rows, start) if start else rows)))


def adapted(rows: pl.DataFrame, start: Reconstruction) -> pl.DataFrame:
    """The mean of the two, by their counts. A row that `start` lacks is shrunk towards zero."""
    known = start.vocabularies["features"].entries.with_columns(weights=start.weights["features"][1:])
    both = pl.concat([known.with_columns(count=pl.lit(START_COUNT, pl.Float32)), rows], how="diagonal")
    entries = both.select("template", "value").unique(maintain_order=True)
    place = both.join(entries.with_row_index(), entries.columns, maintain_order="left")["index"].to_numpy()
    counts = both["count"].to_numpy()
    totals = np.where(np.arange(entries.height) < known.height, 0, PSEUDO_COUNT) + np.bincount(place, counts)
    means = indicators(place) @ (counts[:, None] * both["weights"].to_numpy()) / totals[:, None]
    return entries.with_columns(weights=means.astype(np.float32))


def as_stage(rows: pl.DataFrame) -> Reconstruction:
    weights = rows["weights"].to_numpy()
    kept = np.abs(weights).max(1, initial=0) >= MIN_EVIDENCE
    vocabulary = Vocabulary(TEMPLATES, rows.select("template", "value").filter(kept))
    table = np.pad(weights[kept], ((1, 0), (0, 0))).astype(np.float32)
    return Reconstruction(LogLinear(TEMPLATES), (), {"features": vocabulary}, {"features": table})

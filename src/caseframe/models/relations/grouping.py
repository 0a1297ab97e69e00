"""The mixture on raw text, where most phrases are rare and many are relations of their own.

All the pairs of a phrase u have one relation. From the commonest phrase down, each takes the relation r with the best

    log prior(u, r) + mean over u's pairs of [log p(pair | r) - log p(pair | u)]

or else starts one. A pair is left out of its own phrase's counts, and a common phrase must also fit r's pairs.
The prior is from `phrases`, pairs of entities that two phrases share, and any pretrained vectors.
Each sweep after the first is a step of hard EM.
"""

import itertools

import numpy as np
import polars as pl
from scipy import sparse

from caseframe.learning.arrays import unit_rows
from caseframe.learning.counting import commonest
from caseframe.learning.linalg import indicators
from caseframe.learning.vectors import pretrained_vectors
from caseframe.models.relations.features import Fields
from caseframe.models.relations.mixture import Multinomials, field_vocabulary, presence
from caseframe.models.relations.phrases import DERIVED, GENITIVES, PATTERN, related

MAX_PATTERNS = 20_000
MAX_PATTERNS_WITH_VECTORS = 2_000
WEIGHTS = {"head.type": 0.25, "tail.type": 0.25, "types": 0.25}
# A component's counts are smoothed towards the whole corpus, as by this many pairs.
SMOOTHING = 3.0
MIN_SCORE = np.log(0.4)
# The standard deviation of one pair's fit. A rare phrase gets the benefit of that doubt.
NOISE = 0.7
ENOUGH_PAIRS = 20
SWEEPS = 3
FEW_PAIRS = 500
# A phrase says what a commoner one does if this many of its pairs of entities, and this share, have both.
MIN_SHARED, MIN_SHARE = 5, 0.6
MAX_PHRASES_OF_PAIR = 8
MIN_COSINE = 0.85


def min_count(pairs: int) -> int:
    """The pairs that a relation needs: 1 for a few pages, 5 for 2M tokens rich in names."""
    return max(1 + (pairs > FEW_PAIRS), round(np.sqrt(pairs) / 50))


def by_shared_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Many die where they were born, but most do not."""
    ends = ["dated", "head_entity", "tail_entity"]
    facts = pairs.select("pattern", *ends).drop_nulls().unique().with_columns(size=pl.len().over("pattern"))
    # A hero meets, sees and tells everyone.
    facts = facts.filter(pl.len().over(ends) <= MAX_PHRASES_OF_PAIR)
    both = facts.join(facts.rename({"pattern": "other"}), on=ends).group_by("pattern", "other", "size").len()
    same = pl.col("len") >= pl.max_horizontal(MIN_SHARED, MIN_SHARE * pl.col("size"))
    return both.filter(same).select("pattern", "other", weight=DERIVED)


def by_vectors(patterns: pl.DataFrame, source: str) -> pl.DataFrame:
    """Vectors confuse *to* with *from*, and *west of* with *east of*, so the rest of the phrase must be the same."""
    links, dated = patterns.head(MAX_PATTERNS_WITH_VECTORS).select(PATTERN)
    vectors = unit_rows(pretrained_vectors(source, links.to_list(), needed=False))
    rests = np.array([link.partition(" ")[2] for link in links])
    same = (vectors @ vectors.T >= MIN_COSINE) & (rests[:, None] == rests) & ~np.isin(rests, GENITIVES)
    pattern, other = np.nonzero(same & (dated.to_numpy()[:, None] == dated.to_numpy()))
    return pl.DataFrame({"pattern": pattern, "other": other}).with_columns(weight=DERIVED)


def assign(counts: np.ndarray, multinomials: Multinomials, prior: sparse.csr_array, sweeps: int) -> np.ndarray:
    """For each phrase, the one that leads its relation. counts: (phrases, entries). prior: (phrases, phrases)."""
    fields = multinomials.fields.toarray()
    whole = counts.sum(0) / (fields @ (counts.sum(0) @ fields)).clip(1)
    weights = multinomials.vocabulary.entries["template"].replace_strict(WEIGHTS, return_dtype=pl.Float64).to_numpy()

    def log_likelihood(pairs: np.ndarray, components: np.ndarray, left_out: int = 0) -> np.ndarray:
        """The mean over some pairs. Both are counts of entries."""
        seen, sizes = ((own - left_out).clip(0) for own in (components, components @ fields @ fields.T))
        return np.vecdot(np.log((seen + SMOOTHING * whole) / (sizes + SMOOTHING)), weights * pairs) / size_of(pairs)

    def size_of(pairs: np.ndarray) -> np.ndarray:
        return (pairs @ fields).max(-1, initial=1)

    def fit(pairs: np.ndarray, others: np.ndarray) -> np.ndarray:
        """What the pairs lose under the others' counts, beyond chance."""
        lost = log_likelihood(pairs, others) - log_likelihood(pairs, pairs, 1)
        return (lost + NOISE / np.sqrt(np.minimum(size_of(pairs), size_of(others)))).clip(max=0)

    leader, totals, closeness = np.arange(len(counts)), counts.copy(), np.ones(len(counts))
    for sweep, phrase in itertools.product(range(sweeps), np.flatnonzero(np.diff(prior.indptr)).tolist()):
        near, own = slice(*prior.indptr[phrase : phrase + 2]), leader[phrase]
        # A leader takes its whole relation along.
        moving = np.flatnonzero(leader == phrase) if own == phrase else np.array([phrase])
        others, moved = prior.indices[near], counts[moving].sum(0)
        totals[own] -= moved
        # A phrase may come in by another than the leader, but less surely, so that no chain drifts far.
        priors = prior.data[near] * np.sqrt(closeness[others])
        # A vague verb such as *receive* fits any pairs fairly well, so its own pairs must be fitted in turn.
        theirs, trust = totals[leader[others]], size_of(moved) / (size_of(moved) + ENOUGH_PAIRS)
        scores = np.log(priors) + fit(moved, theirs) + trust * fit(theirs, moved)
        scores[
            (leader[others] == phrase) | ((others > phrase) & (leader[others] == others if sweep else True))
        ] = -np.inf
        if scores[best := scores.argmax()] >= MIN_SCORE:
            closeness[phrase], leader[moving] = 1, leader[others[best]]
            closeness[moving] *= priors[best]
        else:
            closeness[phrase], leader[phrase] = 1, phrase
        totals[leader[phrase]] += moved
    return leader


def group_phrases(pairs: pl.DataFrame, fields: Fields, pretrained: str | None, sweeps: int | None) -> np.ndarray:
    """A cluster for each pair, the largest first, or -1 if its relation is too rare."""
    patterns = commonest(pairs.drop_nulls("link"), *PATTERN).head(MAX_PATTERNS)
    classes = commonest(pairs.with_columns(pl.col("trigger").fill_null("")), *PATTERN, "trigger").drop("count")
    patterns = patterns.join(classes.unique(PATTERN, keep="first"), on=PATTERN, maintain_order="left")
    numbered = patterns.select(*PATTERN, pattern=pl.int_range(pl.len()))
    table, size = pairs.join(numbered, on=PATTERN, how="left", maintain_order="left"), patterns.height
    pattern, leader = table["pattern"].fill_null(-1).to_numpy(), np.arange(size)
    if size and sweeps != 0:
        sources = [
            related(patterns, patterns),
            by_shared_pairs(table),
            *([by_vectors(patterns, pretrained)] if pretrained else []),
        ]
        links = pl.concat(sources, how="vertical_relaxed").filter(pl.col("other") != pl.col("pattern"))
        rows, columns, weights = (own.to_numpy() for own in links.group_by("pattern", "other").max().sort(pl.all()))
        multinomials, known = (
            Multinomials(field_vocabulary(fields, WEIGHTS), WEIGHTS, SMOOTHING),
            np.flatnonzero(pattern >= 0),
        )
        counts = indicators(pattern[known], known, (size, pairs.height)) @ presence(
            multinomials.vocabulary, fields, pairs.height
        )
        leader = assign(
            counts.toarray(), multinomials, sparse.csr_array((weights, (rows, columns)), (size, size)), sweeps or SWEEPS
        )
    sizes = np.bincount(leader, patterns["count"].to_numpy(), size)
    order = np.where(sizes >= min_count(pairs.height), np.argsort(np.argsort(-sizes, kind="stable")), -1)
    return np.append(order[leader], -1)[pattern]

"""Finding good clusters for the mixture, whose likelihood has many poor peaks.

Several runs of EM make too many clusters. What they agree on is merged down to the number wanted.
"""

import numpy as np
import polars as pl

from caseframe.learning.arrays import Vectors, best, one_hot, unit_rows
from caseframe.learning.clustering import k_means
from caseframe.learning.linalg import correspondence_axes, principal_axes
from caseframe.models.relations.em import CrossFittedEM
from caseframe.progress import progress

STEPS = 10
SETTLING_STEPS = 3
SURPLUS = 2
TRIES = 3
MAX_CLUSTERS_IN_RUN = 120
# Each run starts in this many directions for each relation.
WIDTHS = (0.8, 1, 1.2, 1.5, 1.75, 2, 1, 1.5)
MAX_SEARCHED = 20_000
# With no number given: as many as this at first, merged until that would cost so much.
# Where the file gives types, that goes on below a given number too: a weak split within them is mostly by topic.
UNGUIDED = 40
MIN_COST = 4.0
# A cluster holds a relation and its inverse if this share of its pairs also come reversed...
MIN_REVERSED = 0.2
# ...and the logs of their entities' numbers of partners differ this much. Symmetric relations link equals.
MIN_INEQUALITY = 0.6
ORDER_WEIGHT = 0.5


def directions(em: CrossFittedEM, width: int, random: np.random.Generator) -> Vectors:
    """The pairs in the leading directions of their features."""
    matrix = em.multinomials.weighted(em.present).multiply(((em.present.sum(0) + 10) ** -0.5)[None])
    return correspondence_axes(unit_rows(matrix), width, random)


def agglomerate(em: CrossFittedEM, responsibilities: np.ndarray, count: int | None) -> np.ndarray:
    """Join the two clusters that fit each other's pairs best, the smaller first, again and again."""
    typed = "head.given" in em.multinomials.vocabulary.entries["template"]
    while responsibilities.shape[1] > (1 if typed else count or 1):
        sizes = em.weights @ responsibilities + 1e-6
        fits = (responsibilities.T * em.weights) @ em.log_likelihoods(responsibilities) / sizes[:, None]
        lost = np.diag(fits)[:, None] - fits
        divergences = (lost + lost.T).clip(0.01) + np.diag(np.full(len(sizes), np.inf))
        costs = divergences * np.sqrt(sizes[:, None] * sizes / (sizes[:, None] + sizes) / sizes.sum())
        if len(sizes) <= (count or len(sizes)) and costs.min() >= MIN_COST:
            break
        first, second = np.unravel_index(costs.argmin(), costs.shape)
        responsibilities[:, first] += responsibilities[:, second]
        responsibilities = np.delete(responsibilities, second, 1)
    return responsibilities


def search(whole: CrossFittedEM, count: int | None, steps: int | None, random: np.random.Generator) -> np.ndarray:
    """Responsibilities over at most `count` clusters. With no `steps`, those of k-means alone."""
    total, wanted = len(whole.weights), count or UNGUIDED
    rows = np.sort(random.permutation(total)[:MAX_SEARCHED])
    em, widths = whole.only(rows), [max(2, round(min(wanted, 24) * width)) for width in WIDTHS]
    space = directions(whole, max(widths), random)

    def start(width: int, size: int, chosen: np.ndarray) -> np.ndarray:
        points = np.hstack([unit_rows(space[chosen, :width]), unit_rows(whole.vectors[chosen, :width])])
        clusters = k_means(points, size, random)
        return one_hot(clusters, clusters.max() + 1)

    if steps == 0:
        return start(widths[1], wanted, np.arange(total))
    size, runs = min(max(wanted, min(SURPLUS * wanted, MAX_CLUSTERS_IN_RUN)), max(wanted, len(rows) // 20)), []
    with progress("Training", "runs", len(widths)) as bar:
        for width in widths:
            runs.append(em.fit(start(width, size, rows), steps or STEPS))
            bar.update()
    together, size = np.hstack(runs), round(np.mean([len(set(run.argmax(1))) for run in runs]))
    agreed = k_means(together @ principal_axes(together, 2 * size)[0], size, random, TRIES)
    responsibilities = agglomerate(em, em.fit(one_hot(agreed, agreed.max() + 1), SETTLING_STEPS), count)
    everywhere = np.zeros((total, responsibilities.shape[1]), np.float32)
    everywhere[rows] = responsibilities
    return whole.fit(everywhere, SETTLING_STEPS)


def pointing_one_way(pairs: pl.DataFrame, clusters: np.ndarray, limit: int | None) -> np.ndarray:
    """Part *lies in* from *contains*. Both have the same words, but the container has more partners."""
    table = pairs.select("head", "tail", cluster=clusters, forward=pl.col("head_start") < pl.col("tail_start"))
    both = pl.concat([table.select("head", "tail"), table.select(head="tail", tail="head")]).unique()
    partners = both.group_by("head").agg(pl.len().log())
    head, tail = (pl.col(side).replace_strict(partners["head"], partners["len"]) for side in ("head", "tail"))
    reverses = table.select("cluster", head="tail", tail="head", reversed=True).unique()
    table = table.join(reverses, on=["head", "tail", "cluster"], how="left", maintain_order="left")
    table, rise, twice = table.with_columns(rise=tail - head), pl.col("rise"), pl.col("reversed").is_not_null()
    mixed = table.group_by("cluster").agg(pl.len(), share=twice.mean(), gap=rise.filter(twice).abs().mean())
    mixed = mixed.filter(pl.col("share") >= MIN_REVERSED, pl.col("gap") >= MIN_INEQUALITY, pl.col("len") >= 30)
    room = len(clusters) if limit is None else max(0, limit - len(set(clusters)))
    split = pl.col("cluster").is_in(mixed.sort("len", "cluster", descending=True)["cluster"].head(room).implode())
    # The order in the sentence is a second witness, whichever way it mostly runs.
    order = 2 * pl.col("forward").cast(pl.Float64) - 1
    order *= pl.when((order * rise.sign()).sum().over("cluster") < 0).then(-ORDER_WEIGHT).otherwise(ORDER_WEIGHT)
    upward = table.select(split & (rise + order > 0)).to_series().to_numpy()
    return np.unique(2 * clusters + upward, return_inverse=True)[1]


def steered(em: CrossFittedEM, responsibilities: np.ndarray, labels: np.ndarray, limit: int | None) -> np.ndarray:
    """Label n becomes cluster n. A cluster with its share of labelled pairs is divided among their labels."""
    known, count = labels >= 0, labels.max() + 1
    votes = responsibilities[known].T @ one_hot(labels[known], count)
    claimed = votes.sum(1) >= np.maximum(0.5, 0.25 * responsibilities.sum(0) * known.mean())
    given = responsibilities[:, claimed] @ (votes[claimed] / votes[claimed].sum(1, keepdims=True))
    free = np.flatnonzero(~claimed)
    free = free[best(responsibilities.sum(0)[free], None)][: None if limit is None else max(0, limit - count)]
    responsibilities = np.hstack([given, responsibilities[:, free]])
    responsibilities[known] = one_hot(labels[known], responsibilities.shape[1])
    return em.fit(responsibilities, STEPS // 2, labels).argmax(1)

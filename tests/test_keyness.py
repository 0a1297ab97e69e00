"""The statistics of `compare`, on simulated counts whose truth is known."""

import itertools

import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats

from caseframe.applications.comparison.keyness import Units, keyness, q_values

RATES = 0.1 / np.arange(1, 61)
PLANTED = 4
# The number of documents in each group. Of unequal groups, the small ones have 2 for each 98 of a large one.
DESIGNS = {
    "2 equal": [30] * 2,
    "2 unequal": [2, 98],
    "20 equal": [6] * 20,
    "20 unequal": [2] * 18 + [98] * 2,
    "200 equal": [3] * 200,
    "200 unequal": [2] * 198 + [98] * 2,
}
BURSTS = ("none", "rates", "clumps")
everywhere = pytest.mark.parametrize(("design", "bursts"), list(itertools.product(DESIGNS, BURSTS)))


def simulate(design, bursts, random, ratio=1, rates=RATES, planted=PLANTED):
    """Documents of uneven lengths. Bursts are a rate for each document, or events in clumps of four on average."""
    groups = np.repeat(np.arange(len(DESIGNS[design])), DESIGNS[design])
    events = np.ceil(random.lognormal(np.log(150), 0.5, len(groups)))
    means = events[:, None] * rates
    means[groups == 0, planted] *= ratio
    if bursts == "clumps":
        clumps = random.poisson(means / 4)
        counts = clumps + random.negative_binomial(clumps.clip(1e-9), 1 / 4)
    else:
        counts = random.poisson(means * (random.gamma(2, 1 / 2, means.shape) if bursts == "rates" else 1))
    counts[:, counts.sum(0) < 5] = 0
    return sparse.csr_array(counts), events, groups


@everywhere
@pytest.mark.slow
def test_null_corpora_give_no_discoveries_and_their_intervals_cover(design, bursts):
    random = np.random.default_rng(0)
    tables = [keyness(*simulate(design, bursts, random)) for _ in range(60)]
    assert np.mean([table["q"].min() <= 0.05 for table in tables]) <= 0.05
    # Only rows with a higher rate are listed, which is harder on the intervals than all cells would be.
    assert (pl.concat(tables)["low"] <= 0).mean() >= 0.93


@everywhere
@pytest.mark.slow
def test_intervals_cover_a_true_difference(design, bursts, monkeypatch):
    monkeypatch.setattr("caseframe.applications.comparison.keyness.q_values", lambda p, *_: p)
    random = np.random.default_rng(1)
    corpora = (simulate(design, bursts, random, 4, np.full(100, RATES[PLANTED]), slice(None)) for _ in range(20))
    rows = pl.concat(keyness(*corpus) for corpus in corpora).filter(group=0)
    assert rows.height > 1_500
    assert rows.select(pl.lit(2).is_between("low", "high").mean()).item() >= 0.93


@everywhere
@pytest.mark.slow
def test_a_planted_difference_is_found_and_little_else(design, bursts, monkeypatch):
    """Two documents show only a gross difference."""
    monkeypatch.setattr("caseframe.applications.comparison.keyness.MAX_PERMUTATIONS", 150)
    random, ratio = np.random.default_rng(2), 4 if design == "2 equal" else 30
    sure = pl.concat(keyness(*simulate(design, bursts, random, ratio)) for _ in range(6)).filter(pl.col("q") <= 0.05)
    assert sure.filter(group=0, pattern=PLANTED).height >= 4
    assert sure.filter(pl.col("pattern") != PLANTED).height <= 1
    assert (sure["low"] > 0).all()


@pytest.mark.parametrize("longer", [5, 30])
@pytest.mark.slow
def test_a_few_long_documents_beside_many_short_ones_give_no_discoveries(longer):
    random, groups, found = np.random.default_rng(6), np.repeat([0, 1], [10, 300]), []
    for _ in range(60):
        events = np.ceil(random.lognormal(np.log(100), 0.5, len(groups))) * np.where(groups, 1, longer)
        counts = random.poisson(events[:, None] * RATES * random.gamma(1 / 2, 2, (len(groups), len(RATES))))
        found.append(keyness(sparse.csr_array(counts), events, groups)["q"].min() <= 0.05)
    assert np.mean(found) <= 0.05


def test_a_bursty_pattern_that_the_rest_never_has_is_found():
    counts, events, groups = simulate("2 equal", "clumps", np.random.default_rng(5), 2)
    counts = counts.toarray()
    counts[groups == 1, PLANTED] = 0
    [row] = keyness(sparse.csr_array(counts), events, groups).filter(pl.col("q") <= 0.05).rows(named=True)
    assert (row["group"], row["pattern"], row["other_units"]) == (0, PLANTED, 0)


def test_without_bursts_the_test_is_the_exact_binomial_one():
    counts = sparse.csr_array(np.array([[3.0]] * 4 + [[1.0]] * 16))
    [p] = Units(counts, np.full(20, 50.0)).cells(np.repeat([0, 1], [4, 16])).p_values()
    assert p == pytest.approx(2 * stats.binomtest(12, 28, 0.2, alternative="greater").pvalue)


def test_every_group_and_pattern_counts_as_a_test():
    """Most cells are empty or below their share, and so have no row."""
    counts, events, groups = simulate("20 equal", "none", np.random.default_rng(3), 3)
    units = Units(counts.astype(float), events)
    p = units.cells(groups).p_values().clip(max=1)
    expected = stats.false_discovery_control(np.pad(p, (0, 20 * len(RATES) - len(p)), constant_values=1))[: len(p)]
    assert expected.min() < 0.05
    assert (q_values(p, units, groups) >= expected - 1e-12).all()


def test_the_cells_that_a_permutation_skips_could_not_have_counted():
    counts, events, groups = simulate("20 unequal", "clumps", np.random.default_rng(4))
    units = Units(counts.astype(float), events)
    every, some = (np.sort(units.cells(groups, largest).p_values()) for largest in (1, 0.05))
    assert len(some) < len(every)
    assert some[some <= 0.05].tolist() == every[every <= 0.05].tolist() != []

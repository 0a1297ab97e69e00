"""Keyness: which patterns does a group have more of than the rest of a corpus, and how surely?

Events come in bursts, so the independent observations are *units*, such as documents. For one pattern, a side (a
group, or the rest) has k events with it among N, and its units have c among n each:

    dispersion   φ = Σ (c - n k / N)² / (k (1 - Σ n² / N²))       1 for Poisson counts; k for a single burst
    test         the exact conditional test of two rates, on the effective counts k / φ among N / φ

No formula for bursts holds far into the tail, where one test among thousands is decided. So the false discovery rate
is also estimated by dealing the units out among the groups at random (Tusher et al. 2001), and the larger one counts.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse, special

from caseframe.learning.linalg import indicators

# A side's dispersion leans towards a larger one of the other side, with the weight of this many units.
PRIOR_UNITS = 4
# As many permutations as keep the work near `PERMUTED_COUNTS` counts in all.
MIN_PERMUTATIONS, MAX_PERMUTATIONS = 100, 1_000
PERMUTED_COUNTS = 10_000_000
# Counted once, the permutations would let exactly 5% of null corpora through, and more where patterns go together.
PERMUTATION_MARGIN = 3
# Permuting stops after any round that leaves no rate below this (Besag and Clifford 1991).
PERMUTATIONS_IN_ROUND, HOPELESS_RATE = 25, 0.4


@dataclass(frozen=True)
class Side:
    """Sums over the units of one side, for each of some cells: Σc, Σc², Σcn, Σn and Σn²."""

    count: np.ndarray
    squares: np.ndarray
    products: np.ndarray
    events: np.ndarray
    event_squares: np.ndarray

    @cached_property
    def freedom(self) -> np.ndarray:
        """Kish's effective number of units, less one."""
        return (self.events**2 / self.event_squares - 1).clip(1e-9)

    @cached_property
    def dispersion(self) -> np.ndarray:
        rate, most = self.count / self.events, self.count.clip(1)
        residuals = self.squares - 2 * rate * self.products + rate**2 * self.event_squares
        return np.where(self.freedom > 1e-6, residuals / most * (1 + 1 / self.freedom), most).clip(1, most)

    def scaled(self, dispersion: np.ndarray, other: Side) -> np.ndarray:
        """The other side's `dispersion` in longer units: if each has its own rate, the excess grows with length."""
        longer = (self.event_squares / self.events * other.events / other.event_squares).clip(1)
        return 1 + longer * (dispersion - 1)

    def moderated(self, other: Side) -> np.ndarray:
        """The dispersion, given that a few units or a few events may be even by chance."""
        weight = PRIOR_UNITS / (PRIOR_UNITS + np.minimum(self.freedom, self.count))
        return self.dispersion + weight * (self.scaled(other.dispersion, other) - self.dispersion).clip(0)


@dataclass(frozen=True)
class Cells:
    """Each `group` and `pattern` whose `own` side has a higher rate than the `rest`."""

    group: np.ndarray
    pattern: np.ndarray
    own: Side
    rest: Side

    @cached_property
    def dispersions(self) -> tuple[np.ndarray, np.ndarray]:
        return np.minimum(self.own.moderated(self.rest), self.own.count), self.rest.moderated(self.own)

    def p_values(self) -> np.ndarray:
        """Two-sided, as twice the upper tail."""
        own, rest, (first, second) = self.own, self.rest, self.dispersions
        # Dispersion grows with the rate, so at a common rate it would lie between the sides'. But b bursts never
        # count as more than b² events, so that one burst stays one.
        first = np.sqrt(first * own.scaled(second, rest)).clip(first**2 / own.count, first)
        share = own.events / first / (own.events / first + rest.events / second)
        return 2 * special.betainc(own.count / first, rest.count / second + 1, share)

    def log_ratios(self, added: tuple[np.ndarray | float, np.ndarray | float] = (1, 1)) -> np.ndarray:
        """log2 of the ratio of the rates. One event is added, and shared between the sides by their sizes.

        With the `dispersions` as what is `added`, that is one burst.
        """
        own, rest, total = self.own, self.rest, self.own.events + self.rest.events
        return np.log2((own.count / own.events + added[0] / total) / (rest.count / rest.events + added[1] / total))

    def errors(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The standard error of the log ratio with a burst added, and Welch's degrees of freedom.

        `units` are the group's that have the pattern.
        """
        own, rest, (first, second) = self.own, self.rest, self.dispersions
        share = own.events / (own.events + rest.events)
        variance, other_variance = 1 / (own.count / first + share), 1 / (rest.count / second + 1 - share)
        # A row exists only where the group has the pattern, so its first event is no evidence.
        freedom = np.minimum.reduce([own.count - 1, units, own.freedom + 1]).clip(1)
        freedom = (variance + other_variance) ** 2 / (variance**2 / freedom + other_variance**2 / (rest.freedom + 1))
        return np.sqrt(variance + other_variance) / np.log(2), freedom


@dataclass(frozen=True, eq=False)
class Units:
    """`counts` is (units, patterns). `events` has the size of each unit."""

    counts: sparse.csr_array
    events: np.ndarray

    @cached_property
    def terms(self) -> list[sparse.csr_array]:
        """c, c² and cn. They have their entries in one order, and so have their sums over each group."""
        counts, sizes = self.counts, np.repeat(self.events, np.diff(self.counts.indptr))
        values = (counts.data, counts.data**2, counts.data * sizes)
        return [sparse.csr_array((data, counts.indices, counts.indptr), counts.shape) for data in values]

    @cached_property
    def totals(self) -> list[np.ndarray]:
        return [term.sum(0) for term in self.terms]

    def cells(self, groups: np.ndarray, largest_p: float = 1.0) -> Cells:
        """`groups` has the group of each unit. Cells that can't reach `largest_p` may be left out."""
        members = indicators(groups)
        sums = [members @ term for term in self.terms]
        sizes = [members @ self.events, members @ self.events**2]
        group, pattern = np.repeat(np.arange(members.shape[0]), np.diff(sums[0].indptr)), sums[0].indices
        count, total = sums[0].data, self.totals[0][pattern]
        expected = total * sizes[0][group] / self.events.sum()
        kept = np.flatnonzero(count > expected * (1 + 1e-12))
        count, total, expected = count[kept], total[kept], expected[kept]
        # The normal tail at the root of the deviance is below the binomial one (Zubkov and Serov 2013), and cheaper.
        deviance = 2 * (special.rel_entr(count, expected) + special.rel_entr(total - count, total - expected))
        kept = kept[deviance >= special.ndtri(min(largest_p, 1) / 2) ** 2]
        group, pattern = group[kept], pattern[kept]
        own = [*(term.data[kept] for term in sums), *(size[group] for size in sizes)]
        whole = [*(total[pattern] for total in self.totals), *(size.sum() for size in sizes)]
        return Cells(group, pattern, Side(*own), Side(*(total - part for total, part in zip(whole, own, strict=True))))


def q_values(p: np.ndarray, units: Units, groups: np.ndarray) -> np.ndarray:
    """For each p, the least false discovery rate at which it is a discovery.

    The rate at a threshold is the number of discoveries that chance would give, over the number made. Chance gives
    p for each test (Benjamini and Hochberg 1995), or what the permutations give if that is more.
    """
    # With two groups, a pattern is one test, seen from both sides.
    tests = units.counts.shape[1] * (groups.max() + 1 if groups.max() > 1 else 1)
    order = np.argsort(p)
    ordered, made = p[order], np.arange(1, len(p) + 1)
    rates = least = tests * ordered / made
    if (least < 1).any():
        largest, random = ordered[least < 1][-1], np.random.default_rng(0)
        # The true grouping is one of the permutations.
        permutations, discoveries = 1, made
        while permutations < np.clip(PERMUTED_COUNTS // units.counts.nnz, MIN_PERMUTATIONS, MAX_PERMUTATIONS):
            null = [units.cells(random.permutation(groups), largest).p_values() for _ in range(PERMUTATIONS_IN_ROUND)]
            # Equal p-values may differ in their last digits.
            discoveries = discoveries + np.searchsorted(np.sort(np.concatenate(null)), ordered * (1 + 1e-9), "right")
            permutations += PERMUTATIONS_IN_ROUND
            rates = np.maximum(least, PERMUTATION_MARGIN * discoveries / permutations / made)
            if rates.min() > HOPELESS_RATE:
                break
    return np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)[np.argsort(order)]


def keyness(counts: sparse.csr_array, events: np.ndarray, groups: np.ndarray) -> pl.DataFrame:
    """A row for each `group` and `pattern` that it has more of than the rest. The arguments are as in `Units`."""
    units = Units(counts.astype(np.float64), events.astype(np.float64))
    cells, having = units.cells(groups), (indicators(groups) @ (counts > 0)).astype(np.int64)
    having.sort_indices()
    own = having[cells.group, cells.pattern] if len(cells.group) else np.zeros(0, np.int64)
    ratio, centre, (error, freedom) = cells.log_ratios(), cells.log_ratios(cells.dispersions), cells.errors(own)
    margin = special.stdtrit(freedom, 0.975) * error
    # No row is a discovery while its own interval has room for no difference.
    q = np.maximum(q_values(cells.p_values(), units, groups), 2 * special.stdtr(freedom, -centre.clip(0) / error))
    whole = {"group": cells.group, "pattern": cells.pattern, "count": cells.own.count, "other_count": cells.rest.count}
    whole |= {"events": cells.own.events, "other_events": cells.rest.events}
    whole |= {"units": own, "other_units": having.sum(0)[cells.pattern] - own}
    low, high = np.minimum(centre - margin, ratio), np.maximum(centre + margin, ratio)
    return pl.DataFrame(whole).cast(pl.Int64).with_columns(log_ratio=ratio, low=low, high=high, q=q)

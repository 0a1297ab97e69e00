"""How well one clustering agrees with another."""

from collections.abc import Sequence

import numpy as np
import polars as pl

BINS = 10


def calibration_error(items: pl.DataFrame, confidence: str, gold: str, found: Sequence[str]) -> float | None:
    """The expected calibration error (Naeini et al. 2015), of the items that have a confidence.

    An item is right if it has its cluster's commonest label.
    """
    if (items := items.drop_nulls(confidence)).is_empty():
        return None
    right = pl.col(gold) == pl.col(gold).mode().min().over(found)
    gaps = items.select(gap=pl.col(confidence) - right, bin=(BINS * pl.col(confidence)).floor().clip(0, BINS - 1))
    return round(gaps.group_by("bin").agg(pl.col("gap").sum().abs())["gap"].to_numpy().sum().item() / items.height, 3)


def agreement(items: pl.DataFrame, gold: Sequence[str], found: Sequence[str]) -> dict[str, float]:
    """In percent: purity, collocation, their F1, B³ F1, V-measure and adjusted Rand. Each side is some columns."""
    size = pl.col("len").cast(pl.Float64)
    cells = items.group_by(gold=pl.struct(gold), found=pl.struct(found)).len()
    joint = cells["len"].to_numpy().astype(float)
    sizes = [cells.group_by(side).agg(size.sum())["len"].to_numpy() for side in ("gold", "found")]
    purity, collocation, precision, recall = (
        cells.group_by(side).agg(measure)["len"].to_numpy().sum() / items.height
        for measure in (size.max(), (size**2).sum() / size.sum())
        for side in ("found", "gold")
    )
    both, *entropies = (-(n / items.height) @ np.log(n / items.height) for n in (joint, *sizes))
    shared, *pairs = (n @ (n - 1) / 2 for n in (joint, *sizes))
    chance = pairs[0] * pairs[1] / max(items.height * (items.height - 1) / 2, 1)
    scores = {
        "purity": purity,
        "collocation": collocation,
        "f1": 2 / (1 / purity + 1 / collocation),
        "b3": 2 / (1 / precision + 1 / recall),
        "v_measure": 2 - 2 * both / sum(entropies) if sum(entropies) else 1,
        "ari": (shared - chance) / (sum(pairs) / 2 - chance) if sum(pairs) / 2 != chance else 1,
    }
    return {name: round(100 * float(score), 2) for name, score in scores.items()}

"""Progress on standard error."""

import sys
from typing import Any

from tqdm import tqdm


def progress(description: str, unit: str, total: int | None = None) -> "tqdm[Any]":
    """A bar that appears once the work has taken two seconds, and seldom redraws in a log."""
    return tqdm(
        desc=description,
        unit=f" {unit}",
        total=total,
        unit_scale=total is None,
        delay=2,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        maxinterval=30,
    )

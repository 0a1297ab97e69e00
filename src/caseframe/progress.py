"""Progress on standard error."""

import sys
from contextvars import ContextVar
from typing import Any

lazy from tqdm import tqdm

# The part of a model that this thread works on. Parts train side by side, so each bar names its own.
PART = ContextVar("part", default="")
IN_LOG: dict[str, Any] = {"bar_format": "{desc} {r_bar}\n", "position": 0, "mininterval": 10, "maxinterval": 30}


def progress(description: str, unit: str, total: int | None = None) -> tqdm[Any]:
    """A bar that appears once the work has taken two seconds. In a log it is a line now and then."""
    style: dict[str, Any] = {"mininterval": 0.2, "leave": False} if sys.stderr.isatty() else IN_LOG
    name = f"{description} {PART.get()}".strip()
    return tqdm(desc=name, unit=f" {unit}", total=total, unit_scale=total is None, delay=2, **style)

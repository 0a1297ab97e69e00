"""What was read, and how far the model can be trusted."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.evaluation.pseudo import make_folds
from caseframe.model import ENGLISH, Model, load
from caseframe.models.preferences.settings import PreferenceSettings
from caseframe.models.preferences.training import FEW_EVENTS

# Fewer pairs would give an accuracy that is mostly chance, and more would only take longer.
MIN_PAIRS, MAX_PAIRS = 500, 100_000
MAX_FILES = 50


@contextmanager
def quietly() -> Iterator[None]:
    log = logging.getLogger("caseframe.models.preferences.training")
    log.disabled = True
    try:
        yield
    finally:
        log.disabled = False


def held_out_accuracy(model: Model, attested: pl.DataFrame) -> dict[str, Any] | None:
    """One fold of `prefs evaluate`: the model's method, trained afresh on nine tenths of the verb-object pairs."""
    settings, count = model.preferences.settings, pl.col("count")
    pairs = (
        attested.filter(slot="object")
        .select(verb="head", object="filler", count=count)
        .cast({"verb": pl.String, "object": pl.String})
    )
    frequency = pl.min_horizontal(count.sum().over("verb"), count.sum().over("object"))
    pairs = pairs.sort(-frequency, "verb", "object").head(MAX_PAIRS)
    if pairs.height < MIN_PAIRS:
        return None
    start = load().preferences if settings.start == ENGLISH else None
    try:
        fold = next(make_folds(pairs, 10, settings.seed))
    except CaseframeError:
        return None
    with quietly():
        trained = fold.train(
            PreferenceSettings(method=settings.method, seed=settings.seed, start=ENGLISH if start else None), start
        )
    tested = fold.tests["matched"][0].height
    return {"model": fold.test(trained), "frequency": fold.test_frequency(), "tested": tested, "pairs": pairs.height}


def overview(model: Model, attested: pl.DataFrame) -> dict[str, Any]:
    about, has_preferences = dict(model.trained_on), "preferences" in model.parts
    files = about.pop("files")
    found = {name: about.get(name) for name in ("sentences", "tokens", "events", "skipped", "faults", "skipped_files")}
    found |= {"files": files[:MAX_FILES], "file_count": len(files), "few_events": FEW_EVENTS}
    if has_preferences:
        preferences = model.preferences
        found |= {"curve": preferences.training["held_out_losses"], "accuracy": held_out_accuracy(model, attested)}
        found |= {"method": preferences.settings.method, "min_count": preferences.settings.min_count}
        found |= {"outside": preferences.settings.start or preferences.settings.pretrained}
    return found | {"parts": list(model.parts)}

"""What was read, and how far the model can be trusted."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.evaluation.pseudo import make_folds
from caseframe.models.preferences.evidence import FEW_EVENTS
from caseframe.models.preferences.model import Preferences
from caseframe.models.preferences.settings import PreferenceSettings

# Fewer pairs would give an accuracy that is mostly chance, and more would only take longer.
MIN_PAIRS, MAX_PAIRS = 500, 100_000
MAX_FILES = 50


def held_out_accuracy(
    settings: PreferenceSettings, start: Preferences | None, attested: pl.DataFrame
) -> dict[str, Any] | None:
    """One fold of `prefs evaluate`: the model's method, trained afresh on nine tenths of the verb-object pairs."""
    pairs = attested.filter(slot="object").select(verb="head", object="filler", count="count")
    pairs = pairs.cast({pl.Categorical: pl.String})
    frequency = pl.min_horizontal(pl.col("count").sum().over(slot) for slot in ("verb", "object"))
    if (pairs := pairs.sort(-frequency, "verb", "object").head(MAX_PAIRS)).height < MIN_PAIRS:
        return None
    try:
        fold = next(make_folds(pairs, 10, settings.seed))
    except CaseframeError:
        return None
    trained = fold.train(PreferenceSettings(method=settings.method, seed=settings.seed), start)
    tested = fold.tests["matched"][0].height
    return {"model": fold.test(trained), "frequency": fold.test_frequency(), "tested": tested, "pairs": pairs.height}


def describe_input(about: Mapping[str, Any]) -> dict[str, Any]:
    found = {name: about.get(name) for name in "sentences tokens events skipped faults skipped_files parts".split()}
    return found | {"files": about["files"][:MAX_FILES], "file_count": len(about["files"]), "few_events": FEW_EVENTS}


def describe_training(preferences: Preferences, start: Preferences | None, attested: pl.DataFrame) -> dict[str, Any]:
    settings = preferences.settings
    found = {"curve": preferences.training["held_out_losses"], "method": settings.method}
    found |= {"min_count": settings.min_count, "outside": settings.start or settings.pretrained}
    return found | {"accuracy": held_out_accuracy(settings, start, attested)}

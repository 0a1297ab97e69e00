"""The evaluations that need a whole model, or train one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from caseframe.evaluation.cloze import cloze_accuracy
from caseframe.evaluation.pseudo import cross_validate, make_folds, tuple_types
from caseframe.io.files import Inputs
from caseframe.io.inputs import Files, find_files
from caseframe.io.reading import Reading
from caseframe.model import Model, load_start
from caseframe.models.preferences.evidence import gather
from caseframe.models.preferences.settings import PreferenceSettings


def evaluate_cloze(model: Model, inputs: Inputs, *, seed: int = 0, reading: Reading | None = None) -> pl.DataFrame:
    """The accuracy, in percent, of the model and its baselines. Give documents that the model was not trained on."""
    return cloze_accuracy(model.expectations, *model.frames.find_input(inputs, reading), seed)


def evaluate_pseudo(
    inputs: Inputs | Files,
    *,
    preferences: PreferenceSettings | None = None,
    folds: int = 10,
    slots: Sequence[str] | None = None,
    reading: Reading | None = None,
    columns: Mapping[str, str] | None = None,
) -> pl.DataFrame:
    """Cross-validate a method over tuple types, beside the baseline of word frequency.

    A row for each system and kind of corruption, with the mean accuracy and its standard deviation.
    """
    settings, reading = preferences or PreferenceSettings(), reading or Reading()
    start = load_start("preferences", settings)
    with TemporaryDirectory() as scratch:
        counts, _ = gather(find_files(inputs, reading), Path(scratch), reading, columns or {}, ["events"]).count()
    types = tuple_types(counts, slots, settings.min_count)
    return cross_validate(make_folds(types, folds, settings.seed), settings, start)

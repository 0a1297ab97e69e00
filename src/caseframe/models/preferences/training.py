"""From counts to a model of preferences, by any method."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from caseframe.annotation.corpus import FORM_SCHEMA
from caseframe.errors import CaseframeError
from caseframe.models.preferences.lexicon import build_lexicon, count_words, suitable_min_count
from caseframe.models.preferences.methods import METHODS
from caseframe.models.preferences.model import Preferences
from caseframe.models.preferences.settings import NETWORKS, PreferenceSettings
from caseframe.models.preferences.task import Task

# In each slot, the frequencies of a model that is adapted weigh as much as this many events.
START_WEIGHT = 5_000
# A network needs fewer passes once a corpus has more distinct tuples than this.
LARGE_CORPUS = 500_000
NO_WORDS = pl.Schema({"slot": pl.String, "word": pl.String, "count": pl.Float64}).to_frame()


def train_preferences(
    counts: pl.DataFrame,
    settings: PreferenceSettings,
    *,
    forms: Sequence[pl.DataFrame] = (),
    start: Preferences | None = None,
    background: pl.DataFrame = NO_WORDS,
) -> Preferences:
    """Train on a table of counts.

    forms: tables of word forms, of which the first to have a form decides its lemma.
    start: the model that `settings.start` names.
    background: words to know though the corpus lacks them, with counts that add to their frequencies.
    """
    if start is not None:
        settings = replace(settings, dimensions=start.settings.dimensions, nouns=start.settings.nouns)
        forms, background = [*forms, start.lexicon.forms], pl.concat([background, frequencies(start)])
    settings = suited(settings, counts)
    assert settings.min_count and settings.dimensions and settings.passes is not None
    forms, shared = [*forms, FORM_SCHEMA.to_frame()], settings.nouns == "shared"
    lexicon = build_lexicon(count_words(counts), forms, shared=shared, min_count=settings.min_count, kept=background)
    tuples, scorer = lexicon.encode(counts), start.scorer if start else None
    random = np.random.default_rng(settings.seed)
    task = Task(lexicon, tuples, settings, settings.dimensions, settings.passes, random, background, scorer)
    if not task.examples:
        raise CaseframeError(
            "There is nothing to learn from: no verb has an argument, and no noun an adjective, among the words "
            f"seen {settings.min_count} time(s) or more. Give more text, or lower --min-count."
        )
    trained = METHODS[settings.method].train(task)
    training = {"tuples": count_events(counts), "held_out_losses": [round(loss, 4) for loss in trained.held_out_losses]}
    return Preferences(settings.shareable(), lexicon, tuples.lazy(), trained.weights, training)


def count_events(counts: pl.DataFrame) -> int:
    return int(counts.filter(pl.col("repeats") == 0)["count"].sum())


def suited(settings: PreferenceSettings, counts: pl.DataFrame) -> PreferenceSettings:
    """The settings, with a value for each that was left open."""
    method, passes = METHODS[settings.method], METHODS[settings.method].passes
    if settings.method in NETWORKS and counts.height > LARGE_CORPUS:
        passes = max(2, int(passes * (LARGE_CORPUS / counts.height) ** 0.5))
    return replace(
        settings,
        min_count=settings.min_count or suitable_min_count(counts),
        passes=passes if settings.passes is None else settings.passes,
        dimensions=settings.dimensions or method.dimensions,
        nouns=settings.nouns or ("shared" if method.shared_nouns else "separate"),
    )


def frequencies(model: Preferences) -> pl.DataFrame:
    """Every word of a model, with its share of `START_WEIGHT` in each slot."""
    return pl.concat(
        model.lexicon.words[model.lexicon.ids(slot)].select(
            slot=pl.lit(slot), word="word", count=START_WEIGHT * np.exp(model.scorer.log_prior(slot), dtype=np.float64)
        )
        for slot in model.lexicon.tables
    )

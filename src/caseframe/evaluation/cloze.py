"""Argument cloze: hide an argument whose word recurs in its document, and choose among the document's nouns."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from caseframe.applications.inference.gaps import CORE, EVENT, Expectations
from caseframe.applications.inference.salience import WEIGHTS, Mentions
from caseframe.applications.inference.scenes import find_scenes
from caseframe.errors import CaseframeError
from caseframe.io.files import Inputs
from caseframe.io.inputs import find_files
from caseframe.io.jobs import each_chunk
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed
from caseframe.model import Model

PLACE = ["sentence", "token"]
HIDDEN = "…"


def cloze_items(
    expectations: Expectations, parsed: Parsed, language: str | None, seed: int, least: int = 2
) -> Iterator[tuple[np.ndarray, int]]:
    """For one argument of each sentence: the features of the candidates, and the row of the right one, or -1.

    The argument's word occurs at `least` so many times in its document.
    """
    scenes = find_scenes(expectations.frames, parsed, language)
    mentions = Mentions(scenes)
    repeated = mentions.table.filter(pl.len().over("source", "document", "key") >= least).select(*PLACE, "number")
    chosen = (
        scenes.arguments.filter(pl.col("slot").is_in(CORE) | (pl.col("kind") == "oblique"), predicate_class="VERB")
        .select("sentence", "predicate_token", token="argument_token")
        .join(repeated, on=PLACE, maintain_order="left")
        .sample(fraction=1, shuffle=True, seed=seed)
        .unique("sentence", keep="first")
    )
    # The frame and the role are chosen afresh, so that the hidden word can't betray itself through them.
    tokens = parsed.tokens.update(chosen.select(*PLACE, lemma=pl.lit(HIDDEN), form=pl.lit(HIDDEN)), on=PLACE)
    blind = find_scenes(expectations.frames, Parsed(parsed.sentences, tokens), language).arguments
    gaps = (
        blind.select(*EVENT, "slot", "role", token="argument_token")
        .join(chosen, on=[*PLACE, "predicate_token"])
        .sort(PLACE)
    )
    right = gaps["number"].to_numpy()
    for row, words, features, _ in expectations.candidates(gaps, blind, mentions):
        yield features, next(iter(np.flatnonzero(words == right[row]).tolist()), -1)


def choosers() -> dict[str, np.ndarray]:
    """The weights of each system. Recency settles the ties of frequency."""
    fit = {"association with the event": 1.0}
    systems = {
        "model": WEIGHTS,
        "model without the decoder": WEIGHTS | {"decoder": 0},
        "most frequent": {"log mentions": 1, "log distance back": -1e-4},
        "most recent": {"log distance back": -1, "log distance ahead": -1e-4},
        "preferences alone (association)": fit,
        "preferences alone (probability)": fit | {"log frequency in the slot": 1, "known to the preferences": 100},
    }
    return {name: np.array([weights.get(feature, 0) for feature in WEIGHTS]) for name, weights in systems.items()}


def evaluate_cloze(model: Model, inputs: Inputs, *, seed: int = 0, reading: Reading | None = None) -> pl.DataFrame:
    """The accuracy, in percent, of the model and its baselines. Give documents that the model was not trained on."""
    reading = reading or Reading()
    files, systems = find_files(inputs, reading), choosers()
    expectations, weights = model.expectations, np.column_stack(list(systems.values()))

    def hits(_: object, parsed: Parsed) -> list[np.ndarray]:
        items = cloze_items(expectations, parsed, reading.language, seed) if parsed.tokens.height else ()
        return [(features @ weights).argmax(0) == right for features, right in items if len(features)]

    results = [hit for _, found in each_chunk(files, reading.or_language(model.frames.language), hits) for hit in found]
    if not results:
        raise CaseframeError(f"No argument in {files[0]} occurs twice in its document. Give longer documents.")
    accuracy = (100 * np.mean(results, 0)).round(2)
    return pl.DataFrame({"system": list(systems), "accuracy": accuracy, "arguments": len(results)})

"""Argument cloze: hide an argument whose word recurs in its document, and choose among the document's nouns."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from caseframe.annotation.reading import each_annotation
from caseframe.annotation.tables import Annotation
from caseframe.applications.inference.framing import framed_arguments, placed_mentions
from caseframe.applications.inference.gaps import CORE, EVENT, Expectations
from caseframe.applications.inference.salience import WEIGHTS, Nouns
from caseframe.errors import CaseframeError
from caseframe.io.inputs import Files
from caseframe.io.reading import Reading

PLACE = ["sentence", "token"]
HIDDEN = "…"


def cloze_items(
    expectations: Expectations, annotation: Annotation, seed: int, min_count: int = 2
) -> Iterator[tuple[np.ndarray, int]]:
    """For one argument of each sentence: the features of the candidates, and the row of the right one, or -1.

    The argument's word occurs at least `min_count` times in its document.
    """
    arguments = framed_arguments(expectations.frames, annotation)
    nouns = Nouns(placed_mentions(annotation, arguments))
    repeated = nouns.table.filter(pl.len().over("source", "document", "key") >= min_count).select(*PLACE, "number")
    chosen = (
        arguments.filter(pl.col("slot").is_in(CORE) | (pl.col("kind") == "oblique"), predicate_class="VERB")
        .select("sentence", "predicate_token", token="argument_token")
        .join(repeated, on=PLACE, maintain_order="left")
        .sample(fraction=1, shuffle=True, seed=seed)
        .unique("sentence", keep="first")
    )
    # The frame and the role are chosen afresh, so that the hidden word can't betray itself through them.
    tokens = annotation.tokens.update(chosen.select(*PLACE, lemma=pl.lit(HIDDEN), form=pl.lit(HIDDEN)), on=PLACE)
    blind = framed_arguments(expectations.frames, annotation.revised(partial(replace, tokens=tokens)))
    gaps = blind.select(*EVENT, "slot", "role", token="argument_token").join(chosen, on=[*PLACE, "predicate_token"])
    right = (gaps := gaps.sort(PLACE))["number"].to_numpy()
    for row, words, features, _ in expectations.candidates(gaps, blind, nouns):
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


def cloze_accuracy(expectations: Expectations, files: Files, reading: Reading, seed: int) -> pl.DataFrame:
    weights = np.column_stack(list((systems := choosers()).values()))

    def hits(annotation: Annotation) -> list[np.ndarray]:
        items = cloze_items(expectations, annotation, seed)
        return [(features @ weights).argmax(0) == right for features, right in items if len(features)]

    results = [hit for _, found in each_annotation(files, reading, hits, marked=False) for hit in found]
    if not results:
        raise CaseframeError(f"No argument in {files[0]} occurs twice in its document. Give longer documents.")
    accuracy = (100 * np.mean(results, 0)).round(2)
    return pl.DataFrame({"system": list(systems), "accuracy": accuracy, "arguments": len(results)})

"""The files of a preference model."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl
import safetensors.numpy

from caseframe.io.folders import parquet
from caseframe.models.preferences.lexicon import Lexicon
from caseframe.models.preferences.model import Preferences
from caseframe.models.preferences.settings import PreferenceSettings

WORDS, FORMS, TUPLES = (f"preferences/{name}.parquet" for name in ("words", "forms", "tuples"))
WEIGHTS = "preferences/weights.safetensors"


def pack_preferences(model: Preferences, *, smallest: bool) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Its entry in the manifest, and its files."""
    entry = {"settings": asdict(model.settings), "tables": dict(model.lexicon.tables), "training": dict(model.training)}
    # safetensors writes an array that is not contiguous wrongly, without an error.
    weights = {name: np.ascontiguousarray(array) for name, array in model.weights.items()}
    tables = {WORDS: model.lexicon.words.lazy(), FORMS: model.lexicon.forms.lazy(), TUPLES: model.tuples}
    files = {name: parquet(table, smallest=smallest) for name, table in tables.items()}
    return entry, files | {WEIGHTS: safetensors.numpy.save(weights)}


def unpack_preferences(entry: Mapping[str, Any], read: Callable[[str], bytes]) -> Preferences:
    lexicon = Lexicon(pl.read_parquet(read(WORDS)), pl.read_parquet(read(FORMS)), entry["tables"])
    weights = safetensors.numpy.load(read(WEIGHTS))
    return Preferences(
        PreferenceSettings(**entry["settings"]), lexicon, pl.scan_parquet(read(TUPLES)), weights, entry["training"]
    )

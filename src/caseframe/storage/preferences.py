"""The files of a preference model."""

import io
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl
import safetensors.numpy

from caseframe.preferences.lexicon import Lexicon
from caseframe.preferences.model import Preferences
from caseframe.preferences.settings import PreferenceSettings

WORDS, FORMS, TUPLES = (f"preferences/{name}.parquet" for name in ("words", "forms", "tuples"))
WEIGHTS = "preferences/weights.safetensors"
# A query reads only the groups of rows that hold its head.
ROWS_IN_GROUP = 65_536


def parquet(table: pl.DataFrame) -> bytes:
    table.rechunk().write_parquet(file := io.BytesIO(), row_group_size=ROWS_IN_GROUP, compression_level=9)
    return file.getvalue()


def pack_preferences(model: Preferences) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Its entry in the manifest, and its files."""
    entry = {"settings": asdict(model.settings), "tables": dict(model.lexicon.tables), "training": dict(model.training)}
    # safetensors writes an array that is not contiguous wrongly, without an error.
    weights = {name: np.ascontiguousarray(array) for name, array in model.weights.items()}
    return entry, {
        WORDS: parquet(model.lexicon.words),
        FORMS: parquet(model.lexicon.forms),
        TUPLES: parquet(model.tuples.collect()),
        WEIGHTS: safetensors.numpy.save(weights),
    }


def unpack_preferences(entry: Mapping[str, Any], read: Callable[[str], bytes]) -> Preferences:
    lexicon = Lexicon(pl.read_parquet(read(WORDS)), pl.read_parquet(read(FORMS)), entry["tables"])
    weights = safetensors.numpy.load(read(WEIGHTS))
    return Preferences(
        PreferenceSettings(**entry["settings"]), lexicon, pl.scan_parquet(read(TUPLES)), weights, entry["training"]
    )

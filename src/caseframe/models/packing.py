"""A part of a model as files: its tables, one table of all its vocabularies, and one file of arrays."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl
import safetensors.numpy

from caseframe.errors import CaseframeError
from caseframe.io.folders import parquet
from caseframe.learning.features import Vocabulary
from caseframe.learning.parts import LogLinear, Part, Prototypes
from caseframe.learning.reconstruction import Reconstruction

BUILT_IN: dict[str, type[Part]] = {"LogLinear": LogLinear, "Prototypes": Prototypes}
# In the smallest models, an array of at least this many rows has a byte for each number, and a scale for each row.
MIN_ROWS_IN_BYTES = 2_000
SCALES = "#scales"


class Packer:
    """Collects the files of one part of a model, which go in `folder`. Stages are numbered as they come."""

    def __init__(self, folder: str, *, smallest: bool) -> None:
        self.folder, self.smallest, self.stages = folder, smallest, 0
        self.tables: dict[str, pl.DataFrame | pl.LazyFrame] = {}
        self.arrays: dict[str, np.ndarray] = {}
        self.entries = list[pl.DataFrame]()

    def array(self, name: str, array: np.ndarray) -> None:
        if self.smallest and array.ndim == 2 and len(array) >= MIN_ROWS_IN_BYTES:
            scales = self.arrays[name + SCALES] = (np.abs(array).max(1, keepdims=True) / 127).astype(np.float16)
            self.arrays[name] = np.rint(array / scales.astype(np.float32).clip(1e-9)).clip(-127, 127).astype(np.int8)
        else:
            self.arrays[name] = array.astype(np.float16 if self.smallest else np.float32)

    def vocabulary(self, name: str, vocabulary: Vocabulary) -> Any:
        self.entries.append(vocabulary.entries.with_columns(table=pl.lit(name)))
        return vocabulary.templates

    def stage(self, stage: Reconstruction) -> dict[str, Any]:
        prefix, self.stages = f"{self.stages}.", self.stages + 1
        for name, array in stage.weights.items():
            self.array(prefix + name, array)
        return {
            "parts": [pack_part(part) for part in (stage.encoder, *stage.decoders)],
            "tables": {name: self.vocabulary(prefix + name, own) for name, own in stage.vocabularies.items()},
        }

    def files(self) -> dict[str, bytes]:
        tables = self.tables | ({"features": pl.concat(self.entries)} if self.entries else {})
        files = {f"{self.folder}/{name}.parquet": parquet(t, smallest=self.smallest) for name, t in tables.items()}
        # safetensors writes an array that is not contiguous wrongly, without an error.
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        return files | {f"{self.folder}/weights.safetensors": safetensors.numpy.save(arrays)}


class Unpacker:
    """Reads what a `Packer` wrote, stages in the same order. `own` has the user's own parts, by name."""

    def __init__(self, folder: str, read: Callable[[str], bytes], own: Mapping[str, Part]) -> None:
        self.folder, self.read, self.own, self.stages = folder, read, own, 0
        self.table = cache(lambda name: pl.read_parquet(read(f"{folder}/{name}.parquet")))

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return safetensors.numpy.load(self.read(f"{self.folder}/weights.safetensors"))

    def scan(self, name: str) -> pl.LazyFrame:
        return pl.scan_parquet(self.read(f"{self.folder}/{name}.parquet"))

    def array(self, name: str) -> np.ndarray:
        array = self.arrays[name].astype(np.float32, copy=False)
        return array * self.arrays[name + SCALES] if name + SCALES in self.arrays else array

    def vocabulary(self, name: str, templates: Any) -> Vocabulary:
        return Vocabulary(tuples(templates), self.table("features").filter(pl.col("table") == name).drop("table"))

    def stage(self, entry: Mapping[str, Any]) -> Reconstruction:
        prefix, self.stages = f"{self.stages}.", self.stages + 1
        encoder, *decoders = map(self.part, entry["parts"])
        vocabularies = {name: self.vocabulary(prefix + name, own) for name, own in entry["tables"].items()}
        names = [name for name in self.arrays if name.startswith(prefix) and not name.endswith(SCALES)]
        weights = {name.removeprefix(prefix): self.array(name) for name in names}
        return Reconstruction(encoder, tuple(decoders), vocabularies, weights)

    def part(self, entry: Mapping[str, Any]) -> Any:
        if entry["options"] is not None:
            return BUILT_IN[entry["name"]](**{name: tuples(value) for name, value in entry["options"].items()})
        if entry["name"] not in self.own:
            raise CaseframeError(
                f"These {self.folder} were learnt with a part of your own, {entry['name']}, and a model holds no code. "
                f"Open it from Python: caseframe.load(folder, parts=[{entry['name']}()])."
            )
        return self.own[entry["name"]]


def pack_part(part: Part) -> dict[str, Any]:
    """A model holds no code, so of a user's own part only the name is kept."""
    name = type(part).__name__
    return {"name": name, "options": asdict(part) if BUILT_IN.get(name) is type(part) else None}  # type: ignore[call-overload]


def tuples(value: Any) -> Any:
    return tuple(map(tuples, value)) if isinstance(value, list) else value

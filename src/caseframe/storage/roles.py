"""The files of a model of roles."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import polars as pl
import safetensors.numpy

from caseframe.errors import CaseframeError
from caseframe.learning.features import ENTRY_SCHEMA, Vocabulary
from caseframe.learning.parts import LogLinear, Part, Prototypes
from caseframe.learning.reconstruction import Reconstruction
from caseframe.roles.labellers import Labeller, Layer, Lookup
from caseframe.roles.model import Roles
from caseframe.roles.settings import RoleSettings
from caseframe.roles.summary import Summary
from caseframe.storage.folders import parquet

FEATURES, SUMMARY, FORMS, MERGED = (f"roles/{name}.parquet" for name in ("features", "summary", "forms", "merged"))
WEIGHTS = "roles/weights.safetensors"
BUILT_IN: dict[str, type[Part]] = {"LogLinear": LogLinear, "Prototypes": Prototypes}


def pack_roles(model: Roles, *, smallest: bool) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Its entry in the manifest, and its files. Stages are numbered through all layers."""
    assert model.summary is not None
    tables, stages = {SUMMARY: model.summary.roles, FORMS: model.summary.forms}, list[Reconstruction]()

    def pack(labeller: Labeller) -> dict[str, Any]:
        if isinstance(labeller, Lookup):
            tables[MERGED] = labeller.merged
            return {"key": labeller.key}
        stages.extend(labeller.stages)
        described = [
            {
                "parts": [pack_part(part) for part in (stage.encoder, *stage.decoders)],
                "tables": {name: vocabulary.templates for name, vocabulary in stage.vocabularies.items()},
            }
            for stage in labeller.stages
        ]
        return {"roles": labeller.roles, "once": labeller.once, "stages": described}

    settings = {
        f.name: getattr(model.settings, f.name) for f in fields(RoleSettings) if f.name not in ("encoder", "decoders")
    }
    entry = {"settings": settings, "language": model.language, "labellers": list(map(pack, model.labellers))}
    entries = [
        vocabulary.entries.with_columns(table=pl.lit(f"{n}.{name}"))
        for n, stage in enumerate(stages)
        for name, vocabulary in stage.vocabularies.items()
    ]
    tables[FEATURES] = pl.concat([ENTRY_SCHEMA.to_frame().with_columns(table=pl.lit("")), *entries])
    kind = np.float16 if smallest else np.float32
    weights = {
        f"{n}.{name}": np.ascontiguousarray(array, kind)
        for n, stage in enumerate(stages)
        for name, array in stage.weights.items()
    }
    files = {name: parquet(table, smallest=smallest) for name, table in tables.items()}
    return entry, files | {WEIGHTS: safetensors.numpy.save(weights)}


def pack_part(part: Part) -> dict[str, Any]:
    """A model holds no code, so of a user's own part only the name is kept."""
    name = type(part).__name__
    return {"name": name, "options": asdict(part) if BUILT_IN.get(name) is type(part) else None}  # type: ignore[call-overload]


def unpack_part(entry: Mapping[str, Any], own: Mapping[str, Part]) -> Any:
    if entry["options"] is not None:
        return BUILT_IN[entry["name"]](**{name: tuples(value) for name, value in entry["options"].items()})
    if entry["name"] not in own:
        raise CaseframeError(
            f"These roles were learnt with a part of your own, {entry['name']}, and a model holds no code. "
            f"Open it from Python: caseframe.load(folder, parts=[{entry['name']}()])."
        )
    return own[entry["name"]]


def tuples(value: Any) -> Any:
    return tuple(map(tuples, value)) if isinstance(value, list) else value


def unpack_roles(entry: Mapping[str, Any], read: Callable[[str], bytes], own: Mapping[str, Part]) -> Roles:
    features, weights = pl.read_parquet(read(FEATURES)), safetensors.numpy.load(read(WEIGHTS))
    numbers = itertools.count()

    def unpack_stage(stage: Mapping[str, Any]) -> Reconstruction:
        prefix = f"{next(numbers)}."
        encoder, *decoders = (unpack_part(part, own) for part in stage["parts"])
        vocabularies = {
            name: Vocabulary(tuples(templates), features.filter(pl.col("table") == prefix + name).drop("table"))
            for name, templates in stage["tables"].items()
        }
        arrays = {
            name.removeprefix(prefix): array.astype(np.float32)
            for name, array in weights.items()
            if name.startswith(prefix)
        }
        return Reconstruction(encoder, tuple(decoders), vocabularies, arrays)

    def unpack(labeller: Mapping[str, Any]) -> Labeller:
        if "key" in labeller:
            return Lookup(tuples(labeller["key"]), pl.read_parquet(read(MERGED)))
        return Layer(tuples(labeller["roles"]), tuples(labeller["once"]), tuple(map(unpack_stage, labeller["stages"])))

    summary = Summary(pl.read_parquet(read(SUMMARY)), pl.read_parquet(read(FORMS)))
    return Roles(RoleSettings(**entry["settings"]), entry["language"], tuple(map(unpack, entry["labellers"])), summary)

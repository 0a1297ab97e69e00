"""Induced roles, frames and relations against labelled ones."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from caseframe.annotation.instances import IS_LABELLED, numbered
from caseframe.annotation.reading import each_annotation, each_table
from caseframe.annotation.tables import Annotation
from caseframe.errors import CaseframeError
from caseframe.evaluation.clusters import agreement, calibration_error
from caseframe.io.files import Inputs
from caseframe.io.opennre import no_labelled_pairs
from caseframe.io.reading import Reading
from caseframe.models.frames.model import Frames
from caseframe.models.relations.features import Reader
from caseframe.models.relations.model import Relations
from caseframe.models.roles.baselines import split_merge, syntactic_function
from caseframe.models.roles.model import Roles
from caseframe.models.srl.labellers import Labeller, apply
from caseframe.models.srl.priors import NONE, prior_layer


def accuracy(found: pl.Series, gold: pl.Series) -> float | None:
    """In percent, for a model that uses the labelled names."""
    return round(100 * int((found == gold).sum()) / len(gold), 2) or None


def results(rows: Mapping[str, Mapping[str, Any]]) -> pl.DataFrame:
    table = pl.DataFrame([{"system": system, **row} for system, row in rows.items()])
    return table.cast({pl.Null: pl.Float64})


def cluster_scores(labelled: pl.DataFrame) -> dict[str, float]:
    """In percent, from the columns `verb`, `label` and `role`. `across_verbs_b3` alone ignores the verb."""
    by_verb = agreement(labelled, ["verb", "label"], ["verb", "role"])
    scores = {name: by_verb[name] for name in ("purity", "collocation", "f1")}
    return scores | {"across_verbs_b3": agreement(labelled, ["label"], ["role"])["b3"]}


def evaluate_roles(model: Roles, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame:
    """A row for the model and one for each baseline, on the arguments of verbs in files with labelled roles."""
    files, reading = model.find_input(inputs, reading)
    marked = pl.col("label").is_not_null() & (pl.col("predicate_class") == "VERB")
    plain = numbered(pl.concat(each_table(files, reading, lambda a: a.revised(neutral=True).instances.filter(marked))))
    if plain.filter(IS_LABELLED).is_empty():
        raise CaseframeError(f"{files[0]} has no verbs with labelled roles. Give Universal Propositions or CoNLL-2009.")
    baselines: dict[str, Labeller] = {"syntax": syntactic_function(), "rule": prior_layer(NONE)}
    baselines["split-merge"] = split_merge(plain)
    systems = {"model": pl.concat(each_table(files, reading, model.label_instances))}
    systems |= {name: apply([labeller], plain) for name, labeller in baselines.items()}
    systems = {name: table.filter(marked, IS_LABELLED) for name, table in systems.items()}

    def row(table: pl.DataFrame) -> dict[str, Any]:
        scores = cluster_scores(table) | {"accuracy": accuracy(table["role"], table["label"]), "arguments": len(table)}
        return scores | {"calibration_error": calibration_error(table, "confidence", "label", ["verb", "role"])}

    return results({name: row(table) for name, table in systems.items()})


def evaluate_frames(model: Frames, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame:
    """A row for the model, and one for giving each verb a frame and each dependency label a role.

    `senses_b3` is within the verbs that have several labelled frames. `roles_b3` needs frame and role to agree.
    """
    files, reading = model.find_input(inputs, reading)

    def label(annotation: Annotation) -> tuple[pl.DataFrame, pl.DataFrame]:
        uses = model.find_uses(annotation).only(IS_LABELLED & (pl.col("predicate_class") == "VERB"))
        frames = model.choose_frames(uses).with_columns(gold=uses.verbs["label"])
        return frames.with_columns(uses.verbs["verb"]), model.label_arguments(uses, frames).filter(IS_LABELLED)

    if not (found := [tables for _, tables in each_annotation(files, reading, label) if tables[0].height]):
        raise CaseframeError(f"{files[0]} has no verbs with labelled frames. Give a file with a column of frames.")
    verbs, arguments = (model.shown(pl.concat(tables)) for tables in zip(*found, strict=True))
    ambiguous = verbs.filter(pl.col("gold").n_unique().over("verb") > 1)

    def row(frame: str, role: str) -> dict[str, Any]:
        return {
            **{name: agreement(verbs, ["gold"], [frame])[name] for name in ("b3", "f1")},
            "senses_b3": agreement(ambiguous, ["verb", "gold"], [*{"verb", frame}])["b3"] if len(ambiguous) else None,
            "roles_b3": agreement(arguments, ["gold", "label"], [frame, role])["b3"] if len(arguments) else None,
            "accuracy": accuracy(verbs[frame], verbs["gold"]),
            "frames": verbs[frame].n_unique(),
            "uses": verbs.height,
            "calibration_error": calibration_error(verbs, "frame_confidence", "gold", ["verb", "frame"])
            if frame == "frame"
            else None,
        }

    return results({"model": row("frame", "role"), "lemma": row("verb", "relation")})


def evaluate_relations(model: Relations, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame:
    """A row for the model and one for the pair of entity types, on the pairs that have a `relation`."""
    files, reading = model.find_input(inputs, reading)

    def label(annotation: Annotation) -> pl.DataFrame:
        reader = Reader(annotation.pairs, annotation.tokens)
        table = model.label_pairs(annotation).with_columns(types=reader.types("head") + " " + reader.types("tail"))
        return table.drop_nulls("label")

    if (table := pl.concat(each_table(files, reading, label, marked=False))).is_empty():
        raise no_labelled_pairs(files[0])

    def row(column: str) -> dict[str, Any]:
        scores, found = agreement(table, ["label"], [column]), table[column]
        sizes = {"accuracy": accuracy(found, table["label"]), "clusters": found.n_unique(), "pairs": table.height}
        return {name: scores[name] for name in ("b3", "v_measure", "ari")} | sizes

    return results({"model": row("cluster"), "types": row("types")})

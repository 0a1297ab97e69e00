"""Induced roles against labelled ones, scored verb by verb."""

import polars as pl

from caseframe.annotation.instances import IS_LABELLED, find_instances, in_turn, numbered
from caseframe.errors import CaseframeError
from caseframe.evaluation.clusters import agreement
from caseframe.io.chunks import read_chunks
from caseframe.io.files import Inputs
from caseframe.io.inputs import find_files
from caseframe.io.jobs import map_chunks
from caseframe.io.reading import Reading
from caseframe.models.roles.baselines import split_merge, syntactic_function
from caseframe.models.roles.model import Roles
from caseframe.models.srl.labellers import apply
from caseframe.models.srl.priors import NONE, prior_layer


def cluster_scores(labelled: pl.DataFrame) -> dict[str, float]:
    """In percent, from the columns `verb`, `label` and `role`. `across_verbs_b3` alone ignores the verb."""
    by_verb = agreement(labelled, ["verb", "label"], ["verb", "role"])
    scores = {name: by_verb[name] for name in ("purity", "collocation", "f1")}
    return scores | {"across_verbs_b3": agreement(labelled, ["label"], ["role"])["b3"]}


def evaluate_roles(model: Roles, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame:
    """A row for the model and one for each baseline, on the arguments of verbs in files with labelled roles.

    `accuracy` is given for a model that uses the files' own names of roles.
    """
    reading = reading or Reading()
    files = find_files(inputs, reading)

    def arguments(*, neutral: bool) -> pl.DataFrame:
        marked = (chunk for chunk in read_chunks(files, reading) if "marks" in chunk[0].columns)
        tables = map_chunks(
            marked, reading, lambda _, parsed: find_instances(parsed, reading.language, neutral=neutral)
        )
        return numbered(in_turn(tables).filter(pl.col("predicate_class") == "VERB"))

    neutral = arguments(neutral=True)
    if neutral.filter(IS_LABELLED).is_empty():
        raise CaseframeError(f"{files[0]} has no verbs with labelled roles. Give Universal Propositions or CoNLL-2009.")
    systems = {
        "model": model.shown(
            apply(model.labellers, neutral if model.settings.priors == NONE else arguments(neutral=False))
        ),
        "syntax": apply([syntactic_function()], neutral),
        "rule": apply([prior_layer(NONE)], neutral),
        "split-merge": apply([split_merge(neutral)], neutral),
    }
    rows = []
    for name, table in systems.items():
        table = table.filter(IS_LABELLED)
        right = int((table["role"] == table["label"]).sum())
        accuracy = round(100 * right / table.height, 2) if right else None
        rows.append({"system": name, **cluster_scores(table), "accuracy": accuracy, "arguments": table.height})
    return pl.DataFrame(rows, schema_overrides={"accuracy": pl.Float64})

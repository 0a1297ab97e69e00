"""Induced frames against labelled ones."""

import polars as pl

from caseframe.annotation.instances import IS_LABELLED
from caseframe.errors import CaseframeError
from caseframe.evaluation.clusters import agreement
from caseframe.io.chunks import Chunk, read_chunks
from caseframe.io.files import Inputs
from caseframe.io.inputs import find_files
from caseframe.io.jobs import map_chunks
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed
from caseframe.models.frames.model import Frames


def evaluate_frames(model: Frames, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame:
    """A row for the model, and one for giving each verb a frame and each dependency label a role.

    `senses_b3` is within the verbs that have several labelled frames. `roles_b3` needs frame and role to agree.
    """
    reading = reading or Reading()
    files = find_files(inputs, reading)

    def label(_: Chunk, parsed: Parsed) -> tuple[pl.DataFrame, pl.DataFrame]:
        uses = model.find_uses(parsed, reading.language).only(IS_LABELLED & (pl.col("predicate_class") == "VERB"))
        frames = model.choose_frames(uses).with_columns(gold=uses.verbs["label"])
        return frames.with_columns(uses.verbs["verb"]), model.label_arguments(uses, frames).filter(IS_LABELLED)

    marked = (chunk for chunk in read_chunks(files, reading) if "marks" in chunk[0].columns)
    results = [result for result in map_chunks(marked, reading, label) if result[0].height]
    if not results:
        raise CaseframeError(f"{files[0]} has no verbs with labelled frames. Give a file with a column of frames.")
    verbs, arguments = (model.shown(pl.concat(tables)) for tables in zip(*results, strict=True))
    ambiguous, rows = verbs.filter(pl.col("gold").n_unique().over("verb") > 1), []
    for system, (frame, role) in {"model": ("frame", "role"), "lemma": ("verb", "relation")}.items():
        scores, right = agreement(verbs, ["gold"], [frame]), int((verbs[frame] == verbs["gold"]).sum())
        senses = agreement(ambiguous, ["verb", "gold"], list({"verb", frame}))["b3"] if ambiguous.height else None
        roles = agreement(arguments, ["gold", "label"], [frame, role])["b3"] if arguments.height else None
        accuracy = round(100 * right / verbs.height, 2) if right else None
        rows.append(
            (system, scores["b3"], scores["f1"], senses, roles, accuracy, verbs[frame].n_unique(), verbs.height)
        )
    measures = dict.fromkeys(("b3", "f1", "senses_b3", "roles_b3", "accuracy"), pl.Float64())
    schema = {"system": pl.String(), **measures, "frames": pl.Int64(), "uses": pl.Int64()}
    return pl.DataFrame(rows, schema=schema, orient="row")

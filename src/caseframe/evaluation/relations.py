"""Induced relations against labelled ones."""

import polars as pl

from caseframe.annotation.pairs import find_pairs
from caseframe.errors import CaseframeError
from caseframe.evaluation.clusters import agreement
from caseframe.io.chunks import Chunk
from caseframe.io.files import Inputs
from caseframe.io.inputs import find_files
from caseframe.io.jobs import each_chunk
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed
from caseframe.models.relations.features import Reader
from caseframe.models.relations.model import Relations


def evaluate_relations(model: Relations, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame:
    """A row for the model and one for the pair of entity types, on the pairs that have a `relation`."""
    files = find_files(inputs, model.parsing(reading))

    def label(_: Chunk, parsed: Parsed) -> pl.DataFrame:
        pairs = find_pairs(parsed, (reading or Reading()).language, links=False).only(pl.col("label").is_not_null())
        reader = Reader(pairs)
        return model.label_pairs(pairs).select(
            "label", model="cluster", types=reader.types("head") + " " + reader.types("tail")
        )

    table = pl.concat(table for _, table in each_chunk(files, model.parsing(reading), label))
    if table.is_empty():
        raise CaseframeError(
            f'{files[0]} has no labelled pairs. Give JSON Lines with "token", "h", "t" and "relation".'
        )
    rows = []
    for system in ("model", "types"):
        scores, right = agreement(table, ["label"], [system]), int((table[system] == table["label"]).sum())
        scores = {name: scores[name] for name in ("b3", "v_measure", "ari")}
        accuracy = round(100 * right / table.height, 2) if right else None
        rows.append(
            {
                "system": system,
                **scores,
                "accuracy": accuracy,
                "clusters": table[system].n_unique(),
                "pairs": table.height,
            }
        )
    return pl.DataFrame(rows, schema_overrides={"accuracy": pl.Float64})

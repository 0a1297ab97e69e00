"""The files of a model of relations."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from scipy import sparse

from caseframe.models.packing import Packer, Unpacker, pack_settings
from caseframe.models.relations.baselines import Table
from caseframe.models.relations.embedding import Embedding
from caseframe.models.relations.mixture import Decoding, Mixture
from caseframe.models.relations.model import Labeller, Relations
from caseframe.models.relations.networks import Network
from caseframe.models.relations.settings import RelationSettings


def pack(model: Relations, packer: Packer) -> dict[str, Any]:
    packer.tables |= {"summary": model.summary, "patterns": model.patterns}
    if model.embedding is not None:
        packer.array("centres", model.embedding.centres)
        packer.array("axes", model.embedding.axes)
    return {
        "settings": pack_settings(model.settings),
        "language": model.language,
        "labeller": pack_labeller(model.labeller, packer),
        "embedding": model.embedding and model.embedding.source,
    }


def pack_labeller(labeller: Labeller, packer: Packer) -> dict[str, Any]:
    if isinstance(labeller, Table):
        packer.tables["table"] = labeller.rows
        return {"key": labeller.key}
    if isinstance(labeller, Network):
        return {"stage": packer.stage(labeller.encoder), "relations": labeller.relations}
    counts, decoding = labeller.counts.tocoo(), labeller.decoding
    packer.tables["counts"] = pl.DataFrame({"entry": counts.row, "relation": counts.col, "count": counts.data})
    packer.array("bias", labeller.bias)
    packer.array("slopes", labeller.slopes)
    templates = packer.vocabulary("fields", decoding.vocabulary)
    return {"templates": templates, "weights": dict(decoding.weights), "smoothing": decoding.smoothing}


def unpack_labeller(entry: Mapping[str, Any], files: Unpacker) -> Labeller:
    if "key" in entry:
        return Table(entry["key"], files.table("table"))
    if "stage" in entry:
        return Network(files.stage(entry["stage"]), tuple(entry["relations"]))
    decoding = Decoding(files.vocabulary("fields", entry["templates"]), entry["weights"], entry["smoothing"])
    (rows, columns, values), bias = (column.to_numpy() for column in files.table("counts")), files.array("bias")
    counts = sparse.csr_array((values, (rows, columns)), (decoding.vocabulary.entries.height, len(bias)))
    return Mixture(decoding, counts, bias, files.array("slopes"))


def unpack(entry: Mapping[str, Any], files: Unpacker) -> Relations:
    embedding = entry["embedding"] and Embedding(entry["embedding"], files.array("centres"), files.array("axes"))
    settings, labeller = RelationSettings(**entry["settings"]), unpack_labeller(entry["labeller"], files)
    return Relations(settings, entry["language"], labeller, embedding, files.table("summary"), files.table("patterns"))

"""From labelled pairs to facts, each once with all its sources, as a table or a graph."""

import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from caseframe.annotation.pairs import CIRCUMSTANCES
from caseframe.io.opennre import SIDES
from caseframe.io.replacing import replacing
from caseframe.models.relations.summary import SPANS

# However often one source repeats a fact, it may be the same slip each time.
SURE = 0.9
STANCE = ("stance", "negated")
ENTITY_COLUMNS = [f"{side}_{name}" for side in SIDES for name in ("entity", "type")]
GRAPHML = ".graphml"
NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
XML_TYPES: dict[object, str] = {pl.Boolean: "boolean", pl.Float64: "double", pl.UInt32: "int"}


def gather_facts(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """A fact's confidence is the noisy-OR over its sentences. It comes with the best of them."""
    about = ("source", "line", "document", "phrase", "text", *SPANS)
    rows = pl.concat(table.drop_nulls("cluster") for table in tables).rename({"cluster": "relation"})
    place = pl.format("{}:{}", "source", "line")
    place = (
        pl.when(pl.col("document").str.starts_with(pl.col("source")))
        .then(place)
        .otherwise(pl.format("{} ({})", place, "document"))
    )
    rows = rows.with_columns(sources=place).sort(
        -pl.col("confidence"), pl.col("text").str.len_chars(), maintain_order=True
    )
    key = ["head_entity", "relation", "tail_entity", *(name for name in STANCE if name in rows)]
    noisy_or = 1 - (1 - SURE * pl.col("confidence")).product()
    facts = rows.group_by(key, maintain_order=True).agg(
        noisy_or.round(3).alias("confidence"),
        pl.len().alias("count"),
        pl.col(about).first(),
        pl.col(CIRCUMSTANCES).drop_nulls().first(),
        pl.col("sources").unique(maintain_order=True).str.join("; "),
    )
    entities = entities_of(rows)
    for side in SIDES:
        own = entities.rename({"entity": f"{side}_entity", "name": side, "type": f"{side}_type"})
        facts = facts.join(own, on=f"{side}_entity", maintain_order="left")
    facts = facts.select(
        "head", "relation", "tail", *key[3:], "confidence", "count", *about, *CIRCUMSTANCES, *ENTITY_COLUMNS, "sources"
    )
    return facts.sort("confidence", "count", descending=True, maintain_order=True)


def entities_of(rows: pl.DataFrame) -> pl.DataFrame:
    """Each `entity` once, with the fullest `name` that any document gives it, and its commonest `type`."""
    sides = pl.concat(rows.select(entity=f"{side}_entity", name=side, type=f"{side}_type") for side in SIDES)
    names = pl.col("name").sort_by(-pl.col("name").str.len_chars().cast(pl.Int64), "name").first()
    return sides.group_by("entity", maintain_order=True).agg(names, pl.col("type").drop_nulls().mode().min())


def write_graph(facts: pl.DataFrame, path: Path) -> None:
    """GraphML, with a node for each entity and an edge for each fact. Gephi shows `label`, and draws by `weight`."""
    nodes = entities_of(facts).rename({"name": "label"})
    edges = facts.drop(*SIDES, "head_type", "tail_type", "source", "line").with_columns(
        label="relation", weight=pl.col("count").cast(pl.Float64)
    )
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    parts = ("node", nodes, {"id": "entity"}), ("edge", edges, {"source": "head_entity", "target": "tail_entity"})
    for tag, table, ends in parts:
        for name, kind in table.drop(ends.values()).schema.items():
            about = {"id": f"{tag}_{name}", "for": tag, "attr.name": name, "attr.type": XML_TYPES.get(kind, "string")}
            ElementTree.SubElement(root, "key", about)
    graph = ElementTree.SubElement(root, "graph", edgedefault="directed")
    for tag, table, ends in parts:
        for number, row in enumerate(table.iter_rows(named=True)):
            named = {"id": f"fact{number}"} | {name: xml_text(row.pop(column)) for name, column in ends.items()}
            element = ElementTree.SubElement(graph, tag, named)
            for name, value in row.items():
                if value is not None:
                    ElementTree.SubElement(element, "data", key=f"{tag}_{name}").text = xml_text(value)
    ElementTree.indent(root)
    with replacing(path) as file:
        ElementTree.ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)


def xml_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else NOT_XML.sub("\ufffd", str(value))

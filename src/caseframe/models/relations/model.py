"""A trained model of relations, and its queries."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, overload

import numpy as np
import polars as pl

from caseframe.annotation.events import HAPPENED
from caseframe.annotation.pairs import CIRCUMSTANCES, IS_NAMED
from caseframe.annotation.reading import check_entities, each_annotation, each_table
from caseframe.annotation.tables import Annotation
from caseframe.errors import CaseframeError
from caseframe.io.files import Format, Inputs, PathLike
from caseframe.io.inputs import Files
from caseframe.io.opennre import SIDES
from caseframe.io.output import check_output, write_table
from caseframe.io.quoting import spell_sentences
from caseframe.io.reading import Reading
from caseframe.io.sentences import Piece
from caseframe.io.spelling import suggestion
from caseframe.io.tables import free_name
from caseframe.learning.arrays import best
from caseframe.learning.sources import allowed
from caseframe.models.labelling import Labelling
from caseframe.models.packing import Packer, Unpacker
from caseframe.models.relations.baselines import Table
from caseframe.models.relations.embedding import Embedding, read_pairs
from caseframe.models.relations.facts import GRAPHML, STANCE, gather_facts, write_graph
from caseframe.models.relations.features import read_fields
from caseframe.models.relations.mixture import Mixture
from caseframe.models.relations.networks import Network
from caseframe.models.relations.patterns import match_patterns
from caseframe.models.relations.phrases import GENITIVES
from caseframe.models.relations.settings import RelationSettings
from caseframe.models.relations.summary import SPANS

PairLabeller = Mixture | Network | Table
PARTS = ("", "_type", "_start", "_end", "_entity")
COLUMNS = "document sentence head cluster tail confidence phrase head_type tail_type text source line".split()


@dataclass(frozen=True, eq=False)
class Relations(Labelling):
    """`labeller` labels given pairs, with vectors from any `embedding`. `patterns` labels pairs that were found.

    `summary` has a row for each relation. A pair's `cluster` is its relation, or null if it has none.
    """

    own_format = Format.JSON_LINES
    reads_entities = True
    settings: RelationSettings
    labeller: PairLabeller = field(repr=False)
    embedding: Embedding | None = field(repr=False)
    summary: pl.DataFrame = field(repr=False)
    patterns: pl.DataFrame = field(repr=False)

    def by_patterns(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The `relation` that each pair's phrase states, the `confidence`, and whether to `swap` its entities."""
        found = match_patterns(pairs, self.patterns).with_columns(pairs["flipped"])
        swap = (pl.col("reversed") != pl.col("flipped")).fill_null(False)
        return found.select("confidence", relation=self.summary["relation"].gather(found["cluster"]), swap=swap)

    def label_pairs(self, text: Annotation) -> pl.DataFrame:
        """With a `cluster` and a `confidence`. A given pair always has a cluster, and is never swapped."""
        pairs = text.pairs.filter(IS_NAMED)
        table = pairs.hstack(self.by_patterns(pairs)).rename({"relation": "cluster"})
        swap = pl.col("swap") & ~pl.col("given")
        table = table.with_columns(
            pl.when(swap).then(f"{other}{part}").otherwise(f"{side}{part}").alias(f"{side}{part}")
            for side, other in (SIDES, SIDES[::-1])
            for part in PARTS
        )
        if len(given := pairs.filter("given")):
            vectors = np.zeros((len(given), 0), np.float32)
            if self.embedding is not None:
                vectors = self.embedding.project(read_pairs(allowed(self.embedding.source), given, text.tokens))
            posteriors = self.labeller.posteriors(read_fields(given, text.tokens), vectors)
            rows = table["given"].arg_true()
            table = table.with_columns(
                table["cluster"].scatter(rows, self.summary["relation"].gather(posteriors.argmax(1))),
                table["confidence"].scatter(rows, posteriors.max(1).astype(float).round(4)),
            )
        return table

    def table(self, annotation: Annotation, all_stances: bool = False) -> pl.DataFrame:
        text = annotation.only(annotation.pairs.filter(IS_NAMED)["sentence"])
        table = self.label_pairs(text).join(text.sentences, on="sentence", maintain_order="left")
        table = table if all_stances else table.filter(HAPPENED)
        table = table.with_columns(phrase="link", text=spell_sentences(text.tokens, table))
        return table.select(*COLUMNS, *SPANS[1:], *STANCE * all_stances, *CIRCUMSTANCES, "head_entity", "tail_entity")

    def parsing(self, reading: Reading | None) -> Reading:
        return replace(super().parsing(reading), entities=True)

    def find_input(self, inputs: Inputs, reading: Reading | None) -> tuple[Files, Reading]:
        files, reading = super().find_input(inputs, reading)
        check_entities(files)
        return files, reading

    def own_lines(self, files: Files, reading: Reading) -> Iterator[str]:
        results = each_annotation(files, reading, lambda own: (own.chunk, self.table(own)), marked=False, entities=True)
        for first, (chunk, table) in results:
            yield from json_lines(chunk, table.with_columns(pl.col("sentence") + first))

    @overload
    def facts(
        self, inputs: Inputs | None = None, *, reading: Reading | None = None, all_stances: bool = False
    ) -> pl.DataFrame: ...
    @overload
    def facts(
        self,
        inputs: Inputs | None = None,
        *,
        output: PathLike,
        reading: Reading | None = None,
        all_stances: bool = False,
    ) -> None: ...
    def facts(
        self,
        inputs: Inputs | None = None,
        *,
        output: PathLike | None = None,
        reading: Reading | None = None,
        all_stances: bool = False,
    ) -> pl.DataFrame | None:
        """Each `head`, `relation` and `tail` once, the surest first: those of some files, or of the model's corpus.

        With `all_stances`, what is negated, denied, agreed or only possible is listed too, in rows of its own.
        `output` is a table, or a graph if it ends in .graphml.
        """
        files, reading = (None, self.parsing(reading)) if inputs is None else self.find_input(inputs, reading)
        check_output(target := None if output is None else Path(output), files.paths if files else (), also=(GRAPHML,))
        facts = self.located_facts(files, reading, all_stances).drop(SPANS)
        if target is None:
            return facts
        (write_graph if target.suffix.lower() == GRAPHML else write_table)(facts, target)
        return None

    def located_facts(
        self, files: Files | None = None, reading: Reading | None = None, all_stances: bool = False
    ) -> pl.DataFrame:
        """With the `SPANS` of each one's example."""
        if (text := files or self.corpus) is None:
            raise CaseframeError("This model is kept without its corpus. Name the files to take facts from.")
        work = partial(self.table, all_stances=all_stances)
        return gather_facts(each_table(text, self.parsing(reading), work, marked=False, entities=True))

    def show(self, name: str | None = None, *, top: int | None = 20) -> pl.DataFrame:
        """The largest relations, or those with `name` in their names or phrases, with their types and pairs.

        If the model has its corpus, an `example` follows, with the [head] and the {tail} marked.
        """
        rows = self.summary
        if name is not None:
            found = pl.col("relation", "phrases").str.to_lowercase().str.contains(name.strip().lower(), literal=True)
            if (rows := rows.filter(pl.any_horizontal(found))).is_empty():
                remedy = suggestion(name, self.summary["relation"], "Leave it out to list them.")
                raise CaseframeError(f"No relation has '{name}' in its name or phrases. {remedy}")
        rows = rows[best(rows["count"].to_numpy(), top)]
        if self.corpus is None:
            return rows.drop(SPANS)
        edges = rows.with_columns(pl.col("head_start", "tail_start") + 1)
        marks = {"head_start": ("[", ""), "head_end": ("", "]"), "tail_start": ("{", ""), "tail_end": ("", "}")}
        examples = spell_sentences(self.corpus.tokens_of(rows["sentence"]), edges, marks)
        return rows.drop(SPANS).with_columns(example=examples)

    def pack(self, packer: Packer) -> dict[str, Any]:
        packer.tables |= {"summary": self.summary, "patterns": self.patterns}
        for name in ("centres", "axes") if self.embedding else ():
            packer.array(name, getattr(self.embedding, name))
        source = self.embedding and self.embedding.source
        return {"language": self.language, "labeller": self.labeller.pack(packer), "embedding": source}

    @classmethod
    def unpack(cls, entry: Mapping[str, Any], files: Unpacker) -> Self:
        labeller: PairLabeller
        if "key" in (own := entry["labeller"]):
            labeller = Table(own["key"], files.table("table"))
        elif "stage" in own:
            labeller = Network(files.stage(own["stage"]), tuple(own["relations"]))
        else:
            labeller = Mixture.unpack(own, files)
        embedding = entry["embedding"] and Embedding(entry["embedding"], files.array("centres"), files.array("axes"))
        patterns = files.table("patterns")
        if "trigger" not in patterns:  # Format 1 has none.
            noun = pl.col("link").str.contains(rf" (?:{'|'.join(GENITIVES)})$")
            patterns = patterns.with_columns(trigger=pl.when(noun).then(pl.lit("NOUN")).otherwise(pl.lit("VERB")))
        tables = files.table("summary"), patterns
        return cls(RelationSettings(**entry["settings"]), labeller, embedding, *tables, language=entry["language"])


def json_lines(chunk: Sequence[Piece], table: pl.DataFrame) -> Iterator[str]:
    records = {(piece.source, piece.line): piece.original for piece in chunk if piece.original}
    for row in table.iter_rows(named=True):
        if (record := records.get((row["source"], row["line"]))) is None:
            yield json.dumps(row, ensure_ascii=False) + "\n"
        else:
            taken = list(json.loads(record)) if "cluster" in record.lower() or "confidence" in record.lower() else []
            added = {free_name(name, taken): row[name] for name in ("cluster", "confidence")}
            yield f"{record.strip()[:-1]}, {json.dumps(added, ensure_ascii=False)[1:]}\n"

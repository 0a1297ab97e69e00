"""A trained model of relations, and its queries."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import overload

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.pairs import SIDES, Pairs, find_pairs
from caseframe.errors import CaseframeError
from caseframe.io.chunks import Chunk
from caseframe.io.files import Format, Inputs, PathLike
from caseframe.io.inputs import Files, find_files
from caseframe.io.jobs import each_chunk, parse_text
from caseframe.io.output import check_output, write_tables
from caseframe.io.reading import Reading
from caseframe.io.replacing import replacing
from caseframe.io.sentences import Parsed, spell_sentences
from caseframe.io.tables import free_name
from caseframe.learning.sources import allowed
from caseframe.models.preferences.lexicon import near_spellings
from caseframe.models.preferences.model import best
from caseframe.models.relations.baselines import Table
from caseframe.models.relations.embedding import Embedding, read_pairs
from caseframe.models.relations.features import read_fields
from caseframe.models.relations.mixture import Mixture
from caseframe.models.relations.networks import Network
from caseframe.models.relations.phrases import PATTERN
from caseframe.models.relations.settings import RelationSettings
from caseframe.models.relations.summary import EXAMPLE

Labeller = Mixture | Network | Table
# A pair that was found has no relation below this confidence: its entities are of unusual types.
MIN_CONFIDENCE = 0.5
# However often one source repeats a fact, it may be the same slip each time.
SURE = 0.9
PARTS = ("", "_type", "_start", "_end")
COLUMNS = (
    *("document", "sentence", "head", "cluster", "tail", "confidence", "phrase", "head_type", "tail_type"),
    *("text", "source", "line", *EXAMPLE[1:]),
)


@dataclass(frozen=True, eq=False)
class Relations:
    """`labeller` labels given pairs, with vectors from any `embedding`. `patterns` labels pairs that were found.

    `summary` has a row for each relation. `corpus` supplies the examples of `show`, and the `facts`.
    """

    settings: RelationSettings
    language: str | None
    labeller: Labeller = field(repr=False)
    embedding: Embedding | None = field(repr=False)
    summary: pl.DataFrame = field(repr=False)
    patterns: pl.DataFrame = field(repr=False)
    corpus: Corpus | None = None

    def by_patterns(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The `relation` that each pair's phrase states, the `confidence`, and whether to `swap` its entities."""
        known = self.patterns.filter(pl.col("confidence") >= MIN_CONFIDENCE)
        found = pairs.join(known, on=[*PATTERN, "linked_types"], how="left", maintain_order="left")
        swap = (pl.col("reversed") != pl.col("flipped")).fill_null(False)
        return found.select("confidence", relation=self.summary["relation"].gather(found["cluster"]), swap=swap)

    def label_pairs(self, pairs: Pairs) -> pl.DataFrame:
        """With a `cluster` and a `confidence`. A given pair always has a cluster, and is never swapped."""
        table = pairs.table.hstack(self.by_patterns(pairs.table)).rename({"relation": "cluster"})
        swap = pl.col("swap") & ~pl.col("given")
        table = table.with_columns(
            pl.when(swap).then(f"{other}{part}").otherwise(f"{side}{part}").alias(f"{side}{part}")
            for side, other in (SIDES, SIDES[::-1])
            for part in PARTS
        )
        if len(given := pairs.only(pl.col("given"))):
            vectors = np.zeros((len(given), 0), np.float32)
            if self.embedding is not None:
                vectors = self.embedding.project(read_pairs(allowed(self.embedding.source), given))
            posteriors, rows = self.labeller.posteriors(read_fields(given), vectors), table["given"].arg_true()
            table = table.with_columns(
                table["cluster"].scatter(rows, self.summary["relation"].gather(posteriors.argmax(1))),
                table["confidence"].scatter(rows, posteriors.max(1).astype(float).round(4)),
            )
        return table

    def table(self, parsed: Parsed, language: str | None) -> pl.DataFrame:
        table = self.label_pairs(find_pairs(parsed, language, links=False))
        table = table.join(parsed.sentences, on="sentence", maintain_order="left")
        return table.with_columns(phrase="link", text=spell_sentences(parsed.tokens, table)).select(COLUMNS)

    def parsing(self, reading: Reading | None) -> Reading:
        return replace((reading or Reading()).or_language(self.language), entities=True)

    def label(self, text: str, *, reading: Reading | None = None) -> pl.DataFrame:
        """A row for each pair of linked entities in a text. Its `cluster` is its relation, or null if it has none."""
        return self.table(parse_text(text, self.parsing(reading)), (reading or Reading()).language)

    def tables(self, files: Files, reading: Reading | None) -> Iterator[tuple[Chunk, pl.DataFrame]]:
        language, before = (reading or Reading()).language, 0
        for parsed, (chunk, table) in each_chunk(
            files, self.parsing(reading), lambda c, p: (c, self.table(p, language))
        ):
            yield chunk, table.with_columns(pl.col("sentence") + before)
            before += parsed.sentences.height

    @overload
    def label_files(self, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame: ...
    @overload
    def label_files(self, inputs: Inputs, output: PathLike, *, reading: Reading | None = None) -> None: ...
    def label_files(
        self, inputs: Inputs, output: PathLike | None = None, *, reading: Reading | None = None
    ) -> pl.DataFrame | None:
        """The same table for files, or written to `output`. In JSON Lines, a record that gave a pair stays whole."""
        files, target = find_files(inputs, self.parsing(reading)), None if output is None else Path(output)
        check_output(target, files.paths, also=Format.JSON_LINES.value)
        if target is None or target.suffix.lower() not in Format.JSON_LINES.value:
            return write_tables((table for _, table in self.tables(files, reading)), target)
        with replacing(target) as file:
            for chunk, table in self.tables(files, reading):
                file.writelines(map(str.encode, json_lines(chunk, table)))
        return None

    def facts(self, inputs: Inputs | None = None, *, reading: Reading | None = None) -> pl.DataFrame:
        """Each `head`, `relation` and `tail` once, the surest first: those of some files, or of the model's corpus."""
        return self.located_facts(inputs, reading).drop(EXAMPLE)

    def located_facts(self, inputs: Inputs | None = None, reading: Reading | None = None) -> pl.DataFrame:
        """With the `EXAMPLE` of each."""
        if inputs is not None:
            files = find_files(inputs, self.parsing(reading))
            return gather_facts(table for _, table in self.tables(files, reading))
        if self.corpus is None:
            raise CaseframeError("This model is kept without its corpus. Name the files to take facts from.")
        return gather_facts(self.table(parsed, None) for parsed in self.corpus.parsed())

    def show(self, name: str | None = None, *, top: int | None = 20) -> pl.DataFrame:
        """The largest relations, or those with `name` in their names or phrases, with their types and pairs.

        If the model has its corpus, an `example` follows, with the [head] and the {tail} marked.
        """
        rows = self.summary
        if name is not None:
            rows = rows.filter(
                pl.any_horizontal(
                    pl.col("relation", "phrases").str.to_lowercase().str.contains(name.strip().lower(), literal=True)
                )
            )
            if rows.is_empty():
                near = near_spellings(name, self.summary["relation"])
                remedy = f"Did you mean {', '.join(near)}?" if near else "Leave it out to list them."
                raise CaseframeError(f"No relation has '{name}' in its name or phrases. {remedy}")
        rows = rows[best(rows["count"].to_numpy(), top)]
        if self.corpus is None:
            return rows.drop(EXAMPLE)
        edges = rows.with_columns(pl.col("head_start", "tail_start") + 1)
        marks = {"head_start": ("[", ""), "head_end": ("", "]"), "tail_start": ("{", ""), "tail_end": ("", "}")}
        return rows.drop(EXAMPLE).with_columns(
            example=spell_sentences(self.corpus.tokens_of(rows["sentence"]), edges, marks)
        )


def json_lines(chunk: Chunk, table: pl.DataFrame) -> Iterator[str]:
    records = {(piece.source, piece.line): piece.original for piece in chunk if piece.original}
    for row in table.iter_rows(named=True):
        if (record := records.get((row["source"], row["line"]))) is None:
            yield json.dumps(row, ensure_ascii=False) + "\n"
        else:
            taken = list(json.loads(record)) if "cluster" in record.lower() or "confidence" in record.lower() else []
            added = json.dumps(
                {free_name(name, taken): row[name] for name in ("cluster", "confidence")}, ensure_ascii=False
            )
            yield f"{record.strip()[:-1]}, {added[1:]}\n"


def gather_facts(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """A fact is doubted as much as all of its sentences together. It comes with the best of them."""
    about, key = ("source", "line", "document", "phrase", "text", *EXAMPLE), ("head", "relation", "tail")
    rows = pl.concat(
        table.drop_nulls("cluster").rename({"cluster": "relation"}).select(*key, "confidence", *about)
        for table in tables
    )
    confidence = pl.col("confidence")
    alike = rows.sort(-confidence, pl.col("text").str.len_chars(), maintain_order=True).group_by(
        key, maintain_order=True
    )
    facts = alike.agg(
        (1 - (1 - SURE * confidence).product()).round(3).alias("confidence"),
        pl.len().alias("count"),
        pl.col(about).first(),
    )
    return facts.sort("confidence", "count", descending=True, maintain_order=True)

"""A trained model of roles, and its queries."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import overload

import polars as pl

from caseframe.corpus import parser
from caseframe.corpus.chunks import Chunk, read_chunks
from caseframe.corpus.documents import PIECE_CHARACTERS, parts, whole
from caseframe.corpus.files import Format, Inputs, PathLike, find_files, no_text
from caseframe.corpus.jobs import Result, map_chunks
from caseframe.corpus.output import check_output, replacing, write_table
from caseframe.corpus.pipelines import find_pipeline
from caseframe.corpus.reading import Reading
from caseframe.corpus.sentences import Parsed, Piece
from caseframe.errors import CaseframeError
from caseframe.preferences.lexicon import near_spellings
from caseframe.preferences.model import best
from caseframe.preferences.slots import tidy
from caseframe.progress import progress
from caseframe.roles.columns import layout_of, with_roles
from caseframe.roles.instances import find_instances, numbered
from caseframe.roles.labellers import Labeller, apply
from caseframe.roles.priors import NONE
from caseframe.roles.settings import RoleSettings
from caseframe.roles.summary import EXAMPLE, Summary
from caseframe.storage.corpus import Corpus

COLUMNS = (
    *("document", "sentence", "predicate", "role", "argument", "confidence", "position"),
    *("source", "line", "predicate_token", "argument_token"),
)


@dataclass(frozen=True, eq=False)
class Roles:
    """`language` is that of the corpus, if known. `corpus` supplies the examples of `show`."""

    settings: RoleSettings
    language: str | None
    labellers: tuple[Labeller, ...] = field(repr=False)
    summary: Summary | None = field(default=None, repr=False)
    corpus: Corpus | None = None

    def label(self, text: str, *, reading: Reading | None = None) -> pl.DataFrame:
        """A row for each argument in a text, with its `role` and the `confidence` in that."""
        if not isinstance(text, str):
            raise CaseframeError("label takes a text. For files, use label_files.")
        reading = reading or Reading()
        pieces = [Piece("text", 1, part, "text", record=True) for _, part in parts(whole(text), PIECE_CHARACTERS)]
        parsed = parser.parse(pieces, find_pipeline(reading.language or self.language, reading.parser))
        return self.table(parsed, reading.language)

    @overload
    def label_files(self, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame: ...
    @overload
    def label_files(self, inputs: Inputs, output: PathLike, *, reading: Reading | None = None) -> None: ...
    def label_files(
        self, inputs: Inputs, output: PathLike | None = None, *, reading: Reading | None = None
    ) -> pl.DataFrame | None:
        """The same table for files, or written to `output`. A CoNLL-U output gets columns of roles instead."""
        paths, target = find_files(inputs), None if output is None else Path(output)
        reading = reading or Reading()
        check_output(target, paths, also=Format.CONLLU.value)
        if target is not None and target.suffix.lower() in Format.CONLLU.value:
            self.write_columns(paths, target, reading)
            return None
        with TemporaryDirectory() as scratch:
            files, sentences = list[Path](), 0
            for parsed, table in self.each_chunk(
                paths, reading, lambda _, parsed: self.table(parsed, reading.language)
            ):
                files.append(Path(scratch, f"{len(files)}.parquet"))
                table.with_columns(pl.col("sentence") + sentences).write_parquet(files[-1], compression="lz4")
                sentences += parsed.sentences.height
            rows = pl.scan_parquet(files, glob=False, hive_partitioning=False)
            if target is None:
                return rows.collect()
            write_table(rows, target)
            return None

    def write_columns(self, paths: list[Path], target: Path, reading: Reading) -> None:
        def work(chunk: Chunk, parsed: Parsed) -> tuple[tuple[str, ...], str]:
            return layout_of(chunk), with_roles(chunk, parsed, self.label_parsed(parsed, reading.language))

        layouts = set()
        with replacing(target) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            for _, (layout, text) in self.each_chunk(paths, reading, work):
                layouts.add(layout)
                if len(layouts) > 1:
                    raise CaseframeError("These files have different layouts of columns. Label each on its own.")
                file.write(text)

    def each_chunk(
        self, paths: list[Path], reading: Reading, work: Callable[[Chunk, Parsed], Result]
    ) -> Iterator[tuple[Parsed, Result]]:
        """Raw text is taken to be in the model's language."""
        parsing, tokens = replace(reading, language=reading.language or self.language), 0
        results = map_chunks(read_chunks(paths, reading), parsing, lambda chunk, p: (p, work(chunk, p)))
        with closing(results), progress("Labelling", "tokens") as bar:
            for parsed, result in results:
                tokens += parsed.tokens.height
                bar.update(parsed.tokens.height)
                yield parsed, result
        if not tokens:
            raise no_text(paths)

    def label_parsed(self, parsed: Parsed, language: str | None) -> pl.DataFrame:
        instances = find_instances(parsed, language, neutral=self.settings.priors == NONE)
        return apply(self.labellers, numbered(instances))

    def table(self, parsed: Parsed, language: str | None) -> pl.DataFrame:
        labelled = self.label_parsed(parsed, language)
        return labelled.with_columns(parsed.sentences.select("document", "source")[labelled["sentence"]]).select(
            COLUMNS
        )

    def show(self, verb: str | None = None, *, top: int | None = 20) -> pl.DataFrame:
        """A verb's commonest roles, or with no verb the corpus's, with their counts, realisations and fillers.

        If the model has its corpus, an `example` follows, with the [argument] and the *verb* marked.
        """
        assert self.summary is not None
        rows = self.summary.roles.filter(pl.col("verb") == ("" if verb is None else self.lemma(verb)))
        rows = rows[best(rows["count"].to_numpy(), top)]
        table = rows.drop("verb", *EXAMPLE)
        if self.corpus is None:
            return table
        tokens = self.corpus.scan("tokens").filter(pl.col("sentence").is_in(rows["sentence"].implode())).collect()
        return table.with_columns(
            example=pl.Series([spell(tokens, *row) for row in rows.select(EXAMPLE).rows()], dtype=pl.String)
        )

    def lemma(self, verb: str) -> str:
        assert self.summary is not None
        known, forms = self.summary.roles["verb"].unique().sort(), self.summary.forms
        typed = pl.select(tidy(pl.lit(verb))).item() or "?"
        first, space, rest = typed.lower().partition(" ")
        for lemma in (first, *forms.filter(pl.col("form") == first)["lemma"]):
            if lemma + space + rest in known:
                return lemma + space + rest
        near = near_spellings(typed, known)
        remedy = f"Did you mean {', '.join(near)}?" if near else "`roles label` works on unseen verbs too."
        raise CaseframeError(f"The model's corpus does not have the verb '{verb}'. {remedy}")


def spell(tokens: pl.DataFrame, sentence: int, predicate: int, argument: int) -> str:
    rows = tokens.filter(pl.col("sentence") == sentence).select("token", "form", "misc").rows()
    marked = {predicate: "*{}*", argument: "[{}]"}
    return "".join(
        marked.get(n, "{}").format(form) + " " * ("SpaceAfter=No" not in misc) for n, form, misc in rows
    ).strip()

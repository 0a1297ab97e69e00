"""Labelling texts and files, for roles and frames alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar, overload

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.io.chunks import Chunk
from caseframe.io.files import Format, Inputs, PathLike
from caseframe.io.inputs import Files, find_files
from caseframe.io.jobs import each_chunk, parse_text
from caseframe.io.output import check_output, write_tables
from caseframe.io.reading import Reading
from caseframe.io.replacing import replacing
from caseframe.io.sentences import Parsed
from caseframe.models.srl.columns import layout_of, with_roles


def with_names(table: pl.DataFrame, column: str, names: Mapping[str, str]) -> pl.DataFrame:
    return table.with_columns(pl.col(column).replace(dict(names))) if names and column in table else table


class Labelling(ABC):
    """`language` is that of the model's corpus, if known. Raw text is taken to be in it."""

    columns: ClassVar[tuple[str, ...]]
    language: str | None
    role_names: Mapping[str, str]

    def shown(self, table: pl.DataFrame) -> pl.DataFrame:
        """With the user's names for the induced ones."""
        return with_names(table, "role", self.role_names)

    @abstractmethod
    def label_parsed(self, parsed: Parsed, language: str | None) -> pl.DataFrame:
        """The instances of some sentences, with their labels."""

    def label(self, text: str, *, reading: Reading | None = None) -> pl.DataFrame:
        """A row for each argument in a text, with its `role` and the `confidence` in that."""
        reading = reading or Reading()
        return self.table(parse_text(text, reading.or_language(self.language)), reading.language)

    @overload
    def label_files(self, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame: ...
    @overload
    def label_files(self, inputs: Inputs, output: PathLike, *, reading: Reading | None = None) -> None: ...
    def label_files(
        self, inputs: Inputs, output: PathLike | None = None, *, reading: Reading | None = None
    ) -> pl.DataFrame | None:
        """The same table for files, or written to `output`. A CoNLL-U output gets columns of roles instead."""
        reading = reading or Reading()
        files, target = find_files(inputs, reading), None if output is None else Path(output)
        check_output(target, files.paths, also=Format.CONLLU.value)
        if target is not None and target.suffix.lower() in Format.CONLLU.value:
            self.write_columns(files, target, reading)
            return None
        return write_tables(self.tables(files, reading), target)

    def tables(self, files: Files, reading: Reading) -> Iterator[pl.DataFrame]:
        parsing, before = reading.or_language(self.language), 0
        for parsed, table in each_chunk(files, parsing, lambda _, parsed: self.table(parsed, reading.language)):
            yield table.with_columns(pl.col("sentence") + before)
            before += parsed.sentences.height

    def write_columns(self, files: Files, target: Path, reading: Reading) -> None:
        def work(chunk: Chunk, parsed: Parsed) -> tuple[tuple[str, ...], str]:
            return layout_of(chunk), with_roles(chunk, parsed, self.label_parsed(parsed, reading.language))

        layouts = set()
        with replacing(target) as file:
            for _, (layout, text) in each_chunk(files, reading.or_language(self.language), work):
                layouts.add(layout)
                if len(layouts) > 1:
                    raise CaseframeError("These files have different layouts of columns. Label each on its own.")
                file.write(text.encode())

    def table(self, parsed: Parsed, language: str | None) -> pl.DataFrame:
        labelled = self.label_parsed(parsed, language)
        return labelled.with_columns(parsed.sentences.select("document", "source")[labelled["sentence"]]).select(
            self.columns
        )

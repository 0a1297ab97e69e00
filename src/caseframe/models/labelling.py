"""Labelling texts, files and stored corpora: the same calls for roles, frames and relations."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, overload

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.reading import Text, annotate_text, each_table
from caseframe.annotation.tables import Annotation
from caseframe.io.files import Format, Inputs, PathLike
from caseframe.io.inputs import Files, find_files
from caseframe.io.output import check_output, write_tables
from caseframe.io.reading import Reading
from caseframe.io.replacing import replacing


@dataclass(frozen=True, eq=False, kw_only=True)
class Labelling(ABC):
    """`language` is that of the model's corpus, if known, and raw text is taken to be in it.

    `corpus` supplies the examples of `show`. Besides a table, a model can write files of its `own_format`.
    """

    own_format: ClassVar[Format]
    reads_entities: ClassVar[bool] = False
    language: str | None
    corpus: Corpus | None = None

    @abstractmethod
    def table(self, annotation: Annotation) -> pl.DataFrame: ...

    @abstractmethod
    def own_lines(self, files: Files, reading: Reading) -> Iterator[str]: ...

    def find_input(self, inputs: Inputs, reading: Reading | None) -> tuple[Files, Reading]:
        return find_files(inputs, reading := self.parsing(reading)), reading

    def parsing(self, reading: Reading | None) -> Reading:
        return replace(reading or Reading(), model_language=self.language)

    def tables(self, text: Text, reading: Reading) -> Iterator[pl.DataFrame]:
        return each_table(
            text, reading, self.table, marked=self.own_format is Format.CONLLU, entities=self.reads_entities
        )

    def label(self, text: str, *, reading: Reading | None = None) -> pl.DataFrame:
        """A row for each argument, or each pair of linked entities, with its label and the `confidence` in that."""
        return self.table(annotate_text(text, self.parsing(reading)))

    @overload
    def label_files(self, inputs: Inputs, *, reading: Reading | None = None) -> pl.DataFrame: ...
    @overload
    def label_files(self, inputs: Inputs, output: PathLike, *, reading: Reading | None = None) -> None: ...
    def label_files(
        self, inputs: Inputs, output: PathLike | None = None, *, reading: Reading | None = None
    ) -> pl.DataFrame | None:
        """The same table for files or a model's folder, or written to `output`.

        CoNLL-U gets columns of roles instead. In JSON Lines, a record that gave a pair stays whole.
        """
        files, reading = self.find_input(inputs, reading)
        check_output(target := None if output is None else Path(output), files.paths, also=self.own_format.value)
        if target is None or target.suffix.lower() not in self.own_format.value:
            return write_tables(self.tables(files, reading), target)
        with replacing(target) as file:
            file.writelines(map(str.encode, self.own_lines(files, reading)))
        return None

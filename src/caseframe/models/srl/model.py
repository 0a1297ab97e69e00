"""What the models of roles and of frames have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import polars as pl

from caseframe.annotation.reading import each_annotation
from caseframe.annotation.tables import Annotation
from caseframe.errors import CaseframeError
from caseframe.io.files import Format
from caseframe.io.inputs import Files
from caseframe.io.reading import Reading
from caseframe.io.sentences import with_sentences
from caseframe.models.labelling import Labelling
from caseframe.models.packing import Packer, Unpacker
from caseframe.models.srl.columns import layout_of, with_roles
from caseframe.models.srl.priors import NONE
from caseframe.models.srl.summary import NO_SUMMARY, Summary
from caseframe.syntax.languages import LANGUAGES

Names = Mapping[str, str]
WITH_PRIORS = ("en", "de")


def default_priors(language: str | None) -> str:
    return language if language and language in WITH_PRIORS else NONE


def articles(priors: str | None, language: str | None) -> str:
    """The indefinite ones."""
    return LANGUAGES[language].indefinite if priors != NONE and language in LANGUAGES else ""


def as_read(annotation: Annotation, priors: str | None, language: str | None) -> Annotation:
    """Without priors, no list of words is used, even where the language has some."""
    return annotation.revised(neutral=True) if priors == NONE and language in WITH_PRIORS else annotation


@dataclass(frozen=True, eq=False, kw_only=True)
class RoleLabelling(Labelling):
    """`role_names` and `frame_names` are the user's, for the induced ones."""

    own_format = Format.CONLLU
    columns: ClassVar[str]
    summary: Summary = field(default=NO_SUMMARY, repr=False)
    role_names: Names = field(default_factory=dict, repr=False)
    frame_names: Names = field(default_factory=dict, repr=False)

    @abstractmethod
    def label_instances(self, annotation: Annotation) -> pl.DataFrame: ...

    def shown(self, table: pl.DataFrame) -> pl.DataFrame:
        names = {"role": self.role_names, "frame": self.frame_names}
        return table.with_columns(pl.col(n).replace(dict(own)) for n, own in names.items() if own and n in table)

    def table(self, annotation: Annotation) -> pl.DataFrame:
        columns = f"document sentence {self.columns} source line predicate_token argument_token".split()
        return with_sentences(self.label_instances(annotation), annotation.sentences).select(columns)

    def own_lines(self, files: Files, reading: Reading) -> Iterator[str]:
        def work(own: Annotation) -> tuple[tuple[str, ...], str]:
            return layout_of(own.chunk), with_roles(own, self.label_instances(own))

        layouts = set()
        for _, (layout, text) in each_annotation(files, reading, work):
            layouts.add(layout)
            if len(layouts) > 1:
                raise CaseframeError("These files have different layouts of columns. Label each on its own.")
            yield text

    def pack_shared(self, packer: Packer) -> dict[str, Any]:
        packer.tables |= {"summary": self.summary.roles, "forms": self.summary.forms}
        names = {name: dict(own) for name in ("role_names", "frame_names") if (own := getattr(self, name))}
        return {"language": self.language, "renamed": names}

    @staticmethod
    def unpack_shared(entry: Mapping[str, Any], files: Unpacker) -> dict[str, Any]:
        summary = Summary(files.table("summary"), files.table("forms"))
        return {"language": entry["language"], "summary": summary, **entry.get("renamed", {})}

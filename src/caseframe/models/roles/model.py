"""A trained model of roles, and its queries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import polars as pl

from caseframe.annotation.instances import numbered
from caseframe.annotation.tables import Annotation
from caseframe.learning.arrays import best
from caseframe.models.packing import Packer, Unpacker
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.srl.labellers import Labeller, apply, unpack_labeller
from caseframe.models.srl.model import RoleLabelling, as_read
from caseframe.models.srl.summary import find_lemma, with_examples


@dataclass(frozen=True, eq=False)
class Roles(RoleLabelling):
    columns = "predicate role argument confidence position"
    settings: RoleSettings
    labellers: tuple[Labeller, ...] = field(repr=False)

    def label_instances(self, annotation: Annotation) -> pl.DataFrame:
        instances = as_read(annotation, self.settings.priors, self.language).instances
        return self.shown(apply(self.labellers, numbered(instances)))

    def show(self, verb: str | None = None, *, top: int | None = 20) -> pl.DataFrame:
        """A verb's commonest roles, or with no verb the corpus's, with their counts, realisations and fillers.

        If the model has its corpus, an `example` follows, with the [argument] and the *verb* marked.
        """
        known = self.shown(self.summary.roles)
        rows = known.filter(verb="" if verb is None else find_lemma(verb, known["verb"], self.summary.forms))
        return with_examples(rows[best(rows["count"].to_numpy(), top)].drop("verb"), self.corpus)

    def pack(self, packer: Packer) -> dict[str, Any]:
        return {"labellers": [labeller.pack(packer) for labeller in self.labellers]} | self.pack_shared(packer)

    @classmethod
    def unpack(cls, entry: Mapping[str, Any], files: Unpacker) -> Self:
        labellers = tuple(unpack_labeller(labeller, files) for labeller in entry["labellers"])
        return cls(RoleSettings(**entry["settings"]), labellers, **cls.unpack_shared(entry, files))

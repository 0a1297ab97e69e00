"""A trained model of roles, and its queries."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.instances import find_instances, numbered
from caseframe.io.sentences import Parsed
from caseframe.models.labelling import Labelling
from caseframe.models.preferences.model import best
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.srl.labellers import Labeller, apply
from caseframe.models.srl.priors import NONE
from caseframe.models.srl.summary import Summary, find_lemma, with_examples

COLUMNS = (
    *("document", "sentence", "predicate", "role", "argument", "confidence", "position"),
    *("source", "line", "predicate_token", "argument_token"),
)


@dataclass(frozen=True, eq=False)
class Roles(Labelling):
    """`corpus` supplies the examples of `show`."""

    columns = COLUMNS
    settings: RoleSettings
    language: str | None
    labellers: tuple[Labeller, ...] = field(repr=False)
    summary: Summary | None = field(default=None, repr=False)
    corpus: Corpus | None = None
    role_names: Mapping[str, str] = field(default_factory=dict, repr=False)

    def label_parsed(self, parsed: Parsed, language: str | None) -> pl.DataFrame:
        instances = find_instances(parsed, language, neutral=self.settings.priors == NONE)
        return self.shown(apply(self.labellers, numbered(instances)))

    def show(self, verb: str | None = None, *, top: int | None = 20) -> pl.DataFrame:
        """A verb's commonest roles, or with no verb the corpus's, with their counts, realisations and fillers.

        If the model has its corpus, an `example` follows, with the [argument] and the *verb* marked.
        """
        assert self.summary is not None
        known = self.shown(self.summary.roles)
        rows = known.filter(
            pl.col("verb") == ("" if verb is None else find_lemma(verb, known["verb"], self.summary.forms))
        )
        return with_examples(rows[best(rows["count"].to_numpy(), top)].drop("verb"), self.corpus)

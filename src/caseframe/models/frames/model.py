"""A trained model of frames, and its queries."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.instances import numbered
from caseframe.io.sentences import Parsed
from caseframe.learning.vectors import unit_rows
from caseframe.models.frames.features import Views
from caseframe.models.frames.fillers import Fillers
from caseframe.models.frames.instances import KEY, PredicateInstances, find_uses
from caseframe.models.frames.names import RoleNames
from caseframe.models.frames.senses import Senses
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.labelling import Labelling, with_names
from caseframe.models.preferences.model import best
from caseframe.models.srl.labellers import Layer, apply, as_name
from caseframe.models.srl.priors import NONE
from caseframe.models.srl.summary import MAX_LISTED, Summary, find_lemma, with_examples

COLUMNS = (
    *("document", "sentence", "predicate", "frame", "frame_confidence", "role", "argument", "confidence", "position"),
    *("source", "line", "predicate_token", "argument_token"),
)


@dataclass(frozen=True, eq=False)
class Frames(Labelling):
    """q(frame, roles | x) = q(frame | x) q(roles | frame, x). A use chooses among its own verb's senses alone.

    `layer` gives the roles. The `verb` of the summary's rows is a frame. `corpus` supplies the examples of `show`.
    """

    columns = COLUMNS
    settings: FrameSettings
    language: str | None
    views: Views = field(repr=False)
    senses: Senses = field(repr=False)
    layer: Layer = field(repr=False)
    fillers: Fillers | None = field(default=None, repr=False)
    names: RoleNames | None = field(default=None, repr=False)
    summary: Summary | None = field(default=None, repr=False)
    corpus: Corpus | None = None
    role_names: Mapping[str, str] = field(default_factory=dict, repr=False)
    frame_names: Mapping[str, str] = field(default_factory=dict, repr=False)

    def shown(self, table: pl.DataFrame) -> pl.DataFrame:
        return with_names(super().shown(table), "frame", self.frame_names)

    def find_uses(self, parsed: Parsed, language: str | None) -> PredicateInstances:
        return find_uses(parsed, language, neutral=self.settings.priors == NONE)

    def choose_frames(self, uses: PredicateInstances) -> pl.DataFrame:
        """The `sense`, `frame` and `frame_confidence` of each `use`. An unseen verb is a frame of its own."""
        vectors, keys = unit_rows(self.views.vectors(uses) * self.views.contrast), self.senses.keys(uses)
        pairs = self.senses.posteriors(keys, vectors)
        pairs = pairs.with_columns(frame=self.senses.table["frame"].gather(pairs["sense"]))
        pairs = pairs.with_columns(frame_confidence=pl.col("probability").sum().over("use", "frame").clip(0, 1))
        chosen = pairs.filter(pl.col("probability") == pl.col("probability").max().over("use"))
        chosen = chosen.filter(pl.col("use").is_first_distinct()).drop("probability")
        found = uses.verbs.select("use").join(chosen, on="use", how="left", maintain_order="left")
        own = as_name(uses.verbs["phrase"]).replace(["_", "?"], "verb")
        return found.with_columns(pl.col("sense").fill_null(-1), pl.col("frame").fill_null(own))

    def label_arguments(self, uses: PredicateInstances, frames: pl.DataFrame) -> pl.DataFrame:
        arguments = numbered(uses.arguments.with_columns(frames.drop("use")[uses.arguments["use"]]))
        arguments = apply([self.layer], arguments)
        return self.names.rename(arguments) if self.names else arguments

    def label_parsed(self, parsed: Parsed, language: str | None) -> pl.DataFrame:
        """A marked predicate with no argument gets a row with no role."""
        uses = self.find_uses(parsed, language)
        frames = self.choose_frames(uses)
        alone = uses.verbs.select(*KEY, "predicate", "line").hstack(frames).join(uses.arguments, on="use", how="anti")
        return self.shown(
            pl.concat([self.label_arguments(uses, frames), alone], how="diagonal").sort("use", maintain_order=True)
        )

    def table_of_frames(self) -> pl.DataFrame:
        """Each `frame`, with its `count` and its commonest `verbs`, the largest first."""
        count = pl.col("count")
        verbs = self.senses.table.group_by("frame", "verb").agg(count.sum()).sort(-count, "verb")
        frames = verbs.group_by("frame").agg(count.sum(), verbs=pl.col("verb").head(2 * MAX_LISTED).str.join(", "))
        return frames.sort(-count, "frame")

    def show(self, name: str | None = None, *, top: int | None = 20) -> pl.DataFrame:
        """The largest frames with their verbs. Or, for a frame or a verb, the `top` roles of each of its frames.

        Roles come with their realisations and fillers, and if the model has its corpus, with an example.
        """
        assert self.summary is not None
        tables = (self.table_of_frames(), self.summary.roles.rename({"verb": "frame"}), self.senses.table)
        (frames, roles, senses), count = map(self.shown, tables), pl.col("count")
        if name is None:
            listed = roles.group_by("frame").agg(roles=pl.col("role").head(MAX_LISTED).str.join(", "))
            return frames[best(frames["count"].to_numpy(), top)].join(listed, "frame", "left", maintain_order="left")
        if name in senses["frame"] and name not in senses["verb"]:
            chosen = frames.filter(frame=name)
        else:
            own = senses.filter(verb=find_lemma(name, senses["verb"], self.summary.forms)).sort(-count, "frame")
            chosen = own.select("frame").unique(maintain_order=True).join(frames, on="frame", maintain_order="left")
        rows = chosen.drop("count").join(roles, on="frame", maintain_order="left_right")
        kept = [rows[best(rows["count"].to_numpy(), top)] for rows in rows.partition_by("frame")]
        return with_examples(pl.concat([rows.clear(), *kept]), self.corpus)

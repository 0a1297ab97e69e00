"""A trained model of frames, and its queries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import polars as pl

from caseframe.annotation.instances import numbered
from caseframe.annotation.tables import Annotation
from caseframe.learning.arrays import best, unit_rows
from caseframe.learning.counting import commonest
from caseframe.models.frames.features import UseEncoder
from caseframe.models.frames.fillers import Fillers
from caseframe.models.frames.instances import KEY, PredicateInstances, find_uses
from caseframe.models.frames.names import RoleNames
from caseframe.models.frames.senses import Senses, verb_keys
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.packing import Packer, Unpacker
from caseframe.models.srl.labellers import Layer, apply, as_name, unpack_labeller
from caseframe.models.srl.model import RoleLabelling, as_read
from caseframe.models.srl.summary import MAX_LISTED, find_lemma, with_examples

MAX_VERBS = 16
FILLER_ARRAYS = ("words", "senses", "projections")


@dataclass(frozen=True, eq=False)
class Frames(RoleLabelling):
    """q(frame, roles | x) = q(frame | x) q(roles | frame, x). A use chooses among its own verb's senses alone.

    `layer` gives the roles. The `verb` of the summary's rows is a frame.
    """

    columns = "predicate frame frame_confidence role argument confidence position"
    settings: FrameSettings
    encoder: UseEncoder = field(repr=False)
    senses: Senses = field(repr=False)
    layer: Layer = field(repr=False)
    fillers: Fillers | None = field(default=None, repr=False)
    names: RoleNames | None = field(default=None, repr=False)

    def find_uses(self, annotation: Annotation) -> PredicateInstances:
        return find_uses(as_read(annotation, self.settings.priors, self.language))

    def choose_frames(self, uses: PredicateInstances) -> pl.DataFrame:
        """The `sense`, `frame` and `frame_confidence` of each `use`. An unseen verb is a frame of its own."""
        vectors = unit_rows(self.encoder.vectors(uses) * self.encoder.contrast)
        pairs = self.senses.posteriors(verb_keys(uses, self.senses.table["verb"]), vectors)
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

    def label_instances(self, annotation: Annotation) -> pl.DataFrame:
        """A marked predicate with no argument gets a row with no role."""
        uses = self.find_uses(annotation)
        frames = self.choose_frames(uses)
        alone = uses.verbs.select(*KEY, "predicate", "line").hstack(frames).join(uses.arguments, on="use", how="anti")
        rows = pl.concat([self.label_arguments(uses, frames), alone], how="diagonal")
        return self.shown(rows.sort("use", maintain_order=True))

    def table_of_frames(self) -> pl.DataFrame:
        """Each `frame` as shown, the largest first, with its `count`, and lists of its `verbs` and their `counts`."""
        count = pl.col("count")
        verbs = commonest(self.shown(self.senses.table), "verb", "frame", weight="count")
        return verbs.group_by("frame").agg(count.sum(), verbs="verb", counts=count).sort(-count, "frame")

    def show(self, name: str | None = None, *, top: int | None = 20) -> pl.DataFrame:
        """The largest frames with their verbs. Or, for a frame or a verb, the `top` roles of each of its frames.

        Roles come with their realisations and fillers, and if the model has its corpus, with an example.
        """
        frames = self.table_of_frames().select("frame", "count", pl.col("verbs").list.head(MAX_VERBS).list.join(", "))
        roles, senses = map(self.shown, (self.summary.roles.rename({"verb": "frame"}), self.senses.table))
        if name is None:
            listed = roles.group_by("frame").agg(roles=pl.col("role").head(MAX_LISTED).str.join(", "))
            return frames[best(frames["count"].to_numpy(), top)].join(listed, "frame", "left", maintain_order="left")
        if name in senses["frame"] and name not in senses["verb"]:
            chosen = frames.filter(frame=name)
        else:
            own = senses.filter(verb=find_lemma(name, senses["verb"], self.summary.forms))
            own = own.sort(-pl.col("count"), "frame").select("frame").unique(maintain_order=True)
            chosen = own.join(frames, on="frame", maintain_order="left")
        rows = chosen.drop("count").join(roles, on="frame", maintain_order="left_right")
        kept = [rows[best(rows["count"].to_numpy(), top)] for rows in rows.partition_by("frame")]
        return with_examples(pl.concat([rows.clear(), *kept]), self.corpus)

    def pack(self, packer: Packer) -> dict[str, Any]:
        packer.tables |= {"senses": self.senses.table} | ({"names": self.names.table} if self.names else {})
        packer.array("centres", self.senses.centres)
        for name in FILLER_ARRAYS if self.fillers else ():
            packer.array(f"fillers.{name}", getattr(self.fillers, name))
        entry = {"views": self.encoder.pack(packer), "layer": self.layer.pack(packer), "names": bool(self.names)}
        fillers = self.fillers and packer.vocabulary("fillers", self.fillers.vocabulary)
        return entry | {"fillers": fillers} | self.pack_shared(packer)

    @classmethod
    def unpack(cls, entry: Mapping[str, Any], files: Unpacker) -> Self:
        arrays = (files.array(f"fillers.{name}") for name in FILLER_ARRAYS)
        return cls(
            FrameSettings(**entry["settings"]),
            UseEncoder.unpack(entry["views"], files),
            Senses(files.table("senses"), files.array("centres")),
            unpack_labeller(entry["layer"], files),
            Fillers(files.vocabulary("fillers", entry["fillers"]), *arrays) if entry["fillers"] else None,
            RoleNames(files.table("names")) if entry["names"] else None,
            **cls.unpack_shared(entry, files),
        )

"""A trained model of frames, and its queries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import polars as pl

from caseframe.annotation.instances import numbered
from caseframe.annotation.tables import Annotation
from caseframe.learning.arrays import best
from caseframe.learning.counting import commonest
from caseframe.models.frames.features import UseEncoder
from caseframe.models.frames.fillers import Fillers
from caseframe.models.frames.instances import KEY, PredicateInstances, find_uses
from caseframe.models.frames.role_names import RoleNames
from caseframe.models.frames.senses import Senses, by_role, sense_vectors, verb_keys, with_keys
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.packing import Packer, Unpacker
from caseframe.models.srl.labellers import Layer, apply, as_name, unpack_labeller
from caseframe.models.srl.model import RoleLabelling, as_read
from caseframe.models.srl.summary import EXAMPLE, MAX_LISTED, find_lemma, with_examples

MAX_VERBS = 16
FILLER_ARRAYS = ("words", "senses", "projections")
NO_VERB_ROLES = pl.DataFrame(
    schema=dict.fromkeys(("frame", "verb", "role", "fillers"), pl.String) | dict.fromkeys(("count", *EXAMPLE), pl.Int64)
)


@dataclass(frozen=True, eq=False)
class Frames(RoleLabelling):
    """q(frame, roles | x) = q(frame | x) q(roles | frame, x). A use chooses among its own verb's senses alone.

    `layer` gives the roles. A `student` gives what a teacher would put in the verb's place.
    The `verb` of the summary's rows is a frame. `verb_roles` has such rows for each `verb` of each `frame`.
    """

    columns = "predicate frame frame_confidence role argument confidence position"
    settings: FrameSettings
    encoder: UseEncoder = field(repr=False)
    senses: Senses = field(repr=False)
    layer: Layer = field(repr=False)
    fillers: Fillers | None = field(default=None, repr=False)
    names: RoleNames | None = field(default=None, repr=False)
    student: UseEncoder | None = field(default=None, repr=False)
    verb_roles: pl.DataFrame = field(default_factory=NO_VERB_ROLES.clone, repr=False)

    def find_uses(self, annotation: Annotation) -> PredicateInstances:
        return find_uses(as_read(annotation, self.settings.priors, self.language))

    def choose_frames(self, uses: PredicateInstances) -> pl.DataFrame:
        """The `sense`, `frame` and `frame_confidence` of each `use`. An unseen verb is a frame of its own."""
        keys = verb_keys(uses, self.senses.table["verb"])
        vectors = sense_vectors(with_keys(by_role(uses, self.layer), keys), self.encoder, self.student)
        pairs = self.senses.posteriors(keys, vectors)
        pairs = pairs.with_columns(frame=self.senses.table["frame"].gather(pairs["sense"]))
        confidence = self.senses.reliability * pl.col("probability").sum().over("use", "frame").clip(0, 1)
        pairs = pairs.with_columns(frame_confidence=confidence)
        chosen = pairs.filter(pl.col("probability") == pl.col("probability").max().over("use"))
        chosen = chosen.filter(pl.col("use").is_first_distinct()).drop("probability")
        found = uses.verbs.select("use").join(chosen, on="use", how="left", maintain_order="left")
        own = as_name(uses.verbs["phrase"]).replace(["_", "?"], "verb")
        return found.with_columns(pl.col("sense").fill_null(-1), pl.col("frame").fill_null(own))

    def label_arguments(self, uses: PredicateInstances, frames: pl.DataFrame) -> pl.DataFrame:
        arguments = numbered(uses.arguments.with_columns(frames.drop("use")[uses.arguments["use"]]))
        arguments = apply([self.layer], arguments)
        agent = self.senses.table["agent"].extend_constant(None, 1).gather(arguments["sense"])
        arguments = arguments.with_columns(role=pl.when(role="agent").then(agent).fill_null(pl.col("role")))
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

    def table_of_senses(self) -> pl.DataFrame:
        """Each `verb` in each `frame` as shown, the commonest first, with the name of that `sense` and its `uses`."""
        senses = commonest(self.shown(self.senses.table), "verb", "frame", "name", weight="count")
        return senses.rename({"name": "sense", "count": "uses"})

    def show(self, name: str | None = None, *, top: int | None = 20) -> pl.DataFrame:
        """The largest frames with their verbs. Or the `top` roles of a frame, or of each `sense` of a verb.

        Roles come with their realisations and fillers, and if the model has its corpus, with an example.
        """
        frames = self.table_of_frames().select("frame", "count", pl.col("verbs").list.head(MAX_VERBS).list.join(", "))
        roles, senses = self.shown(self.summary.roles.rename({"verb": "frame"})), self.table_of_senses()
        if name is None:
            listed = roles.group_by("frame").agg(roles=pl.col("role").head(MAX_LISTED).str.join(", "))
            return frames[best(frames["count"].to_numpy(), top)].join(listed, "frame", "left", maintain_order="left")
        if name in senses["frame"] and name not in senses["verb"]:
            chosen, about = frames.filter(frame=name), []
        else:
            verb, about = find_lemma(name, senses["verb"], self.summary.forms), ["sense", "uses"]
            chosen = senses.filter(verb=verb).drop("verb").join(frames, on="frame", maintain_order="left")
            roles = self.shown(self.verb_roles.filter(verb=verb).drop("verb")) if self.verb_roles.height else roles
        rows = chosen.drop("count").join(roles, on="frame", maintain_order="left_right")
        rows = rows.select("frame", *about, pl.exclude("frame", *about))
        kept = [rows[best(rows["count"].to_numpy(), top)] for rows in rows.partition_by("frame")]
        return with_examples(pl.concat([rows.clear(), *kept]), self.corpus)

    def pack(self, packer: Packer) -> dict[str, Any]:
        packer.tables |= {"senses": self.senses.table} | ({"names": self.names.table} if self.names else {})
        packer.tables |= {"verbs": self.verb_roles} if self.verb_roles.height else {}
        packer.array("centres", self.senses.centres)
        for name in FILLER_ARRAYS if self.fillers else ():
            packer.array(f"fillers.{name}", getattr(self.fillers, name))
        entry: dict[str, Any] = {
            "views": self.encoder.pack(packer),
            "layer": self.layer.pack(packer),
            "names": bool(self.names),
        }
        fillers = self.fillers and packer.vocabulary("fillers", self.fillers.vocabulary)
        entry |= {"student": self.student and self.student.pack(packer, "student.")}
        entry |= {"verb_roles": bool(self.verb_roles.height), "reliability": self.senses.reliability}
        return entry | {"fillers": fillers} | self.pack_shared(packer)

    @classmethod
    def unpack(cls, entry: Mapping[str, Any], files: Unpacker) -> Self:
        arrays = (files.array(f"fillers.{name}") for name in FILLER_ARRAYS)
        senses = files.table("senses")
        if "name" not in senses:  # Format 1
            senses = senses.with_columns(name="verb", agent=pl.lit(None, pl.String))
        return cls(
            FrameSettings(**entry["settings"]),
            UseEncoder.unpack(entry["views"], files),
            Senses(senses, files.array("centres"), entry.get("reliability", 1.0)),
            unpack_labeller(entry["layer"], files),
            Fillers(files.vocabulary("fillers", entry["fillers"]), *arrays) if entry["fillers"] else None,
            RoleNames(files.table("names")) if entry["names"] else None,
            UseEncoder.unpack(entry["student"], files, "student.") if entry.get("student") else None,
            files.table("verbs") if entry.get("verb_roles") else NO_VERB_ROLES,
            **cls.unpack_shared(entry, files),
        )

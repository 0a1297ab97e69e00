"""The methods that learn roles by reconstruction, with or without labels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from caseframe.annotation.instances import IS_LABELLED
from caseframe.annotation.tables import Annotation
from caseframe.errors import CaseframeError
from caseframe.learning.counting import commonest
from caseframe.learning.features import Vocabulary, codes
from caseframe.learning.parts import Bilinear, LogLinear, Prototypes
from caseframe.learning.reconstruction_training import Objective, Schedule, reconstruct
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.srl.labellers import Labeller, Layer, apply, as_name, folded
from caseframe.models.srl.prototypes import PASSES, fit_prototypes
from caseframe.models.srl.words import word_vectors

# Passes are chosen to make about this many updates of one argument each.
UPDATES = 700_000
# No encoder that learns by reconstruction sees the argument's word: it would leak it to the decoder.
DEFAULT = Objective(
    encoder=LogLinear((("position",), ("verb", "kind"), ("verb", "position"))),
    decoders=(Prototypes(attributes=(("verb",),)),),
    divergence=1.2,
    anchoring=2,
    penalty=0.2,
)
PAPER_ROLES = tuple(range(20))
PAPER = Objective(
    encoder=LogLinear((("position",), ("verb", "position")), noise=0.01),
    decoders=(Bilinear(),),
    once=PAPER_ROLES,
    divergence=0.2,
    repetition=30,
)
PAPER_SCHEDULE = Schedule(passes=1, batch=256, min_count=2, table_rate=0.03, dense_rate=0.003)
# `role` is the induced role.
SUPERVISED_FEATURES = (
    *(("role",), ("kind",), ("position",), ("word",), ("kind", "word"), ("kind", "class"), ("relation",)),
    *(("role", "kind", "side"), ("verb", "role"), ("verb", "position"), ("kind", "modifier")),
)
SUPERVISED = Objective(encoder=LogLinear(SUPERVISED_FEATURES), penalty=0.05)
SUPERVISED_SCHEDULE = Schedule(passes=30)
# A labelled role counts as once-only if at most this share of its events have it in two positions.
MAX_REPEATED = 0.03


@dataclass(frozen=True)
class Task:
    settings: RoleSettings
    instances: pl.DataFrame
    text: Iterable[Annotation]
    random: np.random.Generator
    indefinite: str

    @cached_property
    def vectors(self) -> tuple[Vocabulary, np.ndarray]:
        return word_vectors(self.instances, self.text, self.settings.pretrained, self.random)

    def passes(self, updates: int) -> int:
        usual = min(30, max(1, updates // self.instances.height))
        return usual if self.settings.passes is None else self.settings.passes

    def customised(self, objective: Objective) -> Objective:
        """With the user's own features and parts, if any."""
        settings, encoder = self.settings, objective.encoder
        assert isinstance(encoder, LogLinear)
        encoder = replace(encoder, features=tuple(dict.fromkeys((*encoder.features, *settings.features))))
        decoders = objective.decoders if settings.decoders is None else tuple(settings.decoders)
        return replace(objective, encoder=settings.encoder or encoder, decoders=decoders)


def refine(task: Task, layer: Layer, instances: pl.DataFrame) -> Layer:
    """The layer with prototypes, which are learnt from it as the prior, and then with any parts of the user's own."""
    settings = task.settings
    if settings.passes == 0:
        return layer
    layer = fit_prototypes(instances, layer, task.vectors, task.indefinite, settings.passes or PASSES)
    if not (settings.own_parts or settings.features):
        return layer
    schedule = Schedule(passes=task.passes(UPDATES), min_count=1 + instances.height // 300_000)
    prior, objective = layer.logits(instances), task.customised(DEFAULT)
    stage = reconstruct(objective, instances, prior, schedule, task.random, vectors=task.vectors)
    return replace(layer, stages=(*layer.stages, folded(stage)))


def train_paper(task: Task) -> Layer:
    flat = np.zeros((task.instances.height, len(PAPER_ROLES)))
    vectors = task.vectors if task.settings.decoders or task.settings.encoder else None
    schedule = replace(PAPER_SCHEDULE, passes=task.passes(UPDATES // 2))
    stage = reconstruct(task.customised(PAPER), task.instances, flat, schedule, task.random, vectors=vectors)
    layer = Layer(tuple(map(str, PAPER_ROLES)), PAPER_ROLES, (stage,))
    return replace(layer, roles=typical_names(layer, task.instances))


def typical_names(layer: Layer, instances: pl.DataFrame) -> tuple[str, ...]:
    """Each role's commonest position and fillers, as in `subject(we,they)`."""
    labelled = apply([layer], instances)
    positions, words = (
        commonest(labelled, "role", column).group_by("role").agg(pl.col(column).head(size).str.join(","))
        for column, size in (("position", 1), ("word", 2))
    )
    found = dict(positions.join(words, "role").select("role", as_name(pl.format("{}({})", "position", "word"))).rows())
    names = [found.get(role, "unused") for role in layer.roles]
    return tuple(f"{name}{names[:n].count(name) + 1}" if name in names[:n] else name for n, name in enumerate(names))


def supervise(task: Task, guides: list[Labeller], labelled: pl.DataFrame) -> Layer:
    """Learn the file's own roles, with the induced ones as features."""
    labelled = apply(guides, labelled).filter(IS_LABELLED)
    if labelled.is_empty():
        raise CaseframeError(f"{task.settings.labelled} has no labelled roles. Give a file with columns of roles.")
    labelled = labelled.with_columns(as_name(pl.col("label")))
    roles, labels = labelled["label"].unique().sort(), codes(labelled["label"])
    places = labelled.group_by("label", "event").agg(pl.col("place").n_unique() > 1)
    once = places.group_by("label").agg((pl.col("place").sum() + 1) / pl.len() <= MAX_REPEATED).sort("label")["place"]
    flat = np.zeros((labelled.height, len(roles)))
    stage = reconstruct(SUPERVISED, labelled, flat, SUPERVISED_SCHEDULE, task.random, labels=labels)
    return Layer(tuple(roles), tuple(once.arg_true()), (stage,))

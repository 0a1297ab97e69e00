"""The methods that learn roles by reconstruction, with or without labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from caseframe.annotation.instances import IS_LABELLED, in_turn, numbered
from caseframe.errors import CaseframeError
from caseframe.learning.features import Vocabulary
from caseframe.learning.parts import VECTORS, Bilinear, LogLinear, Prototypes
from caseframe.learning.reconstruction import Reconstruction
from caseframe.learning.reconstruction_training import UNLABELLED, Objective, Schedule, reconstruct
from caseframe.models.roles.settings import RoleSettings
from caseframe.models.srl.labellers import Labeller, Layer, apply, as_name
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
# Labels are better evidence than priors, so reconstruction may stray less far from them.
AFTER_LABELS = replace(DEFAULT, divergence=4)
PAPER_ROLES = tuple(range(20))
PAPER = Objective(
    encoder=LogLinear((("position",), ("verb", "position")), noise=0.01),
    decoders=(Bilinear(),),
    once=PAPER_ROLES,
    divergence=0.2,
    repetition=30,
)
PAPER_SCHEDULE = Schedule(passes=1, batch=256, least=2, table_rate=0.03, dense_rate=0.003)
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
    text: list[pl.DataFrame]
    random: np.random.Generator

    @cached_property
    def vectors(self) -> tuple[Vocabulary, np.ndarray]:
        return word_vectors(self.instances, self.text, self.settings.pretrained, self.random)

    def passes(self, updates: int) -> int:
        usual = min(30, max(2, updates // self.instances.height))
        return usual if self.settings.passes is None else self.settings.passes

    def customised(self, objective: Objective) -> Objective:
        """With the user's own features and parts, if any."""
        settings, encoder = self.settings, objective.encoder
        assert isinstance(encoder, LogLinear)
        encoder = replace(encoder, features=tuple(dict.fromkeys((*encoder.features, *settings.features))))
        decoders = objective.decoders if settings.decoders is None else tuple(settings.decoders)
        return replace(objective, encoder=settings.encoder or encoder, decoders=decoders)


def refine(task: Task, layer: Layer, instances: pl.DataFrame, labels: np.ndarray | None = None) -> Layer:
    """The layer, with a stage that learns by reconstruction from the layer as its prior."""
    if not (passes := task.passes(UPDATES)):
        return layer
    objective = task.customised(DEFAULT if labels is None else AFTER_LABELS)
    prior, schedule = layer.logits(instances), Schedule(passes=passes, least=1 + instances.height // 300_000)
    stage = reconstruct(objective, instances, prior, schedule, task.random, vectors=task.vectors, labels=labels)
    return replace(layer, stages=(*layer.stages, folded(stage)))


def folded(stage: Reconstruction) -> Reconstruction:
    """The same model, smaller and faster: each word's vector becomes its product with the prototypes."""
    if [type(part) for part in (stage.encoder, *stage.decoders)] != [LogLinear, Prototypes]:
        return stage
    products = stage.weights[VECTORS] @ stage.weights["prototypes"]
    return replace(
        stage, weights=stage.weights | {VECTORS: products, "prototypes": np.eye(products.shape[1], dtype=np.float32)}
    )


def train_paper(task: Task) -> Layer:
    flat, vectors = (
        np.zeros((task.instances.height, len(PAPER_ROLES))),
        task.vectors if task.settings.decoders or task.settings.encoder else None,
    )
    schedule = replace(PAPER_SCHEDULE, passes=task.passes(UPDATES // 2))
    stage = reconstruct(task.customised(PAPER), task.instances, flat, schedule, task.random, vectors=vectors)
    layer = Layer(tuple(map(str, PAPER_ROLES)), PAPER_ROLES, (stage,))
    return replace(layer, roles=typical_names(layer, task.instances))


def typical_names(layer: Layer, instances: pl.DataFrame) -> tuple[str, ...]:
    """Each role's commonest position and fillers, as in `subject(we,they)`."""

    def commonest(column: str, count: int) -> pl.Expr:
        counts = pl.col(column).sort().value_counts(name="n").struct
        return (
            counts.field(column)
            .sort_by(-counts.field("n").cast(pl.Int64), counts.field(column))
            .head(count)
            .str.join(",")
        )

    name = as_name(pl.format("{}({})", commonest("position", 1), commonest("word", 2)))
    found = dict(apply([layer], instances).group_by("role").agg(name.alias("name")).iter_rows())
    names = [found.get(role, "unused") for role in layer.roles]
    return tuple(f"{name}{names[:n].count(name) + 1}" if name in names[:n] else name for n, name in enumerate(names))


def supervise(task: Task, guides: list[Labeller], labelled: pl.DataFrame) -> Layer:
    """Learn the file's own roles, with the induced ones as features, and then spread them by reconstruction."""
    labelled = apply(guides, labelled).filter(IS_LABELLED)
    if labelled.is_empty():
        raise CaseframeError(f"{task.settings.labelled} has no labelled roles. Give a file with columns of roles.")
    labelled = labelled.with_columns(as_name(pl.col("label")))
    roles = labelled["label"].unique().sort()
    labels = labelled["label"].cast(pl.Enum(roles)).to_physical().to_numpy()
    places = labelled.group_by("label", "event").agg(pl.col("place").n_unique() > 1)
    once = places.group_by("label").agg((pl.col("place").sum() + 1) / pl.len() <= MAX_REPEATED).sort("label")["place"]
    flat = np.zeros((labelled.height, len(roles)))
    stage = reconstruct(SUPERVISED, labelled, flat, SUPERVISED_SCHEDULE, task.random, labels=labels)
    unlabelled = apply(guides, task.instances)
    both = numbered(in_turn([unlabelled, labelled.drop("label")]))
    known = np.append(np.full(unlabelled.height, UNLABELLED), labels)
    return refine(task, Layer(tuple(roles), tuple(once.arg_true()), (stage,)), both, known)

"""From a corpus to a model of roles, by any method."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from caseframe.corpus.reading import Reading
from caseframe.corpus.sentences import Parsed
from caseframe.errors import CaseframeError
from caseframe.events.languages import LANGUAGES
from caseframe.events.recognition import recognise_language
from caseframe.learning.features import Template, Vocabulary
from caseframe.learning.parts import Bilinear, Decoder, LogLinear, Prototypes
from caseframe.learning.reconstruction_training import UNLABELLED, Objective, Schedule, reconstruct
from caseframe.roles.baselines import split_merge, syntactic_function
from caseframe.roles.instances import IS_LABELLED, find_instances, in_turn, numbered
from caseframe.roles.labellers import Labeller, Layer, apply, as_name
from caseframe.roles.model import Roles
from caseframe.roles.priors import NONE, prior_layer
from caseframe.roles.settings import RoleSettings
from caseframe.roles.summary import summarise
from caseframe.roles.words import word_vectors
from caseframe.storage.corpus import Corpus

log = logging.getLogger(__name__)

# Beyond this, training takes an even sample of the sentences that have no marks.
MOST_TOKENS = 3_000_000
# Passes are chosen to make about this many updates of one argument each.
UPDATES = 700_000
# No encoder that learns by reconstruction sees the argument's word: it would leak it to the decoder.
FEATURES = (("position",), ("verb", "position"))
PAPER_FEATURES = (("kind",), ("position",), ("relation",), ("kind", "side"), ("kind", "voice"), ("verb", "position"))
SUPERVISED_FEATURES = (
    *(("role",), ("kind",), ("position",), ("word",), ("kind", "word"), ("kind", "class"), ("relation",)),
    *(("role", "kind", "side"), ("verb", "role"), ("verb", "position"), ("kind", "modifier")),
)
RESTORED = (("verb",),)
PAPER_ROLES = 20
DIVERGENCE, PENALTY = 0.5, 0.2
SUPERVISED_PENALTY, SUPERVISED_PASSES = 0.1, 30
# A labelled role counts as once-only if at most this share of its events have it in two positions.
MOST_REPEATED = 0.03


@dataclass(frozen=True)
class Task:
    settings: RoleSettings
    instances: pl.DataFrame
    text: list[pl.DataFrame]
    random: np.random.Generator

    @cached_property
    def vectors(self) -> tuple[Vocabulary, np.ndarray]:
        return word_vectors(self.instances, self.text, self.settings.pretrained, self.random)

    def schedule(self) -> Schedule:
        size, passes = self.instances.height, self.settings.passes
        return Schedule(
            passes=min(30, max(3, UPDATES // size)) if passes is None else passes, least=1 + size // 300_000
        )

    def objective(self, features: tuple[Template, ...], noise: float, decoder: Decoder, **weights: float) -> Objective:
        """With the user's own parts, if any."""
        settings = self.settings
        encoder = settings.encoder or LogLinear(tuple(dict.fromkeys((*features, *settings.features))), noise)
        decoders = (decoder,) if settings.decoders is None else tuple(settings.decoders)
        return Objective(encoder=encoder, decoders=decoders, **weights)  # type: ignore[arg-type]


def train_roles(
    corpus: Corpus, settings: RoleSettings, reading: Reading, start: Roles | None, labelled: list[Parsed]
) -> Roles:
    sample = list(sampled(corpus))
    language = reading.language or main_language(sample)
    if start is not None:
        priors = start.settings.priors
    else:
        priors = settings.priors or (language if language in LANGUAGES and settings.method == "prototypes" else NONE)
    settings = replace(settings, priors=priors)

    def arguments(chunks: list[Parsed]) -> pl.DataFrame:
        tables = [find_instances(parsed, reading.language, neutral=priors == NONE) for parsed in chunks]
        return numbered(in_turn(tables).filter(pl.col("predicate_class").is_in(["VERB", "AUX"])))

    instances = arguments(sample).drop("label")
    if instances.is_empty():
        raise CaseframeError("There is nothing to learn roles from: no verb has an argument. Give more text.")
    log.info(f"Training roles ({settings.method}, priors {priors}) on {instances.height:,} arguments.")
    task = Task(settings, instances, [parsed.tokens for parsed in sample], np.random.default_rng(settings.seed))
    labellers = induce(task, start)
    if labelled:
        labellers.append(supervise(task, labellers, arguments(labelled)))
    # Names alone: a model is made to be shared, and a path says more than its owner may wish.
    names = {name: Path(path).name for name in ("priors", "labelled") if (path := getattr(settings, name))}
    model = Roles(replace(settings, **names), language, tuple(labellers))  # type: ignore[arg-type]
    return replace(model, summary=summarise(corpus, lambda parsed: model.label_parsed(parsed, reading.language)))


def sampled(corpus: Corpus) -> Iterator[Parsed]:
    step = math.ceil(corpus.scan("tokens").select(pl.len()).collect().item() / MOST_TOKENS)
    for parsed in corpus.parsed():
        kept = parsed.tokens.filter((pl.col("sentence") % step == 0) | pl.col("marks").is_not_null())
        if kept.height:
            yield Parsed(parsed.sentences.filter(pl.col("sentence").is_in(kept["sentence"].implode())), kept)


def main_language(chunks: list[Parsed]) -> str | None:
    sizes: Counter[str | None] = Counter()
    codes = {language: code for code, language in LANGUAGES.items()}
    for parsed in chunks:
        sizes[codes.get(recognise_language(parsed.tokens, None))] += parsed.tokens.height
    return sizes.most_common(1)[0][0]


def induce(task: Task, start: Roles | None) -> list[Labeller]:
    match task.settings.method:
        case "syntax":
            return [syntactic_function()]
        case "split-merge":
            return [split_merge(task.instances)]
        case "rule":
            return [prior_layer(NONE)]
        case "paper":
            return [train_paper(task)]
    *earlier, last = start.labellers if start else [prior_layer(task.settings.priors or NONE)]
    assert isinstance(last, Layer)
    return [*earlier, refine(task, last, apply(earlier, task.instances))]


def refine(task: Task, layer: Layer, instances: pl.DataFrame, labels: np.ndarray | None = None) -> Layer:
    """The layer, with a stage that learns by reconstruction from the layer as its prior."""
    if task.settings.passes == 0:
        return layer
    objective = task.objective(FEATURES, 0, Prototypes(RESTORED), divergence=DIVERGENCE, penalty=PENALTY)
    prior, schedule = layer.logits(instances), task.schedule()
    stage = reconstruct(objective, instances, prior, schedule, task.random, vectors=task.vectors, labels=labels)
    return replace(layer, stages=(*layer.stages, stage))


PAPER = dict(noise=1.0, divergence=0.02, repetition=1.0, table_rate=0.1, dense_rate=0.003)


def train_paper(task: Task) -> Layer:
    once = tuple(range(PAPER_ROLES))
    objective = task.objective(
        PAPER_FEATURES, PAPER["noise"], Bilinear(), divergence=PAPER["divergence"], repetition=PAPER["repetition"]
    )
    schedule = replace(
        task.schedule(), batch=256, least=2, table_rate=PAPER["table_rate"], dense_rate=PAPER["dense_rate"]
    )
    flat, vectors = np.zeros((task.instances.height, PAPER_ROLES)), task.vectors if task.settings.decoders else None
    stage = reconstruct(replace(objective, once=once), task.instances, flat, schedule, task.random, vectors=vectors)
    layer = Layer(tuple(map(str, once)), once, (stage,))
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
    once = places.group_by("label").agg((pl.col("place").sum() + 1) / pl.len() <= MOST_REPEATED).sort("label")["place"]
    objective = Objective(encoder=LogLinear(SUPERVISED_FEATURES), penalty=SUPERVISED_PENALTY)
    flat = np.zeros((labelled.height, len(roles)))
    stage = reconstruct(objective, labelled, flat, Schedule(passes=SUPERVISED_PASSES), task.random, labels=labels)
    unlabelled = apply(guides, task.instances)
    both = numbered(in_turn([unlabelled, labelled.drop("label")]))
    known = np.append(np.full(unlabelled.height, UNLABELLED), labels)
    return refine(task, Layer(tuple(roles), tuple(once.arg_true()), (stage,)), both, known)

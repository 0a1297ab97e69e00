"""From a corpus to a model of frames."""

import itertools
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.instances import IS_LABELLED, numbered
from caseframe.annotation.sampling import sample_text
from caseframe.annotation.tables import Annotation
from caseframe.errors import CaseframeError
from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.contexts import configuration, predicts_masks
from caseframe.learning.features import Vocabulary, codes
from caseframe.learning.linalg import averages, principal_axes, principal_components
from caseframe.learning.sources import allow
from caseframe.learning.substitutes import input_vectors
from caseframe.learning.vectors import pretrained_vectors
from caseframe.models.frames.converses import agent_roles
from caseframe.models.frames.features import ContextFeatures, Features, UseEncoder, added
from caseframe.models.frames.fitting import combine, corpus_features, pretrained_features
from caseframe.models.frames.induction import Task, induce
from caseframe.models.frames.instances import PredicateInstances
from caseframe.models.frames.model import Frames
from caseframe.models.frames.role_names import RoleNames
from caseframe.models.frames.sampling import draw_uses, labelled_uses
from caseframe.models.frames.senses import (
    COUNTED,
    MAX_DEPTH,
    TAUGHT,
    Senses,
    by_role,
    find_senses,
    frequent_phrases,
    sense_vectors,
    verb_keys,
    with_keys,
)
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.frames.summary import summarised
from caseframe.models.frames.teacher import teach
from caseframe.models.srl.labellers import Layer, apply, as_name
from caseframe.models.srl.model import articles, as_read, default_priors
from caseframe.models.srl.priors import NONE, prior_layer, read_priors
from caseframe.models.srl.prototypes import fit_prototypes
from caseframe.models.srl.words import DIMENSIONS, LENGTH, MAX_WORDS, word_vectors

log = logging.getLogger(__name__)

# Beyond this many uses, the commonest verbs are thinned. A pretrained model reads far more slowly.
MAX_USES = 300_000
MAX_USES_IN_CONTEXT = 40_000
# Shares of the variance are beside 1 for the corpus's own features. Outside knowledge is of other senses than the
# corpus's, and at a larger share it blurs them.
START_SHARE = 0.1
STUDENT_SHARE = 1.5
# In merging senses, beside 1 for their substitutes: the weights of their counted features, and of their verbs.
OWN_MEANING, VERB_MEANING = 0.3, 0.8
VERB_DAMPING = 0.2


@dataclass(frozen=True)
class Design:
    """The most features in each counted set, the most words with vectors, and the share of pretrained verbs.

    A teacher reads at most `taught_uses`. Any `roles` are used as they are.
    """

    features: int = 20_000
    words: int = MAX_WORDS
    verb_vector_share: float = 0.1
    taught_uses: int = 60_000
    roles: Layer | None = None


USUAL = Design()


def describe_senses(uses: PredicateInstances, keys: pl.Series, sense: np.ndarray, priors: str) -> pl.DataFrame:
    """A seed names the commonest sense of its verb, unless that has a label."""
    table = uses.verbs.select("label", "weight", verb=keys, sense=sense).group_by("sense")
    senses = table.agg(
        pl.col("verb").first(), pl.col("label").drop_nulls().first(), count=pl.col("weight").sum(), uses=pl.len()
    ).sort("sense")
    seeds = {verb: name for name, verbs in read_priors(priors).frames.items() for verb in verbs}
    if unseen := sorted(seeds.keys() - set(senses["verb"])):
        log.warning(f"The corpus lacks these seed verbs, so they are left out: {', '.join(unseen)}.")
    leading = pl.col("uses").rank("ordinal", descending=True).over("verb") == 1
    seed = pl.when(leading).then(as_name(pl.col("verb").replace_strict(seeds, default=None, return_dtype=pl.String)))
    return senses.with_columns(pl.col("count").round().cast(pl.Int64), pl.col("label").fill_null(seed))


def feature_blocks(
    own: list[Features], source: str | None, words: Features | None, start: Frames | None, design: Design
) -> list[tuple[float, Sequence[Features]]]:
    """The corpus's `own` features and any from outside, each block with its share of the variance."""
    blocks: list[tuple[float, Sequence[Features]]] = [(1 / len(own), [features]) for features in own]
    if source and predicts_masks(source):
        identity = np.eye(configuration(source).hidden_size, dtype=np.float32)
        blocks += [(1, [ContextFeatures(allow(source), masked, identity)]) for masked in (False, True)]
    if words:
        blocks.append((design.verb_vector_share, [words]))
    if start:
        blocks.append(
            (STUDENT_SHARE, start.student.features) if start.student else (START_SHARE, start.encoder.features)
        )
    return blocks


def part_senses(
    uses: PredicateInstances, encoder: UseEncoder, student: UseEncoder | None, words: Features | None, depth: int
) -> tuple[np.ndarray, Vectors, Vectors]:
    """Each use's sense. For each sense, the vector that it is merged by, and the centre that it is known by."""
    vectors, labels = sense_vectors(uses, encoder, student), uses.verbs["label"].rank("dense").fill_null(0).to_numpy()
    parting = replace(TAUGHT if student else COUNTED, depth=depth)
    sense = find_senses(vectors, codes(uses.verbs["key"]), labels.astype(np.int64) - 1, parting)
    pool = averages(sense)
    means, centres = added(encoder.features, uses, pool) - encoder.centre, pool @ vectors
    if student and words:
        substitutes, of_verbs = unit_rows(centres[:, len(encoder.centre) :]), unit_rows(words.vectors(uses, pool))
        of_verbs = unit_rows(of_verbs @ principal_axes(of_verbs, power=-VERB_DAMPING)[0])
        means = np.hstack([OWN_MEANING * unit_rows(means), substitutes, VERB_MEANING * of_verbs])
    return sense, means, centres


def draw(corpus: Corpus, settings: FrameSettings, labelled: Annotation | None, size: int) -> PredicateInstances | None:
    parts = list(draw_uses(corpus, settings, size))
    if not any(map(len, parts)):
        log.warning("No frames were learnt: no full verb has an argument.")
        return None
    if labelled:
        parts.append(labelled_uses(as_read(labelled, settings.priors, corpus.language), settings.labelled))
    return PredicateInstances.joined(parts)


def role_layer(
    settings: FrameSettings,
    arguments: pl.DataFrame,
    words: tuple[Vocabulary, Vectors],
    start: Frames | None,
    language: str | None,
) -> Layer:
    """That of `start` is adapted, if it has the same priors."""
    same = start and start.settings.priors == settings.priors and start.student
    layer = start.layer.before_frames() if start and same else prior_layer(settings.priors or NONE)
    if settings.passes == 0:
        return layer
    return fit_prototypes(arguments, layer, words, articles(settings.priors, language))


def train_frames(
    corpus: Corpus,
    settings: FrameSettings,
    start: Frames | None = None,
    labelled: Annotation | None = None,
    design: Design = USUAL,
) -> Frames | None:
    """Fitting is apart from counting, so that its arrays are freed first."""
    model = fit_frames(corpus, settings, start, labelled, design)
    return model and summarised(model, corpus)


def fit_frames(
    corpus: Corpus, settings: FrameSettings, start: Frames | None, labelled: Annotation | None, design: Design
) -> Frames | None:
    random, priors = np.random.default_rng(settings.seed), settings.priors or default_priors(corpus.language)
    settings, source, teacher = replace(settings, priors=priors), settings.pretrained, settings.teacher
    if teacher and not predicts_masks(teacher):
        raise CaseframeError(f"{teacher} is no masked language model. Give it as --pretrained, not as --teacher.")
    in_context = bool(source and predicts_masks(source))
    size = MAX_USES_IN_CONTEXT if in_context else design.taught_uses if teacher else MAX_USES
    if (found := draw(corpus, settings, labelled, size)) is None:
        return None
    log.info(f"Training frames ({settings.method}, priors {priors}) on {len(found):,} uses of verbs.")
    keys = found.verbs["verb"] if settings.method == "lemma" else verb_keys(found, frequent_phrases(found))
    verbs, arguments = codes(keys).astype(np.int64), numbered(found.arguments)

    def vectors_of(wanted: list[pl.DataFrame], pretrained: str | None, size: int) -> tuple[Vocabulary, Vectors]:
        text = itertools.chain(sample_text(corpus, settings.seed), [labelled] if labelled else [])
        return word_vectors(pl.concat(own.select("word") for own in wanted), text, pretrained, random, size)

    words = vectors_of([arguments, found.verbs.select(word="verb")], None if in_context else source, design.words)
    if source and not in_context:
        words = words[0], LENGTH * principal_components(words[1], DIMENSIONS)
    layer = design.roles or role_layer(settings, arguments, words, start, corpus.language)
    uses, student = with_keys(by_role(found, layer), keys), None
    if teacher and settings.passes != 0:
        known = vectors_of([arguments, uses.neighbours], None, MAX_WORDS)
        student = teach(teacher, uses, keys, corpus.forms, known, settings.passes, random)
    own = corpus_features(uses, pool := averages(verbs), words, design.features, random)
    embed = partial(pretrained_vectors, source, needed=False) if source and not in_context else None
    embed = embed or (partial(input_vectors, teacher) if teacher else None)
    verb_vectors = pretrained_features(uses, embed) if embed else None
    blocks = feature_blocks(own, source, verb_vectors, start, design)
    encoder = combine(blocks, uses, pool, settings.dimensions)
    depth = MAX_DEPTH if settings.method == "joint" else 0
    sense, means, centres = part_senses(uses, encoder, student, verb_vectors, depth)

    table, variance = describe_senses(uses, keys, sense, priors), sum(share for share, _ in blocks)
    arguments = arguments.with_columns(sense=sense[arguments["use"]])
    frames, layer, fillers = induce(
        Task(settings, table, means, variance, arguments, layer, words, random, bool(student))
    )
    if settings.frames not in (None, count := frames["frame"].n_unique()):
        cause = "the labels and seeds add or join some" if table["label"].count() else "the corpus has no more senses"
        log.warning(f"There are {count:,} frames, not {settings.frames:,}: {cause}.")
    table = table.select("verb", "count").hstack(frames)
    arguments = apply([layer], arguments.with_columns(frame=table["frame"].gather(arguments["sense"])))
    senses = Senses(table.with_columns(agent_roles(table, arguments)), centres)
    model = Frames(settings.shareable(), encoder, senses, layer, fillers, student=student, language=corpus.language)
    if labelled:
        given = model.label_arguments(
            found, table.select("frame")[sense].with_columns(use=found.verbs["use"], sense=sense)
        )
        model = replace(model, names=RoleNames.of(given.filter(IS_LABELLED)) if given["label"].count() else None)
    return model

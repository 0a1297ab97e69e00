"""From a corpus to a model of frames."""

import itertools
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.instances import IS_LABELLED, numbered
from caseframe.annotation.sampling import sample_text
from caseframe.annotation.tables import Annotation
from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.contexts import configuration, predicts_masks
from caseframe.learning.linalg import averages, principal_components
from caseframe.learning.sources import allow
from caseframe.models.frames.features import ContextFeatures, Features, UseEncoder
from caseframe.models.frames.fitting import combine, corpus_features, pretrained_features
from caseframe.models.frames.induction import Task, induce
from caseframe.models.frames.instances import PredicateInstances
from caseframe.models.frames.model import Frames
from caseframe.models.frames.names import RoleNames
from caseframe.models.frames.sampling import draw_uses, labelled_uses
from caseframe.models.frames.senses import MAX_DEPTH, Senses, find_senses, frequent_phrases, verb_keys
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.srl.labellers import as_name
from caseframe.models.srl.model import as_read, default_priors
from caseframe.models.srl.priors import prior_layer, read_priors
from caseframe.models.srl.summary import summarise
from caseframe.models.srl.words import DIMENSIONS, LENGTH, MAX_WORDS, word_vectors

log = logging.getLogger(__name__)

# Beyond this many uses, the commonest verbs are thinned. A pretrained model reads far more slowly.
MAX_USES = 300_000
MAX_USES_IN_CONTEXT = 40_000
# Shares of the variance are beside 1 for the corpus's own features. Outside knowledge is of other senses than the
# corpus's, and at a larger share it blurs them.
START_SHARE = 0.1


@dataclass(frozen=True)
class Design:
    """The most features in each counted set, the most words with vectors, and the share of pretrained verbs."""

    features: int = 20_000
    words: int = MAX_WORDS
    verb_vector_share: float = 0.1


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
    uses: PredicateInstances, own: list[Features], source: str | None, start: Frames | None, design: Design
) -> list[tuple[float, Sequence[Features]]]:
    """The corpus's `own` features and any from outside, each block with its share of the variance."""
    blocks: list[tuple[float, Sequence[Features]]] = [(1 / len(own), [features]) for features in own]
    if source and predicts_masks(source):
        identity = np.eye(configuration(source).hidden_size, dtype=np.float32)
        blocks += [(1, [ContextFeatures(allow(source), masked, identity)]) for masked in (False, True)]
    elif source:
        blocks.append((design.verb_vector_share, [pretrained_features(uses, source)]))
    return blocks + ([(START_SHARE, start.encoder.features)] if start else [])


def part_senses(
    uses: PredicateInstances, encoder: UseEncoder, verbs: np.ndarray, depth: int
) -> tuple[np.ndarray, Vectors, Vectors]:
    """Each use's sense. For each sense, the mean of its uses' vectors, as they are and as they are contrasted."""
    vectors, labels = encoder.vectors(uses), uses.verbs["label"].rank("dense").fill_null(0).to_numpy()
    contrasted = unit_rows(vectors * encoder.contrast)
    sense = find_senses(contrasted, verbs, labels.astype(np.int64) - 1, depth)
    return sense, averages(sense) @ vectors, averages(sense) @ contrasted


def train_frames(
    corpus: Corpus,
    settings: FrameSettings,
    start: Frames | None = None,
    labelled: Annotation | None = None,
    design: Design = USUAL,
) -> Frames | None:
    random, priors = np.random.default_rng(settings.seed), settings.priors or default_priors(corpus.language)
    settings, source = replace(settings, priors=priors), settings.pretrained
    in_context = bool(source and predicts_masks(source))
    parts = list(draw_uses(corpus, settings, MAX_USES_IN_CONTEXT if in_context else MAX_USES))
    if not any(map(len, parts)):
        log.warning("No frames were learnt: no full verb has an argument.")
        return None
    if labelled:
        parts.append(labelled_uses(as_read(labelled, priors, corpus.language), settings.labelled))
    uses = PredicateInstances.joined(parts)
    log.info(f"Training frames ({settings.method}, priors {priors}) on {len(uses):,} uses of verbs.")
    keys = uses.verbs["verb"] if settings.method == "lemma" else verb_keys(uses, frequent_phrases(uses))
    verbs = keys.rank("dense").to_numpy().astype(np.int64) - 1

    wanted = pl.concat([uses.arguments.select("word"), uses.verbs.select(word="verb")])
    text = itertools.chain(sample_text(corpus, settings.seed), [labelled] if labelled else [])
    words = word_vectors(wanted, text, None if in_context else source, random, design.words)
    if source and not in_context:
        words = words[0], LENGTH * principal_components(words[1], DIMENSIONS)
    own = corpus_features(uses, pool := averages(verbs), words, design.features, random)
    blocks = feature_blocks(uses, own, source, start, design)
    encoder = combine(blocks, uses, pool, settings.dimensions)
    sense, means, centres = part_senses(uses, encoder, verbs, MAX_DEPTH if settings.method == "joint" else 0)

    table, variance = describe_senses(uses, keys, sense, priors), sum(share for share, _ in blocks)
    arguments = numbered(uses.arguments.with_columns(sense=sense[uses.arguments["use"]]))
    task = Task(settings, table, means, variance, arguments, prior_layer(priors), words, random)
    frames, layer, fillers = induce(task)
    if settings.frames not in (None, frames.n_unique()):
        cause = "the labels and seeds add or join some" if table["label"].count() else "the corpus has no more senses"
        log.warning(f"There are {frames.n_unique():,} frames, not {settings.frames:,}: {cause}.")
    senses = Senses(table.select("verb", "count", frame=frames), centres)
    model = Frames(settings.shareable(), encoder, senses, layer, fillers, language=corpus.language)
    return summarised(model, uses, sense, corpus.forms)


def summarised(model: Frames, uses: PredicateInstances, sense: np.ndarray, forms: pl.DataFrame) -> Frames:
    """With the names of labelled roles, and a summary in which each use stands for those that were thinned away."""
    frame, length = model.senses.table["frame"].gather(sense), pl.col("forms").list.len()
    frames = uses.verbs.select("use", "weight", sense=sense, frame=frame, length=length)
    arguments = model.label_arguments(uses, frames)
    if (labelled := arguments.filter(IS_LABELLED)).height:
        names = RoleNames.of(labelled)
        model, arguments = replace(model, names=names), names.rename(arguments)
    own = arguments.filter(pl.col("weight") > 0).with_columns(verb="frame")
    return replace(model, summary=summarise([own], forms))

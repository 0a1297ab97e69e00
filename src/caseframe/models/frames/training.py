"""From a corpus to a model of frames."""

import itertools
import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.instances import IS_LABELLED, numbered
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed
from caseframe.learning.contexts import configuration, predicts_masks
from caseframe.learning.features import Vocabulary
from caseframe.learning.sources import allow
from caseframe.learning.vectors import Vectors, principal_components, unit_rows
from caseframe.models.frames.features import Contextual, View, Views, averages, combine, corpus_views, pretrained_view
from caseframe.models.frames.induction import Task, induce
from caseframe.models.frames.instances import PredicateInstances
from caseframe.models.frames.model import Frames
from caseframe.models.frames.names import RoleNames
from caseframe.models.frames.sampling import draw_uses, labelled_uses
from caseframe.models.frames.senses import MAX_DEPTH, Senses, find_senses, frequent_phrases, verb_keys
from caseframe.models.frames.settings import FrameSettings
from caseframe.models.roles.training import main_language, sampled
from caseframe.models.settings import shareable_settings
from caseframe.models.srl.labellers import as_name
from caseframe.models.srl.priors import NONE, prior_layer, read_priors
from caseframe.models.srl.summary import summarise
from caseframe.models.srl.words import DIMENSIONS, LENGTH, MAX_WORDS, word_vectors
from caseframe.syntax.languages import LANGUAGES

log = logging.getLogger(__name__)

# Beyond this many uses, the commonest verbs are thinned. A pretrained model reads far more slowly.
MAX_USES = 300_000
MAX_USES_IN_CONTEXT = 40_000
# Shares of the variance are beside 1 for the corpus's own views. Outside knowledge is of other senses than the
# corpus's, and at a larger share it blurs them.
START_SHARE = 0.1


@dataclass(frozen=True)
class Design:
    """The most features in each counted view, the most words with vectors, and the share of pretrained verbs."""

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
    commonest = pl.col("uses").rank("ordinal", descending=True).over("verb") == 1
    seed = pl.when(commonest).then(as_name(pl.col("verb").replace_strict(seeds, default=None, return_dtype=pl.String)))
    return senses.with_columns(pl.col("count").round().cast(pl.Int64), pl.col("label").fill_null(seed))


@dataclass(frozen=True)
class Describing:
    """How uses get their vectors. `reader` is a masked language model, and `static` any other source of vectors."""

    reader: str | None
    static: str | None
    start: Frames | None
    design: Design
    random: np.random.Generator

    def words(self, uses: PredicateInstances, text: Iterable[Parsed]) -> tuple[Vocabulary, Vectors]:
        wanted = pl.concat([uses.arguments.select("word"), uses.verbs.select(word="verb")])
        tokens = (parsed.tokens for parsed in text)
        vocabulary, vectors = word_vectors(wanted, tokens, self.static, self.random, self.design.words)
        return vocabulary, LENGTH * principal_components(vectors, DIMENSIONS) if self.static else vectors

    def blocks(
        self, uses: PredicateInstances, pool: Any, words: tuple[Vocabulary, Vectors]
    ) -> list[tuple[float, list[View]]]:
        own = corpus_views(uses, pool, words, self.design.features, self.random)
        blocks: list[tuple[float, list[View]]] = [(1 / len(own), [view]) for view in own]
        if self.static:
            blocks.append((self.design.verb_vector_share, [pretrained_view(uses, self.static)]))
        if self.start is not None:
            blocks.append((START_SHARE, list(self.start.views.views)))
        if self.reader:
            identity = np.eye(configuration(self.reader).hidden_size, dtype=np.float32)
            blocks += [(1, [Contextual(allow(self.reader), masked, identity)]) for masked in (False, True)]
        return blocks


def part_senses(
    uses: PredicateInstances, views: Views, verbs: np.ndarray, depth: int
) -> tuple[np.ndarray, Vectors, Vectors]:
    """Each use's sense. For each sense, the mean of its uses' vectors, as they are and as they are contrasted."""
    vectors, labels = views.vectors(uses), uses.verbs["label"].rank("dense").fill_null(0).to_numpy()
    contrasted = unit_rows(vectors * views.contrast)
    sense = find_senses(contrasted, verbs, labels.astype(np.int64) - 1, depth)
    return sense, averages(sense) @ vectors, averages(sense) @ contrasted


def train_frames(
    corpus: Corpus,
    forms: pl.DataFrame,
    settings: FrameSettings,
    reading: Reading,
    start: Frames | None,
    labelled: list[Parsed],
    design: Design = USUAL,
) -> Frames | None:
    random, language = np.random.default_rng(settings.seed), reading.language or main_language(sampled(corpus))
    priors, source = settings.priors or (language if language in LANGUAGES else NONE), settings.pretrained
    settings, reader = replace(settings, priors=priors), source if source and predicts_masks(source) else None
    parts = draw_uses(corpus, MAX_USES_IN_CONTEXT if reader else MAX_USES, reading.language, priors == NONE, random)
    if not any(map(len, parts)):
        log.warning("No frames were learnt: no full verb has an argument.")
        return None
    uses = PredicateInstances.joined(
        [*parts, *labelled_uses(labelled, reading.language, priors == NONE, settings.labelled)]
    )
    log.info(f"Training frames ({settings.method}, priors {priors}) on {len(uses):,} uses of verbs.")
    keys = uses.verbs["verb"] if settings.method == "lemma" else verb_keys(uses, frequent_phrases(uses))
    verbs = keys.rank("dense").to_numpy().astype(np.int64) - 1

    describing, pool = Describing(reader, None if reader else source, start, design, random), averages(verbs)
    words = describing.words(uses, itertools.chain(sampled(corpus), labelled))
    blocks = describing.blocks(uses, pool, words)
    views, variance = combine(blocks, uses, pool, settings.dimensions), sum(share for share, _ in blocks)
    sense, means, centres = part_senses(uses, views, verbs, MAX_DEPTH * (settings.method == "joint"))

    table = describe_senses(uses, keys, sense, priors)
    arguments = numbered(uses.arguments.with_columns(sense=sense[uses.arguments["use"]], sentence="use"))
    frames, layer, fillers = induce(
        Task(settings, table, means, variance, arguments, prior_layer(priors), words, random)
    )
    if settings.frames not in (None, frames.n_unique()):
        cause = "the labels and seeds add or join some" if table["label"].count() else "the corpus has no more senses"
        log.warning(f"There are {frames.n_unique():,} frames, not {settings.frames:,}: {cause}.")
    senses = Senses(table.select("verb", "count", frame=frames), centres)
    return summarised(Frames(shareable_settings(settings), language, views, senses, layer, fillers), uses, sense, forms)


def summarised(model: Frames, uses: PredicateInstances, sense: np.ndarray, forms: pl.DataFrame) -> Frames:
    """With the names of labelled roles, and a summary in which each use stands for those that were thinned away."""
    frames = uses.verbs.select(
        "use", "weight", sense=sense, frame=model.senses.table["frame"].gather(sense), length=pl.col("forms").list.len()
    )
    arguments = model.label_arguments(uses, frames)
    if (labelled := arguments.filter(IS_LABELLED)).height:
        names = RoleNames.of(labelled)
        model, arguments = replace(model, names=names), names.rename(arguments)
    own = arguments.filter(pl.col("weight") > 0).with_columns(verb="frame")
    return replace(model, summary=summarise([own], forms))

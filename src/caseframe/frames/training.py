"""From a corpus to a model of frames."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from caseframe.corpus.reading import Reading
from caseframe.corpus.sentences import Parsed
from caseframe.errors import CaseframeError
from caseframe.events.languages import LANGUAGES
from caseframe.frames.induction import Task, induce
from caseframe.frames.model import Frames
from caseframe.frames.names import RoleNames
from caseframe.frames.senses import DEEPEST, Senses, find_senses, frequent_phrases, verb_keys
from caseframe.frames.settings import FrameSettings
from caseframe.frames.uses import KEY, Uses, find_uses
from caseframe.frames.views import Contextual, View, averages, combine, corpus_views, pretrained_view
from caseframe.learning.contexts import configuration, predicts_masks
from caseframe.learning.settings import shareable_settings
from caseframe.learning.vectors import principal_components, unit_rows
from caseframe.roles.instances import IS_LABELLED, numbered
from caseframe.roles.labellers import as_name
from caseframe.roles.priors import NONE, prior_layer, read_priors
from caseframe.roles.summary import summarise
from caseframe.roles.training import main_language, sampled
from caseframe.roles.words import DIMENSIONS, LENGTH, MOST_WORDS, word_vectors
from caseframe.storage.corpus import Corpus

log = logging.getLogger(__name__)

# Beyond this many uses, the commonest verbs are thinned. A pretrained model reads far more slowly.
MOST_USES = 300_000
MOST_USES_IN_CONTEXT = 40_000
MOST_VERBS = 10_000
# Shares of the variance are beside 1 for the corpus's own views. Outside knowledge is of other senses than the
# corpus's, and at a larger share it blurs them.
START_SHARE = 0.1


@dataclass(frozen=True)
class Design:
    """The most features in each counted view, the most words with vectors, and the share of pretrained verbs."""

    features: int = 20_000
    words: int = MOST_WORDS
    verb_vector_share: float = 0.1


USUAL = Design()


def thinned(corpus: Corpus, most: int, random: np.random.Generator) -> Iterator[tuple[Parsed, pl.DataFrame]]:
    """Some sentences, and the `KEY` and `weight` of the verbs drawn from them. Marked predicates are all kept.

    The rarest verbs of a large corpus are mostly slips of the tagger: below 10 uses in 20M tokens, they are left out.
    """
    first_rows = corpus.scan("events").filter(pl.col("slot") != "adjective", pl.col("event").is_first_distinct())
    counts = first_rows.group_by("predicate").len().collect(engine="streaming")
    sizes = np.sort(counts["len"].to_numpy().astype(np.int64))
    least = max(1, round(np.sqrt(sizes.sum()) / 150), *sizes[-MOST_VERBS - 1 : -MOST_VERBS] + 1)
    sizes, size = sizes[sizes >= least], counts["len"].cast(pl.Float64)
    cap = int(sizes[np.cumsum(sizes) + sizes * np.arange(len(sizes))[::-1] <= most].max(initial=1))
    chances = (cap / size).clip(0, 1) * (size >= least)
    chance = pl.col("predicate").replace_strict(counts["predicate"], chances, default=0.0, return_dtype=pl.Float64)
    for parsed, events in zip(corpus.parsed(), corpus.chunks("events", [*KEY, "predicate", "slot"]), strict=True):
        verbs = events.filter(pl.col("slot") != "adjective").unique(KEY, maintain_order=True)
        verbs = verbs.filter(chance > random.random(verbs.height)).select(*KEY, weight=1 / chance)
        marked = parsed.tokens.drop_nulls("marks").select("sentence", predicate_token="token", weight=1.0)
        if (drawn := pl.concat([marked, verbs]).unique(KEY, keep="first")).height:
            yield parsed.only(drawn["sentence"]), drawn


def draw_uses(
    corpus: Corpus, most: int, language: str | None, neutral: bool, random: np.random.Generator
) -> list[Uses]:
    """Anything can be the subject of a copula, so only full verbs are learnt from. Their labels are not."""
    parts = []
    for parsed, drawn in thinned(corpus, most, random):
        uses = find_uses(parsed, language, neutral=neutral)
        verbs = uses.verbs.join(drawn, on=KEY, how="left", maintain_order="left").with_columns(
            label=pl.lit(None, pl.String)
        )
        uses = replace(uses, verbs=verbs, arguments=uses.arguments.with_columns(label=pl.lit(None, pl.String)))
        parts.append(uses.only(pl.col("weight").is_not_null() & (pl.col("predicate_class") == "VERB")))
    return parts


def labelled_uses(chunks: list[Parsed], language: str | None, neutral: bool, source: str | None) -> list[Uses]:
    """Their weight is zero: they teach, but are not counted as the corpus's."""
    parts = [find_uses(parsed, language, neutral=neutral).only(IS_LABELLED) for parsed in chunks]
    if chunks and not any(map(len, parts)):
        raise CaseframeError(f"{source} has no labelled frames. Give a file with a column of frames.")
    return [replace(uses, verbs=uses.verbs.with_columns(as_name(pl.col("label")), weight=0.0)) for uses in parts]


def describe_senses(uses: Uses, keys: pl.Series, sense: np.ndarray, priors: str) -> pl.DataFrame:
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


def train_frames(
    corpus: Corpus,
    forms: pl.DataFrame,
    settings: FrameSettings,
    reading: Reading,
    start: Frames | None,
    labelled: list[Parsed],
    design: Design = USUAL,
) -> Frames | None:
    random, text = np.random.default_rng(settings.seed), list(sampled(corpus))
    language = reading.language or main_language(text)
    priors = settings.priors or (language if language in LANGUAGES else NONE)
    settings, reader = replace(settings, priors=priors), settings.pretrained
    reader = reader if reader and predicts_masks(reader) else None
    parts = draw_uses(corpus, MOST_USES_IN_CONTEXT if reader else MOST_USES, reading.language, priors == NONE, random)
    if not any(map(len, parts)):
        log.warning("No frames were learnt: no full verb has an argument.")
        return None
    uses = Uses.joined([*parts, *labelled_uses(labelled, reading.language, priors == NONE, settings.labelled)])
    log.info(f"Training frames ({settings.method}, priors {priors}) on {len(uses):,} uses of verbs.")
    keys = uses.verbs["verb"] if settings.method == "lemma" else verb_keys(uses, frequent_phrases(uses))
    verbs = keys.rank("dense").to_numpy().astype(np.int64) - 1

    wanted = pl.concat([uses.arguments.select("word"), uses.verbs.select(word="verb")])
    tokens = [parsed.tokens for parsed in (*text, *labelled)]
    static, pool = None if reader else settings.pretrained, averages(verbs)
    vocabulary, table_of_words = word_vectors(wanted, tokens, static, random, design.words)
    words = vocabulary, LENGTH * principal_components(table_of_words, DIMENSIONS) if static else table_of_words
    own = corpus_views(uses, pool, words, design.features, random)
    blocks: list[tuple[float, list[View]]] = [(1 / len(own), [view]) for view in own]
    if static:
        blocks.append((design.verb_vector_share, [pretrained_view(uses, static)]))
    if start is not None:
        blocks.append((START_SHARE, list(start.views.views)))
    if reader:
        identity = np.eye(configuration(reader).hidden_size, dtype=np.float32)
        blocks += [(1, [Contextual(reader, masked, identity)]) for masked in (False, True)]
    views = combine(blocks, uses, pool, settings.dimensions)

    vectors = views.vectors(uses)
    contrasted, labels = unit_rows(vectors * views.contrast), uses.verbs["label"].rank("dense").fill_null(0).to_numpy()
    sense = find_senses(contrasted, verbs, labels.astype(np.int64) - 1, DEEPEST * (settings.method == "joint"))
    table, by_sense = describe_senses(uses, keys, sense, priors), averages(sense)
    arguments = numbered(uses.arguments.with_columns(sense=sense[uses.arguments["use"]], sentence="use"))
    task = Task(
        settings,
        table,
        by_sense @ vectors,
        sum(share for share, _ in blocks),
        arguments,
        prior_layer(priors),
        words,
        random,
    )
    frames, layer, fillers = induce(task)
    if settings.frames not in (None, frames.n_unique()):
        cause = "the labels and seeds add or join some" if table["label"].count() else "the corpus has no more senses"
        log.warning(f"There are {frames.n_unique():,} frames, not {settings.frames:,}: {cause}.")
    senses = Senses(table.select("verb", "count", frame=frames), by_sense @ contrasted)
    model = Frames(shareable_settings(settings), language, views, senses, layer, fillers)
    return summarised(model, uses, sense, forms)


def summarised(model: Frames, uses: Uses, sense: np.ndarray, forms: pl.DataFrame) -> Frames:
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

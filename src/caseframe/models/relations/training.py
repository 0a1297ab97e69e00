"""From a corpus to a model of relations, by any method."""

import itertools
import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.events import HAPPENED
from caseframe.annotation.pairs import IS_NAMED
from caseframe.annotation.reading import IS_OWN
from caseframe.annotation.sampling import sample
from caseframe.annotation.tables import Annotation
from caseframe.io.opennre import no_labelled_pairs
from caseframe.learning.arrays import Vectors
from caseframe.learning.sources import allow
from caseframe.models.relations import baselines, search
from caseframe.models.relations.em import CrossFittedEM
from caseframe.models.relations.embedding import Embedding, read_pairs
from caseframe.models.relations.features import Fields, read_fields
from caseframe.models.relations.grouping import group_phrases, min_count
from caseframe.models.relations.mixture import SMOOTHING, WEIGHTS, Multinomials, field_vocabulary, presence
from caseframe.models.relations.model import PairLabeller, Relations
from caseframe.models.relations.networks import train_network
from caseframe.models.relations.patterns import learn_patterns, match_patterns
from caseframe.models.relations.phrases import PATTERN
from caseframe.models.relations.seeds import read_seeds, seeded
from caseframe.models.relations.settings import RelationSettings
from caseframe.models.relations.summary import describe
from caseframe.models.settings import BOUNDS

log = logging.getLogger(__name__)

# Beyond this, training takes an even sample of the sentences. A pretrained model reads far more slowly.
MAX_PAIRS = 150_000
MAX_PAIRS_WITH_VECTORS = 30_000
PAIR_TABLES = ("sentences", "tokens", "pairs")
PUBLISHED_COUNT = 100
# A labelled pair weighs as much as this many others.
LABEL_WEIGHT = 3


def draw_pairs(corpus: Corpus, share: float, seed: int) -> Iterator[Annotation]:
    def sentences(chunk: Annotation) -> pl.DataFrame:
        return (
            chunk.scan("pairs")
            .filter(IS_NAMED)
            .select(pl.col("sentence").unique(maintain_order=True), probability=share)
            .collect()
        )

    return (text for text, _ in sample(corpus, sentences, seed))


@dataclass(frozen=True)
class Task:
    """`labels` has each pair's place among `names`, or -1. `text` has the sentences of the `pairs`."""

    settings: RelationSettings
    pairs: pl.DataFrame
    text: Annotation
    fields: Fields
    vectors: Vectors
    labels: np.ndarray
    names: list[str]
    random: np.random.Generator

    def numbers(self, sentences: pl.DataFrame, column: str) -> np.ndarray:
        """For each pair, the number of its sentence's value in a column."""
        return self.pairs.join(sentences, on="sentence", maintain_order="left")[column].rank("dense").to_numpy()

    @cached_property
    def em(self) -> CrossFittedEM:
        """A sentence counts once, however many pairs it has."""
        multinomials = Multinomials(field_vocabulary(self.fields, WEIGHTS), WEIGHTS, SMOOTHING)
        text = self.numbers(self.text.tokens.group_by("sentence").agg(pl.col("form").str.join(" ")), "form")
        weights = np.where(self.pairs["label"].is_null(), 1 / np.bincount(text)[text], LABEL_WEIGHT).astype(np.float32)
        present = presence(multinomials.vocabulary, self.fields, len(weights))
        groups = self.random.permutation(text.max() + 1)[text]
        return CrossFittedEM(multinomials, present, self.vectors, weights, groups)

    def by_mixture(self) -> np.ndarray:
        limit, passes = self.settings.relations, self.settings.passes
        responsibilities = search.search(self.em, limit, passes, self.random)
        if self.names:
            return search.steered(self.em, responsibilities, self.labels, limit)
        clusters = responsibilities.argmax(1)
        return clusters if passes == 0 else search.pointing_one_way(self.pairs, clusters, limit)

    def by_phrases(self) -> np.ndarray:
        """A labelled pair brings the other pairs of its phrase, and those of its group that have no other label."""
        settings, table = self.settings, self.pairs
        groups = group_phrases(table, self.fields, settings.pretrained, settings.passes)
        label = pl.col("label").drop_nulls().mode().min()
        table = table.select(*PATTERN, group=groups, label=pl.Series(self.labels).replace(-1, None))
        of_phrase = pl.when(pl.col("link").is_not_null()).then(label.over(PATTERN))
        of_group = pl.when(pl.col("group") >= 0).then(label.over("group"))
        free = pl.when(pl.col("group") >= 0).then("group")
        table = table.select(given=pl.coalesce("label", of_phrase, of_group), free=free)
        rank = pl.when(pl.col("given").is_null()).then("free").rank("dense").cast(pl.Int64) - 1 + len(self.names)
        kept = pl.when(rank < (settings.relations or BOUNDS["relations"][1])).then(rank)
        return table.select(pl.coalesce("given", kept, -1)).to_series().to_numpy()

    def cluster(self) -> tuple[np.ndarray, PairLabeller | None]:
        """A cluster for each pair, or -1, with label n as cluster n. And the labeller, unless it is the mixture."""
        settings, count = self.settings, max(self.settings.relations or PUBLISHED_COUNT, len(self.names))
        labeller: PairLabeller
        match settings.method:
            case "mixture":
                return self.by_mixture() if has_given(self.pairs) else self.by_phrases(), None
            case "types":
                labeller = baselines.by_types(self.fields)
            case "dirt":
                labeller = baselines.dirt(self.fields, count)
            case "rel-lda":
                documents = self.numbers(self.text.sentences, "document")
                return baselines.rel_lda(self.fields, documents, count, settings.passes, self.random)
            case _:
                network = train_network(self.fields, self.labels, count, settings, self.random)
                chosen = network.posteriors(self.fields, self.vectors).argmax(1)
                labeller = replace(network, relations=tuple(sorted({*range(len(self.names)), *chosen.tolist()})))
        return labeller.posteriors(self.fields, self.vectors).argmax(1), labeller


def has_given(pairs: pl.DataFrame) -> bool:
    return pairs.filter(IS_OWN)["given"].any()


def train_relations(
    corpus: Corpus, settings: RelationSettings, start: Relations | None = None, labelled: Annotation | None = None
) -> Relations | None:
    if not (total := corpus.scan("pairs").filter(IS_NAMED).select(pl.len()).collect().item()):
        log.info(
            "No relations were learnt: the corpus has no linked entities. In CoNLL-U they need NER= in MISC, "
            "and a model's folder has them only if it was learnt with relations."
        )
        return None
    if labelled and not labelled.pairs["label"].count():
        raise no_labelled_pairs(settings.labelled)
    share = min(1.0, (MAX_PAIRS_WITH_VECTORS if settings.pretrained else MAX_PAIRS) / total)
    parts = itertools.chain(draw_pairs(corpus, share, settings.seed), [labelled] if labelled else [])
    text = Annotation.concat(parts, PAIR_TABLES)
    pairs = text.pairs.filter(IS_NAMED, IS_OWN | pl.col("label").is_not_null()).with_columns(
        pl.when(~IS_OWN).then("label")
    )
    size = pairs.filter(IS_OWN).height
    log.info(f"Training relations ({settings.method}) on {size:,} pairs" + f" of {total:,}" * (share < 1) + ".")
    fields, embedding, vectors = read_fields(pairs, text.tokens), None, np.zeros((len(pairs), 0), np.float32)
    if settings.pretrained and has_given(pairs):
        spans = read_pairs(settings.pretrained, pairs, text.tokens)
        vectors = (embedding := Embedding.of(allow(settings.pretrained), spans)).project(spans)
    named = pairs["label"]
    if seeds := read_seeds(settings.priors):
        named = named.fill_null(seeded(pairs, fields["phrase"]["value"], seeds, text.tokens))
    if start is not None:
        frequent = pl.when(pl.len().over("relation") >= min_count(size), ~pl.col("swap")).then("relation")
        named = named.fill_null(start.by_patterns(pairs).select(frequent).to_series())
    names = named.drop_nulls().unique().sort().to_list()
    labels = named.replace_strict(names, range(len(names)), default=-1, return_dtype=pl.Int64).to_numpy()
    task = Task(settings, pairs, text, fields, vectors, labels, names, np.random.default_rng(settings.seed))
    clusters, labeller = task.cluster()
    if not len(related := np.flatnonzero(clusters >= 0)):
        log.info("No relations were learnt: no phrase links entities often enough.")
        return None
    if labeller is None:
        clusters = np.where(clusters < 0, -1, np.searchsorted(np.unique(clusters[related]), clusters))
        labeller = task.em.only(related).model(clusters[related])
    pairs = pairs.with_columns(cluster=clusters.astype(np.int64))
    patterns = learn_patterns(pairs)
    # Only the pairs that labelling keeps are counted, so that `show` agrees with `facts`.
    kept = pl.col("given") | match_patterns(pairs, patterns)["cluster"].eq_missing(pairs["cluster"])
    summary = describe(pairs.with_columns(counted=HAPPENED & kept), text, fields, names, 1 / share)
    log.info(f"Found {summary.height:,} relations.")
    return Relations(settings.shareable(), labeller, embedding, summary, patterns, language=corpus.language)

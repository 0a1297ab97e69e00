"""From a corpus to a model of relations, by any method."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.annotation.pairs import Pairs, find_pairs
from caseframe.errors import CaseframeError
from caseframe.io.reading import Reading
from caseframe.io.sentences import Parsed
from caseframe.learning.sources import allow
from caseframe.learning.vectors import Vectors
from caseframe.models.relations import baselines, search
from caseframe.models.relations.embedding import Embedding, read_pairs
from caseframe.models.relations.features import Fields, read_fields
from caseframe.models.relations.mixture import SMOOTHING, WEIGHTS, Decoding, Learner, field_vocabulary, presence
from caseframe.models.relations.model import Labeller, Relations
from caseframe.models.relations.networks import train_network
from caseframe.models.relations.phrases import PATTERN, group_phrases, least_count
from caseframe.models.relations.seeds import Seeds, seeded
from caseframe.models.relations.settings import MAX_RELATIONS, RelationSettings
from caseframe.models.relations.summary import describe, learn_patterns
from caseframe.models.roles.training import main_language
from caseframe.models.settings import shareable_settings

log = logging.getLogger(__name__)

# Beyond this, training takes an even sample of the sentences. A pretrained model reads far more slowly.
MAX_PAIRS = 150_000
MAX_PAIRS_WITH_VECTORS = 30_000
PUBLISHED_COUNT = 100
# A labelled pair weighs as much as this many others.
LABEL_WEIGHT = 3


def draw_pairs(corpus: Corpus, language: str | None, most: int, random: np.random.Generator) -> tuple[list[Pairs], int]:
    """At most about `most` pairs, without their labels, and how many pairs each stands for."""
    parts, step = list[Pairs](), 1
    lot = (pl.col("sentence").cast(pl.UInt64) * int(2 * random.integers(2**30, 2**31) + 1)) // 2**32
    for parsed in corpus.parsed():
        pairs = find_pairs(parsed.only(parsed.sentences.filter(lot % step == 0)["sentence"]), language)
        parts.append(replace(pairs, table=pairs.table.with_columns(label=pl.lit(None, pl.String))))
        while sum(map(len, parts)) > most:
            step *= 2
            parts = [part.only(lot % step == 0) for part in parts]
    return parts, step


def labelled_pairs(chunks: list[Parsed], language: str | None, source: str | None) -> list[Pairs]:
    parts = [find_pairs(parsed, language).only(pl.col("label").is_not_null()) for parsed in chunks]
    if source and not any(map(len, parts)):
        raise CaseframeError(f'{source} has no labelled pairs. Give JSON Lines with "token", "h", "t" and "relation".')
    return parts


@dataclass(frozen=True)
class Task:
    """`labels` has each pair's place among `names`, or -1."""

    settings: RelationSettings
    pairs: Pairs
    fields: Fields
    vectors: Vectors
    labels: np.ndarray
    names: list[str]
    random: np.random.Generator

    @cached_property
    def learner(self) -> Learner:
        """A sentence counts once, however many pairs it has."""
        decoding = Decoding(field_vocabulary(self.fields, WEIGHTS), WEIGHTS, SMOOTHING)
        texts = self.pairs.parsed.tokens.group_by("sentence").agg(text=pl.col("form").str.join(" "))
        sentence = self.pairs.table.join(texts, on="sentence", maintain_order="left")["text"].rank("dense").to_numpy()
        shares = np.where(self.pairs.table["label"].is_null(), 1 / np.bincount(sentence)[sentence], LABEL_WEIGHT)
        present, groups = (
            presence(decoding.vocabulary, self.fields, len(shares)),
            self.random.permutation(sentence.max() + 1),
        )
        return Learner(decoding, present, self.vectors, shares.astype(np.float32), groups[sentence])

    def by_mixture(self) -> np.ndarray:
        most, passes = self.settings.relations, self.settings.passes
        posteriors = search.search(self.learner, most, passes, self.random)
        if self.names:
            return search.steered(self.learner, posteriors, self.labels, most)
        clusters = posteriors.argmax(1)
        return clusters if passes == 0 else search.pointing_one_way(self.pairs.table, clusters, most)

    def by_phrases(self) -> np.ndarray:
        """A labelled pair brings the other pairs of its phrase, and those of its group that have no other label."""
        settings, table = self.settings, self.pairs.table
        groups = group_phrases(table, self.fields, settings.pretrained, merging=settings.passes != 0)
        label = pl.col("label").drop_nulls().mode().min()
        table = table.select(*PATTERN, group=groups, label=pl.Series(self.labels).replace(-1, None))
        of_phrase = pl.when(pl.col("link").is_not_null()).then(label.over(PATTERN))
        of_group = pl.when(pl.col("group") >= 0).then(label.over("group"))
        free = pl.when(pl.col("group") >= 0).then("group")
        table = table.select(given=pl.coalesce("label", of_phrase, of_group), free=free)
        rank = pl.when(pl.col("given").is_null()).then("free").rank("dense").cast(pl.Int64) - 1 + len(self.names)
        kept = pl.when(rank < (settings.relations or MAX_RELATIONS)).then(rank)
        return table.select(pl.coalesce("given", kept, -1)).to_series().to_numpy()

    def cluster(self) -> tuple[np.ndarray, Labeller | None]:
        """A cluster for each pair, or -1, with label n as cluster n. And the labeller, unless it is the mixture."""
        settings, count = self.settings, max(self.settings.relations or PUBLISHED_COUNT, len(self.names))
        labeller: Labeller
        match settings.method:
            case "mixture":
                return self.by_mixture() if self.pairs.table.filter("own")["given"].any() else self.by_phrases(), None
            case "types":
                labeller = baselines.by_types(self.fields)
            case "dirt":
                labeller = baselines.dirt(self.fields, count)
            case "rel-lda":
                places = self.pairs.table.join(self.pairs.parsed.sentences, on="sentence", maintain_order="left")
                documents = places["document"].rank("dense").to_numpy()
                learner, clusters = baselines.rel_lda(self.fields, documents, count, settings.passes, self.random)
                return clusters, learner.model(clusters)
            case _:
                network = train_network(self.fields, self.labels, count, settings, self.random)
                chosen = network.posteriors(self.fields, self.vectors).argmax(1)
                labeller = replace(network, relations=tuple(sorted({*range(len(self.names)), *chosen.tolist()})))
        return labeller.posteriors(self.fields, self.vectors).argmax(1), labeller


def train_relations(
    corpus: Corpus,
    settings: RelationSettings,
    reading: Reading,
    start: Relations | None,
    seeds: Seeds,
    labelled: list[Parsed],
) -> Relations | None:
    random = np.random.default_rng(settings.seed)
    own, step = draw_pairs(
        corpus, reading.language, MAX_PAIRS_WITH_VECTORS if settings.pretrained else MAX_PAIRS, random
    )
    if not (size := sum(map(len, own))):
        log.info("No relations were learnt: the corpus has no linked entities. In CoNLL-U they need NER= in MISC.")
        return None
    pairs = Pairs.joined([*own, *labelled_pairs(labelled, reading.language, settings.labelled)])
    pairs = replace(pairs, table=pairs.table.with_columns(own=pl.int_range(pl.len()) < size))
    log.info(f"Training relations ({settings.method}) on {size:,} pairs" + f", one in {step}" * (step > 1) + ".")
    fields, embedding, vectors = read_fields(pairs), None, np.zeros((len(pairs), 0), np.float32)
    if settings.pretrained and pairs.table.filter("own")["given"].any():
        views = read_pairs(settings.pretrained, pairs)
        vectors = (embedding := Embedding.of(allow(settings.pretrained), views)).project(views)
    given = [pairs.table["label"]]
    given += [seeded(pairs.table, fields["phrase"]["value"], seeds, pairs.parsed.tokens)] if seeds else []
    if start is not None:
        known = start.by_patterns(pairs.table)
        given.append(
            known.select(pl.when(pl.len().over("relation") >= least_count(size), ~pl.col("swap")).then("relation"))[
                :, 0
            ]
        )
    named = pl.select(pl.coalesce(given)).to_series()
    names = named.drop_nulls().unique().sort().to_list()
    labels = named.replace_strict(names, range(len(names)), default=-1, return_dtype=pl.Int64).to_numpy()
    task = Task(settings, pairs, fields, vectors, labels, names, random)
    clusters, labeller = task.cluster()
    if not len(related := np.flatnonzero(clusters >= 0)):
        log.info("No relations were learnt: no phrase links entities often enough.")
        return None
    if labeller is None:
        clusters = np.where(clusters < 0, -1, np.searchsorted(np.unique(clusters[related]), clusters))
        labeller = task.learner.only(related).model(clusters[related])
    summary = describe(pairs, fields, clusters, names, step)
    patterns = learn_patterns(pairs.table, clusters)
    language = reading.language or main_language([pairs.parsed])
    log.info(f"Found {summary.height:,} relations.")
    return Relations(shareable_settings(settings), language, labeller, embedding, summary, patterns)

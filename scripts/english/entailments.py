"""Which event follows from which, as judged by a model of natural language inference.

Verbs that lie close together are put into pairs of short sentences, in each of the ways that the
corpus says they can be used, and with fillers that suit both.
"""

from collections.abc import Iterator
from functools import cache

import lemminflect
import numpy as np
import polars as pl
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from vocabulary import Vocabulary

from caseframe import Preferences
from caseframe.annotation.corpus import Corpus
from caseframe.annotation.events import IS_CLAUSE
from caseframe.learning.arrays import unit_rows
from caseframe.learning.vectors import encode
from caseframe.progress import progress
from caseframe.syntax.languages import LANGUAGES

JUDGE = "cross-encoder/nli-deberta-v3-small"
ENCODER = "sentence-transformers/all-mpnet-base-v2"
BATCH = 128
MIN_PROBABILITY = 0.2
# The commonest verbs get this many premises each, and the others fewer: from all verbs, and from the common.
NEIGHBOURS = {500: (50, 50), 1_000: (20, 30), 2_000: (12, 15)}
# Each verb is also tried as the premise of this many.
HYPOTHESES = 5
NOUNS = 5_000
MIN_NOUN_COSINE = 0.5
MIN_SHARE = 0.15
# The frequency list takes these for nouns.
NO_NOUNS = {*LANGUAGES["en"].pronouns.split(), "two", "three", "more", "myself", "yourself", "ourselves"}
PLACEHOLDERS = {"subject": "man", "object": "thing", "oblique": "place"}
COLUMNS = ("premise", "premise_object", "hypothesis", "hypothesis_object", "mapping", "first", "second")


@cache
def inflected(verb: str, tag: str = "VBD") -> str:
    first, *rest = verb.split()
    return " ".join([next(iter(lemminflect.getInflection(first, tag)), first), *rest])


def valencies(corpus: Corpus) -> dict[str, dict[str, float]]:
    """For each verb, its count, and the share of its events that are `transitive`, `bare`, or have a preposition.

    A preposition beside an object is written with a plus.
    """
    slot = pl.col("slot")
    events = corpus.scan("events").filter(IS_CLAUSE).group_by("event", "predicate")
    events = events.agg(
        transitive=(slot == "object").any(),
        clausal=slot.is_in(["clause", "complement"]).any(),
        markers=pl.when(slot == "recipient").then(pl.lit("to")).otherwise("preposition").drop_nulls().unique(),
    )
    found: dict[str, dict[str, float]] = {}
    for verb, transitive, clausal, markers in events.drop("event").collect().iter_rows():
        counts = found.setdefault(verb, {})
        kinds = ["transitive"] * transitive + ["bare"] * (not transitive and not clausal)
        for kind in ("count", *kinds, *("+" * transitive + marker for marker in markers)):
            counts[kind] = counts.get(kind, 0) + 1
    return {
        verb: {kind: n if kind == "count" else n / counts["count"] for kind, n in sorted(counts.items())}
        for verb, counts in sorted(found.items())
    }


class Questions:
    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, preferences: Preferences) -> None:
        self.preferences, self.uses = preferences, valencies(corpus)
        listed = [verb for verb in vocabulary.of("verb")["lemma"] if verb != "be"]
        phrasal = [verb for verb, uses in self.uses.items() if " " in verb and uses["count"] >= 8]
        self.verbs = [*listed, *(verb for verb in phrasal if verb.split()[0] in listed)]
        self.common = {*listed[: max(NEIGHBOURS)], *(verb for verb in phrasal if self.uses[verb]["count"] >= 100)}
        self.nouns = vocabulary.of("noun")["lemma"].head(NOUNS).to_list()
        self.nouns = [
            noun
            for noun in self.nouns
            if noun not in NO_NOUNS and len(noun) > 2 and preferences.find("object", noun) is not None
        ]
        self.noun_rows = np.array([preferences.find("object", noun) for noun in self.nouns])
        self.noun_rows -= preferences.lexicon.spans["object"].start
        self.fit = cache(self.fit)

    def share(self, verb: str, kind: str) -> float:
        """A verb that the corpus seldom has may be used in either plain way."""
        uses = self.uses.get(verb, {"count": 0})
        return uses.get(kind, 0) if uses["count"] >= 5 else 0.5 * (kind in ("transitive", "bare"))

    def prepositions(self, verb: str) -> list[str]:
        kinds = set(self.uses.get(verb, ())) - {"count", "transitive", "bare"}
        least = MIN_SHARE * max(0.2, self.share(verb, "bare"))
        return sorted(kind for kind in kinds if kind[0] != "+" and self.share(verb, kind) >= least)

    def fit(self, verb: str, slot: str) -> np.ndarray:
        """How well each noun fills the verb's slot. It is neither the likeliest filler nor a very rare one."""
        if (found := self.preferences.find("verb", verb)) is None:
            return np.zeros(len(self.nouns), np.float16)
        scorer, slots = self.preferences.scorer.exact, ("verb", slot)
        logs = scorer.grid({"verb": np.array([found], np.int32)}, slot, slots)[0] - scorer.log_prior(slot) / 2
        return logs[self.noun_rows].astype(np.float16)

    def filler(self, *uses: tuple[str, str]) -> str:
        fits = sum(self.fit(verb, slot) for verb, slot in uses)
        return self.nouns[fits.argmax()] if fits.any() else PLACEHOLDERS[uses[0][1]]

    def neighbours(self) -> Iterator[tuple[str, str, int]]:
        """A premise, a hypothesis, and the rank of one among the other's neighbours."""
        views = [encode(ENCODER, [f"to {verb}" for verb in self.verbs])]
        views.append(encode(ENCODER, [f"He {inflected(verb)} it." for verb in self.verbs]))
        ids = [self.preferences.find("verb", verb) for verb in self.verbs]
        learnt = self.preferences.scorer.vectors("verb")
        start = self.preferences.lexicon.spans["verb"].start
        views.append(np.stack([learnt[0] * 0 if n is None else learnt[n - start] for n in ids]))
        vectors = np.hstack([unit_rows(view - view.mean(0)) for view in views])
        cosines, ranks = vectors @ vectors.T, {}
        common = np.flatnonzero([verb in self.common for verb in self.verbs])
        for n in range(len(self.verbs)):
            counts = next((k for most, k in NEIGHBOURS.items() if n < most), min(NEIGHBOURS.values()))
            of_all, of_common = np.argsort(-cosines[n]), common[np.argsort(-cosines[n, common])]
            pairs = [(rank, n, other) for rank, other in enumerate(of_common[: HYPOTHESES + 1])]
            for near, count in zip((of_all, of_common), counts, strict=True):
                pairs += [(rank, other, n) for rank, other in enumerate(near[: count + 1])]
            for rank, *pair in pairs:
                ranks[tuple(pair)] = min(rank, ranks.get(tuple(pair), rank))
        return ((self.verbs[p], self.verbs[h], rank) for (p, h), rank in ranks.items() if h in common)

    def ways(self, premise: str, hypothesis: str, rank: int) -> Iterator[tuple[str, str, str]]:
        """A mapping, which gives the premise's slot for each of the hypothesis's, and two sentences that test it."""
        p, h = inflected(premise), inflected(hypothesis)
        p_object, h_object, p_bare, h_bare = (
            self.share(verb, kind) for kind in ("transitive", "bare") for verb in (premise, hypothesis)
        )
        thing = "the " + self.filler((premise, "object"), (hypothesis, "object"))
        if min(p_object, h_object) >= MIN_SHARE and premise != hypothesis:
            yield "", f"Smith {p} {thing}.", f"Smith {h} {thing}."
        if min(p_bare, h_bare) >= 2 * MIN_SHARE and premise != hypothesis:
            doer = self.filler((premise, "subject"), (hypothesis, "subject"))
            yield "", f"The {doer} {p} there.", f"The {doer} {h} there."
        if min(p_object, h_bare) >= 2 * MIN_SHARE:
            one = self.filler((premise, "object"), (hypothesis, "subject"))
            yield "subject=object", f"The {one} was {inflected(premise, 'VBN')} there.", f"The {one} {h} there."
        if rank > 20 or premise == hypothesis:
            return
        if h_object >= 2 * MIN_SHARE:
            own = "the " + self.filler((hypothesis, "object"))
            for word in self.prepositions(premise):
                yield f"object={word}", f"Smith {p} {word} {own}.", f"Smith {h} {own}."
                if word not in ("in", "on", "at", "as"):
                    yield f"subject={word},object=subject", f"Smith {p} {word} Jones.", f"Jones {h} Smith."
            for word, other in (("to", "from"), ("from", "to")):
                if self.share(premise, f"+{word}") >= MIN_SHARE / 2:
                    yield f"subject={word},{other}=subject", f"Smith {p} {thing} {word} Jones.", f"Jones {h} {thing}."
        if p_object >= 2 * MIN_SHARE:
            own = "the " + self.filler((premise, "object"))
            for word in self.prepositions(hypothesis):
                yield f"{word}=object", f"Smith {p} {own}.", f"Smith {h} {word} {own}."

    def of_verbs(self) -> Iterator[tuple[str | None, ...]]:
        for premise, hypothesis, rank in self.neighbours():
            yield from ((premise, None, hypothesis, None, *way) for way in self.ways(premise, hypothesis, rank))

    def of_phrases(self) -> Iterator[tuple[str | None, ...]]:
        """A verb against another with its object, as in "decide" and "make a decision"."""
        nouns = self.preferences.lexicon.keys("object").filter(pl.Series(self.frequent_objects())).to_list()
        verbs = [verb for verb in self.verbs if verb in self.common]
        of_nouns, of_verbs = (encode(ENCODER, words) for words in (nouns, verbs))
        for noun, cosines in zip(nouns, of_nouns @ of_verbs.T, strict=True):
            near = [verbs[n] for n in np.argsort(-cosines)[:3] if cosines[n] >= MIN_NOUN_COSINE]
            if not near:
                continue
            phrase = f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
            ranking = self.preferences.rank("verb", by="probability", top=4, object=noun)["verb"]
            for light in [verb for verb in ranking if verb not in ("be", "have", "include")][:2]:
                for verb in (verb for verb in near if verb != light):
                    yield (
                        verb,
                        None,
                        light,
                        noun,
                        "",
                        f"Smith {inflected(verb)}.",
                        f"Smith {inflected(light)} {phrase}.",
                    )

    def frequent_objects(self) -> np.ndarray:
        logs = self.preferences.scorer.log_prior("object")
        return logs >= np.sort(logs)[-NOUNS]


@torch.inference_mode()
def judge(questions: pl.DataFrame) -> pl.DataFrame:
    """With the `probability` that the `second` sentence follows from the `first`."""
    tokenizer = AutoTokenizer.from_pretrained(JUDGE)
    model = AutoModelForSequenceClassification.from_pretrained(JUDGE, dtype=torch.bfloat16).eval()
    encoded = tokenizer(questions["first"].to_list(), questions["second"].to_list())["input_ids"]
    lengths, probabilities = np.array(list(map(len, encoded))), np.zeros(questions.height, np.float32)
    with progress("Asking the judge", "pairs", questions.height) as bar:
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, 1 + len(alike) // BATCH):
                logits = model(torch.tensor([encoded[row] for row in rows])).logits.float()
                probabilities[rows] = logits.softmax(1)[:, model.config.label2id["entailment"]].numpy()
                bar.update(len(rows))
    return questions.with_columns(probability=probabilities)


def write_questions(corpus: Corpus, vocabulary: Vocabulary, preferences: Preferences) -> pl.DataFrame:
    questions = Questions(corpus, vocabulary, preferences)
    rows = [*questions.of_verbs(), *questions.of_phrases()]
    return pl.DataFrame(rows, schema=dict.fromkeys(COLUMNS, pl.String), orient="row")


def judge_both_ways(questions: pl.DataFrame) -> pl.DataFrame:
    """A phrase that follows from a verb is also tried as its premise."""
    judged = judge(questions)
    phrases = judged.filter(pl.col("hypothesis_object").is_not_null(), pl.col("probability") >= MIN_PROBABILITY)
    swaps = dict(zip(COLUMNS, (*COLUMNS[2:4], *COLUMNS[:2], "mapping", "second", "first"), strict=True))
    return pl.concat([judged, judge(phrases.select(**swaps))])


def entailments(judged: pl.DataFrame) -> pl.DataFrame:
    keys = [*COLUMNS[2:4], *COLUMNS[:2], "mapping"]
    likely = judged.filter(pl.col("probability") >= MIN_PROBABILITY)
    return likely.group_by(keys).agg(pl.col("probability").max().round(2)).sort(keys)

"""Matching a question's event to those of a text."""

import itertools
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from caseframe.annotation.reading import Text, each_annotation
from caseframe.annotation.tables import Annotation
from caseframe.applications.inference.framing import (
    ARGUMENT,
    NOUNS,
    framed_arguments,
    spellings,
    with_phrases,
    with_referents,
)
from caseframe.applications.inference.paraphrases import Paraphrase, paraphrases
from caseframe.applications.inference.questions import Question, Wording, read_question, wording_of
from caseframe.io.quoting import spell_sentences
from caseframe.io.reading import Reading
from caseframe.io.sentences import schema
from caseframe.learning.arrays import best
from caseframe.models.frames.instances import KEY
from caseframe.models.frames.model import Frames
from caseframe.models.preferences.model import Preferences

log = logging.getLogger(__name__)

MIN_SCORE = 0.35
# What each flaw of a match leaves of its score.
UNSAID = 0.3
UNSAID_CIRCUMSTANCE = 0.5
OTHER_PREPOSITION = 0.85
OTHER_MODIFIER = 0.3
DOUBTFUL = 0.7
# A noun that the text never has may be one of its nouns, if they are at least this alike.
MIN_SIMILARITY = 0.6
CORE = ("subject", "object", "complement")
TIME_ENTITIES = ("DATE", "TIME")
COLUMNS = "answer score text match frame document source line"
FOUND_SCHEMA = schema(f"{COLUMNS} sentence stance entity guessed", score=pl.Float64, guessed=pl.List(pl.String))

Argument = dict[str, Any]


@dataclass(frozen=True)
class Matcher:
    question: Question
    wording: Wording
    frames: Frames
    preferences: Preferences | None
    entailments: pl.DataFrame | None

    @cached_property
    def paraphrases(self) -> dict[str, list[Paraphrase]]:
        found: dict[str, list[Paraphrase]] = {}
        for way in paraphrases(self.question, self.frames, self.entailments):
            if way.strength >= MIN_SCORE:
                found.setdefault(way.verb, []).append(way)
        return found

    @cached_property
    def verbs(self) -> set[str]:
        return {verb.split()[0] for verb in self.paraphrases}

    @cached_property
    def given(self) -> list[Argument]:
        return self.question.given.rows(named=True)

    @cached_property
    def synonyms(self) -> dict[str, dict[str, float]]:
        """For each common noun of the question, the nouns that are used most like it."""
        found, preferences = {}, self.preferences
        for noun in self.given:
            if noun["class"] == "NOUN" and preferences and preferences.find("object", noun["key"]) is not None:
                near = preferences.similar(object=noun["key"]).filter(pl.col("similarity") >= MIN_SIMILARITY)
                found[noun["key"]] = dict(near.with_columns(pl.col("object").str.to_lowercase()).rows())
        return found

    @cached_property
    def anchors(self) -> list[str]:
        """An answer's sentence has one of these words, or refers to something that does."""
        nouns = [noun for noun in self.given if noun["class"] == "PROPN"] or self.given
        return [w for noun in nouns for w in (noun["word"], *noun["key"].split(), *self.synonyms.get(noun["key"], ()))]

    def relevant(self, chunk: Annotation, tokens: pl.DataFrame) -> tuple[pl.Series, pl.DataFrame]:
        """The sentences that may answer, and the `spellings` of the chunk's entities."""
        lemma = pl.col("lemma").str.to_lowercase()
        particled = pl.lit(self.question.verb).str.ends_with(lemma) & (pl.col("upos") == "VERB")
        found = tokens.filter(lemma.is_in(self.verbs) | particled)["sentence"].unique()
        columns = "sentence", "entity", "name", "word", "compound", "class"
        mentions = chunk.scan("mentions").select(columns).drop_nulls("entity").collect()
        if self.given:
            words = pl.any_horizontal(
                pl.col("entity", "name", "word").str.contains_any(self.anchors, ascii_case_insensitive=True)
            )
            anchored = mentions.filter(pl.col("entity").is_in(mentions.filter(words)["entity"].implode()))["sentence"]
            found = found.filter(
                found.is_in(anchored.append(tokens.filter(lemma.is_in(self.anchors))["sentence"]).implode())
            )
        present = mentions.filter(pl.col("sentence").is_in(found.implode()))["entity"]
        return found, spellings(mentions.filter(pl.col("entity").is_in(present.implode())))

    def slot(self, argument: Argument) -> str:
        return self.wording.recipient if argument["slot"] == "recipient" else argument["slot"]

    def fillers(
        self, event: list[Argument], slot: str, role: str | None, way: Paraphrase
    ) -> list[tuple[Argument, float]]:
        """The event's arguments that stand where the question's `slot` does."""
        if way.by_role and role:
            return [(argument, 1.0) for argument in event if argument["role"] == role]
        slot = self.wording.recipient if slot == "recipient" else slot
        if slot not in way.slots and slot in way.slots.values():
            return []
        wanted = way.slots.get(slot, slot)
        found = [(argument, 1.0) for argument in event if self.slot(argument) == wanted]
        alike = [a for a in event if a["kind"] == "oblique" and a["role"] == role and self.slot(a) != wanted]
        return found + [(argument, OTHER_PREPOSITION) for argument in alike if wanted not in CORE]

    def sameness(self, asked: Argument, found: Argument) -> tuple[float, str | None]:
        """How surely the two are one thing. If only a like noun makes them so, also the noun that was asked for."""
        names, words = (set(asked[column].lower().split()) for column in ("key", "text"))
        own_names, own_words = (set(found[column].lower().split()) for column in ("key", "text"))
        if names <= own_names or own_names <= names or words <= own_words:
            clash = len(own_words) > len(own_names) and len(words) > len(names) and len(words & own_words) <= len(names)
            return OTHER_MODIFIER if clash and words != own_words else 1.0, None
        # *Miss Darcy* is not someone who is both *Darcy* and *Mr. Darcy*.
        others = [set(other.split()) for other in found["spellings"] or ()]
        if any(names <= other for other in others) or (len(others) == 1 and others[0] <= names):
            return 1.0, None
        similar = self.synonyms.get(asked["key"], {})
        return max(similar.get(word, 0.0) for word in (found["key"], *(found["spellings"] or ()))), asked["key"]

    def candidates(self, event: list[Argument], way: Paraphrase) -> list[tuple[Argument, float]]:
        question, (plain, other) = self.question, (part.split() for part in self.wording.places.split(";"))

        def timely(argument: Argument) -> bool:
            return argument["role"] == "time" or argument["type"] in TIME_ENTITIES

        if question.slot is not None:
            found = self.fillers(event, question.slot, question.role, way)
            found = [(a, fit) for a, fit in found if a["kind"] != "adverb" and (a["slot"] in CORE or not timely(a))]
            return [(a, fit * (DOUBTFUL if a["class"] == "PRON" else 1)) for a, fit in found]
        others = [a for a in event if a["slot"] not in CORE]
        if question.asked == "when":
            times = [a for a in others if timely(a) and a["class"] != "VERB"]
            return [(a, 1 if a["kind"] == "oblique" else DOUBTFUL) for a in times]
        places = [a for a in others if not timely(a)]
        reached = [a for a in event if a["slot"] == "object" and set(way.slots) & {*plain, *other}]
        return [
            *((a, 1.0) for a in (*reached, *(a for a in places if a["slot"] in plain))),
            *((a, OTHER_PREPOSITION) for a in places if a["slot"] in other or a["role"] == "place"),
        ]

    def matches(self, event: list[Argument]) -> Iterator[tuple[Argument, float, str, list[str]]]:
        """Each answer in an event, its score, its grounds, and the question's nouns that were not found as such."""
        first = event[0]
        if first["negated"] != self.question.negated:
            return
        # A parser often takes a particle for an adverb.
        phrases = [f"{first['verb']} {a['word']}" for a in event if a["kind"] == "adverb"]
        phrases += [first["phrase"], first["verb"]]
        slots, words = set(map(self.slot, event)), {a["key"] for a in event}
        for way in next(filter(None, map(self.paraphrases.get, phrases)), []):
            moved = next(iter(way.slots.values()), None)
            if not (way.frame in (None, first["frame"]) and way.needs in (None, *words) and moved in (None, *slots)):
                continue
            score, used, guessed = way.strength, [], []
            for asked in self.given:
                if way.absorbs and asked["slot"] == "object":
                    continue
                fillers = self.fillers(event, asked["slot"], asked["role"], way)
                options = [(fit * same, noun, a) for a, fit in fillers for same, noun in [self.sameness(asked, a)]]
                unsaid = UNSAID if asked["slot"] in CORE or len(self.given) == 1 else UNSAID_CIRCUMSTANCE
                fit, noun, argument = max(options, key=lambda option: option[0], default=(unsaid, None, None))
                score *= fit
                used += [argument] * bool(argument)
                guessed += [noun] if noun else []
            for argument, fit in self.candidates(event, way):
                if score * fit * argument["sure"] >= MIN_SCORE and argument not in used:
                    said = ", ".join(f"{a['slot']}={a['text']}" for a in event if a in used or a is argument)
                    grounds = f"{'not ' * first['negated']}{first['phrase']}({said}): {way.reason}"
                    yield argument, score * fit * argument["sure"], grounds, guessed

    def answers(self, chunk: Annotation) -> tuple[pl.DataFrame, set[str]]:
        """Also the question's common nouns that the chunk has."""
        tokens, rows = chunk.scan("tokens").select("sentence", "lemma", "upos").collect(), []
        lemmas = tokens["lemma"].unique().str.to_lowercase()
        present = {noun for noun in self.synonyms if noun in lemmas}
        sentences, entities = self.relevant(chunk, tokens)
        text = chunk.only(sentences)
        if text.tokens.height:
            arguments = with_misattached(with_phrases(framed_arguments(self.frames, text), text), text.mentions)
            arguments = with_referents(arguments, entities)
            arguments = arguments.filter(pl.col("phrase").is_in(self.paraphrases) | pl.col("verb").is_in(self.verbs))
            for _, event in itertools.groupby(arguments.iter_rows(named=True), lambda argument: argument["use"]):
                for found, score, grounds, guessed in itertools.chain(*map(self.matches, variants(list(event)))):
                    about = (
                        found[name] for name in ("frame", "document", "source", "line", "sentence", "stance", "entity")
                    )
                    rows.append((found["text"], round(score, 3), "", grounds, *about, guessed))
        table = pl.DataFrame(rows, FOUND_SCHEMA, orient="row")
        return table.with_columns(text=spell_sentences(text.tokens, table)), present


def variants(event: list[Argument]) -> list[list[Argument]]:
    """The arguments of each event that a verb tells of, without those that the sentence rejects."""
    numbers = sorted({argument["variant"] for argument in event} - {None, -1}) or [0]
    return list(filter(None, ([a for a in event if a["variant"] in (None, number)] for number in numbers)))


def with_misattached(arguments: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """A parser often hangs a verb's prepositional phrase from the noun before it. Such a one is less `sure`."""
    phrases = mentions.filter(pl.col("preposition").is_not_null(), pl.col("class").is_in([*NOUNS, "NUM"]))
    copied = {
        "key": pl.col("word").str.to_lowercase(),
        "text": "compound",
        **{n: n for n in ("entity", "type", "class")},
    }
    phrases = phrases.select("sentence", "token", "preposition", argument_token="parent", **copied)
    after = pl.col("argument_token") > pl.col("predicate_token")
    found = arguments.filter(after, pl.col("kind").is_in(["object", "oblique"])).drop(copied).join(phrases, on=ARGUMENT)
    found = found.with_columns(slot="preposition", argument_token="token", kind=pl.lit("oblique"), role=pl.lit(""))
    both = pl.concat([arguments.with_columns(sure=1.0), found.select(*arguments.columns, sure=DOUBTFUL)])
    return both.sort(*KEY, "argument_token", maintain_order=True)


def ask(
    question: str,
    text: Text,
    reading: Reading,
    frames: Frames,
    preferences: Preferences | None,
    entailments: pl.DataFrame | None,
    top: int | None,
) -> pl.DataFrame:
    """Each answer once, with its best sentence."""
    preferences = preferences if preferences and "object" in preferences.lexicon.tables else None
    asked, wording = read_question(question, frames, reading), wording_of(reading.expected_language)
    matcher = Matcher(asked, wording, frames, preferences, entailments)
    results = each_annotation(text, reading, matcher.answers, marked=False, entities=True)
    tables, nouns = zip(*(own for _, own in results), strict=True)
    # If the text has the very noun, then another noun is another thing.
    needless = pl.col("guessed").list.set_intersection(sorted(set().union(*nouns))).list.len() > 0
    rows = pl.concat(tables).filter(~needless).sort("score", descending=True, maintain_order=True)
    agrees = (pl.col("stance") == "stated") | (asked.stance != "stated")
    apart, rows = rows.filter(~agrees), rows.filter(agrees)
    new = pl.col("entity").is_first_distinct() | pl.col("entity").is_null()
    rows = rows.filter(new, pl.col("answer").str.to_lowercase().is_first_distinct()).select(*COLUMNS.split(), "stance")
    if rows.is_empty():
        log.info("No answer was found in the text.")
    if apart.height:
        first = "{stance}, in {source}, line {line}: {text}".format(**apart.row(0, named=True))
        log.info(f"Left out {apart.height:,} match(es) that the text does not state as fact. The best is {first}")
    return frames.shown(rows[best(rows["score"].to_numpy(), top)])

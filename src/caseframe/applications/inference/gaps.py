"""The roles that a text's events leave empty, and the words that are likely to fill them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from caseframe.annotation.positions import slot_or_marker
from caseframe.annotation.reading import Text, each_table
from caseframe.annotation.tables import Annotation
from caseframe.applications.inference.framing import framed_arguments, placed_mentions
from caseframe.applications.inference.salience import ELSEWHERE, WEIGHTS, Nouns
from caseframe.errors import CaseframeError
from caseframe.io.quoting import spell_sentences
from caseframe.io.reading import Reading
from caseframe.io.sentences import schema
from caseframe.learning.arrays import best, log_softmax, top_columns
from caseframe.learning.counting import commonest
from caseframe.models.frames.converses import OTHER_PARTY
from caseframe.models.frames.instances import KEY
from caseframe.models.frames.model import Frames
from caseframe.models.preferences.model import Preferences
from caseframe.models.preferences.slots import TUPLE_SLOTS
from caseframe.models.srl.labellers import OWN
from caseframe.syntax.languages import LANGUAGES
from caseframe.syntax.words import plain_words

# A role is missed if this share of its frame's events have it.
MIN_SHARE = 0.45
CORE = ("subject", "object", "recipient")
PRONOUNS = [word for language in LANGUAGES.values() for word in language.pronouns.split()]
GAPS_AT_ONCE = 64
MAX_OFFERED = 8_000
# The decoder's weight in ranking the vocabulary, beside that of the preferences.
DECODER_WEIGHT = 0.2
EVENT = (*KEY, "use", "document", "source", "predicate", "phrase", "verb", "sense", "frame", "negated")
FILLER_SCHEMA = schema("gap filler probability origin", gap=pl.Int64, probability=pl.Float64)
COLUMNS = "document sentence predicate frame slot role filler probability origin text source line predicate_token"


def find_gaps(arguments: pl.DataFrame, frames: Frames) -> pl.DataFrame:
    """The doer of a passive, and any role that an event's frame usually has. Each has a `slot` and a `role`."""
    slot, arguments = pl.col("slot"), arguments.filter(predicate_class="VERB")
    events = arguments.group_by(EVENT, maintain_order=True).agg(
        pl.col("line").min(), passive=(pl.col("voice") == "passive").any(), slots="slot", roles="role"
    )
    position = pl.col("realisations").str.extract_groups(r"^(?<kind>[\w-]+) ?(?<marker>[^,( ]*)").struct.unnest()
    usual = (
        frames.summary.roles.select("role", position, frame="verb", filled="count")
        .join(commonest(frames.senses.table, "frame", weight="count"), on="frame")
        .filter(pl.col("filled") >= MIN_SHARE * pl.col("count"))
        .select("frame", "role", "kind", slot=slot_or_marker(pl.col("kind"), pl.col("marker")))
        .filter(slot.is_in(CORE) | (pl.col("kind") == "oblique"), slot != "bare")
    )
    missed = events.join(usual.drop("kind"), on="frame").filter(~pl.col("roles").list.contains(pl.col("role")))
    # In a frame of converses, another verb's subject may have given the role its slot.
    doer = pl.when(slot == "subject", pl.col("role").is_in(list(OTHER_PARTY))).then(pl.lit(subject_role(frames)))
    missed = missed.with_columns(role=doer.otherwise("role"))
    clausal = pl.col("slots").list.set_intersection(["clause", "complement"]).list.len() > 0
    doers = events.filter("passive").with_columns(role=pl.lit(subject_role(frames)), slot=pl.lit("subject"))
    gaps = pl.concat([doers, missed.filter(~(clausal & (slot == "object")))])
    gaps = gaps.filter(~pl.col("slots").list.contains(slot)).unique(["use", "slot"], keep="first", maintain_order=True)
    return gaps.drop("slots", "roles", "passive").sort("use", "slot").with_columns(token=pl.col("predicate_token"))


def subject_role(frames: Frames) -> str:
    probe = pl.DataFrame({"kind": "subject", "position": "subject", "word": "", "event": 0})
    return frames.layer.roles[frames.layer.stages[0].logits(probe).argmax()]


class Candidates(NamedTuple):
    """For the gap in a `row`: its document's `words` with their `features`, and the likeliest of the `vocabulary`."""

    row: int
    words: np.ndarray
    features: np.ndarray
    vocabulary: list[tuple[str, float]]


@dataclass(frozen=True)
class Expectations:
    """What the preferences and the frames' decoder expect in some gaps."""

    frames: Frames
    preferences: Preferences

    def __post_init__(self) -> None:
        if not self.preferences.scorer.probabilistic:
            raise CaseframeError(
                f"The scores of --method {self.preferences.settings.method} are not probabilities. "
                "Infer with a model of the default method."
            )

    def decoded(self, gaps: pl.DataFrame) -> np.ndarray:
        """For each gap, the vector that scores the decoder's vector of a word. Zero without a decoder."""
        roles, fillers = list(self.frames.layer.roles), self.frames.fillers
        if fillers is None:
            return np.zeros((gaps.height, 1), np.float32)
        known = [roles.index(role if role in roles or OWN not in roles else OWN) for role in gaps["role"]]
        return fillers.expectations(gaps["sense"].to_numpy(), np.eye(len(roles), dtype=np.float32)[known])

    def vectors(self, words: pl.Series) -> np.ndarray:
        fillers = self.frames.fillers
        return np.zeros((len(words), 1), np.float32) if fillers is None else fillers.vectors(plain_words(words))

    @cached_property
    def vocabularies(self) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each slot: the rows, spellings and decoder's vectors of the words that may be offered."""
        lexicon, found = self.preferences.lexicon, {}
        for slot in (slot for slot in (*CORE, "oblique") if slot in lexicon.tables):
            keys, prior = lexicon.keys(slot), self.preferences.scorer.log_prior(slot)
            # A pronoun or a number is a likely filler, but says nothing.
            rows = np.flatnonzero(~(keys.is_in(PRONOUNS) | keys.str.contains(r"^[\W\d]")).to_numpy())
            rows = np.sort(rows[best(prior[rows], MAX_OFFERED)])
            found[slot] = rows, lexicon.spell(slot, rows).to_numpy(), self.vectors(keys.gather(rows))
        return found

    def preferred(self, gaps: pl.DataFrame, arguments: pl.DataFrame) -> Iterator[tuple[np.ndarray, str, np.ndarray]]:
        """Some rows of `gaps`, their slot among the preferences', and log p(word | verb, other arguments) for each."""
        lexicon, scorer, slot = self.preferences.lexicon, self.preferences.scorer.exact, pl.col("slot")
        verb = pl.select(pl.coalesce(lexicon.find("verb", gaps[name]) for name in ("phrase", "verb"))).to_series()
        table = gaps.select("use", "slot", verb=verb, preposition=lexicon.find("preposition", gaps["slot"]))
        for name in CORE[:2]:
            others = arguments.filter(slot == name, pl.col("class") != "PRON").unique("use", keep="first")
            others = others.select("use", lexicon.find(name, others["key"]).alias(name))
            table = table.join(others, on="use", how="left", maintain_order="left")
            table = table.with_columns(pl.when(slot != name, pl.col("verb").is_not_null()).then(name))
        table = table.with_row_index("row").with_columns(
            pl.when(pl.col("verb").is_not_null()).then("preposition"),
            slot=pl.when(slot.is_in(CORE)).then(slot).otherwise(pl.lit("oblique")),
        )
        names = ("verb", *CORE[:2], "preposition")
        for (target, *filled), alike in table.group_by("slot", pl.col(names).is_not_null().name.prefix("has_")):
            if target not in self.vocabularies:
                continue
            given = [name for name, has in zip(names, filled, strict=True) if has]
            slots = tuple(name for name in TUPLE_SLOTS if name in (*given, target))
            for part in alike.iter_slices(GAPS_AT_ONCE):
                grid = scorer.grid({name: part[name].to_numpy() for name in given}, target, slots)
                logs = scorer.log_conditional(grid, target, slots)
                yield part["row"].to_numpy(), target, np.broadcast_to(logs, (part.height, logs.shape[1]))

    def undergoing(self, arguments: pl.DataFrame) -> list[int]:
        """The uses whose lone subject would do as well as their object: "the crowd gathered" lacks nothing."""
        lexicon, scorer = self.preferences.lexicon, self.preferences.scorer.exact
        lone = arguments.filter(pl.col("kind") == "intransitive-subject", pl.col("class") == "NOUN")
        ids = {slot: lexicon.find(slot, lone["verb" if slot == "verb" else "key"]) for slot in ("verb", *CORE[:2])}
        if (known := lone.select("use", **ids).drop_nulls()).is_empty():
            return []
        doing, undergoing = (
            scorer.score({name: known[name].to_numpy() for name in ("verb", slot)})
            - scorer.log_prior(slot)[known[slot].to_numpy() - lexicon.spans[slot].start]
            for slot in CORE[:2]
        )
        return known["use"].filter(undergoing > np.maximum(doing - 1, 0)).to_list()

    def candidates(
        self, gaps: pl.DataFrame, arguments: pl.DataFrame, nouns: Nouns, top: int | None = 0
    ) -> Iterator[Candidates]:
        """With the `top` words of the vocabulary."""
        decoded, own, rows = self.decoded(gaps), self.vectors(nouns.keys), gaps.rows(named=True)
        lexicon = self.preferences.lexicon
        ids = {
            slot: (lexicon.find(slot, nouns.keys) - lexicon.spans[slot].start).fill_null(-1).to_numpy()
            for slot in self.vocabularies
        }
        for numbers, slot, preferred in self.preferred(gaps, arguments):
            prior = self.preferences.scorer.log_prior(slot)
            likeliest = self.likeliest(slot, preferred, decoded[numbers], top)
            for row, logs, listed in zip(numbers, preferred, likeliest, strict=True):
                words, salience = nouns.around(rows[row])
                found = ids[slot][words]
                known = found >= 0
                fits = [known * (logs[found] - prior[found]), known * prior[found], known, own[words] @ decoded[row]]
                yield Candidates(int(row), words, np.column_stack([salience, *fits]), listed)

    def likeliest(
        self, slot: str, preferred: np.ndarray, decoded: np.ndarray, top: int | None
    ) -> list[list[tuple[str, float]]]:
        """For each gap, some words of the vocabulary with their probabilities."""
        rows, spellings, vectors = self.vocabularies[slot]
        if top == 0 or not len(rows):
            return [[]] * len(decoded)
        odds = preferred[:, rows] + DECODER_WEIGHT * decoded @ vectors.T
        odds = np.exp(odds - odds.max(1, keepdims=True))
        chosen = top_columns(odds, top or len(rows))
        shares = np.take_along_axis(odds, chosen, 1) / odds.sum(1, keepdims=True)
        return [list(zip(*own, strict=True)) for own in zip(spellings[chosen], shares.tolist(), strict=True)]

    def fillers(self, annotation: Annotation, top: int | None) -> pl.DataFrame:
        arguments, rows = framed_arguments(self.frames, annotation), []
        gaps, nouns = find_gaps(arguments, self.frames), Nouns(placed_mentions(annotation, arguments))
        gaps = gaps.filter((pl.col("slot") != "object") | ~pl.col("use").is_in(self.undergoing(arguments)))
        weights = np.array(list(WEIGHTS.values()))
        for row, words, features, vocabulary in self.candidates(gaps, arguments, nouns, top):
            odds = np.exp(log_softmax(np, scores := np.append(features @ weights, ELSEWHERE)))
            rows += [(row, nouns.spellings[words[n]], odds[n], "document") for n in best(scores[:-1], top)]
            rows += [(row, word, odds[-1] * share, "vocabulary") for word, share in vocabulary]
        fillers = pl.DataFrame(rows, FILLER_SCHEMA, orient="row").sort("gap", -pl.col("probability"), "filler")
        gaps = gaps.with_columns(text=spell_sentences(annotation.tokens, gaps))
        return fillers.hstack(gaps[fillers["gap"]]).with_columns(pl.col("probability").round(4)).select(COLUMNS.split())

    def infer(self, text: Text, reading: Reading, top: int | None) -> pl.DataFrame:
        """The `top` fillers of each gap from its document, and as many from the vocabulary, the likeliest first."""
        return self.frames.shown(pl.concat(each_table(text, reading, partial(self.fillers, top=top), marked=False)))

"""The data of a model's report."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from caseframe.annotation.corpus import Corpus
from caseframe.io.threads import result_of, thread_pool
from caseframe.models.frames.model import Frames
from caseframe.models.preferences.model import Preferences
from caseframe.models.relations.model import Relations
from caseframe.models.relations.summary import SPANS
from caseframe.models.srl.summary import EXAMPLE
from caseframe.report.html import Page, build_page
from caseframe.report.neighbours import Neighbours
from caseframe.report.overview import describe_input, describe_training
from caseframe.report.sentences import IN_BLOCK, Quotations
from caseframe.report.sketches import UNREAL, Sketches, scores

log = logging.getLogger(__name__)

WORDS_IN_BLOCK = 128
MAX_FRAMES = 1_500
MAX_ROLES = 8
SENSE_ROLES = 3
MAX_SENSE_EXAMPLES = 3_000
MAX_FACTS = 8_000


@dataclass(frozen=True)
class Words:
    """What a report has on words. It needs only the preferences, so it can be made while other parts learn."""

    sketches: Sketches
    scores: pl.Series
    details: Mapping[int, dict[str, Any]]
    blocks: Mapping[str, Any]
    training: Mapping[str, Any]

    @classmethod
    def of(cls, sketches: Sketches, preferences: Preferences | None, start: Preferences | None) -> Words:
        """`start` is what the preferences adapt."""
        with thread_pool(1) as pool:
            model = pool.submit(model_details, sketches, preferences)
            training = describe_training(preferences, start, sketches.attested) if preferences else {}
            return cls(sketches, scores(sketches.links, preferences), *result_of(model), training)


@dataclass(frozen=True)
class Contents:
    """What a report shows. `about` describes the input and names the `parts`."""

    corpus: Corpus
    about: Mapping[str, Any]
    words: Words
    frames: Frames | None
    relations: Relations | None

    def page(self, title: str) -> Page:
        log.info("Writing the report.")
        sketches = self.words.sketches
        frames, roles, frame_count = frame_tables(self.frames)
        relations, facts, fact_count = relation_tables(self.relations)
        senses = sense_table(self.frames, sketches.words, frames)
        quoting = (sketches.examples, roles, senses, facts)
        quotations = Quotations(self.corpus, [table["sentence"] for table in quoting if table.width])
        index: dict[str, Any] = {"title": title, "block": [WORDS_IN_BLOCK, IN_BLOCK], "words": sketches.words.rows()}
        index["overview"] = describe_input(self.about) | dict(self.words.training)
        with thread_pool(1) as pool:
            words = pool.submit(word_blocks, self.words, senses, quotations)
            blocks: dict[str, Any] = {"index": index, **quotations.blocks(), **result_of(words)}
        if frames.width:
            own = quotations.renumbered(roles).rows_by_key("frame")
            blocks["frames"] = [(*row, own.get(row[0], [])) for row in frames.rows()]
        if relations.width:
            blocks["relations"] = {"relations": relations.rows(), "facts": quotations.renumbered(facts).rows()}
        index["shown"] = {
            "words": (sketches.words.height, sketches.all_words),
            "links": (sketches.links.height, sketches.all_links),
            "sentences": (len(quotations.sentences), self.about["sentences"]),
            "frames": (frames.height, frame_count),
            "facts": (facts.height, fact_count),
        }
        return build_page(blocks)


def model_details(sketches: Sketches, preferences: Preferences | None) -> tuple[dict[int, Any], dict[str, Any]]:
    """What the model adds to each word, and its blocks of the page."""
    details: dict[int, dict[str, Any]] = defaultdict(dict)
    blocks: dict[str, Any] = {"map": [], "forms": []}
    if preferences:
        forms = preferences.lexicon.forms.select("form", "lemma").unique(maintain_order=True)
        blocks["forms"] = forms.filter(pl.col("lemma").is_in(sketches.words["word"].implode())).rows()
    if preferences and preferences.scorer.probabilistic:
        neighbours = Neighbours(preferences, sketches.words)
        blocks["map"] = neighbours.map()
        for owner, near in neighbours.similar():
            details[owner]["similar"] = near
        for owner, slot, unseen in neighbours.unseen(sketches.attested):
            details[owner].setdefault("unseen", {})[slot] = unseen
    return details, blocks


def word_blocks(words: Words, senses: pl.DataFrame, quotations: Quotations) -> dict[str, Any]:
    details, blocks = defaultdict(dict, {n: dict(own) for n, own in words.details.items()}), dict(words.blocks)
    add_slots(details, words.sketches, words.scores, quotations)
    for owner, own in quotations.renumbered(senses).rows_by_key("owner").items() if senses.width else ():
        details[owner]["senses"] = own
    for number, start in enumerate(range(0, words.sketches.words.height, WORDS_IN_BLOCK)):
        blocks[f"words-{number}"] = [details.get(n, {}) for n in range(start, start + WORDS_IN_BLOCK)]
    return blocks


def add_slots(details: dict[int, dict[str, Any]], sketches: Sketches, score: pl.Series, quotations: Quotations) -> None:
    """A slot is its name, whether the word governs it, its total, and its fillers with their figures and examples."""
    examples = quotations.renumbered(sketches.examples).group_by("link").agg(examples=pl.concat_list(EXAMPLE))
    links = sketches.links.with_columns(score=score).join(examples, on="link")
    rows = sketches.rows.join(links, on="link").with_columns(pl.col("dice", "score").cast(pl.Float64).round(1))
    rows = rows.sort(
        "owner", pl.col("slot").str.ends_with(UNREAL), -pl.col("total"), "slot", "governs", -pl.col("dice"), "other"
    )
    for row in rows.select("owner", "slot", "governs", "total", "other", "count", "dice", "score", "examples").rows():
        slots = details[row[0]].setdefault("slots", [])
        if not slots or slots[-1][:3] != row[1:4]:
            slots.append((*row[1:4], []))
        slots[-1][3].append(row[4:])


def frame_tables(frames: Frames | None) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    """The largest frames with their verbs, the roles of those, and how many frames there are."""
    if frames is None:
        return pl.DataFrame(), pl.DataFrame(), 0
    every, count = frames.table_of_frames(), pl.col("count")
    largest, roles = every.head(MAX_FRAMES), frames.shown(frames.summary.roles.rename({"verb": "frame"}))
    roles = roles.filter(pl.col("frame").is_in(largest["frame"].implode()))
    roles = roles.filter(pl.int_range(pl.len()).over("frame") < MAX_ROLES, 50 * count >= count.max().over("frame"))
    return largest, roles.select("frame", "role", "count", "realisations", "fillers", *EXAMPLE), every.height


def sense_table(frames: Frames | None, words: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """The senses of the verbs among `words`, each with its own commonest roles, and an example if it is frequent.

    A frame that is not `listed` has no page to link to.
    """
    if frames is None:
        return pl.DataFrame()
    owners = words.with_row_index("owner").filter("verb").select("owner", verb="word")
    senses = frames.table_of_senses().join(owners, on="verb", maintain_order="left").filter(pl.col("uses") > 0)
    own = frames.shown(frames.verb_roles)
    # The patient says most about a sense.
    example = pl.col(EXAMPLE).sort_by(pl.col("role") != "patient", maintain_order=True).first()
    roles = own.group_by("verb", "frame").agg(example, roles=pl.struct("role", "count", "fillers").head(SENSE_ROLES))
    senses = senses.join(roles, on=["verb", "frame"], how="left", maintain_order="left")
    quoted = pl.when(pl.int_range(pl.len()) < MAX_SENSE_EXAMPLES).then(pl.col(EXAMPLE))
    return senses.select(
        "owner",
        "sense",
        "uses",
        "frame",
        pl.col("frame").is_in(listed["frame"].implode()).alias("listed"),
        "roles",
        quoted,
    )


def relation_tables(relations: Relations | None) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    """The relations, the surest facts of each, and how many facts there are."""
    if relations is None:
        return pl.DataFrame(), pl.DataFrame(), 0
    facts, summary = relations.located_facts(), relations.summary.sort("count", descending=True, maintain_order=True)
    turn = pl.int_range(pl.len()).over("relation") / pl.len().over("relation").sqrt()
    shown = facts.select("head", "relation", "tail", "confidence", "count", *SPANS)
    shown = shown.filter(turn.rank("ordinal") <= MAX_FACTS)
    return summary.select("relation", "count", "phrases", "types"), shown, facts.height

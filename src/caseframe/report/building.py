"""The data of a model's report."""

import logging
from collections import defaultdict
from typing import Any

import polars as pl

from caseframe.errors import CaseframeError
from caseframe.model import Model
from caseframe.report.html import Page, build_page
from caseframe.report.neighbours import Neighbours
from caseframe.report.overview import overview
from caseframe.report.sentences import IN_BLOCK, Quotations
from caseframe.report.sketches import Sketches, sketch

log = logging.getLogger(__name__)

WORDS_IN_BLOCK = 128
MAX_FRAMES = 1_500
MAX_ROLES = 8
MAX_FACTS = 8_000
PLACES = ["sentence", "predicate_token", "argument_token"]
SPANS = ["sentence", "head_start", "head_end", "tail_start", "tail_end"]


def build_report(model: Model, title: str) -> Page:
    if model.corpus is None:
        raise CaseframeError(
            "A report quotes the corpus, and this model is kept without one. Use `caseframe learn` on text."
        )
    log.info("Writing the report.")
    preferences = model.preferences if "preferences" in model.parts else None
    sketches = sketch(model.corpus, preferences)
    frames, roles = frame_tables(model)
    relations, facts, fact_count = relation_tables(model)
    quotations = Quotations(
        model.corpus, [table["sentence"] for table in (sketches.examples, roles, facts) if table.width]
    )
    details: dict[int, dict[str, Any]] = defaultdict(dict)
    add_slots(details, sketches, quotations)
    index = {"title": title, "overview": overview(model, sketches.attested), "block": [WORDS_IN_BLOCK, IN_BLOCK]}
    blocks: dict[str, Any] = {"index": index, "map": []}
    if preferences and preferences.scorer.probabilistic:
        neighbours = Neighbours(preferences, sketches.words)
        blocks["map"] = neighbours.map()
        for owner, near in neighbours.similar():
            details[owner]["similar"] = near
        for owner, slot, unseen in neighbours.unseen(sketches.attested):
            details[owner].setdefault("unseen", {})[slot] = unseen
    forms = (
        preferences.lexicon.forms.select("form", "lemma").unique(maintain_order=True) if preferences else pl.DataFrame()
    )
    blocks["forms"] = (
        forms.filter(pl.col("lemma").is_in(sketches.words["word"].implode())).rows() if forms.width else []
    )
    if frames.width:
        by_frame = quotations.renumbered(roles).partition_by("frame", as_dict=True, include_key=False)
        blocks["frames"] = [(*row, by_frame[row[:1]].rows() if row[:1] in by_frame else []) for row in frames.rows()]
    if relations.width:
        blocks["relations"] = {"relations": relations.rows(), "facts": quotations.renumbered(facts).rows()}
    index["words"] = sketches.words.rows()
    index["shown"] = {
        "words": (sketches.words.height, sketches.all_words),
        "links": (sketches.links.height, sketches.all_links),
        "sentences": (len(quotations.sentences), model.trained_on["sentences"]),
        "frames": (frames.height, model.frames.senses.table["frame"].n_unique() if frames.width else 0),
        "facts": (facts.height, fact_count),
    }
    for start in range(0, sketches.words.height, WORDS_IN_BLOCK):
        blocks[f"words-{start // WORDS_IN_BLOCK}"] = [details.get(n, {}) for n in range(start, start + WORDS_IN_BLOCK)]
    return build_page(blocks | quotations.blocks())


def add_slots(details: dict[int, dict[str, Any]], sketches: Sketches, quotations: Quotations) -> None:
    """A slot is its name, whether the word governs it, its total, and its fillers with their figures and examples."""
    examples = quotations.renumbered(sketches.examples).group_by("link").agg(examples=pl.concat_list(PLACES))
    links = sketches.links.select("link", "count", pl.col("dice", "score").cast(pl.Float64).round(1)).join(
        examples, on="link"
    )
    rows = sketches.rows.join(links, on="link").sort(
        "owner", -pl.col("total"), "slot", "governs", -pl.col("dice"), "other"
    )
    slots: list[Any] = []
    for owner, *slot, other, count, dice, score, places in rows.select(
        "owner", "slot", "governs", "total", "other", "count", "dice", "score", "examples"
    ).iter_rows():
        slots = details[owner].setdefault("slots", [])
        if not slots or slots[-1][:3] != slot:
            slots.append([*slot, []])
        slots[-1][3].append((other, count, dice, score, places))


def frame_tables(model: Model) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The largest frames with their verbs, and the roles of those."""
    if "frames" not in model.parts:
        return pl.DataFrame(), pl.DataFrame()
    frames, count = model.frames, pl.col("count")
    assert frames.summary is not None
    verbs = frames.shown(frames.senses.table).group_by("frame", "verb").agg(count.sum()).sort(-count, "verb")
    largest = verbs.group_by("frame").agg(count.sum(), "verb", counts=count).sort(-count, "frame").head(MAX_FRAMES)
    roles = frames.shown(frames.summary.roles.rename({"verb": "frame"})).join(
        largest.select("frame"), "frame", "semi", maintain_order="left"
    )
    roles = roles.filter(pl.int_range(pl.len()).over("frame") < MAX_ROLES, 50 * count >= count.max().over("frame"))
    return largest, roles.select("frame", "role", "count", "realisations", "fillers", *PLACES)


def relation_tables(model: Model) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    """The relations, the surest facts of each, and how many facts there are."""
    if "relations" not in model.parts:
        return pl.DataFrame(), pl.DataFrame(), 0
    facts, summary = (
        model.relations.located_facts(),
        model.relations.summary.sort("count", descending=True, maintain_order=True),
    )
    turn = pl.int_range(pl.len()).over("relation") / pl.len().over("relation").sqrt()
    shown = facts.filter(turn.rank("ordinal") <= MAX_FACTS).select(
        "head", "relation", "tail", "confidence", "count", *SPANS
    )
    return summary.select("relation", "count", "phrases", "types"), shown, facts.height

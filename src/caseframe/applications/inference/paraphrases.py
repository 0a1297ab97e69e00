"""The ways in which an event of the text can be the event of a question."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from caseframe.applications.inference.questions import Question
from caseframe.learning.arrays import unit_rows
from caseframe.models.frames.model import Frames

# A frame holds verbs that are used alike, and not all of those mean the same.
FRAME_STRENGTH = 0.75
# Where a teacher has judged the question's verb, a frame that it does not vouch for counts for this much of that.
UNVOUCHED = 0.5
# No paraphrase is as good as the verb itself.
PARAPHRASE = 0.95


@dataclass(frozen=True)
class Paraphrase:
    """An event of `verb` is the question's, to the degree `strength`, for the `reason` given.

    slots: the event's slot for each of the question's that differs, of which it must have the first. With
        `by_role`, roles line them up instead.
    needs: the object that the event must have. absorbs: the question's object is part of what the verb means.
    """

    verb: str
    strength: float
    reason: str
    frame: str | None = None
    slots: Mapping[str, str] = field(default_factory=dict)
    by_role: bool = False
    needs: str | None = None
    absorbs: bool = False


def of_frame(question: Question, frames: Frames, trust: float) -> list[Paraphrase]:
    if question.sense < 0:
        return []
    senses, centres = frames.senses.table.with_row_index("sense"), unit_rows(frames.senses.centres)
    mates = senses.filter(pl.col("frame") == question.frame, pl.col("verb") != question.verb)
    similarity = (centres[mates["sense"].to_numpy()] @ centres[question.sense]).clip(0)
    return [
        Paraphrase(verb, float(trust * FRAME_STRENGTH * alike), f"frame {question.frame}", question.frame, by_role=True)
        for verb, alike in zip(mates["verb"], np.sqrt(similarity), strict=True)
    ]


def entailing(question: Question, entailments: pl.DataFrame) -> list[Paraphrase]:
    """Also by two steps through a phrase: to graduate is to receive a diploma, and to receive is to get."""
    plain = entailments.filter(pl.col("hypothesis") == question.verb, pl.col("hypothesis_object").is_null())
    same = plain.filter(pl.col("mapping") == "", pl.col("premise_object").is_null())
    verbs = dict(same.select("premise", "probability").rows()) | {question.verb: 1.0}
    objects = question.given.filter(slot="object")["key"].implode()
    phrases = entailments.filter(pl.col("hypothesis_object").is_in(objects), pl.col("hypothesis").is_in(verbs))
    found = []
    for row in pl.concat([plain, phrases]).iter_rows(named=True):
        premise, hypothesis = (" ".join(filter(None, (row[n], row[f"{n}_object"]))) for n in ("premise", "hypothesis"))
        strength = PARAPHRASE * row["probability"] * verbs[row["hypothesis"]]
        slots = dict(pair.split("=") for pair in row["mapping"].split(",") if pair)
        way = Paraphrase(row["premise"], strength, f"{premise} entails {hypothesis}", slots=slots)
        found.append(replace(way, needs=row["premise_object"], absorbs=row["hypothesis_object"] is not None))
    return found


def paraphrases(question: Question, frames: Frames, entailments: pl.DataFrame | None) -> list[Paraphrase]:
    taught = [] if entailments is None else entailing(question, entailments)
    reworded = Paraphrase(question.verb, PARAPHRASE, "same verb")
    same = [replace(reworded, strength=1.0), replace(reworded, by_role=True)]
    if question.slot == "complement" or "complement" in question.given["slot"]:
        same.append(replace(reworded, slots={"subject": "complement", "complement": "subject"}))
    return [*same, *taught, *of_frame(question, frames, UNVOUCHED if taught else 1)]

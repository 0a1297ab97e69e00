"""A vector for each pair, from a pretrained model."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from caseframe.io.opennre import SIDES
from caseframe.learning.arrays import Vectors, unit_rows
from caseframe.learning.contexts import Passage, predicts_masks, read_in_context
from caseframe.learning.linalg import principal_axes
from caseframe.learning.vectors import pretrained_vectors
from caseframe.models.relations.features import REACH

WIDTH = 128


def prompts(pairs: pl.DataFrame, tokens: pl.DataFrame) -> list[Passage]:
    """The sentence, and then `head MASK tail .`, as in PromptORE. The spans are the two entities and the mask."""
    forms = tokens.group_by("sentence").agg("form")
    spans = [f"{side}_{edge}" for side in SIDES for edge in ("start", "end")]
    passages = []
    for words, *edges in pairs.join(forms, on="sentence", maintain_order="left").select("form", *spans).rows():
        first = max(0, min(edges) - 2 * REACH)
        head, head_end, tail, tail_end = (edge - first for edge in edges)
        words = words[first : max(edges) + 2 * REACH]
        mask = len(words) + head_end - head
        prompt = [*words, *words[head:head_end], None, *words[tail:tail_end], "."]
        passages.append(Passage(prompt, ((head, head_end), (tail, tail_end), (mask, mask + 1))))
    return passages


def read_pairs(source: str, pairs: pl.DataFrame, tokens: pl.DataFrame) -> Vectors:
    """(pairs, spans, width). A masked model reads each pair in its sentence, and any other only the two names."""
    if predicts_masks(source):
        return read_in_context(source, prompts(pairs, tokens))[:, [0, 1, 2, 2]]
    names = pl.concat([pairs[side] for side in SIDES]).to_list()
    return np.stack(np.split(pretrained_vectors(source, names, needed=False), 2), 1)


@dataclass(frozen=True, eq=False)
class Embedding:
    """Each span is centred and made one long, and all are projected onto their half-whitened principal axes."""

    source: str
    centres: Vectors = field(repr=False)
    axes: Vectors = field(repr=False)

    @classmethod
    def of(cls, source: str, spans: Vectors) -> Embedding:
        table = unit_rows(spans - spans.mean(0)).reshape(len(spans), -1)
        return cls(source, spans.mean(0), principal_axes(table, WIDTH, -0.25)[0])

    def project(self, spans: Vectors) -> Vectors:
        return unit_rows(unit_rows(spans - self.centres).reshape(len(spans), -1) @ self.axes)

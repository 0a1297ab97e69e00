"""A vector for each pair, from a pretrained model."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from caseframe.annotation.pairs import SIDES, Pairs
from caseframe.learning.contexts import Passage, predicts_masks, read_in_context
from caseframe.learning.vectors import Vectors, pretrained_vectors, unit_rows
from caseframe.models.relations.features import REACH

WIDTH = 128


def prompts(pairs: Pairs) -> list[Passage]:
    """The sentence, and then `head MASK tail .`, as in PromptORE. The spans are the two entities and the mask."""
    forms = pairs.parsed.tokens.group_by("sentence").agg("form")
    spans = [f"{side}_{edge}" for side in SIDES for edge in ("start", "end")]
    passages = []
    for words, *edges in pairs.table.join(forms, on="sentence", maintain_order="left").select("form", *spans).rows():
        first = max(0, min(edges) - 2 * REACH)
        head, head_end, tail, tail_end = (edge - first for edge in edges)
        words = words[first : max(edges) + 2 * REACH]
        mask = len(words) + head_end - head
        prompt = [*words, *words[head:head_end], None, *words[tail:tail_end], "."]
        passages.append(Passage(prompt, ((head, head_end), (tail, tail_end), (mask, mask + 1))))
    return passages


def read_pairs(source: str, pairs: Pairs) -> Vectors:
    """(pairs, views, width). A masked model reads each pair in its sentence, and any other only the two names."""
    if predicts_masks(source):
        return read_in_context(source, prompts(pairs))[:, [0, 1, 2, 2]]
    names = pl.concat([pairs.table[side] for side in SIDES]).to_list()
    return np.stack(np.split(pretrained_vectors(source, names, needed=False), 2), 1)


@dataclass(frozen=True, eq=False)
class Embedding:
    """Each view is centred and made one long, and all are projected onto their half-whitened principal axes."""

    source: str
    centres: Vectors = field(repr=False)
    axes: Vectors = field(repr=False)

    @classmethod
    def of(cls, source: str, views: Vectors) -> "Embedding":
        table = unit_rows(views - views.mean(0)).reshape(len(views), -1)
        variances, axes = (part[..., ::-1][..., :WIDTH] for part in np.linalg.eigh(table.T @ table))
        return cls(
            source, views.mean(0), (axes * variances.clip(1e-6 * variances[0] + 1e-9) ** -0.25).astype(np.float32)
        )

    def project(self, views: Vectors) -> Vectors:
        return unit_rows(unit_rows(views - self.centres).reshape(len(views), -1) @ self.axes)

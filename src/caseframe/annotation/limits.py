"""Sentences that can't be annotated, such as one in which each of 2,000 verbs has each of 2,000 subjects."""

from collections.abc import Callable

import numpy as np
import polars as pl

from caseframe.annotation.arguments import Arguments
from caseframe.io import marks
from caseframe.io.sentences import Parsed
from caseframe.syntax.schemes import VERBS

MAX_ARGUMENTS = 20_000
# A column of roles for each verb makes the square of a sentence's length, and so do the verbs' contexts.
MAX_VERBS = 1_000


def overlong_lists(parsed: Parsed, analyse: Callable[[], list[Arguments]]) -> dict[int, str]:
    """The fault of each sentence that is past a limit. The trees are analysed only if one may be."""
    sentence = parsed.tokens["sentence"].to_numpy()
    lengths = np.bincount(sentence)
    if lengths.max(initial=0) ** 2 <= MAX_ARGUMENTS:
        return {}
    verbs = np.bincount(sentence, parsed.tokens["upos"].is_in(VERBS.split()).to_numpy())
    if (verbs * lengths).max() <= MAX_ARGUMENTS:
        return {}
    sizes = np.sum([np.bincount(a.tree.tokens["sentence"], a.count_links(), len(lengths)) for a in analyse()], 0)
    past = parsed.sentences.filter(pl.Series((sizes > MAX_ARGUMENTS) | (verbs > MAX_VERBS)))
    return {
        n: f"{source}, line {line}: this sentence has {verbs[n]:,.0f} verbs with {sizes[n]:,.0f} arguments, and the "
        f"limits are {MAX_VERBS:,} and {MAX_ARGUMENTS:,}. Split its lists."
        for n, source, line in past.select("sentence", "source", "line").rows()
    }


def misfit_marks(parsed: Parsed) -> dict[int, str]:
    """The fault of each sentence whose roles can't be told apart."""
    if not parsed.tokens["marks"].count():
        return {}
    wrong = parsed.tokens.filter(marks.misfits(parsed.tokens)).unique("sentence", keep="first", maintain_order=True)
    wrong = wrong.join(parsed.sentences, on="sentence", maintain_order="left")
    return {
        n: f"{source}, line {line}: the columns of roles do not match the predicates of this sentence. "
        "Give each token one column for each predicate, with _ for no role."
        for n, source, line in wrong.select("sentence", "source", "line").rows()
    }

"""Finding sentences whose lists would multiply: each of 2,000 verbs has each of 2,000 subjects."""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import Arguments
from caseframe.annotation.clauses import Clauses
from caseframe.annotation.events import find_trees
from caseframe.io.sentences import Parsed

MAX_ARGUMENTS = 20_000
# A column of roles for each verb makes the square of a sentence's length, and so do the verbs' contexts.
MAX_VERBS = 1_000


def overlong_lists(parsed: Parsed, language: str | None) -> dict[int, str]:
    """The fault of each sentence that is past a limit."""
    sentence = parsed.tokens["sentence"].to_numpy()
    lengths = np.bincount(sentence)
    if lengths.max(initial=0) ** 2 <= MAX_ARGUMENTS:
        return {}
    verbs = np.bincount(sentence, parsed.tokens["upos"].is_in(["VERB", "AUX"]).to_numpy())
    if (verbs * lengths).max() <= MAX_ARGUMENTS:
        return {}
    arguments = np.zeros(len(lengths))
    for tree in find_trees(parsed, language):
        sizes = Arguments(tree, Clauses(tree)).count_links()
        arguments += np.bincount(tree.tokens["sentence"].to_numpy(), sizes, len(lengths))
    faults = {}
    for row in parsed.sentences.filter(pl.Series((arguments > MAX_ARGUMENTS) | (verbs > MAX_VERBS))).rows(named=True):
        number = row["sentence"]
        faults[number] = (
            f"{row['source']}, line {row['line']}: this sentence has {verbs[number]:,.0f} verbs with "
            f"{arguments[number]:,.0f} arguments, and the limits are {MAX_VERBS:,} and {MAX_ARGUMENTS:,}. "
            "Split its lists."
        )
    return faults

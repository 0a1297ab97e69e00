"""Each event's stance: from the word that governs it, or from its own words, or else the same as that word's."""

import numpy as np

from caseframe.annotation.embedding import clause_rules, noun_rules
from caseframe.annotation.mood import mood_rules
from caseframe.annotation.stance import DENIED, SHARED, STATED, Cues, Rules
from caseframe.syntax.tree import Mask


def choose(rules: Rules, among: Mask) -> np.ndarray:
    found, rows = np.full(len(among), SHARED, np.int8), np.flatnonzero(among)
    found[rows] = np.select([mask.take(rows) for mask, _ in rules], [stance for _, stance in rules], SHARED)
    return found


def find_stances(cues: Cues, nouns: Mask) -> np.ndarray:
    """For each token, its place among `STANCES`. `nouns` are those that name events."""
    tree, clauses, verbs = cues.tree, cues.clauses, cues.clauses.predicate
    # What holds of a clause from outside also holds of its later conjuncts. Its own modal does not.
    first = tree.climb(clauses.conjoined)
    outer = choose(clause_rules(cues), verbs)[first]
    own = choose(mood_rules(cues), verbs)[tree.climb(clauses.shares_auxiliaries)]
    found = np.where(nouns, choose(noun_rules(cues), nouns), np.where((outer > STATED) | (own == SHARED), outer, own))
    above = tree.head[first]
    stance = found[tree.climb(found == SHARED, above)].clip(STATED)
    # In "may fail to pay", nothing is denied yet.
    found[(outer == DENIED) & (stance[above] > DENIED)] = SHARED
    return found[tree.climb(found == SHARED, above)].clip(STATED)

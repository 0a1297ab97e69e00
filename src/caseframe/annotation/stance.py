"""Whether an event happened: it did if it is `stated` and not negated. Nothing else decides that."""

import numpy as np

from caseframe.annotation.clauses import AUXILIARIES, Clauses
from caseframe.syntax.schemes import Relation as R

STANCES = ("stated", "denied", "possible", "intended")
STATED, DENIED, POSSIBLE, INTENDED = range(len(STANCES))


def find_stances(clauses: Clauses) -> np.ndarray:
    """For each predicate, its place among `STANCES`."""
    tree, language, head = clauses.tree, clauses.tree.language, clauses.tree.head
    auxiliary, open_clause = tree.first_child(tree.having(*AUXILIARIES)), tree.having(R.OPEN_CLAUSE)
    # "to buy" and "to be sold", but not "did buy" or "saw him leave".
    infinitival = clauses.infinitive[np.where(clauses.has_auxiliary, auxiliary, tree.index)]
    stance = np.where(open_clause | (infinitival & (clauses.has_marker | ~clauses.has_subject)), INTENDED, STATED)
    # "may buy", "wird kaufen" and "is going to buy".
    helped = clauses.infinitive & clauses.has_auxiliary & ~tree.lemma.among(language.support)[auxiliary]
    coming = open_clause & (tree.lemma.among(language.future) & clauses.present)[head]
    stance[(clauses.modal != tree.none) | helped | coming] = POSSIBLE
    # "managed to buy" is as sure as "managed". "Is used to cut" only gives a purpose.
    implied = open_clause & (tree.lemma.among(language.implicatives) & ~clauses.passive)[head] & ~coming
    failed = implied & clauses.negated[head]
    stance[failed] = DENIED
    return stance[tree.climb(clauses.shares_auxiliaries | (implied & ~failed))]

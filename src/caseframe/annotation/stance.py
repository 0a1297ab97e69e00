"""The stances that a text can take to an event, and the cues that tell them apart.

An event happened if it is `stated` and not negated. `factuality` decides that, and nothing else does.
"""

import numpy as np

from caseframe.annotation.clauses import Clauses
from caseframe.syntax.schemes import AUXILIARIES, SUBJECTS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask

STANCES = ("stated", "denied", "possible", "intended", "conditional", "asked", "requested")
STATED, DENIED, POSSIBLE, INTENDED, CONDITIONAL, ASKED, REQUESTED = range(len(STANCES))
# The stance of the head.
SHARED = -1
# The first of these that holds of a token gives its stance.
Rules = list[tuple[Mask, int]]


class Cues:
    """A clause is `tensed`, `infinitival` or a `gerund` by its first verb. `quoted` tokens are in quotation marks."""

    def __init__(self, clauses: Clauses, quoted: Mask) -> None:
        tree = self.tree = clauses.tree
        self.clauses, self.words, self.quoted = clauses, tree.language.stance, quoted
        self.auxiliary = tree.first_child(tree.having(*AUXILIARIES))
        leading = np.where(clauses.has_auxiliary, self.auxiliary, tree.index)
        self.modal = clauses.modal != tree.none
        infinitive, present = clauses.infinitive[leading], clauses.present[leading]
        self.tensed = (clauses.finite | clauses.untagged)[leading] | self.modal
        self.tensed |= clauses.has_auxiliary & ~infinitive & ~present
        self.infinitival, self.gerund = infinitive & ~self.tensed, present & ~self.tensed
        self.past = (tree.xpos.among("VBD") | tree.feats.matches("Tense=Past") | tree.not_modal)[leading]

        # In "is false that" and "was able to", the complement governs the clause, wherever the parser hung it.
        self.copula = tree.upos.among("AUX")
        complement = tree.first_child(tree.having(R.COMPLEMENT))[tree.head]
        self.governor = np.where(self.copula[tree.head] & (complement < tree.index), complement, tree.head)
        argument = ~clauses.predicate & tree.having(R.COMPLEMENT, R.OBJECT, R.SUBJECT)
        self.governor_negated = clauses.negated[np.where(argument, tree.head, tree.index)][self.governor]

        # "Did she come" and "was she there".
        subject = tree.first_child(tree.having(*SUBJECTS, R.EXPLETIVE))
        first = np.where(self.copula, np.minimum(tree.index, self.auxiliary), self.auxiliary)
        self.inverted = (first < subject) & (subject != tree.none)
        # "If she comes", and "had she come, he would".
        opens = self.inverted & tree.form.among(self.words.inverting)[np.minimum(self.auxiliary, tree.index)]
        opens &= tree.having(R.ADVERBIAL_CLAUSE, R.CLAUSE) & self.modal[tree.head]
        self.condition = clauses.predicate & (self.marked(self.words.conditions) | opens)

    def under(self, words: str) -> Mask:
        return self.tree.lemma.among(words).take(self.governor)

    def marked(self, words: str) -> Mask:
        """With one of these subordinators or prepositions."""
        tree = self.tree
        return tree.parents(tree.form.among(words) & tree.having(R.MARKER, R.PREPOSITION, R.ADVERB, R.OTHER))

    def modified(self, words: str) -> Mask:
        return self.tree.parents(self.tree.lemma.among(words) & self.tree.having(R.ADVERB, R.ADJECTIVE, R.DETERMINER))

"""What a negator negates: a whole clause, one phrase of it, or nothing."""

import numpy as np

from caseframe.syntax.schemes import AUXILIARIES
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tree

CORE = (R.SUBJECT, R.PASSIVE_SUBJECT, R.OBJECT, R.RECIPIENT, R.COMPLEMENT, R.AGENT)


def find_negators(tree: Tree, predicate: Mask) -> Mask:
    """Without those of *not only*, or of *ne … que*."""
    language = tree.language
    listed = tree.lemma.among(language.negators) | tree.feats.matches("Polarity=Neg|Negative=Neg|PronType=Neg")
    listed &= ~tree.upos.among("ADP INTJ")
    weak = tree.lemma.among(language.weak_negators) & tree.upos.among("ADV PART")
    negator = (listed | weak | tree.having(R.NEGATION)) & ~np.roll(tree.form.among(language.not_only), -1)
    if not weak.any():
        return negator
    restrictive = tree.lemma.among(language.restrictives) & ~tree.upos.among("PRON")
    restrictive &= ~(tree.having(R.MARKER) & predicate[tree.head])
    restricted = np.zeros_like(weak)
    restricted[tree.climb(~predicate | tree.having(R.OPEN_CLAUSE))[restrictive]] = True
    return negator & ~(weak & restricted[tree.head]) & ~restrictive


class Negation:
    """`clause` holds of predicates, and `rejected` of phrases, as of Bergen in *born in Oslo, not in Bergen*."""

    def __init__(self, tree: Tree, predicate: Mask) -> None:
        self.tree, self.predicate = tree, predicate
        self.negator = find_negators(tree, predicate)
        self.rejected = np.zeros_like(predicate)
        self.reject_phrases()
        self.clause = self.find_clauses()
        self.reject_contrasts()

    def reject_phrases(self) -> None:
        """A negator just before a phrase rejects it, if a comma, a coordinator or a full verb sets it apart."""
        tree, predicate = self.tree, self.predicate
        inner = tree.having(R.DETERMINER, R.ADJECTIVE, R.NAME, R.POSSESSOR, R.PREPOSITION) | tree.upos.among("NUM")
        inner &= (tree.head > tree.index) & ~predicate[tree.head] & (tree.head != tree.none)
        phrase = np.roll(tree.climb(inner), -1)
        apart = np.roll(tree.having(R.COORDINATOR) | tree.form.among(", — --"), 1)
        apart |= np.roll((predicate & ~tree.upos.among("AUX")) | tree.upos.among("NOUN PROPN"), 1) & tree.is_automatic
        # A subject opens a new clause: *and not one man came*.
        nominal = tree.upos.among("NOUN PROPN PRON NUM") & ~tree.having(R.SUBJECT, R.PASSIVE_SUBJECT) & ~predicate
        rejecting = self.negator & tree.having(R.NEGATION, R.ADVERB, R.DETERMINER) & tree.upos.among("PART ADV")
        rejecting &= apart & nominal[phrase] & ~tree.form.among(tree.language.verbal_negators)
        # German *kommt nicht nach Hause* is an ordinary negation, and so is *I know not the man*.
        rejecting &= (tree.head == phrase) | ~np.roll(tree.verb | tree.upos.among("NOUN PROPN"), 1)
        self.rejected[phrase[rejecting]] = True
        self.negator &= ~rejecting
        rather = np.roll(tree.lemma.among(tree.language.rejecting), 1) & tree.having(R.COORDINATOR)
        self.rejected[tree.following(tree.having(R.CONJUNCT))[rather]] = True
        self.rejected[tree.none] = False

    def find_clauses(self) -> Mask:
        tree, language, negator, predicate = self.tree, self.tree.language, self.negator, self.predicate
        denied = tree.parents(negator & tree.having(R.NEGATION, R.ADVERB, R.PARTICLE, *AUXILIARIES))
        determined = tree.parents(negator & tree.having(R.DETERMINER))
        # *No ship*, *not one ship* and *nobody*. In *the cook, not the butler* the negator follows.
        leading = tree.parents(negator & tree.having(R.NEGATION, R.ADVERB) & (tree.index < tree.head))
        counted = tree.parents(leading & tree.upos.among("NUM DET") & ~tree.having(*CORE))
        negative = (determined | leading | counted | negator) & ~predicate
        adverb = tree.having(R.ADVERB) & tree.lemma.among(language.negated_adverbs) & (denied | determined)
        adverb &= ~np.roll(tree.form.among(language.elapsed), -1)
        oblique = determined & tree.having(R.OBLIQUE) & tree.lemma.among(language.negated_obliques)
        oblique &= (tree.index < tree.head) | tree.form.among(language.negated_anywhere)
        return (
            denied
            | determined
            | (negator & predicate)
            | tree.parents((negative & tree.having(*CORE)) | adverb | oblique)
            | tree.parents(denied & ~predicate & tree.having(R.COMPLEMENT, R.AUXILIARY))
        )

    def reject_contrasts(self) -> None:
        """*Did not go to Rome but to Milan*: she went, and only Rome is rejected."""
        tree, predicate = self.tree, self.predicate
        coordinator = tree.previous(tree.having(R.COORDINATOR))
        later = tree.having(R.CONJUNCT) & tree.upos.among("NOUN PROPN PRON NUM ADJ") & ~self.rejected
        later &= tree.lemma.among(tree.language.contrasts)[coordinator] & (coordinator > tree.head)
        later &= ~tree.governs(R.SUBJECT) & ~self.negator & ~self.clause
        # The parser may hang the second phrase from the verb.
        loose = np.flatnonzero(later & predicate[tree.head] & self.clause[tree.head] & (tree.preposition != tree.none))
        earlier = tree.previous(tree.having(R.OBLIQUE))[loose]
        fits = tree.head[earlier] == tree.head[loose]
        tree.head[loose[fits]] = earlier[fits]
        first = tree.parents(later) & ~predicate & tree.having(*CORE, R.OBLIQUE) & self.clause[tree.head]
        # *No one but Ann came* stays as it is.
        first &= ~self.negator & ~tree.parents(self.negator & tree.having(R.DETERMINER))
        self.rejected |= first
        self.clause &= ~tree.parents(first)

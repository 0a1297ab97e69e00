"""The subject of a verb that has none of its own: that of its first conjunct, or its controller."""

import numpy as np

from caseframe.annotation.clauses import Clauses
from caseframe.syntax.schemes import SUBJECTS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens


def inherited_subjects(clauses: Clauses, subject: Tokens, objects: Tokens) -> Tokens:
    tree, language, head, none = clauses.tree, clauses.tree.language, clauses.tree.head, clauses.tree.none
    lacking = clauses.predicate & (subject == none)
    keeps_subject = tree.lemma.among(language.subject_control)
    controlled = lacking & tree.having(R.OPEN_CLAUSE) & ~tree.caused
    # Whoever "suggests going" may stay.
    controlled &= ~(clauses.present & (tree.lemma.among(language.stance.requesting) & ~clauses.has_object)[head])
    reflexive = tree.feats.matches("Reflex=Yes") | tree.xpos.among("PRF")
    controller = tree.first_child(tree.having(R.OBJECT, R.RECIPIENT) & ~reflexive)[head]
    by_object = controlled & ~(keeps_subject | clauses.passive)[head]
    subject = np.where(by_object, controller, subject)
    subject = np.where(lacking & (subject == none), named_controllers(clauses, subject, objects), subject)

    adjunct = tree.having(R.ADVERBIAL_CLAUSE) & ~clauses.finite & ~clauses.untagged & (clauses.modal == none)
    adjunct &= ~clauses.passive[head] | clauses.passive  # In "is made by heating", the maker heats.
    adjunct &= ~(clauses.infinitive & (tree.upos.among("AUX") & tree.governs(R.COMPLEMENT))[head])
    # In "met the clerk for signing it", either of two persons may be meant.
    adjunct &= ~(tree.lemma.among(language.stance.purposes)[tree.preposition] & tree.animate[objects[head]])
    # "Is determined to win", but not "is easy to please" or "it is wise to go".
    eager = tree.upos.among("ADJ") & ~tree.lemma.among(language.tough) & ~tree.cleft[head] & language.lexicon
    equated = (controlled | adjunct) & stands_for_clause(clauses, subject)
    subject = np.where(equated & (subject == none), tree.first_child(tree.having(R.POSSESSOR))[subject[head]], subject)
    upward = clauses.predicate & (subject == none) & (clauses.conjoined | (adjunct | controlled) & ~equated)
    return subject[tree.climb(upward | ((keeps_subject | eager) & tree.having(R.COMPLEMENT)))]


def stands_for_clause(clauses: Clauses, subject: Tokens) -> Mask:
    """The clauses of *it is hard to see*, *this is like flying* and *her goal is to win*, which their subjects name."""
    tree, language = clauses.tree, clauses.tree.language
    copula = tree.lemma.among(language.copulas) & tree.upos.among("AUX")
    copula &= ~tree.parents(tree.lemma.among(language.subject_control) & tree.having(R.COMPLEMENT))  # "It is able to"
    naming = tree.lemma.among(f"{language.clefts} {language.control_nouns} {language.aims}")
    return (copula & naming[subject])[tree.head] & ~clauses.passive


def named_controllers(clauses: Clauses, subject: Tokens, objects: Tokens) -> Tokens:
    """*Jailed the clerk for forging*, *was jailed for forging*, *her attempt to leave*, *made an attempt to leave*."""
    tree, language, head = clauses.tree, clauses.tree.language, clauses.tree.head
    under_object = tree.having(R.OBJECT)[head]
    verb = np.where(under_object, head[head], head)
    target = np.where(clauses.passive, subject, objects)[verb]
    judged = tree.lemma.among(language.judging)[verb] & tree.lemma.among(language.reasons)[tree.preposition]
    judged &= tree.animate[target] | ~tree.lemma.among(language.light_verbs)[verb]  # "Paid a fine for speeding"
    judged |= tree.lemma.among(language.directing)[tree.preposition]
    owner = tree.first_child(tree.having(R.POSSESSOR))[head]
    # "Signed a letter of intent to", "entered into an agreement to".
    signing = tree.climb(~clauses.predicate & ~tree.having(*SUBJECTS))[head]
    holds = under_object & tree.lemma.among(language.light_verbs)[verb]
    holds |= (tree.lemma.among(language.committing) & clauses.predicate & ~clauses.passive)[signing]
    holder = np.where(holds, subject[signing], tree.none)
    of_noun = tree.having(R.NOUN_CLAUSE) & clauses.infinitive & tree.lemma.among(language.control_nouns)[head]
    choices = judged & clauses.present & clauses.predicate[verb], of_noun & (owner != tree.none), of_noun
    return np.select(choices, [target, owner, holder], tree.none)

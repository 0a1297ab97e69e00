"""The stance that a clause or a noun takes from the word above it, after the signatures of Nairn et al. (2006)."""

import numpy as np

from caseframe.annotation.stance import (
    ASKED,
    CONDITIONAL,
    DENIED,
    INTENDED,
    POSSIBLE,
    REQUESTED,
    SHARED,
    STATED,
    Cues,
    Rules,
)
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask


def clause_rules(cues: Cues) -> Rules:
    tree, clauses, words, head = cues.tree, cues.clauses, cues.words, cues.tree.head
    adjunct, prepositional = tree.having(R.ADVERBIAL_CLAUSE), tree.governs(R.PREPOSITION)
    embedded = complements(cues)
    to_infinitive = cues.infinitival & (clauses.has_marker | (~clauses.has_subject & (head < tree.index)))
    indirect = cues.marked(words.conditions) | (tree.parents(tree.xpos.matches("^W(P|RB)")) & cues.under(words.asking))
    # "A tool for cutting", but not "thanks for coming".
    use = cues.gerund & cues.marked(words.purposes) & (~clauses.predicate[head] | cues.under(words.using))
    timed = adjunct & cues.marked(words.times) & ~cues.past
    focus = tree.having(R.RELATIVE_CLAUSE) & (tree.having(R.COMPLEMENT) & tree.cleft[head])[head]
    return [
        (cues.marked(words.without) & ~cues.tensed, DENIED),
        (embedded & indirect & ~adjunct, ASKED),
        (cues.condition & cues.marked(words.as_if), POSSIBLE),
        (cues.condition, CONDITIONAL),
        (cues.gerund & clauses.past & adjunct & ~prepositional, STATED),  # "Having seen it, I can say"
        *((embedded & fits, stance) for fits, stance in governor_rules(cues, to_infinitive)),
        # "The first to leave".
        (to_infinitive & tree.having(R.RELATIVE_CLAUSE) & cues.modified(words.implicatives)[head], SHARED),
        (to_infinitive | (use & ~cues.under(tree.language.judging)), INTENDED),
        # "We do not help them by raising taxes".
        (cues.gerund & cues.marked(tree.language.agent_prepositions) & clauses.negated[head], POSSIBLE),
        (timed & cues.tensed & cues.marked(words.awaited), POSSIBLE),
        # "When it rains" under a future, or a wish, is as unsure as they are.
        (embedded | timed | focus | (adjunct & ~cues.tensed), SHARED),
        (np.ones_like(embedded), STATED),
    ]


def complements(cues: Cues) -> Mask:
    """The clauses that the word above them says something about."""
    tree, clauses, tensed = cues.tree, cues.clauses, cues.tensed
    # A quotation stands by itself, and so does a clause that the parser ran on to the next.
    boundary = tree.previous(tree.form.among('; : -- — " “'))
    apart = np.where(tree.index > tree.head, (boundary > tree.head) & (boundary != tree.none), ~clauses.has_marker)
    return (
        (tree.having(R.CLAUSE, R.OPEN_CLAUSE) & ~((tensed | (tree.index < tree.head)) & apart))
        | (tree.having(R.NOUN_CLAUSE, R.OBJECT) & ~clauses.reduced)
        | (tree.governs(R.PREPOSITION) & ~tensed & ~tree.form.among(cues.words.circumstantial)[tree.preposition])
        | (tree.having(R.ADVERBIAL_CLAUSE) & cues.infinitival & cues.under(cues.words.implicatives))
    )


def governor_rules(cues: Cues, to_infinitive: Mask) -> Rules:
    tree, clauses, words, under = cues.tree, cues.clauses, cues.words, cues.under
    head, tensed, negated = tree.head, cues.tensed, cues.governor_negated
    prepositional = tree.governs(R.PREPOSITION)
    factive = (tensed & under(words.factives)) | (cues.gerund & under(words.gerund_factives) & ~prepositional)
    denial = under(words.denying) | (under(words.preventing) & prepositional) | cues.modified(words.falsely)[head]
    # "Denied reports that".
    denial |= (
        tensed & (tree.having(R.OBJECT) & under(words.denying))[head] & under(f"{words.reporting} {words.doubting}")
    )
    reported = under(words.reporting) & tensed
    # "It is said that", and "she did not say that".
    unsourced = reported & (negated | clauses.passive[head]) & ~tree.governs(R.AGENT)[head]
    coming = cues.infinitival & (tree.lemma.among(words.future) & clauses.present)[head]
    # "Would like to" and "has to go" are yet to come, and "is used to cut" only gives a purpose.
    implied = ~tensed & ~coming & (under(words.implicatives) | tree.caused | (under(words.liking) & ~cues.modal[head]))
    implied &= ~(to_infinitive & clauses.has_marker & under(words.obliging) & ~(cues.past | clauses.past)[head])
    implied &= ~(to_infinitive & under(words.using) & (clauses.passive | (clauses.has_object & ~cues.past))[head])
    return [
        (factive, STATED),
        (denial & ~negated, DENIED),
        (~tensed & under(words.failing), SHARED),  # "Did not fail to pay"
        (denial | unsourced, POSSIBLE),
        ((implied | (tensed & under(words.confirming))) & negated, DENIED),
        (implied, SHARED),
        (under(words.requesting) & clauses.predicate[head] & ~reported & (to_infinitive | ~cues.past), REQUESTED),
        (under(words.wishing) & ~(tensed & under(words.concluding)), INTENDED),
        (cues.gerund & ~clauses.past & prepositional & under(words.pondering), POSSIBLE),
        (under(words.doubting) | coming | (to_infinitive & under(words.reporting)), POSSIBLE),
    ]


def noun_rules(cues: Cues) -> Rules:
    """A noun with an owner or *the* is taken for granted, unless a word says otherwise."""
    tree, words, under = cues.tree, cues.words, cues.under
    direct = tree.having(R.OBJECT, R.PASSIVE_SUBJECT)
    definite = tree.governs(R.POSSESSOR) | cues.modified(words.definite)
    sought = direct | cues.marked(f"{words.purposes} {tree.language.name_links}")
    return [
        (cues.modified(words.failed) | cues.marked(words.without), DENIED),
        (cues.modified(words.unreal), POSSIBLE),
        (direct & under(words.denying) & ~cues.governor_negated, DENIED),
        (sought & under(f"{words.wishing} {words.requesting}"), INTENDED),
        ((direct | cues.marked(tree.language.name_links)) & under(words.doubting), POSSIBLE),
        (definite & (~direct | (cues.past[tree.head] & ~under(tree.language.light_verbs))), STATED),
    ]

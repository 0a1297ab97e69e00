"""Whether an event happened: it did if it is `stated` and not negated. Nothing else decides that.

A clause takes its stance from its own words, or from the word that governs it, or else it shares that word's.
"""

import numpy as np

from caseframe.annotation.clauses import AUXILIARIES, Clauses
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask

STANCES = ("stated", "denied", "possible", "intended", "conditional", "asked", "requested")
STATED, DENIED, POSSIBLE, INTENDED, CONDITIONAL, ASKED, REQUESTED = range(len(STANCES))
# The stance of the head.
SHARED = -1
# The first of these that holds of a token gives its stance.
Rules = list[tuple[Mask, int]]


class Stances:
    """`stance` has each token's place among `STANCES`. `nouns` are those that name events."""

    def __init__(self, clauses: Clauses, nouns: Mask, quoted: Mask) -> None:
        tree = self.tree = clauses.tree
        self.clauses, self.words, self.quoted = clauses, tree.language.stance, quoted
        self.auxiliary = tree.first_child(tree.having(*AUXILIARIES))
        leading = np.where(clauses.has_auxiliary, self.auxiliary, tree.index)
        self.tensed = (clauses.finite | clauses.untagged)[leading] | (clauses.modal != tree.none)
        self.tensed |= clauses.has_auxiliary & ~(clauses.infinitive | clauses.present)[leading]
        self.past = (
            tree.xpos.among("VBD")[leading] | tree.feats.matches("Tense=Past")[leading] | tree.not_modal[leading]
        )
        # "to buy" and "to be sold", but not "did buy".
        self.infinitival = clauses.infinitive[leading] & ~self.tensed
        self.gerund = clauses.present[leading] & ~self.tensed
        # "is false that", "was able to": the complement governs the clause, wherever the parser hung it.
        complement = tree.first_child(tree.having(R.COMPLEMENT))[tree.head]
        self.governor = np.where(tree.upos.among("AUX")[tree.head] & (complement < tree.index), complement, tree.head)
        argument = ~clauses.predicate & tree.having(R.COMPLEMENT, R.OBJECT, R.SUBJECT)
        self.governor_negated = clauses.negated[np.where(argument, tree.head, tree.index)][self.governor]

        verbs, self.conditional = clauses.predicate, self.find_conditions()
        # What holds of a clause from outside also holds of its later conjuncts. Its own modal does not.
        outer = self.choose([(clauses.conjoined, SHARED), *self.from_outside()], verbs)
        outer = outer[tree.climb(clauses.conjoined)]
        own = self.choose(self.from_inside(), verbs)[tree.climb(clauses.shares_auxiliaries)]
        found = np.where(verbs, np.where((outer > STATED) | (own == SHARED), outer, own), SHARED)
        found = np.where(nouns, self.choose(self.of_nouns(), nouns), found)
        above = np.where(verbs, tree.head[tree.climb(clauses.conjoined)], tree.head)
        self.stance = self.resolve(found, above)
        # In "may fail to pay", nothing is denied yet.
        undecided = (found == DENIED) & (outer == DENIED) & (self.stance[above] > DENIED)
        self.stance = self.resolve(np.where(undecided, SHARED, found), above) if undecided.any() else self.stance

    def choose(self, rules: Rules, among: Mask) -> np.ndarray:
        found, rows = np.full(len(among), SHARED, np.int8), np.flatnonzero(among)
        found[rows] = np.select([mask[rows] for mask, _ in rules], [stance for _, stance in rules], SHARED)
        return found

    def resolve(self, found: np.ndarray, above: np.ndarray) -> np.ndarray:
        return found[self.tree.climb(found == SHARED, above)].clip(STATED)

    def under(self, words: str) -> Mask:
        return self.tree.lemma.among(words)[self.governor]

    def marked(self, words: str) -> Mask:
        tree = self.tree
        return tree.parents(tree.form.among(words) & tree.having(R.MARKER, R.PREPOSITION, R.ADVERB, R.OTHER))

    def modified(self, words: str) -> Mask:
        return self.tree.parents(self.tree.lemma.among(words) & self.tree.having(R.ADVERB, R.ADJECTIVE, R.DETERMINER))

    def inverted(self) -> Mask:
        """The auxiliary, or *be* itself, stands before the subject."""
        tree = self.tree
        subject = tree.first_child(tree.having(R.SUBJECT, R.PASSIVE_SUBJECT, R.EXPLETIVE))
        return (np.where(tree.upos.among("AUX"), np.minimum(tree.index, self.auxiliary), self.auxiliary) < subject) & (
            subject != tree.none
        )

    def find_conditions(self) -> Mask:
        """*If she comes*, and *had she come*."""
        tree = self.tree
        opens = tree.form.among("had should were")[np.minimum(self.auxiliary, tree.index)] & self.inverted()
        opens &= tree.having(R.ADVERBIAL_CLAUSE, R.CLAUSE) & (self.clauses.modal[tree.head] != tree.none)
        return self.clauses.predicate & (self.marked(self.words.conditions) | opens)

    def from_inside(self) -> Rules:
        tree, clauses, words = self.tree, self.clauses, self.words
        main = tree.climb(clauses.conjoined)
        free = ((tree.head == tree.none) | tree.having(R.PARATAXIS, R.CLAUSE, R.OTHER))[main]
        # A question ends at its mark, which a quotation may have in the middle of a sentence.
        stop = tree.following(tree.form.matches("^[.!?;:？。]+$") | (tree.starts & (tree.index > 0)))
        questioned = tree.form.matches("[?？]")[stop] & ~tree.starts[stop]
        # A statement may run on into a question, so one with plain order must reach the mark.
        reaches = tree.following(tree.form.among(", - -- — ... so but") | (clauses.predicate & self.tensed)) > stop
        wh = tree.parents(tree.xpos.matches("^W") & (tree.index < tree.head)) & ~tree.having(R.CLAUSE)
        asked = (
            questioned & free & (self.inverted() | wh | ((reaches | (not tree.is_automatic)) & ~tree.having(R.CLAUSE)))
        )
        narrating = ~self.quoted & tree.parents(self.quoted) & tree.lemma.among(tree.language.speaking)
        asked = (asked | (asked[main] & ~clauses.has_subject)) & ~(narrating & ~self.inverted())
        # Of "He left, didn't he?", only the tag asks.
        tag = self.inverted() & tree.upos.among("AUX") & np.roll(tree.form.among(","), 1) & (stop <= tree.index + 3)
        asked &= ~(tree.in_sentence(tag) & ~tag)
        subjectless = ~clauses.has_subject[main] & ~clauses.has_marker[main] & (clauses.modal == tree.none)
        supported = tree.lemma.among(words.support)[self.auxiliary]
        base = tree.xpos.among("VB") & (~clauses.has_auxiliary | (supported & ~self.past))
        plain = np.zeros_like(base)
        rows = np.flatnonzero(base & free)
        plain[rows] = (
            tree.get("form", rows).str.to_lowercase() == tree.get("lemma", rows).str.to_lowercase()
        ).to_numpy()
        fronted = ~tree.having(R.CLAUSE) | (tree.index < tree.head)
        command = (base & plain & subjectless & ~clauses.has_subject & free & fronted[main]) | tree.feats.matches(
            "Mood=Imp"
        )
        # "will buy" and "wird kaufen", but not "could see".
        helped = clauses.infinitive & clauses.has_auxiliary & self.tensed & ~supported & ~tree.not_modal[self.auxiliary]
        modal = (clauses.modal != tree.none) | helped | tree.feats.matches("Tense=Fut|Mood=Cnd")
        modal |= tree.upos.among("AUX") & tree.lemma.among(tree.language.modals)
        modal |= tree.parents(tree.having(*AUXILIARIES) & tree.feats.matches("Tense=Fut|Mood=Cnd"))
        perceived = (
            tree.lemma.among(words.past_modals)[clauses.modal] & tree.lemma.among(words.perceiving) & clauses.infinitive
        )
        perceived |= tree.lemma.among("would")[clauses.modal] & tree.lemma.among(words.liking)
        consequence = tree.parents(self.conditional & tree.having(R.ADVERBIAL_CLAUSE) & ~self.marked("as even whether"))
        consequence &= ~tree.lemma.among(words.asking) & ~narrating
        return [
            (asked, ASKED),
            (command, REQUESTED),
            (consequence, CONDITIONAL),
            (self.modified(words.nearly) & ~tree.upos.among("AUX") & self.past, DENIED),
            ((modal & ~perceived) | self.modified(words.hedges), POSSIBLE),
        ]

    def from_outside(self) -> Rules:
        tree, clauses, words, under = self.tree, self.clauses, self.words, self.under
        head, tensed, negated = tree.head, self.tensed, self.governor_negated
        prepositional = tree.governs(R.PREPOSITION)
        adjunct = tree.having(R.ADVERBIAL_CLAUSE)
        # What comes before its verb without *that* is a quotation, or a clause that the parser ran on to the next.
        embedded = tree.having(R.CLAUSE, R.OPEN_CLAUSE) & ((tree.index > head) | clauses.has_marker | ~tensed)
        embedded &= ~(
            tensed
            & (tree.previous(tree.form.among('; : -- — " “')) > head)
            & (tree.index > head)
            & (tree.previous(tree.form.among('; : -- — " “')) != tree.none)
        )
        embedded |= tree.having(R.NOUN_CLAUSE, R.OBJECT) & ~clauses.reduced
        embedded |= (
            prepositional & ~tensed & ~tree.form.among("by after before while in on upon since")[tree.preposition]
        )
        embedded |= adjunct & self.infinitival & under(words.implicatives)
        purpose = self.infinitival & (clauses.has_marker | (~clauses.has_subject & (head != tree.none)))
        indirect = self.marked(words.conditions) | tree.parents(tree.xpos.matches("^W(P|RB)"))
        denial = under(words.denying) & ~(tensed & under(words.factives))
        denial |= (under(words.preventing) & prepositional) | self.modified(words.falsely)[head]
        coming = self.infinitival & (tree.lemma.among(words.future) & clauses.present)[head]
        # "Is used to cut" only gives a purpose, and "has to go" and "would like to" are yet to come.
        implied = ~tensed & (under(words.implicatives) | under(words.liking) | tree.caused) & ~coming
        implied &= ~(under(words.liking) & (clauses.modal[head] != tree.none))
        implied &= ~(purpose & clauses.has_marker & under("have") & ~(self.past | clauses.past)[head])
        implied &= ~(purpose & under("use") & (clauses.passive | (clauses.has_object & ~self.past))[head])
        reported = under(words.reporting) & tensed
        # "when it rains" under a future, or a wish, is as unsure as they are.
        timed = adjunct & self.marked(words.times) & ~self.past
        # "Having seen it, I can say".
        perfect = self.gerund & clauses.past & adjunct & ~prepositional
        focus = tree.having(R.RELATIVE_CLAUSE) & tree.having(R.COMPLEMENT)[head] & tree.cleft[head[head]]
        return [
            (self.marked(words.without) & ~tensed, DENIED),
            (embedded & indirect & (under(words.asking) | self.marked(words.conditions)) & ~adjunct, ASKED),
            (self.conditional & self.marked("as"), POSSIBLE),
            (self.conditional, CONDITIONAL),
            (perfect, STATED),
            (
                embedded
                & ((tensed & under(words.factives)) | (self.gerund & under(words.gerund_factives) & ~prepositional)),
                STATED,
            ),
            (embedded & denial & ~negated, DENIED),
            (embedded & denial & ~tensed & under("fail forget neglect omit"), SHARED),
            (
                embedded & (denial | (reported & (negated | clauses.passive[head]) & ~tree.governs(R.AGENT)[head])),
                POSSIBLE,
            ),
            (embedded & (implied | (tensed & under(words.confirming))) & negated, DENIED),
            (embedded & implied, SHARED),
            (embedded & under(words.requesting) & ~reported & (purpose | ~self.past), REQUESTED),
            (embedded & under(words.wishing) & ~(tensed & under("decide agree")), INTENDED),
            (embedded & (under(words.doubting) | coming | (purpose & under(words.reporting))), POSSIBLE),
            (purpose & tree.having(R.RELATIVE_CLAUSE) & self.modified(words.implicatives)[head], SHARED),
            (purpose, INTENDED),
            (
                self.gerund
                & self.marked("for")
                & (~clauses.predicate[head] | under("use design"))
                & ~under(tree.language.judging),
                INTENDED,
            ),
            (timed & tensed & self.marked(words.awaited), POSSIBLE),
            (embedded | timed | focus | (adjunct & ~tensed), SHARED),
            (np.ones_like(tensed), STATED),
        ]

    def of_nouns(self) -> Rules:
        """A noun with an owner or *the* is taken for granted, unless a word says otherwise."""
        tree, words, under = self.tree, self.words, self.under
        governed = tree.having(R.OBJECT, R.OBLIQUE, R.PASSIVE_SUBJECT) | (tree.preposition != tree.none)
        direct = tree.having(R.OBJECT, R.PASSIVE_SUBJECT)
        definite = tree.governs(R.POSSESSOR) | self.modified("the this that these those")
        sought = (direct | self.marked("for to of")) & (under(words.wishing) | under(words.requesting))
        return [
            (self.modified(words.failed) | self.marked(words.without), DENIED),
            (self.modified(words.unreal), POSSIBLE),
            (direct & under(words.denying) & ~self.governor_negated, DENIED),
            (governed & sought, INTENDED),
            ((direct | self.marked("of")) & under(words.doubting), POSSIBLE),
            (definite & ~(direct & under(tree.language.light_verbs)) & (self.past[tree.head] | ~direct), STATED),
        ]

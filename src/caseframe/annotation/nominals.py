"""Nouns that name events, and their arguments: *Brandt's purchase of the mill*, *the tax cut*, *made a decision*."""

import numpy as np

from caseframe.annotation.clauses import Clauses
from caseframe.io import lexicon
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Tokens

# The share of a noun's uses that must be events: with an owner, a light verb or *by*, and with less to go on.
MIN_SHARE = 0.4
MIN_SHARE_ALONE = 0.5
# Below this share of clauses with an object, *of* gives the subject: *the arrival of the train*.
MIN_TRANSITIVITY = 0.4


class Nominals:
    """`event` holds of the nouns. `subject` and `object` give a token for each, or `tree.none`."""

    def __init__(self, clauses: Clauses, subjects: Tokens) -> None:
        """`subjects` are those of the verbs, in the active voice."""
        tree, language, none = clauses.tree, clauses.tree.language, clauses.tree.none
        self.event, self.obliques, self.supported, self.transitive = np.zeros((4, none + 1), bool)
        self.subject, self.object = np.full((2, none + 1), none)
        if not language.lexicon:
            return
        nouns = lexicon.event_nouns()
        share = tree.lemma.look_up(nouns["noun"], nouns["share"], 0.0)
        noun = tree.upos.among("NOUN") & ~tree.having(R.NAME) & (share >= MIN_SHARE)
        noun &= ~tree.lemma.among(f"{language.quantifiers} {language.sorts}")
        nominal = noun[tree.head] & tree.upos.among("NOUN PROPN PRON")
        timely, animate = tree.kind("time") | tree.lemma.among(language.circumstances), tree.animate
        marker, phrase = tree.preposition, nominal & (tree.preposition != none) & ~tree.having(R.CONJUNCT)
        of = tree.first_child(phrase & tree.lemma.among(language.name_links)[marker] & ~timely)
        # "Attack on Iran" and "rise in prices" are as "of" would be.
        selected = tree.lemma.look_up(nouns["noun"], nouns["preposition"], "")[
            tree.head[rows := np.flatnonzero(phrase)]
        ]
        selecting = np.zeros_like(phrase)
        selecting[rows] = selected == tree.get("lemma", marker[rows]).str.to_lowercase().to_numpy()
        placed = tree.lemma.among(language.containing)[marker] & tree.upos.among("PROPN")
        of = first_of(none, of, tree.first_child(selecting & ~timely & ~placed))
        by = phrase & tree.lemma.among(language.agent_prepositions)[marker]
        agent = tree.first_child(by & ~timely & ~tree.lemma.among(language.means))
        owner = tree.first_child(nominal & tree.having(R.POSSESSOR) & ~timely)
        modifier = nominal & tree.having(R.NAME) & (tree.head == tree.index + 1) & ~timely
        compound = tree.first_child(modifier & ~animate)
        governed = tree.having(R.OBJECT) & clauses.predicate[tree.head]
        self.supported = governed & tree.lemma.among(language.light_verbs)[tree.head]
        doer = np.where(self.supported, subjects[tree.head], none)
        sufferer = np.where(governed & tree.lemma.among(language.undergoing)[tree.head], subjects[tree.head], none)

        transitive = tree.lemma.look_up(nouns["noun"], nouns["transitivity"], 0.0) >= MIN_TRANSITIVITY
        suffered = tree.lemma.look_up(nouns["noun"], nouns["verb"].is_in(language.suffered.split()), False)
        owner_suffers = (of == none) & (compound == none) & (suffered | (agent != none))
        # "Board meeting". "Iraq invasion" and "US invasion" look alike, so a name there gets no row.
        people = tree.first_child(modifier & (tree.kind("group") | tree.kind("person")))
        owner = first_of(none, owner, people)
        self.subject = first_of(none, agent, np.where(owner_suffers, none, owner), doer)
        of_acts = ~transitive & (self.subject == none)
        self.subject = np.where(of_acts, first_of(none, of, compound), self.subject)
        objects = of, np.where(transitive, compound, none), np.where(owner_suffers, owner, none), sufferer
        self.object = first_of(none, *(np.where(of_acts, none, own) for own in objects))
        sure = (owner != none) | (agent != none) | (doer != none) | (share >= MIN_SHARE_ALONE)
        self.event = noun & sure & ((self.subject != none) | (self.object != none))
        self.transitive = self.event & transitive
        taken = (self.subject[tree.head] == tree.index) | (self.object[tree.head] == tree.index)
        self.obliques = self.event[tree.head] & (marker != none) & ~taken & ~tree.having(R.CONJUNCT) & ~tree.verb


def first_of(none: int, *choices: Tokens) -> Tokens:
    return np.select([choice != none for choice in choices], choices, none)

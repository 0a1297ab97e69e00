"""Settling the relations that a label alone leaves open. These change the tree in place."""

import numpy as np

from caseframe.annotation.clauses import Clauses
from caseframe.syntax.schemes import NOMINALS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tree


def find_parts(tree: Tree) -> Mask:
    """*Students* in *a number of students*, but not in *the number of students*."""
    language = tree.language
    measured = tree.lemma.among(language.measures) & ~tree.parents(tree.lemma.among(language.indefinite))
    measured &= ~tree.xpos.among("NNS") | tree.governs(R.DETERMINER)
    quantifier = (tree.lemma.among(language.quantifiers) | tree.upos.among("NUM")) & ~measured
    quantifier &= ~tree.form.matches(r"^\d{4}$|\d(st|nd|rd|th)$") & ~tree.governs(R.POSSESSOR)
    of = tree.lemma.among(language.name_links)[tree.preposition] & (tree.preposition == tree.head + 1)
    return of & quantifier[tree.head] & tree.upos.among("NOUN PROPN PRON") & ~tree.kind("time")


def refine_relations(clauses: Clauses, parts: Mask) -> None:
    tree, relation, head = clauses.tree, clauses.tree.relation, clauses.tree.head
    oblique, nominal = tree.having(R.OBLIQUE), tree.upos.among(NOMINALS)
    relation[oblique & clauses.predicate] = R.ADVERBIAL_CLAUSE
    relation[oblique & (tree.preposition == tree.none) & tree.feats.matches("Case=Dat")] = R.RECIPIENT
    # "Ne boit que du vin".
    restricted = tree.parents(tree.lemma.among(tree.language.restrictives)) & ~clauses.has_subject
    relation[tree.having(R.CLAUSE) & restricted & nominal] = R.OBJECT
    # "Clara's selling the farm", and "there is a mill".
    gerund = clauses.predicate & clauses.present & ~clauses.has_subject
    relation[tree.having(R.POSSESSOR) & gerund[head]] = R.SUBJECT
    existential = tree.governs(R.EXPLETIVE) & ~clauses.has_subject
    relation[tree.having(R.COMPLEMENT) & existential[head] & nominal] = R.SUBJECT
    refine_agents(clauses, parts)
    refine_infinitives(clauses)


def refine_agents(clauses: Clauses, parts: Mask) -> None:
    """*By ten percent*, *by Friday* and *by train* name no agent."""
    tree, language = clauses.tree, clauses.tree.language
    means = tree.lemma.among(language.means) & ~tree.governs(R.DETERMINER, R.POSSESSOR) & ~tree.xpos.among("NNS")
    amount = tree.upos.among("NUM SYM") | tree.kind("quantity") | tree.lemma.among(language.extents)
    no_agent = (means | (amount & ~tree.parents(parts))) & ~tree.upos.among("PROPN")  # Newton and Watt are units too.
    no_agent |= tree.kind("time") | tree.lemma.among(language.circumstances)
    tree.relation[tree.having(R.AGENT) & no_agent & tree.is_automatic] = R.OBLIQUE
    by = tree.lemma.among(language.agent_prepositions)[tree.preposition] & ~no_agent
    by &= tree.having(R.OBLIQUE, R.OBJECT) & tree.upos.among("NOUN PROPN PRON DET")  # Spanish has it as an object.
    tree.relation[by & (clauses.passive & ~tree.governs(R.AGENT))[tree.head]] = R.AGENT


def refine_infinitives(clauses: Clauses) -> None:
    tree, language, relation, head = clauses.tree, clauses.tree.language, clauses.tree.relation, clauses.tree.head
    # In "let me know" and "made it easy", the parser gives the first verb no object.
    small = tree.having(R.CLAUSE) & (tree.lemma.among(language.small_clauses) & ~clauses.has_object)[head]
    small &= (clauses.infinitive | clauses.present | ~tree.verb) & ~clauses.has_auxiliary & ~clauses.has_marker
    raised = tree.having(R.SUBJECT) & small[head] & tree.is_automatic
    relation[head[raised]] = np.where(tree.verb[head[raised]], R.OPEN_CLAUSE, R.COMPLEMENT)
    head[raised], relation[raised] = head[head[raised]], R.OBJECT
    open_infinitive = clauses.infinitive & ~clauses.has_subject & (clauses.modal == tree.none)
    misplaced = open_infinitive & clauses.predicate & tree.having(R.OBJECT, R.RECIPIENT)[head]
    misplaced &= tree.lemma.among(language.object_control)[head[head]]
    head[misplaced] = head[head[misplaced]]
    command = (tree.index < head) & ~clauses.has_marker & tree.is_automatic  # “Come in,” said Anna.
    relation[misplaced | (tree.having(R.CLAUSE) & open_infinitive & ~command)] = R.OPEN_CLAUSE

"""Who fills each verb's slots, with relative clauses, quantifiers, coordination and control undone."""

import numpy as np

from caseframe.annotation.clauses import Clauses
from caseframe.annotation.control import inherited_subjects
from caseframe.annotation.lists import cut_gaps
from caseframe.annotation.refinement import find_parts, refine_relations
from caseframe.syntax.schemes import SUBJECTS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens, follow


class Fillers:
    """`subject`, `object` and `agent` give a token for each predicate, or `tree.none`. Voice is not undone yet.

    `referent` has the token that each one stands for, and `preposition` its preposition.
    """

    def __init__(self, clauses: Clauses) -> None:
        tree = self.tree = clauses.tree
        self.clauses, self.preposition, self.referent = clauses, tree.preposition.copy(), tree.index.copy()
        refine_relations(clauses, parts := find_parts(tree))
        self.subject = tree.first_child(tree.having(*SUBJECTS))
        self.gaps = cut_gaps(clauses, self.subject)
        self.object = tree.first_child(tree.having(R.OBJECT))
        self.resolve_relative_clauses()
        self.resolve_partitives(parts)
        self.object, self.agent = self.shared(self.object), self.shared(tree.first_child(tree.having(R.AGENT)))
        self.subject = inherited_subjects(clauses, self.subject, self.object)
        # Nothing does anything in "it seems that she left".
        impersonal = tree.lemma.among(tree.language.reference.impersonal) & tree.governs(R.CLAUSE) & ~clauses.has_object
        self.subject[impersonal & tree.lemma.among(tree.language.clefts)[self.subject]] = tree.none

    def resolve_partitives(self, parts: Mask) -> None:
        """The noun stands in the place of its quantifier, and heads that one's list."""
        tree = self.tree
        inner = tree.first_child(parts)
        whole = follow(np.where(inner != tree.none, inner, tree.index))
        self.referent = whole[self.referent[whole]]
        first = tree.having(R.CONJUNCT) & ~tree.having(R.CONJUNCT)[tree.head] & (tree.index > whole[tree.head])
        tree.head[first] = whole[tree.head[first]]

    def resolve_relative_clauses(self) -> None:
        """Put the antecedent in the place of the relative pronoun, or in the gap where there is none."""
        tree, clauses = self.tree, self.clauses
        first = tree.climb(clauses.conjoined)
        relative = tree.having(R.RELATIVE_CLAUSE) | (tree.having(R.NOUN_CLAUSE) & ~clauses.has_marker)
        relative = (relative & clauses.predicate)[first]
        antecedent = tree.head[first]
        # The pronoun may belong to a deeper verb or noun: "which he wanted to read", "whose dog".
        clause = tree.climb(~relative & (~clauses.predicate | tree.having(R.OPEN_CLAUSE, R.CLAUSE)))
        pronouns = tree.lemma.among(tree.language.relatives) | tree.feats.matches(r"PronType=[\w,]*Rel")
        pronouns &= relative[clause] & (tree.index < clause) & (tree.index > antecedent[clause])
        pronouns &= ~tree.having(R.MARKER) & ~(tree.having(R.DETERMINER) & ~tree.tagged("WDT WP$ PRELAT"))
        found = np.flatnonzero(pronouns)
        verbs, places = np.unique(clause[found], return_index=True)
        found = found[places]
        self.referent[found] = antecedent[verbs]
        tree.relation[found[tree.having(R.ADVERB)[found]]] = R.OBLIQUE

        gapped = tree.having(R.RELATIVE_CLAUSE) & clauses.predicate
        gapped[verbs] = False
        to_infinitive = clauses.infinitive & (clauses.modal == tree.none) & clauses.has_marker
        # "a book to read" and "the first to leave" look alike, so neither gets an argument.
        # Nor is it the way that stops it, in "a way to stop it".
        circumstance = tree.lemma.among(f"{tree.language.circumstances} {tree.language.control_nouns}")[tree.head]
        clear = ~to_infinitive | (clauses.has_object | clauses.passive) & ~circumstance
        lacks_subject = (gapped & clear & ~clauses.has_subject) | clauses.reduced
        self.subject[lacks_subject] = tree.head[lacks_subject]
        self.fill_later_gaps(np.flatnonzero(gapped & clauses.has_subject & tree.language.bare_relatives))

    def fill_later_gaps(self, verbs: Tokens) -> None:
        """As in "the book I read", "the book I want to read" and "the house she lives in"."""
        tree = self.tree
        antecedents = tree.head[verbs]
        deeper = tree.first_child(tree.having(R.OPEN_CLAUSE))
        verbs = follow(np.where(deeper != tree.none, deeper, tree.index))[verbs]
        stranded = tree.first_child(tree.having(R.OBLIQUE) & tree.upos.among("ADP"))[verbs]
        prepositional = stranded != tree.none
        self.referent[stranded[prepositional]] = antecedents[prepositional]
        self.preposition[stranded[prepositional]] = stranded[prepositional]
        complete = tree.governs(R.OBJECT, R.CLAUSE, R.COMPLEMENT) | tree.upos.among("AUX")
        gap = ~prepositional & ~complete[verbs] & ~tree.lemma.among(tree.language.circumstances)[antecedents]
        self.object[verbs[gap]] = antecedents[gap]

    def shared(self, filler: Tokens) -> Tokens:
        """Verbs that stand side by side share an object or agent: "bought and sold the mill"."""
        tree, clauses = self.tree, self.clauses
        before = tree.previous(~tree.upos.among("PUNCT") & ~tree.having(R.COORDINATOR))
        first = tree.climb(clauses.conjoined)
        intransitive = tree.lemma.among(tree.language.intransitives)
        adjacent = clauses.conjoined & clauses.predicate[before] & (first[before] == first)
        adjacent &= (clauses.passive == clauses.passive[before]) & ~intransitive & ~intransitive[before]
        group = follow(np.where(adjacent, before, tree.index))
        filled = np.flatnonzero(filler != tree.none)
        of_group = np.full_like(filler, tree.none)
        np.minimum.at(of_group, group[filled], filler[filled])
        return np.where(filler != tree.none, filler, of_group[group])

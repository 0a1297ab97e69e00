"""Finding each predicate's arguments, with voice, control, relative clauses and coordination undone."""

import numpy as np
import polars as pl

from caseframe.annotation.clauses import Clauses
from caseframe.annotation.stance import find_stances
from caseframe.syntax.schemes import NOMINALS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens, Tree, follow
from caseframe.syntax.words import Words

SLOTS = ("subject", "object", "recipient", "oblique", "clause", "complement", "adjective")
SUBJECT, OBJECT, RECIPIENT, OBLIQUE, CLAUSE, COMPLEMENT, ADJECTIVE = range(len(SLOTS))


class Arguments:
    """Most attributes give a token for each predicate, or `tree.none`. Every table of the annotation reads `links`."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.clauses, self.words = tree, Clauses(tree), Words(tree)
        self.circumstance = tree.lemma.among(tree.language.circumstances)
        self.preposition = tree.preposition.copy()
        self.refine_relations()
        self.subject = tree.first_child(tree.having(R.SUBJECT, R.PASSIVE_SUBJECT))
        self.object = tree.first_child(tree.having(R.OBJECT))
        self.agent = tree.first_child(tree.having(R.AGENT))
        self.referent = tree.index.copy()
        self.resolve_relative_clauses()
        self.object, self.agent = self.shared(self.object), self.shared(self.agent)
        self.inherit_subjects()
        self.stance = find_stances(self.clauses)
        self.first_links = self.find_first_links()
        self.all_links: pl.DataFrame | None = None  # Lists multiply, so these wait until they have been counted.

    def refine_relations(self) -> None:
        """Settle the relations that the label alone leaves open."""
        tree, clauses, language = self.tree, self.clauses, self.tree.language
        relation, head = tree.relation, tree.head
        oblique = tree.having(R.OBLIQUE)
        relation[oblique & clauses.predicate] = R.ADVERBIAL_CLAUSE
        relation[oblique & (self.preposition == tree.none) & tree.feats.matches("Case=Dat")] = R.RECIPIENT
        by = tree.lemma.among(language.agent_prepositions)[self.preposition] & ~self.circumstance
        agentless = clauses.passive & ~tree.governs(R.AGENT)
        relation[oblique & by & agentless[head] & tree.upos.among("NOUN PROPN PRON DET")] = R.AGENT
        existential = tree.governs(R.EXPLETIVE) & ~clauses.has_subject
        relation[tree.having(R.COMPLEMENT) & existential[head] & tree.upos.among(NOMINALS)] = R.SUBJECT
        open_infinitive = clauses.infinitive & ~clauses.has_subject & (clauses.modal == tree.none)
        misplaced = open_infinitive & clauses.predicate & tree.having(R.OBJECT, R.RECIPIENT)[head]
        misplaced &= tree.lemma.among(language.object_control)[head[head]]
        head[misplaced] = head[head[misplaced]]
        relation[misplaced | (tree.having(R.CLAUSE) & open_infinitive)] = R.OPEN_CLAUSE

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
        clear = ~to_infinitive | clauses.has_object | clauses.passive
        lacks_subject = (gapped & clear & ~clauses.has_subject) | clauses.reduced
        self.subject[lacks_subject] = tree.head[lacks_subject]
        self.fill_later_gaps(np.flatnonzero(gapped & clauses.has_subject))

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
        gap = ~prepositional & ~complete[verbs] & ~self.circumstance[antecedents]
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

    def inherit_subjects(self) -> None:
        """A verb with no subject of its own takes that of its first conjunct, or its controller."""
        tree, clauses, head = self.tree, self.clauses, self.tree.head
        lacking = clauses.predicate & (self.subject == tree.none)
        keeps_subject = tree.lemma.among(tree.language.subject_control)
        reflexive = tree.feats.matches("Reflex=Yes") | tree.xpos.among("PRF")
        controller = tree.first_child(tree.having(R.OBJECT, R.RECIPIENT) & ~reflexive)[head]
        controlled = lacking & tree.having(R.OPEN_CLAUSE)
        by_object = controlled & (controller != tree.none) & ~keeps_subject[head] & ~clauses.passive[head]
        self.subject[by_object] = controller[by_object]
        adjunct = tree.having(R.ADVERBIAL_CLAUSE) & ~clauses.finite & ~clauses.untagged & (clauses.modal == tree.none)
        adjunct &= ~clauses.passive[head] | clauses.passive  # In "is made by heating", the maker heats.
        upward = lacking & (clauses.conjoined | adjunct | (controlled & ~by_object))
        self.subject = self.subject[tree.climb(upward | (keeps_subject & tree.having(R.COMPLEMENT)))]

    def addresses(self) -> Mask:
        """In "told Bob that he left", the clause is what is told, and Bob is the recipient.

        A parser hangs many a loose clause from the wrong verb, so a list of verbs is trusted where there is one.
        """
        tree, clause = self.tree, self.tree.having(R.CLAUSE)
        if tree.language.addressing:
            return tree.parents(clause) & tree.lemma.among(tree.language.addressing) & ~tree.governs(R.RECIPIENT)
        return tree.parents(clause & (tree.index > tree.head)) & ~tree.governs(R.RECIPIENT)

    def links(self) -> pl.DataFrame:
        """A row for each argument: the tokens of its predicate, itself and its preposition, and its slot."""
        if self.all_links is None:  # In Python 3.11, `cached_property` would make all threads share one lock.
            preposition = pl.when(pl.col("slot") == OBLIQUE).then("preposition").otherwise(self.tree.none)
            links = pl.concat([self.first_links, self.conjuncts(self.first_links)])
            self.all_links = links.with_columns(preposition=preposition).sort("predicate", "slot", "argument")
        return self.all_links

    def count_links(self) -> np.ndarray:
        """For each token, at most how many `links` it has as a predicate, without making them."""
        links, listed = self.first_links, np.bincount(self.tree.climb(self.later_conjuncts()))
        return np.bincount(links["predicate"].to_numpy(), listed[links["argument"].to_numpy()], self.tree.none)

    def find_first_links(self) -> pl.DataFrame:
        """The links to the first of each list of arguments."""
        tree, clauses = self.tree, self.clauses
        verb, passive = clauses.predicate, clauses.passive
        has_object = self.object != tree.none
        of_verb = verb[tree.head]
        stranded = tree.upos.among("ADP SCONJ") & (self.referent == tree.index)
        adjective = tree.having(R.ADJECTIVE) & tree.upos.among("ADJ") & tree.upos.among("NOUN PROPN")[tree.head]
        adjective &= self.words.names == tree.index

        def filled(slot: int, predicates: Mask, filler: Tokens) -> tuple[int, Tokens, Tokens]:
            chosen = np.flatnonzero(predicates & (filler != tree.none))
            return slot, chosen, filler[chosen]

        def children(slot: int, mask: Mask) -> tuple[int, Tokens, Tokens]:
            return slot, tree.head[mask], np.flatnonzero(mask)

        groups = [
            filled(SUBJECT, verb & ~passive, self.subject),
            filled(SUBJECT, verb & passive, self.agent),
            filled(OBJECT, verb, self.object),
            filled(OBJECT, verb & passive & ~has_object, self.subject),
            filled(RECIPIENT, verb & passive & has_object, self.subject),
            children(OBJECT, of_verb & tree.having(R.OBJECT) & (self.object[tree.head] != tree.index)),
            children(RECIPIENT, of_verb & tree.having(R.RECIPIENT)),
            children(OBLIQUE, of_verb & tree.having(R.OBLIQUE) & ~stranded),
            children(CLAUSE, of_verb & tree.having(R.CLAUSE, R.OPEN_CLAUSE)),
            children(COMPLEMENT, of_verb & tree.having(R.COMPLEMENT)),
            children(ADJECTIVE, adjective),
        ]
        slot = np.concatenate([np.full(len(tokens), slot) for slot, _, tokens in groups])
        predicate, word = (np.concatenate([group[n] for group in groups]) for n in (1, 2))
        slot[(slot == OBJECT) & self.addresses()[predicate]] = RECIPIENT
        links = pl.DataFrame({"predicate": predicate, "slot": slot, "argument": self.referent[word]})
        links = links.with_columns(preposition=self.preposition[word], excluded=np.zeros(len(word), bool))
        return links.filter(~stranded[word] & (self.referent[word] != tree.none))

    def later_conjuncts(self) -> Mask:
        tree, predicate = self.tree, self.clauses.predicate
        return tree.having(R.CONJUNCT) & (predicate == predicate[tree.head]) & ~tree.upos.among("ADP PUNCT CCONJ")

    def conjuncts(self, links: pl.DataFrame) -> pl.DataFrame:
        """The same links again for each later conjunct of an argument."""
        tree, predicate = self.tree, self.clauses.predicate
        later = self.later_conjuncts()
        tokens = np.flatnonzero(later)
        prepositioned = tree.climb(later & (self.preposition == tree.none))
        excluded = tree.parents(tree.negator & tree.having(R.NEGATION, R.ADVERB)) & ~predicate
        conjuncts = pl.DataFrame({"argument": tree.climb(later)[tokens], "conjunct": tokens}).with_columns(
            own_preposition=self.preposition[prepositioned[tokens]], excluded=excluded[tokens]
        )
        verb, first, conjunct, own = map(pl.col, ("predicate", "argument", "conjunct", "own_preposition"))
        return (
            links.drop("excluded")
            .join(conjuncts, on="argument")
            # In "the man who left and his wife", the wife did not leave.
            .filter((first > verb) | (conjunct < verb))
            .with_columns(argument=conjunct, preposition=pl.when(own != tree.none).then(own).otherwise("preposition"))
            .select(links.columns)
        )

"""Each predicate's arguments in their slots, with voice undone."""

from functools import cached_property

import numpy as np
import polars as pl

from caseframe.annotation import lists
from caseframe.annotation.attribution import Quotations, find_sources
from caseframe.annotation.clauses import Clauses
from caseframe.annotation.factuality import find_stances
from caseframe.annotation.fillers import Fillers
from caseframe.annotation.nominals import Nominals
from caseframe.annotation.phrases import phrase_edges
from caseframe.annotation.repairs import repair
from caseframe.annotation.stance import Cues
from caseframe.io import lexicon
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens, Tree
from caseframe.syntax.words import Words

SLOTS = ("subject", "object", "recipient", "oblique", "clause", "complement", "adjective")
SUBJECT, OBJECT, RECIPIENT, OBLIQUE, CLAUSE, COMPLEMENT, ADJECTIVE = range(len(SLOTS))


class Arguments:
    """Every table of the annotation reads `links`.

    Each token has a `stance`, `negated`, `source` and `doer`, and the `first` and `last` token of its phrase.
    """

    def __init__(self, tree: Tree) -> None:
        repair(tree)
        self.tree, self.words = tree, Words(tree)
        clauses = self.clauses = Clauses(tree)
        fillers = self.fillers = Fillers(clauses)
        self.referent, self.preposition = fillers.referent, fillers.preposition
        doer = self.referent[np.where(clauses.passive, fillers.agent, fillers.subject)]
        self.first, self.last = phrase_edges(tree, self.words.names, self.referent)
        self.doer, self.nominals, self.quotations = doer, Nominals(clauses, doer), Quotations(clauses, doer)
        self.stance = find_stances(Cues(clauses, self.quotations.quoted), self.nominals.event)
        self.negated = clauses.negated | (self.nominals.supported & clauses.negated[tree.head])
        self.source = find_sources(clauses, doer, self.quotations)
        self.first_links = self.find_first_links()

    def addresses(self) -> Mask:
        """In "told Bob that he left", the clause is what is told, and Bob is the recipient.

        A parser hangs many a loose clause from the wrong verb, so a list of verbs is trusted where there is one.
        """
        tree, clause = self.tree, self.tree.having(R.CLAUSE)
        if tree.language.addressing:
            person = tree.having(R.OBJECT) & tree.animate & tree.lemma.among(tree.language.telling)[tree.head]
            clause |= person & ~tree.governs(R.OPEN_CLAUSE)[tree.head]
            return tree.parents(clause) & tree.lemma.among(tree.language.addressing) & ~tree.governs(R.RECIPIENT)
        return tree.parents(clause & (tree.index > tree.head)) & ~tree.governs(R.RECIPIENT)

    @cached_property
    def links(self) -> pl.DataFrame:
        """A row for each argument: the tokens of its predicate, itself and its preposition, and its slot.

        An argument that is `excluded` is one that the sentence rejects. For `variant`, see `lists`.
        Lists multiply, so these wait until they have been counted.
        """
        preposition = pl.when(pl.col("slot") == OBLIQUE).then("preposition").otherwise(self.tree.none)
        later = lists.conjuncts(self.first_links, self.clauses, self.preposition, self.referent)
        links = lists.paired(pl.concat([self.first_links, later]), self.clauses)
        links = pl.concat([links, self.gapped_links(links)]).with_columns(preposition=preposition)
        return links.drop("list").sort("predicate", "variant", "slot", "argument")

    def count_links(self) -> np.ndarray:
        """For each token, at most how many `links` it has as a predicate, without making them."""
        links, listed = self.first_links, np.bincount(self.tree.climb(lists.later_conjuncts(self.clauses)))
        return np.bincount(links["predicate"].to_numpy(), listed[links["argument"].to_numpy()], self.tree.none)

    def find_first_links(self) -> pl.DataFrame:
        """The links to the first of each list of arguments."""
        tree, clauses, fillers = self.tree, self.clauses, self.fillers
        verb, passive = clauses.predicate & ~clauses.helps, clauses.passive
        has_object = fillers.object != tree.none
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
            filled(SUBJECT, verb & ~passive, fillers.subject),
            filled(SUBJECT, verb & passive, fillers.agent),
            filled(OBJECT, verb, fillers.object),
            filled(OBJECT, verb & passive & ~has_object, fillers.subject),
            filled(RECIPIENT, verb & passive & has_object, fillers.subject),
            children(OBJECT, of_verb & tree.having(R.OBJECT) & (fillers.object[tree.head] != tree.index)),
            children(RECIPIENT, of_verb & tree.having(R.RECIPIENT)),
            children(OBLIQUE, of_verb & tree.having(R.OBLIQUE) & ~stranded),
            children(CLAUSE, of_verb & tree.having(R.CLAUSE, R.OPEN_CLAUSE)),
            children(COMPLEMENT, of_verb & tree.having(R.COMPLEMENT)),
            children(ADJECTIVE, adjective),
            filled(SUBJECT, self.nominals.event, self.nominals.subject),
            filled(OBJECT, self.nominals.event, self.nominals.object),
            children(OBLIQUE, self.nominals.obliques),
        ]
        slot = np.concatenate([np.full(len(tokens), slot) for slot, _, tokens in groups])
        predicate, word = (np.concatenate([group[n] for group in groups]) for n in (1, 2))
        slot[(slot == OBJECT) & self.addresses()[predicate]] = RECIPIENT
        links = pl.DataFrame({"predicate": predicate, "slot": slot, "argument": self.referent[word]})
        links = links.with_columns(preposition=self.preposition[word], excluded=clauses.rejected[word] & ~verb[word])
        links = links.with_columns(list=word, variant=pl.lit(0, pl.Int64))
        return links.filter(~stranded[word] & (self.referent[word] != tree.none))

    def gapped_links(self, links: pl.DataFrame) -> pl.DataFrame:
        """Each gap is an event of its own, with its two phrases in the slots of their models."""
        model, subject, remnant = self.fillers.gaps
        if not len(model):
            return links.clear()
        verbs = self.tree.head[model]
        gaps = pl.DataFrame({"predicate": np.tile(verbs, 2), "list": np.append(self.fillers.subject[verbs], model)})
        number = pl.Series(np.tile(subject, 2)).rank("dense").cast(pl.Int64)
        gaps = gaps.with_columns(argument=self.referent[np.append(subject, remnant)], variant=number)
        models = self.first_links.drop("argument", "variant")
        return gaps.join(models, on=["predicate", "list"]).select(links.columns)

    def predicates(self, tokens: Tokens, verbal: Mask) -> tuple[pl.Series, pl.Series]:
        """How each is spelt, and its class. Where it is `verbal`, a noun is spelt as its verb."""
        tree, nouns = self.tree, lexicon.event_nouns()
        nominal = np.flatnonzero(self.nominals.event[tokens] & verbal)
        verbs = tree.lemma.values.gather(tree.lemma.codes[tokens[nominal]]).replace(nouns["noun"], nouns["verb"])
        # A participle before its noun describes more than it tells: "working families".
        classes = pl.Series(["VERB", "ADJ"]).gather(tree.having(R.ADJECTIVE)[tokens].astype(int))
        classes = classes.scatter(nominal, "NOUN").scatter(np.flatnonzero(~verbal), None)
        return self.words.spelt.gather(tokens).scatter(nominal, verbs), classes

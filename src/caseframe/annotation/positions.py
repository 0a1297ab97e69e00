"""Where an argument stands in its clause, with voice, control and relative clauses undone."""

from enum import IntEnum, auto

import numpy as np
import polars as pl

from caseframe.annotation.arguments import ADJECTIVE, SLOTS, Arguments
from caseframe.syntax.schemes import AUXILIARY_TAGS, NOMINALS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens


class Kind(IntEnum):
    SUBJECT = 0
    INTRANSITIVE_SUBJECT = auto()
    COPULA_SUBJECT = auto()
    OBJECT = auto()
    RECIPIENT = auto()
    OBLIQUE = auto()
    CLAUSE = auto()
    COMPLEMENT = auto()
    SECOND_COMPLEMENT = auto()
    ADVERBIAL_CLAUSE = auto()
    ADVERB = auto()
    AUXILIARY = auto()
    OTHER = auto()


KINDS = [kind.name.lower().replace("_", "-") for kind in Kind]
# These kinds come with a preposition or a subordinator.
MARKED_KINDS = (Kind.OBLIQUE, Kind.ADVERBIAL_CLAUSE)
OF_SLOT = np.array([Kind[slot.upper()] for slot in SLOTS[:ADJECTIVE]])
OF_RELATION = {R[name]: Kind[name] for name in "OBJECT RECIPIENT OBLIQUE COMPLEMENT CLAUSE ADVERBIAL_CLAUSE".split()}
OF_RELATION |= {R.AGENT: Kind.SUBJECT, R.OPEN_CLAUSE: Kind.CLAUSE}
OF_RELATION |= dict.fromkeys((R.ADVERB, R.NEGATION, R.PARTICLE, R.MARKER), Kind.ADVERB)
OF_RELATION |= dict.fromkeys((R.AUXILIARY, R.PASSIVE_AUXILIARY), Kind.AUXILIARY)


def slot_or_marker(kind: pl.Expr, marker: pl.Expr) -> pl.Expr:
    """A position as coarse as an event's slot: any subject is `subject`, and an oblique is its preposition."""
    marked = kind.is_in([KINDS[marked] for marked in MARKED_KINDS])
    return pl.when(marked).then(marker).otherwise(kind.str.replace("^(intransitive|copula)-", ""))


class Positions:
    """Methods take pairs of tokens, as two arrays: a predicate, and the head of one of its arguments."""

    def __init__(self, arguments: Arguments) -> None:
        self.tree, self.clauses, self.referent = arguments.tree, arguments.clauses, arguments.referent
        self.nominals = arguments.nominals
        links = arguments.links.filter(pl.col("slot") != ADJECTIVE)
        several, own = pl.col("variant").max().over("predicate") > 0, pl.len().over("predicate", "argument") == 1
        links = links.with_columns(variant=pl.when("excluded").then(-1).when(several & own).then("variant"))
        self.links = links.unique(["predicate", "argument"], keep="first", maintain_order=True)

    def found(self) -> tuple[Tokens, Tokens]:
        """The arguments of the events, with their verbs' adverbs, adverbial clauses and modals."""
        tree, clauses = self.tree, self.clauses
        modifier = tree.having(R.ADVERB, R.NEGATION, R.ADVERBIAL_CLAUSE) | (clauses.modal[tree.head] == tree.index)
        modifiers = np.flatnonzero(modifier & (clauses.predicate & ~clauses.helps)[tree.head])
        predicate = np.concatenate([self.links["predicate"].to_numpy(), tree.head[modifiers]])
        argument = np.concatenate([self.links["argument"].to_numpy(), modifiers])
        return np.divmod(np.unique((predicate * len(tree.index) + argument)[predicate != argument]), len(tree.index))

    def variants(self, predicate: Tokens, argument: Tokens) -> pl.Series:
        pairs, links = pl.DataFrame({"predicate": predicate, "argument": argument}), self.links.drop_nulls("variant")
        return pairs.join(links, on=pairs.columns, how="left", maintain_order="left")["variant"]

    def phrase(self, predicate: Tokens, marked: Tokens) -> Tokens:
        """The head of the phrase that a mark stands for. A file marks what was the head in its own scheme."""
        tree, original = self.tree, self.tree.original_head
        parent = tree.head[marked]
        demoted = tree.having(R.PREPOSITION, R.COORDINATOR, R.AUXILIARY, R.COMPLEMENT, R.OBLIQUE)[marked]
        demoted &= (original[marked] != parent) & (parent != predicate) & (parent != tree.none)
        demoted &= (original[parent] == marked) | (original[original[parent]] == marked)
        # A noun can be both a copula's complement and a relative clause's antecedent.
        return np.where(demoted & (tree.head[predicate] != marked), parent, marked)

    def locate(self, predicate: Tokens, argument: Tokens) -> tuple[np.ndarray, Tokens]:
        """Each argument's kind, and its preposition or subordinator."""
        tree, clauses = self.tree, self.clauses
        pairs = pl.DataFrame({"predicate": predicate, "argument": self.referent[argument]})
        links = pairs.join(self.links, on=["predicate", "argument"], how="left", maintain_order="left")
        linked = links["slot"].is_not_null().to_numpy()
        kind = np.where(linked, OF_SLOT[links["slot"].fill_null(0).to_numpy()], self.guess(predicate, argument))
        # Whatever a copula was attached to is its complement, with or without a preposition.
        predicated = (tree.original_head[predicate] == argument) & (tree.head[argument] == predicate)
        kind[predicated] = Kind.COMPLEMENT
        marker = tree.first_child(tree.having(R.PREPOSITION, R.MARKER))[argument]
        marker = np.where(linked & (kind == Kind.OBLIQUE), links["preposition"].fill_null(0).to_numpy(), marker)

        def beside(others: Mask) -> Mask:
            having = np.zeros(len(tree.index), bool)
            having[predicate[others]] = True
            return having[predicate]

        kind[np.isin(kind, (Kind.CLAUSE, Kind.COMPLEMENT)) & beside(kind == Kind.OBJECT)] = Kind.SECOND_COMPLEMENT
        transitive = beside(np.isin(kind, (Kind.OBJECT, Kind.CLAUSE)))
        transitive |= (clauses.has_object | clauses.passive | self.nominals.transitive)[predicate]
        alone = (kind == Kind.SUBJECT) & ~transitive
        copula = beside(predicated) | tree.tagged(AUXILIARY_TAGS)[predicate]
        kind[alone] = np.where(copula, Kind.COPULA_SUBJECT, Kind.INTRANSITIVE_SUBJECT)[alone]
        return kind, np.where(np.isin(kind, MARKED_KINDS), marker, tree.none)

    def guess(self, predicate: Tokens, argument: Tokens) -> np.ndarray:
        """For an argument that no event has: a modifier, or one that the verb shares with a word further off."""
        tree, clauses = self.tree, self.clauses
        kind = np.array([OF_RELATION.get(relation, Kind.OTHER) for relation in R])[tree.relation[argument]]
        child = tree.head[argument] == predicate
        governor = tree.head[tree.climb(clauses.conjoined)[predicate]] == argument
        nominal = tree.upos.among(f"{NOMINALS} DET")[argument]
        distant = ~child & nominal & (governor | np.isin(kind, (Kind.OBJECT, Kind.RECIPIENT, Kind.SUBJECT, Kind.OTHER)))
        missing = distant | tree.having(R.SUBJECT, R.PASSIVE_SUBJECT, R.EXPLETIVE)[argument]
        follows = ~governor & (argument > predicate) & tree.having(R.OBJECT)[argument]
        infinitival = governor & clauses.infinitive[predicate] & ~clauses.has_object[predicate]
        as_object = clauses.passive[predicate] | (~child & (clauses.has_subject[predicate] | follows | infinitival))
        kind = np.where(missing, np.where(as_object, Kind.OBJECT, Kind.SUBJECT), kind)
        # In "the day that she left", nothing is done to the day.
        circumstantial = tree.lemma.among(tree.language.circumstances)[argument] & clauses.has_subject[predicate]
        kind = np.where(governor & missing & circumstantial, Kind.OBLIQUE, kind)
        # A quotation can head the verb that reports it.
        return np.where(~nominal & (governor | (child & (kind == Kind.OTHER) & tree.verb[argument])), Kind.CLAUSE, kind)

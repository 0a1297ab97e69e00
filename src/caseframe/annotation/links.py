"""Which entities of a sentence its events connect closely enough to state a fact, and by which phrase.

Most pairs in a sentence are unrelated. These are kept:

    a verb's subject with its other arguments        A bought B; B was bought by A; A lived in B
    the subject of a passive with its obliques       A was born in B
    an entity with the owner of a noun that it is    A is the capital of B; A, B's president
"""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import COMPLEMENT, OBJECT, OBLIQUE, RECIPIENT, SUBJECT, Arguments
from caseframe.annotation.events import HAPPENED
from caseframe.annotation.stance import STANCES, STATED
from caseframe.syntax.schemes import Relation as R

# spaCy's types that count and measure are no entities here. Its dates can be tails only.
NUMBERS = ["CARDINAL", "ORDINAL", "PERCENT", "QUANTITY", "MONEY", "TIME"]
DATES = ["DATE"]
# In a longer list of subjects or objects, the later ones are left out: lists multiply.
MAX_IN_SLOT = 10
NEGATED = pl.col("negated") | pl.col("denied")
EVENT = ["predicate", "variant"]


def find_links(arguments: Arguments, entities: pl.DataFrame) -> pl.DataFrame:
    """The tokens of the `head` and the `tail` of each `link`, its `stance`, and whether it is `negated`.

    `entities` has a row for each token.
    """
    linker = Linker(arguments, entities)
    found = pl.concat([linker.verbal(), linker.nominal()]).filter(pl.col("head") != pl.col("tail"))
    return found.sort(~HAPPENED, pl.all()).unique(["head", "tail"], keep="first")


def phrase(*parts: pl.Expr | str) -> pl.Expr:
    return pl.concat_str(*parts, separator=" ", ignore_nulls=True)


class Linker:
    """`links` are the arguments of the clauses. `heads` are the names that lead those."""

    def __init__(self, arguments: Arguments, entities: pl.DataFrame) -> None:
        tree = self.tree = arguments.tree
        self.words = arguments.words
        clauses = arguments.clauses
        kind = pl.col("type").str.to_uppercase()
        # "Two years" is a date to spaCy, and so is "Tuesday".
        counts = kind.is_in(NUMBERS) | (kind.is_in(DATES) & ~pl.col("name").str.contains(r"\d{3}"))
        usable, dated = entities.select(~counts, dated=kind.is_in(DATES)).fill_null(False).to_numpy().T
        self.entity = usable & ~tree.upos.among("ADJ ADV")
        self.name, self.noun = self.entity & ~dated, tree.upos.among("NOUN") & ~self.entity
        # In "the poet Keats wrote", and "her son, Tom, left", the noun stands for the name.
        self.apposed = tree.having(R.APPOSITION) & ~clauses.rejected
        apposed = tree.first_child(self.apposed & self.name)
        self.referent = np.where(self.noun & (apposed != tree.none), apposed, tree.index)

        links = arguments.links()
        links = links.filter((clauses.predicate & ~tree.having(R.ADJECTIVE))[links["predicate"].to_numpy()])
        verbs = links["predicate"].to_numpy()
        stance = pl.Series(STANCES).gather(arguments.stance[verbs])
        links = links.with_columns(stance=stance, negated=pl.col("excluded") | pl.Series(arguments.negated[verbs]))
        links = links.filter(pl.int_range(pl.len()).over("predicate", "slot") < MAX_IN_SLOT)
        predicate, argument, slot = (links[column].to_numpy() for column in ("predicate", "argument", "slot"))
        self.links = links.with_columns(entity=self.referent[argument], noun=self.noun[self.referent[argument]])
        leads = (slot == SUBJECT) | ((slot == OBJECT) & clauses.passive[predicate])
        named = self.name[self.referent[argument]]
        self.heads = self.links.filter(leads & named).select(*EVENT, head="entity", lead="slot", denied="negated")

    def word(self, tokens: pl.Series | np.ndarray) -> pl.Series:
        return self.words.spelt.gather(tokens).str.to_lowercase()

    def verbal(self) -> pl.DataFrame:
        tree, slot = self.tree, pl.col("slot")
        tails = self.links.filter(self.entity[self.links["entity"].to_numpy()])
        tails = tails.filter(slot.is_in([OBJECT, RECIPIENT, OBLIQUE, COMPLEMENT])).drop("noun")
        objects = self.links.filter(slot == OBJECT).unique(EVENT, keep="first")
        objects = objects.select(*EVENT, "noun", thing="argument")
        found = self.heads.join(tails, on=EVENT).join(objects, on=EVENT, how="left")
        passive, direct = pl.col("lead") == OBJECT, slot.is_in([OBJECT, COMPLEMENT])
        predicate = found["predicate"].to_numpy()
        found = found.filter(
            slot != pl.col("lead"),
            # "A sold B to C" says nothing of A and C alone, but "A won a medal at C" does.
            passive | direct | pl.col("noun").fill_null(True),
            # Nor does "A became king in B", "A forced B to leave" or "A said in B that...".
            (slot == COMPLEMENT) | ~tree.governs(R.COMPLEMENT, R.CLAUSE, R.OPEN_CLAUSE)[predicate],
            ~tree.upos.among("AUX")[predicate],
        )
        verb, participle = self.word(found["predicate"]), self.words.forms.gather(found["predicate"]).str.to_lowercase()
        link = phrase(
            pl.when(passive).then(phrase(pl.lit(participle), pl.lit(verb.str.extract(" (.+)")))).otherwise(verb),
            pl.when(~passive & ~direct).then(self.word(found["thing"])),
            pl.lit(self.words.prepositions(found["preposition"].to_numpy())),
        )
        return found.select("head", tail="entity", link=link, stance="stance", negated=NEGATED)

    def nominal(self) -> pl.DataFrame:
        """Through the nouns that an entity is said to be."""
        tree, name, noun = self.tree, self.name, self.noun
        predicate, argument = (self.links[column].to_numpy() for column in ("predicate", "argument"))
        said = self.links.filter(pl.col("slot") == COMPLEMENT, noun[argument] & ~tree.governs(R.OBJECT)[predicate])
        said = self.heads.join(said, on=EVENT).select("head", noun="argument", stance="stance", negated=NEGATED)
        after = np.flatnonzero(self.apposed & noun & name[tree.head])
        before = np.flatnonzero(self.referent != tree.index)
        apposed = {"head": np.append(tree.head[after], self.referent[before]), "noun": np.append(after, before)}
        owns = (tree.having(R.POSSESSOR) | (tree.preposition != tree.none)) & ~tree.having(R.CONJUNCT)
        owner = np.flatnonzero(name & noun[tree.head] & owns)
        marker = self.words.prepositions(tree.preposition[owner]).fill_null(tree.language.name_links).replace("", None)
        owned = {"noun": tree.head[owner], "tail": owner, "word": self.word(tree.head[owner]), "marker": marker}
        found = pl.concat(
            [said, pl.DataFrame(apposed).with_columns(stance=pl.lit(STANCES[STATED]), negated=False)]
        ).join(pl.DataFrame(owned), on="noun")
        return found.select("head", "tail", link=phrase("word", "marker"), stance="stance", negated="negated")

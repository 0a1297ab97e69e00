"""The tokens that can be a party to a fact: named entities, and the pronouns and nouns that may refer to one."""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import COMPLEMENT, OBJECT, OBLIQUE, SUBJECT, Arguments
from caseframe.annotation.coreference.cues import ReferenceCues
from caseframe.annotation.events import HAPPENED
from caseframe.annotation.mentions import entity_tags
from caseframe.annotation.stance import STANCES, STATED
from caseframe.io import lexicon
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens, follow

# spaCy's types that count and measure are no entities here. Its dates can be tails only.
AMOUNTS = ["PERCENT", "QUANTITY", "MONEY"]
NUMBERS = [*AMOUNTS, "CARDINAL", "ORDINAL", "TIME"]
DATES = ["DATE"]
PLACES = ("GPE", "LOC")
# In a longer list of subjects or objects, the later ones are left out: lists multiply.
MAX_IN_SLOT = 10
MAX_APPOSITIONS = 2
NEGATED = pl.col("negated") | pl.col("denied")
EVENT = ["predicate", "variant"]


def phrase(*parts: pl.Expr | str) -> pl.Expr:
    return pl.concat_str(*parts, separator=" ", ignore_nulls=True)


class Parties:
    """`entities` has a row for each token. A `party` is a `name`, or may refer to one. A `date` has a year.

    links: the arguments of the events, each with the `party` that it stands for. heads: the parties that lead those.
    described: each `noun` that a `head` is said to be, with the `stance` of that.
    """

    def __init__(self, arguments: Arguments, entities: pl.DataFrame) -> None:
        tree = self.tree = arguments.tree
        self.arguments, self.entities, cues = arguments, entities, ReferenceCues(arguments)
        self.after_comma, self.plural = np.roll(tree.form.among(","), 1)[arguments.first], cues.plural
        self.types = entities["type"].str.to_uppercase()
        # "Two years" is a date to spaCy, and so is "Tuesday".
        self.date = self.typed(*DATES) & entities["name"].str.contains(r"\d{3}").fill_null(False).to_numpy()
        self.tagged = self.types.is_not_null().to_numpy() & ~self.typed(*NUMBERS, *DATES)
        missed = cues.name & np.append(entity_tags(tree.tokens)["type"].is_null(), False)
        # A capital alone makes no name of a common word, and some of the tagger's names are fragments.
        self.common = tree.lemma.having([n for n, word in enumerate(tree.lemma.values) if lexicon.is_common(word)])
        missed &= ~self.common | tree.governs(R.NAME)
        fragment = r"^[\p{Ll}\W]+$|^[JS]r\.?$| (?:in|of|and|the)$"
        self.tagged &= ~entities["name"].str.contains(fragment).fill_null(False).to_numpy()
        missed &= ~tree.form.matches(r"[^\w.]$")
        self.name = (self.tagged | missed) & ~tree.upos.among("ADJ ADV") & ~tree.form.among(tree.language.eras)
        self.name &= ~cues.nameless
        self.noun = tree.upos.among("NOUN") & self.types.is_null().to_numpy()
        known = cues.kinds(tree.index).is_in(["pronoun", "general", "definite", "possessed"]).to_numpy()
        self.party = self.name | (known & self.types.is_null().to_numpy() & ~(self.noun & cues.plural))
        self.party |= cues.participant & cues.quoted

        links = arguments.links
        events = (arguments.clauses.predicate & ~tree.having(R.ADJECTIVE)) | arguments.nominals.event
        links = links.filter(events[links["predicate"].to_numpy()], pl.col("slot") <= COMPLEMENT)
        verbs = links["predicate"].to_numpy()
        stance = pl.Series(STANCES).gather(arguments.stance[verbs])
        links = links.with_columns(stance=stance, negated=pl.col("excluded") | pl.Series(arguments.negated[verbs]))
        self.links = links.filter(pl.int_range(pl.len()).over("predicate", "slot") < MAX_IN_SLOT)
        self.apposed = self.find_apposed()
        self.named = self.named_nouns()
        self.referent = self.named.copy()
        self.described = self.find_described()
        # In "Jaws is a film directed by Spielberg", the film is Jaws.
        stated = self.described.filter(HAPPENED).unique("noun", keep="none")
        plain = self.referent[stated["noun"].to_numpy()] == stated["noun"].to_numpy()
        self.referent[stated["noun"].to_numpy()[plain]] = stated["head"].to_numpy()[plain]
        self.links = self.links.with_columns(party=self.referent[self.links["argument"].to_numpy()])
        self.heads = self.leaders()

    def typed(self, *types: str) -> Mask:
        return self.types.is_in(types).fill_null(False).to_numpy()

    def before_name(self, names: Tokens) -> Tokens:
        """The token before the first word of each tagged name."""
        return names - self.tree.get("token", names).to_numpy() + self.entities["start"].gather(names).to_numpy()

    def word(self, tokens: pl.Series | Tokens) -> pl.Series:
        return self.arguments.words.spelt.gather(tokens).str.to_lowercase()

    def find_apposed(self) -> Mask:
        """A parser gives a list of phrases, such as those that open a speech, as a row of appositions."""
        tree = self.tree
        apposed = tree.having(R.APPOSITION) & ~self.arguments.clauses.rejected
        first = tree.climb(apposed)
        # "Mr. Weston, his son, Emma, and Harriet".
        listed = apposed & self.after_comma & self.name & (apposed & self.name[tree.head])[tree.head]
        apposed &= ~(listed | tree.parents(listed))
        return apposed & (np.bincount(first, apposed & self.after_comma)[first] <= MAX_APPOSITIONS)

    def named_nouns(self) -> Tokens:
        """A noun stands for its name in "the poet Keats", "the city of Leeds" and "its Bolt division"."""
        tree, language = self.tree, self.tree.language
        called = tree.lemma.among(language.reference.places)[tree.head] & self.typed(*PLACES)
        called &= tree.lemma.among(language.name_links)[tree.preposition]
        called |= (
            tree.lemma.among(language.divisions)[tree.head] & tree.having(R.NAME, R.OTHER) & (tree.index < tree.head)
        )
        name = tree.first_child((self.apposed | called) & self.name)
        return follow(np.where(self.noun & (name != tree.none), name, tree.index))

    def leaders(self) -> pl.DataFrame:
        """What a firm's division does, the firm does."""
        tree, (predicate, argument, slot) = self.tree, self.links.select("predicate", "argument", "slot").to_numpy().T
        owner = tree.first_child(self.owners() & self.party)[argument]
        # In "A is a city in B, located near C", the parser hangs the participle from B.
        above = tree.climb((tree.preposition != tree.none) & ~tree.verb[tree.head])[argument]
        loose = self.arguments.clauses.reduced[predicate] & tree.form.among(",")[predicate - 1]
        head = self.referent[np.where(loose & tree.having(R.COMPLEMENT)[above], above, argument)]
        head = np.where(tree.lemma.among(tree.language.divisions)[head] & (owner != tree.none), owner, head)
        # In "A was the son of B, who ruled", either may have ruled.
        nearest = tree.previous(self.name)[predicate]
        doubtful = tree.having(R.RELATIVE_CLAUSE)[predicate] & (tree.head[predicate] == argument) & self.noun[argument]
        doubtful &= (
            (nearest > argument)
            & (nearest != tree.none)
            & (nearest != head)
            & np.roll(tree.form.among(","), -1)[nearest]
        )
        # So it is in "a film directed by B starring C".
        clauses = self.arguments.clauses
        doubtful |= (
            (clauses.reduced & clauses.present)[predicate] & self.name[head] & (tree.preposition[head] != tree.none)
        )
        head = np.where(doubtful, tree.none, head)
        leads = (slot == SUBJECT) | ((slot == OBJECT) & self.arguments.clauses.passive[predicate])
        return self.links.select(*EVENT, head=head, lead="slot", denied="negated").filter(leads & self.party[head])

    def owners(self) -> Mask:
        tree = self.tree
        owns = tree.having(R.POSSESSOR) | tree.lemma.among(tree.language.name_links)[tree.preposition]
        return owns & ~tree.having(R.CONJUNCT)

    def find_described(self) -> pl.DataFrame:
        """As in "A is a poet", "A served as mayor", "A, a poet" and "the poet A"."""
        tree, columns = self.tree, self.links.select("predicate", "argument", "slot", "preposition")
        predicate, argument, slot, preposition = columns.to_numpy().T
        said = (slot == COMPLEMENT) | ((slot == OBLIQUE) & tree.form.among(tree.language.stance.as_if)[preposition])
        titled = (self.noun | (tree.kind("person") & ~self.tagged)) & ~tree.lemma.among(tree.language.labels)
        said = self.links.filter(said & titled[argument] & ~tree.governs(R.OBJECT)[predicate])
        heads = self.leaders().filter(
            (pl.col("lead") == OBJECT) | ~pl.lit(pl.Series(self.arguments.clauses.passive)).gather("predicate")
        )
        said = heads.join(said, on=EVENT).select("head", noun="argument", stance="stance", negated=NEGATED)
        listed = tree.climb(tree.having(R.CONJUNCT) & titled & titled[tree.head])
        after = np.flatnonzero(
            (self.apposed & self.name[tree.head] & (self.plural <= self.plural[tree.head]))[listed] & titled
        )
        # In "born in Wales, the son of B", the son is no place.
        after = after[~(tree.kind("person")[after] & self.typed(*PLACES)[tree.head[listed[after]]])]
        before = np.flatnonzero(self.noun & (self.named != tree.index) & titled)
        apposed = {"head": np.append(tree.head[listed[after]], self.referent[before]), "noun": np.append(after, before)}
        return pl.concat([said, pl.DataFrame(apposed).with_columns(stance=pl.lit(STANCES[STATED]), negated=False)])

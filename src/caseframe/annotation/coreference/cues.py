"""What a mention's own sentence says of what it refers to. The rest of the resolution reads these, and no tree.

kind         one of `KINDS`
referent     what its word can refer to: a key of `agreement.REFERENTS`
function     one of `FUNCTIONS`. A passive's agent is a subject.
verb         the lemma of the verb whose subject or object it is
listed       whether it is in a list. embedded: whether its clause is under another.
quotation    the number of its quotation within the sentence's chunk, or 0 in narration

The `POINTERS` lead to other mentions, by the number of rows between. Zero leads nowhere.

same         what the sentence equates it with: by an apposition, a copula, a reflexive, or as *I* or *you*
subject      that of its clause. above: that of the clause over that one.
owned        the noun that it depends on. owner: its possessor.
speaker, addressee     those of its quotation
"""

import numpy as np
import polars as pl

from caseframe.annotation.arguments import Arguments
from caseframe.annotation.coreference.spelling import COURTESIES
from caseframe.annotation.stance import STATED
from caseframe.io import lexicon
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens

# A `participant` is *I* or *you*. A mention that is only `tagged` is a part of a name, or an adjective.
# A `general` noun may mean any name of its sort. A `described` one is known by what follows it: "the king of Spain".
KINDS = "other tagged name pronoun reflexive participant general definite described possessed indefinite".split()
FUNCTIONS = "other subject patient object possessor oblique modifier place vocative speaker".split()
POINTERS = ("same", "subject", "above", "owned", "owner", "speaker", "addressee")
CUE_TYPES = {"kind": pl.Enum(KINDS), "function": pl.Enum(FUNCTIONS), "referent": pl.String, "verb": pl.String}
CUE_TYPES |= dict.fromkeys(("listed", "embedded", "article"), pl.Boolean)
CUE_TYPES |= dict.fromkeys(("quotation", *POINTERS), pl.Int32)


def first_that_holds(names: list[str], rows: Tokens, **masks: Mask) -> pl.Series:
    codes = np.select(
        [mask[rows] for mask in masks.values()], [names.index(name) for name in masks], names.index("other")
    )
    return pl.Series(names, dtype=pl.Enum(names)).gather(codes)


class ReferenceCues:
    """Every array has a value for each token."""

    def __init__(self, arguments: Arguments) -> None:
        tree = self.tree = arguments.tree
        self.arguments, self.quoted, self.words = arguments, arguments.quotations.quoted, tree.language.reference
        self.name = tree.upos.among("PROPN") & (arguments.words.names == tree.index) & ~tree.kind("time")
        number = tree.upos.among("NUM")
        dated = (tree.preposition != tree.none) | np.roll(number, 1) | np.roll(number, -1)
        self.name &= ~(tree.lemma.among(self.words.months) & dated & ~tree.governs(R.NAME))
        # "Nay, sir," said I.
        self.nameless = tree.form.among(" ".join([*COURTESIES, self.words.interjections])) & ~tree.governs(R.NAME)
        self.name &= ~self.nameless
        self.noun = tree.upos.among("NOUN")
        self.plural = tree.xpos.among("NNS NNPS") | tree.feats.matches(r"\bNumber=Plur")
        self.pronouns = self.find_pronouns()
        self.third = np.any([self.pronouns[name] for name in ("masculine", "feminine", "neuter", "plural")], axis=0)
        self.reflexive = self.third & (tree.form.among(self.words.reflexives) | tree.feats.matches("Reflex=Yes"))
        self.participant = self.pronouns["speaker"] | self.pronouns["addressee"]
        nominal = tree.having(R.CONJUNCT) & ~tree.verb[tree.head]
        self.leader = tree.climb(nominal)
        self.listed = nominal | tree.parents(nominal)
        # In "Mary saw her fall", the pronoun is an object as well.
        self.raised = (
            tree.form.among(self.words.objective) & tree.having(R.SUBJECT) & ~tree.having(R.ADVERBIAL_CLAUSE)[tree.head]
        )
        self.verb = tree.climb(~arguments.clauses.predicate & (tree.head != tree.none))
        self.verb[self.raised] = self.verb[tree.head[tree.head[self.raised]]]
        before, after = np.roll(tree.upos.among("PUNCT") | tree.ends, 1), tree.form.among(", . ! ? ; —")
        self.set_off = before[arguments.first] & np.roll(after, -1)[arguments.last]
        self.vocative = self.quoted & self.set_off & self.name & ~self.listed & (tree.preposition == tree.none)
        self.vocative &= ~tree.having(R.SUBJECT, R.PASSIVE_SUBJECT)
        self.vocative &= ~(tree.having(R.APPOSITION) & self.name[tree.head])

    def find_pronouns(self) -> dict[str, Mask]:
        tree, sorts = self.tree, ("masculine", "feminine", "neuter", "plural", "speaker", "addressee")
        word = tree.upos.among("PRON DET")
        if self.words.masculine:
            return {name: word & tree.form.among(getattr(self.words, name)) for name in sorts}
        word &= tree.feats.matches("PronType=Prs|Person=") & ~tree.feats.matches("Reflex=Yes")
        owning = tree.feats.matches("Poss=Yes")

        def has(feature: str, value: str) -> Mask:
            """A possessive agrees with what is owned, unless its owner's features are given too."""
            owner = tree.feats.matches(rf"\b{feature}\[psor\]=[\w,]*{value}")
            return word & np.where(owning, owner, tree.feats.matches(rf"\b{feature}={value}\b"))

        first, second, third = (word & tree.feats.matches(f"Person={n}") for n in (1, 2, 3))
        plural = has("Number", "Plur")
        genders = (third & has("Gender", gender) & ~plural for gender in ("Masc", "Fem", "Neut"))
        return dict(
            zip(sorts, (*genders, third & plural, first & has("Number", "Sing"), second & ~plural), strict=True)
        )

    def pleonastic(self) -> Mask:
        """The *it* of *it seems*, *it is hard to say*, *it was Ann who* and *made it clear that*."""
        tree, clauses = self.tree, (R.CLAUSE, R.OPEN_CLAUSE)
        complement = tree.having(R.COMPLEMENT)
        extraposing = tree.governs(*clauses) & (tree.upos.among("AUX") | tree.governs(R.COMPLEMENT, R.PASSIVE_SUBJECT))
        extraposing |= tree.parents(complement & (tree.governs(*clauses, R.RELATIVE_CLAUSE) | tree.kind("time")))
        extraposing |= tree.lemma.among(self.words.impersonal) | (tree.having(R.CLAUSE) & tree.upos.among("ADJ"))
        empty = tree.having(R.SUBJECT, R.PASSIVE_SUBJECT) & extraposing[tree.head] & tree.language.lexicon
        return (self.pronouns["neuter"] & empty) | tree.having(R.EXPLETIVE)

    def kinds(self, rows: Tokens) -> pl.Series:
        tree, words = self.tree, self.words
        known = tree.having(R.DETERMINER) & (tree.lemma.among(words.definite) | tree.feats.matches("Definite=Def"))
        definite = self.noun & tree.parents(known)
        narrowing = tree.having(R.RELATIVE_CLAUSE, R.NOUN_CLAUSE) | tree.lemma.among(words.another)
        narrowing |= tree.lemma.among(tree.language.name_links)[tree.preposition] | self.name
        general = tree.lemma.among(f"{words.people} {words.organisations} {words.places}") & ~self.plural
        return first_that_holds(
            KINDS,
            rows,
            name=self.name,
            reflexive=self.reflexive,
            pronoun=self.third & ~self.pleonastic(),
            participant=self.participant,
            possessed=self.noun & tree.governs(R.POSSESSOR),
            described=definite & tree.parents(narrowing),
            general=definite & general,
            definite=definite,
            indefinite=self.noun,
        )

    def referents(self, rows: Tokens) -> pl.Series:
        tree, words = self.tree, self.words
        found = pl.repeat("thing" if tree.language.lexicon else "anything", len(rows), eager=True)
        if tree.language.lexicon:
            nouns = lexicon.table("noun_referents")
            lemmas = tree.lemma.values.replace_strict(nouns["noun"], nouns["referent"], default="thing")
            found = lemmas.gather(tree.lemma.codes[rows])
        rules = {name: tree.feats.matches(rf"\bGender={name[:3].title()}") for name in ("masculine", "feminine")}
        rules |= {"neuter": tree.feats.matches(r"\bGender=Neut")}
        rules |= {"group": tree.lemma.among(words.organisations), "place": tree.lemma.among(words.places)}
        for name, mask in (*rules.items(), ("plural", self.plural), *self.pronouns.items()):
            found = found.scatter(np.flatnonzero(mask[rows]), name)
        return found

    def functions(self, rows: Tokens) -> pl.Series:
        tree, leader, arguments = self.tree, self.leader, self.arguments
        speaker = np.zeros_like(self.name)
        speaker[arguments.doer[arguments.quotations.verb]] = True
        subject = tree.having(R.SUBJECT, R.PASSIVE_SUBJECT) & ~self.raised
        return first_that_holds(
            FUNCTIONS,
            rows,
            speaker=speaker,
            vocative=self.vocative,
            patient=(subject & arguments.clauses.passive[tree.head])[leader],
            subject=(subject | tree.having(R.AGENT))[leader],
            object=tree.having(R.OBJECT, R.RECIPIENT)[leader] | self.raised,
            possessor=(tree.having(R.POSSESSOR) | tree.feats.matches("Poss=Yes"))[leader],
            place=tree.lemma.among(self.words.inside)[tree.preposition[leader]],
            oblique=tree.having(R.OBLIQUE)[leader],
            modifier=((tree.preposition != tree.none) | tree.having(R.NAME))[leader],
        )

    def participants(self) -> tuple[Tokens, Tokens]:
        """The speaker of each quotation, and whom it is said to, names, or answers."""
        tree, quotations, none = self.tree, self.arguments.quotations, self.tree.none
        speaker = self.arguments.doer[quotations.verb]
        hearer = tree.having(R.OBJECT, R.RECIPIENT) | (tree.having(R.OBLIQUE) & tree.form.among("to")[tree.preposition])
        told = tree.first_child(hearer & tree.animate & ~self.quoted & ~self.reflexive)[quotations.verb]
        before, after = tree.previous(self.vocative), tree.following(self.vocative)
        called = np.where(quotations.number[before] == quotations.number, before, none)
        sentence = np.cumsum(tree.starts)
        later = (quotations.number[after] == quotations.number) & ((called == none) | (sentence[after] == sentence))
        called = np.where(later & (after != none), after, called)
        return speaker, np.where(self.quoted, np.where(called != none, called, told), none)

    def equated(self, subject: Tokens, speaker: Tokens, addressee: Tokens) -> Tokens:
        """A noun leads to its name or its subject. A name leads only to another, which it abbreviates."""
        tree, arguments, none, head = self.tree, self.arguments, self.tree.none, self.tree.head
        single = ~self.listed & ~self.plural
        apposed = tree.having(R.APPOSITION) & ~arguments.clauses.rejected & single & single[head] & ~self.vocative
        titled = tree.having(R.OTHER, R.NAME) & (head == tree.index - 1) & (not tree.language.lexicon)  # "Herr Müller"
        named = tree.first_child((apposed | titled) & self.name)
        # "Keats was a poet" and "she became queen", but not "Keats was no poet" or "he may be a spy".
        linking = tree.lemma.among(tree.language.copulas) & (arguments.stance == STATED) & ~arguments.negated
        said = tree.having(R.COMPLEMENT) & linking[head] & ~tree.cleft[head] & ~self.plural & ~self.listed[subject]
        called = tree.first_child(said & self.name & ~self.listed)[head]
        bracketed = np.roll(tree.form.among("( < :"), 1) & np.roll(tree.form.among(") > ;"), -1)
        ticker = self.name & bracketed & tree.form.matches(r"^\p{L}{1,5}(\.\p{L}{1,2})?$")
        bracket = tree.previous(tree.form.among("( < ) >") | tree.starts)
        ticker &= tree.form.among("( <")[bracket]
        rules = [
            (self.pronouns["speaker"] & self.quoted, speaker),
            (self.pronouns["addressee"], addressee),
            (self.reflexive, np.where(tree.having(R.APPOSITION), head, subject)),
            (ticker, arguments.words.names[np.roll(tree.index, 1)[bracket]]),
            (self.noun & (named != none), named),
            (self.noun & apposed & self.name[head], head),
            (self.noun & said, subject),
            ((self.noun | self.third) & tree.having(R.SUBJECT) & single, called),
        ]
        return np.select([mask for mask, _ in rules], [target for _, target in rules], none)

    def columns(self, rows: Tokens, referring: Mask) -> dict[str, pl.Series]:
        """Rows that are not `referring` are a tagger's entities, and no pointer leads to one."""
        tree, arguments = self.tree, self.arguments
        subjects = arguments.referent[arguments.fillers.subject]
        subject, (speaker, addressee) = subjects[self.verb], self.participants()
        higher = self.verb[tree.head[self.verb]]
        owned = np.where(tree.verb[tree.head], tree.none, tree.head)
        owner, same = tree.first_child(tree.having(R.POSSESSOR)), self.equated(subject, speaker, addressee)
        pointers = same, subject, subjects[higher], owned, owner, speaker, addressee
        row_of = np.full(tree.none + 1, -1)
        own = np.arange(len(rows))
        row_of[rows] = np.where(referring[rows], own, -1)
        steps = [np.where(target < 0, 0, target - own) for target in (row_of[p[rows]] for p in pointers)]
        core = tree.having(R.SUBJECT, R.PASSIVE_SUBJECT, R.OBJECT)[rows] & tree.verb[tree.head[rows]]
        return {
            "kind": self.kinds(rows).scatter(np.flatnonzero(~referring[rows]), "tagged"),
            "referent": self.referents(rows),
            "function": self.functions(rows),
            "verb": arguments.words.lemmas.gather(np.where(core, tree.head[rows], tree.none)),
            "listed": pl.Series(self.listed[rows]),
            "embedded": pl.Series(((higher != tree.none) & ~arguments.clauses.conjoined[self.verb])[rows]),
            "article": pl.Series(tree.governs(R.DETERMINER)[rows]),
            "quotation": pl.Series((arguments.quotations.number * self.quoted)[rows]),
            **{name: pl.Series(step) for name, step in zip(POINTERS, steps, strict=True)},
        }

"""Finding each predicate's arguments, with voice, control, relative clauses and coordination undone."""

import numpy as np
import polars as pl

from caseframe.annotation import lists
from caseframe.annotation.attribution import find_quotations, find_sources
from caseframe.annotation.clauses import Clauses
from caseframe.annotation.nominals import Nominals
from caseframe.annotation.repairs import repair
from caseframe.annotation.stance import Stances
from caseframe.io import lexicon
from caseframe.syntax.schemes import NOMINALS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens, Tree, follow
from caseframe.syntax.words import Words

SLOTS = ("subject", "object", "recipient", "oblique", "clause", "complement", "adjective")
SUBJECT, OBJECT, RECIPIENT, OBLIQUE, CLAUSE, COMPLEMENT, ADJECTIVE = range(len(SLOTS))


class Arguments:
    """Most attributes give a token for each predicate, or `tree.none`. Every table of the annotation reads `links`."""

    def __init__(self, tree: Tree) -> None:
        repair(tree)
        self.tree, self.clauses, self.words = tree, Clauses(tree), Words(tree)
        self.circumstance = tree.lemma.among(tree.language.circumstances)
        self.preposition = tree.preposition.copy()
        self.refine_relations()
        self.subject = tree.first_child(tree.having(R.SUBJECT, R.PASSIVE_SUBJECT))
        self.gaps = lists.cut_gaps(self.clauses, self.subject)
        self.object = tree.first_child(tree.having(R.OBJECT))
        self.agent = tree.first_child(tree.having(R.AGENT))
        self.referent = tree.index.copy()
        self.resolve_relative_clauses()
        self.resolve_partitives()
        self.object, self.agent = self.shared(self.object), self.shared(self.agent)
        self.inherit_subjects()
        doer = self.referent[np.where(self.clauses.passive, self.agent, self.subject)]
        self.nominals = Nominals(self.clauses, doer)
        quoted, paragraph = find_quotations(tree)
        self.stance = Stances(self.clauses, self.nominals.event, quoted).stance
        self.negated = self.clauses.negated | (self.nominals.supported & self.clauses.negated[tree.head])
        self.source = find_sources(self.clauses, doer, quoted, paragraph)
        self.first_links = self.find_first_links()
        self.all_links: pl.DataFrame | None = None  # Lists multiply, so these wait until they have been counted.

    def refine_relations(self) -> None:
        """Settle the relations that the label alone leaves open."""
        tree, clauses, language = self.tree, self.clauses, self.tree.language
        relation, head = tree.relation, tree.head
        oblique = tree.having(R.OBLIQUE)
        relation[oblique & clauses.predicate] = R.ADVERBIAL_CLAUSE
        relation[oblique & (self.preposition == tree.none) & tree.feats.matches("Case=Dat")] = R.RECIPIENT
        # "By ten percent", "by Friday" and "by train" name no agent.
        counted = tree.governs(R.DETERMINER, R.POSSESSOR) & ~tree.lemma.among("% percent margin factor amount")
        means = tree.lemma.among(language.means) & ~counted & ~tree.xpos.among("NNS")
        amount = (tree.upos.among("NUM SYM") | tree.kind("quantity")) & ~tree.parents(self.parts())
        no_agent = self.circumstance | means | amount | tree.kind("time") | tree.lemma.among("point deadline")
        relation[tree.having(R.AGENT) & no_agent & tree.is_automatic] = R.OBLIQUE
        by = tree.lemma.among(language.agent_prepositions)[self.preposition] & ~no_agent
        agentless = clauses.passive & ~tree.governs(R.AGENT)
        oblique |= tree.having(R.OBJECT) & clauses.passive[head]  # Spanish has "por Juan" as one.
        restricted = tree.parents(tree.lemma.among(language.restrictives)) & ~clauses.has_subject
        relation[tree.having(R.CLAUSE) & restricted & tree.upos.among(NOMINALS)] = R.OBJECT
        relation[oblique & by & agentless[head] & tree.upos.among("NOUN PROPN PRON DET")] = R.AGENT
        # "Clara's selling the farm".
        relation[tree.having(R.POSSESSOR) & (clauses.predicate & clauses.present & ~clauses.has_subject)[head]] = (
            R.SUBJECT
        )
        existential = tree.governs(R.EXPLETIVE) & ~clauses.has_subject
        relation[tree.having(R.COMPLEMENT) & existential[head] & tree.upos.among(NOMINALS)] = R.SUBJECT
        # In "let me know" and "made it easy", the parser gives the first verb no object.
        small = tree.having(R.CLAUSE) & tree.lemma.among(language.small_clauses)[head] & ~clauses.has_object[head]
        small &= (clauses.infinitive | clauses.present | ~tree.verb) & ~clauses.has_auxiliary & ~clauses.has_marker
        raised = tree.having(R.SUBJECT) & small[head] & tree.is_automatic
        relation[head[raised]] = np.where(tree.verb[head[raised]], R.OPEN_CLAUSE, R.COMPLEMENT)
        head[raised], relation[raised] = head[head[raised]], R.OBJECT
        open_infinitive = clauses.infinitive & ~clauses.has_subject & (clauses.modal == tree.none)
        misplaced = open_infinitive & clauses.predicate & tree.having(R.OBJECT, R.RECIPIENT)[head]
        misplaced &= tree.lemma.among(language.object_control)[head[head]]
        head[misplaced] = head[head[misplaced]]
        relation[misplaced | (tree.having(R.CLAUSE) & open_infinitive)] = R.OPEN_CLAUSE

    def parts(self) -> Mask:
        """*Students* in *a number of students*, but not in *the number of students*."""
        tree, language = self.tree, self.tree.language
        measured = tree.lemma.among(language.measures) & ~tree.parents(tree.lemma.among("a an"))
        measured &= ~tree.xpos.among("NNS") | tree.governs(R.DETERMINER)
        quantifier = (tree.lemma.among(language.quantifiers) | tree.upos.among("NUM")) & ~measured
        quantifier &= ~tree.form.matches(r"^\d{4}$|\d(st|nd|rd|th)$") & ~tree.governs(R.POSSESSOR)
        of = tree.lemma.among(language.name_links)[tree.preposition] & (tree.preposition == tree.head + 1)
        return of & quantifier[tree.head] & tree.upos.among("NOUN PROPN PRON") & ~tree.kind("time")

    def resolve_partitives(self) -> None:
        """The noun stands in the place of its quantifier, and heads that one's list."""
        tree = self.tree
        inner = tree.first_child(self.parts())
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
        clear = ~to_infinitive | clauses.has_object | clauses.passive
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
        controlled = lacking & tree.having(R.OPEN_CLAUSE) & ~tree.caused
        by_object = controlled & (controller != tree.none) & ~keeps_subject[head] & ~clauses.passive[head]
        self.subject[by_object] = controller[by_object]
        adjunct = tree.having(R.ADVERBIAL_CLAUSE) & ~clauses.finite & ~clauses.untagged & (clauses.modal == tree.none)
        adjunct &= ~clauses.passive[head] | clauses.passive  # In "is made by heating", the maker heats.
        adjunct &= ~(clauses.infinitive & tree.upos.among("AUX")[head] & tree.governs(R.COMPLEMENT)[head])
        # "Jailed the clerk for forging", and "was jailed for forging". The parser may hang the gerund from the clerk.
        gerund = lacking & clauses.present & (tree.preposition != tree.none)
        verb = np.where(tree.having(R.OBJECT)[head], head[head], head)
        judged = tree.lemma.among(tree.language.judging)[verb] & tree.lemma.among("for of with on")[tree.preposition]
        judged = (
            gerund & (judged | tree.lemma.among(tree.language.directing)[tree.preposition]) & clauses.predicate[verb]
        )
        target = np.where(clauses.passive, self.subject, self.object)[verb]
        judged &= (target != tree.none) & (tree.animate[target] | ~tree.lemma.among("pay")[verb])
        self.subject[judged] = target[judged]
        # "Her attempt to leave", and "she made an attempt to leave".
        of_noun = (
            lacking
            & tree.having(R.NOUN_CLAUSE)
            & clauses.infinitive
            & tree.lemma.among(tree.language.control_nouns)[head]
        )
        owner = tree.first_child(tree.having(R.POSSESSOR))[head]
        holder = np.where(
            tree.having(R.OBJECT)[head] & tree.lemma.among(tree.language.light_verbs)[verb],
            self.subject[verb],
            tree.none,
        )
        self.subject[of_noun] = np.where(owner != tree.none, owner, holder)[of_noun]
        # With any other verb, either of two persons may be meant.
        doubtful = gerund & tree.lemma.among("for")[tree.preposition] & tree.animate[self.object[head]]
        upward = lacking & (clauses.conjoined | (adjunct & ~judged & ~doubtful) | (controlled & ~by_object))
        # "Is determined to win", but not "is easy to please" or "it is wise to go".
        eager = (
            tree.upos.among("ADJ") & ~tree.lemma.among(tree.language.tough) & ~tree.cleft[head] & tree.language.lexicon
        )
        self.subject = self.subject[tree.climb(upward | ((keeps_subject | eager) & tree.having(R.COMPLEMENT)))]

    def addresses(self) -> Mask:
        """In "told Bob that he left", the clause is what is told, and Bob is the recipient.

        A parser hangs many a loose clause from the wrong verb, so a list of verbs is trusted where there is one.
        """
        tree, clause = self.tree, self.tree.having(R.CLAUSE)
        if tree.language.addressing:
            return tree.parents(clause) & tree.lemma.among(tree.language.addressing) & ~tree.governs(R.RECIPIENT)
        return tree.parents(clause & (tree.index > tree.head)) & ~tree.governs(R.RECIPIENT)

    def links(self) -> pl.DataFrame:
        """A row for each argument: the tokens of its predicate, itself and its preposition, and its slot.

        An argument that is `excluded` is one that the sentence rejects. For `variant`, see `lists`.
        """
        if self.all_links is None:  # In Python 3.11, `cached_property` would make all threads share one lock.
            preposition = pl.when(pl.col("slot") == OBLIQUE).then("preposition").otherwise(self.tree.none)
            later = lists.conjuncts(self.first_links, self.clauses, self.preposition, self.referent)
            links = lists.paired(pl.concat([self.first_links, later]), self.clauses)
            links = pl.concat([links, self.gapped_links(links)]).with_columns(preposition=preposition)
            self.all_links = links.drop("list").sort("predicate", "variant", "slot", "argument")
        return self.all_links

    def count_links(self) -> np.ndarray:
        """For each token, at most how many `links` it has as a predicate, without making them."""
        links, listed = self.first_links, np.bincount(self.tree.climb(lists.later_conjuncts(self.clauses)))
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
        model, subject, remnant = self.gaps
        if not len(model):
            return links.clear()
        verbs = self.tree.head[model]
        gaps = pl.DataFrame({"predicate": np.tile(verbs, 2), "list": np.append(self.subject[verbs], model)})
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
        kind = np.where(tree.having(R.ADJECTIVE)[tokens], 2, 0)
        kind[nominal], kind[~verbal] = 1, 3
        return self.words.spelt.gather(tokens).scatter(nominal, verbs), pl.Series(["VERB", "NOUN", "ADJ", None])[kind]

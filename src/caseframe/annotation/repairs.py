"""Mending what a parser gets wrong in the same way each time. Each repair changes the tree in place."""

import numpy as np

from caseframe.syntax.schemes import AUXILIARIES, SUBJECTS
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tree

# A verb that has an object this often is passive in a headline that gives it none.
MIN_TRANSITIVITY = 0.75
# Beside a full stop, or with nothing but its subject, it must be this sure.
MIN_TRANSITIVITY_IN_PROSE = 0.9
MAX_INVERTING_TRANSITIVITY = 0.4


def repair(tree: Tree) -> None:
    """These are for spaCy's English. A treebank's trees are taken as they are."""
    if tree.is_automatic:
        for mend in (
            *(contracted_perfects, inverted_speakers, inverted_subjects, vocatives),
            *(headline_passives, passive_questions, provisos, clefts),
        ):
            mend(tree)


def contracted_perfects(tree: Tree) -> None:
    """*She's bought a horse* and *he's gone* are not passive, and in *she'd bought* there is no modal."""
    active = tree.governs(R.OBJECT) | tree.lemma.among(tree.language.intransitives)
    perfect = tree.form.among("'s ’s") & tree.having(R.PASSIVE_AUXILIARY) & active[tree.head]
    perfect &= ~tree.governs(R.AGENT)[tree.head]
    tree.relation[tree.having(R.PASSIVE_SUBJECT) & tree.parents(perfect)[tree.head]] = R.SUBJECT
    tree.relation[perfect] = R.AUXILIARY
    had = tree.form.among("'d ’d") & tree.having(R.AUXILIARY)
    had &= tree.xpos.among("VBN VBD")[tree.following(tree.verb)]
    tree.not_modal |= had


def inverted_speakers(tree: Tree) -> None:
    """In *“Stop!” cried the captain*, the captain is the subject, and nothing in the quotation is."""
    after_quotation = np.roll(tree.xpos.among("''") | tree.form.among("\" ” ’ ' ! ?"), 1)
    after_quotation |= np.roll(tree.form.among(","), 1) & np.roll(tree.form.among("\" ” ’ '"), 2)
    verbs = after_quotation & tree.verb & tree.lemma.among(tree.language.speaking) & tree.xpos.among("VBD VBN VBZ")
    if not verbs.any():
        return
    nominal = tree.upos.among("NOUN PROPN PRON") & ~tree.having(R.NAME, R.POSSESSOR) & (tree.preposition == tree.none)
    speaker = tree.first_child(nominal & verbs[tree.head] & (tree.index > tree.head))
    verbs &= (speaker != tree.none) & (speaker < tree.following(tree.upos.among("PUNCT") & ~tree.form.among("-")))
    # In *the sign “Stop” warned the driver*, the subject stands before the quotation.
    opening = tree.previous(tree.xpos.among("``"))[tree.head]
    verbs &= ~tree.parents(tree.having(*SUBJECTS) & (tree.index < opening) & (opening != tree.none))
    tree.relation[tree.having(*SUBJECTS) & verbs[tree.head] & (tree.index < tree.head)] = R.OTHER
    tree.relation[speaker[verbs]] = R.SUBJECT
    tree.relation[verbs] = R.PARATAXIS


def inverted_subjects(tree: Tree) -> None:
    """In *there stood a house* and *in the corner sat a man*, what follows the verb is no object."""
    placed = tree.parents(tree.having(R.OBLIQUE) & (tree.index < tree.head) & (tree.preposition != tree.none))
    placed &= (tree.head == tree.none) & tree.xpos.among("VBD VBZ") & (tree.transitivity < MAX_INVERTING_TRANSITIVITY)
    verbs = (placed | tree.governs(R.EXPLETIVE)) & tree.upos.among("VERB") & ~tree.governs(*SUBJECTS)
    following = tree.having(R.OBJECT, R.COMPLEMENT) & tree.upos.among("NOUN PROPN") & (tree.index > tree.head)
    subject = tree.first_child(following & verbs[tree.head])
    tree.relation[subject[subject != tree.none]] = R.SUBJECT


def vocatives(tree: Tree) -> None:
    """In *Charles, tell Ann* and *My dear Mrs Smith, his wife has left*, the name is no subject."""
    name = tree.xpos.among("NNP") & tree.having(*SUBJECTS) & np.roll(tree.form.among(","), -1)
    bare = tree.xpos.among("VB VBP") & ~tree.governs(*AUXILIARIES) & ~tree.upos.among("AUX")
    told = name & bare[tree.head] & (tree.head == tree.following(~tree.upos.among("PUNCT ADV INTJ")))
    tree.relation[told] = R.OTHER
    tree.commanded |= tree.parents(told)
    dear = name & tree.parents(tree.form.among(tree.language.endearments))
    apposed = tree.first_child(tree.having(R.APPOSITION) & dear[tree.head])
    names = np.flatnonzero(apposed != tree.none)
    tree.head[apposed[names]], tree.relation[apposed[names]] = tree.head[names], tree.relation[names]
    tree.relation[names] = R.OTHER


def headline_passives(tree: Tree) -> None:
    """*Woman robbed at bus stop*: a headline leaves out *was*, and its articles and full stop too."""
    bare = tree.xpos.among("VBD VBN") & tree.verb & (tree.head == tree.none)
    bare &= ~tree.governs(*AUXILIARIES, R.OBJECT, R.CLAUSE, R.OPEN_CLAUSE)
    bare &= ~tree.parents(tree.having(R.CONJUNCT) & tree.governs(R.OBJECT))
    subject = tree.first_child(tree.having(R.SUBJECT))
    if not (bare := bare & tree.upos.among("NOUN PROPN")[subject] & (subject < tree.index)).any():
        return
    terse = ~tree.in_sentence(tree.lemma.among(tree.language.articles) | tree.form.among('" “ ”'))
    unstopped = ~tree.in_sentence(tree.form.among(". ! ? ; :"))
    lone_noun: Mask = tree.xpos.among("NN")[subject] & ~tree.governs(R.DETERMINER, R.POSSESSOR)[subject]
    placed = unstopped & tree.governs(R.OBLIQUE, R.AGENT, R.ADVERBIAL_CLAUSE, R.COMPLEMENT)
    sure = tree.transitivity >= np.where(placed, MIN_TRANSITIVITY, MIN_TRANSITIVITY_IN_PROSE)
    headline = bare & np.where(unstopped, terse | (tree.transitivity >= MIN_TRANSITIVITY_IN_PROSE), terse & lone_noun)
    tree.relation[subject[headline & sure]] = R.PASSIVE_SUBJECT
    # *Man drowned in river* may be either, so the man gets no row.
    doubtful = headline & ~sure & terse & lone_noun & placed & (tree.transitivity >= 0.5)
    tree.relation[subject[doubtful]] = R.OTHER


def passive_questions(tree: Tree) -> None:
    """In *was Peter born in Dublin?*, the parser may take *born* to describe Peter."""
    empty = tree.upos.among("AUX") & ~tree.governs(R.COMPLEMENT, R.OBLIQUE, R.EXPLETIVE, R.CLAUSE)
    subject = tree.having(R.SUBJECT) & empty[tree.head] & (tree.index > tree.head)
    verbs = np.flatnonzero(tree.having(R.NOUN_CLAUSE) & tree.xpos.among("VBN") & subject[tree.head])
    subjects = tree.head[verbs]
    auxiliaries = tree.head[subjects]
    tree.head[verbs], tree.relation[verbs] = tree.head[auxiliaries], tree.relation[auxiliaries]
    tree.head[subjects], tree.relation[subjects] = verbs, R.PASSIVE_SUBJECT
    tree.head[auxiliaries], tree.relation[auxiliaries] = verbs, R.PASSIVE_AUXILIARY


def provisos(tree: Tree) -> None:
    """In *provided that it rains*, the participle is a subordinator."""
    words = tree.form.among(tree.language.stance.conditions) & tree.having(R.OBLIQUE, R.ADVERBIAL_CLAUSE)
    clause = tree.first_child(tree.having(R.CLAUSE))
    found = np.flatnonzero(words & tree.verb & (clause != tree.none) & ~tree.governs(*SUBJECTS, *AUXILIARIES))
    tree.head[clause[found]], tree.relation[clause[found]] = tree.head[found], R.ADVERBIAL_CLAUSE
    tree.head[found], tree.relation[found] = clause[found], R.MARKER


def clefts(tree: Tree) -> None:
    """In *it was Tom who left*, the clause belongs to Tom."""
    focus = tree.first_child(tree.having(R.COMPLEMENT) & tree.upos.among("NOUN PROPN PRON"))[tree.head]
    clause = tree.having(R.CLAUSE, R.ADVERBIAL_CLAUSE, R.RELATIVE_CLAUSE) & tree.cleft[tree.head] & (focus < tree.index)
    clause &= tree.parents(tree.xpos.among("WP WDT") & tree.lemma.among(tree.language.relatives))
    tree.head[clause], tree.relation[clause] = focus[clause], R.RELATIVE_CLAUSE

"""The stance that a clause's own words give it: a question, a command, a consequence or a modal."""

import numpy as np

from caseframe.annotation.stance import ASKED, CONDITIONAL, DENIED, POSSIBLE, REQUESTED, Cues, Rules
from caseframe.syntax.schemes import AUXILIARIES
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens


def mood_rules(cues: Cues) -> Rules:
    tree, words = cues.tree, cues.words
    main = tree.climb(cues.clauses.conjoined)
    # A parser may hang a whole sentence from the next one, or from the verb that quotes it.
    free = ((tree.head == tree.none) | tree.having(R.PARATAXIS, R.CLAUSE, R.OTHER))[main]
    narrating = ~cues.quoted & tree.parents(cues.quoted) & tree.lemma.among(tree.language.speaking)
    condition = cues.condition & tree.having(R.ADVERBIAL_CLAUSE) & ~cues.marked(f"{words.as_if} {words.even_if}")
    return [
        (questions(cues, main, free) & (cues.inverted | ~narrating), ASKED),
        (commands(cues, main, free), REQUESTED),
        (tree.parents(condition) & ~tree.lemma.among(words.asking) & ~narrating, CONDITIONAL),
        (cues.modified(words.nearly) & ~cues.copula & cues.past, DENIED),
        (modals(cues) | cues.modified(words.hedges), POSSIBLE),
    ]


def questions(cues: Cues, main: Tokens, free: Mask) -> Mask:
    tree, clauses, independent = cues.tree, cues.clauses, ~cues.tree.having(R.CLAUSE)
    # A question ends at its mark, which a quotation may have in the middle of a sentence.
    stop = tree.following(tree.form.matches("^[.!?;:？。]+$") | tree.starts)
    questioned = (tree.form.matches("[?？]") & ~tree.starts)[stop]
    # A statement may run on into a question, so one in plain order must reach the mark.
    reaches = tree.following(tree.form.among(", - -- — ...") | (clauses.predicate & cues.tensed)) > stop
    question_word = tree.parents(tree.xpos.matches("^W") & (tree.index < tree.head))
    asked = questioned & free & (cues.inverted | (independent & (question_word | reaches | (not tree.is_automatic))))
    # Of "He left, didn't he?", only the tag asks.
    tag = cues.inverted & cues.copula & np.roll(tree.form.among(","), 1) & (stop <= tree.index + 3)
    return (asked | (asked[main] & ~clauses.has_subject)) & (tag | ~tree.in_sentence(tag))


def commands(cues: Cues, main: Tokens, free: Mask) -> Mask:
    tree, clauses = cues.tree, cues.clauses
    supported = tree.lemma.among(cues.words.support)[cues.auxiliary] & ~cues.past
    opens = ~clauses.has_subject & ~clauses.has_marker & (~tree.having(R.CLAUSE) | (tree.index < tree.head))
    bare = tree.xpos.among("VB") & (supported | ~clauses.has_auxiliary) & ~clauses.has_subject & ~cues.modal
    found = bare & free & opens[main]
    # The tagger takes "Took it back" for a command too.
    forms, lemmas = (tree.get(name, np.flatnonzero(found)).str.to_lowercase() for name in ("form", "lemma"))
    found[found] = (forms == lemmas).to_numpy()
    return found | tree.commanded | tree.feats.matches("Mood=Imp")


def modals(cues: Cues) -> Mask:
    """*May buy*, *will buy* and *wird kaufen*, but neither *could see* nor *would like*."""
    tree, clauses, words = cues.tree, cues.clauses, cues.words
    plain_auxiliary = (tree.lemma.among(words.support) | tree.not_modal)[cues.auxiliary]
    helped = clauses.infinitive & clauses.has_auxiliary & cues.tensed & ~plain_auxiliary
    inflected = tree.feats.matches("Tense=Fut|Mood=Cnd")
    inflected |= tree.parents(inflected & tree.having(*AUXILIARIES))
    alone = cues.copula & tree.lemma.among(tree.language.modals)
    perceived = tree.lemma.among(words.ability)[clauses.modal] & tree.lemma.among(words.perceiving) & clauses.infinitive
    liked = tree.lemma.among(words.politeness)[clauses.modal] & tree.lemma.among(words.liking)
    # "She would like him" is a guess, and "I would like tea" a wish.
    liked &= ~tree.parents(tree.having(R.OBJECT) & tree.animate) | tree.governs(R.OPEN_CLAUSE)
    return (cues.modal | helped | inflected | alone) & ~perceived & ~liked

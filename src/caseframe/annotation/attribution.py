"""Who says so: the subject of *said that*, the speaker of a quotation, or the source after *according to*."""

import numpy as np

from caseframe.annotation.clauses import Clauses
from caseframe.io.sentences import NEW_PARAGRAPH
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tokens, Tree


class Quotations:
    """`quoted` tokens are in quotation marks. Each has the `number` of its quotation, and the `verb` that reports it.

    That is `tree.none` where the text does not say who speaks. `doer` has each verb's subject.
    """

    def __init__(self, clauses: Clauses, doer: Tokens) -> None:
        tree = clauses.tree
        self.telling = clauses.predicate & tree.lemma.among(
            f"{tree.language.stance.reporting} {tree.language.speaking}"
        )
        quoted, paragraph = self.quoted, self.paragraph = find_quotations(tree)
        self.number, self.verb = np.cumsum(quoted & ~np.roll(quoted, 1)), np.full_like(tree.head, tree.none)
        if not quoted.any():
            return
        speech = self.telling & ~quoted & (doer != tree.none) & (tree.animate[doer] | (not tree.language.lexicon))
        # The verb must lead up to a quotation, or follow on one.
        leads = quoted[tree.following(quoted | tree.starts)] | np.roll(quoted, 1)
        follows = quoted[tree.previous(quoted | tree.form.among(". ! ?"))]
        speech &= leads | follows
        # A paragraph with one such verb has one speaker. In any other, the verb must stand next to the quotation.
        alone = (np.bincount(paragraph, speech) == 1)[paragraph]
        before, after = (
            np.where(
                (paragraph[verb] == paragraph) & (alone | (self.number[verb] == self.number - step)), verb, tree.none
            )
            for verb, step in ((tree.previous(speech), 1), (tree.following(speech), 0))
        )
        narrated = np.cumsum(~quoted)
        nearer = (after != tree.none) & (narrated[after] - narrated <= narrated - narrated[before])
        self.verb[quoted] = np.where(nearer | (before == tree.none), after, before)[quoted]


def find_sources(clauses: Clauses, doer: Tokens, quotations: Quotations) -> Tokens:
    """For each token, the one that it is according to, or `tree.none`. `doer` has each verb's subject."""
    tree, words, telling = clauses.tree, clauses.tree.language.stance, quotations.telling
    holding = telling | (tree.lemma.among(f"{words.doubting} {words.denying}") & ~tree.lemma.among(words.factives))
    # "It seems that" has no source.
    doer = np.where(tree.lemma.among(tree.language.clefts)[doer], tree.none, doer)
    source = np.where(tree.having(R.CLAUSE) & holding[tree.head], doer[tree.head], tree.none)
    # "The mill, she said, was sold".
    aside = tree.first_child(telling & tree.having(R.PARATAXIS) & ~tree.governs(R.CLAUSE))
    cited = tree.first_child(tree.form.among(words.according)[tree.preposition] & ~clauses.predicate)
    source = np.where(cited != tree.none, cited, np.where(aside != tree.none, doer[aside], source))
    # The narrator says who spoke.
    source = source[tree.climb((source == tree.none) & ~(telling & tree.having(R.PARATAXIS)))]
    speaker = doer[quotations.verb]
    return np.where(((source == tree.none) | ~quotations.quoted[source]) & (speaker != tree.none), speaker, source)


def find_quotations(tree: Tree) -> tuple[Mask, np.ndarray]:
    """The tokens in quotation marks, and the number of each token's paragraph, or its sentence if none is marked."""
    opens, firsts = np.zeros_like(tree.starts), np.flatnonzero(tree.starts[:-1])
    opens[firsts] = tree.get("misc", firsts).str.contains(NEW_PARAGRAPH, literal=True).to_numpy()
    opens = opens | (tree.starts & ~np.maximum.accumulate(opens)) | (tree.index == tree.none)
    paragraph = np.cumsum(opens)
    straight = tree.form.among('"')
    count = np.cumsum(straight)
    odd = (count - (count - straight)[np.flatnonzero(opens)][paragraph - 1]) % 2 == 1
    single = tree.form.among("' ‘ ’") & tree.xpos.among("`` ''")
    opening = (
        tree.form.among("“ „ « `` ‘") | (straight & odd) | (single & tree.xpos.among("``") & ~tree.form.among("’"))
    )
    closing = (tree.form.among("” » ''") | straight | single) & ~opening
    # Inner quotations have the other kind of mark, and do not end the outer one.
    outer = ~(single | tree.form.among("‘")) | ~np.isin(paragraph, paragraph[opening & ~single & ~tree.form.among("‘")])
    last = tree.previous(((opening | closing) & outer) | opens)
    return (opening & outer)[last] & ~opens, paragraph

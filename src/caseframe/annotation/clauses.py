"""What holds of each clause as a whole: its verb's form, voice, modal and negation."""

import numpy as np
import polars as pl

from caseframe.annotation.negation import Negation
from caseframe.syntax.schemes import AUXILIARIES
from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tree

FUNCTION_WORDS = (*AUXILIARIES, R.COPULA, R.PREPOSITION, R.FIXED, R.MARKER, R.NAME)


class Clauses:
    """Every attribute has a value for each token, which matters where `predicate` is true."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.predicate = tree.verb & ~tree.having(*FUNCTION_WORDS)
        self.conjoined = self.predicate & tree.having(R.CONJUNCT) & self.predicate[tree.head]
        self.has_subject = tree.governs(R.SUBJECT, R.PASSIVE_SUBJECT)
        self.has_object = tree.governs(R.OBJECT)
        self.has_marker = tree.governs(R.MARKER, R.PREPOSITION)
        self.has_auxiliary = tree.governs(*AUXILIARIES)
        self.read_verb_forms()
        bare = self.predicate & ~self.has_subject & ~self.has_auxiliary
        # "can read and write": the second verb is under the first one's auxiliaries.
        self.shares_auxiliaries = bare & self.conjoined & ~self.finite
        self.reduced = bare & tree.having(R.NOUN_CLAUSE, R.ADJECTIVE) & ~self.has_marker
        self.reduced &= ~self.finite & ~self.infinitive
        self.passive = self.find_passives(bare)
        modals = tree.lemma.among(tree.language.modals) | tree.xpos.matches("^(MD|VM(FIN|INF|PP))$")
        modals = (modals | tree.feats.matches("VerbType=Mod")) & ~tree.not_modal
        self.modal = tree.first_child(modals & tree.having(R.AUXILIARY))[tree.climb(self.shares_auxiliaries)]
        # "Is going to", "has to" and "used to" tell of no event of their own.
        helping = tree.lemma.among(tree.language.semi_modals) & ~self.has_object & ~self.passive
        helping |= tree.lemma.among(tree.language.stance.future) & self.present & self.has_auxiliary
        to = tree.having(R.MARKER) & tree.xpos.among("TO") & tree.having(R.OPEN_CLAUSE)[tree.head]
        self.helps = helping & np.roll(to, -1) & tree.governs(R.OPEN_CLAUSE)
        negation = Negation(tree, self.predicate)
        self.rejected, self.negated = negation.rejected, self.spread_negations(negation)

    def read_verb_forms(self) -> None:
        tree, language = self.tree, self.tree.language
        xpos, feats = tree.xpos, tree.feats
        participle = feats.matches("VerbForm=Part")
        self.present = xpos.among("VBG") | feats.matches("VerbForm=(Ger|Conv)")
        self.present |= participle & feats.matches("Tense=Pres|Voice=Act") & ~feats.matches("Voice=Pass")
        if suffixes := language.present_participle_suffixes.split():
            added = pl.col("form").str.to_lowercase().str.strip_prefix(pl.col("lemma").str.replace("_", ""))
            rows = np.flatnonzero(participle & ~feats.matches("Tense=|Voice="))
            infinitive = pl.col("lemma").str.ends_with("n")
            self.present[rows] = tree.tokens[rows].select(added.is_in(suffixes) & infinitive).to_series().to_numpy()
        self.past = (xpos.among("VBN VVPP VAPP") | participle) & ~self.present
        self.infinitive = xpos.among("VB VVINF VAINF VVIZU") | feats.matches("VerbForm=Inf")
        self.finite = xpos.among("VBD VBZ VBP VVFIN VAFIN VMFIN") | feats.matches("VerbForm=Fin")
        # With neither XPOS nor features, the ending is all that there is to go by.
        self.untagged = self.predicate & ~(self.present | self.past | self.infinitive | self.finite)
        if language.present_participle_ending and self.untagged.any():
            self.present |= self.untagged & tree.form.matches(f"{language.present_participle_ending}$")
            self.untagged &= ~self.present

    def find_passives(self, bare: Mask) -> Mask:
        tree, language, auxiliary = self.tree, self.tree.language, self.tree.having(R.AUXILIARY)
        could_be = (self.past | self.untagged) & ~self.has_object
        passive = (
            tree.governs(R.PASSIVE_SUBJECT, R.PASSIVE_AUXILIARY, R.AGENT)
            | tree.feats.matches("Voice=Pass")
            | (tree.parents(auxiliary & tree.lemma.among(language.passive_auxiliaries)) & self.past)
            | tree.parents(auxiliary & tree.lemma.among(language.voice_auxiliaries))
            | (self.reduced & (self.past | (could_be & (tree.index > tree.head))))
            | (self.reduced & could_be & tree.having(R.ADJECTIVE))
            | (bare & self.past & tree.having(R.ADVERBIAL_CLAUSE))
        )
        return passive[tree.climb(self.shares_auxiliaries & could_be & ~passive)]

    def spread_negations(self, negation: Negation) -> Mask:
        tree, language = self.tree, self.tree.language
        coordinator = tree.previous(tree.having(R.COORDINATOR))
        coordinated = self.conjoined & (coordinator > tree.head) & (coordinator != tree.none)
        negated = negation.clause | (coordinated & negation.negator[coordinator])
        negated |= negation.rejected & self.predicate
        # "It was not Tom who left" says that he did not.
        focus = tree.having(R.COMPLEMENT) & tree.cleft[tree.head] & (negated[tree.head] | negation.rejected)
        negated |= tree.having(R.RELATIVE_CLAUSE) & focus[tree.head]
        contrast = coordinated & tree.lemma.among(language.contrasts)[coordinator]
        alternative = coordinated & tree.lemma.among(language.alternatives)[coordinator]
        inherits = (self.shares_auxiliaries & self.has_auxiliary[tree.climb(self.conjoined)] & ~contrast) | (
            alternative & ~self.has_subject & ~self.has_auxiliary
        )
        inherits |= tree.having(R.OPEN_CLAUSE) & (self.helps & ~tree.lemma.among(language.stance.obliging))[tree.head]
        return negated[tree.climb(inherits & ~negated)]

"""What holds of each clause as a whole: its verb's form, voice, modal and negation."""

import numpy as np

from caseframe.syntax.schemes import Relation as R
from caseframe.syntax.tree import Mask, Tree

AUXILIARIES = (R.AUXILIARY, R.PASSIVE_AUXILIARY)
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
        modals |= tree.feats.matches("VerbType=Mod")
        self.modal = tree.first_child(modals & tree.having(R.AUXILIARY))[tree.climb(self.shares_auxiliaries)]
        self.negated = self.find_negations()

    def read_verb_forms(self) -> None:
        tree = self.tree
        xpos, feats = tree.xpos, tree.feats
        participle = feats.matches("VerbForm=Part")
        self.present = xpos.among("VBG") | feats.matches("VerbForm=(Ger|Conv)")
        self.present |= participle & feats.matches("Tense=Pres|Voice=Act") & ~feats.matches("Voice=Pass")
        self.past = (xpos.among("VBN VVPP VAPP") | participle) & ~self.present
        self.infinitive = xpos.among("VB VVINF VAINF VVIZU") | feats.matches("VerbForm=Inf")
        self.finite = xpos.among("VBD VBZ VBP VVFIN VAFIN VMFIN") | feats.matches("VerbForm=Fin")
        # With neither XPOS nor features, the ending is all that there is to go by.
        self.untagged = self.predicate & ~(self.present | self.past | self.infinitive | self.finite)
        if (ending := tree.language.present_participle_ending) and self.untagged.any():
            self.present |= self.untagged & np.append(tree.tokens["form"].str.ends_with(ending).to_numpy(), False)
            self.untagged &= ~self.present

    def find_passives(self, bare: Mask) -> Mask:
        tree = self.tree
        auxiliary = tree.having(R.AUXILIARY) & tree.lemma.among(tree.language.passive_auxiliaries)
        could_be = (self.past | self.untagged) & ~self.has_object
        passive = (
            tree.governs(R.PASSIVE_SUBJECT, R.PASSIVE_AUXILIARY, R.AGENT)
            | tree.feats.matches("Voice=Pass")
            | (tree.parents(auxiliary) & self.past)
            | (self.reduced & (self.past | could_be))
            | (bare & self.past & tree.having(R.ADVERBIAL_CLAUSE))
        )
        return passive[tree.climb(self.shares_auxiliaries & could_be & ~passive)]

    def find_negations(self) -> Mask:
        tree, language = self.tree, self.tree.language
        negator = tree.negator
        denied = tree.parents(negator & tree.having(R.NEGATION, R.ADVERB, R.PARTICLE, *AUXILIARIES))
        determined = tree.parents(negator & tree.having(R.DETERMINER))
        core = tree.having(R.SUBJECT, R.PASSIVE_SUBJECT, R.OBJECT, R.RECIPIENT, R.COMPLEMENT)
        coordinator = tree.previous(tree.having(R.COORDINATOR))
        coordinated = self.conjoined & (coordinator > tree.head) & (coordinator != tree.none)
        negated = (
            denied
            | determined
            | (negator & self.predicate)
            | (coordinated & negator[coordinator])
            | tree.parents(determined & core)
            | tree.parents(denied & ~self.predicate & tree.having(R.COMPLEMENT, R.AUXILIARY))
            | tree.parents(denied & tree.having(R.ADVERB) & (tree.index < tree.head))  # "no longer"
        )
        contrast = coordinated & tree.lemma.among(language.contrasts)[coordinator]
        alternative = coordinated & tree.lemma.among(language.alternatives)[coordinator]
        inherits = (self.shares_auxiliaries & self.has_auxiliary[tree.climb(self.conjoined)] & ~contrast) | (
            alternative & ~self.has_subject & ~self.has_auxiliary
        )
        return negated[tree.climb(inherits & ~negated)]

"""What the dependency labels of each scheme mean. The rules themselves know no label."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, auto


class Relation(IntEnum):
    """How a token depends on its head, in every scheme."""

    OTHER = 0
    SUBJECT = auto()
    PASSIVE_SUBJECT = auto()
    OBJECT = auto()
    RECIPIENT = auto()
    OBLIQUE = auto()
    AGENT = auto()
    COMPLEMENT = auto()
    CLAUSE = auto()
    OPEN_CLAUSE = auto()
    ADVERBIAL_CLAUSE = auto()
    RELATIVE_CLAUSE = auto()
    NOUN_CLAUSE = auto()
    CONJUNCT = auto()
    COORDINATOR = auto()
    ADJECTIVE = auto()
    ADVERB = auto()
    NEGATION = auto()
    DETERMINER = auto()
    NAME = auto()
    PARTICLE = auto()
    PREPOSITION = auto()
    FIXED = auto()
    MARKER = auto()
    EXPLETIVE = auto()
    AUXILIARY = auto()
    PASSIVE_AUXILIARY = auto()
    COPULA = auto()
    POSSESSOR = auto()
    APPOSITION = auto()
    PARATAXIS = auto()
    ORPHAN = auto()
    # French *faire*, and its subject.
    CAUSATIVE = auto()
    CAUSER = auto()
    # Content words that hang from a function word, and will take its place.
    UNDER_PREPOSITION = auto()
    UNDER_AUXILIARY = auto()
    UNDER_COORDINATOR = auto()


@dataclass(frozen=True)
class Special:
    """These labels mean `relation` where the token has one of `tags`, and its head one of `head_tags` or `head_labels`.

    Each is a list with spaces between, and an empty one sets no condition. A tag is a UPOS or an XPOS.
    """

    labels: str
    relation: Relation
    tags: str = ""
    head_tags: str = ""
    head_labels: str = ""


@dataclass(frozen=True)
class Scheme:
    """`labels` lists every label under its usual meaning. Of the `specials`, the last that fits wins."""

    name: str
    labels: Mapping[Relation, str]
    specials: tuple[Special, ...]
    language: str | None = None

    def relation(self, label: str) -> Relation | None:
        """A subtype that is not listed, such as `obl:tmod` or `LOC-TMP`, means what its main type means."""
        for name in (label.lower(), re.split("[:-]", label.lower())[0]):
            for relation, labels in self.labels.items():
                if name in labels.split():
                    return relation
        return None


R = Relation
SUBJECTS = (R.SUBJECT, R.PASSIVE_SUBJECT)
AUXILIARIES = (R.AUXILIARY, R.PASSIVE_AUXILIARY)
VERBS = "VERB AUX"
NOMINALS = "NOUN PROPN PRON NUM"
UNIVERSAL_TAGS = "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SPACE SYM VERB X"

# The labels that changed between the versions of UD never clash, so one table reads both.
UNIVERSAL = Scheme(
    "Universal Dependencies (v1 or v2)",
    {
        R.SUBJECT: "nsubj csubj obj:agent iobj:agent",
        R.PASSIVE_SUBJECT: "nsubj:pass csubj:pass nsubjpass csubjpass",
        R.OBJECT: "obj dobj",
        R.RECIPIENT: "iobj",
        R.OBLIQUE: "obl",
        R.AGENT: "obl:agent nmod:agent",
        R.CLAUSE: "ccomp",
        R.OPEN_CLAUSE: "xcomp",
        R.ADVERBIAL_CLAUSE: "advcl",
        R.RELATIVE_CLAUSE: "acl:relcl",
        R.NOUN_CLAUSE: "acl",
        R.CONJUNCT: "conj",
        R.COORDINATOR: "cc",
        R.ADJECTIVE: "amod",
        R.ADVERB: "advmod",
        R.NEGATION: "neg advmod:neg",
        R.DETERMINER: "det cc:preconj",
        R.NAME: "flat name compound",
        R.PARTICLE: "compound:prt",
        R.PREPOSITION: "case",
        R.FIXED: "fixed mwe",
        R.MARKER: "mark",
        R.EXPLETIVE: "expl",
        R.AUXILIARY: "aux",
        R.PASSIVE_AUXILIARY: "aux:pass auxpass expl:pass",
        R.COPULA: "cop",
        R.POSSESSOR: "nmod:poss",
        R.APPOSITION: "appos",
        R.PARATAXIS: "parataxis",
        R.ORPHAN: "orphan",
        R.CAUSATIVE: "aux:caus",
        R.CAUSER: "nsubj:caus",
        R.OTHER: "root nmod nummod clf list goeswith reparandum punct dep vocative discourse dislocated remnant "
        "foreign nsubj:outer csubj:outer",
    },
    (
        Special("nmod nmod:tmod nmod:npmod", R.OBLIQUE, head_tags=VERBS),
        Special("xcomp", R.COMPLEMENT, tags=f"{NOMINALS} X ADJ"),
        Special("cop", R.AUXILIARY, head_tags="VERB"),
        Special("neg", R.DETERMINER, tags="DET"),
    ),
)

SPACY_ENGLISH = Scheme(
    "spaCy English",
    {
        R.SUBJECT: "nsubj csubj",
        R.PASSIVE_SUBJECT: "nsubjpass csubjpass",
        R.OBJECT: "dobj",
        R.RECIPIENT: "dative",
        R.OBLIQUE: "prep npadvmod",
        R.AGENT: "agent",
        R.COMPLEMENT: "attr acomp oprd",
        R.CLAUSE: "ccomp",
        R.OPEN_CLAUSE: "xcomp",
        R.ADVERBIAL_CLAUSE: "advcl",
        R.RELATIVE_CLAUSE: "relcl",
        R.NOUN_CLAUSE: "acl",
        R.CONJUNCT: "conj",
        R.COORDINATOR: "cc",
        R.ADJECTIVE: "amod",
        R.ADVERB: "advmod",
        R.NEGATION: "neg",
        R.DETERMINER: "det preconj",
        R.NAME: "compound",
        R.PARTICLE: "prt",
        R.MARKER: "mark",
        R.EXPLETIVE: "expl",
        R.AUXILIARY: "aux",
        R.PASSIVE_AUXILIARY: "auxpass",
        R.UNDER_PREPOSITION: "pobj pcomp",
        R.POSSESSOR: "poss",
        R.APPOSITION: "appos",
        R.PARATAXIS: "parataxis",
        R.OTHER: "root case dep intj meta nmod nummod predet punct quantmod",
    },
    (
        Special("dative", R.OBLIQUE, tags="ADP"),
        Special("prep", R.UNDER_PREPOSITION, head_labels="prep"),
        Special("aux", R.MARKER, tags="PART TO"),
    ),
    language="en",
)

AUXILIARY_TAGS = "AUX VAFIN VAINF VAPP VMFIN VMINF VMPP"
SPACY_GERMAN = Scheme(
    "spaCy German (TIGER)",
    {
        R.SUBJECT: "sb",
        R.OBJECT: "oa oa2 og",
        R.RECIPIENT: "da",
        R.OBLIQUE: "op cvc",
        R.AGENT: "sbp",
        R.COMPLEMENT: "pd",
        R.CLAUSE: "oc rs",
        R.RELATIVE_CLAUSE: "rc",
        R.CONJUNCT: "cj cd",
        R.ADVERB: "mo",
        R.NEGATION: "ng",
        R.NAME: "pnc",
        R.PARTICLE: "svp",
        R.FIXED: "ac",
        R.MARKER: "cp pm",
        R.EXPLETIVE: "ep ph",
        R.POSSESSOR: "ag",
        R.APPOSITION: "app",
        R.OTHER: "root adc ams avc cc cm dep dm ju mnr nk nmc par pg punct re sp uc vo",
    },
    (
        Special("mo", R.OBLIQUE, tags=f"{NOMINALS} X ADP"),
        Special("mo", R.ADVERBIAL_CLAUSE, tags=VERBS),
        Special("mo app par", R.NOUN_CLAUSE, tags="VERB", head_tags="NOUN PROPN"),
        Special("nk", R.DETERMINER, tags="DET"),
        Special("nk", R.ADJECTIVE, tags="ADJ"),
        Special("nk", R.UNDER_PREPOSITION, tags=f"{NOMINALS} X", head_tags="ADP"),
        Special("oc", R.UNDER_AUXILIARY, tags=VERBS, head_tags=AUXILIARY_TAGS),
        Special("cj", R.UNDER_COORDINATOR, head_labels="cd"),
    ),
    language="de",
)

# A marker heads its clause here, and is demoted as a preposition is.
CONLL_ENGLISH = Scheme(
    "CoNLL-2009 English",
    {
        R.SUBJECT: "sbj",
        R.OBJECT: "obj",
        R.OBLIQUE: "adv loc tmp mnr prp dir ext bnf dtv put loc-prd prd-prp prd-tmp",
        R.AGENT: "lgs",
        R.COMPLEMENT: "prd oprd",
        R.CONJUNCT: "coord",
        R.NAME: "name title",
        R.PARTICLE: "prt",
        R.UNDER_PREPOSITION: "pmod im sub",
        R.UNDER_AUXILIARY: "vc",
        R.UNDER_COORDINATOR: "conj",
        R.OTHER: "root nmod amod appo dep p prn suffix hmod hyph posthon voc extr",
    },
    (
        Special("adv loc tmp mnr prp dir ext", R.ADVERB, tags="ADV ADJ"),
        Special("obj", R.CLAUSE, tags=f"{VERBS} IN"),
        Special("obj oprd prd", R.OPEN_CLAUSE, tags="TO VBG"),
        Special("nmod", R.ADJECTIVE, tags="ADJ"),
        Special("nmod", R.DETERMINER, tags="DET"),
        Special("nmod", R.RELATIVE_CLAUSE, tags=VERBS),
        Special("nmod appo", R.NOUN_CLAUSE, tags="TO VBG VBN"),
    ),
    language="en",
)

SCHEMES = (UNIVERSAL, SPACY_ENGLISH, SPACY_GERMAN, CONLL_ENGLISH)

"""Small parsed sentences, written as `form=lemma:XPOS:head:label` with spaces between the tokens."""

import itertools

import caseframe

CLASSES = {
    "NOUN": "NN NNS",
    "PROPN": "NNP NE",
    "PRON": "PRP WP WDT EX PPER PRELS",
    "VERB": "VB VBD VBZ VBP VBN VBG VVFIN VVINF VVPP",
    "AUX": "MD VAFIN VAPP VAINF VMFIN",
    "ADJ": "JJ ADJA ADJD",
    "ADP": "IN RP APPR PTKVZ",
    "ADV": "RB WRB ADV",
    "DET": "DT WP$ ART PIAT",
    "CCONJ": "CC KON",
    "PART": "TO PTKZU PTKNEG",
    "PUNCT": ", HYPH",
}
UPOS = {xpos: upos for upos, tags in CLASSES.items() for xpos in tags.split()}


def to_conllu(sentence):
    lines = []
    for number, token in enumerate(sentence.split(), 1):
        word, xpos, head, label = token.split(":", 3)
        form, _, lemma = word.partition("=")
        upos = "AUX" if label.startswith(("aux", "cop")) and xpos != "TO" else UPOS[xpos]
        lines.append(f"{number}\t{form}\t{lemma or form}\t{upos}\t{xpos}\t_\t{head}\t{label}\t_\t_\n")
    return "".join(lines) + "\n"


def summary(events):
    """Each event as `[not] [modal] predicate(slot=argument, ...)`, with an oblique under its preposition."""
    described = []
    for _, group in itertools.groupby(events.iter_rows(named=True), lambda row: (row["event"], row["negated"])):
        first, *_ = rows = list(group)
        head = " ".join(filter(None, ["not" * first["negated"], first["modal"], first["predicate"]]))
        described.append(f"{head}({', '.join((r['preposition'] or r['slot']) + '=' + r['argument'] for r in rows)})")
    return " ".join(described)


def events_of(text, folder, name="input.conllu"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return caseframe.extract(path)

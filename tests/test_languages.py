"""Other languages, as their treebanks have them. A token is `form=lemma:UPOS:head:label`, and may end in `:FEATS`."""

import pytest
from trees import events_of, summary

import caseframe
from caseframe import Reading

CASES = {
    "it": [
        ("Ugo:PROPN:3:nsubj non:ADV:3:advmod mangia=mangiare:VERB:0:root", "not mangiare(subject=Ugo)"),
        ("nessuno:PRON:2:nsubj canta=cantare:VERB:0:root", "not cantare(subject=nessuno)"),
    ],
    "nl": [
        ("Els:PROPN:2:nsubj eet=eten:VERB:0:root geen:DET:4:det vis:NOUN:2:obj", "not eten(subject=Els, object=vis)"),
        ("Els:PROPN:2:nsubj staat=op_staan:VERB:0:root op:ADP:2:compound+prt", "opstaan(subject=Els)"),
        ("Els:PROPN:2:nsubj staat=opstaan:VERB:0:root op:ADP:2:compound+prt", "opstaan(subject=Els)"),
        ("Els:PROPN:2:nsubj staat=staan:VERB:0:root op:ADP:2:compound+prt", "opstaan(subject=Els)"),
        ("zingende=zingen:VERB:2:amod:VerbForm=Part vogel:NOUN:0:root", "zingen(subject=vogel)"),
        ("geopende=openen:VERB:2:amod:VerbForm=Part deur:NOUN:0:root", "openen(object=deur)"),
    ],
    "da": [
        ("Bo:PROPN:2:nsubj synger=synge:VERB:0:root ikke:ADV:2:advmod", "not synge(subject=Bo)"),
        ("fugl:NOUN:0:root der:PRON:3:nsubj synger=synge:VERB:1:acl+relcl", "synge(subject=fugl)"),
        ("by:NOUN:0:root hun:PRON:3:nsubj rejste=rejse:VERB:1:acl+relcl", "rejse(subject=hun)"),
    ],
    "el": [("Νίκος:PROPN:3:nsubj δεν:PART:3:advmod τρώει=τρώω:VERB:0:root", "not τρώω(subject=Νίκος)")],
    "ru": [("птица:NOUN:0:root которая=который:PRON:3:nsubj поёт=петь:VERB:1:acl+relcl", "петь(subject=птица)")],
    "es": [
        ("Luis:PROPN:3:nsubj se=él:PRON:3:compound+prt:Reflex=Yes ríe=reír:VERB:0:root", "reír(subject=Luis)"),
        ("Luis:PROPN:3:nsubj se=él:PRON:3:obj:Reflex=Yes lava=lavar:VERB:0:root", "lavar(subject=Luis, object=se)"),
        (
            "pan:NOUN:3:nsubj fue=ser:AUX:3:aux hecho=hacer:VERB:0:root:VerbForm=Part por:ADP:5:case Luis:PROPN:3:obj",
            "hacer(subject=Luis, object=pan)",
        ),
    ],
    "fr": [
        (
            "Léa:PROPN:3:nsubj ne:ADV:3:advmod:Polarity=Neg lit=lire:VERB:0:root que:ADV:5:advmod Hugo:PROPN:3:obj",
            "lire(subject=Léa, object=Hugo)",
        ),
        (
            "Léa:PROPN:3:nsubj ne:ADV:3:advmod lit=lire:VERB:0:root pas:ADV:3:advmod Hugo:PROPN:3:obj",
            "not lire(subject=Léa, object=Hugo)",
        ),
        (
            "Léa:PROPN:3:nsubj+caus fait=faire:AUX:3:aux+caus laver:VERB:0:root:VerbForm=Inf robe:NOUN:3:obj",
            "faire(subject=Léa, clause=laver) laver(object=robe)",
        ),
        (
            "Léa:PROPN:3:nsubj+caus fait=faire:AUX:3:aux+caus dormir:VERB:0:root:VerbForm=Inf Luc:PROPN:3:obj+agent",
            "faire(subject=Léa, clause=dormir) dormir(subject=Luc)",
        ),
    ],
    "ja": [
        (
            "本:NOUN:5:nsubj は:ADP:1:case 母:NOUN:5:obl に:ADP:3:case 読ま=読む:VERB:0:root れ=れる:AUX:5:aux",
            "読む(subject=母, object=本)",
        ),
        ("母:NOUN:2:nsubj 読ま=読む:VERB:0:root ない:AUX:2:aux", "not 読む(subject=母)"),
    ],
    "hi": [
        (
            "राम:PROPN:4:nsubj काम:NOUN:4:obj शुरू:ADJ:4:compound किया=करना:VERB:0:root",
            "शुरू करना(subject=राम, object=काम)",
        )
    ],
}


def to_conllu(tree):
    lines = []
    for number, token in enumerate(tree.split(), 1):
        word, upos, head, label, feats, *_ = *token.split(":"), "_"
        form, _, lemma = word.partition("=")
        lines.append(
            f"{number}\t{form}\t{lemma or form}\t{upos}\t_\t{feats}\t{head}\t{label.replace('+', ':')}\t_\t_\n"
        )
    return "".join(lines) + "\n"


@pytest.mark.parametrize(("code", "tree", "expected"), [(code, *case) for code in CASES for case in CASES[code]])
def test_construction(code, tree, expected, tmp_path, caplog):
    (tmp_path / "a.conllu").write_text(to_conllu(tree), encoding="utf-8")
    events = caseframe.extract(tmp_path / "a.conllu", reading=Reading(language=code))
    assert summary(events) == expected
    assert set(events["stance"]) == {"stated"}
    assert "checked" not in caplog.text


def test_a_file_of_several_languages_keeps_its_negations(tmp_path):
    text = "".join(to_conllu(CASES[code][0][0]) for code in ("it", "da", "el"))
    assert events_of(text, tmp_path)["negated"].to_list() == [True] * 3


def test_any_other_language_gets_one_notice(tmp_path, caplog):
    events_of(to_conllu("Koira:NOUN:2:nsubj nukkuu=nukkua:VERB:0:root") * 3, tmp_path)
    assert caplog.text.count("not one that the rules were checked on") == 1

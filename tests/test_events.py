"""Each construction gives the same rows from every scheme."""

import pytest
from trees import events_of, summary, to_conllu

from caseframe import CaseframeError

# The expected events, the spaCy English tree, and the UD v2 tree.
ENGLISH = {
    "passive with agent": (
        "feed(subject=Kim, subject=Lee, object=dog)",
        "dogs=dog:NNS:3:nsubjpass were=be:VBD:3:auxpass fed=feed:VBN:0:ROOT by:IN:3:agent Kim:NNP:4:pobj "
        "and:CC:5:cc Lee:NNP:5:conj",
        "dogs=dog:NNS:3:nsubj:pass were=be:VBD:3:aux:pass fed=feed:VBN:0:root by:IN:5:case Kim:NNP:3:obl:agent "
        "and:CC:7:cc Lee:NNP:5:conj",
    ),
    "passive without agent": (
        "feed(object=dog, by=noon)",
        "dogs=dog:NNS:3:nsubjpass were=be:VBD:3:auxpass fed=feed:VBN:0:ROOT by:IN:3:prep noon:NN:4:pobj",
        "dogs=dog:NNS:3:nsubj:pass were=be:VBD:3:aux:pass fed=feed:VBN:0:root by:IN:5:case noon:NN:3:obl",
    ),
    "passive of a double object": (
        "give(object=book, recipient=Kim)",
        "Kim:NNP:3:nsubjpass was=be:VBD:3:auxpass given=give:VBN:0:ROOT books=book:NNS:3:dobj",
        "Kim:NNP:3:nsubj:pass was=be:VBD:3:aux:pass given=give:VBN:0:root books=book:NNS:3:obj",
    ),
    "coordinated subjects and objects": (
        "eat(subject=cat, subject=dog, object=fish, object=meat, object=rice)",
        "cats=cat:NNS:4:nsubj and:CC:1:cc dogs=dog:NNS:1:conj eat:VBP:0:ROOT fish:NN:4:dobj meat:NN:5:conj "
        "and:CC:6:cc rice:NN:6:conj",
        "cats=cat:NNS:4:nsubj and:CC:3:cc dogs=dog:NNS:1:conj eat:VBP:0:root fish:NN:4:obj meat:NN:5:conj "
        "and:CC:8:cc rice:NN:5:conj",
    ),
    "coordinated verbs with one object": (
        "buy(subject=Kim, object=mill) sell(subject=Kim, object=mill)",
        "Kim:NNP:2:nsubj bought=buy:VBD:0:ROOT and:CC:2:cc sold=sell:VBD:2:conj mills=mill:NNS:4:dobj",
        "Kim:NNP:2:nsubj bought=buy:VBD:0:root and:CC:4:cc sold=sell:VBD:2:conj mills=mill:NNS:2:obj",
    ),
    "coordinated verbs that share no object": (
        "eat(subject=Kim, object=rice) leave(subject=Kim)",
        "Kim:NNP:2:nsubj ate=eat:VBD:0:ROOT rice:NN:2:dobj and:CC:2:cc left=leave:VBD:2:conj",
        "Kim:NNP:2:nsubj ate=eat:VBD:0:root rice:NN:2:obj and:CC:5:cc left=leave:VBD:2:conj",
    ),
    "an intransitive before a transitive": (
        "come(subject=Kim) see(subject=Kim, object=Rome)",
        "Kim:NNP:2:nsubj came=come:VBD:0:ROOT and:CC:2:cc saw=see:VBD:2:conj Rome:NNP:4:dobj",
        "Kim:NNP:2:nsubj came=come:VBD:0:root and:CC:4:cc saw=see:VBD:2:conj Rome:NNP:4:obj",
    ),
    "coordinated passives": (
        "write(subject=Kim, object=it) direct(subject=Kim, object=it)",
        "it:PRP:3:nsubjpass was=be:VBD:3:auxpass written=write:VBN:0:ROOT and:CC:3:cc directed=direct:VBN:3:conj "
        "by:IN:5:agent Kim:NNP:6:pobj",
        "it:PRP:3:nsubj:pass was=be:VBD:3:aux:pass written=write:VBN:0:root and:CC:5:cc directed=direct:VBN:3:conj "
        "by:IN:7:case Kim:NNP:3:obl",
    ),
    "a passive and an active": (
        "hurt(object=Kim) die(subject=Kim)",
        "Kim:NNP:3:nsubjpass was=be:VBD:3:auxpass hurt:VBN:0:ROOT and:CC:3:cc died=die:VBD:3:conj",
        "Kim:NNP:3:nsubj:pass was=be:VBD:3:aux:pass hurt:VBN:0:root and:CC:5:cc died=die:VBD:3:conj",
    ),
    "subject relative": (
        "eat(subject=dog, object=meat) bark(subject=dog)",
        "dogs=dog:NNS:0:ROOT which:WDT:3:nsubj eat:VBP:1:relcl meat:NN:3:dobj and:CC:3:cc bark:VBP:3:conj",
        "dogs=dog:NNS:0:root which:WDT:3:nsubj eat:VBP:1:acl:relcl meat:NN:3:obj and:CC:6:cc bark:VBP:3:conj",
    ),
    "object relative": (
        "want(subject=Kim, clause=read) read(subject=Kim, object=book)",
        "books=book:NNS:0:ROOT that:WDT:6:dobj Kim:NNP:4:nsubj wants=want:VBZ:1:relcl to:TO:6:aux read:VB:4:xcomp",
        "books=book:NNS:0:root that:WDT:6:obj Kim:NNP:4:nsubj wants=want:VBZ:1:acl:relcl to:TO:6:mark read:VB:4:xcomp",
    ),
    "relative without pronoun": (
        "read(subject=Kim, object=book)",
        "books=book:NNS:0:ROOT Kim:NNP:3:nsubj read:VBD:1:relcl",
        "books=book:NNS:0:root Kim:NNP:3:nsubj read:VBD:1:acl:relcl",
    ),
    "prepositional relative": (
        "live(subject=Kim, in=house)",
        "house:NN:0:ROOT in:IN:5:prep which:WDT:2:pobj Kim:NNP:5:nsubj lives=live:VBZ:1:relcl",
        "house:NN:0:root in:IN:3:case which:WDT:5:obl Kim:NNP:5:nsubj lives=live:VBZ:1:acl:relcl",
    ),
    "stranded preposition": (
        "live(subject=Kim, in=house)",
        "house:NN:0:ROOT Kim:NNP:3:nsubj lives=live:VBZ:1:relcl in:IN:3:prep",
        "house:NN:0:root Kim:NNP:3:nsubj lives=live:VBZ:1:acl:relcl in:IN:3:obl",
    ),
    "possessive relative": (
        "bark(subject=dog)",
        "man:NN:0:ROOT whose:WP$:3:poss dog:NN:4:nsubj barked=bark:VBD:1:relcl",
        "man:NN:0:root whose:WP$:3:nmod:poss dog:NN:4:nsubj barked=bark:VBD:1:acl:relcl",
    ),
    "a relative on the first conjunct only": (
        "sing(subject=man)",
        "men=man:NNS:0:ROOT who:WP:3:nsubj sing:VBP:1:relcl and:CC:1:cc dogs=dog:NNS:1:conj",
        "men=man:NNS:0:root who:WP:3:nsubj sing:VBP:1:acl:relcl and:CC:5:cc dogs=dog:NNS:1:conj",
    ),
    "reduced passive relative": (
        "write(subject=Kim, object=book)",
        "books=book:NNS:0:ROOT written=write:VBN:1:acl by:IN:2:agent Kim:NNP:3:pobj",
        "books=book:NNS:0:root written=write:VBN:1:acl by:IN:4:case Kim:NNP:2:obl",
    ),
    "reduced active relative": (
        "eat(subject=man, object=rice)",
        "men=man:NNS:0:ROOT eating=eat:VBG:1:acl rice:NN:2:dobj",
        "men=man:NNS:0:root eating=eat:VBG:1:acl rice:NN:2:obj",
    ),
    "object control": (
        "persuade(subject=Kim, object=Lee, clause=sing) sing(subject=Lee)",
        "Kim:NNP:2:nsubj persuaded=persuade:VBD:0:ROOT Lee:NNP:2:dobj to:TO:5:aux sing:VB:2:xcomp",
        "Kim:NNP:2:nsubj persuaded=persuade:VBD:0:root Lee:NNP:2:obj to:TO:5:mark sing:VB:2:xcomp",
    ),
    "subject control past an object": (
        "promise(subject=Kim, object=Lee, clause=sing) sing(subject=Kim)",
        "Kim:NNP:2:nsubj promised=promise:VBD:0:ROOT Lee:NNP:2:dobj to:TO:5:aux sing:VB:2:xcomp",
        "Kim:NNP:2:nsubj promised=promise:VBD:0:root Lee:NNP:2:obj to:TO:5:mark sing:VB:2:xcomp",
    ),
    "control of a passive": (
        "want(subject=Kim, clause=pay) pay(object=Kim)",
        "Kim:NNP:2:nsubj wants=want:VBZ:0:ROOT to:TO:5:aux be:VB:5:auxpass paid=pay:VBN:2:xcomp",
        "Kim:NNP:2:nsubj wants=want:VBZ:0:root to:TO:5:mark be:VB:5:aux:pass paid=pay:VBN:2:xcomp",
    ),
    "control of a copula": (
        "try(subject=Kim, clause=be) be(subject=Kim, complement=kind)",
        "Kim:NNP:2:nsubj tries=try:VBZ:0:ROOT to:TO:4:aux be:VB:2:xcomp kind:JJ:4:acomp",
        "Kim:NNP:2:nsubj tries=try:VBZ:0:root to:TO:5:mark be:VB:5:cop kind:JJ:2:xcomp",
    ),
    "particle, modal and never": (
        "not will give up(subject=Kim, object=tea)",
        "Kim:NNP:4:nsubj will:MD:4:aux never:RB:4:neg give:VB:0:ROOT tea:NN:4:dobj up:RP:4:prt",
        "Kim:NNP:4:nsubj will:MD:4:aux never:RB:4:advmod give:VB:0:root tea:NN:4:obj up:RP:4:compound:prt",
    ),
    "negation over two verbs": (
        "not can read(subject=Kim) not can write(subject=Kim)",
        "Kim:NNP:4:nsubj can:MD:4:aux not:RB:4:neg read:VB:0:ROOT or:CC:4:cc write:VB:4:conj",
        "Kim:NNP:4:nsubj can:MD:4:aux not:RB:4:advmod read:VB:0:root or:CC:6:cc write:VB:4:conj",
    ),
    "negation stopped by but": (
        "not sell(object=it) lend(object=it)",
        "it:PRP:4:nsubjpass was=be:VBD:4:auxpass not:RB:4:neg sold=sell:VBN:0:ROOT but:CC:4:cc lent=lend:VBN:4:conj",
        "it:PRP:4:nsubj:pass was=be:VBD:4:aux:pass not:RB:4:advmod sold=sell:VBN:0:root but:CC:6:cc "
        "lent=lend:VBN:4:conj",
    ),
    "not only": (
        "sing(subject=Kim)",
        "Kim:NNP:4:nsubj not:RB:4:neg only:RB:4:advmod sings=sing:VBZ:0:ROOT",
        "Kim:NNP:4:nsubj not:RB:4:advmod only:RB:4:advmod sings=sing:VBZ:0:root",
    ),
    "negated copula": (
        "not be(subject=wolf, complement=pet)",
        "Wolves=wolf:NNS:2:nsubj are=be:VBP:0:ROOT not:RB:2:neg pets=pet:NNS:2:attr",
        "Wolves=wolf:NNS:4:nsubj are=be:VBP:4:cop not:RB:4:advmod pets=pet:NNS:0:root",
    ),
    "coordinated complements and a verb": (
        "be(subject=tea, complement=hot, complement=sweet) cost(subject=tea, object=money)",
        "tea:NN:2:nsubj is=be:VBZ:0:ROOT hot:JJ:2:acomp and:CC:3:cc sweet:JJ:3:conj and:CC:2:cc "
        "costs=cost:VBZ:2:conj money:NN:7:dobj",
        "tea:NN:3:nsubj is=be:VBZ:3:cop hot:JJ:0:root and:CC:5:cc sweet:JJ:3:conj and:CC:7:cc "
        "costs=cost:VBZ:3:conj money:NN:7:obj",
    ),
    "copula with a preposition": (
        "be(subject=Kim, in=Rome)",
        "Kim:NNP:2:nsubj is=be:VBZ:0:ROOT in:IN:2:prep Rome:NNP:3:pobj",
        "Kim:NNP:4:nsubj is=be:VBZ:4:cop in:IN:4:case Rome:NNP:0:root",
    ),
    "existential": (
        "not be(subject=wolf)",
        "there:EX:2:expl are=be:VBP:0:ROOT no:DT:4:det wolves=wolf:NNS:2:attr",
        "there:EX:2:expl are=be:VBP:0:root no:DT:4:det wolves=wolf:NNS:2:nsubj",
    ),
    "double object": (
        "give(subject=Kim, object=tea, recipient=Lee)",
        "Kim:NNP:2:nsubj gave=give:VBD:0:ROOT Lee:NNP:2:dative tea:NN:2:dobj",
        "Kim:NNP:2:nsubj gave=give:VBD:0:root Lee:NNP:2:iobj tea:NN:2:obj",
    ),
    "prepositional dative": (
        "give(subject=Kim, object=tea, to=Lee, to=Max)",
        "Kim:NNP:2:nsubj gave=give:VBD:0:ROOT tea:NN:2:dobj to:IN:2:dative Lee:NNP:4:pobj and:CC:5:cc Max:NNP:5:conj",
        "Kim:NNP:2:nsubj gave=give:VBD:0:root tea:NN:2:obj to:IN:5:case Lee:NNP:2:obl and:CC:7:cc Max:NNP:5:conj",
    ),
    "prepositions of two words": (
        "run(subject=Kim, out of=house, because of=fire)",
        "Kim:NNP:2:nsubj ran=run:VBD:0:ROOT out:IN:2:prep of:IN:3:prep house:NN:4:pobj because:IN:2:prep "
        "of:IN:6:pcomp fire:NN:6:pobj",
        "Kim:NNP:2:nsubj ran=run:VBD:0:root out:IN:5:case of:IN:5:case house:NN:2:obl because:IN:8:case "
        "of:IN:6:fixed fire:NN:2:obl",
    ),
    "from and to": (
        "fly(subject=Kim, from=Rome, to=Oslo)",
        "Kim:NNP:2:nsubj flew=fly:VBD:0:ROOT from:IN:2:prep Rome:NNP:3:pobj to:IN:3:prep Oslo:NNP:5:pobj",
        "Kim:NNP:2:nsubj flew=fly:VBD:0:root from:IN:4:case Rome:NNP:2:obl to:IN:6:case Oslo:NNP:2:obl",
    ),
    "names": (
        "hire(subject=Bank of England, object=Jean-Luc Moreau)",
        "Bank:NNP:4:nsubj of:IN:1:prep England:NNP:2:pobj hired=hire:VBD:0:ROOT Jean:NNP:7:compound -:HYPH:7:punct "
        "Luc:NNP:8:compound Moreau:NNP:4:dobj",
        "Bank:NNP:4:nsubj of:IN:3:case England:NNP:1:nmod hired=hire:VBD:0:root Jean:NNP:4:obj -:HYPH:5:punct "
        "Luc:NNP:5:flat Moreau:NNP:5:flat",
    ),
    "adjectives": (
        "drink(subject=Kim, object=tea) tea(adjective=strong, adjective=sweet)",
        "Kim:NNP:2:nsubj drinks=drink:VBZ:0:ROOT strong:JJ:6:amod and:CC:3:cc sweet:JJ:3:conj tea:NN:2:dobj",
        "Kim:NNP:2:nsubj drinks=drink:VBZ:0:root strong:JJ:6:amod and:CC:5:cc sweet:JJ:3:conj tea:NN:2:obj",
    ),
}

# The expected events, the spaCy German tree, and the UD v2 tree.
GERMAN = {
    "passive with agent": (
        "füttern(subject=Kim, object=Hund)",
        "Hunde=Hund:NN:2:sb wurden=werden:VAFIN:0:ROOT von:APPR:5:sbp Kim:NE:3:nk gefüttert=füttern:VVPP:2:oc",
        "Hunde=Hund:NN:5:nsubj:pass wurden=werden:VAFIN:5:aux:pass von:APPR:4:case Kim:NE:5:obl "
        "gefüttert=füttern:VVPP:0:root",
    ),
    "perfect passive": (
        "verkaufen(object=Haus)",
        "das=der:ART:2:nk Haus:NN:3:sb ist=sein:VAFIN:0:ROOT verkauft=verkaufen:VVPP:5:oc worden=werden:VAPP:3:oc",
        "das=der:ART:2:det Haus:NN:4:nsubj:pass ist=sein:VAFIN:4:aux verkauft=verkaufen:VVPP:0:root "
        "worden=werden:VAPP:4:aux:pass",
    ),
    "future is not passive": (
        "singen(subject=sie)",
        "sie:PPER:2:sb wird=werden:VAFIN:0:ROOT singen:VVINF:2:oc",
        "sie:PPER:3:nsubj wird=werden:VAFIN:3:aux singen:VVINF:0:root",
    ),
    "coordination": (
        "kaufen(subject=Kim, subject=Lee, object=Brot) essen(subject=Kim, subject=Lee, object=Brot)",
        "Kim:NE:4:sb und:KON:1:cd Lee:NE:2:cj haben:VAFIN:0:ROOT Brot:NN:6:oa gekauft=kaufen:VVPP:4:oc und:KON:6:cd "
        "gegessen=essen:VVPP:7:cj",
        "Kim:NE:6:nsubj und:KON:3:cc Lee:NE:1:conj haben:VAFIN:6:aux Brot:NN:6:obj gekauft=kaufen:VVPP:0:root "
        "und:KON:8:cc gegessen=essen:VVPP:6:conj",
    ),
    "relative": (
        "lesen(subject=Mann, object=Buch)",
        "Mann:NN:0:ROOT der:PRELS:6:sb das=der:ART:4:nk Buch:NN:5:oa gelesen=lesen:VVPP:6:oc hat=haben:VAFIN:1:rc",
        "Mann:NN:0:root der:PRELS:5:nsubj das=der:ART:4:det Buch:NN:5:obj gelesen=lesen:VVPP:1:acl "
        "hat=haben:VAFIN:5:aux",
    ),
    "reduced relative": (
        "schreiben(subject=Kim, object=Buch)",
        "Buch:NN:0:ROOT geschrieben=schreiben:VVPP:1:app von:APPR:2:sbp Kim:NE:3:nk",
        "Buch:NN:0:root geschrieben=schreiben:VVPP:1:acl von:APPR:4:case Kim:NE:2:obl",
    ),
    "object control": (
        "bitten(subject=Kim, object=Lee, clause=singen) singen(subject=Lee)",
        "Kim:NE:2:sb bittet=bitten:VVFIN:0:ROOT Lee:NE:2:oa zu:PTKZU:5:pm singen:VVINF:3:oc",
        "Kim:NE:2:nsubj bittet=bitten:VVFIN:0:root Lee:NE:2:obj zu:PTKZU:5:mark singen:VVINF:2:xcomp",
    ),
    "subject control": (
        "versprechen(subject=Kim, recipient=Lee, clause=singen) singen(subject=Kim)",
        "Kim:NE:2:sb verspricht=versprechen:VVFIN:0:ROOT Lee:NE:2:da zu:PTKZU:5:pm singen:VVINF:2:oc",
        "Kim:NE:2:nsubj verspricht=versprechen:VVFIN:0:root Lee:NE:2:iobj zu:PTKZU:5:mark singen:VVINF:2:xcomp",
    ),
    "separable verb and name": (
        "anrufen(subject=sie, object=Anna Berg)",
        "sie:PPER:2:sb ruft=rufen:VVFIN:0:ROOT Anna:NE:4:pnc Berg:NE:2:oa an:PTKVZ:2:svp",
        "sie:PPER:2:nsubj ruft=rufen:VVFIN:0:root Anna:NE:2:obj Berg:NE:3:flat an:PTKVZ:2:compound:prt",
    ),
    "modal and negation": (
        "not können lesen(subject=Kim)",
        "Kim:NE:2:sb kann=können:VMFIN:0:ROOT nicht:PTKNEG:2:ng lesen:VVINF:2:oc",
        "Kim:NE:4:nsubj kann=können:VMFIN:4:aux nicht:PTKNEG:4:advmod lesen:VVINF:0:root",
    ),
    "copula with kein": (
        "not sein(subject=Wolf, complement=Haustier)",
        "Wölfe=Wolf:NN:2:sb sind=sein:VAFIN:0:ROOT keine=kein:PIAT:4:nk Haustiere=Haustier:NN:2:pd",
        "Wölfe=Wolf:NN:4:nsubj sind=sein:VAFIN:4:cop keine=kein:PIAT:4:det Haustiere=Haustier:NN:0:root",
    ),
    "preposition and adjective": (
        "wohnen(subject=sie, in=Haus) Haus(adjective=alt)",
        "sie:PPER:2:sb wohnt=wohnen:VVFIN:0:ROOT in:APPR:2:mo dem=der:ART:3:nk alten=alt:ADJA:3:nk Haus:NN:3:nk",
        "sie:PPER:2:nsubj wohnt=wohnen:VVFIN:0:root in:APPR:6:case dem=der:ART:6:det alten=alt:ADJA:6:amod "
        "Haus:NN:2:obl",
    ),
}

VERSION_1 = {
    "obj": "dobj",
    "obl": "nmod",
    "obl:agent": "nmod",
    "nsubj:pass": "nsubjpass",
    "aux:pass": "auxpass",
    "flat": "name",
    "fixed": "mwe",
}


def version_1(sentence):
    """UD v1 has other labels, and hangs a coordinator from the first conjunct."""
    tokens = [token.split(":", 3) for token in sentence.split()]
    for token in tokens:
        if token[3] == "cc":
            token[2] = tokens[int(token[2]) - 1][2]
        token[3] = "neg" if token[0] in ("not", "never", "no", "nicht") else VERSION_1.get(token[3], token[3])
    return " ".join(map(":".join, tokens))


CASES = [
    pytest.param(expected, tree, id=f"{language} {name}, {scheme}")
    for language, cases in (("English", ENGLISH), ("German", GERMAN))
    for name, (expected, spacy, universal) in cases.items()
    for scheme, tree in (("spaCy", spacy), ("UD v2", universal), ("UD v1", version_1(universal)))
]


@pytest.mark.parametrize(("expected", "tree"), CASES)
def test_construction(expected, tree, tmp_path):
    assert summary(events_of(to_conllu(tree), tmp_path)) == expected


@pytest.mark.parametrize("cases", [ENGLISH, GERMAN], ids=["English", "German"])
@pytest.mark.parametrize("scheme", [1, 2], ids=["spaCy", "UD"])
def test_sentences_do_not_affect_their_neighbours(cases, scheme, tmp_path):
    text = "".join(to_conllu(case[scheme]) for case in cases.values())
    assert summary(events_of(text, tmp_path)) == " ".join(case[0] for case in cases.values())


def test_another_language_is_read_from_its_features(tmp_path):
    rows = [
        "1 Kniha kniha NOUN _ _ 0 root",
        "2 která který DET _ PronType=Int,Rel 4 nsubj:pass",
        "3 nebyla být AUX _ Polarity=Neg 4 aux:pass",
        "4 dána dát VERB _ VerbForm=Part|Voice=Pass 1 acl:relcl",
        "5 Petrovi Petr PROPN _ Case=Dat 4 obl:arg",
    ]
    text = "".join("\t".join([*row.split(), "_", "_"]) + "\n" for row in rows)
    assert summary(events_of(text, tmp_path)) == "not dát(object=kniha, recipient=Petr)"


@pytest.mark.parametrize("labels", [("Sb", "Pred", "Pnom"), ("nn", "root", "rcmod"), ("_", "_", "_")])
def test_an_unknown_scheme_is_an_error(labels, tmp_path):
    tree = "dogs:NNS:2:{} eat:VBP:0:{} meat:NN:2:{}".format(*labels)
    with pytest.raises(CaseframeError, match=r"input\.conllu: unknown scheme"):
        events_of(to_conllu(tree), tmp_path)

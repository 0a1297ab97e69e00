"""Files that mark arguments, and where an argument stands."""

import conllu as peer
import pytest
from trees import to_conllu

import caseframe
from caseframe import CaseframeError, RoleSettings

ACTIVE = "Ann:NNP:2:nsubj wanted=want:VBD:0:root to:TO:4:mark sell:VB:2:xcomp milk:NN:4:obj"
MARKS = [("_", "A0", "A0"), ("want.01", "V", "_"), ("_", "_", "_"), ("sell.01", "A1", "V"), ("_", "_", "A1")]
ROLES = [
    ("_", "agent", "agent"),
    ("want.01", "V", "_"),
    ("_", "_", "_"),
    ("sell.01", "patient", "V"),
    ("_", "_", "patient"),
]
PENN = [("NNP", 2, "SBJ"), ("VBD", 0, "ROOT"), ("TO", 2, "OPRD"), ("VB", 3, "IM"), ("NN", 4, "OBJ")]


def marked(layout, marks):
    lines = []
    for line, (sense, *roles), (tag, head, label) in zip(to_conllu(ACTIVE).splitlines(), marks, PENN, strict=False):
        cells, flag = line.split("\t"), "_" if sense == "_" else "Y"
        if layout != "sense after ten":
            roles = [role.replace("V", "_") for role in roles]
        if layout == "flagged":
            cells = [*cells[:8], flag]
        if layout == "2009":
            cells = [*cells[:3], cells[2], tag, tag, "_", "_", str(head), str(head), label, label, flag]
        lines.append("\t".join([*cells, sense, *roles]) + "\n")
    return "# a comment\n" + "".join(lines) + "\n"


@pytest.fixture(scope="module")
def prior(sample):
    return caseframe.learn(sample, only="roles", roles=RoleSettings(passes=0)).roles


@pytest.mark.parametrize("layout", ["sense after ten", "flagged", "2009"])
@pytest.mark.parametrize(
    "change", [str, lambda text: text.replace("\n", "\r\n"), lambda text: text.replace("_\n", "_ \n"), str.rstrip]
)
def test_exactly_the_marked_cells_are_filled(prior, tmp_path, layout, change):
    marks, roles = [list(map(list, rows)) for rows in (MARKS, ROLES)]
    for rows in (marks, roles) if layout == "2009" else ():  # It marks "to", which heads its clause there.
        rows[2][1], rows[3][1] = rows[3][1], "_"
    (tmp_path / "in.conllu").write_bytes(change(marked(layout, marks) * 2).encode())
    prior.label_files(tmp_path / "in.conllu", tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == marked(layout, roles) * 2


def test_plain_conllu_gains_columns_that_read_back(prior, sample, tmp_path):
    prior.label_files(sample, tmp_path / "out.conllu")
    before, after = (path.read_text(encoding="utf-8") for path in (sample, tmp_path / "out.conllu"))
    assert [line.split("\t")[:10] for line in after.splitlines()] == [line.split("\t") for line in before.splitlines()]
    assert len(peer.parse(after)) == len(peer.parse(before))
    found, again = (
        prior.label_files(path).select("sentence", "predicate", "argument", "role")
        for path in (sample, tmp_path / "out.conllu")
    )
    assert found.equals(again)
    assert caseframe.evaluate_roles(prior, tmp_path / "out.conllu")["accuracy"][0] == 100


def test_columns_that_do_not_match_the_predicates_are_named(prior, tmp_path):
    (tmp_path / "a.conllu").write_text(marked("sense after ten", MARKS).replace("sell.01", "_"))
    with pytest.raises(CaseframeError, match=r"a\.conllu, line 2: the columns of roles"):
        prior.label_files(tmp_path / "a.conllu", tmp_path / "out.conllu")
    assert not (tmp_path / "out.conllu").exists()


def test_different_layouts_do_not_share_an_output(prior, tmp_path):
    for name, layout in (("a", "flagged"), ("b", "sense after ten")):
        (tmp_path / f"{name}.conllu").write_text(marked(layout, MARKS))
    with pytest.raises(CaseframeError, match="different layouts"):
        prior.label_files([tmp_path / "a.conllu", tmp_path / "b.conllu"], tmp_path / "out.conllu")


def test_a_mark_on_a_preposition_gives_its_noun(prior, tmp_path):
    sentence = to_conllu("She:PRP:2:nsubj left=leave:VBD:0:ROOT in:IN:2:prep the:DT:5:det morning:NN:3:pobj")
    marks = ["_\t?", "?\tV", "_\t?", "_\t_", "_\t_"]
    (tmp_path / "a.conllu").write_text(
        "".join(f"{a}\t{b}\n" for a, b in zip(sentence.splitlines(), marks, strict=False))
    )
    table = prior.label_files(tmp_path / "a.conllu")
    assert table.select("argument_token", "argument", "position", "role").row(1) == (3, "morning", "oblique in", "time")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "Milk=milk:NN:3:nsubj:pass was=be:VBD:3:aux:pass sold=sell:VBN:0:root by:IN:5:case Ann:NNP:3:obl",
            {"milk": "object", "Ann": "subject"},
        ),
        (
            "Ann:NNP:4:nsubj can:MD:4:aux not:RB:4:advmod sleep:VB:0:root",
            {"Ann": "intransitive-subject", "can": "auxiliary", "not": "adverb not"},
        ),
        (
            "Ann:NNP:4:nsubj is=be:VBZ:4:cop in:IN:4:case town:NN:0:root",
            {"Ann": "copula-subject", "town": "complement"},
        ),
        (
            "Ann:NNP:2:nsubj told=tell:VBD:0:root Bo:NNP:2:obj that:IN:5:mark rained=rain:VBD:2:ccomp",
            {"Ann": "subject", "Bo": "recipient", "rain": "clause"},
        ),
        (
            "Ann:NNP:2:nsubj made=make:VBD:0:root Bo:NNP:2:obj happy:JJ:2:xcomp",
            {"Ann": "subject", "Bo": "object", "happy": "second-complement"},
        ),
    ],
)
def test_positions(prior, tmp_path, sentence, expected):
    (tmp_path / "a.conllu").write_text(to_conllu(sentence))
    assert dict(prior.label_files(tmp_path / "a.conllu").select("argument", "position").rows()) == expected


def test_case_stands_in_for_a_preposition(prior, tmp_path):
    rows = [
        ("Anna", "PROPN", "Case=Nom", 2, "nsubj"),
        ("asuu", "VERB", "_", 0, "root"),
        ("talo", "NOUN", "Case=Ine", 2, "obl"),
    ]
    lines = [
        f"{n}\t{w}\t{w}\t{upos}\t_\t{feats}\t{head}\t{label}\t_\t_\n"
        for n, (w, upos, feats, head, label) in enumerate(rows, 1)
    ]
    (tmp_path / "a.conllu").write_text("".join(lines))
    assert prior.label_files(tmp_path / "a.conllu")["role"].to_list() == ["agent", "oblique-ine"]


def test_other_extra_columns_are_not_marks(prior, tmp_path):
    (tmp_path / "a.conllu").write_text(to_conllu(ACTIVE).replace("_\n", "_\tO\tB-NP\n"))
    assert prior.label_files(tmp_path / "a.conllu").height == 4

import bz2
import gzip
import json
import lzma

import conllu as peer
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from trees import events_of, summary, to_conllu

import caseframe
from caseframe import CaseframeError
from caseframe.io import chunks, conllu
from caseframe.io.sentences import Piece
from caseframe.syntax.schemes import SCHEMES, UNIVERSAL_TAGS

CLEAN = to_conllu("Cafés=café:NNS:2:nsubj sell:VBP:0:root tea:NN:2:obj")
EXPECTED = "sell(subject=café, object=tea)"
LINES = CLEAN.splitlines(keepends=True)

AS_FOUND = {
    "no last blank line": CLEAN.rstrip(),
    "CRLF and a byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "more blank lines": f"\n\n{CLEAN} \n\t\n",
    "multiword range": "1-2\tCaféssell" + "\t_" * 8 + "\n" + CLEAN,
    "empty node": LINES[0] + "1.1\tdo\tdo\tVERB\t_\t_\t_\t_\t0:root\t_\n" + "".join(LINES[1:]),
    "comments with tabs and quotes": '# text = "a\tb' + "\t" * 12 + "\n" + CLEAN,
    "columns of roles": CLEAN.replace("\t_\n", "\t_\t_\tA0\n"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "CoNLL-U Plus": "# global.columns = ID UPOS FORM LEMMA DEPREL HEAD PARSEME:MWE\n"
    "1\tNOUN\tCafés\tcafé\tnsubj\t2\t*\n2\tVERB\tsell\tsell\troot\t0\t*\n3\tNOUN\ttea\ttea\tobj\t2\t*\n",
}


@pytest.mark.parametrize("kind", AS_FOUND)
def test_files_as_they_are_found(kind, tmp_path):
    assert summary(events_of(AS_FOUND[kind], tmp_path)) == EXPECTED


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_files(ending, module, tmp_path):
    packed = module.compress(CLEAN.encode())
    assert summary(events_of(packed, tmp_path, f"a.conllu.{ending}")) == EXPECTED
    with pytest.raises(CaseframeError, match="that it is whole"):
        events_of(packed[:-12], tmp_path, f"a.conllu.{ending}")


def test_a_missing_lemma_is_the_form(tmp_path):
    text = to_conllu("Kim=_:NNP:2:nsubj Sells=_:VBZ:0:root tea=_:NN:2:obj")
    assert summary(events_of(text, tmp_path)) == "sells(subject=Kim, object=tea)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + CLEAN.replace("\t2\tobj", "\t9\tobj"), "line 7: HEAD 9 is not a token"),
        (CLEAN.replace("\t2\tobj", "\t_\tobj"), "line 3: HEAD is '_'"),
        (CLEAN.replace("\t0\troot", "\t1\troot"), "line 1: .* cycle"),
        (CLEAN.rstrip() + "\n" + CLEAN, "line 4: ID 1 is out of order"),
        (CLEAN.replace("\t", " "), "line 1: .* separated by tabs"),
        (CLEAN + "1\tdogs\tdog\n", "line 5: a column is empty or missing"),
        ("# global.columns = ID FORM\n1\ta\n", "lacks UPOS, HEAD, DEPREL"),
        (CLEAN.replace("NOUN", "NN"), "unknown word classes"),
        (CLEAN.encode("cp1252"), "--encoding"),
        ("# only a comment\n", "no text"),
        ("", "no text"),
    ],
)
def test_faults_are_named(text, message, tmp_path):
    with pytest.raises(CaseframeError, match=message) as error:
        events_of(text, tmp_path)
    assert "input.conllu" in str(error.value)


def test_documents_and_lines_do_not_depend_on_the_cuts(tmp_path, monkeypatch):
    headers = ["", "# newdoc id = a\n# year = 1990\n# sent_id = 1\n", "# newdoc\n# meta::party = Green\n"]
    text = "".join(header + CLEAN * 3 for header in headers)
    whole = events_of(text, tmp_path)
    name = str(tmp_path / "input.conllu")
    described = whole.select("document", "year", "party").unique(maintain_order=True).rows()
    assert described == [(name, None, None), ("a", "1990", None), (f"{name}:28", None, "Green")]
    assert [text.split("\n")[line - 1].split("\t")[2] for line in whole["line"]] == whole["argument"].to_list()
    monkeypatch.setattr(conllu, "PIECE_CHARACTERS", 170)
    monkeypatch.setattr(chunks, "CONLLU_CHARACTERS", 1)
    assert_frame_equal(events_of(text, tmp_path), whole)


def test_each_file_has_its_own_scheme(tmp_path):
    (tmp_path / "a.conllu").write_text(CLEAN.rstrip(), encoding="utf-8")
    (tmp_path / "b.conllu").write_text(to_conllu("sie:PPER:2:sb trinkt=trinken:VVFIN:0:ROOT Tee:NN:2:oa"))
    (tmp_path / "c.conllu").write_text(CLEAN, encoding="utf-8")
    assert summary(caseframe.extract(tmp_path)) == f"{EXPECTED} trinken(subject=sie, object=Tee) {EXPECTED}"


FORMS = st.sampled_from(["_", '"', "#", "'", "a b", "\\", "é", "NA", "1", "-", "not", "which", "by", "of", "able"])


@st.composite
def treebanks(draw):
    """Random trees, with random labels of one scheme."""
    labels = " ".join(draw(st.sampled_from(SCHEMES)).labels.values()).split()
    random, text = draw(st.randoms(use_true_random=False)), ""
    for size in draw(st.lists(st.integers(1, 25), min_size=1, max_size=6)):
        order = random.sample(range(1, size + 1), size)
        heads = {token: random.choice(order[:n] or [0]) for n, token in enumerate(order)}
        for token in range(1, size + 1):
            tag = random.choice([*UNIVERSAL_TAGS.split(), *["VERB", "NOUN", "PROPN", "ADP"] * 5])
            form, xpos = draw(FORMS), random.choice(["_", "VB", "VBN", "VBG", "VBD"])
            text += f"{token}\t{form}\t{form}\t{tag}\t{xpos}\t_\t{heads[token]}\t{random.choice(labels)}\t_\t_\n"
        text += "\n"
    return text


@given(treebanks())
def test_tokens_agree_with_the_conllu_library(text):
    tokens = conllu.parse([Piece("a", 1, text, "a", columns=conllu.COLUMNS)]).tokens
    expected = [
        (number, token["id"], token["form"], token["upos"], token["head"], token["deprel"])
        for number, sentence in enumerate(peer.parse(text))
        for token in sentence
    ]
    assert tokens.select("sentence", "token", "form", "upos", "head", "deprel").rows() == expected


@given(treebanks())
@pytest.mark.slow
def test_any_tree_gives_rows_within_its_sentence(tmp_path, text):
    events = events_of(text, tmp_path)
    blocks = np.cumsum([not line for line in text.split("\n")])
    assert events["sentence"].to_list() == [blocks[line - 1] for line in events["line"]]
    assert events.select(pl.col("predicate", "argument").null_count()).row(0) == (0, 0)


@pytest.fixture(scope="module")
def english_roles():
    return caseframe.load().roles


@given(treebanks(), st.randoms(use_true_random=False))
@pytest.mark.slow
def test_any_marks_on_any_tree_are_all_labelled(english_roles, tmp_path, text, random):
    marked = "# comments alone\n\n"
    for sentence in filter(str.strip, text.split("\n\n")):
        lines = [line for line in sentence.split("\n") if line]
        predicates = sorted(random.sample(range(len(lines)), min(2, len(lines))))
        for n, line in enumerate(lines):
            cells = ["V" if n == predicate else random.choice("_?") for predicate in predicates]
            marked += "\t".join([line, "?" if n in predicates else "_", *cells]) + "\n"
        marked += "\n"
    for name, content in (("plain", text), ("marked", marked)):
        (tmp_path / f"{name}.conllu").write_text(content, encoding="utf-8")
        english_roles.label_files(tmp_path / f"{name}.conllu", tmp_path / "out.conllu")
    lines = (tmp_path / "out.conllu").read_text(encoding="utf-8").split("\n")
    for before, after in zip(marked.split("\n"), lines, strict=True):
        for n, (old, new) in enumerate(zip(before.split("\t"), after.split("\t"), strict=True)):
            assert (new not in ("", "_") and " " not in new) if old == "?" and n >= 10 else new == old


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("size", [6_000_000, 400])
def test_a_sentences_comments_are_its_own(numbered, size, tmp_path, monkeypatch):
    monkeypatch.setattr(conllu, "PIECE_CHARACTERS", size)
    monkeypatch.setattr(chunks, "CONLLU_CHARACTERS", 1)
    turns = ["# speaker = Ann\n", "# speaker = Bob\n", "", "# speaker = Ann\n", "", "# speaker = Bob\n"]
    text = "".join(f"# sent_id = {n}\n" * numbered + turn + CLEAN for n, turn in enumerate(turns))
    speech = f"# newdoc id = b\n# speaker = Cy\n# sent_id = 1\n# tone = sad\n# meta::year = 1991\n{CLEAN * 2}"
    events = events_of(f"# newdoc id = a\n# year = 1990\n{text}{speech}", tmp_path).unique(
        "sentence", maintain_order=True
    )
    assert events["speaker"].to_list() == ["Ann", "Bob", None, "Ann", None, "Bob", "Cy", "Cy"]
    assert events["year"].to_list() == ["1990"] * 6 + ["1991"] * 2
    assert events["tone"].to_list() == [None] * 6 + ["sad", None]


def test_a_field_for_each_document_shares_one_column(tmp_path):
    events = events_of("".join(f"# newdoc\n# year = {n}\n# key{n} = é{n}\n{CLEAN}" for n in range(2_000)), tmp_path)
    assert events.width < 125
    for row in events.gather_every(97).rows(named=True):
        own = json.loads(row["other_metadata"] or "{}") | {k: v for k, v in row.items() if k.startswith("key") and v}
        assert own == {f"key{row['year']}": f"é{row['year']}"}

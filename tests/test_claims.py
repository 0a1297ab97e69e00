"""Does `extract` say that it happened just where the text does? The sentences are model-labelled."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from random import Random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from trees import summary

import caseframe
from caseframe import Reading
from caseframe.annotation.reading import annotate_text
from caseframe.annotation.stance import STANCES
from caseframe.annotation.tables import TABLES, annotate
from caseframe.io import conllu
from caseframe.io.sentences import Piece
from caseframe.report import sketches
from caseframe.syntax.lemmas import mended

with (Path(__file__).parent / "fixtures" / "claims.tsv").open(encoding="utf-8") as file:
    CLAIMS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.fixture(scope="module")
def claimed(needs_parser, tmp_path_factory):
    """Each text is a file, since a short one must be recognised by itself."""
    needs_parser("en")
    folder = tmp_path_factory.mktemp("claims")
    texts = {text: folder / f"{n}.txt" for n, text in enumerate(dict.fromkeys(claim["text"] for claim in CLAIMS))}
    for text, path in texts.items():
        path.write_text(text.replace("\\n", "\n"), encoding="utf-8")
    table = caseframe.extract(folder)
    return {text: table.filter(source=str(path)) for text, path in texts.items()}


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: f"{claim['kind']}: {claim['text'][:40]}")
def test_claim(claim, claimed):
    rows, told = claimed[claim["text"]], defaultdict(set)
    for row in rows.filter(predicate=claim["predicate"], stance="stated", negated=False).rows(named=True):
        told[row["event"]] |= {(row["slot"], word) for word in re.findall(r"\w+|%", row["argument"].lower())}
    wanted = {tuple(pair.split("=")) for pair in claim["arguments"].split()}
    assert any(wanted <= event for event in told.values()) == (claim["holds"] == "yes"), summary(rows)


@pytest.fixture
def extract(needs_parser):
    needs_parser("en")
    return lambda text: annotate_text(text, Reading()).events


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "stance", "source"),
    [
        ("Brandt managed to sell the mill.", "stated", None),
        ("Analysts denied that Brandt sold the mill.", "denied", "analyst"),
        ("Brandt did not fail to sell the mill.", "stated", None),
        ("Brandt may fail to sell the mill.", "possible", None),
        ("Brandt will sell the mill.", "possible", None),
        ("Anna Berg believes that Brandt sold the mill.", "possible", "Anna Berg"),
        ("Brandt agreed to sell the mill.", "intended", None),
        ("If Brandt sells the mill, we leave.", "conditional", None),
        ("Did Brandt sell the mill?", "asked", None),
        ("Sell the mill.", "requested", None),
        ("The mayor said that Brandt had sold the mill.", "stated", "mayor"),
        ("According to the mayor, Brandt sold the mill.", "stated", "mayor"),
        ("“It is late,” said Anna. “Come in. Brandt sold the mill.”", "stated", "Anna"),
        ('"Brandt sold the mill. It was old!" cried the captain.', "stated", "captain"),
        ("“It is late,” said Anna.\n\n“Brandt sold the mill.”", "stated", None),
        ("“It is late,” said Anna. Brandt sold the mill.", "stated", None),
    ],
)
def test_stance_and_source(text, stance, source, extract):
    assert set(extract(text).filter(predicate="sell").select("stance", "according_to").rows()) == {(stance, source)}


@pytest.mark.parametrize(
    ("text", "verb", "subjects"),
    [
        ("It is hard to sell the mill.", "sell", []),
        ("This is like selling the mill.", "sell", []),
        ("The goal is to sell the mill.", "sell", []),
        ("Anna's goal is to sell the mill.", "sell", ["Anna"]),
        ("They found a way to sell the mill.", "sell", []),
        ("It seems that Anna sold the mill.", "seem", []),
        ("Anna recommended selling the mill.", "sell", []),
        ("Anna is to sell the mill.", "sell", ["Anna"]),
        ("It is able to lift a car.", "lift", ["it"]),
        ("Anna was the first woman to sell a mill.", "sell", ["woman"]),
    ],
)
def test_what_only_names_a_clause_does_nothing_in_it(text, verb, subjects, extract):
    events = extract(text).filter(predicate=verb)
    assert events.height
    assert events.filter(slot="subject")["argument"].to_list() == subjects


def test_a_quoted_command_is_not_the_speakers_own_act(extract):
    events = extract("“Sell the mill,” said Anna.").filter(predicate="sell")
    assert events.select("slot", "stance", "according_to").rows() == [("object", "requested", "Anna")]


def test_a_speaker_does_not_share_the_stance_of_the_speech(extract):
    events = extract("“I should not be surprised,” said Darcy, “if he were to give it up.”")
    assert set(events.filter(predicate="say")["stance"]) == {"stated"}


def test_classes_and_phrases(extract):
    events = extract("The **old** firm's purchase of a number of mills hurt working families.")
    assert events.select("predicate", "predicate_class", "slot", "phrase").rows() == [
        ("firm", None, "adjective", "old"),
        ("purchase", "NOUN", "subject", "The old firm"),
        ("purchase", "NOUN", "object", "a number of mills"),
        ("hurt", "VERB", "subject", "The old firm's purchase"),
        ("hurt", "VERB", "object", "working families"),
        ("work", "ADJ", "subject", "working families"),
    ]


@pytest.mark.parametrize(
    ("form", "xpos", "given", "expected"),
    [
        ("taxes", "NNS", "taxis", "tax"),
        ("taxis", "NNS", "taxis", "taxi"),
        ("species", "NNS", "specie", "species"),
        ("leaves", "NNS", "leave", "leaf"),
        ("infrared", "VBN", "infrare", "infrared"),
        ("drank", "VB", "drank", "drink"),
        ("saw", "VBP", "saw", "see"),
        ("found", "VB", "found", "found"),
        ("singing", "VBG", "singe", "sing"),
        ("hoping", "VBG", "hop", "hope"),
        ("staring", "VBG", "star", "stare"),
        ("texted", "VBD", "texte", "text"),
        ("’s", "VBZ", "’", "be"),
        ("bases", "NNS", "own choice", "own choice"),
    ],
)
def test_lemmas(form, xpos, given, expected):
    assert mended(form, xpos, given) == expected


TAKEOVERS = "Microsoft acquired Skype. " * 3 + "Analysts denied that Microsoft acquired Oracle. "
TAKEOVERS += "Microsoft did not acquire Google. Nokia and Siemens acquired Alcatel and Osram respectively."


@pytest.mark.slow
def test_facts_answers_and_sketches_keep_the_rest_apart(needs_parser, tmp_path, caplog):
    needs_parser("en")
    (tmp_path / "a.txt").write_text(TAKEOVERS)
    model = caseframe.learn(tmp_path / "a.txt", only="relations")
    stated = {("Microsoft", "Skype"), ("Nokia", "Alcatel"), ("Siemens", "Osram")}
    assert set(model.relations.facts().select("head", "tail").rows()) == stated
    others = model.relations.facts(all_stances=True).filter(pl.col("tail").is_in(["Oracle", "Google"]))
    assert set(others.select("tail", "stance", "negated").rows()) == {
        ("Oracle", "denied", False),
        ("Google", "stated", True),
    }
    links = sketches.sketch(model.corpus).links.filter(head="acquire", filler="microsoft")
    assert dict(links.select("slot", "count").rows()) == {"subject": 3, "subject" + sketches.UNREAL: 2}
    with caplog.at_level("INFO"):
        assert caseframe.load().ask("Who acquired Oracle?", model).is_empty()
    assert "The best is denied" in caplog.text
    assert caseframe.load().ask("Who acquired Osram?", model)["answer"].to_list() == ["Siemens"]


@pytest.mark.slow
def test_a_comparison_keeps_stances_apart(needs_parser, tmp_path):
    needs_parser("en")
    (tmp_path / "a.txt").write_text("We cut taxes. Working families rest. " * 20)
    (tmp_path / "b.txt").write_text("We will cut taxes. The tax cut helped. " * 20)
    table = caseframe.compare(tmp_path / "a.txt", tmp_path / "b.txt").table
    found = table.filter(pl.col("subject").is_null(), verb="cut").select("group", "stance", "count", "other_count")
    assert sorted(found.rows()) == [("a.txt", "stated", 20, 0), ("b.txt", "possible", 20, 0)]
    assert "work" not in table["verb"]


WORDS = """not:PART:RB
,:PUNCT:, “:PUNCT:`` ”:PUNCT:'' ?:PUNCT:. and:CCONJ:CC but:CCONJ:CC of:ADP:IN by:ADP:IN to:PART:TO
it:PRON:PRP who:PRON:WP 's:AUX:VBZ is:AUX:VBZ say:VERB:VBD let:VERB:VB provided:VERB:VBN rob:VERB:VBN fail:VERB:VBG
purchase:NOUN:NN none:PRON:NN Ann:PROPN:NNP respectively:ADV:RB faire:VERB:VB""".split()
LABELS = {
    "ROOT": "nsubj nsubjpass dobj prep pobj agent attr ccomp xcomp advcl relcl acl conj cc neg aux auxpass poss appos",
    "root": "nsubj obj obl case cop ccomp xcomp advcl acl:relcl conj cc advmod aux aux:caus nsubj:caus orphan compound",
}


@given(st.sampled_from(list(LABELS)), st.integers(0, 10**6))
@pytest.mark.slow
def test_any_tree_can_be_annotated(root, seed):
    random, lines = Random(seed), []
    for _ in range(40):
        order = random.sample(range(1, 10), 9)
        heads = {token: random.choice(order[:n]) if n else 0 for n, token in enumerate(order)}
        for token, head in sorted(heads.items()):
            form, upos, xpos = random.choice(WORDS).split(":")
            label = random.choice(LABELS[root].split()) if head else root
            lines.append(f"{token}\t{form}\t{form}\t{upos}\t{xpos}\tVerbForm=Inf\t{head}\t{label}\t_\tNER=B-ORG\n")
        lines.append("\n")
    chunk = [Piece("a", 1, "".join(lines), "a", columns=conllu.COLUMNS)]
    annotation = annotate(chunk, conllu.parse(chunk), Reading(language=None if root == "ROOT" else "fr"))
    assert all(getattr(annotation, table)["sentence"].is_sorted() for table in TABLES)
    assert set(annotation.events["stance"]) <= set(STANCES)
    # No row takes a word from a neighbouring sentence.
    words = annotation.tokens.select("sentence", "line", argument_token="token")
    assert annotation.events.join(words, on=words.columns, how="anti").is_empty()

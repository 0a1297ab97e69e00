"""What users bring into their own code: the spaCy component, embeddings, aliases and names."""

import multiprocessing
import re
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training.initialize import read_vectors

import caseframe
from caseframe import CaseframeError, Reading
from caseframe.io.pipelines import find_pipeline
from caseframe.syntax import recognition


@pytest.fixture(scope="module")
def nlp(needs_parser):
    needs_parser("en")
    pipeline = spacy.load(find_pipeline("en"))
    pipeline.add_pipe("caseframe")
    return pipeline


def test_the_component_puts_events_on_the_doc(nlp):
    _, empty, doc = nlp.pipe(
        ["Cats sleep.", "", "It rained.\n\nThe tea was not sold by the farmer. Marie Curie was born in Warsaw."]
    )
    event = next(event for event in doc._.events if event["predicate"] == "sell")
    verb, english = doc[event["token"]], caseframe.load()
    assert (empty._.events, verb.text, event["negated"], event["passive"]) == ([], "sold", True, True)
    assert [(role, token.text) for role, token in verb._.roles] == [("agent", "farmer"), ("patient", "tea")]
    assert verb._.frame == english.frames.label("The tea was not sold by the farmer.")["frame"][0]
    assert event["arguments"][1]["score"] == pytest.approx(english.preferences.score(verb="sell", object="tea"))
    [fact] = doc._.relations
    assert [doc[slice(*fact[side])].text for side in ("head", "tail")] == ["Marie Curie", "Warsaw"]
    assert len(Doc(nlp.vocab).from_bytes(doc.to_bytes())._.events) == len(doc._.events)


def test_the_component_scores_an_oblique_with_its_preposition(nlp):
    [event] = nlp("She slept in the garden.")._.events
    expected = caseframe.load().preferences.score(verb="sleep", preposition="in", oblique="garden")
    assert event["arguments"][-1]["score"] == pytest.approx(expected)


def test_the_component_builds_each_tree_once(nlp, monkeypatch):
    built, tree = [], recognition.Tree
    monkeypatch.setattr(recognition, "Tree", lambda *own: built.append(1) or tree(*own))
    doc = nlp("Marie Curie was born in Warsaw.")
    assert (len(doc._.events), len(doc._.relations), len(built)) == (1, 1, 1)


def test_the_component_needs_a_parser():
    blank = spacy.blank("en")
    blank.add_pipe("caseframe")
    with pytest.raises(CaseframeError, match="a parser before it"):
        blank("Cats sleep.")


def read_text_vectors(path):
    return read_vectors(path, 0)


def read_binary_vectors(path):
    """After the header, each word has a space, its floats, and perhaps a line end."""
    header, _, body = path.read_bytes().partition(b"\n")
    count, width = map(int, header.split())
    words, rows = zip(*re.findall(rb"\n?(\S+) (.{%d})" % (4 * width), body, re.DOTALL), strict=True)
    assert len(words) == count
    return np.array([np.frombuffer(row, "<f4") for row in rows]), [word.decode() for word in words]


@pytest.mark.parametrize(("name", "read"), [("a.vec", read_text_vectors), ("a.bin", read_binary_vectors)])
def test_embeddings_are_in_the_formats_of_word2vec(name, read, tmp_path):
    english = caseframe.load().preferences
    english.export("verb", tmp_path / name)
    (rows, words, *_), ours = read(tmp_path / name), english.similar(verb="drink", top=5)
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    cosines = units @ units[words.index("drink")]
    nearest = np.argsort(-cosines)[1:6]
    assert [words[row] for row in nearest] == ours["verb"].str.replace(" ", "_").to_list()
    assert np.allclose(cosines[nearest], ours["similarity"], atol=1e-4)
    assert "give_up" in words


@pytest.mark.slow
def test_aliases_merge_whole_names_only(needs_parser, tmp_path):
    needs_parser("en")
    (tmp_path / "a.txt").write_text("Then Lizzy wrote a letter. Miss Bennet refused Mr. Collins. Jane Bennet smiled.")
    (tmp_path / "aliases.csv").write_text(
        "Name;Alias\nElizabeth Bennet;lizzy\nElizabeth Bennet;Miss Bennet\nFather;Bennet\nWilliam;Mr Collins\n"
    )
    model = caseframe.learn(tmp_path / "a.txt", only="roles", reading=Reading(aliases=tmp_path / "aliases.csv"))
    arguments = model.corpus.scan("events").collect()["argument"].to_list()
    assert arguments == ["Elizabeth Bennet", "letter", "Elizabeth Bennet", "William", "Jane Bennet"]
    assert "Lizzy" in model.roles.show("write")["example"][0]
    assert caseframe.load().ask("Whom did Lizzy refuse?", model)["answer"].to_list() == ["William"]


def test_an_alias_stands_for_one_name(tmp_path):
    (tmp_path / "a.csv").write_text("alias,name\nMiss Bennet,Jane\nmiss bennet,Elizabeth\n")
    with pytest.raises(CaseframeError, match=r"line 3: .* both 'Jane' and 'Elizabeth'"):
        Reading(aliases=tmp_path / "a.csv")


def test_new_names_are_saved_and_change_nothing_else(sample_model, sample, command, tmp_path):
    shutil.copytree(sample_model, tmp_path / "model")
    before = caseframe.load(sample_model)
    frame = before.frames.show("drink")["frame"][0]
    command("rename", "model", "roles", "agent", "actor")
    model = caseframe.load(tmp_path / "model").rename(roles={"actor": "doer"}, frames={frame: "Ingestion"})
    model.save(tmp_path / "other")
    after, names = caseframe.load(tmp_path / "other"), {"agent": "doer", frame: "Ingestion"}
    for part in ("roles", "frames"):
        expected = getattr(before, part).label_files(sample).with_columns(pl.col("^(role|frame)$").replace(names))
        assert getattr(after, part).label_files(sample).equals(expected)
    assert "doer" in after.frames.show("Ingestion")["role"]
    assert (tmp_path / "model" / "report.html").read_bytes() != (sample_model / "report.html").read_bytes()


def test_relations_can_be_renamed(needs_parser):
    needs_parser("en")
    english, text = caseframe.load(), "Marie Curie was born in Warsaw."
    renamed = english.rename(relations={english.relations.label(text)["cluster"][0]: "place of birth"})
    assert renamed.relations.label(text)["cluster"].to_list() == ["place of birth"]


@pytest.mark.parametrize(
    ("names", "message"),
    [({"agnet": "x"}, "Did you mean agent"), ({"agent": "a b"}, "one word"), ({"agent": "patient"}, "its own name")],
)
def test_names_that_cannot_be_given(sample_model, names, message):
    with pytest.raises(CaseframeError, match=message):
        caseframe.load(sample_model).rename(roles=names)


def test_a_notebook_gets_whole_sentences_as_text():
    shown = caseframe.display(pl.DataFrame({"text": ["<b>" + "long " * 30], "line": 1}))._repr_html_()
    assert "&lt;b&gt;" + "long " * 30 in shown
    assert "line" not in shown
    assert "preferences, roles" in caseframe.load()._repr_html_()


IN_PROCESSES = """
import json, multiprocessing, sys, spacy
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[2])
    nlp = spacy.load(sys.argv[1])
    nlp.add_pipe("caseframe")
    texts = ["The duke sold the mill.", "", "Marie Curie was born in Warsaw."] * 2
    for n_process in (1, 2):
        docs = nlp.pipe(texts, n_process=n_process, batch_size=3)
        print(json.dumps([(doc._.events, doc._.relations, [token._.frame for token in doc]) for doc in docs]))
"""


@pytest.mark.parametrize("start", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
@pytest.mark.slow
def test_the_component_works_in_several_processes(start, needs_parser, tmp_path):
    needs_parser("en")
    (tmp_path / "a.py").write_text(IN_PROCESSES)
    words = [sys.executable, tmp_path / "a.py", find_pipeline("en"), start]
    alone, together = subprocess.run(words, capture_output=True, text=True, check=True, timeout=240).stdout.splitlines()
    assert alone == together
    assert '"predicate": "sell"' in alone


@pytest.mark.parametrize("saved", [False, True])
def test_the_component_follows_a_retokenised_doc(nlp, saved):
    doc = nlp("Marie Curie was born in Warsaw. The old duke sold the mill.")
    before = [doc[slice(*fact["head"])].text for fact in doc._.relations]
    doc = Doc(nlp.vocab).from_bytes(doc.to_bytes()) if saved else doc
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
        retokenizer.merge(doc[7:10])
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[4], ["War", "saw"], heads=[(doc[4], 1), doc[3]])
    roles = {token.text: [word.text for _, word in token._.roles] for token in doc if token._.frame}
    assert roles == {"born": ["Marie Curie", "saw"], "sold": ["The old duke", "mill"]}
    assert [doc[slice(*fact["head"])].text for fact in doc._.relations] == before == ["Marie Curie"]


def test_renaming_keeps_a_report_that_cannot_be_made_anew(sample_model, command, tmp_path):
    shutil.rmtree(shutil.copytree(sample_model, tmp_path / "model") / "corpus")
    assert "is kept as it was" in command("rename", "model", "roles", "agent", "actor").stderr
    assert (tmp_path / "model" / "report.html").read_bytes() == (sample_model / "report.html").read_bytes()
    assert "actor" in caseframe.load(tmp_path / "model").roles.show()["role"]
    # Another model must not come with this one's quotations.
    caseframe.Model.of({}, roles=caseframe.load(sample_model).roles).save(tmp_path / "model", overwrite=True)
    assert not (tmp_path / "model" / "report.html").exists()

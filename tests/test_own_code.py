"""What users bring into their own code: the spaCy component, embeddings, aliases and names."""

import shutil

import numpy as np
import polars as pl
import pytest
import spacy
from gensim.models import KeyedVectors
from spacy.tokens import Doc

import caseframe
from caseframe import CaseframeError, Reading
from caseframe.corpus.pipelines import find_pipeline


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


def test_the_component_needs_a_parser():
    blank = spacy.blank("en")
    blank.add_pipe("caseframe")
    with pytest.raises(CaseframeError, match="a parser before it"):
        blank("Cats sleep.")


@pytest.mark.parametrize("name", ["a.vec", "a.bin"])
def test_embeddings_load_in_gensim(name, tmp_path):
    english = caseframe.load().preferences
    english.export("verb", tmp_path / name)
    vectors, ours = (
        KeyedVectors.load_word2vec_format(tmp_path / name, binary=name == "a.bin"),
        english.similar(verb="drink", top=5),
    )
    words, cosines = zip(*vectors.most_similar("drink", topn=5), strict=True)
    assert list(words) == ours["verb"].str.replace(" ", "_").to_list()
    assert np.allclose(cosines, ours["similarity"], atol=1e-4)
    assert "give_up" in vectors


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

"""Saved models of format 1 keep opening, and keep giving what they gave.

Each folder in `fixtures/format-1` has a model, and the results of its queries at the time. They were learnt from
the first sentences of the demonstration's sample, and from `pairs.jsonl`. `whole` was learnt from its `stories.csv`,
with an alias and in two chunks, and has in `results/` what its version made of that text.
"""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import caseframe

FIXTURES = Path(__file__).parent / "fixtures" / "format-1"
QUERIES = {
    "preferences": lambda part: part.rank("object", verb="drink", top=None).sort("object"),
    "roles": lambda part: part.label_files(FIXTURES / "text.conllu").select("argument", "role", "confidence"),
    "frames": lambda part: part.label_files(FIXTURES / "text.conllu").select("frame", "role", "confidence"),
    "relations": lambda part: part.show(top=None),
}
RESULTS = sorted(FIXTURES.glob("*/*.tsv"))


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_gives_what_it_gave(path, tmp_path):
    caseframe.load(path.parent / "model").save(tmp_path / "again")
    for folder in (path.parent / "model", tmp_path / "again"):
        found = QUERIES[path.stem](getattr(caseframe.load(folder), path.stem))
        assert_frame_equal(found, pl.read_csv(path, separator="\t", schema=found.schema), abs_tol=1e-3)


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("relations-*")), ids=lambda folder: folder.name)
def test_stored_relations_label_as_they_did(folder, needs_parser):
    needs_parser("en")
    found = caseframe.load(folder / "model").relations.label_files(FIXTURES / "pairs.jsonl")["cluster"]
    assert found.to_list() == (folder / "clusters.txt").read_text(encoding="utf-8").splitlines()


def test_every_kind_of_part_has_a_fixture():
    assert {path.stem for path in RESULTS} == set(QUERIES)


def test_a_first_model_with_its_corpus_gets_a_report_and_answers(needs_parser):
    needs_parser("en")
    model = caseframe.load(FIXTURES / "with-corpus" / "model")
    assert 'id="data-sentences-0"' in model.report().html
    assert "farmer" in caseframe.load().ask("Who drank tea?", model)["answer"]


WHOLE = FIXTURES / "whole"
OF_THE_CORPUS = {
    "facts": lambda model: model.relations.facts(),
    "infer": lambda model: model.infer(),
    "show": lambda model: model.roles.show("drink"),
    "ask": lambda model: model.ask("Who drank rum?"),
}


def assert_as_stored(found, name):
    found = found.drop("stance", strict=False)[:, : 10 if name == "facts" else None]
    stored = pl.read_csv(WHOLE / "results" / f"{name}.tsv", separator="\t", schema=found.schema)
    assert stored.height
    if name == "facts":  # The same facts, ranked by another confidence.
        found, stored = (own.drop("confidence").sort(pl.all()) for own in (found, stored))
    assert_frame_equal(found, stored, abs_tol=1e-3)


@pytest.mark.parametrize("name", OF_THE_CORPUS)
@pytest.mark.slow
def test_a_stored_corpus_gives_what_it_gave(name, tmp_path, needs_parser):
    needs_parser("en")
    caseframe.load(WHOLE / "model").save(tmp_path / "again")
    for folder in (WHOLE / "model", tmp_path / "again"):
        assert_as_stored(OF_THE_CORPUS[name](caseframe.load(folder)), name)


@pytest.mark.parametrize("name", ["extract", "roles", "frames"])
def test_a_stored_corpus_is_input_as_its_text_was(name):
    model = caseframe.load(WHOLE / "model")
    found = (caseframe.extract if name == "extract" else getattr(model, name).label_files)(WHOLE / "model")
    found = found.drop("stance", "according_to", "predicate_class", "phrase", "entity", "name", strict=False)
    stored = pl.read_csv(WHOLE / "results" / f"{name}.tsv", separator="\t", schema=found.schema)
    if name == "extract":  # In format 1, Bob was the object of "told Bob that he left".
        stored = stored.with_columns(slot=pl.when(argument="Bob").then(pl.lit("recipient")).otherwise("slot"))
    assert_frame_equal(found, stored, abs_tol=1e-3)


def test_learning_from_a_stored_corpus_gives_the_newest_format(tmp_path):
    model = caseframe.learn(WHOLE / "model", tmp_path / "new", only="relations", report=False)
    assert json.loads((tmp_path / "new" / "model.json").read_text())["format"] == 2
    assert {path.name for path in (tmp_path / "new" / "corpus").iterdir()} >= {"mentions", "instances", "pairs"}
    assert model.trained_on["aliases"]["lizzy"] == "Elizabeth Bennet"
    assert_as_stored(model.relations.facts(), "facts")

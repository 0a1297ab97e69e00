"""The contract that every method keeps."""

import numpy as np
import polars as pl
import pytest
from planted import planted_tuples, unseen_pairs
from polars.testing import assert_frame_equal

import caseframe
from caseframe import CaseframeError, PreferenceSettings
from caseframe.models.preferences import scorer
from caseframe.models.preferences.methods import METHODS

pytestmark = pytest.mark.slow

SYSTEMS = {
    "product": {},
    "product, separate nouns": {"nouns": "separate"},
    "paper": {"method": "paper"},
    "paper, shared nouns": {"method": "paper", "nouns": "shared"},
    "paper, lbfgs": {"method": "paper", "optimizer": "lbfgs"},
    "ntn": {"method": "ntn"},
    "rooth": {"method": "rooth", "dimensions": 16},
    "erk": {"method": "erk"},
    "ntf": {"method": "ntf", "dimensions": 12},
}
QUERIES = pl.DataFrame(
    [
        {"verb": "v0_0", "subject": "s0_1", "object": "o0_1", "preposition": "p0", "oblique": "l0_1"},
        {"verb": "v1_0", "subject": "s0_1", "object": "o1_1"},
        {"verb": "v1_2", "object": "o1_1"},
        {"verb": "v1_2", "subject": "s3_1"},
        {"subject": "s0_1", "object": "o1_1"},
        {"noun": "o2_1", "adjective": "a2_3"},
        {"verb": "v1_2"},
        {"object": "o1_1"},
    ]
)


@pytest.fixture(scope="module", params=SYSTEMS)
def settings(request):
    return PreferenceSettings(**SYSTEMS[request.param])


@pytest.fixture(scope="module")
def model(settings, planted_file):
    return caseframe.learn(planted_file, preferences=settings)


def accuracy(model, *pattern):
    good, bad = (model.preferences.score(unseen_pairs(*pattern, shift))["score"] for shift in (0, 1))
    return (good > bad).mean()


@pytest.mark.parametrize("pattern", [("verb", "v", "object", "o"), ("noun", "o", "adjective", "a")])
def test_prefers_unseen_pairs_of_the_planted_class(model, pattern):
    assert accuracy(model, *pattern) >= 0.95


@pytest.mark.parametrize("method", ["paper", "ntn", "product"])
def test_with_learning_off_it_does_not(method, planted_file):
    model = caseframe.learn(planted_file, preferences=PreferenceSettings(method=method, passes=0))
    assert accuracy(model, "verb", "v", "object", "o") < 0.8


def test_scores_any_subset_of_slots_alike_in_a_table_and_alone(model):
    scores = model.preferences.score(QUERIES)["score"]
    alone = [model.preferences.score(**{k: v for k, v in row.items() if v}) for row in QUERIES.iter_rows(named=True)]
    assert scores.is_finite().sum() == QUERIES.height
    np.testing.assert_allclose(scores, alone, rtol=1e-4, atol=1e-4)


def test_the_compiled_path_agrees(model, monkeypatch):
    table = pl.concat([QUERIES] * 5)
    expected = model.preferences.score(table)["score"]
    for name, value in (("JAX_AFTER", 0), ("NUMPY_ROWS", 1), ("JAX_ROWS", 2)):
        monkeypatch.setattr(scorer, name, value)
    np.testing.assert_allclose(model.preferences.score(table)["score"], expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("slot", "words"),
    [
        ("object", {"verb": "v1_2"}),
        ("verb", {"subject": "s1_0", "object": "o1_1"}),
        ("oblique", {"verb": "v1_2", "subject": "s1_0", "preposition": "p1"}),
        ("adjective", {"noun": "o1_0"}),
    ],
)
def test_rank_agrees_with_score(model, slot, words):
    ranking = model.preferences.rank(slot, top=None, **words)
    scored = model.preferences.score(ranking.select(slot, **{k: pl.lit(v) for k, v in words.items()}))
    assert ranking["score"].is_sorted(descending=True)
    assert ranking[slot][0][1] == "1"
    assert ranking["frequency"].to_list() == scored["frequency"].to_list()
    np.testing.assert_allclose(ranking["score"], scored["score"], rtol=1e-4, atol=1e-4)
    assert_frame_equal(model.preferences.rank(slot, top=3, **words), ranking.head(3))


def test_neighbours_are_of_the_same_class(model):
    neighbours = model.preferences.similar(verb="v2_3", top=3)["verb"].to_list()
    assert [word[:2] for word in neighbours] == ["v2"] * 3
    assert "v2_3" not in neighbours


def test_an_unknown_word_is_flagged_and_gets_no_score(model):
    table = pl.DataFrame({"verb": ["v0_0", "zorb", "zorb", None], "object": ["o0_1", "o0_1", "blick", None]})
    scored = model.preferences.score(table)
    assert scored["unknown"].to_list() == ["", "zorb", "zorb, blick", ""]
    assert scored["score"].is_null().to_list() == [False, True, True, True]
    assert model.preferences.score(verb="zorb", object="o0_1") is None


def test_probabilities_sum_to_one_or_are_refused(model, settings):
    objects = model.preferences.rank("object", top=None, subject="s0_0", verb="v0_1")
    table = objects.select("object", subject=pl.lit("s0_0"), verb=pl.lit("v0_1"))
    if settings.method not in ("product", "rooth"):
        with pytest.raises(CaseframeError, match="not probabilities"):
            model.preferences.score(table, target="object")
        return
    scored = model.preferences.score(table, target="object")
    assert scored["probability"].sum() == pytest.approx(1, abs=1e-4)
    np.testing.assert_allclose(scored["association"], objects["association"], atol=1e-4)
    prior = model.preferences.score(table.select("object"))["score"]
    np.testing.assert_allclose(scored["association"], scored["probability"].log() - prior, atol=1e-4)


def test_a_saved_model_gives_the_same_scores(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = caseframe.load(tmp_path / "model").preferences
    assert loaded.settings == model.preferences.settings
    assert_frame_equal(loaded.score(QUERIES), model.preferences.score(QUERIES))


def test_the_order_of_files_and_rows_does_not_matter(model, settings, tmp_path):
    shuffled = planted_tuples().sample(fraction=1, shuffle=True, seed=1)
    shuffled[:900].write_csv(tmp_path / "b.csv")
    shuffled[900:].write_csv(tmp_path / "a.csv")
    again = caseframe.learn([tmp_path / "b.csv", tmp_path / "a.csv"], preferences=settings).preferences
    for name, weights in model.preferences.weights.items():
        np.testing.assert_array_equal(again.weights[name], weights, err_msg=name)


@pytest.mark.parametrize("method", METHODS)
def test_one_tuple_is_enough_to_train(method, tmp_path):
    (tmp_path / "one.csv").write_text("verb,object\neat,rice\n")
    model = caseframe.learn(tmp_path / "one.csv", preferences=PreferenceSettings(method=method)).preferences
    assert np.isfinite(model.score(verb="eat", object="rice"))
    assert model.similar(verb="eat").is_empty()

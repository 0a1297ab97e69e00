"""What users type, and what they get back."""

import itertools
from collections import Counter

import pandas as pd
import polars as pl
import pytest
from trees import to_conllu

import caseframe
from caseframe import CaseframeError, PreferenceSettings

QUICK = PreferenceSettings(method="erk")


@pytest.fixture(scope="module")
def model(sample_model):
    return caseframe.load(sample_model).preferences


@pytest.mark.parametrize(
    ("verb", "noun", "lemmas"),
    [
        ("Ate", "APPLES", ("eat", "apple")),
        (" eats ", "Apple\u00a0", ("eat", "apple")),
        ("Gave  up", "bicycles", ("give up", "bicycle")),
    ],
)
def test_inflected_and_capitalised_words(model, verb, noun, lemmas):
    scored = model.score(pl.DataFrame({"verb": [verb], "object": [noun]}))
    assert scored.select("verb_lemma", "object_lemma").row(0) == lemmas
    assert scored["score"][0] == model.score(verb=lemmas[0], object=lemmas[1])


@pytest.mark.slow
def test_a_lemma_stands_for_itself_and_a_table_gets_english_forms(tmp_path):
    (tmp_path / "a.csv").write_text("verb,object\nfind,mouse\nfound,school\nlie,floor\n")
    model = caseframe.learn(tmp_path / "a.csv", preferences=QUICK).preferences
    scored = model.score(pl.DataFrame({"verb": ["found", "founded", "lay", "finds"], "object": ["mice"] * 4}))
    assert scored["verb_lemma"].to_list() == ["found", "found", "lie", "find"]
    assert scored["object_lemma"].to_list() == ["mouse"] * 4


@pytest.mark.slow
def test_another_language_gets_no_english_forms(tmp_path):
    (tmp_path / "a.csv").write_text("verb,object\nkaufen,Hut\nkaufen,Rat\ntrinken,Tee\n")
    model = caseframe.learn(tmp_path / "a.csv", preferences=QUICK).preferences
    assert model.score(verb="kaufen", object="huts") is None
    assert model.rank("object", verb="Trinken", top=1)["object"].to_list() == ["Tee"]


def test_a_users_columns_are_kept(model):
    table = pl.DataFrame({"Score": [3, 1], "Verb": ["eat", "zorb"], "unknown": ["a", "b"], "N": ["bread"] * 2})
    scored = model.score(table, columns={"object": "N"})
    assert scored.columns[:7] == [*table.columns, "score_2", "frequency", "unknown_2"]
    assert scored[:, :4].equals(table)


def test_pandas_in_gives_pandas_out(model):
    table = pd.DataFrame({"verb": ["eat", "zorb", "eat"], "object": ["bread", "tea", None], 0: [1, 2, 3]}, [5, 5, 2])
    scored = model.score(table)
    pd.testing.assert_frame_equal(scored[table.columns], table)
    assert scored["score"].iloc[0] == model.score(verb="eat", object="bread")
    assert scored["score"].isna().tolist() == [False, True, False]


def test_an_empty_table(model):
    scored = model.score(pl.DataFrame(schema={"verb": pl.String, "object": pl.String}), target="object")
    assert scored.height == 0
    assert {"score", "probability"} <= set(scored.columns)


@pytest.mark.slow
def test_frequencies_agree_with_a_plain_count_of_the_events(sample, tmp_path):
    lists = to_conllu(
        "Kim:NNP:4:nsubj and:CC:1:cc Lee:NNP:1:conj eat:VBP:0:ROOT fish:NN:4:dobj and:CC:5:cc rice:NN:5:conj "
        "in:IN:4:prep Rome:NNP:8:pobj with:IN:4:prep forks=fork:NNS:10:pobj"
    )
    (tmp_path / "a.conllu").write_text(sample.read_text() + lists * 2)
    model = caseframe.learn(tmp_path / "a.conllu", preferences=QUICK)
    events = model.corpus.scan("events").filter(pl.col("argument_class").is_in(["NOUN", "PROPN", "PRON"])).collect()
    events = events.filter(predicate_class="VERB")
    for slots in (["subject"], ["object"], ["oblique"], ["subject", "object"], ["object", "oblique"]):
        counts = Counter(
            (event["predicate"][0], *words)
            for event in events.partition_by("event")
            for words in itertools.product(*(event.filter(slot=slot)["argument"] for slot in slots))
        )
        table = pl.DataFrame(list(counts), schema=["verb", *slots], orient="row")
        assert model.preferences.score(table)["frequency"].to_list() == list(counts.values())
    assert model.preferences.score(pl.DataFrame({"verb": ["eat"], "object": ["car"]}))["frequency"][0] == 0


def test_the_probability_of_a_verb_counts_its_frequency(model):
    verbs = model.rank("verb", object="tea", top=None)
    table = verbs.select("verb", object=pl.lit("tea"))
    joint = (verbs["score"] + model.score(table.select("verb"))["score"]).exp()
    probability = model.score(table, target="verb")["probability"]
    assert probability.to_list() == pytest.approx((joint / joint.sum()).to_list(), rel=1e-3)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (lambda model: model.rank("object", verb="drnk"), "Did you mean drink"),
        (lambda model: model.similar(noun="cofee"), "Did you mean coffee"),
        (lambda model: model.rank("patient", verb="drink"), "not a slot"),
        (lambda model: model.rank("verb", verb="drink"), "slot to rank"),
        (lambda model: model.rank("adjective", verb="drink"), "can't share a tuple"),
        (lambda model: model.rank("object", verb="drink", top=0), "at least 1"),
        (lambda model: model.similar(verb="eat", noun="tea"), "one word"),
        (lambda model: model.score([("eat", "tea")]), "DataFrame"),
        (lambda model: model.score(pl.DataFrame({"verb": ["eat"]}), target="object"), "not among"),
    ],
)
def test_faults_are_named(model, query, message):
    with pytest.raises(CaseframeError, match=message):
        query(model)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("verb,object,count\neat,rice,1\n\neat,tea,1.234\n", "line 4: the count '1.234' is not a whole number"),
        ("verb,count\neat,1\n", "needs a verb with one of"),
        ("verb,object\neat,\n", "nothing to learn from"),
    ],
)
def test_faults_in_training_tables_are_named(content, message, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(CaseframeError, match=message):
        caseframe.learn(tmp_path / "a.csv")

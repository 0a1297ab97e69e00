import numpy as np
import polars as pl
import pytest
from planted import planted_tuples
from scipy import stats

import caseframe
from caseframe import CaseframeError, PreferenceSettings
from caseframe.evaluation.pseudo import MATCH_WINDOW, make_folds


def test_a_method_beats_frequency_on_planted_classes(planted_file):
    results = caseframe.evaluate_pseudo(planted_file, preferences=PreferenceSettings(method="erk"), folds=3)
    accuracy = {(system, kind): value for system, kind, value in results[:, :3].rows()}
    assert min(accuracy["erk", "uniform"], accuracy["erk", "matched"]) > 0.9
    assert max(accuracy["frequency", "uniform"], accuracy["frequency", "matched"]) < 0.6
    assert results["folds"].to_list() == [3] * 4


def test_folds_hold_each_type_out_once_and_corruptions_are_unattested():
    types = planted_tuples().drop_nulls("subject").select("verb", "subject", "object", "count")
    attested, tested = set(types.drop("count").rows()), []
    for fold in make_folds(types, 4, seed=0):
        true, subject, object_, both = fold.tests["uniform"]
        tested += true.rows()
        assert not set(true.rows()) & set(fold.training.drop("count").rows())
        assert not attested & {*subject.rows(), *object_.rows(), *both.rows()}
        assert both.equals(true.with_columns(subject["subject"], object_["object"]))
        assert fold.accuracies(lambda table: np.zeros(table.height)) == {"uniform": 0.25, "matched": 0.25}
    assert sorted(tested) == sorted(attested)


def test_matched_corruptions_are_about_as_frequent():
    rows = [(f"v{(n + k) % 50}", f"o{n}", n + 1) for n in range(600) for k in range(10)]
    fold = next(make_folds(pl.DataFrame(rows, schema=["verb", "object", "count"], orient="row"), 10, seed=0))
    counts = fold.training.group_by("object").agg(pl.col("count").sum())

    def distances(kind):
        true, false = (t["object"].replace_strict(counts["object"], counts["count"].rank()) for t in fold.tests[kind])
        return (true - false).abs()

    assert distances("matched").max() <= MATCH_WINDOW + 5
    assert distances("uniform").median() > 4 * MATCH_WINDOW


def test_correlations_agree_with_scipy(sample_model):
    model = caseframe.load(sample_model).preferences
    table = pl.DataFrame({"verb": ["eat"] * 4 + ["read"] * 4, "object": ["bread", "book", "tea", "zorb"] * 2})
    ratings = np.array([7, 1, 2.5, 4, 1, 7, 1, 4])
    known = (table["object"] != "zorb").to_numpy()
    scores = model.score(table)["score"].to_numpy()[known]
    typed = table.with_columns(Rating=pl.Series(["7", "1", "2,5", "4", "1", " 7", "1", "NA"]))
    figures = caseframe.evaluate_ratings(model, typed).row(0, named=True)
    by_head = [stats.spearmanr(scores[part], ratings[known][part])[0] for part in (slice(3), slice(3, 6))]
    assert figures["spearman"] == pytest.approx(stats.spearmanr(scores, ratings[known])[0])
    assert figures["pearson"] == pytest.approx(stats.pearsonr(scores, ratings[known])[0], abs=1e-6)
    assert figures["per_head"] == pytest.approx(np.mean(by_head))
    assert figures["coverage"] == pytest.approx(6 / 7)
    with pytest.raises(CaseframeError, match="row 1: the rating 'high'"):
        caseframe.evaluate_ratings(model, table.with_columns(rating=pl.lit("high")))

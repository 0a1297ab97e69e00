"""Comparing corpora."""

import math

import numpy as np
import polars as pl
import pytest
from scipy import stats
from trees import to_conllu

import caseframe
from caseframe import CaseframeError


def event(subject, verb, thing, negated=False):
    return to_conllu(f"{subject}:NN:2:nsubj {verb}:VB:0:root {thing}:NN:2:obj" + " not:RB:2:advmod" * negated)


def document(name, party, text):
    return f"# newdoc id = {name}\n# Party = {party}\n{text}"


def test_effects_follow_their_formula_and_negation_is_apart(tmp_path):
    """Each sentence is a unit, so that there are no bursts."""
    rest = event("x", "see", "y")
    (tmp_path / "a.conllu").write_text(event("state", "raise", "tax") * 30 + rest * 30)
    (tmp_path / "b.conllu").write_text(
        event("state", "raise", "tax") * 3 + event("state", "raise", "tax", True) * 20 + rest * 67
    )
    table = caseframe.compare(
        tmp_path / "a.conllu", tmp_path / "b.conllu", unit="Sentence", reading=caseframe.Reading(language="en")
    ).table.filter(subject="state", object="tax")
    affirmed, denied = table.sort("negated").rows(named=True)
    ratio, variances = math.log2((30.4 / 60) / (3.6 / 90)), (1 / 30.4, 1 / 3.6)
    freedom = sum(variances) ** 2 / (variances[0] ** 2 / 29 + variances[1] ** 2 / 90)
    error = stats.t.ppf(0.975, freedom) * math.sqrt(sum(variances)) / math.log(2)
    assert [affirmed[name] for name in ("log_ratio", "low", "high")] == pytest.approx(
        [ratio, ratio - error, ratio + error], abs=0.01
    )
    assert (affirmed["group"], affirmed["per_10k"], affirmed["other_example"]) == ("a.conllu", 5_000, "state raise tax")
    assert (affirmed["units"], affirmed["other_units"]) == (30, 3)
    assert [denied[name] for name in ("group", "count", "other_count", "other_example")] == ["b.conllu", 20, 0, None]


def test_one_event_in_a_small_group_is_no_discovery(tmp_path):
    texts = [event("x", "see", "y") * 30 + event("x", "see", f"rare{n % 20}") for n in range(100)]
    (tmp_path / "a.conllu").write_text("".join(document(n, n, text) for n, text in enumerate(texts)))
    rows = caseframe.compare(tmp_path / "a.conllu", by="party").table.filter(pl.col("object").str.starts_with("rare"))
    assert rows.height == 200
    assert (rows["q"].min(), rows["units"].max()) == (1, 1)
    assert rows["low"].max() < 0


def test_one_speakers_habit_is_not_his_partys(tmp_path, command):
    texts = []
    for n in range(120):
        party, speaker = "AB"[n % 2], n % 12
        habit, creed = event("x", "mean", "it") * 3 * (speaker == 0), event("x", "cut", "tax") * 3 * (party == "A")
        texts.append(document(n, party, f"# President = {speaker}\n" + event("x", "see", "y") * 10 + habit + creed))
    (tmp_path / "a.conllu").write_text("".join(texts))

    def rows(*options):
        command("compare", "a.conllu", "--by", "party", *options, "-o", "b.parquet")
        table = pl.read_parquet(tmp_path / "b.parquet").filter(subject="x", group="A").drop_nulls("object")
        return {word: (units, q <= 0.05) for word, units, q in table.select("object", "units", "q").rows()}

    assert rows() == {"it": (10, True), "tax": (60, True)}
    assert rows("--unit", "president") == {"it": (1, False), "tax": (6, True)}


def test_long_documents_are_not_taken_for_many(tmp_path, caplog):
    """Each of four books has a hero of its own. Two books as such do differ in that."""
    for name in ("a/Ann", "a/Bo", "b/Cy", "b/Di"):
        (path := tmp_path / f"{name}.conllu").parent.mkdir(exist_ok=True)
        path.write_text((event(path.stem, "say", "it") + event("x", "see", "y") * 9) * 100)
    shelves = caseframe.compare(tmp_path / "a", tmp_path / "b")
    assert (shelves.unit, shelves.units, shelves.table["q"].min()) == ("document", {"a": 2, "b": 2}, 1)
    assert "--unit passage" in caplog.text
    books = caseframe.compare(tmp_path / "a" / "Ann.conllu", tmp_path / "b" / "Cy.conllu")
    assert books.unit == "passage"
    assert set(books.table.filter(pl.col("q") <= 0.05)["subject"]) == {"ann", "cy"}


def test_speakers_are_compared_within_a_document(tmp_path):
    turns = [("Ann", event("cat", "eat", "fish")), ("Bob", event("dog", "eat", "meat"))] * 100
    text = "".join(f"# sent_id = {n}\n# speaker = {name}\n{said}" for n, (name, said) in enumerate(turns))
    (tmp_path / "a.conllu").write_text("# newdoc id = d\n" + text)
    table = caseframe.compare(tmp_path / "a.conllu", by="speaker").table.drop_nulls(["subject", "object"])
    assert sorted(table.select("group", "subject", "count", "other_count").rows()) == [
        ("Ann", "cat", 100, 0),
        ("Bob", "dog", 100, 0),
    ]
    assert table["q"].max() <= 0.05


def test_groups_without_a_frequent_pattern_give_no_rows(tmp_path):
    (tmp_path / "a.conllu").write_text(
        document(0, "A", event("x", "see", "y")) + document(1, "B", event("a", "b", "c"))
    )
    found = caseframe.compare(tmp_path / "a.conllu", by="party")
    assert (found.table.height, found.events) == (0, {"A": 1, "B": 1})
    with pytest.raises(CaseframeError, match=r"no metadata named 'author'\. Found: Party, document, passage, sentence"):
        caseframe.compare(tmp_path / "a.conllu", by="party", unit="author")


def test_one_documents_obsession_is_not_its_groups(tmp_path):
    rest, texts = event("x", "see", "y") * 10, []
    for n in range(40):
        own = event("x", "fear", "spread") * (n % 2) + event("x", "fear", "burst") * 20 * (n == 1)
        texts.append(
            document(
                n,
                "AB"[n % 2],
                rest + own + (event("x", "fear", "spread") + event("x", "fear", "burst")) * (n in (0, 2)),
            )
        )
    (tmp_path / "a.conllu").write_text("".join(texts))
    table = caseframe.compare(tmp_path / "a.conllu", by="party").table.filter(subject="x")
    burst, spread = (table.filter(object=word).row(0, named=True) for word in ("burst", "spread"))
    assert (burst["log_ratio"], burst["units"], spread["units"]) == (spread["log_ratio"], 1, 20)
    assert burst["low"] < 0 < spread["low"]


def test_groups_drawn_from_one_source_do_not_differ(tmp_path):
    random = np.random.default_rng(0)
    texts = ["".join(event(f"s{s}", f"v{v}", "it") for s, v in random.integers(12, size=(40, 2))) for _ in range(90)]
    (tmp_path / "a.conllu").write_text("".join(document(n, "ABC"[n % 3], text) for n, text in enumerate(texts)))
    table = caseframe.compare(tmp_path / "a.conllu", by="party").table
    assert set(table["group"]) == {"A", "B", "C"}
    assert table["q"].min() > 0.05
    assert (table["low"] > 0).mean() < 0.1


@pytest.mark.parametrize(
    ("by", "message"), [("year", "Found: Party, document"), ("party", "has 1 value"), (None, "Give either")]
)
def test_a_comparison_that_cannot_be_made(by, message, tmp_path):
    (tmp_path / "a.conllu").write_text(document(0, "A", event("x", "see", "y")))
    with pytest.raises(CaseframeError, match=message):
        caseframe.compare(tmp_path / "a.conllu", by=by)

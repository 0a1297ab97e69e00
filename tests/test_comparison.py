"""Comparing corpora."""

import math

import numpy as np
import pytest
from trees import to_conllu

import caseframe
from caseframe import CaseframeError


def event(subject, verb, thing, negated=False):
    return to_conllu(f"{subject}:NN:2:nsubj {verb}:VB:0:root {thing}:NN:2:obj" + " not:RB:2:advmod" * negated)


def document(name, party, text):
    return f"# newdoc id = {name}\n# Party = {party}\n{text}"


def test_effects_follow_their_formula_and_negation_is_apart(tmp_path):
    rest = event("x", "see", "y")
    (tmp_path / "a.conllu").write_text(event("state", "raise", "tax") * 30 + rest * 30)
    (tmp_path / "b.conllu").write_text(
        event("state", "raise", "tax") * 3 + event("state", "raise", "tax", True) * 20 + rest * 67
    )
    table = caseframe.compare(
        tmp_path / "a.conllu", tmp_path / "b.conllu", reading=caseframe.Reading(language="en")
    ).table.filter(subject="state", object="tax")
    affirmed, denied = table.sort("negated").rows(named=True)
    ratio, error = math.log2((30.5 / 60) / (3.5 / 90)), 1.96 * math.sqrt(1 / 30.5 + 1 / 3.5) / math.log(2)
    assert [affirmed[name] for name in ("log_ratio", "low", "high")] == pytest.approx(
        [ratio, ratio - error, ratio + error], abs=0.01
    )
    assert (affirmed["group"], affirmed["per_10k"], affirmed["other_example"]) == ("a.conllu", 5_000, "state raise tax")
    assert (denied["group"], denied["count"], denied["other_count"], denied["other_example"]) == (
        "b.conllu",
        20,
        0,
        None,
    )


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
    assert burst["log_ratio"] == spread["log_ratio"]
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

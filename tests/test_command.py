"""The command, in its own process."""

import csv
import subprocess
import sys

import pytest


def rows(text, separator="\t"):
    return list(csv.DictReader(text.splitlines(), delimiter=separator))


def test_demo(command):
    drunk = command("demo").stdout.split("What is drunk?")[1].split("\n\n")[0].splitlines()[2:]
    assert len({line.split()[0] for line in drunk} & {"tea", "coffee", "milk", "beer", "wine", "water", "juice"}) >= 4


def test_from_text_to_scores(command, needs_parser, tmp_path):
    needs_parser("en")
    (tmp_path / "book.txt").write_text("The farmer drank tea. The teacher read a book. " * 5)
    assert command("learn", "book.txt", "-o", "book").stdout == ""
    assert rows(command("prefs", "rank", "object", "--verb", "Drank", "--model", "book").stdout)[0]["object"] == "tea"
    (tmp_path / "stimuli.csv").write_text("item;V;object\n007;reads;Books\n=1+1;reads;zorbs\n")
    command("prefs", "score", "stimuli.csv", "--model", "book", "--column", "verb=V", "-o", "scored.csv")
    known, unknown = rows((tmp_path / "scored.csv").read_text(), ",")
    assert (known["item"], known["frequency"], known["unknown"], known["object_lemma"]) == ("007", "5", "", "book")
    assert (unknown["item"], unknown["score"], unknown["unknown"]) == ("=1+1", "", "zorbs")


def test_train_similar_and_evaluate(command, planted_file, tmp_path):
    command("prefs", "train", planted_file, "-o", "model", "--method", "Rooth", "--seed", "3", "--dimensions", "16")
    similar = rows(command("prefs", "similar", "--verb", "v1_0", "--model", "model", "-n", "2").stdout)
    assert [row["verb"][:2] for row in similar] == ["v1", "v1"]
    (tmp_path / "rated.csv").write_text("verb,object,rating\nv0_0,o0_1,7\nv0_0,o1_1,1\n")
    assert float(rows(command("prefs", "evaluate", "rated.csv", "--model", "model").stdout)[0]["spearman"]) > 0.99
    folds = command("prefs", "evaluate", planted_file, "--method", "erk", "--folds", "2", "--slots", "noun,adjective")
    assert float(rows(folds.stdout)[0]["accuracy"]) > 0.9


def test_extract(command, sample, tmp_path):
    command("extract", sample, "-o", "events.tsv")
    first = rows((tmp_path / "events.tsv").read_text())[0]
    assert (first["document"], first["predicate"], first["argument"]) == ("sample", "drink", "farmer")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learn missing.txt -o model", "missing.txt does not exist"),
        ("prefs score missing.csv", "missing.csv can't be read"),
        ("prefs rank object --verb drink --model missing", "not a model"),
        ("prefs rank object --verb drinkk", "Did you mean drink"),
        ("prefs train . -o model --method erk --pretrained a.txt", "--pretrained works with"),
    ],
)
def test_errors_are_one_message(command, arguments, message):
    done = command(*arguments.split(), fails=True)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_query_loads_neither_jax_nor_spacy():
    code = (
        "import sys, caseframe.cli.running; caseframe.load().preferences.rank('object', verb='drink');"
        "print([name for name in ('jax', 'spacy', 'scipy') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_output_is_utf8_in_any_locale(command, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    (tmp_path / "a.csv").write_text("verb,object\ndrink,чай\n", encoding="utf-8")
    assert "чай" in command("prefs", "score", "a.csv").stdout

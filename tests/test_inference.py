"""Questions and missing arguments, with the bundled model."""

from pathlib import Path

import polars as pl
import pytest

import caseframe
from caseframe import CaseframeError

MILL = (
    "The family sold the old mill to Brandt in 1820. The mill is in Leeds. Harlow did not inspect it. "
    "Brandt wanted to build a dam. The dam was built by Osei. He painted the red boat. Quill painted the blue boat."
)
LANSKY = (
    "Lansky left Australia to study the piano at the Royal College of Music. "
    "Lansky dropped his studies at RCM, but eventually graduated from Trinity."
)


@pytest.fixture(scope="module")
def english(needs_parser):
    needs_parser("en")
    return caseframe.load()


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("Where did Lansky get his diploma?", LANSKY, "Trinity"),
        ("Where did Lansky drop his studies?", LANSKY, "RCM"),
        ("Who bought the mill?", MILL, "Brandt"),
        ("Who sold the mill?", MILL, "family"),
        ("To whom did the family sell the mill?", MILL, "Brandt"),
        ("Who was the mill sold to?", MILL, "Brandt"),
        ("What was sold?", MILL, "old mill"),
        ("In which year was the mill sold?", MILL, "1820"),
        ("when did brandt buy the mill", MILL, "1820"),
        ("Where is the mill?", MILL, "Leeds"),
        ("Who inspected the mill?", MILL, None),
        ("Who didn't inspect the mill?", MILL, "Harlow"),
        ("Who constructed the dam?", MILL, "Osei"),
        ("Who painted the red boat?", MILL, "Osei"),
        ("Who painted the blue boat?", MILL, "Quill"),
        ("Who burned the mill?", MILL, None),
        ("What did Brandt build?", MILL, None),
        ("What did Brandt want to build?", MILL, "dam"),
        ("Who bought the mill?", "Harlow may buy the mill. Brandt managed to buy the mill.", "Brandt"),
        ("Where did Osei build the dam?", MILL, None),
        ("Who killed?", "Three soldiers killed in the raid.", None),
    ],
)
@pytest.mark.slow
def test_answers(english, question, text, expected):
    assert next(iter(english.ask(question, text)["answer"]), None) == expected


def test_an_answer_comes_with_its_grounds(english):
    row = english.ask("Who bought the mill?", MILL).row(0, named=True)
    assert row["text"] == "The family sold the old mill to Brandt in 1820."
    assert row["match"] == "sell(object=old mill, to=Brandt): sell entails buy"


@pytest.mark.slow
def test_the_questions_that_were_tuned_on(english):
    """The other half is for measuring: a test that read it would make it a thing to tune on."""
    path = Path(__file__).parent.parent / "benchmarks" / "questions.tsv"
    cases = pl.read_csv(path, separator="\t").filter(pl.col("half") != "kept")
    found = [next(iter(english.ask(question, text)["answer"]), None) for _, question, text, _ in cases.rows()]
    assert (pl.Series(found).eq_missing(cases["answer"])).mean() >= 0.75


@pytest.mark.parametrize(
    ("question", "message"), [("Why did it rain?", "Start with who"), (" ", "empty"), ("Who?", "No verb")]
)
def test_questions_that_cannot_be_read(english, question, message):
    with pytest.raises(CaseframeError, match=message):
        english.ask(question, MILL)


def test_answers_use_entities(english):
    text = "Fitzwilliam Darcy rode to town. Mrs. Bennet slept. He bought the mill. Later Mr. Darcy sold a horse."
    assert english.ask("Who bought the mill?", text)["answer"].to_list() == ["Fitzwilliam Darcy"]
    assert english.ask("What did Mr. Darcy buy?", text)["answer"].to_list() == ["mill"]
    assert english.ask("What did Fitzwilliam Darcy sell?", text)["answer"].to_list() == ["horse"]
    assert english.ask("What did Mr. Bennet buy?", text).is_empty()
    assert english.ask("What did Miss Darcy buy?", f"{text} Then Darcy left.").is_empty()


def test_pronouns_stay_in_their_document(english, tmp_path):
    (tmp_path / "a.txt").write_text("Brandt slept.")
    (tmp_path / "b.txt").write_text("He bought the mill.")
    assert english.ask("Who bought the mill?", [tmp_path])["answer"].to_list() == ["He"]


def test_a_learnt_corpus_is_asked_in_place(english, command, tmp_path):
    (tmp_path / "book.txt").write_text("Farmers drank tea.\n\n" * 30 + MILL)
    command("roles", "train", "book.txt", "-o", "book", "--passes", "0")
    (tmp_path / "book.txt").unlink()
    _, first, *_ = command("ask", "Who bought the mill?", "book").stdout.splitlines()
    assert first.startswith("Brandt\t")
    assert first.endswith("book.txt\t61\tstated")
    assert len(command("ask", "Who stole the bell?", "book").stdout.splitlines()) == 1


def test_frames_alone_find_a_paraphrase(english):
    untaught = caseframe.Model.of({}, frames=english.frames)
    found = untaught.ask("Who bought the mill?", "Harlow burned the mill. Brandt purchased the mill.")
    assert found["answer"].to_list() == ["Brandt"]
    assert "frame" in found["match"][0]


def test_the_missing_doer(english):
    table = english.infer(
        "The police watched the square. Students gathered. The demonstrators were arrested.", top=None
    )
    assert "object" not in table["slot"]
    table = table.filter(predicate="arrest")
    assert table.group_by("origin").first()["filler"].to_list() == ["police"] * 2
    assert set(table.select("slot", "role").rows()) == {("subject", "agent")}
    assert table["probability"].sum() == pytest.approx(1, abs=0.2)  # Thousands of tiny ones are rounded to zero.
    assert english.infer("The police arrested the demonstrators.").is_empty()


def test_cloze_cannot_see_the_hidden_word(english, tmp_path):
    """Nothing but the hidden word itself could tell which of eight nonsense nouns a sentence had."""
    nouns = [f"zorb{letter}" for letter in "abcdefgh"]
    line = "1\tsaw\tsee\tVERB\t_\t_\t0\troot\t_\t_\n2\t{0}\t{0}\tNOUN\t_\t_\t1\tobj\t_\t_\n\n"
    drawn = pl.Series(nouns).sample(600, with_replacement=True, seed=0)
    (tmp_path / "a.conllu").write_text("".join(map(line.format, drawn)))
    assert caseframe.evaluate_cloze(english, tmp_path / "a.conllu")["accuracy"].max() < 20


def test_cloze_rewards_what_the_verb_prefers(english, sample):
    accuracy = dict(caseframe.evaluate_cloze(english, sample).select("system", "accuracy").rows())
    assert accuracy["preferences alone (probability)"] > 5 + max(accuracy["most frequent"], accuracy["most recent"])

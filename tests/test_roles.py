"""Learning roles from a corpus with planted structure, and using them."""

import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import caseframe
from caseframe import CaseframeError, Reading, RoleSettings
from caseframe.evaluation.gold import cluster_scores
from caseframe.learning.parts import Encoder
from caseframe.models.srl.priors import FOLDER, read_priors

METHODS = ["prototypes", "paper", "syntax", "rule", "split-merge"]


def planted(count, seed, hide=False):
    """People act on things. A verb `b` also has its thing as a subject, and a verb `a` its person."""
    random, text = np.random.default_rng(seed), ""
    for _ in range(count):
        verb = f"{random.choice(['a', 'b'])}{random.integers(4)}"
        person, thing = (f"{kind}{random.integers(8)}" for kind in ("person", "thing"))
        if random.random() < 0.6:
            arguments = [(person, "nsubj", "DOER"), (thing, "obj", "DONE")]
        else:
            arguments = [(person, "nsubj", "DOER") if verb[0] == "a" else (thing, "nsubj", "DONE")]
        text += f"1\t{verb}\t{verb}\tVERB\t_\t_\t0\troot\t_\t_\t{verb}.01\tV\n"
        for n, (word, label, role) in enumerate(arguments, 2):
            text += f"{n}\t{word}\t{word}\tNOUN\t_\t_\t1\t{label}\t_\t_\t_\t{'?' if hide else role}\n"
        text += "\n"
    return text


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roles")
    for name, text in {"gold": planted(800, 0), "hidden": planted(800, 0, hide=True), "few": planted(30, 1)}.items():
        (folder / f"{name}.conllu").write_text(text)
    return {path.stem: path for path in folder.iterdir()}


def learn(inputs, output=None, **settings):
    return caseframe.learn(inputs, output, only="roles", roles=RoleSettings(**settings))


def scores(model, path):
    return caseframe.evaluate_roles(model.roles, path).row(0, named=True)


@pytest.fixture(scope="module")
def default(files):
    return learn(files["hidden"])


def test_reconstruction_finds_what_syntax_hides(files, default):
    assert scores(learn(files["hidden"], passes=0), files["gold"])["f1"] < 92
    assert scores(default, files["gold"])["f1"] > 99


def test_labels_in_the_input_are_not_trained_on(files, default):
    assert_frame_equal(learn(files["gold"]).roles.label_files(files["few"]), default.roles.label_files(files["few"]))


@pytest.mark.parametrize("passes", [0, None])
@pytest.mark.slow
def test_labelled_roles_give_their_names(files, passes):
    assert scores(learn(files["hidden"], labelled=files["few"], passes=passes), files["gold"])["accuracy"] > 92


def test_a_start_brings_what_it_learnt(files, default, tmp_path):
    default.save(tmp_path / "start")
    assert scores(learn(files["few"], start=tmp_path / "start", passes=0), files["gold"])["f1"] > 99


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.slow
def test_every_method_labels_alike_after_a_reload(method, sample, files, tmp_path):
    model = learn(sample, tmp_path / "model", method=method, passes=2 if method == "paper" else None)
    shutil.rmtree(tmp_path / "model" / "corpus")
    reloaded = caseframe.load(tmp_path / "model").roles
    for path in (sample, files["few"]):  # The second has only unseen verbs.
        table = reloaded.label_files(path)
        assert_frame_equal(table, model.roles.label_files(path))
        assert table["role"].str.contains(r"^\S+$").all(ignore_nulls=False)
        assert table["confidence"].is_between(0, 1.0001).all()
    assert reloaded.show("give").columns == ["role", "count", "realisations", "fillers"]
    assert reloaded.show(top=None)["count"].sum() == reloaded.label_files(sample).height


def test_split_merge_joins_positions_with_the_same_words(tmp_path):
    def sentence(word, label):
        return f"1\tv\tv\tVERB\t_\t_\t0\troot\t_\t_\n2\t{word}\t{word}\tNOUN\t_\t_\t1\t{label}\t_\t_\n\n"

    (tmp_path / "a.conllu").write_text(sentence("x", "obj") * 3 + sentence("x", "obl") * 2 + sentence("y", "nsubj"))
    table = learn(tmp_path / "a.conllu", method="split-merge").roles.label_files(tmp_path / "a.conllu")
    assert table["role"].rle_id().to_list() == [0, 0, 0, 0, 0, 1]


def test_show_gives_examples_and_takes_any_form(sample_model):
    roles = caseframe.load(sample_model).roles
    table = roles.show(" Gave ")
    assert {"agent", "patient", "recipient"} <= set(table["role"])
    assert table["example"].str.contains(r"\*g\w+\*").all()
    assert table["example"].str.contains(r"\[\w+\]").all()
    with pytest.raises(CaseframeError, match="Did you mean give"):
        roles.show("giev")


def test_english_labels_raw_text(needs_parser, command, tmp_path):
    needs_parser("en")
    text = "The mill was sold by the duke to a farmer in 1820."
    expected = {"mill": "patient", "farmer": "recipient", "duke": "agent", "1820": "time"}
    roles = caseframe.load().roles
    assert dict(roles.label(text).select("argument", "role").rows()) == expected
    assert roles.label("").is_empty()
    assert roles.label("Hello!").is_empty()
    (tmp_path / "a.txt").write_text(text)
    command("roles", "label", "a.txt", "-o", "a.conllu")
    assert dict(roles.label_files(tmp_path / "a.conllu").select("argument", "role").rows()) == expected


@pytest.mark.parametrize(
    ("text", "word", "role"),
    [
        ("The window broke.", "window", "patient"),
        ("Taxes rose.", "tax", "patient"),
        ("The children laughed.", "child", "agent"),
        ("She ran to the station.", "station", "goal"),
        ("She gave it to her brother.", "brother", "recipient"),
        ("She took it from the shelf.", "shelf", "source"),
        ("She cut the bread with a knife.", "knife", "instrument"),
        ("She walked with her brother.", "brother", "companion"),
        ("There stood a house on the hill.", "house", "patient"),
    ],
)
def test_english_tells_roles_that_share_a_position(needs_parser, text, word, role):
    needs_parser("en")
    assert caseframe.load().roles.label(text).filter(argument=word)["role"].to_list() == [role]


def test_the_commands(command, files):
    command("roles", "train", files["hidden"], "-o", "model", "--priors", "none", "--passes", "3")
    assert "person" in command("roles", "show", "a1", "--model", "model").stdout
    assert command("roles", "label", files["few"], "--model", "model").stdout.startswith("document\t")
    lines = command("roles", "evaluate", files["gold"], "--model", "model").stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == ["system", "model", "syntax", "rule", "split-merge"]
    assert "no preferences" in command("prefs", "rank", "object", "--model", "model", fails=True).stderr


def test_priors_from_a_file(sample, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        '[Positions]\nObject = { patient = 99, Drink = 1 }\n[seeds]\ndrink = ["Tea", "milk"]\n', "utf-8-sig"
    )
    model = learn(sample, priors=path, passes=0)
    assert set(model.roles.label_files(sample).filter(role="drink")["argument"]) == {"tea", "milk"}
    assert model.roles.settings.priors == "mine.toml"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[positions\n", "line 1"),
        ("[postions]\n", "'postions' is not one of"),
        ('[positions]\nsubjekt = "agent"', "does not start with one of subject"),
        ("[positions]\nsubject = { agent = 0 }", "odds above zero"),
        ('[positions]\nsubject = "prime mover"', "one word"),
        ('[seeds]\ntool = "knife"', "no position allows the role 'tool'"),
        ("once = 3", "words in quotes"),
    ],
)
def test_faults_in_priors_are_named_before_the_work(sample, tmp_path, text, message):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(CaseframeError, match=rf"p\.toml: .*{message}"):
        learn(sample, tmp_path / "model", priors=tmp_path / "p.toml")
    assert list(tmp_path.iterdir()) == [tmp_path / "p.toml"]


def test_bundled_priors_are_short_and_none_has_no_words():
    assert all(sum(map(len, read_priors(path.stem).seeds.values())) < 120 for path in FOLDER.iterdir())
    none = read_priors("none")
    assert not none.seeds
    assert [position for position in none.positions if " " in position] == ["oblique bare"]


@pytest.mark.slow
def test_priors_follow_the_language(sample):
    assert learn(sample, passes=0).roles.settings.priors == "en"
    finnish = caseframe.learn(sample, only="roles", roles=RoleSettings(passes=0), reading=Reading(language="fi"))
    assert finnish.roles.settings.priors == "none"


@dataclass(frozen=True)
class Stubborn(Encoder):
    def initial(self, sizes, classes, random):
        return {"wish": 100 * (np.arange(classes) == 0)}

    def logits(self, xp, items):
        return items.dense["wish"] + 0 * items.event[:, None]


def test_an_encoder_of_ones_own(files, tmp_path):
    learn(files["few"], tmp_path / "model", encoder=Stubborn(), decoders=(), passes=1)
    with pytest.raises(CaseframeError, match=r"parts=\[Stubborn\(\)\]"):
        caseframe.load(tmp_path / "model").roles.show()
    assert (
        caseframe.load(tmp_path / "model", parts=[Stubborn()]).roles.label_files(files["few"])["role"].n_unique() == 1
    )


def test_an_unknown_attribute_is_named(sample):
    with pytest.raises(CaseframeError, match="'colour', which is not one of"):
        learn(sample, features=[("verb", "colour")])


@pytest.mark.slow
def test_the_example_in_the_docs(sample, tmp_path, monkeypatch):
    page = (Path(__file__).parent.parent / "docs" / "reconstruction.md").read_text(encoding="utf-8")
    shutil.copy(sample, tmp_path / "corpus.conllu")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {"__name__": __name__})
    assert "agent" in names["model"].roles.show("give")["role"]


@given(st.lists(st.tuples(*[st.sampled_from("abc")] * 3), min_size=1))
def test_scores_agree_with_their_definitions(rows):
    found = cluster_scores(pl.DataFrame(rows, schema=["verb", "label", "role"], orient="row"))

    def overlap(side):
        groups = {(row[0], row[side]) for row in rows}
        return sum(max(Counter(r for r in rows if (r[0], r[side]) == group).values()) for group in groups) / len(rows)

    def cubed(side):
        return np.mean([np.mean([other[1:] == row[1:] for other in rows if other[side] == row[side]]) for row in rows])

    expected = (overlap(2), overlap(1), 2 / (1 / overlap(1) + 1 / overlap(2)), 2 / (1 / cubed(1) + 1 / cubed(2)))
    assert list(found.values()) == pytest.approx([100 * value for value in expected], abs=0.006)


@pytest.mark.slow
def test_copulas_are_labelled_but_teach_nothing(files, tmp_path):
    copula = "1\tperson1\tperson1\tNOUN\t_\t_\t3\tnsubj\n2\tis\tbe\tAUX\t_\t_\t3\tcop\n3\tx\tx\tNOUN\t_\t_\t0\troot\n\n"
    (tmp_path / "be.conllu").write_text(copula * 2_000)
    model = learn([files["hidden"], tmp_path / "be.conllu"], priors="none")
    assert scores(model, files["gold"])["f1"] > 99
    assert set(model.roles.show("be")["role"]) == {"patient", "attribute"}
    assert list(caseframe.learn(tmp_path / "be.conllu").parts) == ["preferences"]

"""Learning frames from a corpus with planted structure, and using them."""

import re
import shutil

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import caseframe
from caseframe import CaseframeError, FrameSettings
from caseframe.evaluation.clusters import agreement, calibration_error
from caseframe.learning.parts import VECTORS, Items, Projections
from caseframe.models.frames import teacher, training
from caseframe.models.frames.names import name_frames

FRAMES = 6


def sentence_of(rows, hide=False):
    text = ""
    for number, (word, tag, head, label, *marks) in enumerate(rows, 1):
        marks = ["?" if hide and mark not in "_V" else mark for mark in marks]
        text += "\t".join(map(str, (number, word, word, tag, "_", "_", head, label, "_", "_", *marks))) + "\n"
    return text + "\n"


def planted(count, seed, hide=False):
    """Frame n has three verbs, and its own doers, things and preposition. The verb `both` has frames 0 and 1."""
    random, text = np.random.default_rng(seed), ""
    for _ in range(count):
        n = random.integers(FRAMES)
        verb = "both" if n < 2 and random.random() < 0.25 else f"verb{n}{'abc'[random.integers(3)]}"
        doer, thing, place = (f"{kind}{n}{'abcde'[random.integers(5)]}" for kind in ("doer", "thing", "place"))
        rows = [
            (doer, "NOUN", 2, "nsubj", "_", f"Doer{n}"),
            (verb, "VERB", 0, "root", f"Frame{n}", "V"),
            (thing, "NOUN", 2, "obj", "_", f"Thing{n}"),
            (f"at{n}", "ADP", 5, "case", "_", "_"),
            (place, "NOUN", 2, "obl", "_", "Place"),
        ]
        text += sentence_of(rows, hide)
    return text


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    for name, text in {"gold": planted(900, 0), "hidden": planted(900, 0, hide=True), "few": planted(30, 1)}.items():
        (folder / f"{name}.conllu").write_text(text)
    return {path.stem: path for path in folder.iterdir()}


def learn(inputs, output=None, **settings):
    return caseframe.learn(inputs, output, only="frames", frames=FrameSettings(**{"passes": 0} | settings))


def scores(model, path):
    return caseframe.evaluate_frames(model.frames, path).row(0, named=True)


@pytest.fixture(scope="module")
def default(files):
    return learn(files["hidden"], passes=None)


@pytest.mark.parametrize("learning", [False, True])
def test_clear_synonyms_join_and_clear_senses_part(files, default, learning):
    model = default if learning else learn(files["hidden"])
    found, by_lemma = caseframe.evaluate_frames(model.frames, files["gold"]).rows(named=True)
    assert (found["b3"], found["senses_b3"], found["roles_b3"] > 75, found["frames"]) == (100, 100, True, FRAMES)
    assert by_lemma["b3"] < 50
    assert scores(learn(files["hidden"], method="verbs"), files["gold"])["senses_b3"] < 70
    assert scores(learn(files["hidden"], method="lemma"), files["gold"])["b3"] == by_lemma["b3"]


@pytest.mark.slow
def test_reconstruction_sees_through_the_words_around_a_verb(tmp_path):
    """Each verb comes with an interjection that it shares with a verb of every other frame. The decoder sees none."""
    random, text = np.random.default_rng(0), ""
    for n, own in zip(random.integers(FRAMES, size=900), random.integers(3, size=900), strict=True):
        doer, thing = (f"{kind}{n}{random.choice(list('abcde'))}" for kind in ("doer", "thing"))
        noise, verb = (f"oh{own}", "INTJ", 4, "discourse", "_", "_"), (f"verb{n}{own}", "VERB", 0, "root", f"F{n}", "V")
        rows = [
            (doer, "NOUN", 4, "nsubj", "_", "A0"),
            *[noise] * 2,
            verb,
            *[noise] * 4,
            (thing, "NOUN", 4, "obj", "_", "A1"),
        ]
        text += sentence_of(rows)
    (path := tmp_path / "noisy.conllu").write_text(text)
    assert scores(learn(path, frames=FRAMES, passes=0), path)["b3"] < 70
    assert scores(learn(path, frames=FRAMES, passes=None), path)["b3"] > 95


@pytest.mark.parametrize("count", [1, 3, 10])
@pytest.mark.slow
def test_the_number_of_frames_can_be_set(files, count):
    assert learn(files["hidden"], frames=count).frames.show(top=None).height == count


@pytest.mark.slow
def test_labels_in_the_input_are_not_trained_on(files):
    gold, hidden = (learn(files[name]).frames.label_files(files["few"]) for name in ("gold", "hidden"))
    assert_frame_equal(gold, hidden)


def test_labelled_frames_and_roles_give_their_names(files, tmp_path):
    model = learn(files["hidden"], tmp_path / "model", labelled=files["few"])
    caseframe.load(tmp_path / "model").frames.label_files(files["hidden"], tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == files["gold"].read_text()
    assert model.frames.show(top=None)["count"].sum() == 900


def test_seeds_name_and_join_frames(files, tmp_path):
    (tmp_path / "p.toml").write_text('[frames]\n"Big deal" = "verb2a, Verb3a"\n')
    frames = learn(files["hidden"], priors=tmp_path / "p.toml").frames
    assert set(frames.show("Big-deal")["verbs"][0].split(", ")) == {f"verb{n}{x}" for n in "23" for x in "abc"}


@pytest.mark.parametrize("source", ["start", "pretrained"])
def test_outside_knowledge_joins_what_the_corpus_cannot(files, default, tmp_path, source):
    """Here the verbs have no arguments but a pronoun, so only the outside can tell which are alike."""
    verbs = [f"verb{n}{x}" for n in range(FRAMES) for x in "abc"]
    text = "".join(f"1\tit\tit\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\t{v}\t{v}\tVERB\t_\t_\t0\troot\t_\t_\n\n" for v in verbs)
    (tmp_path / "bare.conllu").write_text(text * 5)
    (tmp_path / "pretrained.txt").write_text(
        "".join(f"{v} {' '.join(map(str, np.eye(8)[int(v[4])]))}\n" for v in verbs)
    )
    default.save(tmp_path / "start")
    path = tmp_path / ("start" if source == "start" else "pretrained.txt")

    def b3(**settings):
        table = learn(tmp_path / "bare.conllu", frames=FRAMES, **settings).frames.label_files(tmp_path / "bare.conllu")
        return agreement(table.with_columns(gold=pl.col("predicate").str.slice(4, 1)), ["gold"], ["frame"])["b3"]

    assert b3(**{source: path}) > 85
    assert b3() < 70


def test_frames_label_alike_after_a_reload_without_the_corpus(files, default, sample, tmp_path):
    default.save(tmp_path / "model")
    shutil.rmtree(tmp_path / "model" / "corpus")
    reloaded = caseframe.load(tmp_path / "model").frames
    for path in (files["few"], sample):  # The second has only unseen verbs.
        assert_frame_equal(table := reloaded.label_files(path), default.frames.label_files(path))
        assert table["frame"].str.contains(r"^\S+$").all(ignore_nulls=False)
    assert "example" not in reloaded.show("both").columns


def test_the_decoder_learns_what_each_frame_expects(default):
    frames = default.frames
    things = pl.Series([f"thing{n}a" for n in range(FRAMES)])
    senses = frames.senses.table.with_row_index().filter(pl.col("verb") != "both")
    patient = np.eye(len(frames.layer.roles), dtype=np.float32)[[frames.layer.roles.index("patient")] * senses.height]
    expected = frames.fillers.expectations(senses["index"].to_numpy(), patient) @ frames.fillers.vectors(things).T
    assert expected.argmax(1).tolist() == [int(verb[4]) for verb in senses["verb"]]


def test_show_gives_each_frame_of_a_verb(default):
    table = default.frames.show("Both")
    assert table["frame"].n_unique() == 2
    assert table["example"].str.contains(r"\*\w+\*").all()
    assert all(len({word[-2] for word in fillers.split(", ")}) == 1 for fillers in table["fillers"])
    with pytest.raises(CaseframeError, match="Did you mean both"):
        default.frames.show("boht")


def test_show_counts_every_use_and_keeps_to_the_verbs_own(tmp_path, monkeypatch):
    """Training sees a third of the uses."""
    monkeypatch.setattr(training, "MAX_USES", 300)
    text = planted(900, 0)
    (path := tmp_path / "a.conllu").write_text(re.sub(r"(?m)^((?:\S+\t){9}\S+)\t.*$", r"\1", text))
    frames = learn(path).frames
    for verb in ("both", "verb2a"):
        table = frames.show(verb)
        assert (
            table.unique("sense")["uses"].sum()
            == table.filter(role="agent")["count"].sum()
            == text.count(f"{verb}\tVERB")
        )
        assert table["example"].str.contains(f"*{verb}*", literal=True).all()
    assert frames.show(top=None)["count"].sum() == 900


def test_a_sense_is_named_by_its_own_words(default):
    names = default.frames.show("both")["sense"].unique()
    assert sorted(re.fullmatch(r"both: \w+(\d)\w, \w+\1\w", name)[1] for name in names) == ["0", "1"]
    assert default.frames.show("verb2a")["sense"].unique().to_list() == ["verb2a"]


def test_a_stray_verb_stays_out_of_its_frames_name():
    verbs = ["be", "seem", "warn't", "sell", "buy"]
    senses = pl.DataFrame({"verb": verbs, "name": verbs, "count": [900, 90, 3, 4, 3]})
    senses = senses.with_columns(label=pl.lit(None, pl.String))
    names = name_frames(senses, np.array([0, 0, 0, 1, 1]), np.eye(5, dtype=np.float32))
    assert names.to_list() == ["be/seem"] * 3 + ["sell/buy"] * 2


def test_the_buyer_has_one_role_with_buy_and_sell(tmp_path):
    random, text = np.random.default_rng(0), ""
    for verb, marker in [("buy", "from"), ("sell", "to")] * 60:
        buyer, seller, goods = (f"{kind}{random.integers(3)}" for kind in ("party", "party", "goods"))
        first, other = (buyer, seller) if verb == "buy" else (seller, buyer)
        rows = [(first, "NOUN", 2, "nsubj"), (verb, "VERB", 0, "root"), (goods, "NOUN", 2, "obj")]
        text += sentence_of([*rows, (marker, "ADP", 5, "case"), (other, "NOUN", 2, "obl")])
    (path := tmp_path / "trade.conllu").write_text(text)
    table = learn(path, frames=1, priors="en").frames.label_files(path)
    roles = {row[:2]: row[2] for row in table.select("predicate", "position", "role").unique().rows()}
    assert roles["buy", "subject"] == roles["sell", "oblique to"] == "recipient"
    assert roles["sell", "subject"] == roles["buy", "oblique from"] == "source"
    assert set(
        learn(path, method="lemma", passes=None, priors="en")
        .frames.label_files(path)
        .filter(position="subject")["role"]
    ) == {"agent"}


@pytest.mark.slow
def test_a_student_labels_as_its_teacher_would_without_it(tmp_path, monkeypatch):
    """Each verb takes each object alike, and means one of two things by it. Only the teacher knows which."""
    random, text = np.random.default_rng(0), ""
    meanings = {(f"verb{v}", f"thing{t}"): (v + t % 2) % 4 for v in range(4) for t in range(6)}
    for verb, thing in list(meanings) * 40:
        rows = [
            (f"doer{random.integers(5)}", "NOUN", 2, "nsubj", "_", "A0"),
            (verb, "VERB", 0, "root", f"F{meanings[verb, thing]}", "V"),
        ]
        text += sentence_of([*rows, (thing, "NOUN", 2, "obj", "_", "A1")])
    (path := tmp_path / "a.conllu").write_text(text)
    answers = np.eye(teacher.WIDTH, dtype=np.float32)[list(meanings.values()) * 40]
    with monkeypatch.context() as patches:
        patches.setattr(training, "predicts_masks", lambda _: True)
        patches.setattr(teacher, "substitute_vectors", lambda *_: answers)
        for module in (teacher, training):
            patches.setattr(module, "input_vectors", lambda _, words: random.normal(size=(len(words), 200)))
        learn(path, tmp_path / "model", teacher="planted", passes=None, frames=4)
    assert scores(caseframe.load(tmp_path / "model"), path)["b3"] > 95
    assert scores(learn(path, passes=None, frames=4), path)["b3"] < 60


def test_a_teacher_must_predict_masks(files, tmp_path):
    (tmp_path / "vectors.txt").write_text("a 1 2\n")
    with pytest.raises(CaseframeError, match="no masked language model"):
        learn(files["few"], teacher=tmp_path / "vectors.txt")


def test_a_marked_verb_with_no_argument_gets_its_frame(default, tmp_path):
    (tmp_path / "a.conllu").write_text("1\tverb3a\tverb3a\tVERB\t_\t_\t0\troot\t_\t_\t?\tV\n\n")
    default.frames.label_files(tmp_path / "a.conllu", tmp_path / "b.conllu")
    assert sorted((tmp_path / "b.conllu").read_text().split("\t")[10].split("/")) == ["verb3a", "verb3b", "verb3c"]


def test_the_decoder_follows_its_equation():
    random, (count, roles, width) = np.random.default_rng(0), (6, 3, 4)
    decoder = Projections(dimensions=2, negatives=count)
    sense, frame, position = random.normal(size=(3, count, 2))
    fixed, learnt, projections = *random.normal(size=(2, count, width)), random.normal(size=(roles, 3, width))
    posteriors = random.dirichlet(np.ones(roles), count)
    rows = {"senses": [sense, frame], VECTORS: [fixed], "words": [learnt], "positions": [position]}
    found = decoder.log_likelihood(np, Items(rows, {"role_projections": projections}, None), posteriors)
    for i in range(count):
        v = sense[i] + frame[i]
        expected = sum(posteriors[i, r] * np.append(v, 1) @ projections[r] for r in range(roles))
        parts = [(fixed + learnt) @ expected, position @ v]
        assert found[i] == pytest.approx(sum(s[i] - np.log(np.exp([s[i], *s]).mean()) for s in parts))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=25))
def test_agreement_matches_its_definitions(items):
    found = agreement(pl.DataFrame(items, schema=["a", "b"], orient="row"), ["a"], ["b"])
    gold, cluster = (np.equal.outer(side, side) for side in zip(*items, strict=True))
    precision, recall = (((gold & cluster).sum(1) / side.sum(1)).mean() for side in (cluster, gold))
    assert found["b3"] == pytest.approx(200 * precision * recall / (precision + recall), abs=0.01)
    pairs = np.triu_indices(len(items), 1)
    (a, b), (c, d) = ([np.sum((gold[pairs] == x) & (cluster[pairs] == y)) for y in (1, 0)] for x in (1, 0))
    if divisor := (a + b) * (b + d) + (a + c) * (c + d):
        assert found["ari"] == pytest.approx(200 * (a * d - b * c) / divisor, abs=0.01)
    sides = [-np.log(side.mean(1)).mean() for side in (gold, cluster, gold & cluster)]
    if sides[0] + sides[1]:
        assert found["v_measure"] == pytest.approx(200 * (1 - sides[2] / (sides[0] + sides[1])), abs=0.01)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.sampled_from([0.25, 0.55, 0.95, 1.0])), min_size=1))
def test_calibration_error_matches_its_definition(items):
    golds = {found: [gold for gold, own, _ in items if own == found] for _, found, _ in items}
    gaps = [0, 0, 0]
    for gold, found, confidence in items:
        gaps[int(2.9 * confidence)] += confidence - (gold == max(sorted(golds[found]), key=golds[found].count))
    unseen_verb = (0, 3, None)
    table = pl.DataFrame([*items, unseen_verb], schema=["gold", "found", "confidence"], orient="row")
    expected = sum(map(abs, gaps)) / len(items)
    assert calibration_error(table, "confidence", "gold", ["found"]) == pytest.approx(expected, abs=6e-4)


def test_english_parts_senses_and_joins_synonyms(needs_parser):
    needs_parser("en")
    text = "The bank charged a high fee. The particles are positively charged. She bought a car. He purchased a house."
    fee, particles, buy, purchase = caseframe.load().frames.label(text).unique("sentence", maintain_order=True)["frame"]
    assert fee != particles
    assert buy == purchase != fee


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ("Ann broke the window. The window broke.", 1),
        ("He drew his sword. She drew a conclusion.", 2),
        ("The bank charged a fee. The police charged him with murder.", 2),
    ],
)
def test_english_parts_uses_by_meaning_and_not_by_position(needs_parser, text, frames):
    needs_parser("en")
    assert caseframe.load().frames.label(text)["frame"].n_unique() == frames

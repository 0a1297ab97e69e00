"""Relations, from given pairs with planted structure and from raw text."""

import json
import shutil

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import sparse
from trees import to_conllu

import caseframe
from caseframe import CaseframeError, RelationSettings
from caseframe.learning.features import Vocabulary
from caseframe.learning.parts import Items
from caseframe.models.relations import mixture
from caseframe.models.relations.em import FOLDS, CrossFittedEM
from caseframe.models.relations.networks import NEGATIVES, Entities
from caseframe.models.relations.search import pointing_one_way

WAYS = {
    "birth": (["was born in", "is a native of"], "Ann Bo Cy Di Ed Flo", "Leeds Paris Oslo Lima Rome Kyiv"),
    "work": (["works for", "is employed by"], "Gus Hal Ida Jo Kit Lou", "Boeing Shell Nokia Sony Tesco Fiat"),
    "river": (["flows into", "joins"], "Cam Wye Ouse Aire Don Tees", "Thames Severn Humber Rhine Danube Volga"),
}
METHODS = ["mixture", "rescal", "selectional", "hybrid", "dirt", "rel-lda", "types"]


def records(count, seed, labelled=True):
    random = np.random.default_rng(seed)
    for number in range(count):
        relation = list(WAYS)[number % len(WAYS)]
        phrase, head, tail = (str(random.choice(x.split() if isinstance(x, str) else x)) for x in WAYS[relation])
        words = [head, *phrase.split(), tail, "."]
        record = {"token": words, "h": {"name": head, "pos": [0, 1]}, "t": {"pos": [len(words) - 2, len(words) - 1]}}
        yield record | {"id": number} | ({"relation": relation} if labelled else {})


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory, needs_parser):
    needs_parser("en")
    folder = tmp_path_factory.mktemp("relations")
    made = {"gold": records(300, 0), "hidden": records(300, 0, labelled=False), "few": records(6, 1)}
    return {name: write(folder / f"{name}.jsonl", rows) for name, rows in made.items()}


def learn(inputs, output=None, **settings):
    return caseframe.learn(inputs, output, only="relations", relations=RelationSettings(**settings))


def scores(model, path):
    return caseframe.evaluate_relations(model.relations, path).row(0, named=True)


@pytest.fixture(scope="module")
def default(files):
    return learn(files["hidden"], relations=3)


def test_paraphrases_share_a_relation(files, default):
    assert scores(default, files["gold"])["b3"] == 100


def test_labels_in_the_input_are_not_trained_on(files, default):
    trained = learn(files["gold"], relations=3)
    assert_frame_equal(trained.relations.label_files(files["few"]), default.relations.label_files(files["few"]))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.slow
def test_every_method_labels_alike_after_a_reload(method, files, tmp_path):
    model = learn(files["hidden"], tmp_path / "model", method=method, relations=3)
    shutil.rmtree(tmp_path / "model" / "corpus")
    unseen = {"token": ["Zork", "greeted", "Mork"], "h": {"pos": [2, 3], "type": "X"}, "t": {"pos": [0, 3]}}
    for path in (files["few"], write(tmp_path / "unseen.jsonl", [unseen])):
        assert_frame_equal(
            table := caseframe.load(tmp_path / "model").relations.label_files(path), model.relations.label_files(path)
        )
        assert table["cluster"].is_in(model.relations.summary["relation"].implode()).all(ignore_nulls=False)
    assert scores(model, files["gold"])["b3"] > (30 if method == "types" else 55)


@pytest.mark.parametrize("source", ["labelled", "priors"])
@pytest.mark.slow
def test_a_schema_gives_its_names(files, tmp_path, source):
    (tmp_path / "p.toml").write_text('birth = "was born in"\nwork = ["Works for"]\nriver = "flows into"\n')
    model = learn(
        files["hidden"], relations=3, **{source: files["few"] if source == "labelled" else tmp_path / "p.toml"}
    )
    assert scores(model, files["gold"])["accuracy"] == 100


def test_records_come_back_whole_and_in_order(default, tmp_path):
    rows = [
        *records(5, 2),
        {"text": "Ann Lee was born in Oslo.", "h": {"pos": [0.0, "7"]}, "t": {"pos": [20, 24]}, "Cluster": 7},
    ]
    default.relations.label_files(write(tmp_path / "a.jsonl", rows), tmp_path / "b.jsonl")
    found = [json.loads(line) for line in (tmp_path / "b.jsonl").read_text().splitlines()]
    assert [{name: new[name] for name in old} for old, new in zip(rows, found, strict=True)] == rows
    assert found[-1]["cluster_2"] == found[0]["cluster"] != found[1]["cluster"]


def test_only_labelled_pairs_are_scored(default, tmp_path):
    path = write(tmp_path / "a.jsonl", [*records(9, 2), *records(30, 3, labelled=False)])
    assert (scores(default, path)["pairs"], scores(default, path)["ari"]) == (9, 100)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"h": {"pos": [3, 9]}}, "holds no word"),
        ({"h": {"pos": [1, 1]}}, "holds no word"),
        ({"t": {"pos": "1"}}, "two whole numbers"),
        ({"t": None}, "two whole numbers"),
        ({"token": "Ann ran"}, "a list of strings"),
    ],
)
def test_a_bad_record_is_named(change, message, tmp_path):
    good = next(records(1, 0))
    with pytest.raises(CaseframeError, match=f"a.jsonl, line 2: .*{message}"):
        learn(write(tmp_path / "a.jsonl", [good, good | change]))


def named(sentence):
    """A word with a capital is an entity, and 1999 a date."""
    rows = [line.split("\t") for line in to_conllu(sentence).splitlines() if line]
    tags = ["NER=B-DATE" if row[1] == "1999" else "NER=B-ORG" if row[1][0].isupper() else "_" for row in rows]
    return "".join("\t".join([*row[:9], tag]) + "\n" for row, tag in zip(rows, tags, strict=True)) + "\n"


SENTENCES = {
    "Acme:NNP:2:nsubj bought=buy:VBD:0:ROOT Bolt:NNP:2:dobj": [("Acme", "buy", "Bolt")],
    "Cog:NNP:3:nsubjpass was=be:VBD:3:auxpass bought=buy:VBN:0:ROOT by:IN:3:agent "
    "Dyn:NNP:4:pobj in:IN:3:prep 1999:NN:6:pobj": [
        ("Cog", "bought in", "1999"),
        ("Dyn", "buy", "Cog"),
    ],
    "Eon:NNP:4:nsubj did=do:VBD:4:aux not:RB:4:neg buy:VB:0:ROOT Fax:NNP:4:dobj": [],
    "Gem:NNP:3:nsubj may:MD:3:aux buy:VB:0:ROOT Hex:NNP:3:dobj": [],
    "Ion:NNP:2:nsubj grew=grow:VBD:0:ROOT and:CC:2:cc Jet:NNP:5:nsubj shrank=shrink:VBD:2:conj": [],
    "Kin:NNP:2:nsubj is=be:VBZ:0:ROOT part:NN:2:attr of:IN:3:prep Lux:NNP:4:pobj": [("Kin", "part of", "Lux")],
    "Mox:NNP:2:poss part:NN:0:ROOT Nix:NNP:2:appos": [("Nix", "part of", "Mox")],
}


def test_facts_point_one_way_and_unrelated_pairs_give_none(tmp_path):
    (tmp_path / "a.conllu").write_text("".join(map(named, SENTENCES)) * 2)
    facts = learn(tmp_path / "a.conllu").relations.facts()
    assert sorted(facts.select("head", "relation", "tail").rows()) == sorted(
        f for own in SENTENCES.values() for f in own
    )
    assert set(facts["count"]) == {2}


def test_lists_of_entities_do_not_multiply(tmp_path):
    size = 150
    subjects = [f"A{n}:NNP:{size + 1 if n == 0 else 1}:{'conj' if n else 'nsubj'}" for n in range(size)]
    objects = [f"B{n}:NNP:{size + 1 + (n > 0)}:{'conj' if n else 'dobj'}" for n in range(size)]
    (tmp_path / "a.conllu").write_text(named(" ".join([*subjects, "met=meet:VBD:0:ROOT", *objects])))
    assert learn(tmp_path / "a.conllu").corpus.scan("pairs").collect().height == 100


def test_a_corpus_without_entities_says_so(sample, sample_model):
    assert "relations" not in caseframe.load(sample_model).parts
    with pytest.raises(CaseframeError, match="linked entities"):
        learn(sample)


def test_a_model_of_given_pairs_reads_raw_text(default):
    table = default.relations.label("Marie Curie was born in Warsaw. Marie Curie admired Paris.")
    assert table["cluster"].to_list() == [default.relations.show("born")["relation"][0], None]


def test_english_labels_raw_text(needs_parser):
    needs_parser("en")
    table = caseframe.load().relations.label("Marie Curie was born in Warsaw. Microsoft was founded by Bill Gates.")
    assert table.select("head", "tail").rows() == [("Marie Curie", "Warsaw"), ("Bill Gates", "Microsoft")]
    assert [name.split()[0] for name in table["cluster"]] == ["born", "found"]


def test_a_relation_is_parted_from_its_inverse_but_a_symmetric_one_is_not():
    inside = [(f"town{n}", f"land{n % 4}") for n in range(40)]
    married = [(f"wife{n}", f"husband{n}") for n in range(40)]
    rows = [(*pair[::way], 0, 1) for own in (inside, married) for way in (1, -1) for pair in own]
    table = pl.DataFrame(rows, schema=["head", "tail", "head_start", "tail_start"], orient="row")
    found = pointing_one_way(table, np.repeat([0, 1], 80), None).reshape(4, 40)
    assert [len(set(row)) for row in found] == [1] * 4
    assert found[0, 0] != found[1, 0] != found[2, 0] == found[3, 0]


@pytest.mark.parametrize(("bilinear", "selectional"), [(True, False), (False, True), (True, True)])
def test_the_decoders_follow_the_paper(bilinear, selectional):
    random, (count, relations, size) = np.random.default_rng(0), (NEGATIVES + 3, 3, 2)
    rows, q = random.normal(size=(count, 3, size + 1)), random.dirichlet(np.ones(relations), count)
    matrices, vectors = random.normal(size=(relations, size, size)), random.normal(size=(relations, 2, size))
    dense = {"bilinear": matrices.reshape(relations, -1), "selectional": vectors.reshape(relations, -1)}
    found = Entities(bilinear, selectional, size).log_likelihood(np, Items({"entities": [rows]}, dense, None), q)

    def psi(i, head, tail):
        u, v = head[:size], tail[:size]
        terms = [
            bilinear * (u @ matrices[r] @ v) + selectional * (vectors[r, 0] @ u + vectors[r, 1] @ v)
            for r in range(relations)
        ]
        return q[i] @ terms

    for i, (head, tail, _) in enumerate(rows):
        scores = [psi(i, head, tail) + head[size], psi(i, head, tail) + tail[size]]
        scores += [
            -psi(i, *pair) - other[size] for other in rows[:NEGATIVES, 2] for pair in ((other, tail), (head, other))
        ]
        assert found[i] == pytest.approx(sum(np.log(1 / (1 + np.exp(-score))) for score in scores))


def test_the_mixture_scores_a_pair_from_the_other_folds():
    random, (count, relations), fields = np.random.default_rng(0), (24, 3), ["a"] * 3 + ["b"] * 4
    vocabulary = Vocabulary((("a",), ("b",)), pl.DataFrame({"template": fields, "value": list("1231234")}))
    present, q = random.random((count, 7)) < 0.4, random.dirichlet(np.ones(relations), count).astype(np.float32)
    shares, weights = random.random(count, np.float32), {"a": 2, "b": 0.5}
    nothing = np.zeros((count, 0), np.float32)
    multinomials, matrix = mixture.Multinomials(vocabulary, weights, 0.3), sparse.csr_array(present, dtype=np.float32)
    found = CrossFittedEM(multinomials, matrix, nothing, shares, np.arange(count)).log_likelihoods(q)
    for i in range(count):
        others = np.arange(count) % FOLDS != i % FOLDS
        counts = present[others].T @ (q * shares[:, None])[others] + 0.3
        logs = [
            weights[fields[n]] * np.log(counts[n] / counts[np.equal(fields, fields[n])].sum(0))
            for n in np.flatnonzero(present[i])
        ]
        assert found[i] == pytest.approx(sum(logs, np.zeros(relations)) / mixture.TEMPERATURE, abs=1e-4)

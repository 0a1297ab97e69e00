"""Scores, losses and gradients against plain NumPy statements of the equations."""

import itertools

import jax
import numpy as np
import polars as pl
import pytest
from planted import planted_tuples

import caseframe
from caseframe import PreferenceSettings
from caseframe.learning.loop import Batch, Optimiser, Parameters, Trainer, fit
from caseframe.learning.sampling import systematic_sample
from caseframe.models.preferences.methods.network_training import margin_loss
from caseframe.models.preferences.methods.product_training import CLASS_OF_SLOT, training_loss
from caseframe.models.preferences.slots import TUPLE_SLOTS

PATTERNS = [("verb", "object"), ("verb", "subject", "object")]
WORDS = {"verb": "v0_1", "subject": "s1_2", "object": "o0_3"}


def paper_score(embeddings, slots, dense):
    """g = W2 tanh(W1 x + b1), with x the concatenated embeddings, plus x_s' T x_t in a tensor network."""
    hidden = np.concatenate(embeddings) @ np.concatenate([dense["hidden"][slot] for slot in slots]) + dense["bias"]
    if "tensor" in dense:
        for (a, s), (b, t) in itertools.combinations(zip(embeddings, slots, strict=True), 2):
            tensor = np.einsum("ih,jh->hij", dense["tensor"][s], dense["tensor"][t])
            hidden = hidden + a @ tensor @ b
    return dense["output"] @ np.tanh(hidden)


def paper_loss(rows, dense, slots):
    total = 0.0
    for words in zip(*rows["embeddings"], strict=True):
        if len(slots) == 2:
            i, j, j_ = words
            good, corrupt = (i, j), [(i, j_)]
        else:
            i, j, k, j_, k_ = words
            good, corrupt = (i, j, k), [(i, j, k_), (i, j_, k), (i, j_, k_)]
        total += sum(max(0, 1 - paper_score(good, slots, dense) + paper_score(bad, slots, dense)) for bad in corrupt)
    return total


def energy(vectors, gate):
    pairs = sum(a @ b for a, b in itertools.combinations(vectors, 2))
    return pairs + sum((gate * vectors[0] * a * b).sum() for a, b in itertools.combinations(vectors[1:], 2))


def product_loss(rows, dense, slots):
    x = [
        (own + features @ dense["mixtures"][CLASS_OF_SLOT[slot]]) @ dense["projections"][slot] + dense["offsets"][slot]
        for own, features, slot in zip(rows["own"], rows["features"], slots, strict=True)
    ]
    total = 0.1 * np.sum(np.square(x)) + np.sum(np.array(rows["penalties"])[..., None] * np.square(rows["own"]))
    for n, place in itertools.product(range(len(x[0])), range(len(slots))):
        given = [vectors[n] for vectors in x]
        rivals = [energy([*given[:place], rival, *given[place + 1 :]], dense["gate"]) for rival in x[place]]
        total -= rivals[n] - np.log(np.exp(rivals).sum())
    return total


def check_gradient(loss, reference, rows, dense, data):
    """Compare the value, and the slope along a random direction in each parameter."""
    value, gradients = jax.value_and_grad(lambda both: loss(*both, data))((rows, dense))
    assert value == pytest.approx(reference(rows, dense, data["slots"]), rel=1e-4)
    leaves, shape = jax.tree.flatten((rows, dense))
    for n, gradient in enumerate(jax.tree.leaves(gradients)):
        step = 1e-6 * np.random.default_rng(n).normal(size=gradient.shape)
        above, below = (
            reference(*shape.unflatten([*leaves[:n], leaves[n] + change, *leaves[n + 1 :]]), data["slots"])
            for change in (step, -step)
        )
        assert np.sum(np.asarray(gradient) * step) * 1e6 == pytest.approx((above - below) / 2e-6, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("matrices", [["hidden"], ["hidden", "tensor"]])
@pytest.mark.slow
def test_margin_loss_and_gradients(pattern, matrices):
    normal = np.random.default_rng(0).normal
    rows = {"embeddings": list(normal(size=(2 * len(pattern) - 1, 8, 3)))}
    dense = {name: normal(size=(8, 3, 5)) / 2 for name in matrices} | {"bias": normal(size=5), "output": normal(size=5)}
    data = {"slots": np.array([TUPLE_SLOTS.index(slot) for slot in pattern]), "weight": 1.0}
    check_gradient(margin_loss, paper_loss, rows, dense, data)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.slow
def test_softmax_loss_and_gradients(pattern):
    normal, width = np.random.default_rng(0).normal, len(pattern)
    shapes = {"own": (width, 6, 3), "features": (width, 6, 2), "penalties": (width, 6)}
    rows = {name: list(normal(size=shape) / 2) for name, shape in shapes.items()}
    shapes = {"mixtures": (4, 2, 3), "projections": (8, 3, 3), "offsets": (8, 3), "gate": 3}
    dense = {name: normal(size=shape) / 2 for name, shape in shapes.items()}
    data = {"slots": np.array([TUPLE_SLOTS.index(slot) for slot in pattern]), "weight": 1.0, "size_penalty": 0.1}
    check_gradient(training_loss, product_loss, rows, dense, data)


def learnt(planted_file, **settings):
    return caseframe.learn(planted_file, preferences=PreferenceSettings(**settings)).preferences


@pytest.mark.parametrize("method", ["paper", "ntn"])
@pytest.mark.slow
def test_network_scores(method, planted_file):
    model = learnt(planted_file, method=method)
    for pattern in PATTERNS:
        embeddings = [model.weights["embeddings"][model.find(slot, WORDS[slot])] for slot in pattern]
        expected = paper_score(embeddings, list(map(TUPLE_SLOTS.index, pattern)), model.weights)
        assert model.score(**{slot: WORDS[slot] for slot in pattern}) == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_huge_weights_do_not_overflow(planted_file):
    model = learnt(planted_file, method="paper", passes=0)
    model.weights["hidden"][:] *= 1e4
    assert np.isfinite(model.score(**WORDS))


@pytest.mark.slow
def test_product_scores(planted_file):
    model = learnt(planted_file)
    weights = model.weights

    def x(slot, ids):
        return (
            weights["embeddings"][ids] @ weights["projections"][TUPLE_SLOTS.index(slot)]
            + weights["offsets"][TUPLE_SLOTS.index(slot)]
        )

    for pattern in PATTERNS:
        vectors = [x(slot, model.find(slot, WORDS[slot])) for slot in pattern]
        expected = energy(vectors, weights["gate"])
        for slot in pattern[1:]:
            ids, prior = model.lexicon.ids(slot), np.exp(weights[f"prior.{slot}"])
            expected += np.log(
                prior[ids == model.find(slot, WORDS[slot])][0] / (prior @ np.exp(x(slot, ids) @ vectors[0]))
            )
        assert model.score(**{slot: WORDS[slot] for slot in pattern}) == pytest.approx(expected, abs=1e-3)
    for verb in ("v0_0", "v3_5"):
        assert model.rank("object", verb=verb, top=None)["score"].exp().sum() == pytest.approx(1, abs=1e-4)


@pytest.fixture
def pair_counts(tmp_path):
    """A small matrix of verbs by objects, and its file."""
    counts = np.random.default_rng(0).poisson(1.5, (6, 9)) + np.eye(6, 9, dtype=int)
    rows = [(f"v{i}", f"o{j}", counts[i, j]) for i, j in np.ndindex(counts.shape)]
    table = pl.DataFrame(rows, schema=["verb", "object", "count"], orient="row")
    table.write_csv(tmp_path / "pairs.csv")
    return counts, table, tmp_path / "pairs.csv"


@pytest.mark.slow
def test_erk_scores(pair_counts):
    counts, table, path = pair_counts
    pmi = np.log(np.maximum(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)), 1))
    unit = pmi / np.linalg.norm(pmi, axis=0)
    expected = (counts / counts.sum(1, keepdims=True)) @ (unit.T @ unit)
    np.testing.assert_allclose(learnt(path, method="erk").score(table)["score"], expected.ravel(), atol=1e-5)


@pytest.mark.slow
def test_rooth_with_enough_classes_reaches_the_relative_frequencies(pair_counts):
    counts, table, path = pair_counts
    scores = learnt(path, method="rooth", dimensions=8, passes=500).score(table)["score"]
    np.testing.assert_allclose(scores.exp(), (counts / counts.sum(1, keepdims=True)).ravel(), atol=0.02)


@pytest.mark.slow
def test_ntf_with_enough_factors_reaches_positive_pmi(pair_counts):
    counts, table, path = pair_counts
    pmi = np.log(np.maximum(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)), 1))
    scores = learnt(path, method="ntf", dimensions=20, passes=500).score(table)["score"]
    np.testing.assert_allclose(scores, pmi.ravel(), atol=0.02)


def squares(rows, dense, data):
    return sum(((part - 1) ** 2).sum() for part in rows["table"]) + (dense["unused"] ** 2).sum()


def start_trainer():
    parameters = Parameters({"table": np.zeros((4, 2), np.float32)}, {"unused": np.zeros(1, np.float32)})
    return Trainer(squares, parameters, Optimiser(table_rate=0.5, dense_rate=0.1))


def test_an_update_is_row_wise_adagrad():
    trainer, table, accumulated = start_trainer(), np.zeros((4, 2)), np.full(4, 0.01)
    batches = [[np.array([0, 2, 2]), np.array([2, 0, 1])], [np.array([1, 1, 1]), np.array([0, 0, 2])]] * 10
    assert sum(trainer.run([Batch({"table": rows}, {}) for rows in batches])) == 20
    for rows in map(np.concatenate, batches):
        gradients = 2 * (table[rows] - 1)
        np.add.at(accumulated, rows, (gradients**2).mean(axis=1))
        np.add.at(table, rows, -0.5 * gradients / np.sqrt(accumulated[rows, None]))
    np.testing.assert_allclose(trainer.parameters().tables["table"], table, atol=1e-5)


def test_training_stops_early_and_ends_on_all_the_data():
    losses, asked = iter([5, 4, 3, 3.1, 3.2, 1, 1]), []

    def draw(everything):
        asked.append(everything)
        return [Batch({"table": [np.array([0])]}, {})]

    assert fit(start_trainer(), draw, lambda: next(losses), 60) == [5, 4, 3, 3.1, 3.2]
    assert asked == [False] * 5 + [True] * 3


def test_examples_are_drawn_in_proportion():
    weights = planted_tuples()["count"].to_numpy().astype(float)
    drawn = np.bincount(systematic_sample(weights, 10_000, np.random.default_rng(0)), minlength=len(weights))
    assert np.abs(drawn - 10_000 * weights / weights.sum()).max() < 1

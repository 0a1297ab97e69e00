"""The framework against plain statements of its equations."""

import itertools
from dataclasses import replace

import jax
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax, logsumexp, softmax

from caseframe.learning.features import Vocabulary
from caseframe.learning.parts import Bilinear, Items, LogLinear, Prototypes
from caseframe.learning.reconstruction_training import UNLABELLED, Objective, Schedule, draw_batches, reconstruct

ITEMS, CLASSES = 5, 3
EVENT = np.array([0, 0, 0, 1, 1])
BILINEAR = Bilinear(dimensions=4, rank=2, negatives=ITEMS)


def tiny(seed):
    random = np.random.default_rng(seed)

    def normal(*shape):
        return random.standard_normal(shape).astype(np.float32)

    rows = {
        "features": [normal(ITEMS, CLASSES), normal(ITEMS, CLASSES)],
        "vectors": [normal(ITEMS, 4)],
        "attributes": [normal(ITEMS, CLASSES)],
        "embeddings": [normal(ITEMS, 4)],
        "projections": [0.3 * normal(2, CLASSES, 2, 4)[EVENT]],
    }
    dense = {"prototypes": normal(4, CLASSES), "shared_projections": 0.3 * normal(CLASSES, 2, 4)}
    data = {
        "prior": log_softmax(normal(ITEMS, CLASSES), 1),
        "label": np.full(ITEMS, UNLABELLED),
        "event": EVENT,
        "place": np.array([0, 1, 1, 2, 3]),
        "shares": {},
    }
    return rows, dense, data, softmax(data["prior"] + sum(rows["features"]), 1)


def assignments(posteriors):
    """Every way to give each item a class, with its probability."""
    for classes in itertools.product(range(CLASSES), repeat=ITEMS):
        yield classes, posteriors[np.arange(ITEMS), classes].prod()


def plain_expectations(rows, dense, classes):
    [words], [own] = rows["embeddings"], rows["projections"]
    matrices = [own[n, role] + dense["shared_projections"][role] for n, role in enumerate(classes)]
    return np.array(
        [
            matrices[i].T @ sum(matrices[j] @ words[j] for j in range(ITEMS) if j != i and EVENT[j] == EVENT[i])
            for i in range(ITEMS)
        ]
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_the_objective_is_the_sum_over_every_assignment(seed):
    rows, dense, data, posteriors = tiny(seed)
    scores = rows["vectors"][0] @ dense["prototypes"] + rows["attributes"][0]
    restored, every, expected = log_softmax(scores, 0) + np.log(ITEMS), np.arange(ITEMS), 0
    for classes, probability in assignments(posteriors):
        repeats = sum(
            classes[i] == classes[j] != 2 and EVENT[i] == EVENT[j] and data["place"][i] != data["place"][j]
            for i, j in itertools.combinations(every, 2)
        )
        divergence = np.log(probability) - data["prior"][every, classes].sum()
        expected += probability * (-restored[every, classes].sum() + 0.7 * divergence + 2 * repeats)
    objective = Objective(encoder=LogLinear(()), decoders=(Prototypes(),), once=(0, 1), divergence=0.7, repetition=2)
    assert float(objective(rows, dense, data)) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_mean_field_gives_the_expected_bilinear_score(seed):
    rows, dense, _, posteriors = tiny(seed)
    expected = sum(chance * plain_expectations(rows, dense, classes) for classes, chance in assignments(posteriors))
    for xp in (np, jax.numpy):
        found = BILINEAR.expectations(xp, Items(rows, dense, EVENT), posteriors)
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.slow
def test_with_known_classes_the_bilinear_loss_is_exact():
    rows, dense, data, posteriors = tiny(0)
    classes = np.array([2, 0, 1, 1, 0])
    scores = plain_expectations(rows, dense, classes) @ rows["embeddings"][0].T
    restored = scores.diagonal() - logsumexp(np.column_stack([scores.diagonal(), scores]), 1) + np.log(ITEMS + 1)
    expected = -restored.sum() - np.log(posteriors[np.arange(ITEMS), classes]).sum()
    objective = Objective(encoder=LogLinear(()), decoders=(BILINEAR,), divergence=0.5)
    assert float(objective(rows, dense, data | {"label": classes})) == pytest.approx(expected, rel=1e-4)


@pytest.mark.slow
def test_anchored_decoders_learn_from_the_prior_and_still_teach_the_encoder():
    rows, dense, data, _ = tiny(1)
    free = Objective(encoder=LogLinear(()), decoders=(Prototypes(),))
    anchored = jax.grad(replace(free, anchoring=1), (0, 1))(rows, dense, data)
    at_prior = jax.grad(free, 1)(rows | {"features": [np.zeros((ITEMS, CLASSES), np.float32)]}, dense, data)
    np.testing.assert_allclose(anchored[1]["prototypes"], at_prior["prototypes"], atol=1e-5)
    np.testing.assert_allclose(anchored[0]["features"], jax.grad(free)(rows, dense, data)["features"], atol=1e-5)


@given(st.lists(st.integers(1, 4), min_size=1, max_size=30), st.integers(1, 9))
def test_a_pass_draws_every_item_and_keeps_events_together(sizes, batch):
    event = np.repeat(np.arange(len(sizes)), sizes)
    data = {"event": event, "place": event, "item": np.arange(len(event))}
    batches = list(draw_batches({}, data, batch, np.random.default_rng(0)))
    drawn = np.concatenate([b.data["item"] for b in batches])[: len(event)]
    assert sorted(drawn) == list(range(len(event)))
    assert np.count_nonzero(np.diff(event[drawn])) == len(sizes) - 1
    assert all(b.data["event"].max() < batch for b in batches)


def test_an_unseen_value_gets_row_zero():
    vocabulary = Vocabulary.of(pl.DataFrame({"a": ["x", "x", "y"], "b": ["p", "p", "p"]}), [("a",), ("a", "b")], 2)
    rows = vocabulary.rows(pl.DataFrame({"a": ["x", "y", "x"], "b": ["p", "p", "q"]}))
    assert [found.tolist() for found in rows] == [[1, 0, 1], [2, 0, 0]]


@pytest.mark.slow
def test_the_bilinear_decoder_recovers_planted_roles():
    """Two roles have two positions each. A word fixes its partner in one way as a giver, and in another as a taker."""
    random, rows = np.random.default_rng(0), []
    for event in range(3_000):
        giver = random.integers(6)
        for role, word in enumerate((giver, (giver + 1) % 6)):
            position = f"{role}{random.integers(2)}"
            rows.append((event, 2 * event + role, "v", str(word), position))
    table = pl.DataFrame(rows, schema=["event", "place", "verb", "word", "position"], orient="row")
    encoder, decoder = LogLinear((("position",),), noise=0.1), Bilinear(dimensions=6, rank=4)
    objective = Objective(encoder=encoder, decoders=(decoder,), divergence=0.02)
    schedule = Schedule(passes=20, batch=128, table_rate=0.05, dense_rate=0.01)
    model = reconstruct(objective, table, np.zeros((table.height, 2)), schedule, random)
    positions = pl.DataFrame({"position": ["00", "01", "10", "11"], "event": range(4)})
    posteriors = softmax(model.logits(positions), 1)
    assert posteriors.argmax(1).tolist() in ([0, 0, 1, 1], [1, 1, 0, 0])
    assert posteriors.max(1).min() > 0.65

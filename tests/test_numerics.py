"""The routines that several models share, against SciPy, NumPy and their definitions."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

from caseframe.learning.clustering import average_linkage, k_means, lloyd
from caseframe.learning.features import Vocabulary
from caseframe.learning.linalg import pmi_matrix, principal_axes, truncated_svd
from caseframe.learning.sampling import inclusion_scale, poisson_sample, systematic_sample

SEEDS = st.integers(0, 2**32)


def together(clusters):
    return np.equal.outer(clusters, clusters)


def blobs(random):
    planted = np.arange(60) % 4
    return planted, (10 * np.eye(5)[planted] + random.normal(size=(60, 5))).astype(np.float32)


@given(SEEDS)
def test_lloyd_agrees_with_scipy(seed):
    points = np.random.default_rng(seed).normal(size=(50, 3))
    centres, clusters = kmeans2(points, points[:4], 50, minit="matrix")
    found = lloyd(points, points[:4], 50)
    np.testing.assert_array_equal(found[0], clusters)
    np.testing.assert_allclose(found[1], centres, atol=1e-5)


@given(SEEDS)
def test_clusterers_find_planted_groups(seed):
    planted, points = blobs(random := np.random.default_rng(seed))
    distances = cdist(points, points)
    for found in (k_means(points, 4, random, 8), average_linkage(distances, 4), average_linkage(distances, None, 9)):
        np.testing.assert_array_equal(together(found), together(planted))


@given(SEEDS)
def test_both_decompositions_agree_with_numpy(seed):
    random = np.random.default_rng(seed)
    matrix = (random.normal(size=(40, 25)) * 0.7 ** np.arange(25)).astype(np.float32)
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    for (vectors, squares), expected in (
        (principal_axes(matrix, 3), right[:3].T),
        (truncated_svd(sparse.csr_array(matrix), 3, random), left[:, :3]),
    ):
        np.testing.assert_allclose(squares, values[:3] ** 2, rtol=1e-3)
        np.testing.assert_allclose(abs(vectors.T @ expected), np.eye(3), atol=0.02)


@given(SEEDS)
def test_positive_pmi_follows_its_definition(seed):
    counts = np.random.default_rng(seed).poisson(1, (6, 8)) + np.eye(6, 8)
    ratios = counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0).clip(1))
    np.testing.assert_allclose(pmi_matrix(sparse.csr_array(counts)).toarray(), np.log(ratios.clip(1)), atol=1e-9)


@given(SEEDS, st.integers(1, 200))
def test_samples_have_the_sizes_that_are_expected(seed, size):
    random = np.random.default_rng(seed)
    weights, sizes = random.exponential(size=30), random.integers(7, 20, 30)
    drawn = np.bincount(systematic_sample(weights, size, random), minlength=30)
    assert (abs(drawn - size * weights / weights.sum()) < 1).all()
    assert sizes @ np.minimum(1, inclusion_scale(weights, sizes, size) * weights) == pytest.approx(size)


def test_the_weights_of_a_poisson_sample_add_up_to_the_whole():
    rows = pl.DataFrame({"p": np.repeat([0.1, 0.5, 3], 20_000)})
    totals = poisson_sample(rows, pl.col("p"), np.random.default_rng(0)).group_by("p").sum()["weight"]
    assert totals.to_list() == pytest.approx([20_000] * 3, rel=0.06)


@given(st.lists(st.sampled_from("abcdef")), st.integers(1, 3), st.integers(1, 6))
def test_a_vocabulary_keeps_the_commonest(words, min_count, size):
    table = pl.DataFrame({"word": words}, {"word": pl.String})
    expected = [w for w in sorted(set(words), key=lambda w: (-words.count(w), w)) if words.count(w) >= min_count][:size]
    [rows] = Vocabulary.of(table, [("word",)], min_count, size).rows(table)
    assert rows.tolist() == [sorted(expected).index(word) + 1 if word in expected else 0 for word in words]

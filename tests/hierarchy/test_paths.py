"""Every way to a tree, forced on small inputs and checked against the textbook algorithm."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import fastclust

from ..datasets import HARD, blobs, noise, suited_to
from ..oracles import (
    ANY_METRIC,
    METHODS,
    METRICS,
    assert_same_tree,
    assert_valid_tree,
    square_distances,
)

pytestmark = [pytest.mark.kernels, pytest.mark.usefixtures("each_path")]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "shape", [(2, 1), (5, 2), (33, 1), (700, 2), (600, 9), (300, 40), (70, 300)]
)
@pytest.mark.parametrize("make", [noise, blobs])
def test_without_ties_the_tree_is_scipys(method, shape, make):
    X = make(*shape)
    assert_same_tree(fastclust.linkage(X, method), hierarchy.linkage(X, method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("width", [2, 40])
@pytest.mark.parametrize("kind", HARD)
def test_hard_inputs(method, width, kind):
    X = HARD[kind](150, width)
    assert_valid_tree(fastclust.linkage(X, method), square_distances(X), method)


@pytest.mark.parametrize("method", ANY_METRIC)
@pytest.mark.parametrize("width", [3, 36])
@pytest.mark.parametrize("metric", METRICS)
def test_every_metric(method, width, metric):
    X = suited_to(metric, 150, width)
    atol = 1e-14 if metric in ("cosine", "correlation") else 0
    Z = fastclust.linkage(X, method, metric)
    assert_valid_tree(Z, square_distances(X, metric), method, atol=atol)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_precomputed_distances_need_not_be_metric(method, dtype):
    condensed = np.random.default_rng(0).permutation(300 * 299 // 2).astype(dtype) + 50_000
    if method in ANY_METRIC:
        condensed -= 50_000
    square = squareform(condensed)
    Z = fastclust.linkage(condensed, method)
    assert_valid_tree(Z, square, method)
    np.testing.assert_array_equal(fastclust.linkage(square, method, "precomputed"), Z)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("levels", [1, 3])
def test_precomputed_ties(method, levels):
    condensed = 10.0 + np.random.default_rng(0).integers(levels, size=120 * 119 // 2)
    assert_valid_tree(fastclust.linkage(condensed, method), squareform(condensed), method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("precomputed", [False, True])
def test_weights_give_the_heights_of_repeated_rows(method, precomputed):
    X, repeats = noise(200, 3), np.random.default_rng(0).integers(1, 5, 200)
    y = fastclust.pdist(X) if precomputed else X
    Z = fastclust.linkage(y, method, sample_weight=repeats)
    repeated = hierarchy.linkage(X.repeat(repeats, axis=0), method)
    np.testing.assert_allclose(Z[:, 2], repeated[-199:, 2], rtol=1e-10)
    assert Z[-1, 3] == 200


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("width", [2, 12])
def test_fractional_weights_with_duplicates(method, width):
    X = np.concatenate([noise(150, width), noise(30, width)])
    weights = np.exp(2 * noise(180, 1, seed=1)[:, 0])
    Z = fastclust.linkage(X, method, sample_weight=weights)
    assert_valid_tree(Z, square_distances(X), method, weights)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("width", [2, 40])
def test_thread_count_never_changes_a_bit(method, width):
    X = blobs(1000, width).round(1)
    trees = []
    for threads in 1, 2, 7:
        with fastclust.config(threads=threads):
            trees.append(fastclust.linkage(X, method).tobytes())
    assert trees[0] == trees[1] == trees[2]


@pytest.mark.parametrize("method", ["average", "weighted"])
def test_ties_under_very_unequal_weights(method):
    rng = np.random.default_rng(0)
    for _ in range(40):
        X, weights = rng.integers(6, size=(30, 2)) / 10, 10 ** rng.uniform(-12, 12, 30)
        Z = fastclust.linkage(X, method, "cityblock", sample_weight=weights)
        assert_valid_tree(Z, square_distances(X, "cityblock"), method, weights)


def test_a_light_far_point_costs_a_tight_group_no_digits():
    X = np.array([[0.3], [0.3 + 1e-9], [0.3 + 3e-9], [1.1], [5], [9]])
    weights = [1, 1, 1, 1e-20, 1, 1]
    Z = fastclust.linkage(X, "ward", sample_weight=weights)
    assert_valid_tree(Z, square_distances(X), "ward", weights)

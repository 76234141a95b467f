import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import fastclust

from ..datasets import HARD, blobs, noise
from .trees import STUDENTS, arbitrary, each_tree


def path_length(Z, square):
    leaves = hierarchy.leaves_list(Z)
    return square[leaves[:-1], leaves[1:]].sum()


def shortest_by_trying_all(Z, square):
    orders = [[[leaf]] for leaf in range(len(square))]
    for a, b in Z[:, :2].astype(int):
        pairs = list(itertools.product(orders[a], orders[b]))
        orders.append([x + y for x, y in pairs] + [y + x for x, y in pairs])
    paths = np.array(orders[-1])
    return square[paths[:, :-1], paths[:, 1:]].sum(axis=1).min()


def shortest_without_pruning(Z, square):
    def min_plus(left, right):
        return np.array([(row[:, None] + right).min(axis=0) for row in left])

    nodes = [([leaf], np.zeros((1, 1))) for leaf in range(len(square))]
    for a, b in Z[:, :2].astype(int):
        (left, before), (right, after) = nodes[a], nodes[b]
        across = min_plus(min_plus(after, square[np.ix_(right, left)]), before)
        costs = np.full((len(left) + len(right),) * 2, np.inf)
        costs[len(left) :, : len(left)], costs[: len(left), len(left) :] = across, across.T
        nodes.append((left + right, costs))
    return nodes[-1][1].min()


@each_tree
def test_leaves_list(Z):
    assert_array_equal(fastclust.leaves_list(Z), hierarchy.leaves_list(Z), strict=True)


def test_case_that_scipy_misses():
    y = [5, 8, 9, 3, 6, 7]
    Z = fastclust.linkage(y, "complete", optimal_ordering=True)
    assert path_length(Z, squareform(y)) == 15


@pytest.mark.parametrize("count", range(2, 12))
def test_optimal_by_brute_force(count):
    for seed in range(10):
        y = np.random.default_rng(seed).integers(20, size=count * (count - 1) // 2)
        Z, square = arbitrary(count, seed), squareform(y)
        ordered = fastclust.optimal_leaf_ordering(Z, y)
        assert path_length(ordered, square) == shortest_by_trying_all(Z, square)
        assert_array_equal(np.sort(ordered[:, :2]), np.sort(Z[:, :2]))
        assert_array_equal(ordered[:, 2:], Z[:, 2:])


@pytest.mark.parametrize(
    ("X", "method", "metric"),
    [
        (noise(700, 2), "ward", "euclidean"),
        (blobs(300, 40), "average", "cosine"),
        (noise(150, 5), "single", "cityblock"),
        (HARD["lattice"](200, 2), "complete", "euclidean"),
        (HARD["duplicates"](200, 2), "average", "euclidean"),
    ],
)
def test_pruning_loses_nothing(X, method, metric):
    square = squareform(pdist(X, metric))
    Z = fastclust.linkage(X, method, metric)
    expected = pytest.approx(shortest_without_pruning(Z, square), rel=1e-12)
    assert path_length(fastclust.optimal_leaf_ordering(Z, X, metric), square) == expected
    assert path_length(fastclust.linkage(X, method, metric, True), square) == expected
    ordered = fastclust.optimal_leaf_ordering(Z, square, "precomputed")
    assert path_length(ordered, square) == expected


def test_callable_metric_is_evaluated_once():
    calls = []

    def metric(a, b):
        calls.append(1)
        return abs(a - b).sum()

    Z = fastclust.linkage(noise(10, 2), "average", metric, optimal_ordering=True)
    assert len(calls) == 45
    assert_array_equal(Z, fastclust.linkage(noise(10, 2), "average", "cityblock", True))


def test_distances_must_match_the_tree():
    with pytest.raises(ValueError, match="y has 3 observations, but Z has 5"):
        fastclust.optimal_leaf_ordering(STUDENTS, [1, 2, 3])

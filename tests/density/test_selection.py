"""HDBSCAN's selection options in every combination, against a naive reading of their rules."""

import itertools
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from sklearn import cluster

from fastclust import HDBSCAN
from fastclust._core.density.condensed_tree import Condensed

from ..datasets import blobs, noise
from ..oracles import square_distances

MIN_SIZE = 5
DATA = {
    "blobs": blobs(70, 2),
    "ties": blobs(70, 2).round(),
    "noise": noise(60, 2),
    "never splits": (1.1 ** np.arange(30))[:, None],
    "nested": np.add.outer([0, 3, 12, 16, 60], np.arange(7) / 8).reshape(-1, 1) + noise(35, 1) / 99,
}
EPSILONS = [0, 1e-3, 0.31, 0.57, 1, 2.7, 11, 1e3, np.inf]
CAPS = [None, 4, 7, 15, 29, 55]
COMBINATIONS = list(itertools.product(["eom", "leaf"], [False, True], CAPS, EPSILONS))


class Node(NamedTuple):
    rows: frozenset
    born: float  # These two are distances.
    dies: float
    stability: float
    children: list


def condensed_tree(distances):
    """The root, and the distance at which each row leaves its last cluster."""
    exits = np.empty(len(distances))

    def grow(rows, born):
        parts, stability = [rows], 0.0
        while len(parts) == 1:
            alive = parts[0]
            among = distances[np.ix_(alive, alive)]
            finite = squareform(among.clip(max=1e300), checks=False)
            height = hierarchy.linkage(finite)[-1, 2]
            height = np.inf if height == 1e300 else height
            part = connected_components(among < height)[1]
            parts = [alive[part == p] for p in np.flatnonzero(np.bincount(part) >= MIN_SIZE)]
            exits[alive] = height
            leaving = len(alive) - (len(parts[0]) if len(parts) == 1 else 0)
            stability += leaving * (1 / height - 1 / born) if height else np.inf
        return Node(frozenset(rows), born, height, stability, [grow(p, height) for p in parts])

    return grow(np.arange(len(distances)), np.inf), exits


def by_the_rules(root, exits, method, single, cap, epsilon):
    cap = cap or np.inf

    def within(distance):
        return frozenset(np.flatnonzero((exits <= distance) & np.isfinite(exits)))

    def eligible(node):
        if node is root:
            return single and root.dies < np.inf and len(within(root.dies)) <= cap
        return len(node.rows) <= cap

    def select(path):
        """The selected clusters under the end of a path from the root, each as its own path."""
        node = path[-1]
        below = [found for child in node.children for found in select([*path, child])]
        if method == "leaf":
            wins = not node.children
        else:
            wins = node.stability >= sum(found[-1].stability for found in below)
        return [path] if wins and eligible(node) else below

    clusters = set()
    for path in select([root]):
        if path[-1].born < epsilon:
            while len(path) > 1 and path[-1].born <= epsilon and eligible(path[-2]):
                path = path[:-1]
        if len(path) == 1:
            fits = epsilon and MIN_SIZE <= len(within(epsilon)) <= cap
            return {within(epsilon if fits else root.dies)}
        clusters.add(path[-1].rows)
    return {rows for rows in clusters if not any(rows < other for other in clusters)}


def model_with(method, single, cap, epsilon, kind=HDBSCAN, min_samples=1):
    options = {"cluster_selection_method": method, "allow_single_cluster": single, "copy": True}
    return kind(MIN_SIZE, min_samples, epsilon, cap, **options)


def clusters_of(labels):
    return {frozenset(np.flatnonzero(labels == label)) for label in range(labels.max() + 1)}


@pytest.mark.parametrize("min_samples", [1, 4])
@pytest.mark.parametrize("name", DATA)
def test_every_combination_follows_the_rules(name, min_samples):
    X = DATA[name]
    distances = square_distances(X)
    cores = np.sort(distances)[:, min_samples - 1]
    tree = condensed_tree(np.maximum(distances, np.maximum.outer(cores, cores)))
    for options in COMBINATIONS:
        model = model_with(*options, min_samples=min_samples).fit(X)
        clusters, cap = clusters_of(model.labels_), options[2] or len(X)
        assert clusters == by_the_rules(*tree, *options), options
        assert all(MIN_SIZE <= len(rows) <= cap for rows in clusters), options
        assert bool(clusters) == bool(by_the_rules(*tree, "eom", *options[1:3], 0)), options
        assert_array_equal(model.predict(X), model.labels_)
        assert model.predict(X[:1] + 1e6) == -1 or options[3] == np.inf


@pytest.mark.parametrize("name", ["blobs", "noise", "never splits", "nested"])
def test_scikit_learns_sound_results_are_kept(name):
    compared = 0
    for options in itertools.product(["eom", "leaf"], [False, True], CAPS, EPSILONS[:-1]):
        try:
            theirs = clusters_of(model_with(*options, cluster.HDBSCAN).fit_predict(DATA[name]))
        except TypeError:  # scikit-learn fails under NumPy 2.4 when epsilon merges clusters.
            continue
        if theirs and all(MIN_SIZE <= len(rows) <= (options[2] or np.inf) for rows in theirs):
            assert clusters_of(model_with(*options).fit_predict(DATA[name])) == theirs, options
            compared += 1
    assert compared


@pytest.mark.parametrize("method", ["eom", "leaf"])
@pytest.mark.parametrize(("epsilon", "size"), [(0, 5), (1e-3, 5), (0.2, 9), (1e3, 5)])
def test_a_single_cluster_is_measured_by_the_rows_that_it_labels(method, epsilon, size):
    X = DATA["never splits"]
    model = model_with(method, True, 10, epsilon).fit(X)
    assert model.labels_.tolist() == [0] * size + [-1] * (len(X) - size)
    assert model.predict([[1.05], [-0.5]]).tolist() == [0, -1]


@pytest.mark.parametrize("sizes", [[20, 20], [20, 1, 20, 3], [30, 1, 1], [1] * 8, [4, 4]], ids=str)
def test_groups_that_are_infinitely_far_apart(sizes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    distances = square_distances(noise(len(groups), 2))
    distances[groups != groups[:, None]] = 1e300
    Z = hierarchy.linkage(squareform(distances))
    Z[Z[:, 2] == 1e300, 2] = distances[distances == 1e300] = np.inf
    tree, isolated = condensed_tree(distances), np.take(sizes, groups) < MIN_SIZE
    for method, single, cap, epsilon in COMBINATIONS:
        model = model_with(method, single, cap, epsilon)
        model._select(Condensed(Z, MIN_SIZE), cap or np.inf, epsilon)
        clusters = clusters_of(model.labels_)
        assert clusters == by_the_rules(*tree, method, single, cap, epsilon)
        assert all(len(set(groups[list(rows)])) == 1 for rows in clusters)
        assert (model.labels_[isolated] == -1).all()
        assert_array_equal(model.outlier_scores_ == 1, isolated)
        assert_array_equal(model.probabilities_ > 0, model.labels_ >= 0)
        assert np.isfinite([model.outlier_scores_, model.probabilities_]).all()
        assert (model._least_levels > 0).all()  # so that no infinitely distant new row joins

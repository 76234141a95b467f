"""The last pass of a spanning tree skips only edges that no minimum spanning tree needs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import fastclust
from fastclust._core.runtime.parallel import Team
from fastclust._neighbors.spanning_tree import spanning_tree
from fastclust._utils.parallel import teamwork
from fastclust._utils.table import Table
from fastclust.distance._sources import from_points

from .conftest import BYTES, NO_TREE, force
from .datasets import noise
from .oracles import assert_valid_tree, square_distances

pytestmark = pytest.mark.kernels


@pytest.fixture(autouse=True)
def short_lists(monkeypatch):
    force(monkeypatch, {**NO_TREE, "TILE_LIST_LENGTH": 8, "SPARE_PLACES": 0})


def dense_clumps_in_dust(seed, width):
    """No list reaches out of a clump, but those of the dust join the clumps by longer paths."""
    rng = np.random.default_rng(seed)
    centres, owners = rng.normal(size=(25, width)), rng.integers(25, size=500)
    spreads = 10 ** rng.uniform(-1.5, -0.5, 25)[owners, None]
    clumps = centres[owners] + spreads * rng.normal(size=(500, width))
    return rng.permutation(np.concatenate([clumps, 1.5 * rng.normal(size=(100, width))]))


@pytest.mark.parametrize("screen", [{}, BYTES], ids=["tiles", "bytes"])
@pytest.mark.parametrize("min_samples", [1, 5])
@pytest.mark.parametrize("blur", [None, 0, 1e-6])
@pytest.mark.parametrize("width", [2, 8, 20])
def test_the_lengths_are_those_of_a_minimum_tree(width, blur, min_samples, screen, monkeypatch):
    force(monkeypatch, screen)
    X = dense_clumps_in_dust(width, width)
    if blur is not None:  # This makes ties, or lengths that 16 bits cannot tell apart.
        X = np.round(10 * X) + blur * noise(*X.shape)
    squares = square_distances(X, "sqeuclidean")
    cores = np.sort(squares)[:, min_samples - 1]
    reach = np.maximum(squares, np.maximum.outer(cores, cores))
    source = from_points([Table.of(X, "X")], "sqeuclidean", {}).source
    ends, lengths, _ = spanning_tree(Team(), source, min_samples)
    assert_allclose(lengths, reach[tuple(ends.T)], rtol=1e-10)
    expected = hierarchy.linkage(squareform(reach, checks=False), "single")[:, 2]
    assert_allclose(np.sort(lengths), expected, rtol=1e-10)


@pytest.mark.parametrize("stored", [False, True])
def test_ties_break_alike_on_any_threads(stored):
    X = np.round(5 * dense_clumps_in_dust(0, 9))
    y = fastclust.pdist(X) if stored else X
    trees = []
    for threads in 1, 2, 7:
        with fastclust.config(threads=threads):
            trees.append(fastclust.linkage(y, "single"))
    assert_array_equal(trees[0], trees[1])
    assert_array_equal(trees[0], trees[2])
    assert_valid_tree(trees[0], square_distances(X), "single")


@pytest.mark.parametrize("threads", [1, 4])
def test_tied_edges_go_to_the_lowest_numbered_ends(threads):
    """All the edges between two clumps tie. Tiles go by radius, so rows 1 to 9 are met late."""
    X = np.random.default_rng(0).random((4000, 3))
    X[1:10] = 3
    X = np.column_stack([X, 9 * np.eye(10)[np.arange(4000) % 10]])
    source = from_points([Table.of(X, "X")], "chebyshev", {}).source
    with fastclust.config(threads=threads), teamwork(np.inf) as team:
        ends, lengths, _ = spanning_tree(team, source)
    assert sorted(ends[lengths == 9].tolist()) == [[0, row] for row in range(1, 10)]


@pytest.mark.parametrize("farthest", [0.5, 1.5, np.inf])
def test_a_stored_matrix_may_leave_components_infinitely_apart(farthest):
    y = fastclust.pdist(dense_clumps_in_dust(1, 3))
    expected = hierarchy.linkage(y, "single")[:, 2]
    Z = fastclust.linkage(np.where(y < farthest, y, np.inf), "single")
    assert_array_equal(Z[:, 2], np.where(expected < farthest, expected, np.inf))

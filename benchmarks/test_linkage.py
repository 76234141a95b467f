from functools import partial

import fastcluster
import numpy as np
import pytest
from quitefastmst import mst_euclid
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import pairwise_distances

import fastclust
from tests.datasets import HARD, blobs, noise
from tests.oracles import GEOMETRIC, METHODS, assert_heights_match_members

from .data import real_or_blobs

MAIN = ["ward", "average", "complete"]
MATRIX_LIMIT = 25_000  # rows beyond which the peers that store a matrix are left out


def fastclusters(X, method, metric="euclidean"):
    peers = {}
    if len(X) <= MATRIX_LIMIT or X.ndim == 1:
        peers["fastcluster"] = partial(fastcluster.linkage, X, method, metric)
    if X.ndim == 2 and method in [*GEOMETRIC, "single"]:
        peers["linkage_vector"] = partial(fastcluster.linkage_vector, X, method)
    return peers


def checker(X, method):
    """The peer's heights; or, where ties allow other trees, heights from their members."""

    def check(ours, theirs):
        assert hierarchy.is_valid_linkage(ours)
        if theirs is None or not np.allclose(np.sort(ours[:, 2]), np.sort(theirs[:, 2]), 1e-10):
            assert_heights_match_members(ours, X, method)

    return check


CASES = [
    *[(method, (100, 10), "1x") for method in MAIN],
    *[(method, (1000, 10), "3x") for method in MAIN],
    *[(method, (5000, 10), "8x") for method in MAIN],
    *[(method, "mnist_5k", "10x") for method in MAIN],
    ("ward", "cities 50k", "150x"),
    ("ward", "diamonds", "100x"),
    ("ward", "magic", "15x"),
    *[
        (method, data, target)
        for data, target in [
            ("cities 20k", "50x"),
            ("magic", "20x"),
            ("letter", "15x"),
        ]
        for method in ["average", "complete"]
    ],
    ("centroid", "cities 50k", "20x"),
    ("median", "cities 50k", "20x"),
    *[
        pytest.param(*case, marks=pytest.mark.extended)
        for case in [
            ("ward", (20_000, 50), "25x"),
            ("ward", (10_000, 768), "25x"),
            ("average", (20_000, 50), "10x"),
            ("complete", (20_000, 50), "10x"),
        ]
    ],
]


@pytest.mark.parametrize(("method", "data", "target"), CASES)
def test_points(compare, method, data, target):
    X, name = real_or_blobs(data)
    scipy = {"SciPy": partial(hierarchy.linkage, X, method)} if len(X) <= MATRIX_LIMIT else {}
    ours = partial(fastclust.linkage, X, method)
    compare(f"{method}, {name}", ours, fastclusters(X, method), checker(X, method), target, scipy)


def test_ward_beside_a_matrix_product(compare):
    X, name = real_or_blobs((10_000, 768))

    def by_product():
        return fastcluster.linkage(squareform(pairwise_distances(X), checks=False), "ward")

    peers = {"`pairwise_distances`, then fastcluster": by_product}
    compare(f"ward, {name}", partial(fastclust.linkage, X, "ward"), peers, checker(X, "ward"), "3x")


def same_heights(ours, theirs):
    np.testing.assert_allclose(ours[:, 2], theirs[:, 2], rtol=1e-10, atol=1e-14)


@pytest.mark.extended
def test_cosine(compare):
    X, name = real_or_blobs((10_000, 768))
    ours, scipy = (
        partial(f, X, "average", "cosine") for f in (fastclust.linkage, hierarchy.linkage)
    )
    peers = fastclusters(X, "average", "cosine")
    compare(f"average, cosine, {name}", ours, peers, same_heights, "20x", {"SciPy": scipy})


@pytest.mark.parametrize("method", MAIN)
def test_condensed(compare, method):
    y = fastclust.pdist(blobs(20_000, 10))
    ours, scipy = (partial(f, y, method) for f in (fastclust.linkage, hierarchy.linkage))
    case = f"{method}, condensed matrix of 20,000"
    compare(case, ours, fastclusters(y, method), same_heights, "8x", {"SciPy": scipy})


@pytest.mark.parametrize(
    ("method", "shape", "target"),
    [
        ("ward", (1_000_000, 2), "1x; 300 MB"),
        ("single", "all cities", "2x"),
        ("single", (1_000_000, 2), "2x"),
        ("single", (100_000, 8), "2x"),
        ("single", (20_000, 64), "5x"),
    ],
)
def test_beside_a_spanning_tree(compare, method, shape, target):
    X, name = real_or_blobs(shape)

    def check(ours, theirs):
        assert_heights_match_members(ours, X, method)
        assert method == "ward" or np.allclose(ours[:, 2], theirs[0], rtol=1e-10, atol=0)

    peers = {"quitefastmst": partial(mst_euclid, X)}
    compare(f"{method}, {name}", partial(fastclust.linkage, X, method), peers, check, target)


@pytest.mark.parametrize(
    ("method", "data", "target"),
    [
        ("ward", (1_000_000, 10), "1 GB"),
        ("ward", "all cities", ""),
        ("complete", "all cities", "10 times Ward; 1 GB"),
        ("complete", (1_000_000, 2), "10 times Ward; 1 GB"),
    ],
)
def test_beyond_the_peers(compare, method, data, target):
    X, name = real_or_blobs(data)
    ours = partial(fastclust.linkage, X, method)
    compare(f"{method}, {name}", ours, {}, checker(X, method), target)


def test_average_beside_one_pass(compare):
    X, name = real_or_blobs("all cities")
    halves = np.arange(len(X)) % 2
    peers = {"our `silhouette_score`, one pass": partial(fastclust.silhouette_score, X, halves)}

    def check(ours, theirs):
        assert_heights_match_members(ours, X, "average")

    compare(
        f"average, {name}", partial(fastclust.linkage, X, "average"), peers, check, "0.5x; 1 GB"
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("kind", "width"), [*[(kind, 3) for kind in HARD], *[("noise", d) for d in (2, 16, 64, 512)]]
)
@pytest.mark.extended
def test_hard(compare, kind, width, method):
    X = {**HARD, "noise": noise}[kind](10_000, width)
    ours = partial(fastclust.linkage, X, method)
    case = f"{method}, {kind}, 10,000 × {width}"
    compare(case, ours, fastclusters(X, method), checker(X, method), "2x", seconds=0.2)

"""Every algorithm that searches the kd-tree, under each norm, against a full matrix."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn import cluster

import fastclust
from fastclust._neighbors.lookup import Lookup
from fastclust._utils.plans import Plan, tracing
from fastclust._utils.table import Table

from .conftest import TREE, force
from .datasets import HARD, blobs, noise
from .oracles import ANY_METRIC, assert_valid_tree

pytestmark = pytest.mark.kernels

COUNT, WIDTH = 300, 3
WEIGHTS = np.array([0.01, 1, 7.3])
NORMS = {
    "cityblock": ("cityblock", {}),
    "weighted cityblock": ("cityblock", {"w": WEIGHTS}),
    "chebyshev": ("chebyshev", {}),
    "weighted chebyshev": ("chebyshev", {"w": WEIGHTS}),
    "p=0.5": ("minkowski", {"p": 0.5}),
    "p=1.5": ("minkowski", {"p": 1.5}),
    "weighted p=1.5": ("minkowski", {"p": 1.5, "w": WEIGHTS}),
    "weighted p=3": ("minkowski", {"p": 3, "w": WEIGHTS}),
    "p=5000.5": ("minkowski", {"p": 5000.5}),
}
INPUTS = {
    "blobs": blobs(COUNT, WIDTH),
    "float32": blobs(COUNT, WIDTH).astype(np.float32),
    **{kind: make(COUNT, WIDTH) for kind, make in HARD.items() if kind != "identical"},
    **{f"times {s}": noise(COUNT, WIDTH) * s for s in (1e-290, 1e-115, 1e115, 1e230, 1e290)},
    "every magnitude": noise(COUNT, WIDTH) * np.geomspace(1e-110, 1e110, COUNT)[:, None],
}
each_norm = pytest.mark.parametrize(("metric", "options"), NORMS.values(), ids=NORMS)
each_input = pytest.mark.parametrize("X", INPUTS.values(), ids=INPUTS)


@pytest.fixture(autouse=True)
def forced_tree(monkeypatch):
    force(monkeypatch, {**TREE, "QUERY_COST": 0, "FEW_QUERIES": 0})


def tiles(X, metric, options):
    """The matrix from the tile kernels, whose bits the tree must have."""
    return fastclust.cdist(X, X, metric, **options)


def by_plan(plan, function, *arguments, **options):
    with tracing() as trace:
        result = function(*arguments, **options)
    assert trace.plans[0] is plan
    return result


@each_norm
@each_input
def test_k_distances(X, metric, options):
    expected = np.sort(tiles(X, metric, options))
    for k in 2, 9, 70, COUNT:
        assert_array_equal(
            fastclust.k_distances(X, k, metric=metric, **options), expected[:, k - 1]
        )


@each_norm
@each_input
@pytest.mark.parametrize("min_samples", [1, 5, 80])
def test_spanning_trees(X, metric, options, min_samples):
    square = tiles(X, metric, options)
    cores = np.sort(square)[:, min_samples - 1]
    reach = np.maximum(square, np.maximum.outer(cores, cores))
    expected = hierarchy.linkage(distance.squareform(reach, checks=False))
    model = fastclust.HDBSCAN(5, min_samples, metric=metric, metric_params=options)
    by_plan(Plan.BORUVKA_KDTREE, model.fit, X)
    assert_array_equal(model.linkage_matrix_[:, 2], expected[:, 2])


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev"])
@pytest.mark.parametrize("kind", ["blobs", "lattice", "duplicates", "times 1e+290"])
@pytest.mark.parametrize("method", ANY_METRIC)
def test_linkage(kind, method, metric):
    X = INPUTS[kind][:150]
    plan = Plan.BORUVKA_KDTREE if method == "single" else Plan.KDTREE_LISTS
    Z = by_plan(plan, fastclust.linkage, X, method, metric)
    assert_valid_tree(Z, distance.cdist(X, X, metric), method)


@each_norm
@each_input
def test_dbscan_at_and_just_under_a_distance(X, metric, options):
    square = tiles(X, metric, options)
    at = np.quantile(square[square > 0], 0.02, method="lower")
    for eps in at, np.nextafter(at, 0):
        ours = fastclust.DBSCAN(eps, metric=metric, metric_params=options)
        by_plan(Plan.DBSCAN_KDTREE, ours.fit, X)
        theirs = cluster.DBSCAN(0.5, metric="precomputed").fit((square > eps).astype(float))
        assert_array_equal(ours.core_sample_indices_, theirs.core_sample_indices_)
        assert_array_equal(ours.labels_, theirs.labels_)


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev"])
@pytest.mark.parametrize("eps", [0.2, 0.3, 0.7])
def test_rows_at_exactly_eps_fall_as_in_scikit_learn(metric, eps):
    X = (2 * noise(3000, 3)).round(1)
    theirs = cluster.DBSCAN(eps, metric=metric, algorithm="brute").fit_predict(X)
    assert_array_equal(fastclust.DBSCAN(eps, metric=metric).fit_predict(X), theirs)


@pytest.mark.parametrize(
    ("metric", "options"), [*NORMS.values(), ("euclidean", {})], ids=[*NORMS, "euclidean"]
)
@each_input
@pytest.mark.parametrize("rank", [1, 4, 50])
def test_lookups(X, metric, options, rank):
    """Rows that must be rescaled get an index of their own, whose rows are not its columns."""
    known, new = X[::2].copy(), X[::3].copy()
    lookup = Lookup(known, metric, options, rank)
    nearest, found = by_plan(Plan.QUERY_KDTREE, lookup.nearest, Table.of(new, "X"), np.inf)
    full = fastclust.cdist(new, known, metric, **options)
    assert_array_equal(found, np.sort(full)[:, [0, rank - 1]].T)
    assert_array_equal(full[np.arange(len(new)), nearest], found[0])
    if metric != "euclidean":  # A square root can make a tie of two different squares.
        assert_array_equal(nearest, full.argmin(axis=1))


@pytest.mark.parametrize("width", [1, 2, 9, 40])
@pytest.mark.parametrize(
    ("metric", "options"),
    [("cityblock", {}), ("chebyshev", {}), ("minkowski", {"p": 1.2}), ("minkowski", {"p": 4})],
)
def test_other_widths_against_scipy(width, metric, options):
    X = blobs(500, width)
    expected = np.sort(distance.cdist(X, X, metric, **options))
    for k in 6, 100:
        found = fastclust.k_distances(X, k, metric=metric, **options)
        assert_allclose(found, expected[:, k - 1], rtol=1e-12 if options else 0)


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("k", [65, 700, 1500])
def test_high_ranks(kind, k):
    X = HARD[kind](1500, 2)
    # SciPy for Arm fuses multiplies and adds, so its last bits differ.
    square = np.sqrt(sum(np.subtract.outer(column, column) ** 2 for column in X.T))
    assert_array_equal(fastclust.k_distances(X, k), np.sort(square)[:, k - 1])


@pytest.mark.parametrize(
    "options", [{"p": 0.01}, {"p": 100, "w": [1e-300, 1, 1]}, {"p": 0.1, "w": [1e3, 1, 1]}]
)
def test_no_tree_where_a_bound_could_leave_the_range_of_float64(options):
    X = INPUTS["blobs"][:150]
    model = fastclust.HDBSCAN(5, 1, metric="minkowski", metric_params=options)
    by_plan(Plan.BORUVKA_TILES, model.fit, X)
    assert_valid_tree(model.linkage_matrix_, tiles(X, "minkowski", options), "single")


@pytest.mark.parametrize("norm", ["cityblock", "chebyshev", "weighted p=1.5"])
def test_thread_count_changes_nothing(norm):
    X, (metric, options) = blobs(8000, WIDTH).round(1), NORMS[norm]
    weights = noise(len(X), 1)[:, 0] + 1

    def results(threads):
        dbscan = fastclust.DBSCAN(0.5, metric=metric, metric_params=options)
        with fastclust.config(threads=threads):
            return [
                fastclust.linkage(X, "single", metric),
                fastclust.linkage(X[:3000], "average", metric),
                fastclust.HDBSCAN(100, metric=metric, metric_params=options).fit(X).linkage_matrix_,
                dbscan.fit_predict(X, sample_weight=weights),
                dbscan.predict(X + 0.05),
            ]

    for alone, together in zip(results(1), results(7), strict=True):
        assert_array_equal(alone, together)

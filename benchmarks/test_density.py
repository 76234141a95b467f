from functools import partial

import dbscan
import fast_hdbscan
import hdbscan_rs
import numpy as np
import pytest
from sklearn import cluster, metrics
from threadpoolctl import threadpool_limits

import fastclust
from tests.datasets import blobs, real

from .data import real_or_blobs


def same_labels(ours, theirs):
    np.testing.assert_array_equal(ours, theirs)


def similar_labels(ours, theirs):
    """Where heights tie, the peers' clusters depend on the order of the rows."""
    assert metrics.adjusted_rand_score(ours, theirs) > 0.95


@pytest.mark.parametrize(("shape", "eps"), [((1_000_000, 2), 0.03), ((200_000, 5), 0.6)])
def test_dbscan_in_few_dimensions(compare, shape, eps):
    X = blobs(*shape)
    peers = {
        "scikit-learn": partial(cluster.DBSCAN(eps, min_samples=10, n_jobs=-1).fit_predict, X),
        "dbscan": partial(dbscan.DBSCAN, X, eps, 10),
    }
    ours = partial(fastclust.DBSCAN(eps, min_samples=10).fit_predict, X)
    compare(f"DBSCAN, blobs {shape[0]:,} × {shape[1]}, eps {eps}", ours, peers, same_labels, "2x")


@pytest.mark.parametrize(
    ("name", "load", "options", "target"),
    [
        ("blobs 50,000 × 32, eps 6", partial(blobs, 50_000, 32), {"eps": 6}, "10x"),
        (
            "all cities, haversine, 10 km",
            lambda: np.radians(real("cities")),
            {"eps": 10 / 6371, "metric": "haversine"},
            "20x",
        ),
        ("blobs 200 × 2", partial(blobs, 200, 2), {"eps": 1, "n_jobs": None}, "5x"),
    ],
)
def test_dbscan(compare, name, load, options, target):
    X, options = load(), {"min_samples": 10, "n_jobs": -1, **options}
    ours, theirs = (partial(m.DBSCAN(**options).fit_predict, X) for m in (fastclust, cluster))
    compare(f"DBSCAN, {name}", ours, {"scikit-learn": theirs}, same_labels, target)


@pytest.mark.parametrize(
    ("data", "target"),
    [
        ("all cities", "2x"),
        ("magic", "2x"),
        ((1_000_000, 2), "3x"),
        ((100_000, 8), "2x"),
        ((20_000, 64), "10x"),
    ],
)
def test_hdbscan(compare, data, target):
    (X, name), options = real_or_blobs(data), {"min_cluster_size": 50, "min_samples": 10}
    peers = {}
    if X.shape[1] < 64:  # it does not count a row as its own neighbour
        model = fast_hdbscan.HDBSCAN(min_cluster_size=50, min_samples=9)
        model.fit(X[:2000])  # compiles it
        peers["fast-hdbscan"] = partial(model.fit_predict, X)
    peers["hdbscan-rs"] = partial(hdbscan_rs.HDBSCAN(**options).fit_predict, X)
    ours = partial(fastclust.HDBSCAN(**options).fit_predict, X)
    compare(f"HDBSCAN, {name}", ours, peers, similar_labels, target)


@pytest.mark.parametrize(
    ("shape", "least", "metric", "target"),
    [((20_000, 384), 50, "cosine", "20x"), ((200, 8), 5, "euclidean", "5x")],
)
@pytest.mark.extended
def test_hdbscan_beside_scikit_learn(compare, shape, least, metric, target):
    X, options = blobs(*shape), {"min_samples": min(least, 10), "metric": metric, "copy": False}
    ours, theirs = (
        partial(m.HDBSCAN(least, **options).fit_predict, X) for m in (fastclust, cluster)
    )
    case = f"HDBSCAN, {metric}, blobs {shape[0]:,} × {shape[1]}"
    with threadpool_limits(1, "blas"):  # on two threads, OpenBLAS crashes in the peer's X @ X.T
        compare(case, ours, {"scikit-learn": theirs}, similar_labels, target)

"""Sparse text: the TF-IDF of WordNet's definitions, which make_data.py writes."""

from functools import partial

import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics import pairwise_distances
from sparse_dot_topn import sp_matmul_topn

import fastclust
from fastclust._utils.config import thread_count
from tests.oracles import members
from tests.sparse.cases import unrelated, with_common_term

from .checks import PROBES, first_heights
from .conftest import measure
from .data import tf_idf
from .test_wide import ITERATIONS

NEIGHBOURS = 40


def check_tree(X, method, metric, Z, _):
    """Heights follow from the members' means, and no merge passed over a closer pair of rows."""
    assert fastclust.is_valid_linkage(Z)
    for first, second, height, size in Z[-np.geomspace(1, len(Z), PROBES).astype(int)]:
        A, B = (X[members(Z, node)[0]] for node in (first, second))
        a, b = (np.ravel(half.mean(axis=0)) for half in (A, B))
        ward = np.linalg.norm(a - b) * np.sqrt(2 * A.shape[0] * B.shape[0] / size)
        np.testing.assert_allclose(height, ward if method == "ward" else 1 - a @ b, atol=1e-9)
    rows, heights = np.linspace(0, len(Z), PROBES).astype(int), first_heights(Z)
    for row, gaps in zip(rows, pairwise_distances(X[rows], X, metric), strict=True):
        gaps[row] = np.inf
        assert (np.minimum(heights[row], heights) <= gaps + 1e-7).all()


@pytest.mark.parametrize(("method", "metric"), [("average", "cosine"), ("ward", "euclidean")])
def test_sparse_tree(compare, method, metric):
    X = tf_idf()
    nearest = partial(sp_matmul_topn, X, X.T.tocsr(), NEIGHBOURS, n_threads=thread_count())
    compare(
        f"{method}, {metric}, wordnet TF-IDF",
        partial(fastclust.linkage, X, method, metric),
        {f"`sparse_dot_topn`, the nearest {NEIGHBOURS} only": nearest},
        partial(check_tree, X, method, metric),
        "0.1x; 1,000 MB",
    )


def test_sparse_dbscan(compare):
    X = tf_idf()[:40_000]
    ours, theirs = (module.DBSCAN(0.3, metric="cosine") for module in (fastclust, cluster))
    compare(
        "DBSCAN(0.3), cosine, 40,000 rows of wordnet TF-IDF",
        partial(ours.fit_predict, X),
        {"scikit-learn": partial(theirs.fit_predict, X)},
        np.testing.assert_array_equal,
        "30x",
    )


@pytest.mark.parametrize(("k", "target"), [(10, "2x"), (200, "10x")])
def test_sparse_kmeans(compare, k, target):
    X = tf_idf()
    start = X[np.random.default_rng(0).choice(X.shape[0], k, replace=False)].toarray()
    options = {"init": start, "max_iter": ITERATIONS, "tol": 0}

    def check(ours, theirs):
        """Most rows start out tied between all the centres, and rounding sends them apart."""
        assert ours.inertia_ <= theirs.inertia_ * 1.005

    compare(
        f"{ITERATIONS} iterations, wordnet TF-IDF, k={k}",
        partial(fastclust.KMeans(k, **options).fit, X),
        {"scikit-learn": partial(cluster.KMeans(k, **options).fit, X)},
        check,
        target,
    )


@pytest.mark.parametrize(("method", "metric"), [("average", "cosine"), ("ward", "euclidean")])
@pytest.mark.parametrize("make", [unrelated, with_common_term])
@pytest.mark.extended
def test_sparse_growth(report, make, method, metric):
    calls = (partial(fastclust.linkage, make(count), method, metric) for count in (20_000, 200_000))
    few, many = (measure(call).seconds for call in calls)
    report(f"{method}, {make.__name__}, ten times the rows", f"{many / few:.0f}x the time", "")

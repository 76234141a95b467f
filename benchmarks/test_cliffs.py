"""Inputs that can defeat a fast path, each beside a similar input that does not, or a peer."""

from functools import partial

import fastcluster
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster, neighbors

import fastclust
from tests.datasets import noise

from .checks import check_hdbscan, check_tree

pytestmark = pytest.mark.extended

SIMILAR, PEER = "0.5x", "2x"  # At most twice the time of a similar input, or half that of a peer.
FILL_VALUE = 9.97e36  # netCDF writes this for a missing value.


def test_cliff_fill_value(compare):
    clean = noise(20_000, 32)
    X = clean.copy()
    X[0, 0] = FILL_VALUE

    def check(ours, _):
        check_tree(ours, X, "ward")
        assert_allclose(ours[:-1, 2], fastclust.linkage(X[1:], "ward")[:, 2], rtol=1e-10)

    ours, similar = (partial(fastclust.linkage, rows, "ward") for rows in (X, clean))
    case = f"ward, 20,000 × 32, one cell of {FILL_VALUE}"
    compare(case, ours, {"without it": similar}, check, SIMILAR)


def test_cliff_copies(compare):
    distinct = noise(30_000, 32)
    is_copy = np.random.default_rng(0).permutation(len(distinct)) < 0.8 * len(distinct)
    X = np.where(is_copy[:, None], distinct[0], distinct)

    def check(ours, _):
        check_hdbscan(ours, X)
        assert len(set(ours.labels_[is_copy])) == 1

    ours, similar = (partial(fastclust.HDBSCAN(20).fit, rows) for rows in (X, distinct))
    case = "HDBSCAN(20), 30,000 × 32, 80% of the rows identical"
    compare(case, ours, {"without copies": similar}, check, SIMILAR)


@pytest.mark.parametrize("method", ["centroid", "median"])
def test_cliff_equidistant(compare, method):
    X = np.eye(2000)

    def check(ours, theirs):
        assert_allclose(ours[:, 2:], theirs[:, 2:], rtol=1e-10)

    ours, theirs = (partial(m.linkage, X, method) for m in (fastclust, fastcluster))
    compare(f"{method}, `np.eye(2000)`", ours, {"fastcluster": theirs}, check, PEER)


@pytest.mark.parametrize(
    ("metric", "p", "count", "eps"),
    [("chebyshev", None, 300_000, 0.12), ("minkowski", 1.5, 40_000, 0.25)],
    ids=["chebyshev", "minkowski"],
)
def test_cliff_dbscan_metric(compare, metric, p, count, eps):
    X, options = noise(count, 5), {"metric": metric, "p": p, "n_jobs": -1}
    ours, theirs = (partial(m.DBSCAN(eps, **options).fit_predict, X) for m in (fastclust, cluster))
    case = f"DBSCAN, {metric}{f' p={p}' if p else ''}, {count:,} × 5, eps {eps}"
    compare(case, ours, {"scikit-learn": theirs}, assert_array_equal, PEER)


def test_cliff_cityblock_single(compare):
    X = noise(200_000, 2)
    ours, similar = (partial(fastclust.linkage, X, "single", m) for m in ("cityblock", "euclidean"))

    def check(ours, euclidean):
        check_tree(ours, X, "single", "cityblock")
        # In the plane, each cityblock distance is from 1 to √2 times the Euclidean one.
        ratios = ours[:, 2] / euclidean[:, 2]
        assert_allclose(ratios, ratios.clip(1, np.sqrt(2)))

    compare("single, cityblock, 200,000 × 2", ours, {"euclidean": similar}, check, SIMILAR)


def test_cliff_cityblock_predict(compare):
    X, new, eps = noise(300_000, 2), noise(50_000, 2, seed=1), 0.02  # Most rows are core points.
    model, similar = (fastclust.DBSCAN(eps, metric=m).fit(X) for m in ("cityblock", "euclidean"))

    def check(ours, _):
        cores = model.core_sample_indices_
        gaps, nearest = neighbors.KDTree(X[cores], metric="cityblock").query(new)
        assert_array_equal(ours, np.where(gaps <= eps, model.labels_[cores[nearest]], -1).ravel())

    case = "`DBSCAN.predict`, cityblock, 50,000 rows against 300,000 × 2"
    peers = {"euclidean": partial(similar.predict, new)}
    compare(case, partial(model.predict, new), peers, check, SIMILAR)


def test_cliff_large_min_samples(compare):
    X = noise(40_000, 2)
    ours, theirs = (partial(m.HDBSCAN(1000, copy=False).fit, X) for m in (fastclust, cluster))

    def check(ours, theirs):
        """Labels can differ where heights tie, but every spanning tree has the same heights."""
        assert_allclose(ours.linkage_matrix_[:, 2], theirs._single_linkage_tree_["value"], 1e-10)

    also = {"our HDBSCAN(50)": partial(fastclust.HDBSCAN(50).fit, X)}
    compare("HDBSCAN(1000), 40,000 × 2", ours, {"scikit-learn": theirs}, check, "10x", also)


def test_cliff_many_threads(compare):
    X = noise(20_000, 20)

    def ward(threads):
        with fastclust.config(threads=threads):
            return fastclust.linkage(X, "ward")

    case, peers = "ward, 20,000 × 20, `threads=256`", {"`threads=2`": partial(ward, 2)}
    compare(case, partial(ward, 256), peers, assert_array_equal, SIMILAR)


def test_cliff_negative_weight(compare):
    X = noise(30_000, 2)
    positive, signed = np.ones((2, len(X)))
    signed[0] = -1
    model = fastclust.DBSCAN(eps=1000)  # Every row is a neighbour of every other.
    ours, similar = (partial(model.fit_predict, X, sample_weight=w) for w in (signed, positive))

    def check(ours, _):
        assert_array_equal(ours, np.zeros(len(X)))

    case = "DBSCAN, 30,000 × 2, a huge eps and one negative weight"
    compare(case, ours, {"positive weights": similar}, check, SIMILAR)

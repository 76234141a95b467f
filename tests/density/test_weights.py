"""HDBSCAN's sample weights, persistence and strengths."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from fastclust import HDBSCAN, load, save
from fastclust._utils.plans import tracing

from ..datasets import blobs


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((1500, 2), {"min_cluster_size": 12}),
        ((1200, 2), {"min_cluster_size": 40, "min_samples": 90}),
        ((300, 40), {"min_cluster_size": 10, "alpha": 2}),
        ((200, 3), {"min_cluster_size": 3, "min_samples": 8, "store_centers": "both"}),
        ((200, 3), {"min_cluster_size": 3, "min_samples": 1}),
        ((200, 3), {"min_cluster_size": 4, "min_samples": 3, "metric": "cityblock"}),
        ((200, 3), {"min_cluster_size": 8, "max_cluster_size": 30, "alpha": 0.5}),
        ((60, 2), {"min_cluster_size": 70, "min_samples": 7, "allow_single_cluster": True}),
        ((30, 2), {"min_samples": 7, "metric": lambda x, y: abs(x - y).max()}),
    ],
)
@pytest.mark.parametrize("tied", [False, True])
def test_weights_stand_for_copies(shape, options, tied):
    X = blobs(shape[0] + 30, shape[1])
    new, X = np.split((X / 2).round() if tied else X, [30])
    weights = np.random.default_rng(0).integers(1, 6, len(X))
    firsts = np.cumsum(weights) - weights
    ours = HDBSCAN(**options).fit(X, sample_weight=weights)
    copied = HDBSCAN(**options).fit(X.repeat(weights, axis=0))
    assert_array_equal(ours.labels_, copied.labels_[firsts])
    assert_allclose(ours.probabilities_, copied.probabilities_[firsts])
    assert_allclose(ours.outlier_scores_, copied.outlier_scores_[firsts], atol=1e-9)
    assert_allclose(ours.cluster_persistence_, copied.cluster_persistence_)
    assert_allclose(ours.predict_with_strength(new), copied.predict_with_strength(new))
    assert_array_equal(ours.dbscan_clustering(1, 20), copied.dbscan_clustering(1, 20)[firsts])
    if "store_centers" in options:
        assert_allclose([ours.centroids_, ours.medoids_], [copied.centroids_, copied.medoids_])


@pytest.mark.kernels
@pytest.mark.usefixtures("each_search")
@pytest.mark.parametrize("width", [3, 40])
def test_weights_in_every_search(width):
    X, weights = blobs(300, width), np.arange(300) % 4 + 1
    ours = HDBSCAN(9).fit(X, sample_weight=weights)
    copied = HDBSCAN(9).fit(X.repeat(weights, axis=0))
    assert_allclose(ours.probabilities_.repeat(weights), copied.probabilities_)


@pytest.mark.usefixtures("each_search")
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize("tied", [False, True])
def test_small_weights(metric, tied):
    X, weights = blobs(900, 2), np.random.default_rng(0).lognormal(-3, size=800)
    new, X = np.split(X.round() if tied else X, [100])
    ours = HDBSCAN(metric=metric).fit(X, sample_weight=weights)
    naive = HDBSCAN(metric="precomputed").fit(cdist(X, X, metric), sample_weight=weights)
    assert_allclose(ours.linkage_matrix_[:, 2], naive.linkage_matrix_[:, 2])
    assert_allclose(
        ours.predict_with_strength(new), naive.predict_with_strength(cdist(new, X, metric))
    )


@pytest.mark.parametrize("width", [2, 30])
@pytest.mark.parametrize("distinct", [1, 2, 40])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_light_copies_are_searched_once(width, distinct, container):
    rng = np.random.default_rng(0)
    X, weights = blobs(40, width)[rng.integers(distinct, size=500)], rng.lognormal(-2, 1, 500)
    with tracing() as trace:
        ours = HDBSCAN(alpha=2).fit(container(X), sample_weight=weights)
    naive = HDBSCAN(alpha=2, metric="precomputed").fit(cdist(X, X), sample_weight=weights)
    assert_allclose(ours.linkage_matrix_[:, 2], naive.linkage_matrix_[:, 2])
    assert_allclose(ours.probabilities_, naive.probabilities_)
    assert trace.distances < 10 * 40**2


def test_saving(tmp_path):
    X = blobs(200, 2)
    model = HDBSCAN().fit(X, sample_weight=np.arange(200) % 3 + 0.5)
    save(model, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert_array_equal(loaded.predict_with_strength(X + 0.1), model.predict_with_strength(X + 0.1))
    assert_array_equal(loaded.cluster_persistence_, model.cluster_persistence_)


def test_fractions_add_up_despite_rounding():
    X = blobs(400, 2)
    tenths = HDBSCAN(2, 1).fit_predict(X, None, np.full(400, 0.1))
    assert_array_equal(tenths, HDBSCAN(20, 10).fit_predict(X))


def test_weights_with_matrices_and_sparse_rows():
    X, weights = blobs(150, 2), np.random.default_rng(0).lognormal(size=150)
    expected = HDBSCAN().fit_predict(X, None, weights)
    assert_array_equal(
        HDBSCAN(metric="precomputed").fit_predict(cdist(X, X), None, weights), expected
    )
    assert_array_equal(HDBSCAN().fit_predict(sparse.csr_array(X), None, weights), expected)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, 1, 2], "sums to 4, which is under min_samples=5"), ([9, 0, 9], "0.0 for row 1")],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        HDBSCAN().fit([[0], [1], [2]], sample_weight=weights)


def test_persistence_and_strength_by_hand():
    # The clusters are born at a distance of 8. Their rows leave at distances of 1 and of 2.
    model = HDBSCAN(3, 1).fit([[0], [1], [2], [10], [12], [14]])
    assert_allclose(model.cluster_persistence_, [1 - 1 / 8, 1 / 2 - 1 / 8])
    labels, strengths = model.predict_with_strength([[1], [-4], [15], [19], [50]])
    assert labels.tolist() == [0, 0, 1, 1, -1]
    assert_allclose(strengths, [1, 1 / 4, 1, 2 / 5, 0])


def test_persistence_and_strength_are_those_of_the_hdbscan_package():
    hdbscan = pytest.importorskip("hdbscan")
    new, X = np.split(blobs(800, 2), [200])
    ours = HDBSCAN(10, 2).fit(X)  # The package does not count a row as its own neighbour.
    theirs = hdbscan.HDBSCAN(10, 1, approx_min_span_tree=False, prediction_data=True).fit(X)
    assert_allclose(np.sort(ours.cluster_persistence_), np.sort(theirs.cluster_persistence_))
    assert_allclose(ours.predict_with_strength(new)[1], hdbscan.approximate_predict(theirs, new)[1])

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster

import fastclust
from fastclust import DBSCAN

from ..datasets import HARD, blobs, noise, real, suited_to
from ..oracles import METRICS, square_distances

each_search = pytest.mark.usefixtures("each_search")
pytestmark = pytest.mark.kernels


def assert_same(ours, theirs):
    assert_array_equal(ours.core_sample_indices_, theirs.core_sample_indices_)
    assert_array_equal(ours.labels_, theirs.labels_)


def on_matrix(square, eps, min_samples, weights=None):
    model = cluster.DBSCAN(eps, min_samples=min_samples, metric="precomputed")
    return model.fit(square, sample_weight=weights)


def radius_within(square, share):
    """A radius that takes in about a share of the pairs, and is no pair's distance."""
    return float(np.quantile(square[square > 0], share)) * (1 + 1e-7) if square.any() else 1.0


@each_search
@pytest.mark.parametrize("shape", [(1, 1), (40, 1), (1500, 2), (900, 3), (900, 7), (600, 40)])
@pytest.mark.parametrize(("share", "min_samples"), [(0.002, 1), (0.003, 4), (0.02, 20), (0.4, 9)])
def test_it_agrees_with_scikit_learn(shape, share, min_samples):
    X = blobs(*shape)
    square = square_distances(X)
    eps = radius_within(square, share)
    assert_same(DBSCAN(eps, min_samples=min_samples).fit(X), on_matrix(square, eps, min_samples))


@each_search
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("width", [3, 36])
def test_every_metric(metric, width):
    X = suited_to(metric, 400, width)
    square = square_distances(X, metric)
    eps = radius_within(square.round(12), 0.01)
    expected = on_matrix(square, eps, 6)
    assert_same(DBSCAN(eps, min_samples=6, metric=metric).fit(X), expected)
    assert_same(DBSCAN(eps, min_samples=6, metric="precomputed").fit(square), expected)


@each_search
@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("width", [2, 36])
def test_hard_inputs(kind, width):
    X = HARD[kind](500, width)
    square = square_distances(X)
    eps = radius_within(square, 0.01)
    assert_same(DBSCAN(eps).fit(X), on_matrix(square, eps, 5))


@each_search
@pytest.mark.parametrize("eps", [0.1, 0.2, 0.5])
def test_rows_at_exactly_eps_fall_as_in_scikit_learn(eps):
    X = 3 * noise(1500, 2)
    assert_same(DBSCAN(eps).fit(X.round(1)), cluster.DBSCAN(eps).fit(X.round(1)))


@each_search
@pytest.mark.parametrize("lowest", [0, -2])
def test_weights(lowest):
    X, weights = blobs(900, 2), np.random.default_rng(0).integers(lowest, 5, 900)
    ours = DBSCAN(0.5, min_samples=9).fit(X, sample_weight=weights)
    assert_same(ours, on_matrix(square_distances(X), 0.5, 9, weights))


@each_search
@pytest.mark.parametrize("place", [0, 150, 299])
@pytest.mark.parametrize(("weight", "cores"), [(-1, 300), (-294, 300), (-295, 0), (-1e308, 0)])
def test_a_count_waits_for_a_negative_weight_that_could_matter(place, weight, cores):
    weights = np.ones(300)
    weights[place] = weight
    model = DBSCAN(1e6, min_samples=5).fit(noise(300, 2), sample_weight=weights)
    assert len(model.core_sample_indices_) == cores


@each_search
def test_a_count_allows_for_the_rounding_of_negative_weights():
    """The sum 5 + 2^60 rounds to 2^60, which is not enough to outlast a weight of -2^60."""
    model = DBSCAN(1, min_samples=5).fit(np.zeros((2, 1)), sample_weight=[2.0**60, -(2.0**60)])
    assert model.labels_.tolist() == [-1, -1]


@each_search
def test_metric_options():
    X = blobs(300, 3)
    for options in {"p": 3}, {"metric_params": {"p": 3}}:
        ours = DBSCAN(1.5, metric="minkowski", **options).fit(X)
        assert_same(ours, cluster.DBSCAN(1.5, metric="minkowski", p=3).fit(X))


def test_predict_agrees_with_fit_at_the_edges():
    X = [[0, 0, 0]] * 3 + [[-0.5, 0, 0], [1, 1, 1]]
    for model in DBSCAN(3**0.5, min_samples=4), DBSCAN(np.inf, min_samples=9):
        assert_array_equal(model.fit_predict(X), model.predict(X))


def test_cities_within_ten_kilometres():
    X, eps = np.radians(real("cities", 30_000)), 10 / 6371
    assert_same(*(E(eps, metric="haversine").fit(X) for E in (DBSCAN, cluster.DBSCAN)))


@pytest.mark.parametrize(
    ("X", "eps"),
    [
        (np.array([[0], [1], [6], [7]]) + 1.7e9, 2),
        (np.float32([[0], [1], [6], [7]]) + np.float32(1e5), 2),
        (np.array([[0], [1], [6], [7]]) * 1e200, 2e200),
        (np.array([[0], [1], [6], [7]]) * 1e-200, 2e-200),
    ],
)
def test_offset_and_scale(X, eps):
    model = DBSCAN(eps, min_samples=2).fit(X)
    assert model.labels_.tolist() == model.predict(X).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_dense_neighbourhoods_take_linear_memory(metric):
    X = noise(200_000, 2)
    tracemalloc.start()
    with fastclust.config(threads=2):
        labels = DBSCAN(100, metric=metric).fit_predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not labels.any()
    assert peak < 300 * len(X)


@each_search
def test_predict_takes_the_nearest_core_row_within_eps():
    X, new = blobs(900, 2), blobs(1500, 2)[900:]
    model = DBSCAN(0.5).fit(X)
    assert_array_equal(model.components_, X[model.core_sample_indices_])
    distances = fastclust.cdist(new, model.components_)
    nearest = model.labels_[model.core_sample_indices_[distances.argmin(axis=1)]]
    expected = np.where(distances.min(axis=1) <= 0.5, nearest, -1)
    assert_array_equal(model.predict(new), expected)
    matrix = DBSCAN(0.5, metric="precomputed").fit(square_distances(X))
    assert_array_equal(matrix.predict(fastclust.cdist(new, X)), expected)
    assert (DBSCAN(1e-9).fit(X).predict(new) == -1).all()


@each_search
def test_thread_count_changes_nothing():
    X = blobs(8000, 3)
    assert len({DBSCAN(0.4, n_jobs=jobs).fit_predict(X).tobytes() for jobs in (1, 2, 7, -1)}) == 1


@each_search
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock", "haversine"])
@pytest.mark.parametrize("min_samples", [2, 7, 100, 300])
def test_k_distances(metric, min_samples):
    X = suited_to(metric, 300, 12)
    expected = np.sort(square_distances(X, metric), axis=1)[:, min_samples - 1]
    assert_allclose(fastclust.k_distances(X, min_samples, metric=metric), expected, rtol=1e-10)


def test_the_suggested_eps_parts_clusters_from_noise():
    dense = 30 * np.eye(3, 2)[np.arange(1500) % 3] + noise(1500, 2)
    X = np.vstack([dense, np.random.default_rng(0).uniform(-30, 60, (100, 2)), [1e9, 0]])
    labels = DBSCAN(fastclust.suggest_eps(X, 8), min_samples=8).fit_predict(X)
    assert labels.max() == 2
    assert (labels[:1500] >= 0).mean() > 0.98
    assert (labels[1500:] < 0).mean() > 0.9

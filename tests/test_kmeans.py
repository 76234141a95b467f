import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import cluster

import fastclust
from fastclust import KMeans

from .datasets import HARD, blobs, noise, real
from .oracles import same_partition


def naive_lloyd(X, centres, iterations, weights=None):
    centres = centres.copy()
    weights = np.ones(len(X)) if weights is None else weights
    for _ in range(iterations):
        labels = cdist(X, centres, "sqeuclidean").argmin(axis=1)
        for label, centre in enumerate(centres):
            centre += np.average(X[labels == label] - centre, 0, weights[labels == label])
    return centres, cdist(X, centres, "sqeuclidean").argmin(axis=1)


@pytest.mark.kernels
@pytest.mark.parametrize("make", [noise, blobs])
@pytest.mark.parametrize(
    ("shape", "k"),
    [((9, 1), 1), ((50, 1), 3), ((9000, 2), 100), ((1500, 33), 17), ((6000, 3), 600)],
)
def test_it_is_lloyds_algorithm(make, shape, k):
    X = make(*shape)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(X)) if k % 2 else None
    model = KMeans(k, init=X[:k], max_iter=12, tol=0).fit(X, sample_weight=weights)
    centres, labels = naive_lloyd(X, X[:k], 12, weights)
    assert_array_equal(model.labels_, labels)
    assert_allclose(model.cluster_centers_, centres, atol=1e-12)
    squares = ((X - centres[labels]) ** 2).sum(axis=1)
    assert_allclose(model.inertia_, squares.sum() if weights is None else squares @ weights)
    assert_allclose(model.score(X, sample_weight=weights), -model.inertia_)


@pytest.mark.parametrize("tol", [0, 1e-4, 1e-2])
@pytest.mark.parametrize("far", [0, 3])
def test_it_stops_and_fills_empty_clusters_as_scikit_learn_does(tol, far):
    X = blobs(3000, 4)
    start = X[:12].copy()
    start[:far] += 1000
    ours, theirs = (E(12, init=start, tol=tol).fit(X) for E in (KMeans, cluster.KMeans))
    assert ours.n_iter_ == theirs.n_iter_
    assert same_partition(ours.labels_, theirs.labels_)
    assert_allclose(ours.inertia_, theirs.inertia_)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("width", [2, 20])
@pytest.mark.parametrize("kind", [kind for kind in HARD if kind != "identical"])
def test_the_bounds_never_change_a_label(dtype, width, kind):
    offset_is_lost = dtype is np.float32 and kind == "offset 1e9"
    X = (noise(5000, width) + 1e5 if offset_is_lost else HARD[kind](5000, width)).astype(dtype)
    model = KMeans(40, random_state=0, tol=0).fit(X)
    assert model.cluster_centers_.dtype == model.transform(X[:2]).dtype == dtype
    assert_array_equal(model.predict(X), model.labels_)
    distances = cdist(X, model.cluster_centers_)
    assert_allclose(model.transform(X), distances, rtol=1e-6)
    assert_allclose(distances[np.arange(len(X)), model.labels_], distances.min(axis=1), rtol=1e-6)
    assert_allclose(model.inertia_, (distances.min(axis=1) ** 2).sum(), rtol=1e-6)
    means = [X[model.labels_ == label].mean(axis=0, dtype=np.longdouble) for label in range(40)]
    assert_allclose(model.cluster_centers_, np.float64(means), 4 * np.finfo(dtype).eps, 1e-10)


@pytest.mark.parametrize("name", ["cities", "diamonds", "letter", "magic", "mnist_5k"])
def test_mean_inertia_is_no_worse_than_scikit_learns(name):
    X = real(name, 600 if name == "mnist_5k" else 3000)
    ours, theirs = (
        [E(12, random_state=seed).fit(X).inertia_ for seed in range(30)]
        for E in (KMeans, cluster.KMeans)
    )
    standard_error = np.sqrt((np.var(ours) + np.var(theirs)) / 30)
    assert np.mean(ours) <= np.mean(theirs) + 2 * standard_error


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_seeding_finds_every_distant_group_that_has_weight(dtype):
    groups = np.arange(9000) % 45
    X = (100 * noise(45, 5)[groups] + 0.01 * noise(9000, 5)).astype(dtype)
    model = KMeans(44, max_iter=1, random_state=0).fit(X, sample_weight=groups > 0)
    assert same_partition(model.labels_[groups > 0], groups[groups > 0])


def test_weights_give_the_partition_of_repeated_rows():
    X, repeats = blobs(500, 3), np.random.default_rng(0).integers(0, 4, 500)
    weighted = KMeans(6, random_state=0).fit(X, sample_weight=repeats)
    repeated = KMeans(6, random_state=0).fit(X.repeat(repeats, axis=0))
    assert same_partition(weighted.predict(X), repeated.predict(X))
    assert_allclose(weighted.inertia_, repeated.inertia_)


def test_more_starts_never_do_worse():
    X = blobs(500, 3)
    for init in "k-means++", "random", lambda X, k, random_state: random_state.permutation(X)[:k]:
        one, many = (KMeans(9, init=init, n_init=n, random_state=0).fit(X) for n in (1, 20))
        assert many.inertia_ < one.inertia_


@pytest.mark.parametrize(("dtype", "offset"), [(np.float64, 1.7e9), (np.float32, 1e5)])
def test_large_offset(dtype, offset):
    X = (np.array([[0], [1], [6], [7]]) + offset).astype(dtype)
    model = KMeans(2, init=X[:2]).fit(X)
    assert (model.cluster_centers_ - offset).tolist() == [[0.5], [6.5]]
    assert model.inertia_ == 1
    assert model.predict((X + 2.25)[:3]).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("dtype", "scale"), [("f8", 1e150), ("f8", 1e-150), ("f4", 1e30), ("f4", 1e-30)]
)
def test_extreme_magnitudes(dtype, scale):
    X = (np.array([[0], [1], [6], [7]]) * scale).astype(dtype)
    model = KMeans(2, init=X[:2]).fit(X)
    assert model.labels_.tolist() == model.predict(X).tolist() == [0, 0, 1, 1]
    assert_allclose([model.inertia_, -model.score(X)], scale**2, rtol=1e-6)
    assert_allclose(model.transform(X[:1]) / scale, [[0.5, 6.5]], rtol=1e-6)


@pytest.mark.parametrize(
    ("X", "start"),
    [
        ([[1], [2], [6], [1e20]], [[0], [-100]]),
        ([[1], [2], [6], [1e20], [3e20]], [[0], [2.1e20], [3e20]]),
        ([[1], [2], [6]], [[1e100]]),
    ],
)
def test_a_far_point_or_start_leaves_no_trace(X, start):
    model = KMeans(len(start), init=start, tol=0).fit(X)
    assert (model.cluster_centers_.min(), model.inertia_) == (3, 14)


def test_fewer_distinct_rows_than_clusters():
    with pytest.warns(UserWarning, match="only 2 of n_clusters=4"):
        model = KMeans(4, random_state=0).fit([[0.1], [0.7]] * 9)
    assert model.inertia_ == 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_thread_count_never_changes_a_bit(dtype):
    X, results = blobs(30_000, 6).astype(dtype), set()
    for threads in 1, 2, 7:
        with fastclust.config(threads=threads):
            model = KMeans(50, random_state=0).fit(X)
        results.add((model.cluster_centers_.tobytes(), model.labels_.tobytes(), model.inertia_))
    assert len(results) == 1


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_clusters": 11}, "n_samples=10 rows, fewer than n_clusters=11"),
        ({"n_clusters": 0}, "n_clusters must be"),
        ({"init": "best"}, "init must be one of"),
        ({"init": [[0, 0]]}, r"init must have shape \(8, 2\)"),
        ({"n_init": 0}, "n_init must be"),
        ({"tol": -1}, "tol must be"),
    ],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        KMeans(**params).fit(noise(10, 2))


@pytest.mark.kernels
@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("k", [1, 20])
def test_predict_names_a_bad_value(bad, k):
    X = noise(30, 2)
    model = KMeans(k).fit(X)
    X[2, 1] = bad
    with pytest.raises(ValueError, match="row 2, column 1"):
        model.predict(X)

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

import fastclust
from fastclust import calinski_harabasz_score, silhouette_samples, silhouette_score

from .datasets import blobs, noise, suited_to, wholesale
from .oracles import METRICS, square_distances

SCORES = ["silhouette_score", "calinski_harabasz_score", "davies_bouldin_score"]


def some_labels(count, clusters):
    return np.random.default_rng(0).integers(clusters, size=count)


@pytest.mark.kernels
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("count", "width", "clusters"), [(9, 3, 4), (700, 3, 5), (700, 40, 400)])
def test_silhouettes_in_every_metric(metric, count, width, clusters):
    X, labels = suited_to(metric, count, width), some_labels(count, clusters)
    square = square_distances(X, metric)
    expected = metrics.silhouette_samples(square, labels, metric="precomputed")
    with fastclust.config(memory_limit=1 << 20):
        assert_allclose(silhouette_samples(X, labels, metric=metric), expected, atol=1e-10)
        assert_allclose(
            silhouette_samples(square, labels, metric="precomputed"), expected, atol=1e-10
        )


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "relabel", [np.asarray, lambda y: y * 7 - 9, lambda y: y * 10**12, lambda y: y.astype(str)]
)
def test_scores_are_scikit_learns(name, dtype, relabel):
    X, labels = blobs(5000 if name != "silhouette_score" else 400, 5).astype(dtype), None
    labels = relabel((X[:, 0] // 3).astype(int))
    expected = getattr(metrics, name)(X.astype(float), labels)
    assert_allclose(getattr(fastclust, name)(X, labels), expected, rtol=1e-9)


def test_the_wholesale_customers():
    X = wholesale()
    labels = fastclust.fcluster(fastclust.linkage(X, "ward"), 6, "distance")
    assert_allclose(silhouette_score(X, labels), 0.4909046774, rtol=1e-9)
    assert_allclose(calinski_harabasz_score(X, labels), 534.9915352, rtol=1e-9)


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(
    "change",
    [
        lambda X: X + 1.7e9,
        lambda X: np.float32(X + 1e5),
        lambda X: X * 1e200,
        lambda X: X * 1e-200,
    ],
)
def test_scores_ignore_offset_and_scale(name, change):
    X, labels, score = np.array([[0.0], [1], [6], [7]]), [0, 0, 1, 1], getattr(fastclust, name)
    assert_allclose(score(change(X), labels), score(X, labels), rtol=1e-12)


def test_a_perfect_split():
    assert calinski_harabasz_score([[0], [0], [5], [5]], [0, 0, 1, 1]) == np.inf
    assert calinski_harabasz_score([[0.1]] * 3 + [[0.7]] * 3, [0, 0, 0, 1, 1, 1]) == np.inf


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
def test_noise_and_samples(metric):
    X, labels = noise(300, 3), some_labels(300, 4) - 1
    X = square_distances(X) if metric == "precomputed" else X
    kept = labels >= 0
    widths = silhouette_samples(X, labels, metric=metric, ignore_noise=True)
    rest = X[kept][:, kept] if metric == "precomputed" else X[kept]
    assert_allclose(widths[kept], metrics.silhouette_samples(rest, labels[kept], metric=metric))
    assert np.isnan(widths[~kept]).all()
    assert_allclose(
        silhouette_score(X, labels, metric=metric, ignore_noise=True), np.nanmean(widths)
    )
    sampled = {"metric": metric, "sample_size": 50, "random_state": 3}
    assert_allclose(
        silhouette_score(X, labels, **sampled), metrics.silhouette_score(X, labels, **sampled)
    )


@pytest.mark.parametrize("clusters", [3, 5000])
def test_memory_is_linear_and_threads_change_no_bit(clusters):
    X, labels, results = noise(10_000, 2), some_labels(10_000, clusters), set()
    tracemalloc.start()
    for threads in 1, 2, 7:
        with fastclust.config(threads=threads, memory_limit=8 << 20):
            results.add(silhouette_samples(X, labels).tobytes())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(results) == 1
    assert peak < 2000 * len(X)


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        (np.eye(3), [0, 0, 0], "labels has only 1"),
        (np.eye(3), [0, 1, 2], "between 2 and 2 clusters, but labels has 3"),
        (np.eye(3), [0, 1], "each of the 3 rows"),
        (np.eye(3), [0, 1, np.nan], "NaN for row 2"),
        ([[0, 0], [1, 1], [2, np.nan]], [0, 0, 1], "NaN at row 2, column 1"),
    ],
)
def test_bad_input_is_named(name, X, labels, message):
    with pytest.raises(ValueError, match=message):
        getattr(fastclust, name)(X, labels)


def test_a_table_with_no_rows_is_refused_before_its_variances_are_estimated():
    with pytest.raises(ValueError, match="labels has only 0"):
        fastclust.silhouette_samples(np.empty((0, 2)), [], metric="seuclidean")

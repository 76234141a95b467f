from functools import partial

import faiss
import numpy as np
import pandas as pd
import pytest
from sklearn import cluster, metrics

import fastclust
from tests.datasets import blobs, path

from .data import real_or_blobs

ITERATIONS = 20
SHAPES = [((1_000_000, 2), 100), ((200_000, 32), 64), ((50_000, 384), 256)]
each_dtype = pytest.mark.parametrize(
    "dtype", ["float64", pytest.param("float32", marks=pytest.mark.extended)]
)


def named(shape, k, dtype):
    return f"{shape[0]:,} × {shape[1]}, k={k}, {dtype}"


def inertia_within(share):
    def check(ours, theirs):
        assert ours.inertia_ <= theirs.inertia_ * (1 + share)

    return check


def by_faiss(X, start):
    model = faiss.Kmeans(X.shape[1], len(start), niter=ITERATIONS, max_points_per_centroid=len(X))
    return model.train(X, init_centroids=start)


@each_dtype
@pytest.mark.parametrize(("case", "target"), list(zip(SHAPES, ["10x", "3x", "2.5x"], strict=True)))
def test_iterations(compare, case, target, dtype):
    shape, k = case
    X = blobs(*shape).astype(dtype)
    options = {"init": X[:k], "max_iter": ITERATIONS, "tol": 0}
    peers = {
        name: partial(cluster.KMeans(k, algorithm=name, **options).fit, X)
        for name in ["lloyd", "elkan"]
    }
    if dtype == "float32":
        peers["faiss"] = partial(by_faiss, X, X[:k])
    ours = partial(fastclust.KMeans(k, **options).fit, X)
    case = f"{ITERATIONS} iterations, {named(shape, k, dtype)}"
    compare(case, ours, peers, inertia_within(1e-3), target)


@pytest.mark.parametrize(
    ("name", "k", "target"),
    [
        ("all cities", 100, "10x"),
        ("colours", 64, "10x"),
        ("diamonds", 20, "2x"),
        ("letter", 26, "2x"),
        ("wordnet", 10, "2x"),
        ("wordnet", 100, "2x"),
        ("fashion", 10, "2x"),
    ],
)
def test_iterations_on_real_data(compare, name, k, target):
    """The peers get pixels in float32, which is their best type."""
    X = real_or_blobs(name)[0]
    floats = X if X.dtype.kind == "f" else X.astype(np.float32)
    start = fastclust.kmeans_plusplus(floats, k, random_state=0)[0]
    options = {"init": start, "max_iter": ITERATIONS, "tol": 0}
    peers = {"scikit-learn": partial(cluster.KMeans(k, **options).fit, floats)}
    if floats.dtype == np.float32:
        peers["faiss"] = partial(by_faiss, floats, start)
    ours = partial(fastclust.KMeans(k, **options).fit, X)
    compare(f"{ITERATIONS} iterations, {name}, k={k}", ours, peers, inertia_within(2e-3), target)


@each_dtype
@pytest.mark.parametrize(("shape", "k"), [*SHAPES, ((1000, 8), 5)])
def test_default_fit(compare, shape, k, dtype):
    X = blobs(*shape).astype(dtype)
    ours, theirs = (partial(m.KMeans(k, random_state=0).fit, X) for m in (fastclust, cluster))
    case = f"default `fit`, {named(shape, k, dtype)}"
    compare(case, ours, {"scikit-learn": theirs}, inertia_within(0.1), "4x")


@pytest.mark.parametrize(("count", "target"), [(1, "10x"), (1_000_000, "2x")])
@pytest.mark.parametrize(("width", "k"), [(2, 100), (32, 64)])
def test_predict(compare, count, target, width, k):
    X = blobs(max(count, 5000), width)
    ours, theirs = (
        partial(m.KMeans(k, init=X[:k], max_iter=3).fit(X[:5000]).predict, X[:count])
        for m in (fastclust, cluster)
    )
    case = f"`predict`, {named((count, width), k, 'float64')}"
    compare(case, ours, {"scikit-learn": theirs}, np.testing.assert_array_equal, target)


@pytest.mark.parametrize(
    ("score", "data", "target"),
    [
        ("silhouette_score", "magic", "2x"),
        ("silhouette_score", "mnist_5k", "2x"),
        ("silhouette_score", (30_000, 2), "50x"),
        ("silhouette_score", (30_000, 32), "20x"),
        ("silhouette_score", (20_000, 768), "2.5x"),
        ("calinski_harabasz_score", (1_000_000, 16), "5x"),
        ("davies_bouldin_score", (1_000_000, 16), "5x"),
    ],
)
def test_scores(compare, score, data, target):
    X, name = real_or_blobs(data)
    labels = fastclust.KMeans(10, random_state=0).fit_predict(X)
    ours, theirs = (partial(getattr(m, score), X, labels) for m in (fastclust, metrics))
    case = f"`{score}`, {name}"
    compare(case, ours, {"scikit-learn": theirs}, np.testing.assert_allclose, target)


def test_choose_k(compare):
    table = pd.read_csv(path("cc_general.csv"), index_col=0)
    X = fastclust.standardize(table.fillna(table.median()))
    scores = [
        metrics.silhouette_score,
        metrics.calinski_harabasz_score,
        metrics.davies_bouldin_score,
    ]

    def loop():
        labellings = (cluster.KMeans(k, random_state=0).fit_predict(X) for k in range(2, 11))
        return [[score(X, labels) for score in scores] for labels in labellings]

    def check(ours, theirs):
        np.testing.assert_allclose(
            ours.table["silhouette"][-1], scores[0](X, ours.labels[10]), 1e-6
        )

    ours = partial(fastclust.choose_k, X)
    compare("`choose_k`, k = 2 to 10, cc_general", ours, {"scikit-learn": loop}, check, "20x")

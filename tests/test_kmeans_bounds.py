"""Each way of finding nearest centres gives the labels of a comparison with all of them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastclust
from fastclust import KMeans
from fastclust._core.arrays.z_order import z_order
from fastclust._core.runtime.parallel import Team
from fastclust._utils.plans import Plan, tracing

from .conftest import force
from .datasets import HARD, blobs, embeddings, noise
from .test_kmeans import naive_lloyd

pytestmark = pytest.mark.kernels

FORCED = {
    Plan.KMEANS_FILTERING: {"FILTERING_ROWS": 0, "FILTERING_SPAN": 0},
    Plan.KMEANS_ELKAN: {
        "ELKAN_WIDTH": 9,
        "ELKAN_CENTRES": 1,
        "ELKAN_CENTRE_BYTES": 0,
        "ELKAN_CENTRES_PER_COLUMN": 100,
    },
}
CASES = [
    *[(Plan.KMEANS_FILTERING, width) for width in (1, 2, 3)],
    *[(Plan.KMEANS_ELKAN, width) for width in (9, 33, 70)],
]


@pytest.fixture(params=CASES, ids=lambda case: f"{case[0].name}-{case[1]}")
def width(request, monkeypatch):
    plan, columns = request.param
    force(monkeypatch, FORCED[plan])
    with tracing() as trace:
        yield columns
    assert plan in trace.plans


@pytest.mark.parametrize(("count", "k"), [(1, 1), (70, 3), (4500, 37), (1300, 130)])
def test_it_is_lloyds_algorithm(width, count, k):
    X = noise(count, width)
    weights = np.random.default_rng(0).uniform(0.5, 2, count) if k % 2 else None
    model = KMeans(k, init=X[:k], max_iter=10, tol=0).fit(X, sample_weight=weights)
    centres, labels = naive_lloyd(X, X[:k], 10, weights)
    assert_array_equal(model.labels_, labels)
    assert_allclose(model.cluster_centers_, centres, atol=1e-12)


@pytest.mark.filterwarnings("ignore:only . of n_clusters")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", HARD)
def test_every_iteration_agrees_with_predict(width, dtype, kind):
    X = HARD[kind](700, width).astype(dtype)
    for iterations in 1, 2, 5, 50:
        model = KMeans(20, random_state=0, tol=0, max_iter=iterations).fit(X)
        assert_array_equal(model.labels_, model.predict(X))


@pytest.mark.parametrize("scale", [1e-100, 1e-42, 1e-20, 1e19, 1e40, 1e100])
def test_the_scale_changes_no_label(width, scale):
    X, power = noise(600, width), 2.0 ** round(np.log2(scale))
    assert_array_equal(*(KMeans(18, random_state=0).fit_predict(Y) for Y in (X, X * power)))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.filterwarnings("ignore:only . of n_clusters")
def test_empty_clusters_are_filled_as_under_hamerlys_bounds(width, metric, monkeypatch):
    X = blobs(900, width)
    start = X[:8].repeat(3, axis=0)
    ours = KMeans(24, init=start, metric=metric).fit(X)
    force(monkeypatch, {"FILTERING_WIDTH": 0, "ELKAN_WIDTH": 1000})
    plain = KMeans(24, init=start, metric=metric).fit(X)
    assert_array_equal(ours.labels_, plain.labels_)
    assert ours.n_iter_ == plain.n_iter_


def assert_bytes_act_as_float64(width, **options):
    X = np.random.default_rng(0).integers(0, 256, (700, width), np.uint8)
    ours, wanted = (KMeans(21, random_state=0, **options).fit(Y) for Y in (X, X.astype(float)))
    assert_array_equal(ours.cluster_centers_, wanted.cluster_centers_, strict=True)
    assert ours.inertia_ == wanted.inertia_
    for method in "predict", "transform", "score":
        results = getattr(ours, method)(X[:99]), getattr(wanted, method)(X[:99].astype(float))
        assert_array_equal(*results, strict=True)


def test_bytes_are_read_in_place(width):
    assert_bytes_act_as_float64(width)


@pytest.mark.parametrize("columns", [5, 40])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "cosine"},
        {"init": "random"},
        {"init": lambda X, k, random_state: X[:k] - 300},
    ],
)
def test_bytes_under_hamerlys_bounds(columns, options):
    assert_bytes_act_as_float64(columns, **options)


@pytest.mark.parametrize(
    ("X", "plan", "share"),
    [
        (lambda: blobs(40_000, 2), Plan.KMEANS_FILTERING, 0.1),
        (lambda: blobs(10_000, 10), Plan.KMEANS_HAMERLY, 0.4),
        (lambda: embeddings(3000, 300), Plan.KMEANS_ELKAN, 0.3),
    ],
)
def test_the_default_plan_skips_most_distances(X, plan, share):
    X = X()
    with tracing() as trace:
        model = KMeans(64, init=X[:64]).fit(X)
    assert plan in trace.plans
    assert 0 < trace.distances < share * 64 * len(X) * model.n_iter_


def test_elkans_bounds_keep_to_the_memory_limit():
    X = embeddings(3000, 300)
    with tracing() as trace, fastclust.config(memory_limit=500_000):
        KMeans(64, init=X[:64], max_iter=2).fit(X)
    assert Plan.KMEANS_ELKAN not in trace.plans


def test_z_order_keeps_near_points_together_despite_skew():
    X = np.random.default_rng(0).uniform(size=(10_000, 2))
    order = z_order(Team(), np.exp(40 * X))
    assert_array_equal(np.sort(order), np.arange(len(X)))
    assert np.abs(np.diff(X[order], axis=0)).mean() < 0.02

"""The search behind `predict`, against a full matrix of distances."""

import copy
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastclust
from fastclust._neighbors.lookup import Lookup
from fastclust._neighbors.quorum import kth_in_rows
from fastclust._utils import thresholds
from fastclust._utils.plans import Plan, tracing
from fastclust._utils.table import Table
from fastclust.distance._sources import fixed_options

from .datasets import HARD, blobs, noise, suited_to
from .oracles import METRICS

pytestmark = pytest.mark.kernels


@pytest.fixture(params=["tiles", "tree"])
def each_index(request, monkeypatch):
    monkeypatch.setattr(thresholds, "QUERY_COST", 0 if request.param == "tree" else np.inf)
    monkeypatch.setattr(thresholds, "TREE_SHARE", np.inf if request.param == "tree" else 0)
    return request.param


def assert_finds(known, new, metric="euclidean", rank=1):
    options = fixed_options(Table.of(known, "X"), metric, {})
    lookup = Lookup(known, metric, options, rank)
    nearest, distances = lookup.nearest(Table.of(new, "X"), np.inf)
    full = fastclust.cdist(new, known, metric, **options)
    assert_allclose(distances, np.sort(full)[:, [0, rank - 1]].T, rtol=1e-9, atol=1e-14)
    assert_allclose(full[np.arange(len(new)), nearest], distances[0], rtol=1e-9, atol=1e-14)
    return nearest, full


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "mahalanobis", "haversine"])
def test_the_forced_index_is_used(each_index, metric):
    X = suited_to(metric, 900, 3)
    with tracing() as trace:
        assert_finds(X[:600], X[600:], metric)
    assert trace.plans == [Plan.QUERY_KDTREE if each_index == "tree" else Plan.QUERY_TILES]


@pytest.mark.usefixtures("each_index")
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("width", "rank"), [(3, 1), (3, 40), (36, 1), (36, 5)])
def test_every_metric(metric, width, rank):
    X = suited_to(metric, 900, width)
    assert_finds(X[:600], X[600:], metric, rank)


@pytest.mark.usefixtures("each_index")
@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("width", [2, 36])
def test_hard_inputs(kind, width):
    X = HARD[kind](900, width)
    assert_finds(X[::2].copy(), X[1::3].copy(), rank=3)


@pytest.mark.usefixtures("each_index")
@pytest.mark.parametrize("width", [2, 36])
def test_the_first_of_tied_rows_wins(width):
    X = np.random.default_rng(0).integers(3, size=(900, width)).astype(float)
    nearest, full = assert_finds(np.tile(X[:300], (2, 1)), X[200:])
    assert_array_equal(nearest, full.argmin(axis=1))


@pytest.mark.parametrize("known_scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize("factor", [1e-30, 1e5, 1e30])
def test_new_rows_of_another_magnitude(known_scale, factor):
    assert_finds(noise(300, 40) * known_scale, noise(20, 40, seed=1) * known_scale * factor)


def test_the_index_follows_refits_and_stays_out_of_copies():
    X, model = blobs(400, 2), fastclust.AgglomerativeClustering(5)
    stored = pickle.dumps(model.fit(X))
    assert_array_equal(model.predict(X), model.labels_)
    assert pickle.dumps(model) == stored
    twin = copy.copy(model)
    assert_array_equal(model.fit(-X[::-1]).predict(-X[::-1]), model.labels_)
    assert_array_equal(twin.predict(X), twin.labels_)
    index = weakref.ref(model._lookup)
    del model
    assert index() is None


@pytest.mark.parametrize("count", [50, 400])
def test_haversine_is_measured_from_the_angles(count):
    known = suited_to("haversine", 3000, 2)
    new = known[:count] + np.array([1e-12, 0])
    _, distances = Lookup(known, "haversine", {}, 1).nearest(Table.of(new, "X"), np.inf)
    assert_allclose(distances[0], new[:, 0] - known[:count, 0], rtol=1e-12)


def test_a_model_need_not_be_hashable():
    class Compared(fastclust.DBSCAN):
        __hash__ = None

    assert Compared(2, min_samples=1).fit([[0], [9]]).predict([[8]]).tolist() == [1]


@pytest.mark.parametrize("width", [2, 40])
@pytest.mark.parametrize("rank", [1, 5])
def test_spare_copies_are_not_searched_and_change_no_answer(width, rank):
    rng = np.random.default_rng(0)
    known = rng.normal(size=(60, width))[rng.zipf(1.5, 3000) % 60]
    new, shares = rng.normal(size=(300, width)), rng.uniform(1 / rank, 1, len(known))
    lookup, gaps = Lookup(known, "euclidean", {}, rank), fastclust.cdist(new, known)
    with tracing() as trace:
        nearest, distances = lookup.nearest(Table.of(new, "X"), np.inf)
    assert trace.distances <= 2 * 60 * rank * len(new)
    assert_array_equal(nearest, gaps.argmin(axis=1))
    assert_allclose(distances, np.sort(gaps)[:, [0, rank - 1]].T)
    weighted = lookup.nearest(Table.of(new, "X"), np.inf, shares)[1][1]
    assert_allclose(weighted, kth_in_rows(gaps, rank, shares))

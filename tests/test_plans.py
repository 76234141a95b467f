"""Which plan runs for which input, and that its pruning saves work."""

import numpy as np
import pytest

import fastclust
from fastclust._utils.plans import Plan, tracing

from .datasets import blobs, noise
from .oracles import METHODS


def traced(function, *arguments, **options):
    with tracing() as trace:
        function(*arguments, **options)
    return trace


@pytest.mark.parametrize(
    ("shape", "method", "metric", "first", "share"),
    [
        ((1000, 2), "ward", None, Plan.DENSE_MATRIX, 2),
        ((1000, 2), "single", None, Plan.DENSE_MATRIX, 2),
        ((1000, 2), "centroid", None, Plan.CENTROID_KDTREE, 1),
        ((8000, 2), "ward", None, Plan.CENTROID_KDTREE, 0.15),
        ((8000, 3), "average", "cosine", Plan.CENTROID_KDTREE, 0.15),
        ((8000, 2), "single", None, Plan.BORUVKA_KDTREE, 0.1),
        ((8000, 2), "complete", None, Plan.FARTHEST_PAIR_KDTREE, 0.15),
        ((8000, 2), "average", None, Plan.MEAN_DISTANCE_KDTREE, 1.3),
        ((20_000, 7), "complete", None, Plan.KDTREE_LISTS, 2.5),
        ((8000, 2), "single", "cityblock", Plan.BORUVKA_KDTREE, 0.1),
        ((8000, 2), "single", "chebyshev", Plan.BORUVKA_KDTREE, 0.1),
        ((8000, 2), "complete", "cityblock", Plan.KDTREE_LISTS, 1.5),
        ((8000, 40), "ward", None, Plan.CENTROID_LISTS, 0.6),
        ((8000, 40), "centroid", None, Plan.CENTROID_SCAN, 1),
        ((8000, 40), "single", None, Plan.BORUVKA_TILES, 1.5),
        ((3000, 40), "average", "canberra", Plan.MEMBER_LISTS, 2.5),
    ],
)
def test_linkage_by_default(shape, method, metric, first, share):
    """`share` bounds the distances that are computed, as a share of all the pairs."""
    trace = traced(fastclust.linkage, blobs(*shape), method, metric)
    assert trace.plans[0] is first
    assert 0 < trace.distances <= share * shape[0] ** 2 / 2


@pytest.mark.parametrize(("eps", "plan"), [(2.01, Plan.DBSCAN_ONE_PASS), (9, Plan.DBSCAN_KDTREE)])
def test_dbscan_takes_a_tree_only_if_it_prunes_at_the_radius(eps, plan):
    """Indicator columns have copies, so the nearest neighbour is found at once."""
    levels = np.random.default_rng(0).integers(10, size=(2000, 10)).repeat(2, axis=0)
    X = np.eye(10)[levels].reshape(len(levels), -1)
    assert traced(fastclust.DBSCAN(eps).fit, X).plans[0] is plan


def test_lists_from_a_tree_read_few_of_the_pairs():
    assert 0 < traced(fastclust.k_distances, blobs(20_000, 7), 40).distances < 0.2 * 20_000**2 / 2


@pytest.mark.parametrize("p", [1, 1.5, 3, np.inf])
def test_other_norms_prune_about_as_well_as_the_euclidean(p):
    X = blobs(20_000, 3)

    def traces(**options):
        metric = {"metric": "minkowski", "metric_params": options}
        dbscan = fastclust.DBSCAN(fastclust.suggest_eps(X, metric="minkowski", **options), **metric)
        hdbscan = fastclust.HDBSCAN(**metric)
        return [traced(dbscan.fit, X), traced(dbscan.predict, X + 0.1), traced(hdbscan.fit, X)]

    plans = [Plan.DBSCAN_KDTREE, Plan.QUERY_KDTREE, Plan.BORUVKA_KDTREE]
    for ours, euclidean, plan in zip(traces(p=p), traces(p=2), plans, strict=True):
        assert ours.plans == euclidean.plans == [plan]
        assert 0 < ours.distances < 1.5 * euclidean.distances


def test_a_high_rank_reads_few_more_points_than_it_counts():
    X, rank = noise(20_000, 2), 1000
    trace = traced(fastclust.HDBSCAN(rank).fit, X)
    assert trace.plans == [Plan.BORUVKA_KDTREE]
    assert rank * len(X) < trace.distances < 3 * rank * len(X)


def first_plan(path, method):
    if path == "matrix":
        return Plan.DENSE_MATRIX
    if method == "single":
        return Plan.BORUVKA_KDTREE if "tree" in path else Plan.BORUVKA_TILES
    if method in ("ward", "centroid", "median"):
        by_tiles = Plan.CENTROID_LISTS if method == "ward" else Plan.CENTROID_SCAN
        return Plan.CENTROID_KDTREE if "tree" in path else by_tiles
    if path == "tree":
        return Plan.FARTHEST_PAIR_KDTREE if method == "complete" else Plan.MEAN_DISTANCE_KDTREE
    return Plan.KDTREE_LISTS if "tree" in path else Plan.MEMBER_LISTS


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("width", [2, 40])
def test_forced_paths_are_taken(each_path, method, width):
    first, *steps = traced(fastclust.linkage, noise(150, width), method).plans
    assert first is first_plan(each_path, method)
    if first in (Plan.MEMBER_LISTS, Plan.CENTROID_LISTS):
        if each_path == "row cache":
            assert Plan.ROW_CACHE in steps
        if each_path in ("short lists", "lists to the end"):
            assert steps[0] is Plan.NEW_LISTS


def test_forced_searches_are_taken(each_search):
    plans = {"matrix": Plan.PRIM, "tree": Plan.BORUVKA_KDTREE, "tiles": Plan.BORUVKA_TILES}
    trace = traced(fastclust.HDBSCAN().fit, noise(150, 3))
    assert trace.plans[:1] == [plans[each_search.split(",")[0]]]


def test_a_small_memory_limit_replaces_the_matrix():
    X = noise(2000, 30)
    assert traced(fastclust.linkage, X, "average").plans[-1] is Plan.MATRIX_OF_CLUSTERS
    with fastclust.config(memory_limit=0):
        assert traced(fastclust.linkage, X, "average").plans[1] is Plan.NEW_LISTS


@pytest.mark.parametrize(
    ("width", "metric", "weighted", "plan", "share"),
    [
        (2, "euclidean", False, Plan.DBSCAN_KDTREE, 0.1),
        (2, "cityblock", True, Plan.DBSCAN_KDTREE, 0.1),
        (40, "canberra", False, Plan.DBSCAN_ONE_PASS, 1.1),
        (40, "canberra", True, Plan.DBSCAN_TWO_PASSES, 2.2),
    ],
)
def test_dbscan(width, metric, weighted, plan, share):
    X = blobs(6000, width)
    model = fastclust.DBSCAN(fastclust.suggest_eps(X, metric=metric), metric=metric)
    trace = traced(model.fit, X, sample_weight=np.ones(len(X)) if weighted else None)
    assert trace.plans == [plan]
    assert 0 < trace.distances <= share * len(X) ** 2 / 2


def test_a_negative_weight_does_not_make_dbscan_count_every_pair():
    X, weights = noise(8000, 2), np.r_[-1, np.ones(7999)]
    trace = traced(fastclust.DBSCAN(1e6).fit, X, sample_weight=weights)
    assert 0 < trace.distances < 0.05 * len(X) ** 2 / 2


def test_predict_searches_a_tree_that_it_keeps():
    X = blobs(8000, 2)
    model = fastclust.AgglomerativeClustering().fit(X)
    model.predict(X[:1])
    trace = traced(model.predict, X[:100])
    assert trace.plans == [Plan.QUERY_KDTREE]
    assert 0 < trace.distances < 0.05 * 100 * len(X)

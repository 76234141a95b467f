"""The number of threads changes no bit of any result, and helpers cost nothing while they wait.

Each input is large enough that the parallel loops which it is here for have several chunks. The
largest chunks hold 4,096 points or components, 128 leaves of a kd-tree, or 131,072 values.
"""

import dataclasses
import hashlib
import os
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fastclust
from fastclust._core.kernels.dispatch import HAS_BYTE_SCREEN
from fastclust._utils import machine, parallel
from fastclust._utils.plans import Plan, tracing

from .conftest import NO_TREE, PATHS, SEARCHES, TREE, force
from .datasets import blobs, embeddings, noise
from .embedding.calls import output_of
from .marks import linux_only
from .sparse.conftest import INDEX

# Rounding makes ties and copies of rows, where the order of the work would show most easily.
LONG, NARROW, SMALL = blobs(40_000, 2).round(2), blobs(9000, 3).round(1), blobs(900, 5).round(1)
WIDE, TALL = blobs(2400, 40).round(1), blobs(13_000, 32).round(1)
TEXT = sparse.random_array((2400, 3000), density=0.002, rng=0, format="csr")


class Case(NamedTuple):
    """A call, the plans that it must take, and the thresholds that lead it to them."""

    call: Callable[[], object]
    plans: tuple[Plan, ...]
    constants: dict


CASES = {}
NAMES_CALLED = set()


def case(name, detail, call, *plans, forcing=None):
    """Add a case. `call` gets the public function or class of this name."""
    NAMES_CALLED.add(name)
    CASES[f"{name} {detail}".strip()] = Case(
        lambda: call(getattr(fastclust, name)), plans, forcing or {}
    )


def plain(name, *arguments, **options):
    case(name, "", lambda function: function(*arguments, **options))


def linkage(detail, X, method, *plans, metric=None, forcing=None):
    case("linkage", f"{method}, {detail}", lambda f: f(X, method, metric), *plans, forcing=forcing)


def estimator(name, detail, X, *plans, weights=None, forcing=None, **parameters):
    def fit_and_predict(estimator_class):
        options = {} if weights is None else {"sample_weight": weights}
        model = estimator_class(**parameters).fit(X, **options)
        new = X[:1500] + 0.03
        results = [model, model.predict(new)]
        return [*results, model.transform(new), model.score(new)] if name == "KMeans" else results

    case(name, detail, fit_and_predict, *plans, forcing=forcing)


def of_tree(name, call):
    case(name, "", lambda function: call(function, tree(13_000)))


@cache
def tree(count):
    return fastclust.linkage(LONG[:count], "ward")


@cache
def condensed(count):
    return fastclust.pdist(WIDE[:count])


def labels(X, count):
    return np.arange(len(X)) % count


for method in "single", "average", "ward", "centroid":
    linkage("matrix", SMALL, method, Plan.DENSE_MATRIX)
linkage("matrix of costly pairs", WIDE[:900], "complete", Plan.DENSE_MATRIX, metric="canberra")
linkage("tree", LONG, "single", Plan.BORUVKA_KDTREE)
linkage("tree", LONG, "ward", Plan.CENTROID_KDTREE)
linkage("tree", NARROW, "median", Plan.CENTROID_KDTREE, forcing=TREE)
linkage("tree", NARROW, "complete", Plan.FARTHEST_PAIR_KDTREE, forcing=TREE)
linkage("tree", NARROW, "average", Plan.MEAN_DISTANCE_KDTREE, forcing=TREE)
linkage("lists", NARROW[:4000], "weighted", Plan.KDTREE_LISTS, forcing=PATHS["lists from the tree"])
if HAS_BYTE_SCREEN:
    ON_BYTES, EMBEDDED = PATHS["byte screen"], embeddings(9000, 40).round(2)
    linkage("bytes", EMBEDDED[:2400], "ward", Plan.BYTE_SCREEN, forcing=ON_BYTES)
    for name, parameters in [
        ("KMeans", {"n_clusters": 300, "max_iter": 3, "random_state": 0}),
        ("DBSCAN", {"eps": 0.4}),
        ("HDBSCAN", {}),
    ]:
        rows = EMBEDDED if name == "KMeans" else EMBEDDED[:2400]
        estimator(name, "bytes", rows, Plan.BYTE_SCREEN, forcing=ON_BYTES, **parameters)
linkage("tiles", WIDE, "single", Plan.BORUVKA_TILES, forcing=SEARCHES["tiles, short lists"])
linkage("scans", blobs(1100, 400), "centroid", Plan.CENTROID_SCAN, forcing=NO_TREE)
linkage("lists", WIDE, "ward", Plan.CENTROID_LISTS, Plan.NEW_LISTS, forcing=NO_TREE)
linkage("sorted lists", TALL[:5000], "average", Plan.MEMBER_LISTS, Plan.NEW_LISTS, forcing=NO_TREE)
linkage("lists", WIDE, "complete", Plan.MEMBER_LISTS, Plan.MATRIX_OF_CLUSTERS, metric="cityblock")
linkage("lists", WIDE, "average", Plan.CENTROID_LISTS, metric="cosine", forcing=NO_TREE)
linkage("row cache", SMALL, "weighted", Plan.ROW_CACHE, forcing=PATHS["row cache"])
linkage(
    "row cache",
    blobs(4500, 4),
    "average",
    Plan.ROW_CACHE,
    forcing=PATHS["row cache"] | {"LEAST_ROWS": 512},
)
for method in "single", "average":
    case("linkage", f"{method}, condensed", lambda f, m=method: f(condensed(2400), m))
case("linkage", "square", lambda f: f(fastclust.squareform(condensed(1200)), "ward", "precomputed"))
case("linkage", "weights", lambda f: f(NARROW, "ward", sample_weight=1 + labels(NARROW, 3)))
plain("linkage_vector", NARROW, "ward")
linkage("sparse", TEXT, "ward", Plan.SPARSE_CENTROIDS)
linkage("sparse", TEXT, "single", Plan.PREFIX_FILTER, metric="cosine", forcing=INDEX)
case("PackedBits", "", lambda f: fastclust.pdist(f(np.packbits(WIDE[:900] > 0, axis=1)), "jaccard"))
plain("fclusterdata", NARROW, 1.1)
case("divisive", "", lambda f: f(LONG[:4500]))
case("divisive", "stored", lambda f: f(WIDE[:900], "canberra"))

of_tree("cut_tree", lambda f, Z: f(Z, [2, 30]))
of_tree("dendrogram", lambda f, Z: f(Z, no_plot=True, truncate_mode="lastp"))
of_tree("fcluster", lambda f, Z: f(Z, 1.1))
of_tree("inconsistent", lambda f, Z: f(Z, 6))
for name in "is_valid_linkage", "leaves_list", "suggest_cut", "to_newick":
    of_tree(name, lambda f, Z: f(Z))
case("cophenet", "", lambda f: f(tree(900), condensed(900)))
case("cophenetic_correlation", "", lambda f: f(tree(2400), WIDE))
case("optimal_leaf_ordering", "", lambda f: f(tree(900), LONG[:900]))

for metric in "euclidean", "correlation", "cityblock", "jaccard", "mahalanobis":
    case("pdist", metric, lambda f, m=metric: f(WIDE[:900], m))
case("cdist", "", lambda f: f(TALL, TALL[:70], "cosine"))
plain("proximity_matrix", WIDE[:600], "minkowski", p=1.7)
case("squareform", "", lambda f: [square := f(condensed(900)), f(square)])

estimator("AgglomerativeClustering", "", NARROW, Plan.QUERY_KDTREE, n_clusters=9)
estimator("DBSCAN", "tree", LONG, Plan.DBSCAN_KDTREE, Plan.QUERY_KDTREE, eps=0.08)
estimator("DBSCAN", "weights", NARROW, Plan.DBSCAN_KDTREE, weights=NARROW[:, 0] % 1.7, eps=0.6)
estimator("DBSCAN", "one pass", WIDE, Plan.DBSCAN_ONE_PASS, eps=7, forcing=SEARCHES["tiles"])
estimator(
    "DBSCAN",
    "two passes",
    WIDE,
    Plan.DBSCAN_TWO_PASSES,
    Plan.QUERY_TILES,
    weights=WIDE[:, 0] % 1.7,
    eps=36,
    metric="cityblock",
    forcing=NO_TREE,
)
estimator("HDBSCAN", "matrix", WIDE[:900], Plan.PRIM, store_centers="both")
estimator("HDBSCAN", "tree", LONG, Plan.BORUVKA_KDTREE)
estimator("HDBSCAN", "tiles", WIDE, Plan.BORUVKA_TILES, forcing=NO_TREE)
estimator("HDBSCAN", "high rank", NARROW[:3000], Plan.BORUVKA_KDTREE, min_samples=80, forcing=TREE)
estimator("HDBSCAN", "high rank, tiles", WIDE, Plan.BORUVKA_TILES, min_samples=80, forcing=NO_TREE)
for detail, X, count in [
    ("narrow", LONG, 30),
    ("wide", TALL, 200),
    ("float32", TALL.astype(np.float32), 12),
]:
    estimator("KMeans", detail, X, n_clusters=count, max_iter=8, random_state=0)
for plan, X in [
    (Plan.KMEANS_FILTERING, blobs(20_000, 3)),
    (Plan.KMEANS_HAMERLY, blobs(3000, 12)),
    (Plan.KMEANS_ELKAN, blobs(2000, 300)),
]:
    estimator("KMeans", plan.name, X, plan, n_clusters=40, max_iter=8, random_state=0)
estimator("KMeans", "weights", LONG, weights=LONG[:, 0] % 1.7, max_iter=8, random_state=0)
estimator("KMeans", "4,200 centres", LONG[:6000], n_clusters=4200, max_iter=1, random_state=0)
plain("k_means", LONG, 30, max_iter=8, random_state=0)
plain("kmeans_plusplus", TALL, 40, random_state=0)
case("cut_dynamic", "", lambda f: f(fastclust.linkage(WIDE, "average"), WIDE, deep_split=4))
estimator("KMedoids", "", NARROW[:3000], random_state=0)
estimator("HDBSCAN", "weights", NARROW[:3000], weights=NARROW[:3000, 0] % 1.7 + 0.1)
plain("dbscan", NARROW[:3000], 0.6)
case("FeatureAgglomeration", "", lambda f: f(5).fit_transform(WIDE))
case("linkage", "chain", lambda f: f(NARROW, "average", connectivity=sparse.eye(9000, k=1)))
plain("k_distances", NARROW)
plain("suggest_eps", WIDE)

for name in "calinski_harabasz_score", "davies_bouldin_score":
    plain(name, TALL, labels(TALL, 7))
plain("silhouette_score", WIDE, labels(WIDE, 7))
plain("silhouette_samples", WIDE, labels(WIDE, 7), metric="cityblock")
case("silhouette_samples", "in bands", lambda f: in_little_memory(f, WIDE, labels(WIDE, 800)))
for name in "find_outliers", "normalize", "standardize":
    plain(name, TALL)
plain("choose_k", WIDE, range(2, 5))
plain("stability", fastclust.KMeans(5), WIDE, n_resamples=3)
for name in "adjusted_rand_score", "adjusted_mutual_info_score", "normalized_mutual_info_score":
    plain(name, labels(TALL, 70), TALL[:, 0])
plain("segment", pd.DataFrame(NARROW[:3000], columns=["x", "y", "z"]), k=4)


def in_little_memory(function, *arguments):
    with fastclust.config(memory_limit=8 << 20):
        return function(*arguments)


def leaves(result):
    """The bytes of each array or plain value in a result. Of an object, its public attributes."""
    if isinstance(result, pd.DataFrame | pd.Series):
        result = result.to_numpy()
    if isinstance(result, np.ndarray) and result.dtype != object:
        yield result.tobytes()
    elif isinstance(result, np.ndarray | list | tuple):
        for item in result:
            yield from leaves(item)
    elif isinstance(result, dict):
        yield from leaves([value for name, value in result.items() if str(name)[0] != "_"])
    elif dataclasses.is_dataclass(result) or hasattr(result, "predict"):
        yield from leaves(vars(result))
    else:
        yield repr(result).encode()


@pytest.mark.parametrize("name", CASES)
def test_threads_change_no_bit(name, monkeypatch):
    call, plans, constants = CASES[name]
    force(monkeypatch, constants)
    monkeypatch.setattr(parallel, "WORK_PER_THREAD", 1)  # Even a short step gets every thread.
    digests = []
    for threads in 1, 2, 7:
        with fastclust.config(threads=threads), tracing() as trace:
            digests.append([hashlib.sha1(leaf).hexdigest() for leaf in leaves(call())])
        assert set(plans) <= set(trace.plans)
    assert digests[0]
    assert digests[0] == digests[1] == digests[2]


def test_the_cases_cover_every_plan():
    """The test above confirms from a trace that each case takes the plans that it lists."""
    possible = {plan for plan in Plan if HAS_BYTE_SCREEN or plan is not Plan.BYTE_SCREEN}
    assert {plan for case in CASES.values() for plan in case.plans} == possible


def test_the_cases_cover_every_public_call():
    results = {"Cut", "KChoice", "Segmentation", "Stability"}
    no_clustering = {"__version__", "config", "load", "patch", "plot", "save", "show_config"}
    assert set(fastclust.__all__) - NAMES_CALLED == results | no_clustering


def busy_share_of_helpers():
    """The processor time that all the helpers take while this thread sleeps, for each second."""
    helpers = [thread for thread in threading.enumerate() if thread.name == "fastclust"]
    clocks = [time.pthread_getcpuclockid(helper.ident) for helper in helpers]
    assert clocks
    before = sum(map(time.clock_gettime, clocks))
    time.sleep(0.25)
    return (sum(map(time.clock_gettime, clocks)) - before) / 0.25


@linux_only
def test_idle_helpers_sleep():
    """A helper that spun would take a whole processor. Other load can only lower the shares."""
    shares = []

    def block_once(stage, fraction):
        if stage == "merging" and not shares:  # No loop is open at the start of a stage.
            shares.append(busy_share_of_helpers())

    with fastclust.config(threads=3, progress=block_once):
        fastclust.linkage(noise(1000, 200), "average")
    (within_the_call,) = shares
    assert within_the_call < 0.2
    assert busy_share_of_helpers() < 0.2


@linux_only
@pytest.mark.parametrize("allowed", [1, 2])
def test_a_call_uses_no_more_threads_than_processors(allowed):
    if machine.processors() < allowed:
        pytest.skip("there are too few processors")
    script = f"""
        import os, threading
        import numpy as np
        import fastclust

        os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[:allowed]})
        with fastclust.config(threads=256):
            fastclust.linkage(np.random.default_rng(0).normal(size=(2000, 20)), "ward")
        print(threading.active_count())
    """
    assert int(output_of(script)) == allowed

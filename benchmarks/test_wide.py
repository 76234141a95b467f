"""Real embeddings and images, which make_data.py builds.

Peers cannot finish most of these, so the unit is a pass: the time that NumPy's float32 matrix
product would need for n² / 2 pairs of rows. The targets in passes and megabytes are upper limits.
"""

from functools import partial

import fastcluster
import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet
from sklearn import cluster
from superkmeans import SuperKMeans

import fastclust
from tests.oracles import METHODS

from .checks import CHUNK_ROWS, check_dbscan, check_hdbscan, check_tree, distances, sample
from .conftest import measure
from .data import load

BLOCK_ROWS = 8192  # A product of this many rows by as many others runs at the full speed of BLAS.
INPUT_COPIES, ROW_BYTES = 2.5, 5000  # Added memory may reach the greater of these two allowances.
TREE_ROWS = 12_000  # The distances that fastcluster stores for this many rows take 576 MB.
TREE_PARTS = 100  # Cophenetic distances are compared in this many parts, to keep temporaries small.
ITERATIONS = 20  # The same as in test_kmeans.py, so that the figures can be compared.
SAME_START, OWN_START = 0.001, 0.005  # Inertia may exceed the peer's by these shares.
each_kmeans_case = pytest.mark.parametrize(("name", "k"), [("wordnet", 1024), ("fashion", 256)])


def one_pass(X):
    # These are two arrays, because NumPy does half the work for a product of one with itself.
    left, right = (X[:BLOCK_ROWS].astype(np.float32) for _ in range(2))
    out = np.empty((len(left), len(right)), np.float32)
    return measure(partial(np.matmul, left, right.T, out=out)).seconds * len(X) ** 2 / 2 / out.size


def target(passes, X=None):
    """The limit on time; and, if `X` is given, that on added memory."""
    if X is None:
        return f"{passes} passes"
    return f"{passes} passes; {max(INPUT_COPIES * X.nbytes, ROW_BYTES * len(X)) / 1e6:,.0f} MB"


@pytest.mark.parametrize(
    ("name", "method", "metric", "passes"),
    [
        ("wordnet", "ward", "euclidean", 0.35),
        ("wordnet", "average", "cosine", 0.35),
        ("wordnet", "complete", "cosine", 1),
        ("wordnet", "average", "euclidean", 3),
        ("wordnet", "centroid", "euclidean", 0.7),
        ("wordnet", "median", "euclidean", 0.7),
        ("fashion", "ward", "euclidean", 0.2),
        ("fashion", "average", "euclidean", 0.8),
        ("fashion", "complete", "euclidean", 0.8),
        ("tokens", "ward", "euclidean", 0.2),
    ],
)
def test_wide_linkage(compare, name, method, metric, passes):
    X = load(name)
    limits_memory = method == "ward" or (method, metric) == ("average", "cosine")
    compare(
        f"{method}, {metric}, {name}",
        partial(fastclust.linkage, X, method, metric),
        {},
        lambda ours, _: check_tree(ours, X, method, metric),
        target(passes, X if limits_memory else None),
        pass_seconds=one_pass(X),
    )


@pytest.mark.parametrize(
    ("name", "sizes", "metric", "passes"),
    [("wordnet", (20, 5), "cosine", 0.35), ("fashion", (50, 10), "euclidean", 0.2)],
    ids=["wordnet", "fashion"],
)
def test_wide_hdbscan(compare, name, sizes, metric, passes):
    X = load(name)
    compare(
        f"HDBSCAN{sizes}, {metric}, {name}",
        lambda: fastclust.HDBSCAN(*sizes, metric=metric).fit(X),
        {},
        lambda ours, _: check_hdbscan(ours, X),
        target(passes, X),
        pass_seconds=one_pass(X),
    )


@pytest.mark.parametrize(("name", "eps", "passes"), [("wordnet", 0.25, 0.25)], ids=["wordnet"])
def test_wide_dbscan(compare, name, eps, passes):
    X = load(name)
    compare(
        f"DBSCAN({eps}), cosine, {name}",
        lambda: fastclust.DBSCAN(eps, metric="cosine").fit(X),
        {},
        lambda ours, _: check_dbscan(ours, X),
        target(passes),
        pass_seconds=one_pass(X),
    )


def inertia_within(share, X):
    """Both inertias are computed again from the centres, since a peer may sum in float32."""

    def inertia(centres):
        chunks = (X[first : first + CHUNK_ROWS] for first in range(0, len(X), CHUNK_ROWS))
        return sum((distances(c, centres, "euclidean").min(axis=1) ** 2).sum() for c in chunks)

    def check(ours, theirs):
        np.testing.assert_allclose(ours.inertia_, inertia(ours.cluster_centers_), rtol=1e-5)
        assert ours.inertia_ <= inertia(theirs) * (1 + share)

    return check


def by_scikit_learn(X, k, **options):
    return cluster.KMeans(k, **options).fit(X).cluster_centers_


def by_superkmeans(X, k, *, max_iter, **_):
    """It takes no centres, so it starts from random rows of its own, as ours are."""
    model = SuperKMeans(
        k,
        X.shape[1],
        hierarchical=False,
        quantizer="f32",
        iters=max_iter,
        sampling_fraction=1.0,
        max_points_per_cluster=len(X),
        early_termination=False,
    )
    return model.train(X)


@each_kmeans_case
@pytest.mark.parametrize(
    ("peer", "fit", "share", "ratio"),
    [
        ("scikit-learn", by_scikit_learn, SAME_START, "4x"),
        ("SuperKMeans", by_superkmeans, OWN_START, "2.5x"),
    ],
    ids=["sklearn", "superkmeans"],
)
def test_wide_kmeans_iterations(compare, name, k, peer, fit, share, ratio):
    X = load(name)
    floats = X.astype(np.float32, copy=False)
    options = {"init": floats[sample(X, k)], "max_iter": ITERATIONS, "tol": 0}
    ours = partial(fastclust.KMeans(k, **options).fit, X)
    peers = {peer: partial(fit, floats, k, **options)}
    compare(f"{ITERATIONS} iterations, {name}, k={k}", ours, peers, inertia_within(share, X), ratio)


@each_kmeans_case
def test_wide_kmeans_default(compare, name, k):
    X = load(name)
    ours = partial(fastclust.KMeans(k, random_state=0).fit, X)
    peers = {"scikit-learn": partial(by_scikit_learn, X.astype(np.float32), k, random_state=0)}
    compare(f"default `fit`, {name}, k={k}", ours, peers, inertia_within(OWN_START, X), "4x")


def same_tree(ours, theirs):
    """Cophenetic distances fix a tree, but not the order of merges at one height."""
    parts = (np.array_split(cophenet(Z), TREE_PARTS) for Z in (ours, theirs))
    for mine, expected in zip(*parts, strict=True):
        np.testing.assert_allclose(mine, expected, rtol=1e-9, atol=1e-14)


@pytest.mark.parametrize(
    ("name", "method", "metric"),
    [
        *[(name, method, "euclidean") for name in ("wordnet", "fashion") for method in METHODS],
        *[("wordnet", method, "cosine") for method in ("average", "complete")],
    ],
)
@pytest.mark.extended
def test_wide_whole_tree(compare, name, method, metric):
    X = load(name)
    X = X[sample(X, TREE_ROWS)]
    peers = {"fastcluster": partial(fastcluster.linkage, X.astype(float), method, metric)}
    ours = partial(fastclust.linkage, X, method, metric)
    compare(f"{method}, {metric}, {len(X):,} rows of {name}", ours, peers, same_tree)

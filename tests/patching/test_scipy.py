"""Under the patch, SciPy's and fastcluster's functions give the same results and errors."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial import distance

import fastclust

from ..datasets import noise
from ..oracles import METHODS
from .compare import is_passed_on, is_taken

X = noise(80, 5)
Y = distance.pdist(X)
Z = hierarchy.ward(X)
R = hierarchy.inconsistent(Z)
TIED = hierarchy.single(np.arange(9.0)[:, None])
SQUARE = distance.squareform(distance.pdist(noise(120, 2)))
ZEROS = np.vstack([X > 0, np.zeros((2, 5), bool)])


def call(name, *args, **kwargs):
    """The function is looked up when the call is made, as it is in a program."""
    module = hierarchy if hasattr(hierarchy, name) else distance
    return pytest.param(lambda: getattr(module, name)(*args, **kwargs), id=name)


@pytest.mark.parametrize(
    "run",
    [
        *(call(method, y) for method in METHODS for y in (X, Y)),
        call("linkage", pd.DataFrame(X), method="average", metric="cosine"),
        call("linkage", X.astype(np.float32), "complete", "CityBlock"),
        call("linkage", [[1], [5], [7]], optimal_ordering=False),
        call("fcluster", Z, 1.1),
        call("fcluster", Z, t=4, criterion="maxclust"),
        call("fcluster", Z, 0.9, R=R),
        call("fcluster", Z, 3, "monocrit", monocrit=Z[:, 2].copy()),
        call("fclusterdata", X, 3, "maxclust", method="ward"),
        call("cut_tree", Z),
        call("cut_tree", Z, [7, 2]),
        call("cut_tree", TIED, height=2),
        call("cophenet", Z),
        call("cophenet", Z, Y),
        call("inconsistent", Z, 4),
        *(call("pdist", X, name) for name in ("euclidean", "correlation", "mahalanobis", "cheb")),
        call("pdist", X, "minkowski", p=3, w=X[0] ** 2),
        call("pdist", X > 0, "yule"),
        call("cdist", X, X[:50].tolist(), metric="canberra"),
        call("squareform", SQUARE),
        call("squareform", np.arange(11175)),
    ],
)
def test_calls_that_are_taken_over(run):
    assert is_taken(run)


@pytest.mark.parametrize(
    "run",
    [
        call("linkage"),
        call("linkage", X, sample_weight=np.ones(80)),
        call("linkage", X, "best"),
        call("linkage", X[:1]),
        call("linkage", []),
        call("linkage", [1, np.inf, 2]),
        call("linkage", [1, -1e-12, 2]),
        call("linkage", X * 1e200),
        call("linkage", X * np.nan),
        call("linkage", SQUARE),
        call("linkage", np.ma.masked_less(X, 0)),
        *(call("linkage", X, "ward", name) for name in ("cosine", "l2", "Euclidean")),
        *(call("linkage", X, metric=name) for name in ("manhattan", "precomputed", None)),
        call("linkage", X[:9], metric=lambda u, v: abs(u - v).max()),
        call("fcluster", Z, 2.5, "maxclust"),
        call("fcluster", Z, 1, R=-R),
        call("fclusterdata", Y, 1),
        call("cut_tree", TIED, 4),
        call("cut_tree", Z, [2, 80]),
        call("cut_tree", Z, 0),
        call("cut_tree", Z.astype(int), 2),
        call("cut_tree", hierarchy.median(X), 9),
        call("cophenet", Z, distance.squareform(Y)),
        call("inconsistent", np.empty((0, 4))),
        call("dendrogram", Z, labels="ab", no_plot=True),
        call("dendrogram", Z, labels=pd.Series(range(80)), no_plot=True),
        call("pdist", X[:3]),
        call("pdist", X, "dice"),
        *(call("pdist", ZEROS, name) for name in ("braycurtis", "cosine", "dice")),
        call("cdist", X, X[:, :3]),
        call("squareform", SQUARE + 1),
    ],
)
def test_calls_that_are_passed_on(run):
    assert is_passed_on(run)


def test_the_layout_of_a_dendrogram():
    def layout():
        return hierarchy.dendrogram(Z, no_plot=True, color_threshold=-np.inf)

    expected = layout()
    with fastclust.patch() as patched:
        assert layout() == expected
        hierarchy.set_link_color_palette(["r"])
        assert "r" in hierarchy.dendrogram(Z, no_plot=True)["color_list"]
        hierarchy.set_link_color_palette(None)
    assert patched.taken == patched.passed == {"scipy.cluster.hierarchy.dendrogram": 1}


def test_the_ordering_is_at_least_as_good():
    def length():
        leaves = hierarchy.leaves_list(hierarchy.optimal_leaf_ordering(Z, X))
        return np.linalg.norm(np.diff(X[leaves], axis=0), axis=1).sum()

    expected = length()
    with fastclust.patch() as patched:
        assert length() <= expected + 1e-9
    assert patched.taken


def test_fastcluster():
    fastcluster = pytest.importorskip("fastcluster")

    def run(name, *args):
        return getattr(fastcluster, name)(*args)

    for method in "single", "ward", "centroid", "median":
        assert is_taken(partial(run, "linkage_vector", X, method))
    assert is_taken(partial(run, "linkage", Y, "average"))
    assert is_passed_on(partial(run, "linkage", X, "ward", "cosine"))
    assert is_passed_on(partial(run, "linkage_vector", X, "average"))

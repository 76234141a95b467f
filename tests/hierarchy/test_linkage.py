"""`linkage` as users call it: ties, published results, kinds of input, and refusals."""

import gzip
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn.datasets import load_iris

import fastclust

from ..datasets import MARKS, noise, path, wholesale
from ..marks import scipy_rounds_alike
from ..oracles import GEOMETRIC, METHODS, assert_same_tree, same_partition

CHAINED = ["single", "complete", "average", "weighted", "ward"]
R_NAMES = {"ward.D2": "ward", "ward2": "ward", "mcquitty": "weighted"}


def test_the_students():
    Z = fastclust.linkage(MARKS, "complete")
    assert Z[:, 2].tolist() == [3, 7, 13, 28]
    assert same_partition(fastclust.fcluster(Z, 2, "maxclust"), [0, 0, 1, 0, 1])


def test_the_wholesale_customers():
    Z = fastclust.linkage(wholesale(), "ward")
    assert_allclose(Z[:-4:-1, 2], [12.123817, 5.026551, 4.103333], atol=5e-7)
    assert sorted(np.bincount(fastclust.fcluster(Z, 6, "distance"))[1:]) == [183, 257]


@pytest.mark.kernels
@scipy_rounds_alike
@pytest.mark.parametrize("method", CHAINED)
@pytest.mark.parametrize(
    "X", [load_iris().data, noise(1000, 2).round(1), noise(400, 32).round(1), noise(300, 3).round()]
)
def test_small_inputs_break_ties_as_scipy_does(method, X):
    assert_array_equal(fastclust.linkage(X, method), hierarchy.linkage(X, method))
    blocks = distance.pdist(X, "cityblock")
    expected = hierarchy.linkage(blocks, method)
    assert_array_equal(fastclust.linkage(blocks, method), expected)
    if method != "ward":
        assert_array_equal(fastclust.linkage(X, method, "cityblock"), expected)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("method", ["single", "ward"])
def test_one_tie_among_many_points_falls_as_in_scipy(method, seed):
    rng = np.random.default_rng(seed)
    tied = [[[50, 0], [51, 0], [52, 0]], [[50, 0], [51, 0], [60, 0], [61, 0]]][seed % 2]
    X = rng.permutation(np.vstack([noise(500, 2), tied]))
    assert_same_tree(fastclust.linkage(X, method), hierarchy.linkage(X, method))


def children_from_r(merge):
    merge = np.reshape(merge, (-1, 2))
    return np.sort(np.where(merge < 0, -merge - 1, merge + len(merge)), axis=1)


@pytest.mark.parametrize(
    "name", ["single", "complete", "average", "mcquitty", "ward.D2", "centroid", "median"]
)
def test_r_on_agriculture(name):
    reference = json.loads(path("r_reference.json").read_text())["agriculture"]
    Z = fastclust.linkage(reference["X"], R_NAMES.get(name, name))
    assert_array_equal(Z[:, :2], children_from_r(reference[f"hclust_{name}"]["merge"]))
    assert_allclose(Z[:, 2], reference[f"hclust_{name}"]["height"], rtol=1e-10)


def test_r_on_distances_that_are_not_metric():
    cases = json.loads(gzip.decompress(path("clustering_jl_hclust.json.gz").read_bytes()))
    assert len(cases) == 298
    for case in cases:
        y, method = np.array(case["condensed_dist"]), R_NAMES.get(case["method"], case["method"])
        if method in ("ward.D", "ward1", "ward_presquared"):  # takes and gives squares
            heights = fastclust.linkage(np.sqrt(y), "ward")[:, 2] ** 2
        else:
            heights = fastclust.linkage(y, method)[:, 2]
        assert_allclose(heights, case["height"], rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [30, 1200])
def test_matrices_are_read_in_place_whatever_their_layout(method, count, tmp_path):
    condensed = distance.pdist(noise(count, 3))
    square, expected = distance.squareform(condensed), hierarchy.linkage(condensed, method)
    np.save(tmp_path / "square.npy", square)
    for y in [
        condensed,
        condensed.repeat(2)[::2],
        condensed[::-1].copy()[::-1],
        np.asfortranarray(square),
        square.repeat(2, axis=1)[:, ::2],
        np.load(tmp_path / "square.npy", mmap_mode="r"),
    ]:
        before = y.copy()
        assert_same_tree(fastclust.linkage(y, method, "precomputed"), expected)
        assert_array_equal(y, before)


def test_rounding_in_a_precomputed_matrix_is_forgiven():
    square = np.array([[1e-9, -1e-17, 5], [0, 0, 4], [5 + 1e-15, 4, 0]])
    assert fastclust.linkage(square, "single", "precomputed")[:, 2].tolist() == [0, 4]


def test_a_callable_metric():
    X = noise(20, 3)
    Z = fastclust.linkage(X, "average", lambda u, v: np.abs(u - v).sum())
    assert_same_tree(Z, hierarchy.linkage(X, "average", "cityblock"))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e200, 1e-200])
@pytest.mark.parametrize("X", [np.array([[0.0], [1], [3]]), noise(1100, 2), noise(1100, 40)])
def test_extreme_magnitudes(method, scale, X):
    expected = fastclust.linkage(X, method) * [1, 1, scale, 1]
    assert_same_tree(fastclust.linkage(X * scale, method), expected)
    assert_same_tree(fastclust.linkage(distance.pdist(X) * scale, method), expected)


@pytest.mark.parametrize("y", [[[1, 2]], []])
def test_one_observation(y):
    assert fastclust.linkage(y, "ward").shape == (0, 4)


def test_a_matrix_is_not_taken_for_points():
    square = fastclust.proximity_matrix([[0], [1], [5]])
    with pytest.raises(ValueError, match=r"metric='precomputed'.*name a metric"):
        fastclust.linkage(square)
    assert fastclust.linkage(square, metric="precomputed")[:, 2].tolist() == [1, 4]
    assert_same_tree(
        fastclust.linkage(square, metric="euclidean"), hierarchy.linkage(distance.pdist(square))
    )


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([10, 7, 28, 20, 35], {}, r"5 values.*shape \(n, 1\)"),
        ([[0, 0], [1, 1], [2, np.nan]], {}, "y has NaN at row 2, column 1"),
        ([1, np.inf, 2], {"method": "ward"}, "inf at position 1"),
        ([1, -3, 2], {}, "negative distance -3.0 at position 1"),
        ([[0, 0], [1, 2], [3, 1]], {"metric": "cosine"}, "row 0 of y is all zeros"),
        ([-500, 2, 1e9], {}, "negative distance"),
        ([[0, 1, 1e9], [9, 0, 1e9], [1e9, 1e9, 0]], {"metric": "precomputed"}, "not symmetric"),
        ([[0, 1], [2, 0]], {"metric": "precomputed"}, "not symmetric"),
        ([[1, 0.5], [0.5, 1]], {"metric": "precomputed"}, "similarities"),
        (MARKS, {"metric": "precomputed"}, "square or condensed"),
        (np.empty((0, 2)), {}, "no rows"),
        (np.empty((2, 2, 2)), {}, "2-D"),
        (MARKS, {"method": "wart"}, "method must be one of"),
        *[(MARKS, {"method": m, "metric": "cosine"}, "needs metric='euclid") for m in GEOMETRIC],
        (MARKS, {"sample_weight": [1, 1]}, "each of the 5 rows"),
        (MARKS, {"sample_weight": [1, 1, 0, 1, 1]}, "above zero, but is 0.0 for row 2"),
        (MARKS, {"sample_weight": [1, 1, 1e200, 1, 1]}, "must lie between"),
    ],
)
def test_bad_input_is_named(y, options, message):
    with pytest.raises(ValueError, match=message):
        fastclust.linkage(y, **options)

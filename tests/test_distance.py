import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import distance

import fastclust

from .datasets import HARD, MARKS, noise, suited_to
from .marks import scipy_rounds_alike
from .oracles import METRICS, square_distances

pytestmark = pytest.mark.kernels
UNWEIGHTED = ["haversine", "mahalanobis", "seuclidean"]


def assert_close(ours, theirs, metric="euclidean"):
    atol = 1e-14 if metric in ("cosine", "correlation") else 0
    assert_allclose(ours, theirs, rtol=1e-10, atol=atol)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("shape", [(7, 3), (300, 5), (131, 33), (330, 300)])
def test_every_metric_in_every_form(metric, shape):
    if metric == "mahalanobis":
        shape = (shape[0], min(shape[1], 40))
    X = suited_to(metric, *shape)
    expected = square_distances(X, metric)
    square = fastclust.proximity_matrix(X, metric)
    assert_close(square, expected, metric)
    assert_array_equal(square, square.T)
    assert not square.diagonal().any()
    assert_close(fastclust.pdist(X, metric), expected[np.triu_indices(len(X), 1)], metric)
    assert_close(fastclust.cdist(X[:5], X[5:], metric), expected[:5, 5:], metric)
    assert_close(fastclust.cdist(X[:-1], X[-1:], metric), expected[:-1, -1:], metric)


@pytest.mark.parametrize("metric", [metric for metric in METRICS if metric not in UNWEIGHTED])
def test_column_weights(metric):
    X, w = suited_to(metric, 40, 12), np.arange(12) / 3
    assert_close(fastclust.pdist(X, metric, w=w), distance.pdist(X, metric, w=w), metric)


@pytest.mark.parametrize("p", [0.3, 1, 1.5, 2, 3, 7, 40.5, np.inf])
def test_minkowski(p):
    X = noise(50, 6).round(1)
    X[1] = X[0]
    assert_allclose(
        fastclust.pdist(X, "minkowski", p=p), distance.pdist(X, "minkowski", p=p), 1e-12
    )


def test_minkowski_neither_overflows_nor_vanishes():
    assert_allclose(fastclust.pdist([[0], [1e-9], [1e9]], "minkowski", p=200), [1e-9, 1e9, 1e9])


def test_given_variances_and_inverse_covariance():
    X, root = noise(30, 4), noise(2, 4, seed=1)
    for metric, options in [
        ("seuclidean", {"V": [1, 2, 3, 4]}),
        ("mahalanobis", {"VI": root.T @ root + np.eye(4)}),
        ("mahalanobis", {"VI": root.T @ root}),
    ]:
        assert_close(fastclust.pdist(X, metric, **options), distance.pdist(X, metric, **options))


@pytest.mark.parametrize(
    "metric", [pytest.param("euclidean", marks=scipy_rounds_alike), "cityblock"]
)
@pytest.mark.parametrize("width", [1, 4, 32])
def test_up_to_32_columns_the_bits_are_scipys(metric, width):
    X = noise(100, width).round(1)
    assert_array_equal(fastclust.pdist(X, metric), distance.pdist(X, metric))


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("count", [40, 300])
def test_the_product_form_keeps_its_digits(kind, count):
    X = HARD[kind](count, 70)
    assert_close(fastclust.pdist(X), distance.pdist(X))


@pytest.mark.parametrize("metric", UNWEIGHTED)
def test_close_pairs_keep_their_digits_in_an_embedding(metric):
    X = suited_to(metric, 40, 2)
    X[20:] = X[:20] + 1e-11 * noise(20, 2)
    assert_close(fastclust.proximity_matrix(X, metric), square_distances(X, metric))


def test_haversine_over_the_whole_range():
    angles = np.linspace(0, 3.1, 500)
    along_equator = np.column_stack([np.zeros(500), angles])
    assert_allclose(fastclust.cdist([[0, 0]], along_equator, "haversine")[0], angles, rtol=1e-13)


def test_a_callable_gets_rows_and_options():
    def differing(u, v, scale):
        return scale * (u != v).sum()

    words = [["a", "b"], ["a", "c"], ["d", "c"]]
    assert fastclust.pdist(words, differing, scale=2).tolist() == [2, 4, 2]
    assert fastclust.cdist(words[:1], words, differing, scale=1).tolist() == [[0, 1, 2]]
    assert fastclust.proximity_matrix(words, differing, scale=1)[2].tolist() == [2, 1, 0]


def test_a_callable_cannot_change_the_input():
    with pytest.raises(ValueError, match="read-only"):
        fastclust.pdist(noise(3, 2), np.copyto)


def test_the_students():
    assert fastclust.proximity_matrix(MARKS)[0, 1] == 3
    assert fastclust.pdist(MARKS, "manhattan")[0] == 3


def test_every_kind_of_table(tmp_path):
    X = np.random.default_rng(0).integers(2, size=(20, 6))
    np.save(tmp_path / "X.npy", X.astype(float))
    unaligned = np.frombuffer(b"\0" + X.astype(float).tobytes(), offset=1).reshape(X.shape)
    for table in [
        X,
        X.tolist(),
        X.astype(bool),
        X.astype(np.float32),
        X.astype(">f8"),
        np.asfortranarray(X, float),
        X.astype(float).repeat(2, axis=1)[:, ::2],
        pd.DataFrame(X).astype({0: bool, 1: "Int64"}),
        np.load(tmp_path / "X.npy", mmap_mode="r"),
        unaligned,
    ]:
        assert_array_equal(fastclust.pdist(table), distance.pdist(X))


def test_no_pairs():
    assert fastclust.pdist([[1, 2]]).shape == (0,)
    assert fastclust.cdist(np.empty((0, 2)), [[1, 2]]).shape == (0, 1)
    assert fastclust.proximity_matrix([[1, 2]]).tolist() == [[0]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_large_offset(dtype):
    X = np.array([[0], [1], [6], [7]], dtype)
    offset = dtype(1e5 if dtype is np.float32 else 1.7e9)
    assert_array_equal(fastclust.pdist(X + offset), [1, 6, 7, 5, 6, 1])


@pytest.mark.parametrize("scale", [1e200, 1e-200, 1e307, 1e-310])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev"])
def test_extreme_magnitudes(scale, metric):
    assert_allclose(fastclust.pdist(np.array([[0], [1], [3]]) * scale, metric) / scale, [1, 3, 2])


def test_extreme_rows_have_a_direction():
    assert_allclose(fastclust.pdist([[1e300, 0], [0, 1e-300], [1, 0]], "cosine"), [1, 0, 1])


def test_tiny_values_beside_ordinary_ones_are_harmless():
    assert fastclust.pdist([[1e-300, 3], [4, 1e-290]]) == 5


def test_out_is_filled():
    out = np.empty(10)
    assert fastclust.pdist(MARKS, out=out) is out
    assert_array_equal(out, distance.pdist(MARKS))


@pytest.mark.parametrize(
    ("X", "metric", "options", "message"),
    [
        ([[0, 0], [1, 1], [2, np.nan]], "euclidean", {}, "X has NaN at row 2, column 1"),
        ([[0, -np.inf], [1, 1]], "cityblock", {}, "-inf at row 0, column 1"),
        ([[0, 0], [1, 2], [3, 1]], "cosine", {}, "row 0 of X is all zeros"),
        ([[1, 2, 3], [0.1, 0.1, 0.1]], "correlation", {}, "row 1 of X is constant"),
        ([[1, 2], [1, 3]], "seuclidean", {}, "column 0 of X is constant"),
        ([[1, 2], [2, 4], [4, 8]], "mahalanobis", {}, "linearly dependent"),
        ([[1, 2], [2, 3]], "mahalanobis", {}, "at least 3 rows"),
        ([[1, 2], [2, 3]], "mahalanobis", {"VI": [[1, 0], [0, -1]]}, "positive semidefinite"),
        ([[1, -2], [3, 3], [-1, 2]], "braycurtis", {}, "row 0 of X and row 2 of X add up to zero"),
        ([[0, 0], [48.8, 2.3]], "haversine", {}, "row 1 of X has a latitude beyond"),
        ([[0], [1]], "haversine", {}, "two columns"),
        ([[0], [1]], "minkowski", {"p": 0}, "p must be greater than 0"),
        ([[0], [1]], "euclidean", {"w": [-1]}, "w must be finite and not negative"),
        ([[0], [1]], "euklid", {}, "metric must be one of"),
        ([[0], [1e200]], "sqeuclidean", {}, "overflow"),
        ([[0], [1e-200]], "sqeuclidean", {}, "underflow"),
        ([[0], [1e-200], [1e200]], "euclidean", {}, "rows 0 and 1 of X differ by too little"),
        ([[0, 1], [2]], "euclidean", {}, "rectangular"),
        ([[0, 1], [2, "two"]], "euclidean", {}, "'two' at row 1, column 1"),
        ([[1j], [2]], "euclidean", {}, "real numbers"),
        ([1, 2, 3], "euclidean", {}, r"shape \(n, 1\)"),
        (np.ma.masked_equal([[1], [2]], 2), "euclidean", {}, "masked value at row 1"),
        ([[0], [1]], "euclidean", {"out": np.empty(2)}, "out must have shape"),
        ([[0], [1]], "euclidean", {"out": np.empty(1, np.float32)}, "float64"),
    ],
)
def test_bad_input_is_named(X, metric, options, message):
    with pytest.raises(ValueError, match=message):
        fastclust.pdist(X, metric, **options)


def test_other_refusals():
    with pytest.raises(TypeError, match="no argument 'p'"):
        fastclust.pdist(MARKS, "cosine", p=3)
    with pytest.raises(TypeError, match="sparse"):
        fastclust.pdist(sparse.eye(3), lambda x, y: 0)
    with pytest.raises(ValueError, match="XA has 1 columns, but XB has 2"):
        fastclust.cdist(MARKS, [[1, 2]])
    with pytest.raises(ValueError, match="row 1 of XB is all zeros"):
        fastclust.cdist(MARKS, [[1], [0]], "cosine")


def test_a_result_too_large_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"needs 16,000\.0 GB"):
        fastclust.pdist(np.zeros((2_000_000, 1)))


@pytest.mark.parametrize("count", [1, 2, 5, 300])
@pytest.mark.parametrize("dtype", [bool, np.int32, np.float32, np.float64])
def test_squareform(count, dtype):
    condensed = distance.pdist(10 * noise(count, 2)).astype(dtype)
    square = fastclust.squareform(condensed)
    assert_array_equal(square, distance.squareform(condensed), strict=True)
    assert_array_equal(fastclust.squareform(square), condensed, strict=True)


def test_squareform_checks():
    with pytest.raises(ValueError, match="row 0, column 1 differs"):
        fastclust.squareform([[0, 1], [2, 0]])
    with pytest.raises(ValueError, match="zero diagonal"):
        fastclust.squareform([[0, 1], [1, 5]])
    with pytest.raises(ValueError, match="force"):
        fastclust.squareform([1, 2, 3], force="tovector")
    assert fastclust.squareform([[9, 1], [2, 9]], checks=False) == [1]


@pytest.mark.parametrize("width", [3, 100])
def test_thread_count_never_changes_a_bit(width):
    results = set()
    for threads in 1, 2, 7:
        with fastclust.config(threads=threads):
            results.add(fastclust.proximity_matrix(noise(1500, width)).tobytes())
    assert len(results) == 1


def test_an_unknown_option_is_refused_even_with_nothing_to_measure():
    with pytest.raises(TypeError, match="euclidean distance takes no argument 'p'"):
        fastclust.pdist([[1, 2]], p=3)

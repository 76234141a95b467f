"""Reading sparse input, and the distances between its rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import cosine_distances

import fastclust
from fastclust import cdist, pdist

from .cases import KINDS, METRICS, square, table, untidy


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("kind", KINDS)
def test_distances(kind, metric):
    X = table(kind)
    S, expected = sparse.csr_array(X), square(X, metric)
    close = {"rtol": 1e-10, "atol": 1e-20}
    assert_allclose(squareform(pdist(S, metric)), expected, **close)
    assert_allclose(fastclust.proximity_matrix(S, metric), expected, **close)
    for A, B in (S[:40], S[40:]), (X[:40], S[40:]), (S[:40], X[40:]):
        assert_allclose(cdist(A, B, metric), expected[:40, 40:], **close)


def test_several_tiles_agree_with_scikit_learn_on_any_threads():
    S = sparse.csr_array(table("text", 700))
    with fastclust.config(threads=1):
        alone = fastclust.proximity_matrix(S, "cosine")
    assert_allclose(alone, cosine_distances(S), atol=1e-14)
    assert_array_equal(alone, alone.T)
    with fastclust.config(threads=3):
        assert_array_equal(pdist(S, "cosine"), squareform(alone))


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("container", ["array", "matrix"])
@pytest.mark.parametrize("form", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_every_format(form, container):
    X = table("signed", 30)
    given = getattr(sparse, f"{form}_{container}")(X)
    assert_array_equal(pdist(given), pdist(sparse.csr_array(X)))


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint64, np.float32, np.longdouble])
def test_every_type(dtype):
    X = (60 * table("counts", 30)).astype(dtype)
    assert_allclose(pdist(sparse.csr_array(X)), pdist(X.astype(float)))


@pytest.mark.parametrize("metric", ["cosine", "cityblock", "jaccard"])
def test_untidy_entries_are_read_and_left_as_they_are(metric):
    X = table("text", 30)
    given = untidy(X)
    assert_array_equal(pdist(given, metric), pdist(sparse.csr_array(X), metric))
    for name in "data", "indices", "indptr":
        assert_array_equal(getattr(given, name), getattr(untidy(X), name))


@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_the_width_takes_no_memory(method, each_plan):
    narrow = sparse.csr_array(table("text"))
    wide = sparse.csr_array((narrow.data, narrow.indices * np.int64(2**40), narrow.indptr))
    trees = (fastclust.linkage(S, method, "cosine") for S in (narrow, wide))
    assert_array_equal(*trees)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize(("metric", "degree"), [("euclidean", 1), ("cityblock", 1), ("cosine", 0)])
def test_extreme_scales(metric, degree, scale):
    S = sparse.csr_array(table("signed", 30))
    assert_allclose(
        pdist(S * scale, metric), pdist(S, metric) * scale**degree, atol=1e-30 * scale**degree
    )


def test_tables_without_entries_or_rows():
    assert pdist(sparse.csr_array((3, 4)), "cosine").tolist() == [1, 1, 1]
    assert pdist(sparse.csr_array((3, 4))).tolist() == [0, 0, 0]
    assert cdist(sparse.csr_array((0, 4)), sparse.eye_array(4)).shape == (0, 4)


def test_minkowski_and_normalize():
    X = table("signed", 30).astype(np.float32)
    S = sparse.coo_array(X)
    assert_allclose(pdist(S, "minkowski", p=1), pdist(X, "cityblock"))
    units = fastclust.normalize(S)
    assert units.dtype == np.float32
    assert_allclose(units.toarray(), fastclust.normalize(X), rtol=1e-6)


SMALL = sparse.csr_array([[1.0, 0, 0], [0, 0, 2]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pdist(SMALL, "correlation"), "needs dense data. Sparse rows take cityblock, cos"),
        (lambda: pdist(SMALL, "minkowski", p=3), "minkowski with p=1 or p=2"),
        (lambda: pdist(SMALL, w=[1, 2, 3]), "scale their columns"),
        (lambda: pdist(SMALL * 1j), "X must hold real numbers"),
        (lambda: pdist(sparse.coo_array([1, 0, 2])), "X must be a 2-D array"),
        (lambda: pdist(sparse.csr_array([[0, 1], [0, np.inf]])), "inf at row 1, column 1"),
        (lambda: pdist(sparse.csr_array(([1], [7], [0, 1, 1]), (2, 3))), "must be < 3"),
        (lambda: cdist(SMALL, SMALL[:, :2]), "XA has 3 columns, but XB has 2"),
        (lambda: fastclust.linkage(sparse.csr_array([[0, 1], [1, 0]])), "looks like a square"),
        (lambda: fastclust.linkage(SMALL, "centroid", representative="max"), "dense observations"),
        (lambda: fastclust.HDBSCAN(2, store_centers="both").fit(SMALL), "needs dense rows"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("function", ["standardize", "find_outliers", "squareform", "segment"])
def test_functions_for_dense_data_say_so(function):
    with pytest.raises(TypeError, match="is sparse"):
        getattr(fastclust, function)(SMALL)


@pytest.mark.parametrize(
    ("form", "field", "damage"),
    [
        *[(form, "indices", lambda a: a + 2**30) for form in ("csr", "csc", "bsr")],
        *[(form, "indptr", lambda a: a[:2]) for form in ("csr", "csc", "bsr")],
        *[(form, "indptr", lambda a: np.r_[a[:-1], 0]) for form in ("csr", "csc", "bsr")],
        *[(form, "data", lambda a: a[:2]) for form in ("csc", "bsr", "coo", "dia", "lil")],
        ("coo", "row", lambda a: a - 2**30),
        ("dia", "offsets", lambda a: a[:2]),
        ("lil", "data", lambda a: a * 1000),
    ],
)
@pytest.mark.parametrize("metric", ["cosine", "precomputed"])
def test_damaged_arrays_are_refused_before_scipy_converts_them(form, field, damage, metric):
    S = sparse.csr_array(table("text", 20)).asformat(form)
    setattr(S, field, damage(getattr(S, field)))
    with pytest.raises(ValueError, match="X is not a valid sparse array"):
        fastclust.DBSCAN(metric=metric).fit(S)


def test_negligible_values_are_refused_only_where_nothing_else_tells_rows_apart():
    X = np.array([[1, 1e-300, 0], [0, 0, 2], [1, 1e-300, 0], [1, 0, 0]])
    assert_allclose(pdist(sparse.csr_array(X[:3])), pdist(X[:3]))
    with pytest.raises(ValueError, match="rows 0 and 3 of X differ by too little"):
        pdist(sparse.csr_array(X))


@pytest.mark.parametrize("entries", [5, 60])
@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize(("index", "value"), [("i4", "f8"), ("i8", "f4"), ("i4", "i8")])
def test_unsorted_rows_with_zeros_or_repeats_are_read_unchanged(entries, repeats, index, value):
    rng = np.random.default_rng(0)
    columns = np.concatenate([rng.choice(70, entries, replace=repeats) for _ in range(30)])
    S = sparse.csr_array((30, 70), dtype=value)
    S.data, S.indices = rng.integers(4, size=len(columns)).astype(value), columns.astype(index)
    S.indptr = np.arange(0, len(columns) + 1, entries, index)
    for metric in "cityblock", "jaccard":
        assert_allclose(fastclust.pdist(S, metric), fastclust.pdist(S.toarray(), metric))
    assert (S.indices == columns).all()

"""Small, ordinary arrays take a shorter way to the core, which must change nothing."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastclust
from fastclust._core import brief

from .datasets import noise
from .oracles import ANY_METRIC, METHODS

pytestmark = pytest.mark.kernels
BRIEF_METRICS = ["euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine"]
each_table = pytest.mark.parametrize(
    "X",
    [
        (noise(count, width).round(1) + 0.05).astype(dtype)
        for count, width in [(2, 1), (30, 3), (33, 40), (200, 17)]
        for dtype in "fd"
    ],
)


def declined(X):
    """The same values, in a form that the brief way leaves to the general one."""
    return X.tolist()


@each_table
@pytest.mark.parametrize("metric", BRIEF_METRICS)
def test_distances_have_the_same_bits(X, metric):
    assert_array_equal(brief.among(X, metric, False), fastclust.pdist(declined(X), metric))
    square = fastclust.proximity_matrix(declined(X), metric)
    assert_array_equal(brief.among(X, metric, True), square)
    other = X[::-1].astype(float)[:50]
    assert_array_equal(brief.between(X, other, metric), fastclust.cdist(declined(X), other, metric))


@each_table
@pytest.mark.parametrize("method", METHODS)
def test_trees_have_the_same_bits(X, method):
    before = X.copy()
    for metric in BRIEF_METRICS if method in ANY_METRIC else ["euclidean"]:
        expected = fastclust.linkage(declined(X), method, metric)
        assert_array_equal(brief.linkage(X, method, metric, 256), expected)
    assert_array_equal(X, before)


@pytest.mark.parametrize(
    "X",
    [
        noise(9, 4)[:, ::2],
        noise(9, 4).T,
        noise(9, 4).astype(">f8"),
        noise(9, 4).astype(int),
        noise(9, 4) * 1e200,
        noise(9, 4) * 1e-200,
        np.ma.masked_less(noise(9, 4), 0),
        np.frombuffer(bytes(65), offset=1).reshape(4, 2),
        np.array([[1.0], [np.nan]]),
        np.array([[1.0], [np.inf]]),
        np.empty((3, 0)),
        np.empty((0, 3)),
        np.ones(3),
        np.array(1.0),
    ],
)
def test_anything_unusual_is_declined(X):
    assert brief.linkage(X, "ward", None, 256) is None
    assert brief.among(X, "euclidean", False) is None
    assert brief.between(X, X, "euclidean") is None


def test_small_calls_still_report_progress():
    class Log(list):  # empty, and so false
        def __call__(self, *report):
            self.append(report)

    with fastclust.config(progress=(stages := Log())):
        fastclust.pdist(noise(5, 2))
        fastclust.linkage(noise(5, 2))
    assert stages.count(("distances", 1)) == 2
    assert stages[-1] == ("merging", 1)


@pytest.mark.parametrize("form", [np.array, list])
def test_cosine_keeps_its_zeros_and_ones(form):
    X = form([[3.0, 4, 0], [9, 12, 0], [0, 0, 49], [0, 0, 1]])
    assert fastclust.pdist(X, "cosine")[[0, 5]].tolist() == [0, 0]
    assert fastclust.pdist(form([[1.0, 0], [0, 49]]), "cosine") == 1

"""Awkward values cost only the rows that they touch. The work is counted, and not timed."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import fastclust
from fastclust._utils.plans import Plan, tracing

from .conftest import force
from .datasets import noise
from .oracles import assert_same_tree, assert_valid_tree, same_partition, square_distances


def counted(call, *arguments):
    with tracing() as trace:
        result = call(*arguments)
    return result, trace


@pytest.mark.kernels
@pytest.mark.parametrize("method", ["ward", "single", "average", "centroid"])
def test_fill_values(method):
    X = noise(1500, 32)
    ordinary = counted(fastclust.linkage, X, method)[1].distances
    X[[7, 900, 901], [3, 3, 5]] = 9.97e36, 3e36, -1e20
    Z, trace = counted(fastclust.linkage, X, method)
    assert_same_tree(Z[:-3], hierarchy.linkage(X, method)[:-3])
    assert trace.distances < 2 * ordinary


@pytest.mark.parametrize("min_samples", [1, 5, 20])
def test_hdbscan_on_many_copies(min_samples, monkeypatch):
    X = noise(3000, 32)
    X[600:] = X[np.arange(2400) % 3]
    model = fastclust.HDBSCAN(20, min_samples)
    labels, trace = counted(model.fit_predict, X)
    heights = model.linkage_matrix_[:, 2]
    assert trace.distances < 0.2 * len(X) ** 2 / 2
    force(monkeypatch, {"SPARE_COPIES": np.inf})
    assert same_partition(labels, model.fit_predict(X))
    assert_allclose(heights, model.linkage_matrix_[:, 2], rtol=1e-10)


def test_hdbscan_on_nothing_but_copies():
    assert_array_equal(fastclust.HDBSCAN(5, 1).fit(np.ones((50, 2))).linkage_matrix_[:, 2], 0)


@pytest.mark.parametrize("method", ["centroid", "median"])
def test_very_wide_rows_take_the_matrix(method, monkeypatch):
    force(monkeypatch, {"MATRIX_ROWS": 4})
    X = np.eye(150)
    Z, trace = counted(fastclust.linkage, X, method)
    assert trace.plans == [Plan.DENSE_MATRIX]
    assert_valid_tree(Z, square_distances(X), method)

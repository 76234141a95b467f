"""Large tables of small whole numbers are measured in bytes, whatever type they come in."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

import fastclust
from fastclust._utils.table import Table
from fastclust.distance._sources import from_points

pytestmark = pytest.mark.kernels


def counts(dtype=float, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (600, 500)).astype(dtype)


def in_bytes(*tables):
    source = from_points([Table.of(X, "X") for X in tables], "euclidean", {}).source
    return source.points.array.dtype == np.uint8


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.uint16])
def test_the_distances_have_scipys_bits(dtype):
    X, Y = counts(dtype), counts(np.uint8, seed=1)
    assert in_bytes(X)
    assert in_bytes(X, Y)
    assert_array_equal(fastclust.pdist(X), distance.pdist(X))
    assert_array_equal(fastclust.cdist(X, Y, "sqeuclidean"), distance.cdist(X, Y, "sqeuclidean"))


@pytest.mark.parametrize("row", [0, 599])
@pytest.mark.parametrize("value", [0.5, -1, 256, 1e-300])
def test_one_other_value_keeps_the_floats(row, value):
    X = counts()
    X[row, -1] = value
    assert not in_bytes(X)
    assert not in_bytes(counts(), X)
    assert_allclose(fastclust.pdist(X), distance.pdist(X), rtol=1e-11)


@pytest.mark.parametrize("new_rows", [3, 600])
def test_a_model_of_whole_numbers_predicts_fractions(new_rows):
    X, new = counts(), counts(seed=1)[:new_rows] * 1.37 - 5
    model = fastclust.AgglomerativeClustering(50).fit(X)
    assert_array_equal(model.predict(new), model.labels_[distance.cdist(new, X).argmin(axis=1)])

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing

from fastclust import find_outliers, normalize, standardize

from .datasets import blobs, noise, path


def test_values_are_scikit_learns():
    X = np.exp(noise(101, 4))
    assert_allclose(standardize(X), preprocessing.scale(X))
    assert_allclose(standardize(X, "robust"), preprocessing.robust_scale(X))
    assert_allclose(normalize(X), preprocessing.normalize(X))


@pytest.mark.parametrize("shape", [(1, 1), (40_000, 3), (300, 200)])
def test_float32_stays_float32_and_an_offset_costs_no_digits(shape):
    X = (noise(*shape) + 1e4).astype(np.float32)
    for ours, theirs in (standardize, preprocessing.scale), (normalize, preprocessing.normalize):
        assert ours(X).dtype == np.float32
        assert_allclose(ours(X), theirs(X.astype(float)), atol=1e-6)


@pytest.mark.parametrize("method", ["zscore", "robust"])
def test_constant_and_nearly_constant_columns(method):
    X = np.column_stack([np.full(30, 0.1), np.zeros(30), np.arange(30) == 0])
    scaled = standardize(X, method)
    assert not scaled[:, :2].any()
    assert_allclose(scaled[:, 2].std(), 1)


@pytest.mark.parametrize("function", [standardize, normalize, find_outliers])
@pytest.mark.parametrize("scale", [2.0**900, 2.0**-900])
def test_scale_changes_nothing(function, scale):
    X = np.vstack([noise(50, 3), [99, 0, 0]])
    assert_array_equal(function(X * scale), function(X))


@pytest.mark.parametrize("X", [noise(5000, 1), noise(5000, 50), blobs(5000, 3), np.ones((50, 2))])
def test_planted_outliers_are_found_and_little_else(X):
    X = X + 0.01 * noise(*X.shape, seed=1)
    X[:3, 0] += 100
    outliers = find_outliers(X)
    assert outliers[:3].all()
    assert outliers[3:].mean() < 0.002


def test_a_skewed_table_is_not_half_outliers():
    table = pd.read_csv(path("cc_general.csv"), index_col=0).dropna()
    outliers = find_outliers(table)
    assert 0.001 < outliers.mean() < 0.03
    assert outliers[table["PURCHASES"].argmax()]


def test_a_rare_flag_is_no_outlier():
    assert not find_outliers(np.column_stack([noise(1000, 2), np.arange(1000) < 30])).any()


@pytest.mark.parametrize("function", [standardize, normalize, find_outliers])
def test_bad_input_is_named(function):
    with pytest.raises(ValueError, match="NaN at row 1, column 0"):
        function([[0], [np.nan]])


def outliers_by_definition(X, threshold):
    gaps = X.astype(float) - np.median(X.astype(float), axis=0)
    above = np.quantile(gaps, 0.95, axis=0, method="lower")
    below = np.quantile(-gaps, 0.95, axis=0, method="lower")
    lengths = np.linalg.norm(1.6448536 * gaps / np.where(gaps < 0, below, above), axis=1)
    middle, quartile, tail = np.quantile(lengths, [0.5, 0.75, 0.95], method="lower")
    spread = max((quartile - middle) / 0.6744898, (tail - middle) / 1.6448536, 1)
    return lengths > quartile + threshold * spread


@pytest.mark.parametrize("shape", [(100, 1), (201, 5), (9000, 11)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_outliers_follow_their_definition(shape, dtype):
    X = np.exp(noise(*shape)).astype(dtype)
    expected = outliers_by_definition(X, 1.0)
    assert expected.any()
    assert_array_equal(find_outliers(X, 1.0), expected)

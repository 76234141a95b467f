import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import fastclust

from ..datasets import HARD, MARKS, noise
from .trees import STUDENTS, UNTIED, each_tree, ladder


@each_tree
def test_cophenet(Z):
    assert_array_equal(fastclust.cophenet(Z), hierarchy.cophenet(Z), strict=True)


@each_tree
@pytest.mark.parametrize("depth", [0, 1, 2, 3, 100])
def test_inconsistent(Z, depth):
    assert_allclose(fastclust.inconsistent(Z, depth), hierarchy.inconsistent(Z, depth), rtol=1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine"])
@pytest.mark.parametrize("count", [3, 33, 257, 600])
def test_correlation_from_any_input(metric, count):
    X = noise(count, 4)
    y = pdist(X, metric)
    Z = hierarchy.linkage(y, "average")
    expected, distances = hierarchy.cophenet(Z, y)
    for data, name in (X, metric), (y, None), (squareform(y), "precomputed"):
        assert fastclust.cophenetic_correlation(Z, data, name) == pytest.approx(expected, rel=1e-12)
    coefficient, ours = fastclust.cophenet(Z, y)
    assert coefficient == pytest.approx(expected, rel=1e-12)
    assert_array_equal(ours, distances)


def test_correlation_of_nearly_equal_distances():
    y = 1e9 + pdist(noise(300, 2))
    Z = hierarchy.linkage(y, "complete")
    expected = np.corrcoef(hierarchy.cophenet(Z) - 1e9, y - 1e9)[0, 1]
    assert fastclust.cophenetic_correlation(Z, y) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_scales(scale):
    Z = STUDENTS * [1, 1, scale, 1]
    expected = hierarchy.cophenet(STUDENTS, pdist(MARKS))[0]
    for metric in "euclidean", "cityblock":
        ours = fastclust.cophenetic_correlation(Z, np.multiply(MARKS, scale), metric)
        assert ours == pytest.approx(expected)
    table = hierarchy.inconsistent(STUDENTS) * [scale, scale, 1, 1]
    assert_allclose(fastclust.inconsistent(Z), table)


def test_correlation_with_a_constant_is_undefined():
    assert np.isnan(fastclust.cophenetic_correlation(STUDENTS, np.full(10, 0.1)))
    assert np.isnan(fastclust.cophenetic_correlation(STUDENTS * [1, 1, 0, 1], MARKS))


def test_correlation_needs_linear_memory():
    Z, X = ladder(5000), HARD["growing gaps"](5000, 2)
    tracemalloc.start()
    with fastclust.config(threads=2):
        fastclust.cophenetic_correlation(Z, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(X)


def test_distances_must_match_the_tree():
    with pytest.raises(ValueError, match="X has 5 observations, but Z has 60"):
        fastclust.cophenetic_correlation(UNTIED["ward"], MARKS)
    with pytest.raises(ValueError, match="Y has 3 observations, but Z has 5"):
        fastclust.cophenet(STUDENTS, [1, 2, 3])

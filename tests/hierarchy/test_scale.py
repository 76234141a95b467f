"""Default paths at real sizes: agreement with fastcluster, heights from members, and memory."""

import tracemalloc

import fastcluster
import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastclust

from ..datasets import blobs, noise, real
from ..oracles import METHODS, assert_heights_match_members, assert_same_tree


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["cities", "diamonds", "letter", "magic", "mnist_5k"])
def test_real_data_agrees_with_fastcluster(name, method):
    X = real(name, 1500 if name == "mnist_5k" else 4000)
    X = X + 1e-3 * noise(*X.shape)  # without ties, the tree is unique
    assert_same_tree(fastclust.linkage(X, method), fastcluster.linkage(fastclust.pdist(X), method))


@pytest.mark.parametrize("method", ["single", "complete", "ward", "centroid"])
def test_a_million_points(method):
    X = blobs(1_000_000, 2)
    Z = fastclust.linkage(X, method)
    assert Z[-1, 3] == len(X)
    assert_heights_match_members(Z, X, method)


def test_average_linkage_of_many_cities():
    X = real("cities", 60_000)
    assert_heights_match_members(fastclust.linkage(X, "average"), X, "average")


def with_peak(function, *arguments):
    tracemalloc.start()
    try:
        return function(*arguments), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("method", METHODS)
def test_the_memory_limit_holds_on_noise(method):
    X = noise(8000, 24)
    with fastclust.config(memory_limit=4 << 20, threads=2):
        Z, peak = with_peak(fastclust.linkage, X, method)
    assert peak < (4 << 20) + 2500 * len(X)  # the condensed matrix takes 32,000 bytes a row
    assert_same_tree(Z, fastclust.linkage(X, method))


@pytest.mark.parametrize("method", ["single", "complete", "average", "weighted", "ward"])
def test_a_precomputed_matrix_is_never_copied(method):
    y = fastclust.pdist(noise(6000, 50)).astype(np.float32)
    with fastclust.config(threads=2):
        Z, peak = with_peak(fastclust.linkage, y, method)
    assert peak < 0.6 * y.nbytes
    assert_allclose(Z[:, 2], fastcluster.linkage(y, method)[:, 2], rtol=1e-10)

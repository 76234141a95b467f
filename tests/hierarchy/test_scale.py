"""Default paths at real sizes: agreement with fastcluster, heights from members, and memory."""

import sys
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


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no control groups")
def test_average_linkage_fits_in_a_small_container(container):
    """Half of the container is left for the interpreter, NumPy and the data."""
    X = noise(20_000, 50)
    container("0::/", {"memory.max": 200 << 20})
    with fastclust.config(threads=2):
        Z, peak = with_peak(fastclust.linkage, X, "average")
    assert peak < 100 << 20
    assert_heights_match_members(Z, X, "average")


def test_the_cophenetic_correlation_keeps_to_the_memory_limit_with_the_same_bits():
    """Without a limit, each of 32 threads would hold 33 rows of the matrix, or 68 MB in all.

    The allowance covers a few numbers for each row, and one tile for each thread.
    """
    X = blobs(8000, 3)
    Z, results = fastclust.linkage(X, "ward"), set()
    # This starts the helpers, since a new thread itself takes megabytes in free-threaded Python.
    with fastclust.config(threads=32):
        fastclust.cophenetic_correlation(Z, X)
    for limit in 0, 1 << 20, 8 << 20, 1 << 30:
        for threads in 1, 3, 32:
            with fastclust.config(memory_limit=limit, threads=threads):
                result, peak = with_peak(fastclust.cophenetic_correlation, Z, X)
            assert peak < limit + 600 * len(X), (limit, threads)
            results.add(result)
    assert len(results) == 1

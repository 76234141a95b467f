"""Passes that skip the tiles between distant clumps, which takes a few thousand points."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy

import fastclust
from fastclust._utils.plans import tracing

from .conftest import SORTED, force
from .datasets import blobs, noise
from .oracles import assert_same_tree

pytestmark = pytest.mark.kernels
COUNT = 2600


def clumps(width):
    """From touching to far apart, of very unequal size and spread."""
    rng = np.random.default_rng(width)
    owners = rng.choice(12, COUNT, p=rng.dirichlet(np.ones(12) / 2))
    centres = noise(12, width) * 2.0 ** np.arange(12)[:, None]
    return centres[owners] + noise(COUNT, width, seed=1) * rng.lognormal(size=(12, 1))[owners]


each_table = pytest.mark.parametrize("X", [clumps(2), clumps(40), blobs(COUNT, 40) + 1e9])


@pytest.fixture(autouse=True)
def without_a_tree(monkeypatch):
    force(monkeypatch, {**SORTED, "ROWS_PER_LEADER": 30})


@each_table
@pytest.mark.parametrize("method", ["single", "average", "ward", "centroid"])
def test_linkage(X, method):
    assert_same_tree(fastclust.linkage(X, method), hierarchy.linkage(fastclust.pdist(X), method))


@pytest.mark.parametrize("X", [clumps(2), clumps(40)])
def test_tiles_are_skipped(X, monkeypatch):
    with tracing() as in_order:
        fastclust.k_distances(X)
    force(monkeypatch, {"SORTED_ROWS": np.inf})
    with tracing() as shuffled:
        fastclust.k_distances(X)
    assert shuffled.distances >= COUNT**2 / 2
    assert in_order.distances < 0.8 * COUNT**2 / 2


@each_table
def test_light_rows_reach_across_clumps(X):
    weights = np.where(np.arange(COUNT) % 97, 1, 1e-6) * 10.0 ** (X[:, 0] > np.median(X[:, 0]))
    on_matrix = fastclust.linkage(fastclust.pdist(X), "ward", sample_weight=weights)
    Z = fastclust.linkage(X, "ward", sample_weight=weights)
    assert_allclose(Z[:, 2], on_matrix[:, 2], rtol=1e-6)


@each_table
@pytest.mark.parametrize("rank", [2, 50])
def test_core_distances(X, rank):
    expected = np.sort(fastclust.proximity_matrix(X))[:, rank - 1]
    assert_allclose(fastclust.k_distances(X, rank), expected, rtol=1e-10)


@pytest.mark.parametrize("scale", [2.0**300, 2.0**-700])
def test_extreme_magnitudes(scale):
    X = clumps(40)
    expected = fastclust.linkage(X, "ward")[:, 2] * scale
    assert_allclose(fastclust.linkage(X * scale, "ward")[:, 2], expected, rtol=1e-10)

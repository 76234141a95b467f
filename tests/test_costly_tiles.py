"""A tile of very wide rows is computed in pieces, which must fit together exactly.

tests/test_cancellation.py confirms that a call can end between two pieces.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import distance

import fastclust
from fastclust._utils.table import Table
from fastclust.distance._sources import from_points

from .datasets import noise
from .oracles import assert_same_tree, naive_linkage

pytestmark = pytest.mark.kernels

# Pieces are at least 16 rows by 32 columns. With this many items, the last in each way is ragged.
COUNT = 70
# Pairs that cost this many nanoseconds make the pieces as small as they can be.
COSTLY = 4000
METRICS = {
    "minkowski": (6000, {"p": 1.7}),
    "canberra": (30_000, {}),
    "braycurtis": (60_000, {}),
    "euclidean": (200_000, {}),
}


@pytest.fixture(scope="module", params=METRICS)
def costly(request):
    """Points, a metric, its options, and SciPy's square matrix."""
    metric, (width, options) = request.param, METRICS[request.param]
    X = np.abs(noise(COUNT, width))
    assert from_points([Table.of(X, "X")], metric, options).source.cost >= COSTLY
    return X, metric, options, distance.squareform(distance.pdist(X, metric, **options))


def test_distances(costly):
    X, metric, options, square = costly
    assert_allclose(fastclust.pdist(X, metric, **options), distance.squareform(square), rtol=1e-10)
    assert_allclose(fastclust.proximity_matrix(X, metric, **options), square, rtol=1e-10)
    assert_allclose(fastclust.cdist(X[:37], X, metric, **options), square[:37], rtol=1e-10)


@pytest.mark.parametrize("costly", ["canberra", "braycurtis", "euclidean"], indirect=True)
@pytest.mark.parametrize("method", ["single", "average"])
def test_linkage(costly, method):
    X, metric, _, square = costly
    assert_same_tree(fastclust.linkage(X, method, metric), naive_linkage(square, method))

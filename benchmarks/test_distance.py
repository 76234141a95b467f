from functools import partial

import numpy as np
import pytest
from scipy.spatial import distance
from sklearn.metrics.pairwise import haversine_distances, pairwise_distances

import fastclust
from tests.datasets import blobs, suited_to
from tests.oracles import METRICS

from .data import real_or_blobs


def check(ours, theirs):
    theirs = distance.squareform(theirs, checks=False) if theirs.ndim == 2 else theirs
    for start in range(0, len(ours), 1 << 20):
        part = slice(start, start + (1 << 20))
        assert np.allclose(ours[part], theirs[part], rtol=1e-10, atol=1e-14)


@pytest.mark.parametrize(
    ("metric", "data", "target"),
    [
        ("euclidean", "magic", "2x"),
        ("euclidean", "mnist_5k", "2x"),
        ("cosine", "mnist_5k", "2x"),
        pytest.param("euclidean", (20_000, 10), "8x", marks=pytest.mark.extended),
        pytest.param("euclidean", (10_000, 768), "28x", marks=pytest.mark.extended),
        pytest.param("cosine", (10_000, 768), "18x", marks=pytest.mark.extended),
    ],
)
def test_pdist(compare, metric, data, target):
    X, name = real_or_blobs(data)
    peers = {"SciPy": partial(distance.pdist, X, metric)}
    also = {"`pairwise_distances`": partial(pairwise_distances, X, metric=metric)}
    ours = partial(fastclust.pdist, X, metric)
    compare(f"`pdist` {metric}, {name}", ours, peers, check, target, also if len(X.T) > 99 else {})


@pytest.mark.extended
def test_pdist_into_used_memory(compare):
    X = blobs(20_000, 10)
    ours, theirs = np.ones((2, 20_000 * 19_999 // 2))
    peers = {"SciPy": partial(distance.pdist, X, out=theirs)}
    case = "`pdist` euclidean, 20,000 × 10, with `out=`"
    compare(case, partial(fastclust.pdist, X, out=ours), peers, check)


@pytest.mark.parametrize(
    ("metric", "options"),
    [(metric, {}) for metric in METRICS if metric not in ("euclidean", "cosine", "minkowski")]
    + [("minkowski", {"p": 3}), ("minkowski", {"p": 1.7})],
)
@pytest.mark.extended
def test_pdist_metrics(compare, metric, options):
    X = suited_to(metric, 5000, 50)
    peers = {"SciPy": partial(distance.pdist, X, metric, **options)}
    if metric == "haversine":
        peers = {"scikit-learn": partial(haversine_distances, X)}
    name = metric + "".join(f" p={p}" for p in options.values())
    ours = partial(fastclust.pdist, X, metric, **options)
    compare(f"`pdist` {name}, 5,000 × {X.shape[1]}", ours, peers, check, "5x", seconds=1)

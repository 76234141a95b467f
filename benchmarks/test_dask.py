import dask.array as da
import numpy as np
import pytest
from dask_ml.cluster import KMeans
from distributed import wait

import fastclust.dask
from tests.dask.cluster import two_workers
from tests.datasets import blobs

ITERATIONS = 10


@pytest.fixture(scope="module", autouse=True)
def _cluster():
    with two_workers(4e9):
        yield


def persisted(count, width, blocks=8):
    """Made on the workers, so that no contender is timed while the data travel."""
    chunks = (count // blocks,) * blocks, (width,)
    X = da.map_blocks(
        lambda block_id: blobs(count // blocks, width, block_id[0]), chunks=chunks, dtype=float
    ).persist()
    wait(X)
    return X


@pytest.mark.parametrize(("count", "width", "k"), [(4_000_000, 10, 30), (1_000_000, 50, 100)])
def test_kmeans_from_the_same_start(compare, count, width, k):
    X = persisted(count, width)
    parameters = {"init": X[:: count // k + 1].compute(), "max_iter": ITERATIONS, "tol": 0}

    def check(ours, theirs):
        assert ours.n_iter_ == theirs.n_iter_ == ITERATIONS
        assert np.allclose(ours.cluster_centers_, theirs.cluster_centers_, rtol=0, atol=1e-8)

    compare(
        f"Dask k-means, {count:,} × {width}, k={k}, {ITERATIONS} iterations",
        lambda: fastclust.dask.KMeans(k, **parameters).fit(X),
        {"dask-ml": lambda: KMeans(k, **parameters).fit(X)},
        check,
        "3x",
        seconds=4,
    )

"""Two worker processes, and more data than both can hold."""

import os

import dask
import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastclust
import fastclust.dask

from ..datasets import blobs
from ..marks import unsanitized
from ..oracles import same_partition
from .cluster import two_workers

pytestmark = unsanitized

WORKER_BYTES = 500e6
BLOCKS, ROWS, WIDTH = 64, 32_000, 64


@pytest.fixture(scope="module")
def client():
    with two_workers(WORKER_BYTES) as client:
        yield client


@pytest.fixture(autouse=True)
def _on_the_cluster(_one_task_at_a_time, client):
    with dask.config.set(scheduler="distributed"):
        yield


def large(base, fuse):
    """Blocks that are made on demand. Whichever worker burns the `fuse` file dies."""

    def read(block_id):
        if block_id[0] == BLOCKS // 2 and fuse.exists():
            fuse.unlink()
            os._exit(1)
        return np.tile(base, (ROWS // len(base), 1)) + block_id[0] / BLOCKS

    X = da.map_blocks(read, chunks=((ROWS,) * BLOCKS, (WIDTH,)), meta=np.empty((0, 0)))
    assert X.nbytes > 2 * WORKER_BYTES
    return X


def test_more_data_than_memory_with_a_worker_killed_midway(client, tmp_path):
    base, fuse = blobs(500, WIDTH), tmp_path / "fuse"
    distinct = np.concatenate([base + block / BLOCKS for block in range(BLOCKS)])
    copies = ROWS // len(base)
    expected = fastclust.KMeans(8, init=base[:8], max_iter=2).fit(distinct)

    before = set(client.run(os.getpid).values())
    X = large(base, fuse)
    fuse.touch()
    model = fastclust.dask.KMeans(8, init=base[:8], max_iter=2).fit(X)
    client.wait_for_workers(2, timeout=120)
    assert len(before - set(client.run(os.getpid).values())) == 1

    assert_allclose(model.cluster_centers_, expected.cluster_centers_, atol=1e-11)
    assert_array_equal(model.cluster_sizes_, copies * np.bincount(expected.labels_))
    assert model.inertia_ == pytest.approx(copies * expected.inertia_, rel=1e-11)
    score = fastclust.dask.calinski_harabasz_score(X, fastclust.dask.predict(expected, X))
    score_of_distinct = fastclust.calinski_harabasz_score(distinct, expected.labels_)
    assert score / (len(X) - 8) == pytest.approx(score_of_distinct / (len(distinct) - 8), rel=1e-10)


def test_seeding_trees_predictions_and_silhouettes():
    groups = np.arange(3000) % 3
    X = 100 * np.eye(3)[groups] + blobs(3000, 3)
    lazy = da.from_array(X, chunks=(1100, -1))
    labels = fastclust.dask.approximate_linkage(lazy, n_summaries=30, max_iter=2).cut(3)
    assert same_partition(labels.compute(), groups)
    score = fastclust.dask.silhouette_score(lazy, labels)
    assert score == pytest.approx(fastclust.silhouette_score(X, groups), abs=1e-12)
    model = fastclust.HDBSCAN().fit(X[::3])
    assert_array_equal(fastclust.dask.predict(model, lazy).compute(), model.predict(X))

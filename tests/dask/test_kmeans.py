import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastclust
from fastclust.dask import KMeans, approximate_linkage, predict
from fastclust.dask._passes import farthest

from ..datasets import HARD, blobs, noise
from ..oracles import same_partition


def assert_same_fit(X, chunks, rtol=1e-12, **parameters):
    count = len(parameters["init"])
    expected = fastclust.KMeans(count, **parameters).fit(X)
    model = KMeans(count, **parameters).fit(da.from_array(X, chunks=chunks))
    assert_array_equal(model.labels_.compute(), expected.labels_)
    assert_array_equal(model.cluster_sizes_, np.bincount(expected.labels_))
    assert_allclose(model.cluster_centers_, expected.cluster_centers_, rtol=rtol, atol=rtol)
    assert model.cluster_centers_.dtype == expected.cluster_centers_.dtype
    assert model.inertia_ == pytest.approx(expected.inertia_, rel=1e-6)
    assert model.n_iter_ == expected.n_iter_


@pytest.mark.parametrize("stop", [{"tol": 0}, {"tol": 0.01}, {"max_iter": 2}], ids=str)
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
def test_the_steps_are_those_taken_in_memory(dtype, stop):
    X = (100 * blobs(1500, 5)).astype(dtype)
    assert_same_fit(X, 400, 1e-6 if dtype == np.float32 else 1e-12, init=X[:20], **stop)


@pytest.mark.parametrize("chunks", [-1, 15, (200, 2), ((0, 1, 599, 0), -1)], ids=str)
def test_any_blocks(chunks):
    X = blobs(600, 3)
    assert_same_fit(X, chunks, init=X[:4], max_iter=3)


@pytest.mark.parametrize("name", ["offset 1e9", "groups 1e9 apart", "duplicates", "sorted"])
def test_hard_data(name):
    X = HARD[name](600, 3)
    assert_same_fit(X, 250, init=X[:5], tol=0)


def test_empty_clusters_take_the_farthest_rows_that_others_can_spare():
    X = np.vstack([noise(300, 2), [[90, 0]]])
    assert_same_fit(X, 70, init=[[0, 0], [1e3, 1e3], [60, 0], [2e3, 0], [0, 0]], tol=0)


def test_seeding_finds_small_distant_groups():
    groups = np.repeat(np.arange(12), [2000] + [5] * 11)
    X = 1000 * np.eye(12)[groups] + noise(len(groups), 12)
    model = KMeans(12, max_iter=1, random_state=0).fit(da.from_array(X, chunks=(500, -1)))
    assert same_partition(model.labels_.compute(), groups)


def test_candidates_are_drawn_in_proportion_to_their_squares():
    X = da.from_array(np.tile([[0.0], [1], [3]], (20_000, 1)), chunks=7000)
    drawn = farthest(X, np.zeros((1, 1)), 1000, seed=0).rows
    assert np.bincount(drawn[:, 0].astype(int)) / 1000 == pytest.approx([0, 0.1, 0, 0.9], abs=0.03)


def test_the_scheduler_changes_no_bit():
    X = da.from_array(blobs(2000, 4), chunks=(110, -1))
    first = KMeans(6, max_iter=2, random_state=1).fit(X)
    with dask.config.set(scheduler="threads", num_workers=5):
        second = KMeans(6, max_iter=2, random_state=1).fit(X)
    assert_array_equal(first.cluster_centers_, second.cluster_centers_)


def test_too_few_distinct_rows():
    with pytest.warns(UserWarning, match="only 2 of n_clusters=3"):
        assert KMeans(3).fit(da.from_array(np.tile([[0], [5]], (9, 1)), chunks=4)).inertia_ == 0


@pytest.mark.parametrize(
    ("X", "parameters", "message"),
    [
        (da.ones(9), {}, "X must be a 2-D array"),
        (da.ones((0, 2)), {}, "fewer than n_clusters=2"),
        (da.ones((9, 1))[da.ones(9) > 0], {}, "compute_chunk_sizes"),
        (da.ones((9, 1)), {"init": "random"}, "init must be one of"),
        (da.ones((9, 1)), {"init": [[1]]}, "init must have shape"),
        (da.ones((9, 1)), {"max_iter": 0}, "max_iter"),
        (da.from_array(noise(9, 1) * 1e200, 4), {}, "scale the data"),
        (da.from_array(noise(9, 1) * 1e-200, 4), {}, "scale the data"),
        (
            da.from_array(np.where(np.arange(18) == 13, np.nan, 1).reshape(9, 2), 4),
            {},
            "starts at row 4: X has NaN at row 2, column 1",
        ),
    ],
)
def test_bad_input(X, parameters, message):
    with pytest.raises(ValueError, match=message):
        KMeans(2, **parameters).fit(X)


@pytest.mark.parametrize(
    "model",
    [
        fastclust.KMeans(5, random_state=0),
        fastclust.AgglomerativeClustering(5, metric="cosine", linkage="average"),
        fastclust.DBSCAN(1.0),
        fastclust.HDBSCAN(),
        KMeans(5, max_iter=2, random_state=0),
    ],
    ids=repr,
)
def test_predict(model):
    X, new = np.split(blobs(1500, 3), 2)
    with pytest.raises(ValueError, match="not fitted"):
        predict(model, new)
    labels = predict(model.fit(X), da.from_array(new, chunks=(300, 2)))
    assert labels.chunks == ((300, 300, 150),)
    assert_array_equal(labels.compute(), model.predict(new))
    assert predict(model, da.ones((0, 3))).compute().shape == (0,)
    with pytest.raises(ValueError, match="X has 2 features"):
        predict(model, da.ones((5, 2)))


def test_predict_needs_a_model():
    with pytest.raises(TypeError, match="model must have a predict method"):
        predict(np.ones((2, 2)), da.ones((5, 2)))


@pytest.mark.parametrize("method", ["ward", "average", "complete", "single"])
def test_the_approximate_tree_is_that_of_rows_moved_to_their_centres(method):
    X = da.from_array(blobs(900, 3), chunks=(400, -1))
    tree = approximate_linkage(X, method, n_summaries=40, max_iter=2, random_state=0)
    leaves = tree.leaves.compute()
    exact = fastclust.linkage(tree.centres[leaves], method)
    assert fastclust.is_valid_linkage(tree.linkage_matrix)
    assert_array_equal(tree.sizes, np.bincount(leaves))
    assert_allclose(tree.linkage_matrix[:, 2], exact[-39:, 2], rtol=1e-9)
    assert same_partition(tree.cut(5).compute(), fastclust.cut_tree(exact, 5)[:, 0])
    assert same_partition(tree.cut(height=0).compute(), leaves)


def test_spare_summaries_are_dropped():
    tree = approximate_linkage(da.from_array(np.tile([[0], [5], [7]], (4, 1)), chunks=5), "single")
    assert tree.linkage_matrix[:, 2].tolist() == [2, 5]
    with pytest.raises(ValueError, match="exactly one of n_clusters and height"):
        tree.cut()
    with pytest.raises(TypeError, match="must be one number"):
        tree.cut([2, 3])


def test_lazy_labels_outlast_a_later_fit():
    X = blobs(200, 3)
    model = fastclust.KMeans(2, random_state=0).fit(X)
    expected, lazy = model.labels_, predict(model, da.from_array(X, chunks=90))
    model.set_params(n_clusters=7).fit(X)
    assert_array_equal(lazy.compute(), expected)


def test_a_data_frame_is_refused_with_advice():
    with pytest.raises(TypeError, match="to_dask_array"):
        KMeans(2).fit(pd.DataFrame(blobs(20, 3)))

"""How blocks are read, and those that are not what their Dask array declares."""

from types import SimpleNamespace

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastclust
from fastclust.dask import (
    KMeans,
    approximate_linkage,
    calinski_harabasz_score,
    predict,
    silhouette_samples,
    silhouette_score,
)

from ..datasets import blobs
from ..hierarchy.test_scale import with_peak

ROWS, LABELS = blobs(30, 2), np.arange(30) % 3
X = da.from_array(ROWS, chunks=(10, 2))
SCORES = {
    "calinski_harabasz": calinski_harabasz_score,
    "silhouette": silhouette_score,
    "silhouette sample": lambda *data: silhouette_score(*data, sample_size=25, random_state=0),
    "silhouette_samples": lambda *data: silhouette_samples(*data).compute(),
}
CALLS = {
    "fit": lambda X: KMeans(2, random_state=2).fit(X),
    "fit from centres": lambda X: KMeans(2, init=ROWS[:2]).fit(X),
    "method predict": lambda X: np.asarray(KMeans(2, init=ROWS[:2]).fit(ROWS).predict(X)),
    "predict": lambda X: predict(fastclust.DBSCAN().fit(ROWS), X).compute(),
    "approximate_linkage": lambda X: approximate_linkage(X, n_summaries=4),
    **{name: lambda X, score=score: score(X, LABELS) for name, score in SCORES.items()},
}
RESIZINGS = {
    "short": lambda block: block[:5],
    "empty": lambda block: block[:0],
    "long": lambda block: np.concatenate([block, block]),
    "wide": lambda block: np.column_stack([block, block]),
    "scalar": lambda block: block.flat[0],
}


def changed(array, change):
    return array.map_blocks(change, meta=array._meta)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("chunks", [(10, 2), (10, 1)], ids=str)
@pytest.mark.parametrize("change", RESIZINGS)
def test_rows_of_another_shape(call, chunks, change):
    with pytest.raises(ValueError, match=r"block of X that starts at row .* declares \(10, "):
        CALLS[call](changed(X.rechunk(chunks), RESIZINGS[change]))


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("change", RESIZINGS)
def test_labels_of_another_shape(score, change):
    with pytest.raises(ValueError, match=r"block of labels .* declares \(15,\)"):
        SCORES[score](X, changed(da.from_array(LABELS, 15), RESIZINGS[change]))


@pytest.mark.parametrize("call", CALLS)
def test_rows_in_a_block_that_is_declared_empty(call):
    table = da.from_array(ROWS, chunks=((15, 0, 15), 2))
    with pytest.raises(ValueError, match=r"declares \(0, 2\)"):
        CALLS[call](changed(table, lambda block: block if len(block) else ROWS))


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("wrap", [np.ma.asarray, lambda rows: da.from_array(rows, (10, 1))])
def test_masked_rows(call, wrap):
    with pytest.raises(ValueError, match="masked value"):
        CALLS[call](wrap(np.ma.masked_equal(ROWS, ROWS[13, 1])))


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("dtype", [int, object])
@pytest.mark.parametrize("wrap", [np.ma.asarray, lambda labels: da.from_array(labels, 7)])
def test_masked_labels(score, dtype, wrap):
    labels = np.ma.array(LABELS, dtype, mask=False)
    assert_array_equal(SCORES[score](X, wrap(labels)), SCORES[score](X, LABELS))
    labels[13] = np.ma.masked
    with pytest.raises(ValueError, match=r"labels .*has a masked value"):
        SCORES[score](X, wrap(labels))


def test_lazy_results_check_the_blocks_again():
    keep = [10]
    table = changed(X, lambda block: block[: keep[0]])
    tree = approximate_linkage(table, n_summaries=4)
    results = [KMeans(2).fit(table).labels_, tree.cut(2), silhouette_samples(table, LABELS)]
    keep[0] = 5
    for result in results:
        with pytest.raises(ValueError, match="declares"):
            result.compute()


@pytest.mark.parametrize("labels", [np.zeros(3, int), np.ma.masked_all(10, int)])
def test_a_model_must_label_every_row(labels):
    with pytest.raises(ValueError, match=r"one label for each|masked value"):
        predict(SimpleNamespace(predict=lambda rows: labels), X).compute()


def test_a_model_gets_integers_that_float64_cannot_hold():
    hashes = 2**60 + np.eye(3, dtype=np.int64)[LABELS]
    model = fastclust.DBSCAN(0.1, metric="hamming").fit(hashes)
    assert_array_equal(predict(model, da.from_array(hashes, chunks=10)).compute(), LABELS)


def test_editing_the_centres_leaves_lazy_labels_as_they_were():
    model = KMeans(2, init=ROWS[:2]).fit(X)
    expected, lazy = model.predict(ROWS), model.predict(X)
    model.cluster_centers_[:] = 0
    assert_array_equal(model.labels_.compute(), expected)
    assert_array_equal(lazy.compute(), expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda X: KMeans(3, max_iter=2, random_state=0).fit(X).labels_.compute(),
        lambda X: approximate_linkage(X, n_summaries=3, random_state=0),
        lambda X: calinski_harabasz_score(X, np.arange(len(X)) % 3),
    ],
    ids=["k-means", "approximate_linkage", "calinski_harabasz"],
)
def test_float32_blocks_are_not_copied(call):
    rows = blobs(4000, 300).astype(np.float32)
    rows[:, 0] = 1e-33  # Embeddings have such columns, whose squares underflow.
    call(X)  # Dask imports much on first use.
    assert with_peak(call, da.from_array(rows, chunks=-1))[1] < rows.nbytes / 2

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import cluster, metrics
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fastclust
from fastclust import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans, stability

from ..datasets import noise

TRUTH = np.arange(150) % 3
X = 12 * np.eye(3)[TRUTH] + noise(150, 3)


def test_the_figures_are_those_of_the_definition():
    fits = []

    class Recorder:
        """Column 0 holds the row numbers."""

        def fit_predict(self, table):
            labels = DBSCAN(0.9, min_samples=4).fit_predict(table[:, 1:])
            fits.append((table[:, 0].astype(int), labels))
            return labels

    result = stability(Recorder(), np.column_stack([np.arange(150), X]), n_resamples=9)
    (_, whole), *resampled = fits
    assert -1 in whole
    assert_array_equal(result.labels, whole)
    assert_array_equal(result.clusters, range(whole.max() + 1))
    assert_array_equal(result.sizes, np.bincount(whole[whole >= 0]))
    expected = [metrics.adjusted_rand_score(whole[rows], labels) for rows, labels in resampled]
    assert_allclose([result.score, *result.scores], [np.mean(expected), *expected])
    for label in result.clusters:
        best = [
            max(metrics.jaccard_score(whole[rows] == label, labels == k) for k in {*labels} - {-1})
            for rows, labels in resampled
            if label in whole[rows]
        ]
        assert_allclose(result.jaccard[label], np.mean(best))
        assert_allclose(result.dissolved[label], np.mean(np.less_equal(best, 0.5)))


def test_only_the_halves_of_a_real_group_are_unstable():
    result = stability(KMeans(4), X + 2 * (TRUTH == 0)[:, None] * noise(150, 3, seed=1))
    assert_array_equal(result.jaccard > 0.85, result.sizes == 50)
    assert str(result).count(" stable") == 2


@pytest.mark.parametrize(
    ("estimator", "data"),
    [
        (HDBSCAN(10), X.tolist()),
        (KMeans(3), pd.DataFrame(X, index=range(900, 750, -1))),
        (KMeans(3), pl.DataFrame(X)),
        (KMeans(3), pa.table(dict(zip("abc", X.T, strict=True)))),
        (AgglomerativeClustering(3, metric="precomputed"), pd.DataFrame(fastclust.cdist(X, X))),
        (cluster.DBSCAN(5, metric="precomputed"), sparse.coo_array(fastclust.cdist(X, X))),
        (cluster.KMeans(3), sparse.csr_matrix(X)),
        (cluster.AgglomerativeClustering(3, connectivity=kneighbors_graph(X, 110)), X),
        (make_pipeline(StandardScaler(), KMeans(3)), X),
    ],
)
@pytest.mark.filterwarnings("ignore:Precomputed sparse input")
def test_real_groups_are_stable_in_any_form(estimator, data):
    assert stability(estimator, data, n_resamples=3).jaccard.tolist() == [1, 1, 1]
    assert not hasattr(estimator, "labels_")


def test_an_unseeded_estimator_gives_repeatable_results():
    estimator = make_pipeline(StandardScaler(), KMeans(7))
    a, b, c = (stability(estimator, X, n_resamples=3, random_state=s).score for s in (1, 1, 2))
    assert a == b != c
    assert estimator[-1].random_state is None


def test_given_labels_keep_their_names():
    result = stability(KMeans(3), X, labels=np.array(["c", "b", "b"])[TRUTH], n_resamples=5)
    assert result.clusters.tolist() == ["b", "c"]
    assert result.jaccard[0] < 0.6 < result.jaccard[1] == 1


def test_a_cluster_that_was_never_drawn_gets_no_reading():
    result = stability(KMeans(3), X, labels=np.arange(150), n_resamples=1)
    assert str(result).count("in no resample") == np.isnan(result.jaccard).sum() > 0


def test_all_noise_has_no_clusters():
    result = stability(DBSCAN(1e-9), X, n_resamples=2)
    assert len(result.jaccard) == 0
    assert np.isnan(result.score)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": KMeans}, "estimator must be"),
        ({"estimator": "kmeans"}, "estimator must be"),
        ({"n_resamples": 0}, "n_resamples must be"),
        ({"labels": [0, 1]}, "labels must have one value for each of the 150"),
        ({"X": 3}, "X must be"),
    ],
)
def test_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        stability(**{"estimator": KMeans(3), "X": X, **options})


def test_progress_counts_the_resamples_and_not_the_steps_of_each_fit():
    reports = []
    with fastclust.config(progress=lambda *report: reports.append(report)):
        stability(KMeans(3), X, labels=TRUTH, n_resamples=4)
    assert reports == [("resampling", done / 4) for done in range(5)]

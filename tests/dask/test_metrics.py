import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fastclust
from fastclust.dask import _metrics, calinski_harabasz_score, silhouette_samples, silhouette_score

from ..datasets import HARD, noise, suited_to
from ..oracles import METRICS

LABELS = np.append(np.random.default_rng(0).integers(-1, 4, 299), 99)  # one row is alone


@pytest.mark.parametrize("name", [name for name in HARD if name != "identical"])
def test_calinski_harabasz(name):
    X, labels = HARD[name](300, 3), np.sort(LABELS) * 2 + np.arange(300) % 2
    score = calinski_harabasz_score(da.from_array(X, chunks=(17, 2)), da.from_array(labels, 100))
    assert score == pytest.approx(fastclust.calinski_harabasz_score(X, labels), rel=1e-10)


def test_a_perfect_split_scores_infinity():
    X = da.from_array(np.tile([[0.1], [0.7], [1e9 / 3]], (20, 1)), chunks=7)
    assert calinski_harabasz_score(X, list("abc") * 20) == np.inf


@pytest.mark.parametrize("metric", [*METRICS, lambda a, b: abs(a - b).max()])
def test_silhouettes(metric, monkeypatch):
    monkeypatch.setattr(_metrics, "ROWS_PER_BATCH", 50)
    X = suited_to(metric, 300, 4)
    options = {"seuclidean": {"V": [1, 2, 3, 4]}, "mahalanobis": {"VI": np.eye(4) + 1}}
    arguments = {"metric": metric, **options.get(metric, {})}
    widths = silhouette_samples(da.from_array(X, chunks=(130, 3)), LABELS, **arguments)
    expected = fastclust.silhouette_samples(X, LABELS, **arguments)
    assert_allclose(widths.compute(), expected, atol=1e-10)


@pytest.mark.parametrize("X", [noise(300, 100), noise(300, 2) + 1e9, noise(300, 2) * 1e200])
def test_the_silhouette_score_with_text_for_labels(X):
    score = silhouette_score(da.from_array(X, chunks=(130, -1)), LABELS.astype(str))
    assert score == pytest.approx(fastclust.silhouette_score(X, LABELS), abs=1e-10)


def test_a_sample_estimates_the_silhouette():
    labels = np.repeat([0, 1], 5000)
    X = noise(10_000, 2) + 6 * labels[:, None]
    lazy = da.from_array(X, chunks=(3000, -1))
    scores = [silhouette_score(lazy, labels, sample_size=500, random_state=s) for s in (0, 0, 1)]
    assert scores[0] == scores[1] != scores[2]
    assert scores == pytest.approx([fastclust.silhouette_score(X, labels)] * 3, abs=0.02)


@pytest.mark.parametrize("score", [calinski_harabasz_score, silhouette_score])
@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        (noise(4, 2), [0, 1], "one value for each of the 4 rows"),
        (noise(4, 2), [0, 0, 0, 0], "labels has only 1"),
        (noise(4, 2), [0, 1, 1, np.nan], "starts at row 2: labels has NaN for row 1"),
        (np.array([[0], [1], [np.inf], [2]]), [0, 1, 1, 0], "starts at row 2: X has inf at row 0"),
        (noise(0, 2), [], "X has no rows"),
    ],
)
def test_bad_input(score, X, labels, message):
    with pytest.raises(ValueError, match=message):
        score(da.from_array(X, chunks=2), labels)


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("seuclidean", "needs V"),
        ("precomputed", "metric must be one of"),
        ("cosine", "starts at row 2: row 1 of X is all zeros"),
    ],
)
def test_bad_metrics(metric, message):
    X = da.from_array(np.array([[1, 2], [2, 1], [3, 3], [0, 0]]), chunks=2)
    with pytest.raises(ValueError, match=message):
        silhouette_samples(X, [0, 0, 1, 1], metric=metric)


@pytest.mark.parametrize("dtype", ["string", "category", object])
def test_labels_may_be_a_column_of_text(dtype):
    X, labels = da.from_array(np.array([[0], [1], [6], [7]]), 3), pd.Series([*"aabb"], dtype=dtype)
    assert calinski_harabasz_score(X, labels) == 72
    assert silhouette_score(X, labels) == pytest.approx(0.832, abs=1e-3)

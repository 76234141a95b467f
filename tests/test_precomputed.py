"""Distances that the caller supplies, as a matrix or a function: huge, infinite, or with gaps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import squareform

import fastclust

from .datasets import blobs, noise
from .oracles import ANY_METRIC, GEOMETRIC

LINE = np.array([[0], [1], [2.5], [10], [11], [12.5]])
LABELS = [0, 0, 0, 1, 1, 1]


def with_one_infinity():
    D = fastclust.proximity_matrix(LINE)
    D[0, -1] = D[-1, 0] = np.inf
    return D


@pytest.mark.parametrize("method", ANY_METRIC)
@pytest.mark.parametrize("huge", [1e200, 1e300, np.finfo(float).max, np.inf])
def test_a_huge_distance_means_never(method, huge):
    Z = fastclust.linkage([3, 1e-99, huge, 2, huge, huge], method)
    assert Z[0].tolist() == [0, 2, 1e-99, 2]
    assert Z[-1, 2] == pytest.approx(huge)


@pytest.mark.parametrize("method", GEOMETRIC)
def test_squares_take_a_wide_range_and_refuse_a_wider(method):
    assert fastclust.linkage([3, 1, 1e250, 2, 1e250, 1e250], method)[0].tolist() == [0, 2, 1, 2]
    for y in [3, 1, 1e300, 2, 1e300, 1e300], [3e-300, 1e-300, 1, 2e-300, 1, 1]:
        with pytest.raises(ValueError, match="range"):
            fastclust.linkage(y, method)


def test_small_distances_are_never_flushed_to_zero():
    D = squareform([3e-150, 1e-150, 1e300, 2e-150, 1e300, 1e300])
    assert fastclust.divisive(D, "precomputed")[0].tolist() == [0, 2, 1e-150, 2]
    assert_array_equal(
        fastclust.k_distances(D, 2, metric="precomputed")[:3], [1e-150, 2e-150, 1e-150]
    )
    model = fastclust.DBSCAN(1.5e-150, min_samples=2, metric="precomputed")
    assert model.fit_predict(D).tolist() == [0, -1, 0, -1]
    with pytest.raises(ValueError, match="range"):
        fastclust.linkage([3e-300, 1e-300, 1e308, 2e-300, 1e308, 1e308])


def test_the_correlation_survives_a_huge_distance():
    y = np.array([3, 1, 1e300, 2, 5, 4])
    Z = fastclust.linkage(y)
    expected = np.corrcoef(y / 1e300, fastclust.cophenet(Z))[0, 1]
    assert fastclust.cophenetic_correlation(Z, y) == pytest.approx(expected)


def graph_with_gaps(kind):
    """Distances among 120 points, many of which are infinite."""
    rng = np.random.default_rng(0)
    y = fastclust.pdist(noise(120, 3))
    if kind == "components":
        y[fastclust.pdist(rng.integers(9, size=(120, 1))) > 0] = np.inf
    else:
        y[rng.random(len(y)) < kind] = np.inf
    return y


each_graph = pytest.mark.parametrize("kind", [0.02, 0.5, 0.98, 1, "components"])


@pytest.mark.kernels
@pytest.mark.usefixtures("each_path")
@each_graph
@pytest.mark.parametrize("method", ANY_METRIC)
def test_infinity_is_the_limit_of_a_huge_distance(kind, method):
    y = graph_with_gaps(kind)
    Z, huge = fastclust.linkage(y, method), fastclust.linkage(y.clip(max=1e200), method)
    finite = huge[:, 2] < 1e100
    assert fastclust.is_valid_linkage(Z)
    assert_allclose(Z[finite], huge[finite], rtol=1e-12)
    assert np.isposinf(Z[~finite, 2]).all()


@pytest.mark.usefixtures("each_search")
@each_graph
def test_density_with_infinite_distances(kind):
    D = squareform(graph_with_gaps(kind))
    huge = D.clip(max=1e200)
    assert_array_equal(fastclust.k_distances(D, 4, metric="precomputed"), np.sort(D)[:, 3])
    dbscan = fastclust.DBSCAN(0.8, min_samples=3, metric="precomputed")
    assert_array_equal(dbscan.fit_predict(D), dbscan.fit_predict(huge))
    model, limit = (fastclust.HDBSCAN(4, 3, metric="precomputed").fit(M) for M in (D, huge))
    assert_array_equal(model.labels_, limit.labels_)
    assert_array_equal(model.linkage_matrix_[:, 2].clip(max=1e200), limit.linkage_matrix_[:, 2])
    assert np.isfinite([model.probabilities_, model.outlier_scores_]).all()


def test_estimators_fit_predict_and_save_with_infinity(tmp_path):
    D = with_one_infinity()
    for model in [
        fastclust.HDBSCAN(3, 2, metric="precomputed"),
        fastclust.DBSCAN(2, min_samples=2, metric="precomputed"),
        fastclust.AgglomerativeClustering(metric="precomputed", linkage="complete"),
    ]:
        labels = model.fit_predict(D)
        assert (labels == labels[0]).tolist() == [True] * 3 + [False] * 3
        assert labels[3] == labels[4] == labels[5] >= 0
        fastclust.save(model, tmp_path / "model.npz")
        assert_array_equal(fastclust.load(tmp_path / "model.npz").predict(D), labels)
    assert fastclust.suggest_eps(D, 6, metric="precomputed") < np.inf


@pytest.mark.parametrize(
    "call",
    [
        lambda D: fastclust.linkage(D, "ward", "precomputed"),
        lambda D: fastclust.linkage(D, "single", "precomputed", optimal_ordering=True),
        lambda D: fastclust.divisive(D, "precomputed"),
        lambda D: fastclust.silhouette_score(D, LABELS, metric="precomputed"),
        lambda D: fastclust.cophenet(fastclust.linkage(LINE), D),
    ],
)
def test_infinity_is_refused_where_it_has_no_meaning(call):
    with pytest.raises(ValueError, match="inf at row 0, column 5; this method needs finite"):
        call(with_one_infinity())


@pytest.mark.parametrize("bad", [np.nan, -np.inf, -1])
def test_other_values_are_refused_beside_infinity(bad):
    D = with_one_infinity()
    model = fastclust.HDBSCAN(3, 2, metric="precomputed").fit(D)
    D[2, 3] = D[3, 2] = bad
    for call in model.predict, model.fit:
        with pytest.raises(ValueError, match="at row 2, column 3"):
            call(D)


def test_infinity_must_be_mirrored():
    D = with_one_infinity()
    D[0, -1] = 12.5
    with pytest.raises(ValueError, match="not symmetric"):
        fastclust.linkage(D, "single", "precomputed")


@pytest.mark.parametrize("part", [np.tril, np.triu, np.asarray])
def test_a_matrix_or_its_triangle_is_not_taken_for_points(part):
    D = fastclust.proximity_matrix([[0], [1], [5], [12]])
    Z = fastclust.linkage(D, metric="precomputed")
    for call in [
        fastclust.linkage,
        fastclust.divisive,
        lambda y: fastclust.optimal_leaf_ordering(Z, y),
        lambda y: fastclust.cophenetic_correlation(Z, y),
    ]:
        with pytest.raises(ValueError, match="looks like a square distance matrix"):
            call(part(D))
    assert len(fastclust.linkage(part(D), metric="euclidean")) == 3


def test_a_precomputed_triangle_gets_advice():
    with pytest.raises(ValueError, match="add its transpose"):
        fastclust.linkage(np.tril(fastclust.proximity_matrix(LINE)), metric="precomputed")


def mean_gap(u, v):
    return np.nanmean(np.abs(u - v))


def letters_apart(u, v):
    return float((u != v).sum())


@pytest.mark.parametrize(
    ("X", "metric", "heights"),
    [
        ([[0, 0], [1, np.nan], [10, 10], [11, np.nan]], mean_gap, [1, 1, 10]),
        ([list("aab"), list("aac"), list("xyz"), list("xyw")], letters_apart, [1, 1, 3]),
    ],
)
def test_a_metric_may_handle_gaps_or_text(X, metric, heights):
    Z = fastclust.linkage(X, "average", metric, optimal_ordering=True)
    assert Z[:, 2].tolist() == heights
    assert fastclust.divisive(X, metric)[:2, 2].tolist() == [1, 1]
    assert fastclust.cophenetic_correlation(Z, X, metric) > 0.9
    assert fastclust.fclusterdata(X, 2, "maxclust", metric).tolist() == [1, 1, 2, 2]
    assert fastclust.k_distances(X, 2, metric=metric).tolist() == [1] * 4
    assert fastclust.silhouette_score(X, [0, 0, 1, 1], metric=metric, sample_size=4) > 0.6
    for model in [
        fastclust.AgglomerativeClustering(metric=metric, linkage="average"),
        fastclust.DBSCAN(1, min_samples=2, metric=metric),
        fastclust.HDBSCAN(2, metric=metric),
    ]:
        first, second, third, fourth = labels = model.fit_predict(X)
        assert first == second != third == fourth
        assert_array_equal(model.predict(X), labels)


def test_a_metric_may_not_return_nan_or_a_negative_number():
    model = fastclust.DBSCAN(metric=lambda u, v: abs(u - v)[0] - (u[0] == 99) * 500).fit(
        blobs(99, 1)
    )
    for row in np.nan, 99:
        with pytest.raises(ValueError, match="the result of metric has"):
            model.predict([[row]])

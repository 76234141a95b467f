"""k-means, prediction, scores and model files on sparse rows; and dense rows of zeros."""

import pickle
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics
from sklearn.base import clone

import fastclust
from fastclust import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans, KMedoids
from fastclust._utils import thresholds
from fastclust._utils.table import Table
from fastclust.distance._empty_rows import allowing_empty_rows
from fastclust.distance._sources import from_points

from ..oracles import same_partition
from .cases import KINDS, square, table

each_metric = pytest.mark.parametrize("metric", ["euclidean", "cosine"])
each_model = pytest.mark.parametrize(
    "model",
    [
        AgglomerativeClustering(5, metric="cosine", linkage="average"),
        DBSCAN(0.3, min_samples=3, metric="cosine"),
        HDBSCAN(3, metric="cosine"),
        KMedoids(4, metric="cosine", random_state=0),
        KMeans(4, metric="cosine", random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)


def without_ties(seed=0):
    """Rows that all share a column, except for the empty ones."""
    X = table("common term", seed=seed)
    X[2::15] = 0
    return X


@each_metric
@pytest.mark.parametrize("kind", ["common term", "far column"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("tol", [1e-12, 5])
def test_kmeans_takes_the_steps_that_it_takes_on_dense_rows(kind, metric, weighted, tol):
    X, weights = table(kind, 200), np.arange(200) % 3 if weighted else None
    S, start = sparse.csr_array(X), X[[1, 2, 3, 6, 7]]
    start[-1] = -start[0]  # This cluster starts empty.
    ours, dense = (
        KMeans(5, metric=metric, init=start, tol=tol).fit(rows, sample_weight=weights)
        for rows in (S, X)
    )
    assert_array_equal(ours.labels_, dense.labels_)
    assert ours.n_iter_ == dense.n_iter_
    assert_allclose(ours.cluster_centers_, dense.cluster_centers_, atol=1e-12)
    assert_allclose([ours.inertia_, -ours.score(S, sample_weight=weights)], dense.inertia_)
    assert_allclose(ours.transform(S), dense.transform(X), atol=1e-12)


@each_metric
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("init", ["k-means++", "random", lambda X, k, random_state: X[1 : k + 1]])
def test_kmeans_predicts_its_own_labels(metric, dtype, init):
    S = sparse.csr_array(table("signed").astype(dtype))
    model = KMeans(4, metric=metric, init=init, random_state=0).fit(S)
    assert model.cluster_centers_.dtype == model.transform(S).dtype == dtype
    assert_array_equal(model.predict(S), model.labels_)
    assert len(set(model.labels_)) == 4


@pytest.mark.kernels
@each_metric
@pytest.mark.parametrize("k", [3, 17, 40])
@pytest.mark.parametrize("hazard", ["none", "offset", "outlier", "copies"])
def test_running_sums_give_the_labels_of_dense_rows(metric, k, hazard):
    X = table("common term", 300)
    X = X[X.any(axis=1)]
    if hazard == "offset":
        X[:, 3] += 1e9 if metric == "euclidean" else 100
    elif hazard == "outlier":  # It passes through a cluster, whose sums then lose their digits.
        X[-1] *= 1e14
    elif hazard == "copies":
        X[100:200] = X[:2].repeat(50, axis=0)
    ours, dense = (
        KMeans(k, metric=metric, init=X[:k], tol=0).fit(rows) for rows in (sparse.csr_array(X), X)
    )
    assert_array_equal(ours.labels_, dense.labels_)
    if metric == "euclidean":
        groups = (X[ours.labels_ == label] for label in range(k))
        assert_allclose(ours.inertia_, sum(len(g) * (g - g[0]).var(axis=0).sum() for g in groups))


@pytest.mark.parametrize("constant", [1e4 + 0.1, 1e6 + 0.1, 1e7 + 0.1])
def test_rounding_does_not_build_up_in_the_sums_of_many_rows(constant):
    X = np.random.default_rng(0).normal(size=(30_000, 4))
    X[:, 0] = constant
    model = KMeans(3, init=X[:3], max_iter=8, tol=0)
    assert_array_equal(model.fit_predict(sparse.csr_array(X)), model.fit_predict(X))


@each_metric
def test_a_cluster_may_weigh_next_to_nothing(metric):
    X = np.random.default_rng(0).normal(size=(150, 12))
    weights = np.r_[1, np.full(149, 1e-170)]
    ours, dense = (
        KMeans(6, metric=metric, init=X[:6]).fit(rows, sample_weight=weights)
        for rows in (sparse.csr_array(X), X)
    )
    assert_array_equal(ours.labels_, dense.labels_)


@each_metric
def test_the_start_may_use_columns_that_no_row_has(metric):
    X, start = np.split(np.random.default_rng(0).normal(size=(105, 8)), [100])
    X[:, [0, 3, 7]] = 0
    model = KMeans(5, metric=metric, init=start, max_iter=1)
    assert_array_equal(model.fit_predict(sparse.csr_array(X)), model.fit_predict(X))


@pytest.mark.parametrize("scale", [1e-200, 3, 1e200])
def test_the_lengths_of_edited_centres_do_not_count_under_cosine(scale):
    X = sparse.csr_array(table("text"))
    model = KMeans(4, metric="cosine", random_state=0).fit(X)
    model.cluster_centers_[1] *= scale
    assert_array_equal(model.predict(X), model.labels_)
    assert_allclose(-model.score(X), model.inertia_)


def test_seeding_draws_what_it_draws_from_dense_rows():
    X, weights = table("text"), np.arange(90) % 3
    ours, dense = (
        fastclust.kmeans_plusplus(rows, 6, sample_weight=weights, random_state=1)
        for rows in (sparse.csr_array(X), X)
    )
    assert_array_equal(ours[0], dense[0])


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_kmeans_at_extreme_scales(scale):
    S = sparse.csr_array(table("common term"))
    usual, model = (KMeans(3, random_state=0).fit(rows) for rows in (S, S * scale))
    assert_allclose(model.cluster_centers_, usual.cluster_centers_ * scale)
    assert_allclose(model.transform(S * scale), usual.transform(S) * scale)
    assert_allclose([model.inertia_, -model.score(S * scale)], usual.inertia_ * scale**2)


def test_kmeans_on_copies_and_on_rows_that_cancel():
    with pytest.warns(UserWarning, match="only 2 of n_clusters=3"):
        model = KMeans(3).fit(sparse.csr_array([[0.1, 0]] * 7 + [[0, 0.3]] * 3))
    assert model.inertia_ == 0
    model = KMeans(1, metric="cosine", init=[[0, 2]]).fit(sparse.csr_array([[1, 0], [-1, 0]]))
    assert model.cluster_centers_.tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="none has a direction"):
        KMeans(1, metric="cosine").fit(sparse.csr_array((3, 2)))
    with pytest.raises(ValueError, match="row 0 of init is all zeros"):
        KMeans(1, metric="cosine", init=[[0, 0]]).fit(sparse.eye_array(2))
    with pytest.raises(MemoryError, match="centres"):
        KMeans(2).fit(sparse.csr_array((3, 2**50)))


@each_model
@pytest.mark.parametrize("widening", [0, 20])
def test_dense_rows_of_zeros_are_treated_as_empty_ones(model, widening, monkeypatch):
    monkeypatch.setattr(thresholds, "MOST_WIDENING", widening)
    X, new = without_ties(), without_ties(seed=1)
    filled = new.any(axis=1)
    ours, dense = clone(model).fit(sparse.csr_array(X)), clone(model).fit(X)
    assert same_partition(ours.labels_[X.any(axis=1)], dense.labels_[X.any(axis=1)])
    for fitted in ours, dense:
        labels = fitted.predict(sparse.csr_array(new))
        assert_array_equal(labels[filled], fitted.predict(new[filled]))
        assert same_partition(labels[filled], dense.predict(new)[filled])
        if isinstance(model, DBSCAN | HDBSCAN):
            assert set(fitted.labels_[~X.any(axis=1)]) == set(fitted.predict(new[~filled])) == {-1}


@each_model
def test_a_model_of_dense_rows_without_zeros_predicts_any_rows(model):
    model, new = clone(model).fit(table("common term")), without_ties(seed=1)
    filled = new.any(axis=1)
    assert_array_equal(model.predict(new)[filled], model.predict(sparse.coo_array(new[filled])))


def test_choose_k_takes_dense_rows_of_zeros():
    X = without_ties()
    choice = fastclust.choose_k(X, [3], "average", metric="cosine")
    expected = metrics.silhouette_score(X, choice.labels[3], metric="cosine")
    assert_allclose(choice.table["silhouette"], expected)


def test_heights_and_costs_of_dense_rows_of_zeros():
    X, weights = without_ties(), np.arange(90) % 3
    options = {"metric": "cosine", "metric_params": {"w": weights + 1}}
    cores = np.sort(square(X * np.sqrt(weights + 1), "cosine"))[:, 2]
    assert_allclose(fastclust.k_distances(X, 3, metric="cosine", w=weights + 1), cores, atol=1e-15)
    assert (HDBSCAN(3, **options).fit(X).linkage_matrix_[-6:, 2].round(12) == 1).all()
    model = KMeans(4, metric="cosine", random_state=0).fit(X, sample_weight=weights)
    distances = metrics.pairwise.cosine_distances(X, model.cluster_centers_)
    assert_allclose(model.transform(X), distances, atol=1e-14)
    assert_array_equal([model.labels_, model.predict(X)], [distances.argmin(axis=1)] * 2)
    cost = weights @ distances.min(axis=1)
    assert_allclose([model.inertia_, -model.score(X, sample_weight=weights)], cost)


@each_model
@pytest.mark.parametrize("container", [sparse.csc_matrix, np.asarray])
def test_saving_and_pickling(model, container, tmp_path):
    S, new = container(table("text").astype(np.float32)), sparse.csr_array(table("text", seed=1))
    model = clone(model).fit(S)
    fastclust.save(model, tmp_path / "model.npz")
    for copy in fastclust.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model)):
        assert_array_equal(copy.predict(new), model.predict(new))


@pytest.mark.parametrize("method", ["complete", "average"])
def test_connectivity(method):
    X, chain = table("common term", seed=2)[6:28], sparse.eye_array(22, k=1)
    trees = (
        fastclust.linkage(rows, method, connectivity=chain) for rows in (sparse.csr_array(X), X)
    )
    assert_allclose(*trees)


@pytest.mark.parametrize("kind", KINDS)
def test_scores(kind):
    X, labels = table(kind), np.minimum(np.arange(90) % 7 + 9 * (np.arange(90) == 34), 7)
    S = sparse.csr_array(X)
    for metric in "cosine", "sqeuclidean", "euclidean", "jaccard":
        expected = metrics.silhouette_samples(square(X, metric), labels, metric="precomputed")
        for rows in S, X:
            ours = fastclust.silhouette_samples(rows, labels, metric=metric)
            assert_allclose(ours, expected, atol=1e-9)
    for name in "calinski_harabasz_score", "davies_bouldin_score":
        assert_allclose(getattr(fastclust, name)(S, labels), getattr(fastclust, name)(X, labels))
    sampled = (
        fastclust.silhouette_score(x, labels, sample_size=40, random_state=0) for x in (S, X)
    )
    assert_allclose(*sampled)


@pytest.mark.parametrize("offset", [1e12, -1e15])
def test_scores_keep_their_digits_beside_a_column_far_from_zero(offset):
    near, labels = table("text"), np.arange(90) % 7
    near[:, 3] = np.random.default_rng(0).integers(-9, 9, 90) / 8
    far = sparse.csr_array(near + offset * (np.arange(90) == 3))
    for score in (
        fastclust.calinski_harabasz_score,
        fastclust.davies_bouldin_score,
        partial(fastclust.silhouette_samples, metric="sqeuclidean"),
    ):
        assert_allclose(score(far, labels), score(near, labels), rtol=1e-10)


def test_hamming_refuses_integers_that_float64_would_confuse():
    codes = sparse.csr_array(np.array([[0, 2**53 - 1], [0, 2**53 - 2], [0, 2**60], [0, 2**60 + 1]]))
    assert fastclust.pdist(codes[:2], "hamming") == 0.5
    with pytest.raises(ValueError, match=r"row 2, column 1.*renumber them"):
        fastclust.pdist(codes, "hamming")


def test_means_and_transposes_of_more_entries_than_one_step_takes():
    X = np.random.default_rng(0).integers(1, 9, (1100, 1000))
    model = KMeans(1).fit(sparse.csr_array(X))
    assert_allclose(model.cluster_centers_[0], X.mean(axis=0))


@pytest.mark.parametrize("method", ["kmeans", "kmedoids", "ward"])
def test_choose_k(method):
    X = np.kron(np.eye(3), np.ones((6, 4))) * np.random.default_rng(0).uniform(1, 2, (18, 12))
    ours, dense = (fastclust.choose_k(x, range(2, 5), method) for x in (sparse.coo_array(X), X))
    assert ours.best_k == dense.best_k == 3
    assert_allclose(ours.table[1].tolist(), dense.table[1].tolist())


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_centres_can_start_a_dense_fit(metric):
    X = table("common term")
    given, expected = (
        fastclust.KMeans(3, metric=metric, init=init).fit(X).cluster_centers_
        for init in (sparse.csr_array(X[:3]), X[:3])
    )
    assert_array_equal(given, expected)


def test_the_mean_of_a_column_far_from_zero_is_rounded_once():
    offsets = np.linspace(0, 1, 20_000)[:, None]
    model = fastclust.KMeans(1).fit(sparse.csr_array(1.7e12 + offsets))
    assert model.cluster_centers_[0, 0] == 1.7e12 + 0.5


def test_kmeans_labels_are_exact_beside_a_column_far_from_zero():
    X = table("text")
    X[:, 3] = 1.7e9 + np.random.default_rng(0).normal(size=90)
    model = fastclust.KMeans(9, random_state=0).fit(sparse.csr_array(X))
    squares = ((X[:, None] - model.cluster_centers_) ** 2).sum(axis=2)
    assert_array_equal(model.labels_, squares.argmin(axis=1))
    assert_allclose(model.inertia_, squares.min(axis=1).sum(), rtol=1e-10)


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "hamming", "jaccard"])
def test_predict_prepares_the_training_rows_once(metric, monkeypatch):
    X = table("signed")
    S = sparse.csr_array(X)
    model = fastclust.AgglomerativeClustering(20, metric=metric, linkage="average").fit(S[:60])
    expected = model.labels_[fastclust.cdist(S[60:], S[:60], metric).argmin(axis=1)]
    model.predict(S[:1])
    monkeypatch.delattr("fastclust._neighbors.lookup.from_points")
    assert_array_equal(model.predict(S[60:]), expected)
    assert_array_equal(model.predict(X[60:]), expected)


def test_weighted_cosine_gives_many_rows_of_zeros_no_columns():
    X, w = np.random.default_rng(0).random((400, 3)), np.array([1, 0, 3])
    X[::2] = 0
    source = from_points([allowing_empty_rows(Table(X, "X"), "cosine")], "cosine", {"w": w}).source
    assert source.width == 3
    assert_allclose(
        fastclust.k_distances(X, 9, metric="cosine", w=w),
        np.sort(square(X * np.sqrt(w), "cosine"))[:, 8],
    )

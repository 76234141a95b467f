"""Bad arguments, edited models and input that changes under a call give errors, never a crash."""

import contextlib
import itertools

import numpy as np
import pytest

import fastclust

from .datasets import blobs, noise
from .oracles import METHODS

X = noise(30, 2)
D, Z, LABELS = fastclust.proximity_matrix(X), fastclust.linkage(X), np.arange(30) % 3
HUGE = 10**5000
BAD_ARGUMENTS = {
    "max_iter": lambda: fastclust.KMeans(2, max_iter=2**63).fit(X),
    "n_init": lambda: fastclust.KMeans(2, n_init=2**63).fit(X),
    "n_clusters": lambda: fastclust.AgglomerativeClustering(HUGE).fit(X),
    "tol": lambda: fastclust.KMeans(2, tol=HUGE).fit(X),
    "eps": lambda: fastclust.DBSCAN(HUGE).fit(X),
    "min_samples": lambda: fastclust.DBSCAN(min_samples=-HUGE).fit(X),
    "min_cluster_size": lambda: fastclust.HDBSCAN(2**63, 2).fit(X),
    "metric_params": lambda: fastclust.DBSCAN(metric_params=3).fit(X),
    "height": lambda: fastclust.cut_tree(Z, height=HUGE),
    "t ": lambda: fastclust.fcluster(Z, HUGE),
    "p ": lambda: fastclust.pdist(X, "minkowski", p="3"),
    "force": lambda: fastclust.squareform(D, None),
    "metric": lambda: fastclust.pdist(X[:1], "cosin"),
    "random_state": lambda: fastclust.silhouette_score(X, LABELS, sample_size=9, random_state=-1),
    "'colour'": lambda: fastclust.silhouette_score(D, LABELS, metric="precomputed", colour=1),
    "'q'": lambda: fastclust.k_distances(D, metric="precomputed", q=1),
    "'r'": lambda: fastclust.HDBSCAN(metric="precomputed", metric_params={"r": 1}).fit(D),
}


@pytest.mark.parametrize("name", BAD_ARGUMENTS)
def test_the_error_names_the_argument(name):
    with pytest.raises((TypeError, ValueError), match=name):
        BAD_ARGUMENTS[name]()


def test_huge_limits_mean_no_limit():
    with fastclust.config(memory_limit=1e30):
        assert fastclust.cophenetic_correlation(Z, X) > 0
        assert fastclust.fcluster(Z, 1e30, "maxclust").max() == 30
        assert fastclust.inconsistent(Z, 10**30)[-1, 2] == 29
    assert fastclust.KMeans(2, max_iter=2**63 - 1, random_state=2**80).fit(X).n_iter_ < 30


@pytest.mark.parametrize("method", ["predict", "transform", "score"])
@pytest.mark.parametrize(
    "centres",
    [noise(2, 3000), noise(2, 1), noise(0, 2), np.zeros(2), [[0, np.nan], [1, 1]], [[np.inf, 0]]],
)
def test_edited_centres_are_checked(method, centres):
    model = fastclust.KMeans(2).fit(X)
    model.cluster_centers_ = centres
    with pytest.raises(ValueError, match="cluster_centers_"):
        getattr(model, method)(noise(20_000, 2))


@pytest.mark.parametrize("centres", [[[0, 0], [5, 5], [9, 0]], np.array([[0, 5, 9], [0, 5, 0]]).T])
def test_sound_edits_of_the_centres_are_used(centres):
    model = fastclust.KMeans(2).fit(X)
    model.cluster_centers_ = centres
    assert model.predict([[8, 1], [4, 4]]).tolist() == [2, 1]


@pytest.mark.parametrize(
    "model", [fastclust.AgglomerativeClustering(), fastclust.DBSCAN(9), fastclust.HDBSCAN()]
)
def test_other_edited_state_is_checked(model):
    model.labels_ = model.fit_predict(X)[:5]
    with pytest.raises(ValueError, match="labels_"):
        model.predict(X)
    model.fit(X).n_features_in_ = 3000
    with pytest.raises(ValueError, match="3000"):
        model.predict(noise(300, 3000))


def spoil_at_each_report(call, data):
    """Run the call again and again, writing to its input one progress report later each time."""
    for value in np.nan, np.inf, -1e308:
        for first in itertools.count():
            spoiled, reports = data.copy(), itertools.count()

            def spoil(stage, fraction, spoiled=spoiled, reports=reports, first=first, value=value):
                if (report := next(reports)) >= first:
                    spoiled[report % 3 :: 3] = value

            with (
                fastclust.config(progress=spoil),
                np.errstate(all="ignore"),
                contextlib.suppress(ValueError, UserWarning),
            ):
                call(spoiled)
            if next(reports) <= first or first > 5:
                break
    assert first > 0, "the input was never written to"


@pytest.mark.usefixtures("each_path")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("data", [blobs(300, 2), blobs(300, 40), fastclust.pdist(blobs(200, 2))])
def test_linkage_of_input_that_changes(method, data):
    spoil_at_each_report(lambda y: fastclust.linkage(y, method), data)


TREE = fastclust.linkage(blobs(300, 2))
CALLS = {
    "divisive": fastclust.divisive,
    "ordering": lambda X: fastclust.optimal_leaf_ordering(TREE, X),
    "correlation": lambda X: fastclust.cophenetic_correlation(TREE, X),
    "cosine": lambda X: fastclust.linkage(X, "average", "cosine"),
    "braycurtis": lambda X: fastclust.linkage(X, "average", "braycurtis"),
    "seuclidean": lambda X: fastclust.linkage(X, "complete", "seuclidean"),
    "HDBSCAN": fastclust.HDBSCAN().fit,
    "DBSCAN": fastclust.DBSCAN(3).fit,
    "k_distances": fastclust.k_distances,
    "predict": lambda X: fastclust.HDBSCAN().fit(blobs(*X.shape)).predict(X),
    "KMeans": fastclust.KMeans(20).fit,
    "silhouette": lambda X: fastclust.silhouette_score(X, np.arange(300) % 3),
}


@pytest.mark.usefixtures("each_search")
@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("width", [2, 40])
def test_other_calls_on_input_that_changes(name, width):
    spoil_at_each_report(CALLS[name], blobs(300, width))

"""Each public call on dense rows, beside its peers."""

from functools import partial

import faiss
import fastcluster
import hdbscan_rs
import kmedoids
import numpy as np
from dbscan import DBSCAN as grid_dbscan
from quitefastmst import mst_euclid
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn import cluster, metrics, neighbors, preprocessing

import fastclust

from .contest import Contest, all_pairs, by_products, each_row, matrices, same_call, searches, times

K = 12
SAME_START = {"max_iter": 30, "n_init": 1}


def floats(X):
    """Some peers take no integers."""
    return X if X.dtype.kind == "f" else X.astype(np.float32)


def suited_to(metric, X):
    """A row of zeros has no cosine distance."""
    return X[X.any(axis=1)] if metric == "cosine" else X


def distances(metric, X):
    """Matrix products are the fastest peer on wide rows, though they lose digits."""
    X = suited_to(metric, X)
    ours, scipy = same_call("pdist", distance, lambda X: (X, metric))(X)
    products = partial(metrics.pairwise_distances, X, metric=metric)
    return [ours, scipy if X.shape[1] < 100 or metric == "cityblock" else products]


def linkages(method, metric, X):
    def from_products():
        D = metrics.pairwise_distances(X, metric=metric)
        return fastcluster.linkage(distance.squareform(D, checks=False), method, preserve_input=0)

    X, peers, width = suited_to(metric, X), [], X.shape[1]
    if method in ("single", "ward", "centroid", "median") and width < 100:
        peers.append(partial(fastcluster.linkage_vector, X, method, metric))
    if method == "single" and metric == "euclidean" and 1 < width < 100:
        peers.append(partial(mst_euclid, floats(X)))
    if width >= 100 and metric != "cityblock" and len(X) < 30_000:
        peers.append(from_products)
    elif len(X) < 30_000 or not peers:
        peers.append(partial(fastcluster.linkage, X, method, metric))
    return [partial(fastclust.linkage, X, method, metric), *peers]


def condensed_linkages(method, X):
    D = fastclust.pdist(X)
    return [partial(module.linkage, D, method) for module in (fastclust, fastcluster)]


def tree(X):
    return fastclust.linkage(X[:, :: X.shape[1] // 16 + 1], "ward")


def labels(X):
    return fastclust.KMeans(K, random_state=0, max_iter=3).fit_predict(X)


def estimators(name, method, X, **params):
    models = [getattr(module, name)(**params) for module in (fastclust, cluster)]
    if method != "fit":
        models = [model.fit(X[:1000]) for model in models]
    return [partial(getattr(model, method), X) for model in models]


def kmeans_iterations(k, X):
    """All start from the same centres, so that none is lucky in its number of iterations."""
    start = fastclust.kmeans_plusplus(X[:5000], k, random_state=0)[0]
    ours, theirs = estimators("KMeans", "fit", X, n_clusters=k, init=start, **SAME_START)
    if X.dtype != np.float32:
        return [ours, theirs]
    rounds = ours().n_iter_
    model = faiss.Kmeans(X.shape[1], k, niter=rounds, max_points_per_centroid=len(X))
    model.cp.min_points_per_centroid = 1
    return [ours, theirs, partial(model.train, X, init_centroids=start)]


def dense_radius(X, metric="euclidean"):
    """An eps at which about half of the rows are core points."""
    search = neighbors.NearestNeighbors(n_neighbors=5, metric=metric).fit(X)
    nearest = search.kneighbors(X[:200])[0][:, -1]
    return float(np.median(nearest)) * 1.001 or 1e-3


def dbscans(X):
    eps = dense_radius(X)
    ours, theirs = estimators("DBSCAN", "fit", X, eps=eps)
    if not 2 <= X.shape[1] <= 3:
        return [ours, theirs]
    grid = partial(grid_dbscan, X.astype(float), eps, 5)
    return [ours, grid, theirs] if len(X) <= 5000 else [ours, grid]


def hdbscans(X):
    ours, theirs = estimators("HDBSCAN", "fit", X, min_cluster_size=10, copy=False)
    rust = partial(hdbscan_rs.HDBSCAN(min_cluster_size=10).fit_predict, X.astype(float))
    return [ours, rust, theirs] if len(X) <= 1000 else [ours, rust]


def k_distances(X):
    search = neighbors.NearestNeighbors(n_neighbors=5, n_jobs=-1 if len(X) > 1000 else 1)
    return [partial(fastclust.suggest_eps, X), lambda: search.fit(X).kneighbors(X)]


def medoids(X):
    def peer():
        return kmedoids.fasterpam(metrics.pairwise_distances(X), K, random_state=0)

    return [partial(fastclust.KMedoids(K, random_state=0).fit, X), peer]


def choices(X):
    def loop():
        for k in range(2, 6):
            metrics.silhouette_score(X, cluster.KMeans(k, random_state=0).fit_predict(X))

    return [partial(fastclust.choose_k, X, range(2, 6)), loop]


def nearest_labels(name, X, **params):
    """No peer predicts from these models, so users search the fitted rows themselves."""
    known = X[::2][:2000]
    model = getattr(fastclust, name)(**params).fit(known)
    search = neighbors.NearestNeighbors(n_neighbors=5 if name == "HDBSCAN" else 1).fit(known)
    return [partial(model.predict, X), lambda: model.labels_[search.kneighbors(X)[1]]]


def outliers(X):
    def by_numpy():
        gaps = np.abs(X - np.median(X, axis=0))
        return (gaps > 5 * np.median(gaps, axis=0)).any(axis=1)

    return [partial(fastclust.find_outliers, X), by_numpy]


def correlations(X):
    Z = tree(X)
    return [
        partial(fastclust.cophenetic_correlation, Z, X),
        lambda: hierarchy.cophenet(Z, distance.pdist(X)),
    ]


def squares(X):
    scipy = [partial(distance.cdist, X, X)] if X.shape[1] < 100 else []
    return [partial(fastclust.proximity_matrix, X), partial(metrics.pairwise_distances, X), *scipy]


def standardizers(X):
    scaler = preprocessing.StandardScaler()
    return [partial(fastclust.standardize, X), partial(scaler.fit_transform, X)]


def condensed(n, d):
    return all_pairs(n, 0)


def of_a_tree(name, cost, arguments, **options):
    """The tree is made from few columns, so the cost does not depend on their number."""
    calls = same_call(name, hierarchy, lambda X: (tree(X), *arguments), **options)
    return Contest(name, lambda n, d: 4 * cost(n, 10), calls)


def distance_contests():
    for metric in "euclidean", "cityblock", "cosine":
        cost = matrices(all_pairs if metric == "cityblock" else by_products)
        yield Contest(f"pdist {metric}", cost, partial(distances, metric))
    calls = same_call("cdist", distance, lambda X: (X, X[:100]))
    yield Contest("cdist to 100 rows", times(2, each_row), calls)
    yield Contest("proximity_matrix", matrices(by_products), squares)
    calls = same_call("squareform", distance, lambda X: [fastclust.pdist(X)])
    yield Contest("squareform", matrices(times(2, condensed)), calls)


def linkage_contests():
    def cost(n, d):
        return by_products(n, d) * 2 if d >= 100 and n < 30_000 else all_pairs(n, d)

    for method in "single", "complete", "average", "weighted", "ward", "centroid", "median":
        yield Contest(f"linkage {method}", cost, partial(linkages, method, "euclidean"))
    yield Contest("linkage average cosine", cost, partial(linkages, "average", "cosine"))
    yield Contest(
        "linkage complete cityblock", all_pairs, partial(linkages, "complete", "cityblock")
    )
    for method in "single", "average", "ward", "centroid":
        calls = partial(condensed_linkages, method)
        yield Contest(f"linkage {method} condensed", matrices(condensed), calls)
    calls = partial(estimators, "AgglomerativeClustering", "fit")
    yield Contest("AgglomerativeClustering.fit", matrices(times(2, all_pairs)), calls)


def tree_contests():
    yield of_a_tree("fcluster", each_row, [K, "maxclust"])
    yield of_a_tree("cut_tree", matrices(all_pairs), [K])
    yield of_a_tree("cophenet", matrices(all_pairs), [])
    yield of_a_tree("dendrogram", times(20, each_row), [], no_plot=True)
    for name in "inconsistent", "leaves_list", "is_valid_linkage":
        yield of_a_tree(name, each_row, [])
    yield Contest("cophenetic_correlation", matrices(times(2, all_pairs)), correlations)
    calls = same_call("optimal_leaf_ordering", hierarchy, lambda X: (tree(X), X))
    yield Contest("optimal_leaf_ordering", lambda n, d: 3e-9 * n**3, calls)


def kmeans_contests():
    for k in K, 100:
        cost = times(k / 10, each_row)
        yield Contest(f"KMeans.fit k={k}", cost, partial(kmeans_iterations, k))
        calls = same_call("kmeans_plusplus", cluster, lambda X, k=k: (floats(X), k), random_state=0)
        yield Contest(f"kmeans_plusplus k={k}", cost, calls)
        calls = partial(estimators, "KMeans", "predict", n_clusters=k, random_state=0)
        yield Contest(f"KMeans.predict k={k}", times(0.3, each_row), calls)
    for method in "transform", "score":
        calls = partial(estimators, "KMeans", method, n_clusters=K, random_state=0)
        yield Contest(f"KMeans.{method}", times(0.3, each_row), calls)
    yield Contest("KMedoids.fit", matrices(times(3, by_products)), medoids)


def density_contests():
    yield Contest("DBSCAN.fit", searches, dbscans)
    yield Contest("HDBSCAN.fit", lambda n, d: (searches if d <= 3 else all_pairs)(n, d), hdbscans)
    yield Contest("suggest_eps", searches, k_distances)
    for name, params in [
        ("AgglomerativeClustering", {"n_clusters": 5}),
        ("DBSCAN", {"eps": 1e5, "min_samples": 2}),
        ("HDBSCAN", {}),
    ]:
        calls = partial(nearest_labels, name, **params)
        yield Contest(f"{name}.predict", times(5, each_row), calls)


def score_contests():
    yield Contest("choose_k", times(5, by_products), choices)
    for name, cost in [
        ("silhouette_score", by_products),
        ("calinski_harabasz_score", each_row),
        ("davies_bouldin_score", each_row),
    ]:
        yield Contest(name, cost, same_call(name, metrics, lambda X: (X, labels(X))))
    yield Contest("find_outliers", times(2, each_row), outliers)
    yield Contest("normalize", each_row, same_call("normalize", preprocessing, lambda X: [X]))
    yield Contest("standardize", each_row, standardizers)


CONTESTS = [
    *distance_contests(),
    *linkage_contests(),
    *tree_contests(),
    *kmeans_contests(),
    *density_contests(),
    *score_contests(),
]

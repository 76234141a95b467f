"""Each public call beside its peers, for the sweep.

A contest takes the data and returns our call and theirs. Its `cost` is a rough count of the
peers' work for n rows and d columns, by which the sweep leaves out cells that would take long.
"""

from functools import partial

import fastcluster
import hdbscan_rs
import numpy as np
from dbscan import DBSCAN as grid_dbscan
from quitefastmst import mst_euclid
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn import cluster, metrics, neighbors, preprocessing

import fastclust

CONTESTS = {}
K = 12
OF_A_TREE = {  # or of a matrix, so that the number of columns makes no difference
    *["cophenet", "cut_tree", "dendrogram", "fcluster", "inconsistent", "is_valid_linkage"],
    *["leaves_list", "squareform", "to_newick"],
}


def all_pairs(n, d):
    return n * n * (d + 20) / 2


def square_result(n, d):
    """These peers hold several whole matrices, which at 30,000 rows would not fit in memory."""
    return all_pairs(n, d) if n < 30_000 else np.inf


def by_products(n, d):
    return n * n * (d / 25 + 10)


def each_row(n, d):
    return n * d * 30


def searches(n, d):
    return n * 10_000 if d <= 3 else by_products(n, d)


def contest(name, cost, build):
    CONTESTS[name] = cost, build


def same_call(name, module, arguments):
    def build(X):
        given = arguments(X)
        return [partial(getattr(m, name), *given) for m in (fastclust, module)]

    return build


def linkages(method, metric, X):
    peers = [partial(fastcluster.linkage, X, method, metric)] if len(X) <= 20_000 else []
    if method in ("single", "ward", "centroid", "median"):
        peers.append(partial(fastcluster.linkage_vector, X, method, metric))
    if method == "single" and metric == "euclidean" and X.shape[1] > 1:
        peers.append(partial(mst_euclid, X))
    if not peers:
        peers.append(partial(fastcluster.linkage, X, method, metric))
    return [partial(fastclust.linkage, X, method, metric), *peers]


def tree(X):
    return fastclust.linkage(X[:, :3], "ward")


def labels(X):
    return fastclust.KMeans(K, random_state=0, max_iter=3).fit_predict(X)


def estimators(name, method, X, **params):
    models = [getattr(m, name)(**params) for m in (fastclust, cluster)]
    if method != "fit":
        models = [model.fit(X[:1000]) for model in models]
    return [partial(getattr(model, method), X) for model in models]


def dbscans(X):
    eps = fastclust.suggest_eps(X[:3000], 5) * min(1, 3000 / len(X)) ** (1 / X.shape[1])
    grid = [partial(grid_dbscan, X.astype(float), eps, 5)] if 2 <= X.shape[1] <= 3 else []
    return estimators("DBSCAN", "fit", X, eps=eps) + grid


def hdbscans(X):
    ours, theirs = estimators("HDBSCAN", "fit", X, min_cluster_size=10, copy=False)
    rust = partial(hdbscan_rs.HDBSCAN(min_cluster_size=10).fit_predict, X.astype(float))
    return [ours, rust, theirs] if len(X) <= 1000 else [ours, rust]


def k_distances(X):
    search = neighbors.NearestNeighbors(n_neighbors=5, n_jobs=-1 if len(X) > 1000 else 1)
    return [partial(fastclust.suggest_eps, X), lambda: search.fit(X).kneighbors(X)]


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


def layouts(X):
    return [partial(m.dendrogram, tree(X), no_plot=True) for m in (fastclust, hierarchy)]


def newicks(X):
    def text(node):
        if node.is_leaf():
            return str(node.id)
        halves = (f"{text(half)}:{node.dist - half.dist}" for half in (node.left, node.right))
        return f"({','.join(halves)})"

    Z = tree(X)
    return [partial(fastclust.to_newick, Z), lambda: text(hierarchy.to_tree(Z))]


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
    return [
        partial(fastclust.proximity_matrix, X),
        partial(distance.cdist, X, X),
        partial(metrics.pairwise_distances, X),
    ]


for metric in "euclidean", "cityblock", "cosine":
    contest(f"pdist {metric}", all_pairs, same_call("pdist", distance, lambda X, m=metric: (X, m)))
    contest(f"linkage average {metric}", all_pairs, partial(linkages, "average", metric))
for method in "single", "complete", "weighted", "ward", "centroid", "median":
    contest(f"linkage {method}", all_pairs, partial(linkages, method, "euclidean"))
contest("cdist to 100 rows", each_row, same_call("cdist", distance, lambda X: (X, X[:100])))
contest("proximity_matrix", square_result, squares)
contest(
    "squareform", square_result, same_call("squareform", distance, lambda X: [fastclust.pdist(X)])
)
contest("fclusterdata", all_pairs, same_call("fclusterdata", hierarchy, lambda X: (X, 1.1)))
contest("fcluster", each_row, same_call("fcluster", hierarchy, lambda X: (tree(X), K, "maxclust")))
contest("cut_tree", all_pairs, same_call("cut_tree", hierarchy, lambda X: (tree(X), K)))
contest("cophenet", all_pairs, same_call("cophenet", hierarchy, lambda X: [tree(X)]))
contest("cophenetic_correlation", square_result, correlations)
for name in "inconsistent", "leaves_list", "is_valid_linkage":
    contest(name, each_row, same_call(name, hierarchy, lambda X: [tree(X)]))
contest(
    "optimal_leaf_ordering",
    lambda n, d: 3 * n**3,
    same_call("optimal_leaf_ordering", hierarchy, lambda X: (tree(X), X)),
)
for method in "fit", "predict", "transform", "score":
    build = partial(estimators, "KMeans", method, n_clusters=K, random_state=0)
    contest(f"KMeans.{method}", each_row, build)
contest(
    "AgglomerativeClustering.fit", all_pairs, partial(estimators, "AgglomerativeClustering", "fit")
)
contest("DBSCAN.fit", searches, dbscans)
contest("HDBSCAN.fit", lambda n, d: searches(n, 8 * d if d > 3 else d), hdbscans)
for name, params in [
    ("AgglomerativeClustering", {"n_clusters": 5}),
    ("DBSCAN", {"eps": 50, "min_samples": 2}),
    ("HDBSCAN", {}),
]:
    contest(f"{name}.predict", lambda n, d: n * d * 200, partial(nearest_labels, name, **params))
contest("dendrogram", lambda n, d: n * 20_000, layouts)
contest("to_newick", lambda n, d: n * 10_000, newicks)
contest("find_outliers", each_row, outliers)
contest("suggest_eps", searches, k_distances)
contest("choose_k", lambda n, d: 4 * by_products(n, d), choices)
for name, cost in [
    ("silhouette_score", by_products),
    ("silhouette_samples", by_products),
    ("calinski_harabasz_score", each_row),
    ("davies_bouldin_score", each_row),
]:
    contest(name, cost, same_call(name, metrics, lambda X: (X, labels(X))))
contest("normalize", each_row, same_call("normalize", preprocessing, lambda X: [X]))
contest(
    "standardize",
    each_row,
    lambda X: [
        partial(fastclust.standardize, X),
        partial(preprocessing.StandardScaler().fit_transform, X),
    ],
)


def untuned(count, width, rng):
    """Uniform noise, a curved sheet, or heavy-tailed groups of unequal size and shape."""
    kind = rng.integers(3)
    if kind == 0:
        return rng.uniform(size=(count, width))
    if kind == 1:
        sheet = np.sin(rng.normal(size=(count, 4)) @ rng.normal(size=(4, width)))
        return sheet + 0.02 * rng.normal(size=(count, width))
    groups = rng.choice(9, count, p=rng.dirichlet(np.ones(9)))
    centres, spreads = rng.normal(0, 3, (9, width)), rng.lognormal(0, 0.5, (9, width))
    return centres[groups] + spreads[groups] * rng.standard_t(4, (count, width))

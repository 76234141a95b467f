"""The calls on sparse rows, bits, gaps, mixed tables and graphs, beside their peers.

No peer builds a tree from most of these, so users compute the distances first and then call
fastcluster.
"""

from functools import partial

import fastcluster
import gower
import higra
import numpy as np
from scipy.spatial import distance
from sklearn import cluster, metrics, neighbors

import fastclust

from .contest import Contest, all_pairs, by_products, each_row, matrices, same_call, searches, times
from .dense import SAME_START, K, dense_radius, estimators, labels


def jaccard_by_products(bits):
    """This is many times faster than SciPy's loop, and faster than RDKit on these sizes."""
    X = bits.astype(np.float32)
    both, counts = X @ X.T, X.sum(axis=1)
    return 1 - both / np.maximum(counts[:, None] + counts - both, 1)


def gower_matrix(table):
    """The package takes no gaps, and no integer columns."""
    numbers = table.select_dtypes("number").columns
    plain = table.astype(object).fillna(0).astype(dict.fromkeys(numbers, float))
    return gower.gower_matrix(plain)


SQUARE_MATRIX = {
    ("sparse", "cosine"): partial(metrics.pairwise_distances, metric="cosine"),
    ("sparse", "euclidean"): metrics.pairwise_distances,
    ("bits", "jaccard"): jaccard_by_products,
    ("gaps", "nan_euclidean"): metrics.pairwise.nan_euclidean_distances,
    ("mixed", "gower"): gower_matrix,
}


def squares(metric, matrix, X):
    return [partial(fastclust.proximity_matrix, X, metric), partial(matrix, X)]


def linkages(method, metric, matrix, X):
    def peer():
        condensed = distance.squareform(matrix(X), checks=False)
        return fastcluster.linkage(condensed, method, preserve_input=False)

    return [partial(fastclust.linkage, X, method, metric), peer]


def hdbscans(metric, matrix, X):
    theirs = cluster.HDBSCAN(10, metric="precomputed", copy=False)
    return [
        partial(fastclust.HDBSCAN(10, metric=metric).fit, X),
        lambda: theirs.fit(matrix(X).astype(float, copy=False)),
    ]


def sparse_dbscans(X):
    return estimators("DBSCAN", "fit", X, eps=dense_radius(X, "cosine"), metric="cosine")


def sparse_kmeans(k, X):
    start = X[:k].toarray()
    return estimators("KMeans", "fit", X, n_clusters=k, init=start, **SAME_START)


def along_a_graph(method, X):
    """Higra needs a connected graph, so each row is also joined to the next."""
    X = X.astype(float)
    graph = neighbors.kneighbors_graph(X[:, :3], 5).tolil()
    graph.setdiag(1, k=1)
    graph = graph.tocsr()

    def by_higra():
        edges = (graph + graph.T).tocoo()
        once = edges.row < edges.col
        undirected = higra.UndirectedGraph(len(X))
        undirected.add_edges(edges.row[once], edges.col[once])
        if method == "ward":
            return higra.binary_partition_tree_ward_linkage(undirected, X)
        lengths = higra.weight_graph(undirected, X, higra.WeightFunction.L2)
        return getattr(higra, f"binary_partition_tree_{method}_linkage")(undirected, lengths)

    return [partial(fastclust.linkage, X, method, connectivity=graph), by_higra]


def graph_dbscans(X):
    graph = neighbors.kneighbors_graph(X[:, :3], 15, mode="distance")
    eps = float(np.median(graph.data)) or 1e-3
    return estimators("DBSCAN", "fit", graph, eps=eps, metric="precomputed")


def matrix_contests():
    for (kind, metric), matrix in SQUARE_MATRIX.items():
        cost = matrices(times(60, all_pairs) if kind == "mixed" else times(3, by_products))
        calls = {"proximity_matrix": squares, "HDBSCAN.fit": hdbscans}
        for method in "single", "complete", "ward" if metric == "euclidean" else "average":
            calls[f"linkage {method}"] = partial(linkages, method)
        for name, call in calls.items():
            yield Contest(f"{name} {metric}", cost, partial(call, metric, matrix), (kind,))


def sparse_contests():
    contest = partial(Contest, kinds=("sparse",))
    yield contest("DBSCAN.fit cosine", times(2, by_products), sparse_dbscans)
    for k in K, 100:
        yield contest(f"KMeans.fit k={k}", times(k / 2, each_row), partial(sparse_kmeans, k))
    calls = same_call("kmeans_plusplus", cluster, lambda X: (X, K), random_state=0)
    yield contest(f"kmeans_plusplus k={K}", each_row, calls)
    calls = partial(estimators, "KMeans", "predict", n_clusters=K, random_state=0)
    yield contest(f"KMeans.predict k={K}", each_row, calls)
    calls = same_call("silhouette_score", metrics, lambda X: (X, labels(X)), metric="cosine")
    yield contest("silhouette_score cosine", times(2, by_products), calls)


def graph_contests():
    for method in "single", "average", "ward":
        cost = times(10, each_row)
        yield Contest(f"linkage {method} connectivity", cost, partial(along_a_graph, method))
    yield Contest("DBSCAN.fit graph", lambda n, d: 2 * searches(n, 3), graph_dbscans)


CONTESTS = [*matrix_contests(), *sparse_contests(), *graph_contests()]

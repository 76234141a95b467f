"""Replacements for the costly steps of scikit-learn's DBSCAN, HDBSCAN and agglomeration.

Its classes stay in place. Where a `fit` calls a function to build its tree, only that is replaced,
so that its own code still checks the parameters and sets the attributes.
"""

from __future__ import annotations

import sys
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from .. import hierarchy
from .._neighbors.spanning_tree import spanning_tree
from .._utils.config import jobs
from .._utils.parallel import teamwork_on_pairs
from .._utils.sparse_table import is_sparse
from .._utils.types import Array, Floats, Indices
from ..density import DBSCAN
from ..distance._matrices import Arithmetic
from ..distance._sources import from_data, read_data
from ._inputs import finite_array, finite_rows, sklearn_metric
from ._scipy import data_of_tree
from ._targets import Target, find_displaced, require

TREES, HDBSCAN = "sklearn.cluster._agglomerative", "sklearn.cluster._hdbscan.hdbscan"
AGGLOMERATION = "sklearn.cluster.AgglomerativeClustering"
NORMS = ("chebyshev", "cityblock", "euclidean", "minkowski")
TREE_METRICS = {"kd_tree": NORMS, "ball_tree": (*NORMS, "haversine")}
PAIRED_METRICS = ("cityblock", "cosine", "euclidean")  # scikit-learn's metrics for edges.


def _dbscan_fit(self: Any, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
    from sklearn.utils.validation import validate_data

    self._validate_params()
    rows = finite_rows(validate_data(self, X, accept_sparse="csr"))
    require(not self.metric_params, "the metric has options")
    options = {"p": self.p} if self.metric == "minkowski" else {}
    metric = sklearn_metric(self.metric, rows, options)
    if self.algorithm in TREE_METRICS:
        suits = metric in TREE_METRICS[self.algorithm] and not is_sparse(rows)
        require(suits, f"the algorithm is {self.algorithm}")
    if metric == "cosine" and (self.min_samples == 1 or sample_weight is not None):
        # scikit-learn puts a row of zeros at a distance of 1 even from itself.
        require(abs(rows).sum(axis=1).all(), "a row is all zeros")
    model = DBSCAN(self.eps, min_samples=self.min_samples, metric=metric, n_jobs=self.n_jobs)
    model.set_params(**options).fit(rows, sample_weight=sample_weight)
    self.core_sample_indices_, self.labels_ = model.core_sample_indices_, model.labels_
    cores = self.core_sample_indices_
    self.components_ = rows[cores] if len(cores) else np.empty((0, rows.shape[1]))
    return self


def _prim_edges(
    rows: Array, metric: str, options: dict[str, Any], min_samples: int = 1
) -> tuple[Indices, Indices, Floats]:
    """The edges of the spanning tree, which point away from row 0 as Prim's algorithm finds them.

    That decides which child of a merge comes first, and so how scikit-learn numbers the clusters.
    """
    from scipy.sparse import coo_array, csgraph

    distances = from_data(read_data(rows, metric, "X"), metric, options, Arithmetic.ORDER)
    source = distances.source
    with teamwork_on_pairs(source) as team:
        ends, lengths, _ = spanning_tree(team, source.reduced(), min_samples)
    distances.restore(lengths)
    graph = coo_array((np.ones(len(ends)), ends.T), shape=(source.count,) * 2)
    parents = csgraph.breadth_first_order(graph, 0, directed=False)[1]
    first, second = ends.T
    children = np.where(parents[first] == second, first, second)
    return parents[children], children, lengths


def _reachability_tree(
    X: Any,
    *,
    algo: Any = None,
    min_samples: int = 5,
    alpha: float = 1.0,
    metric: Any = "euclidean",
    leaf_size: Any = None,
    n_jobs: int | None = None,
    copy: Any = False,
    **options: Any,
) -> Any:
    """HDBSCAN's single linkage under mutual reachability, for its tree and its matrix methods."""
    theirs, rows = sys.modules[HDBSCAN], finite_rows(X)
    require(alpha == 1, "alpha is not 1")
    with jobs(n_jobs):
        edges = _prim_edges(rows, sklearn_metric(metric, rows, options), options, min_samples)
    return theirs._process_mst(np.rec.fromarrays(edges, dtype=theirs.MST_edge_dtype))


def _linkage_tree(
    X: Any,
    connectivity: Any = None,
    n_clusters: int | None = None,
    linkage: str = "complete",
    affinity: Any = "euclidean",
    return_distance: bool = False,
) -> tuple[Any, ...]:
    require(linkage in ("average", "complete", "single"), f"the linkage is {linkage}")
    return _tree(X, linkage, affinity, connectivity, n_clusters, return_distance)


def _ward_tree(
    X: Any, *, connectivity: Any = None, n_clusters: Any = None, return_distance: Any = False
) -> tuple[Any, ...]:
    require(isinstance(return_distance, bool | np.bool_), "return_distance is not a bool")
    return _tree(X, "ward", "euclidean", connectivity, n_clusters, return_distance)


def _tree(
    X: Any, method: str, metric: Any, connectivity: Any, n_clusters: Any, with_heights: bool
) -> tuple[Any, ...]:
    """The children, the numbers of components and of leaves, the parents, and maybe the heights."""
    rows = finite_array(X)
    require(rows.ndim == 2 and len(rows) > 1, f"X has shape {rows.shape}")
    if connectivity is None:
        require(n_clusters is None, "n_clusters is given without a connectivity")
        Z, components, parents = _free_tree(rows, method, metric), 1, None
    else:
        merges = len(rows) - (1 if n_clusters is None else n_clusters)
        require(isinstance(merges, Integral) and 0 < merges < len(rows), "n_clusters is too large")
        Z, components = _constrained_tree(rows, method, metric, connectivity)
        Z, parents = Z[:merges], np.arange(len(rows) + merges)
        parents[Z[:, :2].astype(np.intp)] = np.arange(len(rows), len(parents))[:, None]
    parts = Z[:, :2].astype(np.intp), components, len(rows), parents
    return (*parts, Z[:, 2]) if with_heights else parts


def _constrained_tree(rows: Array, method: str, metric: Any, graph: Any) -> tuple[Floats, int]:
    """scikit-learn joins up the components of the graph in its own way, and warns if it must."""
    require(method != "single", "scikit-learn's single linkage on a graph is as fast")
    name = sklearn_metric(metric, rows)
    require(name in (*PAIRED_METRICS, "precomputed"), f"the metric is {metric}")
    require(name != "cosine" or rows.any(axis=1).all(), "a row is all zeros")
    graph, components = sys.modules[TREES]._fix_connectivity(rows, graph, affinity=metric)
    return hierarchy.linkage(rows, method, name, connectivity=graph), components


def _free_tree(rows: Array, method: str, metric: Any) -> Floats:
    """scikit-learn has its own single linkage for some metrics, and otherwise calls SciPy's."""
    theirs, name = sys.modules[TREES], sklearn_metric(metric, rows)
    if method == "single" and name in theirs.METRIC_MAPPING64:
        edges = np.column_stack(_prim_edges(rows, name, {}))
        order = edges[:, 2].argsort(kind="stable")
        Z: Floats = theirs._hierarchical.single_linkage_label(edges[order])
        return Z
    require(name != "haversine", "the metric is haversine")
    data = (rows, name) if name == "precomputed" else data_of_tree(rows, method, name)
    return hierarchy.linkage(data[0], method, data[1])


TARGETS = [
    Target("sklearn.cluster._dbscan:DBSCAN.fit", _dbscan_fit, "sklearn.cluster.DBSCAN"),
    Target(f"{HDBSCAN}:_hdbscan_prims", _reachability_tree, "sklearn.cluster.HDBSCAN"),
    Target(f"{HDBSCAN}:_hdbscan_brute", _reachability_tree, "sklearn.cluster.HDBSCAN"),
    Target(f"{TREES}:linkage_tree", _linkage_tree, AGGLOMERATION),
    Target(f"{TREES}:ward_tree", _ward_tree, AGGLOMERATION, registry=f"{TREES}:_TREE_BUILDERS"),
]
__getattr__ = partial(find_displaced, TARGETS)

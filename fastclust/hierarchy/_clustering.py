"""Agglomerative clustering as an estimator."""

from __future__ import annotations

import heapq
from typing import TYPE_CHECKING

import numpy as np

from .._core.clusters.clusters import METHODS
from .._neighbors.estimator import NeighbourEstimator, training_data
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices, Metric
from .._utils.validation import as_choice, as_count, as_real
from ._cuts import cut_tree
from ._linkage import tree_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class AgglomerativeClustering(NeighbourEstimator):
    """Cluster rows by `linkage` and a cut, with scikit-learn's parameters and label numbers.

    Parameters
    ----------
    n_clusters : int or None
        The number of clusters, or None to cut at `distance_threshold`.
    metric : str or callable
        Any metric of `pdist`, or "precomputed", which every linkage takes.
    memory : object, optional
        Accepted for compatibility with scikit-learn, with no effect.
    connectivity : None
        Not supported.
    compute_full_tree : bool or "auto"
        Has no effect, because the whole tree is always built.
    linkage : {"ward", "complete", "average", "single", "weighted", "centroid", "median"}
        The method, as for `fastclust.linkage`.
    distance_threshold : float, optional
        Merges at or above this height are not made. Needs ``n_clusters=None``.
    compute_distances : bool
        Has no effect, because the heights are always kept.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        The cluster of each row, from 0.
    linkage_matrix_ : ndarray of shape (n - 1, 4)
        The whole tree, for `dendrogram` and the other functions on trees.
    n_leaves_ : int
        The number of rows.
    n_connected_components_ : int
        Always 1.

    See Also
    --------
    linkage : Builds the tree alone.
    choose_k : Recommends a number of clusters.

    Examples
    --------
    >>> model = AgglomerativeClustering(2, linkage="complete").fit([[10], [7], [28], [20], [35]])
    >>> model.labels_, model.predict([[30]]), model.cut(3)
    (array([0, 0, 1, 0, 1]), array([1]), array([1, 1, 0, 2, 0]))
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: Metric = "euclidean",
        memory: object = None,
        connectivity: None = None,
        compute_full_tree: bool | str = "auto",
        linkage: str = "ward",
        distance_threshold: float | None = None,
        compute_distances: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.memory = memory
        self.connectivity = connectivity
        self.compute_full_tree = compute_full_tree
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.compute_distances = compute_distances

    def fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> AgglomerativeClustering:
        """Build the tree and cut it.

        Parameters
        ----------
        X : array_like of shape (n, d)
            The observations, or their square distance matrix under ``metric="precomputed"``.
        y : object, optional
            Ignored. It is accepted for scikit-learn's pipelines.
        sample_weight : array_like of shape (n,), optional
            Positive weights, which give the heights that repeating the rows would.

        Returns
        -------
        AgglomerativeClustering
            This estimator, fitted.
        """
        if self.connectivity is not None:
            raise NotImplementedError(
                "connectivity is not supported; use scikit-learn's AgglomerativeClustering for it"
            )
        method, data = as_choice(self.linkage, "linkage", METHODS), training_data(X, self.metric)
        _check_cut(self.n_clusters, self.distance_threshold, len(data))
        Z = tree_of(data, method, self.metric, sample_weight)
        return self._adopt(data, Z, _labels(Z, self.n_clusters, self.distance_threshold))

    def _adopt(self, data: Table, Z: Floats, labels: Array) -> AgglomerativeClustering:
        """Store a tree and its labels as the fitted state."""
        self.linkage_matrix_, self.n_leaves_, self.n_connected_components_ = Z, len(data), 1
        self._remember_rows(data, {})
        self.labels_ = labels
        return self

    @property
    def children_(self) -> Indices:
        """The two clusters that each merge joins, as integers of shape (n - 1, 2)."""
        return self.linkage_matrix_[:, :2].astype(np.intp)

    @property
    def distances_(self) -> Floats:
        """The height of each merge, of shape (n - 1,)."""
        return self.linkage_matrix_[:, 2]

    @property
    def n_clusters_(self) -> int:
        """The number of clusters in `labels_`."""
        return int(self.labels_.max()) + 1

    def cut(
        self, n_clusters: int | None = None, *, distance_threshold: float | None = None
    ) -> Indices:
        """Cut the fitted tree again, without rebuilding it.

        The model becomes what a fit with these parameters would have given.

        Parameters
        ----------
        n_clusters : int, optional
            The number of clusters.
        distance_threshold : float, optional
            Merges at or above this height are not made. Give exactly one of the two arguments.

        Returns
        -------
        ndarray of shape (n,)
            The new `labels_`.
        """
        self._require_fitted()
        _check_cut(n_clusters, distance_threshold, self.n_leaves_)
        self.labels_ = _labels(self.linkage_matrix_, n_clusters, distance_threshold)
        self.n_clusters, self.distance_threshold = n_clusters, distance_threshold
        return self.labels_

    def predict(self, X: ArrayLike) -> Array:
        """Give each new row the label of the nearest training row.

        Parameters
        ----------
        X : array_like of shape (m, d)
            New rows, with the columns that `fit` saw. Under ``metric="precomputed"``, their
            distances to the n training rows, of shape (m, n).

        Returns
        -------
        ndarray of shape (m,)
            The cluster of each row.
        """
        nearest, _ = self._nearest(X)
        return self._labels_of_known_rows().take(nearest)


def _check_cut(n_clusters: int | None, threshold: float | None, count: int) -> None:
    if (n_clusters is None) == (threshold is None):
        raise ValueError("exactly one of n_clusters and distance_threshold must be None")
    if n_clusters is None:
        as_real(threshold, "distance_threshold")
    elif as_count(n_clusters, "n_clusters") > count:
        raise ValueError(f"X has n_samples={count} rows, fewer than n_clusters={n_clusters}")


def _labels(Z: Floats, n_clusters: int | None, threshold: float | None) -> Indices:
    """Cut the tree, and number the clusters as scikit-learn does: by position in its node heap."""
    count = len(Z) + 1
    if n_clusters is None:
        groups = cut_tree(Z, height=threshold)[:, 0]
    else:
        groups = cut_tree(Z, n_clusters)[:, 0]
    heap = [-(2 * count - 2)]
    for first, second in Z[::-1, :2][: groups.max()].astype(np.intp).tolist():
        heapq.heappush(heap, -first)
        heapq.heappushpop(heap, -second)
    nodes = -np.array(heap)
    leftmost = np.concatenate([np.arange(count), Z[:, 0].astype(np.intp)])
    while (nodes >= count).any():
        nodes = leftmost[nodes]
    numbers = np.empty(len(nodes), np.intp)
    numbers[groups[nodes]] = np.arange(len(nodes))
    return numbers.take(groups)

"""DBSCAN."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.density.dbscan import Dbscan
from .._core.density.dbscan_graph import expand_clusters
from .._core.density.dbscan_inverted import InvertedDbscan
from .._core.density.dbscan_kdtree import KdTreeDbscan
from .._core.density.dbscan_tiles import OnePassDbscan, TileDbscan
from .._core.distance.source import Source
from .._core.neighbors.kdtree import KdTree
from .._core.runtime.parallel import Team
from .._neighbors.estimator import NeighbourEstimator, training_data
from .._neighbors.graphs import Graph, teamwork_on_edges
from .._neighbors.inverted import pruning_index
from .._neighbors.projection import plan_projection
from .._neighbors.search import pruning_tree, screen_for_threshold
from .._utils import thresholds
from .._utils.config import jobs
from .._utils.parallel import teamwork_on_pairs
from .._utils.plans import Plan, record
from .._utils.sparse_table import as_given
from .._utils.table import as_weights
from .._utils.types import Array, Floats, Indices, Metric
from .._utils.validation import as_count, as_options, as_real
from ..distance._matrices import Arithmetic
from ..distance._registry import metric_name
from ..distance._sources import from_data

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

PAIR_COST = 0.5  # Nanoseconds for each pair, in addition to computing its distance.


class DBSCAN(NeighbourEstimator):
    """Cluster rows that have many close neighbours, with scikit-learn's parameters and labels.

    A core row has at least `min_samples` rows within `eps`, itself included. Core rows within
    `eps` of each other share a cluster. Any other row takes the lowest label among the core rows
    within `eps`, or else is noise, -1. Memory is linear in n, however dense the data.

    Parameters
    ----------
    eps : float
        The radius of a neighbourhood. `suggest_eps` chooses one from the data.
    min_samples : int
        The number of rows, including the row itself, that a core row has within `eps`.
    metric : str or callable
        Any metric of `pdist`, or "precomputed".
    metric_params : dict, optional
        The options of the metric.
    algorithm, leaf_size : object
        Accepted for compatibility with scikit-learn, with no effect.
    p : float, optional
        The exponent of the Minkowski metric.
    n_jobs : int, optional
        The number of threads. None and -1 mean the default of `config`, and -2 one fewer.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        The cluster of each row, from 0, or -1 for noise.
    core_sample_indices_ : ndarray
        The numbers of the core rows, in ascending order.

    See Also
    --------
    suggest_eps : Chooses the radius.
    HDBSCAN : Finds clusters of different densities, and needs no radius.

    References
    ----------
    M. Ester, H.-P. Kriegel, J. Sander and X. Xu, "A density-based algorithm for discovering
    clusters in large spatial databases with noise", KDD 1996.

    Examples
    --------
    >>> model = DBSCAN(2, min_samples=2).fit([[0], [1], [6], [7], [20]])
    >>> model.labels_, model.predict([[8], [12]])
    (array([ 0,  0,  1,  1, -1]), array([ 1, -1]))
    """

    def __init__(
        self,
        eps: float = 0.5,
        *,
        min_samples: int = 5,
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> DBSCAN:
        """Cluster the rows.

        Parameters
        ----------
        X : array_like of shape (n, d)
            The observations, or their square distance matrix under ``metric="precomputed"``.
            If that is sparse, a row's neighbours are itself and the entries stored in its row.
        y : object, optional
            Ignored. It is accepted for scikit-learn's pipelines.
        sample_weight : array_like of shape (n,), optional
            How much each row counts toward `min_samples`. A weight may be zero or negative.

        Returns
        -------
        DBSCAN
            This estimator, fitted.
        """
        eps = as_real(self.eps, "eps", positive=True)
        min_samples = as_count(self.min_samples, "min_samples")
        data = training_data(X, self.metric)
        options = as_options(self.metric_params, "metric_params")
        if metric_name(self.metric) == "minkowski" and self.p is not None:
            options.setdefault("p", self.p)
        weights = None
        if sample_weight is not None:
            weights = as_weights(sample_weight, "sample_weight", len(data), "row", "of any sign")
        with jobs(self.n_jobs):
            if isinstance(data, Graph):
                labels, is_core = _on_graph(data, options, eps, min_samples, weights)
            else:
                distances = from_data(data, self.metric, options, Arithmetic.ORDER)
                source, radius = distances.source.reduced(), distances.reduce(eps)
                with teamwork_on_pairs(source, PAIR_COST) as team:
                    labels, is_core = _dbscan(team, source, radius, min_samples, weights).run()
        self.core_sample_indices_, self._eps = is_core.nonzero()[0], eps
        self._remember_rows(data, options, self.core_sample_indices_)
        self.labels_ = labels
        return self

    @property
    def components_(self) -> Any:
        """The core rows, read-only or sparse. They are not kept under ``metric="precomputed"``."""
        self._require_fitted()
        if self._metric == "precomputed":
            raise AttributeError("components_ is not kept; use X[model.core_sample_indices_]")
        return as_given(self._known_as_floats())

    def predict(self, X: ArrayLike) -> Array:
        """Give each new row the cluster of the nearest core row, if that is within `eps`.

        Parameters
        ----------
        X : array_like of shape (m, d)
            New rows, with the columns that `fit` saw. Under ``metric="precomputed"``, their
            distances to the n training rows, of shape (m, n).

        Returns
        -------
        ndarray of shape (m,)
            The cluster of each row, or -1 for noise.
        """
        self._require_fitted()
        with jobs(self.n_jobs):
            nearest, (distances, _) = self._nearest(X, within=self._eps)
        labels, near = np.full(len(nearest), -1), distances < np.inf
        labels[near] = self._labels_of_known_rows(self.core_sample_indices_)[nearest[near]]
        return labels


def dbscan(
    X: ArrayLike,
    eps: float = 0.5,
    *,
    min_samples: int = 5,
    metric: Metric = "minkowski",
    metric_params: dict[str, Any] | None = None,
    algorithm: str = "auto",
    leaf_size: int = 30,
    p: float | None = 2,
    sample_weight: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> tuple[Indices, Array]:
    """Run `DBSCAN` as a function, with the arguments of scikit-learn's function of this name.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations, or their square distance matrix under ``metric="precomputed"``.
    eps : float
        The radius of a neighbourhood.
    min_samples : int
        The number of rows, including the row itself, that a core row has within `eps`.
    metric : str or callable
        Any metric of `pdist`, or "precomputed". With the default `p`, the default is Euclidean.
    metric_params : dict, optional
        The options of the metric.
    algorithm, leaf_size : object
        Accepted for compatibility with scikit-learn, with no effect.
    p : float, optional
        The exponent of the Minkowski metric.
    sample_weight : array_like of shape (n,), optional
        How much each row counts toward `min_samples`.
    n_jobs : int, optional
        The number of threads, as for `DBSCAN`.

    Returns
    -------
    core_samples : ndarray
        The numbers of the core rows, in ascending order.
    labels : ndarray of shape (n,)
        The cluster of each row, from 0, or -1 for noise.

    See Also
    --------
    DBSCAN : The estimator, which can also label new rows.

    Examples
    --------
    >>> dbscan([[0], [1], [6], [7], [20]], 2, min_samples=2)
    (array([0, 1, 2, 3]), array([ 0,  0,  1,  1, -1]))
    """
    model = DBSCAN(
        eps, min_samples=min_samples, metric=metric, metric_params=metric_params, p=p, n_jobs=n_jobs
    ).fit(X, sample_weight=sample_weight)
    return model.core_sample_indices_, model.labels_


def _on_graph(
    graph: Graph, options: dict[str, Any], eps: float, min_samples: int, weights: Floats | None
) -> tuple[Indices, Array]:
    ends, lengths = graph.directed_edges(options)
    ends = ends.compress((lengths <= eps) & (lengths < np.inf), axis=0)
    weights = np.ones(len(graph)) if weights is None else weights
    is_core = weights + np.bincount(ends[:, 0], weights.take(ends[:, 1]), len(graph)) >= min_samples
    with teamwork_on_edges(ends) as team:
        return expand_clusters(team, ends, is_core.view(np.uint8)), is_core


def _plan(
    team: Team, source: Source, radius: float, min_samples: int, weighted: bool
) -> tuple[Plan, KdTree | None]:
    """A tree that finds nearest neighbours quickly may still read most rows within the radius."""
    tree, enough = pruning_tree(team, source), thresholds.PROBED_NEIGHBOURS
    if tree is not None and tree.reads_under(thresholds.TREE_SHARE * source.count, radius, enough):
        return Plan.DBSCAN_KDTREE, tree
    keeps_neighbours = not weighted and min_samples <= thresholds.MOST_KEPT_NEIGHBOURS
    return Plan.DBSCAN_ONE_PASS if keeps_neighbours else Plan.DBSCAN_TWO_PASSES, None


def _dbscan(
    team: Team, source: Source, radius: float, min_samples: int, weights: Floats | None
) -> Dbscan:
    if (index := pruning_index(team, source, radius=radius)) is not None:
        return InvertedDbscan(index, radius, min_samples, weights)
    plan, tree = _plan(team, source, radius, min_samples, weights is not None)
    record(plan)
    if tree is not None:
        return KdTreeDbscan(tree, source, radius, min_samples, weights)
    kind = OnePassDbscan if plan is Plan.DBSCAN_ONE_PASS else TileDbscan
    bounds = screen_for_threshold(source, plan_projection(source, limit=radius, with_shorts=False))
    return kind(team, source, bounds, radius, min_samples, weights, source.sums_in_order)

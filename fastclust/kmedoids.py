"""k-medoids clustering."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._core.distance.source import Source
from ._core.kmedoids.fasterpam import CHUNK, FasterPam
from ._core.runtime.parallel import Team
from ._neighbors.estimator import NeighbourEstimator, training_data
from ._neighbors.graphs import Graph, require_entries
from ._utils.float_range import below_one, unshifted
from ._utils.parallel import teamwork_on_pairs
from ._utils.sparse_table import as_given
from ._utils.table import Table, as_weights
from ._utils.types import Array, Floats, Indices, Metric
from ._utils.validation import as_choice, as_count, as_generator, as_options
from .distance._distances import stored_if_room
from .distance._matrices import Arithmetic
from .distance._sources import from_data
from .kmeans._fitting import require_enough_rows, warn_of_empty_clusters

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["KMedoids"]

MOST_PASSES = 300
PAIR_COST = 10  # Nanoseconds for each pair over all the passes, besides computing its distance.
STORING_COST = 3  # From this many nanoseconds, a distance is quicker to read than to compute again.


class KMedoids(NeighbourEstimator):
    """Choose k of the rows as the centres of clusters, under any metric, by FasterPAM.

    The medoids are chosen so that no swap of one for another row lowers the sum of the distances
    from each row to its nearest medoid. Time is quadratic in n, but no matrix is needed: costly
    distances are stored only if they fit in the `memory_limit` of `config`.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    metric : str or callable
        Any metric of `pdist`, or "precomputed".
    metric_params : dict, optional
        The options of the metric.
    init : "random" or array_like of shape (n_clusters,)
        The rows to start from, by number. Random ones do as well as a more careful choice.
    n_init : int
        The number of runs. The one with the least inertia is kept.
    max_iter : int
        The most passes over all the rows in one run. With 0, the medoids are those of `init`.
    random_state : int, RandomState, Generator or None
        For the starting rows, and the order in which the others are tried.

    Attributes
    ----------
    medoid_indices_ : ndarray of shape (n_clusters,)
        The row that is each cluster's medoid, in ascending order.
    labels_ : ndarray of shape (n,)
        The cluster of each row, from 0.
    inertia_ : float
        The weighted sum of the distances, not their squares, from each row to its medoid.
    n_iter_ : int
        The number of passes that the best run began.

    See Also
    --------
    KMeans : Is much quicker on many rows, but needs a mean of them.
    choose_k : Recommends a number of clusters.

    References
    ----------
    E. Schubert and P. Rousseeuw, "Fast and eager k-medoids clustering: O(k) runtime improvement of
    the PAM, CLARA, and CLARANS algorithms", Information Systems 101, 2021.

    Examples
    --------
    >>> model = KMedoids(2, random_state=0).fit([[0], [1], [5], [20], [21], [23]])
    >>> model.medoid_indices_, model.inertia_, model.predict([[15]])
    (array([1, 4]), 8.0, array([1]))
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        init: str | ArrayLike = "random",
        n_init: int = 1,
        max_iter: int = MOST_PASSES,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.metric_params = metric_params
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> KMedoids:
        """Find the medoids.

        Parameters
        ----------
        X : array_like of shape (n, d)
            The observations, or their square distance matrix under ``metric="precomputed"``.
        y : object, optional
            Ignored. It is accepted for scikit-learn's pipelines.
        sample_weight : array_like of shape (n,), optional
            How much each row's distance counts. A weight may be zero.

        Returns
        -------
        KMedoids
            This estimator, fitted.
        """
        count, runs = as_count(self.n_clusters, "n_clusters"), as_count(self.n_init, "n_init")
        most_passes = as_count(self.max_iter, "max_iter", least=0)
        data, rng = training_data(X, self.metric), as_generator(self.random_state)
        if isinstance(data, Graph):
            raise TypeError("KMedoids needs every distance, so pass a dense matrix or observations")
        require_enough_rows(len(data), count)
        options = as_options(self.metric_params, "metric_params")
        weights, weight_shift = below_one(_as_sample_weights(sample_weight, len(data)))
        start = _as_start(self.init, count, len(data))
        source, exponent, _ = from_data(data, self.metric, options, Arithmetic.DIFFERENCES)
        with teamwork_on_pairs(source, PAIR_COST) as team:
            source = _stored_if_costly(team, source)
            results = (_run(team, source, start, weights, rng, most_passes) for _ in range(runs))
            best = min(results, key=lambda run: run.loss)
        self.medoid_indices_, labels, loss, self.n_iter_ = best
        self.inertia_ = unshifted(loss, exponent - weight_shift)
        self._remember_rows(data, options, self.medoid_indices_)
        self.labels_ = labels
        warn_of_empty_clusters(np.bincount(labels, minlength=count))
        return self

    @property
    def cluster_centers_(self) -> Any:
        """The medoids' rows, read-only. They are not kept under ``metric="precomputed"``."""
        self._require_fitted()
        if self._metric == "precomputed":
            raise AttributeError("cluster_centers_ is not kept; use model.medoid_indices_")
        return as_given(self._known_as_floats())

    def predict(self, X: ArrayLike) -> Array:
        """Give each new row the cluster of its nearest medoid.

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
        nearest, (distances, _) = self._nearest(X)
        require_entries(X, distances)
        return nearest

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Score how close rows are to the medoids. Higher is better.

        Parameters
        ----------
        X : array_like of shape (m, d)
            New rows, as for `predict`.
        y : object, optional
            Ignored. It is accepted for scikit-learn's pipelines.
        sample_weight : array_like of shape (m,), optional
            Weights of zero or more.

        Returns
        -------
        float
            Minus the weighted sum of the distances from each row to its nearest medoid.
        """
        _, (distances, _) = self._nearest(X)
        return -float((distances * _as_sample_weights(sample_weight, len(distances))).sum())


def labels_for_each(
    data: Table, counts: list[int], metric: Metric, options: dict[str, Any], random_state: Any
) -> list[Indices]:
    """What `KMedoids` gives for each number of clusters. Any stored distances serve them all."""
    source = from_data(data, metric, options, Arithmetic.DIFFERENCES).source
    with teamwork_on_pairs(source, PAIR_COST) as team:
        source, weights = _stored_if_costly(team, source), np.ones(source.count)
        return [_run(team, source, k, weights, as_generator(random_state)).labels for k in counts]


class _Run(NamedTuple):
    medoids: Indices
    labels: Indices
    loss: float
    passes: int


def _run(
    team: Team,
    source: Source,
    start: Indices | int,
    weights: Floats,
    rng: Any,
    most_passes: int = MOST_PASSES,
) -> _Run:
    """Search from the rows that `start` lists, or from that number of random ones."""
    medoids = rng.choice(source.count, start, replace=False) if isinstance(start, int) else start
    search = FasterPam(team, source, medoids, weights)
    passes = search.run(rng.permutation(math.ceil(source.count / CHUNK)), most_passes)
    return _Run(*search.result(), passes)


def _stored_if_costly(team: Team, source: Source) -> Source:
    """Every pass needs all the distances, so costly ones are kept if they fit in memory."""
    return stored_if_room(team, source) if source.cost >= STORING_COST else source


def _as_sample_weights(value: ArrayLike | None, count: int) -> Floats:
    if value is None:
        return np.ones(count)
    return as_weights(value, "sample_weight", count, "row", "not negative")


def _as_start(init: str | ArrayLike, count: int, rows: int) -> Indices | int:
    if isinstance(init, str):
        as_choice(init, "init", ["random"])
        return count
    start = np.asarray(init)
    are_numbers = start.shape == (count,) and start.dtype.kind in "iuf"
    if not are_numbers or len(np.intersect1d(start, np.arange(rows))) < count:
        raise ValueError(f"init must be 'random' or {count} different row numbers under {rows}")
    return start

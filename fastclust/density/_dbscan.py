"""DBSCAN."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._config import jobs
from .._core.passregions import OnePassRegions, PassRegions
from .._core.points import Euclidean, Points
from .._core.regions import Regions
from .._core.source import Source
from .._core.team import Team
from .._core.treeregions import TreeRegions
from .._neighbourly import Neighbourly, training_data
from .._parallel import teamwork
from .._searching import filter_for, pruning_tree
from .._sources import from_data, metric_name, read_only
from .._survey import finite_extent, safe_shift
from .._typing import Array, Floats, Metric
from .._validation import as_count, as_real, as_weights

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MOST_NOTES = 256  # neighbours kept for each row, to save a second pass
PAIR_COST = 0.5  # nanoseconds for each pair, beside its distance


class DBSCAN(Neighbourly):
    """Clusters of rows that have many close neighbours, with scikit-learn's parameters and labels.

    A core row has at least `min_samples` rows within `eps`, itself included. Core rows within
    `eps` of each other share a cluster. Any other row takes the lowest label among the core rows
    within `eps`, or else is noise, -1. Memory is linear in n, however dense the data.

    Parameters
    ----------
    eps : float
        See `suggest_eps`.
    min_samples : int
    metric : str or callable
        Any metric of `pdist`, or "precomputed".
    metric_params : dict, optional
        Options of the metric.
    p : float, optional
        Minkowski's exponent.
    n_jobs : int, optional
        The number of threads. None and -1 mean the default; see `config`.
    algorithm, leaf_size
        Accepted, with no effect.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
    core_sample_indices_ : ndarray
    components_ : ndarray
        The core rows. Under "precomputed" it is not kept, since it would copy the matrix.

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
        """Cluster the rows. A row counts as `sample_weight` rows, which may be zero or less."""
        eps = as_real(self.eps, "eps", positive=True)
        enough, data = as_count(self.min_samples, "min_samples"), training_data(X, self.metric)
        options = dict(self.metric_params or {})
        if metric_name(self.metric) == "minkowski" and self.p is not None:
            options.setdefault("p", self.p)
        weights = None
        if sample_weight is not None:
            weights = as_weights(sample_weight, "sample_weight", len(data), "row", "of any sign")
        with jobs(self.n_jobs):
            distances = from_data(data, self.metric, "X", **options)
            source = distances.source
            radius = distances.deferred(eps, source.defer_finish())
            with teamwork(source.count**2 / 2 * (source.cost + PAIR_COST)) as team:
                labels, is_core = _regions(team, source, radius, enough, weights).run()
        self.core_sample_indices_, self._eps = is_core.nonzero()[0], eps
        self._remember_rows(X, data, options, self.core_sample_indices_)
        self.labels_ = labels
        return self

    @property
    def components_(self) -> Array:
        if self._metric == "precomputed":
            raise AttributeError("components_ is not kept; use X[model.core_sample_indices_]")
        return read_only(self._known)

    def predict(self, X: ArrayLike) -> Array:
        """The cluster of the nearest core row, if that is within `eps`; and otherwise -1."""
        self._require_fitted()
        with jobs(self.n_jobs):
            nearest, (distances, _) = self._nearest(X, within=self._eps)
        labels, near = np.full(len(nearest), -1), distances < np.inf
        labels[near] = self.labels_[self.core_sample_indices_[nearest[near]]]
        return labels


def _regions(
    team: Team, source: Source, radius: float, enough: int, weights: Floats | None
) -> Regions:
    if (tree := pruning_tree(team, _searchable(source))) is not None:
        return TreeRegions(tree, source, radius, enough, weights)
    exact = not isinstance(source, Euclidean) or source.is_direct
    kind = OnePassRegions if weights is None and enough <= MOST_NOTES else PassRegions
    return kind(team, source, filter_for(source), radius, enough, weights, exact)


def _searchable(source: Source) -> Source:
    """The same points under the Euclidean distance, if that bounds the source's own."""
    if not isinstance(source, Points) or source.reach == np.inf:
        return source
    extent = finite_extent(source.array, "X")
    return source if safe_shift(extent) else Euclidean(source.array, "square", extent.magnitude)

"""The k-means estimator."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.arrays.sparse_rows import SparseRows
from .._core.kmeans.centre_table import DISTANCE_IN_DOUBT, LABEL_IN_DOUBT
from .._core.kmeans.centres import measure
from .._core.runtime.parallel import Team
from .._utils.estimator import Estimator
from .._utils.float_range import unshifted
from .._utils.parallel import teamwork
from .._utils.sparse_table import SparseTable, as_given, read_rows
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices
from .._utils.validation import as_choice, as_count, as_generator, as_real
from ..distance._empty_rows import empty_rows
from ._assignment import (
    compare,
    in_one_dtype,
    nearest_centres,
    precision_of,
    recompute_extremes,
    unit_centres,
    unit_rows,
    work_for,
)
from ._dense import DenseFit, ready_to_fit
from ._fitting import (
    USUAL_ITERATIONS,
    Limits,
    Run,
    as_sample_weights,
    read_start,
    require_enough_rows,
    scaled_start,
    warn_of_empty_clusters,
    weighted_total,
    without_rows,
)
from ._sparse import (
    as_sparse,
    distances_sparse,
    nearest_sparse,
    prepared,
    seed_sparse,
    sparse_work,
)
from ._sparse_lloyd import SparseLloyd

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

TRIALS = 8  # k-means++ tries this many candidates for each centre, all in one SIMD pass.
AUTO_STARTS = 10  # As in scikit-learn, n_init="auto" makes this many random starts.
# Each metric's inertia for a squared distance of 1. Between unit rows, 1 - cos is half the square.
METRICS = {"euclidean": 1.0, "cosine": 0.5}


class KMeans(Estimator):
    """Cluster rows by Lloyd's k-means algorithm, with scikit-learn's parameters and attributes.

    Exact bounds skip most of the work, and leave the labels as they would be without them.
    Float32 input is clustered in float32; sums are always in float64. Sparse rows are
    never made dense, though `cluster_centers_` is.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    metric : {"euclidean", "cosine"}
        "cosine" is spherical k-means. The rows and the starting centres are scaled to unit length,
        and a callable `init` and `tol` see the scaled rows. Each centre is the mean of its rows,
        scaled likewise; if they cancel, it stays where it is. A row of zeros is at distance 1 from
        every centre, so it gets label 0, and moves none.
    init : {"k-means++", "random"}, array_like of shape (n_clusters, d), or callable
        Greedy k-means++, rows drawn by weight, the centres themselves, or a function
        ``init(X, n_clusters, random_state)`` that returns them.
    n_init : int or "auto"
        The number of starts, of which the one with the least inertia is kept. "auto" is 10 for
        "random" or a callable, and otherwise 1.
    max_iter : int
        The most iterations from each start.
    tol : float
        Stop once the centres' squared moves add up to no more than this times the mean variance
        of the columns.
    verbose : int
        Has no effect. See `config` for progress reports.
    random_state : int, RandomState, Generator or None
        The source of the random starts. A seed gives other starts than in scikit-learn.
    copy_x : bool
        Has no effect, because the input is never changed.
    algorithm : str
        Accepted for compatibility with scikit-learn, with no effect.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, d)
        The centre of each cluster.
    labels_ : ndarray of shape (n,)
        The cluster of each row, from 0.
    inertia_ : float
        The weighted sum of the squared distances from each row to its centre, or of the
        cosine distances, 1 - cos, under that metric.
    n_iter_ : int
        The number of iterations from the start that was kept.

    See Also
    --------
    choose_k : Recommends a number of clusters.
    fastclust.dask.KMeans : The same algorithm on a Dask array.

    Examples
    --------
    >>> model = KMeans(2, init=[[0], [30]]).fit([[10], [7], [28], [13], [35]])
    >>> model.cluster_centers_.ravel(), model.predict([[12], [40]]).tolist()
    (array([10. , 31.5]), [0, 1])
    >>> KMeans(2, metric="cosine", init=[[1, 0], [0, 1]]).fit_predict([[9, 1], [1, 2], [90, 5]])
    array([0, 1, 0], dtype=int32)
    """

    # `_metric` is the one that was fitted. Models that were stored without these are Euclidean.
    metric = _metric = "euclidean"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        init: str | ArrayLike | Callable[..., ArrayLike] = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> KMeans:
        """Find the centres.

        Parameters
        ----------
        X : array_like or sparse array of shape (n, d)
            The observations, one in each row.
        y : object, optional
            Ignored. It is accepted for scikit-learn's pipelines.
        sample_weight : array_like of shape (n,), optional
            Weights of zero or more. A row of zero weight gets a label, but moves no centre.

        Returns
        -------
        KMeans
            This estimator, fitted.
        """
        self._fit(X, sample_weight)
        warn_of_empty_clusters(np.bincount(self.labels_, minlength=len(self.cluster_centers_)))
        return self

    def _fit(self, X: ArrayLike, sample_weight: ArrayLike | None) -> None:
        """`fit` without its warning, which scikit-learn gives for itself under `patch`."""
        metric = as_choice(self.metric, "metric", METRICS)
        table, spherical = read_rows(X, "X"), metric == "cosine"
        table = table.as_floats() if spherical else table.as_floats_or_bytes()
        count = as_count(self.n_clusters, "n_clusters")
        limits = as_count(self.max_iter, "max_iter"), as_real(self.tol, "tol")
        require_enough_rows(len(table), count)
        given, weight_shift = as_sample_weights(sample_weight, len(table))
        empty = _without_direction(table, metric)
        weights = without_rows(given, empty, len(table))
        fit = self._fit_sparse if isinstance(table, SparseTable) else self._fit_dense
        best, shift = fit(table, count, weights, spherical, limits)
        best.labels[empty] = 0
        self.inertia_ = unshifted(METRICS[metric] * best.inertia, -2 * shift - weight_shift)
        self.inertia_ += unshifted(
            len(empty) if given is None else given[empty].sum(), -weight_shift
        )
        centres = np.ldexp(best.centres, -shift) if shift else best.centres
        self.cluster_centers_: Array = centres.astype(precision_of(table.values), copy=False)
        self.labels_, self.n_iter_, self._metric = best.labels, best.iterations, metric
        self._remember_columns(table.columns, table.width)

    def _fit_dense(
        self, table: Table, count: int, weights: Floats | None, spherical: bool, limits: Limits
    ) -> tuple[Run, int]:
        """The best run, and the exponent of the power of two by which it scaled the rows."""
        if spherical:
            table = table.holding(unit_rows(table, allow_empty=True))
        points, shift = ready_to_fit(table)
        radius = 2.0**shift if spherical else 0.0
        generator = as_generator(self.random_state)

        def run(fit: DenseFit) -> Run:
            if isinstance(self.init, str) and self.init == "k-means++":
                return fit.run_seeded(generator.random((count, TRIALS)), limits)
            start = self._start(table, count, weights, generator)
            return fit.run_from(scaled_start(start, spherical, shift, precision_of(points)), limits)

        starts = self._starts()
        with teamwork(starts * USUAL_ITERATIONS * work_for(points, count)) as team:
            fit = DenseFit(team, points, weights, count, radius)
            return min((run(fit) for _ in range(starts)), key=lambda run: run.inertia), shift

    def _fit_sparse(
        self, table: Any, count: int, weights: Floats | None, spherical: bool, limits: Limits
    ) -> tuple[Run, int]:
        rows, shift = prepared(table, count, spherical)
        shown = table.holding(rows) if spherical else table
        generator, starts = as_generator(self.random_state), self._starts()

        def start(team: Team) -> SparseRows:
            if isinstance(self.init, str) and self.init == "k-means++":
                return rows[seed_sparse(team, rows, weights, generator.random((count, TRIALS)))]
            given = self._start(shown, count, weights, generator)
            return as_sparse(scaled_start(given, spherical, shift, np.float64))

        with teamwork(starts * USUAL_ITERATIONS * sparse_work(rows, count)) as team:
            lloyd = SparseLloyd(team, rows, weights, count, spherical)
            runs = (lloyd.run(start(team), limits, table.values.dtype) for _ in range(starts))
            return min(runs, key=lambda run: run.inertia), shift

    def _starts(self) -> int:
        if isinstance(self.init, str):
            init = as_choice(self.init, "init", ["k-means++", "random"])
            usual = AUTO_STARTS if init == "random" else 1
        else:
            usual = AUTO_STARTS if callable(self.init) else 0  # Given centres need only one run.
        asked = usual if self.n_init == "auto" else as_count(self.n_init, "n_init")
        return asked if usual else 1

    def _start(self, table: Table, count: int, weights: Floats | None, generator: Any) -> Table:
        rows = table.values
        if isinstance(self.init, str):
            if weights is not None and np.count_nonzero(weights) < count:
                raise ValueError(f"init='random' needs {count} rows with a positive sample_weight")
            chances = None if weights is None else weights / weights.sum()
            start = rows[generator.choice(len(rows), count, replace=False, p=chances)]
        elif callable(self.init):
            state = np.random.RandomState(int(generator.random() * 2**32))
            start = self.init(as_given(table.as_floats().values).copy(), count, random_state=state)
        else:
            start = self.init
        return read_start(start, (count, table.width), table.columns)

    def _new_rows(self, X: ArrayLike) -> Table:
        self._require_fitted()
        return self._check_columns(read_rows(X, "X"))

    def _comparable(self, table: Table) -> tuple[Table, Array]:
        """New rows and the centres, such that Euclidean distance ranks them as the metric does."""
        if self._metric == "euclidean":
            return table, self.cluster_centers_
        rows, centres = in_one_dtype(table.as_floats(), self.cluster_centers_)
        return table.holding(unit_rows(table.holding(rows), allow_empty=True)), unit_centres(
            centres
        )

    def predict(self, X: ArrayLike) -> Array:
        """Find the nearest centre to each row.

        Parameters
        ----------
        X : array_like or sparse array of shape (m, d)
            New rows, with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (m,)
            The number of each row's centre, or the lowest number if several tie.
        """
        table = self._new_rows(X)
        if isinstance(table, SparseTable):
            found = nearest_sparse(table, self.cluster_centers_, self._metric, LABEL_IN_DOUBT)
            return found[0].astype(np.intc)
        labels = nearest_centres(*self._comparable(table))
        labels[_without_direction(table, self._metric)] = 0
        return labels

    def transform(self, X: ArrayLike) -> Array:
        """Compute the distance from each row to each centre.

        Parameters
        ----------
        X : array_like or sparse array of shape (m, d)
            New rows, with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (m, n_clusters)
            Distances under the fitted metric, in float32 if `X` is.
        """
        given = self._new_rows(X).as_floats_or_bytes()
        if isinstance(given, SparseTable):
            return distances_sparse(given, self.cluster_centers_, self._metric)
        table, centres = self._comparable(given)
        rows, centres = in_one_dtype(table, centres)
        out = np.empty((len(rows), len(centres)), centres.dtype)
        with teamwork(work_for(rows, len(centres))) as team:
            in_range = measure(team, rows, centres, out)
        if not in_range:  # A distance of zero counts too, since it could be an underflow.
            recompute_extremes(table, centres, out)
        if self._metric == "cosine":
            np.square(out, out=out)
            out *= METRICS["cosine"]
            out[empty_rows(given)] = 1
        return out.astype(precision_of(given.values), copy=False)

    def fit_transform(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Array:
        """Find the centres, and compute the distance from each row to each of them.

        Parameters
        ----------
        X : array_like or sparse array of shape (n, d)
            The observations, one in each row.
        y : object, optional
            Ignored. It is accepted for scikit-learn's pipelines.
        sample_weight : array_like of shape (n,), optional
            The weights for `fit`.

        Returns
        -------
        ndarray of shape (n, n_clusters)
            Distances under the fitted metric, in float32 if `X` is.
        """
        return self.fit(X, y, sample_weight).transform(X)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Score how close rows are to the fitted centres. Higher is better.

        Parameters
        ----------
        X : array_like or sparse array of shape (m, d)
            New rows, with the columns that `fit` saw.
        y : object, optional
            Ignored. It is accepted for scikit-learn's pipelines.
        sample_weight : array_like of shape (m,), optional
            Weights of zero or more.

        Returns
        -------
        float
            Minus the weighted sum of the squared distances from each row to its nearest centre,
            or of the cosine distances under that metric.
        """
        table = self._new_rows(X)
        weights, weight_shift = as_sample_weights(sample_weight, len(table))
        if isinstance(table, SparseTable):
            _, costs, exponent = nearest_sparse(
                table, self.cluster_centers_, self._metric, DISTANCE_IN_DOUBT
            )
        else:
            costs = np.empty(len(table))
            exponent = -2 * compare(*self._comparable(table), costs)[1]
            costs *= METRICS[self._metric]
            if len(empty := _without_direction(table, self._metric)):
                costs[empty] = np.ldexp(1.0, -exponent)
        return -unshifted(weighted_total(costs, weights), exponent - weight_shift)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name the columns that `transform` returns.

        Parameters
        ----------
        input_features : object, optional
            Ignored. It is accepted for scikit-learn's pipelines.

        Returns
        -------
        ndarray of shape (n_clusters,)
            The strings "kmeans0", "kmeans1" and so on.
        """
        self._require_fitted()
        return np.array([f"kmeans{i}" for i in range(len(self.cluster_centers_))], dtype=object)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=["float64", "float32"])
        tags.input_tags.sparse = True
        return tags


def _without_direction(table: Table, metric: str) -> Indices:
    """Under cosine, the rows of zeros. They are at distance 1 from every centre."""
    return empty_rows(table) if metric == "cosine" else np.empty(0, np.intp)

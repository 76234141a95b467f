"""k-means in passes over a Dask array."""

from __future__ import annotations

from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np

from .. import kmeans
from .._core.kmeans.lloyd import iterate
from .._utils.estimator import Estimator
from .._utils.table import Table
from .._utils.types import Array
from .._utils.validation import as_choice, as_count, as_generator, as_real
from ..kmeans._assignment import nearest_centres
from ..kmeans._fitting import as_start, require_enough_rows, warn_of_empty_clusters
from ._blocks import Block, as_table, draw_seed, label_blocks
from ._moments import moments
from ._passes import Tally, farthest, tally

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SEEDING_ROUNDS = 5  # The k-means|| paper finds that more rounds gain little.
MIN_CANDIDATES = 16  # A round draws at least this many, which cost no more to compare than one.
RESTARTS = 3  # k-means on the candidates is cheap beside a pass, so it is run this many times.


class KMeans(Estimator):
    """Lloyd's algorithm on a Dask array, with one pass over the data for each iteration.

    From the same centres it takes the steps of `fastclust.KMeans`, up to the rounding of sums.

    Parameters
    ----------
    n_clusters : int
        The number of clusters.
    init : "k-means||" or array_like of shape (n_clusters, d)
        Seeding by k-means||, which takes six passes; or the centres themselves.
    max_iter : int
        The greatest number of iterations.
    tol : float
        Stop once the centres' squared moves add up to no more than this times the mean variance
        of the columns.
    random_state : int, RandomState, Generator or None
        The seeding depends on this and on the blocks, and never on the workers.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, d)
        The centre of each cluster.
    cluster_sizes_ : ndarray of shape (n_clusters,)
        The number of rows in each cluster.
    labels_ : Dask array of shape (n,)
        The cluster of each row. It is lazy, and computing it takes a pass.
    inertia_ : float
        The sum of the squared distances from each row to its centre.
    n_iter_ : int
        The number of iterations that were run.

    See Also
    --------
    fastclust.KMeans : The faster choice for data that fit in memory.

    References
    ----------
    B. Bahmani and others, "Scalable k-means++", VLDB 2012.

    Examples
    --------
    >>> X = da.from_array(np.array([[10], [7], [28], [13], [35]]), chunks=2)
    >>> model = KMeans(2, init=[[0], [30]]).fit(X)
    >>> model.cluster_centers_.ravel(), model.labels_.compute().tolist()
    (array([10. , 31.5]), [0, 0, 1, 0, 1])
    """

    labels_: Any

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike = "k-means||",
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> KMeans:
        """Find the centres.

        Parameters
        ----------
        X : Dask array of shape (n, d)
            The observations. Each pass reads them again, so persist them if they fit in memory.
        y : None
            Ignored. It is accepted for scikit-learn's pipelines.

        Returns
        -------
        KMeans
            This estimator, fitted.
        """
        table, count = as_table(X), as_count(self.n_clusters, "n_clusters")
        start = None
        if isinstance(self.init, str):
            as_choice(self.init, "init", ["k-means||"])
        else:
            start = as_start(self.init, (count, table.shape[1]))
        self.cluster_centers_, last, self.n_iter_ = fit_centres(
            table, count, start, self.max_iter, self.tol, self.random_state
        )
        self.cluster_sizes_, self.inertia_ = last.sizes, last.inertia
        self.labels_ = label_by_centres(table, self.cluster_centers_)
        self._remember_columns(None, table.shape[1])
        warn_of_empty_clusters(last.sizes)
        return self

    def predict(self, X: ArrayLike) -> Any:
        """Find the nearest centre to each row.

        Parameters
        ----------
        X : Dask array or array_like of shape (m, d)
            The rows to label.

        Returns
        -------
        Dask array or ndarray of shape (m,)
            The number of each row's nearest centre. It is a lazy Dask array if `X` is one.
        """
        if not isinstance(X, da.Array):
            return nearest_centres(self._new_rows(X), self.cluster_centers_)
        table = as_table(X)
        self.predict(np.empty((0, table.shape[1])))  # This checks the model and the width at once.
        return label_by_centres(table, self.cluster_centers_)


def fit_centres(
    table: da.Array, count: int, start: Array | None, max_iter: int, tol: float, random_state: Any
) -> tuple[Array, Tally, int]:
    """Return the centres, the tally of the rows nearest to each, and the number of iterations."""
    max_iter, tol = as_count(max_iter, "max_iter"), as_real(tol, "tol")
    generator = as_generator(random_state)
    require_enough_rows(len(table), count)
    variance = moments(table).within / table.size
    if start is None:
        start = _seed(table, count, generator)
    steps = LloydPasses(table, start.astype(_precision(table)), variance)
    iterations = iterate(steps, max_iter, tol)
    return steps.centres, tally(table, steps.centres, with_inertia=True), iterations


class LloydPasses:
    """The two steps of Lloyd's algorithm on a Dask array, for `iterate` to alternate."""

    def __init__(self, table: da.Array, centres: Array, mean_variance: float) -> None:
        self.table, self.centres, self.mean_variance = table, centres, mean_variance
        self.digest = b""

    def assign(self) -> bool:
        """Add up the rows by their nearest centres, and tell whether any label changed."""
        self.sums = tally(self.table, self.centres)
        previous, self.digest = self.digest, self.sums.digest
        return self.digest != previous

    def update(self) -> float:
        """Move the centres to their means, and return the sum of their squared moves."""
        previous, self.centres = self.centres, _means(self.table, self.centres, self.sums)
        return float(np.square(self.centres - previous, dtype=np.float64).sum())


def label_by_centres(table: da.Array, centres: Array) -> da.Array:
    """Return lazy labels. The centres are copied, so that later edits cannot change the labels."""
    return label_blocks(partial(_nearest, copy(centres)), table, np.intc)


def _precision(table: da.Array) -> type:
    return np.float32 if table.dtype == np.float32 else np.float64


def _nearest(centres: Array, block: Block) -> Array:
    return nearest_centres(Table(block.rows, "X"), centres)


def _seed(table: da.Array, count: int, generator: Any) -> Array:
    """Draw candidates in rounds, weigh each by the rows nearest to it, and cluster those."""
    first = int(generator.random() * len(table))
    candidates: Array = np.asarray(table[first : first + 1], _precision(table))
    for _ in range(SEEDING_ROUNDS):
        drawn = farthest(table, candidates, max(count, MIN_CANDIDATES), draw_seed(generator)).rows
        candidates = np.unique(np.concatenate([candidates, drawn]), axis=0)
    if len(candidates) <= count:  # Repeat some; the iterations move any centre that has no rows.
        return np.resize(candidates, (count, table.shape[1]))
    model = kmeans.KMeans(count, n_init=RESTARTS, random_state=draw_seed(generator))
    return model.fit(candidates, sample_weight=tally(table, candidates).sizes).cluster_centers_


def _means(table: da.Array, centres: Array, sums: Tally) -> Array:
    """Return the new centres. An empty cluster takes the farthest row that another can spare."""
    anchors, sizes, residuals = centres.astype(np.float64), sums.sizes.copy(), sums.residuals.copy()
    if empty := np.flatnonzero(sizes == 0).tolist():
        # One row for each centre is enough, because a cluster refuses to give only its last row.
        picks = farthest(table, centres, len(centres))
        for row, owner in zip(picks.rows, picks.labels, strict=True):
            if empty and sizes[owner] > 1:
                sizes[owner] -= 1
                residuals[owner] -= row - anchors[owner]
                anchors[empty.pop(0)] = row
    means: Array = anchors + residuals / np.maximum(sizes, 1)[:, None]
    return means.astype(centres.dtype)

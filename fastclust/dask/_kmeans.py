"""k-means in passes over a Dask array."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np

from .. import kmeans
from .._estimator import Estimator
from .._typing import Array
from .._validation import as_choice, as_count, as_generator, as_real
from ._blocks import Block, as_table, label_blocks
from ._moments import moments
from ._passes import Tally, farthest, tally

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

ROUNDS = 5  # of seeding; the paper finds that more gain little
LEAST_DRAW = 16  # candidates in a round: so few cost no more to compare than one does
RESTARTS = 3  # of k-means on the candidates, which is cheap beside a pass


class KMeans(Estimator):
    """Lloyd's algorithm on a Dask array, with one pass over the data for each iteration.

    From the same centres it takes the steps of `fastclust.KMeans`, up to the rounding of sums.

    Parameters
    ----------
    n_clusters : int
    init : "k-means||" or array_like of shape (n_clusters, d)
        Seeding by k-means||, which takes six passes; or the centres themselves.
    max_iter, tol
        As in `fastclust.KMeans`.
    random_state : int, RandomState, Generator or None
        The seeding depends on this and on the blocks, and never on the workers.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, d)
    cluster_sizes_ : ndarray of shape (n_clusters,)
    labels_ : Dask array of shape (n,)
        Lazy: computing it takes a pass.
    inertia_ : float
    n_iter_ : int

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
        """Find the centres. `X` is read in each pass, so persist it if it fits in the cluster."""
        table, count = as_table(X), as_count(self.n_clusters, "n_clusters")
        start = None
        if isinstance(self.init, str):
            as_choice(self.init, "init", ["k-means||"])
        else:
            start = kmeans.as_start(self.init, (count, table.shape[1]))
        self.cluster_centers_, last, self.n_iter_ = fit_centres(
            table, count, start, self.max_iter, self.tol, self.random_state
        )
        self.cluster_sizes_, self.inertia_ = last.sizes, last.inertia
        self.labels_ = label_by_centres(table, self.cluster_centers_)
        self._remember_columns(X, table.shape[1])
        kmeans.warn_of_empty_clusters(last.sizes)
        return self

    def predict(self, X: ArrayLike) -> Any:
        """The number of the nearest centre to each row: lazy if `X` is a Dask array."""
        if not isinstance(X, da.Array):
            return kmeans.nearest_centres(self._new_rows(X), self.cluster_centers_)
        table = as_table(X)
        self._new_rows(np.empty((0, table.shape[1])))
        return label_by_centres(table, self.cluster_centers_)


def fit_centres(
    table: da.Array, count: int, start: Array | None, max_iter: int, tol: float, random_state: Any
) -> tuple[Array, Tally, int]:
    """The centres, the tally of the rows about them, and the number of iterations."""
    max_iter, tol = as_count(max_iter, "max_iter"), as_real(tol, "tol")
    generator = as_generator(random_state)
    kmeans.require_enough_rows(len(table), count)
    variance = moments(table).within / table.size
    if start is None:
        start = _seed(table, count, generator)
    start = start.astype(_precision(table))
    centres, iterations = _lloyd(table, start, max_iter, tol * variance)
    return centres, tally(table, centres, with_inertia=True), iterations


def label_by_centres(table: da.Array, centres: Array) -> da.Array:
    return label_blocks(partial(_nearest, centres), table, np.intc)


def _precision(table: da.Array) -> type:
    return np.float32 if table.dtype == np.float32 else np.float64


def _nearest(centres: Array, block: Block) -> Array:
    return kmeans.nearest_centres(block.rows, centres)


def _seed(table: da.Array, count: int, generator: Any) -> Array:
    """Draw candidates in rounds, weigh each by the rows nearest to it, and cluster those."""
    first = int(generator.random() * len(table))
    candidates: Array = np.asarray(table[first : first + 1], _precision(table))
    for seed in (generator.random(ROUNDS) * 2**53).astype(np.int64).tolist():
        drawn = farthest(table, candidates, max(count, LEAST_DRAW), seed).rows
        candidates = np.unique(np.concatenate([candidates, drawn]), axis=0)
    if len(candidates) <= count:  # Lloyd's steps move the spare centres, if any row is left
        return np.resize(candidates, (count, table.shape[1]))
    state = int(generator.random() * 2**53)
    model = kmeans.KMeans(count, n_init=RESTARTS, random_state=state)
    return model.fit(candidates, sample_weight=tally(table, candidates).sizes).cluster_centers_


def _lloyd(table: da.Array, centres: Array, max_iter: int, enough: float) -> tuple[Array, int]:
    """Stops when no label changes, or the centres' squared moves add up to `enough` or less."""
    digest = b""
    for iteration in range(1, max_iter + 1):
        sums = tally(table, centres)
        if sums.digest == digest:
            return centres, iteration
        old, centres, digest = centres, _means(table, centres, sums), sums.digest
        if np.square(centres - old, dtype=np.float64).sum() <= enough:
            return centres, iteration
    return centres, max_iter


def _means(table: da.Array, centres: Array, sums: Tally) -> Array:
    """Each empty cluster first gets the farthest row that another can spare."""
    anchors, sizes, residuals = centres.astype(np.float64), sums.sizes.copy(), sums.residuals.copy()
    if empty := np.flatnonzero(sizes == 0).tolist():
        picks = farthest(table, centres, len(centres))  # enough: a cluster withholds at most one
        for row, owner in zip(picks.rows, picks.labels, strict=True):
            if empty and sizes[owner] > 1:
                sizes[owner] -= 1
                residuals[owner] -= row - anchors[owner]
                anchors[empty.pop(0)] = row
    means: Array = anchors + residuals / np.maximum(sizes, 1)[:, None]
    return means.astype(centres.dtype)

"""scikit-learn's functions for k-means and for its seeding."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.kmeans.kmeans_plusplus import seed
from .._utils.float_range import ready_to_square
from .._utils.parallel import teamwork
from .._utils.sparse_table import SparseTable, read_rows
from .._utils.types import Array, Indices
from .._utils.validation import as_count, as_sklearn_generator
from ._assignment import work_for
from ._dense import screened_points
from ._estimator import KMeans
from ._fitting import as_sample_weights, require_enough_rows
from ._sparse import prepared, seed_sparse, sparse_work

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MOST_TRIALS = 16  # The kernel compares this many candidates at once.


def k_means(
    X: ArrayLike,
    n_clusters: int,
    *,
    sample_weight: ArrayLike | None = None,
    init: str | ArrayLike | Callable[..., ArrayLike] = "k-means++",
    n_init: int | str = "auto",
    max_iter: int = 300,
    verbose: bool = False,
    tol: float = 1e-4,
    random_state: Any = None,
    copy_x: bool = True,
    algorithm: str = "lloyd",
    return_n_iter: bool = False,
) -> tuple[Any, ...]:
    """Fit a `KMeans`, and return its results.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations, one in each row.
    n_clusters : int
        The number of clusters.
    sample_weight : array_like of shape (n,), optional
        Weights of zero or more.
    init, n_init, max_iter, verbose, tol, random_state, copy_x, algorithm : object
        As for `KMeans`.
    return_n_iter : bool
        Also return the number of iterations.

    Returns
    -------
    centres : ndarray of shape (n_clusters, d)
        The centre of each cluster.
    labels : ndarray of shape (n,)
        The cluster of each row, from 0.
    inertia : float
        The weighted sum of the squared distances from each row to its centre.
    n_iter : int
        The number of iterations from the start that was kept, only if `return_n_iter` is true.

    See Also
    --------
    KMeans : Also labels new rows.

    Examples
    --------
    >>> centres, labels, inertia = k_means([[10], [7], [28], [13]], 2, init=[[0], [30]])
    >>> centres.ravel(), labels.tolist(), inertia
    (array([10., 28.]), [0, 0, 1, 0], 18.0)
    """
    model = KMeans(
        n_clusters, init=init, n_init=n_init, max_iter=max_iter, tol=tol, random_state=random_state
    ).fit(X, sample_weight=sample_weight)
    results = model.cluster_centers_, model.labels_, model.inertia_
    return (*results, model.n_iter_) if return_n_iter else results


def kmeans_plusplus(
    X: ArrayLike,
    n_clusters: int,
    *,
    sample_weight: ArrayLike | None = None,
    x_squared_norms: ArrayLike | None = None,
    random_state: Any = None,
    n_local_trials: int | None = None,
) -> tuple[Array, Indices]:
    """Choose starting centres for k-means, each likely to be far from those before it.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations, one in each row.
    n_clusters : int
        The number of centres.
    sample_weight : array_like of shape (n,), optional
        Weights of zero or more.
    x_squared_norms : array_like, optional
        Accepted for compatibility with scikit-learn, with no effect.
    random_state : int, RandomState, Generator or None
        The source of the draws. A seed gives the same rows as in scikit-learn, but for rounding.
    n_local_trials : int, optional
        Each centre is the best of this many candidates, at most 16. The default is
        2 + log(n_clusters), and 1 gives the original k-means++.

    Returns
    -------
    centres : ndarray of shape (n_clusters, d)
        The chosen rows.
    indices : ndarray of shape (n_clusters,)
        Their row numbers.

    See Also
    --------
    KMeans : Starts in this way by default, with eight candidates for each centre.

    References
    ----------
    D. Arthur and S. Vassilvitskii, "k-means++: the advantages of careful seeding", SODA 2007.

    Examples
    --------
    >>> centres, indices = kmeans_plusplus([[10], [7], [98], [13], [95]], 2, random_state=0)
    >>> centres.ravel(), indices.tolist()
    (array([98., 13.]), [2, 3])
    """
    table, count = read_rows(X, "X").as_floats(), as_count(n_clusters, "n_clusters")
    require_enough_rows(len(table), count)
    trials = 2 + int(math.log(count)) if n_local_trials is None else n_local_trials
    trials = as_count(trials, "n_local_trials", most=MOST_TRIALS)
    weights, _ = as_sample_weights(sample_weight, len(table))
    # These are scikit-learn's draws: one for the first centre, and then one for each candidate.
    generator = as_sklearn_generator(random_state)
    chances = np.vstack([[generator.random()] * trials, generator.random((count - 1, trials))])
    if isinstance(table, SparseTable):
        rows, _ = prepared(table, count)
        with teamwork(count * sparse_work(rows, trials)) as team:
            chosen = seed_sparse(team, rows, weights, chances)
        return table.rows[chosen].to_array().astype(table.values.dtype), chosen
    points, _ = ready_to_square(table.values, table.extent)
    with teamwork(count * work_for(points, trials)) as team:
        chosen = seed(team, points, weights, chances, screened_points(team, points, count))[0]
    return table.values[chosen], chosen.astype(np.intp)

"""The public scores of a clustering: their arguments and checks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._utils.config import jobs
from .._utils.sparse_table import read_rows
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices, Metric
from .._utils.validation import as_count, as_sklearn_generator
from ..distance._empty_rows import allowing_empty_rows
from ..distance._matrices import Arithmetic
from ..distance._sources import from_data, read_data
from ._labels import Labelling, as_labelling, read_labels, require_scorable
from ._scatter import Scatter, scatter_of
from ._silhouette import silhouettes

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def silhouette_samples(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    metric: Metric = "euclidean",
    ignore_noise: bool = False,
    n_jobs: int | None = None,
    **kwds: Any,
) -> Floats:
    """Measure how much nearer each row is to its own cluster than to the next nearest.

    Let a be a row's mean distance to the rest of its cluster, and b its least mean distance to
    another cluster. Its silhouette is (b - a) / max(a, b), or 0 if it is alone in its cluster.
    Memory is linear in n. Under sqeuclidean, cosine and correlation, so is the time.

    Parameters
    ----------
    X : array_like or sparse array of shape (n, d)
        The observations, or their square distance matrix under ``metric="precomputed"``.
    labels : array_like of shape (n,)
        The cluster of each row. There must be from 2 to n - 1 clusters.
    metric : str or callable
        Any metric of `pdist`, or "precomputed".
    ignore_noise : bool
        Leave out the rows labelled -1, whose result is then NaN. Otherwise they are a cluster.
    n_jobs : int, optional
        The number of threads. None and -1 mean the default; see `config`.
    **kwds
        The options of the metric.

    Returns
    -------
    ndarray of shape (n,)
        The silhouette of each row, from -1 to 1.

    See Also
    --------
    silhouette_score : Their mean.
    fastclust.plot.silhouette : Draws them by cluster.

    Examples
    --------
    >>> silhouette_samples([[0], [1], [6], [7]], [0, 0, 1, 1]).round(3)
    array([0.846, 0.818, 0.818, 0.846])
    """
    data, given = read_data(X, metric, "X"), read_labels(labels)
    rows = np.flatnonzero(given != -1) if ignore_noise else None
    with jobs(n_jobs):
        values = _silhouette(data, given, rows, metric, kwds)
    if rows is None:
        return values
    result = np.full(len(given), np.nan)
    result[rows] = values
    return result


def silhouette_score(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    metric: Metric = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    ignore_noise: bool = False,
    n_jobs: int | None = None,
    **kwds: Any,
) -> float:
    """Compute the mean silhouette of the rows.

    Parameters
    ----------
    X : array_like or sparse array of shape (n, d)
        The observations, or their square distance matrix under ``metric="precomputed"``.
    labels : array_like of shape (n,)
        The cluster of each row. There must be from 2 to n - 1 clusters.
    metric : str or callable
        Any metric of `pdist`, or "precomputed".
    sample_size : int, optional
        Score a random sample of this many rows, using only the distances among them.
    random_state : int, RandomState, Generator or None
        The source of the sample. A seed gives the same sample as in scikit-learn.
    ignore_noise : bool
        Leave out the rows labelled -1. Otherwise they are a cluster.
    n_jobs : int, optional
        The number of threads. None and -1 mean the default; see `config`.
    **kwds
        The options of the metric.

    Returns
    -------
    float
        The score, from -1 to 1. Higher is better.

    See Also
    --------
    silhouette_samples : The silhouette of each row, and its definition.
    choose_k : Scores several numbers of clusters in one pass.

    Examples
    --------
    >>> round(silhouette_score([[0], [1], [6], [7], [99]], [0, 0, 1, 1, -1], ignore_noise=True), 3)
    0.832
    """
    data, given = read_data(X, metric, "X"), read_labels(labels)
    rows = np.flatnonzero(given != -1) if ignore_noise else None
    if sample_size is not None:
        generator = as_sklearn_generator(random_state)
        shuffled = generator.permutation(len(given) if rows is None else rows)
        rows = np.sort(shuffled[: as_count(sample_size, "sample_size")])
    with jobs(n_jobs):
        return float(_silhouette(data, given, rows, metric, kwds).mean())


def _silhouette(
    data: Table, labels: Array, rows: Indices | None, metric: Metric, options: dict[str, Any]
) -> Floats:
    if metric == "precomputed":
        source = from_data(data, metric, options, Arithmetic.DIFFERENCES).source
        return silhouettes(source, [_scorable(labels, source.count, rows)], rows)[0]
    data = allowing_empty_rows(Table.of(data, "X"), metric)
    labelling = _scorable(labels, len(data), rows)
    if rows is not None:
        data = (data if callable(metric) else data.checked()).take_rows(rows)
    source = from_data(data, metric, options, Arithmetic.DIFFERENCES).source
    return silhouettes(source, [labelling])[0]


def _scorable(labels: ArrayLike, count: int, rows: Indices | None = None) -> Labelling:
    labelling = as_labelling(labels, count, rows)
    require_scorable(len(labelling.sizes), len(labelling.codes))
    return labelling


def _scatter(X: ArrayLike, labels: ArrayLike) -> Scatter:
    table = read_rows(X, "X").as_floats_or_bytes()
    return scatter_of(table, _scorable(labels, len(table)))


def calinski_harabasz_score(X: ArrayLike, labels: ArrayLike) -> float:
    """Compute the ratio of the variance between clusters to the variance within them.

    That is the sum of squares between k clusters over that within them, times (n - k) / (k - 1).

    Parameters
    ----------
    X : array_like or sparse array of shape (n, d)
        The observations, one in each row.
    labels : array_like of shape (n,)
        The cluster of each row. There must be from 2 to n - 1 clusters.

    Returns
    -------
    float
        The score. Higher is better, and it is infinite if each cluster is one repeated point.

    See Also
    --------
    silhouette_score, davies_bouldin_score : Other scores of a clustering.

    Examples
    --------
    >>> calinski_harabasz_score([[0], [1], [6], [7]], [0, 0, 1, 1])
    72.0
    """
    return _scatter(X, labels).calinski_harabasz()


def davies_bouldin_score(X: ArrayLike, labels: ArrayLike) -> float:
    """Measure how much each cluster overlaps the one most like it, on average.

    The overlap of two clusters is the sum of their radii over the distance between their centres,
    and a radius is the mean distance to the centre. As in scikit-learn, two clusters with the same
    centre are not compared.

    Parameters
    ----------
    X : array_like or sparse array of shape (n, d)
        The observations, one in each row.
    labels : array_like of shape (n,)
        The cluster of each row. There must be from 2 to n - 1 clusters.

    Returns
    -------
    float
        The score, from 0. Lower is better.

    See Also
    --------
    silhouette_score, calinski_harabasz_score : Other scores of a clustering.

    Examples
    --------
    >>> round(davies_bouldin_score([[0], [1], [6], [7]], [0, 0, 1, 1]), 4)
    0.1667
    """
    return _scatter(X, labels).davies_bouldin()

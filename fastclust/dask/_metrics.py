"""Scores of a clustering of a Dask array."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from .._core.distance.silhouette_sums import SilhouetteSums
from .._core.runtime.parallel import Team
from .._utils.config import config
from .._utils.float_range import unshift
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices, Metric
from .._utils.validation import as_count, as_generator
from ..distance._matrices import Arithmetic
from ..distance._registry import metric_name
from ..distance._sources import from_data, from_points, missing_estimates
from ..metrics._labels import Labelling, as_labelling, require_scorable
from ..metrics._scatter import sum_of_squares_between, variance_ratio
from ..metrics._silhouette import BATCH_BYTES, widths
from ._blocks import Block, as_labels, as_table, draw_seed, reduce_blocks
from ._moments import moments

MAX_BLOCK_ROWS = 1 << 15  # The silhouette takes about a second for a pair of blocks of this size.
# Rows are summed this many at a time. Their distances to each other are computed but not used.
ROWS_PER_BATCH = 1 << 11


def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """Compute the Calinski-Harabasz score in one pass over a Dask array.

    Parameters
    ----------
    X : Dask array of shape (n, d)
        The observations.
    labels : Dask array or array_like of shape (n,)
        The cluster of each row.

    Returns
    -------
    float
        The ratio of the variance between clusters to that within them. Higher is better.

    See Also
    --------
    fastclust.calinski_harabasz_score : The same score for data in memory.

    Examples
    --------
    >>> X = da.from_array(np.array([[0], [1], [6], [7]]), chunks=3)
    >>> calinski_harabasz_score(X, [0, 0, 1, 1])
    72.0
    """
    table = _with_rows(X)
    whole = moments(table, as_labels(labels, table))
    require_scorable(len(whole.sizes), len(table))
    centres = whole.anchors - whole.anchors[whole.sizes.argmax()] + whole.offsets
    between = sum_of_squares_between(centres, whole.sizes)
    return variance_ratio(between, whole.within, len(table), len(centres))


def silhouette_samples(
    X: Any, labels: Any, *, metric: Metric = "euclidean", **kwds: Any
) -> da.Array:
    """Compute the exact silhouette of each row, lazily. The time is quadratic in the rows.

    One pass is made at once, to check the rows and count the labels.

    Parameters
    ----------
    X : Dask array of shape (n, d)
        The observations.
    labels : Dask array or array_like of shape (n,)
        The cluster of each row.
    metric : str or callable
        Any metric of `fastclust.pdist`.
    **kwds
        The options of the metric. "seuclidean" needs ``V``, and "mahalanobis" needs ``VI``.

    Returns
    -------
    Dask array of shape (n,)
        The silhouette of each row, from -1 to 1. Higher is better.

    See Also
    --------
    fastclust.silhouette_samples : The same values for data in memory.

    Examples
    --------
    >>> X = da.from_array(np.array([[0], [1], [6], [7]]), chunks=3)
    >>> silhouette_samples(X, [0, 0, 1, 1]).compute().round(3)
    array([0.846, 0.818, 0.818, 0.846])
    """
    for option, _ in missing_estimates(metric, kwds):  # Each block would estimate its own.
        raise ValueError(f"{metric} distance on a Dask array needs {option}")
    if metric_name(metric) == "russellrao":  # A block cannot tell a row from a copy of it.
        raise ValueError("russellrao distance needs the rows in memory; compute X, or use jaccard")
    table = _with_rows(X)
    column = as_labels(labels, table)
    values, sizes = reduce_blocks(partial(_count, metric, kwds), _add_counts, table, column)
    require_scorable(len(sizes), len(table))

    side = min(
        max(table.chunks[0]),
        MAX_BLOCK_ROWS,
        max(BATCH_BYTES // (np.float64().itemsize * len(sizes)), 1),
    )
    table = table.rechunk((side, -1))
    codes = column.rechunk(side).map_blocks(values.searchsorted, meta=np.empty(0, np.intp))
    # Each block i of rows meets each block j of other rows, and gets a sum for each cluster k.
    sums = da.blockwise(
        *(partial(_sums, metric, kwds, len(sizes)), "jki", table, "ia", table, "jb", codes, "j"),
        new_axes={"k": len(sizes)},
        adjust_chunks={"j": 1},
        concatenate=True,
        meta=np.empty((0, 0, 0)),
    ).sum(axis=0)
    finish = partial(_widths, values, sizes)
    return da.blockwise(finish, "i", sums, "ki", codes, "i", concatenate=True, meta=np.empty(0))


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Metric = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    **kwds: Any,
) -> float:
    """Compute the mean silhouette of all the rows, or of a random sample of them.

    Parameters
    ----------
    X : Dask array of shape (n, d)
        The observations.
    labels : Dask array or array_like of shape (n,)
        The cluster of each row.
    metric : str or callable
        Any metric of `fastclust.pdist`.
    sample_size : int, optional
        Score a sample of this many rows among themselves. The default is to use every row.
    random_state : int, RandomState, Generator or None
        The source of randomness for the sample.
    **kwds
        The options of the metric. "seuclidean" needs ``V``, and "mahalanobis" needs ``VI``.

    Returns
    -------
    float
        The mean silhouette, from -1 to 1. Higher is better.

    See Also
    --------
    silhouette_samples : The silhouette of each row.

    Examples
    --------
    >>> X = da.from_array(np.array([[0], [1], [6], [7]]), chunks=3)
    >>> round(silhouette_score(X, [0, 0, 1, 1]), 3)
    0.832
    """
    table = _with_rows(X)
    column = as_labels(labels, table)
    if sample_size is not None and as_count(sample_size, "sample_size") < len(table):
        # Unlike a RandomState, a Generator draws a sample without listing every row.
        generator = np.random.default_rng(draw_seed(as_generator(random_state)))
        rows = np.sort(generator.choice(len(table), int(sample_size), replace=False))
        table, column = da.compute(table[rows], column[rows])
        table = da.from_array(table, chunks=(MAX_BLOCK_ROWS, -1))
    return float(silhouette_samples(table, column, metric=metric, **kwds).mean())


def _with_rows(X: Any) -> da.Array:
    table = as_table(X)
    if len(table) == 0:
        raise ValueError("X has no rows")
    return table


def _count(metric: Metric, options: dict[str, Any], block: Block) -> tuple[Array, Indices]:
    table = Table.of(block.rows, "X")
    if not callable(metric):
        # This refuses a row that the metric cannot take, while the row's number is still known.
        from_points([table], metric, options)
    labelling = as_labelling(block.labels, len(block.rows))
    return labelling.values, labelling.sizes


def _add_counts(parts: Sequence[tuple[Array, Indices]]) -> tuple[Array, Indices]:
    values, sizes = map(np.concatenate, zip(*parts, strict=True))
    labelling = as_labelling(values, len(values))
    return labelling.values, np.bincount(labelling.codes, sizes).astype(np.intp)


def _sums(
    metric: Metric, options: dict[str, Any], count: int, rows: Array, others: Array, codes: Indices
) -> Floats:
    """Sum the distances from each row to the `others` that are in each of `count` clusters."""
    sums, by_cluster = np.empty((count, len(rows))), np.argsort(codes, kind="stable")
    with config(threads=1):
        both = Table.of(np.concatenate([rows, others]), "two blocks of X")
        source, exponent, _ = from_data(both, metric, options, Arithmetic.DIFFERENCES)
        for start in range(0, len(rows), ROWS_PER_BATCH):
            batch = np.arange(start, min(start + ROWS_PER_BATCH, len(rows)))
            order = np.concatenate([batch, len(rows) + by_cluster])
            cells = np.concatenate([np.full(len(batch), count), codes[by_cluster]])
            by_cell = SilhouetteSums(Team(), source, order, cells, count + 1).compute(0, len(batch))
            sums[:, start : start + ROWS_PER_BATCH] = by_cell[:count]
        unshift(sums, exponent)
    return sums[None]


def _widths(values: Array, sizes: Indices, sums: Floats, codes: Indices) -> Floats:
    return widths(sums / sizes[:, None], Labelling(codes, sizes, values), np.arange(len(codes)))

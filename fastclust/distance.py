"""Distances between observations, with the names and signatures of ``scipy.spatial.distance``."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ._config import settings
from ._core import brief, folding, pairwise
from ._core.source import Source
from ._core.team import Team
from ._machine import require_memory
from ._parallel import teamwork
from ._sources import call_condensed, from_points, read_only
from ._survey import unshift
from ._table import Table
from ._typing import Array, Floats, Metric
from ._validation import as_choice, as_numbers, as_rows, observations_in_condensed, place

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["cdist", "pdist", "proximity_matrix", "squareform"]

WRITE_COST = 0.5  # nanoseconds for each distance stored
BAND = 128  # rows that are compared with their columns at a time
FORCED = {"tomatrix": 1, "tovector": 2}  # the dimensions of the input
FLOAT64 = np.dtype(np.float64)


def pdist(
    X: ArrayLike, metric: Metric = "euclidean", *, out: Floats | None = None, **kwargs: Any
) -> Floats:
    """The distance between each pair of rows, as a condensed matrix.

    Parameters
    ----------
    X : array_like of shape (n, d)
        Finite observations, one a row.
    metric : str or callable
        One of braycurtis, canberra, chebyshev, cityblock (or manhattan), correlation, cosine,
        euclidean, hamming, haversine, jaccard, mahalanobis, minkowski, seuclidean and
        sqeuclidean; or a function of two rows. Haversine takes latitude and longitude in
        radians, and gives the angle.
    out : ndarray, optional
        A C-contiguous float64 array to fill, which may be memory-mapped.
    **kwargs
        ``p`` for minkowski, ``V`` for seuclidean, ``VI`` for mahalanobis, and column weights
        ``w`` for the others but haversine. A callable gets them all.

    Returns
    -------
    ndarray of shape (n * (n - 1) / 2,)
        The pairs (0, 1), (0, 2), ..., (1, 2), ... in that order.

    Examples
    --------
    >>> pdist([[0, 0], [3, 4], [6, 8]])
    array([ 5., 10.,  5.])
    """
    if _usual(out, kwargs) and (result := brief.among(X, metric, False)) is not None:
        return result
    if callable(metric):
        rows = _objects(X, "X")
        out = _output((math.comb(len(rows), 2),), out, rows)
        call_condensed(rows, metric, kwargs, out)
        return out
    table = Table.of(X, "X")
    out = _output((math.comb(len(table.points), 2),), out, table.points)
    return _fill(pairwise.write_condensed, table, metric, kwargs, out)


def cdist(
    XA: ArrayLike,
    XB: ArrayLike,
    metric: Metric = "euclidean",
    *,
    out: Floats | None = None,
    **kwargs: Any,
) -> Floats:
    """The distance from each row of `XA` to each row of `XB`, of shape (len(XA), len(XB)).

    The other arguments are those of `pdist`. Seuclidean and mahalanobis distance take their
    default variances from both tables together.

    Examples
    --------
    >>> cdist([[0, 0], [1, 1]], [[3, 4]], "cityblock")
    array([[7.],
           [5.]])
    """
    if _usual(out, kwargs) and (result := brief.between(XA, XB, metric)) is not None:
        return result
    if callable(metric):
        rows, columns = _objects(XA, "XA"), _objects(XB, "XB")
        _require_same_width(rows, columns)
        out = _output((len(rows), len(columns)), out, rows, columns)
        for i, row in enumerate(rows):
            out[i] = [metric(row, column, **kwargs) for column in columns]
        return out
    first, second = as_rows(XA, "XA"), as_rows(XB, "XB")
    _require_same_width(first, second)
    table = Table.stacked(first, second, ("XA", "XB"))
    out = _output((len(first), len(second)), out)
    return _fill(pairwise.write_rectangle, table, metric, kwargs, out)


def proximity_matrix(
    X: ArrayLike, metric: Metric = "euclidean", *, out: Floats | None = None, **kwargs: Any
) -> Floats:
    """The distance between each pair of rows, as a symmetric n x n matrix with a zero diagonal.

    The arguments are those of `pdist`.

    Examples
    --------
    >>> proximity_matrix([[10], [7], [28]])
    array([[ 0.,  3., 18.],
           [ 3.,  0., 21.],
           [18., 21.,  0.]])
    """
    if _usual(out, kwargs) and (result := brief.among(X, metric, True)) is not None:
        return result
    if callable(metric):
        rows = _objects(X, "X")
        out = _output((len(rows), len(rows)), out, rows)
        _convert(pdist(rows, metric, **kwargs), out, to_square=True)
        return out
    table = Table.of(X, "X")
    out = _output((len(table.points),) * 2, out, table.points)
    return _fill(pairwise.write_square, table, metric, kwargs, out)


def squareform(X: ArrayLike, force: str = "no", checks: bool = True) -> Array:
    """Turn a condensed distance matrix into a square one, or back. A numeric dtype is kept.

    Parameters
    ----------
    X : array_like
        A condensed or a square matrix.
    force : {"no", "tomatrix", "tovector"}
        Refuse input that would be converted the other way.
    checks : bool
        Refuse a square matrix that is not symmetric or whose diagonal is not zero.

    Examples
    --------
    >>> squareform([3, 18, 21])
    array([[ 0,  3, 18],
           [ 3,  0, 21],
           [18, 21,  0]])
    """
    array = np.asarray(X, order="C")
    if force.lower() != "no" and array.ndim != FORCED[as_choice(force.lower(), "force", FORCED)]:
        raise ValueError(f"force={force!r} does not fit X, whose shape is {array.shape}")
    if array.dtype.kind not in "biuf" or array.itemsize > 8 or not array.flags.aligned:
        array = as_numbers(array, "X")
    if array.ndim == 1:
        count = observations_in_condensed(len(array), "X")
        square = _empty((count, count), array.dtype)
        _convert(array, square, to_square=True)
        return square
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise ValueError(f"X must be a square or condensed matrix, not of shape {array.shape}")
    if checks:
        _require_hollow_and_symmetric(array)
    condensed = _empty((math.comb(len(array), 2),), array.dtype)
    _convert(condensed, array, to_square=False)
    return condensed


def _usual(out: Floats | None, options: dict[str, Any]) -> bool:
    return out is None and not options and settings().progress is False


def _convert(condensed: Array, square: Array, *, to_square: bool) -> None:
    with teamwork(WRITE_COST * square.size) as team:
        folding.convert(team, condensed, square, to_square)


def _empty(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    if (size := math.prod(shape) * dtype.itemsize) > 1 << 20:
        require_memory(size, f"a result of {math.prod(shape):,} distances")
    return np.empty(shape, dtype)


def _require_hollow_and_symmetric(square: Array) -> None:
    for top in range(0, len(square), BAND):
        differs = square[top:, top : top + BAND] != square[top : top + BAND, top:].T
        if differs.any():
            i, j = (np.argwhere(differs)[0] + top).tolist()
            raise ValueError(f"X is not symmetric: {place((i, j))} differs from {place((j, i))}")
    if square.diagonal().any():
        i = int(np.flatnonzero(square.diagonal())[0])
        raise ValueError(f"X must have a zero diagonal, but has {square[i, i]} at {place((i, i))}")


def _objects(value: ArrayLike, name: str) -> Array:
    """A table for a callable metric, which may well understand text or missing values."""
    array = np.asarray(value)
    if array.ndim != 2:
        raise ValueError(f"{name} must be a 2-D array, not of shape {array.shape}")
    return read_only(array)


def _require_same_width(first: Array, second: Array) -> None:
    if first.shape[1] != second.shape[1]:
        raise ValueError(f"XA has {first.shape[1]} columns, but XB has {second.shape[1]}")


def _output(shape: tuple[int, ...], out: Floats | None, *inputs: Array) -> Floats:
    if out is None:
        return _empty(shape, FLOAT64)
    if not (isinstance(out, np.ndarray) and out.dtype == np.float64 and out.flags.carray):
        raise ValueError("out must be a writable, C-contiguous float64 array")
    if out.shape != shape:
        raise ValueError(f"out must have shape {shape}, not {out.shape}")
    if any(np.may_share_memory(out, array) for array in inputs):
        raise ValueError("out must not overlap the input")
    return out


def _fill(
    write: Callable[[Team, Source, Floats], Floats],
    table: Table,
    metric: str,
    options: dict[str, Any],
    out: Floats,
) -> Floats:
    if out.size:
        source, exponent = from_points(table, metric, **options)
        with teamwork(out.size * (source.cost + WRITE_COST)) as team:
            write(team, source, out)
        unshift(out, exponent)
    return out

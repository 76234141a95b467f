"""Preparing a table for clustering. Results are new arrays, in float32 if the input is."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ._core.scaling import column_moments, normalize_rows, rescale_columns, sided_squares
from ._parallel import teamwork
from ._survey import finite_extent, safe_shift
from ._typing import Array, Floats
from ._validation import as_choice, as_real, as_rows

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["find_outliers", "normalize", "standardize"]

QUARTILE = 0.6744897501960817  # of the standard normal distribution
TAIL = 0.95  # the quantile that measures each side of a column, for `find_outliers`
NORMAL_TAIL = 1.6448536269514722
BAND, LEAST_BAND = 1 << 16, 8  # values, and columns, that are sorted at a time


def _table(X: ArrayLike) -> Array:
    rows = as_rows(X, "X")
    if len(rows) == 0:
        raise ValueError("X has no rows")
    return rows


def _units(values: Array) -> Floats:
    """Powers of two near each column's largest magnitude. In these units, squares are safe."""
    powers: Floats = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0))[1].clip(-1000))
    return powers


def centres_and_scales(rows: Array, method: str) -> tuple[Floats, Floats]:
    """What `standardize` subtracts from each column, and then divides by."""
    robust = as_choice(method, "method", ["zscore", "robust"]) == "robust"
    rows = np.ascontiguousarray(rows)
    extent = finite_extent(rows, "X")
    if extent.magnitude > 1e307:
        raise ValueError("X has values whose differences overflow float64; scale the data down")
    units = _units(rows) if safe_shift(extent) else np.ones(rows.shape[1])
    sample = rows[:: len(rows) // 15 + 1]
    centres = np.sort(sample, axis=0)[len(sample) // 2].astype(np.float64)
    with teamwork(0.5 * rows.size) as team:
        for _ in range(2):  # a median is near enough the mean, unless its sample misleads
            means, squares = column_moments(team, rows, centres, 1 / units)
            moved = centres + means * units
            if (means**2 <= 0.999 * squares).all():
                break
            centres = moved
    centres, scales = moved, np.sqrt((squares - means**2).clip(0)) * units
    if robust:
        low, centres, high = np.quantile(rows, [0.25, 0.5, 0.75], axis=0).astype(np.float64)
        scales = np.where(high > low, high - low, scales)
    return centres, np.where(scales > 0, scales, 1.0)


def standardize(X: ArrayLike, method: str = "zscore") -> Array:
    """Put the columns on one scale, so that none takes over the distances.

    Parameters
    ----------
    X : array_like of shape (n, d)
    method : {"zscore", "robust"}
        Subtract the mean and divide by the standard deviation; or subtract the median and divide
        by the interquartile range, which outliers do not inflate. Where that range is zero, the
        standard deviation stands in. A constant column becomes zeros.

    Examples
    --------
    >>> standardize([[1, 5], [3, 5]])
    array([[-1.,  0.],
           [ 1.,  0.]])
    """
    rows = _table(X)
    centres, scales = centres_and_scales(rows, method)
    if scales.min() < 1e-300:  # its reciprocal would overflow
        return np.divide(rows - centres, scales, dtype=np.float64)
    out = np.empty_like(rows)
    with teamwork(0.5 * rows.size) as team:
        rescale_columns(team, rows, out, centres, 1 / scales)
    return out


def normalize(X: ArrayLike) -> Array:
    """Scale each row to unit Euclidean length, so that only its proportions count.

    A row of zeros stays as it is.

    Examples
    --------
    >>> normalize([[3, 4], [0, 0]])
    array([[0.6, 0.8],
           [0. , 0. ]])
    """
    rows = _table(X)
    out = np.empty_like(rows)
    with teamwork(rows.size + 4.0 * len(rows)) as team:
        if not normalize_rows(team, rows, out)[0]:
            finite_extent(rows, "X")
    return out


def find_outliers(X: ArrayLike, threshold: float = 3.0) -> Array:
    """Mark the rows that lie far from the bulk of a table.

    Each value's gap from its column's median is divided by the spread on its own side, read from
    the 5% or 95% quantile, so the long side of a skewed column is not held against it. A row's
    distance is the length of those gaps. It is an outlier when that passes the upper quartile of
    all distances by `threshold` times their spread. At most a quarter of the rows can be marked,
    and a group of over 5% that lies far out in a column is taken for part of the bulk.

    Returns
    -------
    ndarray of bool, of shape (n,)

    Examples
    --------
    >>> find_outliers([[x % 7] for x in range(30)] + [[1000]]).nonzero()
    (array([30]),)
    """
    points, threshold = _table(X), as_real(threshold, "threshold", positive=True)
    finite_extent(points, "X")
    squares, step = np.zeros(len(points)), max(BAND // len(points), LEAST_BAND)
    for start in range(0, points.shape[1], step):
        squares += _squared_gaps(points[:, start : start + step].T.copy())
    distances = np.sqrt(np.minimum(squares, 1e300))
    ordered, last = np.sort(distances), len(points) - 1
    middle, quartile, tail = (float(ordered[int(q * last)]) for q in (0.5, 0.75, TAIL))
    spread = max((quartile - middle) / QUARTILE, (tail - middle) / NORMAL_TAIL, 1.0)
    outliers: Array = distances > quartile + threshold * spread
    return outliers


def _squared_gaps(columns: Array) -> Floats:
    """For each place, the sum over the rows of `columns` of its squared gap, in spreads.

    Where under 5% of the values are on one side, the other side's spread serves; or else the
    median of that side's own gaps.
    """
    ordered, last = np.sort(columns), columns.shape[1] - 1
    upper = int(TAIL * last)
    marks = ordered.T[[0, last, last - upper, last // 2, (last + 1) // 2, upper]].astype(np.float64)
    factors = 1 / _units(marks[:2])
    _, _, low, left, right, high = marks * factors
    medians = (left + right) / 2
    reaches = np.array([medians - low, high - medians])
    if not (reaches > 0).all():
        reaches = np.where(reaches > 0, reaches, reaches[::-1])
        for k in np.flatnonzero(reaches[0] <= 0):
            gaps = ordered[k] * factors[k, None] - medians[k]
            sides = -gaps[gaps < 0], gaps[gaps > 0]
            reaches[:, k] = [np.median(side) if len(side) else 1 for side in sides]
    return sided_squares(columns, factors, medians, reaches / NORMAL_TAIL)

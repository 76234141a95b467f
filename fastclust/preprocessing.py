"""Preparing a table for clustering. Results are new arrays, in float32 if the input is."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from ._core.arrays.outliers import add_squared_gaps
from ._core.arrays.scaling import column_moments, normalize_rows, rescale_columns
from ._utils.float_range import LARGEST_SHIFT, safe_shift
from ._utils.parallel import teamwork
from ._utils.sparse_table import SparseTable, as_given, read_rows
from ._utils.table import Table
from ._utils.types import Array, Floats
from ._utils.validation import as_choice, as_real
from .distance._sparse import unit_rows

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["find_outliers", "normalize", "standardize"]

TAIL = 0.95  # `find_outliers` measures the spread on each side of a column at this quantile.
# These are the 75% and 95% quantiles of the standard normal distribution.
NORMAL_QUARTILE, NORMAL_TAIL = 0.6744897501960817, 1.6448536269514722
LARGEST_SQUARE = 1e300  # Squared distances are capped, so that two infinities are never subtracted.
# Columns are sorted in groups. A group fits the cache if it can. Otherwise it is as wide as a
# cache line, provided that sorting it does not delay Ctrl-C.
VALUES_IN_CACHE, COLUMNS_PER_CACHE_LINE, MOST_SORTED_VALUES = 1 << 16, 8, 1 << 22
MEDIAN_SAMPLE = 15  # Moments are taken about the median of this many rows, which is near the mean.
# If the squared mean is over this share of the mean square, their difference loses three digits.
CANCELLATION = 0.999
VALUE_COST, NORM_COST = 0.5, 4.0  # Nanoseconds to read or scale a value, and to take a row's norm.


def _table(X: ArrayLike | Table) -> Table:
    table = Table.of(X, "X").as_floats()
    if len(table) == 0:
        raise ValueError("X has no rows")
    return table


def _room_for_result(rows: Array, given: Table) -> Array:
    """If the rows are a copy of integers, the result may overwrite them."""
    return np.empty_like(rows) if rows is given.values else rows


def _units(values: Array) -> Floats:
    """Powers of two near each column's largest magnitude. In these units, squares are safe."""
    powers: Floats = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0))[1].clip(-LARGEST_SHIFT))
    return powers


def centres_and_scales(table: Table, method: str) -> tuple[Floats, Floats]:
    """What `standardize` subtracts from each column, and then divides by."""
    robust = as_choice(method, "method", ["zscore", "robust"]) == "robust"
    rows, extent = table.values, table.extent
    if extent.magnitude > sys.float_info.max / 2:
        raise ValueError("X has values whose differences overflow float64; scale the data down")
    units = _units(rows) if safe_shift(extent) else np.ones(rows.shape[1])
    sample = rows[:: len(rows) // MEDIAN_SAMPLE + 1]
    centres = np.sort(sample, axis=0)[len(sample) // 2].astype(np.float64)
    with teamwork(VALUE_COST * rows.size) as team:
        for _ in range(2):  # A second pass is needed only if the median was far from the mean.
            means, squares = column_moments(team, rows, centres, 1 / units)
            moved = centres + means * units
            if (means**2 <= CANCELLATION * squares).all():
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
        The observations, one in each row.
    method : {"zscore", "robust"}
        Subtract the mean and divide by the standard deviation; or subtract the median and divide
        by the interquartile range, which outliers do not inflate. Where that range is zero, the
        standard deviation stands in. A constant column becomes zeros.

    Returns
    -------
    ndarray of shape (n, d)
        A new array, in float32 if `X` is.

    See Also
    --------
    normalize : Scales the rows instead.

    Examples
    --------
    >>> standardize([[1, 5], [3, 5]])
    array([[-1.,  0.],
           [ 1.,  0.]])
    """
    given = Table.of(X, "X")
    table = _table(given)
    rows, (centres, scales) = table.values, centres_and_scales(table, method)
    if scales.min() < sys.float_info.min:  # The reciprocal of such a scale would overflow.
        return np.divide(rows - centres, scales, dtype=np.float64)
    out = _room_for_result(rows, given)
    with teamwork(VALUE_COST * rows.size) as team:
        rescale_columns(team, rows, out, centres, 1 / scales)
    return out


def normalize(X: ArrayLike) -> Any:
    """Scale each row to unit Euclidean length, so that only its proportions count.

    A row of zeros stays as it is.

    Parameters
    ----------
    X : array_like or sparse array of shape (n, d)
        The observations, one in each row.

    Returns
    -------
    ndarray of shape (n, d)
        A new array, in float32 if `X` is, and a CSR array if `X` is sparse.

    See Also
    --------
    standardize : Scales the columns instead.

    Examples
    --------
    >>> normalize([[3, 4], [0, 0]])
    array([[0.6, 0.8],
           [0. , 0. ]])
    """
    given = read_rows(X, "X")
    if isinstance(table := _table(given), SparseTable):
        return as_given(unit_rows(table.rows)).astype(table.values.dtype, copy=False)
    rows = table.values
    out = _room_for_result(rows, given)
    with teamwork(rows.size + NORM_COST * len(rows)) as team:
        if not normalize_rows(team, rows, out)[0]:
            table.checked()  # This raises the error that names the cell that is not finite.
    return out


def find_outliers(X: ArrayLike, threshold: float = 3.0) -> Array:
    """Mark the rows that lie far from the bulk of a table.

    Each value's gap from its column's median is divided by the spread on its own side, read from
    the 5% or 95% quantile, so the long side of a skewed column is not held against it. A row's
    distance is the length of those gaps. It is an outlier when that passes the upper quartile of
    all distances by `threshold` times their spread. At most a quarter of the rows can be marked,
    and a group of over 5% that lies far out in a column is taken for part of the bulk.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations, one in each row.
    threshold : float
        How many spreads beyond the upper quartile an outlier lies. Larger values mark fewer rows.

    Returns
    -------
    ndarray of bool, of shape (n,)
        True for each outlier.

    See Also
    --------
    HDBSCAN : Scores outliers by local density, in `outlier_scores_`.

    Examples
    --------
    >>> find_outliers([[x % 7] for x in range(30)] + [[1000]]).nonzero()
    (array([30]),)
    """
    points, threshold = _table(X).checked().values, as_real(threshold, "threshold", positive=True)
    squares = np.zeros(len(points))
    cache_line = min(COLUMNS_PER_CACHE_LINE, MOST_SORTED_VALUES // len(points))
    step = max(VALUES_IN_CACHE // len(points), cache_line, 1)
    for start in range(0, points.shape[1], step):
        columns = points[:, start : start + step].T.copy()
        add_squared_gaps(columns, np.sort(columns), TAIL, squares)
    ordered, last = np.sort(squares), len(points) - 1
    middle, quartile, tail = (
        NORMAL_TAIL * min(ordered.item(int(q * last)), LARGEST_SQUARE) ** 0.5
        for q in (0.5, 0.75, TAIL)
    )
    spread = max((quartile - middle) / NORMAL_QUARTILE, (tail - middle) / NORMAL_TAIL, 1.0)
    limit = (quartile + threshold * spread) / NORMAL_TAIL
    outliers: Array = squares > limit * limit
    return outliers

"""Converts between the condensed and the square form of a distance matrix."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.distance.squareform import convert
from .._utils.containers import column_names, to_array
from .._utils.machine import require_memory
from .._utils.parallel import teamwork
from .._utils.table import Table, as_numbers
from .._utils.types import Array
from .._utils.validation import as_choice
from ._matrices import observations_in_condensed, square_fault

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

WRITE_COST = 0.5  # Nanoseconds for each distance that is stored.
FORCED_DIMENSIONS = {"no": (1, 2), "tomatrix": (1,), "tovector": (2,)}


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

    Returns
    -------
    ndarray
        The matrix in the other form: of shape (n, n), or of shape (n * (n - 1) / 2,).

    See Also
    --------
    pdist : Computes a condensed matrix.
    proximity_matrix : Computes a square one.

    Examples
    --------
    >>> squareform([3, 18, 21])
    array([[ 0,  3, 18],
           [ 3,  0, 21],
           [18, 21,  0]])
    """
    direction = as_choice(str(force).lower(), "force", FORCED_DIMENSIONS)
    array = to_array(X, "X") if column_names(X) is None else Table.of_any_shape(X, "X").values
    if array.dtype.kind not in "biuf" or array.itemsize > 8 or not array.flags.aligned:
        array = as_numbers(array, "X")
    array = np.asarray(array, order="C")
    if array.ndim != 1 and (array.ndim != 2 or array.shape[0] != array.shape[1]):
        raise ValueError(f"X must be a square or condensed matrix, not of shape {array.shape}")
    if array.ndim not in FORCED_DIMENSIONS[direction]:
        raise ValueError(f"force={force!r} does not fit X, whose shape is {array.shape}")
    if array.ndim == 1:
        square = allocate((observations_in_condensed(len(array), "X"),) * 2, array.dtype)
        copy_between(array, square, to_square=True)
        return square
    if checks and (fault := square_fault(Table.of_any_shape(array, "X").values, "X", 0)):
        raise ValueError(fault)
    condensed = allocate((math.comb(len(array), 2),), array.dtype)
    copy_between(condensed, array, to_square=False)
    return condensed


def copy_between(condensed: Array, square: Array, *, to_square: bool) -> None:
    with teamwork(WRITE_COST * square.size) as team:
        convert(team, condensed, square, to_square)


def allocate(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """An empty result, unless it could never fit in memory."""
    count = math.prod(shape)
    require_memory(count * dtype.itemsize, f"a result of {count:,} distances")
    return np.empty(shape, dtype)

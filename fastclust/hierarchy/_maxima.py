"""The greatest value in each subtree. These are the usual `monocrit` arguments of `fcluster`."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING

from .._utils.types import Floats
from .._utils.validation import as_count
from ._cuts import as_merge_values
from ._input import as_tree

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def maxdists(Z: ArrayLike) -> Floats:
    """Find the greatest height in the subtree of each merge.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.

    Returns
    -------
    ndarray of shape (n - 1,)
        A height for each merge, which is its own unless the tree has inversions.

    See Also
    --------
    is_monotonic : Tells whether a tree has inversions.

    Examples
    --------
    >>> maxdists([[0, 1, 3, 2], [2, 3, 2, 3]])
    array([3., 3.])
    """
    tree = as_tree(Z)
    return tree.greatest_below(tree.heights)


def maxinconsts(Z: ArrayLike, R: ArrayLike) -> Floats:
    """Find the greatest inconsistency coefficient in the subtree of each merge.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    R : array_like of shape (n - 1, 4)
        The result of `inconsistent`.

    Returns
    -------
    ndarray of shape (n - 1,)
        A coefficient for each merge.

    See Also
    --------
    maxRstat : The same for any column of `R`.

    Examples
    --------
    >>> from fastclust import inconsistent
    >>> Z = [[0, 1, 3, 2], [2, 3, 5, 3]]
    >>> maxinconsts(Z, inconsistent(Z)).round(2)
    array([0.  , 0.71])
    """
    return maxRstat(Z, R, 3)


def maxRstat(Z: ArrayLike, R: ArrayLike, i: int) -> Floats:
    """Find the greatest value of one column of `R` in the subtree of each merge.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    R : array_like of shape (n - 1, 4)
        The result of `inconsistent`.
    i : {0, 1, 2, 3}
        The column: the mean, the deviation, the count or the coefficient.

    Returns
    -------
    ndarray of shape (n - 1,)
        A value for each merge.

    See Also
    --------
    fcluster : Cuts a tree by such values, under ``criterion="monocrit"``.

    Examples
    --------
    >>> from fastclust import inconsistent
    >>> Z = [[0, 1, 3, 2], [2, 3, 5, 3]]
    >>> maxRstat(Z, inconsistent(Z), 0)
    array([3., 4.])
    """
    tree = as_tree(Z)
    if not isinstance(i, Integral):
        raise TypeError(f"i must be an integer, not {i!r}")
    column = as_count(i, "i", least=0, most=3)
    return tree.greatest_below(as_merge_values(R, "R", (tree.count - 1, 4))[:, column])

"""Numbers that describe a tree: cophenetic distances, and inconsistency."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, overload

import numpy as np

from .._core.dendrogram.cophenetic import correlation, write_cophenetic
from .._core.dendrogram.inconsistency import inconsistency
from .._core.dendrogram.tree import Tree
from .._utils.config import memory_limit
from .._utils.float_range import LARGEST_SHIFT
from .._utils.machine import require_memory
from .._utils.parallel import teamwork
from .._utils.table import Table
from .._utils.types import Floats, Metric
from .._utils.validation import as_count
from ..distance._distances import Distances
from ..distance._matrices import Arithmetic, from_matrix
from ._input import as_distances, as_tree, require_same_count, top_height

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

PAIR_COST = 2  # Nanoseconds for each cophenetic distance.
LEVEL_COST = 8  # Nanoseconds for each level under a merge, in `inconsistent`.
TILE_ROWS, TILE_ROW_BYTES = 32, 2048  # The tile of distances that each thread holds.
WALK_BYTES = 24  # A thread holds this much for each merge under the one that it is scoring.


@overload
def cophenet(Z: ArrayLike, Y: None = None) -> Floats: ...
@overload
def cophenet(Z: ArrayLike, Y: ArrayLike) -> tuple[float, Floats]: ...
def cophenet(Z: ArrayLike, Y: ArrayLike | None = None) -> Floats | tuple[float, Floats]:
    """Compute the height of the merge that first joins each pair of observations.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    Y : array_like, optional
        The distances that the tree was built from, condensed or square.

    Returns
    -------
    c : float
        The `cophenetic_correlation`, only if `Y` is given.
    d : ndarray of shape (n * (n - 1) / 2,)
        The cophenetic distances, condensed.

    See Also
    --------
    cophenetic_correlation : The correlation alone, in linear memory.

    Examples
    --------
    >>> cophenet([[0, 1, 3, 2], [2, 3, 5, 3]])
    array([3., 5., 5.])
    """
    tree = as_tree(Z)
    pairs = math.comb(tree.count, 2)
    require_memory(8 * pairs, f"a result of {pairs:,} cophenetic distances")
    coefficient = None if Y is None else _correlation(tree, _matrix(Y), "Y")
    distances = np.empty(pairs)
    with teamwork(pairs * PAIR_COST, most_threads=memory_limit() // (8 * tree.count)) as team:
        write_cophenetic(team, tree, distances)
    return distances if coefficient is None else (coefficient, distances)


def cophenetic_correlation(Z: ArrayLike, X: ArrayLike, metric: Metric | None = None) -> float:
    """Measure how faithfully a tree keeps the distances, in linear memory.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    X : array_like
        The observations or their distances, in any form that `linkage` takes.
    metric : str or callable, default "euclidean"
        Any metric of `pdist`, or "precomputed", as for `linkage`.

    Returns
    -------
    float
        Pearson's correlation of the distances with the cophenetic distances, or NaN if either
        is the same for every pair.

    See Also
    --------
    cophenet : The cophenetic distances themselves.

    Examples
    --------
    >>> from fastclust import linkage
    >>> marks = [[10], [7], [28], [20], [35]]
    >>> round(cophenetic_correlation(linkage(marks, "average"), marks), 3)
    0.749
    """
    return _correlation(as_tree(Z), as_distances(X, metric, "X"), "X")


def _matrix(Y: ArrayLike) -> Distances:
    return from_matrix(Table.of_any_shape(Y, "Y"), Arithmetic.DIFFERENCES)


def _correlation(tree: Tree, distances: Distances, name: str) -> float:
    source, exponent, _ = distances
    require_same_count(tree, source, name)
    # A correlation ignores scale, so each side is put in units in which it is safe to square.
    unit = math.frexp(top_height(tree, "a correlation"))[1]
    shift = -math.frexp(source.largest)[1] if source.largest else exponent - unit
    heights, scale = np.ldexp(tree.heights, -unit), 2.0 ** min(shift, LARGEST_SHIFT)
    row_bytes, work = 8 * tree.count, tree.count**2 / 2 * (source.cost + PAIR_COST)
    tile_bytes = TILE_ROWS * (TILE_ROW_BYTES + source.point_bytes)
    with teamwork(work, most_threads=memory_limit() // (tile_bytes + 2 * row_bytes)) as team:
        rows = (memory_limit() // team.size - tile_bytes) // row_bytes
        batch_rows = min(max(rows - 1, 1), TILE_ROWS)
        return correlation(team, tree, heights, source, scale, batch_rows)


def inconsistent(Z: ArrayLike, d: int = 2) -> Floats:
    """Compare the height of each merge with those of the merges just under it.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    d : int
        How many levels to take in, counting the merge itself as the first.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        For each merge: the mean of those heights, their standard deviation, their number, and the
        inconsistency coefficient, which is (height - mean) / deviation, or 0 if they are equal.

    See Also
    --------
    fcluster : Cuts a tree by the inconsistency coefficient.

    Examples
    --------
    >>> inconsistent([[0, 1, 3, 2], [2, 3, 5, 3]]).round(2)
    array([[3.  , 0.  , 1.  , 0.  ],
           [4.  , 1.41, 2.  , 0.71]])
    """
    return inconsistency_table(as_tree(Z), as_count(d, "d", least=0, most=np.inf))


def inconsistency_table(tree: Tree, depth: int) -> Floats:
    top_height(tree, "the inconsistency coefficient")
    depth = min(depth, tree.count)
    most_threads = 2 + memory_limit() // (WALK_BYTES * min(tree.count, 1 << depth))
    with teamwork(tree.count * depth * LEVEL_COST, most_threads=most_threads) as team:
        return inconsistency(team, tree, depth)

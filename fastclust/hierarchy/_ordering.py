"""The order of a tree's leaves."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._core.dendrogram.leaf_ordering import optimal_swaps
from .._core.dendrogram.tree import Tree
from .._core.distance.source import Source
from .._utils.machine import require_memory
from .._utils.parallel import teamwork_on_pairs
from .._utils.types import Array, Floats, Metric
from ._input import as_distances, as_tree, require_same_count

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

ORDERING_COST = 10  # Nanoseconds for each pair, in addition to computing its distance.


def leaves_list(Z: ArrayLike) -> Array:
    """List the observations in the order of the dendrogram, from left to right.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.

    Returns
    -------
    ndarray of shape (n,)
        The int32 row number of each leaf.

    See Also
    --------
    optimal_leaf_ordering : Puts similar leaves next to each other.

    Examples
    --------
    >>> leaves_list([[0, 2, 3, 2], [1, 3, 5, 3]])
    array([1, 0, 2], dtype=int32)
    """
    return as_tree(Z).leaves().astype(np.int32)


def optimal_leaf_ordering(Z: ArrayLike, y: ArrayLike, metric: Metric | None = None) -> Floats:
    """Flip the branches of a tree to minimize the sum of the distances between adjacent leaves.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    y : array_like
        The observations or their distances, in any form that `linkage` takes.
    metric : str or callable, default "euclidean"
        Any metric of `pdist`, or "precomputed", as for `linkage`.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        A copy of `Z` in which some rows have their first two columns exchanged.

    See Also
    --------
    leaves_list : Reads the order from the result.

    Notes
    -----
    It needs 8 n^2 bytes, whatever the memory limit. Time is cubic at worst, and usually nearly
    quadratic.

    References
    ----------
    Z. Bar-Joseph, D. K. Gifford and T. S. Jaakkola, "Fast optimal leaf ordering for hierarchical
    clustering", Bioinformatics 17, 2001.

    Examples
    --------
    >>> from fastclust import linkage
    >>> marks = [[10], [7], [28], [20], [35]]
    >>> Z = optimal_leaf_ordering(linkage(marks, "complete"), marks)
    >>> [marks[leaf] for leaf in leaves_list(Z)]
    [[35], [28], [20], [10], [7]]
    """
    tree = as_tree(Z)
    require_room_to_order(tree.count)
    source = as_distances(y, metric, "y").source
    require_same_count(tree, source, "y")
    return reorder(tree, source)


def reorder(tree: Tree, source: Source) -> Floats:
    if tree.count == 1:
        return tree.matrix.copy()
    with teamwork_on_pairs(source, ORDERING_COST) as team:
        return tree.swapped(optimal_swaps(team, tree, source))


def require_room_to_order(count: int) -> None:
    require_memory(8 * count**2, f"the optimal ordering of {count:,} leaves")

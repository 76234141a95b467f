"""Compares flat clusters with a tree, and with each other."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._core.dendrogram.tree import Tree
from .._utils.types import Array, Indices
from ..metrics._contingency import Contingency
from ..metrics._labels import as_labelling
from ._input import as_tree

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def leaders(Z: ArrayLike, T: ArrayLike) -> tuple[Array, Array]:
    """Find the node at the top of each flat cluster.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    T : array_like of shape (n,)
        The cluster of each observation. Each cluster must be all the leaves of one subtree, as
        those of `fcluster` and `cut_tree` are.

    Returns
    -------
    L : ndarray of shape (number of clusters,)
        The int32 number of each cluster's node: under n for a leaf, and n + i for row i of `Z`.
    M : ndarray of shape (number of clusters,)
        The label that `T` gives to the cluster of each of those nodes.

    See Also
    --------
    fcluster : Makes the labels.

    Examples
    --------
    >>> leaders([[0, 1, 3, 2], [2, 3, 5, 3]], [7, 7, 9])
    (array([2, 3], dtype=int32), array([9, 7]))
    """
    tree = as_tree(Z)
    codes, _, labels = as_labelling(T, tree.count, name="T")
    shared, starts = shared_codes(tree, codes), tree.starts()
    pure = shared >= 0
    # SciPy lists the children of the mixed nodes in postorder: by last leaf, and then by size.
    mixed = np.flatnonzero(~pure)
    mixed = mixed[np.lexsort([tree.sizes[mixed], (starts + tree.sizes)[mixed]])]
    nodes = np.append(tree.children[mixed - tree.count], len(pure) - 1)
    nodes = nodes[pure[nodes]]
    found = shared[nodes]
    if len(nodes) > len(labels):
        split = labels[np.bincount(found).argmax()]
        raise ValueError(f"T is not a cut of Z, because cluster {split} is not one whole subtree")
    return nodes.astype(np.int32), labels[found]


def is_isomorphic(T1: ArrayLike, T2: ArrayLike) -> bool:
    """Tell whether two labellings make the same clusters, whatever they call them.

    Parameters
    ----------
    T1, T2 : array_like of shape (n,)
        The cluster of each observation.

    Returns
    -------
    bool
        True if renaming the clusters of one gives the other.

    See Also
    --------
    fcluster : Makes labels from a tree.

    Examples
    --------
    >>> is_isomorphic([1, 1, 2], [5, 5, 0]), is_isomorphic([1, 1, 2], [5, 0, 0])
    (True, False)
    """
    first = as_labelling(T1, None, name="T1")
    return Contingency.of(first, as_labelling(T2, len(first.codes), name="T2")).is_perfect()


def shared_codes(tree: Tree, codes: Indices) -> Indices:
    """For each node, the code that all of its leaves have, or -1 if they differ."""
    # The leaves of a node are adjacent, so it is enough that the code never changes among them.
    in_order, starts = codes[tree.leaves()], tree.starts()
    changes = np.append(0, np.cumsum(in_order[1:] != in_order[:-1]))
    return np.where(changes[starts] == changes[starts + tree.sizes - 1], in_order[starts], -1)

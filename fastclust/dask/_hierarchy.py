"""A tree over summaries of the rows, for data whose own tree is out of reach."""

from __future__ import annotations

from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from .._core.clusters.clusters import METHODS
from .._utils.types import Array, Floats, Indices
from .._utils.validation import as_choice, as_count
from ..hierarchy import cut_tree, linkage
from ._blocks import as_table
from ._kmeans import fit_centres, label_by_centres


class ApproximateTree(NamedTuple):
    """A tree whose leaves are summaries, each a centre that stands for the rows nearest to it.

    Attributes
    ----------
    linkage_matrix : ndarray of shape (m - 1, 4)
        For `dendrogram` and the other functions on trees. Its last column counts summaries.
    centres : ndarray of shape (m, d)
        The centre of each summary.
    sizes : ndarray of shape (m,)
        The number of rows that each summary stands for.
    leaves : Dask array of shape (n,)
        The summary of each row, as a lazy array.

    See Also
    --------
    approximate_linkage : The function that builds this tree.

    Examples
    --------
    >>> X = da.from_array(np.array([[0], [0], [0], [9]]), chunks=2)
    >>> approximate_linkage(X, n_summaries=2).sizes.tolist()
    [3, 1]
    """

    linkage_matrix: Floats
    centres: Array
    sizes: Indices
    leaves: da.Array

    def cut(self, n_clusters: int | None = None, *, height: float | None = None) -> da.Array:
        """Cut the tree, and give each row the label that `cut_tree` gives to its summary.

        Parameters
        ----------
        n_clusters : int, optional
            The number of clusters. Give either this or `height`.
        height : float, optional
            Only the merges under this height are made.

        Returns
        -------
        Dask array of shape (n,)
            The cluster of each row, as a lazy array.

        Examples
        --------
        >>> X = da.from_array(np.array([[0], [1], [9]]), chunks=2)
        >>> approximate_linkage(X).cut(2).compute().tolist()
        [0, 0, 1]
        """
        if (n_clusters is None) == (height is None):
            raise ValueError("exactly one of n_clusters and height must be given")
        if np.iterable(n_clusters) or np.iterable(height):
            raise TypeError("n_clusters or height must be one number, not a sequence")
        groups = cut_tree(self.linkage_matrix, n_clusters, height)[:, 0]
        return self.leaves.map_blocks(groups.take, meta=groups[:0])


def approximate_linkage(
    X: Any,
    method: str = "ward",
    *,
    n_summaries: int = 1000,
    max_iter: int = 10,
    random_state: Any = None,
) -> ApproximateTree:
    """Summarise the rows by k-means, and link the centres, weighted by their numbers of rows.

    The result is the exact tree of data in which each row has moved to its centre. Nothing
    smaller than a summary is resolved, and no cut divides one.

    Parameters
    ----------
    X : Dask array of shape (n, d)
        The observations.
    method : str
        Any method of `fastclust.linkage`. Distances are Euclidean.
    n_summaries : int
        The most leaves that the tree has. The time of a pass is in proportion to it.
    max_iter : int
        The greatest number of k-means iterations. It need not converge to summarise well.
    random_state : int, RandomState, Generator or None
        The source of randomness for seeding k-means.

    Returns
    -------
    ApproximateTree
        The tree, its summaries, and the summary of each row.

    See Also
    --------
    fastclust.linkage : The exact tree of data that fit in memory.

    Examples
    --------
    >>> X = da.from_array(np.array([[0], [1], [10], [11], [50], [51]]), chunks=4)
    >>> tree = approximate_linkage(X, "average", n_summaries=3, random_state=0)
    >>> tree.linkage_matrix[:, 2], np.bincount(tree.cut(2).compute()).max().item()
    (array([10., 45.]), 4)
    """
    table, method = as_table(X), as_choice(method, "method", METHODS)
    count = min(as_count(n_summaries, "n_summaries"), max(len(table), 1))
    centres, last, _ = fit_centres(table, count, None, max_iter, 0, random_state)
    centres, sizes = centres[last.sizes > 0], last.sizes[last.sizes > 0]
    Z = linkage(centres, method, "euclidean", sample_weight=sizes)
    return ApproximateTree(Z, centres, sizes, label_by_centres(table, centres))

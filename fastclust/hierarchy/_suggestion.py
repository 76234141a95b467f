"""Suggests a height at which to cut a tree."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ._input import as_tree, top_height

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Cut(NamedTuple):
    """A height at which to cut a tree, and the number of clusters that it gives.

    Attributes
    ----------
    threshold : float
        The height, for ``fcluster(Z, threshold, "distance")``.
    n_clusters : int
        The number of clusters under that height.

    See Also
    --------
    suggest_cut : Returns a cut.

    Examples
    --------
    >>> from fastclust import linkage
    >>> threshold, n_clusters = suggest_cut(linkage([[0], [1], [10]]))
    >>> threshold, n_clusters
    (5.0, 2)
    """

    threshold: float
    n_clusters: int


def suggest_cut(Z: ArrayLike) -> Cut:
    """Suggest a cut through the middle of the largest gap between successive merge heights.

    Of equal gaps the highest wins. The gap under the first merge, where each observation is alone,
    counts only if there is no other.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.

    Returns
    -------
    threshold : float
        For ``fcluster(Z, threshold, "distance")`` and ``dendrogram(Z, cut=threshold)``.
    n_clusters : int
        The number of clusters under it.

    See Also
    --------
    fcluster : Makes the cut.
    choose_k : Chooses the number of clusters by their scores.

    Examples
    --------
    >>> from fastclust import linkage
    >>> suggest_cut(linkage([[10], [7], [28], [20], [35]], "complete"))
    Cut(threshold=20.5, n_clusters=2)
    """
    tree = as_tree(Z)
    top = top_height(tree, "suggest_cut")
    if top == 0:
        return Cut(0.0, 1)
    levels = np.sort(tree.greatest_below(tree.heights))[::-1]
    if levels[-1] == top:
        return Cut(top / 2, tree.count)
    above = int((levels[:-1] - levels[1:]).argmax())
    high, low = levels[above : above + 2].tolist()
    middle = low + (high - low) / 2
    return Cut(middle if middle < high else low, above + 2)

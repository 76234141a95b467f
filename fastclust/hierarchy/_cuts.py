"""Flat clusters from a tree."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.clusters.clusters import GEOMETRIC
from .._core.dendrogram.cuts import labels_by_appearance, labels_by_descent
from .._core.dendrogram.tree import Tree
from .._utils.containers import place, to_array
from .._utils.machine import require_memory
from .._utils.table import Table, as_numbers
from .._utils.types import Array, Floats, Indices, Metric
from .._utils.validation import as_choice, as_count
from ..distance import pdist
from ..distance._registry import metric_name
from ..distance._sources import read_data
from ._input import as_threshold, as_tree
from ._linkage import tree_of
from ._statistics import inconsistency_table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

CRITERIA = ("inconsistent", "distance", "maxclust", "monocrit", "maxclust_monocrit")


def fcluster(
    Z: ArrayLike,
    t: float,
    criterion: str = "inconsistent",
    depth: int = 2,
    R: ArrayLike | None = None,
    monocrit: ArrayLike | None = None,
) -> Array:
    """Cut a tree into flat clusters, numbered from 1 as SciPy numbers them.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    t : float
        A threshold, or for the maxclust criteria the most clusters allowed.
    criterion : {"inconsistent", "distance", "maxclust", "monocrit", "maxclust_monocrit"}
        A cluster is a largest subtree that has no inconsistency coefficient above `t`
        ("inconsistent"), no height above `t` ("distance"), or a `monocrit` of at most `t` at its
        top ("monocrit"). The maxclust criteria search for a threshold of the last two kinds. Tied
        merges are never separated, so they may give fewer than `t` clusters; see `cut_tree`.
    depth : int
        The depth for `inconsistent`, if `R` is not given.
    R : array_like of shape (n - 1, 4), optional
        The result of `inconsistent`.
    monocrit : array_like of shape (n - 1,), optional
        A value for each merge, which should not fall on the way to the root.

    Returns
    -------
    ndarray of shape (n,)
        The int32 label of each observation.

    See Also
    --------
    cut_tree : Cuts into exactly k groups.
    suggest_cut : Suggests a threshold.

    Examples
    --------
    >>> from fastclust import linkage
    >>> Z = linkage([[10], [7], [28], [20], [35]], "complete")
    >>> fcluster(Z, 12, "distance")
    array([2, 2, 1, 3, 1], dtype=int32)
    >>> fcluster(Z, 2, "maxclust")
    array([2, 2, 1, 2, 1], dtype=int32)
    """
    tree = as_tree(Z)
    t = _as_limit(t, criterion)
    if criterion.endswith("monocrit"):
        if monocrit is None:
            raise ValueError(f"criterion={criterion!r} needs monocrit")
        values = as_merge_values(monocrit, "monocrit", (tree.count - 1,))
    elif criterion != "inconsistent":
        values = tree.greatest_below(tree.heights)
    elif R is None:
        table = inconsistency_table(tree, as_count(depth, "depth", least=0, most=np.inf))
        values = tree.greatest_below(table[:, 3])
    else:
        values = tree.greatest_below(as_merge_values(R, "R", (tree.count - 1, 4))[:, 3])
    if criterion.startswith("maxclust"):
        if t >= tree.count:
            return np.arange(1, tree.count + 1, dtype=np.int32)
        t = _threshold_for(tree, values, int(t))
    return labels_by_descent(tree, values <= t)[: tree.count].copy()


def _as_limit(t: Any, criterion: str) -> float:
    as_choice(criterion, "criterion", CRITERIA)
    threshold = as_threshold(t, "t")
    return as_count(threshold, "t", most=np.inf) if criterion.startswith("maxclust") else threshold


def as_merge_values(value: ArrayLike, name: str, shape: tuple[int, ...]) -> Floats:
    """Read an argument that has a value, or a row of values, for each merge."""
    array = as_numbers(value, name).astype(np.float64, copy=False)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape} to match Z, not {array.shape}")
    if (missing := np.isnan(array)).any():
        raise ValueError(f"{name} has NaN at {place(tuple(np.argwhere(missing)[0]))}")
    return array


def _threshold_for(tree: Tree, values: Floats, most: int) -> float:
    """Find a threshold that leaves at most `most` clusters.

    It is the one at which SciPy's bisection of the rows stops. If `values` ascend by row, that is
    the least such threshold.
    """
    # A merge is undone if its value and those of all its ancestors are over the threshold.
    rank = len(values) - most
    least = np.partition(tree.least_above(values), rank)[rank]
    low, high = -1, len(values)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if values[middle] < least else (low, middle)
    return float(values[high])


def fclusterdata(
    X: ArrayLike,
    t: float,
    criterion: str = "inconsistent",
    metric: Metric = "euclidean",
    depth: int = 2,
    method: str = "single",
    R: ArrayLike | None = None,
) -> Array:
    """Build a tree with `linkage`, and cut it with `fcluster`.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations, or their square distance matrix under ``metric="precomputed"``.
    t : float
        A threshold, or for the maxclust criteria the most clusters allowed.
    criterion : {"inconsistent", "distance", "maxclust"}
        What `t` limits, as for `fcluster`.
    metric : str or callable
        Any metric of `pdist`, or "precomputed".
    depth : int
        The depth for `inconsistent`, if `R` is not given.
    method : str
        Any method of `linkage`.
    R : array_like of shape (n - 1, 4), optional
        The result of `inconsistent`.

    Returns
    -------
    ndarray of shape (n,)
        The int32 label of each observation, from 1.

    See Also
    --------
    linkage, fcluster : The two steps, which let you cut one tree several times.

    Examples
    --------
    >>> fclusterdata([[10], [7], [28], [20], [35]], 2, "maxclust", method="ward")
    array([2, 2, 1, 2, 1], dtype=int32)
    """
    _as_limit(t, criterion)
    y = Table.of(read_data(X, metric, "X"), "X")
    if method in GEOMETRIC and metric_name(metric) not in ("euclidean", "precomputed"):
        # As in SciPy, these distances then pass for Euclidean ones.
        y = Table(pdist(X, metric), "X")
    return fcluster(tree_of(y, method, metric), t, criterion, depth, R)


def cut_tree(
    Z: ArrayLike, n_clusters: ArrayLike | None = None, height: ArrayLike | None = None
) -> Indices:
    """Cut a tree into exactly k groups, or below a height; or in several such ways at once.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    n_clusters : int or sequence of int, optional
        For each k, the first n - k merges are made, so ties and inversions still give k groups.
    height : float or sequence of float, optional
        A group is a largest subtree whose merges are all strictly lower.

    Returns
    -------
    ndarray of shape (n, number of cuts)
        Labels from 0, in order of first appearance. With neither argument there is a column for
        each k from n down to 1.

    See Also
    --------
    fcluster : Cuts by other criteria, and never separates tied merges.

    Examples
    --------
    >>> from fastclust import linkage
    >>> Z = linkage([[10], [7], [28], [20], [35]], "complete")
    >>> cut_tree(Z, [2, 3]).T
    array([[0, 0, 1, 0, 1],
           [0, 0, 1, 2, 1]])
    """
    tree = as_tree(Z)
    if n_clusters is not None and height is not None:
        raise ValueError("give n_clusters or height, not both")
    if height is not None:
        limits = [as_threshold(limit, "height") for limit in _as_list(height, "height")]
        keys = tree.greatest_below(tree.heights)
    else:
        counts = range(tree.count, 0, -1) if n_clusters is None else n_clusters
        limits = [_merges_for(tree, k) for k in _as_list(counts, "n_clusters")]
        keys = np.arange(tree.count - 1.0)
    require_memory(8 * len(limits) * tree.count, f"{len(limits):,} cuts of {tree.count:,} leaves")
    labels = np.empty((len(limits), tree.count), np.intp)
    for row, limit in zip(labels, limits, strict=True):
        row[:] = labels_by_appearance(tree, keys < limit)
    return labels.T


def _as_list(value: ArrayLike, name: str) -> list[Any]:
    array = np.atleast_1d(to_array(value, name))
    if array.ndim > 1:
        raise ValueError(f"{name} must be a number or a 1-D sequence, not of shape {array.shape}")
    return list(array.tolist())


def _merges_for(tree: Tree, n_clusters: Any) -> int:
    if (k := as_count(n_clusters, "n_clusters")) > tree.count:
        raise ValueError(f"n_clusters is {k}, but there are only {tree.count} observations")
    return tree.count - k

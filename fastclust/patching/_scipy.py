"""Replacements for SciPy's functions, with its signatures.

The shortcuts, such as `ward`, need none, because they call `linkage`.
"""

from __future__ import annotations

import inspect
import sys
from functools import partial
from typing import Any

import numpy as np

from .. import distance, hierarchy
from .._core.clusters.clusters import GEOMETRIC
from .._utils.types import Array
from ..hierarchy._palette import link_colours
from ._inputs import finite_array, plain_array, scipy_metric
from ._targets import Function, Target, find_displaced, require

HIERARCHY, DISTANCE = "scipy.cluster.hierarchy", "scipy.spatial.distance"
LEAST_WORK = 10_000  # SciPy measures or copies this many values before our checks have finished.


def data_of_tree(y: Any, method: Any, metric: Any) -> tuple[Array, str | None]:
    """Observations with their metric, or a condensed matrix."""
    array = finite_array(y)
    if array.ndim == 1:
        require(array.min() >= 0, "a distance is negative")
        return array, None
    require(len(array) > 1, "there is only one observation")
    require(method not in GEOMETRIC or metric == "euclidean", f"the metric is {metric}")
    if array.shape[0] == array.shape[1]:  # SciPy may warn that it looks like a distance matrix.
        require(not np.allclose(array.diagonal(), 0), "the input is square, with a zero diagonal")
    return array, scipy_metric(metric, array)


def _tree(Z: Any) -> Array:
    matrix = plain_array(Z)
    require(matrix.dtype == np.float64 and len(matrix) > 0, "Z is empty, or not float64")
    return matrix


def _linkage(
    y: Any, method: Any = "single", metric: Any = "euclidean", optimal_ordering: Any = False
) -> Array:
    array, name = data_of_tree(y, method, metric)
    return hierarchy.linkage(array, method, name, bool(optimal_ordering))


def _optimal_leaf_ordering(Z: Any, y: Any, metric: Any = "euclidean") -> Array:
    return hierarchy.optimal_leaf_ordering(_tree(Z), *data_of_tree(y, None, metric))


def _fcluster(
    Z: Any,
    t: Any,
    criterion: Any = "inconsistent",
    depth: Any = 2,
    R: Any = None,
    monocrit: Any = None,
) -> Array:
    require(R is None or hierarchy.is_valid_im(R), "R is not valid")
    return hierarchy.fcluster(_tree(Z), t, criterion, depth, R, monocrit)


def _fclusterdata(
    X: Any,
    t: Any,
    criterion: Any = "inconsistent",
    metric: Any = "euclidean",
    depth: Any = 2,
    method: Any = "single",
    R: Any = None,
) -> Array:
    require(np.ndim(X) == 2, "X is not a table")
    return _fcluster(_linkage(X, method, metric), t, criterion, depth, R)


def _cut_tree(Z: Any, n_clusters: Any = None, height: Any = None) -> Array:
    """SciPy makes the merges in order of height, and in an order of its own where they tie."""
    matrix = _tree(Z)
    require(hierarchy.is_monotonic(matrix), "the tree has an inversion")
    labels = hierarchy.cut_tree(matrix, n_clusters, height)
    merges = len(labels) - 1 - labels.max(axis=0)
    steps = np.diff(matrix[:, 2], prepend=-np.inf, append=np.inf)
    require(steps[merges].all(), "a cut separates tied merges")
    require(merges[1:].all(), "a cut that makes no merge is not the first")
    return labels


def _cophenet(Z: Any, Y: Any = None) -> Any:
    if Y is None:
        return hierarchy.cophenet(_tree(Z))
    require(np.ndim(Y) == 1, "Y is not condensed")
    coefficient, distances = hierarchy.cophenet(_tree(Z), data_of_tree(Y, None, None)[0])
    require(np.isfinite(coefficient), "the correlation is not defined")
    return np.float64(coefficient), distances


def _inconsistent(Z: Any, d: Any = 2) -> Array:
    return hierarchy.inconsistent(_tree(Z), d)


def _dendrogram(Z: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
    """The layout alone. A picture is left to SciPy, since programs go on to edit its artists."""
    original = inspect.unwrap(sys.modules[HIERARCHY].dendrogram)
    given = inspect.signature(original).bind(Z, *args, **kwargs).arguments
    palette = original.__globals__.get("_link_line_colors", ())  # Its module varies by version.
    require(given.get("no_plot"), "SciPy draws its own pictures")
    require(tuple(palette) == link_colours(), "the palette was changed")
    require(not any(map(callable, given.values())), "an argument is a function")
    require(given.get("get_leaves", True), "get_leaves is false")
    require(isinstance(given.get("p", 0), int), "p is not an int")
    # SciPy looks the labels up by negative positions, which a pandas Series takes for keys.
    require(not hasattr(given.get("labels"), "loc"), "labels is a Series")
    require(given.get("labels") is None or len(given["labels"]), "labels is empty")
    return hierarchy.dendrogram(_tree(Z), *args, **kwargs)


def _rows(X: Any, partners: float) -> Array:
    """Rows that are each compared with this many others, if that is enough work to gain."""
    require(np.size(X) * partners >= LEAST_WORK, "the input is too small to gain")
    return finite_array(X)


def _pdist(X: Any, metric: Any = "euclidean", *, out: Any = None, **kwargs: Any) -> Array:
    rows = _rows(plain_array(X), len(X) / 2)
    return distance.pdist(rows, scipy_metric(metric, rows), out=out, **kwargs)


def _cdist(XA: Any, XB: Any, metric: Any = "euclidean", *, out: Any = None, **kwargs: Any) -> Array:
    tables = _rows(plain_array(XA), len(XB)), finite_array(XB)
    return distance.cdist(*tables, scipy_metric(metric, *tables), out=out, **kwargs)


def _squareform(X: Any, force: Any = "no", checks: Any = True) -> Array:
    array = plain_array(X)
    require(array.size >= LEAST_WORK, "the input is too small to gain")
    require(isinstance(force, str), "force is not text")
    return distance.squareform(array, force, checks)


def _target(module: str, replacement: Function) -> Target:
    """SciPy's own tests look each function up in its table of the arrays that they support."""
    path = f"{module}:{replacement.__name__.lstrip('_')}"
    return Target(path, replacement, registry="scipy._lib._array_api:xp_capabilities_table")


TARGETS = [
    _target(HIERARCHY, _cophenet),
    _target(HIERARCHY, _cut_tree),
    _target(HIERARCHY, _dendrogram),
    _target(HIERARCHY, _fcluster),
    _target(HIERARCHY, _fclusterdata),
    _target(HIERARCHY, _inconsistent),
    _target(HIERARCHY, _linkage),
    _target(HIERARCHY, _optimal_leaf_ordering),
    _target(DISTANCE, _cdist),
    _target(DISTANCE, _pdist),
    _target(DISTANCE, _squareform),
]
__getattr__ = partial(find_displaced, TARGETS)

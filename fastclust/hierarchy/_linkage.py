"""The public face of agglomerative clustering: arguments in, linkage matrix out."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from .._config import settings
from .._core import brief
from .._core.clusters import GEOMETRIC, METHODS
from .._core.precomputed import Precomputed
from .._parallel import teamwork
from .._sources import metric_name
from .._survey import unshift
from .._typing import Array, Floats, Metric
from .._validation import as_choice, as_numbers, as_weights
from ._agglomeration import agglomerate
from ._input import as_distances
from ._ordering import optimal_leaf_ordering, require_room_to_order

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

EUCLIDEAN = (None, "euclidean", "l2", "precomputed")
REPRESENTATIVES = ("mean", "max", "min")
WEIGHT_RANGE = 1e30  # keeps products of weights and squares within float64
BRIEF_ROWS = 256  # these always take the matrix, and no threads
MERGE_COST = 2  # nanoseconds for each pair, beside its distance


def linkage(
    y: ArrayLike,
    method: str = "single",
    metric: Metric | None = None,
    optimal_ordering: bool = False,
    *,
    sample_weight: ArrayLike | None = None,
    representative: str = "mean",
) -> Floats:
    """Cluster observations bottom-up, exactly, without storing all of their distances.

    Parameters
    ----------
    y : array_like
        Observations of shape (n, d), a condensed distance matrix, or a square one with
        ``metric="precomputed"``. It is never changed, and may be memory-mapped.
    method : {"single", "complete", "average", "weighted", "ward", "centroid", "median"}
        How the distance between two clusters follows from those between their members. The last
        three are defined for Euclidean distances only.
    metric : str or callable, default "euclidean"
        Any metric of `pdist`, or "precomputed". Ignored for a condensed matrix. If none is named,
        a `y` that looks like a square distance matrix is refused.
    optimal_ordering : bool
        Apply `optimal_leaf_ordering` to the result.
    sample_weight : array_like of shape (n,), optional
        Positive weights, which give the heights that repeating the rows would.
    representative : {"mean", "max", "min"}
        For centroid linkage on observations: a cluster stands at its members' mean, maximum or
        minimum in each column.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        SciPy's linkage matrix. Row i merges clusters ``Z[i, 0]`` and ``Z[i, 1]`` at height
        ``Z[i, 2]`` into cluster n + i, which holds ``Z[i, 3]`` rows. Ward's heights are
        sqrt(2 * the rise in the sum of squares).

    Notes
    -----
    Without ties the tree is SciPy's. With ties, every merge is of a closest pair, and the choice
    among them never depends on the number of threads.

    References
    ----------
    D. Müllner, "Modern hierarchical, agglomerative clustering algorithms", arXiv:1109.2378.

    Examples
    --------
    >>> linkage([[10], [7], [28], [20], [35]], "complete")
    array([[ 0.,  1.,  3.,  2.],
           [ 2.,  4.,  7.,  2.],
           [ 3.,  5., 13.,  3.],
           [ 6.,  7., 28.,  5.]])
    """
    usual = sample_weight is None and representative == "mean" and not optimal_ordering
    if usual and settings().progress is False:
        Z = brief.linkage(y, method, metric, BRIEF_ROWS)
        if Z is not None:
            return Z
    y = as_numbers(y, "y")
    return tree_of(y, "y", method, metric, sample_weight, representative, optimal_ordering)


def tree_of(
    data: Array,
    name: str,
    method: str,
    metric: Metric | None,
    sample_weight: ArrayLike | None = None,
    representative: str = "mean",
    optimal_ordering: bool = False,
) -> Floats:
    """`linkage`, for data that messages call `name`."""
    as_choice(method, "method", METHODS)
    if method in GEOMETRIC and data.ndim == 2 and metric_name(metric) not in EUCLIDEAN:
        raise ValueError(f"{method} linkage needs metric='euclidean', not {metric!r}")
    source, exponent = as_distances(data, metric, name)
    if as_choice(representative, "representative", REPRESENTATIVES) != "mean":
        if method != "centroid" or isinstance(source, Precomputed):
            raise ValueError(
                f"representative={representative!r} needs method='centroid' and observations, "
                "not their distances"
            )
        method = representative
    if optimal_ordering:
        require_room_to_order(source.count)
    weights = None if sample_weight is None else _as_sample_weights(sample_weight, source.count)
    if source.count == 1:
        return np.empty((0, 4))
    with teamwork(source.count**2 / 2 * (source.cost + MERGE_COST)) as team:
        Z = agglomerate(team, source, method, weights)
    unshift(Z[:, 2], exponent)
    if optimal_ordering:  # a callable metric has left its results in the source
        data = source.array if isinstance(source, Precomputed) else data
        Z = optimal_leaf_ordering(Z, data, metric)
    return Z


def _as_sample_weights(value: ArrayLike, count: int) -> Floats:
    weights = as_weights(value, "sample_weight", count, "row")
    if np.abs(np.log(weights)).max() > math.log(WEIGHT_RANGE):
        raise ValueError(f"sample_weight must lie between {1 / WEIGHT_RANGE} and {WEIGHT_RANGE}")
    return weights

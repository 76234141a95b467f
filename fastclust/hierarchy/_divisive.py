"""Top-down clustering."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.linkage.diana import divide
from .._core.linkage.relabel import linkage_matrix
from .._utils import thresholds
from .._utils.float_range import unshift
from .._utils.parallel import teamwork_on_pairs
from .._utils.types import Floats, Metric
from .._utils.validation import as_options
from ..distance._distances import stored_if_room
from ._input import as_distances

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SPLIT_COST = 2  # Nanoseconds for each pair, in addition to computing its distance.


def divisive(
    X: ArrayLike, metric: Metric | None = None, *, metric_params: dict[str, Any] | None = None
) -> Floats:
    """Cluster observations top-down, as DIANA does.

    The cluster with the largest diameter splits. The member with the greatest mean distance to the
    others starts a splinter group. Members that are on average nearer to that group than to the
    rest then join it one at a time, the largest difference first. Ties go to the lowest row.

    Parameters
    ----------
    X : array_like
        The observations or their distances, in any form that `linkage` takes.
    metric : str or callable, default "euclidean"
        Any metric of `pdist`, or "precomputed", as for `linkage`.
    metric_params : dict, optional
        The options of the metric.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        A linkage matrix, whose last row is the first split. A cluster's height is its diameter.

    See Also
    --------
    linkage : Builds a tree bottom-up.

    References
    ----------
    L. Kaufman and P. J. Rousseeuw, "Finding Groups in Data", Wiley, 1990, chapter 6.

    Examples
    --------
    >>> divisive([[10], [7], [28], [20], [35]])
    array([[ 0.,  1.,  3.,  2.],
           [ 2.,  4.,  7.,  2.],
           [ 3.,  5., 13.,  3.],
           [ 6.,  7., 28.,  5.]])
    """
    options = as_options(metric_params, "metric_params")
    source, exponent, _ = as_distances(X, metric, "X", options=options)
    if source.count == 1:
        return np.empty((0, 4))
    with teamwork_on_pairs(source, SPLIT_COST) as team:
        if source.cost > thresholds.WORTH_STORING:
            source = stored_if_room(team, source)
        Z = linkage_matrix(team, *divide(team, source), True)
    unshift(Z[:, 2], exponent)
    return Z

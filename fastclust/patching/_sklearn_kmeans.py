"""Replacements for the two costly steps of scikit-learn's k-means: seeding, and iterating.

Its own `fit` still checks the parameters, loops over the starts and sets the attributes. Whatever
is built on these steps gains too, such as `BisectingKMeans` and `GaussianMixture`.

Sparse rows are declined. Many of them share no column with any starting centre, so rounding decides
their first labels, and the same seed would give other clusters.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from .._utils.types import Array, Indices
from ..kmeans import KMeans, kmeans_plusplus
from ._inputs import finite_array
from ._targets import Target, find_displaced, require

MODULE = "sklearn.cluster._kmeans"
# The variance is found as the mean square less the squared mean. That loses too many digits if the
# squared mean is over this many times the variance.
FARTHEST_MEAN = 1e3


def _seeds(
    X: Any,
    n_clusters: int,
    x_squared_norms: Any,
    sample_weight: Any,
    random_state: Any,
    n_local_trials: int | None = None,
    n_threads: int = 1,
) -> tuple[Array, Indices]:
    rows = finite_array(X)
    require(rows.dtype == np.float64, "only the original's rounding gives its seeds in float32")
    options = {"random_state": random_state, "n_local_trials": n_local_trials}
    return kmeans_plusplus(rows, n_clusters, sample_weight=sample_weight, **options)


def _iterations(
    X: Any,
    sample_weight: Array,
    centers_init: Array,
    max_iter: int = 300,
    verbose: Any = False,
    tol: float = 1e-4,
    n_threads: int = 1,
) -> tuple[Array, float, Array, int]:
    """Lloyd's iterations from one start. This `tol` is absolute, and ours relative."""
    rows = finite_array(X)
    require(not verbose, "verbose is set")
    means = np.einsum("i,ij->j", sample_weight / sample_weight.sum(dtype=float), rows)
    offset = np.square(means).sum()
    spread = np.average(np.einsum("ij,ij->i", rows, rows), weights=sample_weight) - offset
    require(spread > offset / FARTHEST_MEAN, "the rows hardly vary")
    variance = float(spread) / rows.shape[1]
    model = KMeans(len(centers_init), init=centers_init, max_iter=max_iter, tol=tol / variance)
    model._fit(rows, None if (sample_weight == 1).all() else sample_weight)
    return model.labels_, model.inertia_, model.cluster_centers_, model.n_iter_


TARGETS = [
    Target(f"{MODULE}:_kmeans_plusplus", _seeds, "sklearn.cluster.kmeans_plusplus"),
    Target(f"{MODULE}:_kmeans_single_lloyd", _iterations, "sklearn.cluster.KMeans"),
    Target(f"{MODULE}:_kmeans_single_elkan", _iterations, "sklearn.cluster.KMeans"),
]
__getattr__ = partial(find_displaced, TARGETS)

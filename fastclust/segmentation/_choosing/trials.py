"""The sample of rows on which numbers of segments are tried, and its resamples."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..._utils.config import config
from ..._utils.types import Array, Floats, Indices
from ...kmeans import KMeans
from ...metrics._labels import as_labelling
from ...validity._stability import Stability, bootstrap_samples, stability_of

TRIAL_ROWS = 3_000  # More rows would take longer, and seldom change the choice.
RESAMPLES = 20
RESAMPLE_STARTS = 3  # With fewer starts, a poor optimum of k-means would pass for instability.
SAMPLED_ROWS = (
    10  # Sorting this many rows for each distinct row that is needed usually finds enough.
)
TIE_DIGITS = 9  # Lengths that agree to this many digits differ only by rounding error.


def spread_sample(points: Floats, size: int) -> Indices:
    """Return rows that are evenly spaced in their distance from the origin, from the nearest.

    Such a sample varies less than a random one, and it does not follow the order of the table.
    """
    squares = np.einsum("ij,ij->i", points, points)
    order = (squares / (squares.max() or 1)).round(TIE_DIGITS).argsort(kind="stable")
    count = min(size, len(points))
    return np.asarray(order[(2 * np.arange(count) + 1) * len(points) // (2 * count)])


def count_distinct(points: Floats, most: int) -> int:
    """Count the distinct rows, up to `most`. Any more segments would separate equal rows."""
    if len(np.unique(points[:: len(points) // (SAMPLED_ROWS * most) + 1], axis=0)) >= most:
        return most
    return min(len(np.unique(points, axis=0)), most)


def fit_kmeans(points: Floats, k: int, starts: int, seed: int) -> KMeans:
    """Fit k-means, with fewer clusters if there are not k distinct rows."""
    with config(progress=False):
        return KMeans(count_distinct(points, k), n_init=starts, random_state=seed).fit(points)


def resampled(
    points: Floats, labels: Array, cluster: Callable[[Floats], Array], seed: int
) -> Stability:
    """Measure how well `cluster` finds the labels again in bootstrap samples of the points."""
    samples = bootstrap_samples(len(points), RESAMPLES, np.random.default_rng(seed))
    with config(progress=False):
        return stability_of(
            as_labelling(labels, len(points)),
            lambda rows: cluster(points[rows]) if len(rows) > 1 else [0],
            samples,
        )


def kmeans_stability(points: Floats, labels: Array, k: int, seed: int) -> Stability:
    return resampled(
        points, labels, lambda rows: fit_kmeans(rows, k, RESAMPLE_STARTS, seed).labels_, seed
    )

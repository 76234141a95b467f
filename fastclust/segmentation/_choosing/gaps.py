"""Tells groups that have gaps between them from slices of one cloud of points."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from ..._utils.types import Array, Floats

# Along the line that joins them, the centres of two halves of a normal cloud are 2.7 of the halves'
# standard deviations apart, and those of a uniform cloud 3.5. Only a gap gives more.
SLICED = 3.6
RELATED = 0.3  # Columns with a lower correlation give no pattern that a segment could follow.
# In n rows, chance seldom adds more to a separation or a correlation than these, over sqrt(n).
CHANCE_GAP, CHANCE_CORRELATION = 9.0, 3.5
BLUR = 1 / 6  # This variance, in squared steps, puts two categories as far apart as uniform halves.


def are_separate(points: Floats, labels: Array) -> bool:
    """Return whether there is a gap between every two clusters.

    Each column is blurred by its step, or else any category or small count would have gaps.
    """
    groups = [points[labels == each] for each in np.unique(labels)]
    steps = np.array([_step(column) for column in points.T])
    for one, other in combinations(groups, 2):
        line = one.mean(axis=0) - other.mean(axis=0)
        variances = np.array([(rows * line).sum(axis=1).var() for rows in (one, other)])
        spread = np.sqrt(variances + BLUR * np.square(steps * line).sum()).mean()
        needed = SLICED + CHANCE_GAP / np.sqrt(len(one) + len(other))
        if (line * line).sum() < needed * spread:  # Both sides are scaled by the line's length.
            return False
    return True


def _step(column: Floats) -> float:
    """Return the usual step between a column's values, which is tiny unless they are rounded."""
    values = np.unique(column)
    # Of three values, the middle one may be what fills the missing cells of a flag.
    return float(np.ptp(values) if len(values) <= 3 else np.median(np.diff(values)))


def are_featureless(points: Floats, labels: Array) -> bool:
    """Return whether no two columns are related within any cluster."""
    for each in np.unique(labels):
        rows = points[labels == each]
        rows = rows[:, np.ptp(rows, axis=0) > 0]
        scores = (rows - rows.mean(axis=0)) / rows.std(axis=0)
        # einsum does not use BLAS, whose sums depend on the number of threads.
        correlations = np.einsum("ij,ik->jk", scores, scores) / len(rows)
        limit = max(RELATED, CHANCE_CORRELATION / np.sqrt(len(rows)))
        if (np.abs(np.triu(correlations, 1)) > limit).any():
            return False
    return True

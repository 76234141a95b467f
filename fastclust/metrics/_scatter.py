"""The scatter of clusters about their centres, and the scores that are computed from it."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from .._core.arrays.sparse_rows import SparseRows
from .._core.kmeans.means import Means
from .._utils.float_range import SAFE_HIGH, SAFE_LOW, ready_to_square
from .._utils.parallel import teamwork
from .._utils.sparse_table import SparseTable
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices
from ..distance import cdist
from ..distance._sparse import about_medians, rows_in_safe_range
from ._labels import Labelling

BLOCK_DISTANCES = 1 << 22  # This many distances between centres are held at a time: 32 MB.
VALUE_COST = 2.0  # Nanoseconds for each value, to find the means and the distances to them.


class Scatter(NamedTuple):
    """The centres of clusters and the distances to them, for the data scaled by 2^shift."""

    labelling: Labelling
    origin: Floats
    # These are relative to `origin`, a row of the data, so a large offset loses no digits. Sparse
    # rows have sparse centres, which are relative to the columns' medians instead.
    centres: Any
    squares: Floats  # The squared distance from each row to its centre.
    shift: int

    def between(self) -> float:
        sizes = self.labelling.sizes
        if not isinstance(self.centres, SparseRows):
            return sum_of_squares_between(self.centres, sizes)
        _, squares = sparse_means(self.centres, np.zeros(len(sizes), np.intp), sizes.astype(float))
        return float((sizes * squares).sum())

    def calinski_harabasz(self) -> float:
        within = float(self.squares.sum())
        return variance_ratio(self.between(), within, len(self.squares), len(self.centres))

    def davies_bouldin(self) -> float:
        radii = np.bincount(self.labelling.codes, np.sqrt(self.squares)) / self.labelling.sizes
        total, step = 0.0, max(BLOCK_DISTANCES // len(radii), 1)
        for start in range(0, len(radii), step):
            gaps = cdist(self.centres[start : start + step], self.centres)
            gaps[gaps == 0] = np.inf
            total += ((radii[start : start + step, None] + radii) / gaps).max(axis=1).sum()
        return float(total / len(radii))


def sum_of_squares_between(centres: Floats, sizes: Array) -> float:
    gaps = centres - np.average(centres, axis=0, weights=sizes)
    return float(np.einsum("i,ij,ij->", sizes, gaps, gaps))


def variance_ratio(between: float, within: float, count: int, clusters: int) -> float:
    """Calinski and Harabasz's score."""
    if within == 0:
        return math.inf if between else 0.0
    return between / within * (count - clusters) / (clusters - 1)


def scatter_of(table: Table, labelling: Labelling) -> Scatter:
    """Measure the scatter. The data are checked or scaled only if the result is out of range."""
    if isinstance(table, SparseTable):
        (rows,), shift = rows_in_safe_range([table], 2)
        means = sparse_means(about_medians(rows), labelling.codes, np.ones(len(rows)))
        return Scatter(labelling, np.zeros(1), *means, shift)
    with np.errstate(invalid="ignore", over="ignore"):
        scatter = _measure(table.values, labelling, 0)
        within = scatter.squares.sum()
        if within > SAFE_LOW**2 and within + scatter.between() < SAFE_HIGH**2:
            return scatter
    points, shift = ready_to_square(table.values, table.extent)
    return _measure(points, labelling, shift) if shift else scatter


def _measure(rows: Array, labelling: Labelling, shift: int) -> Scatter:
    anchors, offsets, squares = anchored_means(rows, labelling)
    origin = anchors[labelling.sizes.argmax()]
    return Scatter(labelling, origin, anchors - origin + offsets, squares, shift)


def sparse_means(rows: SparseRows, codes: Indices, weights: Floats) -> tuple[SparseRows, Floats]:
    """Each cluster's mean, and the squared distance from each row to its cluster's mean.

    The columns that a row lacks add the squares of the mean's values there. Those are found by a
    subtraction, which leaves out the columns that no member lacks, since they would only cancel.
    """
    sizes = np.bincount(codes)
    means = rows.transposed().group_means(codes, weights, len(sizes))
    keys = means.owners() * rows.width + means.columns
    places = keys.searchsorted(codes[rows.owners()] * rows.width + rows.columns)
    is_lacked = np.bincount(places, minlength=means.size) < sizes[means.owners()]
    lacked = means.values**2 * is_lacked
    absent = means.reduce(np.add, lacked)[codes] - rows.reduce(np.add, lacked[places])
    return means, rows.reduce(np.add, (rows.values - means.values[places]) ** 2) + absent.clip(0)


def anchored_means(
    rows: Array, labelling: Labelling, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Compute each cluster's mean as an offset from one of its rows, which is its anchor.

    Returns the anchors, the offsets, and the squared distance from each row to its cluster's mean.
    """
    members = np.empty(len(labelling.sizes), np.intp)
    members[labelling.codes] = np.arange(len(rows))
    anchors = rows[members].astype(np.float64)
    with teamwork(VALUE_COST * rows.size) as team:
        means = Means(team, rows, weights, labelling.codes.astype(np.intc), anchors)
        offsets = means.offsets()
        return anchors, offsets, means.squares(offsets)

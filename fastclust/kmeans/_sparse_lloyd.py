"""Lloyd's iterations on sparse rows. An iteration updates sums only for the rows that move."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from .._core.arrays.sparse_rows import SparseRows
from .._core.kmeans.centre_table import DISTANCE_IN_DOUBT, LABEL_IN_DOUBT
from .._core.kmeans.lloyd import iterate
from .._core.kmeans.sparse_centres import report_step
from .._core.runtime.parallel import Team
from .._utils.types import Array, Floats, Indices
from ..distance._sparse import unit_rows
from ._fitting import Limits, Run, weighted_total
from ._sparse import SparseLabeller

# A mean of unit rows has no known direction if its squared length is under this.
CANCELLED = 1e-28
# Sums whose squared length has shrunk by this factor have lost digits, and are taken afresh.
SHRINKAGE = 100
# A difference of squared lengths may be wrong by this share of them, and a rounding for each row.
NOISE = 1e-13
# With a weight under this, the squared length of a cluster's sum could underflow.
LIGHT = 1e-30


class SparseLloyd:
    """The two steps of Lloyd's algorithm, for `iterate`.

    The table holds each cluster's running sum. The centres that are returned, or that settle a
    doubtful row, are computed from the labels instead, in a way that loses no digits. If some
    weights are `LIGHT`, the table holds means, which are taken afresh in every iteration.
    """

    def __init__(
        self, team: Team, rows: SparseRows, weights: Floats | None, count: int, spherical: bool
    ) -> None:
        self.team, self.rows, self.count, self.spherical = team, rows, count, spherical
        self.weights = np.ones(len(rows)) if weights is None else weights
        self.labeller = SparseLabeller(team, rows, count, spherical)
        self.mean_variance, self.noise = 0.0, NOISE + len(rows) * float(np.finfo(float).eps)
        self.holds_means = bool(self.weights.min(where=self.weights > 0, initial=1) < LIGHT)

    def run(self, start: SparseRows, limits: Limits, dtype: Any) -> Run:
        self.start = start
        self.summed: Indices | None = None  # These are the labels that the table's sums follow.
        self.labeller.start_from(start)
        self.team.begin("k-means", limits[0])
        iterations = iterate(self, *limits)
        means = self._exact_centres()
        centres = means.holding(means.values.astype(dtype)).to_array()
        labels, distances = self.labeller.nearest_among(centres, DISTANCE_IN_DOUBT)
        inertia = weighted_total(distances, self.weights) * (2 if self.spherical else 1)
        return Run(inertia, centres, labels.astype(np.intc), iterations)

    def assign(self) -> bool:
        self.labels = self.labeller.nearest(self._exact_centres, LABEL_IN_DOUBT)[0]
        return self.summed is None or not np.array_equal(self.labels, self.summed)

    def update(self) -> float:
        """Move the centres, and return a bound on the sum of their squared moves."""
        masses: Array = np.bincount(self.labels, self.weights, self.count)
        if not masses.all():
            self._fill_empty_clusters()
            masses = np.bincount(self.labels, self.weights, self.count)
        labeller, is_open = self.labeller, masses > 0
        old_squares, old_scales = labeller.squares, labeller.scales
        units = np.where(is_open & self.holds_means, masses, 1)  # Each sum is divided by its unit.
        products, changed = self._add_up(units)
        squares, masses = labeller.squares, masses / units
        if self.spherical:
            is_scaled, divisors = squares > CANCELLED * masses**2, np.sqrt(squares)
        else:
            is_scaled, divisors = is_open, masses
        scales = np.divide(1, divisors, out=np.zeros(self.count), where=is_open & is_scaled)
        labeller.scale(scales, is_open)
        report_step(self.team)
        lengths = old_squares * old_scales**2 + squares * scales**2
        moves = (1 + self.noise) * lengths - 2 * products * old_scales * scales
        return float(moves[is_open & (changed | (scales != old_scales))].sum())

    def _add_up(self, units: Floats) -> tuple[Floats, Array]:
        """Make the sums follow the labels.

        Returns the product of each with its old vector, and a mask of those that changed.
        """
        labeller, move = self.labeller, self.labeller.table.move
        before = None if self.holds_means else self.summed
        weights = self.weights / units[self.labels] if self.holds_means else self.weights
        changes, products = move(before, self.labels, weights)
        changed = (changes != 0) | (products != 0) | (before is None)
        if self.summed is None:
            self.mean_variance = self._variance(units)
        if before is None:
            labeller.squares = self.peaks = changes
        else:
            products += labeller.squares
            labeller.squares = labeller.squares + changes
            self.peaks = np.maximum(self.peaks, labeller.squares)
            if (SHRINKAGE * labeller.squares < self.peaks).any():
                labeller.squares = self.peaks = move(None, self.labels, weights)[0]
        labeller.squares, self.summed = labeller.squares.clip(0), self.labels
        return products, changed

    def _variance(self, units: Floats) -> float:
        """The columns' mean variance, lowered by its error so that it never ends a fit early."""
        norms, sum_square = self.labeller.table.spread(self.weights, units)
        mass = float(self.weights.sum())
        squares = norms * (2 if self.spherical else 1) / mass
        return max(squares * (1 - self.noise) - sum_square / mass**2, 0) / self.rows.width

    def _fill_empty_clusters(self) -> None:
        """Give each the farthest row that another can spare."""
        distances = self.labeller.nearest(self._exact_centres, DISTANCE_IN_DOUBT)[1]
        counts = self.weights > 0
        sizes = np.bincount(self.labels[counts], minlength=self.count)
        empty = np.flatnonzero(sizes == 0)[::-1].tolist()
        spare = np.flatnonzero(counts & (distances > 0))
        for row in spare[np.argsort(-distances[spare], kind="stable")]:
            if sizes[self.labels[row]] > 1:
                sizes[self.labels[row]] -= 1
                self.labels[row] = empty.pop()
                sizes[self.labels[row]] = 1
            if not empty:
                break

    def _exact_centres(self) -> SparseRows:
        """A centre is where it started if it has no rows, or if its unit rows cancel."""
        if self.summed is None:
            return self.start
        means = self._columns.group_means(self.summed, self.weights, self.count)
        stays = np.bincount(self.summed, self.weights, self.count) == 0
        if self.spherical:
            stays |= means.reduce(np.add, means.values**2) < CANCELLED
            means = unit_rows(means)
        if stays.any():
            means = means.joined(self.start)[np.arange(self.count) + self.count * stays]
        return means

    @cached_property
    def _columns(self) -> SparseRows:
        return self.rows.transposed()

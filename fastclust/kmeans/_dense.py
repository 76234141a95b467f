"""k-means on dense rows: their preparation, and the choice of a way to find nearest centres."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from .._core.arrays.observations import Observations
from .._core.arrays.z_order import z_order
from .._core.distance.euclidean import Euclidean
from .._core.distance.source import Packing
from .._core.kmeans.elkan import Elkan
from .._core.kmeans.filtering import Filtering
from .._core.kmeans.hamerly import Hamerly
from .._core.kmeans.kmeans_plusplus import seed
from .._core.kmeans.lloyd import Lloyd
from .._core.kmeans.screened import Screened, pack_points
from .._core.runtime.parallel import Team
from .._neighbors.projection import best_screen, plan_projection
from .._utils import thresholds
from .._utils.config import config, memory_limit
from .._utils.float_range import FLOAT32_HIGH, SAFE_HIGH, ready_to_square
from .._utils.plans import Plan, record
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices
from ..hierarchy import leaves_list, linkage
from ._assignment import PANEL, precision_of
from ._fitting import USUAL_ITERATIONS, Limits, Run, weighted_total

GAP_SAMPLE = 256  # This many rows show whether rows differ only in tiny values.
BOUND_BYTES = 4  # Elkan's bounds are in float32, and a row's are padded to whole panels.


class DenseFit:
    """Runs k-means from one start after another. What it prepares for one serves them all."""

    def __init__(
        self, team: Team, points: Array, weights: Floats | None, count: int, radius: float
    ) -> None:
        self.team, self.points, self.weights = team, points, weights
        self.count, self.radius = count, radius

    def run_seeded(self, chances: Floats, limits: Limits) -> Run:
        """Start from the centres that k-means++ draws with these uniform numbers."""
        chosen, labels, squares = seed(self.team, self.points, self.weights, chances, self.screened)
        return self._run(self.points[chosen], labels, squares, limits)

    def run_from(self, start: Floats, limits: Limits) -> Run:
        return self._run(start, np.zeros(len(self.points), np.intc), None, limits)

    def _run(self, start: Array, labels: Array, squares: Floats | None, limits: Limits) -> Run:
        centres = start.astype(precision_of(self.points)).astype(np.float64)
        lloyd = self._lloyd(labels, centres, squares)
        iterations = lloyd.run(*limits)
        return Run(weighted_total(lloyd.squares(), self.weights), centres, labels, iterations)

    def _lloyd(self, labels: Array, centres: Floats, squares: Floats | None) -> Lloyd:
        shared = self.team, self.points, self.weights, labels, centres, self.radius
        if self._suits_filtering():
            record(Plan.KMEANS_FILTERING)
            return Filtering(*shared, self.sequence)
        if self._suits_elkan():
            record(Plan.KMEANS_ELKAN)
            return Elkan(*shared)
        if self.screened is not None:
            return Screened(*shared, self.screened)
        record(Plan.KMEANS_HAMERLY)
        return Hamerly(*shared, lane_order(centres), squares)

    def _suits_filtering(self) -> bool:
        rows, width = self.points.shape
        return bool(
            width <= thresholds.FILTERING_WIDTH
            and rows >= thresholds.FILTERING_ROWS
            and rows >= self.count * thresholds.FILTERING_SPAN**width
        )

    def _suits_elkan(self) -> bool:
        rows, width = self.points.shape
        centre_bytes = self.count * width * np.dtype(precision_of(self.points)).itemsize
        return (
            width >= thresholds.ELKAN_WIDTH
            and centre_bytes >= thresholds.ELKAN_CENTRE_BYTES
            and thresholds.ELKAN_CENTRES
            <= self.count
            <= thresholds.ELKAN_CENTRES_PER_COLUMN * width
            and BOUND_BYTES * rows * (self.count + -self.count % PANEL) <= memory_limit()
        )

    @cached_property
    def sequence(self) -> Array:
        return z_order(self.team, self.points)

    @cached_property
    def screened(self) -> Packing | None:
        return screened_points(self.team, self.points, self.count)


def ready_to_fit(table: Table) -> tuple[Array, int]:
    """Like `ready_to_square`, but float32 stays so where only negligible squares would underflow.

    Embeddings often have a few dead columns of values near 1e-33, beside ordinary ones.
    """
    if table.values.dtype == np.uint8:
        return table.values, 0
    rows, extent = table.values, table.extent
    if rows.dtype == np.float32 and extent.tiny < 1 / FLOAT32_HIGH:
        sample = rows[:: len(rows) // GAP_SAMPLE + 1].astype(np.float64)
        gaps = np.abs(np.diff(sample, axis=0)).max(axis=1)
        if len(gaps) and gaps.min() * np.finfo(np.float32).eps > 1 / FLOAT32_HIGH:
            extent = extent._replace(tiny=extent.magnitude)
    return ready_to_square(rows, extent)


def screened_points(team: Team, points: Array, count: int) -> Packing | None:
    """The points, packed for the byte screen, if that would find their centres sooner."""
    if points.shape[1] < thresholds.KMEANS_SCREEN_WIDTH or count < thresholds.KMEANS_SCREEN_CENTRES:
        return None
    rows = Observations(points, SAFE_HIGH)
    source, pairs = Euclidean(rows, rows, "identity"), USUAL_ITERATIONS * len(points) * count
    pairs *= thresholds.KMEANS_PAIR_COST
    rank = thresholds.KMEANS_REACH * len(points) / count
    projection = plan_projection(source, rank=rank, pairs=pairs, with_shorts=False)
    screen = None if projection is None else best_screen(source, projection)
    return pack_points(team, screen) if screen is not None and screen.marks_pairs else None


def lane_order(centres: Floats) -> Indices:
    """Order the centres so that near ones are adjacent, and far groups can be skipped."""
    if len(centres) <= PANEL:
        return np.arange(len(centres), dtype=np.intp)
    with config(progress=False):
        return leaves_list(linkage(centres, "ward", "euclidean")).astype(np.intp)

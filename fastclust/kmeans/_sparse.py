"""Compares sparse rows with k-means centres, and seeds those centres."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .._core.arrays.sparse_rows import SparseRows
from .._core.distance.sparse import Sparse
from .._core.kmeans.centre_table import CentreTable
from .._core.kmeans.sparse_centres import SparseCentres, report_step
from .._core.runtime.parallel import Team
from .._utils.float_range import READ_COST, safe_shift, unshift
from .._utils.machine import require_memory
from .._utils.parallel import teamwork
from .._utils.sparse_table import SparseTable
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices
from ..distance._sparse import rows_in_safe_range, sparse_source, unit_rows
from ._assignment import checked_centres

ENTRY_COST = 0.3  # Nanoseconds for each entry of the rows, and each centre.
DENSE_COPIES = 3  # A fit holds the best centres, the latest, and a table of their used columns.


class SparseLabeller:
    """Finds nearest centres in a `CentreTable`, and measures doubtful rows again without one.

    Under cosine the rows have unit length already.
    """

    def __init__(self, team: Team, rows: SparseRows, count: int, spherical: bool) -> None:
        self.team, self.rows, self.spherical = team, rows, spherical
        self.table = CentreTable(team, rows, count, spherical)

    def start_from(self, centres: SparseRows) -> None:
        self.squares = self.table.load_sparse(centres)
        self.scale(np.ones(len(centres)), np.ones(len(centres), bool))

    def scale(self, scales: Floats, is_open: Array) -> None:
        """Each centre is its vector in the table times a scale. Only open ones can take rows."""
        self.scales = scales
        self.norms = np.where(is_open, 0.5 if self.spherical else self.squares * scales**2, np.inf)

    def nearest(self, centres: Callable[[], SparseRows], doubt: int) -> tuple[Indices, Floats]:
        """Each row's centre and distance. Those with this much `doubt` need the exact `centres`."""
        factors = self.scales if self.spherical else 2 * self.scales
        labels, distances, doubts = self.table.nearest(self.norms, factors)
        if doubts.max(initial=0) >= doubt:
            again = np.flatnonzero(doubts >= doubt)
            source = Sparse(self.rows[again], centres(), _metric(self.spherical))
            labels[again], distances[again] = SparseCentres(self.team, source).nearest()
        return labels, distances

    def nearest_among(self, centres: Floats, doubt: int) -> tuple[Indices, Floats]:
        """`fit` ends with this call, and `predict` makes it, so the two round alike."""

        def exact() -> SparseRows:
            return unit_rows(as_sparse(centres)) if self.spherical else as_sparse(centres)

        self.squares = self.table.load(centres)
        if not self.spherical:
            self.scale(np.ones(len(centres)), np.ones(len(centres), bool))
        elif np.allclose(self.squares, 1):  # Fitted centres are off by their rounding alone.
            self.scale(1 / np.sqrt(self.squares), np.ones(len(centres), bool))
        else:
            self.start_from(exact())
        return self.nearest(exact, doubt)


def _metric(spherical: bool) -> str:
    return "cosine" if spherical else "sqeuclidean"


def as_sparse(centres: Floats) -> SparseRows:
    return SparseTable.like(Table(centres, "cluster_centers_")).rows


def seed_sparse(team: Team, rows: SparseRows, weights: Floats | None, chances: Floats) -> Indices:
    """Greedy k-means++: choose a row for each row of `chances`, whose numbers draw candidates."""
    weights = np.ones(len(rows)) if weights is None else weights
    to_all = SparseCentres(team, Sparse(rows, rows, "sqeuclidean"))
    chosen, potentials = np.empty(len(chances), np.intp), weights
    squares = np.full(len(rows), np.inf)
    team.begin("seeding", len(chances))
    for step, fractions in enumerate(chances):
        # Once every row coincides with a centre, any row will do.
        totals = np.cumsum(potentials if potentials.any() else weights)
        drawn = totals.searchsorted(fractions[: None if step else 1] * totals[-1], "right")
        trials, totals = to_all.potentials(drawn, squares, weights)
        best = totals.argmin()
        chosen[step], squares = drawn[best], trials[best]
        potentials = squares * weights
        report_step(team)
    return chosen


def prepared(table: SparseTable, count: int, spherical: bool = False) -> tuple[SparseRows, int]:
    """The rows at unit length or in the safe range, and the exponent that scaled them."""
    require_memory(
        DENSE_COPIES * 8 * count * table.width, f"k-means with {count:,} centres of this width"
    )
    if spherical:
        return unit_rows(table.rows), 0
    (rows,), shift = rows_in_safe_range([table], 2)
    return rows, shift


def sparse_work(rows: SparseRows, count: int) -> float:
    return ENTRY_COST * (rows.size + len(rows)) * count


def nearest_sparse(
    table: Table, fitted: Array, metric: str, doubt: int
) -> tuple[Indices, Floats, int]:
    """Each row's centre, its squared or cosine distance, and the exponent that restores that."""
    given, shift = SparseTable.like(table), 0
    centres = checked_centres(fitted, table.width)
    rows, values = given.rows, centres.values.astype(np.float64, copy=False)
    if metric == "cosine":
        rows = unit_rows(rows)
    elif safe_shift(given.extent.joined(centres.extent)):
        (rows, scaled), shift = rows_in_safe_range([given, SparseTable.like(centres)], 2)
        values = scaled.to_array()
    with teamwork(sparse_work(rows, len(values)) + READ_COST * values.size) as team:
        labeller = SparseLabeller(team, rows, len(values), metric == "cosine")
        return *labeller.nearest_among(values, doubt), -2 * shift


def distances_sparse(table: Table, fitted: Array, metric: str) -> Array:
    """The distance from each row to each centre, in the type of the rows."""
    source, exponent = _to_centres(table, fitted, metric)
    with teamwork(sparse_work(source.rows, source.count)) as team:
        out = SparseCentres(team, source).distances(np.arange(len(table)))
    if metric == "euclidean":
        unshift(np.sqrt(out, out=out), exponent // 2)
    return out.astype(table.values.dtype, copy=False)


def _to_centres(table: Table, fitted: Array, metric: str) -> tuple[Sparse, int]:
    centres = checked_centres(fitted, table.width)
    return sparse_source([table, centres], _metric(metric == "cosine"))

"""Finds the nearest training rows to new ones, under a built-in metric."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from .._core.arrays.duplicates import RowSet
from .._core.arrays.observations import Observations
from .._core.distance.source import Source
from .._core.neighbors.knn_query import NeighbourIndex
from .._core.runtime.parallel import Team
from .._utils import thresholds
from .._utils.float_range import SAFE_HIGH, safe_shift
from .._utils.parallel import teamwork
from .._utils.plans import Plan, record
from .._utils.sparse_table import SparseTable
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices
from ..distance._empty_rows import EmptyRowTable
from ..distance._sources import from_points, read_stored
from .projection import plan_projection
from .search import pruning_tree, screen_for_threshold

HEADROOM = 2.0**20  # The index takes new rows with values up to this many times its own largest.
BUILD_COST = 50  # Building an index costs about this many distances for each point.


class Lookup:
    """An index of the training rows, which threads can share."""

    def __init__(
        self, known: Array, metric: str, options: dict[str, Any], rank: int, coding: Any = None
    ) -> None:
        self.known, self._metric, self._options, self._rank = known, metric, options, rank
        self._table = read_stored(known, coding, metric, "the training data")
        self._distances = from_points([self._table], metric, options)
        self._kept = _early_copies(self._distances.source, rank)
        if self._kept is not None:
            self._table = self._table.take_rows(self._kept)
            self._distances = from_points([self._table], metric, options)

    @cached_property
    def _shared_index(self) -> tuple[Plan, NeighbourIndex]:
        source = self._distances.source
        with teamwork(BUILD_COST * source.count * source.cost, silent=True) as team:
            return _index(team, source, self._rank, may_build_tree=True)

    def nearest(
        self, table: Table, within: float, shares: Floats | None = None
    ) -> tuple[Indices, Floats]:
        """See `NeighbourEstimator._nearest`."""
        if shares is not None and self._kept is not None:
            shares = shares.take(self._kept)
        embedded, distances = self._embedded(table), self._distances
        rows = embedded if isinstance(embedded, Observations) else None
        if rows is not None:
            plan, index = self._shared_index
        elif isinstance(embedded, Source):
            distances = distances._replace(source=embedded)
        else:  # These rows call for another scale, so the training rows are prepared again.
            distances = from_points([table, self._table], self._metric, self._options)
        with teamwork(len(table) * len(self.known) * distances.source.cost) as team:
            if rows is None:
                many = len(table) > thresholds.FEW_QUERIES
                plan, index = _index(team, distances.source, self._rank, may_build_tree=many)
            record(plan)
            asked = np.arange(len(table), dtype=np.intp)
            nearest, values = index.nearest(team, self._rank, asked, rows, shares)
        far = values > distances.reduce(within)  # `fit` also compares reduced distances.
        distances.restore(values.reshape(-1))
        np.putmask(values, far, np.inf)
        return nearest if self._kept is None else self._kept.take(nearest), values

    def _embedded(self, table: Table) -> Observations | Source | None:
        """What `Distances.embed` makes of the new rows, or None if they are out of its range."""
        source, _, embed = self._distances
        if embed is None or safe_shift(table.extent):
            return None
        if source.points is None:  # Sparse training rows take new rows of any kind.
            return embed(table)
        rows = None if isinstance(table, SparseTable | EmptyRowTable) else embed(table)
        limit = min(HEADROOM * source.points.magnitude, SAFE_HIGH)
        return None if isinstance(rows, Observations) and rows.magnitude > limit else rows


def _early_copies(source: Source, rank: int) -> Indices | None:
    """The rows to keep, if many are copies beyond the first `rank`, which no answer needs.

    No bound separates copies, so a search would have to read them all.
    """
    if source.points is None:
        return None
    with teamwork(source.count * source.width, silent=True) as team:
        rows = RowSet(team, source.points.originals or source.points)
    if not rows.has_duplicates:
        return None
    order = rows.firsts.argsort(kind="stable")
    firsts = rows.firsts.take(order)
    late = order[rank:][firsts[rank:] == firsts[:-rank]]
    if len(late) < thresholds.SPARE_COPIES * source.count:
        return None
    return np.delete(np.arange(source.count), late)


def _index(
    team: Team, source: Source, rank: int, *, may_build_tree: bool
) -> tuple[Plan, NeighbourIndex]:
    source = source.reduced()
    worth_a_tree = may_build_tree and rank * source.count * source.cost > thresholds.QUERY_COST
    if worth_a_tree and (tree := pruning_tree(team, source)) is not None:
        return Plan.QUERY_KDTREE, NeighbourIndex(team, source, source, tree)
    pairs = None if may_build_tree else 0
    projection = plan_projection(source, rank=thresholds.UNSORTED_REACH * rank, pairs=pairs)
    return Plan.QUERY_TILES, NeighbourIndex(
        team, source, screen_for_threshold(source, projection), None
    )

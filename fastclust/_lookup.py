"""Finds the nearest known rows to new ones, under a built-in metric."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._core.points import Embedded, Euclidean, Points, Sphere
from ._core.queries import Index
from ._core.source import Source, apply_finish
from ._core.team import Team
from ._parallel import teamwork
from ._searching import filter_for, pruning_tree
from ._sources import from_points
from ._survey import unshift
from ._table import Distances, Table
from ._typing import Array, Floats, Indices

# These place each row without a look at the others, so an index outlasts one call.
ROWWISE = {
    *["chebyshev", "cityblock", "correlation", "cosine", "euclidean", "haversine", "sqeuclidean"],
    *["l1", "l2", "manhattan"],
}
HEADROOM = 2.0**20  # times the known rows' extent: what their float32 bounds can take
FEW_QUERIES = 256  # fewer are answered by tiles in less time than a tree takes to build
BUILD_COST = 50  # of an index, in pairs for each point
TREE_COST = 300  # nanoseconds of tiles, for one query, that a tree cannot beat


class Lookup:
    """Safe to share between threads."""

    def __init__(self, known: Array, metric: str, options: dict[str, Any], rank: int) -> None:
        self.known, self._metric, self._options, self._rank = known, metric, options, rank
        self._lasting = self._lasting_index()

    def nearest(self, table: Table, within: float) -> tuple[Indices, Floats]:
        """As `Neighbourly._nearest`."""
        count, queries, rows = len(self.known), len(table.points), self._placed(table)
        if self._lasting and rows is not None:
            index, finish = self._lasting
            scaled, first = Distances(index.source), 0
        else:  # the new rows join the known ones in one source
            both = Table.stacked(self.known, table.points, ("the training data", "X"))
            scaled, first = from_points(both, self._metric, **self._options), count
            index, finish = None, scaled.source.defer_finish()
        with teamwork(queries * count * scaled.source.cost) as team:
            index = index or _index(team, scaled.source, count, self._rank, queries > FEW_QUERIES)
            asked = np.arange(first, first + queries, dtype=np.intp)
            nearest, distances = index.nearest(team, self._rank, asked, rows)
        if isinstance(scaled.source, Embedded):  # a tree holds rounded positions
            pairs, others = scaled.source, nearest
            if rows is not None:
                pairs = Sphere(np.concatenate([table.points, self.known[nearest]]))
                others = asked + queries
            distances[: 1 + (self._rank == 1)] = pairs.squares(asked, others)
        far = distances > scaled.deferred(within, finish)  # to the last bit as in a fit
        apply_finish(finish, distances.reshape(-1))
        unshift(distances, scaled.exponent)
        np.putmask(distances, far, np.inf)
        return nearest, distances

    def _lasting_index(self) -> tuple[Index, int] | None:
        """An index of the known rows alone, with the finish that it leaves undone."""
        if self._options or self._metric.lower() not in ROWWISE:
            return None
        source, exponent = from_points(Table.of(self.known, "the training data"), self._metric)
        if exponent:
            return None
        finish = source.defer_finish()
        with teamwork(BUILD_COST * source.count * source.cost, silent=True) as team:
            index = _index(team, source, source.count, self._rank, True)
        return (index, finish) if index.takes_rows else None

    def _placed(self, table: Table) -> Floats | None:
        """The new rows as the lasting index would hold them, if it can."""
        if self._lasting is None:
            return None
        known = self._lasting[0].source
        source, exponent = from_points(table, self._metric)
        assert isinstance(source, Points)
        reach = HEADROOM * known.extent if isinstance(known, Euclidean) else np.inf
        beyond = isinstance(source, Euclidean) and source.extent > reach
        return None if exponent or beyond else source.array


def _index(team: Team, source: Source, count: int, rank: int, by_tree: bool) -> Index:
    by_tree &= rank * count * source.cost > TREE_COST or isinstance(source, Embedded)
    tree = pruning_tree(team, source, count=count) if by_tree else None
    exact = tree is not None or isinstance(source, Embedded)  # whose tiles settle their own doubts
    return Index(team, source, source if exact else filter_for(source), count, tree)

"""The base of the estimators that take any metric and predict from their nearest training rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.distance import sparse
from .._utils.bit_table import PackedBits
from .._utils.estimator import Estimator
from .._utils.gapped_table import read_gapped
from .._utils.mixed_table import MixedTable, read_mixed
from .._utils.sparse_table import is_sparse
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices, Metric
from ..distance import cdist
from ..distance._empty_rows import allowing_empty_rows
from ..distance._matrices import Arithmetic, distance_extent
from ..distance._registry import metric_name, reader_for
from ..distance._sources import as_float64, fixed_options, read_data
from .graphs import Graph, nearest_in_rows
from .lookup import Lookup
from .quorum import kth_in_rows

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

BLOCK_DISTANCES = 1 << 22  # Code that works on plain matrices holds this many at a time: 32 MB.


def training_data(X: ArrayLike, metric: Metric, least: int = 1) -> Table:
    """Observations, or under "precomputed" a matrix, which is not copied, or a `Graph`."""
    if metric == "precomputed" and is_sparse(X):
        table: Table = Graph(X, "X")
    elif (table := read_data(X, metric, "X")).values.ndim != 2 or metric != "precomputed":
        table = Table.of(table, "X")
    if len(table) < least:
        raise ValueError(f"X has n_samples={len(table)} rows, and at least {least} are needed")
    return allowing_empty_rows(table, metric)


class NeighbourEstimator(Estimator):
    # The first `predict` builds the lookup. As a slot, it is no part of a pickle or a copy.
    __slots__ = ("_lookup",)

    metric: Metric
    _metric: Metric  # The metric that was fitted, which `set_params` does not change.
    _options: dict[str, Any]
    _known: Array  # The rows that `predict` consults; or under "precomputed", their numbers.
    _coding: Any = None  # What the known rows stand for: see `Table`.
    _lookup: Lookup | None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse |= metric_name(self.metric) in (*sparse.METRICS, "minkowski")
        tags.input_tags.allow_nan = reader_for(self.metric) in (read_gapped, read_mixed)
        return tags

    def _remember_rows(
        self, table: Table, options: dict[str, Any], rows: Indices | None = None
    ) -> None:
        self._remember_columns(table.columns, table.width)
        self._metric, self._lookup = self.metric, None
        vars(self).pop("_coding", None)
        if table.coding is not None:
            self._coding = table.coding
        self._options = fixed_options(table, self.metric, options)
        if self.metric == "precomputed":
            self._known = np.arange(len(table)) if rows is None else rows
        else:
            self._known = table.values.copy() if rows is None else table.values[rows]

    def _known_as_floats(self, rows: Indices | slice = slice(None)) -> Array:
        """Training rows are kept in their own type, but shown as floats, or as mixed objects."""
        known: Array = self._known[rows]
        if isinstance(self._coding, list):
            return MixedTable.restored(known, "the training data", self._coding).cells()
        if self._coding is not None:
            known = np.asarray(PackedBits(known, self._coding))
        return known if known.dtype.kind == "f" else as_float64(known)

    def _labels_of_known_rows(self, rows: Indices | None = None) -> Array:
        """`labels_` for the rows that `predict` consults, checked in case the user edited it."""
        labels = np.asarray(self.labels_)
        count = len(self._known) if rows is None else max(len(labels), rows.max(initial=-1) + 1)
        if labels.shape != (count,) or (rows is not None and len(rows) != len(self._known)):
            raise ValueError("labels_ must have a label for each of the rows that were fitted")
        return labels if rows is None else labels[rows]

    def _nearest(
        self, X: ArrayLike, rank: int = 1, within: float = np.inf, shares: Floats | None = None
    ) -> tuple[Indices, Floats]:
        """For each new row, the nearest known row, which is the first of any that tie.

        Also returns an array with two rows: the distances to that row, and to the k-th nearest
        for k = `rank`. Distances greater than `within` are replaced by infinity.
        If the known rows have `shares`, k is the rank at which those reach 1, and at most `rank`.
        """
        self._require_fitted()
        if self._metric == "precomputed" and is_sparse(X):
            return self._nearest_in_graph(Graph(X, "X"), rank, within, shares)
        table = self._check_columns(Table.of(read_data(X, self._metric, "X"), "X"))
        if self._metric == "precomputed":
            distance_extent(table, Arithmetic.ORDER)
        elif not callable(self._metric):
            table.checked()
        if len(table) == 0 or len(self._known) == 0:
            return np.zeros(len(table), np.intp), np.full((2, len(table)), np.inf)
        if self._metric == "precomputed" or callable(self._metric):
            nearest, distances = self._nearest_in_blocks(table.values, rank, shares)
            return nearest, np.where(distances <= within, distances.clip(0), np.inf)
        lookup = getattr(self, "_lookup", None)
        if lookup is None or lookup.known is not self._known:
            lookup = Lookup(self._known, self._metric, self._options, rank, self._coding)
            self._lookup = lookup
        return lookup.nearest(allowing_empty_rows(table, self._metric), within, shares)

    def _nearest_in_graph(
        self, graph: Graph, rank: int, within: float, shares: Floats | None
    ) -> tuple[Indices, Floats]:
        self._check_columns(graph)
        places = np.full(graph.width, -1)
        places[self._known] = np.arange(len(self._known))
        ends = np.column_stack([graph.ends[:, 0], places.take(graph.ends[:, 1])])
        kept = (ends[:, 1] >= 0) & (graph.values <= within)
        return nearest_in_rows(len(graph), ends[kept], graph.values[kept], rank, shares)

    def _nearest_in_blocks(
        self, rows: Array, rank: int, shares: Floats | None
    ) -> tuple[Indices, Floats]:
        nearest, distances = np.empty(len(rows), np.intp), np.empty((2, len(rows)))
        step = max(BLOCK_DISTANCES // len(self._known), 1)
        for start in range(0, len(rows), step):
            some = slice(start, start + step)
            if callable(self._metric):
                pair = as_float64(rows[some]), as_float64(self._known)
                block = cdist(*pair, self._metric, **self._options)
                distance_extent(Table(block, "the result of metric"), Arithmetic.ORDER)
            else:
                block = rows[some, self._known]
            nearest[some] = block.argmin(axis=1)
            distances[:, some] = block.min(axis=1), kth_in_rows(block, rank, shares)
        return nearest, distances

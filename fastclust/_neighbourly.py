"""The base of the estimators that take any metric and predict from their nearest training rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import finalize

import numpy as np

from ._estimator import Estimator
from ._lookup import Lookup
from ._sources import fixed_options
from ._survey import finite_extent
from ._table import Table
from ._typing import Array, Floats, Indices, Metric
from ._validation import as_numbers, as_rows
from .distance import cdist

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

BAND = 1 << 22  # distances held at a time

# By each model's id, and not in it, so that they are no part of a pickle or a copy.
_lookups: dict[int, Lookup | None] = {}


def training_data(X: ArrayLike, metric: Metric, least: int = 1) -> Array:
    """Points, or under "precomputed" a matrix, which is not copied. Values are not checked."""
    array = as_numbers(X, "X")
    if metric != "precomputed" or array.ndim != 2:
        array = as_rows(array, "X")
    if len(array) < least:
        raise ValueError(f"X has n_samples={len(array)} rows, and at least {least} are needed")
    return array


class Neighbourly(Estimator):
    metric: Metric
    _metric: Metric  # as fitted
    _options: dict[str, Any]
    _known: Array  # the rows that predict consults; or their numbers, under "precomputed"

    def _remember_rows(
        self, X: object, data: Array, options: dict[str, Any], rows: Indices | None = None
    ) -> None:
        self._remember_columns(X, data.shape[1])
        if id(self) in _lookups:
            _lookups[id(self)] = None
        self._metric = self.metric
        if self.metric == "precomputed":
            self._options, self._known = {}, np.arange(len(data)) if rows is None else rows
        else:
            self._options = fixed_options(data, self.metric, options)
            self._known = data.copy() if rows is None else data[rows]

    def _nearest(
        self, X: ArrayLike, rank: int = 1, within: float = np.inf
    ) -> tuple[Indices, Floats]:
        """For each new row: the nearest known row, the first of any ties; and two rows of
        distances, to that one and to the one of `rank`. Those not `within` reach are infinite.
        """
        rows = self._new_rows(X)
        if self._metric == "precomputed":
            finite_extent(rows, "X")
        else:
            table = Table.of(rows, "X")
        if len(rows) == 0 or len(self._known) == 0:
            return np.zeros(len(rows), np.intp), np.full((2, len(rows)), np.inf)
        if self._metric == "precomputed" or callable(self._metric):
            nearest, distances = self._nearest_in_bands(rows, rank)
            return nearest, np.where(distances <= within, distances, np.inf)
        return self._lookup(self._metric, rank).nearest(table, within)

    def _lookup(self, metric: str, rank: int) -> Lookup:
        """Built at the first call after a fit, which must fix the rank."""
        if id(self) not in _lookups:
            finalize(self, _lookups.pop, id(self), None)
        lookup = _lookups.get(id(self))
        if lookup is None or lookup.known is not self._known:
            lookup = _lookups[id(self)] = Lookup(self._known, metric, self._options, rank)
        return lookup

    def _nearest_in_bands(self, rows: Array, rank: int) -> tuple[Indices, Floats]:
        nearest, distances = np.empty(len(rows), np.intp), np.empty((2, len(rows)))
        step = max(BAND // len(self._known), 1)
        for start in range(0, len(rows), step):
            band = slice(start, start + step)
            if callable(self._metric):
                block = cdist(rows[band], self._known, self._metric, **self._options)
                finite_extent(block, "the result of metric")
            else:
                block = rows[band, self._known]
            nearest[band] = block.argmin(axis=1)
            distances[:, band] = block.min(axis=1), np.partition(block, rank - 1)[:, rank - 1]
        return nearest, distances

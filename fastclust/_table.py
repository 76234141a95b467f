"""Checked observations, and the scaled source of distances that is made from them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ._core.source import Source, undo_finish
from ._survey import (
    Extent,
    finite_extent,
    safe_shift,
    shifted,
)
from ._typing import Array, Floats, Indices
from ._validation import (
    as_points,
    as_weights,
)


class Distances(NamedTuple):
    """The true distances are the source's times 2^exponent."""

    source: Source
    exponent: int = 0

    def deferred(self, distance: float, finish: int) -> float:
        """The source's value for a true distance, once its finish is deferred. It is finite."""
        return min(undo_finish(finish, distance, self.exponent), 1e300)


class Table(NamedTuple):
    """Finite points. They may be two tables with `names`, of which the second starts at `split`."""

    points: Floats
    extent: Extent
    name: str
    split: int | None = None
    names: tuple[str, str] = ("", "")
    numbers: Indices | None = None  # what the user calls the rows, if they were reordered

    @classmethod
    def of(cls, value: Any, name: str) -> Table:
        points = as_points(value, name)
        return cls(points, finite_extent(points, name), name)

    @classmethod
    def stacked(cls, first: Array, second: Array, names: tuple[str, str]) -> Table:
        """Two float tables of one width."""
        extent = finite_extent(first, names[0]).joined(finite_extent(second, names[1]))
        points = np.concatenate([first, second], dtype=np.float64)
        return cls(points, extent, " and ".join(names), len(first), names)

    def with_points(self, points: Floats) -> Table:
        return self._replace(points=points, extent=finite_extent(points, f"{self.name}, scaled,"))

    def row(self, i: int) -> str:
        if self.split is None:
            return f"row {i if self.numbers is None else self.numbers[i]} of {self.name}"
        second = i >= self.split
        return f"row {i - second * self.split} of {self.names[second]}"

    def in_safe_range(self) -> tuple[Table, int]:
        """A table that is safe to square, and the power of two that it was multiplied by."""
        shift = safe_shift(self.extent)
        if shift == 0:
            return self, 0
        return self.with_points(shifted(self.points, shift, self.name)), shift

    def weighted(self, w: Any) -> tuple[Table, Floats]:
        """The columns that have weight, and their weights."""
        if w is None:
            return self, np.ones(self.points.shape[1])
        weights = as_weights(w, "w", self.points.shape[1], "column", "not negative")
        return self.with_points(self.points.compress(weights > 0, axis=1)), weights[weights > 0]

"""A source of distances, with what it takes to turn its values back into the caller's units."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from .._core.arrays.observations import Observations
from .._core.distance.pairwise import write_condensed
from .._core.distance.precomputed import Precomputed
from .._core.distance.source import Source
from .._core.runtime.parallel import Team
from .._utils.config import memory_limit
from .._utils.float_range import unshift
from .._utils.table import Table
from .._utils.types import Floats

Embed: TypeAlias = Callable[[Table], Observations]  # Maps a table to the points that are measured.


class Distances(NamedTuple):
    """The true distances are the source's times 2^exponent.

    `embed` maps new rows to points as the source's own were mapped, for `Source.against`. It is
    None if the mapping, its scale or its checks depend on all the rows together, and it
    returns None for rows that the mapping does not cover. Where points are not enough, as for
    sparse rows, it returns a whole source from the new rows to the same columns.
    """

    source: Source
    exponent: int = 0
    embed: Callable[[Table], Observations | Source | None] | None = None

    def limited_to(self, covers: Callable[[Table], bool]) -> Distances:
        """The same distances, whose `embed` maps only the new tables that pass a test."""
        if (embed := self.embed) is None:
            return self
        return self._replace(embed=lambda new: embed(new) if covers(new) else None)

    def reduce(self, distance: float) -> float:
        """Convert a true distance to a finite reduced one, such as a squared Euclidean distance.

        Being finite, no radius takes in the pairs that are infinitely far apart.
        """
        with np.errstate(over="ignore", under="ignore"):
            scaled = float(np.ldexp(distance, -self.exponent)) if self.exponent else distance
        return min(self.source.reduce(scaled), sys.float_info.max)

    def restore(self, values: Floats) -> None:
        """Turn values of the reduced source into true distances, in place."""
        self.source.restore(values)
        unshift(values, self.exponent)


def embed_all(tables: Sequence[Table], embed: Embed) -> tuple[Observations, Observations]:
    """The points of a source's rows and of its columns. With one table they are one object."""
    points = [embed(table) for table in tables]
    return points[0], points[-1]


def stored_if_room(team: Team, source: Source) -> Source:
    """The same distances in a condensed matrix, or the source itself if that would not fit."""
    pairs = source.count * (source.count - 1) // 2
    if not 0 < 8 * pairs <= memory_limit():
        return source
    matrix = np.empty(pairs)
    write_condensed(team, source, matrix)
    return Precomputed(matrix, source.count, sys.float_info.max)

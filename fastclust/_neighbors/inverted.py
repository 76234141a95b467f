"""Chooses between an inverted index and tiles, for the neighbours of sparse rows."""

from __future__ import annotations

import numpy as np

from .._core.distance.source import Source
from .._core.neighbors.inverted_index import InvertedIndex
from .._core.neighbors.knn_query import NeighbourIndex
from .._core.runtime.parallel import Team
from .._utils import thresholds
from .._utils.plans import Plan, record

SAMPLE = 32  # This many searches estimate the cost of them all.


def pruning_index(
    team: Team, source: Source, *, rank: int = 0, radius: float = 0
) -> InvertedIndex | None:
    """An index of a reduced source, if that is quicker than a pass over all pairs.

    The searches will reach each row's neighbour of `rank`, or else the `radius`.
    """
    if not source.has_prefix_bounds or source.count < thresholds.INDEXED_ROWS:
        return None
    sample = np.linspace(0, source.count - 1, SAMPLE).astype(np.intp)
    limits = np.full(SAMPLE, radius, float)
    if rank:
        tiles = NeighbourIndex(team, source, source, None)
        limits = tiles.nearest(team, min(rank + 1, source.count), sample)[1][1]
    index = InvertedIndex(team, source)
    if index.search_cost(sample, limits) > thresholds.INDEX_SHARE * source.count * source.cost:
        return None
    record(Plan.PREFIX_FILTER)
    return index

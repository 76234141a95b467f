"""Sorts points so that near ones are together, which lets a pass skip the tiles of far ones."""

from __future__ import annotations

import numpy as np

from ._core.exhaustive import link_on_matrix
from ._core.points import Euclidean
from ._core.queries import Index
from ._core.team import Team
from ._core.tree import Tree
from ._typing import Indices

LEAST_CLUMPED = 4000  # points: with fewer, there are hardly any tiles to skip
CLUMP = 100  # points for each leader, so that finding their leaders is a fiftieth of a pass
MOST_LEADERS = 1000  # their matrix stays small, and their numbers sort as 16-bit keys


def renumber_by_clumps(team: Team, points: Euclidean) -> Indices | None:
    """Each point follows the nearest of a sample of leaders, which are in their dendrogram's order.

    Returns the former numbers, unless the points stay as they are.
    """
    if points.count < LEAST_CLUMPED:
        return None
    sample = points.array[:: max(CLUMP, points.count // MOST_LEADERS)].copy()
    Z = link_on_matrix(Team(), Euclidean(sample, "root", points.extent), "ward", None)
    leaders = Euclidean(sample[Tree(Z, "Z").leaves()], "square", points.extent)
    index = Index(team, leaders, leaders.lower_bounds(), leaders.count, None)
    if not index.takes_rows:
        return None
    nearest, _ = index.nearest(team, 1, np.arange(points.count, dtype=np.intp), points.array)
    former = nearest.astype(np.uint16).argsort(kind="stable")
    points.select(former)
    return former

"""Neighbour searches: by a kd-tree where that prunes, and otherwise by tiles."""

from __future__ import annotations

import numpy as np

from ._clumps import renumber_by_clumps
from ._core.clusters import Clusters
from ._core.kdtree import WIDTH_LIMIT, KdTree
from ._core.neighbours import Neighbours, PassNeighbours, TreeNeighbours
from ._core.points import Euclidean
from ._core.queries import Index
from ._core.source import Source
from ._core.team import Team
from ._typing import Floats, Indices

TREE_SHARE = 1 / 8  # of the points that a search may read, since tiles are far faster for each
LEAST_READ = 32  # by any search
SPARE = 6  # places in a list beyond the rank asked for, which let lower bounds prove it
LONGEST_LIST = 64  # a list costs memory for each place, and time for each place squared

# In coordinates read, at a tile's pace:
LIST_COST = 90_000  # of keeping the list of one point through a pass
PAIR_COST, COLUMN_COST = 4, 1 / 12  # of one pair in a pass, which works in float32


def pruning_tree(
    team: Team, source: Source, count: int | None = None, pass_cost: float | None = None
) -> KdTree | None:
    """A tree of the first `count` points, if a sample of searches reads few of them.

    `pass_cost` is what tiles would spend on one point; by default, as much as reading them all.
    """
    count = source.count if count is None else count
    reads = TREE_SHARE * (count if pass_cost is None else min(count, pass_cost))
    if not isinstance(source, Euclidean) or source.width > WIDTH_LIMIT or reads < LEAST_READ:
        return None
    tree = KdTree(team, source, count)
    return tree if tree.reads_under(reads) else None


def arrange(
    team: Team, source: Source, searches: float, widest: int = WIDTH_LIMIT
) -> tuple[KdTree | None, Indices | None]:
    """Renumber the points for neighbour lists. Returns a tree if one pays, and the former numbers.

    `searches` is how many a tree would have to make for each point, in place of one pass.
    """
    if not isinstance(source, Euclidean):
        return None, None
    coordinates = LIST_COST + source.count * (PAIR_COST + COLUMN_COST * source.width) / searches
    tree = None
    if source.width <= widest:
        tree = pruning_tree(team, source, pass_cost=coordinates / source.width)
    return tree, renumber_by_clumps(team, source) if tree is None else tree.renumber()


def lower_bounds(source: Source) -> Source:
    """The cheapest source whose values are no larger: on squares, if it is another one."""
    return source.lower_bounds() if isinstance(source, Euclidean) else source


def filter_for(source: Source) -> Source:
    """As `lower_bounds`, but direct sums stay: a second measure may differ in the last bit."""
    direct = isinstance(source, Euclidean) and source.is_direct
    return source if direct else lower_bounds(source)


def neighbour_lists(team: Team, source: Source, tree: KdTree | None, length: int) -> Neighbours:
    """Lists of at least `length`, for each of at least two items."""
    if tree is not None:
        return TreeNeighbours(tree, length)
    singles = Clusters(team, source, "single", None)
    return PassNeighbours(singles, lower_bounds(source), length + -length % 8)


def core_distances(
    team: Team, source: Source, tree: KdTree | None, min_samples: int, length: int = 0
) -> tuple[Floats, Neighbours]:
    """Each item's distance to its neighbour number `min_samples`, counting itself as the first.

    The source's finish must be deferred. Also returns the lists, of at least `length`, it used.
    """
    rank = min_samples - 1
    listed = rank + SPARE <= LONGEST_LIST
    lists = neighbour_lists(team, source, tree, max(length, rank + SPARE if listed else 1))
    cores = lists.ranked(rank, source) if listed else np.full(source.count, -1.0)
    unproven = np.flatnonzero(cores < 0)
    if len(unproven):
        index = Index(team, source, source, source.count, tree)
        cores[unproven] = index.nearest(team, min_samples, unproven)[1][1]
    return cores, lists

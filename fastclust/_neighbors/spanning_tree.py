"""The minimum spanning tree that single linkage and HDBSCAN share."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .._core.distance.source import Source
from .._core.mst.boruvka import Boruvka
from .._core.mst.boruvka_kdtree import KdTreeBoruvka
from .._core.mst.boruvka_tiles import TileBoruvka
from .._core.mst.prim import prim_on_matrix
from .._core.runtime.parallel import Team
from .._utils import thresholds
from .._utils.plans import Plan, record
from .._utils.types import Floats, Indices
from .projection import best_screen
from .search import Search, core_distances, knn_graph, prepare_search


class SpanningTree(NamedTuple):
    ends: Indices
    lengths: Floats
    cores: Floats | None = None  # The items' core distances, if they were given shares.


def spanning_tree(
    team: Team,
    source: Source,
    min_samples: int = 1,
    core_factor: float = 1,
    shares: Floats | None = None,
) -> SpanningTree:
    """The tree of a reduced source, under mutual reachability if `min_samples` is over 1.

    Core distances, in the source's units, are multiplied by `core_factor`. `core_distances`
    explains the `shares`.
    """
    small = source.count <= thresholds.MATRIX_ROWS and min_samples <= thresholds.MATRIX_RANK
    small = small and shares is None
    widest = thresholds.NARROW_WIDTH if small else thresholds.SPANNING_TREE_WIDTH
    length = max(thresholds.TILE_LIST_LENGTH, min_samples)
    search = prepare_search(team, source, thresholds.SPANNING_TREE_SEARCHES, length, widest)
    if small and search.tree is None:
        record(Plan.PRIM)
        ends, lengths = prim_on_matrix(team, search.source, min_samples - 1, core_factor).merges()
        return SpanningTree(search.former_numbers(ends), lengths)
    ends, lengths, cores = _boruvka(team, search, min_samples, core_factor, shares)
    if shares is None:
        return SpanningTree(search.former_numbers(ends), lengths)
    in_order = np.zeros(source.count)
    if cores is not None:
        in_order[search.former_numbers(np.arange(source.count))] = cores
    return SpanningTree(search.former_numbers(ends), lengths, in_order)


def _boruvka(
    team: Team, search: Search, min_samples: int, core_factor: float, shares: Floats | None
) -> tuple[Indices, Floats, Floats | None]:
    source, tree, _, projection = search
    record(Plan.BORUVKA_TILES if tree is None else Plan.BORUVKA_KDTREE)
    length = thresholds.TILE_LIST_LENGTH if tree is None else thresholds.TREE_LIST_LENGTH
    cores = None
    if min_samples == 1:
        lists = knn_graph(team, search, length)
    else:
        cores, lists = core_distances(team, search, min_samples, length, shares)
        cores *= core_factor
    forest: Boruvka
    if tree is None:
        forest = TileBoruvka(team, source, cores)
        forest.grow(best_screen(source, projection), lists, few_components(source.count))
    else:
        forest = KdTreeBoruvka(team, source, cores)
        forest.grow(tree, lists)
    if not lists.exact:  # An edge that ties with a core distance must do so to the last bit.
        forest.measure_again()
    return *forest.merges(), cores


def few_components(count: int) -> int:
    """One pass joins this many components. Each thread keeps an edge for every two of them."""
    return max(thresholds.FEW_COMPONENTS, math.isqrt(count))

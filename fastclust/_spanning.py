"""The minimum spanning tree that single linkage and HDBSCAN share."""

from __future__ import annotations

from ._core.forest import Forest
from ._core.reaching import span_on_matrix
from ._core.source import Source
from ._core.spanning import PassForest, TreeForest
from ._core.team import Team
from ._searching import arrange, core_distances, lower_bounds, neighbour_lists
from ._typing import Floats, Indices

MATRIX_ROWS = 1000  # up to here a matrix is quicker than lists,
FEW_COLUMNS = 4  # and beyond this many columns, than a tree too
MATRIX_RANK = 64  # cores beyond this rank are slow to pick from a row
TREE_LIST_LENGTH = 6
PASS_LIST_LENGTH = 16
SEARCHES = 1.2  # of a tree, for each point
FEW_COMPONENTS = 128  # each worker keeps an edge for each two of them
WIDEST_TREE = 20  # beyond this, boxes do not prune the search for a way out of a cluster


def spanning_tree(
    team: Team, source: Source, min_samples: int = 1, core_factor: float = 1
) -> tuple[Indices, Floats]:
    """The ends and lengths of the edges, under mutual reachability if `min_samples` is over 1.

    The source's finish must be deferred, and it is used up. Core distances, in its units, are
    multiplied by `core_factor`.
    """
    small = source.count <= MATRIX_ROWS and min_samples <= MATRIX_RANK
    tree, former = arrange(team, source, SEARCHES, FEW_COLUMNS if small else WIDEST_TREE)
    if small and tree is None:
        joined = span_on_matrix(team, source, min_samples - 1, core_factor)
        return joined.ends, joined.heights
    length = PASS_LIST_LENGTH if tree is None else TREE_LIST_LENGTH
    cores = None
    if min_samples == 1:
        lists = neighbour_lists(team, source, tree, length)
    else:
        cores, lists = core_distances(team, source, tree, min_samples, length)
        cores *= core_factor
    forest: Forest
    if tree is None:
        forest = PassForest(team, source, cores)
        forest.grow(lower_bounds(source), lists, FEW_COMPONENTS)
    else:
        forest = TreeForest(team, source, cores)
        forest.grow(tree, lists)
    if not lists.exact:  # an edge that ties with a core distance must do so to the last bit
        forest.measure_again()
    return forest.ends if former is None else former.take(forest.ends), forest.heights

"""Turns merges, named by one point from each side, into a linkage matrix."""

from libcpp.algorithm cimport sort

from fastclust._core.arena cimport Arena
from fastclust._core.primitives cimport index, prefetch
from fastclust._core.team cimport Team
from fastclust._core.unionfind cimport find, unite

import numpy as np

cdef enum:
    AHEAD = 16  # rows whose memory is fetched early


cdef stable_order(heights):
    """NumPy's vectorised sort, which is not stable, with each run of ties then put in order."""
    cdef const double[::1] values = heights
    cdef index[::1] order = heights.argsort()
    cdef index start = 0, stop, count = order.shape[0]
    with nogil:
        for stop in range(1, count + 1):
            if stop == count or values[order[stop]] != values[order[start]]:
                if stop - start > 1:
                    sort(&order[start], &order[0] + stop)
                start = stop
    return order.base


def linkage_matrix(Team team, const index[:, ::1] ends, heights, bint by_height):
    """Rows are in the order given, or else stably sorted by height.

    Where SciPy's rounding is kept, a merge can fall just below one that it depends on. The three
    clusters are then tied, and the sets that the two points are in by then make SciPy's tree.
    """
    cdef index count = len(heights) + 1, row, a, b, merge
    cdef const index[::1] order = (
        stable_order(heights) if by_height else np.arange(count - 1, dtype=np.intp)
    )
    cdef const double[::1] values = heights
    cdef double[:, ::1] matrix = np.empty((count - 1, 4))
    cdef Arena arena = Arena()
    cdef index* sets = arena.indices_of(count, -1)
    cdef index* nodes = arena.ascending(count)  # by root
    with nogil:
        for row in range(count - 1):
            merge = order[row]
            matrix[row, 0], matrix[row, 1] = ends[merge, 0], ends[merge, 1]
            matrix[row, 2] = values[merge]
        for row in range(count - 1):
            merge = min(row + AHEAD, count - 2)
            for a in range(2):
                prefetch(sets + <index>matrix[merge, a])
                prefetch(nodes + <index>matrix[merge, a])
            a, b = find(sets, <index>matrix[row, 0]), find(sets, <index>matrix[row, 1])
            matrix[row, 0], matrix[row, 1] = min(nodes[a], nodes[b]), max(nodes[a], nodes[b])
            matrix[row, 3] = -(sets[a] + sets[b])
            nodes[unite(sets, a, b)] = count + row
            if row % 65536 == 65535:
                team.check(0)
    return matrix.base

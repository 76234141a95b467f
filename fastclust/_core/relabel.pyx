"""Turns merges, named by one point from each side, into a linkage matrix."""

from libcpp.algorithm cimport sort

from fastclust._core.arena cimport Arena
from fastclust._core.primitives cimport prefetch
from fastclust._core.strided cimport strided
from fastclust._core.unionfind cimport find, unite

import numpy as np
from numpy import empty

ctypedef double[4] Row

cdef enum:
    AHEAD = 16  # rows whose memory is fetched early
    FEW = 128  # heights that are sorted sooner than NumPy is called


cdef int sort_stably(const double* values, index count, index* order) except -1:
    """NumPy's vectorised sort, which is not stable, with each run of ties then put in order."""
    cdef index start = 0, stop
    if count <= FEW:
        for stop in range(count):
            start = stop
            while start and values[order[start - 1]] > values[stop]:
                order[start] = order[start - 1]
                start -= 1
            order[start] = stop
        return 0
    cdef const index[::1] unstable = np.asarray(<double[:count]>values).argsort()
    with nogil:
        for stop in range(1, count + 1):
            order[stop - 1] = unstable[stop - 1]
            if stop == count or values[unstable[stop]] != values[unstable[start]]:
                if stop - start > 1:
                    sort(order + start, order + stop)
                start = stop
    return 0


cdef relabelled(Team team, const index* ends, const double* heights, index merges, bint by_height):
    """Rows are in the order given, or else stably sorted by height.

    Where SciPy's rounding is kept, a merge can fall just below one that it depends on. The three
    clusters are then tied, and the sets that the two points are in by then make SciPy's tree.
    """
    cdef Arena arena = Arena()
    cdef index* order = arena.ascending(merges)
    if by_height:
        sort_stably(heights, merges, order)
    cdef index* sets = arena.indices_of(merges + 1, -1)
    cdef index* nodes = arena.ascending(merges + 1)  # by root
    cdef index row, a, b
    result = empty((merges, 4))
    cdef Row* matrix = <Row*>strided(result).data
    with nogil:
        for row in range(merges):
            matrix[row][0], matrix[row][1] = ends[2 * order[row]], ends[2 * order[row] + 1]
            matrix[row][2] = heights[order[row]]
        for row in range(merges):
            for a in range(2 if row + AHEAD < merges else 0):
                prefetch(sets + <index>matrix[row + AHEAD][a])
                prefetch(nodes + <index>matrix[row + AHEAD][a])
            a, b = find(sets, <index>matrix[row][0]), find(sets, <index>matrix[row][1])
            matrix[row][0], matrix[row][1] = min(nodes[a], nodes[b]), max(nodes[a], nodes[b])
            matrix[row][3] = -(sets[a] + sets[b])
            nodes[unite(sets, a, b)] = merges + 1 + row
            if row % 65536 == 65535:
                team.check(0)
    return result


def linkage_matrix(Team team, const index[:, ::1] ends, const double[::1] heights, bint by_height):
    """`relabelled`, for arrays of at least one merge."""
    return relabelled(team, &ends[0, 0], &heights[0], heights.shape[0], by_height)

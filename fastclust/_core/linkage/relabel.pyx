"""Turns merges, each named by one point from either side, into a linkage matrix."""

cimport cython
from libcpp.algorithm cimport sort

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport index, prefetch
from fastclust._core.runtime.strided cimport require_shape, strided
from fastclust._core.runtime.unionfind cimport find, unite

import numpy as np

ctypedef double[4] Row

cdef enum:
    PREFETCH_ROWS = 16  # The sets of a merge are fetched this far ahead, since they lie anywhere.
    CHECK_EVERY = 1 << 16  # This many merges take a few milliseconds.


def stable_order(heights):
    """A stable argsort. NumPy's unstable sort is several times faster, so ties are sorted after."""
    heights = np.ascontiguousarray(heights, np.float64)
    result = heights.argsort()
    cdef const double* values = <const double*>strided(heights).data
    cdef index* order = <index*>strided(result).data
    cdef index count = len(heights), start = 0, stop
    with nogil:
        for stop in range(1, count + 1):
            if stop == count or values[order[stop]] != values[order[start]]:
                sort(order + start, order + stop)
                start = stop
    return result


@cython.internal
cdef class Gather:
    """Copies the merges into their rows, in parallel, since nearly every read misses the cache."""

    cdef const index[:, ::1] ends
    cdef const double[::1] heights
    cdef const index[::1] order
    cdef Row* Z

    cdef int copy(self, index start, index stop, int worker) except -1 nogil:
        cdef index row, merge
        for row in range(start, stop):
            merge = self.order[row]
            self.Z[row][0], self.Z[row][1] = self.ends[merge, 0], self.ends[merge, 1]
            self.Z[row][2] = self.heights[merge]
        return 0


def linkage_matrix(Team team, const index[:, ::1] ends, heights, bint by_height):
    """The rows are in the order of the merges, or else stably sorted by height.

    Where SciPy's rounding is kept, a merge can fall just below one that it depends on. The three
    clusters are then tied, and the sets that the two points are in by then make SciPy's tree.
    """
    cdef Arena arena = Arena()
    cdef index merges = ends.shape[0], row, a, b
    require_shape(heights, (merges,))
    heights = np.ascontiguousarray(heights, np.float64)
    ranking = stable_order(heights) if by_height else np.arange(merges)
    result = np.empty((merges, 4))
    cdef Row* Z = <Row*>strided(result).data
    cdef Gather gather = Gather()
    gather.ends, gather.heights, gather.order, gather.Z = ends, heights, ranking, Z
    cdef index* sets = arena.indices_of(merges + 1, -1)
    cdef index* nodes = arena.ascending(merges + 1)  # The node of the tree that each root names.
    with nogil:
        team.each(<Task>Gather.copy, gather, merges, CHECK_EVERY)
        for row in range(merges):
            for a in range(2 if row + PREFETCH_ROWS < merges else 0):
                prefetch(sets + <index>Z[row + PREFETCH_ROWS][a])
                prefetch(nodes + <index>Z[row + PREFETCH_ROWS][a])
            a, b = find(sets, <index>Z[row][0]), find(sets, <index>Z[row][1])
            Z[row][0], Z[row][1] = min(nodes[a], nodes[b]), max(nodes[a], nodes[b])
            Z[row][3] = -(sets[a] + sets[b])
            nodes[unite(sets, a, b)] = merges + 1 + row
            if row % CHECK_EVERY == CHECK_EVERY - 1:
                team.check(0)
    return result

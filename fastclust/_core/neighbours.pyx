"""Nearest-neighbour lists, from a pass over all pairs or from a kd-tree."""

from fastclust._core.clusters cimport Clusters
from fastclust._core.formulas cimport AS_IS, Finish, finished
from fastclust._core.kdtree cimport KdTree
from fastclust._core.kernels cimport SIDE, kernels
from fastclust._core.layout cimport Group, Layout
from fastclust._core.primitives cimport INF, LINE
from fastclust._core.source cimport Source
from fastclust._core.team cimport Task

import numpy as np


cdef class Neighbours:
    """For each of `count` positions, its `length` nearest others.

    Everything that a list leaves out is at least as far as its last value, kept in `limits`.
    Where there are too few others, the last values are infinite.
    """

    def __init__(self, Team team, index count, index length):
        self.team, self.count = team, count
        self.arena = Arena()
        self.lists.length = length
        self.lists.values = self.arena.doubles(LINE + count * length) + LINE  # read from -1
        self.lists.ids = self.arena.doubles(LINE + count * length) + LINE
        self.lists.limits = self.arena.doubles(count + SIDE)

    def radii(self):
        return np.array(<double[:self.count]>self.lists.limits)


cdef void apply_finish(Neighbours self, Finish finish) noexcept nogil:
    cdef index i
    if finish != AS_IS:
        for i in range(self.count * self.lists.length):
            self.lists.values[i] = finish_bound(finish, self.lists.values[i])
        for i in range(self.count):
            self.lists.limits[i] = finish_bound(finish, self.lists.limits[i])


cdef inline double finish_bound(Finish finish, double value) noexcept nogil:
    return finished(finish, max(value, 0)) if value < INF else INF


cdef class PassNeighbours(Neighbours):
    """The lists of the live clusters, of a length that is a multiple of LINE.

    `source` is the clusters' own, or gives lower bounds on its squares.
    """

    cdef Layout layout
    cdef double* tiles
    cdef index offset, parity

    def __init__(self, Clusters clusters, Source source, index length):
        cdef index count = source.count if clusters.singles and clusters.tags else clusters.count
        super().__init__(clusters.team, count, length)
        self.exact, self.layout = source is clusters.source, Layout(clusters, source)
        self.tiles = self.arena.doubles(self.team.size * SIDE * SIDE)
        # Single points can be ranked before the finish, which is then due for few pairs.
        cdef Finish finish = clusters.source.finish, deferred = finish if clusters.singles else AS_IS
        clusters.source.finish = AS_IS if clusters.singles else finish
        self.team.begin("neighbours", count * (count + 1.0) / 2)
        with nogil:
            self.sweep()
            apply_finish(self, deferred)
        clusters.source.finish, self.layout = finish, None

    cdef int sweep(self) except -1 nogil:
        """A tile serves its rows and its columns, so tiles that run together must share no group.

        Each loop takes every other run of one diagonal. Near diagonals come first, since in
        sorted data they hold the neighbours.
        """
        cdef index groups, offset, parity
        self.layout.arrange_all()
        groups = self.layout.groups.size()
        self.team.each(<Task>PassNeighbours.clear, self, self.count, SIDE)
        for offset in range(groups):
            for parity in range(2 if 0 < offset < groups - offset else 1):
                self.offset, self.parity = offset, parity
                self.team.each(<Task>PassNeighbours.offer_tile, self, groups - offset, 1)
        return 0

    cdef int clear(self, index start, index stop, int worker) except -1 nogil:
        cdef index i
        for i in range(start * self.lists.length, stop * self.lists.length):
            self.lists.values[i], self.lists.ids[i] = INF, -1
        for i in range(start, stop):
            self.lists.limits[i] = INF
        return 0

    cdef int offer_tile(self, index i, index stop, int worker) except -1 nogil:
        if self.offset and i // self.offset % 2 != self.parity:
            return 0
        cdef double* tile = self.tiles + worker * SIDE * SIDE
        cdef Group* rows = &self.layout.groups[i]
        cdef Group* columns = &self.layout.groups[i + self.offset]
        self.layout.measure(i, self.layout, i + self.offset, tile, SIDE, worker)
        kernels().offer(&self.lists, tile, rows.first, rows.count, columns.first, columns.count)
        return self.team.advance(rows.count * columns.count, worker)


cdef class TreeNeighbours(Neighbours):
    """The lists of a tree's points; by mutual reachability, if the points have traits."""

    cdef KdTree tree
    cdef double* scratch

    def __init__(self, KdTree tree, index length):
        super().__init__(tree.team, tree.points.count, length)
        self.tree, self.exact = tree, tree.points.rounding == 0
        self.scratch = self.arena.doubles(self.team.size * 2 * length * LINE)
        self.team.begin("neighbours", tree.leaves.size())
        with nogil:
            self.team.each(<Task>TreeNeighbours.search, self, tree.leaves.size(), 8)
            apply_finish(self, tree.points.finish)
        self.tree = None

    cdef int search(self, index start, index stop, int worker) except -1 nogil:
        cdef double* scratch = self.scratch + worker * 2 * self.lists.length * LINE
        cdef index leaf
        for leaf in range(start, stop):
            kernels().list_leaf(&self.tree.nodes, self.tree.leaves[leaf], &self.lists, scratch)
            self.team.advance(1, worker)
        return 0

"""Nearest-neighbour lists, from a pass over all pairs or from a kd-tree."""

cimport cython

from fastclust._core.balls cimport Balls
from fastclust._core.clusters cimport Clusters
from fastclust._core.formulas cimport AS_IS, Finish, finished
from fastclust._core.heap cimport priority_queue
from fastclust._core.kdtree cimport KdTree
from fastclust._core.kernels cimport MAX_WIDTH, SIDE, Query, kernels
from fastclust._core.layout cimport Group, Layout
from fastclust._core.points cimport Euclidean
from fastclust._core.primitives cimport INF, LINE
from fastclust._core.source cimport Source
from fastclust._core.team cimport Task

import numpy as np

cdef enum:
    FEW_GROUPS = 8  # too few to repay a search for those that are far apart


cdef class Neighbours:
    """For each of `count` positions, its `length` nearest others.

    Everything that a list leaves out is at least as far as its last value, kept in `limits`.
    Where there are too few others, the last values are infinite.
    """

    def __init__(self, Team team, index count, index length):
        self.team, self.count = team, count
        self.arena = Arena()
        self.lists.length = length
        self.lists.values = self.arena.doubles(count * length)
        self.lists.ids = self.arena.doubles(count * length)
        self.lists.limits = self.arena.doubles(count + SIDE)

    cdef int clear(self, index start, index stop, int worker) except -1 nogil:
        cdef index i
        for i in range(start * self.lists.length, stop * self.lists.length):
            self.lists.values[i], self.lists.ids[i] = INF, -1
        for i in range(start, stop):
            self.lists.limits[i] = INF
        return 0

    def ranked(self, index rank, Source source):
        """Each point's distance to its neighbour of `rank`, from 1; -1 where it is not proven."""
        cdef Ranking ranking = Ranking()
        ranking.neighbours, ranking.rank, ranking.out = self, rank, np.empty(self.count)
        ranking.points = None if self.exact else source
        with nogil:
            self.team.each(<Task>Ranking.measure, ranking, self.count, SIDE)
        return ranking.out.base


@cython.internal
cdef class Ranking:
    cdef Neighbours neighbours
    cdef Euclidean points  # measures the entries, where they are lower bounds
    cdef index rank
    cdef double[::1] out

    cdef int measure(self, index start, index stop, int worker) except -1 nogil:
        cdef const Lists* lists = &self.neighbours.lists
        cdef priority_queue[double] least
        cdef index point, at
        for point in range(start, stop):
            if self.points is None:
                self.out[point] = lists.values[point * lists.length + self.rank - 1]
                continue
            for at in range(point * lists.length, (point + 1) * lists.length):
                if <index>least.size() == self.rank and lists.values[at] >= least.top():
                    break
                least.push(self.points.square(point, <index>lists.ids[at]))
                if <index>least.size() > self.rank:
                    least.pop()
            self.out[point] = least.top() if least.top() <= lists.limits[point] else -1
            while not least.empty():
                least.pop()
        return 0


cdef void finish_lists(Neighbours self, Finish finish) noexcept nogil:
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
    cdef Balls balls
    cdef double* tiles
    cdef double* widest  # by group: the greatest of its limits

    def __init__(self, Clusters clusters, Source source, index length):
        cdef index count = source.count if clusters.singles and clusters.tags else clusters.count
        super().__init__(clusters.team, count, length)
        self.exact, self.layout = source is clusters.source, Layout(clusters, source)
        self.tiles = self.arena.doubles(self.team.size * SIDE * SIDE)
        # Single points can be ranked before the finish, which is then due for few pairs.
        cdef Finish finish = clusters.source.finish
        cdef Finish deferred = finish if clusters.singles else AS_IS
        clusters.source.finish = AS_IS if clusters.singles else finish
        self.team.begin("neighbours", count * (count + 1.0) / 2)
        with nogil:
            self.layout.arrange_all()
        cdef index groups = self.layout.groups.size()
        self.widest = self.arena.doubles_of(groups, INF)
        if groups > FEW_GROUPS and clusters.singles and isinstance(clusters.source, Euclidean):
            self.balls = Balls(self.layout, clusters.source)
        with nogil:
            self.team.each(<Task>Neighbours.clear, self, self.count, SIDE)
            self.team.each_pair(<Task>PassNeighbours.offer_tile, self, groups)
            finish_lists(self, deferred)
        clusters.source.finish, self.layout, self.balls = finish, None, None

    cdef int offer_tile(self, index i, index j, int worker) except -1 nogil:
        cdef double* tile = self.tiles + worker * SIDE * SIDE
        cdef Group* rows = &self.layout.groups[i]
        cdef Group* columns = &self.layout.groups[j]
        if self.balls is None or not self.balls.apart(i, j, max(self.widest[i], self.widest[j])):
            self.layout.measure(i, self.layout, j, tile, SIDE, worker)
            kernels().offer(&self.lists, tile, SIDE, rows.first, rows.count, columns.first,
                            columns.count, i != j)
            self.widest[i] = kernels().extent(self.lists.limits + rows.first, rows.count).high
            self.widest[j] = kernels().extent(self.lists.limits + columns.first, columns.count).high
        return self.team.advance(rows.count * columns.count, worker)


cdef class TreeNeighbours(Neighbours):
    """The lists of a tree's points."""

    cdef KdTree tree
    cdef double* scratch

    def __init__(self, KdTree tree, index length):
        super().__init__(tree.team, tree.points.count, length)
        self.tree, self.exact = tree, tree.points.rounding == 0
        self.scratch = self.arena.doubles(self.team.size * 2 * length * LINE)
        self.team.begin("neighbours", tree.leaves.size())
        with nogil:
            self.team.each(<Task>TreeNeighbours.search, self, tree.leaves.size(), 8)
            finish_lists(self, tree.points.finish)
        self.tree = None

    cdef int search(self, index start, index stop, int worker) except -1 nogil:
        cdef double* scratch = self.scratch + worker * 2 * self.lists.length * LINE
        cdef double[2 * MAX_WIDTH] corners
        cdef index leaf, link
        cdef Query query
        for leaf in range(start, stop):
            link = self.tree.leaves[leaf]
            query = self.tree.box_query(link, corners, INF)
            kernels().list_leaf(&self.tree.nodes, link, &query, &self.lists, scratch)
        return self.team.advance(stop - start, worker)

"""The nearest of some known points to each of some new ones."""

cimport cython
from libc.math cimport nextafter
from libcpp.algorithm cimport pop_heap, push_heap

from fastclust._core.arena cimport Arena
from fastclust._core.formulas cimport PLAIN
from fastclust._core.kdtree cimport KdTree
from fastclust._core.kernels cimport PAD, SIDE, Block, Least, Query, kernels
from fastclust._core.primitives cimport INF, index
from fastclust._core.source cimport Packing, Source
from fastclust._core.team cimport Task, Team

import numpy as np

cdef struct Search:
    Query query
    index rank
    double* values  # a heap of the `rank` least so far
    Least nearest


cdef int keep(Query* query, index id, double value) except -1 nogil:
    """Ties are let through, so that the lowest id wins in whatever order they come."""
    cdef Search* search = <Search*>query
    if value < search.nearest.value or value == search.nearest.value and id < search.nearest.at:
        search.nearest = Least(id, value)
    if value < search.values[0]:
        pop_heap(search.values, search.values + search.rank)
        search.values[search.rank - 1] = value
        push_heap(search.values, search.values + search.rank)
        query.limit = nextafter(search.values[0], INF)
    return 0


@cython.internal
cdef class Queries:
    cdef Team team
    cdef Source source
    cdef Arena arena
    cdef KdTree tree
    cdef Packing known, asking
    cdef const index[::1] asked
    cdef index count, rank
    cdef index[::1] nearest
    cdef double[:, ::1] distances
    cdef double* tiles
    cdef double* lists

    cdef Search start(self, index place, int worker) noexcept nogil:
        cdef Search search
        search.query = Query(NULL, NULL, PLAIN, 0, -1, INF, keep, 0)
        search.rank, search.nearest = self.rank, Least(-1, INF)
        search.values = self.lists + (worker * PAD + place) * self.rank
        for k in range(self.rank):
            search.values[k] = INF
        return search

    cdef void conclude(self, index i, const Search* search) noexcept nogil:
        self.nearest[i] = search.nearest.at
        self.distances[0, i] = search.nearest.value
        self.distances[1, i] = search.values[0]

    cdef int ask_tree(self, index start, index stop, int worker) except -1 nogil:
        cdef Search search
        cdef index i
        for i in range(start, stop):
            search = self.start(0, worker)
            search.query.low = self.tree.points.rows + self.asked[i] * self.tree.points.width
            search.query.high = search.query.low
            kernels().search(&self.tree.nodes, &search.query, -1)
            self.conclude(i, &search)
        return self.team.advance(stop - start, worker)

    cdef int ask_tiles(self, index start, index stop, int worker) except -1 nogil:
        cdef Search[PAD] searches
        cdef Block rows = self.asking.cut(start, stop - start), columns
        cdef double* tile = self.tiles + worker * PAD * SIDE
        cdef const double* row
        cdef index left, r, c
        for r in range(rows.count):
            searches[r] = self.start(r, worker)
        for left from 0 <= left < self.count by SIDE:
            columns = self.known.cut(left, SIDE)
            self.source.tile(&rows, &columns, tile, SIDE)
            for r in range(rows.count):
                row = tile + r * SIDE
                c = kernels().first_below(row, 0, columns.count, searches[r].query.limit)
                while c < columns.count:
                    keep(&searches[r].query, left + c, row[c])
                    c = kernels().first_below(row, c + 1, columns.count, searches[r].query.limit)
            self.team.check(worker)
        for r in range(rows.count):
            self.conclude(start + r, searches + r)
        return self.team.advance(rows.count, worker)


def find_nearest(Team team, Source source, index known, const index[::1] asked, index rank,
                 KdTree tree):
    """For each item asked about, the nearest of the first `known`, and two rows of distances: to
    that one, and to the one of `rank`. `tree` holds the known points, or is None.
    """
    cdef Queries job = Queries()
    cdef index count = asked.shape[0]
    job.team, job.source, job.arena, job.tree = team, source, Arena(), tree
    job.count, job.asked, job.rank = known, asked, rank
    job.nearest, job.distances = np.empty(count, np.intp), np.empty((2, count))
    job.lists = job.arena.doubles(team.size * PAD * rank)
    team.begin("neighbours", count)
    if tree is not None:
        with nogil:
            team.each(<Task>Queries.ask_tree, job, count, SIDE)
        return job.nearest.base, job.distances.base
    cdef const index* ids = job.arena.ascending(known)
    job.known, job.asking = Packing(source, known), Packing(source, count)
    job.tiles = job.arena.doubles(team.size * PAD * SIDE)
    with nogil:
        job.known.fill(team, ids, known)
        job.asking.fill(team, &asked[0], count)
        team.each(<Task>Queries.ask_tiles, job, count, PAD)
    return job.nearest.base, job.distances.base

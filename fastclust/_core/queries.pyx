"""The nearest of some known points to each of some new ones."""

cimport cython
from libc.float cimport DBL_EPSILON, DBL_MIN
from libcpp.algorithm cimport pop_heap, push_heap

from fastclust._core.arena cimport Arena
from fastclust._core.formulas cimport PLAIN
from fastclust._core.kdtree cimport KdTree
from fastclust._core.kernels cimport SIDE, Block, Least, Query, kernels
from fastclust._core.points cimport Points
from fastclust._core.primitives cimport INF, index
from fastclust._core.source cimport Packing, Source
from fastclust._core.team cimport Task, Team

import numpy as np

cdef enum:
    BAND = 128  # queries in a chunk
    FEW = 32  # the highest rank that is worth picking out one by one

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
        query.limit = search.values[0] * (1 + DBL_EPSILON) + DBL_MIN
    return 0


cdef class Index:
    """The first `count` items of a source, ready for searches from any number of threads."""

    cdef readonly Source source
    cdef Source bounds
    cdef KdTree tree
    cdef Packing packing
    cdef index count

    def __init__(self, Team team, Source source, Source bounds, index count, KdTree tree):
        """`tree` holds those items, or is None. `bounds` is the source, or a lower bound on it."""
        self.source, self.bounds, self.count, self.tree = source, bounds, count, tree
        if tree is not None:
            return
        self.packing = Packing(bounds, count)
        cdef const index* ids = self.packing.arena.ascending(count)
        with nogil:
            self.packing.fill(team, ids, count)

    @property
    def takes_rows(self):
        """False where a tile may need the items themselves, to settle an entry in doubt."""
        return self.tree is not None or (<Points?>self.bounds).metric.doubt == 0

    def nearest(self, Team team, index rank, const index[::1] asked,
                const double[:, ::1] rows=None):
        """For each one asked about: its nearest, and two rows of distances, to that one and to the
        one of `rank`. `asked` names items of the source, or else some `rows` like the source's.
        """
        cdef Queries job = Queries()
        cdef index count = asked.shape[0]
        job.team, job.known, job.arena, job.asked, job.rank = team, self, Arena(), asked, rank
        job.nearest, job.distances = np.empty(count, np.intp), np.empty((2, count))
        job.band = min(count, BAND) if self.tree is None else 1
        job.lists = job.arena.doubles(team.size * job.band * rank)
        if rows is not None:
            job.table = &rows[0, 0]
        if isinstance(self.source, Points):
            job.points = self.source
        team.begin("neighbours", count)
        if self.tree is None:
            job.bands = Packing(self.bounds, team.size * BAND)
            job.bands.whole.table = job.table
            job.tiles = job.arena.doubles(team.size * job.band * SIDE)
            job.floors = job.arena.doubles_of(2 * SIDE, INF)
            for c in range(SIDE):
                job.floors[c] = -INF
        with nogil:
            team.each(<Task>Queries.ask_tiles if self.tree is None else <Task>Queries.ask_tree,
                      job, count, BAND)
        return job.nearest.base, job.distances.base


@cython.internal
cdef class Queries:
    cdef Team team
    cdef Index known
    cdef Points points
    cdef Arena arena
    cdef const index[::1] asked
    cdef const double* table
    cdef index rank
    cdef index band  # searches that a worker has open at once
    cdef index[::1] nearest
    cdef double[:, ::1] distances
    cdef Packing bands  # one for each worker
    cdef double* tiles
    cdef double* lists
    cdef double* floors  # SIDE that hide nothing, then SIDE that hide all

    cdef Search start(self, index i, int worker) noexcept nogil:
        cdef Search search
        cdef const double* row = NULL
        if self.points is not None:
            row = self.table if self.table else self.points.rows
            row += self.asked[i] * self.points.width
        search.query = Query(row, row, PLAIN, 0, -1, INF, keep, 0)
        search.rank, search.nearest = self.rank, Least(-1, INF)
        search.values = self.lists + (worker * self.band + i % self.band) * self.rank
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
            search = self.start(i, worker)
            kernels().search(&self.known.tree.nodes, &search.query, -1)
            self.conclude(i, &search)
        return self.team.advance(stop - start, worker)

    cdef int ask_tiles(self, index start, index stop, int worker) except -1 nogil:
        cdef Search[BAND] searches
        cdef Block rows = self.bands.pack_at(worker * BAND, &self.asked[start], stop - start)
        cdef Block columns
        cdef double* tile = self.tiles + worker * self.band * SIDE
        cdef index left, r
        for r in range(rows.count):
            searches[r] = self.start(start + r, worker)
        for left from 0 <= left < self.known.count by SIDE:
            columns = self.known.packing.cut(left, SIDE)
            self.known.bounds.tile(&rows, &columns, tile, SIDE)
            for r in range(rows.count):
                self.scan(&searches[r].query, tile + r * SIDE, left, columns.count)
            self.team.check(worker)
        for r in range(rows.count):
            self.conclude(start + r, searches + r)
        return self.team.advance(rows.count, worker)

    cdef inline int scan(self, Query* query, double* row, index left, index count) except -1 nogil:
        """The least entries go first while there is no limit, since they bring it down at once."""
        cdef index c
        for _ in range(min(self.rank - left, count) if self.rank <= FEW else 0):
            c = kernels().least(row, self.floors + SIDE - count, count).at
            self.consider(query, left + c, row[c])
            row[c] = INF
        c = kernels().first_below(row, 0, count, query.limit)
        while c < count:
            self.consider(query, left + c, row[c])
            c = kernels().first_below(row, c + 1, count, query.limit)
        return 0

    cdef inline int consider(self, Query* query, index id, double value) except -1 nogil:
        if self.known.bounds is not self.known.source:
            value = kernels().squares(query.low, self.points.rows + id * self.points.width, NULL,
                                      NULL, self.points.width)
        return keep(query, id, value)

"""For each of some query rows, the nearest of a source's points."""

cimport cython
from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.stdint cimport uint64_t
from libcpp.algorithm cimport pop_heap, push_heap

from fastclust._core.arrays.observations cimport Observations, read_row
from fastclust._core.distance.points cimport Points
from fastclust._core.distance.source cimport Packing, Source, list_marked
from fastclust._core.kernels.dispatch cimport (
    MASK_WORDS, MAX_WIDTH, SIDE, Block, Least, NearPair, Query, Reach, kernels,
)
from fastclust._core.kernels.lance_williams cimport PLAIN
from fastclust._core.neighbors.kdtree cimport KdTree
from fastclust._core.neighbors.quorum cimport Quorum, admit, empty_quorum, quorum_room, tighten
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, LINE, index
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

from fastclust._core.neighbors.kth_neighbor import kth_distances

cdef enum:
    CHUNK_QUERIES = 128  # These share each tile, so a packed point is read once for all of them.
    HEAP_RANK = 32  # Beyond this rank, a search selects its answer without a heap.
    LOW_RANK = 32  # Up to this rank, picking out a tile's least entries one by one pays.

cdef struct Search:
    Query query
    index row, rank
    double* values  # A max-heap of the `rank` least distances so far.
    double kth  # The answer is at most this.
    Least nearest
    const double* shares  # If the points have these, the quorum keeps its members in `values`.
    Quorum quorum


cdef int keep(Query* query, index id, double value) except -1 nogil:
    """Record a candidate. The limit admits ties, so that the lowest id wins in any order."""
    cdef Search* search = <Search*>query
    if value < search.nearest.value or value == search.nearest.value and id < search.nearest.at:
        search.nearest = Least(id, value)
    if value < search.kth:
        if search.shares:
            admit(&search.quorum, value, search.shares[id])
        else:
            pop_heap(search.values, search.values + search.rank)
            search.values[search.rank - 1] = value
            push_heap(search.values, search.values + search.rank)
        search.kth = search.quorum.limit if search.shares else search.values[0]
        query.limit = search.kth * (1 + DBL_EPSILON) + DBL_MIN
    return 0


cdef class NeighbourIndex:
    """The columns of a reduced source, ready for searches from any number of threads.

    `tree` holds them, or is None. Without a tree, tiles come from `bounds`, which is the source
    itself or its screen.
    """

    cdef Source source, bounds
    cdef KdTree tree
    cdef Packing packing

    def __init__(self, Team team, Source source, Source bounds, KdTree tree):
        self.source, self.bounds, self.tree = source, bounds, tree
        if tree is not None:
            return
        self.packing = Packing(bounds, source.count)
        cdef const index* ids = self.packing.arena.ascending(source.count)
        with nogil:
            self.packing.fill(team, ids, source.count)

    def nearest(self, Team team, index rank, const index[::1] asked, Observations rows=None,
                shares=None):
        """Search from the `asked` rows of the source, or of other `rows`.

        Returns the nearest point to each, and an array with two rows: the reduced distances to
        that point, and to the neighbour of `rank`, counting from 1. If the points have `shares`,
        that neighbour is the one at which they reach 1, which any `rank` of them must do.
        """
        require_shape(shares, (self.source.count,))
        if not 1 <= rank <= self.source.count:
            raise ValueError(f"there is no neighbour {rank} among {self.source.count} points")
        if self.tree is not None and rows is None:
            rows = (<Points?>self.source).rows
        if self.tree is not None and rank > HEAP_RANK:
            nearest, distances = self.nearest(team, 1, asked, rows)
            distances[1] = kth_distances(team, self.tree, rows, asked, rank, shares)
            return nearest, distances
        if rank > HEAP_RANK and shares is None:  # It takes just `rank` of these to reach 1.
            shares = np.full(self.source.count, 1 / (rank - 0.5))
        cdef Queries job = Queries()
        cdef index count = asked.shape[0]
        job.team, job.known, job.arena, job.asked, job.rank = team, self, Arena(), asked, rank
        job.source = self.source if rows is None else self.source.against(rows)
        job.rows, job.shares = rows, shares
        job.heap_size = rank if shares is None else quorum_room(rank)
        job.nearest, job.distances = np.empty(count, np.intp), np.empty((2, count))
        job.open_searches = min(count, CHUNK_QUERIES) if self.tree is None else 1
        job.heaps = job.arena.doubles(team.size * job.open_searches * job.heap_size)
        team.begin("neighbours", count)
        if self.tree is None:
            job.chunks = Packing(self.bounds if rows is None else self.bounds.against(rows),
                                 team.size * CHUNK_QUERIES)
            job.tiles = job.arena.doubles(team.size * job.open_searches * SIDE)
            job.masks = job.arena.doubles_of(2 * SIDE, INF)
            for c in range(SIDE):
                job.masks[c] = -INF
        with nogil:
            team.each(<Task>Queries.ask_tiles if self.tree is None else <Task>Queries.ask_tree,
                      job, count, CHUNK_QUERIES)
        return job.nearest.base, job.distances.base


@cython.internal
cdef class Queries:
    cdef Team team
    cdef NeighbourIndex known
    cdef Source source
    cdef Observations rows  # Only a search of the tree reads these.
    cdef Arena arena
    cdef const index[::1] asked
    cdef const double[::1] shares
    cdef index rank, heap_size
    cdef index open_searches  # How many searches one worker has open at a time.
    cdef index[::1] nearest
    cdef double[:, ::1] distances
    cdef Packing chunks  # Room for each worker's packed queries.
    cdef double* tiles
    cdef double* heaps
    cdef double* masks  # For the `least` kernel: SIDE that hide nothing, then SIDE that hide all.

    cdef Search start(self, index i, const double* position, int worker) noexcept nogil:
        cdef Search search
        search.query = Query(position, position, PLAIN, 0, -1, INF, keep, 0)
        search.row, search.rank, search.nearest = self.asked[i], self.rank, Least(-1, INF)
        search.kth = INF
        search.values = self.heaps + self.heap_size * (worker * self.open_searches
                                                       + i % self.open_searches)
        if self.shares is not None:
            search.shares = &self.shares[0]
            search.quorum = empty_quorum(search.values, self.rank, INF)
        else:
            search.shares = NULL
            for k in range(self.rank):
                search.values[k] = INF
        return search

    cdef void conclude(self, index i, Search* search) noexcept nogil:
        if search.shares:
            tighten(&search.quorum)
            search.kth = search.quorum.limit
        self.nearest[i] = search.nearest.at
        self.distances[0, i] = search.nearest.value
        self.distances[1, i] = search.kth if self.rank > 1 else search.nearest.value

    cdef int ask_tree(self, index start, index stop, int worker) except -1 nogil:
        cdef double[MAX_WIDTH] position
        cdef Search search
        cdef index i
        for i in range(start, stop):
            read_row(&self.rows.reader, self.asked[i], 0, self.rows.width, position)
            search = self.start(i, position, worker)
            kernels().search(&self.known.tree.nodes, &search.query, -1)
            if self.rows.originals is not None:  # The tree holds rounded positions.
                search.nearest.value = self.source.pair(search.row, search.nearest.at)
            self.conclude(i, &search)
            self.team.count_distances(LINE * search.query.work, worker)
        return self.team.advance(stop - start, worker)

    cdef int ask_tiles(self, index start, index stop, int worker) except -1 nogil:
        cdef Search[CHUNK_QUERIES] searches
        cdef Block rows = self.chunks.pack_rows(worker * CHUNK_QUERIES, &self.asked[start],
                                                stop - start)
        cdef Block columns
        cdef double* tile = self.tiles + worker * self.open_searches * SIDE
        cdef index left, r
        for r in range(rows.count):
            searches[r] = self.start(start + r, NULL, worker)
        for left from 0 <= left < self.source.count by SIDE:
            columns = self.known.packing.cut(left, SIDE)
            if self.known.bounds.marks_pairs:
                self.measure_near_pairs(searches, &rows, &columns, left, worker)
            else:
                self.chunks.source.tile(&rows, &columns, tile, SIDE, self.team, worker)
                for r in range(rows.count):
                    self.scan(searches + r, tile + r * SIDE, left, columns.count)
            self.team.check(worker)
        for r in range(rows.count):
            self.conclude(start + r, searches + r)
        return self.team.advance(rows.count, worker)

    cdef int measure_near_pairs(self, Search* searches, const Block* rows, const Block* columns,
                                index left, int worker) except -1 nogil:
        cdef uint64_t[CHUNK_QUERIES * MASK_WORDS] mask
        cdef double[CHUNK_QUERIES] limits
        cdef NearPair[SIDE] pairs
        cdef index count, r, i
        for r in range(rows.count):
            limits[r] = searches[r].query.limit
        self.known.bounds.mark_near(rows, Reach(&limits[0], NULL, NULL), columns,
                                    Reach(NULL, NULL, NULL), mask)
        for r in range(rows.count):
            count = list_marked(mask, r, r + 1, pairs)
            self.chunks.source.value_pairs(rows, columns, pairs, count)
            self.team.count_distances(count, worker)
            for i in range(count):
                if pairs[i].value < searches[r].query.limit:
                    self.consider(searches + r, left + pairs[i].column, pairs[i].value)
        return 0

    cdef inline int scan(self, Search* search, double* row, index left,
                         index count) except -1 nogil:
        """While there is no limit yet, the least entries go first, since they set a tight one."""
        cdef index c
        for _ in range(min(self.rank - left, count) if self.rank <= LOW_RANK else 0):
            c = kernels().least(row, self.masks + SIDE - count, count).at
            self.consider(search, left + c, row[c])
            row[c] = INF
        c = kernels().first_below(row, 0, count, search.query.limit)
        while c < count:
            self.consider(search, left + c, row[c])
            c = kernels().first_below(row, c + 1, count, search.query.limit)
        return 0

    cdef inline int consider(self, Search* search, index id, double value) except -1 nogil:
        if self.known.bounds.is_lower_bound:
            value = self.source.pair(search.row, id)
        return keep(&search.query, id, value)

"""The distance from each of some rows to its neighbour of a high rank, from a kd-tree."""

cimport cython
from libc.math cimport fabs, nextafter

from fastclust._core.arrays.observations cimport Observations, read_row
from fastclust._core.kernels.dispatch cimport MAX_LEAF, MAX_WIDTH, Query, Selection, kernels
from fastclust._core.kernels.lance_williams cimport PLAIN
from fastclust._core.neighbors.kdtree cimport KdTree
from fastclust._core.neighbors.quorum cimport Quorum, admit, empty_quorum, quorum_room, tighten
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, LINE, index
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    CHUNK_QUERIES = 256  # A chunk is long, since its first query has no guess to start from.
    WINDOW_STEPS = 3  # Few answers differ from the one before by more than this many mean steps.
    MEMORY = 8  # The mean step follows about this many queries, since density varies.

cdef struct WeightedSearch:
    Query query
    Quorum quorum
    const double* shares
    double floor  # Points under this distance are only counted.


def kth_distances(Team team, KdTree tree, Observations rows, const index[::1] asked, index rank,
                  shares=None):
    """The reduced distance from each of the `asked` rows to its `rank`-th nearest in the tree.

    If the points have `shares`, it is the distance at which those reach 1.
    """
    require_shape(shares, (tree.count,))
    if not 1 <= rank <= tree.count or rows.width != tree.nodes.width:
        raise ValueError(f"the tree holds no neighbour {rank} of these rows")
    cdef Selections job = Selections()
    job.team, job.tree, job.rows, job.asked, job.rank = team, tree, rows, asked, rank
    job.arena, job.shares, job.out = Arena(), shares, np.empty(asked.shape[0])
    job.room = 2 * rank + MAX_LEAF if shares is None else quorum_room(rank)
    job.keys = job.arena.doubles(team.size * job.room)
    team.begin("neighbours", asked.shape[0])
    with nogil:
        team.each(<Task>Selections.answer, job, asked.shape[0], CHUNK_QUERIES)
    return job.out.base


@cython.internal
cdef class Selections:
    """Rows that follow each other in a tree have nearly the same answer.

    So each search first tries a window around the last answer, and only counts the points that
    are nearer. A wrong guess costs a second search, and never changes the result.
    """

    cdef Team team
    cdef KdTree tree
    cdef Observations rows
    cdef Arena arena
    cdef const index[::1] asked
    cdef const double[::1] shares
    cdef index rank, room
    cdef double* keys  # Each worker has `room` of these.
    cdef double[::1] out

    cdef int answer(self, index start, index stop, int worker) except -1 nogil:
        cdef double[MAX_WIDTH] position
        cdef double floor = 0, limit = INF, step = 0, found
        cdef index i
        for i in range(start, stop):
            read_row(&self.rows.reader, self.asked[i], 0, self.rows.width, position)
            found = self.select(position, floor, limit, worker)
            if found == -INF:
                found = self.select(position, 0, floor, worker)
            elif found == INF:
                found = self.select(position, limit, INF, worker)
            if i > start:
                step += (fabs(found - self.out[i - 1]) - step) / min(i - start, MEMORY)
            self.out[i] = found
            floor, limit = found - WINDOW_STEPS * step, nextafter(found + WINDOW_STEPS * step, INF)
            self.team.check(worker)
        return self.team.advance(stop - start, worker)

    cdef double select(self, const double* position, double floor, double limit,
                       int worker) except? -1 nogil:
        """The answer if it lies from `floor` up to `limit`, or else the infinity on its side."""
        if self.shares is not None:
            return self.select_weighted(position, floor, limit, worker)
        cdef Query query = Query(position, position, PLAIN, 0, -1, limit, NULL, 0)
        cdef double found = kernels().select_key(
            &self.tree.nodes, &query, Selection(self.rank, floor, self.keys + worker * self.room, 0)
        )
        self.team.count_distances(LINE * query.work, worker)
        return found

    cdef double select_weighted(self, const double* position, double floor, double limit,
                                int worker) except? -1 nogil:
        cdef WeightedSearch search = WeightedSearch(
            Query(position, position, PLAIN, 0, -1, limit, gather, 0),
            empty_quorum(self.keys + worker * self.room, self.rank, limit), &self.shares[0], floor
        )
        kernels().search(&self.tree.nodes, &search.query, -1)
        self.team.count_distances(LINE * search.query.work, worker)
        if search.quorum.needed <= 0:
            return -INF
        tighten(&search.quorum)
        return search.quorum.limit if search.quorum.limit < limit else INF


cdef int gather(Query* query, index id, double value) except -1 nogil:
    cdef WeightedSearch* search = <WeightedSearch*>query
    if value < search.floor:
        search.quorum.needed -= search.shares[id]
    elif value < query.limit:
        admit(&search.quorum, value, search.shares[id])
    query.limit = search.quorum.limit if search.quorum.needed > 0 else 0
    return 0

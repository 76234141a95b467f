"""Finds nearest clusters in a distance matrix of which only some rows fit in memory."""

from libc.string cimport memcpy

from fastclust._core.clusters.cluster_blocks cimport ClusterBlocks, Group
from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport SIDE, Least, kernels
from fastclust._core.linkage.finder cimport Finder
from fastclust._core.linkage.matrix_finder cimport MatrixFinder
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, index

cdef enum:
    BATCH_MEMBERS = 32  # The rows of about this many members share one pass over all the points.
    MIN_BATCHES = 4  # The cache has room for this many batches, so that evictions are rare.
    GROUP_GRAIN = 4  # A task computes this many tiles, since each has few rows.

LEAST_ROWS = MIN_BATCHES * BATCH_MEMBERS


cdef class RowCacheFinder(MatrixFinder):
    """Computes the row of an unmerged cluster when it is first needed, and may evict it later.

    The rows of merged clusters are never evicted, so a large cluster that is everybody's neighbour
    is never measured twice. Once they leave no room for a batch, the finder is exhausted.
    """

    cdef ClusterBlocks batch
    cdef index capacity, free_count, batch_size
    cdef double** free
    cdef index[BATCH_MEMBERS] batch_positions
    cdef double* tiles
    cdef double* priorities  # Distances from a recent query. The nearest missing rows load first.

    def __init__(self, Clusters clusters, index capacity):
        Finder.__init__(self, clusters)
        self.reserve(capacity)
        self.capacity = self.free_count = capacity
        self.batch_size = max(min(capacity // MIN_BATCHES, BATCH_MEMBERS), 1)
        self.free = <double**>self.arena.indices(capacity)
        for i in range(capacity):
            self.free[i] = self.memory + (capacity - 1 - i) * self.stride
        self.batch = ClusterBlocks(clusters, clusters.source)
        self.tiles = self.arena.doubles(self.team.size * BATCH_MEMBERS * SIDE)
        self.priorities = self.arena.doubles_of(self.stride, 0)

    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil:
        if not self.rows[a]:
            self.load(a, -1)
        MatrixFinder.nearest(self, a, found, worker)
        if not self.rows[found.at]:  # The chain needs this row next, to search from it or merge it.
            memcpy(self.priorities, self.rows[a], self.count * sizeof(double))
            self.load(found.at, a)
        return 0

    cdef int merge(self, index a, index b, double height) except -1 nogil:
        if not self.rows[a]:
            self.load(a, b)
        if not self.rows[b]:
            self.load(b, a)
        self.merge_rows(a, b, height)
        self.release(a)
        self.clusters.merge(self.blocks.slots[a], self.blocks.slots[b], height)
        self.exhausted = self.merged_count + self.batch_size + 2 > self.capacity
        return 0

    cdef void release(self, index a) noexcept nogil:
        self.free[self.free_count] = self.rows[a]
        self.free_count += 1
        self.rows[a] = NULL

    cdef int load(self, index a, index keep) except -1 nogil:
        """Compute row a and the missing rows likeliest to be needed next. Never evict `keep`."""
        cdef index i, count = 0, members = 0
        if self.free_count < self.batch_size:
            for i in range(self.count):
                if self.rows[i] and not self.created_at[i] and i != keep:
                    self.release(i)
        for i in range(self.count):
            if self.rows[i]:
                self.priorities[i] = INF
        cdef Least candidate = Least(a, 0)
        while candidate.value < INF and members < self.batch_size:
            a = self.batch_positions[count] = candidate.at
            self.batch.slots[count] = self.blocks.slots[a]
            self.free_count -= 1
            self.rows[a], self.row_versions[a] = self.free[self.free_count], 0
            self.priorities[a] = INF
            members += self.clusters.population(self.blocks.slots[a])
            count += 1
            candidate = kernels().least(self.priorities, self.floors, self.count)
        self.batch.arrange(count)
        return self.team.each(<Task>RowCacheFinder.compute, self, self.blocks.groups.size(),
                              GROUP_GRAIN)

    cdef int compute(self, index start, index stop, int worker) except -1 nogil:
        cdef double* tile = self.tiles + worker * BATCH_MEMBERS * SIDE
        cdef Group* columns
        cdef index j, r
        for j in range(start, stop):
            columns = &self.blocks.groups[j]
            self.batch.measure(0, self.blocks, j, tile, SIDE, worker)
            for r in range(self.batch.count):
                memcpy(self.rows[self.batch_positions[r]] + columns.first, tile + r * SIDE,
                       columns.count * sizeof(double))
        return 0

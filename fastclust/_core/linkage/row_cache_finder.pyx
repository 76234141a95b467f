"""The proximity matrix when only some of its rows fit in memory."""

from libc.string cimport memcpy

from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport SIDE, Least, kernels
from fastclust._core.clusters.cluster_blocks cimport Group, ClusterBlocks
from fastclust._core.linkage.finder cimport Finder
from fastclust._core.runtime.simd cimport INF, index
from fastclust._core.linkage.matrix_finder cimport MatrixFinder
from fastclust._core.runtime.parallel cimport Task

cdef enum:
    TOGETHER = 32  # members whose rows are computed together, so that all points are read once

LEAST_ROWS = 4 * TOGETHER


cdef class RowCacheFinder(MatrixFinder):
    """Computes the row of an original cluster when it is first needed, and may drop it again.

    The rows of merged clusters always stay, so a large cluster that is everybody's neighbour is
    never measured twice. Once they crowd out the rest, the cache is spent.
    """

    cdef ClusterBlocks batch
    cdef index capacity, free_count, batch_size
    cdef double** free
    cdef index[TOGETHER] wanted
    cdef double* tiles
    cdef double* wishes  # the distances from the cluster last asked about

    def __init__(self, Clusters clusters, index capacity):
        Finder.__init__(self, clusters)
        self.reserve(capacity)
        self.capacity = self.free_count = capacity
        self.batch_size = max(min(capacity // 4, TOGETHER), 1)
        self.free = <double**>self.arena.indices(capacity)
        for i in range(capacity):
            self.free[i] = self.memory + (capacity - 1 - i) * self.stride
        self.batch = ClusterBlocks(clusters, clusters.source)
        self.tiles = self.arena.doubles(self.team.size * TOGETHER * SIDE)
        self.wishes = self.arena.doubles_of(self.stride, 0)

    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil:
        if not self.rows[a]:
            self.load(a, -1)
        MatrixFinder.nearest(self, a, found, worker)
        if not self.rows[found.at]:  # it is the next step of the chain, or else its last
            memcpy(self.wishes, self.rows[a], self.count * sizeof(double))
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
        self.spent = self.young_count + self.batch_size + 2 > self.capacity
        return 0

    cdef void release(self, index a) noexcept nogil:
        self.free[self.free_count] = self.rows[a]
        self.free_count += 1
        self.rows[a] = NULL

    cdef int load(self, index a, index keep) except -1 nogil:
        """Compute row a, with the missing rows that the chain is likeliest to want after it."""
        cdef index i, count = 0, members = 0
        if self.free_count < self.batch_size:
            for i in range(self.count):
                if self.rows[i] and not self.births[i] and i != keep:
                    self.release(i)
        for i in range(self.count):
            if self.rows[i]:
                self.wishes[i] = INF
        cdef Least wish = Least(a, 0)
        while wish.value < INF and members < self.batch_size:
            a = self.wanted[count] = wish.at
            self.batch.slots[count] = self.blocks.slots[a]
            self.free_count -= 1
            self.rows[a], self.stamps[a], self.wishes[a] = self.free[self.free_count], 0, INF
            members += self.clusters.population(self.blocks.slots[a])
            count += 1
            wish = kernels().least(self.wishes, self.floors, self.count)
        self.batch.arrange(count)
        return self.team.each(<Task>RowCacheFinder.compute, self, self.blocks.groups.size(), 4)

    cdef int compute(self, index start, index stop, int worker) except -1 nogil:
        cdef double* tile = self.tiles + worker * TOGETHER * SIDE
        cdef Group* columns
        cdef index j, r
        for j in range(start, stop):
            columns = &self.blocks.groups[j]
            self.batch.measure(0, self.blocks, j, tile, SIDE, worker)
            for r in range(self.batch.count):
                memcpy(self.rows[self.wanted[r]] + columns.first, tile + r * SIDE,
                       columns.count * sizeof(double))
        return 0

"""The proximity matrix of the clusters that are left, kept up by Lance and Williams' formulas."""

from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.linkage.matrix_fill cimport fill_matrix
from fastclust._core.kernels.lance_williams cimport Merge
from fastclust._core.kernels.dispatch cimport PAD, Least, kernels
from fastclust._core.runtime.simd cimport INF, LINE, prefetch, round_up

cdef enum:
    AHEAD = 24  # entries of a column that are fetched early


cpdef index row_length(index count):
    """Doubles in a row: an odd number of cache lines, so that a column spreads over the cache."""
    return round_up(count, PAD) + LINE


cdef class MatrixFinder(Finder):
    """Holds a whole row for each cluster, so that every sweep is contiguous.

    A merge writes one row and no column. A row is brought up to date when it is next used, from
    the rows of the clusters made since; most of those will have merged again by then.
    """

    def __init__(self, Clusters clusters):
        super().__init__(clusters)
        self.reserve(self.count)
        for a in range(self.count):
            self.rows[a] = self.memory + a * self.stride
        fill_matrix(self.blocks, self.memory, self.stride)

    cdef int reserve(self, index rows) except -1:
        self.blocks = ClusterBlocks(self.clusters, self.clusters.source)
        with nogil:
            self.blocks.arrange_all()
        self.stride = row_length(self.count)
        self.memory = self.arena.doubles(rows * self.stride + PAD)  # for `offer` to read on
        self.rows = <double**>self.arena.indices_of(self.count, 0)
        self.floors = self.arena.doubles_of(self.stride, INF)
        self.weights = self.arena.doubles_of(self.stride, 1)
        self.stamps = self.arena.indices_of(self.count, 0)
        self.births = self.arena.indices_of(self.count, 0)
        self.young = self.arena.indices(self.count)
        for a in range(self.count):
            self.floors[a], self.weights[a] = -INF, self.blocks.weights[a]
        return 0

    cdef bint holds(self, index a) noexcept nogil:
        return self.floors[a] < 0

    cdef double* current_row(self, index a) noexcept nogil:
        cdef double* row = self.rows[a]
        cdef double** rows = self.rows
        cdef const index* young = self.young
        cdef index i = self.young_count - 1, stamp = self.stamps[a]
        while i >= 0 and self.births[young[i]] > stamp:
            if i >= AHEAD:
                prefetch(rows[young[i - AHEAD]] + a)
                prefetch(row + young[i - AHEAD])
            row[young[i]] = rows[young[i]][a]
            i -= 1
        row[a], self.stamps[a] = INF, self.merges
        return row

    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil:
        cdef index first = self.lowest - self.lowest % PAD
        found[0] = self.least_in(self.current_row(a), first, a)
        return 0

    cdef Least least_in(self, const double* row, index first, index own) noexcept nogil:
        """The first least entry of a row among the live clusters from `first` on, except `own`."""
        cdef Least found = kernels().least(row + first, self.floors + first, self.count - first)
        found.at += first
        if found.value == INF:  # The kernel cannot tell an infinite distance from a masked entry.
            found.at = first
            while found.at == own or not self.holds(found.at):
                found.at += 1
        return found

    cdef int merge(self, index a, index b, double height) except -1 nogil:
        self.merge_rows(a, b, height)
        self.clusters.record(self.blocks.slots[a], self.blocks.slots[b], height)
        return 0

    cdef void merge_rows(self, index a, index b, double height) noexcept nogil:
        cdef index first = self.lowest - self.lowest % PAD
        kernels().update(self.clusters.rule, Merge(height, self.weights[a], self.weights[b]),
                         self.current_row(a) + first, self.current_row(b) + first,
                         self.weights + first, self.count - first)
        self.forget(a)
        self.forget(b)
        self.floors[a] = INF
        while self.floors[self.lowest] > 0:
            self.lowest += 1
        self.weights[b] += self.weights[a]
        self.merges += 1
        self.births[b] = self.stamps[b] = self.merges
        self.young[self.young_count] = b
        self.young_count += 1

    cdef void forget(self, index a) noexcept nogil:
        """Take a cluster off the list of the young."""
        if not self.births[a]:
            return
        self.young_count -= 1
        cdef index i = self.young_count, moved = self.young[i]
        while moved != a:
            i -= 1
            moved, self.young[i] = self.young[i], moved

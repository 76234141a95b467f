"""Computes the square matrix of distances between clusters."""

cimport cython
from libc.string cimport memcpy, memset

from fastclust._core.clusters.cluster_blocks cimport Group
from fastclust._core.distance.source cimport Source, mirroring_pays
from fastclust._core.kernels.dispatch cimport PAD, SIDE, kernels
from fastclust._core.kernels.lance_williams cimport COMPLETE, aggregated
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport LINE, prefetch, round_up

cdef enum:
    # This many entries of a precomputed row are converted at a time, to stay in cache.
    READ_LENGTH = 1024
    # This many rows are combined with their mirror image at a time, to stay in cache.
    MIRROR_ROWS = 32


@cython.internal
cdef class Filler:
    cdef ClusterBlocks blocks
    cdef Team team
    cdef Arena arena
    cdef double* matrix
    cdef index stride
    cdef double* scratch

    def __init__(self, ClusterBlocks blocks):
        self.blocks, self.team, self.arena = blocks, blocks.clusters.team, Arena()

    cdef int run(self) except -1:
        raise NotImplementedError

    cdef void write(self, const double* tile, index top, index rows, index left,
                    index columns) noexcept nogil:
        """Copy a tile, and its mirror image, into the matrix."""
        for r in range(rows):
            memcpy(self.matrix + (top + r) * self.stride + left, tile + r * SIDE,
                   columns * sizeof(double))
        kernels().mirror(tile, top, rows, left, columns, self.matrix, self.stride)


@cython.internal
cdef class TileFiller(Filler):
    """Computes the matrix in tiles, and mirrors them where that is cheaper than computing both."""

    cdef int run(self) except -1:
        cdef index groups = self.blocks.groups.size()
        cdef Task task = <Task>TileFiller.compute
        if (not self.blocks.singles or mirroring_pays(self.blocks.source)
                or self.blocks.source.is_stored):
            task, self.blocks.upper = <Task>TileFiller.compute_and_mirror, True
            self.scratch = self.arena.doubles(self.team.size * min(self.blocks.count, SIDE) * SIDE)
        self.team.begin("distances", groups * groups)
        with nogil:
            return self.team.each(task, self, groups * groups, 1)

    cdef int compute(self, index pair, index stop, int worker) except -1 nogil:
        cdef index i = pair // self.blocks.groups.size(), j = pair % self.blocks.groups.size()
        cdef double* out = self.matrix + (i * self.stride + j) * SIDE
        self.blocks.measure(i, self.blocks, j, out, self.stride, worker)
        return self.team.advance(1, worker)

    cdef int compute_and_mirror(self, index pair, index stop, int worker) except -1 nogil:
        cdef index i = pair // self.blocks.groups.size(), j = pair % self.blocks.groups.size()
        if i > j:
            return 0
        cdef double* tile = self.scratch + worker * min(self.blocks.count, SIDE) * SIDE
        cdef Group* rows = &self.blocks.groups[i]
        cdef Group* columns = &self.blocks.groups[j]
        self.blocks.measure(i, self.blocks, j, tile, SIDE, worker)
        self.write(tile, rows.first, rows.count, columns.first, columns.count)
        return self.team.advance(1 if i == j else 2, worker)


@cython.internal
cdef class StreamFiller(Filler):
    """Reads a precomputed matrix along its rows, since its columns are slow to reach.

    `stream` aggregates into entry (A, B) the pairs of items i < j with i in A and j in B. Entry (B,
    A) then has the other pairs, and `symmetrise` combines the two.
    """

    cdef Source source
    cdef index* owners  # The position of each item's cluster.
    cdef double* shares
    cdef index* starts  # Where each cluster's members start in `blocks.ids`.
    cdef index scratch_size
    cdef bint largest

    cdef int run(self) except -1:
        cdef index at, count = self.blocks.count
        self.source, self.largest = self.blocks.source, self.blocks.clusters.rule == COMPLETE
        self.scratch_size = max(round_up(self.source.count + PAD, PAD), MIRROR_ROWS * SIDE)
        self.scratch = self.arena.doubles(self.team.size * self.scratch_size)
        self.owners = self.arena.indices(self.scratch_size)
        self.shares = self.arena.doubles(self.scratch_size)
        self.starts = self.arena.indices(count)
        self.team.begin("distances", self.source.count)
        with nogil:
            for group in self.blocks.groups:
                for at in reversed(range(group.start, group.start + group.members.count)):
                    self.starts[self.blocks.owners[at]] = at
                    self.owners[self.blocks.ids[at]] = self.blocks.owners[at]
                    self.shares[self.blocks.ids[at]] = self.blocks.shares[at]
            self.team.each(<Task>StreamFiller.stream, self, count, 1)
            return self.team.each(<Task>StreamFiller.symmetrise, self, count, MIRROR_ROWS)

    cdef int stream(self, index a, index stop, int worker) except -1 nogil:
        cdef double* totals = self.scratch + worker * self.scratch_size
        cdef double* row = self.matrix + a * self.stride
        cdef double[READ_LENGTH + PAD] run
        cdef index items = self.source.count, lowest = items, at, i, j, count
        cdef index members = self.blocks.clusters.population(self.blocks.slots[a])
        memset(totals, 0, (items + PAD) * sizeof(double))
        for at in range(self.starts[a], self.starts[a] + members):
            i = self.blocks.ids[at]
            lowest = min(lowest, i)
            for j from i + 1 <= j < items by READ_LENGTH:
                count = min(items - j, READ_LENGTH)
                self.source.read_run(i, j, count, run)
                memset(run + count, 0, PAD * sizeof(double))
                kernels().fold(self.largest, totals + j, run, 0, self.shares + i, 1, count)
            self.team.advance(1, worker)
        memset(row, 0, self.stride * sizeof(double))
        for j in range(lowest + 1, items):
            at = self.owners[j]
            row[at] = aggregated(self.largest, row[at], totals[j], self.shares[j])
        return 0

    cdef int symmetrise(self, index start, index stop, int worker) except -1 nogil:
        cdef double* tile = self.scratch + worker * self.scratch_size
        cdef index stride = self.stride, left, count, a, b
        cdef const double* matrix = self.matrix
        for left from start <= left < self.blocks.count by SIDE:
            count = min(self.blocks.count - left, SIDE)
            for b in range(left, left + count):
                for a from start <= a < stop by LINE:
                    prefetch(matrix + b * stride + a)
            for a in range(start, stop):
                for b in range(count):
                    tile[(a - start) * SIDE + b] = aggregated(
                        self.largest, matrix[a * stride + left + b],
                        matrix[(left + b) * stride + a], 1,
                    )
                self.blocks.adjust(a, self.blocks, left, count, tile + (a - start) * SIDE)
            self.write(tile, start, stop - start, left, count)
        return 0


cdef int fill_matrix(ClusterBlocks blocks, double* matrix, index stride) except -1:
    """Rows must have room up to a multiple of PAD. The diagonal is left undefined."""
    cdef bint streams = blocks.source.is_stored and not blocks.singles
    cdef Filler filler = StreamFiller(blocks) if streams else TileFiller(blocks)
    filler.matrix, filler.stride = matrix, stride
    return filler.run()

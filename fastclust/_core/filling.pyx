"""Computes the square matrix of distances between the clusters of a layout."""

cimport cython
from libc.string cimport memcpy, memset

from fastclust._core.arena cimport Arena
from fastclust._core.formulas cimport COMPLETE, reduced
from fastclust._core.kernels cimport PAD, SIDE, kernels
from fastclust._core.layout cimport Group
from fastclust._core.precomputed cimport Precomputed
from fastclust._core.primitives cimport LINE, prefetch, round_up
from fastclust._core.source cimport MIRROR_COST
from fastclust._core.team cimport Task, Team

cdef enum:
    RUN = 1024  # entries of a precomputed row that are converted at a time
    BAND = 32  # rows that are added to their mirror image together


@cython.internal
cdef class Filler:
    cdef Layout layout
    cdef Team team
    cdef Arena arena
    cdef double* matrix
    cdef index stride
    cdef double* scratch

    def __init__(self, Layout layout):
        self.layout, self.team, self.arena = layout, layout.clusters.team, Arena()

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
    cdef int run(self) except -1:
        cdef index groups = self.layout.groups.size()
        cdef Task task = <Task>TileFiller.compute
        if (not self.layout.singles or self.layout.source.cost >= MIRROR_COST
                or isinstance(self.layout.source, Precomputed)):
            task, self.layout.upper = <Task>TileFiller.compute_and_mirror, True
            self.scratch = self.arena.doubles(self.team.size * min(self.layout.count, SIDE) * SIDE)
        self.team.begin("distances", groups * groups)
        with nogil:
            return self.team.each(task, self, groups * groups, 1)

    cdef int compute(self, index pair, index stop, int worker) except -1 nogil:
        cdef index i = pair // self.layout.groups.size(), j = pair % self.layout.groups.size()
        cdef double* out = self.matrix + (i * self.stride + j) * SIDE
        self.layout.measure(i, self.layout, j, out, self.stride, worker)
        return self.team.advance(1, worker)

    cdef int compute_and_mirror(self, index pair, index stop, int worker) except -1 nogil:
        cdef index i = pair // self.layout.groups.size(), j = pair % self.layout.groups.size()
        if i > j:
            return 0
        cdef double* tile = self.scratch + worker * min(self.layout.count, SIDE) * SIDE
        cdef Group* rows = &self.layout.groups[i]
        cdef Group* columns = &self.layout.groups[j]
        self.layout.measure(i, self.layout, j, tile, SIDE, worker)
        self.write(tile, rows.first, rows.count, columns.first, columns.count)
        return self.team.advance(1 if i == j else 2, worker)


@cython.internal
cdef class StreamFiller(Filler):
    """Reads a precomputed matrix along its rows, since its columns are slow to reach.

    Entry (A, B) first gets the pairs i < j with i in A and j in B; its mirror image has the rest.
    """

    cdef Precomputed source
    cdef index* owners  # by item
    cdef double* shares
    cdef index* starts  # of each cluster's members in the layout
    cdef index span
    cdef bint largest

    cdef int run(self) except -1:
        cdef index at, count = self.layout.count
        self.source, self.largest = self.layout.source, self.layout.clusters.rule == COMPLETE
        self.span = max(round_up(self.source.count + PAD, PAD), BAND * SIDE)
        self.scratch = self.arena.doubles(self.team.size * self.span)
        self.owners, self.shares = self.arena.indices(self.span), self.arena.doubles(self.span)
        self.starts = self.arena.indices(count)
        self.team.begin("distances", self.source.count)
        with nogil:
            for group in self.layout.groups:
                for at in reversed(range(group.start, group.start + group.members.count)):
                    self.starts[self.layout.owners[at]] = at
                    self.owners[self.layout.ids[at]] = self.layout.owners[at]
                    self.shares[self.layout.ids[at]] = self.layout.shares[at]
            self.team.each(<Task>StreamFiller.stream, self, count, 1)
            return self.team.each(<Task>StreamFiller.symmetrise, self, count, BAND)

    cdef int stream(self, index a, index stop, int worker) except -1 nogil:
        cdef double* totals = self.scratch + worker * self.span
        cdef double* row = self.matrix + a * self.stride
        cdef double[RUN + PAD] run
        cdef index items = self.source.count, lowest = items, at, i, j, count
        cdef index members = self.layout.clusters.population(self.layout.slots[a])
        memset(totals, 0, (items + PAD) * sizeof(double))
        for at in range(self.starts[a], self.starts[a] + members):
            i = self.layout.ids[at]
            lowest = min(lowest, i)
            for j from i + 1 <= j < items by RUN:
                count = min(items - j, RUN)
                self.source.read(i, j, count, run)
                memset(run + count, 0, PAD * sizeof(double))
                kernels().fold(self.largest, totals + j, run, 0, self.shares + i, 1, count)
            self.team.advance(1, worker)
        memset(row, 0, self.stride * sizeof(double))
        for j in range(lowest + 1, items):
            at = self.owners[j]
            row[at] = reduced(self.largest, row[at], totals[j], self.shares[j])
        return 0

    cdef int symmetrise(self, index start, index stop, int worker) except -1 nogil:
        cdef double* tile = self.scratch + worker * self.span
        cdef index stride = self.stride, left, count, a, b
        cdef const double* matrix = self.matrix
        for left from start <= left < self.layout.count by SIDE:
            count = min(self.layout.count - left, SIDE)
            for b in range(left, left + count):
                for a from start <= a < stop by LINE:
                    prefetch(matrix + b * stride + a)
            for a in range(start, stop):
                for b in range(count):
                    tile[(a - start) * SIDE + b] = reduced(
                        self.largest, matrix[a * stride + left + b],
                        matrix[(left + b) * stride + a], 1,
                    )
                self.layout.adjust(a, self.layout, left, count, tile + (a - start) * SIDE)
            self.write(tile, start, stop - start, left, count)
        return 0


cdef int fill_matrix(Layout layout, double* matrix, index stride) except -1:
    """Rows have room up to a multiple of PAD. The diagonal means nothing."""
    cdef bint streams = isinstance(layout.source, Precomputed) and not layout.singles
    cdef Filler filler = StreamFiller(layout) if streams else TileFiller(layout)
    filler.matrix, filler.stride = matrix, stride
    return filler.run()

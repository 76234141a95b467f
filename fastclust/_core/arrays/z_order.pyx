"""Orders points in few columns along a Z-order curve, so that near ones are mostly adjacent."""

cimport cython

from fastclust._core.arrays.float_rows cimport Rows, points_of, value_at
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport index

import numpy as np

cdef enum:
    MOST_BITS = 18  # The counts of this many cells stay in the second-level cache.
    MOST_COLUMN_BITS = 10  # The edges of a column's bins stay in the first-level cache.
    MOST_BINS = 1 << MOST_COLUMN_BITS
    SAMPLE = 4096  # The edges are quantiles of this many rows, so skew and outliers do no harm.
    GRAIN = 1 << 14  # This many points take far longer than claiming them does.
    TOGETHER = 8  # This many binary searches advance together, to hide their latency.


@cython.internal
cdef class Grid:
    cdef Rows rows
    cdef int bits  # Each column is cut into 2^bits bins.
    cdef const double[:, ::1] edges
    cdef int[MOST_BINS] spread  # Each bin's bits, with room for the others between.
    cdef int[::1] cells

    cdef int place(self, index start, index stop, int worker) except -1 nogil:
        """A cell's number interleaves the bits of its bins."""
        cdef Rows rows = self.rows
        cdef double[TOGETHER] values
        cdef index[TOGETHER] bins
        cdef int[TOGETHER] cells
        cdef const double* edges
        cdef index first, i, k, step
        for first from start <= first < stop by TOGETHER:
            for i in range(TOGETHER):
                cells[i] = 0
            for k in range(rows.width):
                edges = &self.edges[k, 0]
                for i in range(TOGETHER):
                    values[i], bins[i] = value_at(&rows, min(first + i, stop - 1), k), 0
                step = 1 << self.bits
                while step > 1:
                    step >>= 1
                    for i in range(TOGETHER):
                        bins[i] += step & -<index>(values[i] >= edges[bins[i] + step])
                for i in range(TOGETHER):
                    cells[i] |= self.spread[bins[i]] << k
            for i in range(min(TOGETHER, stop - first)):
                self.cells[first + i] = cells[i]
        return 0


def z_order(Team team, points):
    """The numbers of the points, by a counting sort of their cells in a grid."""
    cdef Grid grid = Grid()
    grid.rows = points_of(points)
    cdef index count = grid.rows.count, point, cell
    grid.bits = min(min(len(points).bit_length(), MOST_BITS) // grid.rows.width, MOST_COLUMN_BITS)
    sample = np.sort(points[:: count // SAMPLE + 1].T)
    places = np.arange(1 << grid.bits) * sample.shape[1] >> grid.bits
    grid.edges = np.ascontiguousarray(sample[:, places], np.float64)
    for cell in range(1, 1 << grid.bits):
        grid.spread[cell] = grid.spread[cell >> 1] << grid.rows.width | cell & 1
    grid.cells = np.empty(count, np.intc)
    cdef int[::1] starts = np.zeros((1 << grid.bits * grid.rows.width) + 1, np.intc)
    cdef int[::1] order = np.empty(count, np.intc)
    with nogil:
        team.each(<Task>Grid.place, grid, count, GRAIN)
        for point in range(count):
            starts[grid.cells[point] + 1] += 1
        for cell in range(1, starts.shape[0]):
            starts[cell] += starts[cell - 1]
        for point in range(count):
            cell = grid.cells[point]
            order[starts[cell]] = point
            starts[cell] += 1
            if point % GRAIN == 0:
                team.check(0)
    return order.base

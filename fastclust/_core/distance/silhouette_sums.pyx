"""Sums each point's distances to the points of each cell, for the silhouette."""

from fastclust._core.distance.source cimport TALL_TILE_COST, Packing, Source
from fastclust._core.kernels.dispatch cimport PAD, SIDE, Block, kernels
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport LINE, index, round_up
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    TILE_ROWS = 16  # A tile of this height stays in the first-level cache.
    CHUNK_COLUMNS = 64  # The columns in one chunk of a pass over only some of the points.
    # Up to this many points tiles are smaller, since those on the diagonal compute each pair twice.
    FEW_POINTS = 16 * SIDE


cdef class SilhouetteSums:
    """A cell is a set of items, such as a cluster. Item `order[i]` is in cell `cells[i]`.

    The sums are fastest when the items of each cell are consecutive in `order`.
    """

    cdef Team team
    cdef Source source
    cdef Arena arena
    cdef Packing packing
    cdef const index[::1] order, cells
    cdef index* ends  # For each position, the end of its run of equal cells.
    cdef index cell_count, side, tile_rows, first
    cdef double* ones  # Unit weights, with which the `fold` kernel adds up rows.
    cdef double* tiles
    cdef double[:, ::1] sums

    def __init__(self, Team team, Source source, order, cells, index cell_count):
        cdef index count = len(order), i
        cdef bint joined
        require_shape(cells, (count,))
        self.team, self.source, self.arena = team, source, Arena()
        self.order, self.cells, self.cell_count = order, cells, cell_count
        self.side = SIDE if count > FEW_POINTS else SIDE // 2
        self.tile_rows = self.side if source.cost >= TALL_TILE_COST else TILE_ROWS
        self.ones = self.arena.doubles_of(SIDE, 1)
        self.tiles = self.arena.doubles_of(team.size * self.tile_rows * SIDE, 0)
        self.packing, self.ends = Packing(source, count), self.arena.indices(count)
        team.begin("distances", count * <double>count)
        with nogil:
            for i in reversed(range(count)):
                joined = i + 1 < count and self.cells[i + 1] == self.cells[i]
                self.ends[i] = self.ends[i + 1] if joined else i + 1
            self.packing.fill(team, &self.order[0], count)

    def compute(self, index start, index stop):
        """Entry (c, i) of the result sums the distances from position start + i to cell c.

        `start` must be a multiple of PAD. Asking for all positions at once halves the work, since
        each tile then serves both its rows and its columns.
        """
        self.sums, self.first = np.zeros((self.cell_count, round_up(stop - start, PAD))), start
        with nogil:
            if stop - start == self.order.shape[0]:
                self.team.each_pair(<Task>SilhouetteSums.add_both, self,
                                    (stop - 1) // self.side + 1)
            else:
                self.team.each(<Task>SilhouetteSums.add_strip, self, stop - start, CHUNK_COLUMNS)
        return self.sums.base[:, :stop - start]

    cdef int add_both(self, index i, index j, int worker) except -1 nogil:
        cdef index side = self.side
        return self.add(i * side, i * side + side, j * side, side, i != j, worker)

    cdef int add_strip(self, index start, index stop, int worker) except -1 nogil:
        cdef index top
        for top from 0 <= top < self.order.shape[0] by SIDE:
            self.add(top, top + SIDE, self.first + start, stop - start, False, worker)
        return 0

    cdef int add(self, index start, index stop, index left, index width, bint mirror,
                 int worker) except -1 nogil:
        """Add the distances from rows `start` to `stop` to the sums of `width` columns.

        With `mirror`, also add them to the sums of those rows.
        """
        cdef double* tile = self.tiles + worker * self.tile_rows * SIDE
        cdef Block columns = self.packing.cut(left, width), rows
        cdef index top, run, end
        stop = min(stop, self.order.shape[0])
        for top from start <= top < stop by self.tile_rows:
            rows, run = self.packing.cut(top, self.tile_rows), top
            self.source.tile(&rows, &columns, tile, SIDE, self.team, worker)
            while run < top + rows.count:
                end = min(self.ends[run], top + rows.count)
                kernels().fold(False, &self.sums[self.cells[run], left - self.first],
                               tile + (run - top) * SIDE, SIDE, self.ones, end - run, columns.count)
                run = end
            if mirror:
                self.add_along_rows(tile, top, rows.count, left, columns.count)
        return self.team.advance((1 + mirror) * (stop - start) * columns.count, worker)

    cdef void add_along_rows(self, const double* tile, index top, index rows, index left,
                             index columns) noexcept nogil:
        cdef index run = left, end, r, c
        cdef double* sums
        while run < left + columns:
            end, sums = min(self.ends[run], left + columns), &self.sums[self.cells[run], top]
            if end - run >= 2 * LINE:  # The run is long enough to repay a call to the kernel.
                for r in range(rows):
                    sums[r] += kernels().total(tile + r * SIDE + run - left, end - run)
            else:
                for c in range(run - left, end - left):
                    for r in range(rows):
                        sums[r] += tile[r * SIDE + c]
            run = end

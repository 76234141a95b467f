"""Writes the distances of a source into a matrix."""

cimport cython
from libc.string cimport memcpy

from fastclust._core.distance.source cimport TALL_TILE_COST, Packing, Source, mirroring_pays
from fastclust._core.kernels.dispatch cimport PAD, SIDE, Block, kernels
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport index
from fastclust._core.runtime.strided cimport require_shape, row_origin, strided

cdef enum Shape:
    CONDENSED
    SQUARE
    RECTANGLE


@cython.internal
cdef class Writer:
    """Fills the output by bands of rows, so that each thread is first to touch its own pages."""

    cdef Team team
    cdef Source source
    cdef Arena arena
    cdef Packing columns
    cdef Packing bands  # Room for each worker's packed rows.
    cdef index* ids
    cdef Shape shape
    # Whether tiles are copied across the diagonal, and whether only the upper triangle is computed.
    cdef bint mirrored, halved
    cdef index height, width, tile_size
    cdef double* out
    cdef double* tiles

    def __init__(self, Team team, Source source, Shape shape, out):
        cdef index count = source.row_count
        if shape == CONDENSED:
            require_shape(out, (count * (count - 1) // 2,))
        else:
            require_shape(out, (count, source.count))
        self.team, self.source, self.shape = team, source, shape
        self.out = <double*>strided(out).data
        self.arena = Arena()
        self.width = source.count
        self.mirrored = shape == SQUARE and mirroring_pays(source)
        self.halved = shape == CONDENSED or self.mirrored
        self.height = SIDE // 2 if source.cost >= TALL_TILE_COST else PAD
        self.tile_size = min(self.height, count) * SIDE
        self.tiles = self.arena.doubles(team.size * self.tile_size)
        self.columns = Packing(source, self.width)
        self.ids = self.arena.ascending(max(count, source.count))
        if shape == RECTANGLE:
            self.bands = Packing(source, team.size * self.height)
        team.begin("distances", <double>count * self.width / (2 if self.halved else 1))
        with nogil:
            self.columns.fill(team, self.ids, self.width)
            team.each(<Task>Writer.write_band, self, count, self.height)

    cdef Block band(self, index start, index count, int worker) noexcept nogil:
        """The packed rows of a band.

        A rectangle's are packed only now, so they are still in cache.
        """
        if self.shape != RECTANGLE:
            return self.columns.cut(start, count)
        return self.bands.pack_rows(worker * self.height, self.ids + start, count)

    cdef int write_band(self, index start, index stop, int worker) except -1 nogil:
        cdef Block rows = self.band(start, stop - start, worker), columns
        cdef double* tile = self.tiles + worker * self.tile_size
        cdef index left = start if self.halved else 0, first, i
        for first from left <= first < self.width by SIDE:
            columns = self.columns.cut(first, SIDE)
            rows.upper = self.halved and first == start
            self.source.tile(&rows, &columns, tile, SIDE, self.team, worker)
            for i in range(start, stop):
                self.write_row(tile + (i - start) * SIDE, i, first, first + columns.count)
            if self.mirrored:
                kernels().mirror(tile, start, rows.count, first, columns.count, self.out,
                                 self.width)
            self.team.advance(rows.count * columns.count, worker)
        return 0

    cdef void write_row(self, const double* values, index i, index first,
                        index last) noexcept nogil:
        cdef index origin = i * self.width, start = first
        if self.shape == CONDENSED:
            origin, start = row_origin(i, self.width), max(first, i + 1)
        if start < last:
            memcpy(self.out + origin + start, values + start - first,
                   (last - start) * sizeof(double))


def write_condensed(Team team, Source source, out):
    """Write the upper triangle of a square source. `out` is a C-ordered float64 array."""
    Writer(team, source, CONDENSED, out)


def write_square(Team team, Source source, out):
    """Write a square source, which is symmetric."""
    Writer(team, source, SQUARE, out)


def write_rectangle(Team team, Source source, out):
    """Write any source."""
    Writer(team, source, RECTANGLE, out)

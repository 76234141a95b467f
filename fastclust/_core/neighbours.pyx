"""Nearest-neighbour lists, from one pass over all pairs."""

from fastclust._core.kernels cimport SIDE, kernels
from fastclust._core.layout cimport Group
from fastclust._core.primitives cimport INF, LINE
from fastclust._core.team cimport Task


cdef class Neighbours:
    """For each of `count` positions, its `length` nearest others, and a radius.

    Everything that a list leaves out is at least as far as its last value, kept in `limits`.
    Where there are too few others, the last values are infinite.
    """

    def __init__(self, Team team, index count, index length):
        self.team, self.count = team, count
        self.arena = Arena()
        self.lists.length = length
        self.lists.values = self.arena.doubles(LINE + count * length) + LINE  # read from -1
        self.lists.ids = self.arena.doubles(LINE + count * length) + LINE
        self.lists.limits = self.arena.doubles(count + SIDE)

    cdef int clear(self, index start, index stop, int worker) except -1 nogil:
        cdef index i
        for i in range(start * self.lists.length, stop * self.lists.length):
            self.lists.values[i], self.lists.ids[i] = INF, -1
        for i in range(start, stop):
            self.lists.limits[i] = INF
        return 0

    cdef int collect(self, Layout layout) except -1:
        """Fill the lists, whose length is a multiple of LINE, from the live clusters.

        A tile serves its rows and its columns, so tiles that run together must share no group:
        each loop takes every other run of one diagonal. Near diagonals come first, since in
        sorted data they hold the neighbours.
        """
        cdef index groups, offset, parity
        if not self.tiles:
            self.tiles = self.arena.doubles(self.team.size * SIDE * SIDE)
        self.layout = layout
        self.team.begin("neighbours", self.count * (self.count + 1.0) / 2)
        with nogil:
            layout.arrange_all()
            groups = layout.groups.size()
            self.team.each(<Task>Neighbours.clear, self, self.count, SIDE)
            for offset in range(groups):
                for parity in range(2 if 0 < offset < groups - offset else 1):
                    self.offset, self.parity = offset, parity
                    self.team.each(<Task>Neighbours.offer_tiles, self, groups - offset, 1)
        self.layout = None
        return 0

    cdef int offer_tiles(self, index i, index stop, int worker) except -1 nogil:
        if self.offset and i // self.offset % 2 != self.parity:
            return 0
        cdef double* tile = self.tiles + worker * SIDE * SIDE
        cdef Group* rows = &self.layout.groups[i]
        cdef Group* columns = &self.layout.groups[i + self.offset]
        self.layout.measure(i, self.layout, i + self.offset, tile, SIDE, worker)
        kernels().offer(&self.lists, tile, rows.first, rows.count, columns.first, columns.count)
        return self.team.advance(rows.count * columns.count, worker)

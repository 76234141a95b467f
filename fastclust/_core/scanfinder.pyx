"""Finds nearest centroids in many dimensions, where no tree prunes."""

from fastclust._core.centroids cimport Centroids
from fastclust._core.kernels cimport PAD, SIDE, Block, Least, Lists, kernels
from fastclust._core.merging cimport Finder
from fastclust._core.neighbours cimport Neighbours
from fastclust._core.points cimport Euclidean
from fastclust._core.primitives cimport INF, index, round_up
from fastclust._core.source cimport Packing
from fastclust._core.team cimport Task

cdef enum:
    CHUNK_BYTES = 256 << 10  # of packed points: enough to be worth another thread's while


cdef class ScanFinder(Finder):
    """For `merge_closest_first`. Scans lower bounds on all centroids, and measures the least.

    An original point has only to find the nearest other original, which its list mostly holds.
    """

    cdef Euclidean bounds
    cdef Neighbours neighbours
    cdef Packing packing
    cdef Block query
    cdef index* slots  # by column of the packing
    cdef index* columns  # by slot
    cdef bint* merged
    cdef double* row
    cdef double* floors

    def __init__(self, Centroids clusters, Euclidean bounds, Neighbours neighbours):
        super().__init__(clusters)
        self.bounds, self.neighbours = bounds, neighbours
        self.packing, self.query = Packing(bounds, self.count), bounds.reserve(self.arena, 1)
        self.slots = self.arena.indices(self.count + 1)
        self.columns = self.arena.indices(self.count)
        self.merged = <bint*>self.arena.indices_of(self.count, 0)
        self.row = self.arena.doubles_of(self.count + SIDE, INF)
        self.floors = self.arena.doubles(self.count + SIDE)
        with nogil:
            self.pack()

    cdef int pack(self) except -1 nogil:
        cdef index count = self.clusters.list_live(self.slots), column
        for column in range(count + SIDE):
            self.floors[column] = -INF if column < count else INF
        for column in range(count):
            self.columns[self.slots[column]] = column
        return self.packing.fill(self.team, self.slots, count)

    cdef int guess(self, index a, Least* found, int worker) except -1 nogil:
        cdef Lists* lists = &self.neighbours.lists
        cdef index at, b
        found[0] = Least(-1, INF)
        for at in range(a * lists.length, (a + 1) * lists.length):
            b = <index>lists.ids[at]
            if lists.values[at] < found.value and not self.merged[b]:
                self.consider(a, b, found, worker)
        if found.value > lists.limits[a]:
            found[0] = Least(-1, lists.limits[a])
        return 0

    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil:
        if not self.merged[a]:
            self.guess(a, found, worker)
            if found.at >= 0:
                return 0
        cdef index count = self.packing.whole.count, column
        self.query.ids, self.query.count = &a, 1
        self.bounds.pack(&self.query)
        self.team.each(<Task>ScanFinder.scan, self, count,
                       round_up(CHUNK_BYTES // self.bounds.point_bytes + 1, PAD))
        self.row[self.columns[a]] = INF
        found[0] = Least(-1, INF)
        column = kernels().least(self.row, self.floors, count).at
        self.consider(a, self.slots[column], found, worker)
        self.row[column] = INF
        column = kernels().first_below(self.row, 0, count, found.value)
        while column < count:
            if self.floors[column] < 0:
                self.consider(a, self.slots[column], found, worker)
            column = kernels().first_below(self.row, column + 1, count, found.value)
        return 0

    cdef inline int consider(self, index a, index b, Least* found, int worker) except -1 nogil:
        cdef double distance = self.clusters.between(a, b, found.value, worker)
        if distance < found.value:
            found[0] = Least(b, distance)
        return 0

    cdef int scan(self, index start, index stop, int worker) except -1 nogil:
        cdef Block columns = self.packing.cut(start, stop - start)
        self.bounds.tile(&self.query, &columns, self.row + start, 0)
        return 0

    cdef int merge(self, index a, index b, double height) except -1 nogil:
        self.clusters.merge(a, b, height)
        self.merged[a] = self.merged[b] = True
        self.floors[self.columns[a]] = INF
        self.bounds.repack(&self.packing.whole, self.columns[b])
        return 0

    cdef int tidy(self) except -1 nogil:
        if 8 * self.clusters.count < 7 * self.packing.whole.count:
            self.pack()
        return 0

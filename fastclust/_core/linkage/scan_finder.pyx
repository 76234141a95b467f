"""Finds nearest centroids in many dimensions, where no tree prunes."""

from libc.math cimport sqrt

from fastclust._core.clusters.centroids cimport Centroids
from fastclust._core.kernels.dispatch cimport PAD, SIDE, Block, Least, Lists, kernels
from fastclust._core.linkage.finder cimport Finder
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.runtime.simd cimport INF, index, round_up
from fastclust._core.distance.source cimport Packing
from fastclust._core.runtime.parallel cimport Task

cdef enum:
    CHUNK_BYTES = 256 << 10  # of packed points: enough to be worth another thread's while
    MEASURE_COST = 32  # of one cluster, in entries of a scan

cdef double SLACK = 1e-13  # relative
cdef double FAR_DRIFT = 0.01  # on squares: a drift of a tenth of the distance spoils the bounds

cdef struct View:  # by column
    double* squares  # lower bounds, from one place
    double* floors  # infinite for the columns that it leaves out


cdef class ScanFinder(Finder):
    """For `merge_closest_first`. Scans lower bounds on all centroids, and measures the least.

    An original point has only to find the nearest other original, which its list mostly holds.
    A large cluster hardly moves as it grows, so one scan goes on bounding its distances.
    """

    cdef Euclidean points, bounds
    cdef KnnGraph neighbours
    cdef Packing packing
    cdef Block query
    cdef index* slots  # by column of the packing
    cdef index* columns  # by slot
    cdef bint* merged
    cdef View* scanning
    cdef View fresh  # of the original points, from one of them
    cdef View kept  # of all clusters, from the anchor
    cdef double* anchor  # where a merged cluster was when it last scanned
    cdef double* position
    cdef double magnitude  # This bounds every coordinate.
    cdef double credit  # clusters that may yet be measured before a new scan would be cheaper

    def __init__(self, Centroids clusters, Euclidean bounds, KnnGraph neighbours):
        super().__init__(clusters)
        cdef index room = self.count + SIDE
        self.points, self.bounds, self.neighbours = clusters.points, bounds, neighbours
        self.packing, self.query = Packing(bounds, self.count), bounds.reserve(self.arena, 1)
        self.slots, self.columns = self.arena.indices(room), self.arena.indices(room)
        self.merged = <bint*>self.arena.indices_of(self.count, 0)
        self.fresh = View(self.arena.doubles_of(room, INF), self.arena.doubles(room))
        self.kept = View(self.arena.doubles_of(room, INF), self.arena.doubles(room))
        self.anchor = self.arena.doubles_of(bounds.width, 0)
        self.magnitude = self.points.points.magnitude
        self.position = self.arena.doubles(bounds.width)
        with nogil:
            self.pack()

    cdef int pack(self) except -1 nogil:
        cdef index count = self.clusters.list_live(self.slots), column
        for column in range(count + SIDE):
            self.fresh.floors[column] = self.kept.floors[column] = INF
        for column in range(count):
            self.columns[self.slots[column]], self.kept.floors[column] = column, -INF
            self.fresh.floors[column] = INF if self.merged[self.slots[column]] else -INF
        self.credit = 0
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
            if found.at < 0:
                self.scan_from(a, &self.fresh)
                self.search(a, self.fresh, 0, INF, found)
            return 0
        if self.credit > 0:
            self.credit -= self.search(a, self.kept, self.drift(a), self.credit, found)
        if self.credit <= 0:
            self.scan_from(a, &self.kept)
            self.points.locate(a, self.anchor)
            self.search(a, self.kept, 0, INF, found)
            self.credit = self.packing.whole.count / <double>MEASURE_COST
        return 0

    cdef int scan_from(self, index a, View* view) except -1 nogil:
        self.query.ids, self.query.count, self.scanning = &a, 1, view
        self.bounds.pack(&self.query)
        return self.team.each(<Task>ScanFinder.scan, self, self.packing.whole.count,
                              round_up(CHUNK_BYTES // self.bounds.point_bytes + 1, PAD))

    cdef int scan(self, index start, index stop, int worker) except -1 nogil:
        cdef Block columns = self.packing.cut(start, stop - start)
        self.bounds.tile(&self.query, &columns, self.scanning.squares + start, 0, self.team,
                         worker)
        return 0

    cdef double square_to_anchor(self, index a) noexcept nogil:
        self.points.locate(a, self.position)
        return kernels().squares(self.position, self.anchor, NULL, NULL, self.points.width)

    cdef double drift(self, index a) noexcept nogil:
        """A cluster's distance from the anchor, and more than rounding has taken from any."""
        return sqrt(self.square_to_anchor(a)) + SLACK * self.points.width * self.magnitude

    cdef double search(self, index a, View view, double drift, double budget,
                       Least* found) except -1 nogil:
        """The view is from within `drift` of cluster a. Returns the number of clusters measured,
        or gives up with infinity where that would be over the budget.
        """
        cdef index count = self.packing.whole.count, measured = 0, column = -1
        cdef double limit
        view.floors[self.columns[a]] = INF
        cdef Least first = kernels().least(view.squares, view.floors, count)
        found[0] = Least(-1, INF)
        if first.value < INF:
            self.consider(a, self.slots[first.at], found, 0)
        if drift * drift > FAR_DRIFT * found.value:
            budget = 0
        while measured < budget and column < count:
            limit = (sqrt(found.value) + drift) ** 2 if drift else found.value
            column = kernels().first_below(view.squares, column + 1, count, limit)
            if column < count and view.floors[column] < 0 and column != first.at:
                self.consider(a, self.slots[column], found, 0)
                measured += 1
        view.floors[self.columns[a]] = -INF
        return measured if column == count else INF

    cdef inline int consider(self, index a, index b, Least* found, int worker) except -1 nogil:
        cdef double distance = self.clusters.between(a, b, found.value, worker)
        if distance < found.value:
            found[0] = Least(b, distance)
        return 0

    cdef int merge(self, index a, index b, double height) except -1 nogil:
        cdef index gone = self.columns[a], made = self.columns[b]
        self.clusters.merge(a, b, height)
        self.merged[a] = self.merged[b] = True
        self.fresh.floors[gone] = self.fresh.floors[made] = self.kept.floors[gone] = INF
        self.kept.squares[gone], self.kept.squares[made] = INF, self.square_to_anchor(b)
        self.bounds.repack(&self.packing.whole, made)
        return 0

    cdef int tidy(self) except -1 nogil:
        if 8 * self.clusters.count < 7 * self.packing.whole.count:
            self.pack()
        return 0

"""Finds nearest centroids in many dimensions, where no tree prunes."""

from libc.math cimport sqrt

from fastclust._core.clusters.centroids cimport Centroids
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.distance.source cimport Packing
from fastclust._core.kernels.dispatch cimport PAD, SIDE, Block, Least, Lists, kernels
from fastclust._core.linkage.finder cimport Finder
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, index, round_up

cdef enum:
    CHUNK_BYTES = 256 << 10  # A task scans this many bytes of points: enough to be worth a thread.
    MEASURE_COST = 32  # One exact distance costs as much as this many entries of a scan.
    REPACK_SHARE = 8  # The centroids are packed again once more than one in this many is gone.

cdef double SLACK = 1e-13  # A generous bound on the relative rounding error of a coordinate.
# A ratio of squares: a drift of a tenth of the distance spoils a scan.
cdef double FAR_DRIFT = 0.01

cdef struct Scan:  # Both arrays have an entry for each column of the packing.
    double* squares  # Lower bounds on the squared distances from the scan's origin.
    double* floors  # A mask: INF for the columns to leave out, and -INF for the rest.


cdef class ScanFinder(Finder):
    """Scans lower bounds on the distances to all centroids, and measures the most promising.

    It serves only `merge_closest_first`, under which an unmerged point need only find the nearest
    other unmerged point. Its neighbour list usually holds that. A large cluster hardly moves as it
    grows, so by the triangle inequality one scan bounds its distances for many merges.
    """

    cdef Euclidean points, screen
    cdef KnnGraph neighbours
    cdef Packing packing
    cdef Block query
    cdef index* slots  # The cluster in each column of the packing.
    cdef index* columns  # The column of each cluster.
    cdef bint* merged
    cdef Scan* scanning
    cdef Scan unmerged_scan  # From one unmerged point to the others.
    cdef Scan merged_scan  # From the scan's origin to all clusters.
    cdef double* scan_origin  # The origin of the last scan from a merged cluster.
    cdef double* position  # Scratch memory for one centroid's coordinates.
    cdef double magnitude  # This bounds every coordinate.
    cdef double budget  # How many more clusters may be measured before a new scan is cheaper.

    def __init__(self, Centroids clusters, Euclidean screen, KnnGraph neighbours):
        super().__init__(clusters)
        cdef index room = self.count + SIDE
        self.points, self.screen, self.neighbours = clusters.points, screen, neighbours
        self.packing, self.query = Packing(screen, self.count), screen.reserve(self.arena, 1)
        self.slots, self.columns = self.arena.indices(room), self.arena.indices(room)
        self.merged = <bint*>self.arena.indices_of(self.count, 0)
        self.unmerged_scan = Scan(self.arena.doubles_of(room, INF), self.arena.doubles(room))
        self.merged_scan = Scan(self.arena.doubles_of(room, INF), self.arena.doubles(room))
        self.scan_origin = self.arena.doubles_of(screen.width, 0)
        self.magnitude = self.points.points.magnitude
        self.position = self.arena.doubles(screen.width)
        with nogil:
            self.pack()

    cdef int pack(self) except -1 nogil:
        cdef index count = self.clusters.list_live(self.slots), column
        for column in range(count + SIDE):
            self.unmerged_scan.floors[column] = self.merged_scan.floors[column] = INF
        for column in range(count):
            self.columns[self.slots[column]], self.merged_scan.floors[column] = column, -INF
            self.unmerged_scan.floors[column] = INF if self.merged[self.slots[column]] else -INF
        self.budget = 0
        return self.packing.fill(self.team, self.slots, count)

    cdef int try_nearest(self, index a, Least* found, int worker) except -1 nogil:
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
            self.try_nearest(a, found, worker)
            if found.at < 0:
                self.scan_from(a, &self.unmerged_scan)
                self.search(a, self.unmerged_scan, 0, INF, found)
            return 0
        if self.budget > 0:
            self.budget -= self.search(a, self.merged_scan, self.drift(a), self.budget, found)
        if self.budget <= 0:
            self.scan_from(a, &self.merged_scan)
            self.points.locate(a, self.scan_origin)
            self.search(a, self.merged_scan, 0, INF, found)
            self.budget = self.packing.whole.count / <double>MEASURE_COST
        return 0

    cdef int scan_from(self, index a, Scan* scanned) except -1 nogil:
        self.query.ids, self.query.count, self.scanning = &a, 1, scanned
        self.screen.pack(&self.query)
        return self.team.each(<Task>ScanFinder.scan_chunk, self, self.packing.whole.count,
                              round_up(CHUNK_BYTES // self.screen.point_bytes + 1, PAD))

    cdef int scan_chunk(self, index start, index stop, int worker) except -1 nogil:
        cdef Block columns = self.packing.cut(start, stop - start)
        self.screen.tile(&self.query, &columns, self.scanning.squares + start, 0, self.team,
                         worker)
        return 0

    cdef double square_to_scan_origin(self, index a) noexcept nogil:
        self.points.locate(a, self.position)
        return kernels().squares(self.position, self.scan_origin, self.points.width)

    cdef double drift(self, index a) noexcept nogil:
        """A cluster's distance from the scan's origin, plus a bound on any distance's rounding."""
        return sqrt(self.square_to_scan_origin(a)) + SLACK * self.points.width * self.magnitude

    cdef double search(self, index a, Scan scanned, double drift, double budget,
                       Least* found) except -1 nogil:
        """Find the nearest cluster to a, using a scan whose origin is within `drift` of a.

        Returns the number of clusters measured, or INF if it gave up on reaching the budget.
        """
        cdef index count = self.packing.whole.count, measured = 0, column = -1
        cdef double limit
        scanned.floors[self.columns[a]] = INF
        cdef Least first = kernels().least(scanned.squares, scanned.floors, count)
        found[0] = Least(-1, INF)
        if first.value < INF:
            self.consider(a, self.slots[first.at], found, 0)
        if drift * drift > FAR_DRIFT * found.value:
            budget = 0
        while measured < budget and column < count:
            limit = (sqrt(found.value) + drift) ** 2 if drift else found.value
            column = kernels().first_below(scanned.squares, column + 1, count, limit)
            if column < count and scanned.floors[column] == -INF and column != first.at:
                self.consider(a, self.slots[column], found, 0)
                measured += 1
        scanned.floors[self.columns[a]] = -INF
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
        self.unmerged_scan.floors[gone] = self.unmerged_scan.floors[made] = INF
        self.merged_scan.floors[gone] = self.merged_scan.squares[gone] = INF
        self.merged_scan.squares[made] = self.square_to_scan_origin(b)
        self.screen.repack(&self.packing.whole, made)
        return 0

    cdef int finish_merges(self) except -1 nogil:
        if REPACK_SHARE * self.clusters.count < (REPACK_SHARE - 1) * self.packing.whole.count:
            self.pack()
        return 0

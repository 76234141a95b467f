"""Questions about an input array that one pass answers: its extent, and whether it is symmetric.

Arrays may have any strides, and any type that `Observations` reads.
"""

cimport cython
from libc.math cimport fabs

from fastclust._core.arrays.observations cimport item_type
from fastclust._core.kernels.dispatch cimport FLOAT64, Extent, ItemType, kernels
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, SAFE_HIGH, SAFE_LOW, index
from fastclust._core.runtime.strided cimport Strided, strided

SAFE_RANGE = SAFE_LOW, SAFE_HIGH

cdef enum:
    RUN = 2048  # This many converted values stay in the first-level cache.
    RUNS_PER_CHUNK = 64  # Scanning this many takes far longer than claiming a chunk.
    PATCH = 64  # A square of this side is compared with its mirror image, within the cache.


cdef inline Extent joined(Extent a, Extent b) noexcept nogil:
    return Extent(min(a.low, b.low), max(a.high, b.high), min(a.tiny, b.tiny),
                  a.finite and b.finite)


@cython.internal
cdef class Scan:
    cdef Strided view
    cdef ItemType type
    cdef Arena arena

    def __init__(self, array):
        self.view, self.type, self.arena = strided(array), item_type(array), Arena()

    cdef inline const double* read(self, index row, index column, index count,
                                   double* buffer) noexcept nogil:
        """Part of a row as float64: in place if possible, and otherwise in the buffer."""
        cdef const char* at = self.view.data + row * self.view.row_stride + column * self.view.step
        if self.type == FLOAT64 and self.view.step == sizeof(double):
            return <const double*>at
        kernels().convert(self.type, at, self.view.step, count, NULL, -INF, INF, buffer)
        return buffer


@cython.internal
cdef class ExtentScan(Scan):
    cdef index runs_per_row
    cdef bint skips_infinity
    cdef Extent* extents  # One for each worker.

    cdef int measure(self, index start, index stop, int worker) except -1 nogil:
        cdef double[RUN] buffer
        cdef const double* values
        cdef index run, first, count, k
        for run in range(start, stop):
            first = run % self.runs_per_row * RUN
            count = min(self.view.width - first, RUN)
            values = self.read(run // self.runs_per_row, first, count, buffer)
            if self.skips_infinity:
                for k in range(count):
                    buffer[k] = 0 if values[k] == INF else values[k]
                values = buffer
            self.extents[worker] = joined(self.extents[worker], kernels().extent(values, count))
        return 0


@cython.internal
cdef class SymmetryScan(Scan):
    cdef double relative, absolute
    cdef index* faults  # For each band of PATCH rows, the flat position of a fault, or -1.

    cdef int compare(self, index start, index stop, int worker) except -1 nogil:
        cdef double[PATCH + 1][PATCH] buffers
        cdef const double* mirrors[PATCH]
        cdef const double* row
        cdef index first, count, i, j
        cdef double a, b
        for first from start <= first < self.view.width by PATCH:
            count = min(self.view.width - first, PATCH)
            for j in range(count):
                mirrors[j] = self.read(first + j, start, stop - start, buffers[j])
            for i in range(start, stop):
                row = self.read(i, first, count, buffers[PATCH])
                for j in range(count):
                    a, b = row[j], mirrors[j][i - start]
                    if a != b and not fabs(a - b) <= self.absolute + self.relative * min(a, b):
                        self.faults[start // PATCH] = i * self.view.width + first + j
                        return 0
        return 0


def extent(Team team, array, bint skips_infinity=False):
    """The least value, the greatest, the least magnitude above zero, and whether all are finite.

    With `skips_infinity`, positive infinity counts as zero.
    """
    cdef ExtentScan scan = ExtentScan(array)
    cdef Strided* view = &scan.view
    cdef Extent total = Extent(INF, -INF, INF, True)
    if view.row_stride == view.width * view.step:  # The rows join up into one long row.
        view.height, view.width = 1, view.height * view.width
    scan.runs_per_row, scan.skips_infinity = (view.width + RUN - 1) // RUN, skips_infinity
    scan.extents = <Extent*>scan.arena.take(team.size * sizeof(Extent))
    with nogil:
        for worker in range(team.size):
            scan.extents[worker] = total
        team.each(<Task>ExtentScan.measure, scan, view.height * scan.runs_per_row, RUNS_PER_CHUNK)
        for worker in range(team.size):
            total = joined(total, scan.extents[worker])
    return total.low, total.high, total.tiny, total.finite


def find_asymmetry(Team team, matrix, double relative, double absolute):
    """The row and column of an entry that is too far from its mirror image, or None."""
    cdef SymmetryScan scan = SymmetryScan(matrix)
    cdef index count = scan.view.height, bands = (count + PATCH - 1) // PATCH
    if count != scan.view.width:
        raise ValueError("the matrix must be square")
    scan.relative, scan.absolute = relative, absolute
    scan.faults = scan.arena.indices_of(bands, -1)
    with nogil:
        team.each(<Task>SymmetryScan.compare, scan, count, PATCH)
    for band in range(bands):
        if scan.faults[band] >= 0:
            return scan.faults[band] // count, scan.faults[band] % count

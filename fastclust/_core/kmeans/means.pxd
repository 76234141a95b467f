from fastclust._core.runtime.arena cimport Arena
from fastclust._core.arrays.float_rows cimport Rows
from fastclust._core.kernels.dispatch cimport Scatter, Total
from fastclust._core.runtime.simd cimport index
from fastclust._core.runtime.parallel cimport Team

cdef enum:
    CHUNK = 4096  # points

cdef struct Move:
    int point
    int source  # -1 if it had no cluster
    int target


cdef class Means:
    cdef Team team
    cdef Arena arena
    cdef object points
    cdef Rows rows
    cdef const double[::1] weights
    cdef int[::1] labels
    cdef double[:, ::1] centres
    cdef const double[:, ::1] shifts
    cdef Scatter scatter
    cdef index count, chunks
    cdef Move* moves  # each chunk's start at its first point's place
    cdef index* move_counts
    cdef double[::1] measured

    cdef void clear(self, index cluster) noexcept nogil
    cdef int sum_afresh(self) except -1 nogil
    cdef int apply_moves(self) except -1 nogil
    cdef int apply_moves_to(self, index first, index last, int worker) except -1 nogil
    cdef bint recentre(self, index cluster) noexcept nogil
    cdef int measure(self) except -1 nogil
    cdef int measure_some(self, index start, index stop, int worker) except -1 nogil

    cdef inline Total* total(self, index cluster) noexcept nogil:
        return <Total*>(self.scatter.totals + cluster * self.scatter.stride)

    cdef inline double weight(self, index point) noexcept nogil:
        return 1 if self.weights is None else self.weights[point]

from fastclust._core.arrays.float_rows cimport Rows
from fastclust._core.kernels.dispatch cimport SIDE, Scatter, Total, Visit
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport index, round_up

cdef enum:
    # Points are handled in chunks. Their size follows from the input, so threads change no sum.
    CHUNK = 4096  # This is the most points in one.
    LEAST_CHUNKS = 16  # With this many, threads finish at nearly the same time.
    LEAST_CHUNK_VALUES = 8192  # A chunk of fewer values would hardly be worth claiming.

cdef struct Move:
    int point
    int source  # The cluster that the point leaves, or -1 if it had none.
    int target


cdef inline index chunk_for(const Rows* rows) noexcept nogil:
    cdef index size = max(rows.count // LEAST_CHUNKS, LEAST_CHUNK_VALUES // max(rows.width, 1), 1)
    return min(round_up(size, SIDE), CHUNK)


cdef class Means:
    cdef Team team
    cdef Arena arena
    cdef object points
    cdef Rows rows
    cdef const double[::1] weights
    cdef int[::1] labels
    cdef double[:, ::1] centres
    cdef const double[:, ::1] shifts
    cdef double radius  # The length at which `recentre` keeps the centres, or 0 for any length.
    cdef Scatter scatter
    cdef index count, chunk, chunks
    cdef index row_grain  # This many rows can be read between two checks for Ctrl-C.
    cdef Move* moves  # Each chunk's moves start at the index of its first point.
    cdef index* move_counts
    cdef double[::1] measured

    cdef void clear(self, index cluster) noexcept nogil
    cdef int recompute_sums(self) except -1 nogil
    cdef int apply_moves(self) except -1 nogil
    cdef int apply_moves_to(self, index first, index last, int worker) except -1 nogil
    cdef int add_rows(self, const Visit* visits, index count, int sign, int worker) except -1 nogil
    cdef double stretch(self, index cluster) noexcept nogil
    cdef bint recentre(self, index cluster) noexcept nogil
    cdef int measure(self) except -1 nogil
    cdef int measure_some(self, index start, index stop, int worker) except -1 nogil

    cdef inline Total* total(self, index cluster) noexcept nogil:
        return <Total*>(self.scatter.totals + cluster * self.scatter.stride)

    cdef inline double weight(self, index point) noexcept nogil:
        return 1 if self.weights is None else self.weights[point]

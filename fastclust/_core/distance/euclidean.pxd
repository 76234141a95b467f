from fastclust._core.arrays.observations cimport Observations, peek_row
from fastclust._core.distance.offsets cimport Offsets
from fastclust._core.distance.points cimport Points
from fastclust._core.kernels.dispatch cimport SLAB, Block
from fastclust._core.runtime.simd cimport clamped, index


cdef class Euclidean(Points):
    cdef object centre_array  # This owns the memory behind `centre`.
    cdef const double* centre  # If not NULL, points are packed relative to it.
    cdef Offsets offsets  # If not None, each point is its row plus its offset.

    # A packed point is (x - centre) * scale, and its norm is |x - centre|^2 * shrink - floor.
    cdef double scale, shrink, floor

    # If the points are a rounded image of others, a square under rounding * (|x|^2 + |y|^2) has
    # lost too many digits, and `pair_of_originals` computes it again. Otherwise this is zero.
    cdef double rounding

    cdef int set_centre(self, centre) except -1
    cdef int mark_rounded(self) except -1
    cdef double pair_of_originals(self, index row, index column) noexcept nogil
    cdef void repack(self, Block* block, index i) noexcept nogil

    cdef inline const double* offset_of(self, index i) noexcept nogil:
        if self.offsets is None:
            return NULL
        return self.offsets.of(i)

    cdef inline void locate(self, index i, double* point) noexcept nogil:
        """Write the coordinates of point i."""
        cdef const double* row = peek_row(&self.points.reader, i, 0, self.width, point)
        cdef const double* offset = self.offset_of(i)
        cdef double limit = self.points.reader.magnitude
        for k in range(self.width):
            point[k] = clamped(row[k], -limit, limit) + (offset[k] if offset else 0)


cdef Euclidean with_offsets(Observations points)


cdef inline double roundings(index width) noexcept nogil:
    """The product form's error is at most this many unit roundoffs of |x|^2 + |y|^2."""
    return min(width, SLAB) + width / 4.0 + 8

from fastclust._core.arrays.observations cimport Observations, read_row
from fastclust._core.distance.points cimport Points
from fastclust._core.kernels.dispatch cimport Block
from fastclust._core.runtime.simd cimport index


cdef class Euclidean(Points):
    cdef object centre_array, offset_array  # These own the memory behind the next two.
    cdef const double* centre  # If not NULL, points are packed relative to it.
    cdef double* offsets  # If not NULL, each point is its row plus its row of this.

    # A packed point is (x - centre) * scale, and its norm is |x - centre|^2 * shrink - floor.
    cdef double scale, shrink, floor

    # If the points are a rounded image of others, a square under rounding * (|x|^2 + |y|^2) has
    # lost too many digits, and `pair_of_originals` computes it again. Otherwise this is zero.
    cdef double rounding

    cdef int set_centre(self, centre) except -1
    cdef int mark_rounded(self) except -1
    cdef double pair_of_originals(self, index row, index column) noexcept nogil
    cdef void repack(self, Block* block, index i) noexcept nogil

    cdef inline void locate(self, index i, double* point) noexcept nogil:
        """Write the coordinates of point i."""
        read_row(&self.points.reader, i, 0, self.width, point)
        for k in range(self.width if self.offsets else 0):
            point[k] += self.offsets[i * self.width + k]


cdef Euclidean with_offsets(Observations points, offsets)

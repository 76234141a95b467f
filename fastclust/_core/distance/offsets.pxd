cimport cython
from libcpp.atomic cimport atomic

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.simd cimport index


@cython.final
cdef class Offsets:
    cdef Arena arena
    cdef index width
    cdef double* values
    cdef index* places  # If not NULL, point i has row places[i] of the values, and not row i.
    cdef atomic[index] used

    cdef inline double* of(self, index i) noexcept nogil:
        return self.values + (self.places[i] if self.places else i) * self.width

    cdef inline bint is_zero(self, index i) noexcept nogil:
        return self.places != NULL and self.places[i] == 0

    cdef double* claim(self, index a, index b) noexcept nogil

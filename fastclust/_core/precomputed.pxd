from fastclust._core.primitives cimport index
from fastclust._core.source cimport Source


cdef class Precomputed(Source):
    cdef readonly object array
    cdef const char* data
    cdef index row_stride, step  # in bytes; a condensed matrix has no row stride
    cdef bint condensed, single, squared
    cdef double scale

    cdef const char* row(self, index i) noexcept nogil
    cdef double entry(self, index i, index j) noexcept nogil
    cdef void read(self, index i, index start, index count, double* out) noexcept nogil

from libcpp.vector cimport vector

from fastclust._core.kernels cimport Block, Metric
from fastclust._core.primitives cimport index
from fastclust._core.source cimport Source


cdef class Points(Source):
    cdef readonly object array
    cdef readonly index width
    cdef const double* rows
    cdef vector[double] weights
    cdef Metric metric

    cdef double pair(self, index i, index j) noexcept nogil


cdef class Euclidean(Points):
    cdef readonly double extent
    cdef const double[::1] centre
    cdef double* offsets  # added to the rows, if not NULL
    cdef double scale, shrink, floor
    cdef double rounding  # a square under rounding * (|x|^2 + |y|^2) needs `unrounded`

    cdef double square(self, index i, index j) noexcept nogil
    cdef double unrounded(self, index i, index j) noexcept nogil
    cdef void locate(self, index i, double* point) noexcept nogil
    cdef void repack(self, Block* block, index i) noexcept nogil
    cpdef Euclidean with_offsets(self, double[:, ::1] offsets)
    cpdef Euclidean lower_bounds(self)
    cdef (double, double) blurred(self, double error) noexcept nogil

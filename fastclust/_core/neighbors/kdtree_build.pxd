from libcpp.vector cimport vector

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.runtime.simd cimport index
from fastclust._core.runtime.parallel cimport Team

cdef struct Span:
    index start, stop  # in `order`
    index node  # that divides it further, or -1 for a leaf


cdef class Splitter:
    cdef Team team
    cdef Arena arena
    cdef Euclidean points
    cdef index leaf_size, level_start, depth
    cdef index* order
    cdef vector[Span] spans  # by link
    cdef vector[index] parents  # by node

    cdef int split(self, index count) except -1 nogil
    cdef int split_nodes(self, index start, index stop, int worker) except -1 nogil
    cdef index halve(self, Span span) noexcept nogil

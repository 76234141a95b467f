from libcpp.vector cimport vector

from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport index

cdef struct Span:
    index start, stop  # A range of `Splitter.order`.
    index node  # The node that divides the range further, or -1 for a leaf.


cdef class Splitter:
    cdef Team team
    cdef Arena arena
    cdef Euclidean points
    cdef const double* scales  # How much a gap in each column counts. The tree sets this.
    cdef index leaf_size, level_start, depth
    cdef index* order  # The points, permuted so that those under each child are consecutive.
    cdef vector[Span] spans  # The points under each link.
    cdef vector[index] parents  # The link that leads to each node.

    cdef int split(self, index count) except -1 nogil
    cdef int split_nodes(self, index start, index stop, int worker) except -1 nogil
    cdef index halve(self, Span span) noexcept nogil

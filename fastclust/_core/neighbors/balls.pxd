from fastclust._core.clusters.cluster_blocks cimport ClusterBlocks
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.simd cimport index


cdef class Balls:
    cdef ClusterBlocks blocks
    cdef Euclidean points
    cdef Arena arena
    cdef double* centres  # BALLS centres for each group.
    cdef double* radii  # An empty ball has a radius of minus infinity.
    cdef double* lightest  # The least weight in each group.
    cdef double* scratch

    cdef int enclose(self, index group, index stop, int worker) except -1 nogil
    cdef bint apart(self, index i, index j, double limit) noexcept nogil

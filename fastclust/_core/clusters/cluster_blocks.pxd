from libcpp.vector cimport vector

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport Block
from fastclust._core.runtime.simd cimport index
from fastclust._core.distance.source cimport Source

cdef struct Group:
    index first, count  # positions of its clusters
    index start  # of their members
    Block members


cdef class ClusterBlocks:
    cdef Clusters clusters
    cdef Source source
    cdef Arena arena
    cdef index count
    cdef vector[Group] groups
    cdef Block packed
    cdef bint singles, weighted
    cdef bint upper  # of a group against itself, only the upper triangle is wanted
    cdef double* scratch

    # By position
    cdef index* slots
    cdef double* weights
    cdef double* traits
    cdef double* components

    # By member
    cdef index* ids
    cdef index* owners  # positions
    cdef double* shares

    cdef int arrange_all(self) except -1 nogil
    cdef int arrange(self, index count) except -1 nogil
    cdef int pack_groups(self, index start, index stop, int worker) except -1 nogil
    cdef int measure(self, index i, ClusterBlocks other, index j, double* out, index stride,
                     int worker) except -1 nogil
    cdef void adjust(self, index position, ClusterBlocks other, index first, index count,
                     double* row) noexcept nogil

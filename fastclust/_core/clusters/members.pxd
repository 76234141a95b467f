from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport Block
from fastclust._core.runtime.simd cimport index

cdef struct Workspace:  # One worker's scratch memory.
    Block rows, columns
    double* tile
    double effort


cdef class Members(Clusters):
    cdef index* following  # The next member after each item. A cluster is a circular linked list.
    cdef index* populations
    cdef double* shares  # Each item's weight in a mean over its cluster.
    cdef Workspace** workspaces

    cdef void walk(self, index start, index count, index* ids, double* shares) noexcept nogil

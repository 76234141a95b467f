from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport Block
from fastclust._core.runtime.simd cimport index

cdef struct Workspace:  # one worker's scratch memory
    Block rows, columns
    double* tile
    double effort


cdef class Members(Clusters):
    cdef index* following  # each cluster is a ring of its members
    cdef index* populations
    cdef double* shares
    cdef Workspace** workspaces

    cdef void walk(self, index start, index count, index* ids, double* shares) noexcept nogil

from fastclust._core.clusters cimport Clusters
from fastclust._core.kernels cimport Block
from fastclust._core.primitives cimport index

cdef struct Desk:  # one worker's scratch memory
    Block rows, columns
    double* tile
    double effort


cdef class Members(Clusters):
    cdef index* following  # each cluster is a ring of its members
    cdef index* populations
    cdef double* shares
    cdef Desk** desks

    cdef void walk(self, index start, index count, index* ids, double* shares) noexcept nogil

from fastclust._core.clusters.cluster_blocks cimport ClusterBlocks
from fastclust._core.kernels.dispatch cimport Least
from fastclust._core.linkage.finder cimport Finder
from fastclust._core.runtime.simd cimport index


cdef class MatrixFinder(Finder):
    cdef ClusterBlocks blocks
    cdef index stride
    cdef double* memory
    cdef double** rows
    cdef double* floors  # minus infinity for a live cluster, plus infinity for the rest
    cdef double* weights
    cdef index lowest  # of the live positions; sweeps skip what lies before it
    cdef index merges
    cdef index* stamps  # the number of merges that each row reflects
    cdef index* births  # the merge that made each cluster, or 0
    cdef index* young  # the live clusters that merges made, oldest first
    cdef index young_count

    cdef int reserve(self, index rows) except -1
    cdef double* current_row(self, index a) noexcept nogil
    cdef Least least_in(self, const double* row, index first, index own) noexcept nogil
    cdef void merge_rows(self, index a, index b, double height) noexcept nogil
    cdef void forget(self, index a) noexcept nogil

from libc.stdint cimport uint64_t

from fastclust._core.arrays.float_rows cimport Rows
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.kernels.dispatch cimport Panels, NearestTwo
from fastclust._core.runtime.simd cimport index
from fastclust._core.runtime.parallel cimport Team


cdef class Centres:
    cdef Arena arena
    cdef Panels panels
    cdef index groups, stride
    cdef uint64_t all_groups
    cdef double* scratch

    cdef void put(self, index lane, index id, const Rows* rows, index row) noexcept nogil
    cdef double* measure(self, const Rows* rows, const int* ids, index count, uint64_t groups,
                         int worker) noexcept nogil
    cdef void judge(self, const Rows* rows, const int* ids, index count, uint64_t groups,
                    NearestTwo* nearest, int worker) noexcept nogil

cimport cython
from libc.stdint cimport uint64_t

from fastclust._core.arrays.float_rows cimport Rows
from fastclust._core.kernels.dispatch cimport BATCH, NearestTwo, CentrePanels
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Team, grain_for
from fastclust._core.runtime.simd cimport index


@cython.final
cdef class Centres:
    cdef Arena arena
    cdef CentrePanels panels
    cdef index groups, stride
    cdef uint64_t all_groups
    cdef double* scratch
    cdef double* converted  # For rows of bytes, each worker's batch in float64.

    cdef void put(self, index lane, index id, const Rows* rows, index row) noexcept nogil
    cdef const char* as_floats(self, const Rows* rows, index row, index place,
                               int worker) noexcept nogil
    cdef void point_to(self, const Rows* rows, const int* ids, index count, const char** pointers,
                       int worker) noexcept nogil
    cdef double* measure(self, const Rows* rows, const int* ids, index count, uint64_t groups,
                         int worker) noexcept nogil
    cdef void find_nearest_two(self, const Rows* rows, const int* ids, index count, uint64_t groups,
                               NearestTwo* nearest, int worker) noexcept nogil

    cdef inline double* squares(self, int worker) noexcept nogil:
        """The squares of the worker's last batch, `stride` to a row."""
        return self.scratch + worker * BATCH * self.stride

    cdef inline index group_size(self) noexcept nogil:
        return self.panels.per_group * self.panels.lanes

    cdef inline index rows_per_check(self, index most) noexcept nogil:
        """How many rows to compare with the centres between checks for Ctrl-C: whole batches."""
        cdef double column_cost = 0.05  # The nanoseconds for one column of one centre.
        return grain_for(self.stride * self.panels.width * column_cost + 1, BATCH, most)

from libc.stdint cimport uint64_t

from fastclust._core.arena cimport Arena
from fastclust._core.kernels cimport Panels, Verdicts
from fastclust._core.primitives cimport index, prefetch
from fastclust._core.team cimport Team

# A C-ordered float32 or float64 table, read in place.
cdef struct Rows:
    const char* data
    index count, width, stride
    bint single

cdef Rows rows_of(array) except *


cdef inline const char* row_at(const Rows* rows, index i) noexcept nogil:
    return rows.data + i * rows.stride


cdef inline void fetch_row(const Rows* rows, index i) noexcept nogil:
    """The start of a row; the processor foresees the rest of a long one."""
    cdef index at
    for at in range(0, min(rows.stride, 512), 64):
        prefetch(row_at(rows, i) + at)


cdef inline double value_at(const Rows* rows, index i, index k) noexcept nogil:
    return (<float*>row_at(rows, i))[k] if rows.single else (<double*>row_at(rows, i))[k]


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
                    Verdicts* verdicts, int worker) noexcept nogil

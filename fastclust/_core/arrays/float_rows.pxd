# A C-ordered float32 or float64 table, for the algorithms that compute in the table's own type.

from fastclust._core.runtime.simd cimport index, prefetch
from fastclust._core.runtime.strided cimport Strided, strided

cdef enum:
    LINE_BYTES = 64
    PREFETCH_BYTES = 512  # After this much of a row, the processor foresees the rest.

cdef struct Rows:
    const char* data
    index count, width, stride
    bint is_float32


cdef inline Rows rows_of(array) except *:
    """Describe a table's memory. The caller must keep the array alive."""
    if array.ndim != 2 or array.dtype.char not in "fd" or not array.flags.c_contiguous:
        raise ValueError("the core needs a C-ordered table of float32 or float64")
    cdef Strided view = strided(array)
    return Rows(view.data, view.height, view.width, view.width * view.itemsize,
                view.itemsize == sizeof(float))


cdef inline const char* row_at(const Rows* rows, index i) noexcept nogil:
    return rows.data + i * rows.stride


cdef inline void fetch_row(const Rows* rows, index i) noexcept nogil:
    cdef index at
    for at from 0 <= at < min(rows.stride, PREFETCH_BYTES) by LINE_BYTES:
        prefetch(row_at(rows, i) + at)


cdef inline double value_at(const Rows* rows, index i, index k) noexcept nogil:
    return (<float*>row_at(rows, i))[k] if rows.is_float32 else (<double*>row_at(rows, i))[k]

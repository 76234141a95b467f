# A C-ordered table, for the algorithms that compute in its own type: float32 or float64. k-means
# also reads unsigned bytes in place, and computes on those in float64.

from libc.stdint cimport uint8_t

from fastclust._core.runtime.simd cimport index, prefetch
from fastclust._core.runtime.strided cimport Strided, strided

cdef enum:
    WHOLE_ROW_BYTES = 4096  # A row that is read only once is fetched this far before it is needed.
    LINE_BYTES = 64
    PREFETCH_BYTES = 512  # After this much of a row, the processor foresees the rest.

cdef struct Rows:
    const char* data
    index count, width, stride
    bint is_float32, is_bytes


cdef inline Rows points_of(array) except *:
    """Describe a table's memory. The caller must keep the array alive."""
    if array.ndim != 2 or array.dtype.char not in "fdB" or not array.flags.c_contiguous:
        raise ValueError("the core needs a C-ordered table of float32, float64 or uint8")
    cdef Strided view = strided(array)
    return Rows(view.data, view.height, view.width, view.width * view.itemsize,
                view.itemsize == sizeof(float), view.itemsize == sizeof(uint8_t))


cdef inline Rows rows_of(array) except *:
    """Describe a table that must hold floats."""
    cdef Rows rows = points_of(array)
    if rows.is_bytes:
        raise ValueError("the core needs a table of float32 or float64")
    return rows


cdef inline const char* row_at(const Rows* rows, index i) noexcept nogil:
    return rows.data + i * rows.stride


cdef inline void fetch_bytes(const Rows* rows, index i, index most) noexcept nogil:
    cdef index at
    for at from 0 <= at < min(rows.stride, most) by LINE_BYTES:
        prefetch(row_at(rows, i) + at)


cdef inline void fetch_row(const Rows* rows, index i) noexcept nogil:
    fetch_bytes(rows, i, PREFETCH_BYTES)


cdef inline double value_at(const Rows* rows, index i, index k) noexcept nogil:
    if rows.is_bytes:
        return (<uint8_t*>row_at(rows, i))[k]
    return (<float*>row_at(rows, i))[k] if rows.is_float32 else (<double*>row_at(rows, i))[k]

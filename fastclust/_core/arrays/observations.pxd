cimport cython

from fastclust._core.kernels.conversion cimport scaled
from fastclust._core.kernels.dispatch cimport (
    FLOAT32, FLOAT64, ItemType, RawPoint, RowScaling, kernels,
)
from fastclust._core.runtime.simd cimport INF, clamped, index

cdef enum:
    SHORT_ROW = 16  # Up to this many float64 values are copied faster than a kernel is called.

# All that a loop needs to read rows. A local copy lets the compiler keep it in registers.
cdef struct Reader:
    const char* data
    ItemType type
    index stride, itemsize  # Both are in bytes.
    const index* order  # If not NULL, row i is row order[i] of the array.
    const RowScaling* scalings  # If not NULL, there is one for each row of the array.
    double magnitude  # Whatever is read is clamped to plus or minus this.

cdef ItemType item_type(array) except *


@cython.final
cdef class Observations:
    cdef readonly object array
    cdef readonly index count, width
    cdef readonly Observations originals
    cdef object order, scalings  # These own the memory that the reader points to.
    cdef Reader reader

    cdef Observations copy(self)
    cpdef Observations take(self, ids)
    cdef Observations with_scalings(self, scalings)


cdef inline double number_at(ItemType type, const char* at) noexcept nogil:
    cdef double value
    if type == FLOAT64:
        return (<const double*>at)[0]
    if type == FLOAT32:
        return (<const float*>at)[0]
    kernels().convert(type, at, 0, 1, NULL, -INF, INF, &value)
    return value


cdef inline index array_row(const Reader* reader, index i) noexcept nogil:
    return reader.order[i] if reader.order else i


cdef inline const char* row_address(const Reader* reader, index i) noexcept nogil:
    return reader.data + array_row(reader, i) * reader.stride


cdef inline bint needs_conversion(const Reader* reader) noexcept nogil:
    return reader.type != FLOAT64 or reader.scalings != NULL


cdef inline void read_row(const Reader* reader, index i, index first, index count,
                          double* out) noexcept nogil:
    """Write `count` coordinates of row i, from column `first` on."""
    cdef const char* row = row_address(reader, i) + first * reader.itemsize
    cdef double limit = reader.magnitude
    cdef index k
    if count > SHORT_ROW or needs_conversion(reader):
        kernels().convert(reader.type, row, reader.itemsize, count,
                          reader.scalings + array_row(reader, i) if reader.scalings else NULL,
                          -limit, limit, out)
    else:
        for k in range(count):
            out[k] = clamped((<const double*>row)[k], -limit, limit)


cdef inline const double* peek_row(const Reader* reader, index i, index first, index count,
                                   double* buffer) noexcept nogil:
    """Like `read_row`, but a float64 row is left in place, so the caller must survive any value."""
    if needs_conversion(reader):
        read_row(reader, i, first, count, buffer)
        return buffer
    return <const double*>row_address(reader, i) + first


cdef inline RawPoint raw_point(const Reader* reader, index i, const double* offset) noexcept nogil:
    cdef RawPoint point
    point.type, point.itemsize = reader.type, reader.itemsize
    point.row, point.offset = row_address(reader, i), offset
    point.scaling = reader.scalings + array_row(reader, i) if reader.scalings else NULL
    return point


cdef inline double read_value(const Reader* reader, index i, index column) noexcept nogil:
    cdef double value = number_at(reader.type, row_address(reader, i) + column * reader.itemsize)
    if reader.scalings:
        value = scaled(value, reader.scalings[array_row(reader, i)])
    return clamped(value, -reader.magnitude, reader.magnitude)

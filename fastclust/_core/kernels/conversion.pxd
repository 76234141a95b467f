# Reads numbers of any type as float64. The compiler vectorises these loops.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastclust._core.kernels.dispatch cimport (
    FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, ItemType, RowScaling,
)
from fastclust._core.runtime.simd cimport clamped, index, quotient

ctypedef fused number:
    double
    float
    int8_t
    int16_t
    int32_t
    int64_t
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef inline double scaled(double value, RowScaling scaling) noexcept nogil:
    return quotient((value - scaling.first) - scaling.mean, scaling.length, 1 / scaling.length)


cdef inline void convert_from(const number* values, index step, index count,
                              const RowScaling* scaling, double low, double high,
                              double* out) noexcept nogil:
    cdef RowScaling copy  # The compiler knows that no store to `out` changes a local copy.
    cdef index k
    if scaling:
        copy = scaling[0]
        for k in range(count):
            out[k] = clamped(scaled(values[k], copy), low, high)
    elif step == sizeof(number):
        for k in range(count):
            out[k] = clamped(values[k], low, high)
    else:
        for k in range(count):
            out[k] = clamped((<const number*>(<const char*>values + k * step))[0], low, high)


cdef inline void convert(ItemType type, const char* data, index step, index count,
                         const RowScaling* scaling, double low, double high,
                         double* out) noexcept nogil:
    """Read `count` values that lie `step` bytes apart, and clamp them between `low` and `high`.

    If `scaling` is not NULL it is applied first, and the values must be contiguous.
    """
    if type == FLOAT64:
        convert_from(<const double*>data, step, count, scaling, low, high, out)
    elif type == FLOAT32:
        convert_from(<const float*>data, step, count, scaling, low, high, out)
    elif type == INT8:
        convert_from(<const int8_t*>data, step, count, scaling, low, high, out)
    elif type == INT16:
        convert_from(<const int16_t*>data, step, count, scaling, low, high, out)
    elif type == INT32:
        convert_from(<const int32_t*>data, step, count, scaling, low, high, out)
    elif type == INT64:
        convert_from(<const int64_t*>data, step, count, scaling, low, high, out)
    elif type == UINT8:
        convert_from(<const uint8_t*>data, step, count, scaling, low, high, out)
    elif type == UINT16:
        convert_from(<const uint16_t*>data, step, count, scaling, low, high, out)
    elif type == UINT32:
        convert_from(<const uint32_t*>data, step, count, scaling, low, high, out)
    else:
        convert_from(<const uint64_t*>data, step, count, scaling, low, high, out)

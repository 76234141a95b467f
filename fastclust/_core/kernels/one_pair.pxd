# The squared distance of one pair of points, from their differences.
#
# The commonest types are converted in registers, and the others through a buffer. The order of the
# sums is the same either way, so the type that holds a table never changes a bit of the result.

from libc.float cimport DBL_EPSILON
from libc.stdint cimport uint8_t

from fastclust._core.kernels.conversion cimport convert, scaled
from fastclust._core.kernels.dispatch cimport FLOAT32, FLOAT64, SLAB, UINT8, RawPoint, RowScaling
from fastclust._core.runtime.simd cimport (
    INF, LANES, index, lanes_sum, load, load_converted, quotients, splat, vec,
)

ctypedef fused common:
    double
    float
    uint8_t

cdef enum Steps:  # How much of a RowScaling has any effect.
    AS_STORED
    MULTIPLIED  # Only the length has. Multiplying by its reciprocal costs one more rounding.
    CENTRED_AND_DIVIDED


cdef inline vec coordinates(Steps steps, const common* row, RowScaling scaling) noexcept nogil:
    cdef vec x = load_converted(row)
    if steps == CENTRED_AND_DIVIDED:
        return quotients((x - scaling.first) - scaling.mean, scaling.length, 1 / scaling.length)
    return x * (1 / scaling.length) if steps == MULTIPLIED else x


cdef inline double sum_squares(Steps steps, const common* x, RowScaling x_scaling,
                               const double* x_offset, const common* y, RowScaling y_scaling,
                               const double* y_offset, index count) noexcept nogil:
    """Either both offsets are NULL, or neither is. Two sums take turns, to hide their latency."""
    cdef index whole = count - count % LANES, k
    cdef vec total = splat(0), other = splat(0), gaps
    for k from 0 <= k < whole by LANES:
        gaps = coordinates(steps, x + k, x_scaling) - coordinates(steps, y + k, y_scaling)
        if x_offset:
            gaps = gaps + (load(x_offset + k) - load(y_offset + k))
        total, other = other, total + gaps * gaps
    cdef double result = lanes_sum(total + other) if whole else 0, gap
    for k in range(whole, count):
        gap = (<double>x[k] - <double>y[k] if steps == AS_STORED else
               scaled(x[k], x_scaling) - scaled(y[k], y_scaling))
        if x_offset:
            gap += x_offset[k] - y_offset[k]
        result += gap * gap
    return result


cdef inline double squares(const double* x, const double* y, index count) noexcept nogil:
    cdef RowScaling none = RowScaling(0, 0, 1)
    return sum_squares(AS_STORED, x, none, NULL, y, none, NULL, count)


cdef inline double slab_in_place(const common* x, const RowScaling* a, const double* x_offset,
                                 const common* y, const RowScaling* b, const double* y_offset,
                                 index count) noexcept nogil:
    cdef RowScaling none = RowScaling(0, 0, 1)
    cdef double total
    if a == NULL:
        return sum_squares(AS_STORED, x, none, x_offset, y, none, y_offset, count)
    if a.first == a.mean == b.first == b.mean == 0:
        total = sum_squares(MULTIPLIED, x, a[0], x_offset, y, b[0], y_offset, count)
        if total > DBL_EPSILON:  # Nearer rows are divided, so that proportional ones are at zero.
            return total
    return sum_squares(CENTRED_AND_DIVIDED, x, a[0], x_offset, y, b[0], y_offset, count)


cdef inline int whole_squares(const uint8_t* x, const uint8_t* y, index count) noexcept nogil:
    """Integers give the same exact sum as float64, and far more of them fit in a vector."""
    cdef int total = 0
    cdef short gap
    cdef index k
    for k in range(count):
        gap = x[k] - y[k]
        total += gap * gap
    return total


cdef inline double raw_squares(const RawPoint* a, const RawPoint* b, index width) noexcept nogil:
    """Either both points have a scaling, or neither has; and likewise an offset."""
    cdef double[SLAB] first_buffer, second_buffer
    cdef bint alike = a.type == b.type
    cdef double total = 0
    cdef index first, count
    cdef const char* x
    cdef const char* y
    cdef const double* p
    cdef const double* q
    for first from 0 <= first < width by SLAB:
        count = min(width - first, SLAB)
        x, y = a.row + first * a.itemsize, b.row + first * b.itemsize
        p, q = a.offset + first if a.offset else NULL, b.offset + first if b.offset else NULL
        if alike and a.type == FLOAT64:
            total += slab_in_place(<const double*>x, a.scaling, p, <const double*>y, b.scaling, q,
                                   count)
        elif alike and a.type == FLOAT32:
            total += slab_in_place(<const float*>x, a.scaling, p, <const float*>y, b.scaling, q,
                                   count)
        elif alike and a.type == UINT8 and not (a.scaling or a.offset):
            total += whole_squares(<const uint8_t*>x, <const uint8_t*>y, count)
        elif alike and a.type == UINT8:
            total += slab_in_place(<const uint8_t*>x, a.scaling, p, <const uint8_t*>y, b.scaling,
                                   q, count)
        else:
            convert(a.type, x, a.itemsize, count, NULL, -INF, INF, first_buffer)
            convert(b.type, y, b.itemsize, count, NULL, -INF, INF, second_buffer)
            total += slab_in_place(<const double*>first_buffer, a.scaling, p,
                                   <const double*>second_buffer, b.scaling, q, count)
    return total

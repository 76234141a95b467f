# Sums over the differences between rows and their own k-means centres. The compiler vectorises
# these loops, and the results have the same bits at any vector width.

from libc.stdint cimport uint8_t

from fastclust._core.kernels.dispatch cimport Scatter, Total, Visit
from fastclust._core.runtime.simd cimport LINE, index, prefetch

ctypedef fused item:
    double
    float
    uint8_t

cdef enum:
    PREFETCH_ROWS = 12  # Rows are visited out of order, so they are fetched this far ahead.
    PREFETCH_VALUES = 8 * LINE  # After this much of a row, the processor foresees the rest.


cdef inline void add_rows(const item* rows, Scatter to, const Visit* visits, index count,
                          int sign) noexcept nogil:
    cdef index width = to.width, i, k
    cdef const item* row
    cdef const double* centre
    cdef Total* total
    cdef double* residual
    cdef double weight
    for i in range(count):
        row = rows + visits[min(i + PREFETCH_ROWS, count - 1)].point * width
        for k from 0 <= k < min(width, PREFETCH_VALUES) by LINE:
            prefetch(row + k)
        row, centre = rows + visits[i].point * width, to.centres + visits[i].cluster * width
        total = <Total*>(to.totals + visits[i].cluster * to.stride)
        weight = sign * to.weights[visits[i].point] if to.weights else sign
        total.mass += weight
        total.changed = True
        total.count += sign * (weight != 0)
        residual = total.residual
        for k in range(width):
            residual[k] += weight * (row[k] - centre[k])


cdef inline void add(const Scatter* to, const Visit* visits, index count, int sign) noexcept nogil:
    """Add points to their clusters' totals if `sign` is 1, or subtract them if it is -1."""
    if to.is_float32:
        add_rows(<const float*>to.rows, to[0], visits, count, sign)
    elif to.is_bytes:
        add_rows(<const uint8_t*>to.rows, to[0], visits, count, sign)
    else:
        add_rows(<const double*>to.rows, to[0], visits, count, sign)


cdef inline double square_gap(const item* x, const double* centre, const double* shift,
                              index width) noexcept nogil:
    cdef double[LINE] totals
    cdef index whole = width - width % LINE, k, j
    cdef double total = 0, gap
    if whole:
        for j in range(LINE):
            totals[j] = 0
        for k from 0 <= k < whole by LINE:
            for j in range(LINE):
                gap = x[k + j] - centre[k + j] - shift[k + j]
                totals[j] += gap * gap
        for j in range(LINE):
            total += totals[j]
    for k in range(whole, width):
        gap = x[k] - centre[k] - shift[k]
        total += gap * gap
    return total


cdef inline void gaps(const Scatter* of, const int* labels, index start, index stop,
                      double* out) noexcept nogil:
    """Write the squared distance from each point in a range to its centre plus shift."""
    cdef index width = of.width, point, at
    for point in range(start, stop):
        at = labels[point] * width
        if of.is_float32:
            out[point] = square_gap(<const float*>of.rows + point * width, of.centres + at,
                                    of.shifts + at, width)
        elif of.is_bytes:
            out[point] = square_gap(<const uint8_t*>of.rows + point * width, of.centres + at,
                                    of.shifts + at, width)
        else:
            out[point] = square_gap(<const double*>of.rows + point * width, of.centres + at,
                                    of.shifts + at, width)

# Scales rows to unit length. The compiler vectorises these loops, to the same bits at any width.

from cython cimport floating
from libc.math cimport isfinite, sqrt

from fastclust._core.kernels.dispatch cimport NOT_FINITE, ZERO_ROW
from fastclust._core.runtime.simd cimport LINE, SAFE_HIGH, SAFE_LOW, index

cdef enum:
    BATCH_ROWS = 16  # This many square roots are taken together, so that they vectorise.


cdef inline double sum_of_squares(const floating* row, index width, double scale) noexcept nogil:
    cdef double[2 * LINE] totals
    cdef index whole = width - width % (2 * LINE), k, j
    cdef double total = 0
    if whole:
        for j in range(2 * LINE):
            totals[j] = 0
        for k from 0 <= k < whole by 2 * LINE:
            for j in range(2 * LINE):
                totals[j] += (row[k + j] * scale) * (row[k + j] * scale)
        for j in range(LINE):
            total += totals[j] + totals[LINE + j]
    for k in range(whole, width):
        total += (row[k] * scale) * (row[k] * scale)
    return total


cdef inline double squared_length(const double* row, index width) noexcept nogil:
    return sum_of_squares(row, width, 1)


cdef inline bint is_ordinary(double square) noexcept nogil:
    return (SAFE_LOW * SAFE_LOW < square) & (square < SAFE_HIGH * SAFE_HIGH)


cdef inline int scale_extreme_row(const floating* row, floating* out, index width,
                                  double square) noexcept nogil:
    """Normalise a row whose squared length may have overflowed or underflowed.

    Scaling by 2^600 or 2^-600 is exact, and brings any such row back into range.
    """
    cdef double scale = 2.0 ** (-600 if square > 1 else 600)
    square = sum_of_squares(row, width, scale)
    cdef double length = sqrt(square) if square else 1
    for k in range(width):
        out[k] = row[k] * scale / length
    return ZERO_ROW if square == 0 else 0 if isfinite(square) else NOT_FINITE


cdef inline int scale_rows(const floating* rows, floating* out, index count,
                           index width) noexcept nogil:
    cdef double[BATCH_ROWS] squares, scales
    cdef index first, size, r, k
    cdef int faults = 0
    cdef bint ordinary
    for first from 0 <= first < count by BATCH_ROWS:
        size = min(count - first, BATCH_ROWS)
        ordinary = True
        for r in range(size):
            squares[r] = sum_of_squares(rows + r * width, width, 1)
        for r in range(size):
            scales[r] = sqrt(squares[r]) if floating is double else 1 / sqrt(squares[r])
            ordinary &= is_ordinary(squares[r])
        for r in range(size):
            if ordinary or is_ordinary(squares[r]):
                for k in range(width):
                    # Division gives proportional rows equal results. In float32 the final rounding
                    # does that, so the faster multiplication is enough.
                    out[r * width + k] = (rows[r * width + k] / scales[r] if floating is double
                                          else rows[r * width + k] * scales[r])
            else:
                faults |= scale_extreme_row(rows + r * width, out + r * width, width, squares[r])
        rows, out = rows + size * width, out + size * width
    return faults


cdef inline int unit_rows(bint is_float32, const void* rows, void* out, index count,
                          index width) noexcept nogil:
    """Scale rows to unit length, and return the flags ZERO_ROW and NOT_FINITE.

    `out` may be `rows`. A row of zeros stays as it is.
    """
    if is_float32:
        return scale_rows(<const float*>rows, <float*>out, count, width)
    return scale_rows(<const double*>rows, <double*>out, count, width)

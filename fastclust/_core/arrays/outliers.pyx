"""How far values lie from their column's median, by the spread on their own side."""

from cython cimport floating
from libc.float cimport DBL_MIN
from libc.math cimport fabs, frexp, ldexp

from fastclust._core.runtime.simd cimport index


cdef inline double median(const floating* ordered, index count, double factor) noexcept nogil:
    return (ordered[(count - 1) // 2] * factor + ordered[count // 2] * factor) / 2


cdef (double, double) spreads(const floating* ordered, index count, double factor,
                              double tail) noexcept nogil:
    """The gaps from the median to the quantiles below and above it.

    Where one is zero the other serves; where both are, the median of each side's own gaps.
    """
    cdef index upper = <index>(tail * (count - 1)), lows = 0, highs = 0, i
    cdef double centre = median(ordered, count, factor)
    cdef double below = centre - ordered[count - 1 - upper] * factor
    cdef double above = ordered[upper] * factor - centre
    if below > 0 or above > 0:
        return below if below > 0 else above, above if above > 0 else below
    for i in range(count):
        lows += ordered[i] * factor < centre
        highs += ordered[i] * factor > centre
    below = centre - median(ordered, lows, factor) if lows else 1
    return below, median(ordered + count - highs, highs, factor) - centre if highs else 1


def add_squared_gaps(const floating[:, ::1] columns, const floating[:, ::1] ordered, double tail,
                     double[::1] totals):
    """Each row of `columns` is a column of the table, and that of `ordered` the same, sorted."""
    cdef index count = columns.shape[1], k, i
    cdef double factor, centre, below, above, gap
    cdef int exponent
    with nogil:
        for k in range(columns.shape[0]):
            frexp(max(fabs(ordered[k, 0]), fabs(ordered[k, count - 1])), &exponent)
            factor = ldexp(1, -max(exponent, -1000))  # so that no gap overflows
            centre = median(&ordered[k, 0], count, factor)
            below, above = spreads(&ordered[k, 0], count, factor, tail)
            below, above = -1 / max(below, DBL_MIN), 1 / max(above, DBL_MIN)
            for i in range(count):
                gap = columns[k, i] * factor - centre
                totals[i] += max(gap * below, gap * above) ** 2

"""Scores outliers by their distance from each column's median, relative to its spread."""

from cython cimport floating
from libc.float cimport DBL_MIN
from libc.math cimport fabs, frexp, ldexp

from fastclust._core.runtime.simd cimport index


cdef inline double median(const floating* ordered, index count, double factor) noexcept nogil:
    return (ordered[(count - 1) // 2] * factor + ordered[count // 2] * factor) / 2


cdef (double, double) spreads(const floating* ordered, index count, double factor,
                              double tail) noexcept nogil:
    """The distances from the median down to the 1 - `tail` quantile, and up to the `tail` one.

    If one is zero, the other replaces it. If both are, each side takes the median distance of the
    values strictly on that side, or 1 if it has none.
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
    """Add each value's squared score to the total of its row.

    The score is the distance from the column's median, divided by the spread on that side.
    `columns[k]` is column k of the table, and `ordered[k]` is the same column sorted.
    """
    cdef index count = columns.shape[1], k, i
    cdef double factor, centre, below, above, gap
    cdef int exponent
    with nogil:
        for k in range(columns.shape[0]):
            frexp(max(fabs(ordered[k, 0]), fabs(ordered[k, count - 1])), &exponent)
            # Scale the values to under 1, so that no difference overflows. The floor on the
            # exponent keeps the factor itself finite.
            factor = ldexp(1, -max(exponent, -1000))
            centre = median(&ordered[k, 0], count, factor)
            below, above = spreads(&ordered[k, 0], count, factor, tail)
            below, above = -1 / max(below, DBL_MIN), 1 / max(above, DBL_MIN)
            for i in range(count):
                gap = columns[k, i] * factor - centre
                totals[i] += max(gap * below, gap * above) ** 2

# Minkowski distances, and the powers of vectors that they need. A power's relative error is under
# 1e-13.

from fastclust._core.runtime.simd cimport (
    LINE, exponent, if_less, index, load, mantissa, multiply_add, power_of_two, splat, vabs, vec,
    vmax, vmin,
)


cdef inline vec logarithm2(vec x) noexcept nogil:
    """log2(x), by the series ln m = 2 atanh((m - 1) / (m + 1)).

    The mantissa m is first brought within a factor of sqrt(2) of 1, so that ten terms are enough.
    """
    cdef vec m = mantissa(x), whole = exponent(x), root2 = splat(1.4142135623730951)
    whole = if_less(root2, m, whole + 1.0, whole)
    m = if_less(root2, m, 0.5 * m, m)
    cdef vec s = (m - 1.0) / (m + 1.0), series = splat(0)
    cdef int k
    for k in range(9, -1, -1):
        series = multiply_add(series, s * s, splat(2.8853900817779268 / (2 * k + 1)))  # 2 / ln 2
    return multiply_add(s, series, whole)


cdef inline vec exponential2(vec x) noexcept nogil:
    """2^x, as a whole power of two times Taylor's series of degree 12 for the remainder."""
    x = vmin(vmax(x, splat(-1023)), splat(1024))  # The two ends give zero and infinity.
    # Adding 1.5 * 2^52 rounds to an integer.
    cdef vec whole = (x + 6755399441055744.0) - 6755399441055744.0
    cdef vec rest = (x - whole) * 0.6931471805599453, series = splat(0)  # The factor is ln 2.
    cdef double term = 1.0 / 479001600  # 1 / 12!
    cdef int k
    for k in range(12, -1, -1):
        series = multiply_add(series, rest, splat(term))
        term *= k
    return series * power_of_two(whole)


cdef inline vec power(vec x, double p) noexcept nogil:
    return if_less(splat(0), x, exponential2(p * logarithm2(x)), x)


cdef inline vec whole_power(vec x, int p) noexcept nogil:
    """x^p, by repeated squaring."""
    cdef vec result = x if p & 1 else splat(1)
    while p > 1:
        x = x * x
        p >>= 1
        if p & 1:
            result = result * x
    return result


cdef inline vec minkowski(const double* point, index step, const double* lines, index width,
                          const double* weights, double p) noexcept nogil:
    """The distances from a point, whose coordinates are `step` apart, to a vector of a panel's.

    Differences are divided by the largest, so that no power overflows or vanishes.
    """
    cdef index k
    cdef vec largest = splat(1e-300), total = splat(0), gap  # The floor keeps 1 / largest finite.
    for k in range(width):
        largest = vmax(largest, vabs(point[k * step] - load(lines + k * LINE)))
    cdef vec scale = splat(1) / largest
    cdef int whole = <int>p if p < 1024 and p == <int>p else 0  # This takes at most nine squarings.
    for k in range(width):
        gap = scale * vabs(point[k * step] - load(lines + k * LINE))
        total = total + weights[k] * (whole_power(gap, whole) if whole else power(gap, p))
    return largest * power(total, 1 / p)

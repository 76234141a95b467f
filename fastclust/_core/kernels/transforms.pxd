# A reduced distance is a cheaper value that sorts as the distance does, such as its square. A
# transform turns one into the other.

from fastclust._core.runtime.simd cimport if_less, multiply_add, splat, vec, vmin, vsqrt

cdef enum Transform:  # Each is monotone.
    IDENTITY
    ROOT
    HALF  # Gives the cosine distance from the squared chord between two unit vectors.
    ARC  # Gives the angle from that squared chord.


cdef inline vec arcsine(vec square) noexcept nogil:
    """asin(sqrt(square)), by Taylor's series on [0, 1/2] and the half-angle identity above it."""
    cdef vec quarter = splat(0.25), sine = vsqrt(square)
    cdef vec x2 = if_less(quarter, square, 0.5 - 0.5 * sine, square)
    cdef vec x4 = x2 * x2, even = splat(0), odd = splat(0)
    cdef double[22] terms  # The first term that is left out is under 2e-16.
    cdef double central = 1
    cdef int k
    for k in range(11):
        terms[2 * k] = central / (4 * k + 1)
        central *= (4 * k + 1.0) / (4 * k + 2)
        terms[2 * k + 1] = central / (4 * k + 3)
        central *= (4 * k + 3.0) / (4 * k + 4)
    for k in range(10, -1, -1):
        even = multiply_add(even, x4, splat(terms[2 * k]))
        odd = multiply_add(odd, x4, splat(terms[2 * k + 1]))
    cdef vec angle = vsqrt(x2) * multiply_add(odd, x2, even)
    return if_less(quarter, square, 1.5707963267948966 - 2.0 * angle, angle)  # pi / 2


cdef inline vec transformed(Transform transform, vec value) noexcept nogil:
    if transform == ROOT:
        return vsqrt(value)
    if transform == HALF:
        return vmin(0.5 * value, splat(2))
    if transform == ARC:
        return 2.0 * arcsine(vmin(0.25 * value, splat(1)))
    return value

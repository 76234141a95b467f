# The formulas of linkage, apart from the loops that apply them. In a kernel a `vec` is a vector;
# everywhere else it is one double.

from fastclust._core.primitives cimport if_less, multiply_add, splat, vec, vmax, vmin, vsqrt

cdef enum Rule:
    SINGLE
    COMPLETE
    AVERAGE
    WEIGHTED
    WARD_ROOTED  # on distances, rounded as SciPy rounds them
    WARD  # this and the rest are on squared distances
    CENTROID
    MEDIAN
    HIGHEST  # a cluster stands at its members' maximum in each column; has no update formula
    LOWEST

cdef struct Merge:
    double height, weight_a, weight_b

# How a squared distance and a number attached to each end, its "trait", make a key.
cdef enum Form:
    PLAIN
    WEIGHT  # traits are weights: Ward's squared height
    SPREAD  # traits are variances: the mean squared distance between members
    REACH  # traits are squared core distances: mutual reachability

# From the value that a source computes to the distance that it stands for. Each is monotone.
cdef enum Finish:
    AS_IS
    ROOT
    HALF  # cosine distance, from the squared chord between unit vectors
    ARC  # the angle, from the same


cdef inline vec updated(Rule rule, Merge merge, vec to_a, vec to_b, vec weight) noexcept nogil:
    """Lance and Williams: the distance from a cluster of `weight` to the union of a and b.

    Never decreasing in `to_a` or `to_b`, so lower bounds in give a lower bound out.
    """
    cdef double a = merge.weight_a, b = merge.weight_b, height = merge.height
    cdef vec t, total
    if rule == SINGLE:
        return vmin(to_a, to_b)
    if rule == COMPLETE:
        return vmax(to_a, to_b)
    if rule == AVERAGE:
        return (a * to_a + b * to_b) / splat(a + b)
    if rule == WEIGHTED:
        return 0.5 * (to_a + to_b)
    if rule == WARD_ROOTED:
        t = splat(1) / (a + b + weight)
        total = (weight + a) * t * to_a * to_a + (weight + b) * t * to_b * to_b
        return vsqrt(vmax(total - weight * t * height * height, splat(0)))
    if rule == WARD:
        total = ((weight + a) * to_a + (weight + b) * to_b - weight * height) / (a + b + weight)
    elif rule == CENTROID:
        total = (a * to_a + b * to_b - a * b / (a + b) * height) / splat(a + b)
    else:
        total = 0.5 * (to_a + to_b) - 0.25 * height
    return vmax(total, splat(0))


cdef inline vec keyed(Form form, vec square, vec trait, vec other) noexcept nogil:
    """Never decreasing in any argument, so the least trait in a box bounds all of its keys."""
    if form == WEIGHT:
        return 2.0 * trait * other / (trait + other) * square
    if form == SPREAD:
        return square + (trait + other)
    if form == REACH:
        return vmax(square, vmax(trait, other))
    return square


cdef inline vec arcsine(vec square) noexcept nogil:
    """asin(sqrt(square)), by Taylor's series on [0, 1/2] and the half-angle identity above it."""
    cdef vec quarter = splat(0.25), sine = vsqrt(square)
    cdef vec x2 = if_less(quarter, square, 0.5 - 0.5 * sine, square)
    cdef vec x4 = x2 * x2, even = splat(0), odd = splat(0)
    cdef double[22] terms  # the first one left out is under 2e-16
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
    return if_less(quarter, square, 1.5707963267948966 - 2.0 * angle, angle)


cdef inline vec finished(Finish finish, vec value) noexcept nogil:
    if finish == ROOT:
        return vsqrt(value)
    if finish == HALF:
        return vmin(0.5 * value, splat(2))
    if finish == ARC:
        return 2.0 * arcsine(vmin(0.25 * value, splat(1)))
    return value


cdef inline double reduced(bint largest, double total, double value, double share) noexcept nogil:
    """One step of a maximum or of a weighted mean, over distances. Both start from zero."""
    return max(total, value) if largest else total + share * value

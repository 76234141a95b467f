# The formulas of linkage, apart from the loops that apply them. In a kernel a `vec` is a vector;
# everywhere else it is one double.

from fastclust._core.runtime.simd cimport splat, vec, vmax, vmin, vsqrt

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


cdef inline double aggregated(bint largest, double total, double value, double share) noexcept nogil:
    """One step of a maximum or of a weighted mean, over distances. Both start from zero."""
    return max(total, value) if largest else total + share * value

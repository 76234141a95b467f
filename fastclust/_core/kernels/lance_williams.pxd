# The formulas of linkage, apart from the loops that apply them. In a kernel a `vec` is a vector;
# everywhere else it is one double.

from libc.math cimport NAN

from fastclust._core.runtime.simd cimport splat, vec, vmax, vmin, vsqrt

cdef enum Rule:
    SINGLE
    COMPLETE
    AVERAGE
    WEIGHTED
    WARD_ROOTED  # Ward's rule on plain distances, rounded as SciPy rounds them.
    WARD  # This rule and those below work on squared distances.
    CENTROID
    MEDIAN
    HIGHEST  # A cluster is represented by its maximum in each column. It has no update formula.
    LOWEST  # The same, with the minimum.

# The distance between two clusters a and b that merge, and their weights.
cdef struct Merge:
    double height, weight_a, weight_b

# A trait is a number attached to a point or cluster. A form says how the traits of two of them
# combine with their squared distance into a key, which is the value that searches minimise.
cdef enum KeyForm:
    PLAIN  # The key is the squared distance.
    WEIGHT  # Traits are weights, and the key is Ward's squared height.
    SPREAD  # Traits are variances, and the key is the mean squared distance between members.
    REACH  # Traits are squared core distances, and the key is the squared mutual reachability.


cdef inline vec updated(Rule rule, Merge merge, vec to_a, vec to_b, vec weight) noexcept nogil:
    """The Lance-Williams update: the distance from a cluster of `weight` to the union of a and b.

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
    elif rule == MEDIAN:
        total = 0.5 * (to_a + to_b) - 0.25 * height
    else:
        return splat(NAN)  # A rule without a formula must not pass for another.
    return vmax(total, splat(0))


cdef inline vec keyed(KeyForm form, vec square, vec trait, vec other) noexcept nogil:
    """The key of a squared distance and two traits.

    Never decreasing in any argument, so the least trait in a box bounds all of its keys.
    """
    if form == WEIGHT:
        return 2.0 * trait * other / (trait + other) * square
    if form == SPREAD:
        return square + (trait + other)
    if form == REACH:
        return vmax(square, vmax(trait, other))
    return square


cdef inline double aggregated(bint largest, double total, double value,
                              double share) noexcept nogil:
    """Add a distance to a running maximum, or to a weighted mean. Both start from zero."""
    return max(total, value) if largest else total + share * value

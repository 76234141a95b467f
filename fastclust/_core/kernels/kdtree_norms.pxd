# How the kd-tree measures points and bounds boxes under each norm. Callers pass the formula as a
# constant, so inlining leaves the code of one norm only.
#
# A point gets the bits that a tile would give it. A box gets the same formula on its gaps, which is
# a lower bound because no gap to a box exceeds that to a point in it, and rounding keeps order.
# Minkowski's powers are slow and do not keep order, so its boxes are bounded by other norms.

from fastclust._core.kernels.dispatch cimport CITYBLOCK, Formula, Norm
from fastclust._core.kernels.power cimport minkowski
from fastclust._core.kernels.tiles cimport accumulated
from fastclust._core.runtime.simd cimport (
    LINE, if_less, index, less_bits, load, splat, vec, vmax, vsqrt,
)

# The first coordinates of a box's two corners, which are equal for a point.
cdef struct Corners:
    const double* low
    const double* high
    index step  # The number of doubles from one coordinate to the next.


cdef inline vec with_gap(Formula formula, const Norm* norm, vec total, vec gap,
                         index column) noexcept nogil:
    """Add one column's gap to a total, under any formula but Minkowski's."""
    cdef double weight = norm.weights[column] if formula == CITYBLOCK else 1
    return accumulated(formula, total, gap, splat(0), weight)


cdef inline vec minkowski_below(const Norm* norm, index width, Corners lanes,
                                Corners box) noexcept nogil:
    """A lower bound on the Minkowski distances from a vector of boxes to one box. See `Norm`."""
    cdef vec total = splat(0), squares = splat(0), largest = splat(0), gap
    cdef index k
    for k in range(width):
        gap = vmax(load(lanes.low + k * lanes.step) - box.high[k * box.step],
                   box.low[k * box.step] - load(lanes.high + k * lanes.step))
        gap = norm.scales[k] * vmax(gap, splat(0))
        total, squares, largest = total + gap, squares + gap * gap, vmax(largest, gap)
    return vmax(largest, vmax(norm.sum_factor * total, norm.root_factor * vsqrt(squares)))


cdef inline vec minkowski_under(const Norm* norm, index width, const double* lines,
                                const double* point, index step, vec limits) noexcept nogil:
    """The Minkowski distances from a vector of a panel's points to one point.

    A distance that is not under its limit may be replaced by a bound that is not under it either.
    """
    cdef vec bounds = minkowski_below(norm, width, Corners(lines, lines, LINE),
                                      Corners(point, point, step))
    if not less_bits(bounds, limits):
        return bounds
    return if_less(bounds, limits, minkowski(point, step, lines, width, norm.weights, norm.p),
                   bounds)

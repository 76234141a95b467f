# Rules k-means centres out for whole boxes of points, and labels points by the centres that remain.

from libc.stdint cimport uint64_t

from fastclust._core.kernels.dispatch cimport FILTER_WIDTH, LEAF_POINTS, Box, Candidates
from fastclust._core.runtime.simd cimport (
    INF, LANES, if_less, index, lanes_min, less_bits, load, lowest_bit, multiply_add, splat, store,
    vabs, vec, vmin,
)

cdef enum:
    TOGETHER = 4  # This many vectors of points are labelled together, to hide latency.


cdef inline uint64_t lanes_before(index count) noexcept nogil:
    return (1 << min(count, LANES)) - 1


cdef inline index nearest_to(const double* point, const Candidates* given, index width,
                             double* squares) noexcept nogil:
    """Write the squares from a point to the candidates, and return the place of the least."""
    cdef vec least = splat(INF), total, gap
    cdef index c, k
    cdef uint64_t bits
    for c from 0 <= c < given.count by LANES:
        total = splat(0)
        for k in range(width):
            gap = load(given.values + k * given.stride + c) - point[k]
            total = multiply_add(gap, gap, total)
        store(squares + c, total)
        least = vmin(total, least)
    least = splat(lanes_min(least))
    for c from 0 <= c < given.count by LANES:
        bits = ~less_bits(least, load(squares + c)) & lanes_before(given.count - c)
        if bits:
            return c + lowest_bit(bits)
    return 0


cdef inline void filter_in(index width, const Box* box, Candidates given,
                           Candidates* kept) noexcept nogil:
    cdef double* out = kept.values
    cdef double* squares = out + (width + 1) * given.stride
    cdef index best = nearest_to(box.middle, &given, width, squares), count = 0, c, k, at
    cdef double slack = 1e-13  # This is far more than the rounding of any square in the box.
    cdef double diagonal = 0
    cdef vec lead
    cdef uint64_t bits
    for k in range(width):
        diagonal += box.reach[k] * box.reach[k]
    for c from 0 <= c < given.count by LANES:
        lead = splat(squares[best] + slack * diagonal)
        for k in range(width):
            lead = multiply_add(
                vabs(load(given.values + k * given.stride + c)
                     - given.values[k * given.stride + best]), splat(2 * box.reach[k]), lead,
            )
        bits = ~less_bits(lead, load(squares + c) * (1 - slack)) & lanes_before(given.count - c)
        while bits:
            at = c + lowest_bit(bits)
            for k in range(width + 1):
                out[k * given.stride + count] = given.values[k * given.stride + at]
            count += 1
            bits &= bits - 1
    store(out + count, splat(INF))
    kept.count = count


cdef inline void filter_centres(const Box* box, const Candidates* given,
                                Candidates* kept) noexcept nogil:
    """Drop each centre that is farther than the box's best from every point of the box.

    The best is the one nearest to the middle. The difference between the squares to two centres is
    linear in the point, so within the box it changes by at most 2 * reach . |their difference|.
    In both lists, a vector of infinities follows the first column.
    """
    if given.width == 2:
        filter_in(2, box, given[0], kept)
    elif given.width == 3:
        filter_in(3, box, given[0], kept)
    else:
        filter_in(1, box, given[0], kept)


cdef inline uint64_t label_in(index width, double* leaf, Candidates given) noexcept nogil:
    cdef const double* ids = given.values + width * given.stride
    cdef double* labels = leaf + width * LEAF_POINTS
    cdef vec[FILTER_WIDTH][TOGETHER] points
    cdef vec[TOGETHER] best, nearest
    cdef vec total, gap
    cdef uint64_t moved = 0
    cdef index first, c, k, v, at
    for first from 0 <= first < LEAF_POINTS by TOGETHER * LANES:
        for v in range(TOGETHER):
            best[v], nearest[v] = splat(INF), splat(ids[0])
            for k in range(width):
                points[k][v] = load(leaf + k * LEAF_POINTS + first + v * LANES)
        for c in range(given.count):
            for v in range(TOGETHER):
                gap = points[0][v] - given.values[c]
                total = gap * gap
                for k in range(1, width):
                    gap = points[k][v] - given.values[k * given.stride + c]
                    total = multiply_add(gap, gap, total)
                nearest[v] = if_less(total, best[v], splat(ids[c]), nearest[v])
                best[v] = vmin(total, best[v])
        for v in range(TOGETHER):
            at = first + v * LANES
            moved |= less_bits(splat(0), vabs(nearest[v] - load(labels + at))) << at
            store(labels + at, nearest[v])
    return moved


cdef inline uint64_t label_leaf(double* leaf, const Candidates* given) noexcept nogil:
    """Give each point its nearest candidate, and return a mask of the points whose label changed.

    The leaf has LEAF_POINTS numbers for each column, and then as many labels. The squares are
    rounded, and ties are broken, as in nearest_centres.pxd.
    """
    if given.width == 2:
        return label_in(2, leaf, given[0])
    if given.width == 3:
        return label_in(3, leaf, given[0])
    return label_in(1, leaf, given[0])

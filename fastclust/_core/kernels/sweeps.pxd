# Loops along rows of numbers. Unless it says otherwise, each reads and writes past `count` to the
# end of a vector, so its arrays must be padded.

from libc.math cimport fabs
from libc.stdint cimport uint64_t

from fastclust._core.kernels.dispatch cimport Extent, Least
from fastclust._core.kernels.lance_williams cimport (
    AVERAGE, COMPLETE, WARD, WARD_ROOTED, KeyForm, Merge, Rule, keyed, updated,
)
from fastclust._core.runtime.simd cimport (
    INF, LANES, if_equal, if_less, index, lanes_min, lanes_sum, less_bits, load, lowest_bit,
    multiply_add, splat, store, vabs, vec, vmax, vmin, vsqrt,
)


cdef inline double total(const double* values, index count) noexcept nogil:
    """The sum of exactly `count` values."""
    cdef index whole = count - count % (2 * LANES), k
    cdef vec even = splat(0), odd = splat(0)
    for k from 0 <= k < whole by 2 * LANES:
        even, odd = even + load(values + k), odd + load(values + k + LANES)
    cdef double result = lanes_sum(even + odd)
    for k in range(whole, count):
        result += values[k]
    return result


cdef inline Extent extent(const double* values, index count) noexcept nogil:
    """The range of exactly `count` values."""
    cdef index whole = count - count % LANES, k
    cdef vec low = splat(INF), high = splat(-INF), tiny = splat(INF), zero = splat(0), x
    for k in range(whole // LANES + count - whole):
        x = load(values + k * LANES) if k * LANES < whole else splat(
            values[whole + k - whole // LANES]
        )
        low, high = vmin(low, x), vmax(high, x)
        tiny = vmin(tiny, if_equal(x, splat(0), splat(INF), vabs(x)))
        zero = zero + x * 0.0  # This becomes NaN once any value is not finite.
    return Extent(lanes_min(low), -lanes_min(-high), lanes_min(tiny), fabs(lanes_sum(zero)) == 0)


cdef inline index first_below(const double* values, index start, index count,
                              double limit) noexcept nogil:
    """The first position from `start` whose value is under the limit, or else `count`."""
    cdef uint64_t bits
    while start + LANES <= count:  # A read past `count` could reach another worker's memory.
        bits = less_bits(load(values + start), splat(limit))
        if bits:
            return start + lowest_bit(bits)
        start += LANES
    while start < count and not values[start] < limit:
        start += 1
    return min(start, count)


cdef inline Least least(const double* values, const double* floors, index count) noexcept nogil:
    """The first minimum of max(values, floors). Reads on to a multiple of four vectors.

    An infinite floor masks its value out. Each lane remembers the step at which its minimum last
    fell, so one pass is enough.
    """
    cdef vec best = splat(INF), step = splat(0), x
    cdef index k, j
    for k from 0 <= k < count by 4 * LANES:
        x = splat(INF)
        for j in range(4):
            x = vmin(x, vmax(load(values + k + j * LANES), load(floors + k + j * LANES)))
        step = if_less(x, best, splat(<double>k), step)
        best = vmin(best, x)
    cdef double value = lanes_min(best)
    k = <index>lanes_min(if_equal(best, splat(value), step, splat(INF))) if count > 4 * LANES else 0
    cdef uint64_t larger = 0
    for j in range(4):
        x = vmax(load(values + k + j * LANES), load(floors + k + j * LANES))
        larger |= less_bits(splat(value), x) << j * LANES
    return Least(k + lowest_bit(~larger), value)


cdef inline uint64_t within(const double* values, index count, double limit) noexcept nogil:
    """A bit for each of up to 64 values that is not over the limit.

    The bits from `count` on mean nothing, and may be set.
    """
    cdef uint64_t over = 0
    cdef index k
    for k from 0 <= k < count by LANES:
        over |= less_bits(splat(limit), load(values + k)) << k
    return ~over


cdef inline double least_above(const double* values, index count, double limit) noexcept nogil:
    """The least value that is over the limit, or infinity."""
    cdef vec best = splat(INF)
    cdef index k
    for k from 0 <= k < count by LANES:
        best = vmin(best, if_less(splat(limit), load(values + k), load(values + k), splat(INF)))
    return lanes_min(best)


cdef inline void update_by(Rule rule, Merge merge, const double* to_a, double* to_b,
                           const double* weights, index count) noexcept nogil:
    cdef index k
    for k from 0 <= k < count by LANES:
        store(to_b + k, updated(rule, merge, load(to_a + k), load(to_b + k), load(weights + k)))


cdef inline void update(Rule rule, Merge merge, const double* to_a, double* to_b,
                        const double* weights, index count) noexcept nogil:
    """Turn the distances to cluster b into the distances to the union of a and b."""
    if rule == COMPLETE:
        update_by(COMPLETE, merge, to_a, to_b, weights, count)
    elif rule == AVERAGE:
        update_by(AVERAGE, merge, to_a, to_b, weights, count)
    elif rule == WARD:
        update_by(WARD, merge, to_a, to_b, weights, count)
    elif rule == WARD_ROOTED:
        update_by(WARD_ROOTED, merge, to_a, to_b, weights, count)
    else:
        update_by(rule, merge, to_a, to_b, weights, count)


cdef inline void to_keys(KeyForm form, double* row, double trait, const double* traits,
                         index count) noexcept nogil:
    """Turn a row of squared distances into keys, given its own trait and those of the columns."""
    cdef index k
    for k from 0 <= k < count by LANES:
        store(row + k, keyed(form, load(row + k), splat(trait), load(traits + k)))


cdef inline bint roots(double* values, index count, double low) noexcept nogil:
    """Take square roots in place, and tell whether all `count` were finite and above `low`."""
    cdef uint64_t faults = 0, sound
    cdef index k
    cdef vec x
    for k from 0 <= k < count by LANES:
        x = load(values + k)
        store(values + k, vsqrt(x))
        sound = less_bits(splat(low), x) & less_bits(x, splat(INF))
        faults |= ~sound & (1 << min(count - k, LANES)) - 1
    return not faults


cdef inline void exclude(double* row, double component, const double* components,
                         index count) noexcept nogil:
    """Set the distance to infinity in every column that belongs to `component`."""
    cdef index k
    for k from 0 <= k < count by LANES:
        store(row + k, if_equal(load(components + k), splat(component), splat(INF), load(row + k)))


cdef inline void fold(bint largest, double* totals, const double* tile, index stride,
                      const double* shares, index rows, index count) noexcept nogil:
    """Reduce a tile's rows into `totals`, by a maximum or by a sum weighted with `shares`.

    Runs on to a multiple of four vectors.
    """
    cdef vec[4] total
    cdef vec x
    cdef index k, r, j
    for k from 0 <= k < count by 4 * LANES:
        for j in range(4):
            total[j] = load(totals + k + j * LANES)
        for r in range(rows):
            for j in range(4):
                x = load(tile + r * stride + k + j * LANES)
                total[j] = (vmax(total[j], x) if largest else
                            multiply_add(splat(shares[r]), x, total[j]))
        for j in range(4):
            store(totals + k + j * LANES, total[j])

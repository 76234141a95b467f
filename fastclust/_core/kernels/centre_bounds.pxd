# One point's lower bounds on its distances to all the k-means centres, as Elkan's algorithm keeps
# them. They are in float32, and are padded with infinity to a multiple of two lines of doubles.

from libc.float cimport FLT_EPSILON
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from fastclust._core.runtime.simd cimport (
    LANES, LINE, fvec, index, lanes_sum, less_bits, load_converted, lowest_bit, multiply_add, pack,
    splat, vec, widen,
)

cdef enum:
    RIVALS = 4  # This many centres are measured together, so that they share the loads of the row.


cdef inline void set_bounds(const double* squares, index count, double factor,
                            float* lower) noexcept nogil:
    """Store the roots of the squares, times a `factor` that allows for every rounding."""
    cdef double most = 1e19  # This fits in float32, and so does its square.
    for c in range(count):
        lower[c] = <float>min(sqrt(squares[c]) * factor, most)


cdef inline bint loosen(float* lower, const float* drifts, index count,
                        double upper) noexcept nogil:
    """Lower the bounds by the centres' drifts, and tell whether any is then within `upper`."""
    cdef float shrink = 1 - 2 * FLT_EPSILON  # This outweighs the two roundings of each step.
    cdef float limit = <float>min(upper * (1 + FLT_EPSILON), 1e38)
    cdef int within = 0
    for c in range(count):
        lower[c] = lower[c] * shrink - drifts[c]
        within |= lower[c] <= limit
    return within


cdef inline index list_rivals(const float* lower, index count, double upper,
                              int* rivals) noexcept nogil:
    """List the centres whose bounds are under `upper`, and return their number."""
    cdef index found = 0, first, c
    cdef uint64_t bits
    for first from 0 <= first < count by 64:
        bits = 0
        for c from 0 <= c < min(count - first, 64) by LANES:
            bits |= less_bits(load_converted(lower + first + c), splat(upper)) << c
        while bits:
            rivals[found] = first + lowest_bit(bits)
            found += 1
            bits &= bits - 1
    return found


cdef inline void measure_some(const pack* row, const pack* centres, index lines, const int* ids,
                              int count, double* squares) noexcept nogil:
    """Each centre has RIVALS / count sums that take turns, to hide the latency of an addition."""
    cdef index vectors = lines * LINE * sizeof(double) // sizeof(pack), k
    cdef int turns = RIVALS // count, i, turn
    cdef const pack* starts[RIVALS]
    cdef pack[RIVALS] totals
    cdef pack gap
    for i in range(count):
        starts[i] = centres + ids[i] * vectors
        gap = row[0] - starts[i][0]
        totals[i * turns] = gap * gap
        for turn in range(1, turns):
            totals[i * turns + turn] = row[0] - row[0]
    for k from 1 <= k <= vectors - turns by turns:
        for i in range(count):
            for turn in range(turns):
                gap = row[k + turn] - starts[i][k + turn]
                totals[i * turns + turn] = multiply_add(gap, gap, totals[i * turns + turn])
    for i in range(count):
        for k in range(vectors - (vectors - 1) % turns, vectors):
            gap = row[k] - starts[i][k]
            totals[i * turns] = multiply_add(gap, gap, totals[i * turns])
        gap = totals[i * turns]
        for turn in range(1, turns):
            gap = gap + totals[i * turns + turn]
        squares[i] = lanes_sum(widen(gap, 0) if pack is vec or LANES == 1 else
                               widen(gap, 0) + widen(gap, 1))


cdef inline void measure_all(const pack* row, const pack* centres, index lines, const int* ids,
                             index count, double* squares) noexcept nogil:
    cdef index whole = count - count % RIVALS, i
    for i from 0 <= i < whole by RIVALS:
        measure_some(row, centres, lines, ids + i, RIVALS, squares + i)
    if count & 2:
        measure_some(row, centres, lines, ids + whole, 2, squares + whole)
    if count & 1:
        measure_some(row, centres, lines, ids + count - 1, 1, squares + count - 1)


cdef inline void measure_listed(bint is_float32, const void* row, const void* centres, index lines,
                                const int* ids, index count, double* squares) noexcept nogil:
    """The squares from a row to some centres. Each is aligned, and padded with zeros to `lines`."""
    if is_float32:
        measure_all(<const fvec*>row, <const fvec*>centres, lines, ids, count, squares)
    else:
        measure_all(<const vec*>row, <const vec*>centres, lines, ids, count, squares)

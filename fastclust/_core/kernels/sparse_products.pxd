# Compares one sparse row with all the k-means centres, by its products with their columns.

from libc.stdint cimport uint64_t

from fastclust._core.kernels.dispatch cimport CentreColumns, Entry, Least
from fastclust._core.runtime.simd cimport (
    INF, LANES, LINE, index, lanes_min, less_bits, load, lowest_bit, multiply_add, splat, store,
    vec, vmin,
)

cdef enum:
    VECTORS = LINE // LANES  # The number of vectors in a cache line.
    MOST_VECTORS = 4 * VECTORS


cdef inline vec measure_lines(const CentreColumns* centres, const Entry* entries, index count,
                              index first, int lines, double* out) noexcept nogil:
    """Write the distances to the centres of some cache lines, and return each lane's least."""
    cdef vec[MOST_VECTORS] totals
    cdef vec least = splat(INF), distances
    cdef const double* column
    cdef Entry entry
    cdef index v, at
    for v in range(lines * VECTORS):
        totals[v] = splat(0)
    for entry in entries[:count]:
        column = centres.table + centres.slots[entry.column] * centres.stride + first
        for v in range(lines * VECTORS):
            totals[v] = multiply_add(splat(entry.value), load(column + v * LANES), totals[v])
    for v in range(lines * VECTORS):
        at = first + v * LANES
        distances = load(centres.norms + at) - load(centres.factors + at) * totals[v]
        store(out + at, distances)
        least = vmin(distances, least)
    return least


cdef inline Least sparse_distances(const CentreColumns* centres, const Entry* entries, index count,
                                   double* out) noexcept nogil:
    """Write the distances without the row's own norm, and return the first of the least."""
    cdef index whole = centres.stride - centres.stride % (4 * LINE), first, c
    cdef vec least = splat(INF)
    cdef uint64_t farther
    for first from 0 <= first < whole by 4 * LINE:
        least = vmin(measure_lines(centres, entries, count, first, 4, out), least)
    if whole < centres.stride:
        least = vmin(measure_lines(centres, entries, count, whole, 2, out), least)
    cdef double value = lanes_min(least)
    for first from 0 <= first < centres.stride by 2 * LINE:
        farther = 0
        for c from 0 <= c < 2 * LINE by LANES:
            farther |= less_bits(splat(value), load(out + first + c)) << c
        if lowest_bit(~farther) < 2 * LINE:
            break
    return Least(first + lowest_bit(~farther), value)

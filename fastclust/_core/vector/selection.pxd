# Keeps the smallest entries of tiles in neighbour lists.

from libc.stdint cimport uint64_t

from fastclust._core.kernels cimport SIDE, Lists
from fastclust._core.primitives cimport (
    INF, LANES, if_less, index, less_bits, load, lowest_bit, splat, store, vec, vmax, vmin,
)

cdef enum:
    WORD = 64


cdef inline void insert(double* values, double* ids, index length, double value,
                        index id) noexcept nogil:
    """Shift a sorted list without a branch: each entry stays, takes `value`, or moves up one."""
    cdef vec new = splat(value), here, before
    cdef index k
    cdef double[LANES] front  # minus infinity in the lane that has nothing before it
    for k in range(LANES):
        front[k] = INF if k else -INF
    for k from length - LANES >= k > -1 by LANES:
        here, before = load(values + k), load(values + k - 1)
        if k == 0:
            before = vmin(before, load(front))
        store(ids + k, if_less(
            new, here, if_less(new, before, load(ids + k - 1), splat(<double>id)), load(ids + k)
        ))
        here = vmin(here, vmax(before, new))
        store(values + k, here)


cdef inline void enlist(const Lists* lists, index owner, double value, index id) noexcept nogil:
    cdef index start = owner * lists.length
    if value < lists.limits[owner]:
        insert(lists.values + start, lists.ids + start, lists.length, value, id)
        lists.limits[owner] = lists.values[start + lists.length - 1]


cdef inline void offer(const Lists* lists, const double* tile, index first_row, index rows,
                       index first_column, index columns) noexcept nogil:
    """Offer a tile, of stride SIDE, to the lists of its rows and columns.

    A tile on the diagonal holds each pair twice, so there only rows take entries.
    """
    cdef const double* values
    cdef uint64_t for_row, for_columns, inside
    cdef index r, word, k, row, column
    cdef vec x, limit
    for r in range(rows):
        row = first_row + r
        for word from 0 <= word < columns by WORD:
            values, column = tile + r * SIDE + word, first_column + word
            for_row = for_columns = 0
            limit = splat(lists.limits[row])
            for k from 0 <= k < WORD by LANES:
                x = load(values + k)
                for_row |= less_bits(x, limit) << k
                for_columns |= less_bits(x, load(lists.limits + column + k)) << k
            inside = ~<uint64_t>0 >> (WORD - min(columns - word, WORD))
            for_row &= inside
            for_columns &= inside if first_row != first_column else 0
            while for_row:
                k = lowest_bit(for_row)
                for_row &= for_row - 1
                if column + k != row:
                    enlist(lists, row, values[k], column + k)
            while for_columns:
                k = lowest_bit(for_columns)
                for_columns &= for_columns - 1
                enlist(lists, column + k, values[k], row)

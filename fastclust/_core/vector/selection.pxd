# Keeps the smallest entries of tiles in neighbour lists.

from libc.stdint cimport uint64_t

from fastclust._core.kernels cimport Lists
from fastclust._core.primitives cimport (
    INF, LANES, if_less, index, less_bits, load, lowest_bit, preceded, splat, store, vec, vmax, vmin,
)

cdef enum:
    WORD = 64


cdef inline void insert(const Lists* lists, index owner, double value, index id) noexcept nogil:
    """Shift a sorted list without a branch: each entry stays, takes `value`, or moves up one."""
    cdef double* values = lists.values + owner * lists.length
    cdef double* ids = lists.ids + owner * lists.length
    cdef vec new = splat(value), last = splat(-INF), last_id = last, here, here_id, before
    cdef index k
    for k from 0 <= k < lists.length by LANES:
        here, here_id = load(values + k), load(ids + k)
        before = preceded(here, last)
        store(ids + k, if_less(
            new, here, if_less(new, before, preceded(here_id, last_id), splat(<double>id)), here_id
        ))
        store(values + k, vmin(here, vmax(before, new)))
        last, last_id = here, here_id
    lists.limits[owner] = values[lists.length - 1]


cdef inline void offer_by(Lists lists, const double* tile, index stride, index first_row,
                          index rows, index first_column, index columns,
                          bint both) noexcept nogil:
    cdef const double* values
    cdef uint64_t for_row, for_columns, inside
    cdef index r, word, k, row, column
    cdef vec x, limit
    for word from 0 <= word < columns by WORD:
        inside = ~<uint64_t>0 >> (WORD - min(columns - word, WORD))
        for r in range(rows):
            row, column, values = first_row + r, first_column + word, tile + r * stride + word
            for_row = for_columns = 0
            limit = splat(lists.limits[row])
            for k from 0 <= k < WORD by LANES:
                x = load(values + k)
                for_row |= less_bits(x, limit) << k
                for_columns |= less_bits(x, load(lists.limits + column + k)) << k
            for_row &= inside & ~(<uint64_t>(0 <= row - column < WORD) << (row - column & WORD - 1))
            for_columns &= inside if both else 0
            while for_row:
                k = lowest_bit(for_row)
                for_row &= for_row - 1
                if values[k] < lists.limits[row]:
                    insert(&lists, row, values[k], column + k)
            while for_columns:
                k = lowest_bit(for_columns)
                for_columns &= for_columns - 1
                insert(&lists, column + k, values[k], row)


cdef inline void offer(const Lists* lists, const double* tile, index stride, index first_row,
                       index rows, index first_column, index columns, bint both) noexcept nogil:
    """Offer a tile to the lists of its rows, and with `both` to those of its columns.

    Rows are read on to a multiple of WORD.
    """
    offer_by(lists[0], tile, stride, first_row, rows, first_column, columns, both)

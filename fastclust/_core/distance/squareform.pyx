"""Converts between condensed and square matrices, for items of any plain type."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport LINE, index, prefetch
from fastclust._core.runtime.strided cimport Strided, require_shape, row_origin, strided

cdef enum:
    CHUNK_ROWS = 32  # These rows are written together, so that each cache line read is used whole.

ctypedef fused item:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef inline void expand_rows(const item* condensed, item* square, index count, index start,
                             index stop) noexcept nogil:
    cdef index left, i, j, at
    for left from 0 <= left < stop by CHUNK_ROWS:
        for j in range(left + CHUNK_ROWS, min(left + 2 * CHUNK_ROWS, start)):
            for i from start <= i < stop + LINE by LINE:  # The next block's lines are far apart.
                prefetch(condensed + row_origin(j, count) + i)
        for i in range(start, stop):
            at = row_origin(left, count) + i
            for j in range(left, min(left + CHUNK_ROWS, i)):
                square[i * count + j] = condensed[at]
                at += count - j - 2
    for i in range(start, stop):
        square[i * count + i] = 0
        memcpy(square + i * count + i + 1, condensed + row_origin(i, count) + i + 1,
               (count - i - 1) * sizeof(item))


@cython.internal
cdef class Converter:
    cdef Strided condensed, square

    cdef int expand(self, index start, index stop, int worker) except -1 nogil:
        cdef const char* source = self.condensed.data
        cdef char* out = self.square.data
        cdef index count = self.square.width
        if self.square.itemsize == 8:
            expand_rows(<const uint64_t*>source, <uint64_t*>out, count, start, stop)
        elif self.square.itemsize == 4:
            expand_rows(<const uint32_t*>source, <uint32_t*>out, count, start, stop)
        elif self.square.itemsize == 2:
            expand_rows(<const uint16_t*>source, <uint16_t*>out, count, start, stop)
        else:
            expand_rows(<const uint8_t*>source, <uint8_t*>out, count, start, stop)
        return 0

    cdef int condense(self, index start, index stop, int worker) except -1 nogil:
        cdef index count = self.square.width, size = self.square.itemsize, i
        for i in range(start, stop):
            memcpy(self.condensed.data + (row_origin(i, count) + i + 1) * size,
                   self.square.data + (i * count + i + 1) * size, (count - i - 1) * size)
        return 0


def convert(Team team, condensed, square, bint to_square):
    """Fill `square` from `condensed`, or the reverse.

    Both are aligned and C-ordered, with items of 1, 2, 4 or 8 bytes.
    """
    cdef Converter job = Converter()
    require_shape(square, (len(square), len(square)))
    require_shape(condensed, (len(square) * (len(square) - 1) // 2,))
    job.condensed, job.square = strided(condensed), strided(square)
    with nogil:
        team.each(<Task>Converter.expand if to_square else <Task>Converter.condense, job,
                  job.square.width, CHUNK_ROWS)

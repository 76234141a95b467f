"""Condensed matrices to square ones and back, for items of any plain type."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastclust._core.runtime.simd cimport index
from fastclust._core.runtime.strided cimport Strided, require_shape, row_origin, strided
from fastclust._core.runtime.parallel cimport Task, Team

cdef enum:
    BAND = 32  # rows that are written together, so that each cache line read is used whole

ctypedef fused item:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef inline void unfold_band(const item* condensed, item* square, index count, index start,
                             index stop) noexcept nogil:
    cdef index left, i, j, at
    for left from 0 <= left < stop by BAND:
        for i in range(start, stop):
            at = row_origin(left, count) + i
            for j in range(left, min(left + BAND, i)):
                square[i * count + j] = condensed[at]
                at += count - j - 2
    for i in range(start, stop):
        square[i * count + i] = 0
        memcpy(square + i * count + i + 1, condensed + row_origin(i, count) + i + 1,
               (count - i - 1) * sizeof(item))


@cython.internal
cdef class Folder:
    cdef Strided condensed, square

    cdef int unfold(self, index start, index stop, int worker) except -1 nogil:
        cdef const char* source = self.condensed.data
        cdef char* out = self.square.data
        cdef index count = self.square.width
        if self.square.itemsize == 8:
            unfold_band(<const uint64_t*>source, <uint64_t*>out, count, start, stop)
        elif self.square.itemsize == 4:
            unfold_band(<const uint32_t*>source, <uint32_t*>out, count, start, stop)
        elif self.square.itemsize == 2:
            unfold_band(<const uint16_t*>source, <uint16_t*>out, count, start, stop)
        else:
            unfold_band(<const uint8_t*>source, <uint8_t*>out, count, start, stop)
        return 0

    cdef int fold(self, index start, index stop, int worker) except -1 nogil:
        cdef index count = self.square.width, size = self.square.itemsize, i
        for i in range(start, stop):
            memcpy(self.condensed.data + (row_origin(i, count) + i + 1) * size,
                   self.square.data + (i * count + i + 1) * size, (count - i - 1) * size)
        return 0


def convert(Team team, condensed, square, bint to_square):
    """Fill one from the other. Both are aligned and C-ordered, with items of 1, 2, 4 or 8 bytes."""
    cdef Folder job = Folder()
    require_shape(square, (len(square), len(square)))
    require_shape(condensed, (len(square) * (len(square) - 1) // 2,))
    job.condensed, job.square = strided(condensed), strided(square)
    with nogil:
        team.each(<Task>Folder.unfold if to_square else <Task>Folder.fold, job, job.square.width,
                  BAND)

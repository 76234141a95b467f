from fastclust._core.arena cimport Arena
from fastclust._core.formulas cimport Finish
from fastclust._core.kernels cimport SIDE, Block
from fastclust._core.primitives cimport LINE, index
from fastclust._core.team cimport Team

cdef enum:
    DEAR = 2  # the cost from which a pair is better mirrored than computed twice


cdef class Source:
    cdef readonly index count
    cdef readonly double cost  # of one pair, in rough nanoseconds: only ever picks a path
    cdef readonly Finish finish
    cdef index point_bytes  # of a packed point

    cdef Block reserve(self, Arena arena, index capacity) except *
    cdef Block cut(self, const Block* block, index start, index count) noexcept nogil
    cdef void pack(self, Block* block) noexcept nogil
    cdef void tile(self, const Block* rows, const Block* columns, double* out,
                   index stride) noexcept nogil
    cdef void gather(self, Block* rows, Block* columns, double* out) noexcept nogil


cdef class Packing:
    cdef Source source
    cdef Arena arena
    cdef Block whole

    cdef int fill(self, Team team, const index* ids, index count) except -1 nogil
    cdef int pack_some(self, index start, index stop, int worker) except -1 nogil
    cdef Block cut(self, index start, index count) noexcept nogil


cdef inline void mirror(const double* tile, index top, index rows, index left, index columns,
                        double* matrix, index stride) noexcept nogil:
    """Copy the part of a tile that is above a matrix's diagonal to below it, by cache lines."""
    cdef index corner, i, j
    for corner from top <= corner < top + rows by LINE:
        for j in range(max(left, corner + 1), left + columns):
            for i in range(corner, min(corner + LINE, top + rows, j)):
                matrix[j * stride + i] = tile[(i - top) * SIDE + j - left]

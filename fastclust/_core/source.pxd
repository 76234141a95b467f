from fastclust._core.arena cimport Arena
from fastclust._core.formulas cimport Finish
from fastclust._core.kernels cimport Block
from fastclust._core.primitives cimport index
from fastclust._core.team cimport Team

cdef enum:
    MIRROR_COST = 1  # of a pair: from here it is better mirrored than computed twice
    DEAR = 2  # from here tall tiles pay, since they read each column fewer times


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
    cdef Block pack_at(self, index start, const index* ids, index count) noexcept nogil

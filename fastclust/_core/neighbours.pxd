from fastclust._core.arena cimport Arena
from fastclust._core.kernels cimport Lists
from fastclust._core.layout cimport Layout
from fastclust._core.primitives cimport index
from fastclust._core.team cimport Team


cdef class Neighbours:
    cdef Team team
    cdef Arena arena
    cdef index count
    cdef Lists lists
    cdef Layout layout
    cdef double* tiles
    cdef index offset, parity

    cdef int clear(self, index start, index stop, int worker) except -1 nogil
    cdef int collect(self, Layout layout) except -1
    cdef int offer_tiles(self, index start, index stop, int worker) except -1 nogil

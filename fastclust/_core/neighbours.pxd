from fastclust._core.arena cimport Arena
from fastclust._core.kernels cimport Lists
from fastclust._core.primitives cimport index
from fastclust._core.team cimport Team


cdef class Neighbours:
    cdef Team team
    cdef Arena arena
    cdef index count
    cdef Lists lists
    cdef readonly bint exact  # if not, the values are lower bounds

    cdef int clear(self, index start, index stop, int worker) except -1 nogil

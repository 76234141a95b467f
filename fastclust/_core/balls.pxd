from fastclust._core.arena cimport Arena
from fastclust._core.layout cimport Layout
from fastclust._core.points cimport Euclidean
from fastclust._core.primitives cimport index


cdef class Balls:
    cdef Layout layout
    cdef Euclidean points
    cdef Arena arena
    cdef double* centres  # by group and ball
    cdef double* radii
    cdef double* lightest  # by group: the least weight
    cdef double* scratch

    cdef int enclose(self, index group, index stop, int worker) except -1 nogil
    cdef bint apart(self, index i, index j, double limit) noexcept nogil

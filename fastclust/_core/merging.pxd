from fastclust._core.arena cimport Arena
from fastclust._core.clusters cimport Clusters
from fastclust._core.kernels cimport Least
from fastclust._core.primitives cimport index
from fastclust._core.team cimport Team


cdef class Finder:
    cdef Clusters clusters
    cdef Team team
    cdef Arena arena
    cdef index count  # it names clusters by positions below this
    cdef bint spent  # merging should go on by other means

    cdef bint holds(self, index a) noexcept nogil
    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil
    cdef int guess(self, index a, Least* found, int worker) except -1 nogil
    cdef int merge(self, index a, index b, double height) except -1 nogil
    cdef int tidy(self) except -1 nogil


cpdef follow_chain(Finder finder, bint deep=*)
cpdef merge_closest_first(Finder finder)

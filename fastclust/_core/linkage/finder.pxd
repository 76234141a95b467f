from fastclust._core.runtime.arena cimport Arena
from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport Least
from fastclust._core.runtime.simd cimport index
from fastclust._core.runtime.parallel cimport Team

cdef enum:
    CHECK_EVERY = 16  # A serial loop looks at the clock once in this many steps.
    SEARCH_CHUNK = 64  # A parallel loop hands out this many searches at a time.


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
    cdef int report(self) except -1 nogil


cdef class Searches:
    cdef Finder finder
    cdef Arena arena
    cdef Least* answers
    cdef index* queue
    cdef index* changed  # When each cluster last took part in a merge.

    cdef int ask(self, index start, index stop, int worker) except -1 nogil

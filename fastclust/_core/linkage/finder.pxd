from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport Least
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport index

cdef enum:
    CHECK_EVERY = 16  # A serial loop checks for Ctrl-C once in this many steps.
    SEARCH_CHUNK = 64  # A parallel loop hands out this many searches at a time.


cdef class Finder:
    cdef Clusters clusters
    cdef Team team
    cdef Arena arena
    cdef index count  # Clusters are identified by positions from 0 to count - 1.
    cdef bint exhausted  # Whether another finder should take over.

    cdef bint is_live(self, index a) noexcept nogil
    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil
    cdef int try_nearest(self, index a, Least* found, int worker) except -1 nogil
    cdef int merge(self, index a, index b, double height) except -1 nogil
    cdef int finish_merges(self) except -1 nogil
    cdef int report(self) except -1 nogil


cdef class Searches:
    cdef Finder finder
    cdef Arena arena
    cdef Least* answers
    cdef index* queue
    cdef index* changed  # When each cluster last took part in a merge.

    cdef int search_queued(self, index start, index stop, int worker) except -1 nogil

from libc.stdint cimport uint8_t, uint64_t

from fastclust._core.distance.source cimport Source
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport index

cdef enum Stage:
    COUNTING  # Find the core points.
    LINKING  # Join the core points that are neighbours.
    BORDERING  # Label the other points that have a core neighbour.

cdef enum:  # `common_root` returns these when there is no common root.
    DIVIDED = -1  # The core points are in several sets.
    NO_CORES = -2


cdef class Dbscan:
    cdef Team team
    cdef Arena arena
    cdef Stage stage
    cdef index count, panels
    cdef const double[::1] weights
    cdef double min_samples, radius, limit
    cdef double enough  # A count stops at this mass, which no weights can bring under min_samples.
    cdef Source source  # It confirms each neighbour. It is None if the adjacency masks are exact.

    # By slot
    cdef index* ids  # The point in the slot, or -1 if it is empty.
    cdef double* masses  # The total weight of the neighbours counted so far.
    cdef index* sets
    cdef index* labels

    # By panel, with a bit for each slot
    cdef uint8_t* active  # The points whose neighbours this stage still needs.
    cdef uint8_t* cores

    cdef int allocate(self, index* ids, index panels) except -1
    cdef int sweep(self) except -1
    cdef int run_stages(self) except -1
    cdef void begin(self, Stage stage) noexcept nogil
    cdef void add_neighbours(self, index rows, index columns, uint64_t adjacency) noexcept nogil
    cdef bint confirmed(self, index row, index column) noexcept nogil
    cdef index common_root(self, index first, index last) noexcept nogil
    cdef void label_cores(self) noexcept nogil

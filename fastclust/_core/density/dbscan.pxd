from libc.stdint cimport uint8_t, uint64_t

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.distance.source cimport Source
from fastclust._core.runtime.simd cimport index
from fastclust._core.runtime.parallel cimport Team

cdef enum Stage:
    COUNTING  # finds the core points
    LINKING  # joins those that are neighbours
    BORDERING  # labels the other points that have a core neighbour

cdef enum:  # in place of the core point to which all those of some panels are joined
    DIVIDED = -1
    NO_CORES = -2


cdef class Dbscan:
    cdef Team team
    cdef Arena arena
    cdef Stage stage
    cdef index count, panels
    cdef const double[::1] weights
    cdef bint signed_weights  # so that no count can stop early
    cdef double enough, radius, limit
    cdef Source source  # confirms neighbours, where an adjacency may hold too many

    # By slot
    cdef index* ids  # -1 if empty
    cdef double* masses
    cdef index* sets
    cdef index* labels

    # By panel, with a bit for each slot
    cdef uint8_t* wanted  # by this stage, as rows
    cdef uint8_t* cores

    cdef int allocate(self, index* ids, index panels) except -1
    cdef int sweep(self) except -1
    cdef int take_stages(self) except -1
    cdef void begin(self, Stage stage) noexcept nogil
    cdef void take(self, index rows, index columns, uint64_t adjacency) noexcept nogil
    cdef bint confirmed(self, index row, index column) noexcept nogil
    cdef index joined_to(self, index first, index last) noexcept nogil
    cdef void number(self) noexcept nogil

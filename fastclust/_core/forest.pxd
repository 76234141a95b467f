from fastclust._core.clusters cimport Clusters
from fastclust._core.kernels cimport Least
from fastclust._core.neighbours cimport Neighbours
from fastclust._core.points cimport Euclidean
from fastclust._core.primitives cimport index

cdef enum:
    MEMORY = 64  # components whose best exit a chunk remembers

# The points of one chunk that may have their component's best exit.
cdef struct Ballot:
    index end  # of its entries in `proposals`, which start at the chunk's first point
    index[MEMORY] tags, places


cdef class Forest(Clusters):
    cdef Neighbours neighbours
    cdef Euclidean points  # measures edges, where the lists hold only lower bounds
    cdef index* sets
    cdef index* roots
    cdef Least* exits  # by point: its nearest outside its component; or -1, and a lower bound
    cdef Least* best  # by root: the point with the shortest exit
    cdef int* proposals  # a negative entry says where the next chunk's start

    cdef void read_lists(self, index start, index stop) noexcept nogil
    cdef int read_and_propose(self, index start, index stop, int worker) except -1 nogil
    cdef void count_ballots(self) noexcept nogil
    cdef int take_proven_exits(self) except -1 nogil
    cdef void take(self, index point, index other, double length) noexcept nogil
    cdef int join(self) except -1 nogil
    cdef int join_nearby(self, index start, index stop, int worker) except -1 nogil
    cdef int find_roots(self, index start, index stop, int worker) except -1 nogil
    cdef int retag(self, index start, index stop, int worker) except -1 nogil
    cdef void conclude(self) noexcept nogil

    cdef inline void open_ballot(self, Ballot* ballot, index start) noexcept nogil:
        ballot.end = start
        for i in range(MEMORY):
            ballot.tags[i] = -1

    cdef inline void propose(self, Ballot* ballot, index point) noexcept nogil:
        cdef size_t tag = <index>self.tags[point]
        cdef bint new = ballot.tags[tag % MEMORY] != <index>tag
        cdef index place = ballot.end if new else ballot.places[tag % MEMORY]
        cdef index rival = point if new else self.proposals[place]
        ballot.tags[tag % MEMORY], ballot.places[tag % MEMORY] = tag, place
        ballot.end += new
        cdef bint better = beats(self.exits[point], self.exits[rival].value)
        self.proposals[place] = point if better else rival

    cdef inline void close_ballot(self, const Ballot* ballot, index stop) noexcept nogil:
        if ballot.end < stop:
            self.proposals[ballot.end] = -stop


cdef inline bint beats(Least exit, double length) noexcept nogil:
    """At equal lengths, an exit that is known beats a bound."""
    return (exit.value < length) | (exit.value == length) & (exit.at >= 0)

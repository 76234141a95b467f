from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport Least
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.runtime.simd cimport index

cdef enum:
    MEMORY = 64  # components whose best out_edge a chunk remembers

# The points of one chunk that may have their component's best out_edge.
cdef struct Proposals:
    index end  # of its entries in `proposals`, which start at the chunk's first point
    index[MEMORY] components, places


cdef class Boruvka(Clusters):
    cdef KnnGraph neighbours
    cdef index* sets
    cdef index* roots
    cdef Least* out_edges  # by point: its nearest outside its component; or -1, and a lower bound
    cdef Least* best  # by root: the point with the shortest out_edge
    cdef int* proposals  # a negative entry says where the next chunk's start

    cdef void read_lists(self, index start, index stop) noexcept nogil
    cdef int read_and_propose(self, index start, index stop, int worker) except -1 nogil
    cdef void accept_proposals(self) noexcept nogil
    cdef int take_proven_edges(self) except -1 nogil
    cdef void take(self, index point, index other, double length) noexcept nogil
    cdef int join(self) except -1 nogil
    cdef int join_nearby(self, index start, index stop, int worker) except -1 nogil
    cdef int find_roots(self, index start, index stop, int worker) except -1 nogil
    cdef int set_components(self, index start, index stop, int worker) except -1 nogil
    cdef void conclude(self) noexcept nogil

    cdef inline void open_proposals(self, Proposals* chunk, index start) noexcept nogil:
        chunk.end = start
        for i in range(MEMORY):
            chunk.components[i] = -1

    cdef inline void propose(self, Proposals* chunk, index point) noexcept nogil:
        cdef size_t component = <index>self.components[point]
        cdef bint new = chunk.components[component % MEMORY] != <index>component
        cdef index place = chunk.end if new else chunk.places[component % MEMORY]
        cdef index rival = point if new else self.proposals[place]
        chunk.components[component % MEMORY], chunk.places[component % MEMORY] = component, place
        chunk.end += new
        cdef bint better = beats(self.out_edges[point], self.out_edges[rival].value)
        self.proposals[place] = point if better else rival

    cdef inline void close_proposals(self, const Proposals* chunk, index stop) noexcept nogil:
        if chunk.end < stop:
            self.proposals[chunk.end] = -stop


cdef inline bint beats(Least out_edge, double length) noexcept nogil:
    """At equal lengths, an out_edge that is known beats a bound."""
    return (out_edge.value < length) | (out_edge.value == length) & (out_edge.at >= 0)

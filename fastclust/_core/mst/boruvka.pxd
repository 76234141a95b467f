from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport Least
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.runtime.simd cimport index

cdef enum:
    CACHE_SLOTS = 64  # A chunk caches the best outgoing edge of this many components.

# A chunk proposes the points that may have their component's shortest outgoing edge. A
# direct-mapped cache holds the place in `proposals` of each recent component's best point.
cdef struct Proposals:
    index end  # The end of its entries in `proposals`, which start at the chunk's first point.
    index[CACHE_SLOTS] components, places


cdef class Boruvka(Clusters):
    cdef KnnGraph neighbours
    cdef index* sets
    cdef index* roots
    # For each point, its nearest point in another component; or if that is unknown, -1 and a lower
    # bound on the distance.
    cdef Least* out_edges
    cdef Least* best  # For each root, the point of its component with the shortest outgoing edge.
    cdef int* proposals  # An entry -i says that the next chunk's proposals start at index i.

    cdef void read_lists(self, index start, index stop) noexcept nogil
    cdef int read_and_propose(self, index start, index stop, int worker) except -1 nogil
    cdef void accept_proposals(self) noexcept nogil
    cdef int take_proven_edges(self) except -1 nogil
    cdef void add_edge(self, index point, index other, double length) noexcept nogil
    cdef int join(self) except -1 nogil
    cdef int join_nearby(self, index start, index stop, int worker) except -1 nogil
    cdef int find_roots(self, index start, index stop, int worker) except -1 nogil
    cdef int set_components(self, index start, index stop, int worker) except -1 nogil
    cdef void compact_edges(self) noexcept nogil

    cdef inline void open_proposals(self, Proposals* chunk, index start) noexcept nogil:
        chunk.end = start
        for i in range(CACHE_SLOTS):
            chunk.components[i] = -1

    cdef inline void propose(self, Proposals* chunk, index point) noexcept nogil:
        cdef size_t component = <index>self.components[point]
        cdef bint new = chunk.components[component % CACHE_SLOTS] != <index>component
        cdef index place = chunk.end if new else chunk.places[component % CACHE_SLOTS]
        cdef index rival = point if new else self.proposals[place]
        chunk.components[component % CACHE_SLOTS] = component
        chunk.places[component % CACHE_SLOTS] = place
        chunk.end += new
        cdef bint better = beats(self.out_edges[point], self.out_edges[rival].value)
        self.proposals[place] = point if better else rival

    cdef inline void close_proposals(self, const Proposals* chunk, index stop) noexcept nogil:
        if chunk.end < stop:
            self.proposals[chunk.end] = -stop


cdef inline bint beats(Least out_edge, double length) noexcept nogil:
    """At equal lengths, a known edge beats a lower bound."""
    return (out_edge.value < length) | (out_edge.value == length) & (out_edge.at >= 0)

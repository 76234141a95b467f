from libcpp.vector cimport vector

from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.distance.points cimport Points
from fastclust._core.kernels.dispatch cimport Nodes, Query, box_at, panel_at
from fastclust._core.neighbors.kdtree_build cimport Splitter
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport LINE, index


cdef class KdTree:
    cdef Team team
    cdef Arena arena, storage  # `storage` holds the nodes, and is replaced if they outgrow it.
    cdef Points source  # The distances by which it searches.
    cdef Euclidean points  # The positions of the source's points. A Euclidean source is its own.
    cdef Splitter splitter
    cdef Nodes nodes
    cdef readonly index count  # The number of points before any were removed.
    cdef index node_count, panel_count, node_capacity, panel_capacity
    cdef index* slots  # The slot of each point.
    cdef index* homes  # The link to the leaf that holds each panel.
    cdef vector[index] leaves  # The link to each leaf, in depth-first order.
    cdef index* starts  # After `renumber`, leaf i holds points starts[i] to starts[i + 1] - 1.
    cdef const double* traits
    cdef const double* components

    cdef int set_source(self, Points source) except -1
    cdef int build(self, index count) except -1 nogil
    cdef int allocate(self) except -1
    cdef int fill_leaves(self, index start, index stop, int worker) except -1 nogil
    cdef int refit(self) except -1 nogil
    cdef int refit_leaves(self, index start, index stop, int worker) except -1 nogil
    cdef int label(self, const double* traits) except -1 nogil
    cdef int label_leaves(self, index start, index stop, int worker) except -1 nogil
    cdef int set_components(self, const double* components) except -1 nogil
    cdef int set_leaf_components(self, index start, index stop, int worker) except -1 nogil
    cdef int rebuild(self) except -1 nogil
    cdef void remove(self, index id) noexcept nogil
    cdef void place(self, index id, index slot) noexcept nogil
    cdef void refit_above(self, index slot) noexcept nogil
    cdef Query box_query(self, index link, double* corners, double limit) noexcept nogil
    cdef int search_from(self, index id, Query* query, int worker) except -1 nogil

    cdef inline double* box(self, index link) noexcept nogil:
        return box_at(&self.nodes, link)

    cdef inline double* point(self, size_t slot) noexcept nogil:
        """The address of a slot's first coordinate. Its other numbers follow LINE doubles apart."""
        return panel_at(&self.nodes, slot // LINE) + slot % LINE

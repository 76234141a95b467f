# Tests which points are within a radius of which. Every limit is a squared distance. An adjacency
# mask covers LINE by LINE pairs, with bit LINE * row + column set for a pair under the limit.

from libc.stdint cimport uint64_t

from fastclust._core.kernels.dispatch cimport SIDE, Nodes, Query, box_at, panel_at
from fastclust._core.kernels.kdtree_knn cimport squares_to_box, squares_to_panel
from fastclust._core.kernels.kdtree_search cimport measure
from fastclust._core.runtime.simd cimport LANES, LINE, index, less_bits, load, splat, vec


cdef inline uint64_t near_children(const Nodes* tree, index node,
                                   const Query* query) noexcept nogil:
    """A bit for each child of a node whose box is under the query's limit."""
    cdef double[LINE] keys
    return measure(True, box_at(tree, LINE * node), tree.width, query, keys)


cdef inline uint64_t near_lanes(const Nodes* tree, index panel, index link,
                                double limit) noexcept nogil:
    """A bit for each point of a panel whose squared distance to a box is under the limit."""
    cdef uint64_t bits = 0
    cdef index v
    for v from 0 <= v < LINE by LANES:
        bits |= less_bits(squares_to_box(panel_at(tree, panel) + v, box_at(tree, link), tree.width),
                          splat(limit)) << v
    return bits


cdef inline uint64_t adjacent(const Nodes* tree, index rows, index columns,
                              double limit) noexcept nogil:
    """The adjacency mask of two panels."""
    cdef vec[LINE] squares
    cdef uint64_t bits = 0
    cdef index v, row
    for v from 0 <= v < LINE by LANES:
        squares_to_panel(panel_at(tree, columns) + v, panel_at(tree, rows), tree.width, squares)
        for row in range(LINE):
            bits |= less_bits(squares[row], splat(limit)) << (LINE * row + v)
    return bits


cdef inline uint64_t under(const double* tile, double limit) noexcept nogil:
    """The adjacency mask of the first LINE rows and columns of a tile of stride SIDE."""
    cdef uint64_t bits = 0
    cdef index v, row
    for row in range(LINE):
        for v from 0 <= v < LINE by LANES:
            bits |= less_bits(load(tile + row * SIDE + v), splat(limit)) << (LINE * row + v)
    return bits

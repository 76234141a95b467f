# Tests which points are within a radius of which. Every limit is a reduced distance. An adjacency
# mask covers LINE by LINE pairs, with bit LINE * row + column set for a pair under the limit.

from libc.stdint cimport uint64_t

from fastclust._core.kernels.dispatch cimport (
    CHEBYSHEV, CITYBLOCK, MINKOWSKI, SIDE, SQUARES, Formula, Nodes, Query, box_at, panel_at,
)
from fastclust._core.kernels.kdtree_knn cimport bounds_to_box, distances_to_panel
from fastclust._core.kernels.kdtree_search cimport measure
from fastclust._core.runtime.simd cimport LANES, LINE, index, less_bits, load, splat, vec


cdef inline uint64_t near_children(const Nodes* tree, index node,
                                   const Query* query) noexcept nogil:
    """A bit for each child of a node whose box is under the query's limit."""
    cdef double[LINE] keys
    cdef const double* boxes = box_at(tree, LINE * node)
    if tree.norm.formula == SQUARES:
        return measure(SQUARES, &tree.norm, True, boxes, tree.width, query, keys)
    if tree.norm.formula == CITYBLOCK:
        return measure(CITYBLOCK, &tree.norm, True, boxes, tree.width, query, keys)
    if tree.norm.formula == CHEBYSHEV:
        return measure(CHEBYSHEV, &tree.norm, True, boxes, tree.width, query, keys)
    return measure(MINKOWSKI, &tree.norm, True, boxes, tree.width, query, keys)


cdef inline uint64_t near_lanes_in(Formula formula, const Nodes* tree, index panel, index link,
                                   double limit) noexcept nogil:
    cdef uint64_t bits = 0
    cdef vec bounds
    cdef index v
    for v from 0 <= v < LINE by LANES:
        bounds = bounds_to_box(formula, &tree.norm, panel_at(tree, panel) + v, box_at(tree, link),
                               tree.width)
        bits |= less_bits(bounds, splat(limit)) << v
    return bits


cdef inline uint64_t near_lanes(const Nodes* tree, index panel, index link,
                                double limit) noexcept nogil:
    """A bit for each point of a panel whose bound to a box is under the limit."""
    if tree.norm.formula == SQUARES:
        return near_lanes_in(SQUARES, tree, panel, link, limit)
    if tree.norm.formula == CITYBLOCK:
        return near_lanes_in(CITYBLOCK, tree, panel, link, limit)
    if tree.norm.formula == CHEBYSHEV:
        return near_lanes_in(CHEBYSHEV, tree, panel, link, limit)
    return near_lanes_in(MINKOWSKI, tree, panel, link, limit)


cdef inline uint64_t adjacent_in(Formula formula, const Nodes* tree, index rows, index columns,
                                 double limit) noexcept nogil:
    cdef vec[LINE] distances
    cdef uint64_t bits = 0
    cdef index v, row
    for v from 0 <= v < LINE by LANES:
        distances_to_panel(formula, &tree.norm, panel_at(tree, columns) + v, panel_at(tree, rows),
                           tree.width, splat(limit), distances)
        for row in range(LINE):
            bits |= less_bits(distances[row], splat(limit)) << (LINE * row + v)
    return bits


cdef inline uint64_t adjacent(const Nodes* tree, index rows, index columns,
                              double limit) noexcept nogil:
    """The adjacency mask of two panels."""
    if tree.norm.formula == SQUARES:
        return adjacent_in(SQUARES, tree, rows, columns, limit)
    if tree.norm.formula == CITYBLOCK:
        return adjacent_in(CITYBLOCK, tree, rows, columns, limit)
    if tree.norm.formula == CHEBYSHEV:
        return adjacent_in(CHEBYSHEV, tree, rows, columns, limit)
    return adjacent_in(MINKOWSKI, tree, rows, columns, limit)


cdef inline uint64_t under(const double* tile, double limit) noexcept nogil:
    """The adjacency mask of the first LINE rows and columns of a tile of stride SIDE."""
    cdef uint64_t bits = 0
    cdef index v, row
    for row in range(LINE):
        for v from 0 <= v < LINE by LANES:
            bits |= less_bits(load(tile + row * SIDE + v), splat(limit)) << (LINE * row + v)
    return bits

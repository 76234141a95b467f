# Finds the distance to a neighbour of high rank in the kd-tree, without sorting the nearer ones.

from libc.stdint cimport uint64_t
from libcpp.algorithm cimport nth_element

from fastclust._core.kernels.dispatch cimport (
    CHEBYSHEV, CITYBLOCK, MAX_LEAF, MINKOWSKI, SQUARES, Child, Formula, Nodes, Query, Selection,
)
from fastclust._core.kernels.kdtree_search cimport STACK, Pending, below, measure_leaf, open_node
from fastclust._core.runtime.simd cimport (
    INF, LANES, LINE, if_less, index, lanes_sum, load, lowest_bit, splat, vec,
)


cdef inline void collect_leaf(Formula formula, const Nodes* tree, Query* query, Child leaf,
                              Selection* selection) noexcept nogil:
    """Count a leaf's keys that are under the floor, and keep the others that are under the limit.
    """
    cdef double[MAX_LEAF] keys
    cdef index count = leaf.panels * LINE, kept = selection.kept, k
    cdef uint64_t bits = measure_leaf(formula, tree, tree.width, query, leaf, keys)
    cdef vec nearer = splat(0)
    for k from 0 <= k < count by LANES:
        nearer = nearer + if_less(load(keys + k), splat(selection.floor), splat(1), splat(0))
    selection.rank -= <index>lanes_sum(nearer)
    bits &= ~below(keys, count, selection.floor)
    while bits:
        selection.keys[kept] = keys[lowest_bit(bits)]
        kept += 1
        bits &= bits - 1
    selection.kept = kept


cdef inline double keep_least(Selection* selection) noexcept nogil:
    """Drop all but the `rank` least keys, and return the greatest of those."""
    nth_element(selection.keys, selection.keys + selection.rank - 1,
                selection.keys + selection.kept)
    selection.kept = selection.rank
    return selection.keys[selection.rank - 1]


cdef inline double select_in(Formula formula, const Nodes* tree, Query* query,
                             Selection selection) noexcept nogil:
    cdef Pending[STACK] stack
    cdef Child child
    cdef index room = 2 * selection.rank
    cdef index depth = open_node(formula, tree, tree.width, query, 0, LINE, stack)
    while depth:
        depth -= 1
        if stack[depth].key >= query.limit:
            continue
        child = tree.children[stack[depth].link]
        if not child.panels:
            depth += open_node(formula, tree, tree.width, query, child.first, LINE, stack + depth)
            continue
        collect_leaf(formula, tree, query, child, &selection)
        if selection.rank <= 0:
            return -INF
        if selection.kept >= room:  # At least half are dropped, so each key costs constant time.
            query.limit = keep_least(&selection)
    return keep_least(&selection) if selection.kept >= selection.rank else INF


cdef inline double select_key(const Nodes* tree, Query* query, Selection selection) noexcept nogil:
    """The key of a given rank, if it is at least the floor and under the query's limit.

    Otherwise the result is minus or plus infinity, to say on which side it lies.
    """
    if tree.norm.formula == SQUARES:
        return select_in(SQUARES, tree, query, selection)
    if tree.norm.formula == CITYBLOCK:
        return select_in(CITYBLOCK, tree, query, selection)
    if tree.norm.formula == CHEBYSHEV:
        return select_in(CHEBYSHEV, tree, query, selection)
    return select_in(MINKOWSKI, tree, query, selection)

# Searches the kd-tree: one sweep bounds all of a node's children, or measures a panel of points.

from libc.stdint cimport uint64_t

from fastclust._core.formulas cimport keyed
from fastclust._core.kernels cimport MAX_LEAF, Child, Nodes, Query
from fastclust._core.primitives cimport (
    INF, LANES, LINE, if_equal, index, less_bits, load, lowest_bit, splat, store, vec, vmax,
)

cdef enum:
    VECTORS = LINE // LANES
    STACK = 1024  # LINE - 1 for each level; the builder keeps a tree under 140 deep

cdef struct Pending:
    index link
    double key


cdef inline uint64_t measure(bint boxes, const double* lines, index width, const Query* query,
                             double* keys) noexcept nogil:
    """Key LINE points, or bound LINE boxes. Returns a bit for each that is under the limit."""
    cdef vec[VECTORS] total
    cdef vec gap
    cdef index k, v, step = 2 * LINE if boxes else LINE
    cdef uint64_t bits = 0
    for v in range(VECTORS):
        total[v] = splat(0)
    if boxes or query.low != query.high:
        for k in range(width):
            for v in range(VECTORS):
                gap = vmax(load(lines + v * LANES) - query.high[k],
                           query.low[k] - load(lines + step - LINE + v * LANES))
                gap = vmax(gap, splat(0))
                total[v] = total[v] + gap * gap
            lines += step
    else:
        for k in range(width):
            for v in range(VECTORS):
                gap = load(lines + v * LANES) - query.low[k]
                total[v] = total[v] + gap * gap
            lines += step
    for v in range(VECTORS):
        gap = keyed(query.form, total[v], splat(query.trait), load(lines + v * LANES))
        gap = if_equal(load(lines + LINE + v * LANES), splat(query.tag), splat(INF), gap)
        store(keys + v * LANES, gap)
        bits |= less_bits(gap, splat(query.limit)) << v * LANES
    return bits


cdef inline index smallest(const double* keys, uint64_t bits) noexcept nogil:
    """The place of the least key among those with a bit."""
    cdef index best = lowest_bit(bits), at
    cdef double value = keys[best]
    bits &= bits - 1
    while bits:
        at = lowest_bit(bits)
        best = at if keys[at] < value else best
        value = min(value, keys[at])
        bits &= bits - 1
    return best


cdef inline int scan_leaf(const Nodes* tree, Query* query, Child leaf) except -1 nogil:
    """Visit a leaf's points, nearest first, since that lowers the limit soonest."""
    cdef double[MAX_LEAF] keys
    cdef const double* panel = tree.panels + leaf.first * (tree.width + 2) * LINE
    cdef uint64_t bits = 0, under
    cdef index k, at
    for k in range(leaf.panels):
        bits |= measure(False, panel, tree.width, query, keys + k * LINE) << k * LINE
        panel += (tree.width + 2) * LINE
    query.work += leaf.panels
    while bits:
        at = smallest(keys, bits)
        query.visit(query, tree.ids[leaf.first * LINE + at], keys[at])
        under = 0
        for k from 0 <= k < leaf.panels * LINE by LANES:
            under |= less_bits(load(keys + k), splat(query.limit)) << k
        bits &= under & ~(<uint64_t>1 << at)
    return 0


cdef inline index open_node(const Nodes* tree, Query* query, index node, uint64_t skip,
                            Pending* stack) noexcept nogil:
    """Push the children that may hold a match, with the nearest on top. Returns their number."""
    cdef double[LINE] keys
    cdef const double* boxes = tree.boxes + node * (2 * tree.width + 2) * LINE
    cdef uint64_t bits = measure(True, boxes, tree.width, query, keys) & ~skip
    cdef index count = 0, nearest, at
    query.work += 2
    if not bits:
        return 0
    nearest = smallest(keys, bits)
    bits ^= <uint64_t>1 << nearest
    while bits:
        at = lowest_bit(bits)
        stack[count] = Pending(node * LINE + at, keys[at])
        count += 1
        bits &= bits - 1
    stack[count] = Pending(node * LINE + nearest, keys[nearest])
    return count + 1


cdef inline int search(const Nodes* tree, Query* query, index home) except -1 nogil:
    """Search outward from the link `home`, or down from the root if that is -1."""
    cdef Pending[STACK] stack
    cdef Child child
    cdef index depth = 1
    if home < 0:
        depth = open_node(tree, query, 0, 0, stack)
    else:
        stack[0] = Pending(home, -INF)
    while True:
        while depth:
            depth -= 1
            if stack[depth].key < query.limit:
                child = tree.children[stack[depth].link]
                if child.panels:
                    scan_leaf(tree, query, child)
                else:
                    depth += open_node(tree, query, child.first, 0, stack + depth)
        if home < 0:
            return 0
        depth = open_node(tree, query, home // LINE, <uint64_t>1 << home % LINE, stack)
        home = tree.parents[home // LINE]

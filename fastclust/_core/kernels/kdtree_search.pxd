# Computes the kd-tree's boxes, and searches it. One vectorised loop bounds all of a node's
# children, or measures all the points of a panel.

from libc.math cimport NAN
from libc.stdint cimport uint64_t

from fastclust._core.kernels.dispatch cimport (
    CHEBYSHEV, CITYBLOCK, MAX_LEAF, MINKOWSKI, SQUARES, Child, Formula, Nodes, Norm, Query, box_at,
    panel_at,
)
from fastclust._core.kernels.kdtree_norms cimport (
    Corners, minkowski_below, minkowski_under, with_gap,
)
from fastclust._core.kernels.lance_williams cimport keyed
from fastclust._core.runtime.simd cimport (
    INF, LANES, LINE, if_equal, index, lanes_min, less_bits, load, lowest_bit, splat, store, vec,
    vmax, vmin,
)

cdef enum:
    VECTORS = LINE // LANES  # The number of vectors in a cache line.
    STACK = 1024  # A level pushes LINE - 1 more children, and a tree has under 140 levels.

# A child that is still to be searched, and a lower bound on its keys.
cdef struct Pending:
    index link
    double key


cdef inline bint fit(const Nodes* tree, index link) noexcept nogil:
    """Recompute a child's bounding box and least trait, and tell whether they changed.

    An empty slot or child is marked by infinity in its first coordinate.
    """
    cdef Child child = tree.children[link]
    cdef index step = LINE if child.panels else 2 * LINE, k, panel, v
    cdef double* box = box_at(tree, link)
    cdef const double* lanes
    cdef vec low, high, first
    cdef double least, most
    cdef bint changed = False
    for k in range(tree.width + 1):
        low, high = splat(INF), splat(-INF)
        for panel in range(child.first, child.first + max(child.panels, 1)):
            lanes = panel_at(tree, panel) if child.panels else box_at(tree, LINE * panel)
            for v from 0 <= v < LINE by LANES:
                first = load(lanes + v)
                low = if_equal(first, splat(INF), low, vmin(low, load(lanes + v + k * step)))
                high = if_equal(first, splat(INF), high,
                                vmax(high, load(lanes + v + (k + 1) * step - LINE)))
        # The last round takes the least trait, and resets the component after it to NaN.
        least, most = lanes_min(low), -lanes_min(-high) if k < tree.width else NAN
        changed |= least != box[2 * k * LINE]
        changed |= k < tree.width and most != box[(2 * k + 1) * LINE]
        box[2 * k * LINE], box[(2 * k + 1) * LINE] = least, most
    return changed


cdef inline uint64_t measure(Formula formula, const Norm* norm, bint boxes, const double* lines,
                             index width, const Query* query, double* keys) noexcept nogil:
    """Write the keys of LINE points or, with `boxes`, lower bounds on the keys in LINE boxes.

    Returns a bit for each that is under the query's limit.
    """
    cdef vec[VECTORS] total
    cdef vec gap
    cdef index k, v, step = 2 * LINE if boxes else LINE
    cdef uint64_t bits = 0
    for v in range(VECTORS):
        total[v] = splat(0)
    if formula == MINKOWSKI:
        for v in range(VECTORS):
            if boxes or query.low != query.high:
                total[v] = minkowski_below(
                    norm, width, Corners(lines + v * LANES, lines + step - LINE + v * LANES, step),
                    Corners(query.low, query.high, 1),
                )
            else:
                total[v] = minkowski_under(norm, width, lines + v * LANES, query.low, 1,
                                           splat(query.limit))
        lines += width * step
    elif boxes or query.low != query.high:
        for k in range(width):
            for v in range(VECTORS):
                gap = vmax(load(lines + v * LANES) - query.high[k],
                           query.low[k] - load(lines + step - LINE + v * LANES))
                gap = vmax(gap, splat(0))
                total[v] = with_gap(formula, norm, total[v], gap, k)
            lines += step
    else:
        for k in range(width):
            for v in range(VECTORS):
                gap = load(lines + v * LANES) - query.low[k]
                total[v] = with_gap(formula, norm, total[v], gap, k)
            lines += step
    for v in range(VECTORS):
        gap = keyed(query.form, total[v], splat(query.trait), load(lines + v * LANES))
        gap = if_equal(load(lines + LINE + v * LANES), splat(query.component), splat(INF), gap)
        store(keys + v * LANES, gap)
        bits |= less_bits(gap, splat(query.limit)) << v * LANES
    return bits


cdef inline uint64_t below(const double* keys, index count, double limit) noexcept nogil:
    cdef uint64_t bits = 0
    cdef index k
    for k from 0 <= k < count by LANES:
        bits |= less_bits(load(keys + k), splat(limit)) << k
    return bits


cdef inline index smallest(const double* keys, index count, uint64_t bits) noexcept nogil:
    """The position of the least key, which must be one of those marked in `bits`."""
    if bits & (bits - 1) == 0:
        return lowest_bit(bits)
    cdef vec least = splat(INF)
    cdef index k
    for k from 0 <= k < count by LANES:
        least = vmin(load(keys + k), least)
    least = splat(lanes_min(least))
    for k from 0 <= k < count by LANES:
        bits &= ~(less_bits(least, load(keys + k)) << k)
    return lowest_bit(bits)


cdef inline uint64_t measure_leaf(Formula formula, const Nodes* tree, index width, Query* query,
                                  Child leaf, double* keys) noexcept nogil:
    """Write the keys of a leaf's points, and return a bit for each that is under the limit."""
    cdef const double* panels = tree.panels + leaf.first * (width + 2) * LINE
    cdef index count = leaf.panels * LINE, k
    cdef uint64_t bits = 0
    for k from 0 <= k < count by LINE:
        bits |= measure(formula, &tree.norm, False, panels + k * (width + 2), width, query,
                        keys + k) << k
    query.work += leaf.panels
    return bits


cdef inline int scan_leaf(Formula formula, const Nodes* tree, index width, Query* query,
                          Child leaf) except -1 nogil:
    """Visit a leaf's points, nearest first, since that lowers the limit soonest."""
    cdef double[MAX_LEAF] keys
    cdef index count = leaf.panels * LINE, at
    cdef uint64_t bits = measure_leaf(formula, tree, width, query, leaf, keys)
    while bits:
        at = smallest(keys, count, bits)
        query.visit(query, tree.ids[leaf.first * LINE + at], keys[at])
        remove_key(keys, at)
        bits = below(keys, count, query.limit)
    return 0


cdef inline void remove_key(double* keys, index at) noexcept nogil:
    """Set one key to infinity.

    The whole vector is stored, since the processor cannot forward a narrower store to the next
    load.
    """
    cdef double[LANES] places
    cdef index first = at - at % LANES, k
    for k in range(LANES):
        places[k] = k
    store(keys + first,
          if_equal(load(places), splat(<double>(at - first)), splat(INF), load(keys + first)))


cdef inline index open_node(Formula formula, const Nodes* tree, index width, Query* query,
                            index node, index skip, Pending* stack) noexcept nogil:
    """Push a node's children that are under the limit, and return how many there are.

    The nearest goes on top. Lane `skip` is left out; pass LINE to leave out none.
    """
    cdef double[LINE] keys
    cdef const double* boxes = tree.boxes + node * (2 * width + 2) * LINE
    cdef uint64_t bits = measure(formula, &tree.norm, True, boxes, width, query, keys)
    cdef index count = 0, nearest, at
    bits &= ~(<uint64_t>1 << skip)
    query.work += 2
    if not bits:
        return 0
    if skip < LINE:
        remove_key(keys, skip)
    nearest = smallest(keys, LINE, bits)
    bits ^= <uint64_t>1 << nearest
    while bits:
        at = lowest_bit(bits)
        stack[count] = Pending(node * LINE + at, keys[at])
        count += 1
        bits &= bits - 1
    stack[count] = Pending(node * LINE + nearest, keys[nearest])
    return count + 1


cdef inline int search_in(Formula formula, const Nodes* tree, index width, Query* query,
                          index home) except -1 nogil:
    cdef Pending[STACK] stack
    cdef Child child
    cdef index depth = 0
    if home < 0:
        depth = open_node(formula, tree, width, query, 0, LINE, stack)
    elif box_at(tree, home)[(2 * width + 1) * LINE] != query.component:
        stack[0], depth = Pending(home, -INF), 1
    while True:
        while depth:
            depth -= 1
            if stack[depth].key < query.limit:
                child = tree.children[stack[depth].link]
                if child.panels:
                    scan_leaf(formula, tree, width, query, child)
                else:
                    depth += open_node(formula, tree, width, query, child.first, LINE,
                                       stack + depth)
        if home < 0:
            return 0
        depth = open_node(formula, tree, width, query, <size_t>home // LINE, <size_t>home % LINE,
                          stack)
        home = tree.parents[<size_t>home // LINE]


cdef inline int search(const Nodes* tree, Query* query, index home) except -1 nogil:
    """Search outward from the link `home`, or down from the root if that is -1."""
    if tree.norm.formula == CITYBLOCK:
        return search_in(CITYBLOCK, tree, tree.width, query, home)
    if tree.norm.formula == CHEBYSHEV:
        return search_in(CHEBYSHEV, tree, tree.width, query, home)
    if tree.norm.formula == MINKOWSKI:
        return search_in(MINKOWSKI, tree, tree.width, query, home)
    # A constant width lets the compiler unroll the loops over the columns.
    if tree.width == 2:
        return search_in(SQUARES, tree, 2, query, home)
    if tree.width == 3:
        return search_in(SQUARES, tree, 3, query, home)
    return search_in(SQUARES, tree, tree.width, query, home)

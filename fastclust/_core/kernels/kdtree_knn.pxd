# Builds neighbour lists from the kd-tree. A packet of LANES points walks the tree together, one
# point in each lane, so that both the walk and the sorting are vectorised.

from libc.stdint cimport uint64_t

from fastclust._core.kernels.dispatch cimport (
    CHEBYSHEV, CITYBLOCK, MINKOWSKI, SQUARES, Child, Formula, Lists, Nodes, Norm, Query, box_at,
    panel_at,
)
from fastclust._core.kernels.kdtree_norms cimport (
    Corners, minkowski_below, minkowski_under, with_gap,
)
from fastclust._core.kernels.kdtree_search cimport STACK, Pending, open_node
from fastclust._core.runtime.simd cimport (
    INF, LANES, LINE, if_equal, if_less, index, lanes_min, less_bits, load, lowest_bit, splat,
    store, vec, vmax, vmin,
)

cdef struct Packet:
    const double* lines  # The packet's first coordinates, within a panel.
    index length
    double* values  # One vector for each rank in the lists, nearest first.
    double* ids


cdef inline vec limits_of(const Packet* packet) noexcept nogil:
    return load(packet.values + (packet.length - 1) * LANES)


cdef inline vec bounds_to_box(Formula formula, const Norm* norm, const double* lines,
                              const double* box, index width) noexcept nogil:
    """Lower bounds on the reduced distances from a packet to the points in a box."""
    cdef vec total = splat(0), x, gap
    cdef index k
    if formula == MINKOWSKI:
        return minkowski_below(norm, width, Corners(lines, lines, LINE),
                               Corners(box, box + LINE, 2 * LINE))
    for k in range(width):
        x = load(lines + k * LINE)
        gap = vmax(vmax(box[2 * k * LINE] - x, x - box[(2 * k + 1) * LINE]), splat(0))
        total = with_gap(formula, norm, total, gap, k)
    return total


cdef inline void distances_to_panel(Formula formula, const Norm* norm, const double* lines,
                                    const double* panel, index width, vec limits,
                                    vec* totals) noexcept nogil:
    """Write the reduced distances from a packet to each point of a panel, a vector for each.

    Only those that are under `limits` need be exact.
    """
    cdef vec gap
    cdef index k, slot
    if formula == MINKOWSKI:
        for slot in range(LINE):
            totals[slot] = minkowski_under(norm, width, lines, panel + slot, LINE, limits)
        return
    for slot in range(LINE):
        totals[slot] = splat(0)
    for k in range(width):
        for slot in range(LINE):
            gap = panel[k * LINE + slot] - load(lines + k * LINE)
            totals[slot] = with_gap(formula, norm, totals[slot], gap, k)


cdef inline void insert_sorted(Packet* packet, vec key, vec id) noexcept nogil:
    """Insert a candidate into each lane's sorted list, if it is nearer than the last entry."""
    cdef index k = (packet.length - 1) * LANES
    cdef vec here = load(packet.values + k), here_id = load(packet.ids + k), before, before_id
    while k:
        before, before_id = load(packet.values + k - LANES), load(packet.ids + k - LANES)
        store(packet.ids + k, if_less(key, here, if_less(key, before, before_id, id), here_id))
        store(packet.values + k, vmin(here, vmax(before, key)))
        here, here_id = before, before_id
        k -= LANES
    store(packet.ids, if_less(key, here, id, here_id))
    store(packet.values, vmin(here, key))


cdef inline void offer_panel(Formula formula, const Norm* norm, Packet* packet, const double* panel,
                             index width) noexcept nogil:
    cdef vec[LINE] keys
    cdef double[LINE * LINE] kept
    cdef vec x, limits = limits_of(packet)
    cdef index slot
    cdef uint64_t wanted = 0
    distances_to_panel(formula, norm, packet.lines, panel, width, limits, keys)
    for slot in range(LINE):
        x = if_equal(load(packet.lines + (width + 1) * LINE),
                     splat(panel[(width + 1) * LINE + slot]), splat(INF), keys[slot])
        store(kept + slot * LANES, x)
        wanted |= (less_bits(x, limits) != 0) << slot
    while wanted:
        slot = lowest_bit(wanted)
        wanted &= wanted - 1
        insert_sorted(packet, load(kept + slot * LANES), splat(panel[(width + 1) * LINE + slot]))


cdef inline void walk(Formula formula, const Nodes* tree, index width, Packet* packet, Query* query,
                      index home) noexcept nogil:
    """Search outward from the leaf `home`, which holds the packet.

    `query` is that leaf's box, which rules out most nodes for all the lanes at once.
    """
    cdef Pending[STACK] stack
    cdef Child child
    cdef index depth = 1, link, panel
    stack[0] = Pending(home, 0)
    while depth or home >= 0:
        if not depth:
            depth = open_node(formula, tree, width, query, home // LINE, home % LINE, stack)
            home = tree.parents[home // LINE]
            continue
        depth -= 1
        link = stack[depth].link
        if stack[depth].key >= query.limit or not less_bits(
            bounds_to_box(formula, &tree.norm, packet.lines, box_at(tree, link), width),
            limits_of(packet),
        ):
            continue
        child = tree.children[link]
        if not child.panels:
            depth += open_node(formula, tree, width, query, child.first, LINE, stack + depth)
            continue
        for panel in range(child.first, child.first + child.panels):
            offer_panel(formula, &tree.norm, packet, panel_at(tree, panel), width)
        query.work += child.panels * LANES
        query.limit = -lanes_min(-limits_of(packet))


cdef inline void list_leaf(const Nodes* tree, index link, Query* query, const Lists* lists,
                           double* scratch) noexcept nogil:
    """Fill the neighbour lists of a leaf's points. `query` is the leaf's box.

    Each point's component must be its own number, which serves as its id and keeps it off its own
    list. `scratch` has room for 2 * LINE * lists.length doubles.
    """
    cdef Child leaf = tree.children[link]
    cdef index slot, k, lane, id
    cdef Packet packet
    packet.length, packet.values, packet.ids = lists.length, scratch, scratch + lists.length * LINE
    for slot from LINE * leaf.first <= slot < LINE * (leaf.first + leaf.panels) by LANES:
        packet.lines = panel_at(tree, slot // LINE) + slot % LINE
        for k from 0 <= k < lists.length * LANES by LANES:
            # An empty slot gets a list of zeros, so that it accepts no candidate.
            store(packet.values + k, if_less(load(packet.lines), splat(INF), splat(INF), splat(0)))
            store(packet.ids + k, splat(-1))
        query.limit = INF
        if tree.norm.formula == CITYBLOCK:
            walk(CITYBLOCK, tree, tree.width, &packet, query, link)
        elif tree.norm.formula == CHEBYSHEV:
            walk(CHEBYSHEV, tree, tree.width, &packet, query, link)
        elif tree.norm.formula == MINKOWSKI:
            walk(MINKOWSKI, tree, tree.width, &packet, query, link)
        elif tree.width == 2:
            walk(SQUARES, tree, 2, &packet, query, link)
        elif tree.width == 3:
            walk(SQUARES, tree, 3, &packet, query, link)
        else:
            walk(SQUARES, tree, tree.width, &packet, query, link)
        for lane in range(LANES):
            id = tree.ids[slot + lane]
            for k in range(lists.length if id >= 0 else 0):
                lists.values[id * lists.length + k] = packet.values[k * LANES + lane]
                lists.ids[id * lists.length + k] = packet.ids[k * LANES + lane]
                lists.limits[id] = packet.values[k * LANES + lane]

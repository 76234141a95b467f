"""DBSCAN's sweeps over a kd-tree."""

from libc.stdint cimport uint64_t
from libcpp.atomic cimport atomic, memory_order_relaxed

from fastclust._core.density.dbscan cimport COUNTING, DIVIDED, LINKING, NO_CORES, Dbscan
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport MAX_WIDTH, Child, Query, kernels
from fastclust._core.neighbors.kdtree cimport KdTree
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport LINE, index, lowest_bit
from fastclust._core.runtime.unionfind cimport find

cdef enum:
    GRAIN = 32  # A task takes this many leaves, since each needs a whole search.

cdef struct Visit:  # The state of the search from one leaf, the home leaf.
    Query query  # The box of the home leaf.
    index panel_pairs  # How many pairs of panels it has compared.
    index first, last  # The range of the home leaf's panels.
    index anchor  # While linking, a slot to which all its core points are joined, or DIVIDED.


cdef class KdTreeDbscan(Dbscan):
    """Each leaf searches outward through the tree until none of its points is active.

    While linking, a leaf looks only at the leaves before it, and skips any subtree whose core
    points are all joined to its own already. So dense data cost little more than sparse data.
    """

    cdef KdTree tree
    # A link identifies a subtree, as LINE * parent node + lane. Its anchor is a slot to which all
    # its core points are joined, or DIVIDED or NO_CORES. A stale value from another thread only
    # costs time.
    cdef atomic[index]* anchors
    cdef index* starts  # The first panel under each link.

    def __init__(self, KdTree tree, Source source, double radius, double min_samples, weights):
        """The tree holds the source's points. If they are rounded, it only narrows the search."""
        cdef bint exact = tree.points.rounding == 0
        super().__init__(tree.team, source, radius, min_samples, weights, exact)
        self.tree = tree
        self.allocate(tree.nodes.ids, tree.panel_count)
        self.anchors = <atomic[index]*>self.arena.indices_of(LINE * tree.node_count, NO_CORES)
        self.starts = self.arena.indices(LINE * tree.node_count)
        cdef index link
        cdef Child child
        for link in reversed(range(LINE * tree.node_count)):
            if tree.splitter.spans[link].stop > 0:
                child = tree.nodes.children[link]
                self.set_anchor(link, DIVIDED)
                self.starts[link] = child.first if child.panels else self.starts[LINE * child.first]

    cdef inline index anchor(self, index link) noexcept nogil:
        return self.anchors[link].load(memory_order_relaxed)

    cdef inline void set_anchor(self, index link, index slot) noexcept nogil:
        self.anchors[link].store(slot, memory_order_relaxed)

    cdef int sweep(self) except -1:
        with nogil:
            return self.team.each(<Task>KdTreeDbscan.visit_leaves, self, self.tree.leaves.size(),
                                  GRAIN)

    cdef int visit_leaves(self, index start, index stop, int worker) except -1 nogil:
        cdef double[2 * MAX_WIDTH] corners
        cdef index leaf, home, link
        cdef Child child
        cdef Visit visit
        for leaf in range(start, stop):
            link = home = self.tree.leaves[leaf]
            child = self.tree.nodes.children[home]
            visit = Visit(self.tree.box_query(home, corners, self.limit), 0, child.first,
                          child.first + child.panels, DIVIDED)
            self.visit_subtree(&visit, home)
            while link >= 0 and self.has_active(&visit):
                self.visit_children(&visit, link // LINE, link % LINE)
                link = self.tree.nodes.parents[link // LINE]
            if self.stage == LINKING:
                self.set_anchor(home, self.common_root(visit.first, visit.last))
            self.team.count_distances(LINE * LINE * visit.panel_pairs, worker)
            self.team.advance(child.panels, worker)
        return 0

    cdef inline bint has_active(self, const Visit* visit) noexcept nogil:
        for panel in range(visit.first, visit.last):
            if self.active[panel]:
                return True
        return False

    cdef void visit_children(self, Visit* visit, index node, index skip) noexcept nogil:
        cdef uint64_t lanes = kernels().near_children(&self.tree.nodes, node, &visit.query)
        cdef index link
        lanes &= ~(<uint64_t>1 << skip)
        while lanes:
            link = LINE * node + lowest_bit(lanes)
            lanes &= lanes - 1
            if self.stage == COUNTING or self.may_matter(visit, link):
                self.visit_subtree(visit, link)

    cdef inline bint may_matter(self, const Visit* visit, index link) noexcept nogil:
        cdef index anchor = self.anchor(link)
        if self.stage != LINKING or anchor == NO_CORES:
            return anchor != NO_CORES
        return self.starts[link] < visit.first and (
            anchor < 0 or visit.anchor < 0
            or find(self.sets, anchor) != find(self.sets, visit.anchor)
        )

    cdef void visit_subtree(self, Visit* visit, index link) noexcept nogil:
        cdef Child child = self.tree.nodes.children[link]
        cdef index rows, columns
        cdef bint reached = False
        for rows in range(visit.first, visit.last):
            if not self.active[rows] or not self.active[rows] & kernels().near_lanes(
                &self.tree.nodes, rows, link, self.limit
            ):
                continue
            reached = True
            if not child.panels:
                self.visit_children(visit, child.first, LINE)
                self.inherit_anchor(link, child.first)
                return
            for columns in range(child.first, child.first + child.panels):
                if self.active[rows] and (self.stage == COUNTING or self.cores[columns]):
                    visit.panel_pairs += 1
                    self.add_neighbours(
                        rows, columns,
                        kernels().adjacent(&self.tree.nodes, rows, columns, self.limit),
                    )
        if reached and self.stage == LINKING and visit.anchor < 0:
            visit.anchor = self.common_root(visit.first, visit.last)

    cdef void inherit_anchor(self, index link, index node) noexcept nogil:
        """Give a subtree an anchor if the core points of all its children are in one set."""
        cdef index shared = NO_CORES, child, anchor
        if self.stage != LINKING or self.anchor(link) != DIVIDED:
            return
        for child in range(LINE * node, LINE * node + LINE):
            anchor = self.anchor(child)
            if anchor == NO_CORES:
                continue
            anchor = find(self.sets, anchor) if anchor >= 0 else anchor
            if anchor == DIVIDED or shared >= 0 and anchor != shared:
                return
            shared = anchor
        self.set_anchor(link, shared)

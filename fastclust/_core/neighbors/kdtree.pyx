"""A kd-tree with tight boxes, LINE children to a node, and leaves packed for vectors."""

cimport cython
from libc.math cimport NAN, isnan, pow

from fastclust._core.arrays.observations cimport Observations, needs_conversion, row_address
from fastclust._core.kernels.dispatch cimport (
    CITYBLOCK, MAX_WIDTH, MINKOWSKI, SQUARES, Child, Norm, kernels,
)
from fastclust._core.kernels.lance_williams cimport PLAIN
from fastclust._core.neighbors.kdtree_build cimport Span
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, prefetch

import numpy as np

WIDTH_LIMIT = MAX_WIDTH

cdef enum:
    CHUNK_LEAVES = 128  # The leaves in one chunk of a parallel loop.
    PROBES = 64  # This many sample searches estimate what a search costs.
    # This is coprime to PROBES, and spreads out the first probes, which may be the only ones.
    PROBE_STRIDE = 39
    CHUNK_SLOTS = 64 * CHUNK_LEAVES  # A slot is far less work than a leaf.

# A squared distance under this times |x|^2 is blurred: rounding x changes it by 1e-10 of itself or
# more.
cdef double BLURRED = 1e-12
# Bounds on Minkowski distances are lowered by this share, which is far more than the error of both.
cdef double MINKOWSKI_MARGIN = 1e-9

cdef struct Probe:
    Query query
    index wanted  # The search ends once it has found this many more points.


cdef class KdTree:
    """A kd-tree whose points can be moved and removed. kernels/dispatch.pxd gives its layout.

    Each point has a trait, such as a weight, which enters its key, and a component. A query skips
    the points of its own component. Each child of a node stores the least trait below it, and the
    component that all its points share, or else NaN.
    """

    def __init__(self, Team team, Points source):
        if not source.has_box_bounds:
            raise ValueError("a kd-tree cannot bound the distances of this source")
        if source.width > MAX_WIDTH:
            raise ValueError(f"a kd-tree holds up to {MAX_WIDTH} columns, not {source.width}")
        cdef Observations rows = source.points
        if needs_conversion(&rows.reader) or rows.reader.order:  # The build reads each row often.
            source = source.on(Observations(rows.to_array(), rows.magnitude, rows.originals))
        self.team, self.arena = team, Arena()
        self.set_source(source)
        self.nodes.width, self.nodes.norm = source.width, norm_of(source, self.arena)
        self.splitter = Splitter(team, self.points)
        self.splitter.scales = self.nodes.norm.scales
        self.slots = self.arena.indices(source.count)
        self.count = source.count
        with nogil:
            self.build(self.count)

    def renumber(self):
        """Reorder the points as the leaves hold them, so that neighbours share cache lines.

        Returns the source in the new order, which reads a float64 copy of the points, and the
        former number of each point.
        """
        former, rows = np.empty(self.count, np.intp), np.empty((self.count, self.nodes.width))
        cdef Renumbering job = Renumbering(self, former, rows)
        with nogil:
            self.team.each(<Task>Renumbering.take_leaves, job, self.leaves.size(), CHUNK_LEAVES)
        cdef Observations old = self.points.points
        originals = None if old.originals is None else old.originals.take(former)
        self.set_source(self.source.on(Observations(rows, old.magnitude, originals)))
        self.splitter.points = self.points
        return self.source, former

    def reads_under(self, double points, double radius=INF, index enough=0):
        """Whether a typical nearest-neighbour search costs less than reading `points` points.

        With `enough`, a search instead looks for that many points within the reduced `radius`.

        It is also False if the points are embedded, and a quarter of the probes find a neighbour so
        close that rounding could change their order.
        """
        cdef double[MAX_WIDTH] position
        cdef Probe search
        cdef Query* query = &search.query
        query[0] = Query(&position[0], &position[0], PLAIN, 0, 0, INF, tighten, 0)
        if enough:
            query.visit = count_down
        cdef index probe, id, k, blurred = 0, work = 0
        cdef double norm
        cdef bint under = True
        with nogil:
            for probe in range(PROBES):
                id, norm = probe * PROBE_STRIDE % PROBES * self.count // PROBES, 0
                self.points.locate(id, position)
                query.component, query.limit, query.work, search.wanted = id, radius, 0, enough
                self.search_from(id, query, 0)
                for k in range(self.nodes.width):
                    norm += position[k] * position[k]
                blurred += query.limit < (BLURRED * norm if self.points.rounding > 0 else 0)
                # Stop once over budget. The first probes may be unlucky, so they are allowed more
                # than twice their share.
                work += query.work
                under = LINE * work < points * min(2 * probe + 8, PROBES)
                if not under:
                    break
        return under and (enough > 0 or 4 * blurred < PROBES)

    cdef int set_source(self, Points source) except -1:
        self.source = source
        if source.is_euclidean:
            self.points = source
        else:
            self.points = Euclidean(source.points, source.points, "identity")
        return 0

    cdef int build(self, index count) except -1 nogil:
        """Build on the first `count` points of the splitter's order.

        Each point's component starts as its own number.
        """
        cdef index panels = 0
        cdef Span span
        self.splitter.split(count)
        self.node_count, self.panel_count = self.splitter.parents.size(), 0
        for span in self.splitter.spans:
            self.panel_count += (span.stop - span.start + LINE - 1) // LINE if span.node < 0 else 0
        if self.node_count > self.node_capacity or self.panel_count > self.panel_capacity:
            with gil:
                self.allocate()
        self.nodes.parents = self.splitter.parents.data()
        self.leaves.clear()
        list_leaves(self, 0, &panels)
        self.team.each(<Task>KdTree.fill_leaves, self, self.leaves.size(), CHUNK_LEAVES)
        return self.refit()

    cdef int allocate(self) except -1:
        cdef index width = self.nodes.width
        self.storage = Arena()
        self.node_capacity, self.panel_capacity = self.node_count, self.panel_count
        self.nodes.boxes = self.storage.doubles(self.node_count * LINE * (2 * width + 2))
        self.nodes.children = <Child*>self.storage.take(self.node_count * LINE * sizeof(Child))
        self.nodes.panels = self.storage.doubles(self.panel_count * LINE * (width + 2))
        self.nodes.ids = self.storage.indices(self.panel_count * LINE)
        self.homes = self.storage.indices(self.panel_count)
        return 0

    cdef int fill_leaves(self, index start, index stop, int worker) except -1 nogil:
        cdef index leaf, link, i, k, slot
        cdef Span span
        for leaf in range(start, stop):
            span = self.splitter.spans[self.leaves[min(leaf + 1, stop - 1)]]
            for i in range(span.start, span.stop):
                prefetch(row_address(&self.points.points.reader, self.splitter.order[i]))
                prefetch(self.slots + self.splitter.order[i])
            link = self.leaves[leaf]
            span, slot = self.splitter.spans[link], LINE * self.nodes.children[link].first
            for i in range(span.start, span.stop):
                self.place(self.splitter.order[i], slot)
                self.homes[slot // LINE] = link
                slot += 1
            while slot % LINE:
                self.nodes.ids[slot] = -1
                for k in range(self.nodes.width + 2):
                    self.point(slot)[LINE * k] = INF
                slot += 1
        return 0

    cdef int refit(self) except -1 nogil:
        """Recompute every bounding box and least trait, from the leaves up."""
        cdef index node
        self.team.each(<Task>KdTree.refit_leaves, self, self.leaves.size(), CHUNK_LEAVES)
        for node in range(self.node_count - 1, 0, -1):
            kernels().fit(&self.nodes, self.nodes.parents[node])
        return 0

    cdef void refit_above(self, index slot) noexcept nogil:
        """Recompute the boxes above one slot, as far up as they change."""
        cdef index link = self.homes[slot // LINE]
        while link >= 0 and kernels().fit(&self.nodes, link):
            link = self.nodes.parents[link // LINE]

    cdef int refit_leaves(self, index start, index stop, int worker) except -1 nogil:
        cdef index leaf
        for leaf in range(start, stop):
            kernels().fit(&self.nodes, self.leaves[leaf])
        return 0

    cdef int label(self, const double* traits) except -1 nogil:
        """Set each point's trait, or 0 if NULL. Does nothing if given the same pointer again."""
        if traits == self.traits:
            return 0
        self.traits = traits
        self.team.each(<Task>KdTree.label_leaves, self, LINE * self.panel_count, CHUNK_SLOTS)
        return self.refit()

    cdef int label_leaves(self, index start, index stop, int worker) except -1 nogil:
        cdef index slot, id
        for slot in range(start, stop):
            id = self.nodes.ids[slot]
            if id >= 0:
                self.point(slot)[LINE * self.nodes.width] = self.traits[id] if self.traits else 0
        return 0

    cdef int set_components(self, const double* components) except -1 nogil:
        """Set each point's component, which is named by one of its points.

        Between calls, components may unite but never split.
        """
        cdef index node, link, at = (2 * self.nodes.width + 1) * LINE
        cdef double component
        self.components = components
        self.team.each(<Task>KdTree.set_leaf_components, self, self.leaves.size(), CHUNK_LEAVES)
        for node in range(self.node_count - 1, 0, -1):
            component = self.box(LINE * node)[at]
            for link in range(LINE * node, LINE * node + LINE):
                if self.box(link)[0] < INF and self.box(link)[at] != component:
                    component = NAN
            self.box(self.nodes.parents[node])[at] = component
        return 0

    cdef int set_leaf_components(self, index start, index stop, int worker) except -1 nogil:
        """A leaf that was already within one component updates only its box.

        Its points keep their old component number, which cannot name any other component.
        """
        cdef index leaf, slot, id, width = self.nodes.width
        cdef Child child
        cdef double* shared
        cdef double component
        cdef bint mixed
        for leaf in range(start, stop):
            child = self.nodes.children[self.leaves[leaf]]
            shared = self.box(self.leaves[leaf]) + (2 * width + 1) * LINE
            component, mixed = self.components[self.nodes.ids[LINE * child.first]], False
            if isnan(shared[0]):
                for slot in range(LINE * child.first, LINE * (child.first + child.panels)):
                    id = self.nodes.ids[slot]
                    if id >= 0:
                        self.point(slot)[(width + 1) * LINE] = self.components[id]
                        mixed |= self.components[id] != component
            shared[0] = NAN if mixed else component
        return 0

    cdef int rebuild(self) except -1 nogil:
        """Build again from the points that are left."""
        cdef index count = 0, slot
        for slot in range(LINE * self.panel_count):
            self.splitter.order[count] = self.nodes.ids[slot]
            count += self.nodes.ids[slot] >= 0
        return self.build(count)

    cdef void remove(self, index id) noexcept nogil:
        """Empty a point's slot. The boxes stay valid, but are loose until a refit."""
        self.point(self.slots[id])[0], self.nodes.ids[self.slots[id]] = INF, -1

    cdef void place(self, index id, index slot) noexcept nogil:
        """Copy a point's current position and trait into a slot. A refit must follow."""
        cdef index width = self.nodes.width, k
        cdef double[MAX_WIDTH] position
        cdef double* point = self.point(slot)
        self.points.locate(id, position)
        for k in range(width):
            point[LINE * k] = position[k]
        point[LINE * width], point[LINE * width + LINE] = self.traits[id] if self.traits else 0, id
        self.nodes.ids[slot], self.slots[id] = id, slot

    cdef Query box_query(self, index link, double* corners, double limit) noexcept nogil:
        """A query for a child's box. `corners` has room for 2 * MAX_WIDTH numbers."""
        cdef const double* box = self.box(link)
        cdef index width = self.nodes.width, k
        for k in range(width):
            corners[k], corners[width + k] = box[2 * LINE * k], box[2 * LINE * k + LINE]
        return Query(corners, corners + width, PLAIN, box[2 * LINE * width], -1, limit, tighten, 0)

    cdef int search_from(self, index id, Query* query, int worker) except -1 nogil:
        """Search outward from the leaf that holds a point."""
        kernels().search(&self.nodes, query, self.homes[self.slots[id] // LINE])
        self.team.count_distances(LINE * query.work, worker)
        return 0


@cython.internal
cdef class Renumbering:
    """Numbers the points in the order of the leaves, and copies their coordinates out."""

    cdef KdTree tree
    cdef index[::1] former
    cdef double[:, ::1] rows

    def __init__(self, KdTree tree, former, rows):
        self.tree, self.former, self.rows = tree, former, rows
        tree.starts = tree.arena.indices_of(tree.leaves.size() + 1, 0)
        cdef index leaf
        cdef Span span
        for leaf in range(<index>tree.leaves.size()):
            span = tree.splitter.spans[tree.leaves[leaf]]
            tree.starts[leaf + 1] = tree.starts[leaf] + span.stop - span.start

    cdef int take_leaves(self, index start, index stop, int worker) except -1 nogil:
        cdef Nodes* nodes = &self.tree.nodes
        cdef index leaf, id, slot, k
        for leaf in range(start, stop):
            slot = LINE * nodes.children[self.tree.leaves[leaf]].first
            for id in range(self.tree.starts[leaf], self.tree.starts[leaf + 1]):
                self.former[id], nodes.ids[slot], self.tree.slots[id] = nodes.ids[slot], id, slot
                for k in range(nodes.width):
                    self.rows[id, k] = self.tree.point(slot)[LINE * k]
                self.tree.point(slot)[LINE * (nodes.width + 1)] = id
                slot += 1
        return 0


cdef Norm norm_of(Points source, Arena arena) except *:
    """In d columns, Hölder's inequality gives |x|_p >= min(1, d^(1/p - 1/q)) |x|_q for any q."""
    cdef double* scales = arena.doubles_of(source.width, 1)
    cdef double p = source.metric.parameter, width = source.width
    cdef Norm norm = Norm(SQUARES if source.is_euclidean else source.metric.formula,
                          source.metric.weights, p, scales, 0, 0)
    if norm.formula == CITYBLOCK:
        norm.scales = norm.weights
    elif norm.formula == MINKOWSKI:
        for k in range(source.width):
            scales[k] = (1 - MINKOWSKI_MARGIN) * pow(norm.weights[k], 1 / p)
        norm.sum_factor = min(pow(width, 1 / p - 1), 1)
        norm.root_factor = min(pow(width, 1 / p - 0.5), 1)
    return norm


cdef int list_leaves(KdTree self, index node, index* panels) except -1 nogil:
    """Give a node's children empty boxes, and its leaves their panels, depth first."""
    cdef index link, k, count
    cdef Span span
    for link in range(LINE * node, LINE * node + LINE):
        span = self.splitter.spans[link]
        for k in range(self.nodes.width + 1):
            self.box(link)[2 * LINE * k], self.box(link)[2 * LINE * k + LINE] = INF, -INF
        count = (span.stop - span.start + LINE - 1) // LINE
        if span.node >= 0:
            self.nodes.children[link] = Child(span.node, 0)
            list_leaves(self, span.node, panels)
        elif count:
            self.nodes.children[link] = Child(panels[0], count)
            self.leaves.push_back(link)
            panels[0] += count
    return 0


cdef int tighten(Query* query, index id, double key) except -1 nogil:
    query.limit = key
    return 0


cdef int count_down(Query* query, index id, double key) except -1 nogil:
    (<Probe*>query).wanted -= 1
    if (<Probe*>query).wanted <= 0:
        query.limit = -INF
    return 0

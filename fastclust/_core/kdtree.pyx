"""A kd-tree with tight boxes, LINE children to a node, and leaves packed for vectors."""

from libc.math cimport NAN

from fastclust._core.formulas cimport PLAIN
from fastclust._core.kernels cimport MAX_WIDTH, Child, kernels
from fastclust._core.primitives cimport INF
from fastclust._core.splitting cimport Span
from fastclust._core.team cimport Task

import numpy as np

WIDTH_LIMIT = MAX_WIDTH

cdef enum:
    GRAIN = 128  # leaves in a chunk
    PROBES = 64


cdef class KdTree:
    """Each point carries a trait, which enters its key, and a tag, by which a query skips it.

    A child knows the least trait below it, and the tag if all its points share one. Points can
    be removed and moved; boxes then only grow, until the next build.
    """

    def __init__(self, Team team, Euclidean points):
        self.team, self.points, self.arena = team, points, Arena()
        self.splitter = Splitter(team, points)
        self.nodes.width = points.width
        self.seats = self.arena.indices(points.count)
        with nogil:
            self.build(points.count)

    def renumber(self):
        """Reorder the points as the leaves hold them, so that neighbours share cache lines.

        Returns the former number of each point.
        """
        cdef index[::1] former = np.empty(self.points.count, np.intp)
        cdef index id = 0, seat
        with nogil:
            for seat in range(LINE * self.panel_count):
                if self.nodes.ids[seat] >= 0:
                    former[id] = self.nodes.ids[seat]
                    self.nodes.ids[seat], self.seats[id] = id, seat
                    id += 1
        self.points.select(former.base)
        return former.base

    def points_visited(self):
        """How many points, or boxes of the same cost, a nearest-neighbour search reads."""
        cdef double[MAX_WIDTH] position
        cdef Query query = Query(&position[0], &position[0], PLAIN, 0, 0, INF, tighten, 0)
        cdef index probe, id
        self.label(NULL, NULL)
        with nogil:
            for probe in range(PROBES):
                id = probe * self.points.count // PROBES
                self.points.locate(id, position)
                query.tag, query.limit = id, INF
                self.search_from(id, &query)
        return LINE * query.work / <double>PROBES

    cdef int build(self, index count) except -1 nogil:
        """Hold the first `count` points of the splitter's order. `label` must follow."""
        cdef index node, k, lane, panels, width = self.nodes.width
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
        panels = 0
        list_leaves(self, 0, &panels)
        self.team.each(<Task>KdTree.fill_leaves, self, self.leaves.size(), GRAIN)
        cdef double* outer
        cdef double* inner
        for node in range(self.node_count - 1, 0, -1):
            outer, inner = self.box(self.nodes.parents[node]), self.box(LINE * node)
            for k from 0 <= k < 2 * LINE * width by 2 * LINE:
                for lane in range(LINE):
                    outer[k] = min(outer[k], inner[k + lane])
                    outer[k + LINE] = max(outer[k + LINE], inner[k + LINE + lane])
        return 0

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
        cdef double[MAX_WIDTH] position
        cdef index leaf, link, i, k, seat, id
        cdef Span span
        cdef double* box
        cdef double* point
        for leaf in range(start, stop):
            link = self.leaves[leaf]
            span, box = self.splitter.spans[link], self.box(link)
            for i in range(LINE * self.nodes.children[link].panels):
                seat = LINE * self.nodes.children[link].first + i
                point, self.homes[seat // LINE] = self.point(seat), link
                if span.start + i >= span.stop:
                    self.nodes.ids[seat] = -1
                    for k in range(self.nodes.width + 2):
                        point[LINE * k] = INF
                    continue
                id = self.splitter.order[span.start + i]
                self.nodes.ids[seat], self.seats[id] = id, seat
                self.points.locate(id, position)
                for k in range(self.nodes.width):
                    point[LINE * k] = position[k]
                    box[2 * LINE * k] = min(box[2 * LINE * k], position[k])
                    box[2 * LINE * k + LINE] = max(box[2 * LINE * k + LINE], position[k])
        return 0

    cdef int label(self, const double* traits, const double* tags) except -1 nogil:
        """Take each point's trait, or 0 if NULL; and its tag, or its own number if NULL."""
        cdef index node, lane, at = 2 * LINE * self.nodes.width
        cdef double* outer
        cdef double* inner
        self.traits, self.tags = traits, tags
        self.team.each(<Task>KdTree.label_leaves, self, self.leaves.size(), GRAIN)
        for node in range(self.node_count - 1, 0, -1):
            outer, inner = self.box(self.nodes.parents[node]) + at, self.box(LINE * node) + at
            outer[0], outer[LINE] = inner[0], inner[LINE]
            for lane in range(1, LINE):
                if inner[lane] < INF:
                    absorb(outer, inner + lane)
        return 0

    cdef int label_leaves(self, index start, index stop, int worker) except -1 nogil:
        cdef index leaf, seat, id, width = self.nodes.width
        cdef Child child
        cdef double* outer
        cdef double* inner
        for leaf in range(start, stop):
            child = self.nodes.children[self.leaves[leaf]]
            outer = self.box(self.leaves[leaf]) + 2 * LINE * width
            for seat in range(LINE * child.first, LINE * (child.first + child.panels)):
                id = self.nodes.ids[seat]
                if id < 0:
                    break
                inner = self.point(seat) + LINE * width
                inner[0] = self.traits[id] if self.traits else 0
                inner[LINE] = self.tags[id] if self.tags else id
                if seat == LINE * child.first:
                    outer[0], outer[LINE] = inner[0], inner[LINE]
                absorb(outer, inner)
        return 0

    cdef int rebuild(self) except -1 nogil:
        """Build again from the points that are left, with the same labels."""
        cdef index count = 0, seat
        for seat in range(LINE * self.panel_count):
            self.splitter.order[count] = self.nodes.ids[seat]
            count += self.nodes.ids[seat] >= 0
        self.build(count)
        return self.label(self.traits, self.tags)

    cdef void remove(self, index id) noexcept nogil:
        self.point(self.seats[id])[0], self.nodes.ids[self.seats[id]] = INF, -1

    cdef void place(self, index id, index seat) noexcept nogil:
        """Seat a point that has moved, tagged with its own number, and grow the boxes above it."""
        cdef double[MAX_WIDTH] position
        cdef index width = self.nodes.width, link = self.homes[seat // LINE], k
        cdef double trait = self.traits[id] if self.traits else 0
        cdef double* point = self.point(seat)
        cdef double* box
        cdef bint grown = True
        self.points.locate(id, position)
        self.nodes.ids[seat], self.seats[id] = id, seat
        for k in range(width):
            point[LINE * k] = position[k]
        point[LINE * width], point[LINE * width + LINE] = trait, id
        while grown and link >= 0:
            box = self.box(link)
            grown = trait < box[2 * LINE * width]
            box[2 * LINE * width] = min(box[2 * LINE * width], trait)
            for k in range(width):
                grown |= (position[k] < box[0]) | (position[k] > box[LINE])
                box[0], box[LINE] = min(box[0], position[k]), max(box[LINE], position[k])
                box += 2 * LINE
            link = self.nodes.parents[link // LINE]

    cdef int search_from(self, index id, Query* query) except -1 nogil:
        """Search outward from the leaf that holds a point."""
        return kernels().search(&self.nodes, query, self.homes[self.seats[id] // LINE])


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


cdef inline void absorb(double* outer, const double* inner) noexcept nogil:
    """Add a trait and tag to a child's. NaN, which equals no tag, stands for a mixture."""
    outer[0] = min(outer[0], inner[0])
    outer[LINE] = outer[LINE] if outer[LINE] == inner[LINE] else NAN


cdef int tighten(Query* query, index id, double key) except -1 nogil:
    query.limit = key
    return 0

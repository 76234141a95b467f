"""Minimum spanning trees, by Boruvka's algorithm."""

from fastclust._core.clusters cimport Clusters
from fastclust._core.formulas cimport REACH
from fastclust._core.kdtree cimport KdTree
from fastclust._core.kernels cimport MAX_WIDTH, Child, Least, Lists, Query
from fastclust._core.neighbours cimport Neighbours
from fastclust._core.points cimport Euclidean
from fastclust._core.primitives cimport INF, LINE, index
from fastclust._core.source cimport Source
from fastclust._core.team cimport Task, Team
from fastclust._core.unionfind cimport find, unite

from fastclust._core.bridging import shortest_bridges
from fastclust._core.neighbours import PassNeighbours

cdef enum:
    POINT_GRAIN = 1024
    LEAF_GRAIN = 64
    MEMORY = 64  # components whose best edge a chunk of searches remembers

cdef struct Search:
    Query query
    Least best


cdef class Forest(Clusters):
    """Each round, every component that can prove its shortest way out takes it.

    Edges that would close a cycle are all of one length, so dropping any of them is right. With
    `cores`, in the source's units, an edge is at least as long as the core of either end.
    """

    cdef Neighbours neighbours
    cdef Euclidean points  # measures edges, where the lists hold only lower bounds
    cdef index* sets
    cdef index* roots
    cdef index root_count
    cdef Least* exits  # by point: its nearest outside its component; or -1, and a lower bound
    cdef Least* best  # by root: the point with the shortest exit

    def __init__(self, Team team, Source source, const double[::1] cores=None):
        super().__init__(team, source, "single", None)
        cdef index count = self.count
        self.sets, self.roots = self.arena.indices_of(count, -1), self.arena.ascending(count)
        self.points = source if isinstance(source, Euclidean) else None
        self.root_count, self.tags = count, self.arena.doubles(count)
        self.exits = <Least*>self.arena.take(count * sizeof(Least))
        self.best = <Least*>self.arena.take(count * sizeof(Least))
        for point in range(count):
            self.tags[point], self.exits[point] = point, Least(-1, 0)
        if cores is not None:
            self.form, self.traits = REACH, self.arena.doubles(count)
            for point in range(count):
                self.traits[point] = cores[point]

    def measure_again(self):
        """Give the edges the lengths that `square` gives, to the last bit."""
        cdef index edge, a, b
        with nogil:
            for edge in range(self.source.count - 1):
                a, b = self.end_items[2 * edge], self.end_items[2 * edge + 1]
                self.height_items[edge] = self.adjusted(a, b, self.points.square(a, b))

    cdef int read_lists(self, index start, index stop, int worker) except -1 nogil:
        """Renew the exits that have fallen inside their components, as far as the lists can."""
        cdef Lists* lists = &self.neighbours.lists
        cdef index point, at, other
        cdef double length, radius
        cdef Least found
        for point in range(start, stop):
            other = self.exits[point].at
            if other >= 0 and self.tags[other] != self.tags[point]:
                continue
            self.exits[point].at, found = -1, Least(-1, INF)
            if lists.limits[point] == -INF:  # used up
                continue
            radius = max(lists.limits[point], self.traits[point] if self.traits else 0)
            for at in range(point * lists.length, (point + 1) * lists.length):
                length, other = lists.values[at], <index>lists.ids[at]
                if length >= found.value:
                    break
                if self.tags[other] != self.tags[point]:
                    if not self.neighbours.exact:
                        length = self.points.square(point, other)
                    if self.traits:
                        length = self.adjusted(point, other, length)
                    if length < found.value:
                        found = Least(other, length)
            if found.at >= 0 and found.value <= radius:
                self.exits[point] = found
            else:
                self.exits[point].value, lists.limits[point] = radius, -INF
        return 0

    cdef void pick_exits(self, bint with_bounds) noexcept nogil:
        """Find each component's least exit, which `with_bounds` may be a mere bound."""
        cdef const Least* exits = self.exits
        cdef Least* best
        cdef index point, i
        cdef bint known, better
        for i in range(self.root_count):
            self.best[self.roots[i]] = Least(-1, INF)
        for point in range(self.source.count):
            best, known = self.best + <index>self.tags[point], exits[point].at >= 0
            better = (exits[point].value < best.value) & (known | with_bounds)
            if better | known & (exits[point].value == best.value):
                best[0] = Least(point if known else -1, exits[point].value)

    cdef int take_proven_exits(self) except -1 nogil:
        """A round on the lists alone. A component with a bound under its best exit must wait."""
        self.team.each(<Task>Forest.read_lists, self, self.source.count, POINT_GRAIN)
        self.pick_exits(True)
        return self.join()

    cdef int join(self) except -1 nogil:
        """Take the best exits, and tag each point with its new root."""
        cdef index i, point, root, a, b, kept = 0
        for i in range(self.root_count):
            point = self.best[self.roots[i]].at
            if point >= 0:
                a, b = find(self.sets, self.roots[i]), find(self.sets, self.exits[point].at)
                if a != b:
                    unite(self.sets, a, b)
                    self.record(point, self.exits[point].at, self.exits[point].value)
        for i in range(self.root_count):
            root = self.roots[kept] = self.roots[i]
            self.best[root].at = find(self.sets, root)
            kept += self.sets[root] < 0
        self.root_count = kept
        self.team.done.store(self.source.count - self.count)
        return self.team.each(<Task>Forest.retag, self, self.source.count, POINT_GRAIN)

    cdef int retag(self, index start, index stop, int worker) except -1 nogil:
        cdef index point
        for point in range(start, stop):
            self.tags[point] = self.best[<index>self.tags[point]].at
        return 0


cdef class PassForest(Forest):
    """Lists each point's nearest in other components by a pass over all pairs, as often as needed.

    An exact pass at least halves the number of components. One last pass joins a `few`.
    """

    def grow(self, Source bounds, Neighbours neighbours, index few):
        """`bounds` is the source, or gives lower bounds on it for as long as those do as well."""
        cdef index length = neighbours.lists.length, before = self.count, last
        self.neighbours = neighbours
        while True:
            with nogil:
                last = -1
                while self.count != last and self.count > 1:
                    last = self.count
                    self.take_proven_exits()
            if self.count == 1:
                break
            if self.count <= few:
                self.take_edges(shortest_bridges(self, bounds).tolist())
                break
            if 2 * self.count > before:
                bounds = self.source
            before, self.neighbours = self.count, PassNeighbours(self, bounds, length)

    cdef int take_edges(self, list edges) except -1:
        """Kruskal's algorithm, on edges in order of length."""
        cdef index a, b
        cdef double length
        for length, a, b in edges:
            if find(self.sets, a) != find(self.sets, b):
                unite(self.sets, find(self.sets, a), find(self.sets, b))
                self.record(a, b, length)
        return 0


cdef int keep_nearest(Query* query, index other, double key) except -1 nogil:
    (<Search*>query).best = Least(other, key)
    query.limit = key
    return 0


cdef class TreeForest(Forest):
    """Searches a kd-tree from the points whose lists have run out and whose bound still matters."""

    cdef KdTree tree
    cdef index largest  # the root that need not search, since every other component does

    def grow(self, KdTree tree, Neighbours neighbours):
        cdef index last = 2 * self.count
        self.tree, self.neighbours = tree, neighbours
        self.team.begin("merging", self.count - 1)
        with nogil:
            tree.label(self.traits)
            while 1 < self.count <= last // 2:
                last = self.count
                self.take_proven_exits()
            while self.count > 1:
                self.search_and_join()

    cdef int search_and_join(self) except -1 nogil:
        cdef index i
        self.team.each(<Task>Forest.read_lists, self, self.source.count, POINT_GRAIN)
        self.pick_exits(False)
        self.largest = self.roots[0]
        for i in range(self.root_count):
            if self.sets[self.roots[i]] < self.sets[self.largest]:
                self.largest = self.roots[i]
        self.tree.retag(self.tags)
        self.team.each(<Task>TreeForest.search, self, self.tree.leaves.size(), LEAF_GRAIN)
        self.pick_exits(False)
        self.best[self.largest].at = -1
        return self.join()

    cdef int find_exit(self, index point, double limit) except -1 nogil:
        cdef const double* position = self.tree.points.rows + point * self.tree.points.width
        cdef double core = self.traits[point] if self.traits else 0
        cdef Search search = Search(
            Query(position, position, self.form, core, self.tags[point], limit, keep_nearest, 0),
            Least(-1, limit),
        )
        self.tree.search_from(point, &search.query)
        self.exits[point] = search.best
        return 0

    cdef int search(self, index start, index stop, int worker) except -1 nogil:
        """Limits tighten only within a chunk, so that no result depends on another thread."""
        cdef Least[MEMORY] recent
        cdef Least* known
        cdef Child child
        cdef index leaf, seat, point, root
        cdef double floor
        for root in range(MEMORY):
            recent[root].at = -1
        for leaf in range(start, stop):
            child, floor = self.tree.nodes.children[self.tree.leaves[leaf]], -1
            for seat in range(LINE * child.first, LINE * (child.first + child.panels)):
                point = self.tree.nodes.ids[seat]
                if point < 0 or self.exits[point].at >= 0:
                    continue
                root = <index>self.tags[point]
                known = recent + root % MEMORY
                if known.at != root:
                    known[0] = Least(root, self.best[root].value)
                if root == self.largest or self.exits[point].value >= known.value:
                    continue
                if floor < 0:
                    floor = self.leaf_floor(self.tree.leaves[leaf], point, known.value)
                if floor >= known.value:
                    self.exits[point].value = floor
                    continue
                self.find_exit(point, known.value)
                known.value = self.exits[point].value
            self.team.check(worker)
        return 0

    cdef double leaf_floor(self, index link, index point, double limit) except -1 nogil:
        """A bound on all exits from a leaf inside one component; generous, to last some rounds."""
        cdef double[2 * MAX_WIDTH] corners
        if self.tree.box(link)[(2 * self.tree.nodes.width + 1) * LINE] != self.tags[point]:
            return 0
        cdef Query query = self.tree.box_query(link, corners, 8 * limit)
        query.form, query.tag = self.form, self.tags[point]
        self.tree.search_from(point, &query)
        return query.limit

"""Minimum spanning trees, by passes over all pairs or by a kd-tree."""

from fastclust._core.forest cimport MEMORY, Ballot, Forest
from fastclust._core.kdtree cimport KdTree
from fastclust._core.kernels cimport MAX_WIDTH, Least, Query
from fastclust._core.neighbours cimport Neighbours
from fastclust._core.primitives cimport INF, LINE, index
from fastclust._core.source cimport Source
from fastclust._core.team cimport Task

from fastclust._core.bridging import shortest_bridges
from fastclust._core.neighbours import PassNeighbours

cdef enum:
    GRAIN = 64  # leaves in a chunk

cdef struct Search:
    Query query
    Least best


cdef class PassForest(Forest):
    """Lists each point's nearest in other components by a pass over all pairs, as often as needed.

    An exact pass at least halves the number of components. One last pass joins a `few`.
    """

    def grow(self, Source bounds, Neighbours neighbours, index few):
        """`bounds` is the source, or gives lower bounds on it for as long as those do as well."""
        cdef index places = neighbours.lists.length, before = self.count, last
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
                for length, a, b in shortest_bridges(self, bounds).tolist():  # Kruskal
                    self.take(a, b, length)
                break
            if 2 * self.count > before:
                bounds = self.source
            before, self.neighbours = self.count, PassNeighbours(self, bounds, places)
        self.conclude()


cdef int keep_nearest(Query* query, index other, double key) except -1 nogil:
    (<Search*>query).best = Least(other, key)
    query.limit = key
    return 0


cdef class TreeForest(Forest):
    """Searches a kd-tree from the points whose lists have run out and whose bound still matters.

    The points must be numbered as the leaves hold them.
    """

    cdef KdTree tree
    cdef index largest  # the root that need not search, since every other component does
    cdef double* floors  # by leaf: the least bound of its points; negative if any knows its exit

    def grow(self, KdTree tree, Neighbours neighbours):
        cdef index last = 3 * self.count
        self.tree, self.neighbours = tree, neighbours
        self.floors = self.arena.doubles_of(tree.leaves.size(), -1)
        self.team.begin("merging", self.count - 1)
        with nogil:
            tree.label(self.traits)
            while 1 < self.count <= last // 3:
                last = self.count
                self.take_proven_exits()
            while self.count > 1:
                self.search_and_join()
            self.conclude()

    cdef int search_and_join(self) except -1 nogil:
        cdef index i
        self.team.each(<Task>TreeForest.propose_known, self, self.tree.leaves.size(), GRAIN)
        self.count_ballots()
        self.largest = self.roots[0]
        for i in range(self.count):
            if self.sets[self.roots[i]] < self.sets[self.largest]:
                self.largest = self.roots[i]
        self.tree.retag(self.tags)
        self.team.each(<Task>TreeForest.search, self, self.tree.leaves.size(), GRAIN)
        self.count_ballots()
        self.best[self.largest].at = -1
        return self.join()

    cdef int propose_known(self, index start, index stop, int worker) except -1 nogil:
        cdef Ballot ballot
        cdef index leaf, point
        cdef double floor
        self.open_ballot(&ballot, self.tree.starts[start])
        for leaf in range(start, stop):
            if self.floors[leaf] >= 0:
                continue
            self.read_lists(self.tree.starts[leaf], self.tree.starts[leaf + 1])
            floor = INF
            for point in range(self.tree.starts[leaf], self.tree.starts[leaf + 1]):
                floor = min(floor, max(self.exits[point].value, 0))
                if self.exits[point].at >= 0:
                    self.propose(&ballot, point)
                    floor = -1
            self.floors[leaf] = floor
        self.close_ballot(&ballot, self.tree.starts[stop])
        return 0

    cdef int search(self, index start, index stop, int worker) except -1 nogil:
        """Limits tighten only within a chunk, so that no result depends on another thread."""
        cdef Least[MEMORY] limits  # with the root that each is for
        cdef Ballot ballot
        cdef index leaf, root
        self.open_ballot(&ballot, self.tree.starts[start])
        for root in range(MEMORY):
            limits[root].at = -1
        for leaf in range(start, stop):
            root = <index>self.tags[self.tree.starts[leaf]]
            if self.leaf_tag(leaf) != root or self.floors[leaf] < self.limit(limits, root).value:
                self.search_leaf(leaf, limits, &ballot)
                if leaf % 8 == 0:
                    self.team.check(worker)
        self.close_ballot(&ballot, self.tree.starts[stop])
        return 0

    cdef inline double leaf_tag(self, index leaf) noexcept nogil:
        return self.tree.box(self.tree.leaves[leaf])[(2 * self.tree.nodes.width + 1) * LINE]

    cdef inline Least* limit(self, Least* limits, index root) noexcept nogil:
        """Only an exit under this length would be news for a component."""
        cdef Least* limit = limits + <size_t>root % MEMORY
        if limit.at != root:
            limit[0] = Least(root, -INF if root == self.largest else self.best[root].value)
        return limit

    cdef int search_leaf(self, index leaf, Least* limits, Ballot* ballot) except -1 nogil:
        cdef double floor = -1, least = INF
        cdef Least* limit
        cdef Least* exit
        cdef index point
        for point in range(self.tree.starts[leaf], self.tree.starts[leaf + 1]):
            exit, limit = self.exits + point, self.limit(limits, <index>self.tags[point])
            if exit.at < 0 and exit.value < limit.value:
                if floor < 0:
                    floor = self.leaf_floor(leaf, point, limit.value)
                exit[0] = (Least(-1, floor) if floor >= limit.value else
                           self.find_exit(point, limit.value))
                if exit.at >= 0:
                    limit.value = exit.value
                    self.propose(ballot, point)
            least = min(least, max(exit.value, 0) if exit.at < 0 else -1)
        self.floors[leaf] = least
        return 0

    cdef inline Least find_exit(self, index point, double limit) noexcept nogil:
        cdef const double* position = self.tree.points.rows + point * self.tree.points.width
        cdef double core = self.traits[point] if self.traits else 0
        cdef Search search = Search(
            Query(position, position, self.form, core, self.tags[point], limit, keep_nearest, 0),
            Least(-1, limit),
        )
        self.tree.search_from(point, &search.query)
        return search.best

    cdef double leaf_floor(self, index leaf, index point, double limit) except -1 nogil:
        """A bound on all exits from a leaf inside one component; generous, to last some rounds."""
        cdef double[2 * MAX_WIDTH] corners
        if self.leaf_tag(leaf) != self.tags[point]:
            return 0
        cdef Query query = self.tree.box_query(self.tree.leaves[leaf], corners, 8 * limit)
        query.form, query.tag = self.form, self.tags[point]
        self.tree.search_from(point, &query)
        return query.limit

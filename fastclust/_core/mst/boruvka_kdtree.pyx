"""Boruvka's algorithm, with a kd-tree to find the edges that the neighbour lists miss."""

from fastclust._core.kernels.dispatch cimport MAX_WIDTH, Least, Query
from fastclust._core.mst.boruvka cimport CACHE_SLOTS, Boruvka, Proposals
from fastclust._core.neighbors.kdtree cimport KdTree
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, LINE, index

cdef enum:
    GRAIN = 64  # A task takes this many leaves, whose searches tighten each other's limits.
    CHECK_EVERY = 8  # Searches can be slow, so a task checks for Ctrl-C once in this many leaves.
    LIST_ROUND_GAIN = 3  # Rounds on the lists alone go on while they divide the count by this.
    LOOKAHEAD = 8  # A leaf's bound is sought up to this many times the limit, to last some rounds.

cdef struct Search:
    Query query
    Least best


cdef int keep_nearest(Query* query, index other, double key) except -1 nogil:
    (<Search*>query).best = Least(other, key)
    query.limit = key
    return 0


cdef class KdTreeBoruvka(Boruvka):
    """Searches a kd-tree from each point whose list is used up and that may have the best edge.

    The points must be numbered in the order in which the leaves hold them.
    """

    cdef KdTree tree
    cdef index largest  # The root of the largest component. It need not search, as all others do.
    # For each leaf, the least lower bound on its points' outgoing edges, or -1 if any edge is
    # known.
    cdef double* leaf_bounds

    def grow(self, KdTree tree, KnnGraph neighbours):
        cdef index last = LIST_ROUND_GAIN * self.count
        self.tree, self.neighbours = tree, neighbours
        self.leaf_bounds = self.arena.doubles_of(tree.leaves.size(), -1)
        self.team.begin("merging", self.count - 1)
        with nogil:
            tree.label(self.traits)
            while 1 < self.count <= last // LIST_ROUND_GAIN:
                last = self.count
                self.take_proven_edges()
            while self.count > 1:
                self.search_and_join()
            self.compact_edges()

    cdef int search_and_join(self) except -1 nogil:
        cdef index i
        self.team.each(<Task>KdTreeBoruvka.propose_known, self, self.tree.leaves.size(), GRAIN)
        self.accept_proposals()
        self.largest = self.roots[0]
        for i in range(self.count):
            if self.sets[self.roots[i]] < self.sets[self.largest]:
                self.largest = self.roots[i]
        self.tree.set_components(self.components)
        self.team.each(<Task>KdTreeBoruvka.search, self, self.tree.leaves.size(), GRAIN)
        self.accept_proposals()
        self.best[self.largest].at = -1
        return self.join()

    cdef int propose_known(self, index start, index stop, int worker) except -1 nogil:
        cdef Proposals chunk
        cdef index leaf, point
        cdef double bound
        self.open_proposals(&chunk, self.tree.starts[start])
        for leaf in range(start, stop):
            if self.leaf_bounds[leaf] >= 0:
                continue
            self.read_lists(self.tree.starts[leaf], self.tree.starts[leaf + 1])
            bound = INF
            for point in range(self.tree.starts[leaf], self.tree.starts[leaf + 1]):
                bound = min(bound, max(self.out_edges[point].value, 0))
                if self.out_edges[point].at >= 0:
                    self.propose(&chunk, point)
                    bound = -1
            self.leaf_bounds[leaf] = bound
        self.close_proposals(&chunk, self.tree.starts[stop])
        return 0

    cdef int search(self, index start, index stop, int worker) except -1 nogil:
        """Search from some leaves. Limits are private to a chunk, so threads change no result."""
        cdef Least[CACHE_SLOTS] limits  # A direct-mapped cache of (root, limit) pairs.
        cdef Proposals chunk
        cdef index leaf, root
        self.open_proposals(&chunk, self.tree.starts[start])
        for root in range(CACHE_SLOTS):
            limits[root].at = -1
        for leaf in range(start, stop):
            root = <index>self.components[self.tree.starts[leaf]]
            if (self.leaf_component(leaf) != root
                    or self.leaf_bounds[leaf] < self.limit(limits, root).value):
                self.search_leaf(leaf, limits, &chunk, worker)
                if leaf % CHECK_EVERY == 0:
                    self.team.check(worker)
        self.close_proposals(&chunk, self.tree.starts[stop])
        return 0

    cdef inline double leaf_component(self, index leaf) noexcept nogil:
        return self.tree.box(self.tree.leaves[leaf])[(2 * self.tree.nodes.width + 1) * LINE]

    cdef inline Least* limit(self, Least* limits, index root) noexcept nogil:
        """The length that an outgoing edge must be under to improve on a component's best."""
        cdef Least* limit = limits + <size_t>root % CACHE_SLOTS
        if limit.at != root:
            limit[0] = Least(root, -INF if root == self.largest else self.best[root].value)
        return limit

    cdef int search_leaf(self, index leaf, Least* limits, Proposals* chunk,
                         int worker) except -1 nogil:
        cdef double bound = -1, least = INF
        cdef Least* limit
        cdef Least* out_edge
        cdef index point
        for point in range(self.tree.starts[leaf], self.tree.starts[leaf + 1]):
            out_edge = self.out_edges + point
            limit = self.limit(limits, <index>self.components[point])
            if out_edge.at < 0 and out_edge.value < limit.value:
                if bound < 0:
                    bound = self.leaf_bound(leaf, point, limit.value, worker)
                out_edge[0] = (Least(-1, bound) if bound >= limit.value else
                               self.find_out_edge(point, limit.value, worker))
                if out_edge.at >= 0:
                    limit.value = out_edge.value
                    self.propose(chunk, point)
            least = min(least, max(out_edge.value, 0) if out_edge.at < 0 else -1)
        self.leaf_bounds[leaf] = least
        return 0

    cdef inline Least find_out_edge(self, index point, double limit, int worker) noexcept nogil:
        cdef double[MAX_WIDTH] position
        self.tree.points.locate(point, position)
        cdef double core = self.traits[point] if self.traits else 0
        cdef Search search = Search(
            Query(&position[0], &position[0], self.form, core, self.components[point], limit,
                  keep_nearest, 0),
            Least(-1, limit),
        )
        self.tree.search_from(point, &search.query, worker)
        return search.best

    cdef double leaf_bound(self, index leaf, index point, double limit,
                           int worker) except -1 nogil:
        """A lower bound on all outgoing edges from a leaf, or 0 if it spans several components."""
        cdef double[2 * MAX_WIDTH] corners
        if self.leaf_component(leaf) != self.components[point]:
            return 0
        cdef Query query = self.tree.box_query(self.tree.leaves[leaf], corners, LOOKAHEAD * limit)
        query.form, query.component = self.form, self.components[point]
        self.tree.search_from(point, &query, worker)
        return query.limit

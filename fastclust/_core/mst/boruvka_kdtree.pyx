"""Boruvka's algorithm, with a kd-tree to find the edges that the neighbour lists miss."""

from fastclust._core.mst.boruvka cimport MEMORY, Proposals, Boruvka
from fastclust._core.neighbors.kdtree cimport KdTree
from fastclust._core.kernels.dispatch cimport MAX_WIDTH, Least, Query
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.runtime.simd cimport INF, LINE, index
from fastclust._core.runtime.parallel cimport Task

cdef enum:
    GRAIN = 64  # leaves in a chunk

cdef struct Search:
    Query query
    Least best


cdef int keep_nearest(Query* query, index other, double key) except -1 nogil:
    (<Search*>query).best = Least(other, key)
    query.limit = key
    return 0


cdef class KdTreeBoruvka(Boruvka):
    """Searches a kd-tree from the points whose lists have run out and whose bound still matters.

    The points must be numbered as the leaves hold them.
    """

    cdef KdTree tree
    cdef index largest  # the root that need not search, since every other component does
    cdef double* floors  # by leaf: the least bound of its points; negative if any knows its out_edge

    def grow(self, KdTree tree, KnnGraph neighbours):
        cdef index last = 3 * self.count
        self.tree, self.neighbours = tree, neighbours
        self.floors = self.arena.doubles_of(tree.leaves.size(), -1)
        self.team.begin("merging", self.count - 1)
        with nogil:
            tree.label(self.traits)
            while 1 < self.count <= last // 3:
                last = self.count
                self.take_proven_edges()
            while self.count > 1:
                self.search_and_join()
            self.conclude()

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
        cdef double floor
        self.open_proposals(&chunk, self.tree.starts[start])
        for leaf in range(start, stop):
            if self.floors[leaf] >= 0:
                continue
            self.read_lists(self.tree.starts[leaf], self.tree.starts[leaf + 1])
            floor = INF
            for point in range(self.tree.starts[leaf], self.tree.starts[leaf + 1]):
                floor = min(floor, max(self.out_edges[point].value, 0))
                if self.out_edges[point].at >= 0:
                    self.propose(&chunk, point)
                    floor = -1
            self.floors[leaf] = floor
        self.close_proposals(&chunk, self.tree.starts[stop])
        return 0

    cdef int search(self, index start, index stop, int worker) except -1 nogil:
        """Limits tighten only within a chunk, so that no result depends on another thread."""
        cdef Least[MEMORY] limits  # with the root that each is for
        cdef Proposals chunk
        cdef index leaf, root
        self.open_proposals(&chunk, self.tree.starts[start])
        for root in range(MEMORY):
            limits[root].at = -1
        for leaf in range(start, stop):
            root = <index>self.components[self.tree.starts[leaf]]
            if self.leaf_component(leaf) != root or self.floors[leaf] < self.limit(limits, root).value:
                self.search_leaf(leaf, limits, &chunk, worker)
                if leaf % 8 == 0:
                    self.team.check(worker)
        self.close_proposals(&chunk, self.tree.starts[stop])
        return 0

    cdef inline double leaf_component(self, index leaf) noexcept nogil:
        return self.tree.box(self.tree.leaves[leaf])[(2 * self.tree.nodes.width + 1) * LINE]

    cdef inline Least* limit(self, Least* limits, index root) noexcept nogil:
        """Only an out_edge under this length would be news for a component."""
        cdef Least* limit = limits + <size_t>root % MEMORY
        if limit.at != root:
            limit[0] = Least(root, -INF if root == self.largest else self.best[root].value)
        return limit

    cdef int search_leaf(self, index leaf, Least* limits, Proposals* chunk,
                         int worker) except -1 nogil:
        cdef double floor = -1, least = INF
        cdef Least* limit
        cdef Least* out_edge
        cdef index point
        for point in range(self.tree.starts[leaf], self.tree.starts[leaf + 1]):
            out_edge, limit = self.out_edges + point, self.limit(limits, <index>self.components[point])
            if out_edge.at < 0 and out_edge.value < limit.value:
                if floor < 0:
                    floor = self.leaf_floor(leaf, point, limit.value, worker)
                out_edge[0] = (Least(-1, floor) if floor >= limit.value else
                           self.find_out_edge(point, limit.value, worker))
                if out_edge.at >= 0:
                    limit.value = out_edge.value
                    self.propose(chunk, point)
            least = min(least, max(out_edge.value, 0) if out_edge.at < 0 else -1)
        self.floors[leaf] = least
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

    cdef double leaf_floor(self, index leaf, index point, double limit,
                           int worker) except -1 nogil:
        """A bound on all out_edges from a leaf inside one component; generous, to last some rounds."""
        cdef double[2 * MAX_WIDTH] corners
        if self.leaf_component(leaf) != self.components[point]:
            return 0
        cdef Query query = self.tree.box_query(self.tree.leaves[leaf], corners, 8 * limit)
        query.form, query.component = self.form, self.components[point]
        self.tree.search_from(point, &query, worker)
        return query.limit

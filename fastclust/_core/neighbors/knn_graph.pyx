"""Nearest-neighbour lists, from a pass over all pairs or from a kd-tree."""

cimport cython
from libc.stdint cimport uint64_t

from fastclust._core.clusters.cluster_blocks cimport ClusterBlocks, Group
from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.distance.source cimport Source, list_marked
from fastclust._core.kernels.dispatch cimport (
    MASK_WORDS, MAX_WIDTH, SIDE, Block, NearPair, Query, Reach, kernels,
)
from fastclust._core.kernels.lance_williams cimport SPREAD, WARD, WEIGHT, keyed
from fastclust._core.kernels.transforms cimport IDENTITY, Transform, transformed
from fastclust._core.neighbors.balls cimport Balls
from fastclust._core.neighbors.kdtree cimport KdTree
from fastclust._core.runtime.heap cimport priority_queue
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, LINE

import numpy as np

cdef enum:
    BAND_GROUPS = 4  # Each task covers this many groups by as many, which then stay in cache.
    BAND_ROWS = 16  # The near pairs of this many rows are valued together.
    BANDED_GROUPS = 64  # With fewer groups than this, such tasks would be too few for the threads.
    FEW_GROUPS = 8  # Up to this many groups, bounding balls cost more than they save.
    CHUNK_LEAVES = 8  # Each leaf takes many searches, so small chunks are enough.


cdef class KnnGraph:
    """The `length` nearest neighbours of each of `count` points or clusters.

    Everything that a list leaves out is at least as far as its last value, kept in `limits`. Where
    there are too few neighbours, the last values are infinite.
    """

    def __init__(self, Team team, index count, index length):
        self.team, self.count = team, count
        self.arena = Arena()
        self.lists.length = length
        self.lists.values = self.arena.doubles(count * length)
        self.lists.ids = self.arena.doubles(count * length)
        self.lists.limits = self.arena.doubles(count + SIDE)

    cdef int clear(self, index start, index stop, int worker) except -1 nogil:
        cdef index i
        for i in range(start * self.lists.length, stop * self.lists.length):
            self.lists.values[i], self.lists.ids[i] = INF, -1
        for i in range(start, stop):
            self.lists.limits[i] = INF
        return 0

    def ranked(self, index rank, Source source):
        """Each point's distance to its `rank`-th nearest neighbour, counting from 1.

        If the lists hold lower bounds, `source` measures their entries, and the result is -1
        wherever an unlisted point might be nearer. With no source, the result is the bounds.
        """
        if not 1 <= rank <= min(self.lists.length, self.count - 1):
            raise ValueError(f"the lists hold no neighbour {rank}")
        cdef Ranking ranking = Ranking()
        ranking.graph, ranking.rank, ranking.out = self, rank, np.empty(self.count)
        ranking.source = None if self.exact else source
        with nogil:
            self.team.each(<Task>Ranking.measure, ranking, self.count, SIDE)
        return ranking.out.base

    def renewed(self, Clusters forest):
        """Lists of the neighbours in other components, or None if those would take a pass."""


@cython.internal
cdef class Ranking:
    cdef KnnGraph graph
    cdef Source source  # Gives exact distances. It is None if the lists already hold them.
    cdef index rank
    cdef double[::1] out

    cdef int measure(self, index start, index stop, int worker) except -1 nogil:
        cdef const Lists* lists = &self.graph.lists
        cdef priority_queue[double] least
        cdef index point, at
        for point in range(start, stop):
            if self.source is None:
                self.out[point] = lists.values[point * lists.length + self.rank - 1]
                continue
            for at in range(point * lists.length, (point + 1) * lists.length):
                if <index>least.size() == self.rank and lists.values[at] >= least.top():
                    break
                least.push(self.source.pair(point, <index>lists.ids[at]))
                if <index>least.size() > self.rank:
                    least.pop()
            self.out[point] = least.top() if least.top() <= lists.limits[point] else -1
            while not least.empty():
                least.pop()
        return 0


cdef void transform_lists(KnnGraph self, Transform transform) noexcept nogil:
    cdef index i
    if transform != IDENTITY:
        for i in range(self.count * self.lists.length):
            self.lists.values[i] = transform_bound(transform, self.lists.values[i])
        for i in range(self.count):
            self.lists.limits[i] = transform_bound(transform, self.lists.limits[i])


cdef inline double transform_bound(Transform transform, double value) noexcept nogil:
    return transformed(transform, max(value, 0)) if value < INF else INF


cdef class TileKnnGraph(KnnGraph):
    """The neighbour lists of the live clusters, from a pass over all pairs.

    `length` must be a multiple of LINE. While each cluster is one point, `source` is the screen or
    the reduced view of the clusters' source, and the transform is applied only to the pairs that
    are kept. After any merge it must give tiles with the transform of the clusters' source.
    """

    cdef ClusterBlocks blocks
    cdef Balls balls
    cdef double* tiles
    cdef double* widest  # The greatest limit of any list in each group.
    cdef index band  # The groups on each side of a task.

    def __init__(self, Clusters clusters, Source source, index length):
        cdef index count = (source.count if clusters.singles and clusters.components
                            else clusters.count)
        super().__init__(clusters.team, count, length)
        self.exact = not source.is_lower_bound
        self.blocks = ClusterBlocks(clusters, source)
        self.tiles = self.arena.doubles(self.team.size * SIDE * SIDE)
        cdef Transform due = clusters.source.transform if source.transform == IDENTITY else IDENTITY
        self.team.begin("neighbours", count * (count + 1.0) / 2)
        with nogil:
            self.blocks.arrange_all()
        cdef index groups = self.blocks.groups.size()
        self.widest = self.arena.doubles_of(groups, INF)
        self.band = BAND_GROUPS if source.marks_pairs and groups > BANDED_GROUPS else 1
        if groups > FEW_GROUPS and clusters.singles and source.is_euclidean:
            self.balls = Balls(self.blocks, clusters.source)
        with nogil:
            self.team.each(<Task>KnnGraph.clear, self, self.count, SIDE)
            self.team.each_pair(<Task>TileKnnGraph.offer_bands, self,
                                (groups + self.band - 1) // self.band)
            transform_lists(self, due)
        self.blocks = self.balls = None

    cdef int offer_bands(self, index top, index left, int worker) except -1 nogil:
        """Tiles on the diagonal go first, since they hold the nearest pairs."""
        cdef index groups = self.blocks.groups.size(), i, j
        for j in range(left * self.band, min((left + 1) * self.band, groups)):
            for i in reversed(range(top * self.band, min((top + 1) * self.band, j + 1))):
                self.offer_tile(i, j, worker)
        return 0

    cdef int offer_tile(self, index i, index j, int worker) except -1 nogil:
        cdef double* tile = self.tiles + worker * SIDE * SIDE
        cdef Group* rows = &self.blocks.groups[i]
        cdef Group* columns = &self.blocks.groups[j]
        if self.balls is None or not self.balls.apart(i, j, max(self.widest[i], self.widest[j])):
            if self.blocks.source.marks_pairs:
                self.offer_near_pairs(rows, columns, worker)
            else:
                self.blocks.measure(i, self.blocks, j, tile, SIDE, worker)
                kernels().offer(&self.lists, tile, SIDE, rows.first, rows.count, columns.first,
                                columns.count, i != j)
            self.widest[i] = kernels().extent(self.lists.limits + rows.first, rows.count).high
            self.widest[j] = kernels().extent(self.lists.limits + columns.first, columns.count).high
        return self.team.advance(rows.count * columns.count, worker)

    cdef Reach reach(self, const Group* group) noexcept nogil:
        cdef Reach reach = Reach(self.lists.limits + group.first, NULL, NULL)
        if self.blocks.clusters.rule == WARD and self.blocks.weighted:
            reach.weights = self.blocks.weights + group.first
        if self.blocks.clusters.form == SPREAD:
            reach.traits = self.blocks.traits + group.first
        return reach

    cdef int offer_near_pairs(self, const Group* rows, const Group* columns,
                              int worker) except -1 nogil:
        """Offer each pair that the screen cannot rule out to both its lists."""
        cdef uint64_t[SIDE * MASK_WORDS] mask
        cdef NearPair[BAND_ROWS * SIDE] pairs
        cdef Block top = rows.members
        cdef index first, count, i
        top.upper = rows == columns
        self.blocks.source.mark_near(&top, self.reach(rows), &columns.members, self.reach(columns),
                                     mask)
        for first from 0 <= first < rows.count by BAND_ROWS:
            count = list_marked(mask, first, min(first + BAND_ROWS, rows.count), pairs)
            if top.upper or self.blocks.components:
                count = self.keep_wanted(pairs, count, rows.first, columns.first)
            self.blocks.source.value_pairs(&top, &columns.members, pairs, count)
            self.team.count_distances(count, worker)
            for i in range(count):
                self.offer_pair(rows.first + pairs[i].row, columns.first + pairs[i].column,
                                max(pairs[i].value, 0))
            if count > SIDE:
                self.team.check(worker)
        return 0

    cdef index keep_wanted(self, NearPair* pairs, index count, index top,
                           index left) noexcept nogil:
        """Drop the pairs that are not above the diagonal, or that are inside one component."""
        cdef const double* components = self.blocks.components
        cdef index kept = 0, i, a, b
        for i in range(count):
            pairs[kept], a, b = pairs[i], top + pairs[i].row, left + pairs[i].column
            kept += a < b and not (components and components[a] == components[b])
        return kept

    cdef inline void offer_pair(self, index a, index b, double key) noexcept nogil:
        cdef const double* traits = self.blocks.traits
        if traits:
            key = keyed(self.blocks.clusters.form, key, traits[a], traits[b])
        if self.blocks.clusters.rule == WARD and self.blocks.weighted:
            key = keyed(WEIGHT, key, self.blocks.weights[a], self.blocks.weights[b])
        if key < self.lists.limits[a]:
            kernels().insert(&self.lists, a, b, key)
        if key < self.lists.limits[b]:
            kernels().insert(&self.lists, b, a, key)


cdef class TreeKnnGraph(KnnGraph):
    """The neighbour lists of a kd-tree's points."""

    cdef KdTree tree
    cdef double* scratch

    def __init__(self, KdTree tree, index length):
        super().__init__(tree.team, tree.points.count, length)
        self.tree, self.exact = tree, tree.points.rounding == 0
        self.scratch = self.arena.doubles(self.team.size * 2 * length * LINE)
        self.team.begin("neighbours", tree.leaves.size())
        with nogil:
            self.team.each(<Task>TreeKnnGraph.search, self, tree.leaves.size(), CHUNK_LEAVES)
            transform_lists(self, tree.source.transform)
        self.tree = None

    cdef int search(self, index start, index stop, int worker) except -1 nogil:
        cdef double* scratch = self.scratch + worker * 2 * self.lists.length * LINE
        cdef double[2 * MAX_WIDTH] corners
        cdef index leaf, link
        cdef Query query
        for leaf in range(start, stop):
            link = self.tree.leaves[leaf]
            query = self.tree.box_query(link, corners, INF)
            kernels().list_leaf(&self.tree.nodes, link, &query, &self.lists, scratch)
            self.team.count_distances(LINE * query.work, worker)
        return self.team.advance(stop - start, worker)

"""Finds nearest clusters in a kd-tree of their centroids."""

from libc.float cimport DBL_EPSILON
from libc.math cimport sqrt

from fastclust._core.clusters.centroids cimport Centroids
from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport MAX_WIDTH, Least, Query
from fastclust._core.kernels.lance_williams cimport WARD, WEIGHT
from fastclust._core.kernels.transforms cimport IDENTITY
from fastclust._core.linkage.finder cimport Finder
from fastclust._core.neighbors.kdtree cimport KdTree
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, LINE, index

cdef enum:
    REFIT_SHARE = 32  # With one merge for this many points, refitting every box is cheaper.
    REBUILD_FACTOR = 3  # The boxes grow loose, so a tree that shrinks by this factor is rebuilt.
    MERGE_GRAIN = 1024  # A task applies this many merges, since each is cheap.

cdef double TOLERANCE = 1e-11  # A key with at most this relative error counts as the distance.

cdef struct Search:
    Query query
    void* clusters
    index a
    int worker
    bint takes_root  # Whether distances are square roots of keys, rather than squares like them.
    double slack  # A bound on the rounding error in the square root of a key.
    double exact_from  # Keys of at least this size are accurate enough to serve as distances.
    Least best


cdef int consider(Query* query, index b, double key) except -1 nogil:
    cdef Search* search = <Search*>query
    cdef double distance = key
    if key < search.exact_from:
        distance = (<Clusters>search.clusters).between(
            search.a, b, search.best.value, search.worker
        )
    if distance < search.best.value:
        search.best = Least(b, distance)
        if key < search.exact_from:
            distance = ((distance if search.takes_root else sqrt(distance)) + search.slack) ** 2
        query.limit = distance
    return 0


cdef class KdTreeFinder(Finder):
    """The tree gives a lower bound (a key) on a distance, and `between` gives the exact value.

    Keys are computed from `centroids`. Where those are the clusters themselves, a key differs from
    the distance only by rounding. Otherwise it is a bound by Jensen's inequality: the mean distance
    is at least the distance of the means, and the greatest square is at least the mean square.

    The finder is exhausted at `goal` clusters, or once `between` has measured `budget` pairs.
    """

    cdef KdTree tree
    cdef Centroids centroids
    cdef index count_at_build, goal, steps_done
    cdef double budget

    def __init__(self, Clusters clusters, Centroids centroids, KdTree tree, index goal=1,
                 double budget=INF):
        super().__init__(clusters)
        self.tree, self.centroids, self.goal, self.budget = tree, centroids, goal, budget
        tree.points = tree.splitter.points = centroids.points
        self.count_at_build = clusters.count
        with nogil:
            tree.label(centroids.weights if clusters.rule == WARD else centroids.traits)

    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil:
        cdef double[MAX_WIDTH] position
        cdef const double* point = self.tree.point(self.tree.slots[a])
        cdef double trait = point[LINE * self.tree.nodes.width], norm = 0
        cdef bint ward = self.clusters.rule == WARD
        cdef Search search
        for k in range(self.tree.nodes.width):
            position[k] = point[LINE * k]
            norm += position[k] * position[k]
        search.query = Query(&position[0], &position[0], WEIGHT if ward else self.centroids.form,
                             trait, a, INF, consider, 0)
        search.clusters, search.a, search.worker = <void*>self.clusters, a, worker
        search.takes_root, search.best = self.clusters.source.transform != IDENTITY, Least(-1, INF)
        # The tree holds rounded positions. Ward's factor is under twice either weight.
        search.slack = 8 * DBL_EPSILON * sqrt(norm * 2 * trait if ward else norm)
        search.exact_from = ((search.slack / TOLERANCE) ** 2 if self.clusters is self.centroids
                             else INF)
        self.tree.search_from(a, &search.query, worker)
        found[0] = search.best
        return 0

    cdef int merge(self, index a, index b, double height) except -1 nogil:
        self.clusters.record(a, b, height)
        return 0

    cdef int finish_merges(self) except -1 nogil:
        cdef index steps = self.count - self.clusters.count, end
        if steps == self.steps_done + 1:
            self.combine(0, 1, 0)
        else:
            self.team.each(<Task>KdTreeFinder.combine, self, steps - self.steps_done, MERGE_GRAIN)
        self.exhausted = self.clusters.count <= self.goal or self.clusters.effort() > self.budget
        if REBUILD_FACTOR * self.clusters.count <= self.count_at_build:
            self.count_at_build = self.clusters.count
            self.tree.rebuild()
        elif REFIT_SHARE * (steps - self.steps_done) >= self.count_at_build:
            self.tree.refit()
        else:
            for end in range(2 * self.steps_done, 2 * steps):
                self.tree.refit_above(self.tree.slots[self.clusters.merge_ends[end]])
        self.steps_done = steps
        return 0

    cdef int combine(self, index start, index stop, int worker) except -1 nogil:
        """Apply recorded merges. A union takes its heavier half's slot, to stretch boxes least."""
        cdef index step, a, b
        for step in range(self.steps_done + start, self.steps_done + stop):
            a, b = self.clusters.merge_ends[2 * step], self.clusters.merge_ends[2 * step + 1]
            if self.centroids.weights[a] > self.centroids.weights[b]:
                self.tree.slots[a], self.tree.slots[b] = self.tree.slots[b], self.tree.slots[a]
            self.clusters.combine(a, b, step)
            if self.centroids is not self.clusters:
                self.centroids.combine(a, b, step)
            self.tree.remove(a)
            self.tree.place(b, self.tree.slots[b])
        return 0

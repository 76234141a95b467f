"""HDBSCAN's choice among the clusters of a condensed tree."""

from libc.math cimport nextafter

from fastclust._core.arena cimport Arena
from fastclust._core.condensing cimport Cluster, Condensed, share_of
from fastclust._core.primitives cimport INF, index

import numpy as np


cdef class Choice:
    """Marks clusters. The highest marked one on each path from the root is chosen."""

    cdef Condensed tree
    cdef Arena arena
    cdef const Cluster* clusters
    cdef index count
    cdef index* marked
    cdef bint allow_root
    cdef double epsilon

    def __init__(self, Condensed tree, bint allow_root):
        self.tree, self.arena, self.allow_root = tree, Arena(), allow_root
        self.clusters, self.count = tree.clusters, tree.cluster_count
        self.marked = self.arena.indices_of(self.count, False)

    def mark_leaves(self):
        cdef index i
        for i in range(1, self.count):
            self.marked[i], self.marked[self.clusters[i].parent] = True, False

    def mark_by_mass(self, double largest):
        """Mark each cluster that is at least as stable as the best choice below it."""
        cdef const double* own = self.stabilities()
        cdef double* below = self.arena.doubles_of(self.count, 0)
        cdef index i
        for i in reversed(range(not self.allow_root, self.count)):
            self.marked[i] = own[i] >= below[i] and self.clusters[i].size <= largest
            below[self.clusters[i].parent] += own[i] if self.marked[i] else below[i]

    cdef double* stabilities(self) except NULL:
        """For each cluster, the sum over its points of the span of levels that they spend in it."""
        cdef double* sums = self.arena.doubles_of(self.count, 0)
        cdef Cluster cluster
        cdef index i, home
        for i in range(self.tree.count):
            home = self.tree.homes[i]
            sums[home] += self.tree.levels[i] - self.clusters[home].birth
        for cluster in self.clusters[1:self.count]:
            sums[cluster.parent] += cluster.size * (cluster.birth
                                                    - self.clusters[cluster.parent].birth)
        return sums

    cdef index* owners(self) except NULL:
        """For each cluster, the chosen one that holds it, or -1."""
        cdef index* owners = self.arena.indices_of(self.count, -1)
        cdef index i, inherited
        for i in range(self.count):
            inherited = owners[self.clusters[i].parent]
            owners[i] = i if inherited < 0 and self.marked[i] else inherited
        return owners

    def widen(self, double epsilon):
        """Put a chosen cluster born under `epsilon` into its first ancestor born beyond it."""
        cdef const index* owners = self.owners()
        cdef index* heirs = self.arena.ascending(self.count)  # that ancestor, or the cluster itself
        cdef index i, parent
        self.epsilon = epsilon
        for i in range(1, self.count):
            parent = self.clusters[i].parent
            if 1 / self.clusters[i].birth <= epsilon and (parent or self.allow_root):
                heirs[i] = heirs[parent]
            if owners[i] == i and 1 / self.clusters[i].birth < epsilon:
                self.marked[heirs[i]] = True

    def label(self):
        """Labels, in the order of first rows, and probabilities; then for each label its node,
        and the least level that joins it, with a last one for noise.
        """
        cdef const index* owners = self.owners()
        cdef index* numbers = self.arena.indices_of(self.count, -1)
        cdef index[::1] labels = np.empty(self.tree.count, np.intp)
        cdef double[::1] probabilities = np.empty(self.tree.count)
        cdef index point, owner
        # The root holds every row, so its cluster is those that last.
        cdef double lasting = 1 / self.epsilon if self.epsilon else self.clusters[0].death
        cdef double level
        nodes, joining = [], []
        for point in range(self.tree.count):
            owner, level = owners[self.tree.homes[point]], self.tree.levels[point]
            if owner < 0 or owner == 0 and level < lasting:
                labels[point], probabilities[point] = -1, 0
                continue
            if numbers[owner] < 0:
                numbers[owner] = len(nodes)
                nodes.append(self.tree.count + owner)
                # A split is at the first level that parts the clusters.
                joining.append(nextafter(self.clusters[owner].birth, INF) if owner else lasting)
            labels[point] = numbers[owner]
            probabilities[point] = share_of(level, self.clusters[owner].death)
        return labels.base, probabilities.base, np.array(nodes, np.intp), np.array([*joining, INF])

"""HDBSCAN's condensed tree. A level is 1 / distance."""

from libc.stdint cimport int64_t

from fastclust._core.primitives cimport INF
from fastclust._core.strided cimport strided

import numpy as np

RECORD = np.dtype(
    [("parent", np.int64), ("child", np.int64), ("lambda_val", float), ("child_size", np.int64)]
)

cdef struct Record:
    int64_t parent, child
    double level
    int64_t size

cdef struct Fate:  # of a node of the dendrogram
    int cluster
    int large_parts  # of the group of merges at one height that it belongs to
    double fell  # the level at which its points left the cluster, or -1


cdef class Condensed:
    """Follows a sorted linkage matrix downward, with all merges at one height undone together.

    Where that leaves two or more parts of `least` points, each is a new cluster; a lone one
    carries its cluster on; the points of smaller parts fall out. Cluster 0 is the root, and its
    own parent. Parents come before their children.
    """

    def __init__(self, const double[:, ::1] Z, index least):
        self.arena, self.count, self.cluster_count = Arena(), Z.shape[0] + 1, 1
        self.clusters = <Cluster*>self.arena.take((2 * (self.count // least) + 1) * sizeof(Cluster))
        self.homes, self.levels = self.arena.indices(self.count), self.arena.doubles(self.count)
        self.clusters[0] = Cluster(0, self.count, 0, 0)
        cdef Arena scratch = Arena()
        cdef Fate* fates = <Fate*>scratch.take(self.count * sizeof(Fate))
        with nogil:
            count_large_parts(Z, least, fates)
            descend(self, Z, least, fates)

    def records(self):
        """A row for each cluster but the root, then for each point. Cluster i is node n + i."""
        cdef index count = self.count, i
        result = np.empty(self.cluster_count - 1 + count, RECORD)
        cdef Record* records = <Record*>strided(result).data
        cdef Cluster cluster
        for i in range(1, self.cluster_count):
            cluster = self.clusters[i]
            records[i - 1] = Record(count + cluster.parent, count + i, cluster.birth, cluster.size)
        records += self.cluster_count - 1
        for i in range(count):
            records[i] = Record(count + self.homes[i], i, self.levels[i], 1)
        return result

    def outlier_scores(self):
        """GLOSH: 1 - a point's level over the highest level reached below its last cluster."""
        cdef double* peaks = self.arena.doubles_of(self.cluster_count, 0)
        cdef double[::1] scores = np.empty(self.count)
        cdef index i
        for i in reversed(range(self.cluster_count)):
            peaks[i] = max(peaks[i], self.clusters[i].death)
            peaks[self.clusters[i].parent] = max(peaks[self.clusters[i].parent], peaks[i])
        for i in range(self.count):
            scores[i] = 1 - share_of(self.levels[i], peaks[self.homes[i]])
        return scores.base


cdef void count_large_parts(const double[:, ::1] Z, index least, Fate* fates) noexcept nogil:
    cdef index row, side, child
    for row in range(Z.shape[0]):
        fates[row] = Fate(0, 0, -1)
        for side in range(2):
            child = <index>Z[row, side] - Z.shape[0] - 1
            if child >= 0 and Z[child, 3] >= least:
                fates[row].large_parts += (fates[child].large_parts
                                           if Z[child, 2] == Z[row, 2] else 1)


cdef void descend(Condensed self, const double[:, ::1] Z, index least, Fate* fates) noexcept nogil:
    cdef index row, side, child
    cdef double level
    cdef Fate fate
    for row in reversed(range(self.count - 1)):
        level = 1 / Z[row, 2] if Z[row, 2] > 0 else INF
        if fates[row].fell < 0:
            self.clusters[fates[row].cluster].death = level
        for side in range(2):
            child, fate = <index>Z[row, side] - self.count, fates[row]
            if fate.fell < 0 and (child < 0 or Z[child, 3] < least):
                fate.fell = level
            elif fate.fell < 0 and Z[child, 2] != Z[row, 2]:
                if fate.large_parts > 1:
                    self.clusters[self.cluster_count] = Cluster(
                        fate.cluster, <index>Z[child, 3], level, level
                    )
                    fate.cluster = self.cluster_count
                    self.cluster_count += 1
                fate.large_parts = fates[child].large_parts
            if child < 0:
                self.homes[child + self.count] = fate.cluster
                self.levels[child + self.count] = fate.fell
            else:
                fates[child] = fate

"""HDBSCAN's condensed tree. A level is 1 / distance, which the literature calls lambda."""

from libc.stdint cimport int64_t

from fastclust._core.runtime.simd cimport INF
from fastclust._core.runtime.strided cimport strided

import numpy as np

RECORD = np.dtype(
    [("parent", np.int64), ("child", np.int64), ("lambda_val", float), ("child_size", np.int64)]
)

cdef struct Record:
    int64_t parent, child
    double level
    int64_t size

cdef struct NodeState:  # what is known about one merge of the linkage matrix
    int cluster  # the last cluster that its points belong to
    int large_parts  # how many parts of at least `min_size` points are joined at its height
    double exit_level  # the level at which its points left that cluster, or -1 if they have not


cdef class Condensed:
    """The condensed tree of a linkage matrix whose heights ascend, and may be infinite.

    The merges are undone from the top, and all those at one height are undone together. If that
    leaves two or more parts of at least `min_size` points, each becomes a new cluster. If it
    leaves one, that part continues its cluster. The points of smaller parts leave the cluster.
    Cluster 0 is the root, and is its own parent. Parents come before their children.
    """

    def __init__(self, const double[:, ::1] Z, index min_size):
        self.arena, self.count, self.cluster_count = Arena(), Z.shape[0] + 1, 1
        self.min_size = min_size
        # The leaves share no points, and a tree has fewer inner nodes than leaves.
        cdef index max_clusters = 2 * (self.count // min_size) + 1
        self.clusters = <Cluster*>self.arena.take(max_clusters * sizeof(Cluster))
        self.last_clusters = self.arena.indices(self.count)
        self.levels = self.arena.doubles(self.count)
        self.clusters[0] = Cluster(0, self.count, 0, 0)
        cdef Arena scratch = Arena()
        cdef NodeState* states = <NodeState*>scratch.take(self.count * sizeof(NodeState))
        with nogil:
            count_large_parts(Z, min_size, states)
            descend(self, Z, states)

    def records(self):
        """Return a record for each cluster except the root, and then one for each point.

        With n points, cluster i is node n + i.
        """
        cdef index count = self.count, i
        result = np.empty(self.cluster_count - 1 + count, RECORD)
        cdef Record* records = <Record*>strided(result).data
        cdef Cluster cluster
        for i in range(1, self.cluster_count):
            cluster = self.clusters[i]
            records[i - 1] = Record(count + cluster.parent, count + i, cluster.birth, cluster.size)
        records += self.cluster_count - 1
        for i in range(count):
            records[i] = Record(count + self.last_clusters[i], i, self.levels[i], 1)
        return result

    def outlier_scores(self):
        """Return each point's GLOSH score, 1 - level / peak.

        The peak is the highest level in the point's last cluster or any of its descendants.
        """
        cdef double* peaks = self.arena.doubles_of(self.cluster_count, 0)
        cdef double[::1] scores = np.empty(self.count)
        cdef index i
        for i in reversed(range(self.cluster_count)):
            peaks[i] = max(peaks[i], self.clusters[i].death)
            peaks[self.clusters[i].parent] = max(peaks[self.clusters[i].parent], peaks[i])
        for i in range(self.count):
            scores[i] = 1 - membership(self.levels[i], peaks[self.last_clusters[i]])
        return scores.base


cdef void count_large_parts(const double[:, ::1] Z, index min_size,
                            NodeState* states) noexcept nogil:
    """Count from the bottom up, so that the last of several tied merges has their total."""
    cdef index row, side, child
    for row in range(Z.shape[0]):
        states[row] = NodeState(0, 0, -1)
        for side in range(2):
            child = <index>Z[row, side] - Z.shape[0] - 1
            if child >= 0 and Z[child, 3] >= min_size:
                states[row].large_parts += (states[child].large_parts
                                            if Z[child, 2] == Z[row, 2] else 1)


cdef void descend(Condensed self, const double[:, ::1] Z, NodeState* states) noexcept nogil:
    """Undo the merges from the top down, passing each one's state on to its children."""
    cdef index min_size = self.min_size, row, side, child
    cdef double level
    cdef NodeState state
    for row in reversed(range(self.count - 1)):
        level = 1 / Z[row, 2] if Z[row, 2] > 0 else INF
        if states[row].exit_level < 0:
            self.clusters[states[row].cluster].death = level
        for side in range(2):
            child, state = <index>Z[row, side] - self.count, states[row]
            if state.exit_level < 0 and (child < 0 or Z[child, 3] < min_size):
                state.exit_level = level
            elif state.exit_level < 0 and Z[child, 2] != Z[row, 2]:
                if state.large_parts > 1:
                    self.clusters[self.cluster_count] = Cluster(
                        state.cluster, <index>Z[child, 3], level, level
                    )
                    state.cluster = self.cluster_count
                    self.cluster_count += 1
                state.large_parts = states[child].large_parts
            if child < 0:
                self.last_clusters[child + self.count] = state.cluster
                self.levels[child + self.count] = state.exit_level
            else:
                states[child] = state

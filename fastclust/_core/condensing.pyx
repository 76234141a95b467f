"""HDBSCAN's condensed tree."""

from fastclust._core.arena cimport Arena
from fastclust._core.primitives cimport INF, index

import numpy as np

cdef struct Fate:  # of a node of the dendrogram
    int cluster
    int large_parts  # of the group of merges at one height that it belongs to
    double fell  # the level at which its points left the cluster, or -1


def condense(const double[:, ::1] Z, index least):
    """Follow a sorted linkage matrix downward, with all merges at one height undone together.

    Where that leaves two or more parts of `least` points, each is a new cluster; a lone one
    carries its cluster on; the points of smaller parts fall out. A level is 1 / height.

    Returns, for each point, its last cluster and the level at which it fell; and for each
    cluster, its parent, level of birth and size. Cluster 0 is the root. Parents come first.
    """
    cdef index count = Z.shape[0] + 1, capacity = 2 * (count // least) + 1, made = 1
    cdef index[::1] homes = np.zeros(count, np.intp), parents = np.zeros(capacity, np.intp)
    cdef index[::1] sizes = np.full(capacity, count, np.intp)
    cdef double[::1] levels = np.zeros(count), births = np.zeros(capacity)
    cdef Arena arena = Arena()
    cdef Fate* fates = <Fate*>arena.take(count * sizeof(Fate))
    cdef Fate fate
    cdef index row, side, child
    cdef double level
    with nogil:
        for row in range(count - 1):
            fates[row] = Fate(0, 0, -1)
            for side in range(2):
                child = <index>Z[row, side] - count
                if child >= 0 and Z[child, 3] >= least:
                    fates[row].large_parts += (fates[child].large_parts
                                               if Z[child, 2] == Z[row, 2] else 1)
        for row in reversed(range(count - 1)):
            level = 1 / Z[row, 2] if Z[row, 2] > 0 else INF
            for side in range(2):
                child, fate = <index>Z[row, side] - count, fates[row]
                if fate.fell < 0 and (child < 0 or Z[child, 3] < least):
                    fate.fell = level
                elif fate.fell < 0 and Z[child, 2] != Z[row, 2]:
                    if fate.large_parts > 1:
                        parents[made], births[made] = fate.cluster, level
                        sizes[made], fate.cluster = <index>Z[child, 3], made
                        made += 1
                    fate.large_parts = fates[child].large_parts
                if child < 0:
                    homes[child + count], levels[child + count] = fate.cluster, fate.fell
                else:
                    fates[child] = fate
    return homes.base, levels.base, parents.base[:made], births.base[:made], sizes.base[:made]

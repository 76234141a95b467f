"""Flat clusters from a tree. A row that is flagged as `joined` keeps all of its leaves together."""

from fastclust._core.dendrogram.tree cimport Tree, flag
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.simd cimport index

import numpy as np


def labels_by_appearance(Tree tree, const flag[::1] joined):
    """A label for each leaf, counted from 0 in the order of the clusters' first leaves."""
    tree.require_leaves(joined.shape[0] + 1)
    cdef index count = tree.count, clusters = 0, row, leaf, node
    cdef index[::1] labels = np.empty(count, np.intp)
    cdef Arena arena = Arena()
    # Each node's highest joined ancestor, or itself.
    cdef index* tops = arena.ascending(2 * count - 1)
    cdef index* numbers = arena.indices_of(2 * count - 1, -1)
    with nogil:
        for row in reversed(range(count - 1)):
            node = count + row
            if joined[row] or tops[node] != node:
                tops[tree.pairs[row, 0]] = tops[tree.pairs[row, 1]] = tops[node]
        for leaf in range(count):
            if numbers[tops[leaf]] < 0:
                numbers[tops[leaf]] = clusters
                clusters += 1
            labels[leaf] = numbers[tops[leaf]]
    return labels.base


def labels_by_descent(Tree tree, const flag[::1] joined):
    """For each node, the least label under it, numbered from 1 as in SciPy's fcluster.

    Clusters are numbered from left to right, except that a leaf comes after a sibling that is not a
    leaf.
    """
    tree.require_leaves(joined.shape[0] + 1)
    cdef index count = tree.count, row, node, first, second
    cdef int[::1] labels = np.ones(2 * count - 1, np.intc)
    cdef int[::1] clusters = np.ones(2 * count - 1, np.intc)  # The count under each node.
    with nogil:
        for row in range(count - 1):
            if not joined[row]:
                clusters[count + row] = clusters[tree.pairs[row, 0]] + clusters[tree.pairs[row, 1]]
        for row in reversed(range(count - 1)):
            node, first, second = count + row, tree.pairs[row, 0], tree.pairs[row, 1]
            if first < count <= second:
                first, second = second, first
            labels[first] = labels[second] = labels[node]
            if clusters[node] == 1:
                clusters[first] = clusters[second] = 1
            else:
                labels[second] += clusters[first]
    return labels.base

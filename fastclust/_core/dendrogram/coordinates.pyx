"""Computes the positions of the nodes in a drawing of a dendrogram."""

from fastclust._core.dendrogram.tree cimport Tree, flag
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.simd cimport index

import numpy as np


def outline(Tree tree, const flag[::1] drawn):
    """Lay out the rows flagged in `drawn`, which must include all of their ancestors.

    Any other child of a drawn row is shown as a leaf, and takes one slot on the leaf axis. Returns
    the drawn rows in post-order; for each node, the first slot that it covers or is hidden in; and
    for each node, its coordinate on the leaf axis, in slots.
    """
    tree.require_leaves(drawn.shape[0] + 1)
    cdef index count = tree.count, row, node, left, right
    cdef index[::1] links = np.empty(np.count_nonzero(drawn), np.intp)
    cdef index[::1] slots = np.zeros(2 * count - 1, np.intp)
    cdef double[::1] places = np.empty(2 * count - 1)
    cdef Arena arena = Arena()
    cdef index* widths = arena.indices_of(2 * count - 1, 1)
    cdef index* ranks = arena.indices(2 * count - 1)  # Each drawn node's index in post-order.
    ranks[2 * count - 2] = links.shape[0] - 1
    with nogil:
        for row in range(count - 1):
            if drawn[row]:
                widths[count + row] = widths[tree.pairs[row, 0]] + widths[tree.pairs[row, 1]]
        for row in reversed(range(count - 1)):
            node, left, right = count + row, tree.pairs[row, 0], tree.pairs[row, 1]
            slots[left] = slots[right] = slots[node]
            if drawn[row]:
                slots[right] += widths[left]
                links[ranks[node]] = row
                ranks[left], ranks[right] = ranks[node] - widths[right], ranks[node] - 1
        for node in range(2 * count - 1):
            row = node - count
            if row >= 0 and drawn[row]:
                places[node] = (places[tree.pairs[row, 0]] + places[tree.pairs[row, 1]]) / 2
            else:
                places[node] = slots[node] + 0.5
    return links.base, slots.base, places.base

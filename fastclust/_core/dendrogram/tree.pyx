"""A validated linkage matrix, and the properties that one pass over its rows computes."""

from libc.math cimport floor

from fastclust._core.runtime.strided cimport require_shape

import numpy as np


cdef class Tree:
    """A binary tree over `count` leaves, in which row i makes node count + i.

    The constructor rejects any other matrix, so code that takes a Tree need not check it. Children
    come before their parent, so a forward pass goes bottom-up, and a backward one top-down.
    `children` and `heights` are indexed by row, and `sizes` by node.
    """

    def __init__(self, matrix, str name):
        cdef const double[:, :] rows = matrix
        require_shape(matrix, (len(matrix), 4))
        cdef index count = rows.shape[0] + 1, row, side, child
        self.count, self.matrix, self.heights = count, matrix, matrix[:, 2].copy()
        self.children = np.empty((count - 1, 2), np.intp)
        self.sizes = np.ones(2 * count - 1, np.intp)
        cdef index[:, ::1] pairs = self.children
        cdef index[::1] sizes = self.sizes
        cdef flag[::1] used = np.zeros(2 * count - 1, bool)
        cdef double value
        self.pairs, self.populations = pairs, sizes
        with nogil:
            for row in range(count - 1):
                for side in range(2):
                    value = rows[row, side]
                    if not 0 <= value < count + row or value != floor(value):
                        refuse(name, row, side, value, "but no such cluster exists by that row")
                    child = pairs[row, side] = <index>value
                    if used[child]:
                        refuse(name, row, side, value, "but that cluster is merged already")
                    used[child] = True
                if not rows[row, 2] >= 0:
                    refuse(name, row, 2, rows[row, 2], "but a height must be zero or more")
                sizes[count + row] = sizes[pairs[row, 0]] + sizes[pairs[row, 1]]
                if rows[row, 3] != sizes[count + row]:
                    with gil:
                        refuse(name, row, 3, rows[row, 3],
                               f"but that cluster holds {sizes[count + row]} observations")

    cdef int require_leaves(self, index count) except -1:
        if count != self.count:
            raise ValueError(f"the tree has {self.count} leaves, and not {count}")
        return 0

    def starts(self):
        """For each node, how many leaves lie to the left of it."""
        cdef index[::1] starts = np.zeros(2 * self.count - 1, np.intp)
        cdef index row, left
        with nogil:
            for row in reversed(range(self.count - 1)):
                left = self.pairs[row, 0]
                starts[left] = starts[self.count + row]
                starts[self.pairs[row, 1]] = starts[left] + self.populations[left]
        return starts.base

    def leaves(self):
        """The leaves in order from left to right."""
        leaves = np.empty(self.count, np.intp)
        leaves[self.starts()[:self.count]] = np.arange(self.count)
        return leaves

    def parents(self):
        """The parent of each node, or -1 for the root."""
        cdef index[::1] parents = np.full(2 * self.count - 1, -1, np.intp)
        cdef index row
        with nogil:
            for row in range(self.count - 1):
                parents[self.pairs[row, 0]] = parents[self.pairs[row, 1]] = self.count + row
        return parents.base

    def depths(self):
        """For each node, how many merges lie above it."""
        cdef index[::1] depths = np.zeros(2 * self.count - 1, np.intp)
        cdef index row, side
        with nogil:
            for row in reversed(range(self.count - 1)):
                for side in range(2):
                    depths[self.pairs[row, side]] = depths[self.count + row] + 1
        return depths.base

    def greatest_below(self, values):
        """For each row, the greatest of its value and those of its descendants."""
        require_shape(values, (self.count - 1,))
        cdef double[::1] result = np.array(values, float)
        cdef index row, side, child
        with nogil:
            for row in range(self.count - 1):
                for side in range(2):
                    child = self.pairs[row, side] - self.count
                    if child >= 0:
                        result[row] = max(result[row], result[child])
        return result.base

    def least_above(self, values):
        """For each row, the least of its value and those of its ancestors."""
        require_shape(values, (self.count - 1,))
        cdef double[::1] result = np.array(values, float)
        cdef index row, side, child
        with nogil:
            for row in reversed(range(self.count - 1)):
                for side in range(2):
                    child = self.pairs[row, side] - self.count
                    if child >= 0:
                        result[child] = min(result[child], result[row])
        return result.base

    def swapped(self, rows):
        """A copy of the matrix in which the flagged rows have their children exchanged."""
        matrix = self.matrix.copy()
        matrix[rows, :2] = matrix[rows, 1::-1]
        return matrix


cdef int refuse(str name, index row, index column, double value, str reason) except -1 with gil:
    raise ValueError(f"{name} has {value:.15g} at row {row}, column {column}, {reason}")

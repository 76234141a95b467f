"""Clusters that are summed up by one point each."""

from fastclust._core.formulas cimport HIGHEST, LOWEST, SPREAD
from fastclust._core.primitives cimport index
from fastclust._core.team cimport Team

import numpy as np


cdef class Centroids(Clusters):
    """Squared distances between representatives: means, midpoints, maxima or minima.

    A representative is a member point plus an offset, so it keeps its digits however far the
    data lie from the origin. With `spread`, each cluster's variance is added, which gives the
    mean squared distance between the members of two clusters.
    """

    def __init__(self, Team team, Euclidean points, str rule, weights, bint spread=False):
        self.offsets = np.empty((points.count, points.width))
        self.offsets.fill(0)
        self.owns_rows = weights is not None
        if self.owns_rows:
            points = Euclidean(points.array.copy(), "square", points.extent)
        self.points = points.with_offsets(self.offsets)
        super().__init__(team, self.points, rule, weights)
        if spread:
            self.form, self.traits = SPREAD, self.arena.doubles_of(self.count, 0)

    cdef double between(self, index a, index b, double limit, int worker) except -1 nogil:
        return self.adjusted(a, b, self.points.square(a, b))

    cdef void combine(self, index a, index b, index step) noexcept nogil:
        cdef index width = self.points.width, i, j
        cdef double* x = <double*>self.points.rows
        cdef double* offsets = self.points.offsets
        cdef double share = self.share(a, b), rest = self.share(b, a), gap, square = 0
        cdef double pull = share
        if self.owns_rows and share > rest:  # a light, far member would make the offset large
            pull = rest
            for k in range(width):
                i, j = a * width + k, b * width + k
                x[i], x[j], offsets[i], offsets[j] = x[j], x[i], offsets[j], offsets[i]
        for k in range(width):
            i, j = a * width + k, b * width + k
            gap = (x[i] - x[j]) + (offsets[i] - offsets[j])
            square += gap * gap
            offsets[j] += (max(gap, 0) if self.rule == HIGHEST else
                           min(gap, 0) if self.rule == LOWEST else pull * gap)
        if self.form == SPREAD:
            self.traits[b] = share * self.traits[a] + rest * self.traits[b] + share * rest * square
        Clusters.combine(self, a, b, step)

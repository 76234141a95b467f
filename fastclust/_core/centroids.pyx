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
        self.points = points.with_offsets(self.offsets)
        super().__init__(team, self.points, rule, weights)
        if spread:
            self.form, self.traits = SPREAD, self.arena.doubles_of(self.count, 0)

    cdef double between(self, index a, index b, double limit, int worker) except -1 nogil:
        return self.adjusted(a, b, self.points.square(a, b))

    cdef void combine(self, index a, index b, index step) noexcept nogil:
        cdef index width = self.points.width
        cdef const double* x = self.points.rows
        cdef double* offsets = self.points.offsets
        cdef double share = self.share(a, b), rest = self.share(b, a), gap, square = 0
        for k in range(width):
            gap = (x[a * width + k] - x[b * width + k]) + (
                offsets[a * width + k] - offsets[b * width + k]
            )
            square += gap * gap
            offsets[b * width + k] += (max(gap, 0) if self.rule == HIGHEST else
                                       min(gap, 0) if self.rule == LOWEST else share * gap)
        if self.form == SPREAD:
            self.traits[b] = share * self.traits[a] + rest * self.traits[b] + share * rest * square
        Clusters.combine(self, a, b, step)

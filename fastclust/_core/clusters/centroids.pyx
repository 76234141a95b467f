"""Clusters that are each represented by one point."""

from fastclust._core.arrays.observations cimport Observations, peek_row
from fastclust._core.distance.euclidean cimport with_offsets
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport SLAB
from fastclust._core.kernels.lance_williams cimport HIGHEST, LOWEST, SPREAD
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport clamped

import numpy as np


cdef class Centroids(Clusters):
    """Squared distances between representatives: means, midpoints, maxima or minima.

    A representative is a member point plus an offset, so it keeps its digits however far the
    data lie from the origin. With `spread`, each cluster's variance is added, which gives the
    mean squared distance between the members of two clusters.
    """

    def __init__(self, Team team, Source source, str rule, weights, bint spread=False):
        cdef Observations rows = <Observations?>source.points
        if weights is not None:
            # `combine` swaps entries of this private row order to change a cluster's anchor.
            rows = rows.take(np.arange(rows.count))
            self.anchors = <index*>rows.reader.order
        self.points = with_offsets(rows)
        super().__init__(team, self.points, rule, weights)
        if spread:
            self.form, self.traits = SPREAD, self.arena.doubles_of(self.count, 0)

    cdef double between(self, index a, index b, double limit, int worker) except -1 nogil:
        return self.adjusted(a, b, self.points.pair(a, b))

    cdef void combine(self, index a, index b, index step) noexcept nogil:
        cdef index width = self.points.width, first, count, k
        cdef double[SLAB] buffer_a, buffer_b
        cdef const double* row_a
        cdef const double* row_b
        cdef const double* offset_a = self.points.offsets.of(a)
        cdef const double* offset_b = self.points.offsets.of(b)
        cdef double* offset_union = self.points.offsets.claim(a, b)
        cdef double share = self.share(a, b), rest = self.share(b, a), gap, square = 0
        cdef double pull = share  # The half that is kept moves by this share of the gap.
        # No gap is wider than this, unless the caller's array has changed during the call.
        cdef double widest = 2 * self.points.points.reader.magnitude
        # The union keeps the anchor of its heavier half, since a light, distant anchor would need a
        # large offset, and so lose digits.
        if self.anchors and share > rest:
            pull, offset_a, offset_b = rest, offset_b, offset_a
            self.anchors[a], self.anchors[b] = self.anchors[b], self.anchors[a]
        for first from 0 <= first < width by SLAB:
            count = min(width - first, SLAB)
            row_a = peek_row(&self.points.points.reader, a, first, count, buffer_a)
            row_b = peek_row(&self.points.points.reader, b, first, count, buffer_b)
            for k in range(count):
                gap = (clamped(row_a[k] - row_b[k], -widest, widest)
                       + (offset_a[first + k] - offset_b[first + k]))
                square += gap * gap
                offset_union[first + k] = offset_b[first + k] + (
                    max(gap, 0) if self.rule == HIGHEST else
                    min(gap, 0) if self.rule == LOWEST else pull * gap
                )
        if self.form == SPREAD:
            self.traits[b] = share * self.traits[a] + rest * self.traits[b] + share * rest * square
        Clusters.combine(self, a, b, step)

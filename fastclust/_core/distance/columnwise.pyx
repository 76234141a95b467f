"""The source for metrics that combine one term for each column, such as cityblock distance."""

from fastclust._core.arrays.observations cimport Observations
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.distance.points cimport Points
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport (
    BRAYCURTIS, CANBERRA, CHEBYSHEV, CITYBLOCK, HAMMING, JACCARD, MINKOWSKI, PAD, Block,
)
from fastclust._core.runtime.simd cimport INF, SAFE_HIGH, SAFE_LOW, index
from fastclust._core.runtime.strided cimport require_shape, strided

import numpy as np

# Each kernel's formula in kernels/tiles.pxd, and its cost for a column relative to a square's.
KERNELS = {
    "braycurtis": (BRAYCURTIS, 2),
    "canberra": (CANBERRA, 5),
    "chebyshev": (CHEBYSHEV, 1),
    "cityblock": (CITYBLOCK, 1),
    "hamming": (HAMMING, 1),
    "jaccard": (JACCARD, 2),
    "minkowski": (MINKOWSKI, 20),
}

cdef enum:
    ENCLOSED_WIDTH = 4  # With more columns, a Euclidean ball fits the metric's own too loosely.


cdef class Columnwise(Points):
    """`weights` has an entry for each column. `parameter` is Minkowski's p or Hamming's divisor."""

    cdef object weights

    def __init__(self, Observations rows, Observations columns, str kernel, weights,
                 double parameter=0):
        if kernel not in KERNELS:
            raise ValueError(f"no kernel is named {kernel!r}")
        self.set_points(rows, columns)
        self.weights = np.array(weights, np.float64)
        require_shape(self.weights, (self.width,))
        self.metric.weights = <const double*>strided(self.weights).data
        self.metric.parameter, self.point_bytes = parameter, self.width * sizeof(double)
        self.metric.formula, per_column = KERNELS[kernel]
        self.set_cost(per_column)

    cdef Source copy(self):
        cdef Columnwise copy = Points.copy(self)
        copy.weights = self.weights
        return copy

    def enclosing(self):
        exponents = {CITYBLOCK: 1, CHEBYSHEV: INF, MINKOWSKI: self.metric.parameter}
        p = exponents.get(self.metric.formula)
        if p is None or self.width > ENCLOSED_WIDTH:
            return None
        if not SAFE_LOW < self.points.magnitude < SAFE_HIGH:
            return None
        factor = self.width ** max(0.5 - 1 / <double>p, 0) / self.weights.min() ** (1 / <double>p)
        return Euclidean(self.rows, self.points, "identity"), factor

    cdef double pair(self, index row, index column) noexcept nogil:
        """Only for points of up to ENCLOSED_WIDTH columns."""
        cdef double[2][PAD * ENCLOSED_WIDTH] data
        cdef double[PAD] out
        cdef Block first = Block(1, &row, <char*>&data[0][0], &out[0], True, False)
        cdef Block second = Block(1, &column, <char*>&data[1][0], &out[0], False, False)
        self.pack(&first)
        self.pack(&second)
        self.compute(&first, &second, out, PAD)
        return out[0]

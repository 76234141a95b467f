"""Sources whose points were mapped into Euclidean space, and rounded on the way.

Rounding costs close pairs their digits, so those are computed again from the original rows.
"""

from libc.math cimport cos, sin

from fastclust._core.arrays.observations cimport Observations, read_value
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.transforms cimport ARC
from fastclust._core.runtime.simd cimport index

cdef double ARC_COST = 0.6  # nanoseconds for the arcsine of one pair


cdef inline double original(Observations points, index i, index column) noexcept nogil:
    return read_value(&points.originals.reader, i, column)


cdef inline double original_gap(Euclidean source, index row, index column, index k) noexcept nogil:
    return original(source.rows, row, k) - original(source.points, column, k)


cdef int require_originals(Observations rows, Observations columns, index width) except -1:
    for points in rows, columns:
        if points.originals is None or points.originals.width != width:
            raise ValueError(f"the points need originals of {width} columns")
    return 0


cdef class Linear(Euclidean):
    """The image of centred rows under a square matrix, or under one factor for each column."""

    cdef const double[:, ::1] factors

    def __init__(self, Observations rows, Observations columns, str transform,
                 const double[:, ::1] factors):
        super().__init__(rows, columns, transform)
        require_originals(rows, columns, self.width)
        if factors.shape[0] not in (1, self.width) or factors.shape[1] != self.width:
            raise ValueError(f"the factors must suit {self.width} columns")
        self.factors = factors
        self.mark_rounded()

    cdef Source copy(self):
        cdef Linear copy = Euclidean.copy(self)
        copy.factors = self.factors
        return copy

    cdef double pair_of_originals(self, index row, index column) noexcept nogil:
        cdef double total = 0, gap
        if row == column and self.rows is self.points:
            return 0
        for k in range(self.width):
            if self.factors.shape[0] == 1:
                gap = self.factors[0, k] * original_gap(self, row, column, k)
            else:
                gap = 0
                for c in range(self.width):
                    gap += self.factors[k, c] * original_gap(self, row, column, c)
            total += gap * gap
        return total


cdef class Sphere(Euclidean):
    """Unit vectors, whose originals are latitudes and longitudes. Their arcs are haversine's."""

    def __init__(self, Observations rows, Observations columns):
        super().__init__(rows, columns, "identity")
        require_originals(rows, columns, 2)
        self.mark_rounded()
        self.transform = ARC
        self.cost += ARC_COST

    cdef double pair_of_originals(self, index row, index column) noexcept nogil:
        cdef double north = sin(original_gap(self, row, column, 0) / 2)
        cdef double east = sin(original_gap(self, row, column, 1) / 2)
        cdef double rings = cos(original(self.rows, row, 0)) * cos(original(self.points, column, 0))
        return 4 * (north * north + rings * east * east)

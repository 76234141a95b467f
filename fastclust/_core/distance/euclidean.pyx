"""The source for the Euclidean distance, and for every monotone function of it."""

from cython cimport floating
from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport frexp, ldexp, sqrt

from fastclust._core.arrays.observations cimport Reader, raw_point, read_row
from fastclust._core.distance.points cimport clear_padding, packed_point
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport (
    PAD, PRODUCT, PRODUCT32, SIDE, SLAB, SQUARES, SQUARES_BELOW, Metric, RawPoint, kernels,
)
from fastclust._core.kernels.transforms cimport HALF, IDENTITY, ROOT, transformed
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport LINE, SAFE_HIGH
from fastclust._core.runtime.strided cimport strided

import numpy as np

TRANSFORMS = {"identity": IDENTITY, "root": ROOT, "half": HALF}

cdef enum:
    PRODUCT_WIDTH = 16  # With more columns than this, the product form is faster.
    # But up to this many columns and points, squares are summed as SciPy does, so that ties agree.
    DIRECT_WIDTH = 32
    DIRECT_COUNT = 1000
    SCREEN_WIDTH = 8  # From this many columns, float32 lower bounds are cheaper than exact tiles.
    SAMPLE = 63  # This many points stand for the data when a formula is chosen.
    PAIRS_PER_POINT = 4  # With fewer pairs than this for each point, packing does not pay.
    SCREEN_EXPONENT = 40  # A float32 screen scales the coordinates to about 2 to this power.
    OUTLIER_EXPONENT = 24  # It pulls in a point that is 2 to this power further out than most.
    SCREEN_MARGIN = 256  # A screen pays if nearest squares are this many times its error.

cdef double[SLAB] ORIGIN
cdef double MOST_DOUBT = 1.0 / 8  # If more of a sample than this is in doubt, a formula loses.
cdef double TOLERANCE = 1e-11  # The relative error allowed in a square from the product form.
cdef double LOOSENESS = 1e-4  # The share by which a bound from rounded positions falls short.
cdef double ROUNDED = 1e-8  # A square over this times |x|^2 loses under TOLERANCE to x's rounding.
cdef double LARGEST_SQUARE = ldexp(SAFE_HIGH * SAFE_HIGH, 64)  # No checked points exceed it.


cdef class Euclidean(Points):
    """Points under a monotone transform of their squared distance, such as its root.

    Wide points use the product form, |x|^2 + |y|^2 - 2 x.y, about a centre. Any square that its
    error bound leaves in doubt is computed again from the differences.
    """

    def __init__(self, Observations rows, Observations columns, str transform):
        cdef index count = columns.count + (0 if rows is columns else rows.count)
        self.set_points(rows, columns)
        self.transform, self.is_euclidean = TRANSFORMS[transform], True
        self.scale = self.shrink = 1
        self.metric.formula, self.point_bytes = SQUARES, self.width * sizeof(double)
        self.set_cost(1)
        if count <= PAD or self.width <= (DIRECT_WIDTH if count <= DIRECT_COUNT else PRODUCT_WIDTH):
            return
        cdef Observations larger = rows if rows.count > columns.count else columns
        cdef double doubt = roundings(self.width) * DBL_EPSILON / 2 / TOLERANCE
        self.set_centre(robust_centre(larger))
        if (larger.count > 4 * SAMPLE  # On fewer points, sampling would cost more than it saves.
                and close_shares(larger, self.centre, 2 * doubt)[0] > MOST_DOUBT):
            self.centre = NULL  # The points lie in tight groups that are far apart.
            return
        self.metric.formula, self.metric.parameter, self.metric.doubt = PRODUCT, -2, doubt
        self.set_cost(0.5)

    @property
    def sums_in_order(self):
        return self.centre == NULL

    cdef Source copy(self):
        cdef Euclidean copy = Points.copy(self)
        copy.centre_array, copy.centre = self.centre_array, self.centre
        copy.offsets = self.offsets
        copy.scale, copy.shrink, copy.floor = self.scale, self.shrink, self.floor
        copy.rounding = self.rounding
        return copy

    def coordinates(self, const index[::1] ids):
        cdef double[:, ::1] out = np.empty((ids.shape[0], self.width))
        with nogil:
            for i in range(ids.shape[0]):
                self.locate(ids[i], &out[i, 0])
        return out.base

    cdef int set_centre(self, centre) except -1:
        self.centre_array, self.centre = centre, <const double*>strided(centre).data
        return 0

    cdef int mark_rounded(self) except -1:
        """Declare that the points are a rounded image of their originals, about the origin."""
        self.rounding, self.metric.doubt = ROUNDED, max(self.metric.doubt, ROUNDED)
        return self.set_centre(np.zeros(self.width))

    cpdef Source screen(self):
        cdef Euclidean bounds = Euclidean(self.rows, self.points, "identity")
        cdef double error = roundings(self.width) * FLT_EPSILON / 2
        cdef int exponent
        if bounds.centre == NULL:
            bounds.set_centre(robust_centre(self.points))
        bounds.offsets = self.offsets
        bounds.metric.doubt, bounds.is_lower_bound = 0, True
        if self.width >= SCREEN_WIDTH and close_shares(
            self.points, bounds.centre, SCREEN_MARGIN * error
        )[1] <= MOST_DOUBT:
            # Centred points are scaled to a length under 2^41 sqrt(width), so underflow takes less
            # than 2^-106 for each column. `floor` is the sum of those losses, before the scaling.
            # A few huge values must not push all the others into underflow, so they have no say.
            largest = max(self.rows.reader.magnitude, self.points.reader.magnitude)
            typical = typical_norm(self.points, bounds.centre)
            frexp(min(largest, ldexp(typical, OUTLIER_EXPONENT)) if typical else largest, &exponent)
            bounds.scale, bounds.shrink = ldexp(1, SCREEN_EXPONENT - exponent), 1 - error
            bounds.floor = ldexp(self.width, 2 * (exponent - SCREEN_EXPONENT) - 106)
            bounds.metric.formula, bounds.metric.parameter = PRODUCT32, -2 / bounds.scale ** 2
            bounds.point_bytes = self.width * sizeof(float)
            bounds.set_cost(0.25)
            return bounds
        if self.offsets is not None:
            # Packing moves a point by under e = 2 eps |x|, and (d - e)^2 >= (1 - t) d^2 - e^2 / t.
            bounds.metric.formula, bounds.metric.parameter = SQUARES_BELOW, 1 - LOOSENESS
            bounds.shrink = 8 * DBL_EPSILON ** 2 / LOOSENESS
            return bounds
        return self.reduced()

    cdef double pair(self, index row, index column) noexcept nogil:
        cdef RawPoint x = raw_point(&self.rows.reader, row, NULL)
        cdef RawPoint y = raw_point(&self.points.reader, column, NULL)
        if not (self.offsets is None or self.offsets.is_zero(row) and self.offsets.is_zero(column)):
            x.offset, y.offset = self.offsets.of(row), self.offsets.of(column)
        # The rows are read in place, so the result is clamped in their stead.
        cdef double square = clamped(kernels().raw_squares(&x, &y, self.width), 0, LARGEST_SQUARE)
        if self.rounding > 0 and square < 2 * self.rounding * squared_norm(self.rows, row, NULL):
            return self.pair_of_originals(row, column)
        return square

    cdef double pair_of_originals(self, index row, index column) noexcept nogil:
        """A subclass whose points are rounded computes the square from their originals."""
        return 0

    cdef void pack(self, Block* block) noexcept nogil:
        if self.centre == NULL:
            Points.pack(self, block)
            return
        clear_padding(block, self.point_bytes)
        for i in range(block.count):
            self.repack(block, i)

    cdef void repack(self, Block* block, index i) noexcept nogil:
        """Pack one point of a block, relative to the centre."""
        cdef const Reader* reader = &self.rows.reader if block.from_rows else &self.points.reader
        cdef index id = block.ids[i]
        cdef double norm, longest
        cdef float* floats
        if self.metric.formula != PRODUCT32:
            norm = pack_centred(self, reader, id, self.scale,
                                packed_point(<double*>block.data, i, self.width))
        else:
            floats = packed_point(<float*>block.data, i, self.width)
            norm = pack_centred(self, reader, id, self.scale, floats)
            longest = self.width * (2.0 ** (SCREEN_EXPONENT + 1) / self.scale) ** 2
            if norm > longest:  # Pulling points in to a sphere moves no two of them further apart.
                pack_centred(self, reader, id, self.scale * (sqrt(longest) / sqrt(norm)), floats)
                norm = longest
        block.norms[i] = norm * self.shrink - self.floor

    cdef int compute(self, const Block* rows, const Block* columns, double* out,
                     index stride) except -1 nogil:
        cdef Metric metric = self.metric
        cdef index r, c
        metric.transform = self.transform
        if not kernels().tile(&metric, rows, columns, out, stride):
            return 0
        for r in range(rows.count):  # The kernel has marked the entries in doubt as negative.
            c = kernels().first_below(out, r if rows.upper else 0, columns.count, 0)
            while c < columns.count:
                out[c] = transformed(self.transform, self.pair(rows.ids[r], columns.ids[c]))
                c = kernels().first_below(out, c + 1, columns.count, 0)
            out += stride
        return 0

    cdef int pack_and_tile(self, Block* rows, Block* columns, double* out, Team team,
                           int worker) except -1 nogil:
        cdef index r, c
        if rows.count * columns.count > PAIRS_PER_POINT * (rows.count + columns.count):
            return Points.pack_and_tile(self, rows, columns, out, team, worker)
        team.count_distances(rows.count * columns.count, worker)
        for r in range(rows.count):
            for c in range(columns.count):
                out[r * SIDE + c] = transformed(self.transform,
                                                self.pair(rows.ids[r], columns.ids[c]))
        return 0


cdef Euclidean with_offsets(Observations points):
    """The squared distances of points plus offsets. The caller may change the offsets."""
    cdef Euclidean moved = Euclidean(points, points, "identity")
    moved.offsets = Offsets(points.count, points.width)
    moved.metric.doubt = max(moved.metric.doubt, ROUNDED)
    if moved.centre == NULL:
        moved.set_centre(robust_centre(points))
    return moved


cdef double squared_norm(Observations points, index i, const double* centre) noexcept nogil:
    """The squared distance of a point from a centre, or from the origin if that is NULL."""
    cdef double[SLAB] values
    cdef double total = 0
    cdef index first, count
    for first from 0 <= first < points.width by SLAB:
        count = min(points.width - first, SLAB)
        read_row(&points.reader, i, first, count, values)
        total += kernels().squares(values, centre + first if centre else &ORIGIN[0], count)
    return total


cdef double typical_norm(Observations points, const double* centre) except -1:
    """The median distance from the centre, in a sample."""
    step = max(points.count // SAMPLE, 1)
    squares = sorted([squared_norm(points, i, centre) for i in range(0, points.count, step)])
    return sqrt(squares[len(squares) // 2])


cdef double pack_centred(Euclidean self, const Reader* reader, index id, double scale,
                         floating* out) noexcept nogil:
    """Pack one point, and return its squared distance from the centre."""
    cdef index width = self.width, line = LINE * sizeof(double) // sizeof(floating)
    cdef index k, first, count
    cdef double[SLAB] part
    cdef const double* offset = self.offset_of(id)
    cdef double norm = 0
    for first from 0 <= first < width by SLAB:
        count = min(width - first, SLAB)
        read_row(reader, id, first, count, part)
        for k in range(count):
            part[k] -= self.centre[first + k]
        for k in range(count if offset else 0):
            part[k] += offset[first + k]
        norm += kernels().squares(part, ORIGIN, count)
        for k in range(count):
            out[(first + k) * line] = <floating>(part[k] * scale)
    return norm


cdef (double, double) close_shares(Observations points, const double* centre,
                                   double error) noexcept nogil:
    """How much of a sample would be in doubt, if a square were only known to error * |x|^2.

    Returns the share of the pairs that are closer than that, and the share of the points that
    have such a neighbour.
    """
    cdef index step = max(points.count // SAMPLE, 1) | 1, i, j, close
    cdef double pairs = 0, crowded = 0, rows = 0, limit
    cdef RawPoint x, y
    for i from 0 <= i < points.count by 3 * step:
        close, limit = 0, error * squared_norm(points, i, centre)
        for j from 0 <= j < points.count by step:
            x, y = raw_point(&points.reader, i, NULL), raw_point(&points.reader, j, NULL)
            close += i != j and kernels().raw_squares(&x, &y, points.width) < limit
        pairs, crowded, rows = pairs + close, crowded + (close > 0), rows + 1
    return pairs / rows / (points.count // step), crowded / rows


cdef robust_centre(Observations points):
    """Medians of medians of up to 27 rows. No outlier moves them, and integers stay integers."""
    cdef index count = 27 if points.count >= 27 else 9 if points.count >= 9 else 3, i, k
    cdef double[:, ::1] values = np.empty((count, points.width))
    cdef double a, b, c
    for i in range(count):
        read_row(&points.reader, i * points.count // count, 0, points.width, &values[i, 0])
    while count > 1:
        count //= 3
        for i in range(count):
            for k in range(points.width):
                a, b, c = values[3 * i, k], values[3 * i + 1, k], values[3 * i + 2, k]
                values[i, k] = max(min(a, b), min(max(a, b), c))
    return values.base[0].copy()

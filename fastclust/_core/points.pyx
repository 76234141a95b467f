"""Sources that compute distances from points."""

cimport cython
from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport cos, frexp, ldexp, sin
from libc.string cimport memset

from fastclust._core.formulas cimport ARC, AS_IS, HALF, ROOT, finished
from fastclust._core.kernels cimport (
    BRAYCURTIS, CANBERRA, CHEBYSHEV, CITYBLOCK, HAMMING, JACCARD, MINKOWSKI, PAD, PRODUCT,
    PRODUCT32, SIDE, SLAB, SQUARES, SQUARES_BELOW, Block, kernels,
)
from fastclust._core.primitives cimport INF, LINE
from fastclust._core.strided cimport Strided, strided

import numpy as np

FORMULAS = {  # with the cost of one column, relative to a sum of squares
    "braycurtis": (BRAYCURTIS, 2),
    "canberra": (CANBERRA, 5),
    "chebyshev": (CHEBYSHEV, 1),
    "cityblock": (CITYBLOCK, 1),
    "hamming": (HAMMING, 1),
    "jaccard": (JACCARD, 2),
    "minkowski": (MINKOWSKI, 10),
}
FINISHES = {"square": AS_IS, "root": ROOT, "half": HALF}

cdef enum:
    PRODUCT_WIDTH = 16  # beyond this the product form is faster,
    DIRECT_WIDTH = 32  # but up to this many columns
    DIRECT_COUNT = 1000  # and rows, squares are summed as SciPy sums them, so that ties agree
    FILTER_WIDTH = 8  # from here, float32 lower bounds are cheaper than exact tiles
    PAIR_WIDTH = 4
    SAMPLE = 63  # rows that stand for the data
    FEW_PAIRS = 8  # for each point: fewer are not worth packing

cdef double[SLAB] ORIGIN
cdef double PAIR_COST = 0.3, COLUMN_COST = 0.04
cdef double TOLERANCE = 1e-11  # relative, of a square in the product form
cdef double LOOSENESS = 1e-4  # relative, of a bound from rounded positions
cdef double EMBEDDED = 1e-8  # a distance over 1e-4 |x| loses under 1e-11 to the rounding of x


cdef inline cython.floating* seat(cython.floating* data, size_t i, size_t width) noexcept nogil:
    """Where point i starts in packed data. Its coordinates are a cache line apart."""
    cdef size_t line = LINE * sizeof(double) // sizeof(cython.floating)
    return data + i // line * line * width + i % line


cdef inline void clear_padding(Block* block, index point_bytes) noexcept nogil:
    cdef index whole = block.count - block.count % PAD
    if whole < block.count:
        memset(block.data + whole * point_bytes, 0, PAD * point_bytes)
        memset(block.norms + whole, 0, PAD * sizeof(double))


cdef class Points(Source):
    """Rows of a C-ordered float64 array, under a formula that takes the columns one by one."""

    def __init__(self, array, str formula, const double[::1] weights, double parameter=0):
        adopt(self, array)
        self.weights.assign(self.width, 1)
        for k in range(0 if weights is None else self.width):
            self.weights[k] = weights[k]
        self.metric.weights = self.weights.data()
        self.metric.parameter = parameter
        self.metric.formula, effort = FORMULAS[formula]
        self.cost = PAIR_COST + COLUMN_COST * effort * self.width

    @property
    def originals(self):
        """Rows that are equal only where the points are."""
        return self.array

    @property
    def reach(self):
        """No Euclidean distance is over this times the distance; infinite if none such is known.

        Beyond a few columns such a bound is too loose to be of use.
        """
        exponents = {CITYBLOCK: 1, CHEBYSHEV: INF, MINKOWSKI: self.metric.parameter}
        p = exponents.get(self.metric.formula)
        if p is None or self.width > PAIR_WIDTH or min(list(self.weights)) < 1:
            return INF
        return self.width ** max(0.5 - 1 / <double>p, 0)

    cdef double pair(self, index i, index j) noexcept nogil:
        """One entry of a tile, before the finish; here, for points of up to PAIR_WIDTH columns."""
        cdef double[2][PAD * PAIR_WIDTH] data
        cdef double[PAD] out
        cdef Block row = Block(1, &i, <char*>&data[0][0], &out[0], NULL, False)
        cdef Block column = Block(1, &j, <char*>&data[1][0], &out[0], NULL, False)
        self.gather(&row, &column, out)
        return out[0]

    def select(self, rows, taken=None):
        """Keep only these rows, in this order. `taken` is their array, if the caller has it."""
        adopt(self, self.array.take(rows, axis=0) if taken is None else taken)

    cdef void pack(self, Block* block) noexcept nogil:
        cdef index i, k
        cdef const double* row
        cdef double* out
        clear_padding(block, self.point_bytes)
        for i in range(block.count):
            row = (block.table if block.table else self.rows) + block.ids[i] * self.width
            out = seat(<double*>block.data, i, self.width)
            for k in range(self.width):
                out[k * LINE] = row[k]

    cdef void tile(self, const Block* rows, const Block* columns, double* out,
                   index stride) noexcept nogil:
        kernels().tile(&self.metric, rows, columns, out, stride)


cdef int adopt(Points self, array) except -1:
    cdef Strided view = strided(array)
    self.array, self.rows = array, <const double*>view.data
    self.count, self.width = view.height, view.width
    self.metric.width = self.width
    self.point_bytes = self.width * sizeof(double)
    return 0


cdef class Euclidean(Points):
    """Points under a monotone function of their squared distance, such as its root.

    Wide points use the product form. Whatever its error bound leaves in doubt is computed again
    from the differences. `extent` bounds the magnitude of every coordinate.
    """

    def __init__(self, array, str finish, double extent):
        adopt(self, array)
        self.centre = None
        self.finish, self.extent = FINISHES[finish], extent
        self.scale = self.shrink = 1
        self.metric.formula = SQUARES
        self.cost = PAIR_COST + COLUMN_COST * self.width
        if self.width <= (DIRECT_WIDTH if self.count <= DIRECT_COUNT else PRODUCT_WIDTH):
            return
        if self.count <= PAD:  # too few pairs to repay centring
            return
        cdef double doubt = roundings(self.width) * DBL_EPSILON / 2 / TOLERANCE
        self.centre = middle(self)
        if self.count > 4 * SAMPLE and 8 * self.blurred(2 * doubt)[0] > 1:  # tight, distant groups
            self.centre = None
            return
        self.metric.formula, self.metric.parameter, self.metric.doubt = PRODUCT, -2, doubt
        self.cost = PAIR_COST + COLUMN_COST / 2 * self.width

    @property
    def is_direct(self):
        """Whether tiles hold plain sums of squared differences of the real points."""
        return self.centre is None

    @property
    def is_quadratic(self):
        """Whether the distance is proportional to the square."""
        return self.finish == AS_IS or self.finish == HALF

    cpdef Euclidean with_offsets(self, double[:, ::1] offsets):
        """Squared distances of these points plus offsets, which the caller owns and may change."""
        cdef Euclidean moved = Euclidean(self.array, "square", self.extent)
        moved.offsets = &offsets[0, 0]
        moved.metric.doubt = max(moved.metric.doubt, EMBEDDED)
        if moved.centre is None:
            moved.centre = middle(self)
        return moved

    cpdef Euclidean lower_bounds(self):
        """A cheaper source of lower bounds on these squares; or this one, if there is none."""
        cdef Euclidean bounds = Euclidean(self.array, "square", self.extent)
        cdef double error = roundings(self.width) * FLT_EPSILON / 2
        cdef int magnitude
        bounds.centre = middle(self) if bounds.centre is None else bounds.centre
        bounds.offsets, bounds.metric.doubt = self.offsets, 0
        if self.width >= FILTER_WIDTH and 8 * bounds.blurred(256 * error)[1] <= 1:
            # Coordinates are scaled to under 2^41. Underflow then costs a column under 2^-106.
            frexp(self.extent, &magnitude)
            bounds.scale, bounds.shrink = ldexp(1, 40 - magnitude), 1 - error
            bounds.floor = ldexp(self.width, 2 * magnitude - 186)
            bounds.metric.formula, bounds.metric.parameter = PRODUCT32, -2 / bounds.scale ** 2
            bounds.point_bytes = self.width * sizeof(float)
            bounds.cost = PAIR_COST + COLUMN_COST / 4 * self.width
            return bounds
        if self.offsets:
            # Packing moves a point by under e = 2 eps |x|; (d - e)^2 >= (1 - t) d^2 - e^2 / t.
            bounds.metric.formula, bounds.metric.parameter = SQUARES_BELOW, 1 - LOOSENESS
            bounds.shrink = 8 * DBL_EPSILON ** 2 / LOOSENESS
            return bounds
        return self

    cdef (double, double) blurred(self, double error) noexcept nogil:
        """The shares of sampled pairs, and of nearest pairs, with squares under error |x|^2."""
        cdef index step = max(self.count // SAMPLE, 1) | 1, i, j, close
        cdef double pairs = 0, nearest = 0, rows = 0, floor
        for i from 0 <= i < self.count by 3 * step:
            close, floor = 0, error * kernels().squares(
                self.rows + i * self.width, &self.centre[0], NULL, NULL, self.width
            )
            for j from 0 <= j < self.count by step:
                close += i != j and self.square(i, j) < floor
            pairs, nearest, rows = pairs + close, nearest + (close > 0), rows + 1
        return pairs / rows / (self.count // step), nearest / rows

    def squares(self, const index[::1] first, const index[::1] second):
        """Of the points in the same place in two lists."""
        cdef double[::1] out = np.empty(first.shape[0])
        with nogil:
            for i in range(first.shape[0]):
                out[i] = self.square(first[i], second[i])
        return out.base

    cdef double pair(self, index i, index j) noexcept nogil:
        return self.square(i, j)

    cdef double square(self, index i, index j) noexcept nogil:
        cdef index width = self.width
        cdef const double* x = self.rows + i * width
        if self.offsets:
            return kernels().squares(x, self.rows + j * width, self.offsets + i * width,
                                     self.offsets + j * width, width)
        cdef double result = kernels().squares(x, self.rows + j * width, NULL, NULL, width)
        cdef double norm = 0
        if self.rounding > 0:
            for k in range(width):
                norm += x[k] * x[k]
        return self.unrounded(i, j) if result < 2 * self.rounding * norm else result

    cdef double unrounded(self, index i, index j) noexcept nogil:
        """For rows that are a rounded image of the real points: the square from those."""
        return 0

    cdef void locate(self, index i, double* point) noexcept nogil:
        for k in range(self.width):
            point[k] = self.rows[i * self.width + k]
            if self.offsets:
                point[k] += self.offsets[i * self.width + k]

    cdef void pack(self, Block* block) noexcept nogil:
        if self.centre is None:
            Points.pack(self, block)
            return
        clear_padding(block, self.point_bytes)
        for i in range(block.count):
            self.repack(block, i)

    cdef void repack(self, Block* block, index i) noexcept nogil:
        """Pack one point of a block, about the centre."""
        cdef const double* table = block.table if block.table else self.rows
        cdef index id = block.ids[i]
        cdef double norm
        if self.metric.formula == PRODUCT32:
            norm = pack_centred(self, table, id, seat(<float*>block.data, i, self.width))
        else:
            norm = pack_centred(self, table, id, seat(<double*>block.data, i, self.width))
        block.norms[i] = norm * self.shrink - self.floor

    cdef void tile(self, const Block* rows, const Block* columns, double* out,
                   index stride) noexcept nogil:
        cdef Metric metric = self.metric
        cdef index r, c
        metric.finish = self.finish
        if not kernels().tile(&metric, rows, columns, out, stride):
            return
        for r in range(rows.count):
            c = kernels().first_below(out, r if rows.upper else 0, columns.count, 0)
            while c < columns.count:
                out[c] = finished(self.finish, self.square(rows.ids[r], columns.ids[c]))
                c = kernels().first_below(out, c + 1, columns.count, 0)
            out += stride

    cdef void gather(self, Block* rows, Block* columns, double* out) noexcept nogil:
        cdef index r, c
        if rows.count * columns.count > FEW_PAIRS * (rows.count + columns.count) // 2:
            Points.gather(self, rows, columns, out)
            return
        for r in range(rows.count):
            for c in range(columns.count):
                out[r * SIDE + c] = finished(self.finish, self.square(rows.ids[r], columns.ids[c]))


cdef inline double roundings(index width) noexcept:
    """Times the unit roundoff, a bound on the product form's error over |x|^2 + |y|^2."""
    return min(width, SLAB) + width / 4.0 + 8


cdef double pack_centred(Euclidean self, const double* table, index id,
                         cython.floating* out) noexcept nogil:
    """Pack one point, and return its squared norm."""
    cdef index width = self.width, line = LINE * sizeof(double) // sizeof(cython.floating)
    cdef index k, first, count
    cdef const double* row
    cdef double[SLAB] part
    cdef double norm = 0, scale = self.scale
    for first from 0 <= first < width by SLAB:
        count, row = min(width - first, SLAB), table + id * width + first
        for k in range(count):
            part[k] = row[k] - self.centre[first + k]
        if self.offsets:
            row = self.offsets + id * width + first
            for k in range(count):
                part[k] += row[k]
        norm += kernels().squares(part, ORIGIN, NULL, NULL, count)
        for k in range(count):
            out[(first + k) * line] = <cython.floating>(part[k] * scale)
    return norm


cdef middle(Points points):
    """Medians of medians of rows: no outlier moves them, and integers stay exact about them."""
    cdef index count = 27 if points.count >= 27 else 9 if points.count >= 9 else 3, i, k
    cdef index width = points.width
    cdef double[:, ::1] values = np.empty((count // 3, width))
    cdef const double* rows[3]
    for i in range(count // 3):
        for k in range(3):
            rows[k] = points.rows + (3 * i + k) * points.count // count * width
        median_of_three(rows[0], rows[1], rows[2], &values[i, 0], width)
    while count > 3:
        count //= 3
        for i in range(count // 3):
            median_of_three(&values[3 * i, 0], &values[3 * i + 1, 0], &values[3 * i + 2, 0],
                            &values[i, 0], width)
    return values.base[0]


cdef inline void median_of_three(const double* a, const double* b, const double* c, double* out,
                                 index width) noexcept nogil:
    for k in range(width):
        out[k] = max(min(a[k], b[k]), min(max(a[k], b[k]), c[k]))


cdef class Embedded(Euclidean):
    """Points that were mapped into Euclidean space, where close pairs lose digits to rounding."""

    cdef const double[:, ::1] unmapped

    def __init__(self, array, str finish, double extent, const double[:, ::1] originals):
        super().__init__(array, finish, extent)
        self.unmapped, self.rounding = originals, EMBEDDED
        self.centre = np.zeros(self.width)
        self.metric.doubt = max(self.metric.doubt, EMBEDDED)

    @property
    def originals(self):
        return self.unmapped.base

    def select(self, rows, taken=None):
        super().select(rows, taken)
        self.unmapped = self.originals.take(rows, axis=0)


cdef class Linear(Embedded):
    """The image of centred points under a square matrix, or one row of factors for the columns."""

    cdef const double[:, ::1] factors

    def __init__(self, array, str finish, double extent, originals, const double[:, ::1] factors):
        super().__init__(array, finish, extent, originals)
        self.factors = factors

    cdef double unrounded(self, index i, index j) noexcept nogil:
        cdef double total = 0, gap
        for k in range(self.width):
            if self.factors.shape[0] == 1:
                gap = self.factors[0, k] * (self.unmapped[i, k] - self.unmapped[j, k])
            else:
                gap = 0
                for c in range(self.width if i != j else 0):
                    gap += self.factors[k, c] * (self.unmapped[i, c] - self.unmapped[j, c])
            total += gap * gap
        return total


cdef class Sphere(Embedded):
    """Latitudes and longitudes as unit vectors, whose chords give the haversine distance."""

    def __init__(self, angles):
        latitude, longitude = angles.T
        ring = np.cos(latitude)
        vectors = [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]
        super().__init__(np.stack(vectors, axis=1), "square", 1, angles)
        self.finish = ARC
        self.cost += 2 * PAIR_COST

    cdef double unrounded(self, index i, index j) noexcept nogil:
        cdef double north = sin((self.unmapped[i, 0] - self.unmapped[j, 0]) / 2)
        cdef double east = sin((self.unmapped[i, 1] - self.unmapped[j, 1]) / 2)
        cdef double rings = cos(self.unmapped[i, 0]) * cos(self.unmapped[j, 0])
        return 4 * (north * north + rings * east * east)

"""A screen that rules out most pairs of wide points with products of bytes.

A point x is centred and projected on some orthonormal axes. Its coordinates there, with the length
of what the axes leave out, form a vector z(x). No two such vectors are further apart than their
points are. The leading coordinates and that length are kept in float32, and the others are
rounded to seven bits. The pairs that this cannot rule out get a far tighter bound from the whole
points in 16 bits. "Screens" in docs/design.md derives both bounds.
"""

from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport fabs, sqrt
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from fastclust._core.arrays.observations cimport Observations
from fastclust._core.distance.centred_points cimport CentredPoint, read_centred, roundings
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.distance.integer_points cimport pack_shorts, short_error
from fastclust._core.distance.points cimport clear_padding, packed_point
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport (
    FACTOR_WORDS, FLOAT_COORDINATES, HEADER_WORDS, NORM_WORD, PAD, PRODUCT, SCALE_WORD, SLAB,
    SUM_WORD, WORD_LANES, Block, Metric, NearPair, Reach, ScreenLayout, factor_at, kernels,
    shorts_at, word_panel,
)
from fastclust._core.kernels.transforms cimport IDENTITY
from fastclust._core.runtime.simd cimport INF, LINE, index, round_up
from fastclust._core.runtime.strided cimport require_shape, strided

import numpy as np

cdef enum:
    FLOAT_AXES = FLOAT_COORDINATES - 1  # The last float is the length of what is left out.
    MAX_BYTES = 384  # With more, 16-bit sums would leave each byte too few of its bits.
    MAX_AXES = MAX_BYTES + PAD
    PANEL = WORD_LANES  # The points of a panel are projected together.
    AXES_STEP = 128  # They meet this many axes at a time, which keeps the buffers small.
    BIAS = 64  # This is added to each rounded coordinate, so that no byte is negative.

# Seven bits lose about this share of a vector whose coordinates are alike.
cdef double BYTE_ERROR = 0.014
LEADING_AXES, MOST_BYTES, ROUNDING = FLOAT_AXES, MAX_BYTES, BYTE_ERROR

cdef double LARGEST_STEP = 63  # Then a product of two pairs of biased bytes fits in 16 bits.
cdef double LONGEST_HALF = 181  # The square of this fits in 16 bits.
cdef double LARGEST_NORM = 2.0 ** 50  # The squares of longer points would not be safe in float32.
cdef double TEST_ROUNDING = 2.0 ** -19  # The kernel's float32 test loses under this share.
cdef double UNDERFLOW = 2.0 ** -100  # Nor does underflow take this much from a bound.
cdef double ORTHONORMAL = 1e-12  # The axes' products may miss 0 and 1 by this much in all.
cdef double[AXES_STEP] ZEROS


cdef class ByteScreen(Source):
    """The screen of a reduced Euclidean source.

    The rows of `axes` are an orthogonal projection, perhaps followed by a rotation. The first
    LEADING_AXES give the floats, and the rest, a multiple of four, give the bytes. `unit` is a
    typical distance from the `centre`. `looseness` is the share of a square that the bound gives
    up. It is best at about the rounding error divided by a near distance. These choices affect only
    how many pairs are ruled out. Without `with_shorts`, points take far less memory, and
    `value_pairs` measures its pairs exactly.
    """

    cdef Euclidean exact
    cdef object centre_array, axes_array  # These own the memory behind the next two.
    cdef const double* centre
    cdef const double* axes  # Packed for the tile kernel, one slab of columns after another.
    cdef index axis_count
    cdef double unit, byte_looseness, short_looseness
    cdef ScreenLayout layout

    def __init__(self, Euclidean exact, centre, axes, double unit, double looseness,
                 bint with_shorts=False):
        cdef index count = len(axes), byte_count = count - FLOAT_AXES
        if kernels().mark_near == NULL or exact.transform != IDENTITY:
            raise ValueError("a byte screen needs products of bytes, and a reduced source")
        if not (0 < byte_count <= MAX_BYTES and byte_count % 4 == 0 and 0 < looseness < 1):
            raise ValueError("the number of axes or the looseness is out of range")
        require_shape(centre, (exact.width,))
        require_shape(axes, (count, exact.width))
        self.axis_count, self.unit, self.byte_looseness = count, unit, looseness
        self.short_looseness = min(looseness * short_error(exact.width) / BYTE_ERROR, looseness)
        cdef index words = HEADER_WORDS + byte_count // 4
        cdef index shorts = round_up((exact.width + 1) // 2, WORD_LANES) if with_shorts else 0
        self.layout = ScreenLayout(
            words, shorts, words + (FACTOR_WORDS + shorts if with_shorts else 0),
            1 / unit / unit / (1 - looseness), -2 * (1 - self.short_looseness),
        )
        self.centre_array, self.axes_array = np.array(centre, np.float64), packed_axes(axes)
        self.centre = <const double*>strided(self.centre_array).data
        self.axes = <const double*>strided(self.axes_array).data
        self.is_euclidean, self.is_lower_bound, self.marks_pairs = True, with_shorts, True
        self.width, self.point_bytes = exact.width, self.layout.words * sizeof(uint32_t)
        self.set_exact(exact)

    cdef int set_exact(self, Euclidean exact) except -1:
        if exact.width != self.width:
            raise ValueError(f"the screen is for {self.width} columns, not {exact.width}")
        self.exact, self.points, self.cost = exact, exact.points, exact.cost
        self.count, self.row_count = exact.count, exact.row_count
        return 0

    def on(self, Euclidean exact):
        """The same screen for another reduced source. Points that are packed stay valid."""
        cdef ByteScreen view = Source.copy(self)
        view.centre_array, view.axes_array = self.centre_array, self.axes_array
        view.centre, view.axes = self.centre, self.axes
        view.axis_count, view.unit, view.layout = self.axis_count, self.unit, self.layout
        view.byte_looseness, view.short_looseness = self.byte_looseness, self.short_looseness
        view.set_exact(exact)
        return view

    cpdef Source against(self, Observations rows):
        return self.on(self.exact.against(rows))

    cdef double pair(self, index row, index column) noexcept nogil:
        return self.exact.pair(row, column)

    cdef void mark_near(self, const Block* rows, Reach row_reach, const Block* columns,
                        Reach column_reach, uint64_t* mask) noexcept nogil:
        kernels().mark_near(&self.layout, rows, row_reach, columns, column_reach, mask)

    cdef void value_pairs(self, const Block* rows, const Block* columns, NearPair* pairs,
                          index count) noexcept nogil:
        if self.is_lower_bound:
            kernels().bound_pairs(&self.layout, rows, columns, pairs, count)
        else:
            Source.value_pairs(self, rows, columns, pairs, count)

    cdef void pack(self, Block* block) noexcept nogil:
        cdef CentredPoint[PANEL] points
        cdef double[PANEL][MAX_AXES] projected
        cdef double[PANEL] squares, errors
        cdef index first, count, i
        clear_padding(block, self.point_bytes)
        for first from 0 <= first < block.count by PANEL:
            count = min(block.count - first, PANEL)
            for i in range(count):
                points[i] = self.exact.centred(block, first + i, self.centre)
            self.project(points, count, &projected[0][0], squares, errors)
            for i in range(count):
                self.encode(projected[i], squares[i], errors[i],
                            packed_point(<float*>block.data, first + i, self.layout.words))
                if self.is_lower_bound:
                    self.add_shorts(points + i, block, first + i)

    cdef void add_shorts(self, const CentredPoint* point, Block* block, index i) noexcept nogil:
        cdef uint32_t* panel = word_panel(block, i, self.layout.words)
        cdef uint32_t* shorts = shorts_at(&self.layout, panel, i)
        cdef double* scale = factor_at(panel + self.layout.byte_words * PANEL, i)
        memset(shorts + self.layout.short_words - PANEL, 0, PANEL * sizeof(uint32_t))
        scale[0], block.norms[i] = pack_shorts(point, self.short_looseness, shorts, 1)

    cdef void project(self, const CentredPoint* points, index count, double* out, double* squares,
                      double* errors) noexcept nogil:
        """Each point's coordinates on the axes, its squared norm, and the error of centring it."""
        cdef double[SLAB] part
        cdef double[PANEL * SLAB] packed
        cdef double[PANEL][AXES_STEP] products
        cdef Metric dot = Metric(PRODUCT, IDENTITY, 0, NULL, 1, 0)
        cdef Block slab = Block(count, NULL, <char*>&packed[0], &ZEROS[0], False, False), axes
        cdef index padded = round_up(self.axis_count, PAD), first, left, i, k
        cdef double* lane
        memset(out, 0, count * MAX_AXES * sizeof(double))
        for i in range(count):
            squares[i] = errors[i] = 0
        for first from 0 <= first < self.width by SLAB:
            dot.width = min(self.width - first, SLAB)
            for i in range(count):
                errors[i] += read_centred(points + i, first, dot.width, part)
                squares[i] += kernels().squared_length(part, dot.width)
                lane = packed_point(&packed[0], i, dot.width)
                for k in range(dot.width):
                    lane[k * LINE] = part[k]
            for left from 0 <= left < self.axis_count by AXES_STEP:
                axes = Block(min(self.axis_count - left, AXES_STEP), NULL,
                             <char*>(self.axes + first * padded + left * dot.width), &ZEROS[0],
                             False, False)
                kernels().tile(&dot, &slab, &axes, &products[0][0], AXES_STEP)
                for i in range(count):
                    for k in range(axes.count):
                        out[i * MAX_AXES + left + k] += products[i][k]

    cdef void encode(self, double* z, double square, double error, float* out) noexcept nogil:
        """Write a point's words. `z` has its coordinates on the axes, and is overwritten."""
        cdef double norm = sqrt(square) / self.unit
        cdef index k
        if not norm < LARGEST_NORM:  # It is marked as near to all, and spoils no other bound.
            for k in range(self.layout.byte_words):
                out[k * PANEL] = 0
            out[NORM_WORD * PANEL] = -INF
            return
        for k in range(self.axis_count):
            z[k] *= 1 / self.unit
        # The length of what is left out is the root of a difference, which magnifies its error.
        cdef double rest = sqrt(max(norm * norm - kernels().squared_length(z, self.axis_count), 0))
        cdef double slack = 4 * (roundings(self.width) * DBL_EPSILON * sqrt(self.axis_count)
                                 + ORTHONORMAL)
        error = error / self.unit + norm * (sqrt(slack) + FLT_EPSILON)
        for k in range(FLOAT_AXES):
            out[k * PANEL] = z[k]
        out[FLOAT_AXES * PANEL] = rest
        cdef double lost, kept
        lost, kept = round_to_bytes(z + FLOAT_AXES, self.axis_count - FLOAT_AXES, out)
        error += sqrt(lost)
        out[NORM_WORD * PANEL] = (kept * (1 - TEST_ROUNDING) - UNDERFLOW
                                  - 2 * error * error / self.byte_looseness * (1 + TEST_ROUNDING))


cdef (double, double) round_to_bytes(const double* values, index count, float* out) noexcept nogil:
    """Write a point's bytes, their scale and their starting sum.

    Returns the squared lengths of what rounding lost, and of what it kept. A half is bytes 0 and 1,
    or 2 and 3, of every word. Neither is longer than LONGEST_HALF, so by Cauchy and Schwarz the
    product of two halves fits in 16 bits.
    """
    cdef double[2] halves = [0, 0]
    cdef int[2] sums = [0, 0]
    cdef double largest = 0, lost = 0, kept = 0
    cdef index k
    cdef int step
    for k in range(count):
        halves[k >> 1 & 1] += values[k] * values[k]
        largest = max(largest, fabs(values[k]))
    cdef double room = LONGEST_HALF - 0.5 * sqrt(count / 2.0)  # Rounding may add the rest.
    cdef double scale = max(largest / LARGEST_STEP, sqrt(max(halves[0], halves[1])) / room,
                            UNDERFLOW), inverse = 1 / scale
    for k in range(count):
        step = <int>(values[k] * inverse + (BIAS + 0.5)) - BIAS
        (<uint8_t*>(out + (HEADER_WORDS + (k >> 2)) * PANEL))[k & 3] = step + BIAS
        sums[k >> 1 & 1] += step
        lost += (values[k] - step * scale) ** 2
        kept += step * step
    # The biases add BIAS * (both sums) + BIAS^2 for each byte to a product. Each point undoes half.
    cdef int shared = BIAS * BIAS * count // 4
    (<uint32_t*>out)[SUM_WORD * PANEL] = kernels().starting_sum(-BIAS * sums[0] - shared,
                                                                -BIAS * sums[1] - shared)
    out[SCALE_WORD * PANEL] = sqrt(2) * scale  # Two scales then supply the 2 of 2 x.y.
    return lost, kept * scale * scale


cdef packed_axes(axes):
    """For each slab of columns, the axes in panels of LINE, on a boundary of a cache line."""
    padded = np.zeros((round_up(len(axes), PAD), axes.shape[1]))
    padded[:len(axes)] = axes
    panels = padded.reshape(-1, LINE, axes.shape[1]).transpose(0, 2, 1)
    room = np.empty(padded.size + LINE)
    start = -<size_t>strided(room).data % (LINE * sizeof(double)) // sizeof(double)
    slabs = [panels[:, first:first + SLAB].ravel() for first in range(0, axes.shape[1], SLAB)]
    return np.concatenate(slabs, out=room[start:start + padded.size])

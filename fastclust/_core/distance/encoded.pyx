"""The source for rows of bits, of integers in bit planes, of values with gaps or of mixed types."""

from libc.math cimport isnan, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcmp

from fastclust._core.arrays.observations cimport Observations, Reader, array_row, row_address
from fastclust._core.distance.points cimport clear_padding, packed_point
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport (
    DICE, GOWER, JACCARD, MATCHING, MISMATCHES, NAN_CORRELATION, NAN_EUCLIDEAN, NAN_PLANES, PLANES,
    ROGERSTANIMOTO, RUSSELLRAO, SOKALSNEATH, YULE, kernels,
)
from fastclust._core.runtime.bits cimport count_bits
from fastclust._core.runtime.simd cimport LINE, clamped, round_up
from fastclust._core.runtime.strided cimport require_shape, strided

import numpy as np

BOOLEAN = {
    "dice": DICE, "jaccard": JACCARD, "matching": MATCHING, "mismatches": MISMATCHES,
    "rogerstanimoto": ROGERSTANIMOTO, "russellrao": RUSSELLRAO, "sokalsneath": SOKALSNEATH,
    "yule": YULE,
}
FORMULAS = BOOLEAN | {
    "planes": PLANES, "nan_planes": NAN_PLANES, "gower": GOWER, "nan_euclidean": NAN_EUCLIDEAN,
    "nan_correlation": NAN_CORRELATION,
}

cdef enum:  # The cost of a word, relative to that of a square.
    GAPPED_WORD_COST = 2
    WEIGHTED_WORD_COST = 3 * 64


def as_points(words):
    """Rows of 64-bit words as `Observations`, which reads them in halves to lose no bit."""
    return Observations(words.view(np.uint32), 2.0 ** 32)


cdef class Encoded(Points):
    """Rows that stand for `count` columns, and that are encoded as 64-bit words for a kernel.

    The words are packed as they are, and the kernel's own file gives their meaning. The `points`
    come from `as_points`, and serve only to tell which rows are equal.

    `refuse(i, j)` raises the error for two rows of the arrays whose distance is undefined.
    """

    def __init__(self, Observations rows, Observations columns, str kernel, index count,
                 weights=None, refuse=None):
        cdef index groups = (count + 63) // 64  # The words that hold a bit for each column.
        self.metric.formula, self.metric.parameter = FORMULAS[kernel], count
        self.columns, self.refuse = count, refuse
        cdef index packed_words = count, word_cost = 1
        if kernel in BOOLEAN:
            self.words = packed_words = groups
            word_cost = 1 if weights is None else WEIGHTED_WORD_COST
        elif self.metric.formula == NAN_CORRELATION:  # The values for `settle` come last.
            packed_words, self.first_counted = count + groups, count
            self.words = packed_words + count
        elif self.metric.formula in (PLANES, NAN_PLANES):
            self.words = self.first_counted = packed_words = round_up(columns.width // 2, groups)
        else:
            self.words = self.first_counted = count
            weights, word_cost = np.ones(count) if weights is None else weights, GAPPED_WORD_COST
        if weights is not None:
            self.weights = np.array(weights, np.float64)
            require_shape(self.weights, (count,))
            self.metric.weights = <const double*>strided(self.weights).data
        if self.metric.formula == NAN_EUCLIDEAN:  # This is summed in the kernel's order.
            self.metric.parameter = self.weights.cumsum()[count - 1]
        self.point_bytes = packed_words * sizeof(uint64_t)
        self.set_points(rows, columns)
        self.set_cost(word_cost * packed_words / <double>self.width)

    cdef int set_points(self, Observations rows, Observations columns) except -1:
        for points in rows, columns:
            if points.array.dtype != np.uint32 or points.width != 2 * self.words:
                raise ValueError(f"the points must have {self.words} words of 64 bits")
        Points.set_points(self, rows, columns)
        self.metric.width = self.point_bytes // sizeof(uint64_t)
        return 0

    cdef Source copy(self):
        cdef Encoded copy = Points.copy(self)
        copy.weights, copy.refuse, copy.columns = self.weights, self.refuse, self.columns
        copy.words, copy.first_counted = self.words, self.first_counted
        return copy

    @property
    def copies_coincide(self):
        return self.metric.formula != RUSSELLRAO

    cdef void pack(self, Block* block) noexcept nogil:
        cdef Reader reader = self.rows.reader if block.from_rows else self.points.reader
        cdef index width = self.metric.width, i, k, count
        cdef const uint64_t* row
        cdef uint64_t* out
        clear_padding(block, self.point_bytes)
        for i in range(block.count):
            row, count = <const uint64_t*>row_address(&reader, block.ids[i]), 0
            out = <uint64_t*>packed_point(<double*>block.data, i, width)
            for k in range(width):
                out[k * LINE] = row[k]
            for k in range(self.first_counted, width):
                count += count_bits(row[k])
            block.norms[i] = count

    cdef int compute(self, const Block* rows, const Block* columns, double* out,
                     index stride) except -1 nogil:
        cdef bint in_doubt = kernels().tile(&self.metric, rows, columns, out, stride)
        cdef double* row
        cdef index r, c
        for r in range(rows.count if in_doubt else 0):
            row = out + r * stride
            c = kernels().first_below(row, r if rows.upper else 0, columns.count, 0)
            while c < columns.count:
                row[c] = self.settle(rows.ids[r], columns.ids[c])
                c = kernels().first_below(row, c + 1, columns.count, 0)
        self.clear_diagonal(rows, columns, out, stride)
        return 0

    cdef void clear_diagonal(self, const Block* rows, const Block* columns, double* out,
                             index stride) noexcept nogil:
        """Russell and Rao's formula alone does not put a row at zero from itself."""
        cdef index r, c
        if self.metric.formula == RUSSELLRAO and self.rows is self.points:
            for r in range(rows.count):
                for c in range(columns.count):
                    if rows.ids[r] == columns.ids[c]:
                        out[r * stride + c] = 0

    cdef double settle(self, index row, index column) except -1 nogil:
        """A distance that the kernel has left in doubt. It is refused if it is undefined."""
        cdef const double* x = <const double*>row_address(&self.rows.reader, row)
        cdef const double* y = <const double*>row_address(&self.points.reader, column)
        cdef double distance = -1
        if row == column and self.rows is self.points:
            return 0
        if self.metric.formula == NAN_CORRELATION:
            if not isnan(x[0]) and memcmp(x, y, self.words * sizeof(double)) == 0:
                return 0  # These are copies of a row that is not constant.
            distance = shared_correlation(x + self.metric.width, y + self.metric.width,
                                          self.columns)
        elif self.metric.formula == GOWER:  # Two rows that share only False values are alike.
            for k in range(self.columns):
                if not (isnan(x[k]) or isnan(y[k])):
                    return 0
        if distance < 0:
            with gil:
                self.refuse(array_row(&self.rows.reader, row),
                            array_row(&self.points.reader, column))
        return max(distance, 0)


cdef double shared_correlation(const double* x, const double* y, index width) noexcept nogil:
    """1 - r over the columns that both rows have, or -1 if either row is constant in those.

    It is half the squared chord between unit rows. Subtracting the first value before the mean
    leaves a constant row exactly zero. The values must be under 1, so that x + y is never infinite.
    """
    cdef double x_first = 0, y_first = 0, x_mean = 0, y_mean = 0, xx = 0, yy = 0, chord = 0
    cdef index count = 0, k
    for k in range(width):
        if not isnan(x[k] + y[k]):
            if count == 0:
                x_first, y_first = x[k], y[k]
            x_mean, y_mean, count = x_mean + (x[k] - x_first), y_mean + (y[k] - y_first), count + 1
    x_mean, y_mean = x_mean / count, y_mean / count
    for k in range(width):
        if not isnan(x[k] + y[k]):
            xx, yy = xx + (x[k] - x_first - x_mean) ** 2, yy + (y[k] - y_first - y_mean) ** 2
    if xx == 0 or yy == 0:
        return -1
    xx, yy = 1 / sqrt(xx), 1 / sqrt(yy)
    for k in range(width):
        if not isnan(x[k] + y[k]):
            chord += ((x[k] - x_first - x_mean) * xx - (y[k] - y_first - y_mean) * yy) ** 2
    return clamped(chord / 2, 0, 2)

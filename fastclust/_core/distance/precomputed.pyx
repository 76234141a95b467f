"""The source that reads a distance matrix in place."""

from fastclust._core.arrays.observations cimport item_type, number_at
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport FLOAT64, Block, ItemType, kernels
from fastclust._core.runtime.simd cimport INF, LINE, clamped, index, prefetch
from fastclust._core.runtime.strided cimport Strided, require_shape, row_origin, strided

cdef double READ_COST = 0.5  # nanoseconds for each entry

cdef struct Matrix:
    Strided view
    ItemType type
    bint condensed, squared
    double ceiling  # Entries are clamped between zero and this, as `Observations` explains.
    double scale


cdef inline const char* address(const Matrix* matrix, index size, index i, index j) noexcept nogil:
    if matrix.condensed:
        return matrix.view.data + (row_origin(i, size) + j) * matrix.view.step
    return matrix.view.data + i * matrix.view.row_stride + j * matrix.view.step


cdef class Precomputed(Source):
    """A condensed matrix, or the upper triangle of a square one, times `scale`.

    `largest` is its largest finite entry. It may hold infinity only if `has_infinity` says so.
    """

    cdef object array
    cdef Matrix matrix

    def __init__(self, array, index count, double largest, double scale=1,
                 bint has_infinity=False):
        if array.ndim == 1:
            require_shape(array, (count * (count - 1) // 2,))
        else:
            require_shape(array, (count, count))
        self.array, self.count, self.row_count = array, count, count
        self.matrix = Matrix(strided(array), item_type(array), array.ndim == 1, False,
                             INF if has_infinity else largest, scale)
        self.cost, self.is_stored, self.largest = READ_COST, True, largest * scale
        self.stored_bytes = array.itemsize

    cdef Source copy(self):
        cdef Precomputed copy = Source.copy(self)
        copy.array, copy.matrix = self.array, self.matrix
        return copy

    cpdef Source squared(self):
        cdef Precomputed view = self.copy()
        view.matrix.squared, view.largest = True, self.largest ** 2
        return view

    cdef inline const char* address(self, index i, index j) noexcept nogil:
        return address(&self.matrix, self.count, i, j)

    cdef inline double entry(self, index i, index j) noexcept nogil:
        if i == j:
            return 0
        cdef double value = number_at(self.matrix.type, self.address(min(i, j), max(i, j)))
        value = clamped(value, 0, self.matrix.ceiling) * self.matrix.scale
        return value * value if self.matrix.squared else value

    cdef double pair(self, index row, index column) noexcept nogil:
        return self.entry(row, column)

    cdef void read_run(self, index row, index start, index count, double* out) noexcept nogil:
        cdef Matrix matrix = self.matrix
        kernels().convert(matrix.type, self.address(row, start), matrix.view.step, count, NULL, 0,
                          matrix.ceiling, out)
        self.scale_and_square(out, count)

    cdef inline void scale_and_square(self, double* out, index count) noexcept nogil:
        cdef Matrix matrix = self.matrix
        for k in range(count if matrix.scale != 1 else 0):
            out[k] *= matrix.scale
        for k in range(count if matrix.squared else 0):
            out[k] *= out[k]

    cdef int compute(self, const Block* rows, const Block* columns, double* out,
                     index stride) except -1 nogil:
        """Entries right of the diagonal are read in runs, if the columns are consecutive."""
        cdef index first = columns.ids[0], count = columns.count, r, c, i, left
        cdef bint consecutive = True
        for c in range(count):
            consecutive &= columns.ids[c] == first + c
        for r in range(rows.count):
            i = rows.ids[r]
            left = min(max(i + 1 - first, 0), count) if consecutive else count
            if left:
                self.gather(i, columns.ids, left, out + r * stride)
            if left == count:
                continue
            if r + 2 < rows.count:  # Runs are too short for the processor to foresee the next.
                self.fetch_run(rows.ids[r + 2], first, count)
            self.read_run(i, first + left, count - left, out + r * stride + left)
        return 0

    cdef void fetch_run(self, index row, index start, index count) noexcept nogil:
        cdef const char* run = self.address(row, start)
        cdef index step = self.matrix.view.step, c
        for c from 0 <= c < count by LINE:
            prefetch(run + c * step)

    cdef void gather(self, index row, const index* ids, index count, double* out) noexcept nogil:
        """Read scattered entries of one row. Few loads wait on a branch, so the misses overlap."""
        cdef Matrix matrix = self.matrix
        cdef index size = self.count, c
        cdef const char* at
        for c in range(count):
            at = address(&matrix, size, min(row, ids[c]), max(row, ids[c]))
            out[c] = (0 if ids[c] == row else
                      (<const double*>at)[0] if matrix.type == FLOAT64 else
                      number_at(matrix.type, at))
        kernels().convert(FLOAT64, <const char*>out, sizeof(double), count, NULL, 0, matrix.ceiling,
                          out)
        self.scale_and_square(out, count)

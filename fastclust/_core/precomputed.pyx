"""The source that reads a matrix in place."""

cimport cython

from fastclust._core.kernels cimport Block
from fastclust._core.primitives cimport LINE, prefetch
from fastclust._core.strided cimport Strided, row_origin, strided

cdef double READ_COST = 0.5


cdef inline double converted(double value, double scale, bint squared) noexcept nogil:
    value = (value if value > 0 else 0) * scale  # rounding may have left a zero just below it
    return value * value if squared else value


cdef inline void convert(const cython.floating* values, index step, index count, double scale,
                         bint squared, double* out) noexcept nogil:
    if step == 1:  # spelled out, so that the compiler vectorises it
        for k in range(count):
            out[k] = converted(values[k], scale, squared)
    else:
        for k in range(count):
            out[k] = converted(values[k * step], scale, squared)


cdef class Precomputed(Source):
    """A condensed matrix, or the upper triangle of a square one: aligned float32 or float64."""

    def __init__(self, array, index count, double scale=1):
        self.array, self.count, self.scale = array, count, scale
        cdef Strided view = strided(array)
        self.data, self.row_stride, self.step = view.data, view.row_stride, view.step
        self.condensed, self.single = array.ndim == 1, view.itemsize == sizeof(float)
        self.cost = READ_COST

    def square(self):
        """Yield squared distances from now on."""
        self.squared = True

    cdef const char* row(self, index i) noexcept nogil:
        """Where entry (i, 0) would be."""
        if self.condensed:
            return self.data + row_origin(i, self.count) * self.step
        return self.data + i * self.row_stride

    cdef double entry(self, index i, index j) noexcept nogil:
        if i == j:
            return 0
        cdef const char* at = self.row(min(i, j)) + max(i, j) * self.step
        return converted((<float*>at)[0] if self.single else (<double*>at)[0], self.scale,
                         self.squared)

    cdef void read(self, index i, index start, index count, double* out) noexcept nogil:
        """A run of row i, right of the diagonal."""
        cdef const char* at = self.row(i) + start * self.step
        if self.single:
            convert(<const float*>at, self.step // 4, count, self.scale, self.squared, out)
        else:
            convert(<const double*>at, self.step // 8, count, self.scale, self.squared, out)

    cdef void tile(self, const Block* rows, const Block* columns, double* out,
                   index stride) noexcept nogil:
        cdef index first = columns.ids[0], count = columns.count, r, c, i, left
        cdef bint consecutive = True
        for c in range(count):
            consecutive &= columns.ids[c] == first + c
        for r in range(rows.count):
            i = rows.ids[r]
            left = min(max(i + 1 - first, 0), count) if consecutive else count
            for c in range(left):
                out[r * stride + c] = self.entry(i, columns.ids[c])
            if left == count:
                continue
            if r + 2 < rows.count:  # runs are too short for the processor to foresee the next
                for c from first <= c < first + count by LINE:
                    prefetch(self.row(rows.ids[r + 2]) + c * self.step)
            self.read(i, first + left, count - left, out + r * stride + left)

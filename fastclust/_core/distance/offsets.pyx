"""The offsets that turn rows of the caller's array into the centroids of clusters."""

cimport cython
from libc.string cimport memset

from fastclust._core.kernels.dispatch cimport MAX_WIDTH


@cython.final
cdef class Offsets:
    """A float64 vector for each of `count` points. All are zero at first.

    Points that are too wide for a kd-tree share one row of zeros until they merge. Only a merge of
    two single points needs a new row, so at most half as many rows are ever touched.
    """

    def __init__(self, index count, index width):
        self.arena, self.width = Arena(), width
        if width <= MAX_WIDTH:
            self.values = self.arena.doubles_of(count * width, 0)
            return
        self.places = self.arena.indices_of(count, 0)
        self.values = self.arena.doubles((count // 2 + 1) * width)
        memset(self.values, 0, width * sizeof(double))
        self.used.store(1)

    cdef double* claim(self, index a, index b) noexcept nogil:
        """Room for the new offset of b, as a merges into it. It may be the old row of either."""
        if self.is_zero(b):
            self.places[b] = self.used.fetch_add(1) if self.is_zero(a) else self.places[a]
        return self.of(b)

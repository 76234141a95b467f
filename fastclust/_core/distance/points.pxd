from cython cimport floating
from libc.string cimport memset

from fastclust._core.arrays.observations cimport Observations
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport PAD, Block, Metric
from fastclust._core.runtime.simd cimport LINE, index


cdef class Points(Source):
    cdef Observations rows  # In a square source these are the `points` themselves.
    cdef Metric metric

    cdef int set_points(self, Observations rows, Observations columns) except -1
    cdef Source on(self, Observations points)
    cdef void set_cost(self, double per_column) noexcept


cdef inline floating* packed_point(floating* data, size_t i, size_t width) noexcept nogil:
    """Where point i starts in packed data. Its coordinates lie a cache line apart."""
    cdef size_t line = LINE * sizeof(double) // sizeof(floating)
    return data + i // line * line * width + i % line


cdef inline void clear_padding(Block* block, index point_bytes) noexcept nogil:
    """The kernels read on to a multiple of PAD points, and must find ordinary numbers there."""
    cdef index whole = block.count - block.count % PAD
    if whole < block.count:
        memset(block.data + whole * point_bytes, 0, PAD * point_bytes)
        memset(block.norms + whole, 0, PAD * sizeof(double))

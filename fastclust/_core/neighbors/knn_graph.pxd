from fastclust._core.kernels.dispatch cimport Lists
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport index


cdef class KnnGraph:
    cdef Team team
    cdef Arena arena
    cdef index count
    cdef Lists lists
    cdef readonly bint exact  # If not, the values are only lower bounds.

    cdef int clear(self, index start, index stop, int worker) except -1 nogil

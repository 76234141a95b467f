cimport cython

from fastclust._core.runtime.simd cimport index


@cython.final
@cython.no_gc
cdef class Arena:
    cdef tuple arrays  # The large allocations, as nested pairs: (newest, the rest).
    cdef void** last_block  # A linked list: each block starts with the previous one's address.
    cdef char* room  # The unused part of the block that small requests share.
    cdef index room_size

    cdef char* allocate(self, index size) except NULL
    cdef void* take(self, index size) except NULL
    cdef double* doubles(self, index count) except NULL
    cdef index* indices(self, index count) except NULL
    cdef double* doubles_of(self, index count, double value) except NULL
    cdef index* indices_of(self, index count, index value) except NULL
    cdef index* ascending(self, index count) except NULL

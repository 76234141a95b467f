cimport cython

from fastclust._core.runtime.simd cimport index


@cython.final
@cython.no_gc
cdef class Arena:
    cdef tuple arrays  # the last one, and those before it
    cdef void** last_block  # each starts with the address of the one before it
    cdef char* room
    cdef index room_size

    cdef char* allocate(self, index size) except NULL
    cdef void* take(self, index size) except NULL
    cdef double* doubles(self, index count) except NULL
    cdef index* indices(self, index count) except NULL
    cdef double* doubles_of(self, index count, double value) except NULL
    cdef index* indices_of(self, index count, index value) except NULL
    cdef index* ascending(self, index count) except NULL

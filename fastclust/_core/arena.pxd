from libcpp.vector cimport vector

from fastclust._core.primitives cimport index


cdef class Arena:
    cdef list arrays
    cdef vector[void*] scraps

    cdef void* take(self, index size) except NULL
    cdef double* doubles(self, index count) except NULL
    cdef index* indices(self, index count) except NULL
    cdef double* doubles_of(self, index count, double value) except NULL
    cdef index* indices_of(self, index count, index value) except NULL
    cdef index* ascending(self, index count) except NULL

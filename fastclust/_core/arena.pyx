"""Working memory that lives as long as its owner."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc

import numpy as np

cdef enum:
    ALIGNMENT = 64  # a cache line, which is also the widest vector
    LARGE = 1 << 20  # from here NumPy allocates, since it asks the kernel for huge pages


cdef class Arena:
    """Hands out aligned memory, and frees all of it together.

    Every allocation is followed by a spare cache line, so a vector may be read at its last item.
    """

    def __cinit__(self):
        self.arrays = []

    def __dealloc__(self):
        for scrap in self.scraps:
            PyMem_Free(scrap)

    cdef void* take(self, index size) except NULL:
        cdef unsigned char[::1] array
        cdef void* start
        size += 2 * ALIGNMENT
        if size >= LARGE:
            self.arrays.append(np.empty(size, np.uint8))
            array = self.arrays[len(self.arrays) - 1]
            start = &array[0]
        else:
            self.scraps.push_back(NULL)
            start = self.scraps[self.scraps.size() - 1] = PyMem_Malloc(size)
            if start == NULL:
                raise MemoryError(f"unable to allocate {size} bytes")
        return <char*>start + (-<size_t>start) % ALIGNMENT

    cdef double* doubles(self, index count) except NULL:
        return <double*>self.take(count * sizeof(double))

    cdef index* indices(self, index count) except NULL:
        return <index*>self.take(count * sizeof(index))

    cdef double* doubles_of(self, index count, double value) except NULL:
        cdef double* items = self.doubles(count)
        for i in range(count):
            items[i] = value
        return items

    cdef index* indices_of(self, index count, index value) except NULL:
        cdef index* items = self.indices(count)
        for i in range(count):
            items[i] = value
        return items

    cdef index* ascending(self, index count) except NULL:
        cdef index* items = self.indices(count)
        for i in range(count):
            items[i] = i
        return items

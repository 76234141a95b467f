"""Working memory that lives as long as its owner."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc

from fastclust._core.runtime.simd cimport SANITIZED, round_up
from fastclust._core.runtime.strided cimport strided

import numpy as np

cdef enum:
    ALIGNMENT = 64  # This is a cache line, and also the widest vector.
    SHARED_BYTES = 4096  # Small requests share blocks of this size, to save calls to malloc.
    LARGE_BYTES = 1 << 20  # From this size NumPy allocates, since it asks for huge pages.


@cython.final
@cython.no_gc
cdef class Arena:
    """Hands out aligned memory, and frees all of it together.

    Every allocation is followed by a spare cache line, so a vector may be read at its last item.
    """

    def __dealloc__(self):
        cdef void** block
        while self.last_block:
            block, self.last_block = self.last_block, <void**>self.last_block[0]
            PyMem_Free(block)

    cdef char* allocate(self, index size) except NULL:
        cdef void** block
        cdef char* start
        size += ALIGNMENT + sizeof(void*)
        if size >= LARGE_BYTES:
            array = np.empty(size, np.uint8)
            self.arrays, start = (array, self.arrays), strided(array).data
        else:
            block = <void**>PyMem_Malloc(size)
            if block == NULL:
                raise MemoryError(f"unable to allocate {size} bytes")
            block[0], self.last_block, start = self.last_block, block, <char*>(block + 1)
        return start + (-<size_t>start) % ALIGNMENT

    cdef void* take(self, index size) except NULL:
        """Return `size` uninitialised bytes."""
        if SANITIZED or size > SHARED_BYTES // 2:  # A sanitizer guards only whole blocks.
            return self.allocate(size + ALIGNMENT)
        size = round_up(size + ALIGNMENT, ALIGNMENT)
        if size > self.room_size:
            self.room, self.room_size = self.allocate(SHARED_BYTES), SHARED_BYTES
        self.room_size -= size
        return self.room + self.room_size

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
        """Return the numbers 0 to count - 1."""
        cdef index* items = self.indices(count)
        for i in range(count):
            items[i] = i
        return items

from fastclust._core.runtime.simd cimport index

ctypedef unsigned char flag  # An item of a NumPy boolean array.


cdef class Tree:
    cdef readonly index count
    cdef readonly object matrix, children, sizes, heights
    cdef const index[:, ::1] pairs  # A typed view of `children`.
    cdef const index[::1] populations  # A typed view of `sizes`.

    cdef int require_leaves(self, index count) except -1

from fastclust._core.runtime.simd cimport index

ctypedef unsigned char flag  # an item of a boolean array


cdef class Tree:
    cdef readonly index count
    cdef readonly object matrix, children, sizes, heights
    cdef const index[:, ::1] pairs  # `children`, for compiled code
    cdef const index[::1] populations  # `sizes`

    cdef int require_leaves(self, index count) except -1

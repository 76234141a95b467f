from fastclust._core.layout cimport Layout
from fastclust._core.primitives cimport index


cdef int fill_matrix(Layout layout, double* matrix, index stride) except -1

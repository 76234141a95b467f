from fastclust._core.clusters cimport Clusters
from fastclust._core.points cimport Euclidean


cdef class Centroids(Clusters):
    cdef Euclidean points
    cdef object offsets
    cdef bint owns_rows  # and so can anchor a union on its heavier half

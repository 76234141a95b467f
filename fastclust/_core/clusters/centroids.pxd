from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.runtime.simd cimport index


cdef class Centroids(Clusters):
    cdef Euclidean points
    cdef index* anchors  # With weights: the row that each cluster's offset starts from.

from fastclust._core.clusters.cluster_blocks cimport ClusterBlocks
from fastclust._core.runtime.simd cimport index


cdef int fill_matrix(ClusterBlocks blocks, double* matrix, index stride) except -1

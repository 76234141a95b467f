from fastclust._core.arena cimport Arena
from fastclust._core.primitives cimport index

cdef struct Cluster:
    index parent, size
    double birth, death  # it dies where it splits, or loses its last points


cdef class Condensed:
    cdef Arena arena
    cdef index count, cluster_count
    cdef Cluster* clusters
    cdef index* homes  # by point: the last cluster that held it
    cdef double* levels  # by point: where it fell out


cdef inline double share_of(double level, double peak) noexcept nogil:
    """At most 1. Either may be infinite, where rows repeat."""
    return level / peak if level < peak else 1

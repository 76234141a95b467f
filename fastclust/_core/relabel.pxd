from fastclust._core.primitives cimport index
from fastclust._core.team cimport Team


cdef relabelled(Team team, const index* ends, const double* heights, index merges, bint by_height)

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.kernels.lance_williams cimport Form, Rule
from fastclust._core.runtime.simd cimport index
from fastclust._core.distance.source cimport Source
from fastclust._core.runtime.parallel cimport Team


cdef class Clusters:
    cdef Team team
    cdef Arena arena
    cdef readonly Source source
    cdef Rule rule
    cdef readonly index count  # of clusters left
    cdef readonly bint singles  # whether each cluster is one item of the source
    cdef double* weights  # zero in a slot that was merged away

    # A distance is the source's mean or maximum over two clusters, keyed by their traits, and
    # then under Ward's rule by their weights.
    cdef Form form
    cdef double* traits
    cdef double* components  # if not NULL, clusters with equal components are infinitely far apart

    cdef double* tops  # by slot: the height of the last merge, if heights are kept monotone
    cdef index* end_items  # of the merges so far, in the order made
    cdef double* height_items

    cdef index list_live(self, index* slots) noexcept nogil
    cdef index population(self, index a) noexcept nogil
    cdef void list_members(self, index a, index* ids, double* shares) noexcept nogil
    cdef double between(self, index a, index b, double limit, int worker) except -1 nogil
    cdef double adjusted(self, index a, index b, double value) noexcept nogil
    cdef double share(self, index a, index b) noexcept nogil
    cdef void record(self, index a, index b, double height) noexcept nogil
    cdef void combine(self, index a, index b, index step) noexcept nogil
    cdef void merge(self, index a, index b, double height) noexcept nogil
    cdef double effort(self) noexcept nogil

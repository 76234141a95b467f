from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.lance_williams cimport KeyForm, Rule
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport index


cdef class Clusters:
    cdef Team team
    cdef Arena arena
    cdef readonly Source source
    cdef Rule rule
    cdef readonly index count  # The number of clusters that are left.
    cdef readonly bint singles  # Whether each cluster is one item of the source.
    cdef double* weights  # Indexed by slot. It is zero once the slot's cluster has merged away.

    # The distance between two clusters starts as the source's mean or maximum over them. `form`
    # combines that with their traits, and Ward's rule then scales it by their weights.
    cdef KeyForm form
    cdef double* traits
    cdef double* components  # If not NULL, clusters in the same component are infinitely far apart.

    cdef double* tops  # The height of each slot's last merge, or NULL unless heights are monotone.
    cdef index* merge_ends  # The two slots of each merge so far, in the order made.
    cdef double* merge_heights  # The height of each merge.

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

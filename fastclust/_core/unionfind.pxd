# Disjoint sets. A root's entry is minus the size of its set; any other's is its parent.

from fastclust._core.primitives cimport index


cdef inline index find(index* sets, index item) noexcept nogil:
    """The root of an item's set. Halves the path on the way."""
    while sets[item] >= 0:
        if sets[sets[item]] >= 0:
            sets[item] = sets[sets[item]]
        item = sets[item]
    return item


cdef inline index unite(index* sets, index a, index b) noexcept nogil:
    """Join the sets of two different roots, and return the root that stays."""
    if sets[a] < sets[b]:
        a, b = b, a
    sets[b] += sets[a]
    sets[a] = b
    return b

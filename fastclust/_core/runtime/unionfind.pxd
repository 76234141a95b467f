# Disjoint sets. A root's entry is minus the size of its set; any other's is its parent.

from libcpp.atomic cimport atomic, memory_order_relaxed

from fastclust._core.runtime.simd cimport index

ctypedef atomic[index] Entry


cdef inline index find(index* sets, index item) noexcept nogil:
    """The root of an item's set. Halves the path on the way, which is safe from any thread."""
    cdef Entry* entries = <Entry*>sets
    cdef index parent = entries[item].load(memory_order_relaxed), above
    while parent >= 0:
        above = entries[parent].load(memory_order_relaxed)
        if above < 0:
            return parent
        entries[item].store(above, memory_order_relaxed)
        item, parent = above, entries[above].load(memory_order_relaxed)
    return item


cdef inline index unite_shared(index* sets, index a, index b) noexcept nogil:
    """Join the sets of any two items, safely from any thread, and return the root.

    The lower root stays. Sizes are not kept: every root's entry remains -1.
    """
    cdef index alone
    while True:
        a, b, alone = find(sets, a), find(sets, b), -1
        if a == b or (<Entry*>sets)[max(a, b)].compare_exchange_strong(alone, min(a, b)):
            return min(a, b)


cdef inline index unite(index* sets, index a, index b) noexcept nogil:
    """Join the sets of two different roots, and return the root that stays."""
    if sets[a] < sets[b]:
        a, b = b, a
    sets[b] += sets[a]
    sets[a] = b
    return b

"""The state of an agglomeration."""

from libc.string cimport memcpy

from fastclust._core.kernels.lance_williams cimport (
    AVERAGE, CENTROID, COMPLETE, HIGHEST, LOWEST, MEDIAN, PLAIN, SINGLE, WARD, WARD_ROOTED, WEIGHT,
    WEIGHTED, keyed,
)
from fastclust._core.runtime.strided cimport require_shape, strided

import numpy as np

GEOMETRIC = ("ward", "centroid", "median")  # These are defined for Euclidean distances only.
METHODS = ("single", "complete", "average", "weighted", *GEOMETRIC)
RULES = {
    "single": SINGLE,
    "complete": COMPLETE,
    "average": AVERAGE,
    "weighted": WEIGHTED,
    "ward": WARD,
    "rooted ward": WARD_ROOTED,
    "centroid": CENTROID,
    "median": MEDIAN,
    "max": HIGHEST,
    "min": LOWEST,
}


cdef class Clusters:
    """The clusters that are left, and the merges that made them.

    Cluster i starts as item i of the source, in slot i. A merge of a and b keeps slot b. This
    class is enough for a full proximity matrix; subclasses can also measure merged clusters.
    """

    def __init__(self, Team team, Source source, str rule, const double[::1] weights,
                 bint monotone=True):
        """Unless `monotone` is off, rounding never puts a merge below one that it builds on."""
        self.team, self.source, self.rule = team, source, RULES[rule]
        self.arena = Arena()
        self.count, self.singles, self.form = source.count, True, PLAIN
        self.weights = self.arena.doubles_of(self.count, 1)
        if weights is not None:
            require_shape(weights.base, (self.count,))
            for i in range(self.count):
                self.weights[i] = weights[i]
        if monotone and self.rule in (COMPLETE, AVERAGE, WEIGHTED, WARD):
            self.tops = self.arena.doubles_of(self.count, 0)
        self.merge_ends = self.arena.indices(2 * self.count)
        self.merge_heights = self.arena.doubles(self.count)

    def merges(self):
        """Once all the clusters have merged: the two slots of each merge, and its height."""
        cdef index count = self.source.count - 1
        ends, heights = np.empty((count, 2), np.intp), np.empty(count)
        memcpy(strided(ends).data, self.merge_ends, 2 * count * sizeof(index))
        memcpy(strided(heights).data, self.merge_heights, count * sizeof(double))
        return ends, heights

    cdef index list_live(self, index* slots) noexcept nogil:
        """Write the slots in use, ascending, and return their number.

        `slots` needs room for one entry more, which may be overwritten.
        """
        cdef index count = 0
        for slot in range(self.source.count):
            slots[count] = slot
            count += self.weights[slot] > 0
        return count

    cdef index population(self, index a) noexcept nogil:
        """The number of items that `list_members` writes."""
        return 1

    cdef void list_members(self, index a, index* ids, double* shares) noexcept nogil:
        """Write the source's items that stand for a cluster, and each one's weight in a mean."""
        ids[0], shares[0] = a, 1

    cdef double between(self, index a, index b, double limit, int worker) except -1 nogil:
        """The distance between two clusters. If it is at least `limit`, any such value will do."""
        with gil:
            raise NotImplementedError

    cdef double adjusted(self, index a, index b, double value) noexcept nogil:
        """Turn the source's mean or maximum over two clusters into their distance."""
        if self.form != PLAIN:
            value = max(keyed(self.form, value, self.traits[a], self.traits[b]), 0)
        if self.rule == WARD:
            value = keyed(WEIGHT, value, self.weights[a], self.weights[b])
        return value

    cdef double share(self, index a, index b) noexcept nogil:
        """The weight of cluster a, from 0 to 1, in a mean over its union with b."""
        if self.rule == WEIGHTED or self.rule == MEDIAN:
            return 0.5
        return self.weights[a] / (self.weights[a] + self.weights[b])

    cdef void record(self, index a, index b, double height) noexcept nogil:
        """Append a merge to the history. `combine` must follow."""
        cdef index step = self.source.count - self.count
        self.merge_ends[2 * step], self.merge_ends[2 * step + 1] = a, b
        if self.tops:
            height = self.tops[b] = max(height, self.tops[a], self.tops[b])
        self.merge_heights[step] = height
        self.count -= 1

    cdef void combine(self, index a, index b, index step) noexcept nogil:
        """Carry out recorded merge number `step`. Merges of different clusters can run at once."""
        self.weights[b] += self.weights[a]
        self.weights[a] = 0

    cdef void merge(self, index a, index b, double height) noexcept nogil:
        self.record(a, b, height)
        self.combine(a, b, self.source.count - self.count - 1)

    cdef double effort(self) noexcept nogil:
        """The work that `between` has done so far, in units of one distance in a tile."""
        return 0

"""The inconsistency coefficient: how far each merge stands above the merges just under it."""

cimport cython
from libc.math cimport ldexp, sqrt

from fastclust._core.dendrogram.tree cimport Tree
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport LINE, SAFE_HIGH, SAFE_LOW, index

import numpy as np

cdef enum:
    GRAIN = 4096  # A task takes this many rows, since most are cheap.
    LONG_WALK = 1024  # A row with this many merges under it is slow enough to check for Ctrl-C.

cdef double RESCALE = ldexp(1, 600)  # This brings any height outside the safe range into it.

cdef struct Visit:
    index row, level


@cython.internal
cdef class Inconsistency:
    cdef Team team
    cdef Tree tree
    cdef Arena arena
    cdef index depth, capacity
    cdef const double[::1] heights
    cdef double[:, ::1] table
    cdef double* found
    cdef Visit* stacks

    def __init__(self, Team team, Tree tree, index depth, table):
        self.team, self.tree, self.depth = team, tree, depth
        self.heights, self.table = tree.heights, table
        self.arena = Arena()
        self.capacity = min(tree.count, <index>1 << min(depth, 62)) + 2 * LINE
        self.found = self.arena.doubles(team.size * self.capacity)
        self.stacks = <Visit*>self.arena.take(team.size * self.capacity * sizeof(Visit))
        team.begin("inconsistency", tree.count - 1)
        with nogil:
            team.each(<Task>Inconsistency.fill, self, tree.count - 1, GRAIN)

    cdef int fill(self, index start, index stop, int worker) except -1 nogil:
        cdef double* found = self.found + worker * self.capacity
        cdef index row, count
        for row in range(start, stop):
            count = self.collect(row, found, self.stacks + worker * self.capacity)
            summarise(found, count, &self.table[row, 0])
            if count >= LONG_WALK:
                self.team.check(worker)
        return self.team.advance(stop - start, worker)

    cdef inline index collect(self, index row, double* found, Visit* stack) noexcept nogil:
        """List the heights of a row and its descendants within `depth`, and return their count."""
        cdef index count = 0, pending = 1, level, side, child
        stack[0].row, stack[0].level = row, 1
        while pending:
            pending -= 1
            row, level = stack[pending].row, stack[pending].level
            found[count] = self.heights[row]
            count += 1
            for side in range(2 if level < self.depth else 0):
                child = self.tree.pairs[row, side] - self.tree.count
                stack[pending].row, stack[pending].level = child, level + 1
                pending += child >= 0  # A branch here would be unpredictable.
        return count


cdef inline void summarise(const double* heights, index count, double* out) noexcept nogil:
    """Write the heights' mean, standard deviation and count, and the first one's coefficient.

    The heights come in reverse post-order. The sums are rounded as SciPy's are, since among nearly
    tied heights the rounding decides the coefficient, and so the flat clusters.
    """
    cdef double scale = 1 / RESCALE if heights[0] > SAFE_HIGH else 1, total = 0, squares = 0, height
    if 0 < heights[0] < SAFE_LOW:
        scale = RESCALE
    for k in reversed(range(count)):
        height = heights[k] * scale
        total += height
        squares += height * height
    cdef double variance = (squares - total * total / count) / max(count - 1, 1)
    cdef double mean = total / count, deviation = sqrt(variance) if variance > 0 else 0
    out[0], out[1], out[2] = mean / scale, deviation / scale, count
    out[3] = (heights[0] * scale - mean) / deviation if deviation else 0


def inconsistency(Team team, Tree tree, index depth):
    table = np.empty((tree.count - 1, 4))
    Inconsistency(team, tree, depth, table)
    return table

"""Complete linkage in few dimensions, without visiting every pair."""

from libc.float cimport DBL_EPSILON
from libc.math cimport fabs
from libcpp.vector cimport vector

from fastclust._core.arrays.observations cimport needs_conversion, row_address
from fastclust._core.clusters.members cimport Members
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport index

cdef enum:
    CHECK_VISITS = 65536  # This many visits, about a millisecond, pass between checks for Ctrl-C.

cdef double VISIT_EFFORT = 40  # A visit to two boxes costs about this many distances in a tile.

cdef struct Pair:
    index first, second
    double reach  # No two points under these nodes have a greater squared distance.


cdef class FarthestPairs(Members):
    """Finds the farthest pair of two clusters by branch and bound on the dendrogram itself.

    Nodes are numbered as in a linkage matrix, and each merge keeps the box of its points.
    """

    cdef Euclidean points
    cdef index* nodes  # The dendrogram node of the cluster in each slot.
    cdef index* children
    cdef double* boxes  # The bounding box of each merge: its low corner, then its high one.
    # Boxes are widened by this fraction, to cover the rounding of embedded points.
    cdef double margin
    cdef vector[vector[Pair]] stacks

    def __init__(self, Team team, Euclidean points):
        super().__init__(team, points, "complete", None)
        if needs_conversion(&points.points.reader):
            raise ValueError("the points must be the float64 copy that a kd-tree makes")
        self.points = points
        self.nodes = self.arena.ascending(self.count)
        self.children = self.arena.indices(2 * self.count)
        self.boxes = self.arena.doubles(2 * self.count * points.width)
        self.margin = 16 * DBL_EPSILON if points.rounding > 0 else 0
        self.stacks.resize(team.size)

    cdef inline const double* corner(self, index node, bint high) noexcept nogil:
        if node < self.points.count:
            return <const double*>row_address(&self.points.points.reader, node)
        return self.boxes + (2 * (node - self.points.count) + high) * self.points.width

    cdef inline double diameter(self, index node) noexcept nogil:
        """The height of a node's merge, or -1 for a point, so that a point is never split."""
        return self.merge_heights[node - self.points.count] if node >= self.points.count else -1

    cdef inline Pair paired(self, index first, index second) noexcept nogil:
        cdef const double* low = self.corner(first, False)
        cdef const double* high = self.corner(first, True)
        cdef const double* other_low = self.corner(second, False)
        cdef const double* other_high = self.corner(second, True)
        cdef double reach = 0, gap
        for k in range(self.points.width):
            gap = max(high[k] - other_low[k], other_high[k] - low[k]) + self.margin * fabs(low[k])
            reach += gap * gap
        return Pair(first, second, reach)

    cdef double between(self, index a, index b, double limit, int worker) except -1 nogil:
        cdef vector[Pair] stack
        cdef Pair pair = self.paired(self.nodes[a], self.nodes[b]), other
        cdef double best = 0
        cdef const index* halves
        cdef index visits = 0
        # Borrowing the stack reuses its memory, and keeps its header off the cache lines of other
        # workers.
        stack.swap(self.stacks[worker])
        stack.clear()
        while best < limit:
            if pair.reach > best:
                if self.diameter(pair.first) < self.diameter(pair.second):
                    pair.first, pair.second = pair.second, pair.first
                if pair.first >= self.points.count:
                    halves = self.children + 2 * (pair.first - self.points.count)
                    other = self.paired(halves[0], pair.second)
                    pair = self.paired(halves[1], pair.second)
                    if pair.reach < other.reach:
                        pair, other = other, pair
                    stack.push_back(other)
                    visits += 1
                    if visits % CHECK_VISITS == 0:
                        self.team.check(worker)
                    continue
                best = max(best, self.points.pair(pair.first, pair.second))
            if stack.empty():
                break
            pair = stack.back()
            stack.pop_back()
        stack.swap(self.stacks[worker])
        self.workspaces[worker].effort += VISIT_EFFORT * visits
        return best

    cdef void combine(self, index a, index b, index step) noexcept nogil:
        cdef index width = self.points.width
        cdef index first = self.nodes[a], second = self.nodes[b]
        cdef double* box = self.boxes + 2 * step * width
        for k in range(width):
            box[k] = min(self.corner(first, False)[k], self.corner(second, False)[k])
            box[width + k] = max(self.corner(first, True)[k], self.corner(second, True)[k])
        self.children[2 * step], self.children[2 * step + 1] = first, second
        self.nodes[b] = self.points.count + step
        Members.combine(self, a, b, step)

"""Bounding balls, which let a pass over all pairs skip the tiles between distant clumps."""

from libc.float cimport DBL_MAX
from libc.math cimport sqrt
from libc.string cimport memset

from fastclust._core.clusters.cluster_blocks cimport Group
from fastclust._core.kernels.dispatch cimport SIDE, kernels
from fastclust._core.kernels.lance_williams cimport WARD, WEIGHT, keyed
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF

cdef enum:
    BALLS = 4  # A group has this many balls, since it may span parts of a few clumps.

cdef double SLACK = 1e-12  # Bounds are widened by this fraction, far more than rounding can take.


cdef inline double square(const double* x, const double* y, index width) noexcept nogil:
    return kernels().squares(x, y, width)


cdef class Balls:
    """Encloses each group of a ClusterBlocks in a few balls. Each cluster must be one point."""

    def __init__(self, ClusterBlocks blocks, Euclidean points):
        cdef index groups = blocks.groups.size()
        self.blocks, self.points, self.arena = blocks, points, Arena()
        self.centres = self.arena.doubles(groups * BALLS * points.width)
        self.radii, self.lightest = self.arena.doubles(groups * BALLS), self.arena.doubles(groups)
        self.scratch = self.arena.doubles(blocks.clusters.team.size * points.width)
        with nogil:
            blocks.clusters.team.each(<Task>Balls.enclose, self, groups, 1)

    cdef int enclose(self, index group, index stop, int worker) except -1 nogil:
        cdef const Group* members = &self.blocks.groups[group]
        cdef const index* ids = members.members.ids
        cdef index width = self.points.width, i, k, ball
        cdef double* centres = self.centres + group * BALLS * width
        cdef double* radii = self.radii + group * BALLS
        cdef double* point = self.scratch + worker * width
        cdef index[SIDE] owners
        cdef index[BALLS] sizes
        assign_to_seeds(self.points, ids, members.count, owners, sizes)
        memset(centres, 0, BALLS * width * sizeof(double))
        for i in range(members.count):
            self.points.locate(ids[i], point)
            for k in range(width):
                centres[owners[i] * width + k] += point[k] * (1.0 / sizes[owners[i]])
        for ball in range(BALLS):
            radii[ball] = 0 if sizes[ball] else -INF
        self.lightest[group] = INF
        for i in range(members.count):
            self.points.locate(ids[i], point)
            ball = owners[i]
            radii[ball] = max(radii[ball], sqrt(square(point, centres + ball * width, width)))
            self.lightest[group] = min(self.lightest[group], self.blocks.weights[members.first + i])
        memset(point, 0, width * sizeof(double))
        for ball in range(BALLS):
            radii[ball] += SLACK * sqrt(square(point, centres + ball * width, width))
        return 0

    cdef bint apart(self, index i, index j, double limit) noexcept nogil:
        """Whether the balls prove that no squared distance from group i to j is under `limit`.

        Under Ward's rule, `limit` is a squared height.
        """
        cdef index width = self.points.width, a, b
        if self.blocks.clusters.rule == WARD:
            limit /= keyed(WEIGHT, 1, self.lightest[i], self.lightest[j])
        cdef double reach = sqrt(min(max(limit, 0), DBL_MAX)), span
        for a in range(BALLS * i, BALLS * i + BALLS):
            for b in range(BALLS * j, BALLS * j + BALLS):
                span = max(reach + self.radii[a] + self.radii[b], 0) * (1 + width * SLACK)
                if square(self.centres + a * width, self.centres + b * width, width) < span * span:
                    return False
        return True


cdef void assign_to_seeds(Euclidean points, const index* ids, index count, index* owners,
                          index* sizes) noexcept nogil:
    """Choose BALLS seeds by farthest-first traversal, and assign each point to the nearest."""
    cdef double[SIDE] squares
    cdef index seed = 0, farthest, ball, i
    cdef double to_seed
    for ball in range(BALLS):
        farthest = sizes[ball] = 0
        for i in range(count):
            to_seed = points.pair(ids[i], ids[seed])
            if ball == 0 or to_seed < squares[i]:
                squares[i], owners[i] = to_seed, ball
            farthest = i if squares[i] > squares[farthest] else farthest
        seed = farthest
    for i in range(count):
        sizes[owners[i]] += 1

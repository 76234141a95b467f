"""Finds nearest centres through the byte screen, where the triangle inequality prunes little."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from fastclust._core.arrays.float_rows cimport WHOLE_ROW_BYTES, fetch_bytes
from fastclust._core.arrays.observations cimport Observations
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.distance.source cimport Packing, Source, list_marked
from fastclust._core.kernels.dispatch cimport (
    MASK_WORDS, PAD, SIDE, Block, NearestTwo, NearPair, Reach,
)
from fastclust._core.kmeans.lloyd cimport Lloyd
from fastclust._core.kmeans.means cimport Move
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, SAFE_HIGH, index
from fastclust._core.runtime.strided cimport require_shape

# A drift over this share of a point's bound lets more rivals through the screen than measuring the
# point against its own centre would cost.
cdef double LOOSE_DRIFT = 0.01

# The search for one point's nearest centre.
cdef struct Nearest:
    int label
    double best  # The square to that centre, or -1 as long as no rival has made it necessary.
    double second  # The least square to any other centre that was measured.
    uint64_t groups  # The groups of all the centres that were measured.


def pack_points(Team team, Source screen):
    """Pack all of a screen's points once, for the seeding and for every iteration."""
    cdef Packing packing = Packing(screen, screen.count)
    cdef const index* ids = packing.arena.ascending(screen.count)
    with nogil:
        packing.fill(team, ids, screen.count)
    return packing


@cython.final
cdef class Screened(Lloyd):
    """Each point keeps an upper bound, and the screen lists the centres that may be within it."""

    cdef Packing screen_points, screen_centres
    cdef const index* ids
    cdef double* upper
    cdef double slack  # A rival is measured if its square may be within this factor of the best.

    def __init__(self, Team team, points, weights, labels, centres, double radius, Packing packing):
        """`packing` is the byte screen's, of these points."""
        super().__init__(team, points, weights, labels, centres, radius)
        require_shape(points, (packing.source.count, self.rows.width))
        exact = Euclidean(packing.source.points, Observations(self.rounded, SAFE_HIGH), "identity")
        self.screen_points = packing
        self.screen_centres = Packing(packing.source.on(exact), self.count)
        self.ids = self.arena.ascending(self.count)
        self.upper = self.arena.doubles_of(self.rows.count, INF)
        # Either of two squares may be off by the margin squared in the points' own precision.
        self.slack = self.margin ** 4

    cdef void forget(self, index point) noexcept nogil:
        self.upper[point] = INF

    cdef int find_labels(self) except -1 nogil:
        self.screen_centres.fill(self.team, self.ids, self.count)
        return self.team.each(<Task>Screened.assign_chunk, self, self.rows.count, self.chunk)

    cdef int assign_chunk(self, index start, index stop, int worker) except -1 nogil:
        """Where two centres nearly tie, the kernel of `predict` decides, so that the two agree."""
        cdef Nearest[SIDE] found
        cdef double[SIDE] limits
        cdef NearestTwo nearest
        cdef Move* moves = self.moves + start
        cdef index top, count, r
        cdef int point
        cdef double drift, upper
        for top from start <= top < stop by SIDE:
            count = min(stop - top, SIDE)
            for r in range(count):
                found[r].label = self.labels[top + r]
                drift = self.drifts[found[r].label]
                upper = self.upper[top + r] = self.upper[top + r] + drift
                limits[r] = INF if drift > LOOSE_DRIFT * upper else upper * upper
            self.search(top, count, limits, found, worker)
            for r in range(count):
                point = <int>(top + r)
                if found[r].best >= 0:
                    self.upper[point] = sqrt(found[r].best) * self.margin
                if found[r].second <= limits[r] < INF:
                    self.packed.find_nearest_two(&self.rows, &point, 1, found[r].groups, &nearest,
                                                 worker)
                    found[r].label = <int>nearest.ids[0]
                    self.upper[point] = nearest.best[0] * self.margin
                moves = self.relabel(point, found[r].label, moves)
        self.count_moves(start, stop, moves)
        return 0

    cdef int search(self, index start, index count, double* limits, Nearest* found,
                    int worker) except -1 nogil:
        """Search from up to SIDE points, whose labels are in `found`.

        `limits` bounds the squares to those centres, and an infinite one is measured at once. In
        the first search the labels may be arbitrary, so the strips of centres start narrow, and
        each tightens the limits for the next.
        """
        cdef uint64_t[SIDE * MASK_WORDS] mask
        cdef Block rows = self.screen_points.cut(start, count), strip
        cdef index left = 0, r
        for r in range(count):
            found[r].best, found[r].second, found[r].groups = -1, INF, 0
            limits[r] *= self.slack
            if limits[r] == INF:
                self.try_centre(start + r, found[r].label, limits + r, found + r, worker)
            if r + 2 < count and limits[r + 2] == INF:
                fetch_bytes(&self.rows, start + r + 2, WHOLE_ROW_BYTES)
        while left < self.count:
            strip = self.screen_centres.cut(left, min(max(left, PAD), SIDE) if self.first else SIDE)
            self.screen_centres.source.mark_near(&rows, Reach(limits, NULL, NULL), &strip,
                                                 Reach(NULL, NULL, NULL), mask)
            self.measure_rivals(mask, start, count, left, limits, found, worker)
            left += strip.count
            self.team.check(worker)
        return 0

    cdef void measure_rivals(self, uint64_t* mask, index start, index count, index left,
                             double* limits, Nearest* found, int worker) noexcept nogil:
        """Measure the marked centres of a strip, while the next point with a rival is fetched."""
        cdef NearPair[SIDE] pairs
        cdef int[SIDE + 1] contested
        cdef index total = 0, i, r, word, at
        cdef size_t own
        cdef uint64_t bits
        for r in range(count):
            own, bits = found[r].label - left, 0
            if own < SIDE:
                mask[r * MASK_WORDS + own // 64] &= ~(<uint64_t>1 << own % 64)
            for word in range(MASK_WORDS):
                bits |= mask[r * MASK_WORDS + word]
            contested[total] = r
            total += bits != 0
        for i in range(total):
            r = contested[i]
            fetch_bytes(&self.rows, start + contested[min(i + 1, total - 1)], WHOLE_ROW_BYTES)
            if found[r].best < 0:
                self.try_centre(start + r, found[r].label, limits + r, found + r, worker)
            for at in range(list_marked(mask, r, r + 1, pairs)):
                self.try_centre(start + r, left + pairs[at].column, limits + r, found + r, worker)

    cdef void try_centre(self, index point, index centre, double* limit, Nearest* found,
                         int worker) noexcept nogil:
        cdef double square = self.screen_centres.source.pair(point, centre)
        self.team.count_distances(1, worker)
        found.groups |= <uint64_t>1 << centre // self.packed.group_size()
        if found.best >= 0:
            found.second = min(found.second, max(square, found.best))
        if found.best < 0 or square < found.best:
            found.label, found.best, limit[0] = <int>centre, square, square * self.slack

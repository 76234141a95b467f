"""Finds nearest centres through the byte screen, where the triangle inequality prunes little."""

from fastclust._core.arrays.observations cimport Observations
from fastclust._core.distance.euclidean cimport Euclidean
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport MASK_WORDS, PAD, SIDE, Block, Reach
from fastclust._core.runtime.simd cimport INF, SAFE_HIGH, lowest_bit
from fastclust._core.runtime.strided cimport require_shape


def pack_points(Team team, Source screen):
    """Pack all of a screen's points once, for the seeding and for every iteration."""
    cdef Packing packing = Packing(screen, screen.count)
    cdef const index* ids = packing.arena.ascending(screen.count)
    with nogil:
        packing.fill(team, ids, screen.count)
    return packing


cdef class ScreenedCentres:
    """Compares packed points with the `centres`, an array that the caller changes in place.

    `groups` numbers each centre's group, under 64. A rival is measured if its square may be within
    `slack` times the best one.
    """

    def __init__(self, Team team, Packing points, centres, groups, double slack):
        require_shape(groups, (len(centres),))
        exact = Euclidean(points.source.points, Observations(centres, SAFE_HIGH), "identity")
        self.team, self.points, self.groups, self.slack = team, points, groups, slack
        self.centres = Packing(points.source.on(exact), len(centres))
        self.ids = self.centres.arena.ascending(len(centres))

    cdef int repack(self) except -1 nogil:
        """Take up the centres' new places."""
        return self.centres.fill(self.team, self.ids, self.centres.source.count)

    cdef int search(self, index start, index count, double* limits, Nearest* found, bint first,
                    int worker) except -1 nogil:
        """Search from up to SIDE points, whose labels are in `found`.

        `limits` bounds the squares to those centres, and an infinite one is measured at once. In
        the `first` search the labels may be arbitrary, so the strips of centres start narrow, and
        each tightens the limits for the next.
        """
        cdef uint64_t[SIDE * MASK_WORDS] mask
        cdef Block rows = self.points.cut(start, count), strip
        cdef index left = 0, word, r
        cdef uint64_t bits
        for r in range(count):
            found[r].best, found[r].second, found[r].groups = -1, INF, 0
            limits[r] *= self.slack
            if limits[r] == INF:
                self.measure(start + r, found[r].label, limits + r, found + r, worker)
        while left < self.centres.whole.count:
            strip = self.centres.cut(left, min(max(left, PAD), SIDE) if first else SIDE)
            self.centres.source.mark_near(&rows, Reach(limits, NULL, NULL), &strip,
                                          Reach(NULL, NULL, NULL), mask)
            for word in range(count * MASK_WORDS):
                r, bits = word // MASK_WORDS, mask[word]
                while bits:
                    centre = left + 64 * (word % MASK_WORDS) + lowest_bit(bits)
                    bits &= bits - 1
                    if centre == found[r].label:
                        continue
                    if found[r].best < 0:
                        self.measure(start + r, found[r].label, limits + r, found + r, worker)
                    self.measure(start + r, centre, limits + r, found + r, worker)
            left += strip.count
            self.team.check(worker)
        return 0

    cdef void measure(self, index point, index centre, double* limit, Nearest* found,
                      int worker) noexcept nogil:
        cdef double square = self.centres.source.pair(point, centre)
        self.team.count_distances(1, worker)
        found.groups |= <uint64_t>1 << self.groups[centre]
        if found.best >= 0:
            found.second = min(found.second, max(square, found.best))
        if found.best < 0 or square < found.best:
            found.label, found.best, limit[0] = <int>centre, square, square * self.slack

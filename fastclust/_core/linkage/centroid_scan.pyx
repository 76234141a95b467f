"""Scans a screen of all the live centroids for those that are nearest to one of them."""

from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from fastclust._core.distance.source cimport list_marked
from fastclust._core.kernels.dispatch cimport MASK_WORDS, PAD, SIDE, NearPair, Reach, kernels
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport round_up

cdef enum:
    CHUNK_BYTES = 256 << 10  # A task scans this many bytes of points: enough to be worth a thread.
    SPACING = 8  # This many results keep two workers off each other's cache lines.
    UNPACKED_MERGES = 64  # The clusters that this many merges make are packed together.
    STALE_SHARE = 4  # All are packed again once stale columns pass 1 / this of the live ones.


cdef inline double loosened(double square, double margin) noexcept nogil:
    """The square of a distance plus a margin, raised so that ties are under it."""
    return (sqrt(square) + margin) ** 2 * (1 + 8 * DBL_EPSILON) + DBL_MIN


cdef class CentroidScan:
    """Keeps the centroids packed in columns. A merge makes the columns of both its halves stale.

    New clusters are measured one by one until there are enough to pack, after the last column.
    """

    def __init__(self, Centroids clusters, Source screen):
        cdef index count = clusters.count
        cdef index room = count + count // STALE_SHARE + 2 * (UNPACKED_MERGES + PAD)
        self.clusters, self.screen, self.arena = clusters, screen, Arena()
        self.packing, self.query = Packing(screen, room), screen.reserve(self.arena, 1)
        self.slots, self.columns = self.arena.indices(room), self.arena.indices(count)
        self.made, self.births = self.arena.indices(count), self.arena.indices_of(count, 0)
        self.nearest = <Least*>self.arena.take(clusters.team.size * SPACING * sizeof(Least))
        self.near.resize(clusters.team.size * SPACING)
        with nogil:
            self.repack()

    cdef int merged(self, index a, index b) except -1 nogil:
        """Follow the merge of a into b."""
        self.made[self.merges] = b
        self.merges += 1
        self.births[a], self.births[b] = -1, self.merges
        self.columns[a] = self.columns[b] = -1
        return self.repack() if self.merges - self.packed_merges == UNPACKED_MERGES else 0

    cdef int repack(self) except -1 nogil:
        """Pack the new clusters, or all the live ones if too many columns are stale."""
        cdef index live = self.clusters.count, start = self.packing.whole.count, stop = start, i
        if start == 0 or start > live + live // STALE_SHARE + PAD:
            start, stop = 0, self.clusters.list_live(self.slots)
        for i in range(self.packed_merges, self.merges if start else 0):
            self.slots[stop] = self.made[i]
            stop += self.survives(i)
        for i in range(start, stop):
            self.columns[self.slots[i]] = i
        for i in range(stop, round_up(stop, PAD)):  # The padding is stale from the start.
            self.slots[i] = self.slots[0]
        self.packed_merges = self.merges
        if start == 0:
            return self.packing.fill(self.clusters.team, self.slots, round_up(stop, PAD))
        self.packing.whole.count = round_up(stop, PAD)
        return self.packing.pack_some(start, self.packing.whole.count, 0)

    cdef int scan(self, index a, Least* found, double margin, vector[Least]* near) except -1 nogil:
        """Improve `found` to the nearest cluster to a. An unmerged point ignores merged clusters.

        With a `margin`, `near` gets every cluster whose distance is within that margin of the
        least, and perhaps some more, each with a lower bound on its square.
        """
        cdef index workers = self.clusters.team.size, i
        self.query.ids, self.query.count = &a, 1
        self.originals_only, self.margin = self.births[a] == 0, margin
        self.screen.pack(&self.query)
        self.nearest[0] = found[0]
        for i in range(self.packed_merges, self.merges):
            if self.survives(i):
                self.visit(self.made[i], 0, 0)
        for i in range(1, workers):
            self.nearest[i * SPACING] = self.nearest[0]
        self.clusters.team.each(<Task>CentroidScan.scan_chunk, self, self.packing.whole.count,
                                round_up(CHUNK_BYTES // self.screen.point_bytes + 1, SIDE))
        for i from 0 <= i < workers * SPACING by SPACING:
            keep_nearer(found, self.nearest[i].at, self.nearest[i].value)
        for i from 0 <= i < workers * SPACING by SPACING:
            for other in self.near[i]:
                if other.value < loosened(found.value, margin):
                    near.push_back(other)
            self.near[i].clear()
        return 0

    cdef int scan_chunk(self, index start, index stop, int worker) except -1 nogil:
        cdef double[SIDE] bounds
        cdef uint64_t[SIDE * MASK_WORDS] mask
        cdef NearPair[SIDE] pairs
        cdef Block strip
        cdef index left, count, c, i
        cdef double limit
        for left from start <= left < stop by SIDE:
            strip = self.packing.cut(left, SIDE)
            limit = loosened(self.nearest[worker * SPACING].value, self.margin)
            if self.screen.marks_pairs:
                self.screen.mark_near(&self.query, Reach(&limit, NULL, NULL), &strip,
                                      Reach(NULL, NULL, NULL), mask)
                count = list_marked(mask, 0, 1, pairs)
            else:
                self.screen.tile(&self.query, &strip, bounds, SIDE, self.clusters.team, worker)
                count, c = 0, kernels().first_below(bounds, 0, strip.count, limit)
                while c < strip.count:
                    pairs[count], count = NearPair(0, c, bounds[c]), count + 1
                    c = kernels().first_below(bounds, c + 1, strip.count, limit)
            for i in range(count):
                c = left + pairs[i].column
                if self.columns[self.slots[c]] == c:
                    self.visit(self.slots[c], 0 if self.screen.marks_pairs else pairs[i].value,
                               worker)
        return 0

    cdef int visit(self, index b, double value, int worker) except -1 nogil:
        """Take in a cluster whose square is at least `value`."""
        cdef Least* nearest = self.nearest + worker * SPACING
        cdef index a = self.query.ids[0]
        if b == a or self.originals_only and self.births[b]:
            return 0
        if value <= nearest.value:
            value = self.clusters.between(a, b, nearest.value, worker)
            self.clusters.team.count_distances(1, worker)
            keep_nearer(nearest, b, value)
        if self.margin:
            self.near[worker * SPACING].push_back(Least(b, value))
        return 0

"""FasterPAM: k-medoids by swaps, with all k swaps of a candidate judged in one sweep.

E. Schubert and P. Rousseeuw, "Fast and eager k-medoids clustering", Information Systems 101, 2021.
"""

cimport cython
from libc.string cimport memset

from fastclust._core.distance.source cimport TALL_TILE_COST, Packing, Source
from fastclust._core.kernels.dispatch cimport PAD, SIDE, Block, Least
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team, grain_for
from fastclust._core.runtime.simd cimport INF, index, vmax, vmin
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    CANDIDATES = 64  # A chunk of this many consecutive points is judged together.
    ROUND_CHUNKS = 16  # Up to this many chunks are judged in parallel, against the same medoids.
    LEAST_ROUNDS = 4  # Small input gets shorter rounds, since each makes only a few swaps.
    PATIENCE = 16  # A round ends once this many of its candidates have turned out to gain no more.
    LONE_ROW_PENALTY = 8  # A distance costs about this many times as much in a tile of one row.
    LONGEST_RUN = 16 * SIDE  # The most distances from one candidate that a worker claims at a time.

cdef double TOLERANCE = 1e-11  # A swap must gain this share of the loss, or rounding could cycle.

CHUNK = CANDIDATES

cdef struct Point:
    Least nearest, second  # The places of its two nearest medoids, and their distances.
    double weight


@cython.final
cdef class FasterPam:
    """The medoids, and each point's nearest two. Distances are computed again for every pass.

    The paper takes the candidates one at a time. Here a round of them is judged in parallel. Those
    that would gain are then judged again in turn, the best first, and swapped in if they still do.
    """

    cdef Team team
    cdef Source source
    cdef Arena arena
    cdef Packing packed, packed_medoids
    cdef Packing packed_rows  # Room for each worker's rows, as they are assigned.
    cdef index count, k, tile_rows
    cdef index[::1] medoids
    cdef Point* points
    cdef double* tiles
    cdef double* sums  # For each worker, k + 1 rows of CANDIDATES: see `add_point`.
    cdef const index[::1] chunks  # The chunks of this round.
    cdef double[::1] changes  # For each point of those, the change in loss from its best swap.
    cdef index candidate
    cdef double* distances  # From the candidate to every point.
    cdef index* stale  # The points that must look for their nearest two medoids again.

    def __init__(self, Team team, Source source, medoids, const double[::1] weights):
        cdef index count = source.count, i
        require_shape(weights.base, (count,))
        if not 0 <= np.min(medoids) <= np.max(medoids) < count:
            raise ValueError(f"the medoids must be points from 0 to {count - 1}")
        self.team, self.source, self.arena = team, source, Arena()
        self.count, self.k, self.medoids = count, len(medoids), np.array(medoids, np.intp)
        self.packed, self.packed_medoids = Packing(source, count), Packing(source, self.k)
        self.packed_rows = Packing(source, team.size * PAD)
        self.tile_rows = SIDE if source.cost >= TALL_TILE_COST else PAD
        self.tiles = self.arena.doubles(team.size * SIDE * CANDIDATES)
        self.sums = self.arena.doubles(team.size * (self.k + 1) * CANDIDATES)
        self.distances, self.stale = self.arena.doubles(count + PAD), self.arena.ascending(count)
        self.points = <Point*>self.arena.take(count * sizeof(Point))
        for i in range(count):
            self.points[i].weight = weights[i]
        cdef const index* ids = self.arena.ascending(count)
        with nogil:
            self.packed.fill(team, ids, count)
            self.reassign(count)

    def run(self, order, index most_passes):
        """Swap until a whole pass gains nothing. `order` lists the chunks. Returns the passes."""
        size = min(max(len(order) // LEAST_ROUNDS, 2), ROUND_CHUNKS)
        rounds = np.split(order, range(size, len(order), size))
        cdef index idle_rounds = 0, passes
        for passes in range(most_passes):
            self.team.begin("swapping", <double>self.count * self.count)
            for chunks in rounds:
                idle_rounds = 0 if self.run_round(chunks) else idle_rounds + 1
                if idle_rounds == len(rounds):
                    return passes + 1
        return most_passes

    def result(self):
        """The medoids in ascending order; each point's nearest, or first of a tie; the loss."""
        cdef index i
        self.medoids.base.sort()
        self.stale = self.arena.ascending(self.count)
        with nogil:
            self.reassign(self.count)
        cdef index[::1] labels = np.empty(self.count, np.intp)
        for i in range(self.count):
            labels[i] = self.points[i].nearest.at
        return self.medoids.base, labels.base, self.loss()

    cdef double loss(self) noexcept nogil:
        cdef double total = 0
        for point in self.points[:self.count]:
            total += point.weight * point.nearest.value
        return total

    cdef index run_round(self, chunks) except -1:
        """Returns the number of swaps."""
        cdef index swaps = 0, failures = 0, place
        cdef double limit = -TOLERANCE * self.loss()
        cdef bint swapped
        self.chunks, self.changes = chunks, np.zeros(len(chunks) * CANDIDATES)
        with nogil:
            self.team.each(<Task>FasterPam.judge_chunks, self, self.chunks.shape[0], 1)
        for place in np.argsort(self.changes.base, kind="stable"):
            if self.changes[place] >= limit or failures == PATIENCE:
                break
            self.candidate = self.chunks[place // CANDIDATES] * CANDIDATES + place % CANDIDATES
            with nogil:
                swapped = self.try_candidate(limit)
            swaps, failures = swaps + swapped, failures + (not swapped)
        return swaps

    cdef int judge_chunks(self, index start, index stop, int worker) except -1 nogil:
        cdef double* tile = self.tiles + worker * SIDE * CANDIDATES
        cdef double* sums = self.sums + worker * (self.k + 1) * CANDIDATES
        cdef index first = self.chunks[start] * CANDIDATES, top, r, c
        cdef Block columns = self.packed.cut(first, CANDIDATES), rows
        memset(sums, 0, (self.k + 1) * CANDIDATES * sizeof(double))
        for top from 0 <= top < self.count by self.tile_rows:
            rows = self.packed.cut(top, self.tile_rows)
            self.source.tile(&rows, &columns, tile, CANDIDATES, self.team, worker)
            for r in range(rows.count):
                if 0 <= top + r - first < columns.count:
                    tile[r * CANDIDATES + top + r - first] = 0
                add_point(self.points[top + r], tile + r * CANDIDATES, columns.count, sums)
            if top % SIDE == 0:
                self.team.check(worker)
        for c in range(columns.count):
            self.changes[start * CANDIDATES + c] = best_swap(sums + c, self.k, columns.count).value
        return self.team.advance(self.count * columns.count, worker)

    cdef int try_candidate(self, double limit) except -1 nogil:
        """Make the candidate's best swap if it changes the loss by less than the limit."""
        cdef index stale = 0, i
        self.team.each(<Task>FasterPam.measure_candidate, self, self.count,
                       grain_for(LONE_ROW_PENALTY * self.source.cost, SIDE, LONGEST_RUN))
        self.distances[self.candidate] = 0
        memset(self.sums, 0, (self.k + 1) * sizeof(double))
        for i in range(self.count):
            add_point(self.points[i], self.distances + i, 1, self.sums)
        cdef Least swap = best_swap(self.sums, self.k, 1)
        if swap.value >= limit:
            return False
        self.medoids[swap.at] = self.candidate
        for i in range(self.count):
            if self.points[i].nearest.at == swap.at or self.points[i].second.at == swap.at:
                self.stale[stale] = i
                stale += 1
            else:
                offer(self.points + i, swap.at, self.distances[i])
        self.reassign(stale)
        return True

    cdef int measure_candidate(self, index start, index stop, int worker) except -1 nogil:
        cdef Block row = self.packed_rows.pack_rows(worker * PAD, &self.candidate, 1), columns
        cdef index left
        for left from start <= left < stop by SIDE:
            columns = self.packed.cut(left, SIDE)
            self.source.tile(&row, &columns, self.distances + left, SIDE, self.team, worker)
        return self.team.check(worker)

    cdef int reassign(self, index stale) except -1 nogil:
        self.packed_medoids.fill(self.team, &self.medoids[0], self.k)
        return self.team.each(<Task>FasterPam.find_nearest_two, self, stale, PAD)

    cdef int find_nearest_two(self, index start, index stop, int worker) except -1 nogil:
        cdef double* tile = self.tiles + worker * SIDE * CANDIDATES
        cdef Block rows = self.packed_rows.pack_rows(worker * PAD, self.stale + start, stop - start)
        cdef Block columns
        cdef index left, r, c
        for r in range(rows.count):
            self.points[rows.ids[r]].nearest = self.points[rows.ids[r]].second = Least(0, INF)
        for left from 0 <= left < self.k by SIDE:
            columns = self.packed_medoids.cut(left, SIDE)
            self.source.tile(&rows, &columns, tile, SIDE, self.team, worker)
            for r in range(rows.count):
                for c in range(columns.count):
                    offer(self.points + rows.ids[r], left + c,
                          0 if rows.ids[r] == columns.ids[c] else tile[r * SIDE + c])
        return 0


cdef inline void offer(Point* point, index place, double distance) noexcept nogil:
    if distance < point.nearest.value:
        point.nearest, point.second = Least(place, distance), point.nearest
    elif distance < point.second.value:
        point.second = Least(place, distance)


cdef inline void add_point(Point point, const double* distances, index count,
                           double* sums) noexcept nogil:
    """Add what one point contributes to the swaps of `count` candidates, at these distances.

    Row 0 of `sums` has the change in loss from adding each candidate: the point moves to it if it
    is nearer. Row m + 1 has the further change from removing medoid m: its points move to the
    candidate or to their second medoid.
    """
    cdef double* removal = sums + (point.nearest.at + 1) * count
    cdef double fallback = point.second.value - point.nearest.value, change
    for c in range(count):
        change = distances[c] - point.nearest.value
        sums[c] += point.weight * vmin(change, 0)
        removal[c] += point.weight * vmin(vmax(change, 0), fallback)


cdef inline Least best_swap(const double* sums, index k, index stride) noexcept nogil:
    """The medoid that a candidate should replace, and the change in loss."""
    cdef index best = 0
    for m in range(1, k):
        if sums[(m + 1) * stride] < sums[(best + 1) * stride]:
            best = m
    return Least(best, sums[0] + sums[(best + 1) * stride])

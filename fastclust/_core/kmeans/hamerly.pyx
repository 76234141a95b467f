"""Hamerly's k-means (SDM 2010): two bounds for each point, which suit few or moderate columns."""

from cython cimport final, floating
from libc.float cimport DBL_MAX
from libc.math cimport sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memset

from fastclust._core.arrays.float_rows cimport fetch_row
from fastclust._core.kernels.dispatch cimport BATCH, NARROW, NearestTwo, kernels
from fastclust._core.kmeans.lloyd cimport Lloyd
from fastclust._core.kmeans.means cimport Move
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, LINE, index, round_up
from fastclust._core.runtime.strided cimport require_shape

# A centre over twice a point's distance from the point's own centre cannot be nearer to it. This
# factor is a little more, so that a group that is just skipped still gives a useful lower bound.
cdef double SEARCH_FACTOR = 2.25

cdef enum:
    SQRT_BATCH = 256  # The square roots of this many points are taken in one kernel call.
    MAX_CHECK_EVERY = 512  # At most this many points are assigned between checks for Ctrl-C.
    WORKSPACE_PADDING = 32  # This many integers keep workspaces off each other's cache lines.
    MAX_SPAN_CHUNKS = 4  # A span, the points of one task, has at most this many chunks.
    SPAN_GROWTH = 32  # A span gains a chunk for every this many, so that threads have enough spans.
    GAP_TASK_COLUMNS = 50_000  # A task gets enough batches to read this many columns of centres.

cdef struct Bounds:
    double upper  # A bound on the distance from a point to its own centre.
    double lower  # A bound on its distance to every other centre.

cdef struct Drift:
    double own, others  # How far a centre just moved, and the farthest that any other did.
    double safe  # Half the distance to the nearest other centre. No point within it can move.


cdef inline index count_bits(uint64_t bits) noexcept nogil:
    """Add up the bits by pairs, nibbles and bytes, since the baseline CPU has no popcount."""
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56


cdef inline void own_squares(const floating* rows, const floating* centres, index width,
                             const int* labels, const int* points, index count,
                             double* out) noexcept nogil:
    cdef index i, k
    cdef double square
    for i in range(count):
        square = 0
        for k in range(width):
            square += (<double>rows[points[i] * width + k]
                       - centres[labels[points[i]] * width + k]) ** 2
        out[i] = square


@final
cdef class Hamerly(Lloyd):
    """A point is skipped while its bounds prove its label.

    Any other point is compared only with the groups of centres that come within SEARCH_FACTOR times
    its upper bound of its own centre.
    """

    cdef Bounds* bounds
    cdef Drift* motions
    cdef double* gaps  # The least distance from each centre to each group, padded with INF.
    cdef index gap_stride
    cdef index span  # The points in a task. More give longer runs of one label, once sorted.
    cdef index check_every
    cdef index workspace_size
    cdef int* workspaces  # Each worker has two lists of points and a count for each centre.

    def __init__(self, Team team, points, weights, labels, centres, double radius, order, squares):
        """Nearby centres should be adjacent in `order`.

        `squares` has each point's squared distance to the centre of its label, or is None.
        """
        super().__init__(team, points, weights, labels, centres, radius, order)
        require_shape(squares, (self.rows.count,))
        self.bounds = <Bounds*>self.arena.take(self.rows.count * sizeof(Bounds))
        self.motions = <Drift*>self.arena.doubles_of(3 * self.count, 0)
        self.gap_stride = round_up(self.packed.groups, LINE)
        self.gaps = self.arena.doubles_of(self.count * self.gap_stride, INF)
        self.span = self.chunk * min(1 + self.chunks // SPAN_GROWTH, MAX_SPAN_CHUNKS)
        self.check_every = self.packed.rows_per_check(MAX_CHECK_EVERY)
        self.workspace_size = (2 * (min(self.span, self.rows.count) + 1) + self.count
                               + WORKSPACE_PADDING)
        self.workspaces = <int*>self.arena.take(team.size * self.workspace_size * sizeof(int))
        cdef const double[::1] known = squares
        cdef index point
        with nogil:
            for point in range(self.rows.count):
                self.bounds[point] = Bounds(INF, 0)
                if known is not None:
                    self.bounds[point].upper = sqrt(known[point]) * self.margin

    cdef void forget(self, index point) noexcept nogil:
        self.bounds[point] = Bounds(INF, 0)

    cdef int find_labels(self) except -1 nogil:
        cdef double most = 0, second = 0, drift
        cdef index centre
        for drift in self.drifts[:self.count]:
            second, most = max(second, min(most, drift)), max(most, drift)
        for centre in range(self.count):
            drift = self.drifts[centre]
            self.motions[centre] = Drift(drift, second if drift == most else most, 0)
        self.team.each(<Task>Hamerly.measure_gaps, self, self.count,
                       BATCH * (1 + GAP_TASK_COLUMNS // (self.count * self.rows.width)))
        return self.team.each(<Task>Hamerly.assign_span, self, self.rows.count, self.span)

    cdef int measure_gaps(self, index start, index stop, int worker) except -1 nogil:
        cdef int[BATCH] ids
        cdef index span = self.packed.group_size()
        cdef index first, count, r, group, lane
        cdef const double* squares
        cdef double least, nearest
        for first from start <= first < stop by BATCH:
            count = min(stop - first, BATCH)
            for r in range(count):
                ids[r] = self.order[first + r]
            squares = self.packed.measure(&self.table, ids, count, self.packed.all_groups, worker)
            for r in range(count):
                nearest = INF
                for group in range(self.packed.groups):
                    least = INF
                    for lane in range(group * span, min(group * span + span, self.count)):
                        least = min(least, squares[lane] if lane != first + r else INF)
                    least = sqrt(least) / self.margin
                    nearest = min(nearest, least)
                    self.gaps[ids[r] * self.gap_stride + group] = least
                self.gaps[ids[r] * self.gap_stride + (first + r) // span] = 0
                self.motions[ids[r]].safe = nearest / 2 / self.margin
                squares += self.packed.stride
        return 0

    cdef int assign_span(self, index start, index stop, int worker) except -1 nogil:
        cdef int* unsure = self.workspaces + worker * self.workspace_size
        cdef int* by_lane = unsure + stop - start + 1
        cdef Move* moves = self.moves + start
        cdef bint wide = self.rows.width > NARROW or self.rows.is_bytes
        cdef index count = self.loosen_bounds(start, stop, unsure), point, i
        cdef index next_check = self.check_every
        if not (wide or self.first):
            count = self.tighten_bounds(unsure, count)
        self.sort_by_lane(unsure, count, by_lane, by_lane + count)
        for i from 0 <= i < count by BATCH:
            for point in range(i + 2 * BATCH, min(i + 3 * BATCH, count) if wide else 0):
                fetch_row(&self.rows, by_lane[point])
            moves = self.assign_batch(by_lane + i, min(count - i, BATCH), moves, worker)
            if i + BATCH == next_check:
                next_check += self.check_every
                self.team.check(worker)
        self.count_moves(start, stop, moves)
        return 0

    cdef index loosen_bounds(self, index start, index stop, int* unsure) noexcept nogil:
        """Widen bounds by the centres' drifts, and list the points whose bounds cross."""
        cdef const int* labels = &self.labels[0]
        cdef const Drift* drifts = self.motions
        cdef Bounds* bounds = self.bounds
        cdef index count = 0, point
        cdef double upper, lower
        cdef Drift drift
        for point in range(start, stop):
            drift = drifts[labels[point]]
            upper, lower = bounds[point].upper + drift.own, bounds[point].lower - drift.others
            bounds[point], unsure[count] = Bounds(upper, lower), point
            count += upper >= max(lower, drift.safe)
        return count

    cdef index tighten_bounds(self, int* unsure, index count) noexcept nogil:
        """Measure points against their own centres, and keep those whose bounds still cross."""
        cdef double[SQRT_BATCH + LINE] gaps
        cdef const int* labels = &self.labels[0]
        cdef Bounds* bounds = self.bounds
        cdef index kept = 0, first, size, i
        cdef int point
        cdef double upper, lower, margin = self.margin
        for first from 0 <= first < count by SQRT_BATCH:
            size = min(count - first, SQRT_BATCH)
            if self.rows.is_float32:
                own_squares(<const float*>self.rows.data, <const float*>self.table.data,
                            self.rows.width, labels, unsure + first, size, gaps)
            else:
                own_squares(<const double*>self.rows.data, <const double*>self.table.data,
                            self.rows.width, labels, unsure + first, size, gaps)
            kernels().roots(gaps, size, 0)
            for i in range(size):
                point, upper = unsure[first + i], gaps[i] * margin
                lower = max(bounds[point].lower, 2 * self.motions[labels[point]].safe - upper)
                bounds[point], unsure[kept] = Bounds(upper, lower), point
                kept += upper >= lower
        return kept

    cdef void sort_by_lane(self, const int* points, index count, int* out,
                           int* counts) noexcept nogil:
        """Sort points by their centres' lanes, so that a batch mostly needs the same groups."""
        cdef const int* labels = &self.labels[0]
        cdef index total = 0, i, centre
        memset(counts, 0, self.count * sizeof(int))
        for i in range(count):
            counts[labels[points[i]]] += 1
        for i in range(self.count):
            centre = self.order[i]
            total, counts[centre] = total + counts[centre], total
        for i in range(count):
            centre = labels[points[i]]
            out[counts[centre]] = points[i]
            counts[centre] += 1

    cdef Move* assign_batch(self, const int* points, index count, Move* moves,
                            int worker) noexcept nogil:
        cdef NearestTwo nearest
        cdef int[BATCH] old_labels
        cdef const int* labels = &self.labels[0]
        cdef Bounds* bounds = self.bounds
        cdef index groups = self.gap_stride, r
        cdef index group_size = self.packed.group_size()
        cdef uint64_t near = 0
        cdef double radius = 0, beyond = 0, margin = self.margin
        for r in range(count):
            old_labels[r] = labels[points[r]]
            radius = max(radius, SEARCH_FACTOR * bounds[points[r]].upper)
        for r in range(count):
            if r == 0 or old_labels[r] != old_labels[r - 1]:
                near |= kernels().within(self.gaps + old_labels[r] * groups, groups, radius)
        near &= self.packed.all_groups
        self.packed.find_nearest_two(&self.rows, points, count, near, &nearest, worker)
        self.team.count_distances(count * min(count_bits(near) * group_size, self.count), worker)
        for r in range(count):
            if r == 0 or old_labels[r] != old_labels[r - 1]:
                beyond = kernels().least_above(self.gaps + old_labels[r] * groups, groups, radius)
            bounds[points[r]] = Bounds(
                nearest.best[r] * margin,
                min(nearest.second[r], beyond - min(bounds[points[r]].upper, DBL_MAX))
                * (2 - margin),
            )
            moves = self.relabel(points[r], <int>nearest.ids[r], moves)
        return moves

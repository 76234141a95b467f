"""Lloyd's iterations, with exact bounds that skip most comparisons."""

from cython cimport floating
from libc.float cimport DBL_EPSILON, DBL_MAX, FLT_EPSILON
from libc.math cimport sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memset

from fastclust._core.arrays.float_rows cimport Rows, fetch_row, row_at, rows_of, value_at
from fastclust._core.kernels.dispatch cimport BATCH, NARROW, SIDE, NearestTwo, Total, kernels
from fastclust._core.kmeans.centres cimport Centres
from fastclust._core.kmeans.means cimport CHUNK, Means, Move
from fastclust._core.kmeans.screened cimport Nearest, ScreenedCentres
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, LINE, index, round_up

# A centre over twice a point's distance from the point's own centre cannot be nearer to it. This
# factor is a little more, so that a group that is just skipped still gives a useful lower bound.
cdef double SEARCH_FACTOR = 2.25
# A drift over this share of a point's bound lets more rivals through the screen than measuring the
# point against its own centre would cost.
cdef double LOOSE_DRIFT = 0.01

cdef enum:
    SQRT_BATCH = 256  # The square roots of this many points are taken in one kernel call.
    MAX_CHECK_EVERY = 512  # At most this many points are assigned between checks for Ctrl-C.
    WORKSPACE_PADDING = 32  # This many integers keep workspaces off each other's cache lines.
    MAX_SPAN_CHUNKS = 4  # A span, the points of one task, has at most this many chunks.
    SPAN_GROWTH = 32  # A span gains a chunk for every this many, so that threads have enough spans.
    GAP_TASK_COLUMNS = 50_000  # A task gets enough batches to read this many columns of centres.
    MAX_RESUMS = 20  # Recomputing the sums wins back 15 digits, and squares span at most 300.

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


cdef class Lloyd(Means):
    """A point is skipped while its bounds prove its label (Hamerly, SDM 2010).

    Any other point is compared only with the groups of centres that come within SEARCH_FACTOR times
    its upper bound of its own centre. Bounds are widened by the rounding error, so the labels are
    exactly those that comparing every point with every centre would give.
    """

    cdef Centres packed
    cdef ScreenedCentres screened  # If not None, this replaces Hamerly's bounds.
    cdef object rounded  # The centres in the points' precision. `table` is a view of them.
    cdef Rows table
    cdef const index[::1] order  # The centre in each lane. Nearby centres should be adjacent.
    cdef Bounds* bounds
    cdef Drift* drifts
    cdef double* gaps  # The least distance from each centre to each group, padded with INF.
    cdef index gap_stride
    cdef index span  # The points in a task. More give longer runs of one label, once sorted.
    cdef index check_every
    cdef index workspace_size
    cdef int* workspaces  # Each worker has two lists of points and a count for each centre.
    cdef double margin  # One plus a bound on the relative rounding error of a distance.
    cdef bint first
    cdef double mean_variance  # The columns' mean variance, known after the first update.

    def __init__(self, Team team, points, weights, labels, centres, order, squares, double radius):
        """`squares` has each point's squared distance to its centre, or is None if unlabelled.

        For spherical k-means, `radius` is the length of every point and centre. Otherwise it is 0.
        """
        super().__init__(team, points, weights, labels, centres)
        self.radius = radius
        self.rounded, self.order = centres.astype(points.dtype), order
        self.table = rows_of(self.rounded)
        self.packed = Centres(team, self.count, self.rows.width, self.rows.is_float32)
        self.bounds = <Bounds*>self.arena.take(self.rows.count * sizeof(Bounds))
        self.drifts = <Drift*>self.arena.doubles_of(3 * self.count, 0)
        self.gap_stride = round_up(self.packed.groups, LINE)
        self.gaps = self.arena.doubles_of(self.count * self.gap_stride, INF)
        self.span = CHUNK * min(1 + self.chunks // SPAN_GROWTH, MAX_SPAN_CHUNKS)
        self.check_every = self.packed.rows_per_check(MAX_CHECK_EVERY)
        self.workspace_size = (2 * (min(self.span, self.rows.count) + 1) + self.count
                               + WORKSPACE_PADDING)
        self.workspaces = <int*>self.arena.take(team.size * self.workspace_size * sizeof(int))
        self.margin = 1 + (self.rows.width + 8) * (FLT_EPSILON if self.rows.is_float32
                                                   else DBL_EPSILON)
        cdef const double[::1] known = squares
        cdef index point
        with nogil:
            for point in range(self.rows.count):
                self.bounds[point] = Bounds(INF, 0)
                if known is None:
                    self.labels[point] = 0
                else:
                    self.bounds[point].upper = sqrt(known[point]) * self.margin

    def use_screen(self, points):
        """Find the nearest centres through the byte screen, which has packed these points."""
        cdef index group_size = self.packed.panels.per_group * self.packed.panels.lanes
        groups = self.order.base.argsort() // group_size
        # Either of two squares may be off by the margin squared in the points' own precision.
        self.screened = ScreenedCentres(self.team, points, self.rounded, groups, self.margin ** 4)

    def run(self, index max_iter, double tolerance):
        """Run `iterate` on these points, and return the number of iterations."""
        self.first = True
        self.team.begin("k-means", max_iter)
        return iterate(self, max_iter, tolerance)

    cdef double update(self) except -1 nogil:
        """Move the centres to their means, and return the sum of their squared moves."""
        self.apply_moves()
        if self.first:
            self.mean_variance, self.first = self.variance(), False
        self.fill_empty_clusters()
        self.move_centres()
        self.team.advance(1, 0)
        return self.measure_drifts()

    cdef int assign(self) except -1 nogil:
        """Label every point, and tell whether any moved."""
        cdef index lane, chunk
        for lane in range(self.count):
            self.packed.put(lane, self.order[lane], &self.table, self.order[lane])
        if self.screened is not None:
            self.screened.repack()
            self.team.each(<Task>Lloyd.screen_chunk, self, self.rows.count, CHUNK)
        else:
            self.team.each(<Task>Lloyd.measure_gaps, self, self.count,
                           BATCH * (1 + GAP_TASK_COLUMNS // (self.count * self.rows.width)))
            self.team.each(<Task>Lloyd.assign_span, self, self.rows.count, self.span)
        for chunk in range(self.chunks):
            if self.move_counts[chunk]:
                return True
        return False

    cdef int screen_chunk(self, index start, index stop, int worker) except -1 nogil:
        """Where two centres nearly tie, the kernel of `predict` decides, so that the two agree."""
        cdef Nearest[SIDE] found
        cdef double[SIDE] limits
        cdef NearestTwo nearest
        cdef Move* moves = self.moves + start
        cdef index top, count, r
        cdef int point, label
        cdef double drift, upper
        for top from start <= top < stop by SIDE:
            count = min(stop - top, SIDE)
            for r in range(count):
                found[r].label = self.labels[top + r]
                drift = self.drifts[found[r].label].own
                upper = self.bounds[top + r].upper = self.bounds[top + r].upper + drift
                limits[r] = INF if self.first or drift > LOOSE_DRIFT * upper else upper * upper
            self.screened.search(top, count, limits, found, self.first, worker)
            for r in range(count):
                point, label = <int>(top + r), found[r].label
                if found[r].best >= 0:
                    self.bounds[point].upper = sqrt(found[r].best) * self.margin
                if found[r].second <= limits[r] < INF:
                    self.packed.find_nearest_two(&self.rows, &point, 1, found[r].groups, &nearest,
                                                 worker)
                    label = <int>nearest.ids[0]
                    self.bounds[point].upper = nearest.best[0] * self.margin
                moves[0] = Move(point, -1 if self.first else self.labels[point], label)
                moves += self.first | (label != self.labels[point])
                self.labels[point] = label
        self.move_counts[start // CHUNK] = moves - (self.moves + start)
        return 0

    cdef int measure_gaps(self, index start, index stop, int worker) except -1 nogil:
        cdef int[BATCH] ids
        cdef index span = self.packed.panels.per_group * self.packed.panels.lanes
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
                self.drifts[ids[r]].safe = nearest / 2 / self.margin
                squares += self.packed.stride
        return 0

    cdef int assign_span(self, index start, index stop, int worker) except -1 nogil:
        cdef int* unsure = self.workspaces + worker * self.workspace_size
        cdef int* by_lane = unsure + stop - start + 1
        cdef Move* moves = self.moves + start
        cdef bint wide = self.rows.width > NARROW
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
        for point from start <= point < stop by CHUNK:
            self.move_counts[point // CHUNK] = min(max(moves - (self.moves + point), 0), CHUNK)
        return 0

    cdef index loosen_bounds(self, index start, index stop, int* unsure) noexcept nogil:
        """Widen bounds by the centres' drifts, and list the points whose bounds cross."""
        cdef const int* labels = &self.labels[0]
        cdef const Drift* drifts = self.drifts
        cdef Bounds* bounds = self.bounds
        cdef index count = 0, point
        cdef bint first = self.first
        cdef double upper, lower
        cdef Drift drift
        for point in range(start, stop):
            drift = drifts[labels[point]]
            upper, lower = bounds[point].upper + drift.own, bounds[point].lower - drift.others
            bounds[point], unsure[count] = Bounds(upper, lower), point
            count += first | (upper >= max(lower, drift.safe))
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
                lower = max(bounds[point].lower, 2 * self.drifts[labels[point]].safe - upper)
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
        cdef int* labels = &self.labels[0]
        cdef Bounds* bounds = self.bounds
        cdef index groups = self.gap_stride, r
        cdef index group_size = self.packed.panels.per_group * self.packed.panels.lanes
        cdef uint64_t near = 0
        cdef double radius = 0, beyond = 0, margin = self.margin
        cdef int label, first = self.first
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
            label = labels[points[r]] = <int>nearest.ids[r]
            bounds[points[r]] = Bounds(
                nearest.best[r] * margin,
                min(nearest.second[r], beyond - min(bounds[points[r]].upper, DBL_MAX))
                * (2 - margin),
            )
            moves[0] = Move(points[r], -1 if first else old_labels[r], label)
            moves += first | (label != old_labels[r])
        return moves

    cdef double variance(self) noexcept nogil:
        """The mean variance of the columns, from the first assignment and with no further pass."""
        cdef double total = 0, mass = 0, mean, gap
        cdef Total* own
        cdef index point, cluster, k
        for point in range(self.rows.count):
            total += self.weight(point) * (self.bounds[point].upper / self.margin) ** 2
        for cluster in range(self.count):
            mass += self.total(cluster).mass
        for k in range(self.rows.width):
            mean = 0
            for cluster in range(self.count):
                own = self.total(cluster)
                mean += own.mass * self.centres[cluster, k] + own.residual[k]
            for cluster in range(self.count):
                own, gap = self.total(cluster), self.centres[cluster, k] - mean / mass
                total += gap * (own.mass * gap + 2 * own.residual[k])
        return max(total, 0) / mass / self.rows.width

    cdef int fill_empty_clusters(self) except -1 nogil:
        """Give each empty cluster the point farthest from its centre that another can spare."""
        cdef index cluster, point, farthest, k
        cdef bint measured = False
        for cluster in range(self.count):
            if self.total(cluster).count:
                continue
            if not measured:
                self.measure()
                measured = True
            farthest = -1
            for point in range(self.rows.count):
                if self.measured[point] > (self.measured[farthest] if farthest >= 0 else 0):
                    if self.weight(point) > 0 and self.total(self.labels[point]).count > 1:
                        farthest = point
            if farthest < 0:  # There are fewer distinct points than clusters.
                break
            self.total(self.labels[farthest]).count -= 1
            for k in range(self.rows.width):
                self.centres[cluster, k] = value_at(&self.rows, farthest, k)
            self.labels[farthest], self.bounds[farthest] = cluster, Bounds(INF, 0)
            self.team.check(0)
        return self.recompute_sums() if measured else 0

    cdef int move_centres(self) except -1 nogil:
        cdef index cluster
        cdef bint inexact
        for _ in range(MAX_RESUMS):
            inexact = False
            for cluster in range(self.count):
                inexact |= self.recentre(cluster)
            if not inexact:
                break
            self.recompute_sums()
        return 0

    cdef double measure_drifts(self) noexcept nogil:
        """Copy the new centres to `table`, set `drifts`, and return the sum of squared moves."""
        cdef double total = 0, most = 0, second = 0, square
        cdef index cluster, k
        for cluster in range(self.count):
            square = 0
            for k in range(self.rows.width):
                square += (self.centres[cluster, k] - value_at(&self.table, cluster, k)) ** 2
                if self.table.is_float32:
                    (<float*>row_at(&self.table, cluster))[k] = <float>self.centres[cluster, k]
                else:
                    (<double*>row_at(&self.table, cluster))[k] = self.centres[cluster, k]
            total += square
            self.drifts[cluster].own = sqrt(square) * self.margin
            second = max(second, min(most, self.drifts[cluster].own))
            most = max(most, self.drifts[cluster].own)
        for cluster in range(self.count):
            self.drifts[cluster].others = second if self.drifts[cluster].own == most else most
        return total


ctypedef fused Steps:
    Lloyd
    object  # Any Python object with `assign`, `update` and `mean_variance`, as Lloyd has.


def iterate(Steps steps, index max_iter, double tolerance):
    """Alternate the two steps of Lloyd's algorithm, and return the number of iterations.

    It stops when no label changes, when the centres' squared moves add up to no more than
    `tolerance` times the mean variance of the columns, or after `max_iter` iterations.
    """
    cdef index iteration = 0
    cdef double shift
    with nogil(Steps is Lloyd):
        while iteration < max_iter:
            iteration += 1
            if not steps.assign():
                break
            shift = steps.update()
            if shift <= tolerance * steps.mean_variance or iteration == max_iter:
                if Steps is Lloyd:  # It stores its labels, which must match the final centres.
                    steps.assign()
                break
    return iteration

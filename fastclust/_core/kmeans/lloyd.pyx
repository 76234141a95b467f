"""Lloyd's iterations, with exact bounds that skip most comparisons."""

from cython cimport floating
from libc.float cimport DBL_EPSILON, DBL_MAX, FLT_EPSILON
from libc.math cimport sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memset

from fastclust._core.kmeans.centres cimport Centres
from fastclust._core.arrays.float_rows cimport Rows, fetch_row, row_at, rows_of, value_at
from fastclust._core.kernels.dispatch cimport BATCH, NARROW, Total, NearestTwo, kernels
from fastclust._core.kmeans.means cimport CHUNK, Means, Move
from fastclust._core.runtime.simd cimport INF, LINE, index, round_up
from fastclust._core.runtime.parallel cimport Task, Team

cdef double REACH = 2.25  # over 2, so that a group just out of reach still leaves a useful bound

cdef enum:
    RUN = 256  # points whose roots are taken together
    CHECK_EVERY = 512  # points
    APART = 32  # integers between workspaces, so that they share no cache line
    MOST_CHUNKS = 4  # in a span

cdef struct Bounds:
    double upper  # on the distance to a point's own centre
    double lower  # on the distance to any other

cdef struct Drift:
    double own, others  # how far a centre just moved, and the farthest that any other did
    double safe  # half way to the nearest other centre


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
    """A point is passed over while its bounds prove its label (Hamerly, SDM 2010).

    Any other is compared only with the groups of centres that come within REACH times its upper
    bound of its own centre. Bounds are widened by the rounding error, so labels are exactly those
    that comparing everything would give.
    """

    cdef Centres packed
    cdef object rounded  # the centres, in the points' precision
    cdef Rows table
    cdef const index[::1] order  # of the centres in the lanes: neighbours should be together
    cdef Bounds* bounds
    cdef Drift* drifts
    cdef double* gaps  # from each centre to each group, and then infinite
    cdef index gap_stride
    cdef index span  # points in a task: the more, the longer the runs of one label
    cdef index workspace_size
    cdef int* workspaces  # for each worker, two lists of points and a tally for each centre
    cdef double margin
    cdef bint first
    cdef double mean_variance  # of the columns; it is known after the first update

    def __init__(self, Team team, points, weights, labels, centres, order, squares):
        """`squares` gives the distances to the centres in `labels`; with None, those are unset."""
        super().__init__(team, points, weights, labels, centres)
        self.rounded, self.order = centres.astype(points.dtype), order
        self.table = rows_of(self.rounded)
        self.packed = Centres(team, self.count, self.rows.width, self.rows.is_float32)
        self.bounds = <Bounds*>self.arena.take(self.rows.count * sizeof(Bounds))
        self.drifts = <Drift*>self.arena.doubles_of(3 * self.count, 0)
        self.gap_stride = round_up(self.packed.groups, LINE)
        self.gaps = self.arena.doubles_of(self.count * self.gap_stride, INF)
        self.span = CHUNK * min(1 + self.chunks // 32, MOST_CHUNKS)
        self.workspace_size = 2 * (min(self.span, self.rows.count) + 1) + self.count + APART
        self.workspaces = <int*>self.arena.take(team.size * self.workspace_size * sizeof(int))
        self.margin = 1 + (self.rows.width + 8) * (FLT_EPSILON if self.rows.is_float32 else DBL_EPSILON)
        cdef const double[::1] known = squares
        cdef index point
        with nogil:
            for point in range(self.rows.count):
                self.bounds[point] = Bounds(INF, 0)
                if known is None:
                    self.labels[point] = 0
                else:
                    self.bounds[point].upper = sqrt(known[point]) * self.margin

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
        self.team.each(<Task>Lloyd.measure_gaps, self, self.count,
                       BATCH * (1 + 50_000 // (self.count * self.rows.width)))
        self.team.each(<Task>Lloyd.assign_span, self, self.rows.count, self.span)
        for chunk in range(self.chunks):
            if self.move_counts[chunk]:
                return True
        return False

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
        cdef index count = self.loosen(start, stop, unsure), point, i
        if not (wide or self.first):
            count = self.tighten(unsure, count)
        self.sort_by_lane(unsure, count, by_lane, by_lane + count)
        for i from 0 <= i < count by BATCH:
            for point in range(i + 2 * BATCH, min(i + 3 * BATCH, count) if wide else 0):
                fetch_row(&self.rows, by_lane[point])
            moves = self.assign_batch(by_lane + i, min(count - i, BATCH), moves, worker)
            if (i + BATCH) % CHECK_EVERY == 0:
                self.team.check(worker)
        for point from start <= point < stop by CHUNK:
            self.move_counts[point // CHUNK] = min(max(moves - (self.moves + point), 0), CHUNK)
        return 0

    cdef index loosen(self, index start, index stop, int* unsure) noexcept nogil:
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

    cdef index tighten(self, int* unsure, index count) noexcept nogil:
        """Measure points against their own centres, and keep those that are still unsure."""
        cdef double[RUN + LINE] gaps
        cdef const int* labels = &self.labels[0]
        cdef Bounds* bounds = self.bounds
        cdef index kept = 0, first, size, i
        cdef int point
        cdef double upper, lower, margin = self.margin
        for first from 0 <= first < count by RUN:
            size = min(count - first, RUN)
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
                           int* tallies) noexcept nogil:
        """In the order of their centres, the points of a batch mostly want the same groups."""
        cdef const int* labels = &self.labels[0]
        cdef index total = 0, i, centre
        memset(tallies, 0, self.count * sizeof(int))
        for i in range(count):
            tallies[labels[points[i]]] += 1
        for i in range(self.count):
            centre = self.order[i]
            total, tallies[centre] = total + tallies[centre], total
        for i in range(count):
            centre = labels[points[i]]
            out[tallies[centre]] = points[i]
            tallies[centre] += 1

    cdef Move* assign_batch(self, const int* points, index count, Move* moves,
                            int worker) noexcept nogil:
        cdef NearestTwo nearest
        cdef int[BATCH] olds
        cdef int* labels = &self.labels[0]
        cdef Bounds* bounds = self.bounds
        cdef index groups = self.gap_stride, r
        cdef uint64_t near = 0
        cdef double reach = 0, beyond = 0, margin = self.margin
        cdef int label, first = self.first
        for r in range(count):
            olds[r], reach = labels[points[r]], max(reach, REACH * bounds[points[r]].upper)
        for r in range(count):
            if r == 0 or olds[r] != olds[r - 1]:
                near |= kernels().within(self.gaps + olds[r] * groups, groups, reach)
        self.packed.judge(&self.rows, points, count, near & self.packed.all_groups,
                          &nearest, worker)
        for r in range(count):
            if r == 0 or olds[r] != olds[r - 1]:
                beyond = kernels().least_above(self.gaps + olds[r] * groups, groups, reach)
            label = labels[points[r]] = <int>nearest.ids[r]
            bounds[points[r]] = Bounds(
                nearest.best[r] * margin,
                min(nearest.second[r], beyond - min(bounds[points[r]].upper, DBL_MAX))
                * (2 - margin),
            )
            moves[0] = Move(points[r], -1 if first else olds[r], label)
            moves += first | (label != olds[r])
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
            if farthest < 0:  # fewer distinct points than clusters
                break
            self.total(self.labels[farthest]).count -= 1
            for k in range(self.rows.width):
                self.centres[cluster, k] = value_at(&self.rows, farthest, k)
            self.labels[farthest], self.bounds[farthest] = cluster, Bounds(INF, 0)
            self.team.check(0)
        return self.sum_afresh() if measured else 0

    cdef int move_centres(self) except -1 nogil:
        cdef index cluster
        cdef bint worn
        for _ in range(20):  # a new sum wins back 15 digits, and squares hold at most 300
            worn = False
            for cluster in range(self.count):
                worn |= self.recentre(cluster)
            if not worn:
                break
            self.sum_afresh()
        return 0

    cdef double measure_drifts(self) noexcept nogil:
        """Take up the centres' new places, and return the sum of their squared moves."""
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
    object  # any Python object with `assign`, `update` and `mean_variance`, as Lloyd has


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

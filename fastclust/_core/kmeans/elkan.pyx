"""Elkan's k-means (ICML 2003): a bound for each point and centre, which suits many columns."""

cimport cython
from libc.float cimport FLT_EPSILON, FLT_MIN
from libc.math cimport sqrt
from libc.string cimport memcpy

from fastclust._core.arrays.float_rows cimport WHOLE_ROW_BYTES, fetch_bytes, row_at
from fastclust._core.kernels.dispatch cimport BATCH, NARROW, UINT8, NearestTwo, kernels
from fastclust._core.kmeans.lloyd cimport Lloyd
from fastclust._core.kmeans.means cimport Move
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, LINE, index, round_up

cdef enum:
    RUN = 64  # The bounds of this many points stay in cache from being lowered to being used.
    PAIR_PENALTY = 3  # One pair costs this many times as much by itself as it does in a batch.

cdef struct Workspace:
    double* row  # An aligned copy of one point, padded with zeros.
    int* rivals
    double* distances


@cython.final
cdef class Elkan(Lloyd):
    """A point is measured only against the centres whose lower bounds are within its upper bound.

    In many columns nearly all centres are about equally far, so one bound for them all proves
    little. Here each bound falls only by its own centre's drift. The bound for a point's own centre
    is kept infinite.
    """

    cdef double* upper
    cdef float* lower
    cdef index stride  # The lower bounds of one point, with their padding.
    cdef float* steps  # The drifts, rounded up to float32.
    cdef double* aligned  # The centres in the points' precision, padded to `lines` cache lines.
    cdef index lines
    cdef Workspace* workspaces
    cdef double deflation  # This factor turns a computed distance into a lower bound in float32.

    def __init__(self, Team team, points, weights, labels, centres, double radius):
        super().__init__(team, points, weights, labels, centres, radius)
        if self.rows.width <= NARROW:
            raise ValueError(f"Elkan's bounds need over {NARROW} columns")
        self.stride = round_up(self.count, 2 * LINE)
        self.lines = (self.table.stride - 1) // (LINE * sizeof(double)) + 1
        self.upper = self.arena.doubles_of(self.rows.count, INF)
        self.lower = <float*>self.arena.take(self.rows.count * self.stride * sizeof(float))
        self.steps = <float*>self.arena.doubles_of(self.stride, 0)
        self.aligned = self.arena.doubles_of(self.count * self.lines * LINE, 0)
        self.deflation = (1 - FLT_EPSILON) / self.margin
        self.workspaces = <Workspace*>self.arena.take(team.size * sizeof(Workspace))
        for worker in range(team.size):
            self.workspaces[worker] = Workspace(
                self.arena.doubles_of(self.lines * LINE, 0), <int*>self.arena.indices(self.stride),
                self.arena.doubles(self.stride),
            )

    cdef void forget(self, index point) noexcept nogil:
        self.upper[point] = INF

    cdef int find_labels(self) except -1 nogil:
        cdef index centre
        for centre in range(self.count):
            # FLT_MIN covers a bound that was too small for float32, and was rounded up.
            self.steps[centre] = <float>min(self.drifts[centre] * (1 + FLT_EPSILON) + 2 * FLT_MIN,
                                            1e38)
            if self.first or self.drifts[centre]:
                memcpy(self.aligned + centre * self.lines * LINE, row_at(&self.table, centre),
                       self.table.stride)
        return self.team.each(<Task>Elkan.assign_chunk, self, self.rows.count, self.chunk)

    cdef int assign_chunk(self, index start, index stop, int worker) except -1 nogil:
        cdef int[RUN + 1] unsure
        cdef int[BATCH] batch
        cdef Move* moves = self.moves + start
        cdef index first, count, waiting = 0, i
        cdef int label
        for first from start <= first < stop by RUN:
            count = self.loosen_bounds(first, min(first + RUN, stop), unsure)
            for i in range(count):
                fetch_bytes(&self.rows, unsure[min(i + 1, count - 1)], WHOLE_ROW_BYTES)
                label = -1 if self.upper[unsure[i]] == INF else self.try_rivals(unsure[i], worker)
                if label >= 0:
                    moves = self.relabel(unsure[i], label, moves)
                    continue
                batch[waiting], waiting = unsure[i], (waiting + 1) % BATCH
                if waiting == 0:
                    moves = self.compare_with_all(batch, BATCH, moves, worker)
                    self.team.check(worker)
            self.team.check(worker)
        if waiting:
            moves = self.compare_with_all(batch, waiting, moves, worker)
        self.count_moves(start, stop, moves)
        return 0

    cdef index loosen_bounds(self, index start, index stop, int* unsure) noexcept nogil:
        """Widen bounds by the centres' drifts, and list the points whose bounds cross."""
        cdef index count = 0, point
        for point in range(start, stop):
            self.upper[point] += self.drifts[self.labels[point]]
            unsure[count] = point
            count += self.upper[point] == INF or kernels().loosen(
                self.lower + point * self.stride, self.steps, self.stride, self.upper[point]
            )
        return count

    cdef int try_rivals(self, index point, int worker) noexcept nogil:
        """The point's nearest centre, or -1 if it should be compared with them all.

        That is quicker if there are many rivals. It also decides a near tie by the kernel of
        `predict`, so that the two agree.
        """
        cdef Workspace own = self.workspaces[worker]
        cdef float* lower = self.lower + point * self.stride
        cdef int label = self.labels[point]
        cdef double best, second = INF
        cdef index count, i
        if self.rows.is_bytes:
            kernels().convert(UINT8, row_at(&self.rows, point), 1, self.rows.width, NULL, -INF, INF,
                              own.row)
        else:
            memcpy(own.row, row_at(&self.rows, point), self.rows.stride)
        self.measure_listed(own.row, &label, 1, &best, worker)
        count = kernels().list_rivals(lower, self.stride, best * self.margin + FLT_MIN, own.rivals)
        if count * PAIR_PENALTY > self.count:
            return -1
        self.measure_listed(own.row, own.rivals, count, own.distances, worker)
        lower[label] = self.bound(best)
        for i in range(count):
            lower[own.rivals[i]] = self.bound(own.distances[i])
            second = min(second, max(best, own.distances[i]))
            if own.distances[i] < best:
                label, best = own.rivals[i], own.distances[i]
        lower[label], self.upper[point] = INF, best * self.margin
        return label if second > self.upper[point] else -1

    cdef inline float bound(self, double distance) noexcept nogil:
        return <float>min(distance * self.deflation, 1e19)

    cdef void measure_listed(self, const double* row, const int* centres, index count,
                             double* distances, int worker) noexcept nogil:
        kernels().measure_listed(self.rows.is_float32, row, self.aligned, self.lines, centres,
                                 count, distances)
        self.team.count_distances(count, worker)
        for i in range(count):
            distances[i] = sqrt(distances[i])

    cdef Move* compare_with_all(self, const int* points, index count, Move* moves,
                                int worker) noexcept nogil:
        cdef NearestTwo nearest
        cdef float* lower
        cdef index r, c
        self.packed.find_nearest_two(&self.rows, points, count, self.packed.all_groups, &nearest,
                                     worker)
        self.team.count_distances(count * self.count, worker)
        for r in range(count):
            lower = self.lower + points[r] * self.stride
            kernels().set_bounds(self.packed.squares(worker) + r * self.packed.stride, self.count,
                                 self.deflation, lower)
            for c in range(self.count, self.stride):
                lower[c] = INF
            lower[<int>nearest.ids[r]], self.upper[points[r]] = INF, nearest.best[r] * self.margin
            moves = self.relabel(points[r], <int>nearest.ids[r], moves)
        return moves

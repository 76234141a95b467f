"""The means of labelled points."""

from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport fabs, sqrt
from libc.string cimport memset

from fastclust._core.arrays.float_rows cimport points_of
from fastclust._core.kernels.dispatch cimport kernels
from fastclust._core.runtime.parallel cimport Task, grain_for
from fastclust._core.runtime.simd cimport round_up
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    CANCELLATION = 1000  # Sums that have shrunk by this factor have lost digits, and are redone.
    TOTAL_ALIGNMENT = 128  # Aligned to this many bytes, two clusters' sums share no cache line.
    PARALLEL_VALUES = 8 * CHUNK  # Adding up no more values than this is not worth a second thread.
    CHECK_EVERY = 16  # Filtering the moves of this many chunks takes well under a millisecond.

cdef double COLUMN_COST = 1  # The nanoseconds to read one column of one row.


cdef class Means:
    """Keeps each cluster's residual: the weighted sum of its points' differences from its centre.

    The differences are small wherever the data lie, and a point that changes cluster costs two
    updates. `labels` and the float64 `centres` are the caller's arrays, and are changed in place.
    """

    def __init__(self, Team team, points, weights, labels, centres):
        self.team, self.arena, self.points, self.rows = team, Arena(), points, points_of(points)
        require_shape(weights, (self.rows.count,))
        require_shape(labels, (self.rows.count,))
        require_shape(centres, (len(centres), self.rows.width))
        self.weights, self.labels, self.centres = weights, labels, centres
        self.count, self.chunk = len(centres), chunk_for(&self.rows)
        self.chunks = (self.rows.count + self.chunk - 1) // self.chunk
        self.row_grain = grain_for(self.rows.width * COLUMN_COST + 1, 1, self.chunk)
        self.shifts = np.zeros(centres.shape)
        cdef index stride = round_up(sizeof(Total) + self.rows.width * sizeof(double),
                                     TOTAL_ALIGNMENT)
        self.scatter = Scatter(
            self.rows.width, self.rows.is_float32, self.rows.is_bytes, self.rows.data, NULL,
            &self.centres[0, 0], &self.shifts[0, 0],
            <char*>self.arena.doubles_of(self.count * stride // sizeof(double), 0), stride,
        )
        if weights is not None:
            self.scatter.weights = &self.weights[0]
        for cluster in range(self.count):
            self.total(cluster).residual = <double*>(self.total(cluster) + 1)
        self.moves = <Move*>self.arena.take(self.rows.count * sizeof(Move))
        self.move_counts = self.arena.indices_of(self.chunks, 0)

    def offsets(self):
        """Add up all the points, and return each cluster's mean minus its centre."""
        cdef double[:, ::1] offsets = np.empty((self.count, self.rows.width))
        cdef index cluster, k
        with nogil:
            self.recompute_sums()
            for cluster in range(self.count):
                for k in range(self.rows.width):
                    offsets[cluster, k] = self.total(cluster).residual[k] / self.total(cluster).mass
        return offsets.base

    def squares(self, offsets=None):
        """The squared distance from each point to its centre, shifted by that centre's offset."""
        if offsets is not None:
            require_shape(offsets, (self.count, self.rows.width))
            self.shifts = offsets
            self.scatter.shifts = &self.shifts[0, 0]
        with nogil:
            self.measure()
        return self.measured.base

    cdef void clear(self, index cluster) noexcept nogil:
        cdef Total* total = self.total(cluster)
        total.mass, total.peak_residual, total.count = 0, 0, 0
        memset(total.residual, 0, self.rows.width * sizeof(double))

    cdef int recompute_sums(self) except -1 nogil:
        cdef index point, cluster
        for cluster in range(self.count):
            self.clear(cluster)
        for point in range(self.rows.count):
            self.moves[point] = Move(point, -1, self.labels[point])
        for point from 0 <= point < self.rows.count by self.chunk:
            self.move_counts[point // self.chunk] = min(self.rows.count - point, self.chunk)
        return self.apply_moves()

    cdef int apply_moves(self) except -1 nogil:
        """Update the sums. One worker adds up each cluster in order, so threads change no sum."""
        cdef index moves = 0, chunk
        for chunk in range(self.chunks):
            moves += self.move_counts[chunk]
        cdef index workers = self.team.size if moves * self.rows.width > PARALLEL_VALUES else 1
        return self.team.each(<Task>Means.apply_moves_to, self, self.count,
                              (self.count + workers - 1) // workers)

    cdef int apply_moves_to(self, index first, index last, int worker) except -1 nogil:
        cdef Visit[CHUNK + 1] joining, leaving
        cdef const Move* moves
        cdef Move move
        cdef index chunk, joiners, leavers
        cdef size_t span = last - first
        for chunk in range(self.chunks):
            joiners = leavers = 0
            moves = self.moves + chunk * self.chunk
            for move in moves[:self.move_counts[chunk]]:
                # There is no branch to mispredict.
                joining[joiners] = Visit(move.point, move.target)
                leaving[leavers] = Visit(move.point, move.source)
                joiners += <size_t>(move.target - first) < span
                leavers += <size_t>(move.source - first) < span
            self.add_rows(leaving, leavers, -1, worker)
            self.add_rows(joining, joiners, 1, worker)
            if chunk % CHECK_EVERY == CHECK_EVERY - 1:
                self.team.check(worker)
        return 0

    cdef int add_rows(self, const Visit* visits, index count, int sign, int worker) except -1 nogil:
        """Add rows to their clusters' sums in order, or subtract them if `sign` is -1."""
        cdef index first, grain = self.row_grain
        for first from 0 <= first < count by grain:
            kernels().add(&self.scatter, visits + first, min(count - first, grain), sign)
            if grain < self.chunk:  # The rows are too wide to wait for the caller's check.
                self.team.check(worker)
        return 0

    cdef double stretch(self, index cluster) noexcept nogil:
        """The factor that gives a cluster's mean the length `radius`, or 0 if its points cancel."""
        cdef Total* total = self.total(cluster)
        cdef double square = 0
        cdef index k
        for k in range(self.rows.width):
            square += (self.centres[cluster, k] + total.residual[k] / total.mass) ** 2
        # The points were rounded, and so was each addition. A shorter mean has no known direction.
        cdef double noise = ((FLT_EPSILON if self.rows.is_float32 else DBL_EPSILON)
                             + total.count * DBL_EPSILON)
        return self.radius / sqrt(square) if sqrt(square) > noise * self.radius else 0

    cdef bint recentre(self, index cluster) noexcept nogil:
        """Move a centre to its mean, in the points' precision. True if its sums must be redone.

        The part of the move that is lost to rounding stays in the residual. But sums that were once
        far larger than they are now, as when an outlier has passed through, have lost digits.
        With a `radius`, the mean is scaled to that length, and a mean of zero moves no centre.
        """
        cdef Total* total = self.total(cluster)
        cdef double new, step, size = 0
        cdef index k
        if not (total.count and total.changed):
            return False
        cdef double factor = self.stretch(cluster) if self.radius and total.mass > 0 else 1
        for k in range(self.rows.width if total.mass > 0 else 0):
            new = self.centres[cluster, k]
            if factor:
                new = (new + total.residual[k] / total.mass) * factor
            new = <float>new if self.rows.is_float32 else new
            step, self.centres[cluster, k] = new - self.centres[cluster, k], new
            total.residual[k] -= total.mass * step
            total.peak_residual = max(total.peak_residual, total.mass * fabs(step))
            size = max(size, fabs(new))
        return total.mass <= 0 or total.peak_residual > CANCELLATION * total.mass * size

    cdef int measure(self) except -1 nogil:
        """Fill `measured` with each point's squared distance to its centre."""
        with gil:
            self.measured = np.empty(self.rows.count)
        return self.team.each(<Task>Means.measure_some, self, self.rows.count, self.row_grain)

    cdef int measure_some(self, index start, index stop, int worker) except -1 nogil:
        kernels().gaps(&self.scatter, &self.labels[0], start, stop, &self.measured[0])
        return 0

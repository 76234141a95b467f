"""Lloyd's iterations. A subclass finds the nearest centres, by bounds that suit the data."""

from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport sqrt

from fastclust._core.arrays.float_rows cimport row_at, rows_of, value_at
from fastclust._core.kernels.dispatch cimport Total
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport LINE, round_up
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    MAX_RESUMS = 20  # Recomputing the sums wins back 15 digits, and squares span at most 300.
    TASK_VALUES = 2048  # A task moves enough centres to write this many values.


cdef class Lloyd(Means):
    """Alternates between labelling the points and moving the centres to their means.

    `labels` must start as numbers of centres. Every subclass widens its bounds by the rounding
    error, so its labels are exactly those that comparing each point with all centres would give.
    """

    def __init__(self, Team team, points, weights, labels, centres, double radius, order=None):
        """For spherical k-means, `radius` is the length of every point and centre. Else it is 0."""
        super().__init__(team, points, weights, labels, centres)
        require_shape(order, (self.count,))
        self.radius, self.first = radius, True
        self.order = np.arange(self.count) if order is None else order
        self.rounded = centres.astype(np.float32 if self.rows.is_float32 else np.float64)
        self.table, self.packed = rows_of(self.rounded), Centres(team, self.count, points)
        self.drifts = self.arena.doubles_of(self.count, 0)
        self.margin = 1 + (self.rows.width + 8) * (FLT_EPSILON if self.rows.is_float32
                                                   else DBL_EPSILON)
        # Tasks take whole panels, so that they write to different cache lines.
        self.centre_grain = round_up(TASK_VALUES // self.rows.width + 1, 2 * LINE)
        with nogil:
            team.each(<Task>Lloyd.publish, self, self.count, self.centre_grain)

    def run(self, index max_iter, double tolerance):
        """Run `iterate` on these points, and return the number of iterations."""
        self.needs_variance = tolerance > 0
        self.team.begin("k-means", max_iter)
        return iterate(self, max_iter, tolerance)

    cdef int find_labels(self) except -1 nogil:
        """Call `relabel` for every point whose label may change, and `count_moves` for all."""
        raise NotImplementedError

    cdef void forget(self, index point) noexcept nogil:
        """Drop what is known about a point, since it has been moved to an empty cluster."""

    cdef int assign(self) except -1 nogil:
        """Label every point, and tell whether the centres must move."""
        cdef index chunk
        self.find_labels()
        for chunk in range(self.chunks):
            if self.move_counts[chunk]:
                return True
        return self.first

    cdef double update(self) except -1 nogil:
        """Move the centres to their means, and return the sum of their squared moves."""
        cdef double total = 0
        cdef index cluster
        if self.first:
            self.recompute_sums()
            self.mean_variance = self.variance() if self.needs_variance else 0
            self.first = False
        else:
            self.apply_moves()
        self.fill_empty_clusters()
        self.move_centres()
        self.team.advance(1, 0)
        for cluster in range(self.count):
            total += (self.drifts[cluster] / self.margin) ** 2
        return total

    cdef double variance(self) except -1 nogil:
        """The mean variance of the columns, from the squares to the centres, and their sums."""
        cdef double total = 0, mass = 0, mean, gap
        cdef Total* own
        cdef index point, cluster, k
        self.measure()
        for point in range(self.rows.count):
            total += self.weight(point) * self.measured[point]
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
            self.labels[farthest] = cluster
            self.forget(farthest)
            self.team.check(0)
        return self.recompute_sums() if measured else 0

    cdef int move_centres(self) except -1 nogil:
        for _ in range(MAX_RESUMS):
            self.inexact.store(False)
            self.team.each(<Task>Lloyd.recentre_some, self, self.count, self.centre_grain)
            if not self.inexact.load():
                break
            self.recompute_sums()
        return self.team.each(<Task>Lloyd.publish, self, self.count, self.centre_grain)

    cdef int recentre_some(self, index start, index stop, int worker) except -1 nogil:
        cdef index lane
        for lane in range(start, stop):
            if self.recentre(self.order[lane]):
                self.inexact.store(True)
        return 0

    cdef int publish(self, index start, index stop, int worker) except -1 nogil:
        """Copy the centres of some lanes to `table` and `packed`, and set their `drifts`."""
        cdef Rows table = self.table
        cdef index lane, cluster, k
        cdef const double* centre
        cdef double square
        for lane in range(start, stop):
            cluster, square = self.order[lane], 0
            if self.first or self.total(cluster).changed:
                centre = &self.centres[cluster, 0]
                for k in range(table.width):
                    square += (centre[k] - value_at(&table, cluster, k)) ** 2
                    if table.is_float32:
                        (<float*>row_at(&table, cluster))[k] = <float>centre[k]
                    else:
                        (<double*>row_at(&table, cluster))[k] = centre[k]
                self.packed.put(lane, cluster, &table, cluster)
            self.drifts[cluster], self.total(cluster).changed = sqrt(square) * self.margin, False
        return 0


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

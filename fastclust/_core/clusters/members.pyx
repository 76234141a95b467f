"""Clusters whose distances are computed from all pairs of their members."""

from libc.float cimport DBL_MIN
from libc.string cimport memset

from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport PAD, SIDE, kernels
from fastclust._core.kernels.lance_williams cimport COMPLETE, SPREAD, WARD, aggregated
from fastclust._core.runtime.parallel cimport Team
from fastclust._core.runtime.simd cimport round_up

cdef enum:
    TILE_ROWS = 64  # A tile of this height is still in cache when it is reduced.


cdef class Members(Clusters):
    """The maximum or the mean distance over the members of two clusters, from any source.

    Under Ward's rule the source yields squared distances, and each trait is minus a variance. The
    mean squared distance between two clusters, less both variances, is the squared distance between
    their centroids.
    """

    def __init__(self, Team team, Source source, str rule, weights):
        super().__init__(team, source, rule, weights)
        self.following = self.arena.ascending(self.count)
        self.populations = self.arena.indices_of(self.count, 1)
        self.shares = self.arena.doubles_of(self.count, 1)
        if self.rule == WARD:
            self.form, self.traits = SPREAD, self.arena.doubles_of(self.count, 0)
        self.workspaces = <Workspace**>self.arena.take(team.size * sizeof(Workspace*))
        for worker in range(team.size):
            self.workspaces[worker] = <Workspace*>self.arena.take(sizeof(Workspace))
            self.workspaces[worker][0] = Workspace(
                source.reserve(self.arena, TILE_ROWS), source.reserve(self.arena, SIDE),
                self.arena.doubles_of(TILE_ROWS * SIDE, 0), 0,
            )

    cdef index population(self, index a) noexcept nogil:
        return self.populations[a]

    cdef void list_members(self, index a, index* ids, double* shares) noexcept nogil:
        self.walk(a, self.populations[a], ids, shares)

    cdef void walk(self, index start, index count, index* ids, double* shares) noexcept nogil:
        """Write `count` members of a cluster and their shares, following the links from `start`."""
        for i in range(count):
            ids[i], shares[i] = start, self.shares[start]
            start = self.following[start]

    cdef double between(self, index a, index b, double limit, int worker) except -1 nogil:
        cdef Workspace* workspace = self.workspaces[worker]
        cdef index[TILE_ROWS] row_ids
        cdef index[SIDE] column_ids
        cdef double[TILE_ROWS] row_shares
        cdef double[SIDE] column_shares, totals
        cdef index top, left, c
        cdef bint largest = self.rule == COMPLETE
        cdef double result = 0
        if self.populations[a] > self.populations[b]:
            a, b = b, a
        workspace.effort += self.populations[a] * self.populations[b]
        workspace.rows.ids, workspace.columns.ids = row_ids, column_ids
        for left from 0 <= left < self.populations[b] by SIDE:
            workspace.columns.count = min(self.populations[b] - left, SIDE)
            memset(totals, 0, round_up(workspace.columns.count, PAD) * sizeof(double))
            self.walk(b if left == 0 else self.following[column_ids[SIDE - 1]],
                      workspace.columns.count, column_ids, column_shares)
            for top from 0 <= top < self.populations[a] by TILE_ROWS:
                workspace.rows.count = min(self.populations[a] - top, TILE_ROWS)
                self.walk(a if top == 0 else self.following[row_ids[TILE_ROWS - 1]],
                          workspace.rows.count, row_ids, row_shares)
                self.source.pack_and_tile(&workspace.rows, &workspace.columns, workspace.tile,
                                          self.team, worker)
                kernels().fold(largest, totals, workspace.tile, SIDE, row_shares,
                               workspace.rows.count, workspace.columns.count)
                if top or left:
                    self.team.check(worker)
            for c in range(workspace.columns.count):
                result = aggregated(largest, result, totals[c], column_shares[c])
        return self.adjusted(a, b, result)

    cdef void record(self, index a, index b, double height) noexcept nogil:
        self.singles = False
        Clusters.record(self, a, b, height)

    cdef void combine(self, index a, index b, index step) noexcept nogil:
        cdef double share = self.share(a, b), rest = self.share(b, a)
        if self.rule != COMPLETE:
            rescale(self, a, share)
            rescale(self, b, rest)
        if self.rule == WARD:  # The height is twice the rise in the sum of squares.
            self.traits[b] = (share * self.traits[a] + rest * self.traits[b]
                              - self.merge_heights[step] / 2 / (self.weights[a] + self.weights[b]))
        self.following[a], self.following[b] = self.following[b], self.following[a]
        self.populations[b] += self.populations[a]
        Clusters.combine(self, a, b, step)

    cdef double effort(self) noexcept nogil:
        cdef double total = 0
        for worker in range(self.team.size):
            total += self.workspaces[worker].effort
        return total


cdef inline void rescale(Members self, index member, double factor) noexcept nogil:
    """Scale a cluster's shares. None may reach zero, since zero times infinity would be NaN."""
    for _ in range(self.populations[member]):
        self.shares[member] = max(self.shares[member] * factor, DBL_MIN)
        member = self.following[member]

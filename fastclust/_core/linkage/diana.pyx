"""Top-down clustering by splinter groups, in linear memory.

How a cluster splits depends on its members alone, so clusters are split in any order and the
splits are sorted afterwards. Every tie goes to the lowest-numbered item.
"""

cimport cython
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.kernels.dispatch cimport PAD, SIDE, Block, kernels
from fastclust._core.runtime.simd cimport INF, index
from fastclust._core.distance.source cimport Packing, Source
from fastclust._core.runtime.parallel cimport Task, Team

import numpy as np

cdef enum:
    ROW_GRAIN = 8 * SIDE  # distances from one item, in a task
    PROBE_COST = 16  # one item's row costs about this many rows of a survey
    CANCELLATION = 16  # sums that have fallen by this factor are computed afresh

cdef struct Member:
    index id
    double total  # of its distances to its cluster
    double reach  # no less than the greatest of them

cdef struct Cluster:
    index start, count  # in `members`
    double ceiling  # the parent's diameter
    double surveyed  # the greatest total when totals were last computed; INF if they are not known


@cython.internal
cdef class Divider:
    cdef Team team
    cdef Source source
    cdef Arena arena
    cdef Packing packing
    cdef Block one_row
    cdef vector[Cluster] pending
    cdef Member* members
    cdef Member* spare
    cdef double* tiles
    cdef double* ones

    # By place in the cluster that is being split
    cdef index count
    cdef Member* current
    cdef index* ids
    cdef double* row
    cdef double* to_splinter  # sums of distances; INF for those who have joined it

    def __init__(self, Team team, Source source):
        cdef index count = source.count
        self.team, self.source, self.arena = team, source, Arena()
        self.packing, self.one_row = Packing(source, count), source.reserve(self.arena, 1)
        self.members = <Member*>self.arena.take(count * sizeof(Member))
        self.spare = <Member*>self.arena.take(count * sizeof(Member))
        self.tiles = self.arena.doubles_of(team.size * PAD * SIDE, 0)
        self.ones, self.ids = self.arena.doubles_of(PAD, 1), self.arena.indices(count)
        self.row, self.to_splinter = self.arena.doubles(count + PAD), self.arena.doubles(count)
        for i in range(count):
            self.members[i] = Member(i, 0, INF)
        self.pending.push_back(Cluster(0, count, INF, INF))

    cdef int divide(self, index[:, ::1] ends, double[::1] heights) except -1 nogil:
        """Record the splits from the back, so that each comes before its parent."""
        cdef index free = heights.shape[0], kept, i
        cdef Cluster cluster
        cdef double diameter
        while not self.pending.empty():
            cluster = self.pending.back()
            self.pending.pop_back()
            diameter = min(self.measure(&cluster), cluster.ceiling)
            if diameter == 0:  # all of its splits are alike
                for i in range(1, self.count):
                    free -= 1
                    ends[free, 0], ends[free, 1] = self.ids[i - 1], self.ids[i]
                    heights[free] = 0
                self.team.advance(self.count * (self.count - 1) // 2, 0)
                continue
            self.gather_splinter()
            kept = self.separate()
            free -= 1
            ends[free, 0], ends[free, 1] = self.current[0].id, self.current[kept].id
            heights[free] = diameter
            if kept > 1:
                self.pending.push_back(Cluster(cluster.start, kept, diameter, cluster.surveyed))
            if self.count - kept > 1:
                self.pending.push_back(
                    Cluster(cluster.start + kept, self.count - kept, diameter, INF)
                )
            self.team.advance(kept * (self.count - kept), 0)
        return 0

    cdef double measure(self, Cluster* cluster) except -1 nogil:
        """Make a cluster the current one, with its totals right, and return its diameter.

        One that lost only a few members inherits its totals. Without that, shedding outliers
        one by one would take cubic time.
        """
        self.current, self.count = self.members + cluster.start, cluster.count
        for i in range(self.count):
            self.ids[i] = self.current[i].id
        self.packing.fill(self.team, self.ids, self.count)
        if cluster.surveyed < CANCELLATION * self.current[self.most_remote()].total:
            if self.tighten():
                return self.current[self.furthest_reaching()].reach
        self.team.each(<Task>Divider.survey, self, self.count, SIDE)
        cluster.surveyed = self.current[self.most_remote()].total
        return self.current[self.furthest_reaching()].reach

    cdef int survey(self, index start, index stop, int worker) except -1 nogil:
        """Compute the totals and reaches of some members."""
        cdef Block columns = self.packing.cut(start, SIDE), rows
        cdef double* tile = self.tiles + worker * PAD * SIDE
        cdef double[SIDE] totals, reaches
        cdef index top, i
        memset(totals, 0, sizeof(totals))
        memset(reaches, 0, sizeof(reaches))
        for top from 0 <= top < self.count by PAD:
            rows = self.packing.cut(top, PAD)
            self.source.tile(&rows, &columns, tile, SIDE, self.team, worker)
            kernels().fold(False, totals, tile, SIDE, self.ones, rows.count, columns.count)
            kernels().fold(True, reaches, tile, SIDE, self.ones, rows.count, columns.count)
            self.team.check(worker)
        for i in range(start, stop):
            self.current[i].total, self.current[i].reach = totals[i - start], reaches[i - start]
        return 0

    cdef bint tighten(self) except -1 nogil:
        """Make the greatest reach exact, unless that takes too many rows."""
        cdef double proven = 0, reach
        cdef index at, _probe, i
        for _probe in range(self.count // PROBE_COST):
            at = self.furthest_reaching()
            if self.current[at].reach <= proven:
                return True
            self.read_row(at)
            reach = 0
            for i in range(self.count):
                reach = max(reach, self.row[i])
            self.current[at].reach, proven = reach, max(proven, reach)
        return False

    cdef index most_remote(self) noexcept nogil:
        cdef index best = 0, i
        for i in range(self.count):
            if self.current[i].total > self.current[best].total:
                best = i
        return best

    cdef index furthest_reaching(self) noexcept nogil:
        cdef index best = 0, i
        for i in range(self.count):
            if self.current[i].reach > self.current[best].reach:
                best = i
        return best

    cdef int read_row(self, index at) except -1 nogil:
        self.one_row.ids, self.one_row.count = self.ids + at, 1
        self.source.pack(&self.one_row)
        return self.team.each(<Task>Divider.read_part, self, self.count, ROW_GRAIN)

    cdef int read_part(self, index start, index stop, int worker) except -1 nogil:
        cdef Block columns
        for start from start <= start < stop by SIDE:
            columns = self.packing.cut(start, SIDE)
            self.source.tile(&self.one_row, &columns, self.row + start, SIDE, self.team, worker)
        return 0

    cdef int gather_splinter(self) except -1 nogil:
        """From the most remote member on, take whoever most prefers the splinter to the rest."""
        cdef index mover = self.most_remote(), moved = 0, i
        cdef double* near = self.to_splinter
        cdef double best, gain, inside, others
        memset(near, 0, self.count * sizeof(double))
        while mover >= 0:
            self.read_row(mover)
            near[mover] = INF
            moved += 1
            inside, others = moved, self.count - moved - 1
            mover, best = -1, 0
            for i in range(self.count):
                near[i] += self.row[i]
                # The gap between two means, times both of their counts: exact for integers.
                gain = (self.current[i].total - near[i]) * inside - near[i] * others
                if gain > best and others > 0:
                    mover, best = i, gain
        return 0

    cdef index separate(self) noexcept nogil:
        """Put the splinter group last, keeping each part in order. Returns where it starts."""
        cdef index kept = 0, i
        for i in range(self.count):
            if self.to_splinter[i] == INF:
                self.spare[i - kept] = self.current[i]
            else:
                self.current[i].total -= self.to_splinter[i]
                self.current[kept] = self.current[i]
                kept += 1
        memcpy(self.current + kept, self.spare, (self.count - kept) * sizeof(Member))
        return kept


def divide(Team team, Source source):
    """The splits of at least two items: one item from each side, and the diameter."""
    cdef Divider divider = Divider(team, source)
    cdef index[:, ::1] ends = np.empty((source.count - 1, 2), np.intp)
    cdef double[::1] heights = np.empty(source.count - 1)
    team.begin("splitting", source.count * (source.count - 1) / 2)
    with nogil:
        divider.divide(ends, heights)
    return ends.base, heights.base

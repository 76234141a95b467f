"""Divisive analysis (DIANA): top-down clustering by splinter groups, in linear memory.

How a cluster splits depends on its members alone, so clusters are split in any order and the splits
are sorted afterwards. Every tie goes to the lowest-numbered item.
"""

cimport cython
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from fastclust._core.distance.source cimport Packing, Source
from fastclust._core.kernels.dispatch cimport PAD, SIDE, Block, kernels
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, index

import numpy as np

cdef enum:
    ROW_GRAIN = 8 * SIDE  # A task computes this many of one item's distances.
    # A row of distances costs about this many times more alone than in a tile.
    SINGLE_ROW_COST = 16
    # Totals that have shrunk by this factor have lost digits, and are recomputed.
    CANCELLATION = 16

cdef struct Member:
    index id
    double total  # The sum of its distances to the members of its cluster.
    double eccentricity  # An upper bound on the greatest of those distances.

cdef struct Cluster:
    index start, count  # Its range in `members`.
    double parent_diameter
    # The greatest total when they were last computed, or INF if they are unknown.
    double fresh_total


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

    # The cluster that is being split. The arrays have an entry for each of its members.
    cdef index count
    cdef Member* current
    cdef index* ids
    cdef double* row
    cdef double* to_splinter  # The sum of distances to the splinter group, or INF once in it.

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
        """Record the splits from the last row to the first, so that each precedes its parent."""
        cdef index free = heights.shape[0], kept, i
        cdef Cluster cluster
        cdef double diameter
        while not self.pending.empty():
            cluster = self.pending.back()
            self.pending.pop_back()
            diameter = min(self.load_cluster(&cluster), cluster.parent_diameter)
            if diameter == 0:  # Every way to split this cluster is equally good.
                for i in range(1, self.count):
                    free -= 1
                    ends[free, 0], ends[free, 1] = self.ids[i - 1], self.ids[i]
                    heights[free] = 0
                self.team.advance(self.count * (self.count - 1) // 2, 0)
                continue
            self.grow_splinter()
            kept = self.partition()
            free -= 1
            ends[free, 0], ends[free, 1] = self.current[0].id, self.current[kept].id
            heights[free] = diameter
            if kept > 1:
                self.pending.push_back(Cluster(cluster.start, kept, diameter, cluster.fresh_total))
            if self.count - kept > 1:
                self.pending.push_back(
                    Cluster(cluster.start + kept, self.count - kept, diameter, INF)
                )
            self.team.advance(kept * (self.count - kept), 0)
        return 0

    cdef double load_cluster(self, Cluster* cluster) except -1 nogil:
        """Make a cluster the current one, bring its totals up to date, and return its diameter.

        A cluster that lost only a few members inherits its parent's totals. Without that, splitting
        off outliers one by one would take cubic time.
        """
        self.current, self.count = self.members + cluster.start, cluster.count
        for i in range(self.count):
            self.ids[i] = self.current[i].id
        self.packing.fill(self.team, self.ids, self.count)
        if cluster.fresh_total < CANCELLATION * self.current[self.most_remote()].total:
            if self.refine_diameter():
                return self.current[self.most_eccentric()].eccentricity
        self.team.each(<Task>Divider.compute_totals, self, self.count, SIDE)
        cluster.fresh_total = self.current[self.most_remote()].total
        return self.current[self.most_eccentric()].eccentricity

    cdef int compute_totals(self, index start, index stop, int worker) except -1 nogil:
        """Compute the exact totals and eccentricities of members `start` to `stop`."""
        cdef Block columns = self.packing.cut(start, SIDE), rows
        cdef double* tile = self.tiles + worker * PAD * SIDE
        cdef double[SIDE] totals, maxima
        cdef index top, i
        memset(totals, 0, sizeof(totals))
        memset(maxima, 0, sizeof(maxima))
        for top from 0 <= top < self.count by PAD:
            rows = self.packing.cut(top, PAD)
            self.source.tile(&rows, &columns, tile, SIDE, self.team, worker)
            kernels().fold(False, totals, tile, SIDE, self.ones, rows.count, columns.count)
            kernels().fold(True, maxima, tile, SIDE, self.ones, rows.count, columns.count)
            self.team.check(worker)
        for i in range(start, stop):
            self.current[i].total = totals[i - start]
            self.current[i].eccentricity = maxima[i - start]
        return 0

    cdef bint refine_diameter(self) except -1 nogil:
        """Make the greatest eccentricity exact. Returns False if that takes too many rows."""
        cdef double proven = 0, eccentricity
        cdef index at, _probe, i
        for _probe in range(self.count // SINGLE_ROW_COST):
            at = self.most_eccentric()
            if self.current[at].eccentricity <= proven:
                return True
            self.read_row(at)
            eccentricity = 0
            for i in range(self.count):
                eccentricity = max(eccentricity, self.row[i])
            self.current[at].eccentricity, proven = eccentricity, max(proven, eccentricity)
        return False

    cdef index most_remote(self) noexcept nogil:
        cdef index best = 0, i
        for i in range(self.count):
            if self.current[i].total > self.current[best].total:
                best = i
        return best

    cdef index most_eccentric(self) noexcept nogil:
        cdef index best = 0, i
        for i in range(self.count):
            if self.current[i].eccentricity > self.current[best].eccentricity:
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

    cdef int grow_splinter(self) except -1 nogil:
        """Start the splinter group with the most remote member, and add members one at a time.

        The next is the one whose mean distance to the rest most exceeds that to the group.
        """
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
                # The difference of the means, times both counts so that integers stay exact.
                gain = (self.current[i].total - near[i]) * inside - near[i] * others
                if gain > best and others > 0:
                    mover, best = i, gain
        return 0

    cdef index partition(self) noexcept nogil:
        """Move the splinter group to the end, keeping each part in order, and return its start."""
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
    """Split two or more items. Returns an item from each side of each split, and its height.

    The height of a split is the diameter of the cluster that it divides.
    """
    cdef Divider divider = Divider(team, source)
    cdef index[:, ::1] ends = np.empty((source.count - 1, 2), np.intp)
    cdef double[::1] heights = np.empty(source.count - 1)
    team.begin("splitting", source.count * (source.count - 1) / 2)
    with nogil:
        divider.divide(ends, heights)
    return ends.base, heights.base

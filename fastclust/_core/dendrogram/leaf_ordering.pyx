"""Optimal leaf ordering, which minimises the sum of the distances between adjacent leaves.

This is the dynamic programme of Bar-Joseph, Gifford and Jaakkola (2001). Leaves are numbered from
left to right in the tree as given, so that each node is a span of them. The cost of two leaves is
the length of the best path from one to the other through all the leaves of their lowest common
ancestor.
"""

cimport cython
from libc.string cimport memcpy

from fastclust._core.dendrogram.tree cimport Tree, flag
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport PAD, SIDE, Block
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, LINE, index, round_up

import numpy as np

cdef enum:
    # A task updates about this many entries of the table: enough to be worth a thread.
    TASK_SIZE = 8192

cdef struct Span:
    index start, stop

cdef struct Step:  # Two adjacent leaves on a path, or the two ends of a path.
    index origin, target


cdef inline index length(Span span) noexcept nogil:
    return span.stop - span.start


@cython.internal
cdef class Orderer:
    cdef Team team
    cdef Tree tree
    cdef Source source
    cdef Arena arena
    cdef const index[::1] starts, leaves
    cdef index count, stride
    cdef double* table  # It starts as distances, which `join` replaces by costs.
    cdef Block* blocks  # Each worker has two.
    cdef double* tiles
    cdef double* scratch

    # The arguments of the `extend_across` in progress.
    cdef Span rows, columns
    cdef Span[2] halves
    cdef double* entering  # entering[a] + leaving[b] is a lower bound on the cost from a to b.
    cdef double* leaving

    def __init__(self, Team team, Tree tree, Source source):
        self.team, self.tree, self.source, self.arena = team, tree, source, Arena()
        tree.require_leaves(source.count)
        self.starts, self.leaves, self.count = tree.starts(), tree.leaves(), tree.count
        # An odd number of cache lines, so that a column uses every cache set.
        self.stride = round_up(self.count, 2 * LINE) + LINE
        self.table = self.arena.doubles(self.count * self.stride)
        self.blocks = <Block*>self.arena.take(2 * team.size * sizeof(Block))
        for k in range(2 * team.size):
            self.blocks[k] = source.reserve(self.arena, min(self.count, SIDE))
        self.tiles = self.arena.doubles(team.size * SIDE * SIDE)
        self.scratch = self.arena.doubles(team.size * self.stride)
        self.entering, self.leaving = self.arena.doubles(self.count), self.arena.doubles(self.count)

    cdef Span span(self, index node) noexcept nogil:
        return Span(self.starts[node], self.starts[node] + self.tree.populations[node])

    cdef Span far_side(self, index node, index leaf) noexcept nogil:
        """The leaves at which a path through a node can end, if it starts at `leaf`."""
        if node < self.count:
            return self.span(node)
        cdef const index* pair = &self.tree.pairs[node - self.count, 0]
        return self.span(pair[leaf < self.starts[pair[1]]])

    cdef const double* distances(self, Span rows, Span columns, int worker) except NULL nogil:
        """The distances between the first SIDE leaves of each span, as a tile of stride SIDE."""
        cdef Block* blocks = self.blocks + 2 * worker
        cdef double* tile = self.tiles + worker * SIDE * SIDE
        blocks[0].ids, blocks[0].count = &self.leaves[rows.start], min(length(rows), SIDE)
        blocks[1].ids, blocks[1].count = &self.leaves[columns.start], min(length(columns), SIDE)
        self.source.pack_and_tile(blocks, blocks + 1, tile, self.team, worker)
        return tile

    cdef int fill_rows(self, index start, index stop, int worker) except -1 nogil:
        """Fill some rows of the table with the distances below the diagonal."""
        cdef const double* tile
        cdef index left, i
        for left from 0 <= left < stop by SIDE:
            tile = self.distances(Span(start, stop), Span(left, stop), worker)
            for i in range(start, stop):
                memcpy(self.table + i * self.stride + left, tile + (i - start) * SIDE,
                       min(stop - left, SIDE) * sizeof(double))
            self.team.advance((stop - start) * min(stop - left, SIDE), worker)
        for i in range(start, stop):
            self.table[i * self.stride + i] = 0
        return 0

    cdef int join(self, index left, index right) except -1 nogil:
        """Turn the distances between two siblings into costs, on both sides of the diagonal."""
        self.extend_across(self.span(right), left)
        self.extend_across(self.span(left), right)
        return self.team.advance(self.tree.populations[left] * self.tree.populations[right], 0)

    cdef int extend_across(self, Span rows, index node) except -1 nogil:
        """Extend the paths from `rows` through all the leaves of a node, and mirror the costs."""
        self.rows, self.columns = rows, self.span(node)
        if node >= self.count:
            for side in range(2):
                self.halves[side] = self.span(self.tree.pairs[node - self.count, side])
            self.compute_bounds(self.halves[0], self.halves[1])
            self.compute_bounds(self.halves[1], self.halves[0])
        cdef index grain = round_up(TASK_SIZE // length(self.columns) + 1, LINE)
        return self.team.each(<Task>Orderer.extend_rows, self, length(rows), grain)

    cdef int compute_bounds(self, Span origins, Span targets) except -1 nogil:
        """Set `entering` and `leaving`. The bound is tight, as a path's ends hardly interact."""
        cdef double* leaving = self.leaving
        cdef const double* costs
        cdef double least
        cdef index a, b
        for b in range(targets.start, targets.stop):
            leaving[b] = INF
        for a in range(origins.start, origins.stop):
            costs, least = self.table + a * self.stride, INF
            for b in range(targets.start, targets.stop):
                least = min(least, costs[b])
            for b in range(targets.start, targets.stop):
                leaving[b] = min(leaving[b], costs[b] - least)
            self.entering[a] = least
            if a % SIDE == 0:
                self.team.check(0)
        return 0

    cdef int extend_rows(self, index start, index stop, int worker) except -1 nogil:
        cdef Span band = Span(self.rows.start + start, self.rows.start + stop)
        cdef double* before = self.scratch + worker * self.stride
        cdef double* row
        cdef index first = self.columns.start, i, j
        for i in range(band.start, band.stop if length(self.columns) > 1 else band.start):
            row = self.table + i * self.stride
            memcpy(before + first, row + first, length(self.columns) * sizeof(double))
            self.extend(before, self.halves[0], row, self.halves[1])
            self.extend(before, self.halves[1], row, self.halves[0])
        for j in range(first, self.columns.stop):
            for i in range(band.start, band.stop):
                self.table[j * self.stride + i] = self.table[i * self.stride + j]
        return 0

    cdef void extend(self, const double* before, Span origins, double* after,
                     Span targets) noexcept nogil:
        """Set after[b] to the least before[a] + cost(a, b), skipping any a that cannot give it."""
        cdef index best = origins.start, a, b
        cdef double least = INF, limit
        for a in range(origins.start, origins.stop):
            if before[a] + self.entering[a] < least:
                best, least = a, before[a] + self.entering[a]
        for b in range(targets.start, targets.stop):
            after[b] = INF
        limit = self.relax(best, before[best], after, targets)
        for a in range(origins.start, origins.stop):
            if before[a] + self.entering[a] < limit and a != best:
                limit = self.relax(a, before[a], after, targets)

    cdef double relax(self, index a, double before, double* after, Span targets) noexcept nogil:
        """Try the paths through a. Returns the value that another origin's bound must beat."""
        cdef const double* costs = self.table + a * self.stride
        cdef double limit = -INF
        cdef index b
        for b in range(targets.start, targets.stop):
            after[b] = min(after[b], before + costs[b])
            limit = max(limit, after[b] - self.leaving[b])
        return limit

    cdef int best_step(self, index node, index first, index other, index last,
                       Step* found) except -1 nogil:
        """Find where the best path from `first` in `node` to `last` in `other` changes nodes."""
        cdef Span origins = self.far_side(node, first), targets = self.far_side(other, last)
        cdef const double* before = self.table + first * self.stride
        cdef const double* after = self.table + last * self.stride
        cdef const double* tile
        cdef Step best = Step(origins.start, targets.start)
        cdef double least = INF, cost
        cdef index top, left, a, b
        for top from origins.start <= top < origins.stop by SIDE:
            for left from targets.start <= left < targets.stop by SIDE:
                tile = self.distances(Span(top, origins.stop), Span(left, targets.stop), 0)
                for a in range(top, min(top + SIDE, origins.stop)):
                    for b in range(left, min(left + SIDE, targets.stop)):
                        cost = before[a] + tile[(a - top) * SIDE + b - left] + after[b]
                        if cost < least:
                            best, least = Step(a, b), cost
                self.team.check(0)
        found[0] = best
        return 0

    cdef int best_ends(self, Span firsts, Span lasts, Step* found) except -1 nogil:
        """Find the first and last leaves of the cheapest path from one span to the other."""
        cdef Step best = Step(firsts.start, lasts.start)
        cdef double least = INF
        cdef index a, b
        for a in range(firsts.start, firsts.stop):
            for b in range(lasts.start, lasts.stop):
                if self.table[a * self.stride + b] < least:
                    best, least = Step(a, b), self.table[a * self.stride + b]
            self.team.check(0)
        found[0] = best
        return 0

    cdef int backtrack(self, flag* swaps, Step* ends) except -1 nogil:
        """Follow the best path down from the root, storing its two ends in each node in `ends`."""
        cdef const index* pair = &self.tree.pairs[self.count - 2, 0]
        cdef index row, near, far
        cdef Step whole, step
        self.best_ends(self.span(pair[0]), self.span(pair[1]), ends + 2 * self.count - 2)
        for row in reversed(range(self.count - 1)):
            whole, pair = ends[self.count + row], &self.tree.pairs[row, 0]
            swaps[row] = whole.origin > whole.target
            near, far = pair[swaps[row]], pair[1 - swaps[row]]
            self.best_step(near, whole.origin, far, whole.target, &step)
            ends[near], ends[far] = Step(whole.origin, step.origin), Step(step.target, whole.target)
        return 0


def optimal_swaps(Team team, Tree tree, Source source):
    """Flag the rows whose children should change places. The root is never flagged."""
    cdef Orderer orderer = Orderer(team, tree, source)
    cdef index count = tree.count, row
    cdef flag[::1] swaps = np.zeros(count - 1, bool)
    cdef Step* ends = <Step*>orderer.arena.take(2 * count * sizeof(Step))
    team.begin("distances", count * count / 2)
    with nogil:
        team.each(<Task>Orderer.fill_rows, orderer, count, 2 * PAD)
    team.begin("ordering", count * (count - 1) / 2)
    with nogil:
        for row in range(count - 1):
            orderer.join(tree.pairs[row, 0], tree.pairs[row, 1])
        orderer.backtrack(&swaps[0], ends)
    return swaps.base

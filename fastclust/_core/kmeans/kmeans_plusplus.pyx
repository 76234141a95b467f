"""Greedy k-means++ (Arthur and Vassilvitskii, SODA 2007)."""

cimport cython
from libc.float cimport FLT_EPSILON
from libc.stdint cimport uint64_t
from libc.string cimport memset

from fastclust._core.arrays.float_rows cimport Rows, fetch_row, points_of
from fastclust._core.distance.source cimport Packing
from fastclust._core.kernels.dispatch cimport BATCH, MASK_WORDS, SIDE, Block, Reach, kernels
from fastclust._core.kmeans.centres cimport Centres
from fastclust._core.kmeans.means cimport CHUNK, chunk_for
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, index, lowest_bit
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    MAX_TRIALS = 16  # A step draws at most this many candidates, which fill two cache lines.
    PREFETCH_ROWS = 2 * BATCH  # The rows are scattered, so they are fetched this far ahead.

cdef struct Gain:  # A point that is nearer to some candidates than to its centre.
    int point
    int candidates  # A mask of those candidates.

cdef struct ChunkTotals:
    double potential
    index count  # The number of Gains in the chunk.
    double[MAX_TRIALS] savings


@cython.internal
cdef class Seeder:
    """Each step draws candidates in proportion to their potential, and keeps the best.

    A point's potential is its weight times its squared distance to the nearest centre, and the best
    candidate lowers the total most. By the triangle inequality, a candidate can take a point only
    if it is within twice that point's distance of the point's centre, so most points are never
    read.
    """

    cdef Team team
    cdef Arena arena
    cdef Rows rows
    cdef const double[::1] weights
    cdef int[::1] labels, chosen
    cdef double[::1] squares
    cdef Centres candidates
    cdef Packing screened  # If not None, the byte screen's packing of all the points.
    cdef Block screened_candidates
    cdef index[MAX_TRIALS] candidate_ids
    cdef int[MAX_TRIALS] drawn
    # No candidate can take a point within this squared distance of its centre.
    cdef double* safe_squares
    cdef Gain* gains
    cdef ChunkTotals* chunk_totals
    cdef index trials, step, winner, chunk, chunks
    cdef index check_every  # This many points are measured between two checks for Ctrl-C.

    cdef inline double weight(self, index point) noexcept nogil:
        return 1 if self.weights is None else self.weights[point]

    cdef inline double potential(self, index point) noexcept nogil:
        return self.weight(point) * (self.squares[point] if self.step else 1)

    cdef int draw(self, double fraction) noexcept nogil:
        """The point at a fraction of the way through the running sum of the potentials."""
        cdef double total = 0
        cdef index chunk, last = -1, point, found = 0
        for chunk in range(self.chunks):
            total += self.chunk_totals[chunk].potential
        total *= fraction
        for chunk in range(self.chunks):
            if self.chunk_totals[chunk].potential > 0:
                last = chunk
                if total < self.chunk_totals[chunk].potential:
                    break
                total -= self.chunk_totals[chunk].potential
        if last < 0:  # Every point coincides with a centre already.
            return self.chosen[0]
        for point in range(last * self.chunk, min((last + 1) * self.chunk, self.rows.count)):
            found = point if self.potential(point) > 0 else found
            total -= self.potential(point)
            if total < 0:
                break
        return found

    cdef int add_centre(self, const double* chances) except -1 nogil:
        cdef index trials = self.trials if self.step else 1, trial, chunk
        cdef double saving, best = -1
        for trial in range(self.trials):
            self.drawn[trial] = self.draw(chances[trial]) if trial < trials else self.drawn[0]
            self.candidates.put(trial, trial, &self.rows, self.drawn[trial])
            self.candidate_ids[trial] = self.drawn[trial]
        if self.screened is None:
            self.team.each(<Task>Seeder.find_safe_squares, self, self.step, CHUNK)
        else:
            self.screened.source.pack(&self.screened_candidates)
        self.team.each(<Task>Seeder.try_candidates, self, self.rows.count, self.chunk)
        for trial in range(trials):
            saving = 0
            for chunk in range(self.chunks):
                saving += self.chunk_totals[chunk].savings[trial]
            if trial == 0 or saving > best:
                self.winner, best = trial, saving
        self.chosen[self.step] = self.drawn[self.winner]
        self.step += 1
        return self.team.each(<Task>Seeder.reassign_points, self, self.rows.count, self.chunk)

    cdef inline const double* measure(self, const int* points, index count,
                                      int worker) noexcept nogil:
        self.team.count_distances(min(count, BATCH) * self.trials, worker)
        return self.candidates.measure(&self.rows, points, min(count, BATCH),
                                       self.candidates.all_groups, worker)

    cdef inline int check(self, index done, int worker) except -1 nogil:
        """Check for Ctrl-C if it is due after `done` points of a chunk."""
        if done >= self.check_every and done % self.check_every == 0:
            self.team.check(worker)
        return 0

    cdef int find_safe_squares(self, index start, index stop, int worker) except -1 nogil:
        cdef const double* squares = NULL
        cdef index centre, trial
        for centre in range(start, stop):
            if centre % BATCH == 0:
                self.check(centre - start, worker)
                squares = self.measure(&self.chosen[centre], stop - centre, worker)
            self.safe_squares[centre] = INF
            for trial in range(self.trials):
                self.safe_squares[centre] = min(self.safe_squares[centre], squares[trial] / 4)
            squares += self.candidates.stride
        return 0

    cdef index screen_points(self, index start, index stop, int* near) noexcept nogil:
        """List the points that some candidate may be nearer to, even in float32 arithmetic."""
        cdef uint64_t[MAX_TRIALS * MASK_WORDS] mask
        cdef double[SIDE] limits
        cdef double slack = 1 + 2 * (self.rows.width + 8) * FLT_EPSILON
        cdef index count = 0, top, word, i
        cdef uint64_t bits
        cdef Block points
        for top from start <= top < stop by SIDE:
            points = self.screened.cut(top, SIDE)
            for i in range(points.count):
                limits[i] = self.squares[top + i] * slack
            self.screened.source.mark_near(&self.screened_candidates, Reach(NULL, NULL, NULL),
                                           &points, Reach(&limits[0], NULL, NULL), mask)
            for word in range(MASK_WORDS):
                bits = 0
                for i in range(self.trials):
                    bits |= mask[i * MASK_WORDS + word]
                while bits:
                    near[count] = top + 64 * word + lowest_bit(bits)
                    count += 1
                    bits &= bits - 1
        return count

    cdef int try_candidates(self, index start, index stop, int worker) except -1 nogil:
        cdef int[CHUNK + 1] near
        cdef double[BATCH] own, weights
        cdef int[BATCH] nearer
        cdef ChunkTotals* totals = self.chunk_totals + start // self.chunk
        cdef Gain* gains = self.gains + start
        cdef double[MAX_TRIALS] savings
        cdef index count = 0, kept = 0, point, first, size, r
        if self.screened is not None:
            count = self.screen_points(start, stop, near)
        for point in range(start, stop if self.screened is None else start):
            near[count] = point
            count += self.squares[point] > self.safe_squares[self.labels[point]]
        memset(savings, 0, sizeof(savings))
        for first from 0 <= first < count by BATCH:
            self.check(first, worker)
            size = min(count - first, BATCH)
            for r in range(size):
                fetch_row(&self.rows, near[min(first + r + PREFETCH_ROWS, count - 1)])
                own[r], weights[r] = self.squares[near[first + r]], self.weight(near[first + r])
            kernels().save(self.measure(near + first, size, worker), self.candidates.stride, size,
                           own, weights, savings, nearer)
            for r in range(size):
                gains[kept] = Gain(near[first + r], nearer[r])
                kept += nearer[r] != 0
        totals.count, totals.savings = kept, savings
        return 0

    cdef int reassign_points(self, index start, index stop, int worker) except -1 nogil:
        cdef int[CHUNK + 1] taken
        cdef ChunkTotals* totals = self.chunk_totals + start // self.chunk
        cdef const Gain* gains = self.gains + start
        cdef const double* squares = NULL
        cdef index count = 0, i
        for i in range(totals.count):
            taken[count] = gains[i].point
            count += gains[i].candidates >> self.winner & 1
        for i in range(count):
            if i % BATCH == 0:
                self.check(i, worker)
                squares = self.measure(taken + i, count - i, worker)
            self.squares[taken[i]], self.labels[taken[i]] = squares[self.winner], self.step - 1
            squares += self.candidates.stride
        if count:
            totals.potential = self.sum_potentials(start, stop)
        return 0

    cdef double sum_potentials(self, index start, index stop) noexcept nogil:
        cdef double total = 0
        cdef index point
        if self.weights is None and self.step:
            return kernels().total(&self.squares[start], stop - start)
        for point in range(start, stop):
            total += self.potential(point)
        return total


def seed(Team team, points, weights, const double[:, ::1] chances, Packing screened=None):
    """Choose one centre for each row of `chances`, whose uniform numbers each draw a candidate.

    Returns the chosen points, each point's nearest among them, and its squared distance to that.
    `screened` is the byte screen's packing of the points, if one pays. It changes no result.
    """
    cdef Seeder seeder = Seeder()
    cdef index count = len(points), chunk, step
    seeder.team, seeder.arena, seeder.rows = team, Arena(), points_of(points)
    if chances.shape[1] > MAX_TRIALS:
        raise ValueError(f"a centre can have at most {MAX_TRIALS} candidates")
    require_shape(weights, (count,))
    seeder.weights, seeder.trials = weights, chances.shape[1]
    seeder.labels, seeder.squares = np.zeros(count, np.intc), np.full(count, INF)
    seeder.chosen, seeder.chunk = np.zeros(chances.shape[0], np.intc), chunk_for(&seeder.rows)
    seeder.chunks = (count + seeder.chunk - 1) // seeder.chunk
    seeder.candidates = Centres(team, seeder.trials, points)
    seeder.check_every = seeder.candidates.rows_per_check(CHUNK)
    seeder.safe_squares = seeder.arena.doubles_of(chances.shape[0], 0)
    seeder.gains = <Gain*>seeder.arena.take(count * sizeof(Gain))
    seeder.chunk_totals = <ChunkTotals*>seeder.arena.take(seeder.chunks * sizeof(ChunkTotals))
    if screened is not None:
        seeder.screened = screened
        seeder.screened_candidates = screened.source.reserve(seeder.arena, MAX_TRIALS)
        seeder.screened_candidates.ids = seeder.candidate_ids
        seeder.screened_candidates.count = seeder.trials
    team.begin("seeding", chances.shape[0])
    with nogil:
        for chunk in range(seeder.chunks):
            seeder.chunk_totals[chunk].potential = seeder.sum_potentials(
                chunk * seeder.chunk, min((chunk + 1) * seeder.chunk, count)
            )
        for step in range(chances.shape[0]):
            seeder.add_centre(&chances[step, 0])
            team.advance(1, 0)
    return seeder.chosen.base, seeder.labels.base, seeder.squares.base

"""Greedy k-means++ (Arthur and Vassilvitskii, SODA 2007)."""

cimport cython
from libc.string cimport memset

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.arrays.float_rows cimport Rows, fetch_row, rows_of
from fastclust._core.kmeans.centres cimport Centres
from fastclust._core.kernels.dispatch cimport BATCH, kernels
from fastclust._core.kmeans.means cimport CHUNK
from fastclust._core.runtime.simd cimport INF, index
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    MAX_TRIALS = 16

cdef struct Gain:  # a point that some candidates are nearer to than its centre is
    int point
    int candidates  # a bit for each

cdef struct Tally:  # for one chunk
    double potential
    index count  # of its gains
    double[MAX_TRIALS] savings


@cython.internal
cdef class Seeder:
    """Each step draws candidates in proportion to their squared distance, and keeps the best.

    A candidate cannot take a point unless it is within twice that point's distance of the
    point's centre, so most points are never read.
    """

    cdef Team team
    cdef Arena arena
    cdef Rows rows
    cdef const double[::1] weights
    cdef int[::1] labels, chosen
    cdef double[::1] squares
    cdef Centres candidates
    cdef int[MAX_TRIALS] drawn
    cdef double* safe  # by centre: squares under this are out of every candidate's reach
    cdef Gain* gains
    cdef Tally* tallies
    cdef index trials, step, winner, chunks

    cdef inline double weight(self, index point) noexcept nogil:
        return 1 if self.weights is None else self.weights[point]

    cdef inline double potential(self, index point) noexcept nogil:
        return self.weight(point) * (self.squares[point] if self.step else 1)

    cdef int draw(self, double chance) noexcept nogil:
        """The point at a fraction of the way through the running sum of the potentials."""
        cdef double total = 0
        cdef index chunk, last = -1, point, found = 0
        for chunk in range(self.chunks):
            total += self.tallies[chunk].potential
        total *= chance
        for chunk in range(self.chunks):
            if self.tallies[chunk].potential > 0:
                last = chunk
                if total < self.tallies[chunk].potential:
                    break
                total -= self.tallies[chunk].potential
        if last < 0:  # every point is a centre already
            return self.chosen[0]
        for point in range(last * CHUNK, min(last * CHUNK + CHUNK, self.rows.count)):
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
        self.team.each(<Task>Seeder.bound_reach, self, self.step, CHUNK)
        self.team.each(<Task>Seeder.try_candidates, self, self.rows.count, CHUNK)
        for trial in range(trials):
            saving = 0
            for chunk in range(self.chunks):
                saving += self.tallies[chunk].savings[trial]
            if trial == 0 or saving > best:
                self.winner, best = trial, saving
        self.chosen[self.step] = self.drawn[self.winner]
        self.step += 1
        return self.team.each(<Task>Seeder.take_points, self, self.rows.count, CHUNK)

    cdef inline const double* measure(self, const int* points, index count,
                                      int worker) noexcept nogil:
        return self.candidates.measure(&self.rows, points, min(count, BATCH),
                                       self.candidates.all_groups, worker)

    cdef int bound_reach(self, index start, index stop, int worker) except -1 nogil:
        cdef const double* squares = NULL
        cdef index centre, trial
        for centre in range(start, stop):
            if centre % BATCH == 0:
                squares = self.measure(&self.chosen[centre], stop - centre, worker)
            self.safe[centre] = INF
            for trial in range(self.trials):
                self.safe[centre] = min(self.safe[centre], squares[trial] / 4)
            squares += self.candidates.stride
        return 0

    cdef int try_candidates(self, index start, index stop, int worker) except -1 nogil:
        cdef int[CHUNK + 1] near
        cdef double[BATCH] own, weights
        cdef int[BATCH] nearer
        cdef Tally* tally = self.tallies + start // CHUNK
        cdef Gain* gains = self.gains + start
        cdef double[MAX_TRIALS] savings
        cdef index count = 0, kept = 0, point, first, size, r
        for point in range(start, stop):
            near[count] = point
            count += self.squares[point] > self.safe[self.labels[point]]
        memset(savings, 0, sizeof(savings))
        for first from 0 <= first < count by BATCH:
            size = min(count - first, BATCH)
            for r in range(size):
                fetch_row(&self.rows, near[min(first + r + 2 * BATCH, count - 1)])
                own[r], weights[r] = self.squares[near[first + r]], self.weight(near[first + r])
            kernels().save(self.measure(near + first, size, worker), self.candidates.stride, size,
                           own, weights, savings, nearer)
            for r in range(size):
                gains[kept] = Gain(near[first + r], nearer[r])
                kept += nearer[r] != 0
        tally.count, tally.savings = kept, savings
        return 0

    cdef int take_points(self, index start, index stop, int worker) except -1 nogil:
        cdef int[CHUNK + 1] taken
        cdef Tally* tally = self.tallies + start // CHUNK
        cdef const Gain* gains = self.gains + start
        cdef const double* squares = NULL
        cdef index count = 0, i
        for i in range(tally.count):
            taken[count] = gains[i].point
            count += gains[i].candidates >> self.winner & 1
        for i in range(count):
            if i % BATCH == 0:
                squares = self.measure(taken + i, count - i, worker)
            self.squares[taken[i]], self.labels[taken[i]] = squares[self.winner], self.step - 1
            squares += self.candidates.stride
        if count:
            tally.potential = self.sum_potentials(start, stop)
        return 0

    cdef double sum_potentials(self, index start, index stop) noexcept nogil:
        cdef double total = 0
        cdef index point
        if self.weights is None and self.step:
            return kernels().total(&self.squares[start], stop - start)
        for point in range(start, stop):
            total += self.potential(point)
        return total


def seed(Team team, points, weights, const double[:, ::1] chances):
    """Choose a centre for each row of `chances`, from a candidate for each of its entries.

    Returns the chosen rows, and each point's nearest among them with its squared distance.
    """
    cdef Seeder seeder = Seeder()
    cdef index count = len(points), chunk, step
    seeder.team, seeder.arena, seeder.rows = team, Arena(), rows_of(points)
    require_shape(weights, (count,))
    seeder.weights, seeder.trials = weights, chances.shape[1]
    seeder.labels, seeder.squares = np.zeros(count, np.intc), np.full(count, INF)
    seeder.chosen, seeder.chunks = np.zeros(chances.shape[0], np.intc), (count + CHUNK - 1) // CHUNK
    seeder.candidates = Centres(team, seeder.trials, seeder.rows.width, seeder.rows.is_float32)
    seeder.safe = seeder.arena.doubles_of(chances.shape[0], 0)
    seeder.gains = <Gain*>seeder.arena.take(count * sizeof(Gain))
    seeder.tallies = <Tally*>seeder.arena.take(seeder.chunks * sizeof(Tally))
    team.begin("seeding", chances.shape[0])
    with nogil:
        for chunk in range(seeder.chunks):
            seeder.tallies[chunk].potential = seeder.sum_potentials(
                chunk * CHUNK, min(chunk * CHUNK + CHUNK, count)
            )
        for step in range(chances.shape[0]):
            seeder.add_centre(&chances[step, 0])
            team.advance(1, 0)
    return seeder.chosen.base, seeder.labels.base, seeder.squares.base

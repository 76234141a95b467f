"""Labels sparse rows by a dense table of centres, and keeps that table up to date as rows move."""

cimport cython
from libc.string cimport memset

from fastclust._core.arrays.sparse_rows cimport Row, SparseRows
from fastclust._core.distance.sparse cimport doubt_for, error_for
from fastclust._core.kernels.dispatch cimport SLAB, CentreColumns, Entry, Least, kernels
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team, grain_for
from fastclust._core.runtime.simd cimport INF, LINE, index, round_up
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    MOST_GRAIN = 1024  # A task takes at most this many rows, so that every thread gets some.
    # A centre's squared length is summed in slabs, or changed step by step. Either way, this many
    # roundings cover all of its error but the sum of the slabs.
    NORM_ROUNDINGS = 64

# How far a row's result can be trusted. Products lose digits where the distance is small beside
# the lengths, as it is for a copy of a centre, or in a column that is far from zero.
cdef enum:
    DISTANCE_DOUBT = 1
    LABEL_DOUBT = 2

DISTANCE_IN_DOUBT, LABEL_IN_DOUBT = DISTANCE_DOUBT, LABEL_DOUBT


cdef inline void add_up(double term, double* total, double* lost) noexcept nogil:
    """Kahan's summation, whose error does not grow with the number of terms."""
    cdef double old = total[0]
    term += lost[0]
    total[0] = old + term
    lost[0] = term - (total[0] - old)


@cython.final
cdef class CentreTable:
    """Holds a vector for each centre, in the columns that the rows use.

    A vector is the centre itself after `load`, and the weighted sum of its rows after `move`.
    """

    cdef Team team
    cdef Arena arena
    cdef SparseRows rows
    cdef index count, grain
    cdef CentreColumns centres
    cdef const index[::1] used
    cdef double[::1] norms, factors, own_norms, lengths
    cdef double* scratch
    # The call in progress
    cdef const double[:, ::1] given
    cdef double greatest_norm
    cdef index[::1] labels
    cdef double[::1] least
    cdef signed char[::1] doubts

    def __init__(self, Team team, SparseRows rows, index count, bint is_cosine):
        """Under cosine the rows have unit length. Otherwise distances are squared Euclidean."""
        self.team, self.arena, self.rows, self.count = team, Arena(), rows, count
        cdef int* slots = <int*>self.arena.doubles_of(rows.width // 2 + 1, 0)
        cdef index stride = round_up(count, 2 * LINE), found = 0, is_used, i
        cdef index[::1] used = np.empty(min(rows.width, rows.size) + 1, np.intp)
        cdef Entry entry
        cdef Row row
        self.own_norms = np.full(rows.count, 0.5 if is_cosine else 0.0)
        with nogil:
            for i in range(rows.count):
                row = rows.row(i)
                for entry in row.entries[:row.count]:
                    slots[entry.column] = 1
                    self.own_norms[i] += 0 if is_cosine else entry.value * entry.value
            for i in range(rows.width):
                is_used, used[found], slots[i] = slots[i], i, found
                found += is_used
        cdef double* table = self.arena.doubles(found * stride)
        self.used = used[:found]
        self.norms, self.factors = np.full(stride, INF), np.zeros(stride)
        self.centres = CentreColumns(stride, slots, table, &self.norms[0], &self.factors[0])
        self.scratch = self.arena.doubles(team.size * stride)
        self.grain = grain_for(count * (1 + rows.size / max(rows.count, 1)), 1, MOST_GRAIN)

    def load(self, centres):
        """Copy dense centres in, and return their squared lengths."""
        require_shape(centres, (self.count, self.rows.width))
        self.given, self.lengths = centres, np.zeros(self.count)
        with nogil:
            self.team.each(<Task>CentreTable.copy_columns, self, self.used.shape[0], MOST_GRAIN)
            self.team.each(<Task>CentreTable.measure_lengths, self, self.count, 1)
        self.given = None
        return self.lengths.base

    def load_sparse(self, SparseRows centres):
        """Like `load`, but the time does not grow with the columns that no row uses."""
        require_shape(centres, (self.count, self.rows.width))
        cdef double[::1] lengths = np.zeros(self.count), lost = np.zeros(self.count)
        cdef index c, slot
        cdef Entry entry
        cdef Row row
        with nogil:
            self.clear()
            for c in range(self.count):
                row = centres.row(c)
                for entry in row.entries[:row.count]:
                    add_up(entry.value * entry.value, &lengths[c], &lost[c])
                    slot = self.centres.slots[entry.column]
                    if slot < self.used.shape[0] and self.used[slot] == entry.column:
                        self.value(entry.column, c)[0] = entry.value
                self.team.check(0)
        return lengths.base

    cdef int clear(self) except -1 nogil:
        return self.team.each(<Task>CentreTable.clear_columns, self, self.used.shape[0], MOST_GRAIN)

    cdef int clear_columns(self, index start, index stop, int worker) except -1 nogil:
        memset(self.centres.table + start * self.centres.stride, 0,
               (stop - start) * self.centres.stride * sizeof(double))
        return 0

    cdef int copy_columns(self, index start, index stop, int worker) except -1 nogil:
        cdef index slot, c
        cdef double* line
        for slot in range(start, stop):
            line = self.centres.table + slot * self.centres.stride
            for c in range(self.centres.stride):
                line[c] = self.given[c, self.used[slot]] if c < self.count else 0
        return 0

    cdef int measure_lengths(self, index centre, index stop, int worker) except -1 nogil:
        cdef index first, width = self.rows.width
        cdef double total = 0
        for first from 0 <= first < width by SLAB:
            total += kernels().squared_length(&self.given[centre, first], min(width - first, SLAB))
        self.lengths[centre] = total
        return 0

    def nearest(self, norms, factors):
        """Each row's nearest centre or the first of a tie, the distance to it, and any doubt."""
        self.norms.base[:self.count], self.factors.base[:self.count] = norms, factors
        self.greatest_norm = np.max(norms, where=norms < INF, initial=0)
        self.labels, self.least = np.empty(self.rows.count, np.intp), np.empty(self.rows.count)
        self.doubts = np.zeros(self.rows.count, np.int8)
        with nogil:
            self.team.each(<Task>CentreTable.label, self, self.rows.count, self.grain)
        return self.labels.base, self.least.base, self.doubts.base

    cdef int label(self, index start, index stop, int worker) except -1 nogil:
        cdef double* distances = self.scratch + worker * self.centres.stride
        cdef index roundings = NORM_ROUNDINGS + self.rows.width // SLAB, rivals, i, c
        cdef double own, doubt
        cdef Least found
        cdef Row row
        for i in range(start, stop):
            row, own = self.rows.row(i), self.own_norms[i]
            found = kernels().sparse_distances(&self.centres, row.entries, row.count, distances)
            self.labels[i], self.least[i] = min(found.at, self.count - 1), own + found.value
            # A centre over twice as long as the row is too far away to lose digits.
            doubt = doubt_for(row.count + roundings) * (own + min(self.greatest_norm, 4 * own))
            if own + found.value < doubt:
                rivals = 0
                for c in range(self.count):
                    rivals += distances[c] <= found.value + 2 * error_for(doubt)
                self.doubts[i] = LABEL_DOUBT if rivals > 1 else DISTANCE_DOUBT
        return 0

    def move(self, const index[::1] before, const index[::1] after, const double[::1] weights):
        """Move each row whose label has changed from one sum to another.

        If `before` is None, the sums start from zero. Returns, for each centre, the change in its
        vector's squared length, and the product of the old vector with the rows gained less lost.
        """
        cdef double[:, ::1] totals = np.zeros((2, self.count))
        cdef double[::1] lost = np.zeros(self.count)
        cdef index[::1] moved = self.moved_rows(before, after)
        require_shape(weights.base, (self.rows.count,))
        cdef index i, done
        with nogil:
            for done in range(moved.shape[0]):
                i = moved[done]
                totals[1, after[i]] += weights[i] * self.product(i, after[i])
                if before is not None:
                    totals[1, before[i]] -= weights[i] * self.product(i, before[i])
                if done % MOST_GRAIN == 0:
                    self.team.check(0)
            if before is None:
                self.clear()
            for done in range(moved.shape[0]):
                i = moved[done]
                add_up(self.add(i, after[i], weights[i]), &totals[0, after[i]], &lost[after[i]])
                if before is not None:
                    add_up(self.add(i, before[i], -weights[i]), &totals[0, before[i]],
                           &lost[before[i]])
                if done % MOST_GRAIN == 0:
                    self.team.check(0)
        return totals.base

    cdef object moved_rows(self, const index[::1] before, const index[::1] after):
        for labels in [after.base] if before is None else [before.base, after.base]:
            require_shape(labels, (self.rows.count,))
            if not 0 <= labels.min() <= labels.max() < self.count:
                raise IndexError("the table has no such centre")
        return np.flatnonzero(after.base != (-1 if before is None else before.base))

    cdef inline double* value(self, index column, index centre) noexcept nogil:
        return self.centres.table + self.centres.slots[column] * self.centres.stride + centre

    cdef double product(self, index i, index centre) noexcept nogil:
        cdef Row row = self.rows.row(i)
        cdef double total = 0
        cdef Entry entry
        for entry in row.entries[:row.count]:
            total += entry.value * self.value(entry.column, centre)[0]
        return total

    cdef double add(self, index i, index centre, double weight) noexcept nogil:
        """Add a row to a centre's vector, and return the change in that one's squared length.

        The change follows the values as they were rounded, or the two would drift apart.
        """
        cdef Row row = self.rows.row(i)
        cdef double change = 0, old
        cdef double* value
        cdef Entry entry
        for entry in row.entries[:row.count]:
            value = self.value(entry.column, centre)
            old = value[0]
            value[0] += weight * entry.value
            change += (value[0] - old) * (value[0] + old)
        return change

    def spread(self, weights, const double[::1] factors):
        """The weighted sum of the rows' norms, and the squared length of `factors` @ vectors."""
        require_shape(factors.base, (self.count,))
        cdef double total = 0, column
        cdef index slot, c
        for slot in range(self.used.shape[0]):
            column = 0
            for c in range(self.count):
                column += factors[c] * self.centres.table[slot * self.centres.stride + c]
            total += column * column
            if slot % MOST_GRAIN == 0:
                self.team.check(0)
        return float((self.own_norms.base * weights).sum()), total

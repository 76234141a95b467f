"""Measures sparse rows against all of a set of sparse centres."""

cimport cython

from fastclust._core.arrays.sparse_rows cimport Entry, Row, SparseRows
from fastclust._core.distance.sparse cimport HALF_SQUARE, Packed, Sparse, error_for
from fastclust._core.kernels.dispatch cimport PAD, Least, kernels
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team, grain_for
from fastclust._core.runtime.simd cimport INF, index, round_up
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    MOST_GRAIN = 1024  # A task takes at most this many rows, so that every thread gets some.


@cython.final
cdef class SparseCentres:
    """The centres are the columns of a cosine or sqeuclidean source.

    Their inverted index is made once, whereas tiles would make it again for each band of rows.
    """

    cdef Team team
    cdef Arena arena
    cdef Sparse source
    cdef SparseRows by_column
    cdef index stride, grain
    cdef double doubt  # The greatest of the centres' doubts.
    cdef double* totals  # One row for each worker.
    cdef double* floors  # For the `least` kernel. They hide the padding of a row.

    # The call in progress
    cdef const index[::1] asked
    cdef index[::1] labels
    cdef double[::1] least
    cdef double[:, ::1] out
    cdef const double[::1] ceilings, weights

    def __init__(self, Team team, Sparse source):
        if not source.has_sparse_centroids or source.count == 0:
            raise ValueError("the source must give squared or cosine distances to some centres")
        self.team, self.arena, self.source, self.ceilings = team, Arena(), source, None
        self.by_column, self.stride = source.columns.transposed(), round_up(source.count, PAD)
        self.grain = grain_for(source.count * (1 + source.rows.size / max(source.row_count, 1)), 1,
                               MOST_GRAIN)
        self.totals = self.arena.doubles_of(team.size * self.stride, 0)
        self.floors = self.arena.doubles_of(self.stride, INF)
        for centre in range(source.count):
            self.floors[centre] = -INF
            self.doubt = max(self.doubt, source.packed(centre, False).doubt)

    def nearest(self):
        """Each row's nearest centre, which is the first of any that tie, and the distance to it."""
        cdef index count = self.source.row_count
        self.labels, self.least = np.empty(count, np.intp), np.empty(count)
        with nogil:
            self.team.each(<Task>SparseCentres.label, self, count, self.grain)
        return self.labels.base, self.least.base

    def distances(self, rows):
        """The distances from some of the rows to every centre."""
        if ((rows < 0) | (rows >= self.source.row_count)).any():
            raise IndexError("the source has no such row")
        self.asked = rows
        self.out = np.empty((self.asked.shape[0], self.source.count))
        with nogil:
            self.team.each(<Task>SparseCentres.write, self, self.asked.shape[0],
                           min(self.grain, (self.asked.shape[0] - 1) // self.team.size + 1))
        return self.out.base

    def potentials(self, rows, squares, weights):
        """For k-means++: `distances`, but at most `squares`; and the weighted sum of each row."""
        require_shape(squares, (self.source.count,))
        require_shape(weights, (self.source.count,))
        self.ceilings, self.weights, self.least = squares, weights, np.empty(len(rows))
        out, self.ceilings = self.distances(rows), None
        return out, self.least.base

    cdef int label(self, index start, index stop, int worker) except -1 nogil:
        cdef double* totals = self.totals + worker * self.stride
        cdef Least found
        cdef Packed x
        for row in range(start, stop):
            x = self.source.packed(row, True)
            self.estimate(&x, totals)
            found = kernels().least(totals, self.floors, self.source.count)
            if found.value < x.doubt + self.doubt:  # Only centres that may be nearest are refined.
                self.refine(&x, totals, found.value + 2 * error_for(x.doubt + self.doubt))
                found = kernels().least(totals, self.floors, self.source.count)
            self.labels[row], self.least[row] = found.at, found.value
        return 0

    cdef int write(self, index start, index stop, int worker) except -1 nogil:
        cdef Packed x
        for i in range(start, stop):
            x = self.source.packed(self.asked[i], True)
            self.estimate(&x, &self.out[i, 0])
            self.refine(&x, &self.out[i, 0], x.doubt + self.doubt)
            if self.ceilings is not None:
                self.least[i] = self.cap(&self.out[i, 0], self.totals + worker * self.stride)
        return 0

    cdef double cap(self, double* distances, double* scratch) noexcept nogil:
        cdef const double* ceilings = &self.ceilings[0]
        cdef const double* weights = &self.weights[0]
        for c in range(self.source.count):
            distances[c] = min(distances[c], ceilings[c])
            scratch[c] = distances[c] * weights[c]
        return kernels().total(scratch, self.source.count)

    cdef void estimate(self, const Packed* x, double* totals) noexcept nogil:
        """The distances from a row to every centre, as norms less overlaps."""
        cdef const double* norms = &self.source.column_norms[0]
        cdef double factor = 1 if self.source.term == HALF_SQUARE else 2, value
        cdef index centre
        cdef Entry entry, posting
        cdef Row postings
        for centre in range(self.source.count):
            totals[centre] = x.norm + norms[centre]
        for entry in x.row.entries[:x.row.count]:
            postings, value = self.by_column.row(entry.column), factor * entry.value
            for posting in postings.entries[:postings.count]:
                totals[posting.column] -= value * posting.value

    cdef void refine(self, const Packed* x, double* totals, double limit) noexcept nogil:
        """Restore any digits that the estimates under `limit` have lost."""
        cdef index count = self.source.count
        cdef index centre = kernels().first_below(totals, 0, count, limit)
        cdef Packed y
        while centre < count:
            y = self.source.packed(centre, False)
            totals[centre] = self.source.refined(totals[centre], x, &y)
            centre = kernels().first_below(totals, centre + 1, count, limit)


def report_step(Team team):
    """Add one to the progress of a stage whose loop is in Python."""
    team.advance(1, 0)

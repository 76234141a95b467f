"""Rescales the rows or the columns of a table, in its own precision."""

cimport cython
from libcpp.atomic cimport atomic

from fastclust._core.arrays.float_rows cimport Rows, row_at, rows_of
from fastclust._core.kernels.dispatch cimport NOT_FINITE, ZERO_ROW, kernels
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport index
from fastclust._core.runtime.strided cimport require_shape

import numpy as np

cdef enum:
    CHUNK_VALUES = 1 << 15  # Processing this many takes far longer than claiming a chunk.
    RUN_VALUES = 64  # Narrow rows are joined into runs of up to this many, to fill vectors.
    MIN_CHUNK_ROWS = 64  # This keeps the chunks' sums much smaller than a wide table.


cdef void add_moments(const cython.floating* values, index count, index run, const double* centres,
                      const double* factors, double* sums) noexcept nogil:
    cdef index first, k
    cdef double gap
    for first from 0 <= first < count by run:
        for k in range(min(run, count - first)):
            gap = (values[first + k] - centres[k]) * factors[k]
            sums[k] += gap
            sums[run + k] += gap * gap


cdef void rescale(const cython.floating* values, cython.floating* out, index count, index run,
                  const double* centres, const double* factors) noexcept nogil:
    cdef index first, k
    for first from 0 <= first < count by run:
        for k in range(min(run, count - first)):
            out[first + k] = (values[first + k] - centres[k]) * factors[k]


@cython.internal
cdef class Scaler:
    cdef Rows rows, out
    cdef index grain, run
    cdef const double[::1] centres, factors
    cdef double[:, ::1] sums  # One row for each chunk, so that the thread count changes no sum.
    cdef atomic[int] faults

    def __init__(self, rows, out=None, centres=None, factors=None):
        self.rows, self.out = rows_of(rows), rows_of(rows if out is None else out)
        require_shape(out, rows.shape)
        cdef index repeats = max(RUN_VALUES // self.rows.width, 1)
        self.run = repeats * self.rows.width
        self.grain = max(CHUNK_VALUES // self.rows.width, MIN_CHUNK_ROWS)
        if centres is not None:
            self.centres, self.factors = np.tile([centres, factors], repeats)

    cdef int normalize(self, index start, index stop, int worker) except -1 nogil:
        cdef int faults = kernels().unit_rows(
            self.rows.is_float32, row_at(&self.rows, start), <void*>row_at(&self.out, start),
            stop - start, self.rows.width,
        )
        if faults:
            self.faults.fetch_or(faults)
        return 0

    cdef int measure(self, index start, index stop, int worker) except -1 nogil:
        cdef const char* rows = row_at(&self.rows, start)
        cdef index count = (stop - start) * self.rows.width
        cdef const double* centres = &self.centres[0]
        cdef double* sums = &self.sums[start // self.grain, 0]
        if self.rows.is_float32:
            add_moments(<const float*>rows, count, self.run, centres, &self.factors[0], sums)
        else:
            add_moments(<const double*>rows, count, self.run, centres, &self.factors[0], sums)
        return 0

    cdef int apply(self, index start, index stop, int worker) except -1 nogil:
        cdef const char* rows = row_at(&self.rows, start)
        cdef const char* out = row_at(&self.out, start)
        cdef index count = (stop - start) * self.rows.width
        cdef const double* centres = &self.centres[0]
        if self.rows.is_float32:
            rescale(<const float*>rows, <float*>out, count, self.run, centres, &self.factors[0])
        else:
            rescale(<const double*>rows, <double*>out, count, self.run, centres, &self.factors[0])
        return 0


def normalize_rows(Team team, rows, out):
    """Write the rows at unit length. Returns whether all are finite, and whether any is zero."""
    cdef Scaler job = Scaler(rows, out)
    with nogil:
        team.each(<Task>Scaler.normalize, job, job.rows.count, job.grain)
    return not job.faults.load() & NOT_FINITE, job.faults.load() & ZERO_ROW != 0


def column_moments(Team team, rows, centres, factors):
    """The mean of (x - centre) * factor in each column, and the mean of its square."""
    cdef Scaler job = Scaler(rows, None, centres, factors)
    job.sums = np.zeros(((job.rows.count + job.grain - 1) // job.grain, 2 * job.run))
    with nogil:
        team.each(<Task>Scaler.measure, job, job.rows.count, job.grain)
    return job.sums.base.sum(axis=0).reshape(2, -1, job.rows.width).sum(axis=1) / job.rows.count


def rescale_columns(Team team, rows, out, centres, factors):
    """Write (x - centre) * factor for each value x, with its column's centre and factor."""
    cdef Scaler job = Scaler(rows, out, centres, factors)
    with nogil:
        team.each(<Task>Scaler.apply, job, job.rows.count, job.grain)

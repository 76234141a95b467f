"""One-pass questions about input arrays."""

cimport cython
from libc.math cimport fabs

from fastclust._core.arena cimport Arena
from fastclust._core.kernels cimport Extent, kernels
from fastclust._core.primitives cimport INF, index
from fastclust._core.strided cimport Strided, strided
from fastclust._core.team cimport Task, Team

import numpy as np

cdef enum:
    RUN = 2048  # values converted at a time
    GRAIN = 64  # runs in a chunk
    PATCH = 64  # the side of a square that is compared with its mirror image


cdef inline Extent joined(Extent a, Extent b) noexcept nogil:
    return Extent(min(a.low, b.low), max(a.high, b.high), min(a.tiny, b.tiny),
                  a.finite and b.finite)


@cython.internal
cdef class Survey:
    """Reads an aligned float32 or float64 array of one or two dimensions, with any strides."""

    cdef const char* data
    cdef index height, width, row_stride, step, runs
    cdef bint single
    cdef Arena arena
    cdef Extent* extents
    cdef double* gaps
    cdef double tolerance

    def __init__(self, array):
        cdef Strided view = strided(array)
        self.data, self.height, self.width = view.data, view.height, view.width
        self.row_stride, self.step, self.single = view.row_stride, view.step, view.itemsize == 4
        self.arena = Arena()

    cdef inline double at(self, index i, index j) noexcept nogil:
        cdef const char* value = self.data + i * self.row_stride + j * self.step
        return (<float*>value)[0] if self.single else (<double*>value)[0]

    cdef int measure(self, index start, index stop, int worker) except -1 nogil:
        cdef double[RUN] buffer
        cdef const double* values
        cdef index run, i, first, count, k
        for run in range(start, stop):
            i, first = run // self.runs, run % self.runs * RUN
            count = min(self.width - first, RUN)
            values = <const double*>(self.data + i * self.row_stride + first * self.step)
            if self.single and self.step == sizeof(float):
                for k in range(count):
                    buffer[k] = (<const float*>values)[k]
                values = buffer
            elif self.single or self.step != sizeof(double):
                for k in range(count):
                    buffer[k] = self.at(i, first + k)
                values = buffer
            self.extents[worker] = joined(self.extents[worker], kernels().extent(values, count))
        return 0

    cdef int compare(self, index start, index stop, int worker) except -1 nogil:
        cdef index first, i, j
        cdef double gap, value
        for first from start <= first < self.width by PATCH:
            for i in range(start, stop):
                gap = self.gaps[i]
                for j in range(first, min(first + PATCH, self.width)):
                    value = self.at(i, j)
                    gap = max(gap, fabs(value - self.at(j, i)) - self.tolerance * value)
                self.gaps[i] = gap
        return 0


def extent(Team team, array):
    """The least value, the greatest, the least magnitude above zero, and whether all are finite."""
    cdef Survey survey = Survey(array)
    cdef Extent total = Extent(INF, -INF, INF, True)
    if survey.row_stride == survey.width * survey.step:
        survey.height, survey.width = 1, survey.height * survey.width
    survey.runs = (survey.width + RUN - 1) // RUN
    survey.extents = <Extent*>survey.arena.take(team.size * sizeof(Extent))
    with nogil:
        for worker in range(team.size):
            survey.extents[worker] = total
        team.each(<Task>Survey.measure, survey, survey.height * survey.runs, GRAIN)
        for worker in range(team.size):
            total = joined(total, survey.extents[worker])
    return total.low, total.high, total.tiny, total.finite


def asymmetry(Team team, matrix, double tolerance):
    """By row: the most that an upper entry misses its mirror by, past a relative slack."""
    cdef Survey survey = Survey(matrix)
    cdef double[::1] gaps = np.zeros(len(matrix))
    survey.gaps, survey.tolerance = &gaps[0], tolerance
    with nogil:
        team.each(<Task>Survey.compare, survey, survey.height, PATCH)
    return gaps.base

"""Finds equal rows by hashing."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from fastclust._core.primitives cimport LINE, index, prefetch
from fastclust._core.team cimport Task, Team

import numpy as np

cdef enum:
    RUN = 2048  # rows in a chunk
    AHEAD = 16  # rows whose slots in the table are fetched early


cdef inline uint64_t mixed(uint64_t state, double value) noexcept nogil:
    cdef uint64_t bits
    value += 0.0  # makes minus zero into zero
    memcpy(&bits, &value, sizeof(bits))
    state = (state ^ bits) * 0x9E3779B97F4A7C15ULL
    return state ^ state >> 32


@cython.internal
cdef class Hashes:
    cdef const double[:, ::1] rows
    cdef uint64_t* codes

    cdef int compute(self, index start, index stop, int worker) except -1 nogil:
        cdef index width = self.rows.shape[1], whole = width - width % LINE, i, k, j
        cdef uint64_t[LINE] states  # independent chains, which overlap in the processor
        cdef uint64_t code
        for i in range(start, stop):
            code = 0
            if whole:
                for j in range(LINE):
                    states[j] = j
                for k from 0 <= k < whole by LINE:
                    for j in range(LINE):
                        states[j] = mixed(states[j], self.rows[i, k + j])
                for j in range(LINE):
                    code = mixed(code ^ states[j], 1)
            for k in range(whole, width):
                code = mixed(code, self.rows[i, k])
            self.codes[i] = mixed(code, 1)
        return 0


cdef inline bint same(const double* x, const double* y, index width) noexcept nogil:
    for k in range(width):
        if x[k] != y[k]:
            return False
    return True


def first_copies(Team team, const double[:, ::1] rows):
    """For each row, the first row that equals it; or None if all the rows differ."""
    cdef index count = rows.shape[0], size = 1 << (3 * <object>count).bit_length(), i, slot
    cdef const uint64_t[::1] codes = hashes(team, rows)
    cdef int32_t[::1] table = np.full(size, -1, np.int32)
    cdef index[::1] firsts = np.empty(count, np.intp)
    cdef index width = rows.shape[1]
    cdef bint repeats = False
    with nogil:
        for i in range(count):
            prefetch(&table[codes[min(i + AHEAD, count - 1)] & (size - 1)])
            slot = codes[i] & (size - 1)
            while table[slot] >= 0 and not (
                codes[i] == codes[table[slot]] and same(&rows[i, 0], &rows[table[slot], 0], width)
            ):
                slot = (slot + 1) & (size - 1)
            if table[slot] < 0:
                table[slot] = <int32_t>i
            firsts[i] = table[slot]
            repeats |= firsts[i] != i
            if i % RUN == 0:
                team.check(0)
    return firsts.base if repeats else None


def hashes(Team team, const double[:, ::1] rows):
    """A 64-bit code for each row, equal where the rows are."""
    cdef Hashes job = Hashes()
    cdef uint64_t[::1] codes = np.empty(rows.shape[0], np.uint64)
    job.rows, job.codes = rows, &codes[0]
    with nogil:
        team.each(<Task>Hashes.compute, job, rows.shape[0], RUN)
    return codes.base

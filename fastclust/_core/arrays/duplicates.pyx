"""Finds equal rows by hashing."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from fastclust._core.arrays.observations cimport Observations, Reader, read_row
from fastclust._core.kernels.dispatch cimport SLAB
from fastclust._core.runtime.parallel cimport Task, Team, grain_for
from fastclust._core.runtime.simd cimport LINE, index, prefetch

import numpy as np

cdef enum:
    CHUNK_ROWS = 2048  # Hashing this many narrow rows takes far longer than claiming a chunk.
    PREFETCH_ROWS = 16  # The hash table is fetched this far ahead, since every probe misses.


cdef inline uint64_t mixed(uint64_t state, double value) noexcept nogil:
    """One step of multiplicative hashing, by 2^64 over the golden ratio."""
    cdef uint64_t bits
    value += 0.0  # This turns minus zero into zero.
    memcpy(&bits, &value, sizeof(bits))
    state = (state ^ bits) * 0x9E3779B97F4A7C15ULL
    return state ^ state >> 32


cdef inline uint64_t hash_values(uint64_t code, const double* values, index count) noexcept nogil:
    cdef uint64_t[LINE] states  # Independent chains overlap in the processor.
    cdef index whole = count - count % LINE, k, j
    if whole:
        for j in range(LINE):
            states[j] = j
        for k from 0 <= k < whole by LINE:
            for j in range(LINE):
                states[j] = mixed(states[j], values[k + j])
        for j in range(LINE):
            code = mixed(code ^ states[j], 1)
    for k in range(whole, count):
        code = mixed(code, values[k])
    return code


@cython.internal
cdef class Hasher:
    cdef Observations rows
    cdef uint64_t[::1] codes

    cdef int compute(self, index start, index stop, int worker) except -1 nogil:
        cdef Reader reader = self.rows.reader
        cdef index width = self.rows.width, i, first
        cdef double[SLAB] values
        cdef uint64_t code
        for i in range(start, stop):
            code = 0
            for first from 0 <= first < width by SLAB:
                read_row(&reader, i, first, min(width - first, SLAB), values)
                code = hash_values(code, values, min(width - first, SLAB))
            self.codes[i] = mixed(code, 1)
        return 0


def hashes(Team team, Observations rows):
    """A 64-bit code for each row. Equal rows have equal codes."""
    cdef Hasher job = Hasher()
    job.rows, job.codes = rows, np.empty(rows.count, np.uint64)
    with nogil:
        team.each(<Task>Hasher.compute, job, rows.count, grain_for(rows.width, 1, CHUNK_ROWS))
    return job.codes.base


cdef bint equal_rows(Observations a, index i, Observations b, index j) noexcept nogil:
    cdef double[SLAB] x, y
    cdef index first, count, k
    for first from 0 <= first < a.width by SLAB:
        count = min(a.width - first, SLAB)
        read_row(&a.reader, i, first, count, x)
        read_row(&b.reader, j, first, count, y)
        for k in range(count):
            if x[k] != y[k]:
                return False
    return True


cdef class RowSet:
    """A hash table of the distinct rows, with linear probing.

    `firsts[i]` is the first row that equals row i, and `has_duplicates` tells if any is not i.
    """

    cdef readonly object firsts
    cdef readonly bint has_duplicates
    cdef Team team
    cdef Observations rows
    cdef const uint64_t[::1] codes
    cdef int32_t[::1] table

    def __init__(self, Team team, Observations rows):
        self.team, self.rows, self.codes = team, rows, hashes(team, rows)
        # A table that is at most a third full keeps the probes short.
        self.table = np.full(1 << (3 * <object>rows.count).bit_length(), -1, np.int32)
        self.firsts = self.probe(rows, self.codes, True)

    def find(self, Observations others):
        """For each of the other rows, the first row of the set that equals it, or -1."""
        if others.width != self.rows.width:
            raise ValueError("the rows must be of one width")
        return self.probe(others, hashes(self.team, others), False)

    cdef probe(self, Observations rows, const uint64_t[::1] codes, bint insert):
        cdef index[::1] matches = np.empty(rows.count, np.intp)
        cdef int32_t* table = &self.table[0]
        cdef index mask = self.table.shape[0] - 1, i, slot
        cdef index check_every = grain_for(rows.width, 1, CHUNK_ROWS), next_check = 0
        with nogil:
            for i in range(rows.count):
                prefetch(table + (codes[min(i + PREFETCH_ROWS, rows.count - 1)] & mask))
                slot = codes[i] & mask
                while table[slot] >= 0 and not (codes[i] == self.codes[table[slot]]
                                                and equal_rows(rows, i, self.rows, table[slot])):
                    slot = (slot + 1) & mask
                if insert and table[slot] < 0:
                    table[slot] = <int32_t>i
                elif insert:
                    self.has_duplicates = True
                matches[i] = table[slot]
                if i == next_check:
                    next_check += check_every
                    self.team.check(0)
        return matches.base

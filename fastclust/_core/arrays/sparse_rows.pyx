"""The package's own copy of a sparse table."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport sort

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.strided cimport require_shape, strided

import numpy as np

ENTRY = np.dtype([("column", np.intp), ("value", np.float64)], align=True)

cdef enum:
    ENTRIES_PER_CHECK = 1 << 20  # A loop checks for Ctrl-C once in this many entries.
    SHORT_ROW = 32  # Up to this many entries are sorted by counting, with no branch to mispredict.

ctypedef fused integer:
    int32_t
    int64_t

# The entries that a group of rows has in one column. They are summed as differences from the first,
# so a column far from zero keeps its digits.
cdef struct Tally:
    double first, weight, total


@cython.final
cdef class SparseRows:
    """Compressed sparse rows: row i has the `entries` from `starts[i]` to `starts[i + 1]`.

    The rows never change. They have enough of an array's interface to stand in for one in a table
    or a fitted model. The entries are float64, and `dtype` is the type in which results are given.
    Nothing takes memory for a column that has no entry, so a hashed vocabulary may be of any width.
    """

    ndim = 2

    def __init__(self, starts, columns, values, index width):
        require_shape(values, (len(columns),))
        entries = np.empty(len(columns), ENTRY)
        for start in range(0, len(columns), ENTRIES_PER_CHECK):
            part = slice(start, start + ENTRIES_PER_CHECK)
            entries["column"][part], entries["value"][part] = columns[part], values[part]
            PyErr_CheckSignals()
        adopt(self, np.array(starts, np.intp), entries, width)
        self.dtype = np.dtype(np.float32 if values.dtype == np.float32 else np.float64)
        if self.count < 0 or (self.starts[0], self.starts[self.count]) != (0, self.size):
            raise ValueError("the rows must start at 0, and end at the number of entries")
        if (self.starts[1:] < self.starts[:self.count]).any():
            raise ValueError("the starts of the rows must ascend")
        cdef index i, previous
        cdef Entry entry
        for i in range(self.count):
            previous = -1
            for entry in self.entry_data[self.start_data[i]:self.start_data[i + 1]]:
                if not previous < entry.column < width:
                    raise ValueError(f"the columns of row {i} must ascend from 0 to {width - 1}")
                previous = entry.column

    @property
    def columns(self):
        return self.entries["column"]

    @property
    def values(self):
        return self.entries["value"]

    @property
    def lengths(self):
        return np.diff(self.starts)

    @property
    def shape(self):
        return self.count, self.width

    @property
    def size(self):
        return len(self.entries)

    def __len__(self):
        return self.count

    def __getitem__(self, ids):
        """Some of the rows, by a slice or an array of their numbers."""
        lengths = self.lengths[ids]
        starts = np.append(0, lengths.cumsum())
        shifts = self.starts[:self.count][ids] - starts[:len(lengths)]
        entries = self.entries[np.arange(lengths.sum()) + shifts.repeat(lengths)]
        values = entries["value"].astype(self.dtype)
        return SparseRows(starts, entries["column"], values, self.width)

    def take(self, ids, axis):
        if axis != 0:
            raise ValueError("only the rows of a sparse table can be taken")
        return self[ids]

    def __array__(self, dtype=None, copy=None):
        raise TypeError("this step needs dense data, and sparse rows are never made dense")

    def __reduce__(self):
        return SparseRows, self.parts()

    def parts(self):
        """The arguments that make these rows again."""
        return self.starts, self.columns, self.values.astype(self.dtype), self.width

    def copy(self):
        return self

    def to_array(self):
        """A dense float64 copy. This is for a few centres, and never for the caller's rows."""
        cdef double[:, ::1] array = np.zeros(self.shape)
        cdef index i
        cdef Entry entry
        for i in range(self.count):
            for entry in self.entry_data[self.start_data[i]:self.start_data[i + 1]]:
                array[i, entry.column] = entry.value
            PyErr_CheckSignals()
        return array.base

    def owners(self):
        """The row of each entry."""
        return np.arange(self.count).repeat(self.lengths)

    def holding(self, values):
        """The same entries, with other values."""
        return SparseRows(self.starts, self.columns, values, self.width)

    def compacted(self):
        """These rows without the columns that are empty. One is kept if they all are."""
        if self.width > self.size:
            used, columns = np.unique(self.columns, return_inverse=True)
        else:
            is_used = self.frequencies() > 0
            used, columns = np.flatnonzero(is_used), (is_used.cumsum() - 1)[self.columns]
        return SparseRows(self.starts, columns, self.values, max(len(used), 1))

    def frequencies(self):
        """The number of entries in each column. Call `compacted` first if the width may be huge."""
        return np.bincount(self.columns, minlength=self.width)

    def reduce(self, operation, values):
        """Reduce a value for each entry along the rows, by a ufunc. An empty row gives zero."""
        result, filled = np.zeros(self.count), np.flatnonzero(self.lengths)
        result[filled] = operation.reduceat(values, self.starts[filled])
        return result

    def joined(self, SparseRows other):
        """These rows, and then the others."""
        entries = np.concatenate([self.entries, other.entries])
        starts = np.append(self.starts, other.starts[1:] + self.size)
        return SparseRows(starts, entries["column"], entries["value"], self.width)

    def transposed(self):
        return transpose(self.start_data, self.entry_data, self.count, self.width)

    def group_means(self, const index[::1] groups, const double[::1] weights, index count):
        """For a transposed table: the weighted mean of each of `count` groups of original rows."""
        require_shape(groups.base, (self.width,))
        require_shape(weights.base, (self.width,))
        cdef const double[::1] masses = np.bincount(groups, weights, count).astype(float)
        cdef Arena arena = Arena()
        cdef Tally* tallies = <Tally*>arena.doubles_of(3 * masses.shape[0], 0)
        # The means are listed by column first, with a group in the place of each entry's column.
        cdef Entry* means = <Entry*>arena.take(self.size * sizeof(Entry))
        cdef index* starts = arena.indices_of(self.count + 1, 0)
        cdef index listed = 0, i, at, group
        cdef Entry entry
        cdef Tally* tally
        with nogil:
            for i in range(self.count):
                for at in range(self.start_data[i], self.start_data[i + 1]):
                    allow_interrupt(at)
                    entry = self.entry_data[at]
                    if weights[entry.column]:
                        tally = tallies + groups[entry.column]
                        if tally.weight == 0:
                            tally.first, means[listed].column = entry.value, groups[entry.column]
                            listed += 1
                        tally.weight += weights[entry.column]
                        tally.total += weights[entry.column] * (entry.value - tally.first)
                for at in range(starts[i], listed):
                    group = means[at].column
                    tally = tallies + group
                    means[at].value = ((tally.first + tally.total / tally.weight)
                                       * (tally.weight / masses[group]))
                    tally.weight = tally.total = 0
                starts[i + 1] = listed
        return transpose(starts, means, self.count, masses.shape[0])

    def firsts(self):
        """For each row, the first row that equals it."""
        cdef index[::1] firsts = np.empty(self.count, np.intp)
        cdef dict seen = {}
        cdef Row row
        for i in range(self.count):
            PyErr_CheckSignals()
            row = self.row(i)
            firsts[i] = seen.setdefault((<const char*>row.entries)[:row.count * sizeof(Entry)], i)
        return firsts.base


def sorted_rows(const integer[::1] starts, const integer[::1] columns,
                const cython.floating[::1] values, index width):
    """Copy the arrays of a CSR matrix in one pass, without its zeros, and sort each row.

    It raises ValueError if an entry is repeated, or the arrays do not fit together.
    """
    cdef index count = starts.shape[0] - 1, size = min(columns.shape[0], values.shape[0])
    cdef index[::1] new_starts = np.zeros(starts.shape[0], np.intp)
    entries = np.empty(size + 1, ENTRY)
    cdef Entry* out = <Entry*>strided(entries).data
    cdef index kept = 0, stop = 0, start, column, previous, i, at
    cdef bint valid = count >= 0 and starts[0] == 0 and starts[count] == columns.shape[0] == size
    cdef bint ascending
    with nogil:
        for i in range(count):
            start, stop, previous, ascending = stop, starts[i + 1], -1, True
            valid &= start <= stop <= size
            for at in range(start, stop if valid else start):
                column = columns[at]
                out[kept] = Entry(column, values[at])
                kept += values[at] != 0
                valid &= <size_t>column < <size_t>width
                ascending &= previous < column
                previous = column
            if not ascending:
                valid &= sort_entries(out + new_starts[i], kept - new_starts[i])
            new_starts[i + 1] = kept
            if start // ENTRIES_PER_CHECK != stop // ENTRIES_PER_CHECK:
                allow_interrupt(ENTRIES_PER_CHECK - 1)
    if not valid:
        raise ValueError("the arrays are not those of a CSR matrix without repeated entries")
    rows = adopt(SparseRows.__new__(SparseRows), new_starts.base, entries[:kept], width)
    rows.dtype = np.dtype(np.float32 if cython.floating is float else np.float64)
    return rows


cdef bint comes_first(const Entry& a, const Entry& b) noexcept nogil:
    return a.column < b.column


cdef bint sort_entries(Entry* entries, index count) noexcept nogil:
    """Sort by column, and tell whether all the columns differ."""
    cdef Entry[SHORT_ROW] copy
    cdef index i, j, rank, ranks = 0
    if count > SHORT_ROW:
        sort(entries, entries + count, comes_first)
        for i in range(1, count):
            if entries[i - 1].column == entries[i].column:
                return False
        return True
    memcpy(copy, entries, count * sizeof(Entry))
    for i in range(count):
        rank = 0
        for j in range(count):
            rank += copy[j].column < copy[i].column
        entries[rank] = copy[i]
        ranks += rank
    return ranks == count * (count - 1) // 2


cdef SparseRows adopt(SparseRows rows, starts, entries, index width):
    """Give a table its arrays, which are neither copied nor checked."""
    rows.starts, rows.entries, rows.count, rows.width = starts, entries, len(starts) - 1, width
    rows.start_data = <const index*>strided(starts).data
    rows.entry_data = <const Entry*>strided(entries).data
    rows.dtype = np.dtype(np.float64)
    return rows


cdef SparseRows transpose(const index* starts, const Entry* entries, index count, index width):
    """The columns of `count` rows, by a counting sort. A row's entries may be in any order."""
    cdef index[::1] places = np.zeros(width + 1, np.intp)
    transposed = np.empty(starts[count], ENTRY)
    cdef Entry* out = <Entry*>strided(transposed).data
    cdef index i, at
    with nogil:
        for at in range(starts[count]):
            allow_interrupt(at)
            places[entries[at].column + 1] += 1
            out[at].column = 0  # Otherwise the sort would take all its page faults in one step.
    places = places.base.cumsum()
    columns = adopt(SparseRows.__new__(SparseRows), places.base.copy(), transposed, count)
    with nogil:
        for i in range(count):
            for at in range(starts[i], starts[i + 1]):
                allow_interrupt(at)
                out[places[entries[at].column]] = Entry(i, entries[at].value)
                places[entries[at].column] += 1
    return columns


cdef inline int allow_interrupt(index at) except -1 nogil:
    if (at + 1) % ENTRIES_PER_CHECK == 0:
        with gil:
            PyErr_CheckSignals()
    return 0

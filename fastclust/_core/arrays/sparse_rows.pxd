cimport cython

from fastclust._core.kernels.dispatch cimport Entry
from fastclust._core.runtime.simd cimport index

cdef struct Row:  # The entries that are not zero, by ascending column.
    const Entry* entries
    index count

cdef struct Overlay:  # A walk over the columns in which either of two rows has an entry.
    Row first, second  # What is left of the rows.
    index column
    double x, y  # The two values in that column, of which one may be zero.


@cython.final
cdef class SparseRows:
    cdef readonly index count, width
    cdef readonly object starts, entries, dtype
    cdef const index* start_data
    cdef const Entry* entry_data

    cdef inline Row row(self, index i) noexcept nogil:
        return Row(self.entry_data + self.start_data[i],
                   self.start_data[i + 1] - self.start_data[i])


cdef inline Overlay overlay(Row first, Row second) noexcept nogil:
    return Overlay(first, second, 0, 0, 0)


cdef inline bint step(Overlay* both) noexcept nogil:
    """Move on to the next column, and tell whether there was one."""
    if both.first.count == 0 and both.second.count == 0:
        return False
    if both.first.count and both.second.count:
        both.column = min(both.first.entries.column, both.second.entries.column)
    else:
        both.column = both.first.entries.column if both.first.count else both.second.entries.column
    both.x, both.y = pop_value(&both.first, both.column), pop_value(&both.second, both.column)
    return True


cdef inline double pop_value(Row* row, index column) noexcept nogil:
    if row.count == 0 or row.entries.column != column:
        return 0
    cdef double value = row.entries.value
    row[0] = Row(row.entries + 1, row.count - 1)
    return value

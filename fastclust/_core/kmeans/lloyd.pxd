from libcpp.atomic cimport atomic

from fastclust._core.arrays.float_rows cimport Rows
from fastclust._core.kmeans.centres cimport Centres
from fastclust._core.kmeans.means cimport Means, Move
from fastclust._core.runtime.simd cimport index


cdef class Lloyd(Means):
    cdef Centres packed
    cdef const index[::1] order  # The centre in each lane of `packed`.
    cdef object rounded  # The centres in the points' precision. `table` is a view of them.
    cdef Rows table
    cdef double* drifts  # A bound on how far each centre has just moved.
    cdef double margin  # One plus a bound on the relative rounding error of a distance.
    cdef bint first  # Whether the centres are still the starting ones.
    cdef bint needs_variance
    cdef double mean_variance  # The columns' mean variance, known after the first update.
    cdef index centre_grain
    cdef atomic[int] inexact  # Set if some cluster's sums have lost digits.

    cdef int find_labels(self) except -1 nogil
    cdef void forget(self, index point) noexcept nogil
    cdef int assign(self) except -1 nogil
    cdef double update(self) except -1 nogil
    cdef double variance(self) except -1 nogil
    cdef int fill_empty_clusters(self) except -1 nogil
    cdef int move_centres(self) except -1 nogil
    cdef int recentre_some(self, index start, index stop, int worker) except -1 nogil
    cdef int publish(self, index start, index stop, int worker) except -1 nogil

    cdef inline Move* relabel(self, int point, int label, Move* moves) noexcept nogil:
        """Set a label. If it changes, note the move. Returns the place for the next move."""
        cdef int old = self.labels[point]
        moves[0], self.labels[point] = Move(point, old, label), label
        return moves + (label != old)

    cdef inline void count_moves(self, index start, index stop, const Move* end) noexcept nogil:
        """Record that the moves of some whole chunks of points reach up to `end`."""
        cdef index first
        for first from start <= first < stop by self.chunk:
            self.move_counts[first // self.chunk] = min(max(end - (self.moves + first), 0),
                                                        self.chunk)

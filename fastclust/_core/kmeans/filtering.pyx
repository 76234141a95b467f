"""The filtering algorithm for k-means in few columns (Kanungo and others, IEEE TPAMI 2002)."""

cimport cython
from libc.float cimport DBL_EPSILON
from libc.stdint cimport uint64_t

from fastclust._core.arrays.float_rows cimport Rows, fetch_row, value_at
from fastclust._core.kernels.dispatch cimport FILTER_WIDTH, LEAF_POINTS, Box, Candidates, kernels
from fastclust._core.kmeans.lloyd cimport Lloyd
from fastclust._core.kmeans.means cimport CHUNK, Move
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, LINE, index, lowest_bit, prefetch, round_up
from fastclust._core.runtime.strided cimport require_shape

cdef enum:
    LEVELS = 3  # Boxes come in this many sizes, from a leaf to CHUNK points.
    BRANCHES = 8  # Each box but a leaf holds this many smaller ones.
    PREFETCH_ROWS = 16  # The rows are read out of order, so they are fetched this far ahead.


cdef inline index points_at(int level) noexcept nogil:
    """The points in a box. Level 0 is that of the leaves."""
    return LEAF_POINTS if level == 0 else LEAF_POINTS * BRANCHES if level == 1 else CHUNK


cdef inline void set_range(Box* box, index k, double low, double high) noexcept nogil:
    box.middle[k] = low / 2 + high / 2
    box.reach[k] = max(high - box.middle[k], box.middle[k] - low) * (1 + 4 * DBL_EPSILON)


@cython.final
cdef class Filtering(Lloyd):
    """Nearby points are copied into leaves, under a shallow tree of boxes.

    Each box passes down only the centres that can be nearest to one of its points. Most leaves are
    left with the single centre that they had before, and their points are not read at all.
    """

    cdef const int[::1] sequence  # The points, in the order of the leaves.
    cdef double* leaves
    cdef index leaf_size
    cdef int* owners  # The centre of all of a leaf's points, or -1 if none is known to be.
    cdef Box* boxes[LEVELS]
    cdef Candidates everyone
    cdef Candidates** lists  # Each worker has one for each level.
    cdef bint stale  # Whether the leaves' copies of the labels must be read again.

    def __init__(self, Team team, points, weights, labels, centres, double radius, sequence):
        """`sequence` lists all the points, in an order that keeps near ones together."""
        super().__init__(team, points, weights, labels, centres, radius)
        require_shape(sequence, (self.rows.count,))
        if self.rows.width > FILTER_WIDTH:
            raise ValueError(f"filtering takes at most {FILTER_WIDTH} columns")
        cdef index leaves = (self.rows.count - 1) // LEAF_POINTS + 1
        # The moves of each largest box are listed together.
        self.chunk, self.chunks = CHUNK, (self.rows.count - 1) // CHUNK + 1
        self.sequence, self.leaf_size = sequence, (self.rows.width + 1) * LEAF_POINTS
        self.leaves = self.arena.doubles(leaves * self.leaf_size)
        self.owners = <int*>self.arena.take(leaves * sizeof(int))
        for level in range(LEVELS):
            self.boxes[level] = <Box*>self.arena.take(
                (self.rows.count // points_at(level) + 1) * sizeof(Box)
            )
        self.everyone = self.new_list()
        self.lists = <Candidates**>self.arena.indices(team.size)
        for worker in range(team.size):
            self.lists[worker] = <Candidates*>self.arena.take(LEVELS * sizeof(Candidates))
            for level in range(LEVELS):
                self.lists[worker][level] = self.new_list()
        with nogil:
            team.each(<Task>Filtering.fill_chunk, self, self.rows.count, CHUNK)

    cdef Candidates new_list(self) except *:
        cdef index stride = round_up(self.count, LINE) + LINE, width = self.rows.width
        cdef double* values = self.arena.doubles_of((width + 2) * stride, 0)
        for c in range(stride):
            values[c], values[width * stride + c] = INF, c
        return Candidates(width, stride, self.count, values)

    cdef int fill_chunk(self, index start, index stop, int worker) except -1 nogil:
        cdef index first, k
        cdef int level
        for first from start <= first < stop by LEAF_POINTS:
            self.fill_leaf(first, stop)
        for level in range(1, LEVELS):
            for first from start <= first < stop by points_at(level):
                for k in range(self.rows.width):
                    self.enclose(level, first, min(first + points_at(level), stop), k)
        return 0

    cdef void fill_leaf(self, index first, index stop) noexcept nogil:
        """A short leaf is padded with its last point. No label is known, so all will be set."""
        cdef double* leaf = self.leaves + first // LEAF_POINTS * self.leaf_size
        cdef const int* sequence = &self.sequence[0]
        cdef Rows rows = self.rows
        cdef double low, high, value
        cdef index i, k
        for i in range(LEAF_POINTS):
            fetch_row(&rows, sequence[min(first + i + PREFETCH_ROWS, stop - 1)])
            for k in range(rows.width):
                leaf[k * LEAF_POINTS + i] = value_at(&rows, sequence[min(first + i, stop - 1)], k)
            leaf[rows.width * LEAF_POINTS + i] = -1
        for k in range(rows.width):
            low, high = INF, -INF
            for value in leaf[k * LEAF_POINTS:(k + 1) * LEAF_POINTS]:
                low, high = min(low, value), max(high, value)
            set_range(self.boxes[0] + first // LEAF_POINTS, k, low, high)
        self.owners[first // LEAF_POINTS] = -1

    cdef void enclose(self, int level, index start, index stop, index k) noexcept nogil:
        """Fit a box around the smaller ones in it, in one column."""
        cdef index size = points_at(level - 1)
        cdef double low = INF, high = -INF, reach
        cdef Box part
        for part in self.boxes[level - 1][start // size:(stop - 1) // size + 1]:
            reach = part.reach[k] + 2 * DBL_EPSILON * (part.reach[k] + abs(part.middle[k]))
            low, high = min(low, part.middle[k] - reach), max(high, part.middle[k] + reach)
        set_range(self.boxes[level] + start // points_at(level), k, low, high)

    cdef void forget(self, index point) noexcept nogil:
        self.stale = True

    cdef int find_labels(self) except -1 nogil:
        cdef index centre, k
        for centre in range(self.count):
            for k in range(self.rows.width):
                self.everyone.values[k * self.everyone.stride + centre] = self.centres[centre, k]
        if self.stale:
            self.team.each(<Task>Filtering.fill_chunk, self, self.rows.count, CHUNK)
            self.stale = False
        return self.team.each(<Task>Filtering.assign_chunk, self, self.rows.count, CHUNK)

    cdef int assign_chunk(self, index start, index stop, int worker) except -1 nogil:
        cdef Move* moves = self.descend(LEVELS - 1, start, stop, &self.everyone,
                                        self.moves + start, worker)
        self.count_moves(start, stop, moves)
        return 0

    cdef Move* descend(self, int level, index start, index stop, const Candidates* given,
                       Move* moves, int worker) noexcept nogil:
        """Label the points of one box, for which only the `given` centres can be nearest."""
        cdef Candidates* kept = self.lists[worker] + level
        cdef index first
        if given.count > 1:
            kernels().filter_centres(self.boxes[level] + start // points_at(level), given, kept)
            given = kept
        if level == 0:
            return self.label_leaf(start, stop, given, moves, worker)
        for first from start <= first < stop by points_at(level - 1):
            moves = self.descend(level - 1, first, min(first + points_at(level - 1), stop), given,
                                 moves, worker)
        return moves

    cdef Move* label_leaf(self, index start, index stop, const Candidates* given, Move* moves,
                          int worker) noexcept nogil:
        cdef int owner = <int>given.values[given.width * given.stride] if given.count == 1 else -1
        if owner >= 0 and owner == self.owners[start // LEAF_POINTS]:
            return moves
        self.owners[start // LEAF_POINTS] = owner
        cdef double* leaf = self.leaves + start // LEAF_POINTS * self.leaf_size
        cdef uint64_t moved = kernels().label_leaf(leaf, given), waiting
        cdef index i
        self.team.count_distances((stop - start) * given.count, worker)
        moved &= ~<uint64_t>0 >> (LEAF_POINTS - (stop - start))
        waiting = moved
        while waiting:  # The labels lie far apart, so they are all fetched first.
            prefetch(&self.labels[self.sequence[start + lowest_bit(waiting)]])
            waiting &= waiting - 1
        while moved:
            i = lowest_bit(moved)
            moves = self.relabel(self.sequence[start + i], <int>leaf[given.width * LEAF_POINTS + i],
                                 moves)
            moved &= moved - 1
        return moves

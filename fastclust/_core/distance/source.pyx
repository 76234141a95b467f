"""The interface through which every algorithm gets its distances."""

from libc.math cimport M_PI, NAN, sin

from fastclust._core.kernels.dispatch cimport PAD, SIDE
from fastclust._core.kernels.transforms cimport ARC, HALF, IDENTITY, ROOT, transformed
from fastclust._core.runtime.parallel cimport CHECK_INTERVAL, Task, grain_for
from fastclust._core.runtime.simd cimport INF, round_up


cdef Source with_transform(Source source, Transform transform):
    if source.transform == transform:
        return source
    cdef Source view = source.copy()
    view.transform = transform
    return view


cdef class Source:
    """The distances from `row_count` items to `count` items, computed a tile at a time.

    Most sources are square: their rows and columns are the same items. A source never changes, so
    threads can share it; methods such as `take` and `reduced` return views. To read a tile, set
    the `ids` and `count` of two reserved blocks, pack them, and call `tile`.

    Algorithms ask a source what it can do, and never what class it has:

    points
        The `width` coordinates of each column item, or None if the items have none.
    is_stored
        The distances are read from a matrix, which is quick only along its rows. Each entry
        takes `stored_bytes`.
    is_euclidean
        The reduced distance is the squared Euclidean distance between the points. A ball can then
        bound it.
    has_box_bounds
        The reduced distance grows with the gap in each column, by a formula that the kd-tree
        knows. The gaps to a box then bound the distances to all the points in it.
    has_centroids
        The distance itself is proportional to that square, so a mean distance between clusters
        follows from their centroids and variances.
    has_sparse_centroids
        The same holds, but the items are sparse rows, and not `points`.
    has_prefix_bounds
        The items are sparse rows, and the reduced distance is a plain sum over their columns, so
        an `InvertedIndex` can bound it.
    is_lower_bound
        The values are only lower bounds, because this is another source's `screen`. If its
        `looseness` is not zero, no reduced distance is over 1 + looseness times its bound, plus the
        `shortfall` of both items.
    marks_pairs
        This screen has no tiles of values. `mark_near` sets a bit for each pair that it cannot
        rule out, and `value_pairs` gives the values of those.
    largest
        A bound on the finite distances, or zero if none is known.
    cost
        The rough nanoseconds for one pair. It chooses among plans, and never changes a result.
    """

    @property
    def has_centroids(self):
        return self.is_euclidean and (self.transform == IDENTITY or self.transform == HALF)

    @property
    def has_sparse_centroids(self):
        return False

    @property
    def has_prefix_bounds(self):
        return False

    @property
    def has_box_bounds(self):
        return self.is_euclidean

    @property
    def copies_coincide(self):
        """Whether two equal rows are at distance zero, so that one can stand for both."""
        return True

    @property
    def sums_in_order(self):
        """Whether each distance has the bits that a plain loop over the columns would give."""
        return True

    cdef Source copy(self):
        """A subclass with fields of its own extends this."""
        cdef Source copy = type(self).__new__(type(self))
        copy.count, copy.row_count, copy.cost = self.count, self.row_count, self.cost
        copy.points, copy.width, copy.point_bytes = self.points, self.width, self.point_bytes
        copy.transform, copy.stored_bytes = self.transform, self.stored_bytes
        copy.is_stored, copy.is_euclidean = self.is_stored, self.is_euclidean
        copy.is_lower_bound, copy.largest = self.is_lower_bound, self.largest
        copy.marks_pairs, copy.looseness = self.marks_pairs, self.looseness
        return copy

    cpdef Source reduced(self):
        """A view that leaves out the transform. `restore` applies it to the values that matter."""
        return with_transform(self, IDENTITY)

    cpdef Source transformed_like(self, Source other):
        """A view of a screen that bounds the other's distances, and not its reduced ones."""
        return with_transform(self, other.transform)

    cpdef Source squared(self):
        """A view of the squares of the distances."""
        if self.transform != ROOT:
            raise NotImplementedError("this source cannot square its distances")
        return self.reduced()

    cpdef Source screen(self):
        """The cheapest source whose values are never above this one's reduced distances."""
        return self.reduced()

    cpdef Source against(self, Observations rows):
        """A view from other rows to the same columns. Columns that are packed stay valid."""
        raise NotImplementedError("only a source with points takes other rows")

    def take(self, ids):
        """A square view of some of the items, in the order given."""
        raise NotImplementedError("only a source with points can be reordered")

    def first_copies(self):
        """For a source without `points`: the first item that equals each, or None if unknown."""

    def coordinates(self, const index[::1] ids):
        """A float64 copy of some of the points, as they stand now."""
        raise NotImplementedError("only a Euclidean source gives its coordinates")

    def reduce(self, double distance):
        """The reduced distance that stands for a distance."""
        if self.transform == ROOT:
            return distance * distance
        if self.transform == HALF:
            return 2 * distance if distance < 2 else INF
        if self.transform == ARC:
            return (2 * sin(distance / 2)) ** 2 if distance < M_PI else INF
        return distance

    def restore(self, double[:] values):
        """Turn reduced distances into distances, in place."""
        with nogil:
            for i in range(values.shape[0]):
                values[i] = transformed(self.transform, values[i])

    cdef Block reserve(self, Arena arena, index capacity) except *:
        """An empty block with room for `capacity` packed points."""
        capacity = round_up(capacity, PAD)
        cdef char* data = <char*>arena.take(capacity * self.point_bytes)
        return Block(0, NULL, data, arena.doubles(capacity), False, False)

    cdef Block cut(self, const Block* block, index start, index count) noexcept nogil:
        """Up to `count` points of a block. Columns start at a multiple of PAD; rows, of half it."""
        return Block(min(count, block.count - start), block.ids + start,
                     block.data + start * self.point_bytes, block.norms + start, block.from_rows,
                     False)

    cdef void pack(self, Block* block) noexcept nogil:
        """Lay out the block's points for `compute`, converting them from the caller's type."""

    cdef double pair(self, index row, index column) noexcept nogil:
        """One reduced distance. It is needed only of a source that has a screen or a bound."""
        return NAN

    cdef int compute(self, const Block* rows, const Block* columns, double* out,
                     index stride) except -1 nogil:
        """What a subclass does for `tile`."""
        with gil:
            raise NotImplementedError

    cdef int tile(self, const Block* rows, const Block* columns, double* out, index stride,
                  Team team, int worker) except -1 nogil:
        """Write the distances of two packed blocks. Each row may spill up to a multiple of PAD.

        A tile that takes long is computed in pieces, so that Ctrl-C is seen between them.
        """
        team.count_distances(rows.count * columns.count, worker)
        if rows.count * columns.count * self.cost < CHECK_INTERVAL:
            return self.compute(rows, columns, out, stride)
        cdef index height = grain_for(columns.count * self.cost, PAD // 2, rows.count)
        cdef index width = grain_for(height * self.cost, PAD, columns.count), top, left
        cdef Block band, strip
        for top from 0 <= top < rows.count by height:
            band = self.cut(rows, top, height)
            for left from (top - top % PAD if rows.upper else 0) <= left < columns.count by width:
                strip = self.cut(columns, left, width)
                self.compute(&band, &strip, out + top * stride + left, stride)
                team.check(worker)
        return 0

    cdef int pack_and_tile(self, Block* rows, Block* columns, double* out, Team team,
                           int worker) except -1 nogil:
        """A tile of stride SIDE, for two blocks that are used once and so are not packed yet."""
        self.pack(rows)
        self.pack(columns)
        return self.tile(rows, columns, out, SIDE, team, worker)

    cdef void mark_near(self, const Block* rows, Reach row_reach, const Block* columns,
                        Reach column_reach, uint64_t* mask) noexcept nogil:
        """For a source that `marks_pairs`. `mask` has MASK_WORDS words for each of SIDE rows."""

    cdef void value_pairs(self, const Block* rows, const Block* columns, NearPair* pairs,
                          index count) noexcept nogil:
        """Fill in the values of some pairs of a tile, for a source that `marks_pairs`."""
        for i in range(count):
            pairs[i].value = self.pair(rows.ids[pairs[i].row], columns.ids[pairs[i].column])

    cdef double shortfall(self, const Block* block, index i) noexcept nogil:
        """For a source with a `looseness`: what one packed item may take from a bound."""
        return INF

    cdef void read_run(self, index row, index start, index count, double* out) noexcept nogil:
        """For a stored source: `count` entries of a row, from a column right of the diagonal."""


cdef class Packing:
    """Many items of a source, packed once for a pass over them."""

    def __init__(self, Source source, index capacity):
        self.source = source
        self.arena = Arena()
        self.whole = source.reserve(self.arena, capacity)

    cdef int fill(self, Team team, const index* ids, index count) except -1 nogil:
        self.whole.ids, self.whole.count = ids, count
        return team.each(<Task>Packing.pack_some, self, count,
                         grain_for(self.source.point_bytes / 4.0 + 1, PAD, SIDE))

    cdef int pack_some(self, index start, index stop, int worker) except -1 nogil:
        cdef Block block = self.cut(start, stop - start)
        self.source.pack(&block)
        return 0

    cdef Block cut(self, index start, index count) noexcept nogil:
        return self.source.cut(&self.whole, start, count)

    cdef Block pack_rows(self, index start, const index* ids, index count) noexcept nogil:
        """Pack rows that are needed only now into the room from `start`, a multiple of PAD."""
        cdef Block block = Block(count, ids, self.whole.data + start * self.source.point_bytes,
                                 self.whole.norms + start, True, False)
        self.source.pack(&block)
        return block

"""Where distances come from."""

from libc.math cimport M_PI, ldexp, sin

from fastclust._core.formulas cimport ARC, AS_IS, HALF, ROOT, finished
from fastclust._core.kernels cimport PAD, SIDE
from fastclust._core.primitives cimport INF, round_up
from fastclust._core.team cimport Task


cdef class Source:
    """The distances among `count` items, a tile at a time. Safe to share between threads.

    To read a tile, set the `ids` and `count` of two reserved blocks, and pack them.
    """

    def defer_finish(self):
        """Yield cheaper values in the same order from now on. Returns the `Finish` left undone."""
        finish, self.finish = self.finish, AS_IS
        return finish

    cdef Block reserve(self, Arena arena, index capacity) except *:
        capacity = round_up(capacity, PAD)
        cdef char* data = <char*>arena.take(capacity * self.point_bytes)
        return Block(0, NULL, data, arena.doubles(capacity), NULL, False)

    cdef Block cut(self, const Block* block, index start, index count) noexcept nogil:
        """Up to `count` points of a block, from a multiple of PAD; or for rows, of half that."""
        return Block(min(count, block.count - start), block.ids + start,
                     block.data + start * self.point_bytes, block.norms + start, block.table,
                     False)

    cdef void pack(self, Block* block) noexcept nogil:
        pass

    cdef void tile(self, const Block* rows, const Block* columns, double* out,
                   index stride) noexcept nogil:
        """Write the distances of two packed blocks. Each row may spill up to a multiple of PAD."""

    cdef void gather(self, Block* rows, Block* columns, double* out) noexcept nogil:
        """A tile of stride SIDE, for two blocks that are used once and so are not packed yet."""
        self.pack(rows)
        self.pack(columns)
        self.tile(rows, columns, out, SIDE)


cdef class Packing:
    """Many items of a source, packed once for a pass over them."""

    def __init__(self, Source source, index capacity):
        self.source = source
        self.arena = Arena()
        self.whole = source.reserve(self.arena, capacity)

    cdef int fill(self, Team team, const index* ids, index count) except -1 nogil:
        self.whole.ids, self.whole.count = ids, count
        return team.each(<Task>Packing.pack_some, self, count, SIDE)

    cdef int pack_some(self, index start, index stop, int worker) except -1 nogil:
        cdef Block block = self.cut(start, stop - start)
        self.source.pack(&block)
        return 0

    cdef Block cut(self, index start, index count) noexcept nogil:
        return self.source.cut(&self.whole, start, count)

    cdef Block pack_at(self, index start, const index* ids, index count) noexcept nogil:
        """Use the room from `start`, a multiple of PAD, for items that are needed only now."""
        cdef Block block = Block(count, ids, self.whole.data + start * self.source.point_bytes,
                                 self.whole.norms + start, self.whole.table, False)
        self.source.pack(&block)
        return block


def undo_finish(Finish finish, double distance, int exponent):
    """The deferred value that stands for a distance over 2^exponent."""
    distance = ldexp(distance, -exponent)
    if finish == ROOT:
        return distance * distance
    if finish == HALF:
        return 2 * distance if distance < 2 else INF
    if finish == ARC:
        return (2 * sin(distance / 2)) ** 2 if distance < M_PI else INF
    return distance


def apply_finish(Finish finish, double[:] values):
    """Turn deferred values into distances, in place."""
    with nogil:
        for i in range(values.shape[0]):
            values[i] = finished(finish, values[i])

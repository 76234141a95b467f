# Finds the nearest two k-means centres to each row of a batch.

from cython cimport floating
from libc.stdint cimport uint64_t

from fastclust._core.kernels.centre_distances cimport VECTORS, measure
from fastclust._core.kernels.dispatch cimport BATCH, NARROW, NearestTwo, CentrePanels
from fastclust._core.runtime.simd cimport (
    INF, LANES, LINE, gathered, if_equal, if_less, index, less_bits, load, lowest_bit,
    multiply_add, prefetch, splat, store, vec, vmax, vmin, vsqrt, zipped,
)

cdef enum:
    ALL_LANES = (1 << LANES) - 1
    PREFETCH_BYTES = 512  # After this much of a row, the processor foresees the rest.

cdef struct Ranks:
    vec id, best, second  # The id means nothing unless `best` is finite.


cdef inline void rank(Ranks* ranks, vec x, vec id, bint by_id) noexcept nogil:
    """Update each lane's best two with a candidate.

    A tie goes to the lowest id if `by_id`, and otherwise, more cheaply, to the earlier candidate.
    """
    cdef vec kept = if_equal(x, ranks.best, vmin(id, ranks.id), ranks.id) if by_id else ranks.id
    ranks.id = if_less(x, ranks.best, id, kept)
    ranks.second = vmin(ranks.second, vmax(ranks.best, x))
    ranks.best = vmin(x, ranks.best)


cdef inline void halve(Ranks* ranks, int count) noexcept nogil:
    """One step of a reduction across lanes, from 2 * count Ranks to `count`.

    The upper lanes of each are merged into its lower lanes, and two such halves are interleaved.
    """
    cdef Ranks a, b
    for r in range(count):
        a, b = ranks[r], ranks[r + count]
        ranks[r] = Ranks(zipped(a.id, b.id, 0), zipped(a.best, b.best, 0),
                         vmin(zipped(a.second, b.second, 0), zipped(a.second, b.second, 1)))
        rank(ranks + r, zipped(a.best, b.best, 1), zipped(a.id, b.id, 1), True)


cdef inline void rank_wide(const CentrePanels* panels, const double* squares, uint64_t groups,
                           Ranks* result) noexcept nogil:
    """Rank the centres for LANES rows, from their `squares`. The result has a lane for each row."""
    cdef index stride = panels.count * panels.lanes, span = panels.per_group * panels.lanes
    cdef index first, k, r
    cdef Ranks[LANES] ranks
    for r in range(LANES):
        ranks[r] = Ranks(splat(INF), splat(INF), splat(INF))
    while groups:
        first = lowest_bit(groups) * span
        groups &= groups - 1
        for k from first <= k < min(first + span, panels.centres) by LANES:
            for r in range(LANES):
                rank(ranks + r, load(squares + r * stride + k), load(panels.ids + k), True)
    halve(ranks, LANES // 2)
    halve(ranks, LANES // 4)
    halve(ranks, LANES // 8)
    result[0] = ranks[0]


cdef inline bint rank_narrow(const floating** rows, index width, const CentrePanels* panels,
                             uint64_t groups, Ranks* ranks, bint by_id) noexcept nogil:
    """Rank the centres with one row in each lane, and tell whether any row's best two tie."""
    cdef index first, panel, c, k, v
    cdef const double* lines
    cdef vec[NARROW][VECTORS] points
    cdef vec total, gap
    cdef bint tied = False
    for v in range(VECTORS):
        ranks[v] = Ranks(splat(INF), splat(INF), splat(INF))
        for k in range(width):
            points[k][v] = gathered(rows + v * LANES, k)
    while groups:
        first = lowest_bit(groups) * panels.per_group
        groups &= groups - 1
        for panel in range(first, min(first + panels.per_group, panels.count)):
            lines = <const double*>panels.data + panel * LINE * width
            for c in range(min(LINE, panels.centres - panel * LINE)):
                for v in range(VECTORS):
                    gap = points[0][v] - splat(lines[c])
                    total = gap * gap
                    for k in range(1, width):
                        gap = points[k][v] - splat(lines[k * LINE + c])
                        total = multiply_add(gap, gap, total)
                    rank(ranks + v, total, splat(panels.ids[panel * LINE + c]), by_id)
    for v in range(VECTORS):
        tied |= less_bits(ranks[v].best, ranks[v].second) != ALL_LANES
    return tied


cdef inline void rank_by_width(const floating** rows, const CentrePanels* panels, uint64_t groups,
                               Ranks* ranks) noexcept nogil:
    """Unroll the loops for small widths, and pay for breaking ties by id only if there is one."""
    if (rank_narrow(rows, 1, panels, groups, ranks, False) if panels.width == 1 else
            rank_narrow(rows, 2, panels, groups, ranks, False) if panels.width == 2 else
            rank_narrow(rows, 3, panels, groups, ranks, False) if panels.width == 3 else
            rank_narrow(rows, panels.width, panels, groups, ranks, False)):
        rank_narrow(rows, panels.width, panels, groups, ranks, True)


cdef inline void rank_batch(const CentrePanels* panels, const char** rows, uint64_t groups,
                            double* scratch, Ranks* ranks) noexcept nogil:
    cdef index v
    if panels.width > NARROW:
        measure(panels, rows, groups, scratch)
        for v in range(VECTORS):
            rank_wide(panels, scratch + v * LANES * panels.count * panels.lanes, groups, ranks + v)
    elif panels.is_float32:
        rank_by_width(<const float**>rows, panels, groups, ranks)
    else:
        rank_by_width(<const double**>rows, panels, groups, ranks)
    for v in range(VECTORS):
        ranks[v].id = if_less(ranks[v].best, splat(INF), ranks[v].id, splat(0))


cdef inline void find_nearest_two(const CentrePanels* panels, const char** rows, uint64_t groups,
                                  double* scratch, NearestTwo* nearest) noexcept nogil:
    """Find the nearest two centres to each of BATCH rows, among the selected groups."""
    cdef Ranks[VECTORS] ranks
    cdef index v
    rank_batch(panels, rows, groups, scratch, ranks)
    for v in range(VECTORS):
        store(nearest.ids + v * LANES, ranks[v].id)
        store(nearest.best + v * LANES, vsqrt(ranks[v].best))
        store(nearest.second + v * LANES, vsqrt(ranks[v].second))


cdef inline bint label(const CentrePanels* panels, const char* data, index count, double* scratch,
                       double low, int* labels, double* squares) noexcept nogil:
    """Write the nearest centre to each of `count` consecutive rows, and its squared distance.

    `squares` has room for a multiple of BATCH. Returns False if some row's least square is not
    finite, or its second least is not above `low`.
    """
    cdef CentrePanels own = panels[0]
    cdef index stride = own.width * (sizeof(float) if own.is_float32 else sizeof(double))
    cdef index first, size, r, v, at
    cdef uint64_t groups = ~<uint64_t>0 >> (63 - (own.count - 1) // own.per_group)
    cdef uint64_t sound = ALL_LANES
    cdef const char* rows[BATCH]
    cdef Ranks[VECTORS] ranks
    cdef double[BATCH] ids
    for first from 0 <= first < count by BATCH:
        size = min(count - first, BATCH)
        for r in range(BATCH):
            rows[r] = data + (first + min(r, size - 1)) * stride
            # Fetch two batches ahead, unless a row fits in one cache line of 64 bytes.
            for at in range(0, min(stride, PREFETCH_BYTES) if stride > 64 else 0, 64):
                prefetch(rows[r] + 2 * BATCH * stride + at)
        rank_batch(&own, rows, groups, scratch, ranks)
        for v in range(VECTORS):
            store(ids + v * LANES, ranks[v].id)
            store(squares + first + v * LANES, ranks[v].best)
            sound &= less_bits(ranks[v].best, splat(INF)) & less_bits(splat(low), ranks[v].second)
        for r in range(size):
            labels[first + r] = <int>ids[r]
    return sound == ALL_LANES

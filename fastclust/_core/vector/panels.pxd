# Compares rows, read in place, with packed k-means centres. Differences are taken first, so the
# error is relative to each distance, wherever the data lie.

from cython cimport floating
from libc.stdint cimport uint64_t

from fastclust._core.kernels cimport BATCH, NARROW, Panels, Verdict
from fastclust._core.primitives cimport (
    INF, LANES, LINE, fvec, if_equal, if_less, index, lane, lanes_min, less_bits, load, lowest_bit,
    multiply_add, pack, splat, splat_lane, store, vec, vmax, vmin, widen,
)

cdef enum:
    VECTORS = LINE // LANES  # in a cache line
    ROWS = BATCH // VECTORS  # so that eight sums are in flight

cdef struct Ranks:
    vec id, best, second


cdef inline void measure_panel(const pack* panel, const char** rows, index width, double* out,
                               index stride) noexcept nogil:
    cdef pack[BATCH] total
    cdef pack gap
    cdef int halves = 1 if pack is vec or LANES == 1 else 2, r, v, half
    cdef int vectors = LINE * sizeof(double) // sizeof(pack), first, count = min(vectors, VECTORS)
    cdef index k
    for first from 0 <= first < vectors by VECTORS:
        for r in range(ROWS):
            for v in range(count):
                gap = panel[first + v] - splat_lane(<const pack*>rows[r], 0)
                total[r * VECTORS + v] = gap * gap
        for k in range(1, width):
            for r in range(ROWS):
                for v in range(count):
                    gap = panel[k * vectors + first + v] - splat_lane(<const pack*>rows[r], k)
                    total[r * VECTORS + v] = multiply_add(gap, gap, total[r * VECTORS + v])
        for r in range(ROWS):
            for v in range(count):
                for half in range(halves):
                    store(out + r * stride + ((first + v) * halves + half) * LANES,
                          widen(total[r * VECTORS + v], half))


cdef inline void measure(const Panels* panels, const char** rows, uint64_t groups,
                         double* out) noexcept nogil:
    """The squares from BATCH rows to the centres of some groups, in rows of count * lanes."""
    cdef index stride = panels.count * panels.lanes, width = panels.width, first, panel, r
    cdef const char* data
    cdef double* at
    while groups:
        first = lowest_bit(groups) * panels.per_group
        groups &= groups - 1
        for panel in range(first, min(first + panels.per_group, panels.count)):
            data = panels.data + panel * width * LINE * sizeof(double)
            for r from 0 <= r < BATCH by ROWS:
                at = out + r * stride + panel * panels.lanes
                if panels.single:
                    measure_panel(<const fvec*>data, rows + r, width, at, stride)
                else:
                    measure_panel(<const vec*>data, rows + r, width, at, stride)


cdef inline void rank(Ranks* ranks, vec x, vec id, bint by_id) noexcept nogil:
    """Take a candidate in each lane. A tie goes to the lowest id, or more cheaply to the first."""
    cdef vec kept = if_equal(x, ranks.best, vmin(id, ranks.id), ranks.id) if by_id else ranks.id
    ranks.id = if_less(x, ranks.best, id, kept)
    ranks.second = vmin(ranks.second, vmax(ranks.best, x))
    ranks.best = vmin(ranks.best, x)


cdef inline Verdict verdict(double id, double best, double second) noexcept nogil:
    """A row with no finite square has an infinite id, which no integer can hold."""
    return Verdict(<index>id if id < INF else 0, best, second)


cdef inline void judge_wide(const Panels* panels, const double* squares, uint64_t groups,
                            Verdict* verdicts) noexcept nogil:
    cdef index stride = panels.count * panels.lanes, span = panels.per_group * panels.lanes
    cdef index first, k, r
    cdef Ranks[BATCH] ranks
    cdef vec id, least
    for r in range(BATCH):
        ranks[r] = Ranks(splat(INF), splat(INF), splat(INF))
    while groups:
        first = lowest_bit(groups) * span
        groups &= groups - 1
        for k from first <= k < min(first + span, stride) by LANES:
            for r in range(BATCH):
                rank(ranks + r, load(squares + r * stride + k), load(panels.ids + k), True)
    for r in range(BATCH):
        least = splat(lanes_min(ranks[r].best))
        id = splat(lanes_min(if_equal(ranks[r].best, least, ranks[r].id, splat(INF))))
        verdicts[r] = verdict(lane(id, 0), lane(least, 0),
                              lanes_min(if_equal(ranks[r].id, id, ranks[r].second, ranks[r].best)))


cdef inline bint rank_narrow(const floating* centres, index width, const Panels* panels,
                             const double* points, uint64_t groups, Ranks* ranks,
                             bint by_id) noexcept nogil:
    """Tells whether any lane is tied."""
    cdef index lanes = LINE * sizeof(double) // sizeof(floating), first, panel, c, k, v
    cdef const floating* lines
    cdef vec total, gap
    cdef bint tied = False
    for v in range(VECTORS):
        ranks[v] = Ranks(splat(INF), splat(INF), splat(INF))
    while groups:
        first = lowest_bit(groups) * panels.per_group
        groups &= groups - 1
        for panel in range(first, min(first + panels.per_group, panels.count)):
            lines = centres + panel * lanes * width
            for c in range(min(lanes, panels.centres - panel * lanes)):
                for v in range(VECTORS):
                    gap = load(points + v * LANES) - splat(lines[c])
                    total = gap * gap
                    for k in range(1, width):
                        gap = load(points + k * BATCH + v * LANES) - splat(lines[k * lanes + c])
                        total = multiply_add(gap, gap, total)
                    rank(ranks + v, total, splat(panels.ids[panel * lanes + c]), by_id)
    for v in range(VECTORS):
        tied |= less_bits(ranks[v].best, ranks[v].second) != (1 << LANES) - 1
    return tied


cdef inline void judge_narrow(const floating* centres, index width, const Panels* panels,
                              const char** rows, uint64_t groups, Verdict* verdicts) noexcept nogil:
    """Each point has a lane, so no lanes need comparing at the end. Sums are in float64."""
    cdef double[NARROW * BATCH] points
    cdef Ranks[VECTORS] ranks
    cdef index k, r, v
    for k in range(width):
        for r in range(BATCH):
            points[k * BATCH + r] = (<const floating*>rows[r])[k]
    if rank_narrow(centres, width, panels, points, groups, ranks, False):
        rank_narrow(centres, width, panels, points, groups, ranks, True)
    for v in range(VECTORS):
        for r in range(LANES):
            verdicts[v * LANES + r] = verdict(lane(ranks[v].id, r), lane(ranks[v].best, r),
                                              lane(ranks[v].second, r))


cdef inline void judge_by_width(const floating* centres, const Panels* panels, const char** rows,
                                uint64_t groups, Verdict* verdicts) noexcept nogil:
    if panels.width == 2:
        judge_narrow(centres, 2, panels, rows, groups, verdicts)
    elif panels.width == 3:
        judge_narrow(centres, 3, panels, rows, groups, verdicts)
    else:
        judge_narrow(centres, panels.width, panels, rows, groups, verdicts)


cdef inline void judge(const Panels* panels, const char** rows, uint64_t groups, double* scratch,
                       Verdict* verdicts) noexcept nogil:
    """The nearest two centres of some groups to each of BATCH rows."""
    if panels.width > NARROW:
        measure(panels, rows, groups, scratch)
        judge_wide(panels, scratch, groups, verdicts)
    elif panels.single:
        judge_by_width(<const float*>panels.data, panels, rows, groups, verdicts)
    else:
        judge_by_width(<const double*>panels.data, panels, rows, groups, verdicts)


cdef inline void save(const double* squares, index stride, index count, const double* own,
                      const double* weights, double* savings, int* nearer) noexcept nogil:
    """Add up what each lane would save rows on their `own` squares, and mark the lanes that do."""
    cdef index k, r
    cdef vec total, x
    for r in range(count):
        nearer[r] = 0
    for k from 0 <= k < stride by LANES:
        total = load(savings + k)
        for r in range(count):
            x = load(squares + r * stride + k)
            total = total + weights[r] * vmax(own[r] - x, splat(0))
            nearer[r] |= less_bits(x, splat(own[r])) << k
        store(savings + k, total)

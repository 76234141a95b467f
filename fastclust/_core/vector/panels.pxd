# Compares rows, read in place, with packed k-means centres. Differences are taken first, so the
# error is relative to each distance, wherever the data lie.

from libc.stdint cimport uint64_t

from fastclust._core.kernels cimport BATCH, Panels, Verdict
from fastclust._core.primitives cimport (
    INF, LANES, LINE, fvec, if_equal, if_less, index, lane, lanes_min, less_bits, load, lowest_bit,
    multiply_add, pack, splat, splat_lane, store, vec, vmax, vmin, widen,
)

cdef enum:
    VECTORS = LINE // LANES  # in a cache line
    ROWS = BATCH // VECTORS  # so that eight sums are in flight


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


cdef inline void judge(const Panels* panels, const double* squares, uint64_t groups,
                       Verdict* verdicts) noexcept nogil:
    """The two least of each row that `measure` wrote. A tie goes to the lowest id."""
    cdef index stride = panels.count * panels.lanes, span = panels.per_group * panels.lanes
    cdef index first, k, r
    cdef vec[BATCH] best, second, ids
    cdef vec x, id, least
    for r in range(BATCH):
        best[r] = second[r] = ids[r] = splat(INF)
    while groups:
        first = lowest_bit(groups) * span
        groups &= groups - 1
        for k from first <= k < min(first + span, stride) by LANES:
            id = load(panels.ids + k)
            for r in range(BATCH):
                x = load(squares + r * stride + k)
                ids[r] = if_less(x, best[r], id, if_equal(x, best[r], vmin(id, ids[r]), ids[r]))
                second[r] = vmin(second[r], vmax(best[r], x))
                best[r] = vmin(best[r], x)
    for r in range(BATCH):
        least = splat(lanes_min(best[r]))
        id = splat(lanes_min(if_equal(best[r], least, ids[r], splat(INF))))
        verdicts[r] = Verdict(<index>lane(id, 0), lane(least, 0),
                              lanes_min(if_equal(ids[r], id, second[r], best[r])))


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

# Compares rows, read in place, with packed k-means centres. Differences are taken first, so the
# error is relative to each distance, wherever the data lie.

from cython cimport floating
from libc.stdint cimport uint64_t

from fastclust._core.kernels.dispatch cimport BATCH, CentrePanels
from fastclust._core.runtime.simd cimport (
    LANES, LINE, fvec, index, less_bits, load, lowest_bit, multiply_add, pack, splat,
    splat_lane, store, vec, vmax, widen,
)

cdef enum:
    VECTORS = LINE // LANES  # The number of vectors in a cache line.


cdef inline pack broadcast(const pack* _kind, const floating* row, index k) noexcept nogil:
    """Put row[k] in every lane. `_kind` only selects the type of vector."""
    if pack is vec:
        return splat(row[k])
    else:
        return splat_lane(<const fvec*>row, k)


cdef inline void measure_part(const pack* lines, int count, const floating** rows, index width,
                              double* out, index stride) noexcept nogil:
    """Compare `count` vectors of centres with BATCH / count rows.

    That makes BATCH independent sums, which hides the latency of each addition.
    """
    cdef pack[BATCH] total
    cdef pack gap
    cdef int halves = 1 if pack is vec or LANES == 1 else 2, r, v, half
    cdef index step = LINE * sizeof(double) // sizeof(pack), k
    for r in range(BATCH // count):
        for v in range(count):
            gap = lines[v] - broadcast(lines, rows[r], 0)
            total[r * count + v] = gap * gap
    for k in range(1, width):
        for r in range(BATCH // count):
            for v in range(count):
                gap = lines[k * step + v] - broadcast(lines, rows[r], k)
                total[r * count + v] = multiply_add(gap, gap, total[r * count + v])
    for r in range(BATCH // count):
        for v in range(count):
            for half in range(halves):
                store(out + r * stride + (v * halves + half) * LANES,
                      widen(total[r * count + v], half))


cdef inline void measure_panel(const pack* lines, index centres, const floating** rows,
                               index width, double* out, index stride) noexcept nogil:
    """Compare BATCH rows with one panel. Vectors of `out` beyond the last centre are not set."""
    cdef index lanes = sizeof(pack) // (sizeof(double) if pack is vec else sizeof(float))
    cdef index vectors = (centres + lanes - 1) // lanes, v, r
    for v in range(0, vectors - 1, 2):
        for r from 0 <= r < BATCH by BATCH // 2:
            measure_part(lines + v, 2, rows + r, width, out + r * stride + v * lanes, stride)
    if vectors % 2:
        measure_part(lines + vectors - 1, 1, rows, width, out + (vectors - 1) * lanes, stride)


cdef inline void measure(const CentrePanels* panels, const char** rows, uint64_t groups,
                         double* out) noexcept nogil:
    """Write the squared distances from BATCH rows to the centres of the selected groups.

    `out` has panels.count * panels.lanes entries for each row.
    """
    cdef index lanes = panels.lanes, width = panels.width, stride = panels.count * lanes
    cdef index first, panel, centres
    cdef const char* data
    cdef double* at
    while groups:
        first = lowest_bit(groups) * panels.per_group
        groups &= groups - 1
        for panel in range(first, min(first + panels.per_group, panels.count)):
            data = panels.data + panel * width * LINE * sizeof(double)
            centres = lanes if VECTORS == 1 else min(panels.centres - panel * lanes, lanes)
            at = out + panel * lanes
            if lanes > LINE:
                measure_panel(<const fvec*>data, min(centres, 2 * LINE), <const float**>rows, width,
                              at, stride)
            elif panels.is_float32:
                measure_panel(<const vec*>data, min(centres, LINE), <const float**>rows, width, at,
                              stride)
            else:
                measure_panel(<const vec*>data, min(centres, LINE), <const double**>rows, width, at,
                              stride)


cdef inline void save(const double* squares, index stride, index count, const double* own,
                      const double* weights, double* savings, int* nearer) noexcept nogil:
    """Add to `savings` how much each k-means++ candidate would lower the cost of some rows.

    `own[r]` is row r's squared distance to its nearest centre so far. Bit k of `nearer[r]` is set
    if candidate k is nearer than that.
    """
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

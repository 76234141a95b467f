"""The heights at which leaves first share a cluster, and their correlation with the distances."""

cimport cython
from libc.math cimport NAN, sqrt

from fastclust._core.dendrogram.tree cimport Tree
from fastclust._core.distance.source cimport Packing, Source
from fastclust._core.kernels.dispatch cimport PAD, SIDE, Block
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport index
from fastclust._core.runtime.strided cimport require_shape, row_origin

cdef struct Moments:
    double count, mean_x, mean_y
    double xx, xy, yy  # Sums of products of the deviations from the means.


@cython.internal
cdef class CopheneticRows:
    """Computes the cophenetic matrix a row at a time."""

    cdef Team team
    cdef Tree tree
    cdef Arena arena
    cdef const double[::1] heights
    cdef const index[::1] starts, parents
    cdef double* scratch

    def __init__(self, Team team, Tree tree, heights):
        self.team, self.tree, self.heights, self.arena = team, tree, heights, Arena()
        self.starts, self.parents = tree.starts(), tree.parents()
        self.scratch = self.arena.doubles(team.size * tree.count)
        team.begin("cophenetic distances", tree.count * (tree.count - 1) // 2)

    cdef int row(self, index leaf, double* out, int worker) except -1 nogil:
        """Write the cophenetic distances from a leaf to every leaf with a higher number.

        In left-to-right order, the leaves on the far side of each ancestor form one run, and all
        have that ancestor's height.
        """
        cdef index count = self.tree.count, node = leaf, row, sibling, k
        cdef double* by_place = self.scratch + worker * count
        cdef double* run
        cdef double height
        while self.parents[node] >= 0:
            row = self.parents[node] - count
            sibling = self.tree.pairs[row, 0] + self.tree.pairs[row, 1] - node
            run, height = by_place + self.starts[sibling], self.heights[row]
            for k in range(self.tree.populations[sibling]):
                run[k] = height
            node = count + row
        for k in range(leaf + 1, count):
            out[k - leaf - 1] = by_place[self.starts[k]]
        return self.team.advance(count - leaf - 1, worker)


@cython.internal
cdef class Writer(CopheneticRows):
    cdef double* out

    def write(self, double[::1] out):
        self.out = &out[0]
        with nogil:
            self.team.each(<Task>Writer.write_band, self, self.tree.count - 1, PAD)

    cdef int write_band(self, index start, index stop, int worker) except -1 nogil:
        for i in range(start, stop):
            self.row(i, self.out + row_origin(i, self.tree.count) + i + 1, worker)
        return 0


@cython.internal
cdef class Correlation(CopheneticRows):
    """Compares a band of cophenetic rows with tiles of distances, so its memory is linear."""

    cdef Source source
    cdef Packing columns, rows
    cdef index band_height
    cdef double scale
    cdef double* bands
    cdef double* tiles
    cdef Moments* moments  # Each row has its own, so neither threads nor bands change a sum.

    def compute(self, Source source, double scale, index band_height):
        cdef index count = source.count
        cdef const index* ids = self.arena.ascending(count)
        cdef Moments total = Moments(0, 0, 0, 0, 0, 0)
        self.tree.require_leaves(count)
        self.source, self.scale, self.band_height = source, scale, min(band_height, PAD)
        self.columns, self.rows = Packing(source, count), Packing(source, self.team.size * PAD)
        self.bands = self.arena.doubles(self.team.size * self.band_height * count)
        self.tiles = self.arena.doubles(self.team.size * PAD * SIDE)
        self.moments = <Moments*>self.arena.take(count * sizeof(Moments))
        with nogil:
            self.columns.fill(self.team, ids, count)
            self.team.each(<Task>Correlation.measure_band, self, count, self.band_height)
            for row in range(count):
                merge_moments(&total, self.moments[row])
        if not (total.xx > 0 and total.yy > 0):
            return NAN
        return max(-1.0, min(total.xy / sqrt(total.xx) / sqrt(total.yy), 1.0))

    cdef int measure_band(self, index start, index stop, int worker) except -1 nogil:
        cdef index count = self.tree.count, i, left, first
        cdef double* band = self.bands + worker * self.band_height * count
        cdef double* tile = self.tiles + worker * PAD * SIDE
        cdef Block rows = self.rows.pack_rows(worker * PAD, self.columns.whole.ids + start,
                                              stop - start)
        cdef Block columns
        for i in range(start, stop):
            self.row(i, band + (i - start) * count + i + 1, worker)
            self.moments[i] = Moments(0, 0, 0, 0, 0, 0)
        for left from start - start % SIDE <= left < count by SIDE:
            columns = self.columns.cut(left, SIDE)
            self.source.tile(&rows, &columns, tile, SIDE, self.team, worker)
            for i in range(start, min(stop, left + columns.count - 1)):
                first = max(left, i + 1)
                merge_moments(self.moments + i, moments_of(
                    band + (i - start) * count + first, tile + (i - start) * SIDE + first - left,
                    self.scale, left + columns.count - first,
                ))
            self.team.check(worker)
        return 0


cdef inline Moments moments_of(const double* x, const double* y, double y_scale,
                               index count) noexcept nogil:
    """The moments of a short run of pairs (x, y * y_scale).

    Sums are taken about the first pair, so they cancel little, and a constant run gives exactly 0.
    """
    cdef double sum_x = 0, sum_y = 0, xx = 0, xy = 0, yy = 0, dx, dy
    for k in range(count):
        dx, dy = x[k] - x[0], (y[k] - y[0]) * y_scale
        sum_x, sum_y = sum_x + dx, sum_y + dy
        xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
    dx, dy = sum_x / count, sum_y / count
    return Moments(count, x[0] + dx, y[0] * y_scale + dy,
                   xx - dx * sum_x, xy - dx * sum_y, yy - dy * sum_y)


cdef inline void merge_moments(Moments* total, Moments part) noexcept nogil:
    """The pairwise update of Chan, Golub and LeVeque."""
    if part.count == 0:
        return
    cdef double dx = part.mean_x - total.mean_x, dy = part.mean_y - total.mean_y
    cdef double share = part.count / (total.count + part.count), weight = total.count * share
    total.count += part.count
    total.mean_x += share * dx
    total.mean_y += share * dy
    total.xx += part.xx + weight * dx * dx
    total.xy += part.xy + weight * dx * dy
    total.yy += part.yy + weight * dy * dy


def write_cophenetic(Team team, Tree tree, out):
    """Write the condensed matrix of cophenetic distances. Each worker holds one row."""
    require_shape(out, (tree.count * (tree.count - 1) // 2,))
    if len(out):
        Writer(team, tree, tree.heights).write(out)


def correlation(Team team, Tree tree, heights, Source source, double scale, index band_height):
    """Pearson's correlation of the source's distances, times `scale`, with cophenetic distances.

    `heights` stands in for the tree's own. Each worker holds `band_height` + 1 rows at most.
    """
    require_shape(heights, (tree.count - 1,))
    return Correlation(team, tree, heights).compute(source, scale, band_height)

"""The shortest edge between each two of a few components, from one pass."""

cimport cython
from libc.math cimport nextafter

from fastclust._core.runtime.arena cimport Arena
from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.kernels.dispatch cimport SIDE, Block, kernels
from fastclust._core.runtime.simd cimport INF, LINE, index
from fastclust._core.distance.source cimport Packing, Source
from fastclust._core.runtime.parallel cimport Task

import numpy as np

cdef struct Edge:
    double length
    index a, b

EDGE = np.dtype([("length", np.float64), ("a", np.intp), ("b", np.intp)], align=True)


@cython.internal
cdef class Bridges:
    """Each worker keeps a table. Ties go to the lowest ends, so their union is always the same."""

    cdef Clusters forest
    cdef Source bounds
    cdef Arena arena
    cdef Packing packing
    cdef const index[::1] order, parts, ends  # by place: the point, its component, its run's end
    cdef Edge[:, :, ::1] tables
    cdef double* tiles
    cdef index groups

    cdef int visit(self, index pair, index stop, int worker) except -1 nogil:
        cdef index top = pair // self.groups * SIDE, left = pair % self.groups * SIDE, r, run, end
        cdef Block rows = self.packing.cut(top, SIDE), columns = self.packing.cut(left, SIDE)
        cdef double* tile = self.tiles + worker * SIDE * SIDE
        if top > left or self.ends[top] >= left + columns.count:
            return self.forest.team.advance(1, worker)
        self.bounds.tile(&rows, &columns, tile, SIDE, self.forest.team, worker)
        for r in range(top, top + rows.count):
            run = max(left, self.ends[r])
            while run < left + columns.count:
                end = min(self.ends[run], left + columns.count)
                if self.parts[r] != self.parts[run]:
                    self.offer(&self.tables[worker, self.parts[r], self.parts[run]], self.order[r],
                               &self.order[run], tile + (r - top) * SIDE + run - left, end - run)
                run = end
        return self.forest.team.advance(1, worker)

    cdef inline void offer(self, Edge* best, index a, const index* others, const double* values,
                           index count) noexcept nogil:
        cdef index c = 0, b
        cdef double length
        while c < count:
            if count - c >= LINE:
                c = kernels().first_below(values, c, count, nextafter(best.length, INF))
            if c < count and values[c] <= best.length:
                b, length = others[c], self.forest.adjusted(a, others[c], values[c])
                if length <= best.length and self.bounds.is_lower_bound:
                    length = self.forest.adjusted(a, b, self.forest.source.pair(a, b))
                if length < best.length or length == best.length and (
                    a < best.a or a == best.a and b < best.b
                ):
                    best[0] = Edge(length, a, b)
            c += 1


def shortest_edges_between_components(Clusters forest, Source bounds):
    """Edges among which are the shortest between each two components, in order of length."""
    cdef Bridges job = Bridges()
    cdef index count = bounds.count
    parts = np.unique(<double[:count]>forest.components, return_inverse=True)[1]
    # Sorted by component, whole tiles are skipped; but a matrix is only quick to read as it lies.
    order = np.arange(count) if bounds.is_stored else parts.argsort(kind="stable")
    parts = parts[order]
    run_ends = np.append(np.flatnonzero(np.diff(parts)) + 1, count)
    tables = np.full((forest.team.size, forest.count, forest.count), np.array((INF, 0, 0), EDGE))
    job.forest, job.bounds, job.arena = forest, bounds, Arena()
    job.order, job.parts, job.ends = order, parts, run_ends.repeat(np.diff(run_ends, prepend=0))
    job.tables, job.packing, job.groups = tables, Packing(bounds, count), (count + SIDE - 1) // SIDE
    job.tiles = job.arena.doubles(forest.team.size * SIDE * SIDE)
    forest.team.begin("linking", job.groups * job.groups)
    with nogil:
        job.packing.fill(forest.team, &job.order[0], count)
        forest.team.each(<Task>Bridges.visit, job, job.groups * job.groups, 1)
    edges = tables[tables["length"] < INF]
    return edges[np.lexsort((edges["b"], edges["a"], edges["length"]))]

"""Finds the shortest edge between every two of a few components, in one pass over all pairs."""

cimport cython
from libc.math cimport nextafter

from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.distance.source cimport Packing, Source
from fastclust._core.kernels.dispatch cimport SIDE, Block, kernels
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, LINE, index

import numpy as np

cdef struct Edge:
    double length
    index a, b

EDGE = np.dtype([("length", np.float64), ("a", np.intp), ("b", np.intp)], align=True)


@cython.internal
cdef class ShortestEdges:
    """Each worker keeps a table of the shortest edge that it has seen between every two components.

    Ties go to the lowest-numbered ends, so the best edge of all does not depend on the threads.
    """

    cdef Clusters forest
    cdef Source bounds
    cdef Arena arena
    cdef Packing packing
    # For each place in the packing: the point, its component, and the end of the run of consecutive
    # places with that component.
    cdef const index[::1] order, components, run_ends
    cdef Edge[:, :, ::1] tables
    cdef double* tiles
    cdef index groups

    cdef int visit_tile(self, index pair, index stop, int worker) except -1 nogil:
        cdef index top = pair // self.groups * SIDE, left = pair % self.groups * SIDE, r, run, end
        cdef Block rows = self.packing.cut(top, SIDE), columns = self.packing.cut(left, SIDE)
        cdef double* tile = self.tiles + worker * SIDE * SIDE
        if top > left or self.run_ends[top] >= left + columns.count:
            return self.forest.team.advance(1, worker)
        self.bounds.tile(&rows, &columns, tile, SIDE, self.forest.team, worker)
        for r in range(top, top + rows.count):
            run = max(left, self.run_ends[r])
            while run < left + columns.count:
                end = min(self.run_ends[run], left + columns.count)
                if self.components[r] != self.components[run]:
                    self.offer(&self.tables[worker, self.components[r], self.components[run]],
                               self.order[r], &self.order[run],
                               tile + (r - top) * SIDE + run - left, end - run)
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
    """Return edges in order of length, including the shortest between every two components."""
    cdef ShortestEdges job = ShortestEdges()
    cdef index count = bounds.count
    components = np.unique(<double[:count]>forest.components, return_inverse=True)[1]
    # Sorting by component lets whole tiles be skipped, but a stored matrix is quick to read only in
    # its own order.
    order = np.arange(count) if bounds.is_stored else components.argsort(kind="stable")
    components = components[order]
    run_ends = np.append(np.flatnonzero(np.diff(components)) + 1, count)
    tables = np.full((forest.team.size, forest.count, forest.count), np.array((INF, 0, 0), EDGE))
    job.forest, job.bounds, job.arena = forest, bounds, Arena()
    job.order, job.components = order, components
    job.run_ends = run_ends.repeat(np.diff(run_ends, prepend=0))
    job.tables, job.packing, job.groups = tables, Packing(bounds, count), (count + SIDE - 1) // SIDE
    job.tiles = job.arena.doubles(forest.team.size * SIDE * SIDE)
    forest.team.begin("linking", job.groups * job.groups)
    with nogil:
        job.packing.fill(forest.team, &job.order[0], count)
        forest.team.each(<Task>ShortestEdges.visit_tile, job, job.groups * job.groups, 1)
    edges = tables[tables["length"] < INF]
    return edges[np.lexsort((edges["b"], edges["a"], edges["length"]))]

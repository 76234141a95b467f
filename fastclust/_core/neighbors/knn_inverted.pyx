"""Nearest-neighbour lists of sparse rows, from their inverted index."""

from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.distance.sparse cimport untied
from fastclust._core.kernels.dispatch cimport kernels
from fastclust._core.neighbors.inverted_index cimport InvertedIndex, Probe, Visit
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport INF, index

import numpy as np

cdef enum:
    GRAIN = 64  # A task makes this many searches.


cdef class InvertedKnnGraph(KnnGraph):
    """Each row's nearest rows, or its nearest in other components if the clusters have those.

    The lists of the largest component stay empty, with a limit of zero. It has the most searches to
    make, and the others will find their edges to it.
    """

    cdef InvertedIndex inverted
    cdef Clusters clusters
    cdef double largest  # The component with the most rows.
    cdef index* run_ends  # For each place in `by_norm`, where the run of its component ends.

    def __init__(self, Clusters clusters, InvertedIndex inverted, index length):
        super().__init__(clusters.team, inverted.source.count, length)
        self.clusters, self.inverted, self.exact = clusters, inverted, True
        self.run_ends = self.arena.indices_of(self.count, self.count)
        cdef const double* components = clusters.components
        cdef const index[::1] order = inverted.by_norm
        cdef index place
        cdef bint joined
        if components:
            numbers = np.asarray(<double[:self.count]>clusters.components, np.intp)
            self.largest = np.bincount(numbers).argmax()
        self.team.begin("neighbours", self.count)
        with nogil:
            for place in reversed(range(self.count - 1 if components else 0)):
                joined = components[order[place]] == components[order[place + 1]]
                self.run_ends[place] = self.run_ends[place + 1] if joined else place + 1
            self.team.each(<Task>InvertedKnnGraph.search, self, self.count, GRAIN)
        self.clusters = None

    def renewed(self, Clusters forest):
        return InvertedKnnGraph(forest, self.inverted, self.lists.length)

    cdef int search(self, index start, index stop, int worker) except -1 nogil:
        cdef const double* components = self.clusters.components
        cdef Probe probe
        self.clear(start, stop, worker)
        for row in range(start, stop):
            if components and components[row] == self.largest:
                self.lists.limits[row] = 0
                continue
            probe = Probe(row, INF, -1, worker)
            self.inverted.search(&probe, <Visit>InvertedKnnGraph.offer, self, self.run_ends,
                                 components)
        return self.team.advance(stop - start, worker)

    cdef int offer(self, Probe* probe, index other) except -1 nogil:
        cdef const double* components = self.clusters.components
        if not components or components[other] != components[probe.row]:
            kernels().insert(&self.lists, probe.row, other, self.clusters.adjusted(
                probe.row, other, self.inverted.source.pair(probe.row, other)
            ))
            probe.limit = untied(self.lists.limits[probe.row])
            if self.clusters.adjusted(probe.row, probe.row, 0) >= probe.limit:
                probe.limit = 0  # No key is under the row's own core distance.
        return 0

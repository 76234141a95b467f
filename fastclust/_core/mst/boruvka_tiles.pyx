"""Boruvka's algorithm, with passes over all pairs to renew the neighbour lists."""

from fastclust._core.distance.source cimport Source
from fastclust._core.mst.boruvka cimport Boruvka
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.runtime.simd cimport INF, index

from fastclust._core.mst.component_edges import edges_between_components
from fastclust._core.neighbors.knn_graph import TileKnnGraph


cdef class TileBoruvka(Boruvka):
    """Each pass lists every point's nearest neighbours in other components."""

    def grow(self, Source bounds, KnnGraph neighbours, index few):
        """Join all the components. Once there are only a `few`, one last pass joins them.

        `bounds` is the source or its screen. An exact pass at least halves the number of
        components, so a screen is dropped as soon as it does worse than that.
        """
        cdef index length = neighbours.lists.length, before = self.count
        cdef bint exact_pass = False
        self.neighbours = neighbours
        while self.use_up_lists() > 1 and not (exact_pass and self.count == before):
            if (renewed := self.neighbours.renewed(self)) is not None:
                self.neighbours = renewed
                continue
            if self.count <= few:
                tiles = self.source.screen() if bounds.marks_pairs else bounds
                for height, a, b in edges_between_components(self, self.neighbours, tiles).tolist():
                    self.add_edge(a, b, height)  # This is Kruskal's algorithm.
                break
            if 2 * self.count > before and not self.neighbours.exact:
                bounds = self.source
            before, self.neighbours = self.count, TileKnnGraph(self, bounds, length)
            exact_pass = self.neighbours.exact
        for i in range(1, self.count):  # Components that no edge has joined are infinitely apart.
            self.add_edge(self.roots[0], self.roots[i], INF)
        self.compact_edges()

    cdef index use_up_lists(self) except -1:
        """Take rounds for as long as the lists prove an edge. Returns the components left."""
        cdef index before = -1
        with nogil:
            while 1 < self.count != before:
                before = self.count
                self.take_proven_edges()
        return self.count

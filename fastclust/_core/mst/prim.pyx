"""Prim's algorithm on the whole distance matrix, for small input."""

cimport cython

from fastclust._core.clusters.clusters cimport Clusters
from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport PAD, Least, kernels
from fastclust._core.kernels.lance_williams cimport REACH, SINGLE, Merge
from fastclust._core.linkage.matrix_finder cimport MatrixFinder
from fastclust._core.neighbors.knn_graph cimport KnnGraph
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, LINE, index, round_up


@cython.internal
cdef class CoreDistances(KnnGraph):
    """`find` computes core distances, and `apply` turns the matrix into mutual reachability."""

    cdef MatrixFinder matrix
    cdef index rank
    cdef double factor
    cdef double* cores

    cdef int find(self, index start, index stop, int worker) except -1 nogil:
        cdef index point
        self.clear(start, stop, worker)
        kernels().offer(&self.lists, self.matrix.rows[start], self.matrix.stride, start,
                        stop - start, 0, self.count, False)
        for point in range(start, stop):
            self.cores[point] = (
                self.factor * self.lists.values[point * self.lists.length + self.rank - 1]
            )
        return 0

    cdef int apply(self, index start, index stop, int worker) except -1 nogil:
        cdef index point
        for point in range(start, stop):
            kernels().to_keys(REACH, self.matrix.rows[point], self.cores[point], self.cores,
                              self.count)
        return 0


cdef grow_spanning_tree(MatrixFinder matrix):
    """Prim's algorithm from position 0, which orders tied edges as SciPy does."""
    cdef double* to_tree = matrix.rows[0]
    cdef index last = 0
    cdef Least found
    with nogil:
        while matrix.clusters.count > 1:
            matrix.floors[last] = INF
            kernels().update(SINGLE, Merge(0, 1, 1), matrix.rows[last], to_tree, matrix.weights,
                             matrix.count)
            found = matrix.least_in(to_tree, 0, last)
            # `last` may not be the edge's true end, but every point that joined since that end did
            # so at no greater height, so the dendrogram is the same.
            matrix.clusters.record(last, found.at, found.value)
            last = found.at


def prim_on_matrix(Team team, Source source, index rank, double factor):
    """Return Clusters whose merges give the single-linkage tree under mutual reachability.

    A point's core distance is `factor` times the distance to its `rank`-th nearest other point.
    With rank 0, the distances are used as they are.
    """
    cdef Clusters forest = Clusters(team, source, "single", None)
    cdef CoreDistances job = CoreDistances(team, source.count, round_up(rank, LINE))
    job.matrix, job.rank, job.factor = MatrixFinder(forest), rank, factor
    job.cores = job.arena.doubles_of(source.count + LINE, 0)
    if rank:
        with nogil:
            team.each(<Task>CoreDistances.find, job, job.count, PAD)
            team.each(<Task>CoreDistances.apply, job, job.count, PAD)
    team.begin("merging", source.count - 1)
    grow_spanning_tree(job.matrix)
    return forest

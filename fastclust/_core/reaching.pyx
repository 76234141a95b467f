"""A small spanning tree under mutual reachability, from the whole matrix."""

cimport cython

from fastclust._core.clusters cimport Clusters
from fastclust._core.formulas cimport REACH
from fastclust._core.kernels cimport PAD, kernels
from fastclust._core.neighbours cimport Neighbours
from fastclust._core.primitives cimport LINE, index, round_up
from fastclust._core.proximity cimport Proximities, grow_spanning_tree
from fastclust._core.source cimport Source
from fastclust._core.team cimport Task, Team


@cython.internal
cdef class Cores(Neighbours):
    cdef Proximities matrix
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
            kernels().rekey(REACH, self.matrix.rows[point], self.cores[point], self.cores,
                            self.count)
        return 0


def span_on_matrix(Team team, Source source, index rank, double factor):
    """A core is `factor` times the distance to a point's neighbour of `rank`; 0 is itself."""
    cdef Clusters forest = Clusters(team, source, "single", None)
    cdef Cores job = Cores(team, source.count, round_up(rank, LINE))
    job.matrix, job.rank, job.factor = Proximities(forest), rank, factor
    job.cores = job.arena.doubles_of(source.count + LINE, 0)
    if rank:
        with nogil:
            team.each(<Task>Cores.find, job, job.count, PAD)
            team.each(<Task>Cores.apply, job, job.count, PAD)
    grow_spanning_tree(job.matrix)
    return forest

"""The interface between the merging algorithms and the searches for a nearest cluster."""


cdef class Finder:
    """Answers nearest-neighbour questions about clusters, and follows their merges."""

    def __init__(self, Clusters clusters):
        self.clusters, self.team, self.count = clusters, clusters.team, clusters.count
        self.arena = Arena()

    cdef bint is_live(self, index a) noexcept nogil:
        """Whether a cluster is still at this position."""
        return self.clusters.weights[a] > 0

    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil:
        """Find a nearest cluster and its distance; or if none is proven, -1 and a lower bound."""
        with gil:
            raise NotImplementedError

    cdef int try_nearest(self, index a, Least* found, int worker) except -1 nogil:
        """Like `nearest`, but free to give up early, and safe inside a parallel loop."""
        return self.nearest(a, found, worker)

    cdef int merge(self, index a, index b, double height) except -1 nogil:
        """Merge a into b, where a < b."""
        self.clusters.merge(a, b, height)
        return 0

    cdef int finish_merges(self) except -1 nogil:
        """Do any work that `merge` put off. This must be called before the next search."""
        return 0

    cdef int report(self) except -1 nogil:
        """Report the merges so far as progress, and raise if the call is to end."""
        self.team.done.store(self.clusters.source.count - self.clusters.count)
        return self.team.check(0)


cdef class Searches:
    """The result of each cluster's last search, and a queue of the clusters to search from next."""

    def __init__(self, Finder finder):
        self.finder, self.arena = finder, Arena()
        self.answers = <Least*>self.arena.take(finder.count * sizeof(Least))
        self.queue = self.arena.ascending(finder.count)
        self.changed = self.arena.indices_of(finder.count, 0)

    cdef int search_queued(self, index start, index stop, int worker) except -1 nogil:
        cdef index i
        for i in range(start, stop):
            self.finder.try_nearest(self.queue[i], self.answers + self.queue[i], worker)
        return 0

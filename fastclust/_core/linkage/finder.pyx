"""The interface between an order of merging and a way to find nearest clusters."""


cdef class Finder:
    """Answers nearest-neighbour questions about clusters, and follows their merges."""

    def __init__(self, Clusters clusters):
        self.clusters, self.team, self.count = clusters, clusters.team, clusters.count
        self.arena = Arena()

    cdef bint holds(self, index a) noexcept nogil:
        """Whether a cluster is still at this position."""
        return self.clusters.weights[a] > 0

    cdef int nearest(self, index a, Least* found, int worker) except -1 nogil:
        """A nearest cluster and its distance; or, if none is proven, -1 and a lower bound."""
        with gil:
            raise NotImplementedError

    cdef int guess(self, index a, Least* found, int worker) except -1 nogil:
        """Like `nearest`, but free to give up early, and safe inside a parallel loop."""
        return self.nearest(a, found, worker)

    cdef int merge(self, index a, index b, double height) except -1 nogil:
        """Merge a into b, where a < b."""
        self.clusters.merge(a, b, height)
        return 0

    cdef int tidy(self) except -1 nogil:
        """Called between merges and the next search."""
        return 0

    cdef int report(self) except -1 nogil:
        """Report the merges so far as progress, and raise if the call is to end."""
        self.team.done.store(self.clusters.source.count - self.clusters.count)
        return self.team.check(0)


cdef class Searches:
    """The last answer for each cluster, and the clusters to ask about next."""

    def __init__(self, Finder finder):
        self.finder, self.arena = finder, Arena()
        self.answers = <Least*>self.arena.take(finder.count * sizeof(Least))
        self.queue = self.arena.ascending(finder.count)
        self.changed = self.arena.indices_of(finder.count, 0)

    cdef int ask(self, index start, index stop, int worker) except -1 nogil:
        cdef index i
        for i in range(start, stop):
            self.finder.guess(self.queue[i], self.answers + self.queue[i], worker)
        return 0

"""The rounds of Boruvka's algorithm for a minimum spanning tree."""

from libc.stdint cimport uint64_t

from fastclust._core.distance.source cimport Source
from fastclust._core.kernels.dispatch cimport Lists
from fastclust._core.kernels.lance_williams cimport REACH, keyed
from fastclust._core.runtime.parallel cimport Task, Team
from fastclust._core.runtime.simd cimport INF, LINE, lowest_bit, prefetch
from fastclust._core.runtime.strided cimport require_shape
from fastclust._core.runtime.unionfind cimport find, unite

cdef enum:
    GRAIN = 4096  # A task takes this many points or roots, since each is cheap.
    # The lists of this many points are fetched together, to overlap cache misses.
    PREFETCH_POINTS = 64

cdef double USED_UP = -INF  # This replaces the limit of a list that can prove no more edges.


cdef inline index or_else(index point, index fallback) noexcept nogil:
    """The point, or the fallback if it is -1. A compiler would make a choice into a branch."""
    return point + (-<index>(point < 0) & fallback + 1)


cdef class Boruvka(Clusters):
    """In each round, every component that can prove its shortest outgoing edge adds that edge.

    Edges that would close a cycle are all of one length, so dropping any of them is right. `cores`
    are core distances in the source's units. With them, a length is the mutual reachability
    distance: the greatest of the distance and the core distances of the two ends.
    """

    def __init__(self, Team team, Source source, const double[::1] cores=None):
        super().__init__(team, source, "single", None)
        cdef index count = self.count
        self.sets, self.roots = self.arena.indices_of(count, -1), self.arena.ascending(count)
        self.components = self.arena.doubles(count)
        self.proposals = <int*>self.arena.take(count * sizeof(int))
        self.out_edges = <Least*>self.arena.take(count * sizeof(Least))
        self.best = <Least*>self.arena.take(count * sizeof(Least))
        for point in range(count):
            self.components[point] = point
            self.out_edges[point], self.best[point] = Least(-1, 0), Least(-1, INF)
        if cores is not None:
            require_shape(cores.base, (count,))
            self.form, self.traits = REACH, self.arena.doubles(count)
            for point in range(count):
                self.traits[point] = cores[point]

    def measure_again(self):
        """Recompute the edges' lengths with `Source.pair`, so that they match it to the last bit.
        """
        cdef index edge, a, b
        with nogil:
            for edge in range(self.source.count - 1):
                a, b = self.merge_ends[2 * edge], self.merge_ends[2 * edge + 1]
                self.merge_heights[edge] = self.adjusted(a, b, self.source.pair(a, b))

    cdef void read_lists(self, index start, index stop) noexcept nogil:
        """Use the neighbour lists to replace the outgoing edges that no longer leave a component.
        """
        cdef int[PREFETCH_POINTS + 1] stale
        cdef Lists* lists = &self.neighbours.lists
        cdef index first, point, other, count, i
        cdef bint inside
        for first from start <= first < stop by PREFETCH_POINTS:
            count = 0
            # This loop has no branch to mispredict.
            for point in range(first, min(first + PREFETCH_POINTS, stop)):
                other = self.out_edges[point].at
                inside = self.components[or_else(other, point)] == self.components[point]
                self.out_edges[point].at, stale[count] = other | -<index>inside, point
                count += inside & (lists.limits[point] != USED_UP)
            for i in range(count):
                prefetch(lists.values + stale[i] * lists.length)
                prefetch(lists.ids + stale[i] * lists.length)
            for i in range(count):
                read_list(self, lists, stale[i])

    cdef int read_and_propose(self, index start, index stop, int worker) except -1 nogil:
        cdef Proposals chunk
        cdef index point
        self.read_lists(start, stop)
        self.open_proposals(&chunk, start)
        for point in range(start, stop):
            self.propose(&chunk, point)
        self.close_proposals(&chunk, stop)
        return 0

    cdef void accept_proposals(self) noexcept nogil:
        """Update `best` from the proposals. A component's best may be only a lower bound."""
        cdef index at = 0, point
        cdef Least* best
        while at < self.source.count:
            point = self.proposals[at]
            at = -point if point < 0 else at + 1
            if point >= 0:
                best = self.best + <index>self.components[point]
                if beats(self.out_edges[point], best.value):
                    best[0] = Least(point if self.out_edges[point].at >= 0 else -1,
                                    self.out_edges[point].value)

    cdef int take_proven_edges(self) except -1 nogil:
        """Run a round on the lists alone. A component waits if a bound is under its best edge."""
        self.team.each(<Task>Boruvka.read_and_propose, self, self.source.count, GRAIN)
        self.accept_proposals()
        return self.join()

    cdef void add_edge(self, index point, index other, double length) noexcept nogil:
        """Add an edge, unless it closes a cycle. It is stored at the index of the root it ends."""
        cdef index a = find(self.sets, <index>self.components[point])
        cdef index b = find(self.sets, <index>self.components[other])
        if a == b:
            return
        cdef index place = a + b - unite(self.sets, a, b)
        self.merge_ends[2 * place], self.merge_ends[2 * place + 1] = point, other
        self.merge_heights[place] = length

    cdef int join(self) except -1 nogil:
        """Add each component's best edge, and label each point with its new root."""
        cdef index i, point, root, kept = 0
        self.team.each(<Task>Boruvka.join_nearby, self, self.count, GRAIN)
        for i in range(self.count):
            point = self.best[self.roots[i]].at
            if point >= 0:
                self.add_edge(point, self.out_edges[point].at, self.out_edges[point].value)
        self.team.each(<Task>Boruvka.find_roots, self, self.count, GRAIN)
        self.team.each(<Task>Boruvka.set_components, self, self.source.count, GRAIN)
        for i in range(self.count):
            root = self.roots[kept] = self.roots[i]
            self.best[root] = Least(-1, INF)
            kept += self.sets[root] < 0
        self.count = kept
        self.team.done.store(self.source.count - self.count)
        return self.team.check(0)

    cdef int join_nearby(self, index start, index stop, int worker) except -1 nogil:
        """Add the edges within a range of the roots, whose sets no other chunk touches."""
        cdef index lowest = self.roots[start], highest = self.roots[stop - 1], i, point
        for i in range(start, stop):
            point = self.best[self.roots[i]].at
            if point >= 0 and lowest <= self.components[self.out_edges[point].at] <= highest:
                self.add_edge(point, self.out_edges[point].at, self.out_edges[point].value)
                self.best[self.roots[i]].at = -1
        return 0

    cdef int find_roots(self, index start, index stop, int worker) except -1 nogil:
        """Store the new root of each old root in `best`, for `set_components` to read."""
        cdef index i
        for i in range(start, stop):
            self.best[self.roots[i]].at = find(self.sets, self.roots[i])
        return 0

    cdef int set_components(self, index start, index stop, int worker) except -1 nogil:
        cdef index point
        for point in range(start, stop):
            self.components[point] = self.best[<index>self.components[point]].at
        return 0

    cdef void compact_edges(self) noexcept nogil:
        """Move the last edge to the index of the final root, the only one that holds no edge."""
        cdef index root = find(self.sets, 0), last = self.source.count - 1
        if root < last:
            self.merge_ends[2 * root] = self.merge_ends[2 * last]
            self.merge_ends[2 * root + 1] = self.merge_ends[2 * last + 1]
            self.merge_heights[root] = self.merge_heights[last]


cdef inline void read_list(Boruvka self, Lists* lists, index point) noexcept nogil:
    """Find a point's shortest outgoing edge in its list, or else mark the list as used up."""
    cdef const double* values = lists.values + point * lists.length
    cdef const double* ids = lists.ids + point * lists.length
    cdef double radius = max(lists.limits[point], self.traits[point] if self.traits else 0), length
    cdef Least found = Least(-1, INF)
    cdef index first, at, other
    cdef uint64_t outside
    for first from 0 <= first < lists.length by LINE:
        outside = 0
        for at in range(first, min(first + LINE, lists.length)):
            other = <index>ids[at]
            outside |= (self.components[or_else(other, point)]
                        != self.components[point]) << at - first
        while outside:
            at = first + lowest_bit(outside)
            length, other = values[at], <index>ids[at]
            if length >= found.value:
                break
            if not self.neighbours.exact:
                length = self.source.pair(point, other)
            if self.traits:
                length = keyed(REACH, length, self.traits[point], self.traits[other])
            if length < found.value:
                found = Least(other, length)
            outside &= outside - 1 if length > values[at] else 0
        if found.value <= values[min(first + LINE, lists.length) - 1]:
            break
    if found.at >= 0 and found.value <= radius:
        self.out_edges[point] = found
    else:
        self.out_edges[point].value, lists.limits[point] = radius, USED_UP

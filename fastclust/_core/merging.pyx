"""The three orders in which to merge: along a chain, in rounds, or closest pair first.

Under a reducible rule a merge never brings a cluster nearer to a third. Then two clusters may
merge as soon as neither has anything nearer, and the tree does not depend on the order.
"""

cimport cython
from libcpp.utility cimport pair

from fastclust._core.formulas cimport WARD
from fastclust._core.heap cimport priority_queue
from fastclust._core.team cimport Task

cdef enum:
    GRAIN = 64  # searches in a chunk
    CHECK_EVERY = 16  # steps between looks at the clock

    # A round pays while it makes one merge for this many searches,
    SEARCHES_PER_MERGE = 16
    # and looking a cluster over costs this fraction of a search.
    LOOKS_PER_SEARCH = 16

cdef enum State:
    FREE
    CHAINED
    STUCK  # its nearest neighbour, or one further down its chain, cannot be proven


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


cpdef follow_chain(Finder finder, bint deep=False):
    """The nearest-neighbour chain: step to ever nearer neighbours until two are each other's.

    A tie goes to the previous cluster in the chain, and then to the finder's choice. The chain
    starts from the lowest position; or if `deep`, from the last cluster made, so that few merged
    clusters are alive at a time. It merges all that the finder can prove.
    """
    cdef Arena arena = Arena()
    cdef index* chain = arena.indices(finder.count)
    cdef double* links = arena.doubles(finder.count)  # to the previous cluster in the chain
    cdef index* states = arena.indices_of(finder.count, FREE)
    cdef index length = 0, start = 0, steps = 0, a, b
    cdef Least found
    deep &= finder.clusters.rule != WARD  # which merges small clusters first, in any order
    with nogil:
        while finder.clusters.count > 1 and not finder.spent:
            if length == 0:
                while start < finder.count and (states[start] == STUCK or not finder.holds(start)):
                    start += 1
                if start == finder.count:
                    break
                chain[0], states[start], length = start, CHAINED, 1
            a = chain[length - 1]
            finder.nearest(a, &found, 0)
            # A neighbour from inside the chain can be nearer than the last link only by rounding.
            if length > 1 and (found.value >= links[length - 1]
                               or found.at >= 0 and states[found.at] == CHAINED):
                length -= 2
                b = chain[length]
                states[a] = states[b] = FREE
                finder.merge(min(a, b), max(a, b), links[length + 1])
                finder.tidy()
                if deep and length == 0:
                    chain[0], states[max(a, b)], length = max(a, b), CHAINED, 1
            elif found.at < 0 or states[found.at] == STUCK:
                while length:
                    length -= 1
                    states[chain[length]] = STUCK
            else:
                chain[length], links[length], states[found.at] = found.at, found.value, CHAINED
                length += 1
            steps += 1
            if steps % CHECK_EVERY == 0:
                report(finder)


cdef inline int report(Finder finder) except -1 nogil:
    finder.team.done.store(finder.clusters.source.count - finder.clusters.count)
    return finder.team.check(0)


@cython.internal
cdef class Searches:
    """The last answer for each cluster, and the clusters to ask about next."""

    cdef Finder finder
    cdef Arena arena
    cdef Least* answers
    cdef index* queue
    cdef index* changed  # when each cluster last took part in a merge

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


def merge_in_rounds(Finder finder):
    """Search in parallel, merge all mutual neighbours, and repeat for as long as that pays."""
    cdef Searches searches = Searches(finder)
    cdef Least* answers = searches.answers
    cdef index* changed = searches.changed
    cdef index* live = searches.arena.ascending(finder.count)
    cdef index alive = finder.count, queued = finder.count, turn = 0, before, a, b, i
    with nogil:
        while alive > 1 and not finder.spent:
            finder.team.each(<Task>Searches.ask, searches, queued, GRAIN)
            turn += 1
            for i in range(alive):
                a = live[i]
                b = answers[a].at
                # b need not point back: under ties it is enough that it has nothing nearer.
                if b >= 0 and answers[a].value <= answers[b].value:
                    if changed[a] != turn and changed[b] != turn:
                        changed[a] = changed[b] = turn
                        answers[min(a, b)].at = -2
                        finder.merge(min(a, b), max(a, b), answers[a].value)
                if i % 4096 == 0:
                    report(finder)
            finder.tidy()
            before, alive, queued = alive, 0, 0
            for i in range(before):
                a = live[i]
                b = answers[a].at
                live[alive] = searches.queue[queued] = a
                alive += b != -2
                queued += (b != -2) & ((changed[a] == turn) | (changed[a if b < 0 else b] == turn))
            if (before - alive) * SEARCHES_PER_MERGE <= queued + alive // LOOKS_PER_SEARCH:
                break


cpdef merge_closest_first(Finder finder):
    """Always merge the closest pair, for the rules that are not reducible.

    Of any two clusters, the younger has searched since both exist, so its key is at most their
    distance. Hence the least key, if its neighbour is unchanged, is the closest pair's. A finder
    may therefore overlook clusters that are younger than the one it is asked about.
    """
    cdef Searches searches = Searches(finder)
    cdef Least* answers = searches.answers
    cdef index* changed = searches.changed
    cdef index* asked = searches.arena.indices_of(finder.count, 0)
    cdef priority_queue[pair[double, index]] keys  # negated: least key, then lowest position
    cdef index merges = 0, steps = 0, a, b
    cdef double key
    with nogil:
        finder.team.each(<Task>Searches.ask, searches, finder.count, GRAIN)
        for a in range(finder.count):
            keys.push(pair[double, index](-answers[a].value, -a))
        while finder.clusters.count > 1:
            key, a = -keys.top().first, -keys.top().second
            keys.pop()
            if not finder.holds(a) or key != answers[a].value:
                continue
            b = answers[a].at
            if b >= 0 and changed[b] <= asked[a]:
                merges += 1
                changed[a] = changed[b] = merges
                finder.merge(min(a, b), max(a, b), key)
                finder.tidy()
                a = max(a, b)
            if finder.clusters.count > 1:
                finder.nearest(a, answers + a, 0)
                asked[a] = merges
                keys.push(pair[double, index](-answers[a].value, -a))
            steps += 1
            if steps % CHECK_EVERY == 0:
                report(finder)

"""Merges the closest pair first, as rules that are not reducible require."""

from libcpp.utility cimport pair

from fastclust._core.kernels.dispatch cimport Least
from fastclust._core.linkage.finder cimport CHECK_EVERY, SEARCH_CHUNK, Finder, Searches
from fastclust._core.runtime.heap cimport priority_queue
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport index


def merge_closest_first(Finder finder):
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
        finder.team.each(<Task>Searches.ask, searches, finder.count, SEARCH_CHUNK)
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
                finder.report()

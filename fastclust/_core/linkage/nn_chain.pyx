"""The nearest-neighbour chain, for reducible rules.

Under a reducible rule a merge never brings a cluster nearer to a third. Then two clusters may
merge as soon as neither has anything nearer, and the tree does not depend on the order.
"""

from fastclust._core.kernels.dispatch cimport Least
from fastclust._core.kernels.lance_williams cimport WARD
from fastclust._core.linkage.finder cimport CHECK_EVERY, Finder
from fastclust._core.runtime.arena cimport Arena
from fastclust._core.runtime.simd cimport index

cdef enum State:
    FREE
    CHAINED
    STUCK  # The finder cannot prove its nearest neighbour, or that of a later one in its chain.


def nn_chain(Finder finder, bint deep=False):
    """Step to ever nearer neighbours until two clusters are each other's, and merge those.

    A tie goes to the previous cluster in the chain, and then to the finder's choice. An empty chain
    restarts from the lowest position. If `deep`, it restarts from the cluster just made, so that
    few merged clusters are alive at a time. The function returns when the finder is exhausted or
    can prove no more neighbours.
    """
    cdef Arena arena = Arena()
    cdef index* chain = arena.indices(finder.count)
    # Each cluster's distance to the one before it.
    cdef double* links = arena.doubles(finder.count)
    cdef index* states = arena.indices_of(finder.count, FREE)
    cdef index length = 0, start = 0, steps = 0, a, b
    cdef Least found
    deep &= finder.clusters.rule != WARD  # Ward's rule merges small clusters first anyway.
    with nogil:
        while finder.clusters.count > 1 and not finder.exhausted:
            if length == 0:
                while start < finder.count and (states[start] == STUCK
                                                or not finder.is_live(start)):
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
                finder.finish_merges()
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
                finder.report()

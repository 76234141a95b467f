"""Merges all reciprocal nearest neighbours at once, in rounds. The rule must be reducible."""

from fastclust._core.kernels.dispatch cimport Least
from fastclust._core.linkage.finder cimport SEARCH_CHUNK, Finder, Searches
from fastclust._core.runtime.parallel cimport Task
from fastclust._core.runtime.simd cimport index

cdef enum:
    SEARCHES_PER_MERGE = 16  # A round pays while it makes one merge for this many searches.
    LOOKS_PER_SEARCH = 16  # Looking over this many clusters costs about as much as one search.
    REPORT_EVERY = 4096  # This many clusters take well under a millisecond to merge.
    MERGED_AWAY = -2  # This stands in place of the neighbour of a cluster that is gone.


def merge_in_rounds(Finder finder):
    """Search in parallel, merge all mutual neighbours, and repeat for as long as that pays."""
    cdef Searches searches = Searches(finder)
    cdef Least* answers = searches.answers
    cdef index* changed = searches.changed
    cdef index* live = searches.arena.ascending(finder.count)
    cdef index alive = finder.count, queued = finder.count, turn = 0, before, a, b, i
    with nogil:
        while alive > 1 and not finder.exhausted:
            finder.team.each(<Task>Searches.search_queued, searches, queued, SEARCH_CHUNK)
            turn += 1
            for i in range(alive):
                a = live[i]
                b = answers[a].at
                # b need not point back: under ties it is enough that it has nothing nearer.
                if b >= 0 and answers[a].value <= answers[b].value:
                    if changed[a] != turn and changed[b] != turn:
                        changed[a] = changed[b] = turn
                        answers[min(a, b)].at = MERGED_AWAY
                        finder.merge(min(a, b), max(a, b), answers[a].value)
                if i % REPORT_EVERY == 0:
                    finder.report()
            finder.finish_merges()
            before, alive, queued = alive, 0, 0
            for i in range(before):
                a = live[i]
                b = answers[a].at
                live[alive] = searches.queue[queued] = a
                alive += b != MERGED_AWAY
                queued += (b != MERGED_AWAY) & ((changed[a] == turn)
                                                | (changed[a if b < 0 else b] == turn))
            if (before - alive) * SEARCHES_PER_MERGE <= queued + alive // LOOKS_PER_SEARCH:
                break

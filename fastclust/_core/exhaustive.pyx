"""Linkage on the whole proximity matrix, where ties fall as in SciPy."""

from fastclust._core.clusters cimport Clusters
from fastclust._core.formulas cimport CENTROID, SINGLE, WARD
from fastclust._core.merging cimport follow_chain, merge_closest_first
from fastclust._core.precomputed cimport Precomputed
from fastclust._core.primitives cimport index, vsqrt
from fastclust._core.proximity cimport Proximities, grow_spanning_tree
from fastclust._core.relabel cimport relabelled


cpdef link_on_matrix(Team team, Source source, str method, weights):
    """The linkage matrix of at least two items. The source is used up."""
    cdef bint weighted = weights is not None  # otherwise, all is rounded as SciPy rounds it
    rule = "rooted ward" if method == "ward" and not weighted else method
    cdef Clusters clusters = Clusters(team, source, rule, weights, weighted)
    cdef bint on_squares = clusters.rule >= WARD, reducible = clusters.rule < CENTROID
    cdef index merges = source.count - 1, step
    if on_squares:
        source.defer_finish()
        if isinstance(source, Precomputed):
            source.square()
    cdef Proximities matrix = Proximities(clusters)
    team.begin("merging", merges)
    if clusters.rule == SINGLE:
        grow_spanning_tree(matrix)
    elif reducible:
        follow_chain(matrix)
    else:
        merge_closest_first(matrix)
    for step in range(merges if on_squares else 0):
        clusters.height_items[step] = vsqrt(clusters.height_items[step])
    return relabelled(team, clusters.end_items, clusters.height_items, merges, reducible)

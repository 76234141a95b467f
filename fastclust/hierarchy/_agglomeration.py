"""Carries out the plans for agglomerative clustering."""

from __future__ import annotations

import math

import numpy as np

from .._core.arrays.duplicates import RowSet
from .._core.clusters.centroids import Centroids
from .._core.clusters.clusters import Clusters
from .._core.clusters.farthest import FarthestPairs
from .._core.clusters.members import Members
from .._core.distance.source import Source
from .._core.linkage.closest_pair import merge_closest_first
from .._core.linkage.finder import Finder
from .._core.linkage.kdtree_finder import KdTreeFinder
from .._core.linkage.list_finder import ListFinder
from .._core.linkage.matrix_finder import MatrixFinder
from .._core.linkage.nn_chain import nn_chain
from .._core.linkage.reciprocal_pairs import merge_in_rounds
from .._core.linkage.relabel import linkage_matrix
from .._core.linkage.row_cache_finder import RowCacheFinder
from .._core.linkage.scan_finder import ScanFinder
from .._core.mst.prim import prim_on_matrix
from .._core.neighbors.kdtree import KdTree
from .._core.neighbors.knn_graph import TileKnnGraph, TreeKnnGraph
from .._core.runtime.parallel import Team
from .._neighbors.projection import Projection, best_screen, plan_projection
from .._neighbors.search import Search
from .._neighbors.spanning_tree import spanning_tree
from .._utils import thresholds
from .._utils.machine import require_memory
from .._utils.plans import Plan, record
from .._utils.types import Floats, Indices
from ._planning import (
    NOT_REDUCIBLE,
    ON_SQUARES,
    list_length,
    matrix_screen,
    member_screen,
    plan_linkage,
    plan_next_step,
    takes_dense_matrix,
    uses_centroids,
)
from ._sparse import sparse_start


def agglomerate(team: Team, source: Source, method: str, weights: Floats | None) -> Floats:
    """The linkage matrix of at least two items."""
    dense = takes_dense_matrix(source, method)
    if dense and method == "ward" and weights is None:
        method = "rooted ward"  # This formula rounds as SciPy's does, so ties break the same way.
    squared = method in ON_SQUARES
    reduced = not dense and (method in ("single", "complete") or uses_centroids(source, method))
    working = source.squared() if squared else source.reduced() if reduced else source
    merge_all = _on_dense_matrix if dense else _without_matrix
    ends, heights = merge_all(team, working, method, weights)
    Z = linkage_matrix(team, ends, heights, method not in NOT_REDUCIBLE)
    if squared:
        np.sqrt(Z[:, 2].clip(0), out=Z[:, 2])
    elif reduced:
        source.restore(Z[:, 2])
    return Z


def _on_dense_matrix(
    team: Team, source: Source, method: str, weights: Floats | None
) -> tuple[Indices, Floats]:
    record(Plan.DENSE_MATRIX)
    if source.count > thresholds.MATRIX_ROWS:
        require_memory(8 * source.count**2, f"{method} linkage on {source.count:,} observations")
    if method == "single":
        return prim_on_matrix(team, source, 0, 1).merges()
    clusters = Clusters(team, source, method, weights, weights is not None)
    finder = MatrixFinder(clusters)
    team.begin("merging", source.count - 1)
    (merge_closest_first if method in NOT_REDUCIBLE else nn_chain)(finder)
    return clusters.merges()


def _without_matrix(
    team: Team, source: Source, method: str, weights: Floats | None
) -> tuple[Indices, Floats]:
    """Merge duplicate rows at height zero, then cluster the distinct rows with summed weights."""
    firsts = _first_copies(team, source)
    if firsts is None:
        return _on_distinct_rows(team, source, method, weights)
    is_first = firsts == np.arange(len(firsts))
    kept, copies = np.flatnonzero(is_first), np.flatnonzero(~is_first)
    ends, heights = np.column_stack([firsts[copies], copies]), np.zeros(len(copies))
    if len(kept) == 1:
        return ends, heights
    weights = np.bincount(firsts, weights)[kept].astype(float)
    more_ends, more_heights = _on_distinct_rows(team, source.take(kept), method, weights)
    return np.concatenate([ends, kept.take(more_ends)]), np.concatenate([heights, more_heights])


def _first_copies(team: Team, source: Source) -> Indices | None:
    """The first row that equals each, or None if no row is known to repeat another."""
    if source.points is None or not source.copies_coincide:
        return source.first_copies()
    rows = RowSet(team, source.points.originals or source.points)
    return rows.firsts if rows.has_duplicates else None


def _on_distinct_rows(
    team: Team, source: Source, method: str, weights: Floats | None
) -> tuple[Indices, Floats]:
    if method == "single":
        return spanning_tree(team, source)[:2]
    if (start := sparse_start(team, source, method, weights)) is not None:
        _merge_in_order(team, *start, method)
        return start[0].merges()
    plan, search = plan_linkage(team, source, method)
    record(plan)
    if search.former is not None and weights is not None:
        weights = weights[search.former]
    if search.tree is None:
        clusters = _start_by_tiles(team, plan, search, method, weights)
    else:
        clusters = _start_by_tree(team, plan, search.source, method, weights, search.tree)
    _merge_the_rest(team, clusters, method, search.projection)
    ends, heights = clusters.merges()
    return search.former_numbers(ends), heights


def _start_by_tree(
    team: Team, plan: Plan, source: Source, method: str, weights: Floats | None, tree: KdTree
) -> Clusters:
    clusters: Clusters
    if plan is Plan.KDTREE_LISTS:
        clusters = Members(team, source, method, weights)
        lists = ListFinder(clusters, TreeKnnGraph(tree, thresholds.LINKAGE_LIST_LENGTH))
        _merge_in_parallel(team, clusters, lists)
        return clusters
    with_variances = source.has_centroids and method in ("complete", "average", "weighted")
    centroids = Centroids(team, source, method, weights, with_variances)
    one_pass = source.count**2 / 2
    if plan is Plan.CENTROID_KDTREE:
        clusters, finder = centroids, KdTreeFinder(centroids, centroids, tree)
    elif plan is Plan.FARTHEST_PAIR_KDTREE:
        clusters = FarthestPairs(team, source)
        budget = thresholds.FARTHEST_PAIR_PASSES * one_pass
        finder = KdTreeFinder(clusters, centroids, tree, 1, budget)
    else:
        clusters = Members(team, source, method, weights)
        budget = thresholds.MEAN_DISTANCE_PASSES * one_pass
        finder = KdTreeFinder(clusters, centroids, tree, thresholds.MATRIX_ROWS, budget)
    _merge_in_order(team, clusters, finder, method)
    return clusters


def _start_by_tiles(
    team: Team, plan: Plan, search: Search, method: str, weights: Floats | None
) -> Clusters:
    source = search.source
    if plan is Plan.MEMBER_LISTS:
        return Members(team, source, method, weights)
    clusters = Centroids(team, source, method, weights, method in ("average", "weighted"))
    if plan is Plan.CENTROID_SCAN:
        screen = best_screen(clusters.source, search.projection)
        lists = TileKnnGraph(clusters, screen, list_length(clusters, by_centroids=True))
        finder = ScanFinder(clusters, _scan_screen(clusters.source, search, lists), lists)
        team.begin("merging", source.count - 1)
        merge_closest_first(finder)
    return clusters


def _scan_screen(source: Source, search: Search, lists: TileKnnGraph) -> Source:
    """A scan looks only as far as the nearest cluster, so it needs fewer axes than the lists."""
    if search.projection is None:
        return source.screen()
    reaches = lists.ranked(min(thresholds.SCAN_RANK, source.count - 1), source).clip(0)
    projection = plan_projection(source, limit=float(np.median(reaches)), with_shorts=False)
    return best_screen(source, projection)


def _merge_the_rest(
    team: Team, clusters: Clusters, method: str, projection: Projection | None
) -> None:
    """Merge the remaining clusters, by neighbour lists until their distance matrix is small.

    Lists give only the merges that they prove to be of reciprocal nearest neighbours, so they are
    rebuilt for as long as that is productive.
    """
    proven, by_centroids = math.inf, uses_centroids(clusters.source, method)
    while (count := clusters.count) > 1:
        step, rows = plan_next_step(clusters, by_centroids, proven)
        record(step)
        if step is Plan.NEW_LISTS:
            if clusters.singles:
                source = best_screen(clusters.source, projection, count)
            else:
                source = member_screen(clusters.source) or clusters.source
            length = list_length(clusters, by_centroids)
            finder: Finder = ListFinder(clusters, TileKnnGraph(clusters, source, length))
            _merge_in_parallel(team, clusters, finder)
            proven = count - clusters.count
        else:
            if step is Plan.ROW_CACHE:
                finder = RowCacheFinder(clusters, rows)
            else:
                finder = MatrixFinder(clusters, matrix_screen(clusters, method))
            team.begin("merging", clusters.source.count - 1)
            nn_chain(finder, deep=True)
        del finder  # Free its memory before the next step allocates its own.


def _merge_in_order(team: Team, clusters: Clusters, finder: Finder, method: str) -> None:
    """Merge in the order that the method allows."""
    if method in NOT_REDUCIBLE:
        team.begin("merging", clusters.source.count - 1)
        merge_closest_first(finder)
    else:
        _merge_in_parallel(team, clusters, finder)


def _merge_in_parallel(team: Team, clusters: Clusters, finder: Finder) -> None:
    """Merge reciprocal pairs in parallel rounds, then continue by the nearest-neighbour chain."""
    team.begin("merging", clusters.source.count - 1)
    merge_in_rounds(finder)
    nn_chain(finder)

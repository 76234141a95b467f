"""Chooses a linkage algorithm from the input and the memory limit alone. See docs/design.md."""

from __future__ import annotations

import numpy as np

from .._core.clusters.clusters import Clusters
from .._core.distance.source import Source
from .._core.linkage.matrix_finder import row_length
from .._core.linkage.row_cache_finder import LEAST_ROWS
from .._core.runtime.parallel import Team
from .._neighbors.search import Search, prepare_search
from .._utils import thresholds
from .._utils.config import memory_limit
from .._utils.plans import Plan

# Under these methods a merge can bring clusters closer, so the nearest-neighbour chain is invalid.
NOT_REDUCIBLE = ("centroid", "median", "max", "min")
ON_SQUARES = ("ward", "centroid", "median", "max", "min")  # These work with squared distances.
SAMPLE = 64  # This many rows show how the distances are spread.


def takes_dense_matrix(source: Source, method: str) -> bool:
    """Whether linkage starts from the whole matrix, before duplicate rows are even looked for."""
    if method not in NOT_REDUCIBLE:
        return source.count <= thresholds.MATRIX_ROWS
    if source.reduced().has_sparse_centroids:
        return source.count <= thresholds.MATRIX_ROWS or 8 * source.count**2 <= memory_limit()
    if not source.is_euclidean:
        return True
    narrow = source.width <= thresholds.NARROW_WIDTH
    most = min(thresholds.MATRIX_ROWS, thresholds.NARROW_MATRIX_ROWS if narrow else source.count)
    if 8 * source.count**2 <= memory_limit():
        small = 8 * source.count**2 <= thresholds.SMALL_MATRIX_BYTES
        factor = thresholds.SMALL_MATRIX_FACTOR if small else 1
        most = max(most, factor * thresholds.MATRIX_ROWS_PER_COLUMN * source.width)
    # "max" and "min" have no Lance-Williams formula with which to update a matrix.
    return method in ("centroid", "median") and source.count <= most


def uses_centroids(source: Source, method: str) -> bool:
    """Whether one point and a variance for each cluster are enough to give the linkage."""
    return source.has_centroids and method != "complete"


def plan_linkage(team: Team, source: Source, method: str) -> tuple[Plan, Search]:
    """Choose the first step on distinct rows with no matrix, for any method but single linkage."""
    by_centroids = uses_centroids(source, method)
    searches = thresholds.CENTROID_SEARCHES if by_centroids else 1
    only_lists = by_centroids and source.is_euclidean and method not in NOT_REDUCIBLE
    search = prepare_search(
        team, source, searches, thresholds.LINKAGE_LIST_LENGTH, only_lists=only_lists
    )
    if search.tree is None and by_centroids:
        return Plan.CENTROID_SCAN if method in NOT_REDUCIBLE else Plan.CENTROID_LISTS, search
    if search.tree is None:
        return Plan.MEMBER_LISTS, search
    if by_centroids:
        return Plan.CENTROID_KDTREE, search
    if source.width > thresholds.BOUNDED_WIDTH or not source.is_euclidean:
        return Plan.KDTREE_LISTS, search
    return Plan.FARTHEST_PAIR_KDTREE if method == "complete" else Plan.MEAN_DISTANCE_KDTREE, search


def plan_next_step(clusters: Clusters, by_centroids: bool, proven: float) -> tuple[Plan, int]:
    """Choose the next step for the remaining clusters, and the rows of their matrix to keep.

    `proven` is the number of merges that the last neighbour lists made.
    """
    count = clusters.count
    budget = _matrix_budget(clusters.source, by_centroids)
    rows = max(budget // (8 * row_length(count)), LEAST_ROWS)
    shrinking = proven > thresholds.CONTRACTION * count
    if count <= rows and not (shrinking and _lists_beat_matrix(clusters, by_centroids)):
        return Plan.MATRIX_OF_CLUSTERS, rows
    lists_pay = shrinking or proven > thresholds.CACHE_YIELD * rows
    return Plan.NEW_LISTS if lists_pay else Plan.ROW_CACHE, rows


def list_length(clusters: Clusters, by_centroids: bool) -> int:
    """A pass over members costs the same however few clusters are left, so its lists are long."""
    source = clusters.source
    narrow = by_centroids and source.width < thresholds.NARROW_LIST_WIDTH
    if narrow and source.count > thresholds.MANY_ROWS:
        return thresholds.SHORT_LIST_LENGTH
    dear = not clusters.singles and source.cost >= thresholds.DEAR_PAIR_COST
    return thresholds.MEMBER_LIST_LENGTH if dear else thresholds.LINKAGE_LIST_LENGTH


def member_screen(source: Source) -> Source | None:
    """Tight lower bounds on the distances, if their tiles are much cheaper than the source's."""
    screen = source.screen()
    pays = screen.looseness and thresholds.MEMBER_SCREEN_GAIN * screen.cost <= source.cost
    return screen.transformed_like(source) if pays and _resolves(source, screen) else None


def _resolves(source: Source, screen: Source) -> bool:
    """Whether a sample's distances are spread widely enough for the screen to tell them apart."""
    sample = source.coordinates(np.arange(0, source.count, source.count // SAMPLE + 1))
    squares = [np.square(sample[:i] - row).sum(axis=1) for i, row in enumerate(sample)]
    ranked = np.sort(np.concatenate(squares))
    lag = int(thresholds.RESOLVED_SHARE * len(ranked)) + 1
    # The shortfalls of two points come to about twice the looseness.
    return bool(np.mean(ranked[lag:] > (1 + 3 * screen.looseness) * ranked[:-lag]) > 0.75)


def matrix_screen(clusters: Clusters, method: str) -> Source | None:
    """The screen that picks which pairs can be the farthest of two clusters, if that pays."""
    large = clusters.source.count >= thresholds.SCREENED_MEMBERS * clusters.count
    return member_screen(clusters.source) if method == "complete" and large else None


def _matrix_budget(source: Source, by_centroids: bool) -> int:
    """The bytes for rows of the matrix: `memory_limit`, or less for input that needs little."""
    promised = memory_limit()
    if source.is_stored:  # This is half of what the condensed matrix itself takes.
        small = 8 * thresholds.MATRIX_ROWS * row_length(thresholds.MATRIX_ROWS)
        promised = max(source.stored_bytes * source.count**2 // 4, small)
    elif by_centroids:  # These methods promise linear memory.
        promised = thresholds.SMALL_MATRIX_BYTES
    return min(promised, memory_limit())


def _lists_beat_matrix(clusters: Clusters, by_centroids: bool) -> bool:
    """Whether a matrix would cost more time than another pass, or too much memory."""
    count, source = clusters.count, clusters.source
    if count <= thresholds.MATRIX_ROWS:
        return False
    if by_centroids:  # A pass then reads only the centroids, which is cheap.
        return True
    if source.is_stored:  # A pass reads the matrix in order only while no rows have merged.
        return clusters.singles
    modest = max(thresholds.MATRIX_BYTES_PER_ENTRY * source.count**2, thresholds.SMALL_MATRIX_BYTES)
    one_pass = source.count**2 / 2 * source.cost
    return 8 * count**2 > modest or count**2 * thresholds.MATRIX_COST > one_pass

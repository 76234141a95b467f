"""Chooses the way to a tree, from the input and the memory limit alone. See docs/design.md."""

from __future__ import annotations

import math

import numpy as np

from .._config import settings
from .._core.centroids import Centroids
from .._core.clusters import Clusters
from .._core.copies import first_copies
from .._core.exhaustive import link_on_matrix
from .._core.farthest import Boxed
from .._core.kdtree import KdTree
from .._core.members import Members
from .._core.merging import Finder, follow_chain, merge_closest_first, merge_in_rounds
from .._core.neighbours import PassNeighbours, TreeNeighbours
from .._core.points import Euclidean, Points
from .._core.precomputed import Precomputed
from .._core.proximity import Proximities, row_length
from .._core.relabel import linkage_matrix
from .._core.rowcache import LEAST_ROWS, RowCache
from .._core.scanfinder import ScanFinder
from .._core.shortlists import Shortlists
from .._core.source import Source, apply_finish
from .._core.team import Team
from .._core.treefinder import TreeFinder
from .._machine import require_memory
from .._searching import arrange, lower_bounds
from .._spanning import FEW_COLUMNS, spanning_tree
from .._typing import Floats, Indices

SMALL = 1000  # up to here the full matrix is used, and ties fall as in SciPy
TINY = 300  # up to here a matrix is quicker than any tree
NARROW = 32  # columns beyond which a tree of small input never is
CENTROID_SEARCHES = 3  # of a tree, for each point, by the last merge
LIST_LENGTH = 40
CONTRACTION = 0.25  # merges, for each cluster left, that earn lists another pass
CACHE_YIELD = 0.5  # merges that a row cache makes at the cost of one pass, for each of its rows
MATRIX_COST = 1.2  # nanoseconds for each entry of a square matrix, filled and merged
MATRIX_BYTES = 256 << 20  # a matrix this small is never worth avoiding for its size
BOXED_WIDTH = 6  # beyond this, boxes and means bound complete and average linkage too loosely
UNSORTED = ("centroid", "median", "max", "min")


def agglomerate(team: Team, source: Source, method: str, weights: Floats | None) -> Floats:
    """The linkage matrix of at least two items. The source is used up."""
    if weights is None and (Z := _unless_tied(team, source, method)) is not None:
        return Z
    if _wants_matrix(source, method):
        require_memory(8 * source.count**2, f"{method} linkage on {source.count:,} observations")
        return link_on_matrix(team, source, method, weights)
    on_squares = method == "ward" or method in UNSORTED
    if on_squares and isinstance(source, Precomputed):
        source.square()
    monotone = on_squares or method in ("single", "complete") or _has_centroids(source, method)
    finish = source.defer_finish() if monotone else 0
    ends, heights = _without_matrix(team, source, method, weights)
    Z = linkage_matrix(team, ends, heights, method not in UNSORTED)
    if on_squares:
        np.sqrt(Z[:, 2].clip(0), out=Z[:, 2])
    elif finish:
        apply_finish(finish, Z[:, 2])
    return Z


def _wants_matrix(source: Source, method: str) -> bool:
    if method not in UNSORTED:
        return source.count <= SMALL
    if not isinstance(source, Euclidean):
        return True
    has_formula = method in ("centroid", "median")
    return has_formula and source.count <= (
        min(TINY, SMALL) if source.width <= FEW_COLUMNS else SMALL
    )


def _unless_tied(team: Team, source: Source, method: str) -> Floats | None:
    """Without ties there is one tree, so small input may take the quicker way to it."""
    if not isinstance(source, Euclidean) or not TINY < source.count <= SMALL:
        return None
    Z = None
    if method == "ward" and source.width <= NARROW:
        Z = _ward_by_tree(team, source)
    elif method == "single" and source.width <= FEW_COLUMNS and source.is_direct:
        ends, heights = spanning_tree(team, Euclidean(source.array, "square", source.extent))
        apply_finish(source.finish, heights)
        Z = linkage_matrix(team, ends, heights, True)
    return Z if Z is not None and (Z[1:, 2] > Z[:-1, 2] * (1 + 1e-9)).all() else None


def _ward_by_tree(team: Team, source: Euclidean) -> Floats | None:
    tree = KdTree(team, source)
    if not tree.reads_under(TINY):
        return None
    centroids = Centroids(team, source, "ward", None)
    finder = TreeFinder(centroids, centroids, tree)
    finder.shuns_ties = True
    _merge(team, centroids, finder, rounds=True)
    if finder.tied:
        return None
    return linkage_matrix(team, centroids.ends, np.sqrt(centroids.heights), True)


def _merge(
    team: Team,
    clusters: Clusters,
    finder: Finder,
    *,
    rounds: bool = False,
    closest_first: bool = False,
) -> None:
    team.begin("merging", clusters.source.count - 1)
    if closest_first:
        merge_closest_first(finder)
        return
    if rounds:
        merge_in_rounds(finder)
    follow_chain(finder, deep=isinstance(finder, Proximities))


def _without_matrix(
    team: Team, source: Source, method: str, weights: Floats | None
) -> tuple[Indices, Floats]:
    """Copies of a row merge at height zero, and go on as one row with their weight."""
    firsts = first_copies(team, source.originals) if isinstance(source, Points) else None
    if firsts is None:
        return _on_distinct(team, source, method, weights)
    assert isinstance(source, Points)
    is_first = firsts == np.arange(len(firsts))
    kept, copies = np.flatnonzero(is_first), np.flatnonzero(~is_first)
    ends, heights = np.column_stack([firsts[copies], copies]), np.zeros(len(copies))
    if len(kept) == 1:
        return ends, heights
    source.select(kept)
    weights = np.bincount(firsts, weights)[kept].astype(float)
    more_ends, more_heights = _on_distinct(team, source, method, weights)
    return np.concatenate([ends, kept.take(more_ends)]), np.concatenate([heights, more_heights])


def _on_distinct(
    team: Team, source: Source, method: str, weights: Floats | None
) -> tuple[Indices, Floats]:
    if method == "single":
        return spanning_tree(team, source)
    tree, former = arrange(team, source, CENTROID_SEARCHES if _has_centroids(source, method) else 1)
    if former is not None and weights is not None:
        weights = weights[former]
    if tree is None:
        clusters = _by_passes(team, source, method, weights)
    else:
        assert isinstance(source, Euclidean)
        clusters = _by_tree(team, source, method, weights, tree)
    return clusters.ends if former is None else former.take(clusters.ends), clusters.heights


def _has_centroids(source: Source, method: str) -> bool:
    """Whether one point and a variance for each cluster are enough to give the linkage."""
    return isinstance(source, Euclidean) and source.is_quadratic and method != "complete"


def _by_tree(
    team: Team, points: Euclidean, method: str, weights: Floats | None, tree: KdTree
) -> Clusters:
    if not _has_centroids(points, method) and points.width > BOXED_WIDTH:
        members = Members(team, points, method, weights)
        _merge(team, members, Shortlists(members, TreeNeighbours(tree, LIST_LENGTH)), rounds=True)
        _contract_and_chain(team, members)
        return members
    spread = points.is_quadratic and method in ("complete", "average", "weighted")
    centroids = Centroids(team, points, method, weights, spread)
    one_pass = points.count**2 / 2
    clusters: Clusters
    if _has_centroids(points, method):
        clusters, finder = centroids, TreeFinder(centroids, centroids, tree)
    elif method == "complete":
        clusters = Boxed(team, points)
        finder = TreeFinder(clusters, centroids, tree, 1, 2 * one_pass)
    else:  # every pair counts toward some height, so one pass remains to be made
        clusters = Members(team, points, method, weights)
        finder = TreeFinder(clusters, centroids, tree, SMALL, one_pass / 8)
    _merge(team, clusters, finder, rounds=True, closest_first=method in UNSORTED)
    del finder
    _contract_and_chain(team, clusters)
    return clusters


def _by_passes(team: Team, source: Source, method: str, weights: Floats | None) -> Clusters:
    clusters: Clusters
    if isinstance(source, Euclidean) and _has_centroids(source, method):
        clusters = Centroids(team, source, method, weights, method in ("average", "weighted"))
        if method in UNSORTED:
            bounds = lower_bounds(clusters.source)
            finder = ScanFinder(clusters, bounds, PassNeighbours(clusters, bounds, LIST_LENGTH))
            _merge(team, clusters, finder, closest_first=True)
    else:
        clusters = Members(team, source, method, weights)
    _contract_and_chain(team, clusters)
    return clusters


def _contract_and_chain(team: Team, clusters: Clusters) -> None:
    """Merge what short lists can prove, until the matrix of the clusters left is small."""
    proven = math.inf  # by the last lists
    while (count := clusters.count) > 1:
        rows = max(_matrix_budget(clusters) // (8 * row_length(count)), LEAST_ROWS)
        shrinking = proven > CONTRACTION * count
        if count <= rows and not (shrinking and _worth_contracting(clusters)):
            _merge(team, clusters, Proximities(clusters))
        elif shrinking or proven > CACHE_YIELD * rows:
            bounds = lower_bounds(clusters.source) if clusters.singles else clusters.source
            finder = Shortlists(clusters, PassNeighbours(clusters, bounds, LIST_LENGTH))
            _merge(team, clusters, finder, rounds=True)
            del finder
            proven = count - clusters.count
        else:
            _merge(team, clusters, RowCache(clusters, rows))


def _matrix_budget(clusters: Clusters) -> int:
    """Bytes for rows of the matrix: the user's limit, or less where less has been promised."""
    source = clusters.source
    promised = settings().memory_limit
    if isinstance(source, Precomputed):  # never as much as a copy
        promised = max(source.array.itemsize * source.count**2 // 4, 8 * SMALL * row_length(SMALL))
    elif isinstance(clusters, Centroids):  # linear
        promised = MATRIX_BYTES
    return min(promised, settings().memory_limit)


def _worth_contracting(clusters: Clusters) -> bool:
    """Whether a matrix would cost more than another pass, or a fifth of SciPy's memory."""
    count, source = clusters.count, clusters.source
    if count <= SMALL:
        return False
    if isinstance(clusters, Centroids):  # a pass is over the clusters, and in float32
        return True
    if isinstance(source, Precomputed):  # only the first pass can read along the rows
        return clusters.singles
    one_pass = source.count**2 / 2 * source.cost
    large = 8 * count**2 > max(0.8 * source.count**2, MATRIX_BYTES)
    return large or count**2 * MATRIX_COST > one_pass

"""Agglomerates sparse rows through an inverted index, where that beats passes over all pairs."""

from __future__ import annotations

from typing import cast

import numpy as np

from .._core.clusters.clusters import Clusters
from .._core.clusters.members import Members
from .._core.clusters.sparse_centroids import SparseCentroids
from .._core.distance.source import Source
from .._core.distance.sparse import Sparse
from .._core.linkage.finder import Finder
from .._core.linkage.inverted_finder import InvertedFinder
from .._core.linkage.prefix_finder import PrefixFinder
from .._core.neighbors.inverted_index import InvertedIndex
from .._core.runtime.parallel import Team
from .._utils import thresholds
from .._utils.plans import Plan, record
from .._utils.types import Floats
from ._planning import NOT_REDUCIBLE


def sparse_start(
    team: Team, source: Source, method: str, weights: Floats | None
) -> tuple[Clusters, Finder] | None:
    """The clusters and a finder that can merge them all, or None if another plan is better."""
    if not source.has_sparse_centroids:
        return None
    source = cast("Sparse", source)
    rows = source.columns.compacted()
    shares = rows.frequencies() / rows.count
    if method == "complete":
        if source.largest != 1 or not _seldom_overlap(shares):
            return None
        record(Plan.PREFIX_FILTER)
        members = Members(team, source, method, weights)
        return members, PrefixFinder(members, InvertedIndex(team, source))
    commonest = np.argsort(-shares, kind="stable")[: thresholds.MOST_DENSE_COLUMNS]
    dense = commonest[shares[commonest] > thresholds.DENSE_COLUMN_SHARE]
    if method not in NOT_REDUCIBLE and not _seldom_overlap(np.delete(shares, dense)):
        return None
    record(Plan.SPARSE_CENTROIDS)
    centroids = SparseCentroids(team, source, method, weights, rows, dense)
    return centroids, InvertedFinder(centroids)


def _seldom_overlap(shares: Floats) -> bool:
    """`shares` has the share of the rows that use each column."""
    return bool((shares**2).sum() <= thresholds.INDEXED_OVERLAP)

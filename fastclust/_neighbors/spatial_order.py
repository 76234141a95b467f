"""Orders points so that near ones are together, which lets a pass skip the tiles of far ones."""

from __future__ import annotations

import numpy as np

from .._core.arrays.observations import Observations
from .._core.clusters.clusters import Clusters
from .._core.dendrogram.tree import Tree
from .._core.distance.euclidean import Euclidean
from .._core.linkage.matrix_finder import MatrixFinder
from .._core.linkage.nn_chain import nn_chain
from .._core.linkage.relabel import linkage_matrix
from .._core.neighbors.knn_query import NeighbourIndex
from .._core.runtime.parallel import Team
from .._utils import thresholds
from .._utils.types import Indices


def spatial_order(team: Team, points: Observations) -> Indices:
    """Sort points by their nearest leader. The leaders are a sample, put in `leaf_order`."""
    step = max(thresholds.ROWS_PER_LEADER, points.count // thresholds.MOST_LEADERS)
    sample = points.take(np.arange(0, points.count, step))
    leaders = sample.take(leaf_order(sample))
    source = Euclidean(leaders, leaders, "identity")
    index = NeighbourIndex(team, source, source.screen(), None)
    nearest, _ = index.nearest(team, 1, np.arange(points.count, dtype=np.intp), points)
    return nearest.astype(np.uint16).argsort(kind="stable")  # NumPy sorts 16-bit keys by radix.


def leaf_order(points: Observations) -> Indices:
    """The order of the leaves in Ward's dendrogram of at least two points, from their matrix."""
    team = Team()  # This step is too short to report progress.
    clusters = Clusters(team, Euclidean(points, points, "root"), "rooted ward", None, False)
    nn_chain(MatrixFinder(clusters))
    return Tree(linkage_matrix(team, *clusters.merges(), True), "Z").leaves()

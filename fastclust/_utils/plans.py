"""Plans name the algorithms that a call can choose, and a trace records those that it ran.

A plan affects time and memory, and at most the choice among tied answers. It follows from the
input and the memory limit alone, by the limits in `thresholds`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto


class Plan(Enum):
    # Linkage starts with one of these, or with a spanning tree for single linkage.
    DENSE_MATRIX = auto()  # All the distances, in one square matrix.
    CENTROID_KDTREE = auto()  # A kd-tree of the centroids, whose distances give the linkage.
    FARTHEST_PAIR_KDTREE = auto()  # That tree as a bound, then a search for the farthest pair.
    MEAN_DISTANCE_KDTREE = auto()  # That tree as a bound, then the mean over all the members.
    KDTREE_LISTS = auto()  # Neighbour lists from a kd-tree of the points.
    CENTROID_SCAN = auto()  # Scans of all the centroids, for the rules that are not reducible.
    CENTROID_LISTS = auto()  # Neighbour lists from passes over the centroids.
    SPARSE_CENTROIDS = auto()  # The centroids of sparse rows, listed by column.
    MEMBER_LISTS = auto()  # Neighbour lists from passes over the points, for any source.

    # The clusters that are left then take these steps, until there is one.
    NEW_LISTS = auto()
    MATRIX_OF_CLUSTERS = auto()
    ROW_CACHE = auto()

    # Spanning trees, for single linkage and HDBSCAN.
    PRIM = auto()
    BORUVKA_KDTREE = auto()
    BORUVKA_TILES = auto()

    DBSCAN_KDTREE = auto()
    DBSCAN_ONE_PASS = auto()
    DBSCAN_TWO_PASSES = auto()

    # The ways in which k-means finds nearest centres, beside the byte screen.
    KMEANS_FILTERING = auto()
    KMEANS_ELKAN = auto()
    KMEANS_HAMERLY = auto()

    # Any pass for neighbours may rule pairs out with products of bytes.
    BYTE_SCREEN = auto()
    # An inverted index of sparse rows may replace such a pass, or start a complete linkage.
    PREFIX_FILTER = auto()

    # The search from new rows that `predict` makes.
    QUERY_KDTREE = auto()
    QUERY_TILES = auto()


class Trace:
    """The plans that ran, in order, and the number of distances between points that they took."""

    def __init__(self) -> None:
        self.plans: list[Plan] = []
        self.distances = 0


_trace: ContextVar[Trace | None] = ContextVar("fastclust trace", default=None)
current_trace = _trace.get


@contextmanager
def tracing() -> Iterator[Trace]:
    """Record what the calls in a ``with`` block do. Tests and benchmarks use this."""
    token = _trace.set(trace := Trace())
    try:
        yield trace
    finally:
        _trace.reset(token)


def record(plan: Plan) -> None:
    if (trace := current_trace()) is not None:
        trace.plans.append(plan)

"""Graphs, given as sparse matrices of distances or of connections, and the searches in them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NoReturn

import numpy as np

from .._core.distance.edge_lengths import PAIR_PENALTY
from .._core.linkage.relabel import linkage_matrix, stable_order
from .._core.mst.kruskal import spanning_forest
from .._core.runtime.parallel import Team
from .._utils.containers import place
from .._utils.parallel import teamwork
from .._utils.sparse_table import SparseTable, as_csr, is_sparse, read_rows
from .._utils.table import Table
from .._utils.types import Array, Floats, Indices
from ..distance._matrices import (
    DIAGONAL_SLACK,
    MIRROR_SLACK,
    ROUNDING,
    Arithmetic,
    distance_extent,
    rounding,
)
from .quorum import WHOLE


class Graph(Table):
    """The stored entries of a sparse matrix of distances, in order of row and then of column.

    `ends` has the row and the column of each, and `values` its distance. A stored zero is a
    distance like any other, and the pairs that are left out are infinitely far apart.
    """

    __slots__ = ("ends", "error", "shape")

    def __init__(self, matrix: Any, name: str) -> None:
        matrix = as_csr(matrix, name)
        super().__init__(Table.of_any_shape(matrix.data, name).values.astype(float), name)
        self.shape: tuple[int, int] = matrix.shape
        self.ends: Indices = np.empty((matrix.nnz, 2), np.intp)
        self.ends[:, 0] = np.repeat(np.arange(len(self)), np.diff(matrix.indptr))
        self.ends[:, 1] = matrix.indices
        extent, _ = distance_extent(self, Arithmetic.ORDER)
        self.values.clip(0, out=self.values)
        self.error = rounding(self.values, extent)  # The rounding error of a typical distance.

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def width(self) -> int:
        return self.shape[1]

    def refuse(self, is_bad: Callable[[Array], Array], rule: str, what: str = "") -> NoReturn:
        at = is_bad(self.values).argmax()
        self.refuse_cell(self.ends[at], self.values[at], rule, what)

    def directed_edges(self, options: dict[str, Any]) -> tuple[Indices, Floats]:
        """The ends and lengths of the entries off the diagonal of a square matrix of distances."""
        for option in options:
            raise TypeError(f"precomputed distances take no argument {option!r}")
        if not len(self) == self.width > 0:
            raise ValueError(
                f"{self.name} must be a square distance matrix, not of shape {self.shape}"
            )
        limit, is_loop = DIAGONAL_SLACK * self.error, np.equal(*self.ends.T)
        if (self.values[is_loop] > limit).any():
            self.refuse(
                lambda values: is_loop & (values > limit),
                "a distance matrix has a zero diagonal, so turn any similarities into distances",
            )
        return self.ends.compress(~is_loop, axis=0), self.values[~is_loop]

    def undirected_edges(self, options: dict[str, Any]) -> tuple[Indices, Floats]:
        """Each pair of rows with a finite distance in either direction, once."""
        ends, lengths = self.directed_edges(options)
        codes = _codes(ends[:, 0], ends[:, 1], len(self))
        order = codes.argsort()
        codes, lengths = codes.take(order), lengths.take(order)
        twins = np.flatnonzero(codes[1:] == codes[:-1])
        pairs = lengths.take(twins), lengths.take(twins + 1)
        short, long = np.minimum(*pairs), np.maximum(*pairs)
        slack = MIRROR_SLACK * (self.error + ROUNDING * short)
        for twin in twins[long > short + slack][:1]:
            i, j = divmod(codes[twin], len(self))
            raise ValueError(
                f"{self.name} is not symmetric: {place((i, j))} differs from {place((j, i))}"
            )
        lengths[twins], lengths[twins + 1] = short, np.inf  # This drops the second of each pair.
        kept = lengths < np.inf
        return _decoded(codes[kept], len(self)), lengths[kept]


def teamwork_on_edges(ends: Indices, distance_cost: float = 0) -> AbstractContextManager[Team]:
    """The team for a step on a graph. Only the measuring of distances is done in parallel."""
    return teamwork(len(ends) * distance_cost * PAIR_PENALTY)


def connected_pairs(connectivity: Any, count: int) -> Indices:
    """The sorted pairs i < j for which entry (i, j) or (j, i) of a matrix is not zero."""
    if (shape := np.shape(connectivity)) != (count, count):
        given = shape or type(connectivity).__name__
        raise ValueError(f"connectivity must be a matrix of shape {(count, count)}, not {given}")
    matrix = SparseTable.like(read_rows(connectivity, "connectivity")).rows
    rows, columns = matrix.owners(), matrix.columns
    codes = np.sort(_codes(rows, columns, count)[rows != columns])
    return _decoded(codes[np.diff(codes, prepend=-1) > 0], count)


def _codes(rows: Indices, columns: Indices, count: int) -> Indices:
    """A number for each pair, which is the same in both directions."""
    codes: Indices = np.minimum(rows, columns) * count + np.maximum(rows, columns)
    return codes


def _decoded(codes: Indices, count: int) -> Indices:
    return np.column_stack(np.divmod(codes, count))


def nearest_in_rows(
    count: int, ends: Indices, lengths: Floats, rank: int, shares: Floats | None = None
) -> tuple[Indices, Floats]:
    """For each of `count` rows, the column of its least entry, which is the first of any that tie.

    Also returns an array with two rows: that entry, and the k-th least for k = `rank`. If the
    columns have `shares`, k is the rank at which those reach 1. A row with too few entries gets
    infinity.
    """
    rows, by_length = ends[:, 0], stable_order(lengths)
    codes = np.sort(rows.take(by_length) * len(ends) + np.arange(len(ends)))
    order = by_length.take(codes % len(ends))
    # The entries are now in order of row and then of length. Place -1 stands for a missing one.
    columns, lengths = np.append(ends[order, 1], 0), np.append(lengths.take(order), np.inf)
    sizes = np.bincount(rows, minlength=count)
    stops = np.cumsum(sizes)
    starts = stops - sizes
    if shares is None:
        lasts = starts + rank - 1
    else:
        totals = np.append(0, np.cumsum((WHOLE * shares).astype(np.int64).take(columns[:-1])))
        lasts = totals.searchsorted(totals[starts] + WHOLE) - 1
    places = np.stack([starts, lasts])
    places[places >= stops] = -1
    return columns.take(places[0]), lengths.take(places)


def require_entries(X: Any, distances: Floats) -> None:
    """An estimator that has no label for noise cannot place a row that a graph leaves alone."""
    if is_sparse(X):
        for row in np.flatnonzero(distances == np.inf)[:1]:
            raise ValueError(f"row {row} of X has no distance to any row that can give it a label")


def graph_core_distances(
    count: int, ends: Indices, lengths: Floats, rank: int, shares: Floats | None = None
) -> Floats:
    """The core distances in an undirected graph. Each row is its own first neighbour."""
    loops = np.arange(count).repeat(2).reshape(count, 2)
    ends = np.concatenate([loops, ends, ends[:, ::-1]])
    lengths = np.concatenate([np.zeros(count), lengths, lengths])
    cores: Floats = nearest_in_rows(count, ends, lengths, rank, shares)[1][1]
    return cores


def minimum_forest(
    team: Team, count: int, ends: Indices, lengths: Floats
) -> tuple[Indices, Floats]:
    """The edges of a minimum spanning forest, shortest first. Ties go to the earlier edge."""
    order = stable_order(lengths)
    order = order[spanning_forest(team, count, ends.take(order, axis=0))[0]]
    return ends.take(order, axis=0), lengths.take(order)


def graph_tree(count: int, ends: Indices, lengths: Floats) -> Floats:
    """The linkage matrix of single linkage on a graph. Separate components join at infinity."""
    chain = np.column_stack([np.arange(count - 1), np.arange(1, count)])
    ends, lengths = np.vstack([ends, chain]), np.append(lengths, np.full(count - 1, np.inf))
    with teamwork_on_edges(ends) as team:
        return linkage_matrix(team, *minimum_forest(team, count, ends, lengths), False)

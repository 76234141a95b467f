"""HDBSCAN's hierarchy: single linkage under the mutual reachability distance."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._core.arrays.duplicates import hashes
from .._core.distance.euclidean import TRANSFORMS
from .._core.distance.source import Source
from .._core.linkage.relabel import linkage_matrix
from .._core.runtime.parallel import Team
from .._neighbors.graphs import Graph, graph_core_distances, graph_tree
from .._neighbors.quorum import greatest_rank
from .._neighbors.spanning_tree import SpanningTree, spanning_tree
from .._utils import thresholds
from .._utils.float_range import unshift
from .._utils.parallel import teamwork, teamwork_on_pairs
from .._utils.sparse_table import SparseTable
from .._utils.table import Table
from .._utils.types import Floats, Indices, Metric
from ..distance._empty_rows import empty_rows
from ..distance._matrices import Arithmetic
from ..distance._registry import metric_name
from ..distance._sources import from_data

PAIR_COST = 2  # Nanoseconds for each pair, in addition to computing its distance.


def reachability_tree(
    data: Table,
    metric: Metric,
    options: dict[str, Any],
    rank: int,
    alpha: float,
    shares: Floats | None,
) -> tuple[Floats, Floats | None]:
    """The linkage matrix; and if the rows have `shares` of `min_samples`, their core distances."""
    if isinstance(data, Graph):
        return _on_graph(data, options, rank, alpha, shares)
    if metric_name(metric) == "haversine" and alpha != 1:
        raise ValueError("alpha must be 1 under haversine distance")
    spare = np.empty(0, np.intp)
    if metric != "precomputed" and not callable(metric):
        data, spare = _in_fixed_order(data, metric, rank if shares is None else 1)
    numbers = np.arange(len(data)) if data.row_numbers is None else data.row_numbers
    source, exponent, _ = from_data(data, metric, options, Arithmetic.ORDER)
    # The tree is built on reduced distances, so alpha is squared where they are squares.
    factor = alpha**2 if source.transform == TRANSFORMS["root"] else alpha
    with teamwork_on_pairs(source, PAIR_COST) as team:
        ordered = None if shares is None else shares.take(numbers)
        ends, heights, cores = _spanning_tree(team, source.reduced(), spare, rank, factor, ordered)
        for values in [heights] if cores is None else [heights, cores]:
            # Dividing first if alpha > 1, and last otherwise, keeps `restore`'s input in range.
            values /= max(factor, 1)
            source.restore(values)
            values /= min(alpha, 1)
            unshift(values, exponent)
        Z = linkage_matrix(team, numbers.take(ends), heights, True)
    return Z, None if cores is None else cores.take(numbers.argsort())


def _on_graph(
    graph: Graph, options: dict[str, Any], rank: int, alpha: float, shares: Floats | None
) -> tuple[Floats, Floats | None]:
    ends, lengths = graph.undirected_edges(options)
    cores = graph_core_distances(len(graph), ends, lengths, rank, shares)
    reaches = np.maximum(np.maximum(*cores.take(ends).T), lengths / alpha)
    return graph_tree(len(graph), ends, reaches), None if shares is None else cores


def _in_fixed_order(table: Table, metric: str, enough: int) -> tuple[Table, Indices]:
    """Rounding depends on the order of the rows, so they are sorted by their hashes.

    That puts copies of a row together. Also returns the rows that follow `enough` copies.
    """
    if isinstance(table, SparseTable):  # Its rounding does not depend on the order.
        codes = table.rows.firsts()
    else:
        with teamwork(table.values.size, silent=True) as team:
            codes = hashes(team, table.observations())
    order = codes.argsort()
    table, codes = table.take_rows(order), codes.take(order)
    late = np.flatnonzero(codes[enough:] == codes[:-enough]) + enough
    if metric_name(metric) == "cosine":  # Rows of zeros are then apart from each other.
        late = np.setdiff1d(late, empty_rows(table))
    if isinstance(table, SparseTable):  # Its codes are equal only for copies.
        return table, late
    if len(late) < thresholds.SPARE_COPIES * len(table):
        return table, late[:0]
    changes = np.append(0, np.cumsum((table.values[1:] != table.values[:-1]).any(axis=1)))
    return table, late[changes[late] == changes[late - enough]]


def _spanning_tree(
    team: Team, source: Source, spare: Indices, rank: int, factor: float, shares: Floats | None
) -> SpanningTree:
    """A `spare` copy is left out of the search, and joins the row before it at its core distance.

    That distance is zero, unless the rows have shares. The copy then adds its share to that row's.
    """
    spare = spare[: source.count - 2]  # A search needs two rows.
    if len(spare) == 0 or not source.copies_coincide:
        return spanning_tree(team, source, rank, factor, shares)
    kept = np.delete(np.arange(source.count), spare)
    if shares is not None:
        shares = np.add.reduceat(shares, kept).clip(max=1)
        rank = greatest_rank(shares)
    ends, heights, cores = spanning_tree(team, source.take(kept), rank, factor, shares)
    if cores is not None:
        cores = cores.repeat(np.diff(kept, append=source.count))
    ends = np.concatenate([np.column_stack([spare - 1, spare]), kept.take(ends)])
    joins = np.zeros(len(spare)) if cores is None else cores.take(spare)
    return SpanningTree(ends, np.concatenate([joins, heights]), cores)

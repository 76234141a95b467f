"""Turns the caller's data and metric into a source of distances for the core."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._utils.bit_table import PackedBits
from .._utils.machine import require_memory
from .._utils.mixed_table import MixedTable
from .._utils.sparse_table import SparseTable, is_sparse, read_rows
from .._utils.table import Table, as_weights
from .._utils.types import Array, Metric
from ._callable import as_floats_or_objects, fill_condensed
from ._distances import Distances
from ._empty_rows import EmptyRowTable, allowing_empty_rows, set_apart
from ._matrices import Arithmetic, from_matrix
from ._registry import find_metric, metric_name, reader_for
from ._sparse import from_sparse, require_exact_integers


def read_data(value: Any, metric: Metric | None, name: str) -> Table:
    """Read observations or distances, of any shape. The metric decides what they may hold."""
    if callable(metric):
        return as_floats_or_objects(value, name)
    if is_sparse(value) and metric == "precomputed":
        raise TypeError(
            f"{name} is sparse, but every distance is needed here, so pass the observations. Only "
            "DBSCAN, HDBSCAN, k_distances and single linkage take a sparse matrix of distances"
        )
    table = (read_rows if is_sparse(value) else reader_for(metric))(value, name)
    if is_sparse(value) and value.dtype.kind in "iu" and metric_name(metric) == "hamming":
        require_exact_integers(table)
    return table


def read_stored(values: Array, coding: Any, metric: Metric, name: str) -> Table:
    """Rebuild a table from the `values` and the `coding` that a model has kept of it."""
    if isinstance(coding, list):
        return MixedTable.restored(values, name, coding)
    rows = values if coding is None else PackedBits(values, coding)
    return allowing_empty_rows(Table.of(read_data(rows, metric, name), name), metric)


def from_data(
    table: Table, metric: Metric, options: dict[str, Any], arithmetic: Arithmetic
) -> Distances:
    """The distances among the rows under any metric. A callable one is evaluated in full, now."""
    if metric == "precomputed":
        for option in options:
            raise TypeError(f"precomputed distances take no argument {option!r}")
        return from_matrix(table, arithmetic)
    table = Table.of(table, table.name)
    if not callable(metric):
        return from_points([table], metric, options)
    count = len(table)
    require_memory(4 * count * (count - 1), f"a callable metric on {count:,} rows")
    condensed = np.empty(count * (count - 1) // 2)
    fill_condensed(as_float64(table.values), metric, options, condensed)
    return from_matrix(Table(condensed, "the result of metric"), arithmetic)


def as_float64(values: Array) -> Array:
    """Numbers as float64. Other objects stay as they are."""
    return values.astype(float, copy=False) if values.dtype.kind in "biuf" else values


def from_points(tables: Sequence[Table], metric: Any, options: dict[str, Any]) -> Distances:
    """The distances under a built-in metric, within one table or from a first to a second."""
    spec = find_metric(metric, options)
    if any(isinstance(table, SparseTable) for table in tables):
        return from_sparse(tables, spec.names[0], options)
    if any(isinstance(table, EmptyRowTable) for table in tables):
        return from_points(set_apart(tables, **options), metric, {})._replace(embed=None)
    kept = None
    if options.get("w") is not None and not spec.checks_weights:
        weights = as_weights(options["w"], "w", tables[0].width, "column", "not negative")
        kept = None if weights.all() else np.flatnonzero(weights)
        options = {**options, "w": weights[weights > 0]}

    def prepare(table: Table) -> Table:
        table = spec.read(table, table.name).checked()
        table = table if kept is None else table.take_columns(kept)
        if spec.check is not None:
            spec.check(table)
        return table

    source, exponent, embed = spec.build([prepare(table) for table in tables], **options)
    return Distances(source, exponent, embed and (lambda table: embed(prepare(table))))


def missing_estimates(metric: Metric, options: dict[str, Any]) -> list[tuple[str, Any]]:
    """The options that a metric would estimate from the data, each with its estimator."""
    estimates = () if callable(metric) or metric == "precomputed" else find_metric(metric).estimates
    return [(name, estimate) for name, estimate in estimates if options.get(name) is None]


def fixed_options(table: Table, metric: Metric, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with whatever the metric would estimate from this table filled in."""
    for name, estimate in missing_estimates(metric, options):
        options = {**options, name: estimate(table)}
    return options

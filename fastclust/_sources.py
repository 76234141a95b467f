"""Turns a metric and its data into a source of distances for the core."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ._formulas import METRICS, covariance
from ._machine import require_memory
from ._matrices import from_matrix
from ._survey import (
    SAFE_HIGH,
    SAFE_LOW,
)
from ._table import Distances, Table
from ._typing import Array, Floats, Metric
from ._validation import (
    as_choice,
)


def metric_name(metric: Metric | None) -> Metric | None:
    """As in SciPy, the case of a name does not matter."""
    return metric.lower() if isinstance(metric, str) else metric


def from_points(table: Table, metric: Metric, /, **options: Any) -> Distances:
    """The distances among the rows of a table. A callable metric is evaluated in full, now."""
    if callable(metric):
        count = len(table.points)
        require_memory(4 * count * (count - 1), f"a callable metric on {count:,} rows")
        condensed = np.empty(count * (count - 1) // 2)
        call_condensed(table.points, metric, options, condensed)
        return from_matrix(condensed, "the result of metric")
    name = as_choice(metric_name(metric), "metric", METRICS)
    build = METRICS[name]
    for option in options:
        if option not in build.__code__.co_varnames[1 : build.__code__.co_argcount]:
            raise TypeError(f"{name} distance takes no argument {option!r}")
    return build(table, **options)


def from_data(value: Any, metric: Metric, name: str, /, **options: Any) -> Distances:
    """Points under a metric, or a matrix under "precomputed"."""
    if metric == "precomputed":
        return from_matrix(value, name)
    return from_points(Table.of(value, name), metric, **options)


def fixed_options(points: Floats, metric: Metric, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with whatever a metric would estimate from these points filled in."""
    key = {"seuclidean": "V", "mahalanobis": "VI"}.get(
        metric.lower() if isinstance(metric, str) else ""
    )
    if key is None or options.get(key) is not None:
        return options
    table = Table.of(points, "X")
    if table.extent.magnitude > SAFE_HIGH or np.ptp(table.points, axis=0).min() < SAFE_LOW:
        raise ValueError("float64 cannot hold the variances of X for predict; rescale the data")
    if key == "V":
        return {**options, key: table.points.var(axis=0, ddof=1)}
    return {**options, key: np.linalg.inv(covariance(table.points))}


def read_only(points: Array) -> Array:
    """A view to hand to the user's metric, so that it cannot change the caller's data."""
    view = points.view()
    view.flags.writeable = False
    return view


def call_condensed(
    points: Array, metric: Callable[..., float], options: dict[str, Any], out: Floats
) -> None:
    rows = list(read_only(points))
    start = 0
    for i, row in enumerate(rows):
        others = rows[i + 1 :]
        out[start : start + len(others)] = [metric(row, other, **options) for other in others]
        start += len(others)

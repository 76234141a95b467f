"""Metrics that are Python functions. They may understand missing values, or text."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .._utils.containers import column_names, to_cells
from .._utils.table import Table, read_only
from .._utils.types import Array, Floats


def as_objects(value: Any, name: str) -> Table:
    """Rows of any type, just as the caller gave them."""
    if isinstance(value, Table):
        return value
    columns = column_names(value)
    array = to_cells(value, name, columns)
    if array.ndim != 2:
        raise ValueError(f"{name} must be a 2-D array, not of shape {array.shape}")
    return Table(array, name, columns)


def as_floats_or_objects(value: Any, name: str) -> Table:
    """Floats wherever the values allow, so that small integers do not wrap around in a metric.

    Text stays text even if it spells a number, because the codes 007 and 7 may differ.
    """
    if not isinstance(value, Table) and not _has_text(to_cells(value, name, column_names(value))):
        with suppress(TypeError, ValueError):
            return Table.of_any_shape(value, name).as_floats()
    return as_objects(value, name)


def _has_text(cells: Array) -> bool:
    if cells.dtype.hasobject:
        return any(isinstance(cell, str | bytes) for cell in cells.flat)
    return cells.dtype.kind in "SUT"


def fill_condensed(
    points: Array, metric: Callable[..., float], options: dict[str, Any], out: Floats
) -> None:
    rows = list(read_only(points))
    start = 0
    for i, row in enumerate(rows):
        others = rows[i + 1 :]
        out[start : start + len(others)] = [metric(row, other, **options) for other in others]
        start += len(others)


def fill_rectangle(
    rows: Array, columns: Array, metric: Callable[..., float], options: dict[str, Any], out: Floats
) -> None:
    others = list(read_only(columns))
    for i, row in enumerate(read_only(rows)):
        out[i] = [metric(row, other, **options) for other in others]

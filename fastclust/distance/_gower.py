"""Builds the source of Gower's distance, for tables of mixed types.

The kernel takes the weighted mean of min(|x - y|, 1) over the columns where x - y is a number, so
each column is coded to make that its term. Amounts are divided by their range, and categories are
numbered. False becomes infinity, which leaves out the columns where both rows are False.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .._core.arrays.observations import Observations
from .._core.distance.encoded import as_points
from .._utils.float_range import SAFE_HIGH, below_one
from .._utils.mixed_table import aligned_column
from .._utils.table import Table, as_numbers, as_weights
from .._utils.types import Floats
from ._bits import EXACT_INTEGERS
from ._distances import Distances
from ._gaps import category_coder, gapped_distances


def gower(
    tables: Sequence[Table], w: Any = None, ranges: Any = None, categorical: Any = None
) -> Distances:
    """The columns that are `categorical`, or whose range is zero, are only equal or unequal."""
    known = tables[-1]
    weights = _weights(w, known)
    spans = None if ranges is None else _as_ranges(ranges, known.width)
    nominal = set() if categorical is None else set(_positions(categorical, "categorical", known))
    kept, coders = np.flatnonzero(weights), {}
    for j in kept.tolist():
        if j in nominal and known.coding[j].kind == "numbers":
            _require_exact_codes(known, j)
        span = _range(tables, j) if spans is None else spans[j]
        coders[j] = _coder(known.values[:, j], known.coding[j].kind, span, nominal=j in nominal)

    def encode(table: Table) -> Observations:
        columns = [code(aligned_column(table, known, j)) for j, code in coders.items()]
        return as_points(np.stack(columns, axis=1))

    return gapped_distances("gower", tables, encode, below_one(weights[kept])[0], kept)


def _require_exact_codes(table: Table, j: int) -> None:
    if (np.abs(table.values[:, j]) >= EXACT_INTEGERS).any():
        raise ValueError(
            f"{table.column_label(j)} has codes of 2**53 or more, which float64 cannot tell apart; "
            "give them as text or as categories"
        )


def _coder(known: Floats, kind: str, span: float, *, nominal: bool) -> Callable[[Floats], Floats]:
    """How one column is coded. That depends on its `known` values, and not on new rows."""
    if kind == "booleans" and not nominal:
        return lambda values: np.where(values == 0, np.inf, values * 0)
    if kind == "categories":
        return lambda values: values
    if nominal or span == 0:
        return category_coder(known)
    origin = float(np.nan_to_num(np.fmin.reduce(known)))

    def scaled(values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return ((values - origin) / span).clip(-SAFE_HIGH, SAFE_HIGH)

    return scaled


def ranges_of(table: Table) -> Floats:
    return np.array([_range([table], j) for j in range(table.width)])


def _range(tables: Sequence[Table], j: int) -> float:
    known = tables[-1]
    column = np.concatenate([aligned_column(table, known, j) for table in tables])
    span = float(np.fmax.reduce(column)) - float(np.fmin.reduce(column))
    if span == np.inf:
        raise ValueError(f"the range of {known.column_label(j)} overflows float64; scale it down")
    return span if span > 0 else 0


def _as_ranges(value: Any, width: int) -> Floats:
    """Unlike weights, ranges may all be zero."""
    ranges = as_numbers(value, "ranges")
    if ranges.shape == (width,) and not ranges.any():
        return ranges
    return as_weights(ranges, "ranges", width, "column", "not negative")


def _weights(w: Any, table: Table) -> Floats:
    """A weight for each column. Those that a dictionary does not name have weight 1."""
    if w is None or hasattr(w, "items"):  # A pandas Series names its columns too.
        given = {} if w is None else dict(w.items())
        named = dict(zip(_positions(given, "w", table), given.values(), strict=True))
        w = [named.get(j, 1) for j in range(table.width)]
    return as_weights(w, "w", table.width, "column", "not negative")


def _positions(keys: Any, option: str, table: Table) -> list[int]:
    """The columns that an option names. A number that is no column's name is a position."""
    if isinstance(keys, str) or not isinstance(keys, Iterable):
        raise TypeError(f"{option} must be a list of columns, not {keys!r}")
    names = {column.name: j for j, column in enumerate(table.coding)}
    positions = []
    for key in keys:
        is_position = np.issubdtype(type(key), np.integer) and 0 <= key < table.width
        if str(key) not in names and not is_position:
            raise ValueError(f"{option} names {key!r}, which is not a column of {table.name}")
        positions.append(names[str(key)] if str(key) in names else int(key))
    return positions

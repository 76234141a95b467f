"""Scales and centres sparse rows, and builds their sources."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from .._core.arrays.sparse_rows import SparseRows
from .._core.distance.sparse import METRICS, Sparse
from .._utils.float_range import SAFE_LOW, Extent, refuse_lost_rows, safe_shift
from .._utils.sparse_table import SparseTable
from .._utils.table import Table
from ._bits import EXACT_INTEGERS
from ._distances import Distances

# The power of the data's scale in the distance, and the power to which the values are raised.
POWERS = {"cityblock": (1, 1), "euclidean": (1, 2), "sqeuclidean": (2, 2)}
MINKOWSKI = {1: "cityblock", 2: "euclidean"}


def from_sparse(tables: Sequence[Table], metric: str, options: dict[str, Any]) -> Distances:
    """The distances within one table or from a first to a second, of which either is sparse."""
    if metric == "minkowski":
        metric = MINKOWSKI.get(options.get("p", 2), metric)
    if metric not in METRICS:
        raise ValueError(
            f"{metric} distance needs dense data. Sparse rows take {', '.join(sorted(METRICS))}, "
            "and minkowski with p=1 or p=2"
        )
    if options.get("w") is not None:
        raise ValueError("sparse rows take no weights w; scale their columns with multiply instead")
    source, exponent = sparse_source(tables, metric)

    def embed(new: Table) -> Sparse:
        return Sparse(_mapped(SparseTable.like(new).rows, metric), source.columns, metric)

    return Distances(source, exponent, None if exponent else embed)


def sparse_source(tables: Sequence[Table], metric: str) -> tuple[Sparse, int]:
    """The source, and the exponent of the power of two that restores the scale of its distances."""
    sparse, exponent = [SparseTable.like(table) for table in tables], 0
    if metric in POWERS:
        degree, power = POWERS[metric]
        rows, shift = rows_in_safe_range(sparse, power)
        exponent = -degree * shift
    else:
        rows = [_mapped(table.rows, metric) for table in sparse]
    return Sparse(rows[0], rows[-1], metric), exponent


def _mapped(rows: SparseRows, metric: str) -> SparseRows:
    """Rows at unit length under cosine, and of ones under a boolean metric."""
    if metric in POWERS or metric == "hamming":
        return rows
    return unit_rows(rows) if metric == "cosine" else rows.holding(np.ones(rows.size))


def rows_in_safe_range(tables: Sequence[SparseTable], power: int) -> tuple[list[SparseRows], int]:
    """The rows, scaled alike so that their values can be raised to `power`; and the exponent."""
    shift = safe_shift(reduce(Extent.joined, [table.extent for table in tables]), power)
    all_rows = [table.rows for table in tables]
    if shift == 0:
        return all_rows, 0
    name = " and ".join(table.name for table in tables)
    _require_apart(reduce(SparseRows.joined, all_rows), SAFE_LOW ** (2 // power), shift, name)
    return [rows.holding(np.ldexp(rows.values, shift)) for rows in all_rows], shift


def _require_apart(rows: SparseRows, least: float, shift: int, name: str) -> None:
    """Refuse two rows that differ only in values that stay under `least` when they are scaled."""
    kept = np.abs(np.ldexp(rows.values, shift)) >= least
    if not kept.all():
        starts = np.append(0, kept.cumsum())[rows.starts]
        firsts = SparseRows(starts, rows.columns[kept], rows.values[kept], rows.width).firsts()
        copies = rows.firsts()
        refuse_lost_rows(firsts, copies != copies[firsts], name)


def unit_rows(rows: SparseRows) -> SparseRows:
    """Scale rows to unit length. A power of two comes first, so that no square overflows."""
    exponents = np.frexp(rows.reduce(np.maximum, np.abs(rows.values)))[1]
    with np.errstate(under="ignore"):
        values = np.ldexp(rows.values, -exponents.repeat(rows.lengths))
        lengths = np.sqrt(rows.reduce(np.add, values**2))
        return rows.holding(values / np.where(lengths, lengths, 1).repeat(rows.lengths))


def about_medians(rows: SparseRows) -> SparseRows:
    """Subtract each column's median, so that one far from zero costs a mean no digits.

    That changes only the columns that most rows have, so it at most doubles the entries. The
    distances stay the same, but the columns may be reordered.
    """
    rows = rows.compacted()
    is_common = 2 * rows.frequencies() > len(rows)
    if not is_common.any():
        return rows
    columns = rows.transposed()
    common = columns[np.flatnonzero(is_common)].to_array()
    common -= np.median(common, axis=1, keepdims=True)
    centred = SparseTable.like(Table(common, "X")).rows
    return columns[np.flatnonzero(~is_common)].joined(centred).transposed()


def require_exact_integers(table: Table) -> None:
    """Hamming distance would take two large integers for equal once they are sparse rows."""
    if table.extent.magnitude >= EXACT_INTEGERS:
        table.refuse(
            lambda values: np.abs(values) >= EXACT_INTEGERS,
            "sparse rows are float64, which cannot tell integers of 2**53 or more apart, so "
            "renumber them or pass a dense array",
        )

"""Compares rows with centres that are already known."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._core.arrays.scaling import normalize_rows
from .._core.kmeans.centres import assign
from .._utils.float_range import FLOAT32_HIGH, ready_to_square
from .._utils.parallel import teamwork
from .._utils.table import Table, as_rows
from .._utils.types import Array, Floats
from ..distance import cdist
from ..distance._euclidean import angular

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

PANEL = 16  # The kernels compare a row with this many centres at once.
POINT_COST, COLUMN_COST = 5, 0.02  # Nanoseconds for a point, and for a column of each centre.
UNIT_ROUNDINGS = 8  # Scaling a row to unit length leaves its square within this many epsilons of 1.


def precision_of(rows: Array) -> type:
    """The float type in which k-means computes on these rows."""
    return np.float32 if rows.dtype == np.float32 else np.float64


def nearest_centres(table: Table, centres: ArrayLike) -> Array:
    return compare(table, centres, None)[0]


def unit_rows(table: Table, *, allow_empty: bool = False) -> Array:
    """A copy of float rows, scaled to unit length in their own type."""
    units = np.empty_like(table.values)
    with teamwork(units.size, silent=True) as team:
        finite, has_zero_row = normalize_rows(team, table.values, units)
    if not finite or (has_zero_row and not allow_empty):
        angular([table], centred=False)  # This raises the error that names the row or the cell.
    return units


def unit_centres(centres: Array) -> Array:
    """Scale edited centres to unit length. Fitted ones keep their bits, and so their ties."""
    units = unit_rows(Table.of(centres, "cluster_centers_"))
    squares = np.einsum("ij,ij->i", centres, centres, dtype=np.float64)
    slack = UNIT_ROUNDINGS * np.finfo(centres.dtype).eps + centres.shape[1] * np.finfo(float).eps
    return np.where(np.abs(squares - 1)[:, None] <= slack, centres, units)


def checked_centres(fitted: ArrayLike, width: int) -> Table:
    """Users edit centres, so they are checked whenever they are used."""
    centres = as_rows(fitted, "cluster_centers_")
    if len(centres) == 0 or centres.shape[1] != width:
        raise ValueError(
            f"cluster_centers_ must have at least one row of {width} values, not shape "
            f"{centres.shape}"
        )
    return Table(centres, "cluster_centers_").checked()


def in_one_dtype(table: Table, fitted: ArrayLike) -> tuple[Array, Array]:
    """The rows and the centres in one precision. Bytes stay as they are, beside float64."""
    rows, centres = table.as_floats_or_bytes().values, checked_centres(fitted, table.width).values
    if centres.dtype == rows.dtype == np.float32:
        return rows, centres
    rows = rows if rows.dtype == np.uint8 else rows.astype(np.float64, copy=False)
    return rows, centres.astype(np.float64, copy=False)


def compare(table: Table, fitted: ArrayLike, squares: Floats | None) -> tuple[Array, int]:
    """Find each row's nearest centre, and write the squared distance to it in `squares`.

    Returns the labels, and the exponent of the power of two by which the data were scaled.
    `assign` itself detects values that are out of range, so ordinary rows are read only once.
    """
    labels, shift = np.empty(len(table), np.intc), 0
    rows, centres = in_one_dtype(table, fitted)
    with teamwork(work_for(rows, len(centres))) as team:
        if len(rows) and not assign(team, rows, centres, labels, squares):
            extent = table.extent.joined(Table(centres, "cluster_centers_").extent)
            both, shift = ready_to_square(np.concatenate([rows, centres]), extent)
            assign(team, both[: len(rows)], both[len(rows) :], labels, squares)
    return labels, shift


def recompute_extremes(table: Table, centres: Array, out: Array) -> None:
    """Recompute the rows of `out` whose squared distances may have overflowed or underflowed."""
    doubtful = np.flatnonzero(~((out > 1 / FLOAT32_HIGH) & (out < np.inf)).all(axis=1))
    out[doubtful] = cdist(table.take_rows(doubtful).checked().values, centres)


def work_for(points: Array, count: int) -> float:
    return float(len(points) * (POINT_COST + COLUMN_COST * points.shape[1] * max(count, PANEL)))

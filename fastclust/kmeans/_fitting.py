"""The checks and the preparation for a fit, some of which Dask's k-means shares."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._utils.containers import ColumnNames, require_same_order
from .._utils.estimator import sklearn_exception
from .._utils.float_range import below_one
from .._utils.sparse_table import SparseTable, read_rows
from .._utils.table import Table, as_weights
from .._utils.types import Array, Floats, Indices
from ._assignment import unit_rows

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

OVERFLOW_MARGIN = 1e3  # Starting centres leave this much room, since their squares are summed.
USUAL_ITERATIONS = 10  # This estimates the work of a fit, which sets the number of threads.
Limits = tuple[int, float]  # These are max_iter and tol.


class Run(NamedTuple):
    inertia: float
    centres: Floats
    labels: Array
    iterations: int


def require_enough_rows(rows: int, count: int) -> None:
    if rows < count:
        raise ValueError(f"X has n_samples={rows} rows, fewer than n_clusters={count}")


def read_start(value: ArrayLike, shape: tuple[int, int], columns: ColumnNames = None) -> Table:
    start = read_rows(value, "init").checked()
    if start.values.shape != shape:
        raise ValueError(f"init must have shape {shape}, not {start.values.shape}")
    require_same_order("init", start.columns, columns, "of X")
    return start


def as_start(value: ArrayLike, shape: tuple[int, int], columns: ColumnNames = None) -> Floats:
    return dense_start(read_start(value, shape, columns))


def dense_start(start: Table) -> Floats:
    """A float64 copy of the centres, which may have been given as sparse rows."""
    return (
        start.rows.to_array()
        if isinstance(start, SparseTable)
        else start.values.astype(float, order="C")
    )


def scaled_start(start: Table, spherical: bool, shift: int, dtype: Any) -> Floats:
    """Given centres, scaled as the rows were. Their distances must fit in `dtype`."""
    centres = dense_start(start)
    centres = unit_rows(Table(centres, "init")) if spherical else centres
    centres = np.ldexp(centres, shift) if shift else centres
    require_near_start(centres, dtype)
    return centres


def require_near_start(start: Array, dtype: Any) -> None:
    if max(start.max(), -start.min()) > np.sqrt(np.finfo(dtype).max) / OVERFLOW_MARGIN:
        raise ValueError("init lies so far from the rows of X that distances overflow")


def warn_of_empty_clusters(sizes: Array) -> None:
    if (found := np.count_nonzero(sizes)) < len(sizes):
        message = f"only {found} of n_clusters={len(sizes)} clusters have rows; X may repeat rows"
        warnings.warn(message, sklearn_exception("ConvergenceWarning", UserWarning), stacklevel=3)


def as_sample_weights(value: ArrayLike | None, count: int) -> tuple[Floats | None, int]:
    """Weights of at most 1, and the power of two that they were multiplied by."""
    if value is None:
        return None, 0
    spread = np.full(count, value) if np.isscalar(value) else value
    return below_one(as_weights(spread, "sample_weight", count, "row", "not negative"))


def without_rows(weights: Floats | None, rows: Indices, count: int) -> Floats | None:
    """Weights of zero for the rows of zeros, which under cosine can move no centre."""
    if len(rows) == 0:
        return weights
    weights = np.ones(count) if weights is None else weights.copy()
    weights[rows] = 0
    if not weights.any():
        raise ValueError("every row of X is all zeros or has no weight, so none has a direction")
    return weights


def weighted_total(squares: Floats, weights: Floats | None) -> float:
    return float((squares if weights is None else squares * weights).sum())

"""Runs a function on each block of rows. Tasks keep no state, so Dask can repeat any of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

import dask.array as da
import numpy as np
from dask.base import is_dask_collection
from dask.delayed import delayed

from .._config import config
from .._typing import Array
from .._validation import as_rows

T = TypeVar("T")

FAN_IN = 16  # results that one task joins


class Block(NamedTuple):
    start: int  # the number of its first row in the whole array
    rows: Array
    labels: Any = None


def as_table(X: Any) -> da.Array:
    """A Dask array whose blocks are whole rows. None is empty, unless the array is."""
    if hasattr(X, "columns"):
        raise TypeError(
            "X is a data frame, not an array; use X.to_dask_array(lengths=True) or X.to_numpy()"
        )
    table = _as_dask(X, "X")
    if table.ndim != 2 or table.shape[1] == 0:
        raise ValueError(f"X must be a 2-D array with columns, not of shape {table.shape}")
    heights = tuple(height for height in table.chunks[0] if height) or (0,)
    return table.rechunk((heights, -1))


def as_labels(labels: Any, table: da.Array) -> da.Array:
    """One for each row, in the table's blocks."""
    dtype = getattr(labels, "dtype", None)
    # Dask cannot choose blocks for objects, which pandas' text and categories are.
    if not is_dask_collection(labels) and getattr(dtype, "kind", None) == "O":
        labels = da.from_array(np.asarray(labels), chunks=-1)
    column = _as_dask(labels, "labels")
    if column.shape != (len(table),):
        raise ValueError(
            f"labels must have one value for each of the {len(table)} rows, "
            f"not shape {column.shape}"
        )
    return column.rechunk(table.chunks[:1])


def _as_dask(value: Any, name: str) -> da.Array:
    array = da.asarray(value)
    if any(map(math.isnan, array.shape)):
        raise ValueError(f"{name} has blocks of unknown size; call {name}.compute_chunk_sizes()")
    return array


def label_blocks(function: Callable[[Block], Array], table: da.Array, dtype: Any) -> da.Array:
    """A lazy array of a value for each row."""
    shared = delayed(partial(_as_column, function, dtype))  # so a model reaches each worker once
    return _map(shared, table, None, dtype)[:, 0]


def reduce_blocks(
    function: Callable[[Block], T],
    join: Callable[[Sequence[T]], T],
    table: da.Array,
    labels: da.Array | None = None,
) -> T:
    """Make one pass. Results are joined in a fixed order, so the workers cannot change a bit."""
    parts = list(_map(function, table, labels, object).to_delayed().flat)
    while len(parts) > FAN_IN:
        parts = [delayed(join)(parts[i : i + FAN_IN]) for i in range(0, len(parts), FAN_IN)]
    return join(da.compute(*parts))


def _map(
    function: Callable[[Block], object], table: da.Array, labels: da.Array | None, dtype: Any
) -> da.Array:
    column, meta = None if labels is None else labels[:, None], np.empty((0, 0), dtype)
    # A pass that shared its keys with the last would race their release.
    name, chunks = f"fastclust-{uuid4().hex}", (table.chunks[0], 1)
    return da.map_blocks(_run, table, column, function, name=name, chunks=chunks, meta=meta)


def _run(rows: Array, labels: Array | None, function: Callable[[Block], T], block_info: Any) -> T:
    (start, _), _ = block_info[0]["array-location"]
    try:
        with config(threads=1):  # Dask has a task for each core already
            return function(Block(start, as_rows(rows, "X"), labels))
    except ValueError as error:
        raise ValueError(f"in the block that starts at row {start}: {error}") from error


def _as_column(function: Callable[[Block], Array], dtype: Any, block: Block) -> Array:
    return np.asarray(function(block), dtype)[:, None]

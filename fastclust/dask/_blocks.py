"""Runs a function on each block of rows. Tasks keep no state, so Dask can repeat any of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

import dask.array as da
import numpy as np
from dask.base import is_dask_collection
from dask.delayed import delayed

from .._utils.config import config
from .._utils.containers import place, to_array
from .._utils.table import Table, as_rows
from .._utils.types import Array

T = TypeVar("T")

FAN_IN = 16  # One task joins this many results, which keeps both its input and the graph small.


class Block(NamedTuple):
    """Consecutive rows of a table, with their labels if there are any."""

    start: int  # the number of its first row in the whole array
    rows: Array  # in their own type, since float64 cannot hold every integer
    labels: Any = None

    def floats(self) -> Array:
        return as_rows(self.rows, "X")


def as_table(X: Any) -> da.Array:
    """Return X as a Dask array of blocks of whole rows. No block is empty, unless X is."""
    if hasattr(X, "columns"):
        raise TypeError(
            "X is a data frame, not an array; use X.to_dask_array(lengths=True) or X.to_numpy()"
        )
    table = _as_dask(Table.of_any_shape(X, "X").values if isinstance(X, list | tuple) else X, "X")
    if table.ndim != 2 or table.shape[1] == 0:
        raise ValueError(f"X must be a 2-D array with columns, not of shape {table.shape}")
    heights = tuple(height for height in table.chunks[0] if height) or (0,)
    return table.rechunk((heights, -1))


def as_labels(labels: Any, table: da.Array) -> da.Array:
    """Return a Dask array of one label for each row, in blocks that match the table's."""
    labels = _unmasked(labels, "labels")
    dtype = getattr(labels, "dtype", None)
    # Dask cannot choose blocks for an object dtype, such as that of pandas' text and categories.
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
    """Return a Dask array whose blocks are checked as they are computed.

    Dask trusts the declared shapes when it slices or joins blocks, so the check comes first.
    """
    array = da.asarray(_unmasked(value, name))
    if any(map(math.isnan, array.shape)):
        raise ValueError(f"{name} has blocks of unknown size; call {name}.compute_chunk_sizes()")
    meta = np.empty((0,) * array.ndim, array.dtype)
    array = array.map_blocks(_checked, name, meta=meta)
    if array.ndim and any(0 in sizes for sizes in array.chunks):
        # Rechunking skips blocks that are declared empty, so the others wait for their checks.
        blocks = zip(array.to_delayed().flat, product(*array.chunks), strict=True)
        checks = delayed(len)([block for block, shape in blocks if 0 in shape])
        array = array.map_blocks(_after, checks, meta=meta)
    return array


def _checked(block: Any, name: str, block_info: Any) -> Any:
    location = block_info[0]["array-location"]
    declared = tuple(stop - start for start, stop in location)
    subject = f"the block of {name} that starts at {place(tuple(start for start, _ in location))}"
    if np.shape(block) != declared:
        raise ValueError(
            f"{subject} has shape {np.shape(block)}, but the Dask array declares {declared}; "
            f"correct its chunks, or call {name}.compute_chunk_sizes()"
        )
    return _unmasked(block, subject)


def _after(block: T, checks: object) -> T:
    return block


def _unmasked(value: Any, name: str) -> Any:
    """Refuse masked values, which would otherwise be read as the data that they hide."""
    return to_array(value, name) if isinstance(value, np.ma.MaskedArray) else value


def draw_seed(generator: Any) -> int:
    """Draw an integer seed, which unlike a generator can be given to many tasks."""
    return int(generator.random() * 2**53)  # A random float64 has 53 bits.


def label_blocks(function: Callable[[Block], Array], table: da.Array, dtype: Any) -> da.Array:
    """Return a lazy array of the values that `function` gives for the rows of each block."""
    # As a task of its own, the function and any model in it are sent to each worker only once.
    shared = delayed(partial(_as_column, function, dtype))
    return _map(shared, table, None, dtype)[:, 0]


def reduce_blocks(
    function: Callable[[Block], T],
    join: Callable[[Sequence[T]], T],
    table: da.Array,
    labels: da.Array | None = None,
) -> T:
    """Apply `function` to each block, and join the results in an order that never varies."""
    parts = list(_map(function, table, labels, object).to_delayed().flat)
    while len(parts) > FAN_IN:
        parts = [delayed(join)(parts[i : i + FAN_IN]) for i in range(0, len(parts), FAN_IN)]
    return join(da.compute(*parts))


def _map(
    function: Callable[[Block], object], table: da.Array, labels: da.Array | None, dtype: Any
) -> da.Array:
    column, meta = None if labels is None else labels[:, None], np.empty((0, 0), dtype)
    # Each pass has new keys, because the scheduler may still be releasing those of the last one.
    name, chunks = f"fastclust-{uuid4().hex}", (table.chunks[0], 1)
    return da.map_blocks(_run, table, column, function, name=name, chunks=chunks, meta=meta)


def _run(rows: Array, labels: Array | None, function: Callable[[Block], T], block_info: Any) -> T:
    (start, _), _ = block_info[0]["array-location"]
    try:
        with config(threads=1):  # Dask already runs a task on each core.
            return function(Block(start, Table.of(rows, "X").values, labels))
    except ValueError as error:
        raise ValueError(f"in the block that starts at row {start}: {error}") from error


def _as_column(function: Callable[[Block], Array], dtype: Any, block: Block) -> Array:
    labels = np.asarray(_unmasked(function(block), "the prediction"))
    if labels.shape != (len(block.rows),):
        raise ValueError(
            f"the model must predict one label for each of the {len(block.rows)} rows, "
            f"but its result has shape {labels.shape}"
        )
    return labels.astype(dtype, casting="same_kind", copy=False)[:, None]

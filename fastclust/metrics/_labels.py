"""Labels of any type, as the numbers 0 to k - 1."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._utils.containers import is_missing, to_array
from .._utils.types import Array, Indices

# Integer labels are counted, which is far quicker than sorting them, if they span fewer than this
# many values for each row.
COUNTING_SPAN = 4


class Labelling(NamedTuple):
    codes: Indices
    sizes: Indices
    values: Array  # The label that each code stands for, in ascending order.


def read_labels(labels: Any) -> Array:
    """An array of labels, none of which may be missing."""
    array = to_array(labels, "labels")
    if array.dtype.kind in "US" and isinstance(labels, list | tuple):
        _require_present(np.array(labels, object))  # NumPy spells a NaN among strings as "nan".
    _require_present(array)
    return array


def _require_present(labels: Array) -> None:
    if labels.dtype.hasobject:
        missing = np.fromiter(map(is_missing, labels.flat), bool, labels.size)
    elif labels.dtype.kind in "fmM":
        missing = labels != labels
    else:
        return
    if missing.any():
        value = labels.flat[missing.argmax()]
        shown = "NaN" if isinstance(value, float | np.floating) else repr(value)
        raise ValueError(f"labels has {shown} for row {missing.argmax()}")


def as_labelling(labels: Any, count: int, rows: Indices | None = None) -> Labelling:
    """The labels of `count` rows, or of some `rows` among them."""
    array = read_labels(labels)
    if array.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"labels must have one value for each of the {count} rows, not shape {array.shape}"
        )
    array = array.reshape(-1)
    array = array if rows is None else array[rows]
    if array.dtype.kind == "i" and len(array):
        low = int(array.min())
        if int(array.max()) - low < COUNTING_SPAN * len(array):
            codes = np.subtract(array, low, dtype=np.intp)
            sizes = np.bincount(codes)
            present = np.flatnonzero(sizes)
            if len(present) < len(sizes):
                codes = (np.cumsum(sizes > 0) - 1)[codes]
            return Labelling(codes, sizes[present], present + low)
    values, codes, sizes = np.unique(array, return_inverse=True, return_counts=True)
    return Labelling(codes, sizes, values)


def require_scorable(clusters: int, count: int) -> None:
    if not 1 < clusters < count:
        only = "only " if clusters < 2 else ""
        raise ValueError(
            f"a score needs between 2 and {count - 1} clusters, but labels has {only}{clusters}"
        )

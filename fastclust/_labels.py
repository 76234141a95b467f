"""Labels of any type, as the numbers 0 to k - 1."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ._typing import Array, Indices


class Labelling(NamedTuple):
    codes: Indices
    sizes: Indices
    values: Array  # the label that each code stands for, ascending


def as_labelling(labels: Any, count: int, rows: Indices | None = None) -> Labelling:
    """The labels of `count` rows, or of some `rows` among them."""
    array = np.asarray(labels)
    if array.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"labels must have one value for each of the {count} rows, not shape {array.shape}"
        )
    array = array.reshape(-1)
    if array.dtype.kind in "fO" and (missing := array != array).any():
        raise ValueError(f"labels has NaN for row {missing.argmax()}")
    array = array if rows is None else array[rows]
    if array.dtype.kind == "i" and len(array):
        low = int(array.min())
        if int(array.max()) - low < 4 * len(array):  # counting is far quicker than sorting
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
        raise ValueError(
            f"labels has {clusters} different values; a score needs 2 to n - 1 = {count - 1}"
        )

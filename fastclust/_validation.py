"""Turns arguments into arrays and numbers, or says what is wrong with them."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from ._typing import Array, Floats

MAX_OBSERVATIONS = 2**30 - 1  # so that the nodes of a tree have 32-bit numbers
NUMBERS = (int, float, np.integer, np.floating)


def as_count(value: Any, name: str, *, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, NUMBERS):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not math.isfinite(value) or value != math.floor(value) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def place(position: tuple[int, ...]) -> str:
    if len(position) == 2:
        return f"row {position[0]}, column {position[1]}"
    return "position " + ", ".join(map(str, position))


def as_numbers(value: Any, name: str) -> Array:
    """An aligned float32 or float64 array. One that is so already is not copied."""
    if type(value) is not np.ndarray:
        if hasattr(value, "toarray"):
            raise TypeError(f"{name} is sparse, and dense data is required: use {name}.toarray()")
        if hasattr(value, "mask") and isinstance(value, np.ma.MaskedArray) and value.mask.any():
            position = tuple(np.argwhere(value.mask)[0])
            raise ValueError(f"{name} has a masked value at {place(position)}")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be rectangular, with rows of equal length") from error
    if array.dtype.char in "fd" and array.dtype.isnative and array.flags.aligned:
        return array
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers")
    if array.dtype.kind in "mMV":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError):
        for position, item in np.ndenumerate(array.astype(object)):
            try:
                float(item)
            except (TypeError, ValueError) as error:
                message = f"{name} has {item!r} at {place(position)}, which is not a number"
                raise type(error)(f"{message} ({error})") from None
        raise


def as_rows(value: Any, name: str) -> Array:
    """A C-ordered float32 or float64 table with at least one column. Its values are not checked."""
    array = as_numbers(value, name)
    if array.ndim != 2:
        hint = ". Reshape your data to shape (n, 1) for a single column, or (1, d) for a single row"
        raise ValueError(
            f"{name} must be a 2-D array, not of shape {array.shape}{hint * (array.ndim == 1)}"
        )
    if array.shape[1] == 0:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    if len(array) > MAX_OBSERVATIONS:
        raise ValueError(f"{name} has {len(array):,} rows, and the limit is {MAX_OBSERVATIONS:,}")
    return np.ascontiguousarray(array)


def as_points(value: Any, name: str) -> Floats:
    return as_rows(value, name).astype(np.float64, copy=False)


def as_real(value: Any, name: str, *, positive: bool = False) -> float:
    """A number that is not negative; with `positive`, not zero either."""
    if isinstance(value, bool) or not isinstance(value, NUMBERS):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not (value > 0 if positive else value >= 0):
        raise ValueError(f"{name} must be {'above' if positive else 'at least'} 0, not {value!r}")
    return float(value)


def as_generator(random_state: Any) -> Any:
    """As in scikit-learn, None stands for NumPy's global state."""
    if random_state is None:
        return np.random
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return random_state
    return np.random.default_rng(as_count(random_state, "random_state", least=0))


def as_weights(value: Any, name: str, count: int, each: str, sign: str = "above zero") -> Floats:
    """One for `each` of `count` things: "above zero", "not negative" or "of any sign"."""
    weights = np.array(as_numbers(value, name), dtype=np.float64)
    if weights.shape != (count,):
        raise ValueError(
            f"{name} must have one value for each of the {count} {each}s, not shape {weights.shape}"
        )
    allowed = {"above zero": weights > 0, "not negative": weights >= 0, "of any sign": True}[sign]
    good = np.isfinite(weights) & allowed
    if not good.all():
        at = int(good.argmin())
        raise ValueError(f"{name} must be finite and {sign}, but is {weights[at]} for {each} {at}")
    if not weights.any():
        raise ValueError(f"{name} must not be all zero")
    return weights


def observations_in_condensed(length: int, name: str) -> int:
    count = (1 + math.isqrt(1 + 8 * length)) // 2
    if count * (count - 1) // 2 != length:
        raise ValueError(
            f"{name} has {length} values, which fits no condensed distance matrix; "
            "for a single column of observations, use shape (n, 1)"
        )
    return count

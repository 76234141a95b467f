"""Checks the values in an array, and keeps their squares within the range of float64."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ._core import copies, survey
from ._parallel import teamwork
from ._typing import Array, Floats, Indices
from ._validation import place

# Between these, neither the square of a gap nor a weighted sum of squares leaves the range.
SAFE_LOW, SAFE_HIGH = 2.0**-400, 2.0**400
FLOAT32_RANGE = 1e15  # the same for float32, between this and its reciprocal
SCALED_TOP = 380  # data that must be scaled gets this exponent, to leave the most room below
SEARCH_STEP = 1 << 20  # values examined at a time while looking for a bad one


class Extent(NamedTuple):
    low: float
    high: float
    tiny: float  # the least magnitude above zero

    @property
    def magnitude(self) -> float:
        return max(-self.low, self.high, 0.0)

    def joined(self, other: Extent) -> Extent:
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Extent(low, high, min(self.tiny, other.tiny))


def find(array: Array, test: Callable[[Array], Array]) -> tuple[int, ...]:
    """The first position that passes a test, which is known to exist. Copies little."""
    step = max(SEARCH_STEP * len(array) // array.size, 1)
    starts = range(0, len(array), step)
    start = next(start for start in starts if test(array[start : start + step]).any())
    first, *rest = np.argwhere(test(array[start : start + step]))[0].tolist()
    return (start + first, *rest)


def finite_extent(array: Array, name: str) -> Extent:
    """The extent of a float array of one or two dimensions, whose values must all be finite."""
    with teamwork(0.1 * array.size, silent=True) as team:
        low, high, tiny, finite = survey.extent(team, array)
    if not finite:
        position = find(array, lambda part: ~np.isfinite(part))
        value = "NaN" if np.isnan(array[position]) else array[position]
        raise ValueError(f"{name} has {value} at {place(position)}; every value must be finite")
    return Extent(low, high, tiny)


def first_copies(rows: Floats) -> Indices | None:
    """For each row, the first that equals it; or None if all the rows differ."""
    with teamwork(0.5 * rows.size, silent=True) as team:
        return copies.first_copies(team, rows)


def safe_shift(extent: Extent) -> int:
    """The power of two that makes these values safe to square. Scaling by it is exact."""
    if extent.tiny >= SAFE_LOW and extent.magnitude <= SAFE_HIGH:
        return 0
    return min(SCALED_TOP - math.frexp(extent.magnitude)[1], 1000)


def below_one(weights: Floats) -> tuple[Floats, int]:
    """The same proportions with no sum that overflows, and the power of two that made them so."""
    shift = -math.frexp(weights.max())[1]
    return np.ldexp(weights, shift), shift


def shifted(points: Floats, shift: int, name: str) -> Floats:
    """Scale points by 2^shift, unless two of them differ only in values too small to square."""
    scaled = np.ldexp(points, shift)
    coarse = first_copies(np.where(np.abs(scaled) < SAFE_LOW, 0.0, scaled))
    if coarse is not None:
        lost = np.flatnonzero((points != points[coarse]).any(axis=1))
        if len(lost):
            raise ValueError(
                f"rows {coarse[lost[0]]} and {lost[0]} of {name} differ by too little, beside its "
                "largest value, for float64 to hold both distances; round the tiny values to zero"
            )
    return scaled


def unshift(values: Floats, exponent: int) -> None:
    """Multiply results by 2^exponent in place, unless that takes one to infinity or zero."""
    if exponent == 0 or values.size == 0:
        return
    extent = finite_extent(values, "the result")
    if math.frexp(extent.magnitude)[1] + exponent > 1024:
        raise ValueError("the distances overflow float64; scale the data down")
    if extent.tiny < math.inf and math.frexp(extent.tiny)[1] + exponent < -1073:
        raise ValueError("the distances underflow float64; scale the data up")
    np.ldexp(values, exponent, out=values)


def unshifted(value: float, exponent: int) -> float:
    """A sum of squares times 2^exponent, unless that takes it to infinity or zero."""
    if not math.isfinite(value):
        raise ValueError("the distances overflow float64; scale the data down")
    values = np.array([value])
    unshift(values, exponent)
    return float(values[0])


def ready_to_square(rows: Array, extent: Extent) -> tuple[Array, int]:
    """Rows that are safe to square in their dtype, and the power of two they were multiplied by."""
    if rows.dtype == np.float32:
        safe = extent.tiny >= 1 / FLOAT32_RANGE and extent.magnitude <= FLOAT32_RANGE
        return rows if safe else rows.astype(np.float64), 0
    shift = safe_shift(extent)
    return shifted(rows, shift, "X") if shift else rows, shift

"""Checks a precomputed distance matrix, and makes it a source."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._core import survey
from ._core.precomputed import Precomputed
from ._parallel import teamwork
from ._survey import (
    Extent,
    find,
    finite_extent,
    safe_shift,
)
from ._table import Distances
from ._typing import Array
from ._validation import (
    as_numbers,
    observations_in_condensed,
    place,
)

SYMMETRY = 1e-5  # relative: how far an entry may be from its mirror image


def from_matrix(value: Any, name: str) -> Distances:
    """A condensed or square distance matrix, which is checked but not copied."""
    matrix = as_numbers(value, name)
    if matrix.ndim == 1:
        count = observations_in_condensed(len(matrix), name)
    elif matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1] > 0:
        count = len(matrix)
    else:
        raise ValueError(
            f"{name} must be a square or condensed distance matrix, not of shape {matrix.shape}"
        )
    # A symmetric matrix is its own transpose, so read whichever has contiguous rows.
    oriented = matrix.T if abs(matrix.strides[0]) < abs(matrix.strides[-1]) else matrix
    extent = finite_extent(matrix, name)
    if extent.low < 0 and extent.low < -(rounding := _rounding(matrix, extent)):
        position = find(matrix, lambda part: part < -rounding)
        raise ValueError(
            f"{name} has the negative distance {matrix[position]} at {place(position)}"
        )
    if matrix.ndim == 2:
        _require_symmetric(oriented, name, _rounding(matrix, extent))
    shift = safe_shift(extent)
    return Distances(Precomputed(oriented, count, math.ldexp(1, shift)), -shift)


def _rounding(matrix: Array, extent: Extent) -> float:
    """The error of a typical distance computed in float32, whatever a few huge entries say."""
    places = np.arange(0, matrix.size, matrix.size // 97 + 1)
    sample = matrix.flat[places[places % (len(matrix) + 1) > 0] if matrix.ndim == 2 else places]
    # Distances of copies, such as 1 - r, can be this far from zero and still mean it.
    noise = 1e-12 * min(extent.magnitude, 1)
    typical = np.sort(sample[sample > noise])
    return 1e-6 * float(typical[len(typical) // 8] if len(typical) else extent.magnitude)


def _require_symmetric(matrix: Array, name: str, rounding: float) -> None:
    # The root of a rounded square is further from zero than the square is.
    i = int(matrix.diagonal().argmax())
    if matrix[i, i] > 1000 * rounding:
        raise ValueError(
            f"{name} has {matrix[i, i]} at {place((i, i))}, but a distance matrix has a zero "
            "diagonal; if it holds similarities, turn them into distances"
        )
    with teamwork(0.5 * matrix.size, silent=True) as team:
        gaps = survey.asymmetry(team, matrix, SYMMETRY)
    i = int(gaps.argmax())
    if gaps[i] > 10 * rounding:
        row, column = matrix[i], matrix[:, i]
        j = int((np.abs(row - column) - SYMMETRY * np.abs(row)).argmax())
        raise ValueError(f"{name} is not symmetric: {place((i, j))} differs from {place((j, i))}")

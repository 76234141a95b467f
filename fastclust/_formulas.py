"""Each built-in metric, as a function from a table and its options to a source."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._core.points import Euclidean, Linear, Points, Sphere
from ._core.scaling import normalize_rows
from ._parallel import teamwork
from ._survey import below_one, first_copies, safe_shift
from ._table import Distances, Table
from ._typing import Floats
from ._validation import (
    as_weights,
)


def _bands(points: Floats) -> list[Floats]:
    """Rows in steps whose product with a square matrix is quick enough for Ctrl-C to be seen."""
    return np.array_split(points, min(points.size * points.shape[1] // 10**8 + 1, len(points)))


def _linear(table: Table, factors: Floats, finish: str, shift: int) -> Distances:
    """Euclidean distances under a square matrix, or under one row of factors for the columns."""
    # The median is a centre that no outlier moves. einsum, unlike BLAS, has no thread count.
    centred = table.points - np.median(table.points[:: len(table.points) // 64 + 1], axis=0)
    if len(factors) == 1:
        image = centred * factors
    else:
        image = np.concatenate([np.einsum("ij,kj->ik", band, factors) for band in _bands(centred)])
    mapped, more = table.with_points(np.ascontiguousarray(image)).in_safe_range()
    factors = np.ascontiguousarray(np.ldexp(factors, more))
    source = Linear(mapped.points, finish, mapped.extent.magnitude, table.points, factors)
    return Distances(source, -(shift + more) * (1 if finish == "root" else 2))


def _squares(table: Table, w: Any, finish: str) -> Distances:
    table, shift = table.in_safe_range()
    if w is not None:
        table, weights = table.weighted(w)
        return _linear(table, np.sqrt(weights)[None], finish, shift)
    source = Euclidean(table.points, finish, table.extent.magnitude)
    return Distances(source, -shift * (1 if finish == "root" else 2))


def _euclidean(table: Table, w: Any = None) -> Distances:
    return _squares(table, w, "root")


def _sqeuclidean(table: Table, w: Any = None) -> Distances:
    return _squares(table, w, "square")


def _seuclidean(table: Table, V: Any = None) -> Distances:
    table, shift = table.in_safe_range()
    if V is not None:
        variances = as_weights(V, "V", table.points.shape[1], "column")
        return _linear(table, variances[None] ** -0.5, "root", shift)
    _require_variation(table, "seuclidean")
    return _linear(table, table.points.var(axis=0, ddof=1)[None] ** -0.5, "root", 0)


def _require_variation(table: Table, metric: str) -> None:
    constant = np.flatnonzero((table.points == table.points[0]).all(axis=0))
    if len(constant):
        raise ValueError(
            f"column {constant[0]} of {table.name} is constant, so {metric} distance is undefined"
        )


def covariance(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    sums = np.zeros((points.shape[1],) * 2)
    for band in _bands(centred):
        sums += np.einsum("ij,ik->jk", band, band)
    return sums / (len(points) - 1)


def _spectrum(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Scales that give a symmetric matrix a unit diagonal, then its eigenvalues and vectors."""
    scales = np.sqrt(np.abs(matrix.diagonal()))
    scales[scales == 0] = 1
    values, vectors = np.linalg.eigh(matrix / scales / scales[:, None])
    return scales, values, vectors.T


def _mahalanobis(table: Table, VI: Any = None) -> Distances:
    table, shift = table.in_safe_range()
    count, width = table.points.shape
    noise = 4 * width * np.finfo(float).eps
    if VI is not None:
        inverse = Table.of(VI, "VI").points
        if inverse.shape != (width, width):
            raise ValueError(f"VI must have shape {(width, width)}, not {inverse.shape}")
        scales, values, vectors = _spectrum((inverse + inverse.T) / 2)
        if values[0] < -noise * values[-1]:
            raise ValueError("VI must be positive semidefinite")
        return _linear(table, np.sqrt(values.clip(0))[:, None] * vectors * scales, "root", shift)
    if count <= width:
        raise ValueError(
            f"mahalanobis distance in {width} columns needs VI, or at least {width + 1} rows"
        )
    _require_variation(table, "mahalanobis")
    scales, values, vectors = _spectrum(covariance(table.points))
    if values[0] <= noise * values[-1]:
        raise ValueError(
            f"the columns of {table.name} are linearly dependent, so their covariance has no "
            "inverse; drop the redundant ones, or give VI"
        )
    return _linear(table, vectors / np.sqrt(values)[:, None] / scales, "root", 0)


def _angular(table: Table, w: Any, metric: str) -> Distances:
    """Half the squared chord between unit rows, which keeps its digits as 1 - cos does not."""
    table, weights = table.weighted(w)
    rows = table.points
    if safe_shift(table.extent):
        rows = np.ldexp(rows, -np.frexp(np.abs(rows).max(axis=1, keepdims=True))[1])
    if metric == "correlation":
        rows = rows - rows[:, :1]  # exactly zero for a constant row
        rows -= np.einsum("ij,j->i", rows, weights / weights.sum())[:, None]
    if w is not None:
        rows = rows * np.sqrt(weights / weights.max())
    units = np.empty(rows.shape)
    with teamwork(rows.size, silent=True) as team:
        _, any_zero = normalize_rows(team, rows, units)
    if any_zero:
        cause = "is constant" if metric == "correlation" else "is all zeros"
        row = table.row(int(rows.any(axis=1).argmin()))
        raise ValueError(f"{row} {cause}, so its {metric} distance is undefined")
    return Distances(Euclidean(units, "half", 1.0))


def _cosine(table: Table, w: Any = None) -> Distances:
    return _angular(table, w, "cosine")


def _correlation(table: Table, w: Any = None) -> Distances:
    return _angular(table, w, "correlation")


def _haversine(table: Table) -> Distances:
    if table.points.shape[1] != 2:
        raise ValueError("haversine distance needs two columns: latitude and longitude, in radians")
    beyond = np.abs(table.points[:, 0]) > math.pi / 2 + 1e-6  # float32's pi / 2 is a little over
    if beyond.any():
        raise ValueError(
            f"{table.row(int(beyond.argmax()))} has a latitude beyond pi/2; haversine distance "
            "takes latitude first, in radians"
        )
    return Distances(Sphere(table.points))


def _columnwise(table: Table, w: Any, formula: str, parameter: float = 0) -> Distances:
    table, weights = table.weighted(w)
    shift = 0
    if max(table.extent.magnitude, 1) * max(float(weights.max()), 1) > 2.0**900:  # sums overflow
        table, shift = table.in_safe_range()
        if weights.max() > 2.0**500:
            raise ValueError("w is too large for float64 to hold the weighted sums; scale it down")
    exponent = 0 if formula in ("canberra", "braycurtis") else -shift
    return Distances(Points(table.points, formula, weights, parameter), exponent)


def _cityblock(table: Table, w: Any = None) -> Distances:
    return _columnwise(table, w, "cityblock")


def _chebyshev(table: Table, w: Any = None) -> Distances:
    return _columnwise(table, w, "chebyshev")


def _canberra(table: Table, w: Any = None) -> Distances:
    return _columnwise(table, w, "canberra")


def _minkowski(table: Table, p: float = 2.0, w: Any = None) -> Distances:
    if not p > 0:
        raise ValueError(f"p must be greater than 0, not {p!r}")
    special = {1.0: _cityblock, 2.0: _euclidean, math.inf: _chebyshev}.get(
        p if p < 1e13 else math.inf
    )
    if special:
        return special(table, w)
    table, shift = table.in_safe_range()
    if math.log2(table.weighted(w)[1].sum()) / p > 600:
        raise ValueError(f"p={p!r} is so small that the distances overflow float64")
    return Distances(_columnwise(table, w, "minkowski", p).source, -shift)


def _braycurtis(table: Table, w: Any = None) -> Distances:
    """Two rows of zeros are equal, so their distance is 0. Other opposite rows have none."""
    points = table.weighted(w)[0].points
    firsts = first_copies(np.vstack([points, -points])) if table.extent.low < 0 else None
    if firsts is not None:
        count, split = len(points), table.split or 0
        opposites = firsts[count + split :]
        bad = np.flatnonzero((opposites < (split or count)) & points[split:].any(axis=1))
        if len(bad):
            raise ValueError(
                f"{table.row(split + bad[0])} and {table.row(opposites[bad[0]])} add up to zero, "
                "so their braycurtis distance is undefined"
            )
    return _columnwise(table, w, "braycurtis")


def _hamming(table: Table, w: Any = None) -> Distances:
    table, weights = table.weighted(w)
    weights, _ = below_one(weights)
    return Distances(Points(table.points, "hamming", weights, float(weights.cumsum()[-1])))


def _jaccard(table: Table, w: Any = None) -> Distances:
    table, weights = table.weighted(w)
    return Distances(Points((table.points != 0).astype(float), "jaccard", below_one(weights)[0]))


METRICS: dict[str, Callable[..., Distances]] = {
    "braycurtis": _braycurtis,
    "canberra": _canberra,
    "chebyshev": _chebyshev,
    "cityblock": _cityblock,
    "correlation": _correlation,
    "cosine": _cosine,
    "euclidean": _euclidean,
    "hamming": _hamming,
    "haversine": _haversine,
    "jaccard": _jaccard,
    "l1": _cityblock,
    "l2": _euclidean,
    "mahalanobis": _mahalanobis,
    "manhattan": _cityblock,
    "minkowski": _minkowski,
    "seuclidean": _seuclidean,
    "sqeuclidean": _sqeuclidean,
}

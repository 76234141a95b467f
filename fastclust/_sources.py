"""Turns a metric and its data into a source of distances for the core."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._core import survey
from ._core.points import Euclidean, Linear, Points, Sphere
from ._core.precomputed import Precomputed
from ._core.source import Source, undo_finish
from ._machine import require_memory
from ._parallel import teamwork
from ._survey import (
    SAFE_HIGH,
    SAFE_LOW,
    Extent,
    find,
    finite_extent,
    first_copies,
    safe_shift,
    shifted,
)
from ._typing import Array, Floats, Indices, Metric
from ._validation import (
    as_choice,
    as_numbers,
    as_points,
    as_weights,
    observations_in_condensed,
    place,
)

SYMMETRY = 1e-5  # relative: how far an entry may be from its mirror image


class Distances(NamedTuple):
    """The true distances are the source's times 2^exponent."""

    source: Source
    exponent: int = 0

    def deferred(self, distance: float, finish: int) -> float:
        """The source's value for a true distance, once its finish is deferred. It is finite."""
        with np.errstate(over="ignore"):
            return min(undo_finish(finish, np.ldexp(distance, -self.exponent)), 1e300)


class Table(NamedTuple):
    """Finite points. They may be two tables with `names`, of which the second starts at `split`."""

    points: Floats
    extent: Extent
    name: str
    split: int | None = None
    names: tuple[str, str] = ("", "")
    numbers: Indices | None = None  # what the user calls the rows, if they were reordered

    @classmethod
    def of(cls, value: Any, name: str) -> Table:
        points = as_points(value, name)
        return cls(points, finite_extent(points, name), name)

    def stacked(self, other: Table, name: str) -> Table:
        """These rows, then the other table's."""
        points, names = np.concatenate([self.points, other.points]), (self.name, other.name)
        return Table(points, self.extent.joined(other.extent), name, len(self.points), names)

    def with_points(self, points: Floats) -> Table:
        return self._replace(points=points, extent=finite_extent(points, f"{self.name}, scaled,"))

    def row(self, i: int) -> str:
        if self.split is None:
            return f"row {i if self.numbers is None else self.numbers[i]} of {self.name}"
        second = i >= self.split
        return f"row {i - second * self.split} of {self.names[second]}"

    def in_safe_range(self) -> tuple[Table, int]:
        """A table that is safe to square, and the power of two that it was multiplied by."""
        shift = safe_shift(self.extent)
        if shift == 0:
            return self, 0
        return self.with_points(shifted(self.points, shift, self.name)), shift

    def weighted(self, w: Any) -> tuple[Table, Floats]:
        """The columns that have weight, and their weights."""
        if w is None:
            return self, np.ones(self.points.shape[1])
        weights = as_weights(w, "w", self.points.shape[1], "column", "not negative")
        return self.with_points(self.points.compress(weights > 0, axis=1)), weights[weights > 0]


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


def _covariance(points: Floats) -> Floats:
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
    scales, values, vectors = _spectrum(_covariance(table.points))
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
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    if not lengths.all():
        cause = "is constant" if metric == "correlation" else "is all zeros"
        row = table.row(int(lengths.argmin()))
        raise ValueError(f"{row} {cause}, so its {metric} distance is undefined")
    return Distances(Euclidean(rows / lengths[:, None], "half", 1.0))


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


def _below_one(weights: Floats) -> Floats:
    """The same proportions, exactly, with no sum that overflows."""
    return np.ldexp(weights, -math.frexp(weights.max())[1])


def _hamming(table: Table, w: Any = None) -> Distances:
    table, weights = table.weighted(w)
    weights = _below_one(weights)
    return Distances(Points(table.points, "hamming", weights, float(weights.cumsum()[-1])))


def _jaccard(table: Table, w: Any = None) -> Distances:
    table, weights = table.weighted(w)
    return Distances(Points((table.points != 0).astype(float), "jaccard", _below_one(weights)))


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


def metric_name(metric: Metric | None) -> Metric | None:
    """As in SciPy, the case of a name does not matter."""
    return metric.lower() if isinstance(metric, str) else metric


def from_points(table: Table, metric: Metric, /, **options: Any) -> Distances:
    """The distances among the rows of a table. A callable metric is evaluated in full, now."""
    if callable(metric):
        count = len(table.points)
        require_memory(4 * count * (count - 1), f"a callable metric on {count:,} rows")
        condensed = np.empty(count * (count - 1) // 2)
        call_condensed(table.points, metric, options, condensed)
        return from_matrix(condensed, "the result of metric")
    name = as_choice(metric_name(metric), "metric", METRICS)
    build = METRICS[name]
    for option in options:
        if option not in build.__code__.co_varnames[1 : build.__code__.co_argcount]:
            raise TypeError(f"{name} distance takes no argument {option!r}")
    return build(table, **options)


def from_data(value: Any, metric: Metric, name: str, /, **options: Any) -> Distances:
    """Points under a metric, or a matrix under "precomputed"."""
    if metric == "precomputed":
        return from_matrix(value, name)
    return from_points(Table.of(value, name), metric, **options)


def fixed_options(points: Floats, metric: Metric, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with whatever a metric would estimate from these points filled in."""
    key = {"seuclidean": "V", "mahalanobis": "VI"}.get(
        metric.lower() if isinstance(metric, str) else ""
    )
    if key is None or options.get(key) is not None:
        return options
    table = Table.of(points, "X")
    if table.extent.magnitude > SAFE_HIGH or np.ptp(table.points, axis=0).min() < SAFE_LOW:
        raise ValueError("float64 cannot hold the variances of X for predict; rescale the data")
    if key == "V":
        return {**options, key: table.points.var(axis=0, ddof=1)}
    return {**options, key: np.linalg.inv(_covariance(table.points))}


def read_only(points: Array) -> Array:
    """A view to hand to the user's metric, so that it cannot change the caller's data."""
    view = points.view()
    view.flags.writeable = False
    return view


def call_condensed(
    points: Array, metric: Callable[..., float], options: dict[str, Any], out: Floats
) -> None:
    rows = list(read_only(points))
    start = 0
    for i, row in enumerate(rows):
        others = rows[i + 1 :]
        out[start : start + len(others)] = [metric(row, other, **options) for other in others]
        start += len(others)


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

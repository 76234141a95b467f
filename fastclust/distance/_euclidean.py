"""Builds the sources of the metrics that are a monotone function of a Euclidean distance.

Each maps the rows to points first, so all of them can use kd-trees and dot products.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .._core.arrays.observations import Observations
from .._core.distance.embedded import Linear, Sphere
from .._core.distance.euclidean import Euclidean
from .._utils import thresholds
from .._utils.float_range import SAFE_HIGH, SAFE_LOW, safe_shift
from .._utils.parallel import teamwork
from .._utils.table import Table, as_weights, in_safe_range, stacked
from .._utils.types import Array, Floats
from ._distances import Distances, embed_all

DEGREES = {"root": 1, "identity": 2}  # The power of the data's scale in the distance.
STEP_PRODUCTS = 10**8  # One NumPy call does this many multiplications, so that Ctrl-C is prompt.
MEDIAN_SAMPLE = (
    64  # Rows are centred on the median of this many, so that an offset loses no digits.
)
# An eigenvalue is a rounding error if it is under this share of the largest, for each column.
EIGENVALUE_ERROR = 4 * np.finfo(float).eps
LATITUDE_LIMIT = math.pi / 2 + 1e-6  # In float32, pi / 2 rounds upward.


def plain(transform: str, tables: Sequence[Table], w: Floats | None = None) -> Distances:
    tables, shift = in_safe_range(tables)
    if w is not None:
        return _linear(tables, np.sqrt(w)[None], transform, shift, shift)
    source = Euclidean(
        *embed_all(_as_bytes(tables), Table.observations), transform, in_integers=True
    )
    return Distances(source, -shift * DEGREES[transform], None if shift else Table.observations)


def _as_bytes(tables: Sequence[Table]) -> Sequence[Table]:
    """Copies in uint8, if the tables are large and hold only whole numbers from 0 to 255.

    Pixels, counts and indicator columns often come as floats. In bytes, their squared distances are
    exact, and several times quicker.
    """
    if tables[0].width < thresholds.BYTES_WIDTH or min(map(len, tables)) < thresholds.BYTES_ROWS:
        return tables
    if not all(0 <= table.extent.low <= table.extent.high <= 255 for table in tables):
        return tables
    copies = []
    for table in tables:
        copy = table.values if table.values.dtype == np.uint8 else _exact_bytes(table)
        if copy is None:
            return tables
        copies.append(table if copy is table.values else table.holding(copy))
    return copies


def _exact_bytes(table: Table) -> Array | None:
    """The first row is tried alone, since it nearly always shows that there are fractions."""
    copy, start = np.empty(table.values.shape, np.uint8), 0
    with np.errstate(invalid="ignore"):  # The caller may have written NaN since the check.
        if (table.values[0] % 1).any():
            return None
        for part in table.steps():
            converted = copy[start : start + len(part)]
            converted[:], start = part, start + len(part)
            if (converted != part).any():
                return None
    return copy


def standardized(tables: Sequence[Table], V: Any = None) -> Distances:
    tables, shift = in_safe_range(tables)
    if V is not None:
        given = as_weights(V, "V", tables[0].width, "column")
        return _linear(tables, given[None] ** -0.5, "root", shift, shift)
    return _linear(
        tables, _varying(tables, "seuclidean").var(axis=0, ddof=1)[None] ** -0.5, "root", shift
    )


def mahalanobis(tables: Sequence[Table], VI: Any = None) -> Distances:
    tables, shift = in_safe_range(tables)
    count, width = sum(map(len, tables)), tables[0].width
    noise = EIGENVALUE_ERROR * width
    if VI is not None:
        inverse = Table.of(VI, "VI").checked().values.astype(float)
        if inverse.shape != (width, width):
            raise ValueError(f"VI must have shape {(width, width)}, not {inverse.shape}")
        scales, values, vectors = _spectrum((inverse + inverse.T) / 2)
        if values[0] < -noise * values[-1]:
            raise ValueError("VI must be positive semidefinite")
        factors = np.sqrt(values.clip(0))[:, None] * vectors * scales
        return _linear(tables, factors, "root", shift, shift)
    if count <= width:
        raise ValueError(
            f"mahalanobis distance in {width} columns needs VI, or at least {width + 1} rows"
        )
    scales, values, vectors = _spectrum(_covariance(_varying(tables, "mahalanobis")))
    if values[0] <= noise * values[-1]:
        raise ValueError(
            f"the columns of {' and '.join(table.name for table in tables)} are linearly "
            "dependent, so their covariance has no inverse; drop the redundant ones, or give VI"
        )
    return _linear(tables, vectors / np.sqrt(values)[:, None] / scales, "root", shift)


def variances(table: Table) -> Floats:
    result: Floats = _unscaled(table).var(axis=0, ddof=1)
    return result


def inverse_covariance(table: Table) -> Floats:
    return np.linalg.inv(_covariance(_unscaled(table))).astype(float)


def _unscaled(table: Table) -> Floats:
    """A model keeps its variances in the caller's units, so they must be within range there."""
    points = stacked([table])
    if table.extent.magnitude > SAFE_HIGH or np.ptp(points, axis=0).min() < SAFE_LOW:
        raise ValueError("float64 cannot hold the variances of X for predict; rescale the data")
    return points


def _varying(tables: Sequence[Table], metric: str) -> Floats:
    """All the rows together. No column may be constant."""
    points = stacked(tables)
    for j in np.flatnonzero((points == points[0]).all(axis=0))[:1].tolist():
        label = " and ".join([tables[0].column_label(j), *(table.name for table in tables[1:])])
        raise ValueError(f"{label} is constant, so {metric} distance is undefined")
    return points


def _steps(points: Floats) -> list[Floats]:
    """Groups of rows whose product with a square matrix is quick enough for Ctrl-C to be seen."""
    count = points.size * points.shape[1] // STEP_PRODUCTS + 1
    return np.array_split(points, max(min(count, len(points)), 1))


def _covariance(points: Floats) -> Floats:
    """Unlike BLAS, einsum gives the same bits whatever the number of threads."""
    centred = points - points.mean(axis=0)
    sums = np.zeros((points.shape[1],) * 2)
    for rows in _steps(centred):
        sums += np.einsum("ij,ik->jk", rows, rows)
    return sums / (len(points) - 1)


def _spectrum(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Scales that give a symmetric matrix a unit diagonal, then its eigenvalues and vectors."""
    scales = np.sqrt(np.abs(matrix.diagonal()))
    scales[scales == 0] = 1
    values, vectors = np.linalg.eigh(matrix / scales / scales[:, None])
    return scales, values, vectors.T


def _linear(
    tables: Sequence[Table], factors: Floats, transform: str, shift: int, kept_shift: int = 0
) -> Distances:
    """Euclidean distances under a square matrix, or under one row of factors for the columns.

    The tables have been scaled by 2^shift, and the mapped points are scaled by 2^kept_shift. That
    is 0 if the factors were estimated from the scaled data, because the scale then cancels.
    """
    known = tables[-1].values
    centre = np.median(known[:: len(known) // MEDIAN_SAMPLE + 1].astype(float), axis=0)

    def image(table: Table) -> Table:
        centred = table.values - centre
        if len(factors) == 1:
            mapped = centred * factors
        else:
            mapped = np.concatenate([np.einsum("ij,kj->ik", x, factors) for x in _steps(centred)])
        return Table(np.ascontiguousarray(mapped), f"{table.name}, scaled,")

    def embed(table: Table) -> Observations:
        return image(table).observations(table.observations())

    images, more = in_safe_range([image(table) for table in tables])
    points = [x.observations(table.observations()) for x, table in zip(images, tables, strict=True)]
    source = Linear(points[0], points[-1], transform, np.ascontiguousarray(np.ldexp(factors, more)))
    exponent = -(kept_shift + more) * DEGREES[transform]
    return Distances(source, exponent, None if shift or more else embed)


def angular(tables: Sequence[Table], w: Floats | None = None, *, centred: bool) -> Distances:
    """Compute 1 - cos as half the squared distance between unit rows, to avoid cancellation."""
    embed = partial(_unit_rows, w, centred)
    return Distances(Euclidean(*embed_all(tables, embed), "half"), 0, embed)


def _unit_rows(w: Floats | None, centred: bool, table: Table) -> Observations:
    if safe_shift(table.extent):
        exponents = np.frexp(np.abs(table.values).max(axis=1, keepdims=True))[1]
        table = table.holding(np.ldexp(table.values, -exponents))
    if w is not None:
        rows = table.values.astype(float)
        if centred:
            rows -= rows[:, :1].copy()  # This leaves a constant row exactly zero.
            rows -= np.einsum("ij,j->i", rows, w / w.sum())[:, None]
        rows *= np.sqrt(w / w.max())
        table = table.holding(np.ldexp(rows, -np.frexp(np.abs(rows).max(axis=1))[1][:, None]))
    with teamwork(table.values.size, silent=True) as team:
        units, empty = table.observations().normalized(team, centred and w is None)
    if empty is not None:
        cause, metric = ("is constant", "correlation") if centred else ("is all zeros", "cosine")
        raise ValueError(f"{table.row_label(empty)} {cause}, so its {metric} distance is undefined")
    return units


def spearman(tables: Sequence[Table]) -> Distances:
    """The correlation distance between the ranks of the values within each row."""

    def embed(table: Table) -> Observations:
        ranks = np.concatenate([_doubled_ranks(part) for part in table.steps()])
        return _unit_rows(None, True, table.holding(ranks))

    return Distances(Euclidean(*embed_all(tables, embed), "half"), 0, embed)


def _doubled_ranks(rows: Array) -> Array:
    """Equal values share the sum of their first and last places in the sorted row."""
    order, width = rows.argsort(axis=1), rows.shape[1]
    ordered = np.take_along_axis(rows, order, axis=1)
    rises, places = ordered[:, 1:] != ordered[:, :-1], np.arange(1, width)
    sums = np.full(rows.shape, width - 1)
    sums[:, 1:] += np.maximum.accumulate(rises * places, axis=1)
    sums[:, :-1] -= np.maximum.accumulate(rises[:, ::-1] * places, axis=1)[:, ::-1]
    ranks = np.empty(rows.shape, np.min_scalar_type(2 * width))
    np.put_along_axis(ranks, order, sums, axis=1)
    return ranks


def haversine(tables: Sequence[Table]) -> Distances:
    return Distances(Sphere(*embed_all(tables, _unit_vectors)), 0, _unit_vectors)


def _unit_vectors(table: Table) -> Observations:
    latitude, longitude = table.values.astype(float, copy=False).T
    ring = np.cos(latitude)
    vectors = [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]
    return Observations(np.stack(vectors, axis=1), 1, table.observations())


def require_angles(table: Table) -> None:
    if table.width != 2:
        raise ValueError("haversine distance needs two columns: latitude and longitude, in radians")
    beyond = np.abs(table.values[:, 0], dtype=float) > LATITUDE_LIMIT
    if beyond.any():
        raise ValueError(
            f"{table.row_label(int(beyond.argmax()))} has a latitude beyond pi/2; haversine "
            "distance takes latitude first, in radians"
        )

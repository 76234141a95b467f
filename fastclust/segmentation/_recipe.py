"""Fills gaps, reduces skew and scales columns, in the same way for fitted rows and new ones."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._utils.table import Table
from .._utils.types import Array, Floats
from .._utils.validation import NUMBERS, as_choice
from ..preprocessing import centres_and_scales, find_outliers, normalize, standardize
from ._columns import find_columns
from ._steps import Step, counted, listed

if TYPE_CHECKING:
    import pandas as pd

SCALES = {
    "zscore": "Scaled each column to mean 0 and standard deviation 1.",
    "robust": "Scaled each column by its median and interquartile range.",
    "rows": "Scaled each row to unit length, so that only its proportions count.",
    "none": "Left the columns in their own units.",
}
FILLS = ("median", "mean", "refuse")
LEAST_ROWS = 3  # A silhouette needs two clusters, and one of them must have two rows.
HEAVY_SKEW = 1.5  # An exponential distribution just counts: once clipped, its skewness is 1.7.
TRIM = 0.01  # This share of each tail is clipped, so that a stray value is not taken for skew.
WORTHWHILE = (
    0.75  # The transform must leave less than this share of the skew, which rules out flags.
)


class Recipe(NamedTuple):
    """The preparation that was learned from a table. Each array has a value for each column."""

    columns: list[str]
    fills: Floats  # NaN means that a missing value is an error.
    bends: Floats  # A value x becomes asinh(x / bend), unless the bend is 0.
    centres: Floats
    scales: Floats
    unit_rows: bool

    def points(self, numbers: Floats, rows: pd.Index[Any]) -> Floats:
        """Prepare raw numbers for clustering. `rows` names the rows in an error message."""
        points = np.where(np.isnan(numbers), self.fills, numbers)
        if (gaps := np.isnan(points)).any():
            row, column = np.argwhere(gaps)[0]
            raise ValueError(
                f"column {self.columns[column]!r} has no value in row {rows[row]}, "
                "and the fill option is 'refuse'"
            )
        for column in np.flatnonzero(self.bends):
            points[:, column] = np.arcsinh(points[:, column] / self.bends[column])
        points -= self.centres
        points /= self.scales
        return normalize(points) if self.unit_rows else points


def learn_recipe(
    numbers: Floats,
    columns: list[str],
    rows: pd.Index[Any],
    *,
    fill: str | float,
    skew: Any,
    scale: str,
    outliers: bool,
) -> tuple[Recipe, Array, list[Step]]:
    """Return the recipe, a mask of the outliers and the steps. The scales ignore outliers."""
    fills, fill_steps = _fills(numbers, columns, fill)
    bends, skew_steps = _bends(numbers, columns, skew)
    recipe = Recipe(columns, fills, bends, np.zeros(len(columns)), np.ones(len(columns)), False)
    steps, tamed = [*fill_steps, *skew_steps], recipe.points(numbers, rows)
    far = np.zeros(len(numbers), bool)
    if outliers:
        far = find_outliers(normalize(tamed) if scale == "rows" else tamed)
        far &= (~far).sum() >= LEAST_ROWS
        found = f"Kept {counted(int(far.sum()), 'outlier')} from shaping the segments, then "
        text = f"{found}labelled and marked each." if far.any() else "Found no outliers."
        steps.append(Step("outliers", text))
    if scale in ("zscore", "robust"):
        centres, scales = centres_and_scales(Table.of(tamed[~far], "X"), scale)
        recipe = recipe._replace(centres=centres, scales=scales)
    return recipe._replace(unit_rows=scale == "rows"), far, [*steps, Step("scale", SCALES[scale])]


def _fills(numbers: Floats, columns: list[str], fill: str | float) -> tuple[Floats, list[Step]]:
    """Return the value that fills each column's gaps, and a step for each column that has any."""
    gaps = np.isnan(numbers).sum(axis=0)
    if gaps.max() == len(numbers):
        raise ValueError(f"column {columns[gaps.argmax()]!r} is empty")
    if isinstance(fill, NUMBERS) and np.isfinite(fill):
        fills, source = np.full(len(columns), float(fill)), ""
    elif as_choice(fill, "fill, unless it is a finite number,", FILLS) == "refuse":
        return np.full(len(columns), np.nan), []
    else:
        fills = np.nanmedian(numbers, axis=0) if fill == "median" else np.nanmean(numbers, axis=0)
        source = f"its {fill}, "
    return fills, [
        Step("fill", f"Filled {counted(count, 'missing value')} in {name} with {source}{value:g}.")
        for name, count, value in zip(columns, gaps.tolist(), fills, strict=True)
        if count
    ]


def _bends(numbers: Floats, columns: list[str], skew: Any) -> tuple[Floats, list[Step]]:
    """Return each column's divisor for the asinh transform, or 0 to leave the column alone.

    It is the median size of the nonzero values, so the result does not depend on the unit.
    """
    automatic = isinstance(skew, bool | np.bool_)
    asked = find_columns(
        (columns if skew else []) if automatic else skew, columns, "the skew option"
    )
    bends = np.zeros(len(columns))
    places = {name: at for at, name in enumerate(columns)}
    for at in map(places.__getitem__, asked):
        values = numbers[~np.isnan(numbers[:, at]), at]
        if values.any():
            bend = np.median(np.abs(values[values != 0]))
            bends[at] = bend if not automatic or _needs_taming(values, bend) else 0
    tamed = [name for name, bend in zip(columns, bends, strict=True) if bend]
    text = f"Put the long tail of {listed(tamed)} on a logarithmic scale."
    return bends, [Step("skew", text)] if tamed else []


def _needs_taming(values: Floats, bend: float) -> bool:
    """Return whether a column is heavily skewed, and the asinh transform makes it less so."""

    def skewness(column: Floats) -> float:
        scores = standardize(column[:, None])
        return abs(float((scores * scores * scores).mean()))

    bulk = values.clip(*np.quantile(values, [TRIM, 1 - TRIM]))
    before = skewness(bulk)
    return before > HEAVY_SKEW and skewness(np.arcsinh(bulk / bend)) < WORTHWHILE * before

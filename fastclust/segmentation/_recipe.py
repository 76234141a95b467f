"""How numbers become points: filled, tamed and scaled, in the same way for old rows and new."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._typing import Array, Floats
from .._validation import NUMBERS, as_choice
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
LEAST_ROWS = 3  # that can be clustered and scored
HEAVY_SKEW = 1.5  # an exponential distribution has about 1.7, once trimmed
TRIM = 0.01  # of each tail, so that a stray value does not pass for skew
WORTHWHILE = 0.75  # taming must leave less than this share of the skew; on a flag it leaves all


class Recipe(NamedTuple):
    """Each array has a value for each column."""

    columns: list[str]
    fills: Floats  # NaN, to refuse a missing value
    bends: Floats  # x becomes asinh(x / bend), unless the bend is 0
    centres: Floats
    scales: Floats
    unit_rows: bool

    def points(self, numbers: Floats, rows: pd.Index[Any]) -> Floats:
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
    """The recipe, and a mark for each outlier. Outliers have no say in the scales."""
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
        centres, scales = centres_and_scales(tamed[~far], scale)
        recipe = recipe._replace(centres=centres, scales=scales)
    return recipe._replace(unit_rows=scale == "rows"), far, [*steps, Step("scale", SCALES[scale])]


def _fills(numbers: Floats, columns: list[str], fill: str | float) -> tuple[Floats, list[Step]]:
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
    """A column bends at its typical size, so that the result does not depend on its unit."""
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
    def skewness(column: Floats) -> float:
        scores = standardize(column[:, None])
        return abs(float((scores * scores * scores).mean()))

    bulk = values.clip(*np.quantile(values, [TRIM, 1 - TRIM]))
    before = skewness(bulk)
    return before > HEAVY_SKEW and skewness(np.arcsinh(bulk / bend)) < WORTHWHILE * before

"""What was learned about one column, which is enough to read it again in a new table."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..._utils.types import Floats
from .cells import numbers_of
from .dates import days_of
from .levels import positions_of

if TYPE_CHECKING:
    import pandas as pd

# Each kind of column, with what the steps call it.
KINDS = {
    "number": "amounts",
    "code": "small whole numbers, in their order",
    "flag": "one of two answers",
    "ordered": "ordered answers",
    "category": "categories",
    "date": "dates, by how recent they are",
}
WORDED = ("flag", "ordered", "category")  # A value of these kinds is the position of a level.


class Column(NamedTuple):
    """How a column's cells become one number each, with NaN for a missing value."""

    name: str
    kind: str
    levels: tuple[str, ...] = ()  # A category's levels are sorted from the commonest.
    has_others: bool = False  # If so, the position after the last level pools the rarest ones.
    unit: str = ""  # This is a currency, "%", "share" or "year"; or a date's "dmy" or "mdy".
    sentinels: tuple[float, ...] = ()  # These numbers or days, such as -999, mean a missing value.
    latest: float = 0.0  # A date's value is the number of days before this one, counted from 1970.

    @property
    def is_amount(self) -> bool:
        """Whether the values are on a continuous scale, and so may have a tail or outliers."""
        return self.kind in ("number", "date")

    @property
    def is_yes_no(self) -> bool:
        """Whether the column is a flag that can be high or low, unlike one of any two words."""
        return self.kind == "flag" and "yes" in self.levels

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.levels, "(other)") if self.has_others else self.levels

    @property
    def level_values(self) -> Floats:
        """The value that stands for each of the `labels`."""
        if self.kind == "code":
            return np.array(self.levels, np.float64)
        return np.arange(len(self.labels), dtype=np.float64)

    def read(self, cells: pd.Series, decimal: str, missing: Collection[str]) -> Floats:
        """Return the column's values. A word that is not among the levels becomes infinity."""
        if self.kind in WORDED:
            unknown = len(self.levels) if self.has_others else np.inf
            return positions_of(cells, self.levels, missing, unknown)
        if self.kind == "date":
            days = days_of(cells, self.unit, missing)
            return np.where(np.isin(days, self.sentinels), np.nan, self.latest - days)
        return numbers_of(cells, decimal, [*missing, *map(str, self.sentinels)])

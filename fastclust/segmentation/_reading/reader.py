"""Reads any table in the way that was learned from the fitted one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._utils.types import Array, Floats
from .cells import decimal_mark, unit_of
from .column import Column
from .dates import as_day
from .footers import find_notes, find_totals
from .names import find_columns
from .rollup import Customers, Rollup, as_frame

if TYPE_CHECKING:
    import pandas as pd


class Rows(NamedTuple):
    """The values of each row of a table, or of each customer if it was rolled up."""

    values: list[Floats]  # There is an array for each column. Totals and notes are all NaN.
    keys: pd.Index[Any]
    rolled_up: pd.DataFrame | None = None
    totals: int | None = None  # This is the position of a row of totals.

    def has_values(self) -> Array:
        """Return a mask of the rows that have a value. Others would be labelled by fills alone."""
        return np.asarray(np.any([~np.isnan(each) for each in self.values], axis=0))


class NewRows(NamedTuple):
    """A new table's rows, with what was noticed in its cells."""

    rows: Rows
    unseen: dict[str, int]  # This counts, for each column, the words that are not among its levels.
    units: dict[str, str]  # This has the currency or percent sign of each column of amounts.


class Reader(NamedTuple):
    """The columns that a model reads, and the conventions of their cells."""

    sources: tuple[Column, ...]
    missing: tuple[str, ...]
    decimal: str  # If the fitted table had decimal commas, 1.234 in a new row is ambiguous.
    rollup: Rollup | None

    @property
    def columns(self) -> list[Column]:
        """The columns that are clustered."""
        return self.rollup.columns(self.sources) if self.rollup else list(self.sources)

    def as_weighted(self, values: list[Floats]) -> list[Column]:
        """Return `columns`, with each average of a rare flag as a code, which is weighted down.

        Such an average is 0 for most customers. As an amount, it would give the rest a segment.
        """
        columns = self.columns
        for at, source in enumerate(self.sources):
            if source.kind == "flag" and columns[at].kind == "number":
                _, counts = np.unique(values[at], return_counts=True)
                if 2 * counts.max() > len(values[at]):
                    columns[at] = columns[at]._replace(kind="code")
        return columns

    def find(self, frame: pd.DataFrame) -> list[str]:
        """Return the table's own name for each of the sources."""
        return find_columns([each.name for each in self.sources], frame.columns, "the model")

    def read(
        self, frame: pd.DataFrame, decimal: str | None, as_of: Any, skips_footers: bool
    ) -> NewRows:
        """Read a new table."""
        sources = dict(zip(self.find(frame), self.sources, strict=True))
        numeric = [name for name, each in sources.items() if each.kind in ("number", "code")]
        mark = decimal_mark(frame[numeric], decimal, ".," if self.decimal == "," else ",")
        levels = (level for column in self.sources for level in column.levels)
        kept = ~find_notes(frame, levels) if skips_footers else np.ones(len(frame), bool)
        values = {
            name: sources[name].read(frame[name].where(kept), mark, self.missing)
            for name in numeric
        }
        totals = find_totals(frame, list(values.values())) if skips_footers else None
        if totals is not None:
            kept[totals] = False
        ordered, unseen = [], {}
        for name, column in sources.items():
            column = column if as_of is None else column._replace(latest=as_day(as_of))
            if name in values:
                read = values[name][kept]
            else:
                read = column.read(frame[name][kept], mark, self.missing)
            if count := int(np.isinf(read).sum()):
                unseen[column.name] = count
            ordered.append(np.where(np.isinf(read), np.nan, read))
        customers = None
        if self.rollup:
            [by] = find_columns([self.rollup.by], frame.columns, "the model")
            customers = Customers.of(frame[by][kept], self.missing)
        rows = self.rows(frame, kept, ordered, customers)._replace(totals=totals)
        return NewRows(rows, unseen, {sources[name].name: unit_of(frame[name]) for name in numeric})

    def rows(
        self, frame: pd.DataFrame, kept: Array, values: list[Floats], customers: Customers | None
    ) -> Rows:
        """Roll up the values of the kept rows, or else put them in their places in the table."""
        if self.rollup and customers:
            rolled = self.rollup.apply(customers, values)
            return Rows(rolled, customers.keys, as_frame(customers, self.columns, rolled))
        return Rows([expanded(each, kept, np.nan) for each in values], frame.index)


def expanded(values: Array, places: Array, otherwise: float) -> Array:
    """Put `values` where the mask `places` is true, and `otherwise` everywhere else."""
    if places.all():
        return values
    result = np.full(len(places), otherwise, values.dtype)
    result[places] = values
    return result

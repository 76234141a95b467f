"""Rolls a table of transactions up to one row for each customer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._utils.types import Floats, Indices
from .cells import as_text, is_blank
from .column import WORDED, Column
from .names import unused_name, words_of

if TYPE_CHECKING:
    import pandas as pd

# Each way to combine a customer's values, with the name that it gives to the result. The
# profile in a model file must match these names, so they cannot change.
OPERATIONS = {
    "first": "{}",
    "sum": "total {}",
    "mean": "mean {}",
    "min": "last {}",  # A date's value is its age, so the least is the latest.
    "mode": "usual {}",
}
AVERAGED = {"age", "rate", "rating", "score", "unit", "discount"}  # Their totals mean nothing.


class Customers(NamedTuple):
    """The customer to whom each transaction belongs, numbered in order of first appearance."""

    places: Indices  # A row without an identifier has -1.
    keys: pd.Index[Any]

    @classmethod
    def of(cls, cells: pd.Series, missing: Sequence[str]) -> Customers:
        import pandas as pd

        text = as_text(cells)
        places, _ = text.mask(is_blank(text, missing)).factorize()
        found, firsts = np.unique(places, return_index=True)
        return cls(places, pd.Index(cells.iloc[firsts[found >= 0]]))

    def varies(self, values: Floats) -> bool:
        """Return whether any customer has two different values."""
        return bool((self.combine(values, "min") < self.combine(values, "max")).any())

    def combine(self, values: Floats, operation: str) -> Floats:
        """Combine the values of each customer. The result is NaN for one who has none."""
        import pandas as pd

        groups = pd.Series(values).groupby(self.places)
        if operation == "mode":
            counts = groups.value_counts(sort=False).sort_index()
            commonest = counts.sort_values(ascending=False, kind="stable")
            result = commonest.index.to_frame(index=False).groupby(0).first().iloc[:, 0]
        else:
            result = groups.sum(min_count=1) if operation == "sum" else groups.agg(operation)
        return result.reindex(range(len(self.keys))).to_numpy(np.float64)


class Rollup(NamedTuple):
    """The column that identifies a customer, and an operation for each column that is read."""

    by: str
    operations: tuple[str, ...]

    def columns(self, sources: Sequence[Column]) -> list[Column]:
        """Return a column for each source, and then one for the number of transactions."""
        columns: list[Column] = []
        for source, operation in zip(sources, self.operations, strict=True):
            name = OPERATIONS[operation].format(source.name)
            if operation == "min" and self.operations.count("min") == 1:
                name = "recency"
            if operation in ("sum", "mean"):
                unit = "share" if source.kind == "flag" else source.unit
                source = Column(name, "number", unit=unit)
            columns.append(source._replace(name=name))
        columns.append(Column("frequency", "number"))
        taken = [self.by]
        for column in columns:
            taken.append(unused_name(column.name, taken))
        return [each._replace(name=name) for each, name in zip(columns, taken[1:], strict=True)]

    def apply(self, customers: Customers, values: Sequence[Floats]) -> list[Floats]:
        """Return the values of `columns`, for each customer."""
        counts = customers.combine(np.ones(len(customers.places)), "sum")
        return [*map(customers.combine, values, self.operations), counts]


def operation_for(column: Column, values: Floats, customers: Customers) -> str:
    """Choose how to combine a column. One that describes the customer, such as age, is kept."""
    if column.kind == "date":
        return "min"
    if not customers.varies(values):
        return "first"
    if column.kind in WORDED and not column.is_yes_no:
        return "mode"
    is_rate = column.kind == "flag" or column.unit in ("%", "share", "year")
    return "mean" if is_rate or AVERAGED.intersection(words_of(column.name)) else "sum"


def as_frame(customers: Customers, columns: Sequence[Column], values: list[Floats]) -> pd.DataFrame:
    """Return the rolled-up values as a table that is indexed by customer, with levels as words."""
    import pandas as pd

    table = {}
    for column, each in zip(columns, values, strict=True):
        cells = pd.Series(each, customers.keys)
        table[column.name] = (
            cells.map(dict(enumerate(column.labels))) if column.kind in WORDED else cells
        )
    return pd.DataFrame(table)

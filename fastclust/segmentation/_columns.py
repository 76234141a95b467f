"""Finds columns by name, and tells measurements from identifiers and text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._utils.types import Floats
from ._cells import (
    ANY_NUMBER,
    as_text,
    decimal_mark,
    is_blank,
    is_numeric,
    matching,
    numbers_of,
)
from ._input import InputTable, first_repeated, tidy
from ._steps import Step, counted, listed

if TYPE_CHECKING:
    import pandas as pd

# This must match the whole first or last word of a name. Matching any ending would catch "paid".
IDENTIFIER = r"(account|client|cust|customer|member|order|product|user|uu|gu)?id|zip|(zip|post)code"
# A name that ends in one of these words marks an identifier only if no value repeats.
SERIALS = {"no", "nr", "num", "number", "key", "code", "index", "phone"}
FEW_ROWS = 20  # In fewer rows, measurements are often distinct and close together by chance.
SHORTEST_COUNT = 5  # Fewer consecutive numbers than this may be measurements.
LONG_CODE = 8  # Amounts of this many digits rarely all have the same length, but codes do.


def as_list(value: Any) -> list[str]:
    """Return one value, or each of several, as a list of strings."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(item) for item in (value if several else [value])]


def find_columns(wanted: Any, present: Collection[str], asker: str) -> list[str]:
    """Return the column for each wanted name. An error blames `asker` for a name that has none.

    Without an exact match, a name matches the one column that differs from it only in letter case,
    spaces, underscores and hyphens.
    """

    def key(name: str) -> str:
        return re.sub(r"[ _-]", "", name.casefold())

    names, found = [tidy(name) for name in as_list(wanted)], []
    exact, spare = {*present}, defaultdict(list)
    for name in exact - {*names}:
        spare[key(name)].append(name)
    for name in names:
        alike = [name] if name in exact else spare[key(name)]
        if len(alike) != 1:
            others = listed(list(present))
            raise ValueError(f"{asker} needs a column {name!r}, but the table has {others}")
        found += alike
    if twice := first_repeated(found):
        raise ValueError(f"{asker} names column {twice!r} twice")
    return found


def choose_columns(
    source: InputTable, columns: Any, exclude: Any, decimal: str | None, missing: list[str]
) -> tuple[dict[str, Floats], str, list[Step]]:
    """Return the numbers to cluster by, their decimal mark and the steps taken.

    A column that is named in `columns` is never set aside. The steps quote no cell, because they
    are published in the report and the model file, and a cell may identify someone.
    """
    table = source.frame
    excluded = find_columns(exclude, table.columns, "the exclude option")
    automatic = columns is None
    names = find_columns(
        table.columns if automatic else columns, table.columns, "the columns option"
    )
    names = [name for name in names if name not in excluded]
    reasons = {name: _against_cells(table[name], missing) if automatic else None for name in names}
    if automatic:
        reasons |= {name: "a saved row index" for name in names if name in source.index_columns}
    names = [name for name in names if not reasons[name]]
    decimal = decimal_mark(table[names], decimal)
    numbers = {name: numbers_of(table[name], decimal, missing) for name in names}
    if automatic:
        reasons |= {name: _against_values(name, values) for name, values in numbers.items()}
        numbers = {name: values for name, values in numbers.items() if not reasons[name]}

    aside = [f"{name}: {reason}" for name, reason in reasons.items() if reason]
    if not numbers:
        causes = f" ({'; '.join(aside)})" if aside else ""
        raise ValueError(f"there is no column of measurements to segment by{causes}")
    steps = [Step("exclude", f"Left out {listed(excluded)}.")] if excluded else []
    steps += [Step("columns", f"Set aside {each}.") for each in aside]
    steps += [Step("columns", f"Used {counted(len(numbers), 'column')}: {listed(list(numbers))}.")]
    if decimal == ",":
        steps += [Step("decimal", "Read commas as decimal marks.")]
    return numbers, decimal, steps


def _words(name: object) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def _against_cells(column: pd.Series, missing: list[str]) -> str | None:
    """Return the reason, if any, not to read a column as numbers.

    A few words among numbers are not a reason: `numbers_of` reports them as an error.
    """
    words = _words(column.name)
    if any(re.fullmatch(IDENTIFIER, word) for word in words[:1] + words[-1:]):
        return "named like an identifier"
    if column.dtype.name.startswith(("category", "dictionary")):  # in pandas, and in Arrow
        return "categories"
    if is_numeric(column):
        return None
    text = as_text(column)
    text = text[~is_blank(text, missing)]
    numeric = matching(text, ANY_NUMBER)
    if numeric.sum() < len(text) / 2 and text[numeric].nunique() <= text[~numeric].nunique():
        beside = f", beside {counted(int(numeric.sum()), 'number')}" if numeric.any() else ""
        return f"text{beside}"
    if matching(text, "0[0-9]+").any() and matching(text, "[0-9]+").all():
        return "codes with leading zeros"
    return None


def _against_values(name: str, values: Floats) -> str | None:
    """Return the reason, if any, why a column of numbers is not a measurement."""
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return "empty"
    low, high = values.min(), values.max()
    if low == high:
        return "the same in every row"
    if low < 0 or (values % 1).any() or len(np.unique(values)) < len(values):
        return None
    counting = len(values) >= SHORTEST_COUNT and (np.diff(values) == 1).all()
    dense = high - low < 2 * len(values)  # They fill more than half of their range.
    same_length = len(f"{low:.0f}") == len(f"{high:.0f}") >= LONG_CODE
    named = SERIALS.intersection(_words(name)[-1:])
    if counting or (len(values) >= FEW_ROWS and (dense or same_length or named)):
        return "whole numbers that never repeat, like an identifier"
    return None

"""Finds columns by name, and tells measurements from identifiers and text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._extras import require
from .._typing import Floats
from ._cells import (
    ANY_NUMBER,
    as_text,
    decimal_mark,
    is_blank,
    is_numeric,
    matching,
    numbers_of,
)
from ._steps import Step, counted, listed

if TYPE_CHECKING:
    import pandas as pd

# As the first or last word of a name. A bare ending would also catch "paid".
IDENTIFIER = r"(account|client|cust|customer|member|order|product|user|uu|gu)?id|zip|(zip|post)code"
SERIALS = {"no", "nr", "num", "number", "key", "code", "index", "phone"}  # if no value repeats
EXAMPLE = r"""(?<=: text), such as (['"])(\\.|[^\\])*?\1"""  # the cell that `_against_cells` quotes
FEW_ROWS = 20  # in fewer, measurements are often distinct and close by chance
LONG_CODE = 8  # digits


def as_table(table: Any) -> pd.DataFrame:
    """A data frame whose column names are distinct lines of printable text."""
    require("segmenting", "segment", "pandas")
    import pandas as pd

    try:
        frame = pd.DataFrame(table.to_pandas() if hasattr(table, "to_pandas") else table)
    except (TypeError, ValueError) as error:
        message = f"table must be a data frame, a dict of columns or a 2-D array ({error})"
        raise TypeError(message) from error
    names = [tidy(name) or f"column {i}" for i, name in enumerate(frame.columns, 1)]
    if twice := _repeated(names):
        raise ValueError(f"the table has more than one column named {twice!r}")
    return frame.set_axis(names, axis=1)


def tidy(name: object) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in str(name)).split())


def as_list(value: Any) -> list[str]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(item) for item in (value if several else [value])]


def find_columns(wanted: Any, present: Collection[str], asker: str) -> list[str]:
    """The column for each name: the exact one, or the only one but for case, space, _ and -."""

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
    if twice := _repeated(found):
        raise ValueError(f"{asker} names column {twice!r} twice")
    return found


def _repeated(names: list[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def choose_columns(
    table: pd.DataFrame, columns: Any, exclude: Any, decimal: str | None, missing: list[str]
) -> tuple[dict[str, Floats], str, list[Step]]:
    """The numbers to cluster by, and their decimal mark. Columns asked for by name all count."""
    excluded = find_columns(exclude, table.columns, "the exclude option")
    automatic = columns is None
    names = find_columns(
        table.columns if automatic else columns, table.columns, "the columns option"
    )
    names = [name for name in names if name not in excluded]
    reasons = {name: _against_cells(table[name], missing) if automatic else None for name in names}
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
    """Why a column is not to be read as numbers. A few words among numbers are no reason."""
    words = _words(column.name)
    if any(re.fullmatch(IDENTIFIER, word) for word in words[:1] + words[-1:]):
        return "named like an identifier"
    if column.dtype.name == "category":
        return "categories"
    if is_numeric(column):
        return None
    text = as_text(column)
    text = text[~is_blank(text, missing)]
    numeric = matching(text, ANY_NUMBER)
    if numeric.sum() < len(text) / 2 and text[numeric].nunique() <= text[~numeric].nunique():
        beside = f", beside {counted(int(numeric.sum()), 'number')}" if numeric.any() else ""
        return f"text, such as {text[~numeric].iloc[0][:30]!r}{beside}"
    if matching(text, "0[0-9]+").any() and matching(text, "[0-9]+").all():
        return "codes with leading zeros"
    return None


def _against_values(name: str, values: Floats) -> str | None:
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return "empty"
    low, high = values.min(), values.max()
    if low == high:
        return "the same in every row"
    if low < 0 or (values % 1).any() or len(np.unique(values)) < len(values):
        return None
    counting = len(values) >= 5 and (np.diff(values) == 1).all()
    dense = high - low < 2 * len(values)
    same_length = len(f"{low:.0f}") == len(f"{high:.0f}") >= LONG_CODE
    named = SERIALS.intersection(_words(name)[-1:])
    if counting or (len(values) >= FEW_ROWS and (dense or same_length or named)):
        return "whole numbers that never repeat, like an identifier"
    return None

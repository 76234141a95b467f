"""Parses numbers as people write them.

The patterns must work in both Python's and Arrow's regex engines, because pandas may use either.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from numbers import Number
from typing import TYPE_CHECKING

import numpy as np

from ..._utils.types import Array, Floats
from ..._utils.validation import as_choice

if TYPE_CHECKING:
    import pandas as pd

BLANKS = ("", "-", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none")
SPACES = " \u00a0\u202f"
MINUS = "\u2212"
UNITS = "$€£¥₹%"
SAMPLED_CELLS = 10_000  # This many cells of each column are enough to show the decimal mark.
FEW_CELLS = 5_000  # Python matches this many cells in the time that Arrow takes to compile.
LONGEST_QUOTE = 60  # An error quotes this many characters of a cell, so that it stays short.


def _pattern(decimal: str, thousands: str) -> str:
    """Return the pattern of a number, with an optional sign, digit groups, exponent and unit."""
    groups = f"[{thousands}{SPACES}'\u2019]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}[0-9]{{2,3}})*{groups}[0-9]{{3}})"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    sign, unit, gap = f"[-+{MINUS}]?", f"[{UNITS}]", f"[{SPACES}]?"
    return f"(?:{sign}(?:{unit}{gap})?{digits}|{unit}{sign}{digits}|{sign}{digits}{gap}{unit})"


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # The key is the decimal mark.
ANY_NUMBER = f"(?:{NUMBER['.']}|{NUMBER[',']})"


def is_numeric(column: pd.Series) -> bool:
    """Return whether a column is stored as numbers, and so needs no parsing."""
    return column.dtype.kind in "iuf"


def as_text(column: pd.Series, decimal: str = ".") -> pd.Series[str]:
    """Return each cell as stripped text, with "" for a missing value.

    A number in a column of mixed types is spelled with `decimal`, so that it parses to its value.
    """
    import pandas as pd

    def spelled(value: object) -> str:
        return str(value).replace(".", decimal) if isinstance(value, Number) else str(value)

    if column.dtype.kind in "OS" and not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(spelled, na_action="ignore")
    return column.astype("string").fillna("").str.strip()


def matching(text: pd.Series[str], pattern: str) -> Array:
    """Return a mask of the cells that match the pattern in full."""
    if len(text) < FEW_CELLS:
        return np.array([re.fullmatch(pattern, each) is not None for each in text.tolist()], bool)
    return text.str.fullmatch(pattern).to_numpy(bool)


def is_blank(text: pd.Series[str], missing: Collection[str]) -> Array:
    """Return a mask of the cells that stand for a missing value."""
    words = [*BLANKS, *(word.strip().lower() for word in missing)]
    return text.str.lower().isin(words).to_numpy(bool)


def cell(column: pd.Series, among: Array) -> str:
    """Describe, for an error message, the first cell that the mask `among` selects."""
    at = int(among.argmax())
    quoted = str(column.iloc[at])[:LONGEST_QUOTE]
    return f"column {column.name!r} has {quoted!r} in row {column.index[at]}"


def decimal_mark(table: pd.DataFrame, given: str | None, doubtful: str = ",") -> str:
    """Return the given decimal mark, or else the one under which more cells are numbers.

    In a tie, a cell such as 1,234 is an error if its mark is one of those in `doubtful`.
    """
    if given is not None:
        return as_choice(given, "decimal", NUMBER)
    lead, doubt = 0, None
    for _, column in table.items():
        if is_numeric(column):
            continue
        text = as_text(column)
        text = text[text.str.contains("[.,]")].head(SAMPLED_CELLS)
        point, comma = matching(text, NUMBER["."]), matching(text, NUMBER[","])
        lead += int(point.sum()) - int(comma.sum())
        if (either := point & comma & matching(text, f".*[{doubtful}].*")).any():
            doubt = doubt or cell(text, either)
    if lead == 0 and doubt:
        raise ValueError(
            f"{doubt}, which could have decimals or thousands; set the decimal option to '.' or ','"
        )
    return "," if lead < 0 else "."


def numbers_of(column: pd.Series, decimal: str, missing: Collection[str]) -> Floats:
    """Return a column's numbers, with NaN for missing values. Any other cell is an error."""
    if is_numeric(column):
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        text = as_text(column, decimal)
        filled = ~is_blank(text, missing)
        values = np.full(len(text), np.nan)
        values[filled] = _parsed(text[filled], decimal)
    values = np.where(np.isin(values, _codes(missing, column)), np.nan, values)
    if (infinite := np.isinf(values)).any():
        raise ValueError(f"{cell(column, infinite)}, which is not finite; correct or empty it")
    return values


def unit_of(column: pd.Series) -> str:
    """Return the currency or percent sign of a column's cells, or "" if they have none."""
    found = None if is_numeric(column) else re.search(f"[{UNITS}]", "".join(sampled_text(column)))
    return found[0] if found else ""


def sampled_text(column: pd.Series) -> pd.Series[str]:
    """Return evenly spaced cells as text, which are enough to show what a column holds."""
    return as_text(column.iloc[:: len(column) // SAMPLED_CELLS + 1])


def _codes(missing: Collection[str], column: pd.Series) -> Array:
    """Return the numeric codes for a missing value, such as -999, at the column's precision."""
    import pandas as pd

    single = column.dtype.kind == "f" and getattr(column.dtype, "itemsize", None) == 4
    codes = pd.to_numeric(pd.Series(list(missing)), errors="coerce")
    return codes.to_numpy(np.float32 if single else np.float64)


def _parsed(text: pd.Series[str], decimal: str) -> Floats:
    """Parse cells that must all be numbers in one unit."""
    if (stray := ~matching(text, NUMBER[decimal])).any():
        raise ValueError(
            f"{cell(text, stray)}, which is not a number with {decimal!r} for decimals "
            f"({stray.sum():,} of {len(text):,} cells); correct it, give it to the missing option, "
            "or exclude the column"
        )
    if (with_unit := text.str.contains(f"[{UNITS}]").to_numpy(bool)).any():
        units = text.str.replace(f"[^{UNITS}]", "", regex=True)
        first = units.iloc[int(with_unit.argmax())]
        # A bare 0.5 beside 50% could mean 0.5% or 50%, but a bare 5 beside $5 is five dollars.
        if (other := (units != first).to_numpy(bool) & (with_unit | (first == "%"))).any():
            raise ValueError(f"{cell(text, other)}, but other cells are in {first}; use one unit")
    plain = text.str.replace(MINUS, "-").str.replace(f"[^-+0-9eE{decimal}]", "", regex=True)
    return plain.str.replace(",", ".").to_numpy(object).astype(np.float64)

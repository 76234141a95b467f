"""Numbers as people write them. The patterns suit both Python's and Arrow's regex engines."""

from __future__ import annotations

from collections.abc import Collection
from numbers import Number
from typing import TYPE_CHECKING

import numpy as np

from .._typing import Array, Floats
from .._validation import as_choice

if TYPE_CHECKING:
    import pandas as pd

BLANKS = ("", "-", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none")
SPACES = " \u00a0\u202f"
MINUS = "\u2212"
UNITS = "$€£¥₹%"
EVIDENCE = 10_000  # cells of each column that have a say in the decimal mark


def _pattern(decimal: str, thousands: str) -> str:
    groups = f"[{thousands}{SPACES}'\u2019]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}[0-9]{{2,3}})*{groups}[0-9]{{3}})"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    sign, unit, gap = f"[-+{MINUS}]?", f"[{UNITS}]", f"[{SPACES}]?"
    return f"(?:{sign}(?:{unit}{gap})?{digits}|{unit}{sign}{digits}|{sign}{digits}{gap}{unit})"


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # by decimal mark
ANY_NUMBER = f"(?:{NUMBER['.']}|{NUMBER[',']})"


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_text(column: pd.Series, decimal: str = ".") -> pd.Series[str]:
    """A cell that holds a number, not text, is spelled with `decimal`, and so keeps its value."""
    import pandas as pd

    def spelled(value: object) -> str:
        return str(value).replace(".", decimal) if isinstance(value, Number) else str(value)

    if column.dtype.kind in "OS" and not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(spelled, na_action="ignore")
    return column.astype("string").fillna("").str.strip()


def matching(text: pd.Series[str], pattern: str) -> Array:
    return text.str.fullmatch(pattern).to_numpy(bool)


def is_blank(text: pd.Series[str], missing: Collection[str]) -> Array:
    words = [*BLANKS, *(word.strip().lower() for word in missing)]
    return text.str.lower().isin(words).to_numpy(bool)


def cell(column: pd.Series, among: Array) -> str:
    """Where the first marked cell is, and what it holds."""
    at = int(among.argmax())
    return f"column {column.name!r} has {str(column.iloc[at])[:60]!r} in row {column.index[at]}"


def decimal_mark(table: pd.DataFrame, given: str | None, doubtful: str = ",") -> str:
    """The mark that explains more cells. If none tells, a `doubtful` mark is an error."""
    if given is not None:
        return as_choice(given, "decimal", NUMBER)
    lead, doubt = 0, None
    for _, column in table.items():
        if is_numeric(column):
            continue
        text = as_text(column)
        text = text[text.str.contains("[.,]")].head(EVIDENCE)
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
    """A column's values, with NaN where one is missing. Any other cell is an error."""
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


def _codes(missing: Collection[str], column: pd.Series) -> Array:
    """The numbers, such as -999, among the words for a missing value, as the column rounds them."""
    import pandas as pd

    single = column.dtype.kind == "f" and getattr(column.dtype, "itemsize", None) == 4
    codes = pd.to_numeric(pd.Series(list(missing)), errors="coerce")
    return codes.to_numpy(np.float32 if single else np.float64)


def _parsed(text: pd.Series[str], decimal: str) -> Floats:
    if (stray := ~matching(text, NUMBER[decimal])).any():
        raise ValueError(
            f"{cell(text, stray)}, which is not a number with {decimal!r} for decimals "
            f"({stray.sum():,} of {len(text):,} cells); correct it, give it to the missing option, "
            "or exclude the column"
        )
    if (with_unit := text.str.contains(f"[{UNITS}]").to_numpy(bool)).any():
        units = text.str.replace(f"[^{UNITS}]", "", regex=True)
        first = units.iloc[int(with_unit.argmax())]
        # 0.5 beside 50% may be either, but 5 beside $5 is five dollars.
        if (other := (units != first).to_numpy(bool) & (with_unit | (first == "%"))).any():
            raise ValueError(f"{cell(text, other)}, but other cells are in {first}; use one unit")
    plain = text.str.replace(MINUS, "-").str.replace(f"[^-+0-9eE{decimal}]", "", regex=True)
    return plain.str.replace(",", ".").to_numpy(object).astype(np.float64)

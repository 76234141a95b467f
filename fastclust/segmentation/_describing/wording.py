"""Writes values as a reader expects them: rates as percentages, years as years, and so on."""

from __future__ import annotations

import numpy as np

from .._reading.column import Column
from .._steps import counted

EXACT_LIMIT = 1e15  # Above this, a float's last whole digits are not reliable.


def figure(value: float) -> str:
    """Format a number with three significant digits, or with all the digits before its point."""
    return f"{value:,.0f}" if 100 <= abs(value) < EXACT_LIMIT else f"{value:.3g}"


def percent(share: float) -> str:
    """Format a share as a whole percentage, which is 0% or 100% only if it is exactly so."""
    if np.isnan(share):
        return "n/a"
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < share < 1 else text


def in_units(column: Column, value: float, *, exact: bool = False) -> str:
    """Format a value of a column. Unless it must be `exact`, it is rounded."""
    if np.isnan(value):
        return "n/a"
    if column.kind == "flag":
        return percent(value)
    if column.unit == "year":
        return f"{value:g}" if exact else f"{value:.0f}"
    value = 100 * value if column.unit == "share" else value
    text = f"{value:,.12g}" if exact else figure(value)
    if column.kind == "date":
        return f"{counted(round(value), 'day')} ago"
    if column.unit in ("%", "share"):
        return f"{text}%"
    if column.unit and not exact and 1 <= abs(value) < 100:  # Money has two decimals or none.
        text = f"{value:.2f}"
    return f"-{column.unit}{text[1:]}" if value < 0 else f"{column.unit}{text}"

"""Parses dates as people and spreadsheets write them, to whole days since 1970."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from ..._utils.types import Floats
from .cells import as_text, cell, is_blank, matching

if TYPE_CHECKING:
    import pandas as pd

ORDERS = ("dmy", "mdy")
WEEKDAY = r"^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*[., ]+"
TIME_OF_DAY = r"[T ,]+[0-9]{1,2}:[0-9]{2}.*"
# Each shape of date, with its formats. Every separator has been replaced by a hyphen.
SHAPES = {
    r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}": ["%Y-%m-%d"],
    r"(19|20)[0-9]{6}": ["%Y%m%d"],
    r"(19|20)[0-9]{2}-[0-9]{2}": ["%Y-%m"],
    r"[0-9]{1,2}-[0-9]{1,2}-[0-9]{2}([0-9]{2})?": ["{}-%Y", "{}-%y"],
    r"[0-9]{1,2}-[A-Za-z]+-[0-9]{2,4}": ["%d-%b-%Y", "%d-%B-%Y", "%d-%b-%y"],
    r"[A-Za-z]+-([0-9]{1,2}-)?[0-9]{4}": ["%b-%d-%Y", "%B-%d-%Y", "%b-%Y", "%B-%Y"],
}
SERIAL, SERIAL_OF_1970 = r"([1-6][0-9]{4})([.,][0-9]+)?", 25_569  # Spreadsheets count from 1900.
# A Unix time counts seconds or milliseconds from 1970. Its first digits are the seconds.
UNIX_TIME, SECONDS_PER_DAY = r"([1-3][0-9]{9}|[3-9][0-9]{8})([0-9]{3}|[.,][0-9]+)?", 86_400
# Databases write these for "never" and "not yet".
PLACEHOLDERS = np.array(["0001-01-01", "1899-12-30", "1900-01-01", "9999-12-31"], "datetime64[D]")
CENTURY = 36_525  # In days.
YEARS_AHEAD = 15  # A two-digit year that is further ahead than this is in the last century.


def parse_days(text: pd.Series[str], order: str) -> Floats:
    """Return each cell's day, or NaN if it is no date. `order` decides one such as 01/02/2024."""
    import pandas as pd

    text = text.str.replace(rf"{WEEKDAY}|{TIME_OF_DAY}|\.0$", "", regex=True)
    days = np.fmax(
        _whole_numbers(text, SERIAL) - SERIAL_OF_1970,
        _whole_numbers(text, UNIX_TIME) // SECONDS_PER_DAY,
    )
    text = text.str.replace(r"[-/., ]+", "-", regex=True)
    for placeholder in PLACEHOLDERS:  # Some are beyond the range of dates in pandas 2.
        days[(text == str(placeholder)).to_numpy(bool)] = placeholder.astype(np.float64)
    for shape, formats in SHAPES.items():
        fitting = text.str.fullmatch(shape).to_numpy(bool)
        for each in formats:
            if not (left := fitting & np.isnan(days)).any():
                break
            pattern = each.format("%m-%d" if order == "mdy" else "%d-%m")
            moments = pd.to_datetime(text[left], format=pattern, errors="coerce")
            days[left] = _days_since_1970(moments)
            if each.endswith("y"):
                days[left] -= CENTURY * (moments.dt.year > date.today().year + YEARS_AHEAD)
    return days


def possible_orders(text: pd.Series[str]) -> list[str]:
    """Return the orders of day and month that fit the most cells; [""] if it does not matter."""
    readings = {order: parse_days(text, order) for order in ORDERS}
    if np.array_equal(readings["dmy"], readings["mdy"], equal_nan=True):
        return [""]
    failures = {order: np.isnan(days).sum() for order, days in readings.items()}
    return [order for order in ORDERS if failures[order] == min(failures.values())]


def days_of(column: pd.Series, order: str, missing: Collection[str]) -> Floats:
    """Return a column's days, with NaN for missing values. Any other cell is an error.

    `order` is followed unless the cells themselves rule it out.
    """
    import pandas as pd

    if column.dtype.kind == "M" and not isinstance(column.dtype, pd.ArrowDtype):
        return _days_since_1970(column)
    places, distinct = as_text(column).factorize()
    text = pd.Series(distinct)
    filled, orders = ~is_blank(text, missing), possible_orders(text)
    if order not in orders and len(orders) > 1:
        raise ValueError(
            f"column {column.name!r} has dates that could start with the day or the month; write "
            "them with the year first, or segment with its type set to 'dmy' or 'mdy'"
        )
    days = np.where(filled, parse_days(text, order if order in orders else orders[0]), np.nan)
    if (stray := filled & np.isnan(days)).any():
        raise ValueError(
            f"{cell(column, stray[places])}, which is not a date; correct it, give it to the "
            "missing option, or exclude the column"
        )
    return days.take(places)


def as_day(value: object) -> float:
    """Return the day of the `as_of` option."""
    try:
        return float((date.fromisoformat(str(value)[:10]) - date(1970, 1, 1)).days)
    except ValueError:
        raise ValueError(f"as_of must be a date such as 2024-12-31, not {value!r}") from None


def day_text(day: float) -> str:
    return str(np.datetime64(int(day), "D"))


def _whole_numbers(text: pd.Series[str], pattern: str) -> Floats:
    """Return the number in the pattern's first group, or NaN where a cell does not match it."""
    numbers, fitting = np.full(len(text), np.nan), matching(text, pattern)
    numbers[fitting] = text[fitting].str.replace(f"^{pattern}$", r"\1", regex=True).to_numpy(object)
    return numbers


def _days_since_1970(moments: pd.Series) -> Floats:
    days = moments.dt.tz_localize(None).to_numpy().astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.astype(np.float64))

"""Guesses what kind of values a column holds."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from ..._utils.types import Floats, Indices
from .cells import ANY_NUMBER, is_blank, is_numeric, matching, sampled_text, unit_of
from .column import Column
from .dates import parse_days, possible_orders
from .levels import (
    CHECKBOX,
    MOST_LEVELS,
    NO_YES,
    count_levels,
    in_order,
    is_checkbox,
    is_yes_no,
    key_of,
)
from .names import words_of
from .setting_aside import FEW_ROWS, reason_in_numbers, reason_in_text

if TYPE_CHECKING:
    import pandas as pd

DATE_LIKE = r".*[0-9A-Za-z][-/., ].*[0-9]{2}.*"
DATED = (
    r"\b(date|dt|dob|when|signup|joined|created|updated|since|timestamp)\b| at$"
    r"|^(first|last) (purchase|order|visit|login|seen|active)$"
)
TIMED = rf"{DATED}|\b(time|ts|epoch|unix)\b"
RATE_WORDS = {"rate", "share", "ratio", "fraction", "proportion", "percent", "pct", "prc"}
PRICE_WORDS = {"price", "fee", "cost", "charge", "charges", "amount", "fare"}
SENTINELS = [sign * (10.0**digits - 1) for sign in (-1, 1) for digits in range(9, 1, -1)]

CODE_RANGE = 6  # Whole numbers within this range, such as answers from 1 to 7, are codes.
SENTINEL_FACTOR = 5  # A number such as 999 is a sentinel if it is this many times any other.
LEAST_OTHERS = 5  # Fewer values than this do not show which ones are far from the rest.
HIGHEST_PRICE = 999  # Up to this, a number of nines in a column of money is a price.
MOSTLY_DATES = 0.9  # If this share of the cells are dates, any other cell is an error.
SERIAL_DAYS = (15_000, 60_000)  # A spreadsheet gives these numbers to days in 1941 and 2064.
UNIX_SECONDS, UNIX_MILLIS = (3e8, 4e9), (3e11, 4e12)  # These Unix times are in 1979 and 2096.
YEARS = (1850, 2100)


def holds_numbers(cells: pd.Series, missing: Collection[str]) -> bool:
    """Return whether to parse a column as numbers, so that a word among them is an error."""
    if is_numeric(cells) or _is_categorical(cells):
        return is_numeric(cells)
    text, counts = _tally(cells, missing)
    numeric = matching(text, ANY_NUMBER)
    if not numeric.all() and is_yes_no(text.tolist()):
        return False
    return bool(2 * counts[numeric].sum() >= counts.sum() or 2 * numeric.sum() > len(text))


def guess_numbers(cells: pd.Series, values: Floats, required: bool) -> Column | str:
    """Return how to read a column of numbers or, unless it is `required`, why to set it aside."""
    name, unit, values = str(cells.name), unit_of(cells), values[~np.isnan(values)]
    if len(values) == 0:
        return Column(name, "number")
    if _are_dates(name, values):
        return Column(name, "date")
    if not required and (reason := reason_in_numbers(cells, values)):
        return reason
    sentinels = _sentinels(values, bool(unit or PRICE_WORDS.intersection(words_of(name))))
    column = Column(name, "number", unit=unit, sentinels=sentinels)
    return column if unit else _refined(column, values[~np.isin(values, sentinels)])


def _are_dates(name: str, values: Floats) -> bool:
    """Return whether numbers are dates such as 20241231, or so named and counts of days or time."""
    import pandas as pd

    low, high = values.min(), values.max()
    for (first, last), pattern in (SERIAL_DAYS, DATED), (UNIX_SECONDS, TIMED), (UNIX_MILLIS, TIMED):
        if first < low and high < last:
            return re.search(pattern, " ".join(words_of(name))) is not None
    if low < YEARS[0] * 1e4 or high > YEARS[1] * 1e4:
        return False
    return not np.isnan(parse_days(pd.Series(np.unique(values)).astype("string"), "")).any()


def _sentinels(values: Floats, is_money: bool) -> tuple[float, ...]:
    """Return the numbers, such as -999, that lie so far out that they must mean "missing"."""
    found = [n for n in SENTINELS if n in values and not (is_money and 0 < n <= HIGHEST_PRICE)]
    others = values[~np.isin(values, found)] if found else ()
    if len(others) < LEAST_OTHERS:
        return ()
    limit = SENTINEL_FACTOR * np.abs(others).max()
    return tuple(
        each
        for each in found
        if each < 0 <= np.min(others) or (abs(each) > limit and (values == each).sum() > 1)
    )


def _refined(column: Column, values: Floats) -> Column:
    """Tell flags, small codes, years and rates from other amounts."""
    low, high, whole = values.min(), values.max(), (values == values.round()).all()
    if whole and (low, high) == (0, 1):
        return column._replace(kind="flag", levels=NO_YES)
    if whole and high - low <= CODE_RANGE and len(values) >= FEW_ROWS:
        return column._replace(kind="code", levels=tuple(f"{n:.0f}" for n in np.unique(values)))
    if whole and YEARS[0] <= low and high <= YEARS[1]:
        return column._replace(unit="year")
    if low >= 0 and high <= 1 and RATE_WORDS.intersection(words_of(column.name)):
        return column._replace(unit="share")
    return column


def guess_words(cells: pd.Series, missing: Collection[str], required: bool) -> Column | str:
    """Return a column of dates or levels, or, unless it is `required`, a reason to set it aside."""
    name = str(cells.name)
    if cells.dtype.kind == "M":
        return Column(name, "date")
    if cells.dtype.kind == "m" and not required:
        return "durations; convert them to numbers"
    if is_ordered(cells):
        return Column(name, "ordered", tuple(map(str, cells.cat.categories)))
    distinct, sizes = _tally(cells, missing)
    if _may_be_dates(distinct):
        orders = possible_orders(distinct)
        if (~np.isnan(parse_days(distinct, orders[0]))).mean() > MOSTLY_DATES:
            if len(orders) > 1 and not required:
                return (
                    "dates that could start with the day or the month; set its type to dmy or mdy"
                )
            return Column(name, "date", unit="" if len(orders) > 1 else orders[0])
    if is_checkbox(distinct.tolist()):
        return Column(name, "flag", CHECKBOX)
    is_flag = is_yes_no(distinct.tolist())
    if not (required or is_flag) and (reason := reason_in_text(name, distinct, sizes)):
        return reason
    counts = count_levels(cells, missing)
    if is_yes_no(counts):
        return as_flag(name, counts)
    if not required and sum(counts.values()) >= FEW_ROWS and list(counts.values())[1:] == [1]:
        return "the same in all rows but one"
    if len(counts) <= MOST_LEVELS and (ordered := in_order(counts)):
        return Column(name, "ordered", tuple(ordered))
    return as_flag(name, counts) if len(counts) == 2 else as_category(name, counts)


def as_flag(name: str, counts: dict[str, int]) -> Column:
    return Column(name, "flag", NO_YES if is_yes_no(counts) else tuple(sorted(counts, key=key_of)))


def as_category(name: str, counts: dict[str, int]) -> Column:
    return Column(name, "category", tuple(counts)[:MOST_LEVELS], len(counts) > MOST_LEVELS)


def is_ordered(cells: pd.Series) -> bool:
    """Return whether a column is a pandas categorical that has an order."""
    return bool(getattr(cells.dtype, "ordered", False))


def _may_be_dates(distinct: pd.Series[str]) -> bool:
    """Return whether most cells have the outline of a date, which is quicker than parsing."""
    return bool(2 * matching(distinct, DATE_LIKE).sum() > len(distinct))


def _tally(cells: pd.Series, missing: Collection[str]) -> tuple[pd.Series[str], Indices]:
    """Return the distinct cells of a sample, from the commonest and without blanks, with counts."""
    counts = sampled_text(cells).value_counts()
    text = counts.index.to_series().astype("string")
    filled = ~is_blank(text, missing)
    return text[filled], np.asarray(counts, np.intp)[filled]


def _is_categorical(cells: pd.Series) -> bool:
    return cells.dtype.name.startswith(("category", "dictionary"))  # in pandas, and in Arrow

"""Decides which columns of a table to use, and how to read each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._utils.types import Floats
from .._steps import Step
from .cells import decimal_mark, numbers_of
from .column import Column
from .dates import PLACEHOLDERS, as_day, days_of
from .explaining import column_steps, repeat_steps, rollup_step
from .footers import find_notes, find_totals
from .given_types import as_given, as_types
from .guessing import guess_numbers, guess_words, holds_numbers
from .input import InputTable
from .names import as_list, find_columns
from .reader import Reader, Rows
from .rollup import Customers, Rollup, operation_for
from .setting_aside import reason_in_levels, reason_in_name, reason_in_values

if TYPE_CHECKING:
    import pandas as pd


class ColumnOptions(NamedTuple):
    """The arguments of `segment` that concern reading."""

    columns: Any
    exclude: Any
    describe: Any
    types: Any
    by: Any
    as_of: Any
    missing: Any
    decimal: str | None
    skips_totals: bool


class Reading(NamedTuple):
    """A table as values, with what is needed to read another in the same way."""

    reader: Reader
    rows: Rows
    described: list[tuple[Column, Floats]]  # These are profiled, but not clustered.
    left_out: dict[str, str]  # Each column that is not used has its reason.
    steps: list[Step]


def learn_reading(source: InputTable, options: ColumnOptions) -> Reading:
    """Read a table for the first time. A column that an option names is never set aside."""
    frame, missing = source.frame, tuple(as_list(options.missing))
    types = as_types(options.types, frame.columns)
    by = None
    if options.by is not None:
        [by] = find_columns([options.by], frame.columns, "the by option")
    described = find_columns(options.describe, frame.columns, "the describe option")
    names, required, left_out = _candidates(source, options, types, described, by)

    kept = ~find_notes(frame)
    numeric = [
        name
        for name in names
        if types.get(name) == "number"
        or (name not in types and holds_numbers(frame[name], missing))
    ]
    decimal = decimal_mark(frame[numeric], options.decimal)
    numbers = {name: numbers_of(frame[name].where(kept), decimal, missing) for name in numeric}
    totals = find_totals(frame, list(numbers.values())) if options.skips_totals else None
    if totals is not None:
        kept[totals] = False

    customers = None if by is None else Customers.of(frame[by][kept], missing)
    found: dict[str, tuple[Column, Floats]] = {}
    for name in names:
        cells = frame[name] if kept.all() else frame[name][kept]
        parsed = numbers.pop(name)[kept] if name in numbers else None
        column: Column | str
        if name in types:
            column = as_given(cells, types[name], missing)
        elif parsed is None:
            column = guess_words(cells, missing, name in required)
        else:
            column = guess_numbers(cells, parsed, name in required)
        if isinstance(column, str):
            left_out[name] = column
            continue
        column, values = _first_read(column, cells, parsed, missing, options.as_of)
        reason = reason_in_values(values)
        if customers and not reason:
            reason = reason_in_levels(column, values, customers)
        if reason and name not in required:
            left_out[name] = reason
        elif np.isnan(values).all():
            raise ValueError(f"column {name!r} is empty")
        else:
            found[name] = column, values
    left_out = {name: left_out[name] for name in frame.columns if name in left_out}

    used = [pair for name, pair in found.items() if name not in described]
    if not used and by is None:
        causes = "; ".join(f"{name}: {reason}" for name, reason in left_out.items())
        raise ValueError(f"there is no column to segment by{f' ({causes})' if causes else ''}")

    def read(pairs: list[tuple[Column, Floats]]) -> tuple[Reader, Rows]:
        rollup = None
        if by and customers:
            rollup = Rollup(by, tuple(operation_for(*pair, customers) for pair in pairs))
        reader = Reader(tuple(column for column, _ in pairs), missing, decimal, rollup)
        return reader, reader.rows(frame, kept, [values for _, values in pairs], customers)

    reader, rows = read(used)
    other_reader, other_rows = read([found[name] for name in described])
    # A roll-up ends with the frequency, which is already among the clustered columns.
    profiled = list(zip(other_reader.columns, other_rows.values, strict=True))[: len(described)]
    steps = column_steps(reader, list(other_reader.sources), left_out)
    steps += [rollup_step(reader, customers)] if customers else repeat_steps(frame, left_out)
    if totals is not None:
        text = f"Gave no segment to row {source.row_numbers()[totals]}, the total of the others."
        steps.append(Step("outliers", text))
    return Reading(reader, rows._replace(totals=totals), profiled, left_out, steps)


def _candidates(
    source: InputTable,
    options: ColumnOptions,
    types: dict[str, Any],
    described: list[str],
    by: str | None,
) -> tuple[list[str], set[str], dict[str, str]]:
    """Return the columns to read, those that an option names, and why others are left out."""
    present, automatic = list(source.frame.columns), options.columns is None
    asked = find_columns(present if automatic else options.columns, present, "the columns option")
    required = {*types, *described, *([] if automatic else asked)}
    left_out = dict.fromkeys({*present} - {*asked, *described, by or ""}, "not chosen")
    for name in {*asked} - required - {by}:
        if name in source.index_columns:
            left_out[name] = "a saved row index"
        elif reason := reason_in_name(name):
            left_out[name] = reason
    left_out |= {name: "an identifier" for name, each in types.items() if each == "identifier"}
    excluded = find_columns(options.exclude, present, "the exclude option")
    left_out |= dict.fromkeys(excluded, "excluded")
    left_out = {name: reason for name, reason in left_out.items() if name not in described}
    for name in described:
        if name == by:
            raise ValueError(f"column {name!r} cannot be given to both by and describe")
        if types.get(name) == "identifier":
            raise ValueError(f"column {name!r} is an identifier, so it cannot be described")
    names = [name for name in dict.fromkeys(asked + described) if name not in left_out]
    return [name for name in names if name != by], required, left_out


def _first_read(
    column: Column, cells: pd.Series, numbers: Floats | None, missing: tuple[str, ...], as_of: Any
) -> tuple[Column, Floats]:
    """Return a column's values. A date learns the day from which it counts back."""
    if column.kind == "date":
        days = days_of(cells, column.unit, missing)
        sentinels = tuple(each for each in PLACEHOLDERS.astype(float).tolist() if each in days)
        days[np.isin(days, sentinels)] = np.nan
        latest = float(np.fmax.reduce(days)) if as_of is None else as_day(as_of)
        return column._replace(sentinels=sentinels, latest=latest), latest - days
    if numbers is None:
        return column, column.read(cells, ".", missing)
    return column, np.where(np.isin(numbers, column.sentinels), np.nan, numbers)

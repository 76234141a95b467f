"""Puts into steps how a table was read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._steps import Step, counted, listed
from .cells import as_text
from .column import KINDS, Column
from .dates import day_text
from .reader import Reader
from .rollup import Customers
from .setting_aside import may_own_rows

if TYPE_CHECKING:
    import pandas as pd

REPEATS = 1.2  # An identifier with this many rows for each value suggests transactions.


def column_steps(reader: Reader, described: list[Column], left_out: dict[str, str]) -> list[Step]:
    """Say which columns were used, and how each was read."""
    excluded = [name for name, reason in left_out.items() if reason == "excluded"]
    steps = [Step("exclude", f"Left out {listed(excluded)}.")] if excluded else []
    steps += [
        Step("columns", f"Set aside {name}: {reason}.")
        for name, reason in left_out.items()
        if reason not in ("excluded", "not chosen")
    ]
    names = [column.name for column in reader.sources]
    steps.append(
        Step("columns", f"Used {counted(len(names), 'column')}: {listed(names) or 'none'}.")
    )
    if described:
        names = [column.name for column in described]
        steps.append(Step("describe", f"Profiled, but did not cluster on, {listed(names)}."))
    columns = [*reader.sources, *described]
    for kind, meaning in KINDS.items():
        if kind != "number" and (names := [each.name for each in columns if each.kind == kind]):
            steps.append(Step("types", f"Read as {meaning}: {listed(names)}."))
    if years := [each.name for each in columns if each.unit == "year"]:
        steps.append(Step("types", f"Read as years: {listed(years)}."))
    for column in columns:
        if column.kind == "date":
            text = f"Measured {column.name} in days before {day_text(column.latest)}."
            steps.append(Step("as_of", text))
        if column.sentinels:
            spell = day_text if column.kind == "date" else "{:.0f}".format
            codes = listed([spell(each) for each in column.sentinels])
            steps.append(Step("types", f"Read {codes} in {column.name} as a missing value."))
    if reader.decimal == ",":
        steps.append(Step("decimal", "Read commas as decimal marks."))
    return steps


def rollup_step(reader: Reader, customers: Customers) -> Step:
    """Say what the transactions became, and how many belong to no customer."""
    by, owned = customers.keys.name, int((customers.places >= 0).sum())
    made = listed([column.name for column in reader.columns])
    text = f"Rolled {counted(owned, 'row')} up to {len(customers.keys):,}, by {by}: {made}."
    if unowned := len(customers.places) - owned:
        text += f" Left out {counted(unowned, 'row')} with no {by}."
    return Step("by", text)


def repeat_steps(frame: pd.DataFrame, left_out: dict[str, str]) -> list[Step]:
    """Point out each identifier that repeats, since its rows may be transactions."""
    steps = []
    for name, reason in left_out.items():
        if may_own_rows(name, reason):
            text = as_text(frame[name])
            text = text[text != ""]
            if len(text) >= REPEATS * (count := text.nunique()) > REPEATS:
                said = (
                    f"{name} repeats, with {count:,} values in {len(text):,} rows. If the rows are "
                    f"transactions, give {name} to the by option to segment their owners instead."
                )
                steps.append(Step("by", said))
    return steps

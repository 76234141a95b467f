"""Follows the `types` option, which says what a column holds in place of a guess."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..._utils.validation import as_choice
from .._steps import counted
from .cells import unit_of
from .column import Column
from .dates import ORDERS
from .guessing import as_category, as_flag, is_ordered
from .levels import count_levels, in_order, is_yes_no, key_of
from .names import as_list, find_columns

if TYPE_CHECKING:
    import pandas as pd

TYPES = ("number", "category", "ordered", "flag", "date", *ORDERS, "identifier")


def as_types(types: Any, present: pd.Index[str]) -> dict[str, str | list[str]]:
    """Check the option, and return it under the table's own names for its columns."""
    if not isinstance(types, Mapping | None):
        raise TypeError(f"types must be a dict from column names to types, not {types!r}")
    names = find_columns(list(types or {}), present, "the types option")
    return {
        name: as_list(each)
        if isinstance(each, list | tuple)
        else as_choice(each, f"the type of {name!r}, unless it lists answers in order,", TYPES)
        for name, each in zip(names, (types or {}).values(), strict=True)
    }


def as_given(cells: pd.Series, given: str | list[str], missing: tuple[str, ...]) -> Column:
    """Return a column of the type that the `types` option gives."""
    name = str(cells.name)
    if given == "number":
        return Column(name, "number", unit=unit_of(cells))
    if given in ("date", *ORDERS):
        return Column(name, "date", unit=str(given) if given in ORDERS else "")
    counts = count_levels(cells, missing)
    if isinstance(given, list):
        if stray := [each for each in counts if key_of(each) not in map(key_of, given)]:
            raise ValueError(
                f"column {name!r} has {stray[0]!r}, which its type does not list; add it, or give "
                "it to the missing option"
            )
        return Column(name, "ordered", tuple(given))
    if given == "ordered":
        levels = map(str, cells.cat.categories) if is_ordered(cells) else in_order(counts)
        if levels is None:
            raise ValueError(
                f"the order of column {name!r} is unknown; list its answers as its type"
            )
        return Column(name, "ordered", tuple(levels))
    if given == "flag":
        if not is_yes_no(counts) and len(counts) != 2:
            raise ValueError(
                f"column {name!r} has {counted(len(counts), 'answer')}, but a flag has 2"
            )
        return as_flag(name, counts)
    return as_category(name, counts)

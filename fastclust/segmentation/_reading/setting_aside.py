"""Finds the reason, if any, why a column says nothing about the segments.

A reason quotes no cell, because it is published in the report and the model file, and a cell may
identify someone.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from ..._utils.types import Floats, Indices
from .._steps import counted
from .cells import ANY_NUMBER, is_numeric, matching, sampled_text
from .column import Column
from .levels import MOST_LEVELS
from .names import words_of

if TYPE_CHECKING:
    import pandas as pd

    from .rollup import Customers

# This must match the whole first or last word of a name. Matching any ending would catch "paid".
IDENTIFIER = r"(account|client|cust|customer|member|order|product|user|uu|gu)?id|zip|(zip|post)code"
# These are names such as "InvoiceNo" and "stock code", whose values repeat in transactions.
REFERENCE = (
    r"(account|article|client|customer|invoice|item|member|order|post|postal|product|receipt|stock"
    r"|ticket|transaction) ?(no|nr|num|number|code|key)|sku"
)
# A name that ends in one of these words marks an identifier only if no value repeats.
SERIALS = {"no", "nr", "num", "number", "key", "code", "index", "phone", "respondent", "rownames"}
PERSONAL = r"(first|last|full|sur|user|customer|client)? ?name|.*\b(e ?mail|phone|address)"
# A column that is named for a role holds people's names if it has more than a few levels.
ROLE = (
    r"(.* )?(customer|client|member|user|buyer|patient|guest|student|employee|contact|person|owner"
    r"|agent|manager|rep|salesperson)( name)?"
)
OWNER = r"(customer|client|member|user)( name)?|e ?mail"
OWNERLESS = r"zip|post|sku|stock|product|item|article"  # These identify places and goods.
CONTACT = r".*(@|://).*|\+?[0-9][-0-9 ()]{8,}"  # Cells like these belong to one person.
OWN_LABELS = r"(segment|cluster|segment_name|outlier)(_[0-9]+)?"

FEW_ROWS = 20  # In fewer rows, measurements are often distinct, or few, by chance.
SHORTEST_COUNT = 5  # Fewer consecutive numbers than this may be measurements.
LONG_CODE = 8  # Amounts of this many digits rarely all have the same length, but codes do.
SORTED_GAP = 20  # Serial numbers that were sampled are seldom further apart, on average.
FEW_LEVELS = 8  # Types of customer, unlike their names, seldom number more than this.
LONGEST_LEVEL = 80  # If most cells are longer than this, they are sentences.


def reason_in_name(name: str) -> str | None:
    """Return the reason, if any, that a column's name gives for setting it aside."""
    words = words_of(name)
    is_reference = re.fullmatch(REFERENCE, " ".join(words))
    if is_reference or any(re.fullmatch(IDENTIFIER, word) for word in words[:1] + words[-1:]):
        return "named like an identifier"
    return "named like an earlier label" if re.fullmatch(OWN_LABELS, name.lower()) else None


def may_own_rows(name: str, reason: str) -> bool:
    """Return whether a column that was set aside for this reason may identify a customer."""
    words = " ".join(words_of(name))
    if reason.startswith("text"):
        return re.fullmatch(OWNER, words) is not None
    return reason.endswith(("an identifier", "leading zeros")) and not re.search(OWNERLESS, words)


def reason_in_numbers(cells: pd.Series, values: Floats) -> str | None:
    """Return the reason, if any, why a column's numbers, without its gaps, identify its rows."""
    if (low := values.min()) < 0 or (values != values.round()).any():
        return None
    if not is_numeric(cells) and matching(sampled_text(cells), "0[0-9]+").any():
        return "codes with leading zeros"
    high, count, steps = values.max(), len(values), np.diff(values)
    if high - low + 1 < count or len(np.unique(values)) < count:
        return None
    counting = count >= SHORTEST_COUNT and (steps == 1).all()
    dense = high - low < 2 * count  # They fill more than half of their range.
    rising = (steps > 0).all() and high - low < min(SORTED_GAP * count, low)
    same_length = len(f"{low:.0f}") == len(f"{high:.0f}") >= LONG_CODE
    named = SERIALS.intersection(words_of(str(cells.name))[-1:])
    if counting or (count >= FEW_ROWS and (dense or rising or same_length or named)):
        return "whole numbers that never repeat, like an identifier"
    return None


def reason_in_text(name: str, distinct: pd.Series[str], sizes: Indices) -> str | None:
    """Return a reason if the cells are names or free text, and not the levels of a category."""
    half, several = sizes.sum() / 2, len(distinct) > 2
    words = " ".join(words_of(name))
    is_role = len(distinct) > FEW_LEVELS and re.fullmatch(ROLE, words)
    personal = is_role or (several and re.fullmatch(PERSONAL, words))
    varied = several and (len(distinct) > half or sizes[:MOST_LEVELS].sum() < half)
    long = sizes[distinct.str.len().to_numpy(int) > LONGEST_LEVEL].sum() > half
    if not (personal or varied or long or matching(distinct, CONTACT).any()):
        return None
    numbers = int(sizes[matching(distinct, ANY_NUMBER)].sum())
    return f"text, beside {counted(numbers, 'number')}" if numbers else "text"


def reason_in_levels(column: Column, values: Floats, customers: Customers) -> str | None:
    """Return a reason if a category of transactions only names the customer again."""
    if column.kind != "category" or customers.varies(values):
        return None
    own = customers.combine(values, "first")
    _, sizes = np.unique(own[own < len(column.levels)], return_counts=True)
    return "different for nearly every customer" if 2 * len(sizes) > sizes.sum() else None


def reason_in_values(values: Floats) -> str | None:
    """Return the reason, if any, why a column of any kind cannot tell rows apart."""
    filled = values[~np.isnan(values)]
    if len(filled) == 0:
        return "empty"
    if 2 * len(filled) < len(values):
        return f"mostly empty ({1 - len(filled) / len(values):.0%} of its cells)"
    return "the same in every row" if filled.min() == filled.max() else None

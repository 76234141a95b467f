"""Finds the rows that a spreadsheet has around its data: totals, and notes at the foot."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ..._utils.types import Array, Floats
from .cells import ANY_NUMBER, as_text, is_numeric, matching
from .levels import key_of

if TYPE_CHECKING:
    import pandas as pd

TOTAL = r"(grand |sub)?(totals?|totale|sum|summe|gesamt|all)\b.*"
TOTAL_ROUNDING = 1e-4  # A total may differ from its sum by this fraction, as cells are rounded.
# So few rows, or nonzero cells, may add up by chance, so their total must also be labelled as one.
FEW_ROWS, FEW_CELLS = 6, 12
MOST_NOTES, LEAST_WIDTH = 10, 3  # In a narrower table, a row with one cell may well be data.


def find_notes(frame: pd.DataFrame, levels: Iterable[str] = ()) -> Array:
    """Return a mask of the last rows that have only one cell, of text that occurs nowhere else.

    A cell that is one of a fitted model's `levels` is an answer, and not a note.
    """
    notes, answers = np.zeros(len(frame), bool), {*map(key_of, levels)}
    for row in range(len(frame))[: -MOST_NOTES - 1 : -1] if frame.shape[1] >= LEAST_WIDTH else ():
        text = as_text(frame.iloc[row].astype(object))
        text = text[text != ""]
        if len(text) > 1 or matching(text, ANY_NUMBER).any() or answers & {*map(key_of, text)}:
            break
        notes[row] = any((as_text(frame[name]) == note).sum() == 1 for name, note in text.items())
    return notes


def find_totals(frame: pd.DataFrame, numbers: list[Floats]) -> int | None:
    """Return the last or first row with numbers, if most of them are the sums of the others."""
    if not numbers:
        return None
    rows = np.flatnonzero(np.any([~np.isnan(each) for each in numbers], axis=0))
    if len(rows) < 3:  # A total needs two other rows to add up.
        return None
    sums = np.array([np.nansum(each) for each in numbers])
    for row in rows[[-1, 0]].tolist():
        own = np.array([each[row] for each in numbers])
        agree = np.abs(2 * own - sums) < TOTAL_ROUNDING * np.abs(own)
        if 2 * agree.sum() <= (np.abs(own) > 0).sum():
            continue
        # A row that equals the only other nonzero value is their sum too, but is no total.
        addends = [(np.abs(numbers[at]) > 0).sum() - 1 for at in np.flatnonzero(agree)]
        is_evident = len(rows) > FEW_ROWS and max(addends) > 1 and sum(addends) >= FEW_CELLS
        if is_evident or _is_labelled(frame, row):
            return int(row)
    return None


def _is_labelled(frame: pd.DataFrame, row: int) -> bool:
    """Return whether a row is called a total, or has none of the text that the table has."""
    worded = frame.loc[:, [not is_numeric(cells) for _, cells in frame.items()]]
    text = as_text(worded.iloc[row].astype(object)).str.lower()
    text = text[~matching(text, ANY_NUMBER)]
    called = matching(text, TOTAL).any() or str(frame.index[row]).lower() == "total"
    return bool(called or (len(text) and (text == "").all()))

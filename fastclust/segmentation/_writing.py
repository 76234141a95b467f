"""Writes a table with its labels, as CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

from typing import BinaryIO

import numpy as np
import pandas as pd

from .._typing import Array, Indices
from ._cells import ANY_NUMBER, as_text, is_numeric, matching

FORMULA = r"[-=+@][\s\S]+"


def label_columns(labels: Indices, names: list[str]) -> dict[str, Array]:
    return {"segment": labels, "segment_name": np.array([*names, ""], object)[labels]}


def write_labelled(
    file: BinaryIO, table: pd.DataFrame, added: dict[str, Array], separator: str
) -> None:
    """An added column whose name is taken gets a number, so that nothing is replaced."""
    result = table.copy(deep=False)
    for name, values in added.items():
        spares = (f"{name}_{i}" for i in range(2, result.shape[1] + 3))
        result[next(each for each in (name, *spares) if each not in result)] = values
    for name in table.columns:
        result[name] = _inert(table[name])
    header = _inert(result.columns.to_series()).tolist()
    # The csv module quotes a line break only if it is part of the terminator.
    result.to_csv(file, sep=separator, header=header, index=False, lineterminator="\r\n")


def _inert(column: pd.Series) -> pd.Series:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""
    if is_numeric(column):
        return column
    text = as_text(column)
    risky = matching(text, FORMULA) & ~matching(text, ANY_NUMBER)
    return column.astype("string").mask(risky, "'" + text) if risky.any() else column

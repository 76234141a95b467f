"""Reads a table from a file. Cells of text stay text, so that 007 is written out as 007."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ._cells import ANY_NUMBER, BLANKS, as_text, decimal_mark
from ._columns import as_table
from ._steps import Step, counted

SEPARATORS = "\t;|,"  # the first wins a tie, since commas also occur inside numbers
OPENING = 200  # lines that show the layout
YEAR = r"(19|20)[0-9]{2}"
LONGEST_CELL = 2**31 - 1  # under a wrong separator, a whole line is one cell


class Sheet(NamedTuple):
    """A text file's table is indexed by the row numbers that a spreadsheet shows."""

    table: pd.DataFrame
    steps: list[Step]
    separator: str = ","

    def decimal(self, given: str | None) -> str | None:
        """Where commas do not separate the cells, 1.234 is as doubtful as 1,234."""
        return given if self.separator == "," else decimal_mark(self.table, given, ".,")


def read_sheet(path: Path, encoding: str, separator: str | None, header: int | None) -> Sheet:
    suffix = path.suffix.lower()
    try:
        if suffix in (".parquet", ".pq"):
            return Sheet(as_table(_read_parquet(path)), [])
        if suffix == ".npy":
            return Sheet(as_table(np.load(path, allow_pickle=False)), [])
        if suffix in (".xls", ".xlsx", ".ods"):
            raise ValueError("it is a workbook; save the sheet as CSV")
        return _read_text(path, encoding, separator, header)
    except UnicodeError as error:
        raise ValueError(
            f"cannot read {path}: it is not {encoding.removesuffix('-sig')} text; name its "
            "encoding, such as --encoding cp1252 or --encoding utf-16"
        ) from error
    except (ValueError, TypeError, EOFError, csv.Error) as error:
        raise ValueError(f"cannot read {path}: {error}") from error


def _read_parquet(path: Path) -> pd.DataFrame:
    """Whole numbers keep their digits beside gaps. An index is kept if it is named, or text."""
    table = pd.read_parquet(path, dtype_backend="numpy_nullable")
    index = table.index
    kept = any(index.names) or index.inferred_type == "string"
    return table.reset_index(drop=not kept)


def _read_text(path: Path, encoding: str, separator: str | None, header: int | None) -> Sheet:
    csv.field_size_limit(LONGEST_CELL)
    with path.open(encoding=encoding) as file:
        lines = list(islice(file, OPENING + (header or 0)))
        separator = separator or max(SEPARATORS, key=lambda each: _regularity(lines, each))
        rows = _split(lines, separator)
        if not any(map(_extent, rows)):
            raise ValueError("it is empty")
        header = _header_row(rows) if header is None else header
        if header and not any(map(_extent, rows[header - 1 : header])):
            raise ValueError(f"--header is {header}, but that row has no names")
        above = max(header - 1, 0)
        width = max(len(rows[above]), _usual([len(row) for row in rows[above:] if any(row)]))
        file.seek(0)
        table = pd.read_csv(
            file,
            sep=separator,
            header=None,
            names=range(width),
            skiprows=above,
            dtype="string",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
        if any(column.str.contains("\n", regex=False).any() for _, column in table.items()):
            file.seek(0)
            _check_quotes(file, separator)
    table.index += above + 1
    filled = pd.DataFrame({at: as_text(column) != "" for at, column in table.items()})
    table = table.loc[filled.any(axis=1), filled.any(axis=0)]
    if header:
        table = table.iloc[1:].set_axis(table.iloc[0].tolist(), axis=1)
    skipped = Step("header", f"Skipped {counted(above, 'row')} above the column names.")
    return Sheet(as_table(table), [skipped] if above else [], separator)


def _check_quotes(lines: Iterable[str], separator: str) -> None:
    """pandas lets two stray quotes make one cell of all the rows between them."""
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = rows.line_num + 1
        try:
            if next(rows, None) is None:
                return
        except csv.Error as error:
            if rows.line_num > first:
                raise ValueError(
                    f"a quote in line {first} is not closed properly, and joins it to line "
                    f"{rows.line_num}; close it or remove it"
                ) from error


def _split(lines: list[str], separator: str) -> list[list[str]]:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def _extent(row: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((at for at, cell in enumerate(row, 1) if cell), default=0)


def _usual(counts: list[int]) -> int:
    """The commonest; of several, the largest."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def _regularity(lines: list[str], separator: str) -> tuple[int, bool]:
    """How many rows the separator splits alike. A single column is taken for comma-separated."""
    widths = [len(row) for row in _split(lines, separator) if any(row)]
    usual = _usual(widths)
    return (widths.count(usual), False) if usual > 1 else (0, separator == ",")


def _header_row(rows: list[list[str]]) -> int:
    """The first row that spans the table and is at least half full, counting from 1."""
    usual = _usual([_extent(row) for row in rows if any(row)])
    spanning = [(at, row) for at, row in enumerate(rows, 1) if _extent(row) >= usual]
    full = (each for each in spanning if 2 * sum(map(bool, each[1])) >= usual)
    at, row = next(full, spanning[0])
    if _looks_like_data(row, rows[at:]):
        raise ValueError(
            f"row {at} has numbers where the column names should be; give the row of names with "
            "--header, or --header 0 if there is none, or the separator with --separator"
        )
    return at


def _looks_like_data(row: list[str], below: list[list[str]]) -> bool:
    """Half of it is numbers; or some is, not years or a count, and no word heads any number."""
    is_number = re.compile(ANY_NUMBER).fullmatch
    numbers = list(filter(is_number, row))
    if 2 * len(numbers) >= _extent(row):
        return True
    counting = len(numbers) > 1 and numbers == [str(i + 1) for i in range(len(numbers))]
    if counting or all(re.fullmatch(YEAR, each) for each in numbers):
        return False
    words = [at for at, cell in enumerate(row) if not (is_number(cell) or cell.lower() in BLANKS)]
    return not any(is_number(other[at]) for other in below for at in words if at < len(other))

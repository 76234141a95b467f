"""Each array argument is read and checked once, here, and then travels as a `Table`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, NoReturn

import numpy as np

from .._core.arrays.observations import Observations
from .containers import GAP_ADVICE, ColumnNames, column_label, column_names, place, to_numbers
from .float_range import Extent, extent_of, safe_shift, shifted
from .types import Array, Floats, Indices

MAX_OBSERVATIONS = 2**30 - 1  # Then the nodes of a tree have 32-bit numbers.
STEP = 1 << 18  # NumPy works on this many values at a time, in cache, so that Ctrl-C is prompt.


class Table:
    """The caller's numbers in their own type, with the names that error messages need.

    The values are checked when `extent` is first read. `row_numbers` gives the caller's number
    for each row, where rows were picked or reordered. Where the values only stand for the caller's,
    a subclass says how in `coding`, which a model file can hold.
    """

    __slots__ = ("_extent", "coding", "columns", "name", "row_numbers", "values")

    def __init__(
        self,
        values: Array,
        name: str,
        columns: ColumnNames = None,
        row_numbers: Indices | None = None,
        coding: Any = None,
    ) -> None:
        self.values, self.name, self.columns, self.row_numbers = values, name, columns, row_numbers
        self.coding = coding
        self._extent: Extent | None = None

    @classmethod
    def of_any_shape(cls, value: Any, name: str) -> Table:
        """Read an argument. An array of a type that the core reads is never copied."""
        if isinstance(value, Table):
            return value
        columns = None if type(value) is np.ndarray else column_names(value)
        return cls(to_numbers(value, name, columns), name, columns)

    @classmethod
    def of(cls, value: Any, name: str) -> Table:
        """Read observations: a C-ordered table with at least one column."""
        table = value if isinstance(value, Table) else cls.of_any_shape(value, name)
        array, name = table.values, table.name
        if array.ndim != 2:
            hint = ". Reshape your data to shape (n, 1) for one column, or (1, d) for one row"
            shape = f"{array.shape}{hint * (array.ndim == 1)}"
            raise ValueError(f"{name} must be a 2-D array, not of shape {shape}")
        if array.shape[1] == 0:
            raise ValueError(
                f"{name} has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
            )
        if len(array) > MAX_OBSERVATIONS:
            limit = f"the limit is {MAX_OBSERVATIONS:,}"
            raise ValueError(f"{name} has {len(array):,} rows, and {limit}")
        if isinstance(array, np.ndarray) and not array.flags.c_contiguous:
            return table.holding(np.ascontiguousarray(array))
        return table

    def __len__(self) -> int:
        return len(self.values)

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def extent(self) -> Extent:
        """The range of the values, all of which must be finite."""
        if self._extent is None:
            self._extent = extent_of(self.values) or self.refuse(
                lambda part: ~np.isfinite(part), f"every value must be finite{GAP_ADVICE}"
            )
        return self._extent

    def checked(self) -> Table:
        """This table, once its values are known to be finite."""
        _ = self.extent
        return self

    def refuse(self, is_bad: Callable[[Array], Array], rule: str, what: str = "") -> NoReturn:
        """Raise an error that names the first bad cell, and the rule that it breaks."""
        start = 0
        for part in self.steps():
            for first, *rest in np.argwhere(is_bad(part))[:1].tolist():
                self.refuse_cell((start + first, *rest), part[(first, *rest)], rule, what)
            start += len(part)
        raise ValueError(f"{self.name} was changed while it was being read")

    def refuse_cell(self, position: Sequence[int], value: float, rule: str, what: str) -> NoReturn:
        where = place((self._row_number(position[0]), *position[1:]), self.columns)
        shown = "NaN" if np.isnan(value) else float(value)
        raise ValueError(f"{self.name} has {what}{shown} at {where}; {rule}")

    def steps(self) -> Iterator[Array]:
        """The values, a few rows at a time."""
        step = max(STEP * len(self) // max(self.values.size, 1), 1)
        return (self.values[start : start + step] for start in range(0, max(len(self), 1), step))

    def _row_number(self, i: int) -> int:
        return i if self.row_numbers is None else int(self.row_numbers[i])

    def row_label(self, i: int) -> str:
        return f"row {self._row_number(i)} of {self.name}"

    def column_label(self, j: int) -> str:
        return f"{column_label(j, self.columns)} of {self.name}"

    def holding(self, values: Array) -> Table:
        """A table of the same rows and columns, with other values."""
        return type(self)(values, self.name, self.columns, self.row_numbers, self.coding)

    def as_floats(self) -> Table:
        """This table if it is float32 or float64, and otherwise a float64 copy."""
        return self if self.values.dtype.kind == "f" else self.holding(self.values.astype(float))

    def as_floats_or_bytes(self) -> Table:
        """Like `as_floats`, for the code that also reads unsigned bytes in place."""
        return self if self.values.dtype == np.uint8 else self.as_floats()

    def take_rows(self, rows: Indices) -> Table:
        numbers = rows if self.row_numbers is None else self.row_numbers[rows]
        return type(self)(
            self.values.take(rows, axis=0), self.name, self.columns, numbers, self.coding
        )

    def take_columns(self, kept: Indices) -> Table:
        columns = [j if self.columns is None else self.columns[j] for j in kept.tolist()]
        return type(self)(self.values.take(kept, axis=1), self.name, columns, self.row_numbers)

    def observations(self, originals: Observations | None = None) -> Observations:
        """The checked rows, as the core reads them."""
        return Observations(self.values, self.extent.magnitude, originals)


def in_safe_range(tables: Sequence[Table], power: int = 2) -> tuple[Sequence[Table], int]:
    """The tables, scaled alike so that their values can be raised to `power`; and the exponent."""
    shift = safe_shift(reduce(Extent.joined, [table.extent for table in tables]), power)
    if shift == 0:
        return tables, 0
    name = " and ".join(table.name for table in tables)
    scaled = shifted(stacked(tables), shift, name, power)
    parts = np.split(scaled, np.cumsum([len(table) for table in tables])[:-1])
    return [table.holding(part) for table, part in zip(tables, parts, strict=True)], shift


def stacked(tables: Sequence[Table]) -> Floats:
    """A float64 copy of all the rows."""
    return np.concatenate([table.values for table in tables], dtype=np.float64)


def as_numbers(value: Any, name: str) -> Array:
    """A float32 or float64 array of any shape, whose values are not checked."""
    return Table.of_any_shape(value, name).as_floats().values


def as_rows(value: Any, name: str) -> Array:
    """A C-ordered float32 or float64 table, whose values are not checked."""
    return Table.of(value, name).as_floats().values


def as_weights(value: Any, name: str, count: int, each: str, sign: str = "above zero") -> Floats:
    """A weight for `each` of `count` things: "above zero", "not negative" or "of any sign"."""
    weights = np.array(as_numbers(value, name), dtype=np.float64)
    if weights.shape != (count,):
        raise ValueError(
            f"{name} must have one value for each of the {count} {each}s, not shape {weights.shape}"
        )
    allowed = {"above zero": weights > 0, "not negative": weights >= 0, "of any sign": True}[sign]
    good = np.isfinite(weights) & allowed
    if not good.all():
        at = int(good.argmin())
        raise ValueError(f"{name} must be finite and {sign}, but is {weights[at]} for {each} {at}")
    if not weights.any():
        raise ValueError(f"{name} must not be all zero")
    return weights


def read_only(array: Array) -> Array:
    """A view to hand to the user's code, so that it cannot change the data."""
    view = array.view()
    view.flags.writeable = False
    return view

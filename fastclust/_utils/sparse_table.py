"""Reads SciPy's sparse arrays and matrices, through their own methods. Nothing is made dense."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from .._core.arrays.sparse_rows import SparseRows, sorted_rows
from .bit_table import unpacked
from .float_range import Extent, extent_of
from .table import STEP, Table, read_only
from .types import Array


def is_sparse(value: Any) -> bool:
    return isinstance(value, SparseRows) or hasattr(type(value), "tocsr")


def read_rows(value: Any, name: str) -> Table:
    """`Table.of`, for the functions that take sparse rows too."""
    return Table.of(SparseTable(_canonical(value, name), name) if is_sparse(value) else value, name)


def _canonical(matrix: Any, name: str) -> Any:
    """A copy of a sparse array of any format, in which no entry is repeated or zero."""
    if isinstance(matrix, SparseRows):
        return matrix
    if matrix.format == "csr" and matrix.shape == (len(matrix.indptr) - 1, matrix.shape[-1]):
        # The longer way takes any type, adds up repeated entries, and names any fault.
        with suppress(TypeError, ValueError):
            return sorted_rows(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])
    matrix = as_csr(matrix, name)
    matrix.eliminate_zeros()
    return SparseRows(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])


def as_csr(matrix: Any, name: str) -> Any:
    """A checked CSR copy. Repeated entries add up in their own type, as they do in `toarray`."""
    if matrix.ndim != 2:
        raise ValueError(f"{name} must be a 2-D array, not of shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers")
    try:
        matrix = _checked(_checked(matrix if matrix.format == "lil" else matrix.copy()).tocsr())
    except ValueError as error:
        raise ValueError(f"{name} is not a valid sparse array: {error}") from None
    matrix.sum_duplicates()
    return matrix


def _checked(matrix: Any) -> Any:
    """SciPy's conversions trust their indices. This checks those that its `copy` does not."""
    if matrix.format == "lil":
        lengths = list(map(len, matrix.rows))
        if len(lengths) != matrix.shape[0] or lengths != list(map(len, matrix.data)):
            raise ValueError("each row must have a list of columns, and a value for each of them")
    elif hasattr(matrix, "indptr"):
        matrix.check_format()
        if (matrix.indptr[1:] < matrix.indptr[:-1]).any():  # SciPy skips this if it ends at zero.
            raise ValueError("indptr must not decrease")
    return matrix


def as_given(rows: Array | SparseRows) -> Any:
    """Fitted rows to hand back to the caller: a read-only view, or a CSR array of sparse ones."""
    if not isinstance(rows, SparseRows):
        return read_only(rows)
    from scipy.sparse import csr_array

    starts, columns, values, _ = rows.parts()
    return csr_array((values, columns.copy(), starts.copy()), rows.shape)


class SparseTable(Table):
    """A table whose `values` are `SparseRows`."""

    __slots__ = ()
    values: Any

    @classmethod
    def like(cls, table: Table) -> SparseTable:
        """A table that is sparse already, or the values of a dense one that are not zero."""
        if isinstance(table, SparseTable):
            return table
        values = unpacked(table).checked().values
        flat, steps = values.reshape(-1), range(0, max(values.size, 1), STEP)
        places = [np.flatnonzero(flat[start : start + STEP] != 0) + start for start in steps]
        owners, columns = np.divmod(np.concatenate(places), table.width)
        starts = owners.searchsorted(np.arange(len(table) + 1))
        rows: Any = SparseRows(starts, columns, values[owners, columns], table.width)
        return cls(rows, table.name, table.columns, table.row_numbers)

    @property
    def rows(self) -> SparseRows:
        """The rows, once their values are known to be finite."""
        self.checked()
        rows: SparseRows = self.values
        return rows

    @property
    def extent(self) -> Extent:
        if self._extent is None:
            stored = extent_of(self.values.values) or self.refuse(
                lambda part: ~np.isfinite(part), "every value must be finite"
            )
            self._extent = stored.joined(Extent(0, 0, np.inf))
        return self._extent

    def refuse(self, is_bad: Callable[[Array], Array], rule: str, what: str = "") -> NoReturn:
        at = is_bad(self.values.values).argmax()
        column, value = self.values.entries[at].item()
        self.refuse_cell((self.values.owners()[at], column), value, rule, what)

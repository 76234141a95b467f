"""What each segment is like."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._extras import require
from .._typing import Array, Floats, Indices
from ..preprocessing import standardize
from ._steps import counted

if TYPE_CHECKING:
    import pandas as pd

NOTABLE = 0.3  # standard deviations from the mean of all rows
MOST_TRAITS = 3
MOST_SHOWN = 10  # segments in a printed table; as many as there are colours


class Profile(NamedTuple):
    """The segments, largest first. Print it for a summary, or call `to_frame`.

    Attributes
    ----------
    columns : list of str
    sizes, outliers : ndarray of shape (k,)
        The rows in each segment, and how many of those are outliers.
    unassigned : int
        The rows labelled -1.
    means, medians : ndarray of shape (k, d)
        In the original units. Outliers count, and filled values do not.
    contrasts : ndarray of shape (k, d)
        Each segment's mean less the mean of all, in standard deviations, on the prepared values
        that were clustered.
    """

    columns: list[str]
    sizes: Indices
    outliers: Indices
    unassigned: int
    means: Floats
    medians: Floats
    contrasts: Floats

    @property
    def shares(self) -> Floats:
        """Each segment's part of all the rows."""
        shares: Floats = self.sizes / (self.sizes.sum() + self.unassigned)
        return shares

    @property
    def names(self) -> list[str]:
        """What sets each segment apart, such as "high spend, low visits"."""
        return [self._name(contrasts) for contrasts in self.contrasts]

    def _name(self, contrasts: Floats) -> str:
        # Rounding lets the order of the columns, not the last bit, decide a tie.
        strongest = np.argsort(-np.abs(contrasts).round(9), kind="stable")[:MOST_TRAITS]
        traits = [
            f"{'high' if contrasts[at] > 0 else 'low'} {self.columns[at]}"
            for at in strongest
            if abs(contrasts[at]) >= NOTABLE
        ]
        return ", ".join(traits) or "near the average"

    def to_frame(self) -> pd.DataFrame:
        """A row for each segment. Select ``["mean"]``, ``["median"]`` or ``["contrast"]``."""
        require("a data frame", "segment", "pandas")
        import pandas as pd

        parts = {(name, ""): values for name, values in self._totals().items()}
        for name, table in self._statistics().items():
            parts |= {(name, column): table[:, at] for at, column in enumerate(self.columns)}
        return pd.DataFrame(parts).rename_axis("segment")

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each segment, fit for JSON: None stands for a value that no row has."""
        totals = {name: np.asarray(values).tolist() for name, values in self._totals().items()}
        for name, table in self._statistics().items():
            rows = np.where(np.isfinite(table), table, np.array(None)).tolist()
            totals[name] = [dict(zip(self.columns, row, strict=True)) for row in rows]
        return [
            {"segment": i, **{name: values[i] for name, values in totals.items()}}
            for i in range(len(self.sizes))
        ]

    def _totals(self) -> dict[str, Any]:
        return {
            "name": self.names,
            "size": self.sizes,
            "share": self.shares,
            "outliers": self.outliers,
        }

    def _statistics(self) -> dict[str, Floats]:
        return {"mean": self.means, "median": self.medians, "contrast": self.contrasts}

    def remarks(self) -> list[str]:
        """What a table of the largest segments leaves out."""
        remarks = []
        if len(rest := self.sizes[MOST_SHOWN:]):
            more = counted(len(rest), "smaller segment")
            remarks.append(f"Not shown: {more}, with {counted(rest.sum(), 'row')}.")
        if self.unassigned:
            remarks.append(f"In no segment, and labelled -1: {counted(self.unassigned, 'row')}.")
        return remarks

    def __str__(self) -> str:
        shown, names = range(min(len(self.sizes), MOST_SHOWN)), self.names
        lines = [
            f"Segment {i}: {counted(self.sizes[i], 'row')} ({self.shares[i]:.1%}), {names[i]}"
            for i in shown
        ]
        table = [["mean (median)", *self.columns]]
        for i in shown:
            pairs = zip(self.means[i], self.medians[i], strict=True)
            table.append([f"segment {i}", *(f"{figure(a)} ({figure(b)})" for a, b in pairs)])
        first, *widths = (max(map(len, column)) for column in table)
        rows = [
            "   ".join([name.ljust(first), *map(str.rjust, cells, widths)])
            for name, *cells in zip(*table, strict=True)
        ]
        return "\n".join([*lines, *self.remarks(), "", *rows])


def figure(value: float) -> str:
    """Three significant digits, or all those before the point."""
    if np.isnan(value):
        return "n/a"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def profile_of(
    columns: list[str], numbers: Floats, points: Floats, labels: Indices, far: Array, skipped: int
) -> Profile:
    import pandas as pd

    segments, assigned = range(labels.max() + 1), labels >= 0
    originals = pd.DataFrame(numbers, copy=False).groupby(labels)
    prepared = pd.DataFrame(standardize(points[~far]), copy=False).groupby(labels[~far])
    means, medians, contrasts = (
        table.reindex(segments).to_numpy()
        for table in (originals.mean(), originals.median(), prepared.mean())
    )
    sizes = np.bincount(labels[assigned])
    outliers = np.bincount(labels[assigned & far], minlength=len(sizes))
    unassigned = skipped + int((~assigned).sum())
    return Profile(columns, sizes, outliers, unassigned, means, medians, contrasts)

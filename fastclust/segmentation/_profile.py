"""The size, name and typical values of each segment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._utils.extras import require
from .._utils.types import Array, Floats, Indices
from ..preprocessing import standardize
from ._steps import counted

if TYPE_CHECKING:
    import pandas as pd

NOTABLE = 0.3  # A mean that is fewer standard deviations from the overall mean is hard to see.
MOST_TRAITS = 3  # A name that lists more columns is too long to read at a glance.
MOST_SHOWN = 10  # A table shows this many segments, which is the number of colours in the plots.
TIE_DECIMALS = 9  # Contrasts that agree to this many decimals differ only by rounding error.
EXACT_LIMIT = 1e15  # Above this, a float's last whole digits are not reliable.


class Profile(NamedTuple):
    """A description of each segment, largest first.

    Print it for a summary, or call `to_frame`.

    Attributes
    ----------
    columns : list of str
        The names of the d columns that were clustered.
    sizes, outliers : ndarray of shape (k,)
        The number of rows in each segment, and how many of those are outliers.
    unassigned : int
        The number of rows that are labelled -1.
    means, medians : ndarray of shape (k, d)
        Each segment's values, in the original units. They include outliers, but not filled values.
    contrasts : ndarray of shape (k, d)
        Each segment's mean less the mean of all, in standard deviations, on the prepared values
        that were clustered.

    See Also
    --------
    Segmentation : Holds its profile in `profile_`.

    Examples
    --------
    >>> from fastclust import segment
    >>> profile = segment({"marks": [10, 7, 28, 20, 35]}).profile_
    >>> profile.sizes.tolist(), profile.medians.tolist()
    ([3, 2], [[28.0], [8.5]])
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
        """The fraction of all rows that is in each segment.

        Returns
        -------
        ndarray of shape (k,)
            The fractions, which sum to less than 1 if some rows are labelled -1.

        Examples
        --------
        >>> from fastclust import segment
        >>> profile = segment({"marks": [10, 7, 28, 20, 35]}).profile_
        >>> profile.shares
        array([0.6, 0.4])
        """
        shares: Floats = self.sizes / (self.sizes.sum() + self.unassigned)
        return shares

    @property
    def names(self) -> list[str]:
        """A name for each segment, from the columns that set it apart.

        Returns
        -------
        list of str
            Names such as "high spend, low visits", or "near the average".

        Examples
        --------
        >>> from fastclust import segment
        >>> profile = segment({"marks": [10, 7, 28, 20, 35]}).profile_
        >>> profile.names
        ['high marks', 'low marks']
        """
        return [self._name(contrasts) for contrasts in self.contrasts]

    def _name(self, contrasts: Floats) -> str:
        # After rounding, the order of the columns decides a tie.
        strongest = np.argsort(-np.abs(contrasts).round(TIE_DECIMALS), kind="stable")[:MOST_TRAITS]
        traits = [
            f"{'high' if contrasts[at] > 0 else 'low'} {self.columns[at]}"
            for at in strongest
            if abs(contrasts[at]) >= NOTABLE
        ]
        return ", ".join(traits) or "near the average"

    def to_frame(self) -> pd.DataFrame:
        """Return the profile as a data frame, with a row for each segment.

        Returns
        -------
        pandas.DataFrame
            It has the columns "name", "size", "share" and "outliers". Selecting "mean", "median" or
            "contrast" gives that statistic for each of the table's columns.

        See Also
        --------
        to_records : The same values, as plain Python objects.

        Examples
        --------
        >>> from fastclust import segment
        >>> profile = segment({"marks": [10, 7, 28, 20, 35]}).profile_
        >>> profile.to_frame()["median"]["marks"].tolist()
        [28.0, 8.5]
        """
        require("a data frame", "segment", "pandas")
        import pandas as pd

        parts = {(name, ""): values for name, values in self._totals().items()}
        for name, table in self._statistics().items():
            parts |= {(name, column): table[:, at] for at, column in enumerate(self.columns)}
        return pd.DataFrame(parts).rename_axis("segment")

    def to_records(self) -> list[dict[str, Any]]:
        """Return the profile as plain Python objects, ready for JSON.

        Returns
        -------
        list of dict
            One for each segment. A statistic is None if no row of the segment has a value.

        See Also
        --------
        to_frame : The same values, as a data frame.

        Examples
        --------
        >>> from fastclust import segment
        >>> profile = segment({"marks": [10, 7, 28, 20, 35]}).profile_
        >>> profile.to_records()[0]["median"]
        {'marks': 28.0}
        """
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
        """Describe the rows that the printed profile leaves out.

        Returns
        -------
        list of str
            A sentence on any segments after the tenth, and one on any rows labelled -1.

        Examples
        --------
        >>> from fastclust import segment
        >>> profile = segment({"marks": [10, 7, 28, 20, 35]}).profile_
        >>> profile._replace(unassigned=2).remarks()
        ['In no segment, and labelled -1: 2 rows.']
        """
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
    """Format a number with three significant digits, or with all the digits before its point."""
    if np.isnan(value):
        return "n/a"
    return f"{value:,.0f}" if 100 <= abs(value) < EXACT_LIMIT else f"{value:.3g}"


def profile_of(
    columns: list[str], numbers: Floats, points: Floats, labels: Indices, far: Array, skipped: int
) -> Profile:
    """Summarise each segment. `far` marks the outliers, and `skipped` counts the unused rows."""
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

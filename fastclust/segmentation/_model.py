"""The result of `segment`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._utils.types import Array, Floats, Indices
from ..selection import KChoice
from ._cells import decimal_mark, numbers_of
from ._columns import find_columns
from ._input import as_table
from ._methods import Clusterer
from ._profile import Profile
from ._recipe import Recipe
from ._steps import Step, counted


@dataclass(eq=False, repr=False)
class Segmentation:
    """The segments of a table, as `segment` makes them.

    Print it for the steps and the profile.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Each row's segment, from 0 for the largest. Noise, a row with no numbers and a row of
        totals get -1.
    outliers_ : ndarray of bool, of shape (n,)
        The rows that were labelled only after the segments were made.
    profile_ : Profile
        The size, name and typical values of each segment.
    steps_ : list of Step
        Each thing that was done, with the option that overrides it.
    choice_ : KChoice or None
        The scores for each k, without their labels, under a linkage or k-means.
    cut_ : float or None
        The height at which `linkage_matrix_` was cut.

    See Also
    --------
    fastclust.segment : Makes a segmentation.
    fastclust.save : Writes it to a file.
    report : Describes it in a page of HTML.

    Examples
    --------
    >>> from fastclust import segment
    >>> model = segment({"marks": [10, 7, 28, 20, 35]})
    >>> model
    <Segmentation of 5 rows into 2 segments>
    >>> model.labels_
    array([1, 1, 0, 0, 0])
    """

    labels_: Indices
    outliers_: Array
    profile_: Profile
    steps_: list[Step]
    choice_: KChoice | None
    cut_: float | None
    _missing: list[str]
    _decimal: str  # If the fitted table had decimal commas, 1.234 in a new row is ambiguous.
    _recipe: Recipe
    _estimator: Clusterer
    _segments: Indices  # This maps the estimator's labels to segments. Its last entry is -1.
    _sample: Floats  # The report's scatter plot draws these clustered points.
    _sample_labels: Indices

    @property
    def linkage_matrix_(self) -> Floats | None:
        """The tree that was cut into segments.

        Returns
        -------
        ndarray of shape (m - 1, 4) or None
            The linkage matrix of the m rows that were clustered, which exclude the outliers. It is
            None for k-means, DBSCAN and HDBSCAN.

        Examples
        --------
        >>> from fastclust import segment
        >>> segment({"marks": [10, 7, 28, 20, 35]}).linkage_matrix_.shape
        (4, 4)
        """
        return None if self.cut_ is None else getattr(self._estimator, "linkage_matrix_", None)

    def predict(self, table: Any, *, decimal: str | None = None) -> Indices:
        """Assign new rows to segments, after preparing them as the fitted rows were.

        If the segments came from a tree, a row joins the segment of the nearest clustered row. The
        other methods use their own estimator's `predict`.

        Parameters
        ----------
        table : pandas, Polars or Arrow table, dict of columns, or array_like
            Columns are matched by name, in any order and case. Others are ignored.
        decimal : {".", ","}, optional
            The decimal mark in text. By default the cells must show which it is.

        Returns
        -------
        ndarray of shape (n,)
            Each row's segment, or -1 for noise and for a row with no numbers.

        See Also
        --------
        fastclust.load : Reads a saved segmentation.

        Examples
        --------
        >>> from fastclust import segment
        >>> model = segment({"marks": [10, 7, 28, 20, 35]}, k=2, method="complete")
        >>> model.predict({"name": ["Fay", "Gus"], "Marks": [33, 9]})
        array([1, 0])
        """
        frame = as_table(table).frame
        names = find_columns(self._recipe.columns, frame.columns, "the model")
        mark = decimal_mark(frame[names], decimal, ".," if self._decimal == "," else ",")
        numbers = np.column_stack([numbers_of(frame[name], mark, self._missing) for name in names])
        labels, known = np.full(len(numbers), -1), has_numbers(numbers)
        if known.any():
            points = self._recipe.points(numbers[known], frame.index[known])
            labels[known] = self._segments[self._estimator.predict(points)]
        return labels

    def __repr__(self) -> str:
        rows, segments = len(self.labels_), len(self.profile_.sizes)
        return f"<Segmentation of {counted(rows, 'row')} into {counted(segments, 'segment')}>"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.steps_), "", str(self.profile_)])


def has_numbers(numbers: Floats) -> Array:
    """Return a mask of the rows that have a value. The others would be labelled by fills alone."""
    return np.asarray(~np.isnan(numbers).all(axis=1))

"""The result of `segment`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._typing import Array, Floats, Indices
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
    """Segments of a table, as `segment` makes them. Print it for the steps and the profile.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Each row's segment, from 0 for the largest; -1 for noise and for a row with no numbers.
    outliers_ : ndarray of bool, of shape (n,)
        The rows that were labelled only after the segments were made.
    profile_ : Profile
    steps_ : list of Step
    choice_ : KChoice or None
        The scores for each k, without their labels, under a linkage or k-means.
    cut_ : float or None
        The height at which `linkage_matrix_` was cut.
    """

    labels_: Indices
    outliers_: Array
    profile_: Profile
    steps_: list[Step]
    choice_: KChoice | None
    cut_: float | None
    _missing: list[str]
    _decimal: str  # after decimal commas, a new 1.234 is in doubt
    _recipe: Recipe
    _estimator: Clusterer
    _segments: Indices  # by the estimator's label, and last -1, which noise thus keeps
    _sample: Floats  # some of the clustered points, to draw
    _sample_labels: Indices

    @property
    def linkage_matrix_(self) -> Floats | None:
        """The tree of the rows that were clustered, so without outliers; if one was cut."""
        return None if self.cut_ is None else getattr(self._estimator, "linkage_matrix_", None)

    def predict(self, table: Any, *, decimal: str | None = None) -> Indices:
        """The segment of each raw row, prepared just as the fitted rows were.

        Under a tree it is that of the nearest clustered row; the other methods use their own
        estimator's `predict`.

        Parameters
        ----------
        table : data frame
            Columns are matched by name, in any order and case. Others are ignored.
        decimal : {".", ","}, optional
            As in `segment`.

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
    """A row of nothing but filled values would say nothing about anyone."""
    return np.asarray(~np.isnan(numbers).all(axis=1))

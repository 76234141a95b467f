"""The result of `segment`."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._utils.types import Array, Floats, Indices
from ..selection import KChoice
from ._choosing.methods import Clusterer
from ._choosing.verdict import verdict
from ._describing.alternatives import Alternative
from ._describing.profile import Profile
from ._drift import Baseline, check_unit
from ._encoding.recipe import Recipe
from ._prediction import Prediction
from ._reading.input import as_table, first_repeated, tidy
from ._reading.reader import NewRows, Reader, expanded
from ._steps import Step, counted, listed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False, repr=False)
class Segmentation:
    """The segments of a table, as `segment` makes them.

    Print it for the steps and the profile.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Each row's segment, from 0 for the largest. Noise, a row with no values and a row of
        totals get -1. With `by`, there is a label for each row of `rolled_up_`.
    outliers_ : ndarray of bool, of shape (n,)
        The rows that were labelled only after the segments were made.
    profile_ : Profile
        The size, name, rule, stability and typical values of each segment.
    steps_ : list of Step
        Each thing that was done, with the option that overrides it.
    choice_ : KChoice or None
        The scores for each k, without their labels, under a linkage or k-means.
    cut_ : float or None
        The height at which `linkage_matrix_` gives the segments.
    stability_ : float or None
        The mean adjusted Rand index between the segments and those of resampled rows, at the same
        k. `verdict_` puts it in words.
    natural_ : bool or None
        Whether the segments are natural groups, and not only convenient divisions.
    left_out_ : dict
        Each column that was not used, with the reason.
    rolled_up_ : pandas.DataFrame or None
        With `by`, the table that was clustered, indexed by customer. It is not saved.

    See Also
    --------
    fastclust.segment : Makes a segmentation.
    fastclust.save : Writes it to a file.
    fastclust.segmentation.report : Describes it in a page of HTML.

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
    stability_: float | None
    natural_: bool | None
    left_out_: dict[str, str]
    _reader: Reader
    _baseline: Baseline | None  # A model of format version 1 has none, and makes no checks.
    _recipe: Recipe
    _estimator: Clusterer
    _segments: Indices  # This maps the estimator's labels to segments. Its last entry is -1.
    _sample: Floats  # The report's scatter plot draws these clustered points.
    _sample_labels: Indices
    _tree: Floats | None  # This is the tree of the sample, if the estimator is k-means.
    _alternatives: list[Alternative]
    rolled_up_: pd.DataFrame | None = None

    @property
    def verdict_(self) -> str:
        """How stable the segments are, and whether they are natural groups.

        Returns
        -------
        str
            `stability_` and `natural_`, in plain words.
        """
        return verdict(self.stability_, self.natural_)

    @property
    def linkage_matrix_(self) -> Floats | None:
        """The tree whose top branches are the segments.

        Returns
        -------
        ndarray of shape (m - 1, 4) or None
            The linkage matrix of the m rows that were clustered, which exclude the outliers.
            Under "auto", it has at most `sample_size` of them. It is None under "kmeans", "dbscan"
            and "hdbscan".

        Examples
        --------
        >>> from fastclust import segment
        >>> segment({"marks": [10, 7, 28, 20, 35]}).linkage_matrix_.shape
        (4, 4)
        """
        if self.cut_ is None:
            return None
        return getattr(self._estimator, "linkage_matrix_", self._tree)

    def rename(self, names: Mapping[Any, str]) -> Segmentation:
        """Give segments names of your own, which the report shows and `save` keeps.

        Parameters
        ----------
        names : dict
            The new name for each segment to rename, by its number or its present name.

        Returns
        -------
        Segmentation
            This model, renamed.

        Examples
        --------
        >>> from fastclust import segment
        >>> segment({"marks": [10, 7, 28, 20, 35]}).rename({1: "Needs help"}).profile_.names
        ['high marks', 'Needs help']
        """
        if not isinstance(names, Mapping):
            raise TypeError(f"names must be a dict from segments to new names, not {names!r}")
        result = list(self.profile_.names)
        known = {name: i for i, name in enumerate(result)} | {str(i): i for i in range(len(result))}
        for segment, name in names.items():
            if str(segment) not in known:
                present = listed([f"{i} ({each})" for i, each in enumerate(self.profile_.names)])
                raise ValueError(f"there is no segment {segment!r} to rename, only {present}")
            if not isinstance(name, str) or not tidy(name):
                raise ValueError(f"the name of segment {segment!r} must be text, not {name!r}")
            result[known[str(segment)]] = tidy(name)
        if twice := first_repeated([name for name in result if name in map(tidy, names.values())]):
            raise ValueError(f"two segments cannot both be named {twice!r}")
        self.profile_ = replace(self.profile_, names=result)
        return self

    def predict(
        self, table: Any, *, decimal: str | None = None, as_of: Any = None, check: bool = True
    ) -> Indices:
        """Assign new rows to segments, after preparing them as the fitted rows were.

        A row joins the segment with the nearest centre or, under a linkage, the nearest clustered
        row. It warns of unseen categories, and of rows far outside the fitted data.

        Parameters
        ----------
        table : pandas, Polars or Arrow table, dict of columns, or array_like
            Columns are matched by name, in any order and case. Others are ignored.
        decimal : {".", ","}, optional
            The decimal mark in text. By default the cells must show which it is.
        as_of : date or str, optional
            The day from which the age of a date is counted. The default is the fitted one.
        check : bool
            Whether to refuse a column that is empty, on another scale or in another currency.

        Returns
        -------
        ndarray of shape (n,)
            Each row's segment, or -1 for noise, a row with no values and a row of totals. If the
            model was fitted with `by`, there is a label for each customer, in order of appearance.

        See Also
        --------
        assess : Also says which rows and columns are in doubt.

        Examples
        --------
        >>> from fastclust import segment
        >>> model = segment({"marks": [10, 7, 28, 20, 35]}, k=2, method="complete")
        >>> model.predict({"name": ["Fay", "Gus"], "Marks": [33, 9]})
        array([1, 0])
        """
        result = self.assess(table, decimal=decimal, as_of=as_of, check=check)
        if doubts := result._doubts():
            warnings.warn(f"{' '.join(doubts)} The assess method has the details.", stacklevel=2)
        return result.labels

    def assess(
        self, table: Any, *, decimal: str | None = None, as_of: Any = None, check: bool = True
    ) -> Prediction:
        """Assign new rows to segments as `predict` does, and compare them with the fitted rows.

        Parameters
        ----------
        table : pandas, Polars or Arrow table, dict of columns, or array_like
            Columns are matched by name, in any order and case. Others are ignored.
        decimal : {".", ","}, optional
            The decimal mark in text. By default the cells must show which it is.
        as_of : date or str, optional
            The day from which the age of a date is counted. The default is the fitted one.
        check : bool
            Whether to refuse a column that is empty, on another scale or in another currency.

        Returns
        -------
        Prediction
            The labels, the far rows, the filled and unseen cells, and the segments' shares.
        """
        new = self._reader.read(as_table(table).frame, decimal, as_of, self._baseline is not None)
        return self._assess(new, check)

    def _predict_block(self, rows: Array) -> Indices:
        """Label one block of a Dask array. It makes no checks, which would depend on the blocks."""
        if self._reader.rollup:
            raise ValueError("a model that was fitted with by needs the whole table, not blocks")
        new = self._reader.read(as_table(rows).frame, None, None, skips_footers=False)
        return self._assess(new, check=False).labels

    def _assess(self, new: NewRows, check: bool) -> Prediction:
        columns, known = self._reader.columns, new.rows.has_values()
        values = [each[known] for each in new.rows.values]
        far = self._far_cells(new, values, check)
        self._recipe.refuse_gaps(columns, values, new.rows.keys[known])
        labels = np.full(len(known), -1)
        if known.any():
            points = self._recipe.scaled(self._recipe.features(values))
            labels[known] = self._segments[self._estimator.predict(points)]

        def count(masks: Any) -> dict[str, int]:
            pairs = zip(columns, masks, strict=True)
            return {column.name: int(mask.sum()) for column, mask in pairs if mask.any()}

        fitted, dated = self.profile_.sizes, [column.kind == "date" for column in columns]
        sizes = np.bincount(labels[labels >= 0], minlength=len(fitted))
        return Prediction(
            labels,
            expanded(np.asarray(far.any(axis=0)), known, False),
            count(far),
            count(map(np.isnan, values)),
            new.unseen,
            count((each < 0) & is_date for each, is_date in zip(values, dated, strict=True)),
            new.rows.totals,
            self.profile_.names,
            sizes / max(sizes.sum(), 1),
            fitted / fitted.sum(),
            new.rows.rolled_up,
        )

    def _far_cells(self, new: NewRows, values: list[Floats], check: bool) -> Array:
        """Return a mask of the far values in each column, after any checks of whole columns."""
        far = np.zeros((len(values), len(values[0])), bool)
        if self._baseline is None:
            return far
        for source in self._reader.sources if check else ():
            check_unit(source, new.units.get(source.name, ""))
        for at, column in enumerate(self._reader.columns):
            if check:  # If no row has any value, the empty rows are the evidence.
                judged = values[at] if len(values[at]) else new.rows.values[at]
                self._baseline.check(at, column, judged, column.name in new.unseen)
            if column.kind in ("number", "code", "date"):
                bend = self._recipe.bends[self._recipe.owners == at][0]
                far[at] = self._baseline.far_cells(at, values[at], bend)
        return far

    def __repr__(self) -> str:
        rows, segments = len(self.labels_), len(self.profile_.sizes)
        return f"<Segmentation of {counted(rows, 'row')} into {counted(segments, 'segment')}>"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.steps_), "", self.verdict_, "", str(self.profile_)])

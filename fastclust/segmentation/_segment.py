"""The stages of `segment`, in order."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._utils.types import Array, Floats, Indices
from .._utils.validation import as_choice
from ._choosing.methods import Clustering, Plan, as_ks, cluster
from ._choosing.tree import height_for, tree_of_segments
from ._choosing.verdict import are_natural, has_structure
from ._describing.alternatives import alternative_of
from ._describing.profile import profile_of
from ._drift import Baseline
from ._encoding.recipe import LEAST_ROWS, SCALES, Encoding, learn_recipe
from ._model import Segmentation
from ._reading.input import InputTable, as_table
from ._reading.learning import ColumnOptions, Reading, learn_reading
from ._reading.reader import expanded
from ._steps import Step, counted, listed


def segment(
    table: Any,
    k: int | Iterable[int] | None = None,
    method: str = "auto",
    *,
    threshold: float | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] = (),
    describe: Iterable[str] = (),
    types: Mapping[str, str | Sequence[str]] | None = None,
    by: str | None = None,
    as_of: Any = None,
    missing: Iterable[str | float] = (),
    decimal: str | None = None,
    fill: str | float = "median",
    skew: bool | Iterable[str] | None = None,
    outliers: bool | None = None,
    scale: str = "zscore",
    max_k: int = 10,
    min_share: float = 0.02,
    min_samples: int | None = None,
    sample_size: int = 10_000,
    random_state: int = 0,
) -> Segmentation:
    """Prepare a raw table, cluster its rows, and describe the segments.

    Each thing that is done is listed in the result's `steps_`, with the option that overrides it.

    Parameters
    ----------
    table : pandas, Polars or Arrow table, dict of columns, or array_like of shape (n, d)
        The rows to segment, which are never changed. Numbers may be text, such as "$1,250.50".
    k : int or range, optional
        The number of segments, or the numbers to choose from, such as ``range(4, 8)``.
    method : "auto", a method of `linkage`, "divisive", "kmeans", "dbscan" or "hdbscan"
        How to cluster the prepared rows. "auto" is k-means with a k that survives resampling, and
        a tree whose top branches are the segments. With `threshold`, it is Ward's linkage.
    threshold : float, optional
        Instead of `k`: the height at which to cut the tree, or DBSCAN's `eps`.
    columns : list of str, optional
        The columns to use. The default is all but identifiers, free text, earlier labels, and
        columns that are constant or mostly empty.
    exclude : list of str
        Columns to leave out.
    describe : list of str
        Columns, such as churn or revenue, to profile but not to cluster on.
    types : dict, optional
        What some columns hold, in place of a guess: "number", "category", "flag", "ordered", a
        list of answers from the lowest, "date", "dmy" or "mdy" for a date that starts with the day
        or the month, or "identifier".
    by : str, optional
        The column that identifies the customer in a table of transactions. The rows are rolled up
        to each customer's recency, frequency and totals.
    as_of : date or str, optional
        The day from which the age of a date is counted. The default is each column's latest.
    missing : list of str or float
        Cells that stand for a missing value, beyond the usual ones such as "N/A".
    decimal : {".", ","}, optional
        The decimal mark in text. By default the cells must show which it is.
    fill : {"median", "mean", "refuse"} or float
        What replaces a missing number.
    skew : bool or list of str, optional
        Whether to put heavily skewed columns on a logarithmic scale, or which columns.
    outliers : bool, optional
        Whether to label the rows that `find_outliers` marks only after clustering the rest.
    scale : {"zscore", "robust", "rows", "none"}
        `standardize` the columns, `normalize` the rows, or neither. `skew` and `outliers` are on
        by default under the first two, and off under the last two.
    max_k : int
        The largest k that is tried.
    min_share : float
        The smallest fraction of the rows that counts as a segment when k is chosen. If `outliers`
        is on, the rows of a smaller group become outliers. HDBSCAN makes no smaller segment.
    min_samples : int, optional
        The number of rows over which DBSCAN and HDBSCAN measure density. The default is twice the
        number of columns.
    sample_size : int
        The most rows on which silhouettes are taken, and in the tree of "auto".
    random_state : int
        The seed for k-means and for the samples.

    Returns
    -------
    Segmentation
        The labels, the profile and the steps, with a `predict` method for new rows.

    See Also
    --------
    choose_k : Scores each number of clusters, on data that is already prepared.
    save : Writes the result to a file.
    fastclust.segmentation.report : Describes the result in a page of HTML.

    Examples
    --------
    >>> model = segment({"name": list("ABCDE"), "marks": [10, 7, 28, 20, 35]})
    >>> model.labels_, model.profile_.names
    (array([1, 1, 0, 0, 0]), ['high marks', 'low marks'])
    >>> print(model.steps_[0])
    [columns] Set aside name: text.
    """
    method = "ward" if method == "auto" and threshold is not None else method
    plan = Plan(
        method, as_ks(k), threshold, max_k, min_share, min_samples, sample_size, random_state
    )
    by_column = as_choice(scale, "scale", SCALES) in ("zscore", "robust")
    skew = by_column if skew is None else skew
    outliers = by_column if outliers is None else outliers
    source = as_table(table)
    _require_rows(len(source.frame))

    options = ColumnOptions(
        columns, exclude, describe, types, by, as_of, missing, decimal, outliers
    )
    reading = learn_reading(source, options)
    used = reading.rows.has_values()
    _require_rows(int(used.sum()))
    reading.steps.extend(_empty_rows(source, reading, used))
    values = [_within(each, used) for each in reading.rows.values]
    encoding = learn_recipe(
        reading.reader.as_weighted(values),
        values,
        reading.rows.keys[used],
        fill=fill,
        skew=skew,
        scale=scale,
        outliers=outliers,
    )
    drops_small = outliers and plan.chooses_k and k is None
    clustering, far, trial = cluster(plan, encoding.points, encoding.outliers, drops_small)
    return _model(plan, reading, used, values, encoding._replace(outliers=far), clustering, trial)


def _model(
    plan: Plan,
    reading: Reading,
    used: Array,
    values: list[Floats],
    encoding: Encoding,
    clustering: Clustering,
    trial: Indices,
) -> Segmentation:
    """Label, judge and describe the `used` rows. `trial` has the positions of a sample of them."""
    recipe, points, far = encoding.recipe, encoding.points, encoding.outliers
    estimator, choice, cut = clustering.estimator, clustering.choice, clustering.cut
    clusters = expanded(estimator.labels_.astype(np.intp), ~far, -1)
    clusters[far] = estimator.predict(points[far])
    segments = _by_size(clusters, len(getattr(estimator, "cluster_centers_", ())))
    labels, seed = segments[clusters], int(plan.random_state)
    count, columns = int(labels.max()) + 1, reading.reader.columns

    jaccard = np.full(count, np.nan)
    if stability := plan.stability(estimator, points[trial], labels[trial]):
        jaccard[stability.clusters] = stability.jaccard
    structure = (
        has_structure([each[trial] for each in values], recipe, count, seed) if count > 1 else None
    )

    clustered = list(zip(columns, values, strict=True))
    described = [(column, _within(each, used)) for column, each in reading.described]
    profile = profile_of(clustered, described, labels, far, jaccard, trial)
    tried = [(column, each[trial]) for column, each in clustered]
    alternatives = [
        alternative_of(tried, other, labels[trial], count)
        for k, other in (choice.labels.items() if choice else ())
        if abs(k - count) == 1
    ]

    steps = reading.steps + encoding.steps + clustering.steps
    if small := int((profile.shares < plan.min_share).sum()):
        text = f"{counted(small, 'segment')} came out under {100 * plan.min_share:g}% of the rows."
        steps.append(Step("min_share", text))
    bulk, tree = np.flatnonzero(~far), None
    drawn = np.sort(np.random.default_rng(seed).permutation(bulk)[: int(plan.sample_size)])
    if plan.method == "auto":
        tree = tree_of_segments(points[drawn], labels[drawn])
        cut = height_for(tree, len(np.unique(labels[drawn])))
        if len(drawn) < len(bulk):
            steps.append(Step("sample_size", f"Built the tree on a sample of {len(drawn):,} rows."))
    return Segmentation(
        labels_=expanded(labels, used, -1),
        outliers_=expanded(far, used, False),
        profile_=replace(profile, unassigned=profile.unassigned + int((~used).sum())),
        steps_=steps,
        choice_=choice and replace(choice, labels={}, has_structure=structure),
        cut_=cut,
        stability_=stability.score if stability else None,
        natural_=are_natural(structure, choice, count, len(trial)),
        left_out_=reading.left_out,
        _reader=reading.reader,
        _baseline=Baseline.of(values),
        _recipe=recipe,
        _estimator=estimator,
        _segments=segments,
        _sample=points[drawn],
        _sample_labels=labels[drawn],
        _tree=tree,
        _alternatives=alternatives,
        rolled_up_=reading.rows.rolled_up,
    )


def _require_rows(count: int) -> None:
    if count < LEAST_ROWS:
        raise ValueError(f"the table has {counted(count, 'row')} of data, and needs {LEAST_ROWS}")


def _within(values: Floats, used: Array) -> Floats:
    return values if used.all() else values[used]


def _empty_rows(source: InputTable, reading: Reading, used: Array) -> list[Step]:
    """Report the rows without values. A row of totals has its own step."""
    rows = [at for at in np.flatnonzero(~used).tolist() if at != reading.rows.totals]
    if not rows:
        return []
    numbers = listed(list(source.row_numbers()[rows]))
    return [Step("columns", f"Gave -1 to each row with no value in those columns: {numbers}.")]


def _by_size(clusters: Indices, centres: int) -> Indices:
    """Number the clusters from the largest; of equal sizes, the one with the earlier row is first.

    The result ends with an extra -1, so that indexing it with the noise label gives -1.
    """
    found, firsts, sizes = np.unique(clusters[clusters >= 0], return_index=True, return_counts=True)
    segments = np.full(max(found[-1] + 1, centres) + 1, -1)  # A centre may have no rows.
    segments[found[np.lexsort((firsts, -sizes))]] = np.arange(len(found))
    return segments

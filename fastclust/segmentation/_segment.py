"""The stages of `segment`, in order."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._utils.types import Array, Floats, Indices
from .._utils.validation import as_choice
from ._columns import as_list, choose_columns
from ._input import as_table
from ._methods import Clustering, Plan
from ._model import Segmentation, has_numbers
from ._profile import profile_of
from ._recipe import LEAST_ROWS, SCALES, learn_recipe
from ._steps import Step, counted, listed

if TYPE_CHECKING:
    import pandas as pd

MOST_DRAWN = 10_000  # More points than this would only overlap in the report's scatter plot.
MOST_ROUNDS = (
    5  # Reclustering is capped, as k-means and DIANA can make new tiny clusters each time.
)
TOTAL_ROUNDING = (
    1e-4  # A total may differ from its sum by this fraction, because cells are rounded.
)


def segment(
    table: Any,
    k: int | None = None,
    method: str = "ward",
    *,
    threshold: float | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] = (),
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
    k : int, optional
        The number of segments. By default `choose_k` picks it.
    method : a method of `linkage`, "divisive", "kmeans", "dbscan" or "hdbscan"
        How to cluster the prepared rows. The default is Ward's linkage.
    threshold : float, optional
        Instead of `k`: the height at which to cut the tree, or DBSCAN's `eps`.
    columns : list of str, optional
        The columns to use. The default is all but identifiers, a saved index, text and constants.
    exclude : list of str
        Columns to leave out.
    missing : list of str or float
        Cells that stand for a missing value, beyond the usual ones such as "N/A".
    decimal : {".", ","}, optional
        The decimal mark in text. By default the cells must show which it is.
    fill : {"median", "mean", "refuse"} or float
        What replaces a missing value.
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
        The most rows on which silhouettes are taken, since their time is quadratic.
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
    plan = Plan(method, k, threshold, max_k, min_share, min_samples, sample_size, random_state)
    by_column = as_choice(scale, "scale", SCALES) in ("zscore", "robust")
    skew = by_column if skew is None else skew
    outliers = by_column if outliers is None else outliers
    source, words = as_table(table), as_list(missing)
    frame = source.frame
    _require_rows(len(frame))

    chosen, decimal, steps = choose_columns(source, columns, exclude, decimal, words)
    names, numbers = list(chosen), np.column_stack(list(chosen.values()))
    used, row_steps = _choose_rows(numbers, source.row_numbers(), outliers)
    numbers, rows = numbers[used], frame.index[used]
    _require_rows(len(numbers))
    recipe, far, recipe_steps = learn_recipe(
        numbers, names, rows, fill=fill, skew=skew, scale=scale, outliers=outliers
    )
    points = recipe.points(numbers, rows)

    clustering = plan.run(points[~far])
    if outliers and plan.chooses_k:
        clustering, far = _without_splinters(plan, clustering, points, far)
    estimator, method_steps, choice, cut = clustering
    clusters = _spread(estimator.labels_.astype(np.intp), ~far, -1)
    clusters[far] = estimator.predict(points[far])
    segments = _by_size(clusters, len(getattr(estimator, "cluster_centers_", ())))
    labels = segments[clusters]

    profile = profile_of(names, numbers, points, labels, far, int((~used).sum()))
    steps += row_steps + recipe_steps + method_steps
    if small := int((profile.shares < min_share).sum()):
        text = f"{counted(small, 'segment')} came out under {100 * min_share:g}% of the rows."
        steps.append(Step("min_share", text))
    drawn = np.random.default_rng(int(random_state)).permutation(np.flatnonzero(~far))[:MOST_DRAWN]
    return Segmentation(
        _spread(labels, used, -1),
        _spread(far, used, False),
        profile,
        steps,
        choice,
        cut,
        _missing=words,
        _decimal=decimal,
        _recipe=recipe,
        _estimator=estimator,
        _segments=segments,
        _sample=points[drawn],
        _sample_labels=labels[drawn],
    )


def _require_rows(count: int) -> None:
    if count < LEAST_ROWS:
        raise ValueError(f"the table has {counted(count, 'row')} of data, and needs {LEAST_ROWS}")


def _choose_rows(numbers: Floats, rows: pd.Index[Any], outliers: bool) -> tuple[Array, list[Step]]:
    """Return a mask of the rows to segment. The steps call the others by their `rows` number."""
    used, steps = has_numbers(numbers), []
    if not used.all():
        text = f"Gave -1 to each row with no number in those columns: {listed(list(rows[~used]))}."
        steps.append(Step("columns", text))
    if outliers and _ends_in_totals(numbers[used]):
        last = np.flatnonzero(used)[-1]
        used[last] = False
        steps.append(Step("outliers", f"Gave -1 to row {rows[last]}, the total of those above."))
    return used, steps


def _ends_in_totals(numbers: Floats) -> bool:
    """Return whether most values in the last row are the sums of those above them."""
    if len(numbers) <= 2 * LEAST_ROWS:  # So few rows may add up by chance.
        return False
    sums, last = np.nansum(numbers[:-1], axis=0), numbers[-1]
    agree = (np.abs(last - sums) < TOTAL_ROUNDING * np.abs(sums))[~np.isnan(last)]
    return bool(agree.mean() > 0.5)


def _without_splinters(
    plan: Plan, first: Clustering, points: Floats, far: Array
) -> tuple[Clustering, Array]:
    """Mark the clusters under `min_share` as outliers, and cluster the other rows again.

    Taking whole clusters away changes no merge among the others, so a linkage needs one round.
    """
    last, marked = first, far.copy()
    least = plan.min_share * len(first.estimator.labels_)  # `choose_k` uses the same limit.
    for _ in range(MOST_ROUNDS):
        labels = last.estimator.labels_
        small = np.bincount(labels) < least
        if not small.any() or (~small[labels]).sum() < LEAST_ROWS:
            break
        marked[~marked] = small[labels]
        kept = int((~small).sum())
        last = replace(plan, k=kept if kept > 1 else None).run(points[~marked])
    if last is first:
        return first, far
    text = (
        f"Then took {counted(int((marked & ~far).sum()), 'row')} for outliers, from groups under "
        f"{100 * plan.min_share:g}% of the rows, which leaves "
        f"{counted(int(last.estimator.labels_.max()) + 1, 'segment')}."
    )
    return last._replace(steps=[*first.steps, Step("min_share", text)], choice=first.choice), marked


def _by_size(clusters: Indices, centres: int) -> Indices:
    """Number the clusters from the largest; of equal sizes, the one with the earlier row is first.

    The result ends with an extra -1, so that indexing it with the noise label gives -1.
    """
    found, firsts, sizes = np.unique(clusters[clusters >= 0], return_index=True, return_counts=True)
    segments = np.full(max(found[-1] + 1, centres) + 1, -1)  # A centre may have no rows.
    segments[found[np.lexsort((firsts, -sizes))]] = np.arange(len(found))
    return segments


def _spread(values: Array, places: Array, otherwise: int) -> Array:
    """Put `values` where the mask `places` is true, and `otherwise` everywhere else."""
    result = np.full(len(places), otherwise, values.dtype)
    result[places] = values
    return result

"""Choosing the number of clusters."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ._core.clusters.clusters import METHODS
from ._utils.bit_table import unpacked
from ._utils.float_range import unshifted
from ._utils.gapped_table import is_complete
from ._utils.knee import knee
from ._utils.mixed_table import MixedTable
from ._utils.table import Table
from ._utils.types import Array, Floats, Metric
from ._utils.validation import as_choice, as_count, as_generator, as_options, as_real
from .distance._empty_rows import allowing_empty_rows
from .distance._matrices import Arithmetic
from .distance._sources import from_data, read_data
from .hierarchy import cut_tree
from .hierarchy._linkage import tree_of
from .kmeans import KMeans
from .kmedoids import labels_for_each
from .metrics._labels import Labelling, as_labelling
from .metrics._scatter import scatter_of
from .metrics._silhouette import silhouettes
from .validity._structure import find_structure, untested

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["KChoice", "choose_k"]

COLUMNS = np.dtype(
    [
        ("k", np.int64),
        ("inertia", np.float64),
        ("silhouette", np.float64),
        ("calinski_harabasz", np.float64),
        ("davies_bouldin", np.float64),
        ("smallest", np.int64),
        ("eligible", np.bool_),
    ]
)
WEAK = 0.25  # Kaufman and Rousseeuw read a lower silhouette as "no substantial structure".


@dataclass(frozen=True)
class KChoice:
    """The result of `choose_k`. Print it for the table and the recommendation.

    Attributes
    ----------
    table : structured ndarray
        A row for each k: ``k``, ``inertia``, ``silhouette``, ``calinski_harabasz``,
        ``davies_bouldin``, the size of the ``smallest`` cluster, and whether k is ``eligible``.
        ``pandas.DataFrame(table)`` takes it as it is.
    elbow, silhouette, calinski_harabasz : int or None
        The pick of each method, among all k. Rows with gaps or of mixed types have no centres, so
        only the silhouette has a pick, and the other scores are NaN.
    best_k : int or None
        The eligible k with the highest silhouette; None if no k is eligible.
    reason : str
        The recommendation, in words.
    labels : dict
        The labels for each k.
    linkage_matrix : ndarray or None
        The tree that was cut, unless the method was k-means or k-medoids.
    has_structure : bool or None
        Whether the data cluster clearly better than structureless data of the same shape. If not,
        `best_k` is only a convenient division. It is None if no such data can be drawn, and
        `reason` then says why.

    See Also
    --------
    choose_k : Returns a choice.
    fastclust.plot.elbow, fastclust.plot.scores : Draw its table.

    Examples
    --------
    >>> choice = choose_k([[0], [1], [10], [11], [20], [21]], [2, 3], "ward")
    >>> choice.labels[choice.best_k]
    array([0, 0, 1, 1, 2, 2])
    """

    table: Array
    elbow: int | None
    silhouette: int
    calinski_harabasz: int | None
    best_k: int | None
    reason: str
    labels: dict[int, Array] = field(repr=False)
    linkage_matrix: Floats | None = field(repr=False)
    has_structure: bool | None = None

    def __str__(self) -> str:
        lines = ["  k      inertia  silhouette  Calinski-Harabasz  Davies-Bouldin  smallest"]
        for k, inertia, silhouette, ratio, overlap, smallest, _ in self.table.tolist():
            lines.append(
                f"{k:3}{inertia:13.6g}{silhouette:12.3f}{ratio:19.6g}{overlap:16.3f}{smallest:10,}"
            )
        picks = f"silhouette: {self.silhouette}, Calinski-Harabasz: {self.calinski_harabasz}"
        lines += [] if self.elbow is None else [f"Elbow: {self.elbow}, {picks}."]
        return "\n".join([*lines, self.reason])


def choose_k(
    X: ArrayLike,
    ks: Iterable[int] = range(2, 11),
    method: str = "kmeans",
    *,
    metric: Metric = "euclidean",
    metric_params: dict[str, Any] | None = None,
    min_share: float = 0.01,
    sample_size: int | None = None,
    random_state: Any = 0,
) -> KChoice:
    """Cluster for each k, score the results, and recommend one.

    A linkage builds one tree and cuts it for each k. One pass over the distances gives all the
    silhouettes. Scores reward setting outliers apart, so a k is eligible only if it has at least
    two substantial clusters, and more of them than every smaller k that was tried.

    Some k scores highest even in noise, so a sample of the rows is also compared with
    structureless reference data. That test uses k-means, whatever the `method`.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations, one in each row.
    ks : iterable of int
        The numbers of clusters to try, each from 2 to n - 1.
    method : str
        "kmeans", "kmedoids" or a method of `linkage`.
    metric : str or callable
        For k-medoids, a linkage and the silhouette. Inertia and the other scores are Euclidean.
    metric_params : dict, optional
        The options of the metric.
    min_share : float
        A substantial cluster has at least this share of the rows, and at least two.
    sample_size : int, optional
        Take the silhouettes within a random sample of rows, since their time is quadratic.
    random_state : int, RandomState, Generator or None
        For k-means, k-medoids, the samples and the reference data.

    Returns
    -------
    KChoice
        The scores and labels for each k, the recommended `best_k`, and `has_structure`.

    See Also
    --------
    stability : Measures how well the chosen clusters survive resampling.
    suggest_cut : Chooses from the heights of a tree alone.
    fastclust.plot.elbow, fastclust.plot.scores : Draw the result.

    Examples
    --------
    >>> X = [[0], [1], [2], [10], [11], [12], [20], [21], [22]]
    >>> choice = choose_k(X, range(2, 6), "ward")
    >>> choice.best_k, choice.table["smallest"].tolist()
    (3, [3, 3, 1, 1])
    """
    data = Table.of(read_data(X, None if callable(metric) else metric, "X"), "X").checked()
    data = allowing_empty_rows(data, metric)
    options = as_options(metric_params, "metric_params")
    choice = score_each_k(data, ks, method, metric, options, min_share, sample_size, random_state)
    if options.keys() - {"p"}:
        structure = untested("it would ignore the weights in metric_params")
    else:
        structure = find_structure(data, metric, choice.best_k, random_state)
    reason = f"{choice.reason} {structure.reason}"
    return replace(choice, reason=reason, has_structure=structure.found)


def score_each_k(
    data: Table,
    ks: Iterable[int],
    method: str,
    metric: Metric,
    options: dict[str, Any],
    min_share: float,
    sample_size: int | None,
    random_state: Any,
) -> KChoice:
    """Do the work of `choose_k` on checked rows, but make no test against structureless data."""
    points = _as_points(data)
    counts = sorted({as_count(k, "each of ks", least=2) for k in ks})
    if not counts or counts[-1] >= len(data):
        raise ValueError(f"ks must hold numbers from 2 to n - 1 = {len(data) - 1}, not {counts}")
    least = max(as_real(min_share, "min_share") * len(data), 2)
    if metric == "precomputed":
        raise ValueError("choose_k needs observations, since inertia is about centres")
    if as_choice(method, "method", ["kmeans", "kmedoids", *METHODS]) == "kmeans":
        if points is None:
            raise ValueError(
                "k-means needs numbers without gaps; use method='kmedoids' or method='average'"
            )
        tree = None
        labels = [KMeans(k, random_state=random_state).fit_predict(points.values) for k in counts]
    elif method == "kmedoids":
        tree, labels = None, [*labels_for_each(data, counts, metric, options, random_state)]
    else:
        tree = tree_of(data, method, metric, options=options)
        labels = list(cut_tree(tree, counts).T)
    labellings = [as_labelling(some, len(data)) for some in labels]
    if len(labellings[0].sizes) < 2:
        raise ValueError("all the rows of X are the same, so there is nothing to cluster")

    table = np.zeros(len(counts), COLUMNS)
    table["k"] = counts
    table["silhouette"] = mean_silhouettes(
        data, labellings, metric, options, sample_size, random_state
    )
    most = 1
    for row, labelling in zip(table, labellings, strict=True):
        row["smallest"] = labelling.sizes.min()
        substantial = np.count_nonzero(labelling.sizes >= least)
        row["eligible"], most = substantial > most, max(most, int(substantial))
    elbow, ratio = score_centres(table, points, labellings)
    best_k, reason = _verdict(table, labellings, least)
    if sample_size is not None and sample_size < len(data):
        reason += f" Silhouettes are from a sample of {sample_size:,} rows."
    return KChoice(
        table,
        elbow,
        counts[table["silhouette"].argmax()],
        ratio,
        best_k,
        reason,
        dict(zip(counts, labels, strict=True)),
        tree,
    )


def _as_points(data: Table) -> Table | None:
    """The rows as floats, or None if gaps or mixed types leave their means undefined."""
    if isinstance(data, MixedTable) or not is_complete(data):
        return None
    return unpacked(data).as_floats_or_bytes()


def score_centres(
    table: Array, points: Table | None, labellings: list[Labelling]
) -> tuple[int | None, int | None]:
    """Fill in the scores that need centres. Returns the elbow, and Calinski-Harabasz's pick."""
    if points is None:
        table["inertia"] = table["calinski_harabasz"] = table["davies_bouldin"] = np.nan
        return None, None
    for row, labelling in zip(table, labellings, strict=True):
        scatter = scatter_of(points, labelling)
        row["inertia"] = unshifted(scatter.squares.sum(), -2 * scatter.shift)
        row["calinski_harabasz"] = scatter.calinski_harabasz()
        row["davies_bouldin"] = scatter.davies_bouldin()
    # The curve starts at k = 1, whose inertia is the total sum of squares.
    total = row["inertia"] + unshifted(scatter.between(), -2 * scatter.shift)
    counts = table["k"].tolist()
    bend = knee(np.array([1, *counts]), np.array([total, *table["inertia"]]))
    return counts[max(bend - 1, 0)], counts[table["calinski_harabasz"].argmax()]


def mean_silhouettes(
    rows: Table,
    labellings: list[Labelling],
    metric: Metric,
    options: dict[str, Any],
    size: int | None,
    random_state: Any,
) -> list[float]:
    if size is not None and as_count(size, "sample_size", least=2) < len(rows):
        sample = np.sort(as_generator(random_state).choice(len(rows), int(size), replace=False))
        labellings = [as_labelling(each.codes, len(rows), sample) for each in labellings]
        rows = rows.take_rows(sample)
    divided = [each for each in labellings if len(each.sizes) > 1]  # A sample can miss clusters.
    source = from_data(rows, metric, options, Arithmetic.DIFFERENCES).source
    widths = iter(silhouettes(source, divided) if divided else [])
    return [float(next(widths).mean()) if len(each.sizes) > 1 else 0.0 for each in labellings]


def _verdict(table: Array, labellings: list[Labelling], least: float) -> tuple[int | None, str]:
    top = int(table["silhouette"].argmax())
    sizes = " / ".join(f"{size:,}" for size in sorted(labellings[top].sizes, reverse=True))
    peeling = (
        f"k = {table['k'][top]} scores highest ({table['silhouette'][top]:.2f}), but it only peels "
        f"off outliers, in clusters of under {np.ceil(least):,.0f} rows: its sizes are {sizes}."
    )
    if not table["eligible"].any():
        advice = "Set outliers aside with find_outliers, or try another method."
        return None, f"No k is recommended. {peeling} {advice}"
    best = int(np.where(table["eligible"], table["silhouette"], -np.inf).argmax())
    k, silhouette = int(table["k"][best]), table["silhouette"][best]
    reason = f"k = {k} has the highest silhouette ({silhouette:.2f})"
    reason += "." if best == top else f" among real splits. {peeling}"
    return k, reason + (" That is weak: the clusters overlap." if silhouette < WEAK else "")

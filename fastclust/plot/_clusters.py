"""Pictures of labelled rows."""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from .._drawing.canvas import axes_to_draw_on, colours_of, literal
from .._utils.principal import principal_components
from .._utils.table import Table, in_safe_range, stacked
from .._utils.types import Floats, Indices, Metric
from .._utils.validation import as_real
from ..metrics import silhouette_samples
from ..metrics._labels import Labelling, as_labelling

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

MAX_LEGEND_ENTRIES = 60  # A longer legend would take more room than the points.
MAX_STEPS = 500  # More steps in the outline of one cluster's silhouettes would not be visible.
MAX_VECTOR_POINTS = 5000  # More points than this are saved as an image, even in a vector format.
CLUSTER_GAP = 0.1  # The gap between two clusters' silhouettes, as a share of the mean cluster size.
LABEL_SPACING = 1.3  # Clusters' names are this many times smaller than the mean room for one.
LEGEND_BAND = 28  # The silhouettes leave this many points free above them, for the legend.
SMALLEST_MARKER, LARGEST_MARKER = 1, 6  # In points: about a pixel, and matplotlib's default.
MARKER_SCALE = 150  # Markers of this size over the root of their number cover a constant area.
EDGE_WIDTH = 0.7  # In points, for markers that have an outline or consist of strokes.
MARKERS = "os^Dv<>PX"
PLAIN_CLUSTERS = 10  # More clusters than this need shapes as well as colours to tell them apart.
# One line of markers for each cluster is quick to draw, but its properties have other names.
SCATTER_NAMES = {"edgecolors": "mec", "edgecolor": "mec", "linewidths": "mew", "linewidth": "mew"}


def legend_names(labelling: Labelling) -> list[str]:
    return ["noise" if value == -1 else literal(value) for value in labelling.values.tolist()]


def _slots(sizes: Indices, least_share: float) -> Floats:
    """The room for each cluster: its size and a gap, or if possible `least_share` of the total."""
    slots: Floats = np.add(sizes, CLUSTER_GAP * sizes.mean())
    # If the j smallest clusters get the least share, the others must fit in the rest. Each j gives
    # a lower bound on the total room, and the greatest of those bounds is the total.
    others, rest = np.sort(slots)[::-1].cumsum()[::-1], 1 - least_share * np.arange(len(slots))
    return slots.clip(least_share * (others / rest).max()) if rest[-1] > least_share else slots


def silhouette(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    metric: Metric = "euclidean",
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Draw the sorted silhouettes of each cluster, and a line at their overall mean.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations, or their distances if `metric` is "precomputed".
    labels : array_like of shape (n,)
        The cluster of each row.
    metric : str or callable
        Any metric of `fastclust.pdist`, or "precomputed".
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is pyplot's current axes.
    **options
        Passed to `fastclust.silhouette_samples`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    See Also
    --------
    fastclust.silhouette_samples : The values that are drawn.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> ax = silhouette(X, list("aaabbb"), ax=Figure().subplots())
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['a', 'b']
    """
    widths = silhouette_samples(X, labels, metric=metric, **options)
    rows = np.flatnonzero(~np.isnan(widths))
    labelling, widths = as_labelling(labels, len(widths), rows), widths[rows]
    ax = axes_to_draw_on(ax)
    from .._drawing.margins import keep_labels_in_figure
    from .._drawing.ticks import LINE_HEIGHT, font_to_fit, label_items, length_in_points

    sizes, height = labelling.sizes, length_in_points(ax.yaxis)
    drawn = max(1 - LEGEND_BAND / height, 1 / 2)  # The bars' share of the axes.
    font = font_to_fit(drawn * height / len(sizes) / LABEL_SPACING)
    slots = _slots(sizes, LINE_HEIGHT * font / (drawn * height))
    tops = slots.cumsum() - (slots + sizes) / 2
    by_cluster = np.split(widths[np.lexsort((-widths, labelling.codes))], np.cumsum(sizes)[:-1])
    for top, values, shade in zip(tops, by_cluster, colours_of(labelling.values), strict=True):
        steps = np.linspace(0, len(values), min(len(values), MAX_STEPS) + 1).astype(int)
        outline = values[steps.clip(max=len(values) - 1)]
        ax.fill_betweenx(top + steps, outline, step="post", color=shade, linewidth=0)
    bottom, mean = slots.sum(), widths.mean()
    ax.axvline(mean, 0, drawn, color="k", linestyle="--", linewidth=1, label=f"mean = {mean:.3f}")
    ax.set(xlabel="silhouette", ylabel="cluster", ylim=(bottom, bottom - bottom / drawn))
    ax.tick_params("y", labelsize=font)
    label_items(ax.yaxis, tops + sizes / 2, list(labelling.values))
    ax.legend(loc="upper right", frameon=False, borderpad=0)
    keep_labels_in_figure(ax)
    return ax


def scatter(X: ArrayLike, labels: ArrayLike, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw the rows in the colours of their clusters, with noise, labelled -1, in grey.

    With more than two columns, the axes are the first two principal components. A single column
    is drawn against the clusters. No two clusters have the same colour, and beyond ten they differ
    in shape too. Up to 60 are named in a legend beside the axes.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations.
    labels : array_like of shape (n,)
        The cluster of each row.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is pyplot's current axes.
    **style
        Passed to matplotlib's ``plot`` for each cluster, such as `alpha`, `marker`, `markersize`
        or `rasterized`. The names `s`, `edgecolors` and `linewidths` of its ``scatter`` work too.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    See Also
    --------
    silhouette : Show how well each row fits its cluster.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = scatter([[0, 0], [1, 0], [9, 9]], [0, 0, -1], ax=Figure().subplots())
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['noise', '0']
    """
    table = Table.of(X, "X").checked()
    points, labelling = table.values, as_labelling(labels, len(table))
    ax = axes_to_draw_on(ax)
    from .._drawing.margins import keep_labels_in_figure, legend_beside
    from .._drawing.ticks import label_items

    columns, count = table.columns or range(2), len(labelling.sizes)
    names = [literal(name if isinstance(name, str) else f"column {name}") for name in columns]
    if points.shape[1] == 1:
        points, names = np.column_stack([points, labelling.codes]), [names[0], "cluster"]
    elif points.shape[1] > 2:
        points, names = _principal_components(stacked(in_safe_range([table])[0]))
    style = _marker_style(len(points), style)
    members = np.split(np.argsort(labelling.codes, kind="stable"), np.cumsum(labelling.sizes))
    markers = itertools.cycle(
        MARKERS if count - labelling.is_noise().sum() > PLAIN_CLUSTERS else "o"
    )
    lines = [
        ax.plot(*points[rows].T, **{"color": shade, "marker": marker, **style})[0]
        for rows, shade, marker in zip(members, colours_of(labelling.values), markers, strict=False)
    ]
    ax.set(xlabel=names[0], ylabel=names[1])
    if table.width == 1:
        label_items(ax.yaxis, np.arange(count), list(labelling.values))
        keep_labels_in_figure(ax)
    elif 0 < count <= MAX_LEGEND_ENTRIES:
        legend_beside(ax, lines, legend_names(labelling))
    return ax


def _marker_style(count: int, given: dict[str, Any]) -> dict[str, Any]:
    """The user's style as the properties of a line, over the defaults for `count` rows."""
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.lines import Line2D
    from matplotlib.markers import MarkerStyle

    style = normalize_kwargs({SCATTER_NAMES.get(k, k): v for k, v in given.items()}, Line2D)
    size = float(np.clip(MARKER_SCALE / np.sqrt(count + 1), SMALLEST_MARKER, LARGEST_MARKER))
    is_stroked = "markeredgecolor" in style or not MarkerStyle(style.get("marker", "o")).is_filled()
    defaults = {
        "linestyle": "",
        "markersize": math.sqrt(as_real(style.pop("s", size**2), "s")),
        "markeredgewidth": EDGE_WIDTH if is_stroked else 0,
        "rasterized": count > MAX_VECTOR_POINTS,
    }
    return defaults | style


def _principal_components(points: Floats) -> tuple[Floats, list[str]]:
    """The rows' first two principal components, and an axis title for each."""
    centred = points - points.sum(axis=0) / max(len(points), 1)
    components = principal_components(centred, 2) if len(points) > 1 else centred[:, :2]
    shares = np.square(components).sum(axis=0) / (np.vdot(centred, centred) or 1)
    return components, [f"principal component {i} ({x:.0%})" for i, x in enumerate(shares, 1)]

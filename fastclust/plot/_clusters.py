"""Pictures of labelled rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._drawing.canvas import axes_to_draw_on, colour, literal
from .._utils.table import Table, in_safe_range, stacked
from .._utils.types import Array, Floats, Metric
from ..metrics import silhouette_samples
from ..metrics._labels import Labelling, as_labelling

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

MAX_LEGEND_ENTRIES = 12  # A longer legend would cover the points.
MAX_STEPS = 500  # More steps in the outline of one cluster's silhouettes would not be visible.
MAX_VECTOR_POINTS = 5000  # More points than this are saved as an image, even in a vector format.
CLUSTER_GAP = 0.1  # The gap between two clusters' silhouettes, as a share of the mean cluster size.
SMALLEST_MARKER, LARGEST_MARKER = 1, 6  # In points: about a pixel, and matplotlib's default.
MARKER_SCALE = 150  # Markers of this size over the root of their number cover a constant area.


def _colours(labelling: Labelling) -> list[str]:
    """The colour of each cluster. An integer label has the same colour in every picture."""
    whole = labelling.values.dtype.kind in "iu"
    return list(map(colour, labelling.values.tolist() if whole else range(len(labelling.values))))


def _name_clusters(ax: Axes, places: Array, labelling: Labelling) -> None:
    from .._drawing.ticks import label_items

    label_items(ax.yaxis, places, list(labelling.values))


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
    sizes = labelling.sizes
    tops = np.cumsum(sizes) - sizes + np.arange(len(sizes)) * CLUSTER_GAP * len(rows) / len(sizes)
    by_cluster = np.split(widths[np.lexsort((-widths, labelling.codes))], np.cumsum(sizes)[:-1])
    for top, values, shade in zip(tops, by_cluster, _colours(labelling), strict=True):
        steps = np.linspace(0, len(values), min(len(values), MAX_STEPS) + 1).astype(int)
        outline = values[steps.clip(max=len(values) - 1)]
        ax.fill_betweenx(top + steps, outline, step="post", color=shade, linewidth=0)
    ax.axvline(widths.mean(), color="k", linestyle="--", label=f"mean = {widths.mean():.3f}")
    _name_clusters(ax, tops + sizes / 2, labelling)
    ax.set(xlabel="silhouette", ylabel="cluster", ylim=(tops[-1] + sizes[-1], 0))
    ax.legend(loc="lower right")
    return ax


def scatter(X: ArrayLike, labels: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw the rows in the colours of their clusters, with noise, labelled -1, in grey.

    With more than two columns, the axes are the first two principal components. A single column
    is drawn against the clusters.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations.
    labels : array_like of shape (n,)
        The cluster of each row.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is pyplot's current axes.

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
    from matplotlib.colors import to_rgba_array

    columns = table.columns or range(2)
    names = [literal(name if isinstance(name, str) else f"column {name}") for name in columns]
    if points.shape[1] == 1:
        points, names = np.column_stack([points, labelling.codes]), [names[0], "cluster"]
        _name_clusters(ax, np.arange(len(labelling.sizes)), labelling)
    elif points.shape[1] > 2:
        points, names = _principal_components(stacked(in_safe_range([table])[0]))
    size = float(np.clip(MARKER_SCALE / np.sqrt(len(points) + 1), SMALLEST_MARKER, LARGEST_MARKER))
    shades, named = np.array(_colours(labelling)), len(labelling.sizes) <= MAX_LEGEND_ENTRIES
    # One line of markers for each colour is far quicker to draw than a collection.
    layers = np.arange(len(shades))
    if not named:
        layers = np.unique(to_rgba_array(shades.tolist()), axis=0, return_inverse=True)[1].ravel()
        layers[shades == colour(-1)] = -1  # Noise is drawn first, under the clusters.
    handles = [
        ax.plot(
            *points[layers[labelling.codes] == layer].T,
            "o",
            color=shades[layers == layer][0],
            markersize=size,
            markeredgewidth=0,
            rasterized=len(points) > MAX_VECTOR_POINTS,
        )[0]
        for layer in np.unique(layers)
    ]
    if named:
        texts = ["noise" if value == -1 else literal(value) for value in labelling.values.tolist()]
        ax.legend(handles, texts, markerscale=LARGEST_MARKER / size, loc="upper right")
    ax.set(xlabel=names[0], ylabel=names[1])
    return ax


def _principal_components(points: Floats) -> tuple[Floats, list[str]]:
    """The rows' first two principal components, and an axis title for each."""
    centred = points - points.mean(axis=0)
    if 1 < len(centred) < centred.shape[1]:
        # Rotating a wide table into one column for each row keeps its covariance matrix small.
        centred = np.linalg.qr(centred.T)[1].T
    variances, directions = np.linalg.eigh(centred.T @ centred)
    shares = variances[:-3:-1] / (variances.sum() or 1)
    names = [f"principal component {i} ({share:.0%})" for i, share in enumerate(shares.clip(0), 1)]
    return centred @ directions[:, :-3:-1], names

"""Pictures of labelled rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._estimator import column_names
from .._labels import Labelling, as_labelling
from .._table import Table
from .._typing import Array, Floats, Metric
from ..metrics import silhouette_samples
from ._canvas import axes_to_draw_on, colour, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

MOST_NAMES = 12  # clusters that a legend or an axis can name legibly
MOST_STEPS = 500  # in the outline of one cluster's silhouettes
MOST_VECTORS = 5000  # more points than this are saved as an image, even in a vector format


def _colours(labelling: Labelling) -> list[str]:
    """Whole-number labels keep their own colours, so that pictures agree."""
    whole = labelling.values.dtype.kind in "iu"
    return list(map(colour, labelling.values.tolist() if whole else range(len(labelling.values))))


def _name_clusters(ax: Axes, places: Array, labelling: Labelling) -> None:
    named = slice(None, None, len(places) // (2 * MOST_NAMES + 1) + 1)
    ax.set_yticks(places[named], list(map(literal, labelling.values[named])))


def silhouette(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    metric: Metric = "euclidean",
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Draw each cluster's sorted `silhouette_samples`, given the `options`, and their mean."""
    widths = silhouette_samples(X, labels, metric=metric, **options)
    rows = np.flatnonzero(~np.isnan(widths))
    labelling, widths = as_labelling(labels, len(widths), rows), widths[rows]
    ax = axes_to_draw_on(ax)
    sizes = labelling.sizes
    tops = np.cumsum(sizes) - sizes + np.arange(len(sizes)) * 0.1 * len(rows) / len(sizes)
    by_cluster = np.split(widths[np.lexsort((-widths, labelling.codes))], np.cumsum(sizes)[:-1])
    for top, values, shade in zip(tops, by_cluster, _colours(labelling), strict=True):
        steps = np.linspace(0, len(values), min(len(values), MOST_STEPS) + 1).astype(int)
        outline = values[steps.clip(max=len(values) - 1)]
        ax.fill_betweenx(top + steps, outline, step="post", color=shade, linewidth=0)
    ax.axvline(widths.mean(), color="k", linestyle="--", label=f"mean = {widths.mean():.3f}")
    _name_clusters(ax, tops + sizes / 2, labelling)
    ax.set(xlabel="silhouette", ylabel="cluster", ylim=(tops[-1] + sizes[-1], 0))
    ax.legend(loc="lower right")
    return ax


def scatter(X: ArrayLike, labels: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw rows in the colours of their clusters, with noise, -1, in grey.

    Beyond two columns, the axes are the first two principal components. A single column is drawn
    against the clusters.
    """
    table = Table.of(X, "X")
    points, labelling = table.points, as_labelling(labels, len(table.points))
    ax = axes_to_draw_on(ax)
    from matplotlib.colors import to_rgba_array

    names = list(map(literal, column_names(X) or ["column 0", "column 1"]))
    if points.shape[1] == 1:
        points, names = np.column_stack([points, labelling.codes]), [names[0], "cluster"]
        _name_clusters(ax, np.arange(len(labelling.sizes)), labelling)
    elif points.shape[1] > 2:
        points, names = _principal_components(table.in_safe_range()[0].points)
    size = float(np.clip(150 / np.sqrt(len(points) + 1), 1, 6))
    shades, named = np.array(_colours(labelling)), len(labelling.sizes) <= MOST_NAMES
    # One line of markers for each colour is far quicker to draw than a collection.
    layers = np.arange(len(shades))
    if not named:
        layers = np.unique(to_rgba_array(shades.tolist()), axis=0, return_inverse=True)[1].ravel()
        layers[shades == colour(-1)] = -1  # noise lies underneath
    handles = [
        ax.plot(
            *points[layers[labelling.codes] == layer].T,
            "o",
            color=shades[layers == layer][0],
            markersize=size,
            markeredgewidth=0,
            rasterized=len(points) > MOST_VECTORS,
        )[0]
        for layer in np.unique(layers)
    ]
    if named:
        texts = ["noise" if value == -1 else literal(value) for value in labelling.values.tolist()]
        ax.legend(handles, texts, markerscale=6 / size, loc="upper right")
    ax.set(xlabel=names[0], ylabel=names[1])
    return ax


def _principal_components(points: Floats) -> tuple[Floats, list[str]]:
    centred = points - points.mean(axis=0)
    if 1 < len(centred) < centred.shape[1]:  # a rotation into as many columns as there are rows
        centred = np.linalg.qr(centred.T)[1].T
    variances, directions = np.linalg.eigh(centred.T @ centred)
    shares = variances[:-3:-1] / (variances.sum() or 1)
    names = [f"principal component {i} ({share:.0%})" for i, share in enumerate(shares.clip(0), 1)]
    return centred @ directions[:, :-3:-1], names

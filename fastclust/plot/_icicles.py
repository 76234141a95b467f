"""The picture of HDBSCAN's condensed tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._drawing.canvas import NEUTRAL, axes_to_draw_on, colour
from .._utils.types import Floats, Indices
from ..density import HDBSCAN

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_STEPS = 200  # More steps in the outline of one cluster would not be visible.
MAX_NUMBERS = 100  # More numbers than this would hide the tree.
FEW_NUMBERS = 20  # More numbers than this are written in the small font.
LARGE_FONT, SMALL_FONT = 9, 6
DIGIT_WIDTH, LINE_HEIGHT = 0.75, 1.2  # The room for a digit, in units of its font size.
HEADROOM = 1.05  # The axis extends 5% beyond the last finite level.


def condensed_tree(model: HDBSCAN, *, ax: Axes | None = None) -> Axes:
    """Draw HDBSCAN's condensed tree as an icicle plot.

    Density rises downward, and each cluster is as wide as the number of rows that it still holds.
    The selected clusters and their descendants have the colours of their labels, and the 100
    largest have those labels written under them.

    Parameters
    ----------
    model : HDBSCAN
        A fitted model.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is pyplot's current axes.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    See Also
    --------
    fastclust.dendrogram : Draw the model's whole `linkage_matrix_`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from fastclust import HDBSCAN
    >>> model = HDBSCAN(3).fit([[0], [1], [2], [10], [11], [12]])
    >>> condensed_tree(model, ax=Figure().subplots()).get_ylabel()
    'λ = 1 / distance'
    """
    if not isinstance(model, HDBSCAN):
        kind = f"{type(model).__module__.partition('.')[0]}'s {type(model).__name__}"
        raise TypeError(f"model must be a fitted fastclust.HDBSCAN, not {kind}")
    model._require_fitted()
    ax = axes_to_draw_on(ax)
    from matplotlib.collections import LineCollection, PolyCollection

    records, count = model.condensed_tree_, len(model.labels_)
    finite = records["lambda_val"][np.isfinite(records["lambda_val"])]
    # Repeated rows have infinite levels, so they are drawn down to the bottom of the axes.
    bottom = HEADROOM * (finite.max(initial=0) or 1)
    levels, parents = records["lambda_val"].clip(max=bottom), records["parent"] - count
    splits = len(records) - count  # The clusters' records come before those of the rows.
    births = np.append(0, levels[:splits])
    sizes = np.append(count, records["child_size"][:splits])
    middles = _middles(parents[:splits], sizes)
    labels = np.full(splits + 1, -1)
    labels[model.cluster_nodes_ - count] = np.arange(len(model.cluster_nodes_))
    for child, parent in enumerate(parents[:splits], 1):
        labels[child] = max(labels[child], labels[parent])

    order = np.lexsort((levels, parents))
    outlines = []
    for cluster, own in enumerate(np.split(order, np.cumsum(np.bincount(parents))[:-1])):
        leaving = records["child_size"][own]
        remaining = sizes[cluster] - np.cumsum(leaving) + leaving
        steps = np.linspace(0, len(own) - 1, min(len(own), MAX_STEPS)).astype(int)
        y = np.append(births[cluster], levels[own[steps]]).repeat(2)[1:-1]
        half = remaining[steps].repeat(2) / 2
        outlines.append(
            np.column_stack([middles[cluster] + np.r_[half, -half[::-1]], np.r_[y, y[::-1]]])
        )
    ends = [(middles[parents[:splits]], births[1:]), (middles[1:], births[1:])]
    ax.add_collection(PolyCollection(outlines, color=list(map(colour, labels)), linewidths=0.5))
    ax.add_collection(
        LineCollection(list(np.transpose(ends, (2, 0, 1))), colors=NEUTRAL, linewidths=0.7)
    )
    ax.set(xlim=(0, count), ylim=(bottom, 0), xticks=[], ylabel="λ = 1 / distance")
    ax.set_xlabel(f"width: rows still in the cluster, of {count:,}")
    # Of each selected cluster and its descendants, the icicle that reaches lowest gets the number.
    by_label = np.lexsort((levels, labels[parents]))
    tips = by_label[np.bincount(labels[parents] + 1).cumsum()[1:] - 1]
    _number_clusters(ax, middles[parents[tips]], levels[tips], sizes[model.cluster_nodes_ - count])
    return ax


def _number_clusters(ax: Axes, middles: Floats, tips: Floats, sizes: Indices) -> None:
    """Write each label under its icicle, and lower still where it would touch another."""
    from matplotlib.patheffects import withStroke

    from .._drawing.ticks import length_in_points

    shown = np.argsort(-sizes, kind="stable")[:MAX_NUMBERS]
    font = LARGE_FONT if len(shown) <= FEW_NUMBERS else SMALL_FONT
    height, bottom = length_in_points(ax.yaxis), ax.get_ylim()[0]
    line = LINE_HEIGHT * font / height  # Places are shares of the axes, measured from the top.
    width = DIGIT_WIDTH * font * len(str(len(sizes) - 1)) / length_in_points(ax.xaxis)
    across = middles / ax.get_xlim()[1]
    # The axis grows by about two lines, so that the lowest number has room.
    bottom /= max(1 - 2 * line, 1 / 2)
    depths = np.full(len(sizes), np.inf)
    for label in shown[np.argsort(tips[shown], kind="stable")].tolist():
        depth = tips[label] / bottom + line * 3 / 4
        for other in np.sort(depths[np.abs(across - across[label]) < width]):
            depth = other + line if abs(other - depth) < line else depth
        depths[label] = depth
    halo = [withStroke(linewidth=2, foreground=ax.get_facecolor())]
    for label in np.sort(shown).tolist():
        place = middles[label], depths[label] * bottom
        ax.text(*place, str(label), fontsize=font, ha="center", va="center", path_effects=halo)
    ax.set_ylim(bottom * max(depths[shown].max(initial=0) + line, 1), 0)


def _middles(parents: Indices, sizes: Indices) -> Floats:
    """The centre of each icicle. Children share their parent's span in proportion to size."""
    totals = np.bincount(parents, sizes[1:], len(sizes))
    starts, spans, used = np.zeros(len(sizes)), sizes.astype(float), np.zeros(len(sizes))
    for child, parent in enumerate(parents, 1):
        spans[child] = spans[parent] * sizes[child] / totals[parent]
        starts[child] = starts[parent] + used[parent]
        used[parent] += spans[child]
    middles: Floats = starts + spans / 2
    return middles

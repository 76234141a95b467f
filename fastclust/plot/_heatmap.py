"""Draws the parts of a `clustermap`. Importing this module imports matplotlib."""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch

from .._core.dendrogram.tree import Tree
from .._drawing.canvas import NEUTRAL, NOISE, colour, colours_of
from .._drawing.dendrogram import Drawing
from .._drawing.margins import legend_style
from .._drawing.ticks import POINTS_PER_INCH, SPARSE_FONT, label_slots
from .._utils.types import Array, Floats, Indices
from ..hierarchy._layout import SLOT, Layout
from ..hierarchy._partitions import shared_codes
from ..metrics._labels import Labelling
from ._clusters import MAX_LEGEND_ENTRIES, legend_names

MAX_BANDS = 2000  # More bands than this would not be visible, even in print.
CLIPPED = 0.01  # This share of the values lies beyond each end of the default scale.
TREE_SHARE, BAR_SHARE = 0.2, 0.03  # The depth of a tree and of a colour bar, beside a map of 1.
MAP_SHARE = 0.6  # The map takes about this share of the figure, once the labels have their room.
SCALE_SHARE, LEGEND_TOP = 0.2, 0.77  # Where the scale and the legend lie, as shares of the height.
LEGEND_WIDTH = 0.45  # The legend's font shrinks until it is at most this share of the map's width.
LAYOUT: dict[str, Any] = {
    "w_pad": 0.02,
    "h_pad": 0.02,
    "wspace": 0,
    "hspace": 0,
    "rect": (0.01, 0.01, 0.98, 0.98),
}


class Side(NamedTuple):
    """The rows or the columns. All but `order` are in the table's own order."""

    order: Indices
    tree: Tree | None
    clusters: Labelling | None
    names: list[Any]

    def linkage(self) -> Floats | None:
        return self.tree.matrix if self.tree else None

    def labels(self) -> Array | None:
        return self.clusters.values[self.clusters.codes] if self.clusters else None


def draw(
    figure: Figure | SubFigure, values: Array, rows: Side, columns: Side, style: dict[str, Any]
) -> dict[str, Axes]:
    """Draw the picture, and return its axes by name."""
    if figure.figure.get_layout_engine() is None:
        figure.figure.set_layout_engine("constrained", **LAYOUT)
    across, down = _parts("row", rows), _parts("col", columns)
    grid = figure.add_gridspec(
        len(down) + 1,
        len(across) + 2,
        width_ratios=[*across.values(), 1, 2 * BAR_SHARE],
        height_ratios=[*down.values(), 1],
    )
    ax, key = figure.add_subplot(grid[-1, -2]), figure.add_subplot(grid[:, -1])
    axes = {name: figure.add_subplot(grid[-1, i], sharey=ax) for i, name in enumerate(across)}
    axes |= {name: figure.add_subplot(grid[i, -2], sharex=ax) for i, name in enumerate(down)}
    for part in key, *axes.values():
        part.set_axis_off()

    row_colours = colours_of(rows.clusters.values) if rows.clusters else []
    col_colours = _other_colours(columns.clusters, row_colours) if columns.clusters else []
    _draw_side(axes, "row", rows, row_colours)
    _draw_side(axes, "col", columns, col_colours)
    axes |= {"heatmap": ax, "scale": key.inset_axes((0.5, 1 - SCALE_SHARE, 0.5, SCALE_SHARE))}
    _draw_values(axes, _bands(_bands(values, rows.order).T, columns.order).T, values.shape, style)
    width, height = MAP_SHARE * POINTS_PER_INCH / figure.dpi * np.array(figure.bbox.size)
    ax.set(xlim=(0, len(columns.order)), ylim=(len(rows.order), 0))
    ax.yaxis.tick_right()
    for axis, side, length in (ax.yaxis, rows, height), (ax.xaxis, columns, width):
        names = [side.names[i] for i in side.order.tolist()] if side.names else []
        label_slots(axis, names, 1, length / len(side.order))
    sides = {"rows": (rows, row_colours), "columns": (columns, col_colours)}
    _add_legend(key, sides, LEGEND_WIDTH * width, height)
    return axes


def _parts(prefix: str, side: Side) -> dict[str, float]:
    """The name and the depth of each part that lies beside the map."""
    tree = {f"{prefix}_tree": TREE_SHARE} if side.tree else {}
    return tree | ({f"{prefix}_clusters": BAR_SHARE} if side.clusters else {})


def _other_colours(clusters: Labelling, taken: list[str]) -> list[str]:
    """Colours for the columns' clusters that the rows' do not have."""
    free = (shade for shade in map(colour, itertools.count()) if shade not in taken)
    return [NOISE if is_noise else next(free) for is_noise in clusters.is_noise()]


def _draw_side(axes: dict[str, Axes], prefix: str, side: Side, colours: list[str]) -> None:
    count, is_rows = len(side.order), prefix == "row"
    if side.tree:
        codes = side.clusters.codes if side.clusters else np.full(count, -1)
        _draw_tree(axes[f"{prefix}_tree"], "left" if is_rows else "top", side.tree, codes, colours)
    if side.clusters:
        strip = to_rgba_array(colours)[side.clusters.codes[side.order[_band_starts(count)]]]
        axes[f"{prefix}_clusters"].imshow(
            strip[:, None] if is_rows else strip[None],
            extent=(0, 1, count, 0) if is_rows else (0, count, 0, 1),
            aspect="auto",
            interpolation="nearest",
        )


def _draw_tree(ax: Axes, orientation: str, tree: Tree, codes: Indices, colours: list[str]) -> None:
    """Draw the links that span more than a band. Their legs go down to the map."""
    layout = Layout(tree, np.ones(tree.count - 1, bool))
    places, heights = layout.corners()
    is_wide = tree.sizes > tree.count / MAX_BANDS
    heights[:, ::3] *= is_wide[tree.children[layout.rows]]
    links = tree.count + layout.rows
    shown = is_wide[links]
    shades = np.array([NEUTRAL, *colours])[shared_codes(tree, codes)[links[shown]] + 1]
    drawing = Drawing(ax, orientation, tree.count, 1, float(tree.heights.max(initial=0)))
    drawing.add_lines(places[shown] / SLOT, heights[shown], shades, NEUTRAL)


def _band_starts(count: int) -> Indices:
    return np.linspace(0, count, min(count, MAX_BANDS), endpoint=False).astype(np.intp)


def _bands(values: Array, order: Indices) -> Floats:
    """The mean of the finite values in each band of rows, once those are in this order."""
    means = []
    for band in np.split(order, _band_starts(len(order))[1:]):
        is_finite = np.isfinite(part := values[band])
        with np.errstate(invalid="ignore"):
            means.append(part.sum(axis=0, dtype=float, where=is_finite) / is_finite.sum(axis=0))
    return np.array(means)


def _draw_values(
    axes: dict[str, Axes], bands: Floats, shape: tuple[int, ...], style: dict[str, Any]
) -> None:
    finite = bands[np.isfinite(bands)] if np.isfinite(bands).any() else np.zeros(1)
    defaults = {} if "norm" in style else _scale(finite, style.get("vmin"), style.get("vmax"))
    defaults |= {"aspect": "auto", "extent": (0, shape[1], shape[0], 0)}
    defaults["interpolation"] = "nearest"  # Smoothing would blur the borders between columns.
    image = axes["heatmap"].imshow(bands, **defaults | style)
    under, over = finite.min() < image.norm.vmin, finite.max() > image.norm.vmax
    extend = ("neither", "min", "max", "both")[int(under) + 2 * int(over)]
    axes["heatmap"].figure.colorbar(image, axes["scale"], extend=extend)
    axes["scale"].tick_params(labelsize=SPARSE_FONT)


def _scale(values: Floats, vmin: float | None, vmax: float | None) -> dict[str, Any]:
    """Default limits that suit any that the user gave. A scale that spans zero is centred on it."""
    values = values.clip(-np.inf if vmin is None else vmin, vmax)
    low, high = np.quantile(values, [CLIPPED, 1 - CLIPPED], method="nearest")
    low, high = (low, high) if low < high else (values.min(), values.max())
    low, high = low if vmin is None else vmin, high if vmax is None else vmax
    if not low < 0 < high:
        return {"vmin": low, "vmax": high}
    reach = abs(vmin or vmax or max(-low, high))
    return {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach}


def _add_legend(
    key: Axes, sides: dict[str, tuple[Side, list[str]]], width: float, height: float
) -> None:
    """Name the clusters of each side under a heading, unless there are too many."""
    shades, texts = [], []
    for heading, (side, colours) in sides.items():
        if side.clusters and len(colours) <= MAX_LEGEND_ENTRIES:
            shades += ["none", *colours]
            texts += [heading, *legend_names(side.clusters)]
    if texts:
        handles = [Patch(color=shade) for shade in shades]
        style = legend_style(texts, width, height) | {"borderaxespad": 0}
        legend = key.legend(
            handles, texts, loc="upper left", bbox_to_anchor=(0.5, LEGEND_TOP), **style
        )
        for shade, text in zip(shades, legend.get_texts(), strict=True):
            text.set_fontweight("bold" if shade == "none" else "normal")

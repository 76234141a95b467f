"""Draws a dendrogram that is already laid out. Importing this module imports matplotlib."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import Formatter, Locator

from .._typing import Array, Floats
from ._canvas import literal

HEADROOM = 1.05
NAMED_ANGLES: dict[float | str, float] = {"horizontal": 0, "vertical": 90}
LEAF_SIDES = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}  # by the root's
LETTER_WIDTH, LINE_HEIGHT = 0.6, 1.15  # of a label, in units of its font size
LARGEST_FONT, SMALLEST_FONT, SPARSE_FONT = 10, 5, 8  # points; the last is for thinned labels
SPARSE_SPACING = 1.6  # labels that stand for a sample of the leaves get this much more room
THINNEST_LINE = 0.6  # points
FEW_LINES = 500  # up to here each line is its own path
LINES_PER_PATH = 200  # matplotlib aligns a path to the pixels only up to 1,024 vertices
MARK_LEVELS = 1000  # marks on one leaf that are closer than this share of the height are merged


class Drawing:
    """Axes with `count` leaves along one side, each in a `slot`, and heights up to `top`."""

    def __init__(self, ax: Axes, orientation: str, count: int, slot: float, top: float) -> None:
        self.ax, self.orientation, self.count, self.slot = ax, orientation, count, slot
        self.upright = orientation in ("top", "bottom")
        self.axis: Axis = ax.xaxis if self.upright else ax.yaxis
        self.top = top or 1.0
        (ax.set_xlim if self.upright else ax.set_ylim)(0, count * slot)
        self._show_heights_to(self.top)
        ax.update_datalim(self._points(np.array([0, count * slot]), np.array([0, self.top])))
        self.room = _length(self.axis) / count  # for each leaf, in points

    def _show_heights_to(self, top: float) -> None:
        limits = sorted([0, HEADROOM * top], reverse=self.orientation in ("bottom", "left"))
        (self.ax.set_ylim if self.upright else self.ax.set_xlim)(*limits)

    def _points(self, places: Floats, heights: Floats) -> Floats:
        return np.stack([places, heights] if self.upright else [heights, places], axis=-1)

    def add_lines(
        self, places: Floats, heights: Floats, colours: Array, in_front: str | None = None
    ) -> None:
        """One collection for each colour. Many lines share a path, with a gap after each."""
        lines = self._points(places, heights)
        per_path = min(math.ceil(len(lines) / FEW_LINES), LINES_PER_PATH)
        if per_path > 1:
            lines = np.concatenate([lines, np.full((len(lines), 1, 2), np.nan)], axis=1)
        width = min(rcParams["lines.linewidth"], max(self.room / 2, THINNEST_LINE))
        groups: dict[str, list[int]] = {}
        for i, colour in enumerate(colours.tolist()):
            groups.setdefault(colour, []).append(i)
        for colour in sorted(groups, key=lambda colour: colour == in_front):
            own = lines[groups[colour]]
            paths = [own[i : i + per_path].reshape(-1, 2) for i in range(0, len(own), per_path)]
            collection = LineCollection(paths, colors=colour, linewidths=width)
            self.ax.add_collection(collection, autolim=False)

    def add_marks(self, marks: Floats) -> None:
        """A dot for each place and height."""
        levels = np.rint(marks[:, 1] / self.top * MARK_LEVELS)
        _, distinct = np.unique(marks[:, 0] * (MARK_LEVELS + 1) + levels, return_index=True)
        x, y = self._points(*marks[distinct].T).T
        self.ax.plot(x, y, ".", color=rcParams["text.color"], markersize=4, alpha=0.5)

    def add_cut(self, height: float) -> None:
        if math.isfinite(height):
            self._show_heights_to(max(self.top, height))
            add_line = self.ax.axhline if self.upright else self.ax.axvline
            add_line(height, color="0.4", linestyle="--", linewidth=1, zorder=3)

    def label_leaves(
        self, labels: Sequence[object], size: float | str | None, rotation: float | str | None
    ) -> None:
        if not labels:
            self.axis.set_ticks([])
            return
        width = LETTER_WIDTH * (max(len(str(label)) for label in labels) + 1)
        if rotation is None:
            rotation = 90 if self.upright and self.room < width * SPARSE_FONT else 0
        angle = float(NAMED_ANGLES.get(rotation, rotation))
        slant = math.radians(angle if self.upright else angle + 90)
        # Parallel labels clear each other either end to end or side by side.
        pitch = 1 / max(abs(math.cos(slant)) / width, abs(math.sin(slant)) / LINE_HEIGHT)
        if size is None:
            fitting = math.floor(self.room / pitch)
            size = min(fitting, LARGEST_FONT) if fitting >= SMALLEST_FONT else SPARSE_FONT
        pitch *= FontProperties(size=size).get_size_in_points()

        self.axis.set_ticks_position(LEAF_SIDES[self.orientation])  # type: ignore[attr-defined]
        self.axis.set_major_locator(LeafLocator(self.count, self.slot, pitch))
        self.axis.set_major_formatter(LeafFormatter(labels, self.slot))
        self.axis.set_tick_params(length=0, labelsize=size, labelrotation=angle)


def _length(axis: Axis) -> float:
    """In points."""
    box = axis.axes.bbox
    return float(box.width if axis is axis.axes.xaxis else box.height) * 72 / axis.axes.figure.dpi


class LeafLocator(Locator):
    """Ticks at the leaves in view: all if they are `pitch` points apart, or else evenly few."""

    def __init__(self, count: int, slot: float, pitch: float) -> None:
        self.count, self.slot, self.pitch = count, slot, pitch

    def __call__(self) -> list[float]:
        assert isinstance(self.axis, Axis)
        low, high = sorted(end / self.slot for end in self.axis.get_view_interval())
        crowding = self.pitch * (high - low) / _length(self.axis)
        step = 1 if crowding <= LINE_HEIGHT else math.ceil(crowding * SPARSE_SPACING)
        first = math.ceil(max(low - 0.5, 0) / step) * step
        last = min(math.floor(high - 0.5), self.count - 1)
        return [(leaf + 0.5) * self.slot for leaf in range(first, last + 1, step)]


class LeafFormatter(Formatter):
    def __init__(self, labels: Sequence[object], slot: float) -> None:
        self.labels, self.slot = labels, slot

    def __call__(self, x: float, pos: int | None = None) -> str:
        leaf = math.floor(x / self.slot)
        return literal(self.labels[leaf]) if 0 <= leaf < len(self.labels) else ""

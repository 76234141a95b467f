"""The shape and the colours of a dendrogram, as arrays."""

from __future__ import annotations

import numpy as np

from .._core.dendrogram.coordinates import outline
from .._core.dendrogram.cuts import labels_by_descent
from .._core.dendrogram.tree import Tree
from .._utils.types import Array, Floats, Indices
from ._palette import link_colours

SLOT = 10  # Each leaf is this wide in SciPy's coordinates.


class Layout:
    """The positions of a dendrogram's links, which are the merges that the mask `drawn` selects.

    A child of a link that is not itself drawn is shown as a leaf. Clusters cycle through the
    shades of the palette, numbered from 1. Shade 0 is for the links above them.
    """

    def __init__(self, tree: Tree, drawn: Array) -> None:
        self.tree = tree
        self.rows, self._slots, self._places = outline(tree, drawn)
        self._ends = tree.children[self.rows]
        self._is_link = np.concatenate([np.zeros(tree.count, bool), drawn])
        self._heights = np.concatenate([np.zeros(tree.count), tree.heights])

        at_leaf = ~self._is_link[self._ends]
        slots = self._slots[self._ends[at_leaf]]
        root = 2 * tree.count - 2  # With no links, it is the only leaf.
        self.leaves = np.full(len(self.rows) + 1, root)
        self.leaves[slots] = self._ends[at_leaf]
        self.holders = np.full(len(self.leaves), -1)  # The link from which each leaf hangs.
        self.holders[slots] = at_leaf.nonzero()[0]

    def corners(self) -> tuple[Floats, Floats]:
        """The four corners of each link: their places along the leaves, and their heights."""
        heights = np.empty((len(self.rows), 4))
        heights[:, ::3] = self._feet(self._ends)
        heights[:, 1:3] = self.tree.heights[self.rows, None]
        return SLOT * self._places[self._ends].repeat(2, axis=1), heights

    def _feet(self, nodes: Indices) -> Floats:
        return np.where(self._is_link[nodes], self._heights[nodes], 0.0)

    def hidden_merges(self) -> Floats:
        """The place and height of each merge that is under the top of a contracted leaf."""
        hidden = ~self._is_link
        hidden[: self.tree.count] = hidden[self.leaves] = False
        return np.column_stack([SLOT * self._places[hidden], self._heights[hidden]])

    def shades_under(self, threshold: float) -> Indices:
        """Colour as SciPy does: each run of adjacent links under `threshold` gets a new shade."""
        gaps = self._slots[self._ends[:, 1]] - 1  # Each link spans its own gap between leaves.
        low = np.empty(len(gaps), bool)
        low[gaps] = self.tree.heights[self.rows] < threshold
        runs = np.cumsum(low & ~np.concatenate([[False], low[:-1]]))
        shades: Indices = np.where(low, (runs - 1) % len(link_colours()) + 1, 0)[gaps]
        return shades

    def stems(self, shades: Indices, height: float) -> tuple[Floats, Floats, Indices]:
        """Lines from the top of each shaded cluster up to the cut: places, heights and shades."""
        crossing = (shades[self._ends] > 0) & (shades[self.tree.count + self.rows, None] == 0)
        tops = self._ends[crossing]
        ceilings = self.tree.heights[self.rows[crossing.nonzero()[0]]].clip(None, max(height, 0))
        places = SLOT * self._places[tops, None].repeat(2, axis=1)
        return places, np.column_stack([self._feet(tops), ceilings]), shades[tops]


def shades_of_cut(tree: Tree, height: float) -> Indices:
    """For each node, the shade of its label from `fcluster`, or 0 if it holds several labels."""
    joined = tree.greatest_below(tree.heights) <= height
    shades: Indices = (labels_by_descent(tree, joined) - 1) % len(link_colours()) + 1
    shades[tree.count :][~joined] = 0
    return shades

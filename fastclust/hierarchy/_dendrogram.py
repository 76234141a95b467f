"""The dendrogram, with SciPy's arguments and SciPy's dictionary."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.dendrogram.tree import Tree
from .._drawing.canvas import NEUTRAL, axes_to_draw_on, colours_of
from .._utils.types import Array, Indices
from .._utils.validation import as_choice, as_count
from ._input import as_labels, as_threshold, top_height
from ._layout import SLOT, Layout, shades_of_cut
from ._models import height_between, read_tree_or_model
from ._palette import link_colours
from ._partitions import shared_codes
from ._suggestion import Cut

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ORIENTATIONS = ("top", "bottom", "left", "right")
TRUNCATIONS = ("lastp", "level", "mtica", "none")
DIRECTIONS = ("ascending", "descending")
BATCH = 1 << 15  # Rows are converted to lists this many at a time, so that Ctrl-C is seen.
COLOUR_SHARE = 0.7  # As in SciPy, the default color_threshold is this share of the top height.


def dendrogram(
    Z: Any,
    p: int = 30,
    truncate_mode: str | None = None,
    color_threshold: float | str | None = None,
    get_leaves: bool = True,
    orientation: str = "top",
    labels: Iterable[Any] | None = None,
    count_sort: bool | str = False,
    distance_sort: bool | str = False,
    show_leaf_counts: bool = True,
    no_plot: bool = False,
    no_labels: bool = False,
    leaf_font_size: float | str | None = None,
    leaf_rotation: float | str | None = None,
    leaf_label_func: Callable[[int], Any] | None = None,
    show_contracted: bool = False,
    link_color_func: Callable[[int], str] | None = None,
    ax: Axes | None = None,
    above_threshold_color: str = "C0",
    *,
    cut: float | Cut | None = None,
) -> dict[str, Any]:
    """Lay a tree out, and draw it with matplotlib.

    With up to 1,000 leaves, every leaf has a tick and a label that can be edited as in SciPy.
    Labels that would overlap are not drawn until zooming or a larger figure makes room for them.
    With more leaves, the axis has no major ticks, and shows a sample of the labels.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4), or estimator
        A linkage matrix, or a fitted model that has one, such as `AgglomerativeClustering` or
        `HDBSCAN`. Unless colours or a cut are given, a model's clusters have the colours that
        `fastclust.plot.scatter` gives them, and a line shows the height that separates them.
    p : int
        How much of the tree `truncate_mode` keeps.
    truncate_mode : {"lastp", "level"}, optional
        With "lastp", show the last `p` clusters as leaves. With "level", show the merges that are
        at most `p` levels under the root.
    color_threshold : float, optional
        Each subtree under this height gets a colour. The default is 0.7 of the greatest height.
    get_leaves : bool
        If false, "leaves" is None in the result.
    orientation : {"top", "bottom", "left", "right"}
        Where the root is.
    labels : sequence, optional
        A label for each observation. The default is its row number.
    count_sort, distance_sort : {False, True, "ascending", "descending"}
        Order each pair of children by size, or else by height. True is "ascending".
    show_leaf_counts : bool
        Label a contracted leaf with its size, in brackets.
    no_plot, no_labels : bool
        Draw nothing, which needs no matplotlib; or draw no leaf labels.
    leaf_font_size, leaf_rotation : float, optional
        In points and degrees. By default they are chosen to fit the axes.
    leaf_label_func : callable, optional
        Gives the label of a leaf from its cluster number.
    show_contracted : bool
        Mark the heights of the merges inside contracted leaves.
    link_color_func : callable, optional
        Gives the colour of a link, as a string, from its cluster number.
    ax : matplotlib.axes.Axes, optional
        The default is pyplot's current axes.
    above_threshold_color : str
        The colour of the links above the threshold or the cut. Above a model's clusters, of which
        the first has the default colour, they are dark grey instead.
    cut : float or Cut, optional
        Instead of `color_threshold`: draw a line at this height, and give label j of
        ``fcluster(Z, cut, "distance")`` the colour ``f"C{j}"``. After C9 comes C1 again.

    Returns
    -------
    dict
        For each link, its four corners in "icoord" and "dcoord", and "color_list". For each leaf
        from left to right, its cluster number in "leaves", its label in "ivl", and
        "leaves_color_list". Leaf i is at 10 i + 5.

    See Also
    --------
    leaves_list : The order of the leaves alone.
    optimal_leaf_ordering : Puts similar leaves next to each other.

    Examples
    --------
    >>> from fastclust import linkage
    >>> Z = linkage([[10], [7], [28], [20], [35]], "complete")
    >>> picture = dendrogram(Z, labels="ABCDE", cut=12, no_plot=True)
    >>> picture["ivl"], picture["leaves_color_list"]
    (['C', 'E', 'D', 'A', 'B'], ['C1', 'C1', 'C3', 'C2', 'C2'])
    """
    tree, clusters = read_tree_or_model(Z)
    as_choice(orientation, "orientation", ORIENTATIONS)
    names = None if labels is None else as_labels(labels, tree)
    if cut is not None:
        if color_threshold is not None:
            raise ValueError("give cut or color_threshold, not both")
        cut = as_threshold(cut.threshold if isinstance(cut, Cut) else cut, "cut")
    layout = Layout(_sorted(tree, count_sort, distance_sort), _rows_to_draw(tree, truncate_mode, p))
    places, heights = layout.corners()

    palette = np.array([above_threshold_color, *link_colours()], object)
    shades = None  # Each node's place in the palette, if the colours follow a cut or a model.
    if link_color_func is None and cut is not None:
        shades = shades_of_cut(tree, cut)
    elif link_color_func is None and color_threshold is None and clusters is not None:
        values, codes = np.unique(clusters, return_inverse=True)
        above = NEUTRAL if above_threshold_color == "C0" else above_threshold_color
        palette = np.array([above, *colours_of(values)], object)
        shades = shared_codes(tree, codes) + 1
        cut = getattr(Z, "distance_threshold", None)
        if cut is None and -1 not in values:
            cut = height_between(tree, shades, len(values))
    if shades is not None:
        colours = palette[shades[tree.count + layout.rows]]
        leaf_colours = palette[shades[layout.leaves]]
    else:
        if link_color_func is None:
            colours = palette[layout.shades_under(_colour_threshold(tree, color_threshold))]
        else:
            colours = _chosen_colours(link_color_func, tree.count + layout.rows)
        leaf_colours = np.append(colours, np.array([None]))[layout.holders]

    leaves = layout.leaves.tolist()
    if leaf_label_func:
        texts = [leaf_label_func(leaf) for leaf in leaves]
    else:
        texts = _leaf_labels(tree, leaves, names, show_leaf_counts)

    if not no_plot:
        top = top_height(tree, "drawing")
        ax = axes_to_draw_on(ax)
        from .._drawing.dendrogram import Drawing
        from .._drawing.margins import keep_labels_in_figure

        drawing = Drawing(ax, orientation, len(leaves), SLOT, top)
        drawing.label_leaves([] if no_labels else texts, leaf_font_size, leaf_rotation)
        drawing.label_heights()
        drawing.add_lines(places, heights, colours, palette[0])
        if show_contracted:
            drawing.add_marks(layout.hidden_merges())
        if shades is not None:
            across, up, stem_shades = layout.stems(shades, np.inf if cut is None else cut)
            drawing.add_lines(across, up, palette[stem_shades])
        if cut is not None:
            drawing.add_cut(cut)
        if not no_labels and (names or leaf_label_func):
            keep_labels_in_figure(ax)
    return {
        "icoord": _as_lists(places),
        "dcoord": _as_lists(heights),
        "ivl": texts,
        "leaves": leaves if get_leaves else None,
        "color_list": colours.tolist(),
        "leaves_color_list": leaf_colours.tolist(),
    }


def _sorted(tree: Tree, count_sort: bool | str, distance_sort: bool | str) -> Tree:
    if count_sort:
        name, direction, keys = "count_sort", count_sort, tree.sizes.astype(float)
    elif distance_sort:
        name, direction = "distance_sort", distance_sort
        keys = np.concatenate([np.zeros(tree.count), tree.heights])
    else:
        return tree
    if isinstance(direction, str):
        as_choice(direction, name, DIRECTIONS)
    left, right = keys[tree.children.T]
    return Tree(tree.swapped((left > right) != (direction == "descending")), "Z")


def _rows_to_draw(tree: Tree, mode: str | None, p: int) -> Array:
    if mode is None or as_choice(mode, "truncate_mode", TRUNCATIONS) == "none":
        return np.ones(tree.count - 1, bool)
    if mode == "lastp":
        return np.arange(tree.count - 1) >= tree.count - (as_count(p, "p", least=0) or tree.count)
    levels = as_threshold(p, "p")
    depths = tree.depths()[tree.count :]
    depths[:1] -= 1  # SciPy shows the first merge whenever it shows its parent.
    return depths <= (levels if levels >= 1 else np.inf)


def _colour_threshold(tree: Tree, value: float | str | None) -> float:
    if value is None or value == "default":
        return COLOUR_SHARE * float(tree.heights.max(initial=0))
    return as_threshold(value, "color_threshold")


def _chosen_colours(choose: Callable[[int], str], nodes: Indices) -> Array:
    colours = np.empty(len(nodes), object)
    for i, node in enumerate(nodes.tolist()):
        colours[i] = colour = choose(node)
        if not isinstance(colour, str):
            raise TypeError(f"link_color_func must return a string, but gave {colour!r} for {node}")
    return colours


def _leaf_labels(tree: Tree, leaves: list[int], names: list[Any] | None, counts: bool) -> list[Any]:
    def contracted(node: int) -> str:
        return f"({tree.sizes[node]})" if counts else ""

    name: Callable[[int], Any] = str if names is None else names.__getitem__
    count = tree.count
    return [name(leaf) if leaf < count else contracted(leaf) for leaf in leaves]


def _as_lists(table: Array) -> list[list[float]]:
    rows: list[list[float]] = []
    for start in range(0, len(table), BATCH):
        rows += table[start : start + BATCH].tolist()
    return rows

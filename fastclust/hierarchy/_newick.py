"""Writes a tree in the Newick format."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ._input import as_labels, as_tree, top_height

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

PLAIN = re.compile(r"[A-Za-z0-9.-]+")  # An unquoted underscore would be read as a space.


def to_newick(Z: ArrayLike, labels: Iterable[object] | None = None) -> str:
    """Write a tree as Newick text, for phylogenetic libraries and viewers.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
        A linkage matrix.
    labels : sequence, optional
        A name for each observation, quoted where need be. The default is its row number.

    Returns
    -------
    str
        The leaves are in the order of `leaves_list`. A branch's length is its parent's height
        minus its own, with every digit kept, and so is negative under an inversion.

    See Also
    --------
    dendrogram : Draws the tree.

    Examples
    --------
    >>> to_newick([[0, 1, 3, 2], [2, 3, 5, 3]], ["Ann", "Bo Li", "O'Neil"])
    "('O''Neil':5.0,(Ann:3.0,'Bo Li':3.0):2.0);"
    """
    tree = as_tree(Z)
    top_height(tree, "Newick")
    count = tree.count
    names = range(count) if labels is None else [_quoted(name) for name in as_labels(labels, tree)]
    heights = np.concatenate([np.zeros(count), tree.heights])
    lengths = heights[tree.parents()] - heights
    lefts, rights = tree.children.T

    parts: list[str] = []
    root = 2 * count - 2
    pending: list[int | str] = [root]  # A stack of nodes to write, and the text between them.
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
            continue
        ending = ";" if item == root else f":{lengths.item(item)!r}"
        if item < count:
            parts.append(f"{names[item]}{ending}")
        else:
            parts.append("(")
            pending += ")" + ending, rights.item(item - count), ",", lefts.item(item - count)
    return "".join(parts)


def _quoted(label: object) -> str:
    name = str(label)
    return name if PLAIN.fullmatch(name) else "'" + name.replace("'", "''") + "'"

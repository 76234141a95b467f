"""The sizes, means and scatter of labelled rows, in one pass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import dask.array as da
import numpy as np

from .._labels import as_labelling
from .._scatter import anchored_means
from .._survey import SAFE_HIGH, SAFE_LOW, finite_extent
from .._typing import Array, Floats
from ._blocks import Block, reduce_blocks


class Moments(NamedTuple):
    """A mean is a row of its cluster plus an offset, so that distant data cost no digits."""

    labels: Array
    sizes: Floats
    anchors: Floats
    offsets: Floats
    within: float  # the sum of the squares from rows to their means
    magnitude: float


def moments(table: da.Array, labels: da.Array | None = None) -> Moments:
    """With no labels, the rows are one cluster. Refuses values that are not safe to square."""
    whole = reduce_blocks(_measure, _join, table, labels)
    if whole.magnitude and not SAFE_LOW <= whole.magnitude <= SAFE_HIGH:
        raise ValueError(
            f"the largest value in X is {whole.magnitude:.3g}, and must lie between "
            f"{SAFE_LOW:.0e} and {SAFE_HIGH:.0e}; scale the data"
        )
    return whole


def _measure(block: Block) -> Moments:
    rows, magnitude = block.rows, finite_extent(block.rows, "X").magnitude
    labels = np.zeros(len(rows), int) if block.labels is None else block.labels
    labelling = as_labelling(labels, len(rows))
    anchors, offsets, squares = anchored_means(rows, labelling)
    sizes = labelling.sizes.astype(np.float64)
    return Moments(labelling.values, sizes, anchors, offsets, float(squares.sum()), magnitude)


def _join(parts: Sequence[Moments]) -> Moments:
    """The parts' means are weighted rows, whose scatter adds to that within the parts."""
    *arrays, withins, magnitudes = zip(*parts, strict=True)
    labels, sizes, anchors, offsets = map(np.concatenate, arrays)
    labelling = as_labelling(labels, len(labels))
    shared = anchors[np.unique(labelling.codes, return_index=True)[1]]
    means = anchors - shared[labelling.codes] + offsets
    near, rest, squares = anchored_means(means, labelling, sizes)
    within = sum(withins) + float((sizes * squares).sum())
    totals = np.bincount(labelling.codes, sizes).astype(np.float64)
    return Moments(labelling.values, totals, shared, near + rest, within, max(magnitudes))
